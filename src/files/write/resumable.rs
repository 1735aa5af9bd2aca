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
use crate::files::footprint::partial_path;
use crate::files::format::{Format, Notation};
use crate::files::metadata::Metadata;
use crate::files::output::regular_file;
use crate::files::replacement::move_over;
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
        let named = path.as_ref().to_owned();
        let Some(path) =
            regular_file(&named)?.filter(|_| !matches!(format, Format::Parquet | Format::Npy))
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
        Metadata::check_may_write_beside(&named)?;
        let mut file = ResumableFile::open(path, self, saved, tours.bookmark(), &encoding, run)?;
        match encode_into(tours, run, &encoding, |batch, bookmark| file.write(batch, bookmark))? {
            Ok(bookmark) => file.commit(&bookmark, &named).map(|()| bookmark),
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
    run: &'a Run,
    /// The job as it stood before this run.
    start: Bookmark,
    /// Whether this run made the checkpoint.
    is_new: bool,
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
        saved: Option<SavedTours>,
        start: &Bookmark,
        encoding: &'a Encoding,
        run: &'a Run,
    ) -> Result<Self> {
        let (partial_path, header) = (partial_path(&path), encoding.header());
        let (bytes, is_new) = (saved.as_ref().map_or(0, |saved| saved.bytes), saved.is_none());
        let mut file = Self {
            checkpoint,
            encoding,
            run,
            start: start.clone(),
            is_new,
            path,
            partial_path,
            partial: None,
            bytes,
            latest: None,
        };
        match saved {
            Some(saved) => {
                ensure!(
                    (saved.format, saved.notation) == (encoding.format, encoding.notation),
                    "the checkpoint belongs to another job: one in another format or notation"
                );
                if bytes > 0 && !saved.describes(&file.partial_path) {
                    let is_whole =
                        file.path.metadata().is_ok_and(|metadata| metadata.len() == bytes);
                    let is_complete = saved.bookmark.is_complete();
                    ensure!(
                        is_complete && is_whole && saved.describes(&file.path),
                        "{} is missing or is not what the checkpoint saved. Put it back, or delete the checkpoint to start again",
                        if is_complete { &file.path } else { &file.partial_path }.display()
                    );
                    return Ok(file);
                }
            }
            None => {
                ensure!(
                    !file.partial_path.metadata().is_ok_and(|rows| rows.len() > 0),
                    "{} holds the rows of another job, or is not ktour's. Carry that job on with its own checkpoint, \
                     or delete the file to start again",
                    file.partial_path.display()
                );
                // The checkpoint comes first, so that no kill can leave rows that nothing accounts for.
                file.record(start.clone(), String::new())?;
            }
        }
        let mut partial = open_locked(&file.partial_path, &file.partial_path)?;
        // Rows that are to replace a private file are private from the start.
        let kept_private =
            file.path.metadata().map_or(Ok(()), |old| partial.set_permissions(old.permissions()));
        kept_private
            .and_then(|()| partial.set_len(bytes))
            .and_then(|()| partial.seek(SeekFrom::End(0)))
            .context(|| file.cannot_write())?;
        file.partial = Some(partial);
        if bytes == 0 {
            file.append(&header)?;
        }
        Ok(file)
    }

    fn write(&mut self, batch: &[u8], bookmark: &Bookmark) -> Result<()> {
        self.append(if self.bytes == 0 { self.encoding.first(batch) } else { batch })?;
        self.latest = Some(bookmark.clone());
        if self.checkpoint.is_due() || !self.checkpoint.has_advanced { self.save() } else { Ok(()) }
    }

    /// Saves what is written so far. The rows reach the disk before the checkpoint speaks of them.
    fn save(&mut self) -> Result<()> {
        let (Some(partial), Some(bookmark)) = (&mut self.partial, self.latest.take()) else {
            return Ok(());
        };
        let tail_hash = self
            .run
            .while_saving(|| partial.sync_data().and_then(|()| tail_hash(partial, self.bytes)));
        let tail_hash = tail_hash.context(|| self.cannot_write())?;
        self.checkpoint.has_advanced |= bookmark != self.start;
        self.record(bookmark, tail_hash)
    }

    fn record(&mut self, bookmark: Bookmark, tail_hash: String) -> Result<()> {
        let Encoding { format, notation, .. } = *self.encoding;
        let saved = SavedTours { bookmark, format, notation, bytes: self.bytes, tail_hash };
        self.run.while_saving(|| self.checkpoint.save(Sealed::ToursCheckpoint, &saved))
    }

    /// The metadata goes beside the path as it was `named`, which may be a link.
    fn commit(mut self, bookmark: &Bookmark, named: &Path) -> Result<()> {
        self.latest = Some(bookmark.clone());
        self.save()?;
        let cannot_write = self.cannot_write();
        let metadata = Metadata::new(bookmark, self.encoding.format, self.encoding.notation);
        metadata.publish_beside(named, || match &mut self.partial {
            Some(partial) => {
                move_over(partial, &self.partial_path, &self.path).context(|| cannot_write)
            }
            None => Ok(()),
        })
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
    /// A job that was refused, or stopped before it got anywhere, leaves nothing behind.
    fn drop(&mut self) {
        if self.is_new && self.checkpoint.last_save.is_some() && !self.checkpoint.has_advanced {
            let _ = self.partial.as_ref().map(|_| std::fs::remove_file(&self.partial_path));
            let _ = std::fs::remove_file(self.checkpoint.path());
        }
    }
}
