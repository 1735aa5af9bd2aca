//! Upper bounds on the number of states, for slicing a count and for showing its progress.

use std::sync::Arc;

use rayon::prelude::*;

use super::choices::{FIRST_END, LAST_END, loose_ends};
use super::finder::Finder;
use super::layers::Pass;
use super::pairing::{MAX_ENDS, pairings};
use crate::base::cpu;
use crate::engines::frontier::failure::{Failure, Result};
use crate::engines::frontier::plan::model::Model;
use crate::engines::frontier::store::signatures::{Layer, chunk_len};

pub(crate) struct StateBounds {
    /// A bound on the states of each layer.
    pub per_layer: Vec<f64>,
    /// The number of signatures in each layer.
    pub signatures: Vec<f64>,
}

impl StateBounds {
    /// A bucket has no more states than its sources together, and no more than there are pairings.
    pub fn new(pass: Pass, layers: &[Arc<Layer>]) -> Result<Self> {
        check_ends(pass, layers)?;
        Ok(Self::with_last_buckets(pass, layers)?.0)
    }

    /// As [`new`](Self::new), for a forecast. Where no moves cross, it counts on few pairings, and is no strict bound.
    pub fn likely(pass: Pass, layers: &[Arc<Layer>], model: &Model) -> Result<Self> {
        if !model.is_planar() {
            return Self::new(pass, layers);
        }
        check_ends(pass, layers)?;
        Ok(Self::up_to(pass, layers, planar_pairings)?.0)
    }

    /// Also gives the bound on each bucket of the last of `layers`.
    pub fn with_last_buckets(pass: Pass, layers: &[Arc<Layer>]) -> Result<(Self, Vec<u32>)> {
        Self::up_to(pass, layers, |signature| pairings(loose_ends(signature)))
    }

    fn up_to(
        pass: Pass,
        layers: &[Arc<Layer>],
        most_states: impl Fn(u64) -> usize + Sync,
    ) -> Result<(Self, Vec<u32>)> {
        let _buffers =
            pass.budget.claim(8 * layers.iter().map(|layer| layer.len()).max().unwrap_or(0))?;
        let mut sizes = vec![1_u32; layers[0].len()];
        let mut per_layer = vec![layers[0].len() as f64];
        pass.for_each_step(layers, |layer, from, to| {
            let step = &pass.steps[layer];
            let len = chunk_len(to.len());
            let mut next = vec![0; to.len()];
            let bound_chunk = |(signatures, bounds): (&[u64], &mut [u32])| {
                let mut finder = Finder::new(step, from);
                cpu::tuned!(bound_buckets, {
                    for (&signature, bound) in signatures.iter().zip(&mut *bounds) {
                        let mut inflow = 0;
                        for link in step.predecessors(signature) {
                            inflow += finder.find(link).map_or(0, |index| sizes[index] as usize);
                        }
                        *bound = inflow.min(most_states(signature)) as u32;
                    }
                });
                pass.job.check().map(|()| bounds.iter().map(|&bound| u64::from(bound)).sum::<u64>())
            };
            let total: crate::base::error::Result<u64> = to
                .par_chunks(len)
                .zip(next.par_chunks_mut(len))
                .with_max_len(1)
                .map(bound_chunk)
                .sum();
            per_layer.push(total? as f64);
            sizes = next;
            Ok(())
        })?;
        Ok((
            Self { per_layer, signatures: layers.iter().map(|layer| layer.len() as f64).collect() },
            sizes,
        ))
    }

    /// From the guessed signatures and states of each layer.
    pub fn of_sizes(sizes: &[(f64, f64)]) -> Self {
        let (signatures, per_layer) = sizes.iter().copied().unzip();
        Self { per_layer, signatures }
    }

    pub fn total(&self) -> f64 {
        self.per_layer.iter().sum()
    }

    pub fn peak(&self) -> f64 {
        self.per_layer.iter().copied().fold(0.0, f64::max)
    }
}

/// Paths that do not cross pair their ends in a Catalan number of ways. An end of the tour may lie inside any of them.
fn planar_pairings(signature: u64) -> usize {
    /// A state costs about so many times as much where few of a bucket's pairings occur.
    const COST_OF_SPARSENESS: usize = 3;
    let ends = loose_ends(signature);
    let catalan = (0..ends / 2).fold(1, |ways, paths| ways * (4 * paths + 2) / (paths + 2));
    let tour_ends = (signature & (FIRST_END | LAST_END)).count_ones();
    pairings(ends).min(COST_OF_SPARSENESS * catalan * (1 + ends / 5).pow(tour_ends))
}

pub(crate) fn check_ends(pass: Pass, layers: &[Arc<Layer>]) -> Result<()> {
    // A signature's loose ends are among the digits that are ever 1, and one more.
    let may_be_too_wide =
        |layer: &&Arc<Layer>| loose_ends(layer.bits_in_use & !LAST_END) >= MAX_ENDS;
    layers
        .iter()
        .filter(may_be_too_wide)
        .try_for_each(|layer| check_ends_of(&layer.open(pass.budget)?))
}

pub(crate) fn check_ends_of(signatures: &[u64]) -> Result<()> {
    match signatures
        .par_chunks(1 << 14)
        .any(|chunk| chunk.iter().any(|&s| loose_ends(s) > MAX_ENDS))
    {
        true => Err(Failure::TooWide { most: MAX_ENDS, of: "path ends" }),
        false => Ok(()),
    }
}
