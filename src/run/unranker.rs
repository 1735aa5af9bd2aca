//! What an engine offers to the sampler.

use num_bigint::BigUint;

use crate::base::error::Result;
use crate::run::Job;

/// Numbers some candidates from 0, and finds the candidate with a given number, its *rank*.
///
/// Every tour is a candidate exactly once, so a uniform rank makes a uniform tour. A candidate that
/// is not a tour is rejected. The engines themselves use no random numbers.
pub(crate) trait Unranker: Sync {
    fn candidates(&self) -> BigUint;

    /// For each rank whose candidate is not rejected, shows `found` the rank's index and the
    /// candidate's vertices. Each rank is `width` little-endian limbs.
    fn unrank(&self, job: &Job, ranks: &[u32], width: usize, found: &mut Found) -> Result<()>;
}

pub(crate) type Found<'a> = dyn FnMut(usize, &mut [u32]) + 'a;
