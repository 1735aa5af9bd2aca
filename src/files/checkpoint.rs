//! A checkpoint file: locked while in use, and replaced whole at each save.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::Context;
use super::output::{Output, regular_file};
use super::sealed::{Sealed, seal, unseal};
use crate::count::{Counter, Partial};
use crate::error::{Result, invalid};
use crate::run::{Run, Shard};

/// A file in which a job saves its progress, and from which the same job carries on.
///
/// ```
/// use ktour::{Checkpoint, Counter, Partial, Query, Run, Shard};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("count.ckpt");
/// let query = Query::new("6x6".parse()?);
/// let mut checkpoint = Checkpoint::open(path)?;
/// let whole = checkpoint.count(Counter::new(&query), Shard::WHOLE, &Run::new())?;
/// assert_eq!(Partial::merge(&[whole])?, 6_637_920);
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct Checkpoint {
    path: PathBuf,
    interval: Duration,
    last_save: Option<Instant>,
    /// A save replaces the file itself, so the lock is on one beside it.
    _lock: Handle,
}

impl Checkpoint {
    /// Locks the checkpoint against other processes until this is dropped. It need not exist yet.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let Some(path) = regular_file(path.as_ref())? else {
            invalid!("a checkpoint must be an ordinary file")
        };
        let lock_path = path.with_added_extension("lock");
        let lock = loop {
            // The last holder removes the file, and may have done so since it was opened.
            let lock = Handle::from_file(open_locked(&lock_path, &path)?)?;
            if Handle::from_path(&lock_path).is_ok_and(|named| named == lock) {
                break lock;
            }
        };
        Ok(Self { path, interval: Duration::from_secs(30), last_save: None, _lock: lock })
    }

    /// The time between saves, which is 30 seconds by default. A job that stops also saves.
    pub fn interval(mut self, interval: Duration) -> Self {
        self.interval = interval;
        self
    }

    /// Where it is, past any link.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs a count, or what is left of it, and saves it here as it goes.
    pub fn count(&mut self, counter: Counter, shard: Shard, run: &Run) -> Result<Partial> {
        let counter =
            self.load(Sealed::CountCheckpoint)?.into_iter().fold(counter, Counter::resume);
        let (run, mut unsaved, mut saving) = (run.child(), None, Ok(()));
        let mut save = |state: &Partial| {
            unsaved = (!self.is_due()).then(|| state.clone());
            if unsaved.is_none() && saving.is_ok() {
                saving = self.save(Sealed::CountCheckpoint, state).inspect_err(|_| run.cancel());
            }
        };
        let outcome = counter.count_saving(shard, &run, Some(&mut save));
        saving?;
        unsaved.iter().try_for_each(|state| self.save(Sealed::CountCheckpoint, state))?;
        outcome
    }

    pub(super) fn load<T: DeserializeOwned>(&self, kind: Sealed) -> Result<Option<T>> {
        let read = || unseal(kind, &std::fs::read(&self.path)?);
        let refusal =
            || format!("cannot carry on from {}, which is left as it is", self.path.display());
        self.path.exists().then(read).transpose().context(refusal)
    }

    pub(super) fn is_due(&self) -> bool {
        self.last_save.is_none_or(|last_save| last_save.elapsed() >= self.interval)
    }

    pub(super) fn save(&mut self, kind: Sealed, state: &impl Serialize) -> Result<()> {
        Output::create(&self.path)?.commit_with(seal(kind, state))?;
        self.last_save = Some(Instant::now());
        Ok(())
    }
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(self.path.with_added_extension("lock"));
    }
}

/// Opens or creates a file, and locks it against other processes. Errors speak of `shown`.
pub(super) fn open_locked(path: &Path, shown: &Path) -> Result<File> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = file.context(|| format!("cannot write {}", shown.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            invalid!("{} is in use by another process", shown.display())
        }
        Err(TryLockError::Error(error)) => {
            Err(error).context(|| format!("cannot lock {}", shown.display()))
        }
    }
}
