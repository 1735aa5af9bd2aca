//! Exactly uniform samples.
//!
//! A sampling *method* fixes the rows that a seed gives. It depends on the query alone: memory and
//! threads decide only whether a sample is made, never which.

mod method_1;
mod method_2;
mod method_3;
mod plan;
mod sampler;
mod symmetric;
mod tree_size;

pub(crate) use method_1::is_quick;
pub(crate) use plan::SamplePlan;
pub(crate) use sampler::{RejectionSampler, counted_none};

use crate::base::error::{Result, invalid};
use crate::model::problem::Problem;
use crate::model::query::Query;

/// Stands for the default method, until that is chosen.
pub(crate) const UNCHOSEN: u32 = 0;

pub(crate) fn check_method(method: u32) -> Result<()> {
    if !(1..=3).contains(&method) {
        invalid!("there is no sampling method {method}: this ktour has 1, 2 and 3");
    }
    Ok(())
}

/// The method that will be used, if that takes no work to tell.
pub(crate) fn known_method(problem: &Problem, asked: u32) -> u32 {
    match asked {
        UNCHOSEN if method_3::is_default(problem) => 3,
        UNCHOSEN if method_2::is_never_default(problem) => 1,
        _ => asked,
    }
}

pub(crate) fn check_query(query: &Query) -> Result<()> {
    if query.magic {
        invalid!(
            "`magic` tours cannot be sampled: they are too rare to meet by chance. List them, and pick from the list"
        );
    }
    Ok(())
}
