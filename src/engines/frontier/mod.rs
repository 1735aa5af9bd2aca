//! The frontier engine: counts tours without visiting them.
//!
//! It takes the squares one at a time and decides which moves join each to later squares. The
//! *frontier* is the later squares already touched. Partial tours that look the same there merge
//! into one *state* with a count. A state is a *signature*, the degree of each frontier square, and
//! a *pairing*, which says which loose ends belong to the same path. A *layer* is all the states
//! after some number of steps. `docs/frontier.md` works an example by hand.
//!
//! | folder | job |
//! | --- | --- |
//! | `plan` | chooses the order of the squares, and turns it into steps |
//! | `store` | keeps a layer in memory, in scratch files or beside a checkpoint |
//! | `step` | makes one layer from the one before |
//! | `sweep` | takes one step after another, and saves layers on the way |
//! | `join` | ends half a sweep, by joining its last layer with itself |
//! | `count` | says what a count needs, and sweeps it, in slices where it must be cut up |
//! | `paths` | recovers single tours from the layers, for sampling and solving |

mod budget;
mod count;
mod failure;
mod intern;
mod join;
mod paths;
mod plan;
mod step;
mod store;
mod sweep;

pub(crate) use count::{
    BranchesBuilder, CountOptions, Event, FrontierCount, Offshoot, PendingSlices, Trunk,
};
pub(crate) use failure::Failure;
pub(crate) use paths::{CoverUnranker, SignatureGraph, TableUnranker};
pub(crate) use plan::FrontierPlan;
pub(crate) use plan::model::Model;
pub(crate) use plan::order::OrderTuning;
pub(crate) use step::gather_words::BucketTuning;
pub(crate) use store::states::Packing;
