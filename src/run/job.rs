//! One job in progress: its thread pool, and its line back to the [`Run`].

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use super::Trial;
use super::pool::Pool;
use super::{Forecast, LayerFile, Progress, Run, cores, locked};
use crate::base::error::{Error, Result};
use crate::model::measure::Bound;
use crate::run::memory::{self, Account};

/// Forecasts below this many seconds are not worth telling.
const LONG_JOB: f64 = 60.0;
/// After this much measured work, the pace says more than any estimate.
const TRUSTED_AFTER: Duration = Duration::from_secs(5);

type StartPool = Box<dyn FnOnce() -> Pool + Send>;

pub(crate) struct Job<'a> {
    run: &'a Run,
    pub pool: LazyLock<Pool, StartPool>,
    threads: usize,
    /// Set while the workers are called back from work that nobody wants any more.
    pub(super) halted: AtomicBool,
    /// The last forecast that was passed on, and the rows that any would speak of.
    forecast: Mutex<Forecast>,
    began: Instant,
    pub memory: Arc<Account>,
    /// Whether it is run only for an estimate.
    pub is_rehearsal: bool,
    /// The share of the whole job that the part now running stands for.
    span: Mutex<Range<f64>>,
}

impl<'a> Job<'a> {
    pub fn new(run: &'a Run) -> Result<Self> {
        let pool = run.thread_pool()?;
        // A thread reserves its address space when it first allocates, and `memory` must see that.
        pool.install(|| rayon::broadcast(|_| drop(std::hint::black_box(vec![0_u8; 1]))));
        Ok(Self::with(run, pool.threads(), Box::new(|| pool), run.account()))
    }

    /// For a job that is over in microseconds. Starting threads, or asking the system what memory is
    /// free, would take many times as long.
    pub fn tiny(run: &'a Run) -> Result<Self> {
        const BYTES: usize = 16 << 20;
        run.check_threads().and(run.check())?;
        let start = || Pool::new(1).expect("one thread can start");
        let memory = if run.memory.is_some() { run.account() } else { Account::of_bytes(BYTES) };
        Ok(Self::with(run, 1, Box::new(start), memory))
    }

    fn with(run: &'a Run, threads: usize, pool: StartPool, memory: Arc<Account>) -> Self {
        *locked(&run.progress) = Progress::default();
        Self {
            run,
            pool: LazyLock::new(pool),
            threads,
            halted: false.into(),
            forecast: Mutex::new(Forecast { seconds: 0.0, rows: None }),
            began: Instant::now(),
            memory,
            is_rehearsal: false,
            span: Mutex::new(0.0..1.0),
        }
    }

    pub fn rehearsal(run: &'a Run) -> Result<Self> {
        Ok(Self { is_rehearsal: true, ..Self::new(run)? })
    }

