//! Reads tours from text: rows of squares, or numbered grids. The first row settles the layout.

use std::io::{BufRead, Read};

use crate::error::{Error, Result, invalid, quoted};
use crate::files::context::ensure;
use crate::{Checker, Query};

use super::cells::{Cell, OFF_BOARD, after_id, cells, read_plain};
use crate::files::input::MAX_TEXT_BYTES;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Rows,
    RowsWithId,
    Grids,
}

pub(super) struct TextRows<'a> {
    query: &'a Query,
    text: Box<dyn BufRead>,
    /// What was read up to a line feed, and how much of it is used up. It may hold lone returns.
    buffer: Vec<u8>,
    used: usize,
    line_start: usize,
    has_returns: bool,
    pub line_number: u64,
    layout: Option<Layout>,
    header: Option<String>,
}

impl<'a> TextRows<'a> {
    pub fn new(text: Box<dyn BufRead>, query: &'a Query) -> Self {
        let buffer = Vec::new();
        Self {
            query,
            text,
            buffer,
            used: 0,
            line_start: 0,
            has_returns: false,
            line_number: 0,
            layout: None,
            header: None,
        }
    }

    /// Reads a tour, and says whether it was written as indices. `None` at the end.
    pub fn next(&mut self, tour: &mut Vec<u32>) -> Result<Option<bool>> {
        while self.advance()? {
            if self.layout == Some(Layout::Rows)
                && read_plain(self.line(), tour)
                && self.header_differs()
            {
                return Ok(Some(true));
            }
            tour.clear();
            let line = String::from_utf8_lossy(self.line()).into_owned();
            if self.is_filler(&line) {
                continue;
            }
            if self.layout.is_none() && self.is_header(&line) {
                self.header = Some(line);
                continue;
            }
            let layout = self.layout.unwrap_or_else(|| self.layout_of(&line));
            self.layout = Some(layout);
            return match layout {
                Layout::Rows => self.read_row(&line, 0, tour),
                Layout::RowsWithId => self.read_row(after_id(&line), 1, tour),
                Layout::Grids => self.read_grid(line, tour).map(|()| false),
            }
            .map(Some);
        }
        let has_header =
            self.header.as_ref().is_some_and(|header| cells(header).count() >= self.steps());
        ensure!(
            self.layout.is_some() || has_header,
            "there are no tours of {} in it",
            self.query.board()
        );
        Ok(None)
    }

    fn steps(&self) -> usize {
        self.query.board().square_count()
    }

    fn line(&self) -> &[u8] {
        &self.buffer[self.line_start..self.used - 1]
    }

    /// Moves on to the next line, or returns `false` at the end.
    fn advance(&mut self) -> Result<bool> {
        if self.used == self.buffer.len() {
            self.buffer.clear();
            self.used = 0;
            if self
                .text
                .by_ref()
                .take(MAX_TEXT_BYTES as u64 + 2)
                .read_until(b'\n', &mut self.buffer)?
                == 0
            {
                return Ok(false);
            }
            self.buffer.pop_if(|last| *last == b'\n');
            self.buffer.pop_if(|last| *last == b'\r');
            ensure!(
                self.buffer.len() <= MAX_TEXT_BYTES,
                "line {} is over the limit of 64 MiB",
                self.line_number + 1
            );
            self.has_returns = self.buffer.contains(&b'\r');
            self.buffer.push(b'\r');
        }
        let rest = &self.buffer[self.used..];
        let length = if self.has_returns {
            rest.iter().take_while(|&&byte| byte != b'\r').count() + 1
        } else {
            rest.len()
        };
        (self.line_start, self.used) = (self.used, self.used + length);
        self.line_number += 1;
        Ok(true)
    }

    fn header_differs(&self) -> bool {
        self.header.as_ref().is_none_or(|header| header.as_bytes() != self.line())
    }

    fn read_cells(&self, line: &str) -> impl Iterator<Item = Cell> {
        cells(line).map(|cell| Cell::read(cell, self.query.board()))
    }

    /// Whether a line is blank, a comment, a row of holes or the header once more.
    fn is_filler(&self, line: &str) -> bool {
        let is_comment = || {
            line.starts_with("```") || (line.trim_start().starts_with('#') && self.is_prose(line))
        };
        let is_all_marks = || self.read_cells(line).all(|cell| cell == Cell::Mark);
        let may_be_grid = self.layout.is_none_or(|layout| layout == Layout::Grids);
        cells(line).next().is_none()
            || is_comment()
            || (may_be_grid && is_all_marks())
            || !self.header_differs()
    }

    /// Whether a line has words, and too few squares to be a tour with a slip in it.
    fn is_prose(&self, line: &str) -> bool {
        let words = self.read_cells(line).filter(|&cell| cell == Cell::Word).count();
        let squares = self.read_cells(line).filter_map(Cell::index).count();
        words > 0 && (2 * squares <= self.steps() || (words >= squares && words > 1))
    }

