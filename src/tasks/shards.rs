//! The files that shards leave, and how to join them.

use std::path::{Path, PathBuf};

use crate::base::error::{Result, invalid};
use crate::base::fingerprint::RowsHash;
use crate::formats::files::context::{Context, ensure};
use crate::formats::files::format::Notation;
use crate::formats::files::input::Input;
use crate::formats::files::metadata::Metadata;
use crate::formats::files::output::Output;
use crate::formats::files::read::TourReader;
use crate::formats::files::sealed::{Sealed, read_json, seal, unseal};
use crate::formats::files::write::TourWriter;
use crate::jobs::count::Partial;
use crate::jobs::list::Bookmark;
use crate::run::Run;

impl Partial {
    /// Stores the result of a count shard, as `ktour count `shard`` does.
    pub fn write_to(&self, output: Output) -> Result<()> {
        output.commit_with(seal(Sealed::CountShard, self))
    }

    /// Reads the stored result of a count shard.
    pub fn read_from(input: Input) -> Result<Self> {
        let name = input.name.clone();
        let read = || -> Result<Self> {
            let text = read_json(input)?;
            ensure!(
                text.trim_start().starts_with('{'),
                "it is not the result of a count shard, and tours need their .meta.json beside them. \
                 If the shard is unfinished, run it again"
            );

            unseal(Sealed::CountShard, &text)
        };
        read().context(|| format!("cannot merge {name}"))
    }
}

/// The files of all the shards of one list or sample.
pub struct TourShards {
    /// In the order of the shards.
    parts: Vec<(PathBuf, Metadata)>,
    whole: Bookmark,
}

impl TourShards {
    /// Where the metadata of a file of tours is.
    pub(crate) fn metadata_path(tours: impl AsRef<Path>) -> PathBuf {
        Metadata::path_beside(tours.as_ref())
    }

    /// Reads the metadata beside each file, and checks that no shard is missing or foreign.
    pub fn open(files: &[impl AsRef<Path>]) -> Result<Self> {
        let mut parts = Vec::new();
        for file in files.iter().map(AsRef::as_ref) {
            let metadata = Metadata::read_beside(file).cannot("merge", file)?;
            parts.push((file.to_owned(), metadata));
        }
        parts.sort_by_key(|(_, metadata)| metadata.bookmark.shard().index());
        let bookmarks = Vec::from_iter(parts.iter().map(|(_, metadata)| metadata.bookmark.clone()));
        Ok(Self { whole: Bookmark::merge(&bookmarks)?, parts })
    }

    /// The job that the shards make up.
    pub fn whole(&self) -> &Bookmark {
        &self.whole
    }

    /// How the first shard writes squares.
    pub fn notation(&self) -> Notation {
        self.parts[0].1.notation
    }

    /// Checks every row, writes the rows of the whole job, and finishes the file.
    pub fn merge(&self, mut writer: TourWriter, run: &Run) -> Result<()> {
        let query = self.whole.query();
        let mut tour = Vec::new();
        let mut previous = Vec::new();
        let mut rows_before = 0;
        // The shards of magic tours are each in list order, but interleave.
        let mut unsorted = Vec::new();
        let mut whole = self.whole.clone();
        let mut all_rows = whole.seed().map(|_| RowsHash::default());
        for (file, metadata @ Metadata { bookmark, .. }) in &self.parts {
            // A file of no grids is empty, and has nothing else to say that it is a list.
            if bookmark.rows() == 0 && file.metadata()?.len() == 0 {
                continue;
            }
            let mut reader =
                TourReader::with_options(Input::open(file)?, query, metadata.read_options())?;
            reader.use_threads(run)?;
            let mut own_rows = RowsHash::default();
            if query.magic {
                previous.clear();
            }
            while let Some(verdict) = reader.read(&mut tour)? {
                if let Err(fault) = verdict {
                    invalid!("{} is damaged: {fault}", reader.place());
                }
                ensure!(
                    self.whole.seed().is_some() || tour > previous,
                    "{} is out of list order",
                    reader.place()
                );
                if let Some(all_rows) = &mut all_rows {
                    all_rows.add(&tour);
                    own_rows.add(&tour);
                }
                ensure!(
                    reader.rows() > 1 || bookmark.may_hold(&tour),
                    "{} is not the file that its metadata describes",
                    file.display()
                );
                if query.magic {
                    unsorted.push(tour.clone());
                } else {
                    writer.push(&tour)?;
                }
                std::mem::swap(&mut tour, &mut previous);
                if reader.rows() % 256 == 1 || tour.len() > 1000 {
                    run.report_rows("merging", rows_before + reader.rows())?;
                }
            }
            let name = file.display();
            let found = reader.rows();
            let promised = bookmark.rows();
            ensure!(
                found == promised,
                "{name} has {found} rows, but its metadata says {promised}: run that shard again"
            );
            let is_described = bookmark.rows_hash.is_none_or(|hash| hash == own_rows)
                && (found == 0 || bookmark.may_hold(&previous));
            ensure!(
                is_described,
                "{name} is not the file that its metadata describes: run that shard again"
            );
            rows_before += found;
        }
        unsorted.sort_unstable();
        ensure!(
            unsorted.array_windows().all(|[a, b]| a != b),
            "two shards have the same tour, so a file is not the one that its metadata describes"
        );
        unsorted.iter().try_for_each(|tour| writer.push(tour))?;
        whole.rows_hash = all_rows;
        writer.finish_as(Some(&whole))
    }
}
