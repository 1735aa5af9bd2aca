//! Reasons, found in linear time, why a problem has no tour.

use std::collections::HashMap;

use super::{Pin, Problem};
use crate::base::error::Result;
use crate::model::query::{Closure, Query};

impl Query {
    /// Why there is no tour, if that is plain without any search.
    pub fn obstacle(&self) -> Result<Option<String>> {
        Ok(Problem::new(self)?.obstacle())
    }
}

impl Problem {
    /// Why there is no tour, if that is plain. The engines may assume that there is no obstacle.
    pub fn obstacle(&self) -> Option<String> {
        (self.pins_contradict())
            .or_else(|| self.pins_are_not_a_move_apart())
            .or_else(|| self.is_disconnected())
            .or_else(|| self.ends_break_closure())
            .or_else(|| self.colours_disagree())
            .or_else(|| self.has_dead_ends())
            .or_else(|| {
                self.embedding
                    .four_lines_forbid(self.closure, self.start().into_iter().chain(self.end()))
            })
            .or_else(|| self.required_moves_clash())
            .or_else(|| self.symmetry_is_impossible())
            .or_else(|| self.is_magic.then(|| self.sums_cannot_agree())?)
    }

    fn must_close(&self) -> bool {
        self.closure == Closure::Closed
    }

    fn required_moves_clash(&self) -> Option<String> {
        if let Some(&(a, b)) = self.required.iter().find(|&&(a, b)| !self.graph.joins(a, b)) {
            return Some(format!(
                "the move between {} and {} is both required and forbidden",
                self.name(a),
                self.name(b)
            ));
        }
        let mut ends = Vec::from_iter(self.required.iter().flat_map(|&(a, b)| [a, b]));
        ends.sort_unstable();
        let [crowded, ..] = ends.array_windows().find(|[first, _, third]| first == third)?;
        Some(format!(
            "{} has three required moves, but a tour makes only two there",
            self.name(*crowded)
        ))
    }

    fn pins_contradict(&self) -> Option<String> {
        if let Some([a, b]) = self.pins.array_windows().find(|[a, b]| a.depth == b.depth) {
            let step = a.depth + 1;
            let a = self.name(a.vertex);
            let b = self.name(b.vertex);
            return Some(format!("step {step} cannot be on both {a} and {b}"));
        }
        let mut depth_at = HashMap::new();
        self.pins.iter().find_map(|pin| {
            let earlier = depth_at.insert(pin.vertex, pin.depth)? + 1;
            let later = pin.depth + 1;
            Some(format!(
                "{} cannot be both step {earlier} and step {later}",
                self.name(pin.vertex)
            ))
        })
    }

    fn is_disconnected(&self) -> Option<String> {
        Some(format!("{} cannot be reached from {}", self.name(self.unreachable?), self.name(0)))
    }

    fn ends_break_closure(&self) -> Option<String> {
        if self.must_close() && self.len() < 3 {
            return Some("a closed tour needs at least 3 squares".to_owned());
        }
        let start = self.start()?;
        let end = self.end()?;
        let verb = if self.must_close() { "is not" } else { "is" };
        (!self.closure_allows(start, end)).then(|| {
            format!("the end {} {verb} a move from the start {}", self.name(end), self.name(start))
        })
    }

    fn colours_disagree(&self) -> Option<String> {
        let colours = self.colours.as_ref()?;
        let dark = colours.iter().filter(|&&colour| colour).count();
        let fewer = dark.min(self.len() - dark);
        let more = dark.max(self.len() - dark);
        let tally =
            format!("every move changes colour, and the colours have {more} and {fewer} squares");
        if more > fewer + 1 {
            return Some(tally);
        }
        if more > fewer && self.must_close() {
            return Some(format!("{tally}, so a tour cannot close"));
        }
        let start_colour = self.start_colour()?;
        let is_off =
            |pin: &&Pin| colours[pin.vertex as usize] ^ (pin.depth % 2 == 1) != start_colour;
        let pin = self.pins.iter().find(is_off)?;
        let clash = format!("step {} cannot be on {}", pin.depth + 1, self.name(pin.vertex));
        if more > fewer {
            return Some(format!("{tally}, so {clash}"));
        }
        let step = self.pins[0].depth + 1;
        let square = self.name(self.pins[0].vertex);
        Some(format!("every move changes colour, so with step {step} on {square}, {clash}"))
    }

    /// A square with a single move can only be an end of the tour.
    fn has_dead_ends(&self) -> Option<String> {
        let pinned_ends = [self.start(), self.end()];
        let free_ends =
            if self.must_close() { 0 } else { 2 - pinned_ends.iter().flatten().count() };
        let is_stranded = |&vertex: &u32| {
            self.graph.degree(vertex) == 1
                && (self.must_close() || !pinned_ends.contains(&Some(vertex)))
        };
        let stranded = self.name(self.graph.vertices().filter(is_stranded).nth(free_ends)?);
        Some(format!(
            "{stranded} has only one move, so it must be an end, and no end is left for it"
        ))
    }

    fn pins_are_not_a_move_apart(&self) -> Option<String> {
        let is_broken =
            |[a, b]: &&[Pin; 2]| b.depth == a.depth + 1 && !self.graph.joins(a.vertex, b.vertex);
        let [a, b] = self.pins.array_windows().find(is_broken)?;
        let from = self.name(a.vertex);
        let to = self.name(b.vertex);
        Some(format!(
            "step {} on {from} is not a move from step {} on {to}",
            a.depth + 1,
            b.depth + 1
        ))
    }
}