    /// Whether a line above the tours is a title or names the columns.
    fn is_header(&self, line: &str) -> bool {
        if self.is_prose(line) {
            return true;
        }
        let squares: Vec<u32> = self.read_cells(line).filter_map(Cell::index).collect();
        // Columns named 0, 1, 2 or s1, s2, s3 read as squares, but make no tour.
        let split = |cell| {
            let number = str::trim_start_matches(cell, char::is_alphabetic);
            (&cell[..cell.len() - number.len()], number.parse::<u32>().ok())
        };
        let names: Vec<_> = cells(line).map(split).collect();
        let Some(columns) =
            names.len().checked_sub(self.steps()).filter(|&extra| extra <= 1 && self.steps() > 1)
        else {
            return false;
        };
        let counts_up = names[columns..].array_windows().all(|[a, b]| {
            a.0 == b.0 && a.1.is_some_and(|number| Some(number.wrapping_add(1)) == b.1)
        });
        let is_tour = |shift: u32| {
            let tour: Vec<u32> = squares[squares.len().saturating_sub(self.steps())..]
                .iter()
                .map(|square| square.wrapping_sub(shift))
                .collect();
            Checker::new(
                &Query::new(self.query.board().clone()).with_piece(self.query.piece().clone()),
            )
            .check(&tour)
            .is_ok()
        };
        counts_up && !is_tour(0) && !is_tour(1)
    }

    fn layout_of(&self, line: &str) -> Layout {
        let board = self.query.board();
        let top_row = board.squares().next().map(|square| board.position(square).0);
        let in_top_row =
            board.squares().take_while(|&square| Some(board.position(square).0) == top_row).count();
        let has_header =
            self.header.as_ref().is_some_and(|header| cells(header).count() >= self.steps());
        let fits_top_row = self.grid_numbers(line).is_ok_and(|numbers| numbers.len() == in_top_row);
        // A board of one row looks the same either way, but for the commas.
        let is_grid = fits_top_row && !has_header && cells(line).count() <= board.columns();
        if is_grid && (in_top_row < self.steps() || !line.contains(',')) {
            return Layout::Grids;
        }
        let columns = |line: &str| cells(line).count();
        let header_has_id =
            self.header.as_ref().is_some_and(|header| columns(header) == self.steps() + 1)
                && has_header;
        let has_extra_cell =
            columns(line) > self.steps() && columns(after_id(line)) == self.steps();
        let names_every_cell =
            self.header.as_ref().is_some_and(|header| header.starts_with("step_1,"));
        if (header_has_id || has_extra_cell) && !names_every_cell {
            Layout::RowsWithId
        } else {
            Layout::Rows
        }
    }

    fn read_row(&self, line: &str, skipped: usize, tour: &mut Vec<u32>) -> Result<bool> {
        let mut has_names = false;
        // One step too many is enough for a fault.
        for (column, text) in (skipped + 1..).zip(cells(line)).take(self.steps() + 1) {
            let cell = Cell::read(text, self.query.board());
            let Some(index) = cell.index() else {
                return Err(self.bad_cell(column, text, "an index or a square such as a1"));
            };
            has_names |= matches!(cell, Cell::Named(_));
            tour.push(index);
        }
        Ok(!has_names)
    }

    /// The step numbers in a line of a grid. Marks, 0 and -1 are holes.
    fn grid_numbers(&self, line: &str) -> Result<Vec<u32>> {
        let number = |(column, text): (usize, &str)| match Cell::read(text, self.query.board()) {
            Cell::Number(0) | Cell::Mark => None,
            _ if text.starts_with('-') => None,
            Cell::Number(step) => Some(Ok(step)),
            _ => Some(Err(self.bad_cell(column, text, "a step number"))),
        };
        (1..).zip(cells(line)).filter_map(number).collect()
    }

    /// A step that is on no square is left off the board, so the checker reports it.
    fn read_grid(&mut self, mut line: String, tour: &mut Vec<u32>) -> Result<()> {
        let board = self.query.board();
        let squares: Vec<u32> = board.squares().collect();
        tour.resize(squares.len(), OFF_BOARD);
        for (index, row) in
            squares.chunk_by(|&a, &b| board.position(a).0 == board.position(b).0).enumerate()
        {
            while index > 0 && (line.is_empty() || self.is_filler(&line)) {
                ensure!(
                    self.advance()?,
                    "the grid stops after line {}, short of the {board} board",
                    self.line_number
                );
                line = String::from_utf8_lossy(self.line()).into_owned();
            }
            let numbers = self.grid_numbers(&std::mem::take(&mut line))?;
            if numbers.len() != row.len() {
                let (line, found, wanted) = (self.line_number, numbers.len(), row.len());
                invalid!(
                    "line {line} has {found} step numbers, but that row of the board has {wanted} squares"
                );
            }
            for (&square, step) in row.iter().zip(numbers) {
                tour.get_mut(step as usize - 1).into_iter().for_each(|place| *place = square);
            }
        }
        Ok(())
    }

    fn bad_cell(&self, column: usize, text: &str, wanted: &str) -> Error {
        Error::Invalid(format!(
            "line {}, column {column}: {} is not {wanted}",
            self.line_number,
            quoted(text)
        ))
    }
}
