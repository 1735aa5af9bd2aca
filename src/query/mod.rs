//! Which tours a job is about.

mod numbering;
mod stored;

use std::fmt;

pub(crate) use numbering::Numbering;
use stored::StoredQuery;

use crate::board::{Board, Piece};
use crate::error::{Result, invalid};

/// Whether a tour's last square must be a move from its first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Closure {
    /// Open and closed tours alike.
    #[default]
    Any,
    /// Tours that are not closed.
    Open,
    /// Tours of three or more squares that end a move from their start.
    ///
    /// With no start, end or clue, each cycle is numbered from the board's first square.
    Closed,
}

/// Which tours count as the same. Of each class, the first in list order is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Equivalence {
    /// A tour differs from its reverse.
    #[default]
    Directed,
    /// A tour is the same as its reverse.
    Undirected,
    /// A tour is the same as its reverse, and as its rotations and reflections.
    Distinct,
}

/// A board, a piece and a selection of their tours.
///
/// A tour numbers every square from 1 to N so that each step is a move. It is handed around as
/// the indices of its squares, in the order visited.
///
/// ```
/// use ktour::{Closure, Equivalence, Query};
/// let query = Query::new("6x6".parse()?)
///     .with_closure(Closure::Closed)
///     .with_equivalence(Equivalence::Undirected)?;
/// assert_eq!(query.to_string(), "undirected closed knight tours of 6x6");
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(into = "StoredQuery", try_from = "StoredQuery")]
pub struct Query {
    pub(crate) board: Board,
    pub(crate) piece: Piece,
    pub(crate) closure: Closure,
    pub(crate) equivalence: Equivalence,
    pub(crate) start: Option<u32>,
    pub(crate) end: Option<u32>,
}

impl Query {
    /// Every knight's tour that fits the board's clues.
    pub fn new(board: Board) -> Self {
        Self {
            board,
            piece: Piece::default(),
            closure: Closure::default(),
            equivalence: Equivalence::default(),
            start: None,
            end: None,
        }
    }

    /// Tours of another piece.
    pub fn with_piece(self, piece: Piece) -> Self {
        Self { piece, ..self }
    }

    /// Only open tours, or only closed ones.
    pub fn with_closure(self, closure: Closure) -> Self {
        Self { closure, ..self }
    }

    /// One tour of each class. This does not go with a start, an end or clues.
    pub fn with_equivalence(self, equivalence: Equivalence) -> Result<Self> {
        Self { equivalence, ..self }.checked()
    }

    /// Only tours whose first step is on this square.
    pub fn with_start(self, square: u32) -> Result<Self> {
        self.board.check_square(square)?;
        Self { start: Some(square), ..self }.checked()
    }

    /// Only tours whose last step is on this square.
    pub fn with_end(self, square: u32) -> Result<Self> {
        self.board.check_square(square)?;
        Self { end: Some(square), ..self }.checked()
    }

    /// The board.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The piece.
    pub fn piece(&self) -> &Piece {
        &self.piece
    }

    /// Whether the tours are open, closed or either.
    pub fn closure(&self) -> Closure {
        self.closure
    }

    /// The selection in words, such as `all` or `undirected closed from a1`.
    pub fn selection(&self) -> String {
        let words = self.adjectives() + self.ends_in_words().trim_start();
        if words.is_empty() { "all".to_owned() } else { words.trim_end().to_owned() }
    }

    /// Whether a tour of this board ends a move from where it starts.
    pub fn is_closed(&self, tour: &[u32]) -> bool {
        matches!(*tour, [first, _, .., last] if self.is_move(first, last))
    }

    /// Whether two indices are cells of the board, and a leap of the piece apart.
    pub(crate) fn is_move(&self, from: u32, to: u32) -> bool {
        let (from, to) = (self.board.position(from), self.board.position(to));
        from.0.max(to.0) < self.board.rows() && self.piece.joins(from, to)
    }

    /// The same tours with every direction and image told apart.
    pub(crate) fn directed(&self) -> Self {
        Self { equivalence: Equivalence::Directed, ..self.clone() }
    }

    /// Each step that is fixed to a square, as `(step from 1, square)`. They may contradict.
    pub(crate) fn pins(&self) -> impl Iterator<Item = (usize, u32)> + '_ {
        let start = self.start.map(|square| (1, square));
        let end = self.end.map(|square| (self.board.square_count(), square));
        start.into_iter().chain(self.board.clues()).chain(end)
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.pins().next().is_some()
    }

    /// Whether the tours are cycles, for which it is only a convention where step 1 lies.
    pub(crate) fn is_cyclic(&self) -> bool {
        self.closure == Closure::Closed && !self.is_pinned()
    }

    fn checked(self) -> Result<Self> {
        if self.equivalence != Equivalence::Directed && self.is_pinned() {
            invalid!(
                "--undirected and --distinct do not go with a start, an end or clues, which \
                 already tell a tour from its reverse and its images"
            );
        }
        Ok(self)
    }

    fn adjectives(&self) -> String {
        let equivalence = match self.equivalence {
            Equivalence::Directed => "",
            Equivalence::Undirected => "undirected ",
            Equivalence::Distinct => "distinct ",
        };
        let closure = match self.closure {
            Closure::Any => "",
            Closure::Open => "open ",
            Closure::Closed => "closed ",
        };
        format!("{equivalence}{closure}")
    }

    fn ends_in_words(&self) -> String {
        [(" from ", self.start), (" to ", self.end)]
            .into_iter()
            .filter_map(|(word, square)| Some(word.to_owned() + &self.board.algebraic(square?)))
            .collect()
    }
}

/// Says in words which tours are meant.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{} tours of {}", self.adjectives(), self.piece, self.board)?;
        match (self.board.has_holes(), self.board.clues().next().is_some()) {
            (true, true) => f.write_str(" with holes and clues")?,
            (true, false) => f.write_str(" with holes")?,
            (false, true) => f.write_str(" with clues")?,
            (false, false) => {}
        }
        f.write_str(&self.ends_in_words())
    }
}
