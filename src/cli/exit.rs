//! Turns the outcome of a command into a message and an exit code.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use ktour::Error;

use super::stop;

/// The answer is no. This is a result, not a failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refuted(pub String);

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Io { kind: ErrorKind::BrokenPipe, .. }))
        || error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|io| io.kind() == ErrorKind::BrokenPipe)
}

pub fn code_for(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    let code = match error.downcast_ref() {
        Some(Error::NoTour(_)) => 1,
        Some(Error::OutOfReach(_) | Error::TimeLimit) => 3,
        Some(Error::Cancelled) => stop::signal_code().unwrap_or(2),
        _ if error.is::<Refuted>() => 1,
        _ => 2,
    };
    // File names and cells come from anywhere, and must not reach a terminal as commands.
    let message =
        format!("{error:#}").replace(|letter: char| letter.is_control() && letter != '\n', "?");
    let _ = writeln!(std::io::stderr(), "{}: {message}", if code == 2 { "error" } else { "ktour" });
    ExitCode::from(code)
}
