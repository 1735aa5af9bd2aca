//! Where a tour can be at each step, going by its distance from the pins.

use super::{Pin, Problem};

impl Problem {
    /// The vertices that the pins alone allow after so many moves, however far apart they lie.
    pub fn left_by_pins(&self, depth: usize) -> Vec<u32> {
        let agrees = |pin: &Pin, vertex| (pin.depth == depth) == (pin.vertex == vertex);
        let is_allowed = |&vertex: &u32| self.pins.iter().all(|pin| agrees(pin, vertex));
        self.graph.vertices().filter(is_allowed).collect()
    }

    /// For each depth in turn, the vertices that a tour can be on after that many moves.
    pub fn windows(&self) -> impl Iterator<Item = Vec<u32>> + '_ {
        let mut is_pinned = vec![false; self.len()];
        self.pins.iter().for_each(|pin| is_pinned[pin.vertex as usize] = true);
        // A waypoint needs a step for each one before it, and for each one after it.
        let mut turns = vec![0..self.len(); self.len()];
        for (turn, &waypoint) in self.via.iter().enumerate() {
            turns[waypoint as usize] = turn..self.len() + turn + 1 - self.via.len();
        }
        let by_parity = [self.colours_allow(0), self.colours_allow(1)];
        // The pins on either side of the current depth, and the distances from each.
        let mut guards: Vec<(Pin, Vec<u32>)> = Vec::new();
        (0..self.len()).map(move |depth| {
            if let Some(vertex) = self.pinned_at(depth) {
                guards.clear();
                return Vec::from_iter(turns[vertex as usize].contains(&depth).then_some(vertex));
            }
            if guards.is_empty() {
                let next = self.pins.partition_point(|pin| pin.depth < depth);
                let around = &self.pins[next.saturating_sub(1)..self.pins.len().min(next + 1)];
                guards.extend(around.iter().map(|&pin| (pin, self.graph.distances(pin.vertex))));
            }
            let is_in_reach = |vertex: usize| {
                guards.iter().all(|(pin, far)| far[vertex] as usize <= depth.abs_diff(pin.depth))
            };
            (0..self.len())
                .filter(|&vertex| {
                    !is_pinned[vertex]
                        && by_parity[depth % 2][vertex]
                        && is_in_reach(vertex)
                        && turns[vertex].contains(&depth)
                })
                .map(|vertex| vertex as u32)
                .collect()
        })
    }
}
