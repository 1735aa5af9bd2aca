//! Exactly uniform samples.
//!
//! A sampling *method* fixes the rows that a seed gives. It depends on the query alone: memory and
//! threads decide only whether a sample is made, never which.

mod estimate;
mod method_1;
mod sampler;
mod symmetric;
mod tree_size;

pub(crate) use estimate::estimate;
pub(crate) use method_1::with_sampler;
pub(crate) use sampler::RejectionSampler;

/// The method of new samples.
pub(crate) const METHOD: u32 = 1;
