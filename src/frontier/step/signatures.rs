//! The sorted signatures between two steps, and how to find one among them.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use rayon::prelude::*;

use super::choices::Step;
use crate::frontier::budget::{Budget, Claim};
use crate::frontier::failure::Result;

/// In ascending order.
pub(crate) struct Signatures {
    values: Vec<u64>,
    _claim: Claim,
}

impl Signatures {
    pub fn concat(budget: &Arc<Budget>, runs: &[impl AsRef<[u64]>]) -> Result<Self> {
        let len = runs.iter().map(|run| run.as_ref().len()).sum();
        let (claim, mut values) = (budget.claim(8 * len)?, vec![0; len]);
        // Most of the time goes on touching fresh memory, which threads can share.
        let mut rest = &mut values[..];
        let copies: Vec<_> = runs
            .iter()
            .map(AsRef::as_ref)
            .filter_map(|run| Some((rest.split_off_mut(..run.len())?, run)))
            .collect();
        copies.into_par_iter().with_min_len(8).for_each(|(place, run)| place.copy_from_slice(run));
        Ok(Self { values, _claim: claim })
    }
}

impl Deref for Signatures {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.values
    }
}

impl PartialEq for Signatures {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Eq for Signatures {}

impl Hash for Signatures {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A sample is enough to tell layers apart.
        self.len().hash(state);
        self.iter().step_by(self.len() / 256 + 1).for_each(|signature| signature.hash(state));
    }
}

/// Finds the neighbours, one step away, of signatures that come in ascending order.
///
/// Each choice keeps signatures in order, so each has a cursor that only moves forward.
pub(crate) struct Finder<'a> {
    signatures: &'a [u64],
    cursors: Vec<usize>,
}

impl<'a> Finder<'a> {
    pub fn new(step: &Step, signatures: &'a [u64]) -> Self {
        Self { signatures, cursors: vec![0; step.choices.len()] }
    }

    /// The index of a signature that `choice` leads to or from.
    #[inline]
    pub fn find(&mut self, (choice, wanted): (usize, u64)) -> Option<usize> {
        let cursor = &mut self.cursors[choice];
        let rest = &self.signatures[*cursor..];
        *cursor += match rest.first_chunk::<4>() {
            Some(near) if near[3] >= wanted => near.iter().filter(|&&other| other < wanted).count(),
            _ => gallop(rest, wanted),
        };
        (self.signatures.get(*cursor) == Some(&wanted)).then_some(*cursor)
    }
}

fn gallop(signatures: &[u64], wanted: u64) -> usize {
    let mut reach = 16;
    while signatures.get(reach).is_some_and(|&other| other < wanted) {
        reach *= 8;
    }
    signatures[..reach.min(signatures.len())].partition_point(|&other| other < wanted)
}

/// How many signatures a task takes: few enough to share out, many enough to be worth it.
pub(crate) fn chunk_len(signatures: usize) -> usize {
    (signatures / (16 * rayon::current_num_threads())).clamp(1 << 10, 1 << 14)
}
