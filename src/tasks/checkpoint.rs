//! A checkpoint file: locked while in use, and replaced whole at each save.

use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use same_file::Handle;
use serde::Serialize;

use super::footprint::lock_path;
use super::layer::LayerBeside;
use crate::base::error::{Result, invalid};
use crate::formats::files::context::Context;
use crate::formats::files::input::Input;
use crate::formats::files::output::{Output, regular_file};
use crate::formats::files::sealed::{Sealed, kind_of, read_json, seal, unseal};
use crate::jobs::count::{Counter, Partial};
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
    layer: Arc<LayerBeside>,
    /// Whether the last count has finished. Later boards of a range may use its layer, so that goes at the end.
    is_layer_spent: bool,
    pub(super) last_save: Option<Instant>,
    /// The counts that were made through this checkpoint, or are still to come from the file.
    counts: Option<Vec<Partial>>,
    next_count: usize,
    pub(super) has_advanced: bool,
    /// A save replaces the file itself, so the lock is on one beside it.
    lock: Handle,
}

/// What ktour writes into a lock file, so that it never removes another program's.
const LOCK_TEXT: &[u8] =
    b"This file locks a ktour checkpoint. It can go once no ktour is running.\n";

impl Checkpoint {
    /// Locks the checkpoint against other processes until this is dropped. It need not exist yet.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let Some(path) = regular_file(path.as_ref())? else {
            invalid!("a checkpoint must be an ordinary file")
        };
        let lock_path = lock_path(&path);
        let lock = loop {
            // If there is one already, it is locked as it is.
            let _ = File::create_new(&lock_path).and_then(|mut new| new.write_all(LOCK_TEXT));
            // The last holder removes the file, and may have done so since it was opened.
            let lock = Handle::from_file(open_locked(&lock_path, &path)?)?;
            if Handle::from_path(&lock_path).is_ok_and(|named| named == lock) {
                break lock;
            }
        };
        Ok(Self {
            layer: Arc::new(LayerBeside::new(&path, Duration::from_secs(30))),
            is_layer_spent: false,
            path,
            last_save: None,
            counts: None,
            next_count: 0,
            has_advanced: false,
            lock,
        })
    }

    /// The time between saves, which is 30 seconds by default. A job that stops also saves.
    pub fn interval(mut self, interval: Duration) -> Self {
        self.layer = Arc::new(LayerBeside::new(&self.path, interval));
        self
    }

    /// Where it is, past any link.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file now holds work that it did not hold when it was opened.
    pub fn has_advanced(&self) -> bool {
        self.has_advanced || self.layer.last_save().is_some()
    }

    /// Runs a count, or what is left of it, and saves it here as it goes.
    ///
    /// One checkpoint holds any number of counts, which must be made in the same order each time.
    pub fn count(&mut self, counter: Counter, shard: Shard, run: &Run) -> Result<Partial> {
        let mut counts = self.counts.take().map_or_else(|| self.load_counts(), Ok)?;
        let index = self.next_count;
        let mut run = run.child();
        run.layer_file = Some(self.layer.clone());
        let counter = if let Some(state) = counts.get(index) {
            counter.resume(state.clone())
        } else {
            counter
        };
        let mut is_unsaved = false;
        let mut saving = Ok(());
        let save = |state: &Partial| {
            match counts.get_mut(index) {
                Some(saved) if saved == state => return,
                Some(saved) => saved.clone_from(state),
                None => counts.push(state.clone()),
            }
            is_unsaved = !self.is_due();
            if !is_unsaved && saving.is_ok() {
                saving = self.save_counts(&counts, &run).inspect_err(|_| run.cancel());
            }
        };
        let outcome = counter.also_on_save(save).count_shard(shard, &run);
        let saving =
            saving.and_then(|()| if is_unsaved { self.save_counts(&counts, &run) } else { Ok(()) });
        // A count that was finished before has no part in the layer, which may be a later one's.
        self.is_layer_spent =
            outcome.is_ok() && saving.is_ok() && index + 1 == counts.len() && self.has_advanced;
        (self.counts, self.next_count) = (Some(counts), index + usize::from(outcome.is_ok()));
        saving.and(outcome)
    }

    fn load_counts(&self) -> Result<Vec<Partial>> {
        let counts = self.read(|text| match kind_of(text) {
            Some(Sealed::CountsCheckpoint) => unseal(Sealed::CountsCheckpoint, text),
            _ => unseal(Sealed::CountCheckpoint, text).map(|one| vec![one]),
        });
        counts.map(Option::unwrap_or_default)
    }

    fn save_counts(&mut self, counts: &[Partial], run: &Run) -> Result<()> {
        self.has_advanced = true;
        run.while_saving(|| match counts {
            [one] => self.save(Sealed::CountCheckpoint, one),
            several => self.save(Sealed::CountsCheckpoint, &several),
        })
    }

    pub(super) fn read<T>(&self, unseal: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let read = || unseal(&read_json(Input::from_reader("", File::open(&self.path)?))?);
        let refusal =
            || format!("cannot carry on from {}, which is left as it is", self.path.display());
        self.path.exists().then(read).transpose().context(refusal)
    }

    /// A layer that was saved is of use only with the state that goes with it.
    pub(super) fn is_due(&self) -> bool {
        self.last_save < self.layer.last_save()
            || self.last_save.is_none_or(|last_save| last_save.elapsed() >= self.layer.interval)
    }

    pub(super) fn save(&mut self, kind: Sealed, state: &impl Serialize) -> Result<()> {
        Output::create(&self.path)?.commit_with(seal(kind, state))?;
        self.last_save = Some(Instant::now());
        Ok(())
    }
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        if self.is_layer_spent {
            self.layer.remove();
        }
        let mut text = Vec::new();
        let path = lock_path(&self.path);
        let _ = self.lock.as_file().take(2 * LOCK_TEXT.len() as u64).read_to_end(&mut text);
        if text == LOCK_TEXT {
            let _ = std::fs::remove_file(path);
        }
    }
}

/// Opens or creates a file, and locks it against other processes. Errors speak of `shown`.
pub(super) fn open_locked(path: &Path, shown: &Path) -> Result<File> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = file.cannot("write", shown)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            invalid!("{} is in use by another process", shown.display())
        }
        Err(TryLockError::Error(error)) => Err(error).cannot("lock", shown),
    }
}
