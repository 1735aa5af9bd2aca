//! Why the frontier engine gave no result.

use std::io::{self, ErrorKind};

use crate::base::error::Error;
use crate::run::memory::{self, in_mebibytes};

/// The public [`Error`] has one variant for the first three. They have different cures: cutting the
/// count into slices saves memory, but makes no frontier narrower.
#[derive(Debug)]
pub(crate) enum Failure {
    /// A state would not fit into its machine words, which hold only so many of something.
    TooWide { most: usize, of: &'static str },
    /// `needed` is the planner's guess at the bytes that would be enough.
    OutOfMemory { needed: f64, allowed: usize },
    /// The scratch folder is too small. Holds the message.
    OutOfDisk(String),
    /// A cause that is not particular to this engine, such as a time limit.
    Other(Error),
}

pub(super) type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Other(error.into())
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::OutOfReach(match failure {
            Failure::Other(error) => return error,
            Failure::OutOfDisk(message) => message,
            Failure::TooWide { most, of } => {
                format!("the board is too wide for the frontier engine, which holds {most} {of}")
            }
            Failure::OutOfMemory { needed, allowed } => format!(
                "the frontier engine cannot fit its tables into the {} that it may use, and needs {}",
                in_mebibytes(allowed as f64),
                memory::advice(needed)
            ),
        })
    }
}

/// For a caller that has another way, should memory run out.
pub(super) fn unless_out_of_memory<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Failure::OutOfMemory { .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Fails unless what was held in memory `is_unchanged`, going by its sum.
pub(super) fn check_sum(is_unchanged: bool) -> Result<()> {
    let cause = "a layer of the count changed by itself, so this machine's memory may be faulty";
    if is_unchanged { Ok(()) } else { Err(io::Error::new(ErrorKind::InvalidData, cause).into()) }
}
