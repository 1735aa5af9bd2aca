//! The choices that a count offers: its engine, and its table.

use std::fmt;

/// How tours are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Backtracking. It takes any query, on up to 512 squares.
    Search,
    /// Dynamic programming, which never visits a tour. It takes no clues but an opening and
    /// an ending.
    Frontier,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Search => "search",
            Self::Frontier => "frontier",
        })
    }
}

/// What a table of counts has an entry for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum By {
    /// Each square: the tours that start there.
    Start,
    /// Each start and end that have a tour between them.
    Ends,
    /// Each move of the board, with its lower square first: the tours that make it.
    Move,
    /// Each free square a move on from the opening or the start: the tours that go there next.
    Next,
}

impl fmt::Display for By {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Start => "start",
            Self::Ends => "ends",
            Self::Move => "move",
            Self::Next => "next",
        })
    }
}
