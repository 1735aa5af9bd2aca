//! The library's errors as Python's exceptions.

use ktour::{Error, Setting};
use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyOSError, PyTimeoutError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(
    ktour,
    NoTour,
    PyException,
    "It is proved that there is no tour. The message has the reason."
);
create_exception!(
    ktour,
    OutOfReach,
    PyException,
    "The job needs more time or memory than there is."
);

/// An exception that `?` makes of either kind of error.
pub struct Raised(PyErr);

pub type Result<T, E = Raised> = std::result::Result<T, E>;

pub fn invalid<T, E: From<Error>>(message: impl Into<String>) -> Result<T, E> {
    Err(Error::Invalid(message.into()).into())
}

/// A message of the library, with its settings as keywords.
pub fn with_keywords(message: &str) -> String {
    Setting::respell(message, |Setting { name, value, .. }| match value {
        None => name.to_owned(),
        Some(value) if value.starts_with('\'') || value.parse::<u64>().is_ok() => {
            format!("{name}={value}")
        }
        Some(value) => format!("{name}={value:?}"),
    })
}

fn cause(code: i32) -> String {
    let words = std::io::Error::from_raw_os_error(code).to_string();
    words.trim_end_matches(&format!(" (os error {code})")).to_owned()
}

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        let message = with_keywords(&error.to_string());
        Self(match error {
            Error::NoTour(reason) => NoTour::new_err(reason),
            Error::OutOfReach(_) => OutOfReach::new_err(message),
            Error::TimeLimit => PyTimeoutError::new_err(message),
            Error::Cancelled => PyKeyboardInterrupt::new_err(message),
            // Python picks the subclass by the number, and adds the file to the message.
            Error::Io { code: Some(code), path, .. } if cfg!(unix) => match path {
                Some(path) => PyOSError::new_err((code, cause(code), path.into_os_string())),
                None => PyOSError::new_err((code, message)),
            },
            Error::Io { kind, .. } => std::io::Error::new(kind, message).into(),
            _ => PyValueError::new_err(message),
        })
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}
