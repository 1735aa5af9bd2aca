//! `FILE.meta.json`, which says what a file of tours holds.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::formats::files::context::{Context, ensure};
use crate::jobs::list::Bookmark;
use crate::jobs::puzzle::Puzzles;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::format::{Format, Notation};
use super::input::Input;
use super::read::{Layout, ReadOptions};
use super::sealed::read_json;
use crate::formats::files::output::{Output, resolved};

#[derive(Serialize, Deserialize)]
pub(crate) struct Metadata {
    description: String,
    ktour: String,
    format: Format,
    pub notation: Notation,
    #[serde(flatten)]
    pub bookmark: Bookmark,
}

impl Metadata {
    pub fn new(bookmark: &Bookmark, format: Format, notation: Notation) -> Self {
        Self {
            description: bookmark.to_string(),
            ktour: env!("CARGO_PKG_VERSION").to_owned(),
            format,
            notation,
            bookmark: bookmark.clone(),
        }
    }

    /// Leaves a reader nothing to guess.
    pub fn read_options(&self) -> ReadOptions {
        match (self.format, self.notation) {
            (Format::Grid, _) => ReadOptions::new().layout(Layout::Grid).base(1),
            (_, Notation::Index) => ReadOptions::new().layout(Layout::Indices).base(0),
            (_, Notation::Algebraic) => ReadOptions::new().layout(Layout::Names),
        }
    }

    pub fn path_beside(tours: &Path) -> PathBuf {
        tours.with_added_extension("meta.json")
    }

    pub fn read_beside(tours: &Path) -> Result<Self> {
        let path = Self::path_beside(tours);
        let text = read_json(Input::open(&path)?).cannot("read", &path)?;
        serde_json::from_str(&text)
            .map_err(|error| Error::Invalid(format!("{} is damaged: {error}", path.display())))
    }

    #[cfg(feature = "parquet")]
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect(super::sealed::ALWAYS_JSON) + "\n"
    }

    /// Whether a file is metadata that ktour wrote, even if it has since been reformatted or cut short.
    pub fn is_own(path: &Path) -> bool {
        #[derive(Deserialize)]
        #[expect(dead_code)]
        struct Marks {
            description: IgnoredAny,
            ktour: IgnoredAny,
            query: IgnoredAny,
        }
        let open = || path.is_file().then(|| File::open(path).ok()).flatten();
        let start = open().map(|file| Input::from_reader("", file.take(1 << 12)).text());
        let start = start.and_then(Result::ok).unwrap_or_default();
        (["\"description\"", "\"ktour\"", " tours of "].iter().all(|part| start.contains(part)))
            || open().is_some_and(|file| {
                serde_json::from_reader::<_, Marks>(BufReader::new(file)).is_ok()
            })
    }

    pub fn check_may_write_beside(tours: &Path) -> Result<()> {
        let path = Self::path_beside(tours);
        let is_in_the_way =
            path.metadata().is_ok_and(|file| file.len() > 0) && !Self::is_own(&path);
        ensure!(
            !is_in_the_way,
            "{} is not ktour's, and would be overwritten: move it, or write to another file",
            path.display()
        );
        Ok(())
    }

    /// Lets `replace` give a file of tours new contents. ktour's own metadata for the old ones goes, but
    /// not a link that leads to it, and comes back if that fails.
    pub fn remove_during(tours: &Path, replace: impl FnOnce() -> Result<()>) -> Result<()> {
        let path = Self::path_beside(tours);
        if !Self::is_own(&path) {
            return replace();
        }
        let old = std::fs::read(&path)?;
        // A file that is mounted cannot be removed, only emptied.
        let removed =
            std::fs::remove_file(resolved(&path)).or_else(|_| File::create(&path).map(drop));
        removed.cannot("remove", &path)?;
        replace().inspect_err(|_| drop(std::fs::write(&path, old)))
    }

    /// Lets `publish` give the tours their name. At no moment do they stand beside the wrong metadata.
    pub fn publish_beside(
        metadata: &impl Serialize,
        tours: &Path,
        publish: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        Self::check_may_write_beside(tours)?;
        let mut output = Output::create(Self::path_beside(tours))?;
        // It may hold the names of a graph, which are as private as its tours.
        output.restrict_to(tours)?;
        let mut buffer = BufWriter::new(&mut output);
        serde_json::to_writer_pretty(&mut buffer, metadata).map_err(std::io::Error::from)?;
        buffer.write_all(b"\n").and_then(|()| buffer.flush())?;
        drop(buffer);
        Self::remove_during(tours, publish).and_then(|()| output.commit())
    }
}

impl Puzzles {
    /// Commits a file of these puzzles, with `FILE.meta.json` beside it to say how they were made.
    pub fn commit(&self, output: Output) -> Result<()> {
        #[derive(Serialize)]
        struct Described<'a> {
            description: String,
            ktour: &'a str,
            version: u32,
            #[serde(flatten)]
            puzzles: &'a Puzzles,
        }
        let Some(path) = output.path().map(Path::to_owned) else { return output.commit() };
        let description = self.to_string();
        let ktour = env!("CARGO_PKG_VERSION");
        let metadata = Described { description, ktour, version: 3, puzzles: self };
        Metadata::publish_beside(&metadata, &path, || output.commit())
    }
}
