//! The groups of flags that several commands share.

mod formats;
mod long_run;
pub mod ranges;
mod reading;
mod resources;
mod selection;

pub use formats::{NotationChoice, TourFormat};
pub use long_run::LongRun;
pub use reading::ReadingFlags;
pub use resources::{Resources, Threads, duration};
pub use selection::Selection;

pub const BOARD_HELP: &str =
    "A size, rows first (8, 5x6), a box (3x3x4), a board or graph file, or - for standard input";
pub const TOURS_HELP: &str = "Tours as text in nearly any spelling, compressed or not, Parquet or .npy; or - for standard input";
