//! Ways to add up the costs of the factors, none of which may come to more than the limit.

use super::automata::Automata;
use super::layout::Itinerary;

/// What is left of a cost so far must fit an `i16`, even if every edge has this toll.
const HIGHEST_TOLL: f32 = 100.0;

pub(super) struct Ledger {
    /// It counts in this many parts of a cost.
    pub grain: i32,
    /// What each machine's costs are multiplied by.
    pub weights: Vec<i32>,
    /// What each edge costs besides, in parts.
    pub tolls: Vec<i32>,
    /// It is of use after so many steps at most.
    pub last_layer: usize,
}

impl Ledger {
    /// The true cost.
    pub fn plain(layout: &Itinerary, automata: &Automata) -> Self {
        let weights = vec![1; automata.machines.len()];
        Self { grain: 1, weights, tolls: vec![0; layout.edges.len()], last_layer: layout.steps() }
    }

    /// Twice the cost of the first half. The mean of it for a tour and its mirror image is their true
    /// cost, so that one of the two is within the limit. That holds for any tolls which the mirror
    /// negates. They are taken from `prices`, so that neither half can shift its costs to the other.
    pub fn of_first_half(
        layout: &Itinerary,
        automata: &Automata,
        images: &[u32],
        prices: &[f32],
    ) -> Self {
        let grain = 16;
        let middle = layout.places[0].0 + layout.places[layout.steps() - 1].0;
        let rows = automata.machines.iter().map(|machine| machine.double_row.unwrap_or(middle));
        let weights = Vec::from_iter(rows.map(|row| 1 + (middle - row).signum() as i32));
        let mut shifted = vec![0.0; layout.edges.len()];
        for (&(edge, machine), price) in automata.links.iter().zip(prices).skip(1) {
            shifted[edge as usize] += price * (weights[machine] - 1) as f32;
        }
        let toll = |(own, &image): (&f32, &u32)| {
            let toll = (own - shifted[image as usize]) / 2.0 * grain as f32;
            toll.clamp(-HIGHEST_TOLL, HIGHEST_TOLL).round() as i32
        };
        let tolls = shifted.iter().zip(images).map(toll).collect();
        Self { grain, weights, tolls, last_layer: layout.steps() / 2 }
    }

    /// Of a whole tour, in parts. Its edges ascend.
    pub fn cost_of(&self, automata: &Automata, edges: &[u32]) -> i32 {
        let mut total = edges.iter().map(|&edge| self.tolls[edge as usize]).sum();
        let is_made =
            |link: u32| link == 0 || edges.binary_search(&automata.links[link as usize].0).is_ok();
        for (machine, weight) in automata.machines.iter().zip(&self.weights) {
            let mut state = machine.levels[0].states.start;
            while state != machine.final_state() {
                let arcs = automata.arcs[automata.arcs_of(state)].iter();
                let fitting = arcs.filter(|arc| arc.taken.into_iter().all(is_made));
                let arc = fitting.max_by_key(|arc| arc.taken.map(|link| link != 0));
                let arc = arc.expect("every machine accepts a tour");
                total += arc.cost * weight * self.grain;
                state = arc.to as usize;
            }
        }
        total
    }
}
