//! How a job runs: threads, memory, time, progress, stopping and shards, and how its results are handed
//! over in order. Every engine is given a `Job`, and learns all of that from it.

mod estimate;
mod job;
mod layer_file;
pub(crate) mod memory;
mod ordered;
pub(crate) mod pace;
mod pool;
mod progress;
mod range;
mod replay;
mod shard;
mod units;
pub(crate) mod unranker;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use estimate::Estimate;
pub(crate) use estimate::Trial;
pub(crate) use job::Job;
pub(crate) use layer_file::{LAYER_MAGIC, LayerFile};

pub(crate) use ordered::Outbox;
pub(crate) use pool::Pool;
pub use progress::{Forecast, Progress};
pub(crate) use progress::{REACH_IN_SECONDS, in_words};
pub(crate) use range::{MAX_SQUARES, TourRange};
pub use replay::Shift;
pub(crate) use replay::replay;
pub use shard::Shard;
pub(crate) use shard::{ShardResult, Tile};
pub(crate) use units::Finding;

use crate::base::error::{Error, Result, invalid};
use memory::Account;

type Listener<T> = Arc<dyn Fn(&T) + Send + Sync>;

/// Idle workers look for work on every other, so hundreds to a core would starve the busy ones.
const MOST_THREADS_PER_CORE: usize = 8;
/// What each thread after the first needs of its own: sums, a compressor, buffers, and what the
/// allocator holds back for it.
const BYTES_PER_THREAD: u64 = 12 << 20;
const GAP_BETWEEN_REPORTS: Duration = Duration::from_millis(100);

/// The resources for a job, and a handle on it while it runs. No setting changes a result.
///
/// Clones share their progress and their cancellation, so another thread can watch or stop a job.
///
/// ```
/// use ktour::{Counter, Error, Query, Run};
/// let query = Query::new("8x8".parse()?);
/// let run = Run::new().threads(2);
/// let outcome = std::thread::scope(|scope| {
///     let counting = scope.spawn(|| Counter::new(&query).count(&run));
///     println!("{}", run.progress().phase());
///     run.cancel();
///     counting.join().unwrap()
/// });
/// assert_eq!(outcome.unwrap_err(), Error::Cancelled);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Run {
    threads: Option<usize>,
    memory: Option<u64>,
    /// Set in the runs of the parts of one job, which all draw on it.
    account: Option<Arc<Account>>,
    scratch: Option<PathBuf>,
    pub(crate) layer_file: Option<Arc<dyn LayerFile>>,
    split_depth: Option<usize>,
    deadline: Option<Instant>,
    on_forecast: Option<Listener<Forecast>>,
    on_progress: Option<Listener<Progress>>,
    on_warning: Option<Listener<str>>,
    cancelled: Arc<AtomicBool>,
    /// The cancellation of the runs that this one is a part of.
    parents: Vec<Arc<AtomicBool>>,
    progress: Arc<Mutex<Progress>>,
}

impl Run {
    /// The most worker threads that a job may have.
    pub const MAX_THREADS: usize = 1024;

    /// Every core, most of the free memory and no time limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of worker threads, from 1 to 1,024. No more than eight to a core are started.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// A cap on memory in bytes. Jobs go slower to keep it, or give up if they cannot.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// A folder in which the frontier engine may keep layers that do not fit in memory.
    /// It is made if it is missing, and nothing is left in it.
    pub fn scratch(self, folder: impl Into<PathBuf>) -> Self {
        Self { scratch: Some(folder.into()), ..self }
    }

    /// Cuts the search tree into subtrees that begin at least this many moves after the start square.
    pub fn split_depth(self, moves: usize) -> Self {
        Self { split_depth: Some(moves), ..self }
    }

    pub(crate) fn warn(&self, warning: &str) {
        if let Some(listener) = &self.on_warning {
            listener(warning);
        }
    }

