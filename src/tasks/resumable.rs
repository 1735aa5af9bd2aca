//! Writes CSV so that a killed job can carry on. Rows go to `FILE.partial`, and the checkpoint
//! says how many of its bytes are good.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Result, invalid};
use crate::formats::files::context::{Context, ensure};
use crate::jobs::list::{Bookmark, Tours};
use crate::run::Run;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::checkpoint::{Checkpoint, open_locked};
use super::footprint::partial_path;
use crate::formats::files::format::{Format, Notation};
use crate::formats::files::metadata::Metadata;
use crate::formats::files::output::regular_file;
use crate::formats::files::replacement::{move_over, where_possible};
use crate::formats::files::sealed::{Sealed, unseal};
use crate::formats::files::write::encode_into;
use crate::formats::files::write::encoding::Encoding;
use crate::formats::files::{Input, TourReader};

/// Formats 1 and 2 hashed only so much of the end of the rows.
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
        let is_text = !matches!(format, Format::Parquet | Format::Npy);
        let (Some(path), true) = (regular_file(&named)?, is_text) else {
            invalid!(
                "`checkpoint` needs `output` with a CSV file, compressed or not, or grids: Parquet, .npy and pipes cannot be resumed.\n\
                 Cut the job up with `shard` instead, and merge the parts"
            )
        };
        let saved = self.saved_tours()?;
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
    pub(crate) fn bookmark(&self) -> Result<Option<Bookmark>> {
        Ok(self.saved_tours()?.map(|saved| saved.bookmark))
    }

    fn saved_tours(&self) -> Result<Option<SavedTours>> {
        self.read(|text| unseal(Sealed::ToursCheckpoint, text))
    }
}

/// What the checkpoint of a list or sample holds.
#[derive(Serialize, Deserialize)]
struct SavedTours {
    bookmark: Bookmark,
    format: Format,
    notation: Notation,
    bytes: u64,
    /// Of all those bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hash: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tail_hash: Option<String>,
}

impl SavedTours {
    /// The hash of the good bytes of a file, if they are the saved ones.
    fn hash_in(&self, path: &Path, run: &Run) -> Result<Option<Xxh3Default>> {
        let Some(mut file) = File::open(path)
            .ok()
            .filter(|file| file.metadata().is_ok_and(|file| file.len() >= self.bytes))
        else {
            return Ok(None);
        };
        let whole = hash_of(&mut file, 0..self.bytes, run)?;
        if let Some(hash) = &self.hash {
            return Ok((*hash == in_digits(&whole)).then_some(whole));
        }
        // Such a checkpoint vouches only for the end, so the rows themselves are checked.
        let tail = hash_of(&mut file, self.bytes.saturating_sub(HASHED_TAIL)..self.bytes, run)?;
        let rows = file.rewind().map(|()| Input::from_reader("", file.take(self.bytes)))?;
        let options = Metadata::new(&self.bookmark, self.format, self.notation).read_options();
        let reader =
            TourReader::with_options(rows, self.bookmark.query(), options).into_iter().flatten();
        let sound = reader.take_while(|tour| tour.is_ok() && run.check().is_ok()).count() as u64;
        run.check().map(|()| {
            (self.tail_hash == Some(in_digits(&tail)) && sound == self.bookmark.rows())
                .then_some(whole)
        })
    }
}

fn hash_of(file: &mut File, bytes: std::ops::Range<u64>, run: &Run) -> Result<Xxh3Default> {
    let mut hash = Xxh3Default::new();
    let mut piece = vec![0; 1 << 18];
    file.seek(SeekFrom::Start(bytes.start))?;
    for start in bytes.clone().step_by(piece.len()) {
        piece.truncate((bytes.end - start).min(1 << 18) as usize);
        run.check().and(Ok(file.read_exact(&mut piece)?))?;
        hash.update(&piece);
    }
    Ok(hash)
}

fn in_digits(hash: &Xxh3Default) -> String {
    format!("{:016x}", hash.digest())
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
    hash: Xxh3Default,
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
        let partial_path = partial_path(&path);
        let header = encoding.header();
        let bytes = saved.as_ref().map_or(0, |saved| saved.bytes);
        let is_new = saved.is_none();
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
            hash: Xxh3Default::new(),
            latest: None,
        };
        match saved {
            Some(saved) => {
                ensure!(
                    (saved.format, saved.notation) == (encoding.format, encoding.notation),
                    "the checkpoint belongs to another job: one in another format or notation"
                );
                if bytes > 0 {
                    let hash = saved.hash_in(&file.partial_path, run)?;
                    let is_complete = saved.bookmark.is_complete();
                    let is_whole = is_complete
                        && file.path.metadata().is_ok_and(|metadata| metadata.len() == bytes);
                    if hash.is_none() && is_whole && saved.hash_in(&file.path, run)?.is_some() {
                        return Ok(file);
                    }
                    let Some(hash) = hash else {
                        invalid!(
                            "{} is missing or is not what the checkpoint saved. Put it back, or delete the checkpoint to start again",
                            if is_complete { &file.path } else { &file.partial_path }.display()
                        )
                    };
                    file.hash = hash;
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
                file.record(start.clone())?;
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
        self.run
            .while_saving(|| where_possible(partial.sync_data()))
            .context(|| self.cannot_write())?;
        self.checkpoint.has_advanced |= bookmark != self.start;
        self.record(bookmark)
    }

    fn record(&mut self, bookmark: Bookmark) -> Result<()> {
        let Encoding { format, notation, .. } = *self.encoding;
        let saved = SavedTours {
            bookmark,
            format,
            notation,
            bytes: self.bytes,
            hash: Some(in_digits(&self.hash)),
            tail_hash: None,
        };
        self.run.while_saving(|| self.checkpoint.save(Sealed::ToursCheckpoint, &saved))
    }

    /// The metadata goes beside the path as it was `named`, which may be a link.
    fn commit(mut self, bookmark: &Bookmark, named: &Path) -> Result<()> {
        self.latest = Some(bookmark.clone());
        self.save()?;
        let cannot_write = self.cannot_write();
        let metadata = Metadata::new(bookmark, self.encoding.format, self.encoding.notation);
        Metadata::publish_beside(&metadata, named, || match &mut self.partial {
            Some(partial) => {
                move_over(partial, &self.partial_path, &self.path).context(|| cannot_write)
            }
            None => Ok(()),
        })
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        if let Some(partial) = &mut self.partial {
            partial.write_all(bytes).context(|| self.cannot_write())?;
        }
        self.hash.update(bytes);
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