    /// Fails once the job should stop. Long loops call this every few milliseconds.
    pub fn check(&self) -> Result<()> {
        self.run.check()?;
        if self.halted.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn run(&self) -> &Run {
        self.run
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Another method might find another tour, and a cap must not change the answer. So a job under a
    /// cap is refused. One that has all of the machine's memory says so, and goes on.
    pub fn do_without(&self, method: &str, bytes: f64) -> Result<()> {
        let shortage = format!(
            "there is too little memory for {method}, which needs {}",
            memory::advice(bytes)
        );
        if self.is_capped() {
            return Err(Error::OutOfReach(shortage));
        }
        self.warn(&format!("{shortage}. Other methods are slower, and may find another tour"));
        Ok(())
    }

    pub fn split_depth(&self) -> Option<usize> {
        self.run.split_depth
    }

    pub fn scratch(&self) -> Option<&Path> {
        self.run.scratch.as_deref()
    }

    pub fn layer_file(&self) -> Option<&Arc<dyn LayerFile>> {
        self.run.layer_file.as_ref()
    }

    /// How long it is until the time limit, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.run.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The run for a job within this one, which shares its memory but shows no progress.
    pub fn inner_run(&self) -> Run {
        Run { on_warning: None, layer_file: None, ..self.run.drawing_on(&self.memory).unwatched() }
    }

    /// Does real work for an estimate, for no longer than `limit`.
    pub fn try_for(&self, limit: Duration, work: impl FnOnce(&Run) -> Result<()>) -> Result<Trial> {
        let began = Instant::now();
        let limit = limit.min(self.time_left().unwrap_or(limit));
        let run = Run { on_forecast: None, ..self.inner_run() }.time_limit(limit);
        let outcome = work(&run);
        self.check()?;
        match outcome {
            Ok(()) | Err(Error::NoTour(_)) => Ok(Trial::Finished(began.elapsed().as_secs_f64())),
            Err(Error::TimeLimit) => Ok(Trial::stopped(began.elapsed(), &run.progress())),
            Err(error) => Err(error),
        }
    }

    /// Names a phase whose length is unknown.
    pub fn begin(&self, phase: &'static str) {
        self.run.update_progress(|progress| progress.phase = phase);
    }

    /// Begins a phase with a pace of its own. Returns the share of the bar that is behind it.
    pub fn begin_anew(&self, phase: &'static str) -> f64 {
        self.run.update_progress(|progress| (progress.phase, progress.origin) = (phase, None));
        self.run.progress().fraction().unwrap_or(0.0)
    }

    /// Runs `part` with its reports scaled into `share` of the current span.
    pub fn within<T>(&self, share: Range<f64>, part: impl FnOnce() -> T) -> T {
        let inner = self.scaled(share.start)..self.scaled(share.end);
        let outer = std::mem::replace(&mut *locked(&self.span), inner);
        let outcome = part();
        *locked(&self.span) = outer;
        outcome
    }

    pub fn report(&self, fraction: f64) {
        let fraction = self.scaled(fraction);
        self.run.update_progress(|progress| progress.advance_to(fraction));
        let progress = self.run.progress();
        if let Some(remaining) = progress.remaining()
            && progress.measured() >= TRUSTED_AFTER
        {
            self.tell_forecast((self.began.elapsed() + remaining).as_secs_f64(), 3.0);
        }
    }

    pub fn report_bound(&self, bound: Option<Bound>) {
        self.run.update_progress(|progress| progress.bound = bound);
    }

    pub fn report_tours(&self, tours: f64) {
        self.run.update_progress(|progress| progress.find(tours));
    }

    /// Takes the wall time that the plan expects, until there is a forecast.
    pub fn forecast(&self, seconds: f64, rows: Option<f64>) {
        let mut told = locked(&self.forecast);
        told.rows = rows.or(told.rows);
        drop(told);
        self.tell_forecast(seconds, f64::INFINITY);
    }

    pub fn wall_seconds(&self, core_seconds: f64) -> f64 {
        core_seconds / self.threads().min(cores()) as f64
    }

    /// Tells of a long job, unless the last forecast was within `tolerance` times of this one.
    fn tell_forecast(&self, seconds: f64, tolerance: f64) {
        let mut told = locked(&self.forecast);
        let is_news =
            told.seconds == 0.0 || (seconds / told.seconds).max(told.seconds / seconds) > tolerance;
        if let Some(listener) = self.run.on_forecast.as_ref()
            && is_news
            && seconds.max(told.seconds) > LONG_JOB
        {
            told.seconds = seconds;
            listener(&told);
        }
    }

    pub fn warn(&self, warning: &str) {
        self.run.warn(warning);
    }

    /// Whether the user set a cap, and not just the machine.
    pub fn is_capped(&self) -> bool {
        self.run.memory.is_some()
    }

    /// Runs `part`, which starts the current work afresh, in what is left of the bar.
    pub fn in_rest<T>(&self, part: impl FnOnce() -> T) -> T {
        let start = self.scaled(0.0);
        let end = self.scaled(1.0);
        let done = self
            .run
            .progress()
            .fraction()
            .map_or(0.0, |done| ((done - start) / (end - start)).clamp(0.0, 0.99));
        self.within(done..1.0, part)
    }

    fn scaled(&self, fraction: f64) -> f64 {
        let span = locked(&self.span);
        span.start + (span.end - span.start) * fraction.clamp(0.0, 1.0)
    }
}
