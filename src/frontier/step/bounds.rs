//! Upper bounds on the number of states, for slicing a count and for showing its progress.

use super::choices::loose_ends;
use super::layers::{Layers, Pass};
use super::pairing::{MAX_ENDS, pairings};
use super::renumber::MAX_TABLED_ENDS;
use super::signatures::Finder;
use crate::frontier::failure::{Failure, Result};

pub(crate) struct StateBounds {
    /// A bound on the states of each layer.
    pub per_layer: Vec<f64>,
    /// The part of each bound whose pairings are too many for tables, and the signatures of each layer.
    pub untabled: Vec<f64>,
    pub signatures: Vec<f64>,
    /// The layer with the highest bound, and the bound for each of its signatures.
    pub widest: usize,
    pub weights: Vec<u32>,
}

impl StateBounds {
    /// A bucket has no more states than its sources together, and no more than there are pairings.
    pub fn new(pass: Pass, layers: &Layers) -> Result<Self> {
        check_ends(layers)?;
        let _buffers =
            pass.budget.claim(12 * layers.iter().map(|layer| layer.len()).max().unwrap_or(0))?;
        let mut sizes = vec![1_u32; layers[0].len()];
        let (mut bounds, mut widest, mut widest_sizes) =
            (vec![sizes.len() as f64], 0, sizes.clone());
        let mut untabled = vec![0.0];
        for (layer, step) in pass.steps.iter().enumerate() {
            let chunks = pass.map_chunks(&layers[layer + 1], |chunk| {
                let mut finder = Finder::new(step, &layers[layer]);
                let bound = |&signature: &u64| {
                    let sources = step.predecessors(signature).filter_map(|link| finder.find(link));
                    sources
                        .map(|index| sizes[index] as usize)
                        .sum::<usize>()
                        .min(pairings(loose_ends(signature))) as u32
                };
                chunk.iter().map(bound).collect::<Vec<u32>>()
            })?;
            sizes = chunks.concat();
            bounds.push(sizes.iter().map(|&size| u64::from(size)).sum::<u64>() as f64);
            // Every 16th signature is enough to tell the share.
            let sampled = layers[layer + 1].iter().zip(&sizes).step_by(16);
            untabled.push(
                sampled
                    .filter(|(signature, _)| loose_ends(**signature) > MAX_TABLED_ENDS)
                    .map(|(_, &size)| 16.0 * f64::from(size))
                    .sum(),
            );
            if bounds[layer + 1] > bounds[widest] {
                widest = layer + 1;
                widest_sizes.clone_from(&sizes);
            }
        }
        let signatures = layers.iter().map(|layer| layer.len() as f64).collect();
        Ok(Self { per_layer: bounds, untabled, signatures, widest, weights: widest_sizes })
    }

    /// For layers that are not made yet. The widest is never the first.
    pub fn guessed(bounds: Vec<f64>) -> Self {
        // Of equally wide layers, as on a long board, the one in the middle.
        let peak = bounds[1..].iter().copied().fold(0.0, f64::max);
        let widest: Vec<usize> = (1..bounds.len()).filter(|&layer| bounds[layer] == peak).collect();
        Self {
            widest: widest[widest.len() / 2],
            per_layer: bounds,
            untabled: Vec::new(),
            signatures: Vec::new(),
            weights: Vec::new(),
        }
    }

    /// From the guessed signatures and states of each layer, for predicting costs alone.
    pub fn of_sizes(sizes: &[(f64, f64)]) -> Self {
        let (signatures, states): (Vec<_>, Vec<_>) = sizes.iter().copied().unzip();
        // Under 1% of closed 8x8 has no tables, at 120 states a signature, and 8% of 9x10, at 350.
        let untabled = sizes
            .iter()
            .map(|(signatures, states)| states * (states / signatures / 1200.0).powi(2).min(1.0))
            .collect();
        Self { untabled, signatures, ..Self::guessed(states) }
    }

    pub fn guess_weights(&mut self, widest: &[u64]) {
        self.weights = widest
            .iter()
            .map(|&signature| pairings(loose_ends(signature).min(MAX_ENDS)) as u32)
            .collect();
    }

    pub fn total(&self) -> f64 {
        self.per_layer.iter().sum()
    }

    pub fn peak(&self) -> f64 {
        self.per_layer[self.widest]
    }
}

pub(crate) fn check_ends(layers: &Layers) -> Result<()> {
    // A signature's loose ends are among its digits that are not 0, and one more.
    let may_be_too_wide = |layer: &[u64]| {
        layer.iter().fold(0, |any, signature| any | signature).count_ones() as usize >= MAX_ENDS
    };
    let is_too_wide =
        |layer: &[u64]| may_be_too_wide(layer) && layer.iter().any(|&s| loose_ends(s) > MAX_ENDS);
    if layers.iter().any(|layer| is_too_wide(layer)) {
        return Err(Failure::TooWide { most: MAX_ENDS, of: "path ends" });
    }
    Ok(())
}
