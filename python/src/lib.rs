//! The library's jobs as the Python module `ktour._core`. The package `ktour` gives them their arguments.

mod arrays;
mod counts;
mod datasets;
mod error;
mod files;
mod labels;
mod lists;
mod measures;
mod pipes;
mod puzzles;
mod query;
mod rows;
mod shown;
mod streams;
mod verdicts;
mod watch;

/// Ends the process.
#[pyo3::pyfunction]
fn run_command(arguments: Vec<std::ffi::OsString>) {
    ktour::run_command(arguments)
}

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        counts::{count, estimate},
        datasets::{completable_steps, dataset, rewards, score_dataset},
        error::{NoTour, OutOfReach},
        files::{merge, read, write},
        labels::{canonical, images, next_counts},
        lists::{save_tours, tours},
        measures::{measure, optimum},
        puzzles::{puzzles, solve},
        query::{Board, Query},
        run_command,
        shown::{Report, trace, tree},
        streams::{Batches, Sampler},
        verdicts::{draw, score, verify},
    };
}
