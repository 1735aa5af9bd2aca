//! Reads the text of board files and graph files.

mod file;
mod finder;
mod graphs;
mod parsed;

pub use file::BoardReader;
#[cfg(feature = "files")]
pub(crate) use finder::{FoundGrid, GridFinder};
pub use graphs::GraphFormat;
#[cfg(feature = "cli")]
pub(crate) use graphs::graph6;
pub use parsed::BoardFile;
