//! What an engine offers to the sampler.

use num_bigint::BigUint;

use crate::error::Result;
use crate::run::Job;

/// Numbered tickets, each of which is a blank or stands for one path. The engines know nothing of
/// chance: a uniform ticket makes a uniform path.
pub(crate) trait Urn: Sync {
    fn tickets(&self) -> BigUint;

    /// The vertices of the path for each ticket, whose number is given in little-endian limbs.
    fn redeem(&self, job: &Job, tickets: &[Vec<u32>]) -> Result<Vec<Option<Vec<u32>>>>;
}
