//! Puts the name of a file in front of an error.

use std::fmt::Display;
use std::path::Path;

use crate::base::error::{Error, Result};

pub(crate) trait Context<T>: Sized {
    /// A stop or a lack of memory is not the file's doing, and passes unchanged.
    fn context<D: Display>(self, prefix: impl FnOnce() -> D) -> Result<T>;

    /// For a failure to `open`, `read` or `write` a file, which the error then keeps.
    fn cannot(self, verb: &str, file: &Path) -> Result<T> {
        let mut outcome = self.context(|| format!("cannot {verb} {}", file.display()));
        if let Err(Error::Io { path, .. }) = &mut outcome {
            path.get_or_insert_with(|| file.to_owned());
        }
        outcome
    }
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    fn context<D: Display>(self, prefix: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| match error.into() {
            Error::Invalid(message) => Error::Invalid(format!("{}: {message}", prefix())),
            Error::Io { kind, message, code, path } => {
                Error::Io { kind, message: format!("{}: {message}", prefix()), code, path }
            }
            other => other,
        })
    }
}

/// Returns [`Error::Invalid`] with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            $crate::base::error::invalid!($($message)*);
        }
    };
}
pub(crate) use ensure;
