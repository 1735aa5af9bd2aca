//! A checkpoint file: locked while in use, and replaced whole at each save.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use ktour::Error;
use same_file::Handle;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::console::Console;
use super::output::{Output, regular_file};
use super::sealed::{Kind, seal, unseal};
use super::stop;

pub struct Checkpoint {
    path: PathBuf,
    kind: Kind,
    interval: Duration,
    last_save: Option<Instant>,
    /// A save replaces the file itself, so the lock is on one beside it.
    _lock: Handle,
}

impl Checkpoint {
    /// Takes the lock. The checkpoint must not be one of the `others`, which the command also uses.
    pub fn open<'a>(
        path: &Path,
        kind: Kind,
        interval: Duration,
        others: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let Some(path) = regular_file(path, others)? else {
            bail!("a checkpoint must be an ordinary file")
        };
        let lock_path = path.with_added_extension("lock");
        let lock = loop {
            // The last holder removes the file, and may have done so since it was opened.
            let lock = Handle::from_file(open_locked(&lock_path, &path)?)?;
            if Handle::from_path(&lock_path).is_ok_and(|named| named == lock) {
                break lock;
            }
        };
        stop::allow_saving();
        Ok(Self { path, kind, interval, last_save: None, _lock: lock })
    }

    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let read = || unseal(self.kind, &std::fs::read(&self.path)?);
        let refusal =
            || format!("cannot carry on from {}, which is left as it is", self.path.display());
        self.exists().then(read).transpose().with_context(refusal)
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Tells the user how to go on after a signal or a time limit.
    pub fn tell_if_stopped<T>(&self, outcome: &Result<T, Error>, console: &Console) {
        if matches!(outcome, Err(Error::Cancelled | Error::TimeLimit)) && self.exists() {
            console.note(format_args!(
                "saved to {}: run the same command to carry on",
                self.path.display()
            ));
        }
    }

    pub fn is_due(&self) -> bool {
        self.last_save.is_none_or(|last_save| last_save.elapsed() >= self.interval)
    }

    pub fn save(&mut self, state: &impl Serialize) -> Result<()> {
        Output::open(Some(&self.path), [])?.commit_with(seal(self.kind, state)?)?;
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
pub fn open_locked(path: &Path, shown: &Path) -> Result<File> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = file.with_context(|| format!("cannot write {}", shown.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => bail!("{} is in use by another process", shown.display()),
        Err(TryLockError::Error(error)) => {
            Err(error).context(format!("cannot lock {}", shown.display()))
        }
    }
}