    /// Gives up once this much time has passed, counted from now.
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(limit), ..self }
    }

    /// Calls `listener` early in a job that is likely to take over a minute, and again if the work
    /// done shows that to have been far out.
    pub fn on_forecast(self, listener: impl Fn(&Forecast) + Send + Sync + 'static) -> Self {
        Self { on_forecast: Some(Arc::new(listener)), ..self }
    }

    /// Calls `listener` as a job makes progress, about ten times a second at most, on any thread.
    pub fn on_progress(self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(listener)), ..self }
    }

    /// Calls `listener` when a job takes a slower way for lack of memory.
    pub fn on_warning(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_warning: Some(Arc::new(listener)), ..self }
    }

    /// Stops every job of this run, now and later, with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// How far the current job has come.
    pub fn progress(&self) -> Progress {
        *locked(&self.progress)
    }

    /// The bytes that a job's data may take up now, under the cap and what the machine has free.
    pub fn usable_memory(&self) -> u64 {
        Account::under(self.memory).total() as u64
    }

    /// The number of worker threads that jobs ask for. If none was set, each call asks the system.
    pub fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(|| cores().min(Self::MAX_THREADS))
    }

    /// The number of worker threads that a job would really start now. It is lower than
    /// [`thread_count`](Self::thread_count) if there are too few cores, or too little memory, for so many.
    pub fn usable_threads(&self) -> usize {
        let asked = self.thread_count().min(MOST_THREADS_PER_CORE * cores()) as u64;
        if asked <= 1 {
            return asked as usize;
        }
        let by_memory = 1 + self.usable_memory() / 3 / BYTES_PER_THREAD;
        asked.min(by_memory).min(memory::threads_within_addresses().max(1)) as usize
    }

    /// Fails once the run is cancelled or past its time limit. Long loops of your own can ask.
    pub fn check(&self) -> Result<()> {
        let mut flags = self.parents.iter().chain([&self.cancelled]);
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::TimeLimit)
        } else if flags.any(|flag| flag.load(Ordering::Relaxed)) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    pub(crate) fn check_threads(&self) -> Result<()> {
        if self.threads.is_some_and(|threads| !(1..=Self::MAX_THREADS).contains(&threads)) {
            invalid!("the number of threads must be from 1 to {}", Self::MAX_THREADS);
        }
        Ok(())
    }

    pub(crate) fn has_time_limit(&self) -> bool {
        self.deadline.is_some()
    }

    pub(crate) fn has_split_depth(&self) -> bool {
        self.split_depth.is_some()
    }

    pub(crate) fn thread_pool(&self) -> Result<Pool> {
        self.check_threads()?;
        Pool::new(self.usable_threads())
    }

    /// Reports that a reader has been through so many rows, and fails if it should stop.
    #[cfg(feature = "files")]
    pub(crate) fn report_rows(&self, phase: &'static str, rows: u64) -> Result<()> {
        self.update_progress(|progress| {
            progress.phase = phase;
            progress.find(rows as f64);
        });
        self.check()
    }

    /// Marks the progress for as long as a checkpoint is being written.
    pub(crate) fn while_saving<T>(&self, save: impl FnOnce() -> T) -> T {
        locked(&self.progress).is_saving = true;
        let outcome = save();
        locked(&self.progress).is_saving = false;
        outcome
    }

    /// The account of the job that this is a part of, or else a new one.
    pub(crate) fn account(&self) -> Arc<Account> {
        self.account.clone().unwrap_or_else(|| Account::under(self.memory))
    }

    /// The same run, for jobs that share an account.
    pub(crate) fn drawing_on(&self, account: &Arc<Account>) -> Self {
        Self { account: Some(Arc::clone(account)), ..self.clone() }
    }

    /// The same resources and progress, but no time limit, and a cancellation of its own.
    pub(crate) fn detached(&self) -> Self {
        Self { deadline: None, cancelled: Arc::default(), parents: Vec::new(), ..self.clone() }
    }

    /// A run that stops when this one does, but can also be cancelled alone.
    pub(crate) fn child(&self) -> Self {
        let mut child = self.clone();
        child.parents.push(std::mem::take(&mut child.cancelled));
        child
    }

    /// The same run, whose jobs show no progress.
    pub(crate) fn unwatched(&self) -> Self {
        Self { progress: Arc::default(), on_progress: None, ..self.clone() }
    }

    /// Forgets the progress of earlier jobs.
    #[cfg(feature = "cli")]
    pub(crate) fn begin_afresh(&self, phase: &'static str) {
        self.update_progress(|progress| {
            *progress = Progress::default();
            progress.phase = phase;
        });
    }

    pub(crate) fn update_progress(&self, update: impl FnOnce(&mut Progress)) {
        let mut progress = locked(&self.progress);
        update(&mut progress);
        if let Some(listener) = &self.on_progress
            && progress.last_heard.is_none_or(|last| last.elapsed() >= GAP_BETWEEN_REPORTS)
        {
            progress.last_heard = Some(Instant::now());
            let snapshot = *progress;
            drop(progress);
            listener(&snapshot);
        }
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Locks a mutex, poisoned or not: a panic on another thread ends the whole job in any case.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
