//! Fits paths and cycles that were found without regard to steps onto the pins.

use std::borrow::Cow;

use super::{Graph, Pin, Problem};
use crate::model::query::{Closure, Move, undirected};

impl Problem {
    /// Whether a path through all the vertices is one of the problem's directed tours.
    pub fn admits(&self, path: &[u32]) -> bool {
        self.pins.iter().all(|pin| path[pin.depth] == pin.vertex)
            && self.closure_allows(path[0], path[path.len() - 1])
            && (self.required.is_empty() || self.makes_required_moves(path))
            && self.keeps_order(path)
    }

    /// Turns a cycle so that the first pin holds, or else so that the first waypoint or vertex 0 leads.
    pub fn number_cycle(&self, cycle: &mut [u32]) {
        let pin = self
            .pins
            .first()
            .copied()
            .unwrap_or(Pin { depth: 0, vertex: self.via.first().copied().unwrap_or(0) });
        let place = cycle.iter().position(|&vertex| vertex == pin.vertex).unwrap_or(0);
        cycle.rotate_left((place + cycle.len() - pin.depth) % cycle.len());
    }

    /// Whether some pin is part of neither an opening nor an ending.
    pub fn has_scattered_pins(&self) -> bool {
        let is_scattered = |(index, pin): (usize, &Pin)| {
            pin.depth != index && self.len() - pin.depth != self.pins.len() - index
        };
        self.pins.iter().enumerate().any(is_scattered)
    }

    /// Whether tours must be looked at one by one, since their moves alone do not tell which are selected.
    pub fn is_sieved(&self) -> bool {
        self.is_puzzle() || self.wanted_symmetries.is_some()
    }

    /// The number of steps in the opening.
    pub fn opening_len(&self) -> usize {
        self.pins.iter().enumerate().take_while(|(index, pin)| pin.depth == *index).count()
    }

    /// The number of steps in the ending, unless the opening takes in the whole tour.
    pub fn ending_len(&self) -> usize {
        let later = self.pins[self.opening_len()..].iter().rev();
        later.zip((0..self.len()).rev()).take_while(|(pin, depth)| pin.depth == *depth).count()
    }

    /// The graph less the moves that pins on consecutive steps rule out. It forces an opening.
    pub fn usable_moves(&self) -> Cow<'_, Graph> {
        if !self.has_inner_pins() {
            return Cow::Borrowed(&self.graph);
        }
        let len = self.len();
        let mut depth_of = vec![None; self.len()];
        self.pins.iter().for_each(|pin| depth_of[pin.vertex as usize] = Some(pin.depth));
        let wraps = self.closure == Closure::Closed;
        let has_room_for = |vertex: u32, other: u32| {
            let Some(depth) = depth_of[vertex as usize] else { return true };
            let before = (wraps || depth > 0).then_some((depth + len - 1) % len);
            let after = (wraps || depth + 1 < len).then_some((depth + 1) % len);
            before.into_iter().chain(after).any(|beside| match self.pinned_at(beside) {
                Some(pinned) => pinned == other,
                None => depth_of[other as usize].is_none(),
            })
        };
        Cow::Owned(self.graph.filtered(|a, b| has_room_for(a, b) && has_room_for(b, a)))
    }

    /// The moves between pins on consecutive steps.
    pub fn pinned_moves(&self) -> impl Iterator<Item = Move> {
        let consecutive = self.pins.array_windows().filter(|[a, b]| a.depth + 1 == b.depth);
        consecutive.map(|[a, b]| undirected(a.vertex, b.vertex))
    }

    fn keeps_order(&self, path: &[u32]) -> bool {
        let mut ahead = path.iter();
        self.via.iter().all(|waypoint| ahead.any(|vertex| vertex == waypoint))
    }

    fn makes_required_moves(&self, path: &[u32]) -> bool {
        let closing = (self.closure == Closure::Closed).then(|| [path[0], path[path.len() - 1]]);
        let moves = path.array_windows().copied().chain(closing);
        moves.filter(|&[a, b]| self.required.binary_search(&undirected(a, b)).is_ok()).count()
            == self.required.len()
    }
}
