//! One step of the engine: from the layer before a square is taken to the layer after.
//!
//! Read `choices` first, for what a step does to a signature, and `pairing` for what it does to a
//! pairing. `layers` finds the signatures of every layer, and `advance` their states, with one of the
//! two `gather` loops.

pub(super) mod advance;
pub(super) mod bounds;
pub(super) mod choices;
pub(super) mod finder;
mod gather_packed;
pub(super) mod gather_words;
pub(super) mod layers;
pub(super) mod pairing;
pub(super) mod partners;
pub(super) mod renumber;
mod tasks;
mod waves;
