//! Files of tours and their metadata, and the inputs and outputs that every file goes through.

mod boards;
pub(crate) mod context;
mod extensions;
pub(crate) mod format;
pub(crate) mod input;
pub(crate) mod metadata;
pub(crate) mod output;
pub(crate) mod read;
mod recorded;
pub(crate) mod replacement;
pub(crate) mod sealed;
pub(crate) mod write;

#[cfg(feature = "cli")]
pub(crate) use extensions::check_extension;
pub use format::{Format, Notation};
pub use input::Input;
#[cfg(feature = "cli")]
pub(crate) use input::{MAX_TEXT_BYTES, TextStream, whole_characters};
pub use output::Output;
pub use read::{Layout, ReadOptions, Scorer, TourReader};
pub use write::TourWriter;
