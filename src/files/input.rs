//! Where data comes from.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;

use super::context::{Context, ensure};
use crate::board::{Board, BoardFile, BoardReader};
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
        let file = File::open(path).cannot("open", path)?;
        Ok(Self { path: path.is_file().then(|| path.to_owned()), ..Self::from_reader(name, file) })
    }

    /// Any stream, such as standard input or bytes in memory.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), stream: Box::new(reader), path: None }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn into_parts(self) -> (String, Box<dyn Read + Send>) {
        (self.name, self.stream)
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl BoardReader {
    /// As [`read`](Self::read), for a board file of up to 64 MiB.
    pub fn read_from(&self, input: Input) -> Result<(Board, String)> {
        let name = input.name.clone();
        self.parse_from(input)?.into_board().context(|| name)
    }

    /// As [`parse`](Self::parse), for a file of up to 64 MiB.
    pub fn parse_from(&self, input: Input) -> Result<BoardFile> {
        let Input { name, stream, .. } = input;
        read_board_text(stream, self.is_graph).and_then(|text| self.parse(&text)).context(|| name)
    }
}

impl Board {
    /// As [`read_graph`](Self::read_graph), for a graph file of up to 64 MiB.
    pub fn read_graph_from(input: Input) -> Result<(Self, String)> {
        BoardReader::new().graph().read_from(input)
    }
}

/// Reads a piece at a time, so that what cannot be a board is refused before much of it is held.
fn read_board_text(stream: impl Read, is_graph: bool) -> Result<String> {
    /// A hundred bytes for each cell of the longest row.
    const LONGEST_LINE: usize = 1 << 20;
    let mut stream = DecodeReaderBytes::new(stream);
    let mut bytes = Vec::new();
    let mut is_nested = false;
    loop {
        let start = bytes.len();
        if stream.by_ref().take(LONGEST_LINE as u64).read_to_end(&mut bytes)? == 0 {
            return Ok(String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()));
        }
        let piece = &bytes[start..];
        ensure!(bytes.len() <= MAX_TEXT_BYTES, "it is over the limit of 64 MiB for a board file");
        // A title may have a few bytes that are no text.
        let strays: usize = piece.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
        ensure!(strays < 1 << 12, "it is not UTF-8 text: save the file as UTF-8");
        is_nested |= piece.contains(&b'[');
        let ends_row = |byte: &u8| b"\n\r".contains(byte) || (is_nested && *byte == b']');
        ensure!(
            is_graph || piece.len() < LONGEST_LINE || piece.iter().any(ends_row),
            "a row is over the limit of 1 MiB, in a board file of up to 64 MiB"
        );
    }
}
