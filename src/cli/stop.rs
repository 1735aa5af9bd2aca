//! Stops the process on a signal or at the time limit: first by asking, then for certain.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use ktour::{Error, Progress, Run};
use signal_hook::consts::{SIGABRT, SIGINT, SIGTERM};

use super::{exit, results};

const POLL: Duration = Duration::from_millis(20);
/// How long a job has to end by itself. One that waits on a pipe never does.
const GRACE: Duration = Duration::from_millis(700);
/// How long the last message may take, on a busy machine.
const GRACE_FOR_REPORTING: Duration = Duration::from_millis(200);
/// Only a slow disk makes a checkpoint take this long.
const GRACE_FOR_SAVING: Duration = Duration::from_secs(20);

static WATCHED: Mutex<Watched> = Mutex::new(Watched { run: None, signal: None, advice: "" });

struct Watched {
    run: Option<Run>,
    signal: Option<Signal>,
    advice: &'static str,
}

#[derive(Clone, Copy)]
pub struct Signal {
    pub number: i32,
    /// Whether it was typed, and not sent by a program.
    pub is_from_terminal: bool,
}

fn watched() -> MutexGuard<'static, Watched> {
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn catch_signals() -> Result<()> {
    // Rust aborts when it cannot get memory, after saying so. That is giving up, and no crash.
    signal_hook::flag::register_conditional_shutdown(SIGABRT, 3, std::sync::Arc::new(true.into()))?;
    let received = receiver()?;
    std::thread::Builder::new().stack_size(1 << 18).spawn(move || enforce(received))?;
    Ok(())
}

/// A function that gives a signal that has come, if any.
#[cfg(unix)]
fn receiver() -> Result<impl FnMut() -> Option<Signal>> {
    use signal_hook::iterator::{SignalsInfo, exfiltrator::WithOrigin};
    // A file that outgrows `ulimit -f` is then an ordinary write error.
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    let mut signals = SignalsInfo::<WithOrigin>::new([SIGINT, SIGTERM])?;
    Ok(move || {
        let origin = signals.pending().next()?;
        Some(Signal {
            number: origin.signal,
            is_from_terminal: origin.signal == SIGINT && origin.process.is_none(),
        })
    })
}

#[cfg(not(unix))]
fn receiver() -> Result<impl FnMut() -> Option<Signal>> {
    let number = std::sync::Arc::<std::sync::atomic::AtomicUsize>::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, number.clone(), signal as usize)?;
    }
    Ok(move || {
        let number = number.load(std::sync::atomic::Ordering::Relaxed) as i32;
        (number != 0).then_some(Signal { number, is_from_terminal: false })
    })
}

/// Cancels `run` on a signal, and ends the process soon after its time limit.
pub fn watch(run: &Run) {
    watched().run = Some(run.clone());
}

/// Sets what a user can do if the command runs out of time.
pub fn advise(advice: &'static str) {
    watched().advice = advice;
}

/// Notes a Ctrl-C that was read as a key, and so made no signal.
#[cfg(unix)]
pub fn interrupt() {
    watched().signal = Some(Signal { number: SIGINT, is_from_terminal: true });
}

pub fn signal() -> Option<Signal> {
    watched().signal
}

/// How far the job has come, and the advice for a time limit.
pub fn outlook() -> (Option<Progress>, &'static str) {
    let watched = watched();
    (watched.run.as_ref().map(Run::progress), watched.advice)
}

fn enforce(mut received: impl FnMut() -> Option<Signal>) {
    let reason = loop {
        let mut watched = watched();
        watched.signal = watched.signal.or_else(&mut received);
        match (watched.signal, watched.run.as_ref().map(Run::check)) {
            (Some(_), _) => break Error::Cancelled,
            (_, Some(Err(Error::TimeLimit))) => break Error::TimeLimit,
            _ => drop(watched),
        }
        std::thread::sleep(POLL);
    };
    if let Some(run) = &watched().run {
        run.cancel();
    }
    let asked = Instant::now();
    let mut wait = GRACE;
    while !wait.is_zero() {
        std::thread::sleep(wait);
        let is_saving = outlook().0.is_some_and(|progress| progress.is_saving());
        wait = if is_saving && asked.elapsed() < GRACE_FOR_SAVING {
            10 * POLL
        } else {
            Duration::ZERO
        };
    }
    let kept = results::keep_finished();
    // Standard error may be the very pipe that is stuck.
    let error = reason.into();
    let code = exit::code_of(&error);
    let (done, reported) = std::sync::mpsc::channel();
    let _ = std::thread::Builder::new().spawn(move || {
        exit::report(&error, kept);
        done.send(())
    });
    let _ = reported.recv_timeout(GRACE_FOR_REPORTING);
    exit::end_with(code)
}
