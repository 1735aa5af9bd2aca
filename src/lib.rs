//! Counts, lists, samples and solves knight's tours, exactly and in parallel.
//!
//! Build a [`Query`] from a [`Board`], and give it to a job:
//!
//! | job | answers |
//! | --- | --- |
//! | [`Counter`] | how many tours there are |
//! | [`Tours`] | every tour in order, or a uniform sample |
//! | [`Sampler`] | any rows of a sample, after one set-up |
//! | [`Solver`] | one tour, or the reason there is none |
//! | [`Puzzles`] | puzzles with one solution, which an [`Explanation`] solves step by step |
//! | [`Checker`] | whether a tour fits the query |
//! | [`Measurer`] | its turns, crossings and other [`Measure`]s |
//! | [`Forms`] | its images, and one standard form for them all |
//! | [`NextCounts`] | how many tours go on from each of its prefixes |
//! | [`Picture`] | what tours look like, as SVG |
//! | [`Benchmark`] | how fast the machine is |
//!
//! A [`Run`] sets threads, memory and time, and lets another thread watch or cancel the job.
//!
//! ```
//! use ktour::{BigUint, Counter, Query, Run, Tours};
//!
//! let query = Query::new("5x5".parse()?).with_start(12)?;
//! let run = Run::new().threads(2);
//!
//! // A count compares with an integer, and converts to a `BigUint` for arithmetic.
//! let count = Counter::new(&query).count(&run)?;
//! assert_eq!(count, 64);
//! assert_eq!(BigUint::from(count).pow(20).to_string(), "1329227995784915872903807060280344576");
//!
//! // A tour is the indices of its squares, in the order visited.
//! for tour in Tours::all(&query).iter(&run).take(2) {
//!     assert_eq!(tour?[..3], [12, 1, 8]);
//! }
//! # Ok::<(), ktour::Error>(())
//! ```
//!
//! # Cargo features
//!
//! All are on by default. With `default-features = false`, none is.
//!
//! | feature | adds |
//! | --- | --- |
//! | `files` | `TourReader`, `TourWriter`, `Verifier`, `Scorer`, `Checkpoint` and `TourShards`, for uncompressed files |
//! | `gzip`, `zstd`, `parquet`, `npy` | `files`, and that format |
//! | `cli` | all of those, and the `ktour` command |

// The command names what it uses as any other program would.
#[cfg(feature = "cli")]
extern crate self as ktour;

mod benchmark;
mod board;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod count;
mod cpu;
mod decimal;
mod deduce;
mod error;
mod fault;
#[cfg(feature = "files")]
mod files;
mod fingerprint;
mod forms;
mod frontier;
mod group;
mod huge_pages;
mod magic;
mod measure;
mod memory;
mod picture;
mod prefixes;
mod problem;
mod puzzle;
mod query;
mod random;
mod run;
mod sample;
mod search;
mod set;
mod setting;
mod solve;
mod split;
mod text;
mod tiny;
mod tours;
mod unranker;

pub use benchmark::{Benchmark, Measurement, Workload};
pub use board::{Board, BoardFile, BoardReader, GraphFormat, Piece, Symmetry, Wrap};
pub use check::Checker;
#[cfg(feature = "cli")]
pub use cli::run_command;
pub use count::{By, Count, Counter, Engine, Partial, SharedSweep};
pub use deduce::Grade;
pub use error::Error;
pub use fault::{Category, Fault};
#[cfg(feature = "files")]
pub use files::{
    Checkpoint, Footprint, Format, Input, Layout, Notation, Output, ReadOptions, Scorer,
    TourReader, TourShards, TourWriter, Verdict, Verifier,
};
pub use forms::Forms;
pub use measure::{Bound, Goal, Measure, Measurements, Measurer};
pub use num_bigint::BigUint;
pub use picture::{BarChart, HeatMap, Picture, PuzzleSheet, Style};
pub use prefixes::NextCounts;
pub use puzzle::{Puzzle, Puzzles};
pub use query::{Closure, Equivalence, Query, Selection};
pub use run::{Estimate, Forecast, Progress, Run, Shard};
pub use setting::Setting;
pub use solve::{Explanation, Order, Solver};
pub use tours::{Bookmark, Sampler, TourIter, Tours};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
