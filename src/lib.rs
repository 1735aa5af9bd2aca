//! Counts, lists, samples and solves knight's tours, exactly and in parallel.
//!
//! Build a [`Query`] from a [`Board`], and give it to a job:
//!
//! | job | answers |
//! | --- | --- |
//! | [`Counter`] | how many tours there are |
//! | [`Tours`] | every tour in order, or a uniform sample |
//! | [`Solver`] | one tour, or the reason there is none |
//! | [`Checker`] | whether a tour fits the query |
//! | [`Benchmark`] | how fast the machine is |
//!
//! A [`Run`] sets threads, memory and time, and lets another thread watch or cancel the job.
//!
//! ```
//! use ktour::{Counter, Query, Run, Tours};
//!
//! let query = Query::new("5x5".parse()?).with_start(12)?;
//! let run = Run::new().threads(2);
//! assert_eq!(Counter::new(&query).count(&run)?.to_string(), "64");
//!
//! let first = Tours::all(&query).limit(1).to_vec(&run)?;
//! assert_eq!(first[0][..3], [12, 1, 8]);
//! # Ok::<(), ktour::Error>(())
//! ```
//!
//! The default feature `cli` builds the `ktour` command. A library user can turn it off.

mod benchmark;
mod board;
mod check;
mod count;
mod decimal;
mod error;
mod frontier;
mod problem;
mod query;
mod random;
mod run;
mod sample;
mod search;
mod solve;
mod tours;
mod urn;

pub use benchmark::{Benchmark, Measurement, Workload};
pub use board::{Board, BoardReader, Piece};
pub use check::{Checker, Fault};
pub use count::{Count, Counter, Engine, Partial};
pub use error::Error;
pub use query::{Closure, Equivalence, Query};
pub use run::{Forecast, Progress, Run, Shard};
pub use solve::{Order, Solver};
pub use tours::{Bookmark, Tours};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
