//! Everything that is read from or written to files: tours, their metadata, checkpoints and the
//! results of shards.

mod boards;
mod checkpoint;
mod context;
mod extensions;
mod footprint;
mod format;
mod input;
mod layer;
mod metadata;
mod output;
mod read;
mod recorded;
mod repeats;
mod replacement;
mod sealed;
mod shards;
mod verify;
mod write;

pub use checkpoint::Checkpoint;
#[cfg(feature = "cli")]
pub(crate) use extensions::check_extension;
pub use footprint::Footprint;
pub use format::{Format, Notation};
pub use input::Input;
#[cfg(feature = "cli")]
pub(crate) use input::{MAX_TEXT_BYTES, TextStream, whole_characters};
pub use output::Output;
pub use read::{Layout, ReadOptions, Scorer, TourReader};
pub use shards::TourShards;
pub use verify::{Verdict, Verifier};
pub use write::TourWriter;
