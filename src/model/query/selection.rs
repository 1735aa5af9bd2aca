//! A choice of tours in plain values, before it is checked against a board.

use super::{Closure, Equivalence, Query};
use crate::base::error::{Error, Result, invalid};
use crate::model::board::{Board, Piece, Symmetry, Wrap};
use crate::model::measure::Measure;

/// What flags, keywords or a file say about which tours are meant. Whatever is not said is left at its default.
///
/// ```
/// let mut selection = ktour::Selection::default();
/// selection.closure = Some(ktour::Closure::Closed);
/// assert_eq!(selection.query("6x6".parse()?)?.to_string(), "closed knight tours of 6x6");
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// The knight, if none is given.
    pub piece: Option<Piece>,
    /// See [`Board::with_wrap`].
    pub wrap: Option<Wrap>,
    /// Any tour, if none is given.
    pub closure: Option<Closure>,
    /// See [`Query::with_equivalence`].
    pub equivalence: Equivalence,
    /// The square of the first step.
    pub start: Option<u32>,
    /// The square of the last step.
    pub end: Option<u32>,
    /// See [`Query::with_opening`].
    pub opening: Vec<u32>,
    /// See [`Query::with_via`].
    pub via: Vec<u32>,
    /// See [`Query::with_waypoints`].
    pub waypoints: bool,
    /// See [`Query::with_required`].
    pub required: Vec<(u32, u32)>,
    /// See [`Query::with_forbidden`].
    pub forbidden: Vec<(u32, u32)>,
    /// See [`Query::with_symmetry`].
    pub symmetry: Option<Symmetry>,
    /// See [`Query::with_any_start`].
    pub any_start: bool,
    /// See [`Query::with_magic`].
    pub magic: bool,
    /// The name of a [`Measure`], for [`Query::with_fewest`].
    pub fewest: Option<String>,
    /// The name of a [`Measure`], for [`Query::with_most`].
    pub most: Option<String>,
    /// Those that a file of tours records, for a board that has none of its own.
    pub(crate) clues: Vec<(usize, u32)>,
}

/// Says which setting an error is about.
fn blame(setting: &str) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Invalid(message) => Error::Invalid(format!("`{setting}`: {message}")),
        other => other,
    }
}

impl Selection {
    /// The query for these tours of a board.
    pub fn query(&self, mut board: Board) -> Result<Query> {
        if board.is_graph() && self.piece.is_some() {
            invalid!("a piece does not go with a graph, whose edges are the moves");
        } else if self.fewest.is_some() && self.most.is_some() {
            invalid!("give `fewest` or `most`, and not both");
        } else if self.waypoints && !self.via.is_empty() {
            invalid!("give `via` or `waypoints`, and not both");
        }
        if let Some(wrap) = self.wrap {
            board = board.with_wrap(wrap)?;
        }
        let mut query = Query::new(board.with_clues(self.clues.iter().copied())?)
            .with_piece(self.piece.clone().unwrap_or_default())
            .with_closure(self.closure.unwrap_or_default());
        if self.waypoints {
            query = query.with_waypoints()?;
        }
        query = query.with_via(&self.via).map_err(blame("via"))?;
        if let Some(start) = self.start {
            query = query.with_start(start)?;
        }
        if let Some(end) = self.end {
            query = query.with_end(end)?;
        }
        query = query.with_opening(&self.opening).map_err(blame("opening"))?;
        for &(a, b) in &self.required {
            query = query.with_required(a, b).map_err(blame("require"))?;
        }
        for &(a, b) in &self.forbidden {
            query = query.with_forbidden(a, b).map_err(blame("forbid"))?;
        }
        if let Some(symmetry) = self.symmetry {
            query = query.with_symmetry(symmetry)?;
        }
        if self.any_start {
            query = query.with_any_start()?;
        }
        if self.magic {
            query = query.with_magic()?;
        }
        if let Some(name) = &self.fewest {
            let measure = Measure::named(name, &query).map_err(blame("fewest"))?;
            query = query.with_fewest(measure).map_err(blame("fewest"))?;
        }
        if let Some(name) = &self.most {
            let measure = Measure::named(name, &query).map_err(blame("most"))?;
            query = query.with_most(measure).map_err(blame("most"))?;
        }
        query.with_equivalence(self.equivalence)
    }

    /// Fills in what this leaves unsaid from the rules that a board's file gives. Its walls and required
    /// moves are added to these, unless they are those of another piece.
    pub fn or(mut self, rules: &Self) -> Self {
        let is_same_piece =
            self.piece.is_none() || rules.piece.is_none() || self.piece == rules.piece;
        if is_same_piece && (self.wrap.is_none() || self.wrap == rules.wrap || rules.wrap.is_none())
        {
            self.required.extend(&rules.required);
            self.forbidden.extend(&rules.forbidden);
        }
        self.piece = self.piece.or_else(|| rules.piece.clone());
        self.wrap = self.wrap.or(rules.wrap);
        self.closure = self.closure.or(rules.closure);
        if self.via.is_empty() && !self.waypoints {
            self.via = rules.via.clone();
            self.waypoints = rules.waypoints;
        }
        self
    }

    /// The piece, the wrap and the walls, which say what the moves are and select nothing.
    #[cfg(feature = "files")]
    pub(crate) fn moves_only(&self) -> Self {
        Self {
            piece: self.piece.clone(),
            wrap: self.wrap,
            forbidden: self.forbidden.clone(),
            ..Self::default()
        }
    }

    /// All that a query says, but for the shape of its board.
    #[cfg(feature = "files")]
    pub(crate) fn of(query: &Query) -> Self {
        use crate::model::measure::Goal;
        let name = |goal: Goal| goal.measure().to_string();
        Self {
            piece: (!query.board.is_graph()).then(|| query.piece.clone()),
            wrap: query.board.wrap,
            closure: Some(query.closure),
            equivalence: query.equivalence,
            start: query.start,
            end: query.end,
            opening: Vec::new(),
            via: query.via.clone(),
            waypoints: false,
            required: query.required.iter().copied().collect(),
            forbidden: query.forbidden.iter().copied().collect(),
            symmetry: query.symmetry,
            any_start: query.any_start,
            magic: query.magic,
            fewest: query.goal.filter(|goal| matches!(goal, Goal::Fewest(_))).map(name),
            most: query.goal.filter(|goal| matches!(goal, Goal::Most(_))).map(name),
            clues: query.board.clues().collect(),
        }
    }
}
