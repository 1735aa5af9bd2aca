//! Finds a grid in text, for boards, tours and a model's answers alike.
//!
//! `lines` tells words from rules and cells. `labels` takes the numbers and letters off the edges, `frames` makes
//! one line of each drawn row, and `cut` cuts the lines into `cells`. A board file has one grid of any size
//! (`whole_file`), which may also be a `nested` list. Among tours, the size is known, and says where each grid ends.

mod cells;
mod cut;
mod frames;
mod labels;
mod lines;
mod nested;
#[cfg(feature = "files")]
mod sized;
mod whole_file;

pub(super) use self::cells::{Cell, clue, is_mark, normalised, shown};
#[cfg(feature = "files")]
pub(crate) use self::sized::{FoundGrid, GridFinder};
pub(super) use self::whole_file::only_grid;

pub(super) struct GridRow {
    pub line: usize,
    /// `None` is a gap, which is always a hole.
    pub cells: Vec<Option<Cell>>,
}

#[derive(Default)]
pub(super) struct Grid {
    /// From the top, or from the highest rank if the ranks are labelled.
    pub rows: Vec<GridRow>,
    pub skipped_lines: usize,
    pub warning: Option<&'static str>,
    /// Whether separators alone mark its blank cells, as in what a spreadsheet saves.
    pub may_be_padded: bool,
    pub has_labels: bool,
    pub has_column_labels: bool,
    /// Whether each character is a cell.
    pub is_compact: bool,
}

impl Grid {
    pub fn columns(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    /// A separator at the end of each row makes a blank column, which a known width shows to be none.
    fn drop_blanks_past(&mut self, columns: usize) {
        for row in &mut self.rows {
            while row.cells.len() > columns && row.cells.pop_if(|last| is_blank(last)).is_some() {}
        }
    }
}

pub(super) fn is_blank(cell: &Option<Cell>) -> bool {
    cell.as_ref().is_none_or(|cell| cell.text.is_empty())
}

/// What a grid is known to be, by its board or by a size line.
struct GridShape {
    rows: usize,
    columns: usize,
    /// For each row of a known board, how many squares it has.
    squares: Vec<usize>,
}

impl GridShape {
    fn is_that_of(&self, grid: &Grid) -> bool {
        let has_cells_for =
            |(row, &squares): (&GridRow, &usize)| row.cells.iter().flatten().count() >= squares;
        let is_wide_enough = match self.squares.is_empty() {
            true => grid.columns() == self.columns,
            false => grid.rows.iter().zip(&self.squares).all(has_cells_for),
        };
        grid.rows.len() == self.rows && grid.columns() <= self.columns && is_wide_enough
    }
}
