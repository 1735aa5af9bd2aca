//! Where data comes from.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::context::{Context, ensure};
use crate::board::{Board, BoardReader};
use crate::error::Result;

/// The limit for a board file, and for a line of a file of tours.
pub(super) const MAX_TEXT_BYTES: usize = 64 << 20;

/// A file or stream to read, with a name for messages.
pub struct Input {
    pub(super) name: String,
    pub(super) stream: Box<dyn Read + Send>,
    /// Set for an ordinary file, which can be read again or out of order.
    pub(super) path: Option<PathBuf>,
}

impl Input {
    /// A file, device or named pipe.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        ensure!(!path.is_dir(), "{name} is a folder, not a file");
        let file = File::open(path).context(|| format!("cannot open {name}"))?;
        Ok(Self { path: path.is_file().then(|| path.to_owned()), ..Self::from_reader(name, file) })
    }

    /// Any stream, such as standard input or bytes in memory.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), stream: Box::new(reader), path: None }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl BoardReader {
    /// As [`read`](Self::read), for a board file of up to 64 MiB.
    pub fn read_from(&self, input: Input) -> Result<(Board, String)> {
        let (Input { name, stream, .. }, mut bytes) = (input, Vec::new());
        stream.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).context(|| &name)?;
        ensure!(
            bytes.len() <= MAX_TEXT_BYTES,
            "{name} is over the limit of 64 MiB for a board file"
        );
        self.read(&encoding_rs::UTF_8.decode(&bytes).0).context(|| &name)
    }
}
