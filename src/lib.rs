//! x
mod board;
mod check;
mod count;
mod error;
mod frontier;
mod problem;
mod query;
mod random;
mod run;
mod search;
mod urn;

pub use board::{Board, BoardReader, Piece};
pub use check::{Checker, Fault};
pub use count::{Count, Counter, Engine, Partial};
pub use error::Error;
pub use query::{Closure, Equivalence, Query};
pub use run::{Forecast, Progress, Run, Shard};
