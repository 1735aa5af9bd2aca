//! The sorted signatures between two steps: plain while they are in use, and packed otherwise.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use rayon::prelude::*;

use crate::base::huge_pages;
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::{Result, check_sum};
use crate::run::memory::Claim;

/// A layer of fewer is not worth packing, and a larger one is packed in runs of so many.
const RUN: usize = 1 << 14;

/// In ascending order.
pub(crate) struct Signatures {
    values: Vec<u64>,
    _claim: Claim,
}

impl Signatures {
    pub fn concat(budget: &Arc<Budget>, runs: &[impl AsRef<[u64]>]) -> Result<Self> {
        let claim = budget.claim(runs.iter().map(|run| size_of_val(run.as_ref())).sum())?;
        Ok(Self { values: huge_pages::concat(runs), _claim: claim })
    }
}

impl Deref for Signatures {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.values
    }
}

/// A layer's signatures, at rest.
pub(crate) struct Layer {
    len: usize,
    /// The bits that are set in any signature.
    pub bits_in_use: u64,
    form: Form,
}

enum Form {
    Plain(Arc<Signatures>),
    Packed(Vec<PackedRun>, Claim),
}

/// Each signature as its distance from the one before. Most differ only in their low digits. For the
/// few others, the gap is 0 and the signature is in `leaps`.
#[derive(PartialEq)]
struct PackedRun {
    gaps: Box<[u16]>,
    leaps: Box<[u64]>,
    sum: u64,
}

fn sum_of(signatures: &[u64]) -> u64 {
    signatures.iter().copied().fold(0, u64::wrapping_add)
}

impl PackedRun {
    fn new(signatures: &[u64]) -> Self {
        let mut leaps = vec![signatures[0]];
        let gap = |&[before, signature]: &[u64; 2]| {
            u16::try_from(signature - before).unwrap_or_else(|_| {
                leaps.push(signature);
                0
            })
        };
        let gaps = [0].into_iter().chain(signatures.array_windows().map(gap)).collect();
        Self { gaps, leaps: leaps.into(), sum: sum_of(signatures) }
    }

    fn unpack(&self, signatures: &mut [u64]) -> Result<()> {
        let mut latest = 0;
        let mut leaps = self.leaps.iter();
        for (signature, &gap) in signatures.iter_mut().zip(&self.gaps) {
            latest = if gap == 0 {
                *leaps.next().expect("a gap of 0 has its leap")
            } else {
                latest + u64::from(gap)
            };
            *signature = latest;
        }
        check_sum(sum_of(signatures) == self.sum)
    }
}

impl Layer {
    pub fn new(budget: &Arc<Budget>, signatures: &Arc<Signatures>) -> Result<Self> {
        let len = signatures.len();
        let bits_in = |run: &[u64]| run.iter().fold(0, |any, signature| any | signature);
        if len < RUN {
            return Ok(Self {
                len,
                bits_in_use: bits_in(signatures),
                form: Form::Plain(Arc::clone(signatures)),
            });
        }
        let (runs, bits): (Vec<_>, Vec<_>) =
            signatures.par_chunks(RUN).map(|run| (PackedRun::new(run), bits_in(run))).unzip();
        let claim =
            budget.claim(2 * len + 8 * runs.iter().map(|run| run.leaps.len()).sum::<usize>())?;
        Ok(Self { len, bits_in_use: bits_in(&bits), form: Form::Packed(runs, claim) })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn open(&self, budget: &Arc<Budget>) -> Result<Arc<Signatures>> {
        match &self.form {
            Form::Plain(signatures) => Ok(Arc::clone(signatures)),
            Form::Packed(runs, _claim) => {
                let claim = budget.claim(8 * self.len)?;
                let mut values = huge_pages::touched(self.len);
                values
                    .par_chunks_mut(RUN)
                    .zip(runs)
                    .try_for_each(|(values, run)| run.unpack(values))?;
                Ok(Arc::new(Signatures { values, _claim: claim }))
            }
        }
    }
}

impl PartialEq for Layer {
    fn eq(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Plain(own), Form::Plain(other)) => own.values == other.values,
            (Form::Packed(own, _), Form::Packed(other, _)) => own == other,
            _ => false,
        }
    }
}

impl Eq for Layer {}

impl Hash for Layer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A sample is enough to tell layers apart.
        self.len.hash(state);
        match &self.form {
            Form::Plain(signatures) => signatures
                .iter()
                .step_by(self.len / 64 + 1)
                .for_each(|signature| signature.hash(state)),
            Form::Packed(runs, _) => runs.iter().for_each(|run| run.leaps[0].hash(state)),
        }
    }
}

/// How many signatures a task takes: few enough to share out, many enough to be worth it.
pub(crate) fn chunk_len(signatures: usize) -> usize {
    (signatures / (16 * rayon::current_num_threads())).clamp(1 << 10, 1 << 14)
}
