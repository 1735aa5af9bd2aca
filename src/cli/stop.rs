//! Stops the process on a signal or at the time limit: first by asking, then for certain.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use ktour::{Error, Run};
use signal_hook::consts::{SIGINT, SIGTERM};

const POLL: Duration = Duration::from_millis(20);
/// How long a job has to end by itself. One that waits on a pipe never does.
const GRACE: Duration = Duration::from_millis(600);
const GRACE_FOR_SAVING: Duration = Duration::from_secs(20);

static SIGNAL_CODE: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static WATCHED: Mutex<Watched> = Mutex::new(Watched { run: None, deadline: None, grace: GRACE });

struct Watched {
    run: Option<Run>,
    deadline: Option<Instant>,
    grace: Duration,
}

fn watched() -> std::sync::MutexGuard<'static, Watched> {
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn catch_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&SIGNAL_CODE), 128 + signal as usize)?;
    }
    // A file that outgrows `ulimit -f` is then an ordinary write error.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    std::thread::Builder::new().spawn(enforce)?;
    Ok(())
}

/// Cancels `run` on a signal, and ends the process soon after `time_limit`.
pub fn watch(run: &Run, time_limit: Option<Duration>) {
    let mut watched = watched();
    watched.run = Some(run.clone());
    watched.deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
}

/// Gives a stopped job the time to write a checkpoint.
pub fn allow_saving() {
    watched().grace = GRACE_FOR_SAVING;
}

pub fn signal_code() -> Option<u8> {
    Some(SIGNAL_CODE.load(Relaxed) as u8).filter(|&code| code != 0)
}

/// Fails once the process should stop.
fn check() -> Result<(), Error> {
    if signal_code().is_some() {
        Err(Error::Cancelled)
    } else if watched().deadline.is_some_and(|deadline| Instant::now() >= deadline) {
        Err(Error::TimeLimit)
    } else {
        Ok(())
    }
}

fn enforce() {
    let reason = loop {
        match check() {
            Ok(()) => std::thread::sleep(POLL),
            Err(reason) => break reason,
        }
    };
    watched().run.iter().for_each(Run::cancel);
    let grace = watched().grace;
    std::thread::sleep(grace);
    // Standard error may be the very pipe that is stuck.
    let _ =
        std::thread::Builder::new().spawn(move || writeln!(std::io::stderr(), "ktour: {reason}"));
    std::thread::sleep(POLL);
    std::process::exit(signal_code().unwrap_or(3).into());
}
