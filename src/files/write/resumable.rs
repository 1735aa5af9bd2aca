//! Writes CSV so that a killed job can carry on. Rows go to `FILE.partial`, and the checkpoint
//! says how many of its bytes are good.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::{Result, invalid};
use crate::files::context::{Context, ensure};
use crate::run::Run;
use crate::tours::{Bookmark, Tours};
use serde::{Deserialize, Serialize};

use super::encode_into;
use super::encoding::Encoding;
use crate::files::checkpoint::{Checkpoint, open_locked};
use crate::files::format::{Format, Notation};
use crate::files::metadata::Metadata;
use crate::files::output::regular_file;
use crate::files::sealed::Sealed;

/// Reading a whole file again would make a restart as slow as the file is long.
const HASHED_TAIL: u64 = 1 << 20;

impl Checkpoint {
    /// Writes a list or sample, or what is left of it, and saves its progress here as it goes.
    ///
    /// The format must be grids or CSV, compressed or not. The rows collect in `FILE.partial`, which gets
    /// its real name at the end.
    pub fn write_tours(
        &mut self,
        mut tours: Tours,
        path: impl AsRef<Path>,
        format: Format,
        notation: Notation,
        run: &Run,
    ) -> Result<Bookmark> {
        let encoding = Encoding::new(tours.query().board(), format, notation)?;
        let Some(path) = regular_file(path.as_ref())?
            .filter(|_| !matches!(format, Format::Parquet | Format::Npy))
        else {
            invalid!(
                "--checkpoint needs -o with a CSV file, compressed or not, or grids: Parquet, .npy and pipes cannot be resumed.\n\
                 Cut the job up with --shard instead, and join the parts with `ktour merge`"
            )
        };
        let saved: Option<SavedTours> = self.load(Sealed::ToursCheckpoint)?;
        if let Some(saved) = &saved {
            tours = tours.resume(saved.bookmark.clone())?;
        }
        let mut file = ResumableFile::open(path, self, saved.as_ref(), &encoding)?;
        match encode_into(tours, run, &encoding, |batch, bookmark| file.write(batch, bookmark))? {
            Ok(bookmark) => file.commit(&bookmark).map(|()| bookmark),
            Err(stop) => file.save().and(Err(stop)),
        }
    }

    /// How far the list or sample in this checkpoint has come, if one is saved.
    pub fn bookmark(&self) -> Result<Option<Bookmark>> {
        Ok(self.load(Sealed::ToursCheckpoint)?.map(|saved: SavedTours| saved.bookmark))
    }
}

/// What the checkpoint of a list or sample holds.
#[derive(Serialize, Deserialize)]
struct SavedTours {
    bookmark: Bookmark,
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

struct ResumableFile<'a> {
    checkpoint: &'a mut Checkpoint,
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
    fn open(
        path: PathBuf,
        checkpoint: &'a mut Checkpoint,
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
            .context(|| file.cannot_write())?;
        file.partial = Some(partial);
        if saved.is_none() {
            file.append(&encoding.header())?;
        }
        Ok(file)
    }

    fn write(&mut self, batch: &[u8], bookmark: &Bookmark) -> Result<()> {
        self.append(if self.bytes == 0 { self.encoding.first(batch) } else { batch })?;
        self.latest = Some(bookmark.clone());
        if self.checkpoint.is_due() { self.save() } else { Ok(()) }
    }

    /// Saves what is written so far. The rows reach the disk before the checkpoint speaks of them.
    fn save(&mut self) -> Result<()> {
        let (Some(partial), Some(bookmark)) = (&mut self.partial, self.latest.take()) else {
            return Ok(());
        };
        let tail_hash = partial.sync_data().and_then(|()| tail_hash(partial, self.bytes));
        let tail_hash = tail_hash.context(|| self.cannot_write())?;
        let Encoding { format, notation, .. } = *self.encoding;
        self.checkpoint.save(
            Sealed::ToursCheckpoint,
            &SavedTours { bookmark, format, notation, bytes: self.bytes, tail_hash },
        )
    }

    fn commit(mut self, bookmark: &Bookmark) -> Result<()> {
        self.latest = Some(bookmark.clone());
        self.save()?;
        Metadata::new(bookmark, self.encoding.format, self.encoding.notation).publish_beside(
            &self.path,
            || match self.partial {
                Some(_) => {
                    std::fs::rename(&self.partial_path, &self.path).context(|| self.cannot_write())
                }
                None => Ok(()),
            },
        )
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.partial
            .iter_mut()
            .try_for_each(|partial| partial.write_all(bytes))
            .context(|| self.cannot_write())?;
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
        if self.partial.is_some() && !self.checkpoint.path().exists() {
            let _ = std::fs::remove_file(&self.partial_path);
        }
    }
}
