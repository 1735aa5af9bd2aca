//! The library's jobs as the Python module `ktour._core`. The package `ktour` gives them their arguments.

mod arrays;
mod error;
mod jobs;
mod measures;
mod query;
mod streams;
mod watch;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use super::error::{NoTour, OutOfReach};
    #[pymodule_export]
    use super::jobs::{
        count, count_by, draw, read, run_command, sample, solve, tours, verify, write,
    };
    #[pymodule_export]
    use super::measures::{measure, optimum};
    #[pymodule_export]
    use super::query::{Board, Query};
    #[pymodule_export]
    use super::streams::{Batches, Sampler};
}
