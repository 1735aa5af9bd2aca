//! The ways a job can fail.

/// Why a job gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad input, or input past a stated limit.
    #[error("{0}")]
    Invalid(String),
    /// A tour was asked for, and it is proved that none exists. Holds the reason.
    #[error("no tour: {0}")]
    NoTour(String),
    /// The job needs more time or memory than there is. Says nothing about whether tours exist.
    #[error("{0}")]
    OutOfReach(String),
    /// The time set by [`Run::time_limit`](crate::Run::time_limit) ran out.
    #[error("gave up at the time limit")]
    TimeLimit,
    /// [`Run::cancel`](crate::Run::cancel) was called.
    #[error("interrupted")]
    Cancelled,
    /// A file or stream could not be read or written.
    #[error("{message}")]
    #[non_exhaustive]
    Io {
        /// What the system reported.
        kind: std::io::ErrorKind,
        /// The file and the cause, for people.
        message: String,
        /// The system's number for it, such as `ENOENT`.
        code: Option<i32>,
        /// The file that could not be opened.
        path: Option<std::path::PathBuf>,
    },
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Io {
            kind: error.kind(),
            message: error.to_string(),
            code: error.raw_os_error(),
            path: None,
        }
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => {
        return Err($crate::base::error::Error::Invalid(format!($($message)*)).into())
    };
}
pub(crate) use invalid;

/// A piece of the user's text, cut short and made safe to show in a terminal.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 24;
    let shown: String = text.chars().take(SHOWN).collect();
    let ellipsis = if shown.len() < text.len() { "..." } else { "" };
    let cause = match text.contains(crate::base::text::is_garbled) {
        true => " (which is not text, or not UTF-8 or UTF-16 with a byte-order mark)",
        false => "",
    };
    format!("'{}{ellipsis}'{cause}", shown.escape_debug())
}
