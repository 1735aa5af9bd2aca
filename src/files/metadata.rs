//! `FILE.meta.json`, which says what a file of tours holds.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::Bookmark;
use crate::error::{Error, Result};
use crate::files::context::Context;
use serde::{Deserialize, Serialize};

use super::format::{Format, Notation};
use super::read::{Layout, ReadOptions};
use super::sealed::ALWAYS_JSON;
use crate::files::output::Output;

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
        let bytes = std::fs::read(&path).context(|| format!("cannot read {}", path.display()))?;
        serde_json::from_slice(&bytes)
            .map_err(|error| Error::Invalid(format!("{} is damaged: {error}", path.display())))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect(ALWAYS_JSON) + "\n"
    }

    /// Lets `publish` give the tours their name. At no moment do they stand beside the wrong metadata.
    pub fn publish_beside(&self, tours: &Path, publish: impl FnOnce() -> Result<()>) -> Result<()> {
        let path = Self::path_beside(tours);
        let mut output = Output::create(&path)?;
        output.write_all(self.to_json().as_bytes())?;
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).context(|| path.display())
            }
            _ => publish().and_then(|()| output.commit()),
        }
    }
}
