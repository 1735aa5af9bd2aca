//! What an engine offers to the sampler.

use num_bigint::BigUint;

use crate::error::Result;
use crate::run::Job;

/// Numbered tickets, each of which is a blank or stands for one path. The engines know nothing of
/// chance: a uniform ticket makes a uniform path.
pub(crate) trait Urn: Sync {
    fn tickets(&self) -> BigUint;

    /// Shows `found` the index and the vertices of each ticket that is no blank. A ticket is
    /// `width` little-endian limbs.
    fn redeem(&self, job: &Job, tickets: &[u32], width: usize, found: &mut Found) -> Result<()>;
}

pub(crate) type Found<'a> = dyn FnMut(usize, &mut [u32]) + 'a;
