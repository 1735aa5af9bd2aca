//! Why the frontier engine gave no result.

use crate::error::Error;
use crate::run::{in_mebibytes, memory_advice};

/// The public [`Error`] has one variant for the first two. They have different cures: cutting the
/// count into slices saves memory, but makes no frontier narrower.
#[derive(Debug)]
pub(crate) enum Failure {
    /// A state would not fit into its machine words, which hold only so many of something.
    TooWide { most: usize, of: &'static str },
    /// `needed` is a generous guess at the bytes that would be enough.
    OutOfMemory { needed: f64, allowed: usize },
    /// A cause that is not particular to this engine, such as a time limit.
    Other(Error),
}

pub(super) type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::OutOfReach(match failure {
            Failure::Other(error) => return error,
            Failure::TooWide { most, of } => {
                format!("the board is too wide for the frontier engine, which holds {most} {of}")
            }
            Failure::OutOfMemory { needed, allowed } => format!(
                "the frontier engine cannot fit its tables into the {} that it may use, and needs {}",
                in_mebibytes(allowed as f64),
                memory_advice(needed)
            ),
        })
    }
}
