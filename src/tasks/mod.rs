//! Work that spans a job and its files: checkpoints, the results of shards, and checking a file of tours.
//! The command and the Python package both call these, and only word what comes back.

mod checkpoint;
mod footprint;
mod layer;
mod repeats;
mod resumable;
mod shards;
mod verify;

pub use checkpoint::Checkpoint;
pub use footprint::Footprint;
pub use shards::TourShards;
pub use verify::{Verdict, Verifier};
