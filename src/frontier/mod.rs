//! The frontier engine: counts tours without visiting them.
//!
//! It takes the squares one at a time and decides which moves join each to later squares. The
//! *frontier* is the later squares already touched. Partial tours that look the same there merge
//! into one *state* with a count. A state is a *signature*, the degree of each frontier square, and
//! a *pairing*, which says which loose ends belong to the same path. `docs/algorithms.md` has more.

mod advance;
mod budget;
mod covers;
mod cut;
mod descent;
mod gather;
mod intern;
mod layers;
mod limbs;
mod model;
mod order;
mod pairing;
mod plan;
mod profile;
mod renumber;
mod schedule;
mod signatures;
mod slices;
mod states;
mod step;
mod survey;
mod tables;
mod trace;

pub(crate) use covers::CoverUrn;
pub(crate) use model::Model;
pub(crate) use plan::{Event, Plan, Remainder};
pub(crate) use survey::Survey;
pub(crate) use tables::TableUrn;
