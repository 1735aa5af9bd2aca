//! Tells whether a graph has a path at all, by a depth-first search through the states that gives up
//! after so many. It needs no layers of signatures, and so is quick to set up.

use std::collections::HashSet;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use crate::engines::frontier::plan::FrontierPlan;
use crate::engines::frontier::step::choices::loose_ends;
use crate::engines::frontier::step::pairing::MAX_ENDS;

impl FrontierPlan {
    /// `None` if it cannot tell within `most_states`.
    pub fn has_path(&self, most_states: usize) -> Option<bool> {
        let steps = &self.schedule.steps;
        let mut waiting = vec![(0_u32, 0, 0)];
        let mut seen = HashSet::<_, Xxh3DefaultBuilder>::default();
        while let Some((layer, signature, rank)) = waiting.pop() {
            let Some(step) = steps.get(layer as usize) else { return Some(true) };
            for (choice, next) in step.successors(signature) {
                if loose_ends(next) > MAX_ENDS || seen.len() >= most_states {
                    return None;
                }
                if let Some(rank) = step.change(choice, next).apply(loose_ends(signature), rank)
                    && seen
                        .insert(u128::from(next) << 64 | u128::from(layer) << 32 | u128::from(rank))
                {
                    waiting.push((layer + 1, next, rank));
                }
            }
        }
        Some(false)
    }
}
