//! Turns the outcome of a command into a message and an exit code.

use std::io::{ErrorKind, Write};

use indicatif::HumanDuration;
use ktour::{Error, Progress};

use super::console::{rounded, with_flags};
use super::{results, stop};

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

pub fn finish(outcome: anyhow::Result<()>) -> ! {
    end_with(match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            report(&error, results::keep_finished());
            code_of(&error)
        }
        _ => 0,
    })
}

pub fn code_of(error: &anyhow::Error) -> i32 {
    match error.downcast_ref() {
        Some(Error::NoTour(_)) => 1,
        Some(
            Error::OutOfReach(_)
            | Error::TimeLimit
            | Error::Io { kind: ErrorKind::OutOfMemory, .. },
        ) => 3,
        Some(Error::Cancelled) => stop::signal().map_or(2, |signal| 128 + signal.number),
        _ if error.is::<Refuted>() => 1,
        _ => 2,
    }
}

/// `kept` says where the results that were finished are.
pub fn report(error: &anyhow::Error, kept: Option<String>) {
    let mut message = with_flags(&format!("{error:#}"));
    if error.downcast_ref() == Some(&Error::TimeLimit) {
        let (progress, advice) = stop::outlook();
        message += &format!(
            "{}.\n{advice}",
            progress.map_or(String::new(), |progress| how_far(&progress))
        );
    }
    if let Some(kept) = kept {
        message += &format!("\n{kept}");
    }
    // File names and cells come from anywhere, and must not reach a terminal as commands.
    let message = message.replace(|letter: char| letter.is_control() && letter != '\n', "?");
    let _ = writeln!(
        std::io::stderr(),
        "{}: {message}",
        if code_of(error) == 2 { "error" } else { "ktour" }
    );
}

fn how_far(progress: &Progress) -> String {
    let to_go = progress
        .remaining()
        .map_or(String::new(), |time| format!(" and about {} to go", HumanDuration(time)));
    let bound = progress.bound().map_or(String::new(), |bound| format!(": {bound}"));
    let so_far = match (progress.fraction(), progress.tours()) {
        (Some(fraction), _) => {
            format!(", with {:.0} percent done{to_go}", (100.0 * fraction).floor())
        }
        (None, Some(rows)) => format!(", after {} rows", rounded(rows)),
        (None, None) => format!(", while still {}", progress.phase()),
    };
    so_far + &bound
}

/// A shell leaves a loop only if its child died of the Ctrl-C, so one that was typed is raised again.
pub fn end_with(code: i32) -> ! {
    let _ = (code == 0).then(|| std::io::stdout().flush());
    if let Some(signal) = stop::signal().filter(|signal| signal.is_from_terminal) {
        let _ = signal_hook::low_level::emulate_default_handler(signal.number);
    }
    std::process::exit(code)
}
