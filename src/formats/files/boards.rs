//! Reads a board or graph from a file, with the rules that ktour recorded beside it.

use super::context::Context;
use super::input::Input;
use super::recorded::Recorded;
use crate::base::error::Result;
use crate::formats::boards::{BoardFile, BoardReader};

impl BoardReader {
    /// As [`parse`](Self::parse), for a file of up to 64 MiB, which may be compressed. A puzzle that ktour wrote
    /// has the piece, walls and other rules of its metadata.
    pub fn parse_from(&self, input: Input) -> Result<BoardFile> {
        let name = input.name.clone();
        let path = input.path.clone();
        let mut file = input.text().and_then(|text| self.parse(&text)).context(|| name)?;
        if let Some(path) = path
            && let Some(recorded) = Recorded::of(&path, &file.board)?
        {
            recorded.apply_to_board(&mut file);
        }
        Ok(file)
    }
}
