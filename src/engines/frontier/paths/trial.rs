//! Finds out whether covers are often tours, without the exact counts that sampling them needs.
//!
//! The covers that lead to each signature are counted in floats, which take the same room on any
//! length of board. They are close enough for this, and every machine rounds them alike.

use rayon::prelude::*;

use super::signature_graph::SignatureGraph;
use super::trace::Tracer;
use crate::base::random::Random;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::finder::Finder;

/// A layer whose largest count passes this is divided by it.
const SCALE: f32 = (1_u64 << 32) as f32;
const COVERS_PER_ROUND: usize = 256;

impl SignatureGraph<'_> {
    /// Whether so many tours are among so many random covers.
    pub fn has_tours_among(&self, tours: usize, covers: usize) -> Result<bool> {
        let pass = self.pass();
        let layers = self.open_layers()?;
        let _claim = pass.budget.claim(4 * self.signatures()? as usize)?;
        let inflows = |step: usize, signature: u64| {
            let weighted = move |link @ (choice, _): (usize, u64)| {
                (link, pass.steps[step].choices[choice].weight as f32)
            };
            pass.steps[step].predecessors(signature).map(weighted)
        };
        pass.job.pool.install(|| {
            let mut ways = vec![vec![1.0_f32]];
            for (step, [from, to]) in layers.array_windows().enumerate() {
                let divisor = if ways[step].iter().any(|&ways| ways > SCALE) { SCALE } else { 1.0 };
                let chunks = pass.map_chunks(to, |chunk| {
                    let mut finder = Finder::new(&pass.steps[step], from);
                    let ways_to = |&signature: &u64| {
                        let each = inflows(step, signature).filter_map(|(link, weight)| {
                            Some(ways[step][finder.find(link)?] * weight)
                        });
                        each.sum::<f32>() / divisor
                    };
                    Vec::from_iter(chunk.iter().map(ways_to))
                })?;
                ways.push(chunks.concat());
            }

            let is_tour = |tracer: &mut Tracer, stream: usize| {
                let mut random = Random::new(0, stream as u64);
                let mut signature = layers[pass.steps.len()][0];
                let mut choices = vec![0; pass.steps.len()];
                let mut offers = Vec::new();
                for step in (0..pass.steps.len()).rev() {
                    let mut sum = 0.0;
                    offers.clear();
                    for (link, weight) in inflows(step, signature) {
                        let Ok(source) = layers[step].binary_search(&link.1) else { continue };
                        sum += f64::from(ways[step][source] * weight);
                        offers.push((sum, link));
                    }
                    let drawn = random.fraction() * sum;
                    (choices[step], signature) =
                        offers.iter().find(|offer| drawn < offer.0).unwrap_or(&offers[0]).1;
                }
                tracer.trace(choices.into_iter()).is_some()
            };
            let mut found = 0;
            for first in (0..covers).step_by(COVERS_PER_ROUND) {
                pass.job.check()?;
                let round = (first..covers.min(first + COVERS_PER_ROUND)).into_par_iter();
                found += round
                    .map_init(|| Tracer::new(&self.plan), is_tour)
                    .filter(|&is_tour| is_tour)
                    .count();
                if found >= tours {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }
}
