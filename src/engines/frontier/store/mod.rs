//! How a layer is kept: in memory, in scratch files, and beside a checkpoint.
//!
//! The states of one signature are a *bucket*, whose counts are either `words` or `packed`. The
//! buckets of a run of signatures are a `block`, and all the blocks of a layer are its `states`.

pub(super) mod block;
pub(super) mod list;
pub(super) mod packed;
pub(super) mod saved;
pub(super) mod scratch;
pub(super) mod signatures;
pub(super) mod spans;
pub(super) mod states;
pub(super) mod words;
