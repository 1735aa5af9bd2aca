//! `FILE.meta.json`, which says what a file of tours holds.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ktour::Bookmark;
use serde::{Deserialize, Serialize};

use super::encoding::{Encoding, Format, Notation};
use crate::cli::output::Output;

#[derive(Serialize, Deserialize)]
pub struct Metadata {
    description: String,
    ktour: String,
    format: Format,
    pub notation: Notation,
    #[serde(flatten)]
    pub bookmark: Bookmark,
}

impl Metadata {
    pub fn new(bookmark: &Bookmark, encoding: &Encoding) -> Self {
        Self {
            description: bookmark.to_string(),
            ktour: env!("CARGO_PKG_VERSION").to_owned(),
            format: encoding.format,
            notation: encoding.notation,
            bookmark: bookmark.clone(),
        }
    }

    pub fn path_beside(tours: &Path) -> PathBuf {
        tours.with_added_extension("meta.json")
    }

    pub fn read_beside(tours: &Path) -> Result<Self> {
        let path = Self::path_beside(tours);
        let bytes =
            std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged", path.display()))
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// Lets `publish` give the tours their name. At no moment do they stand beside the wrong metadata.
    pub fn publish_beside(&self, tours: &Path, publish: impl FnOnce() -> Result<()>) -> Result<()> {
        let path = Self::path_beside(tours);
        let mut output = Output::open(Some(&path), [])?;
        output.write_all(self.to_json()?.as_bytes())?;
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).context(path.display().to_string())
            }
            _ => publish().and_then(|()| output.commit()),
        }
    }
}
