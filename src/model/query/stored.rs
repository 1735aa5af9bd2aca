//! A query as checkpoints, shard results and metadata store it.

use serde::{Deserialize, Serialize};

use super::{Closure, Equivalence, Move, Query};
use crate::base::error::{Error, Result};
use crate::model::board::{Board, Symmetry, Wrap};
use crate::model::measure::Goal;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredQuery {
    rows: usize,
    columns: usize,
    holes: Vec<u32>,
    clues: Vec<(usize, u32)>,
    piece: String,
    closure: Closure,
    equivalence: Equivalence,
    start: Option<u32>,
    end: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    required: Vec<Move>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    forbidden: Vec<Move>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    symmetry: Option<Symmetry>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    any_start: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    layers: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wrap: Option<Wrap>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    graph: Option<StoredGraph>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    goal: Option<Goal>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    via: Vec<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    magic: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredGraph {
    names: Vec<String>,
    edges: Vec<Move>,
}

impl From<Query> for StoredQuery {
    fn from(query: Query) -> Self {
        Self {
            rows: query.board.axes()[1].length,
            columns: query.board.columns(),
            holes: query.board.holes().collect(),
            clues: query.board.clues().collect(),
            piece: query.piece.to_string(),
            closure: query.closure,
            equivalence: query.equivalence,
            start: query.start,
            end: query.end,
            required: query.required.into_iter().collect(),
            forbidden: query.forbidden.into_iter().collect(),
            symmetry: query.symmetry,
            any_start: query.any_start,
            goal: query.goal,
            via: query.via,
            magic: query.magic,
            layers: query.board.layers(),
            wrap: query.board.wrap,
            graph: query.board.network.map(|network| StoredGraph {
                names: network.names.clone(),
                edges: network.edges().collect(),
            }),
        }
    }
}

impl TryFrom<StoredQuery> for Query {
    type Error = Error;

    fn try_from(stored: StoredQuery) -> Result<Self> {
        let board = match (stored.graph, stored.layers) {
            (Some(graph), _) => Board::from_edges(graph.names, graph.edges)?,
            (None, Some(layers)) => Board::new_box(layers, stored.rows, stored.columns)?,
            (None, None) => Board::new(stored.rows, stored.columns)?,
        };
        let board = if let Some(wrap) = stored.wrap { board.with_wrap(wrap)? } else { board };
        let mut query = Query::new(board.with_holes(stored.holes)?.with_clues(stored.clues)?)
            .with_piece(stored.piece.parse()?)
            .with_closure(stored.closure)
            .with_equivalence(stored.equivalence)?
            .with_via(&stored.via)?;
        if let Some(start) = stored.start {
            query = query.with_start(start)?;
        }
        if let Some(end) = stored.end {
            query = query.with_end(end)?;
        }
        query = stored
            .required
            .into_iter()
            .try_fold(query, |query, (a, b)| query.with_required(a, b))?;
        query = stored
            .forbidden
            .into_iter()
            .try_fold(query, |query, (a, b)| query.with_forbidden(a, b))?;
        if let Some(symmetry) = stored.symmetry {
            query = query.with_symmetry(symmetry)?;
        }
        query = stored.goal.into_iter().try_fold(query, Query::with_goal)?;
        // The closure may have been changed since, which leaves this without effect.
        Query { any_start: stored.any_start, magic: stored.magic, ..query }.checked()
    }
}
