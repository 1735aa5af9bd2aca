//! One step of the engine: from the layer before a square is taken to the layer after.
//!
//! Read `choices` first, for what a step does to a signature, and `pairing` for what it does to a
//! pairing. `layers` finds the signatures of every layer, and `gather` the states of one signature.

pub(super) mod advance;
pub(super) mod bounds;
pub(super) mod choices;
pub(super) mod gather;
pub(super) mod layers;
pub(super) mod pairing;
mod renumber;
pub(super) mod signatures;
pub(super) mod states;
