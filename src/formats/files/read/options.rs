//! What a caller can say about a file of tours.

use std::path::Path;

use super::Layout;
use crate::base::error::Result;
use crate::formats::files::context::ensure;
use crate::formats::files::format::Notation;
use crate::formats::files::metadata::Metadata;
use crate::model::board::Board;

/// How to read a file of tours, where the file alone does not say.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    pub(super) layout: Option<Layout>,
    pub(super) base: Option<u8>,
    /// What the file's format counts from, if it is one that may have indices for a graph's vertices.
    pub(super) index_base: Option<u8>,
    pub(super) wants_every_row: bool,
    pub(super) has_one_per_line: bool,
    pub(super) memory: Option<u64>,
}

impl ReadOptions {
    /// Leaves everything to be worked out from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says what the numbers are.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    /// Says whether indices, rows and columns, or the steps in a grid count from 0 or from 1.
    pub fn base(self, base: u8) -> Self {
        Self { base: Some(base), ..self }
    }

    /// Makes a row that cannot be read a faulty tour, where it would be an error.
    pub fn every_row(self) -> Self {
        Self { wants_every_row: true, ..self }
    }

    /// Makes line k of a text row k, whatever it holds, so that an empty answer is a faulty one.
    /// Only a header of `step_N` on the first line is passed over.
    pub fn one_per_line(self) -> Self {
        Self { has_one_per_line: true, ..self.every_row() }
    }

    /// Keeps what is read ahead within so many bytes, such as [`Run::usable_memory`](crate::Run::usable_memory).
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Numbers may be the names of a graph's vertices or their indices. If ktour wrote indices, its metadata says so.
    pub(super) fn or_recorded(self, file: Option<&Path>, board: &Board) -> Self {
        let is_open = board.is_graph() && self.layout.is_none() && self.base.is_none();
        match file.filter(|_| is_open).map(Metadata::read_beside) {
            Some(Ok(metadata)) if metadata.notation == Notation::Index => {
                let ReadOptions { layout, base, .. } = metadata.read_options();
                Self { layout, base, ..self }
            }
            _ => self,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.base.is_none_or(|base| base <= 1), "`base` must be 0 or 1");
        ensure!(
            self.base.is_none() || self.layout != Some(Layout::Names),
            "`base` does not go with `layout=names`"
        );
        Ok(())
    }
}
