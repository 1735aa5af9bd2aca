//! A line that names the columns of a table, and which of them hold steps.

use std::ops::Range;

use crate::base::split::{CellSplitter, Separator};
use crate::formats::files::read::columns::step_columns;

#[derive(Clone)]
pub(super) struct Header {
    pub text: String,
    separator: Separator,
    width: usize,
    /// The column of each step.
    steps: Vec<usize>,
    /// Whether the columns are called `step_N`, so that they cannot be meant as anything else.
    pub names_steps: bool,
    /// Whether the steps are simply all the cells of a row, in order.
    pub is_plain: bool,
}

impl Header {
    pub fn of(text: &str, steps: usize) -> Option<Self> {
        let commonest =
            [",", ";", "\t", "|"].into_iter().max_by_key(|&sign| text.matches(sign).count());
        let separator = commonest
            .filter(|&sign| text.contains(sign))
            .map_or(Separator::Spaces, Separator::Signs);
        let names = Vec::from_iter(CellSplitter::new(text, separator).map(|field| &text[field]));
        let (steps, names_steps) = step_columns(&names, steps)?;
        let is_plain = steps.iter().copied().eq(0..names.len());
        Some(Self {
            text: text.to_owned(),
            separator,
            width: names.len(),
            steps,
            names_steps,
            is_plain,
        })
    }

    pub fn steps(&self) -> usize {
        self.steps.len()
    }

    /// Where the cell of each step is in a row. Cells that the header has no name for come last,
    /// so that they make the tour too long.
    pub fn cells_of(&self, row: &str) -> Vec<Range<usize>> {
        let fields = Vec::from_iter(CellSplitter::new(row, self.separator));
        // A printed table has an index, but no name for it.
        let fields = &fields
            [usize::from(self.separator == Separator::Spaces && fields.len() == self.width + 1)..];
        let unnamed =
            fields.iter().skip(self.width).filter(|field| !row[(*field).clone()].trim().is_empty());
        self.steps.iter().map_while(|&column| fields.get(column)).chain(unnamed).cloned().collect()
    }
}
