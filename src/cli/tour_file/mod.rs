//! Files of tours: writing them in each format, and reading those of any program.

mod cells;
mod encoding;
mod metadata;
mod parquet_in;
mod parquet_out;
mod reader;
mod resumable;
mod text_in;
mod writer;

pub use encoding::{Encoding, Format, Notation};
pub use metadata::Metadata;
pub use reader::TourReader;
pub use resumable::{ResumableFile, SavedTours};
pub use writer::TourWriter;
