//! One job in progress: its thread pool, and its line back to the [`Run`].

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::{Forecast, Progress, Run, cores, locked};
use crate::error::{Error, Result};

pub(crate) struct Job<'a> {
    run: &'a Run,
    pub pool: rayon::ThreadPool,
    /// Set while the workers are called back from work that nobody wants any more.
    pub(super) halted: AtomicBool,
    has_forecast: AtomicBool,
    memory: OnceLock<usize>,
    /// The share of the whole job that the part now running stands for.
    span: Mutex<Range<f64>>,
}

impl<'a> Job<'a> {
    pub fn new(run: &'a Run) -> Result<Self> {
        let pool = run.thread_pool()?;
        *locked(&run.progress) = Progress::default();
        Ok(Self {
            run,
            pool,
            halted: false.into(),
            has_forecast: false.into(),
            memory: OnceLock::new(),
            span: Mutex::new(0.0..1.0),
        })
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
        self.pool.current_num_threads()
    }

    pub fn split_depth(&self) -> Option<usize> {
        self.run.split_depth
    }

    /// The bytes that the job's tables may take up.
    pub fn memory(&self) -> usize {
        *self.memory.get_or_init(|| self.run.usable_memory().try_into().unwrap_or(usize::MAX))
    }

    /// Names a phase whose length is unknown.
    pub fn begin(&self, phase: &'static str) {
        self.run.update_progress(|progress| progress.phase = phase);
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
    }

    pub fn report_tours(&self, tours: f64) {
        self.run.update_progress(|progress| progress.find(tours));
    }

    /// Passes on the first forecast that is over a minute, given the current part's time on one core.
    pub fn forecast(&self, core_seconds: f64, rows: Option<f64>) {
        let share = self.scaled(1.0) - self.scaled(0.0);
        let seconds = core_seconds / share / self.threads().min(cores()) as f64;
        if let Some(listener) = &self.run.on_forecast
            && seconds > 60.0
            && !self.has_forecast.swap(true, Relaxed)
        {
            listener(&Forecast { seconds, rows });
        }
    }

    fn scaled(&self, fraction: f64) -> f64 {
        let span = locked(&self.span);
        span.start + (span.end - span.start) * fraction.clamp(0.0, 1.0)
    }
}
