//! Which tours a job is about.

mod checks;
mod numbering;
mod selection;
mod simpler;
mod stored;
mod words;

use std::collections::BTreeSet;

pub(crate) use numbering::{Numbering, is_symmetric};
pub use selection::Selection;
pub(crate) use simpler::Simpler;
use stored::StoredQuery;

use crate::base::error::{Result, invalid};
use crate::base::group::{Group, Permutation};
use crate::model::board::{Board, Piece, Symmetry};
use crate::model::measure::{Goal, Measure};

/// Two squares or vertices, the lower first.
pub(crate) type Move = (u32, u32);

pub(crate) fn undirected(a: u32, b: u32) -> Move {
    (a.min(b), a.max(b))
}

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
    /// Tours of three or more squares whose last square is one move from the first.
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
/// Settings that do not go together are refused in whichever order they are given: by the later call, or
/// else by the job that gets the query.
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
    pub(crate) required: BTreeSet<Move>,
    pub(crate) forbidden: BTreeSet<Move>,
    pub(crate) symmetry: Option<Symmetry>,
    pub(crate) any_start: bool,
    pub(crate) goal: Option<Goal>,
    pub(crate) via: Vec<u32>,
    pub(crate) magic: bool,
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
            required: BTreeSet::new(),
            forbidden: BTreeSet::new(),
            symmetry: None,
            any_start: false,
            goal: None,
            via: Vec::new(),
            magic: false,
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

    /// Only tours that begin with these squares. They become the board's clues 1, 2 and so on.
    pub fn with_opening(self, squares: &[u32]) -> Result<Self> {
        let is_new = |clue: &(usize, u32)| !self.board.clues().any(|known| known == *clue);
        let clues = Vec::from_iter((1..).zip(squares.iter().copied()).filter(is_new));
        Self { board: self.board.with_clues(clues)?, ..self }.checked()
    }

    /// Only tours that meet these squares, the *waypoints*, in this order. They act as clues do.
    ///
    /// ```
    /// use ktour::{Counter, Query, Run};
    /// let query = Query::new("5x5".parse()?).with_via(&[0, 12])?;
    /// assert_eq!(Counter::new(&query).count(&Run::new())?, 1728 / 2);
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn with_via(self, squares: &[u32]) -> Result<Self> {
        if squares.is_empty() {
            return Ok(self);
        } else if !self.via.is_empty() {
            invalid!("`via` does not go with `waypoints`: a tour has one order to keep");
        }
        let mut met = BTreeSet::new();
        for &square in squares {
            self.board.check_square(square)?;
            if !met.insert(square) {
                invalid!("{} is named twice, but a tour meets it once", self.board.name(square));
            }
        }
        Self { via: squares.to_vec(), ..self }.checked()
    }

    /// Takes the board's numbers for an order instead of for steps, as in the puzzle Zip. A tour begins on
    /// the lowest, meets the others in turn, and ends on the highest. Call this before an opening is given.
    pub fn with_waypoints(self) -> Result<Self> {
        let waypoints = Vec::from_iter(self.board.clues().map(|(_, square)| square));
        if waypoints.len() < self.board.square_count().min(2) {
            invalid!(
                "`waypoints` needs a board with two numbers or more, for its first square and its last"
            );
        }
        let ends = BTreeSet::from([
            (1, waypoints[0]),
            (self.board.square_count(), waypoints[waypoints.len() - 1]),
        ]);
        Self { board: self.board.without_clues().with_clues(ends)?, ..self }.with_via(&waypoints)
    }

    /// Only tours that make this move, in either direction. The move from the last square back to
    /// the first counts only under [`Closure::Closed`]. Choose the piece first.
    pub fn with_required(mut self, a: u32, b: u32) -> Result<Self> {
        self.required.insert(self.checked_move(a, b)?);
        self.checked()
    }

    /// Takes a move off the board in both directions, so that it cannot close a tour either.
    /// Choose the piece first.
    pub fn with_forbidden(mut self, a: u32, b: u32) -> Result<Self> {
        self.forbidden.insert(self.checked_move(a, b)?);
        self.checked()
    }

    /// Only tours whose set of moves this symmetry carries onto itself. The closing move counts
    /// only under [`Closure::Closed`]. Of distinct tours, it keeps the classes with such a member.
    ///
    /// ```
    /// use ktour::{Closure, Counter, Equivalence, Query, Run, Symmetry};
    /// let query = Query::new("6x6".parse()?)
    ///     .with_closure(Closure::Closed)
    ///     .with_equivalence(Equivalence::Distinct)?
    ///     .with_symmetry(Symmetry::QuarterTurn)?;
    /// assert_eq!(Counter::new(&query).count(&Run::new())?, 5);
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn with_symmetry(self, symmetry: Symmetry) -> Result<Self> {
        if self.board.is_flat() && self.board.permutations(symmetry).is_empty() {
            let name =
                if symmetry == Symmetry::Any { String::new() } else { format!("{symmetry} ") };
            invalid!("the shape of the {} board has no {name}symmetry", self.board);
        }
        Self { symmetry: Some(symmetry), ..self }.checked()
    }

    /// Numbers each cycle from each of its squares, and not only from the board's first. Choose
    /// [`Closure::Closed`] first.
    pub fn with_any_start(self) -> Result<Self> {
        Self { any_start: true, ..self }.checked()
    }

    /// Only *magic* tours, whose step numbers have one sum in every row, and one in every column. The board
    /// must be a rectangle without holes. Two numberings of one cycle are then different tours.
    ///
    /// ```
    /// use ktour::{Counter, Query, Run};
    /// let query = Query::new("4x4".parse()?).with_piece("knight+wazir".parse()?).with_magic()?;
    /// assert_eq!(Counter::new(&query).count(&Run::new())?, 456);
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn with_magic(self) -> Result<Self> {
        Self { magic: true, ..self }.checked()
    }

    /// Of the tours that are otherwise selected, only those with the lowest value. Choose the piece first.
    ///
    /// A [`Checker`](crate::Checker) sees one tour at a time, and so does not check this.
    pub fn with_fewest(self, measure: Measure) -> Result<Self> {
        self.with_goal(Goal::Fewest(measure))
    }

    /// As [`with_fewest`](Self::with_fewest), for the highest value.
    pub fn with_most(self, measure: Measure) -> Result<Self> {
        self.with_goal(Goal::Most(measure))
    }

    fn with_goal(self, goal: Goal) -> Result<Self> {
        Self { goal: Some(goal), ..self }.checked()
    }

    /// Which tours are best, if only those are selected.
    pub fn goal(&self) -> Option<Goal> {
        self.goal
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

    /// Whether the last square of a tour of this board is one move from its first.
    pub fn is_closed(&self, tour: &[u32]) -> bool {
        matches!(*tour, [first, _, .., last] if self.is_move(first, last))
    }

    /// Whether two indices are cells of the board, and a move that is not forbidden joins them.
    pub(crate) fn is_move(&self, from: u32, to: u32) -> bool {
        self.board.joins(&self.piece, from, to) && !self.forbidden.contains(&undirected(from, to))
    }

    /// The same tours with every direction and image told apart.
    pub(crate) fn directed(&self) -> Self {
        Self { equivalence: Equivalence::Directed, ..self.clone() }
    }

    /// The same tours with every numbering of a cycle told apart.
    pub(crate) fn numbered(&self) -> Self {
        Self { any_start: self.is_cyclic() || self.any_start, ..self.clone() }
    }

    /// Each step that is fixed to a square, as `(step from 1, square)`. They may contradict.
    pub(crate) fn pins(&self) -> impl Iterator<Item = (usize, u32)> + '_ {
        let start = self.start.map(|square| (1, square));
        let end = self.end.map(|square| (self.board.square_count(), square));
        start.into_iter().chain(self.board.clues()).chain(end)
    }

    /// Whether a clue or a waypoint ties the numbering to the board.
    pub(crate) fn is_pinned(&self) -> bool {
        self.pins().next().is_some() || !self.via.is_empty()
    }

    /// Whether the waypoints run from the first step to the last, as a board file's do.
    pub(crate) fn has_numbered_waypoints(&self) -> bool {
        let ends = [(1, self.via.first()), (self.board.square_count(), self.via.last())];
        ends.iter().all(|&(step, end)| {
            self.board.clues().any(|clue| Some(clue) == end.map(|&end| (step, end)))
        })
    }

    /// Whether the tours are cycles, for which it is only a convention where step 1 lies.
    pub(crate) fn is_cyclic(&self) -> bool {
        self.closure == Closure::Closed && !self.is_pinned() && !self.any_start && !self.magic
    }

    /// The permutations of vertices of which a tour must be symmetric under at least one, or `None`
    /// if every tour will do. A class of distinct tours has a member with some symmetry exactly
    /// when each member has a conjugate of it.
    pub(crate) fn wanted_symmetries(&self) -> Option<Vec<Permutation>> {
        let wanted = self.board.permutations(self.symmetry?);
        let group = Group::new(self.board.symmetries());
        let mut subset = group.subset_of(&wanted);
        if self.equivalence == Equivalence::Distinct {
            subset = group.conjugates(subset).fold(0, |all, conjugate| all | conjugate);
        }
        // On a board of one row, a mirror may move no square at all.
        (subset & 1 == 0).then(|| group.permutations(subset))
    }

    /// Whether it is of a flat board, and asks for no more than a closure, an equivalence and squares at given steps.
    pub(crate) fn is_basic(&self) -> bool {
        let has_rules = self.has_move_rules() || !self.via.is_empty() || self.symmetry.is_some();
        self.board.is_flat() && !(has_rules || self.any_start || self.needs_tally())
    }

    pub(crate) fn has_move_rules(&self) -> bool {
        !(self.required.is_empty() && self.forbidden.is_empty())
    }

    /// Whether a count must keep a tally, since it takes more than the moves to tell which tours are selected.
    pub(crate) fn needs_tally(&self) -> bool {
        self.goal.is_some() || self.magic
    }
}
