//! `FILE.meta.json`, which says what a file of tours holds.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::Bookmark;
use crate::error::{Error, Result};
use crate::files::context::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::format::{Format, Notation};
use super::read::{Layout, ReadOptions};
use super::sealed::{ALWAYS_JSON, read_json};
use crate::files::output::{Output, resolved};

#[derive(Serialize, Deserialize)]
pub(super) struct Metadata {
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
        let bytes = File::open(&path).map_err(Error::from).and_then(read_json);
        let bytes = bytes.context(|| format!("cannot read {}", path.display()))?;
        serde_json::from_slice(&bytes)
            .map_err(|error| Error::Invalid(format!("{} is damaged: {error}", path.display())))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect(ALWAYS_JSON) + "\n"
    }

    /// Whether a file is metadata that ktour wrote, even if it has since been reformatted or cut short.
    pub fn is_own(path: &Path) -> bool {
        let mut start = Vec::new();
        let is_read = path.is_file()
            && File::open(path).and_then(|file| file.take(1 << 12).read_to_end(&mut start)).is_ok();
        let start = String::from_utf8_lossy(&start);
        is_read
            && ["\"description\"", "\"ktour\"", " tours of "]
                .iter()
                .all(|part| start.contains(part))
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

    /// Removes ktour's own metadata, but not a link that leads to it.
    pub fn remove_beside(tours: &Path) -> Result<()> {
        let path = Self::path_beside(tours);
        if Self::is_own(&path) {
            // A file that is mounted cannot be removed, only emptied.
            let removed =
                std::fs::remove_file(resolved(&path)).or_else(|_| File::create(&path).map(drop));
            removed.context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }

    /// Lets `publish` give the tours their name. At no moment do they stand beside the wrong metadata.
    pub fn publish_beside(&self, tours: &Path, publish: impl FnOnce() -> Result<()>) -> Result<()> {
        Self::check_may_write_beside(tours)?;
        let mut output = Output::create(Self::path_beside(tours))?;
        output.write_all(self.to_json().as_bytes())?;
        Self::remove_beside(tours)?;
        publish().and_then(|()| output.commit())
    }
}
