//! Writes CSV so that a killed job can carry on. Rows go to `FILE.partial`, and the checkpoint
//! says how many of its bytes are good.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ktour::Bookmark;
use serde::{Deserialize, Serialize};

use super::encoding::{Encoding, Format, Notation};
use super::metadata::Metadata;
use crate::cli::checkpoint::{Checkpoint, open_locked};

/// Reading a whole file again would make a restart as slow as the file is long.
const HASHED_TAIL: u64 = 1 << 20;

/// What the checkpoint of a list or sample holds.
#[derive(Serialize, Deserialize)]
pub struct SavedTours {
    pub bookmark: Bookmark,
    format: Format,
    notation: Notation,
    bytes: u64,
    tail_hash: String,
}

impl SavedTours {
    fn describes(&self, path: &Path) -> bool {
        let hash = File::open(path).and_then(|mut file| tail_hash(&mut file, self.bytes));
        hash.is_ok_and(|hash| hash == self.tail_hash)
    }
}

fn tail_hash(file: &mut File, end: u64) -> std::io::Result<String> {
    let mut tail = vec![0; end.min(HASHED_TAIL) as usize];
    file.seek(SeekFrom::Start(end - tail.len() as u64))?;
    file.read_exact(&mut tail)?;
    Ok(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&tail)))
}

pub struct ResumableFile<'a> {
    pub checkpoint: Checkpoint,
    encoding: &'a Encoding,
    path: PathBuf,
    partial_path: PathBuf,
    /// `None` if the job was over and its file in place before this run.
    partial: Option<File>,
    bytes: u64,
    /// What follows the last batch that was written whole.
    latest: Option<Bookmark>,
}

impl<'a> ResumableFile<'a> {
    pub fn open(
        path: PathBuf,
        checkpoint: Checkpoint,
        saved: Option<&SavedTours>,
        encoding: &'a Encoding,
    ) -> Result<Self> {
        let partial_path = path.with_added_extension("partial");
        let mut file = Self {
            checkpoint,
            encoding,
            path,
            partial_path,
            partial: None,
            bytes: 0,
            latest: None,
        };
        if let Some(saved) = saved {
            ensure!(
                (saved.format, saved.notation) == (encoding.format, encoding.notation),
                "the checkpoint belongs to another job: one in another format or notation"
            );
            file.bytes = saved.bytes;
            if !saved.describes(&file.partial_path) {
                let is_whole =
                    file.path.metadata().is_ok_and(|metadata| metadata.len() == saved.bytes);
                let is_complete = saved.bookmark.is_complete();
                ensure!(
                    is_complete && is_whole && saved.describes(&file.path),
                    "{} is missing or is not what the checkpoint saved. Put it back, or delete the checkpoint to start again",
                    if is_complete { &file.path } else { &file.partial_path }.display()
                );
                return Ok(file);
            }
        }
        let mut partial = open_locked(&file.partial_path, &file.partial_path)?;
        partial
            .set_len(file.bytes)
            .and_then(|()| partial.seek(SeekFrom::End(0)))
            .with_context(|| file.cannot_write())?;
        file.partial = Some(partial);
        if saved.is_none() {
            file.append(&encoding.header())?;
        }
        Ok(file)
    }

    pub fn write(&mut self, batch: &[u8], bookmark: &Bookmark) -> Result<()> {
        self.append(batch)?;
        self.latest = Some(bookmark.clone());
        if self.checkpoint.is_due() { self.save() } else { Ok(()) }
    }

    /// Saves what is written so far. The rows reach the disk before the checkpoint speaks of them.
    pub fn save(&mut self) -> Result<()> {
        let (Some(partial), Some(bookmark)) = (&mut self.partial, self.latest.take()) else {
            return Ok(());
        };
        let tail_hash = partial.sync_data().and_then(|()| tail_hash(partial, self.bytes));
        let tail_hash = tail_hash.with_context(|| self.cannot_write())?;
        let Encoding { format, notation, .. } = *self.encoding;
        self.checkpoint.save(&SavedTours {
            bookmark,
            format,
            notation,
            bytes: self.bytes,
            tail_hash,
        })
    }

    pub fn commit(mut self, bookmark: &Bookmark) -> Result<()> {
        self.latest = Some(bookmark.clone());
        self.save()?;
        Metadata::new(bookmark, self.encoding).publish_beside(&self.path, || match self.partial {
            Some(_) => {
                std::fs::rename(&self.partial_path, &self.path).with_context(|| self.cannot_write())
            }
            None => Ok(()),
        })
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.partial
            .iter_mut()
            .try_for_each(|partial| partial.write_all(bytes))
            .with_context(|| self.cannot_write())?;
        self.bytes += bytes.len() as u64;
        Ok(())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.partial_path.display())
    }
}

impl Drop for ResumableFile<'_> {
    /// Without a checkpoint, as when a job is refused, nothing can be done with the rows.
    fn drop(&mut self) {
        if self.partial.is_some() && !self.checkpoint.exists() {
            let _ = std::fs::remove_file(&self.partial_path);
        }
    }
}
