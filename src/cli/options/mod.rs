//! The groups of flags that several commands share.

mod formats;
mod long_run;
mod resources;
mod selection;

pub use formats::{NotationChoice, TourFormat};
pub use long_run::LongRun;
pub use resources::{Resources, Threads, duration};
pub use selection::Selection;

pub const BOARD_HELP: &str = "A size, rows first (8, 5x6), a board file, or - for standard input";
pub const TOURS_HELP: &str = "Rows of squares (CSV, compressed or not, or Parquet), a numbered grid, or - for standard input";
