//! Requests, and the work that spans a job and its files: checkpoints, shards and checking a file of tours.
//!
//! A request is a plain value, which is checked and carried out here. The command and the Python package
//! only fill it in and word what comes back, so they cannot drift apart.

mod checkpoint;
mod count;
mod dataset;
mod destination;
mod footprint;
mod layer;
mod list;
mod marking;
mod merge;
mod puzzle;
mod repeats;
mod resumable;
mod shards;
mod solve;
mod trace;
mod tree;
mod verify;

pub use checkpoint::Checkpoint;
pub use count::CountRequest;
pub use destination::{Destination, Writing};
pub use footprint::Footprint;
pub use list::{ListRequest, ListSink};
pub use marking::{Mark, MarkedRow, Marker};
pub use merge::MergeRequest;
pub use puzzle::{PuzzleFormat, PuzzleRequest};
pub use shards::TourShards;
pub use solve::SolveRequest;
pub use trace::{TraceFormat, TraceRequest};
pub use tree::TreeRequest;
pub use verify::{Verdict, Verifier};
