//! Random numbers that are the same on every machine and with every version of the dependencies.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// One of 2^64 independent streams for a seed. It draws only raw words from ChaCha8.
pub(crate) struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64, stream: u64) -> Self {
        Self::for_attempt(seed, stream, 0)
    }

    /// A stream for each of any number of attempts. The first is that of [`new`](Self::new).
    pub fn for_attempt(seed: u64, stream: u64, attempt: u64) -> Self {
        let mut key = [0; 32];
        key[..16].copy_from_slice([seed, attempt].map(u64::to_le_bytes).as_flattened());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(stream);
        Self(generator)
    }

    /// Exactly uniform in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        let mut value = [0];
        self.limbs_below(&[bound as u32], &mut value);
        value[0] as usize
    }

    /// Exactly uniform below `bound`, which is not 0. Both are little-endian and of one length.
    pub fn limbs_below(&mut self, bound: &[u32], value: &mut [u32]) {
        let top = bound.iter().rposition(|&limb| limb != 0).expect("the bound is positive");
        value.fill(0);
        loop {
            value[..=top].fill_with(|| self.0.next_u32());
            value[top] &= u32::MAX >> bound[top].leading_zeros();
            if value.iter().rev().lt(bound.iter().rev()) {
                return;
            }
        }
    }

    /// In `0.0..1.0`. For estimates and heuristics, never for samples.
    pub fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }
}
