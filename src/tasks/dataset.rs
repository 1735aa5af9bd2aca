//! Writes a dataset into a folder, which appears only when it is complete.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::error::{Result, invalid};
use crate::formats::dataset::card::{MARK, card};
use crate::formats::dataset::{DatasetFormat, SplitWriter};
use crate::formats::files::Output;
use crate::formats::files::context::Context;
use crate::formats::files::output::resolved;
use crate::jobs::dataset::{DataSplit, Dataset};
use crate::run::{Job, Run};

const CARD: &str = "README.md";

impl Dataset {
    /// Writes a file for each split that has rows, and a card. The folder must be new, or empty, or hold only an
    /// older dataset, which stays until the new one is complete. Returns the files of the splits.
    pub fn write(
        &self,
        folder: impl AsRef<Path>,
        format: DatasetFormat,
        run: &Run,
    ) -> Result<Vec<(DataSplit, PathBuf)>> {
        self.write_folder(folder.as_ref(), format, run)
    }

    fn write_folder(
        &self,
        path: &Path,
        format: DatasetFormat,
        run: &Run,
    ) -> Result<Vec<(DataSplit, PathBuf)>> {
        self.check()?;
        if self.queries.iter().any(|query| {
            (&query.piece, query.closure) != (&self.queries[0].piece, self.queries[0].closure)
        }) {
            invalid!(
                "the boards of one folder must have one `piece`, and all be `closed` or none: give those settings"
            );
        }
        let folder = Folder::open(path)?;
        let name = |split: DataSplit| format!("{split}.{format}");
        let mut writers = Vec::new();
        for split in DataSplit::ALL.into_iter().filter(|&split| self.rows_of(split) > 0) {
            writers.push((split, SplitWriter::new(folder.create(&name(split))?, format)?));
        }
        let job = &Job::new(run)?;
        self.visit_in(job, &mut |split, rows| {
            let (_, writer) =
                writers.iter_mut().find(|writer| writer.0 == split).expect("it has rows");
            job.pool.install(|| writer.write(&rows))
        })?;

        let paths = writers.iter().map(|&(split, _)| (split, path.join(name(split)))).collect();
        let mut files = Vec::new();
        for (split, writer) in writers {
            files.push((name(split), writer.finish()?));
        }
        let mut readme = folder.create(CARD)?;
        std::io::Write::write_all(&mut readme, card(self, format).as_bytes())?;
        files.push((CARD.to_owned(), readme));
        run.while_saving(|| folder.commit(files)).map(|()| paths)
    }
}

struct Folder<'a> {
    given: &'a Path,
    path: PathBuf,
    is_new: bool,
}

impl<'a> Folder<'a> {
    fn open(given: &'a Path) -> Result<Self> {
        let path = resolved(given);
        let folder = Self { given, is_new: !path.exists(), path };
        if folder.is_new && !folder.path.parent().is_some_and(Path::is_dir) {
            invalid!(
                "cannot make the folder {}: the folder above it does not exist",
                given.display()
            );
        }
        folder.older_files().map(|_| folder)
    }

    /// Those of an older dataset. Anything else in the folder is an error.
    fn older_files(&self) -> Result<Vec<String>> {
        let given = self.given.display();
        if !self.path.exists() {
            return Ok(Vec::new());
        } else if !self.path.is_dir() {
            invalid!("{given} is a file: `output` names the folder of a dataset");
        }
        let entries = fs::read_dir(&self.path)
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .cannot("read", self.given)?;
        let mut names = Vec::from_iter(
            entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned()),
        );
        // Where files cannot be without a name, those that are being written have such a one.
        names.retain(|name| !(name.starts_with(".ktour-") && name.ends_with(".tmp")));
        names.sort();
        let card = fs::read_to_string(self.path.join(CARD)).unwrap_or_default();
        let is_of_dataset = |name: &String| {
            let is_split = card.contains(&format!("\n    path: {name}\n"));
            card.contains(MARK) && (name == CARD || is_split) && self.path.join(name).is_file()
        };
        match names.iter().find(|name| !is_of_dataset(name)) {
            Some(other) => invalid!(
                "{given} holds {other}, which is no part of a dataset that ktour made: name a new or empty folder"
            ),
            None => Ok(names),
        }
    }

    /// The files of a new folder are written beside it, and leave nothing behind if the job is stopped.
    fn create(&self, name: &str) -> Result<Output> {
        Output::create(if self.is_new {
            self.path.with_added_extension(format!("new.{name}"))
        } else {
            self.path.join(name)
        })
    }

    fn commit(self, files: Vec<(String, Output)>) -> Result<()> {
        let mut stale = self.older_files()?;
        if !self.is_new {
            stale.retain(|old| files.iter().all(|(name, _)| name != old));
            files.into_iter().try_for_each(|(_, output)| output.commit())?;
            return stale.iter().try_for_each(|name| {
                fs::remove_file(self.path.join(name)).cannot("replace", self.given)
            });
        }
        // The folder inside it gets the usual rights, which a temporary one lacks.
        let parent = self.path.parent().expect("it was found to exist");
        let staging = tempfile::Builder::new()
            .prefix(".ktour-")
            .tempdir_in(parent)
            .cannot("make", self.given)?;
        let inner = staging.path().join("dataset");
        fs::create_dir(&inner).cannot("make", self.given)?;
        files.into_iter().try_for_each(|(name, output)| output.commit_as(&inner.join(name)))?;
        fs::rename(inner, &self.path).cannot("make", self.given)
    }
}
