//! Restates a query without the waypoints and clues that keep it from the frontier engine.

use super::{Closure, Query};

/// A query whose tours, `times` as many `over` so many, number the same as another's.
pub(crate) struct Simpler {
    pub query: Query,
    pub times: usize,
    pub over: usize,
}

impl Query {
    /// `None` if there is nothing to simplify. The result may still have scattered clues.
    pub(crate) fn simpler(&self) -> Option<Simpler> {
        if self.needs_tally() {
            None
        } else if self.via.is_empty() {
            Some(Simpler { query: self.renumbered_as_opening()?, times: 1, over: 1 })
        } else {
            let over = match self.loose_waypoints() {
                [] | [_] => 1,
                &[a, b] if self.is_either_order_alike(a, b) => 2,
                _ => return None,
            };
            let query = Self { via: Vec::new(), any_start: false, ..self.clone() };
            // A waypoint tells the numberings of a cycle apart.
            let times = if query.is_cyclic() { self.board.square_count() } else { 1 };
            Some(Simpler { query: query.renumbered_as_opening().unwrap_or(query), times, over })
        }
    }

    /// Those whose order is not settled by being the start or the end.
    pub(crate) fn loose_waypoints(&self) -> &[u32] {
        let is_pinned = |step, square| self.pins().any(|pin| pin == (step, square));
        let mut loose = &self.via[..];
        if let [first, rest @ ..] = loose
            && is_pinned(1, *first)
        {
            loose = rest;
        }
        match loose {
            [rest @ .., last] if is_pinned(self.board.square_count(), *last) => rest,
            _ => loose,
        }
    }

    /// Whether running a tour backwards swaps two squares, and keeps the pins. A cycle can keep its start.
    fn is_either_order_alike(&self, a: u32, b: u32) -> bool {
        self.pins().all(|(step, square)| {
            self.closure == Closure::Closed && step == 1 && square != a && square != b
        })
    }

    /// Any step of a cycle can be called its first, so one run of clues is as good as an opening.
    /// `None` if the clues are not one run, or reach an end of the tour already.
    fn renumbered_as_opening(&self) -> Option<Self> {
        let steps = self.board.square_count();
        let clues = Vec::from_iter(self.pins());
        let is_run = clues.array_windows().all(|[a, b]| a.0 + 1 == b.0);
        let is_inner = clues.first()?.0 > 1 && clues.last()?.0 < steps;
        if !(self.closure == Closure::Closed && is_run && is_inner) {
            return None;
        }
        // A lone clue only says where the numbers begin, and without it the board keeps its symmetry.
        let opening =
            (1..).zip(clues.iter().map(|&(_, square)| square)).filter(|_| clues.len() > 1);
        Some(Self {
            board: self.board.clone().without_clues().with_clues(opening).ok()?,
            any_start: false,
            ..self.clone()
        })
    }
}
