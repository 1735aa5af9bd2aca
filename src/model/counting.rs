//! The choices that a count offers: its engine, and its table.

/// How tours are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Engine {
    /// Backtracking. It takes any query, on up to 512 squares.
    Search,
    /// Dynamic programming, which never visits a tour. It takes no clues but an opening and
    /// an ending.
    Frontier,
}

/// What a table of counts has an entry for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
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
