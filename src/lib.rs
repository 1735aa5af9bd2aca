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
//! | [`Completer`] | how much of a path can still become a tour |
//! | [`Dataset`] | questions and answers for training a model, in splits that share no tour |
//! | [`Picture`] | what tours look like, as SVG |
//! | [`SearchTree`] | the subtrees of a search, and how threads share them |
//! | [`Trace`] | the search for one tour, move by move |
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
//! | `files` | `TourReader`, `TourWriter`, `Verifier`, `Scorer`, `Marker`, `Checkpoint` and `TourShards`, for uncompressed files |
//! | `gzip`, `zstd`, `parquet`, `npy` | `files`, and that format |
//! | `cli` | all of those, and the `ktour` command |

// The command names what it uses as any other program would.
#[cfg(feature = "cli")]
extern crate self as ktour;

// Each folder imports only those above it.
mod base;

mod model;

mod run;

mod engines;

mod jobs;

mod formats;

#[cfg(feature = "files")]
mod tasks;

#[cfg(feature = "cli")]
mod cli;

pub use base::error::Error;
pub use base::setting::Setting;
#[cfg(feature = "cli")]
pub use cli::run_command;
pub use engines::deduce::Grade;
pub use formats::boards::{BoardFile, BoardReader, GraphFormat};
#[cfg(feature = "files")]
pub use formats::dataset::{DatasetFormat, text_of_answer};
#[cfg(feature = "files")]
pub use formats::files::{
    Format, Input, Layout, Notation, Output, ReadOptions, Scorer, TourReader, TourWriter,
};
pub use formats::picture::{BarChart, HeatMap, Picture, PuzzleSheet, Style};
#[cfg(feature = "files")]
pub use formats::shown::{TracePage, TreeFormat, TreeReport};
pub use jobs::benchmark::{Benchmark, Measurement, Workload};
pub use jobs::completion::Completer;
pub use jobs::count::{Count, Counter, Partial, SharedSweep};
pub use jobs::dataset::{DataSplit, Dataset, DatasetRow, Question, Task};
pub use jobs::find::Order;
pub use jobs::list::{Bookmark, Sampler, TourIter, Tours};
pub use jobs::prefixes::NextCounts;
pub use jobs::puzzle::{Puzzle, Puzzles};
pub use jobs::shown::{
    BackReason, Saving, SearchTree, Subtree, Timetable, Trace, TraceEnd, TraceEvent, TreeCut,
};
pub use jobs::solve::{Explanation, Solver};
pub use model::board::{Board, Piece, Symmetry, Wrap};
pub use model::check::Checker;
pub use model::counting::{By, Engine};
pub use model::fault::{Category, Fault};
pub use model::forms::Forms;
pub use model::measure::{Bound, Goal, Measure, Measurements, Measurer};
pub use model::query::{Closure, Equivalence, Query, Selection};
pub use num_bigint::BigUint;
pub use run::{Estimate, Forecast, Progress, Run, Shard, Shift};
#[cfg(feature = "files")]
pub use tasks::{
    Checkpoint, CountRequest, Destination, Footprint, ListRequest, ListSink, Mark, MarkedRow,
    Marker, MergeRequest, PuzzleFormat, PuzzleRequest, SolveRequest, TourShards, TraceFormat,
    TraceRequest, TreeRequest, Verdict, Verifier, Writing,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
