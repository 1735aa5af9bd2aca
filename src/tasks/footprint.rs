//! Every file that a job will use, so that a clash between them is refused before any work.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::layer::layer_path;
use crate::base::error::{Result, invalid};
use crate::formats::files::metadata::Metadata;
use crate::formats::files::output::{regular_file, resolved};

/// Collects the files of one job, with the side files that go with them, and refuses any that would
/// be written while it has another use. Add what is only read first.
///
/// ```
/// let mut footprint = ktour::Footprint::new();
/// footprint.writes_tours("t.csv".as_ref(), true)?;
/// assert!(footprint.saves_to("t.csv.partial".as_ref()).is_err());
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Footprint {
    /// Each file, with its use in words.
    uses: HashMap<Identity, String>,
}

/// Two names of one file are equal in this, even if they are hard links.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl Identity {
    fn of(path: &Path) -> Self {
        #[cfg(unix)]
        if let Ok(file) = path.metadata() {
            use std::os::unix::fs::MetadataExt;
            return Self::Inode(file.dev(), file.ino());
        }
        Self::Path(resolved(path))
    }
}

pub(super) fn lock_path(checkpoint: &Path) -> PathBuf {
    checkpoint.with_added_extension("lock")
}

pub(super) fn partial_path(tours: &Path) -> PathBuf {
    tours.with_added_extension("partial")
}

impl Footprint {
    /// A job without files.
    pub fn new() -> Self {
        Self::default()
    }

    /// A file that is only read, and any metadata beside it.
    pub fn reads(&mut self, path: &Path) {
        self.uses.insert(Identity::of(path), "read by this command".to_owned());
        let metadata = Metadata::path_beside(path);
        if metadata.exists() {
            self.uses
                .insert(Identity::of(&metadata), format!("the metadata of {}", path.display()));
        }
    }

    /// An output.
    pub fn writes(&mut self, path: &Path) -> Result<()> {
        let Some(file) = regular_file(path)? else { return Ok(()) };
        self.claim(&file, format!("the output {}", path.display()))?;
        // The metadata of an older file of this name is removed.
        let metadata = Metadata::path_beside(path);
        if Metadata::is_own(&metadata) {
            self.claim(&metadata, format!("the metadata of {}", path.display()))?;
        }
        Ok(())
    }

    /// The output of a list, sample or merge, which has metadata beside it. If it `is_resumable`,
    /// its rows collect in `FILE.partial`.
    pub fn writes_tours(&mut self, path: &Path, is_resumable: bool) -> Result<()> {
        let Some(file) = regular_file(path)? else { return Ok(()) };
        Metadata::check_may_write_beside(path)?;
        self.claim(&file, format!("the output {}", path.display()))?;
        self.claim(&Metadata::path_beside(path), format!("the metadata of {}", path.display()))?;
        if is_resumable {
            self.claim(&partial_path(&file), format!("the unfinished rows of {}", path.display()))?;
        }
        Ok(())
    }

    /// A checkpoint, its lock and its layer.
    pub fn saves_to(&mut self, path: &Path) -> Result<()> {
        let Some(file) = regular_file(path)? else { return Ok(()) };
        self.claim(&file, format!("the checkpoint {}", path.display()))?;
        self.claim(&layer_path(&file), format!("the layer of the checkpoint {}", path.display()))?;
        self.claim(&lock_path(&file), format!("the lock of the checkpoint {}", path.display()))
    }

    fn claim(&mut self, path: &Path, purpose: String) -> Result<()> {
        match self.uses.insert(Identity::of(path), purpose.clone()) {
            Some(other) => invalid!("{purpose} is also {other}: write to another file"),
            None => Ok(()),
        }
    }
}
