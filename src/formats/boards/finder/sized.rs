//! Finds the grids of a known board among other lines, and writes each as plain rows.

use std::collections::VecDeque;

use super::labels::{self, ColumnLabels, Surroundings};
use super::lines::{GridLine, LineKind};
use super::{Grid, GridShape, clue, is_mark};
use crate::base::text::number;
use crate::model::board::Board;

/// The most lines that one row takes, with tall cells, a rule and an empty line.
const MOST_LINES_PER_ROW: usize = 8;
/// Those that label the columns above and below, and a number that is the grid's title.
const MOST_LINES_BESIDE: usize = 3;
const MOST_BYTES_PER_CELL: usize = 32;
/// A text with so many blocks in a row that are no grids is a list, and is looked through no further.
const MOST_MISSES: usize = 100;

/// A line for the reader of tours, with its number.
pub(crate) enum FoundGrid {
    /// As it was written, or a row of a grid with spaces between its cells and `.` for a hole.
    Text(usize, String),
    /// A number alone above a grid.
    Title(usize, String),
}

/// Is given the lines of a text in turn, and holds them back until it knows whether they are a grid.
pub(crate) struct GridFinder {
    shape: GridShape,
    waiting: VecDeque<(usize, String, LineKind)>,
    /// How many of those have cells, and how many are rules.
    cell_lines: usize,
    rules: usize,
    /// After lines that were no grid, there is none before the next empty line or title.
    is_passing: bool,
    misses: usize,
    pub found: VecDeque<FoundGrid>,
    /// Whether any grid had labels, and so names its squares as a chessboard does.
    pub has_seen_labels: bool,
}

impl GridFinder {
    /// `None` for a board whose grid is just a line, or a number on each line.
    pub fn new(board: &Board) -> Option<Self> {
        if !board.is_drawable() || board.rows() < 2 || board.columns() < 2 {
            return None;
        }
        let mut squares = vec![0; board.rows()];
        board.squares().for_each(|square| squares[board.position(square).0] += 1);
        Some(Self {
            shape: GridShape { rows: board.rows(), columns: board.columns(), squares },
            waiting: VecDeque::new(),
            cell_lines: 0,
            rules: 0,
            is_passing: false,
            misses: 0,
            found: VecDeque::new(),
            has_seen_labels: false,
        })
    }

    pub fn push(&mut self, number: usize, text: String) {
        let is_too_long = text.len() > MOST_BYTES_PER_CELL * (self.shape.columns + 2);
        let kind = match is_too_long || self.misses == MOST_MISSES {
            true => LineKind::Words,
            false => GridLine::new(number, &text, &|_| false).kind,
        };
        let is_gap = matches!(kind, LineKind::Empty | LineKind::Words);
        self.is_passing &= !is_gap;
        if self.is_passing || (is_gap && self.waiting.is_empty()) {
            return self.found.push_back(FoundGrid::Text(number, text));
        }
        self.cell_lines += usize::from(kind == LineKind::Cells);
        self.rules += usize::from(kind == LineKind::Rule);
        self.waiting.push_back((number, text, kind));
        let rows = self.shape.rows;
        let is_full = match self.rules {
            0 => self.cell_lines > rows + MOST_LINES_BESIDE,
            rules => rules > rows + 3 && self.cell_lines > rows + MOST_LINES_BESIDE,
        };
        if kind == LineKind::Words {
            self.finish();
        } else if is_full || self.waiting.len() > MOST_LINES_PER_ROW * (rows + MOST_LINES_BESIDE) {
            self.take_grid_or_pass();
            self.is_passing = self.waiting.is_empty() && self.misses > 0 && !is_gap;
        } else if kind == LineKind::Empty {
            self.take_plain_grid();
        }
    }

    /// Lets go of all that waits.
    pub fn finish(&mut self) {
        while !self.waiting.is_empty() {
            self.take_grid_or_pass();
        }
    }

    fn take_grid_or_pass(&mut self) {
        if self.take_plain_grid() || self.take_grid() {
            self.misses = 0;
        } else {
            self.misses =
                MOST_MISSES.min(self.misses + usize::from(self.cell_lines >= self.shape.rows));
            let gap = self.waiting.iter().position(|line| line.2 == LineKind::Empty);
            self.pass(gap.unwrap_or(self.waiting.len()));
        }
        let gaps = self
            .waiting
            .iter()
            .take_while(|line| matches!(line.2, LineKind::Empty | LineKind::Words));
        self.pass(gaps.count());
    }

    fn take(&mut self, lines: usize) -> Vec<(usize, String, LineKind)> {
        let taken = Vec::from_iter(self.waiting.drain(..lines));
        self.cell_lines -= taken.iter().filter(|line| line.2 == LineKind::Cells).count();
        self.rules -= taken.iter().filter(|line| line.2 == LineKind::Rule).count();
        taken
    }

    fn pass(&mut self, lines: usize) {
        for (number, text, _) in self.take(lines) {
            self.found.push_back(FoundGrid::Text(number, text));
        }
    }

    /// Takes a grid off the start of what waits, if one is there.
    fn take_grid(&mut self) -> bool {
        if self.cell_lines < self.shape.rows {
            return false;
        }
        let lines =
            self.waiting.iter().map(|(number, text, _)| GridLine::new(*number, text, &|_| false));
        let lines = Vec::from_iter(
            lines.take(self.waiting.iter().take_while(|line| line.2 != LineKind::Words).count()),
        );
        let ends_block =
            |length: usize| lines.get(length).is_none_or(|line| line.kind == LineKind::Empty);
        let mut titles = 0;
        let mut found = self.grid_at(&lines);
        if !found.as_ref().is_some_and(|(grid, length)| ends_block(*length) && !grid.has_labels)
            && lines.len() > 1
            && self.is_title(&lines[0].text)
            && let Some(below) = self
                .grid_at(&lines[1..])
                .filter(|(_, length)| found.is_none() || ends_block(1 + length))
        {
            titles = 1;
            found = Some(below);
        }
        let Some((grid, length)) = found else { return false };
        for (number, text, _) in self.take(titles) {
            self.found.push_back(FoundGrid::Title(number, text));
        }
        self.write(&grid, length);
        true
    }

    /// A number alone, or the size of the board.
    fn is_title(&self, text: &str) -> bool {
        let words = text
            .split(['#', ':', '.', ' ', ',', ';', '\t', 'x', '×'])
            .filter(|word| !word.is_empty());
        let numbers: Option<Vec<usize>> = words.map(number).collect();
        let has_wide_rows = self.shape.squares.iter().any(|&squares| squares > 1);
        numbers.is_some_and(|numbers| {
            has_wide_rows
                && (numbers.len() == 1 || numbers == [self.shape.rows, self.shape.columns])
        })
    }

    /// Most grids are just rows of numbers and dots, with an empty line below or nothing.
    fn take_plain_grid(&mut self) -> bool {
        let GridShape { rows, columns, .. } = self.shape;
        let is_plain = |(_, text, _): &(usize, String, LineKind)| {
            text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'.'))
                && text.split_ascii_whitespace().count() == columns
        };
        let is_grid = self.cell_lines == rows
            && self.rules == 0
            && self.waiting.iter().take(rows).all(is_plain);
        if is_grid {
            self.pass(self.waiting.len());
        }
        is_grid
    }

    /// The grid with which `lines` begin, and how many of them it takes. The longest that fits is the one.
    fn grid_at(&self, lines: &[GridLine]) -> Option<(Grid, usize)> {
        let rows = self.shape.rows;
        let after = |kind: LineKind, counts: std::ops::RangeInclusive<usize>| {
            let ends =
                (1..).zip(lines).filter(move |(_, line)| line.kind == kind).map(|(end, _)| end);
            ends.take(*counts.end()).skip(counts.start() - 1)
        };
        let after_rules = after(LineKind::Rule, rows..=rows + 3).flat_map(|end| [end, end + 1]);
        let ends = after(LineKind::Cells, rows..=rows + 2).chain(after_rules).chain([lines.len()]);
        let with_rule = |end: usize| {
            end + usize::from(lines.get(end).is_some_and(|line| line.kind == LineKind::Rule))
        };
        let mut ends = Vec::from_iter(ends.map(|end| with_rule(end).min(lines.len())));
        ends.sort_unstable();
        ends.dedup();
        let up_to = |end: usize, may_be_followed: bool| {
            let next = lines[end..].iter().find(|line| line.kind != LineKind::Empty);
            let is_followed =
                may_be_followed && next.is_some_and(|line| ColumnLabels::of(&line.text).is_empty());
            let own = Vec::from_iter(
                lines[..end].iter().filter(|line| line.kind != LineKind::Empty).cloned(),
            );
            let setting =
                Surroundings { shape: Some(&self.shape), is_followed, has_bar_for_mark: false };
            let grid = labels::grid(&own, setting).ok()?;
            let end = lines[..end].iter().rposition(|line| line.kind != LineKind::Empty)? + 1;
            (self.shape.is_that_of(&grid) && self.has_only_steps(&grid)).then_some((grid, end))
        };
        let block = lines
            .iter()
            .position(|line| line.kind == LineKind::Empty)
            .and_then(|end| up_to(end, false));
        // The labels of the columns may still come, after the empty line.
        let is_whole = |(grid, _): &(Grid, usize)| grid.has_column_labels || !grid.has_labels;
        block.filter(is_whole).or_else(|| ends.into_iter().rev().find_map(|end| up_to(end, true)))
    }

    /// A character is a step only where every step is one digit.
    fn has_only_steps(&self, grid: &Grid) -> bool {
        let is_name =
            |text: &str| grid.is_compact && text != "x" && text.contains(char::is_alphabetic);
        let is_sign = |text: &str| {
            is_mark(text)
                && !is_name(text)
                && !text.contains(['[', ']', '(', ')', '{', '}', '>', '→'])
        };
        let mut cells = grid.rows.iter().flat_map(|row| &row.cells).flatten();
        cells.all(|cell| clue(&cell.text).is_some() || is_sign(&cell.text))
            && (!grid.is_compact || self.shape.squares.iter().sum::<usize>() < 10)
    }

    fn write(&mut self, grid: &Grid, length: usize) {
        let taken = self.take(length);
        let has_brackets = taken.iter().any(|line| line.1.contains(['[', '<', '&', '*']));
        let is_as_written =
            taken.len() == grid.rows.len() && !(grid.has_labels || grid.is_compact || has_brackets);
        if is_as_written {
            return self
                .found
                .extend(taken.into_iter().map(|(number, text, _)| FoundGrid::Text(number, text)));
        }
        self.has_seen_labels |= grid.has_labels;
        // If gaps leave whole columns out, the steps are in order, but not in their places.
        let has_places = grid.columns() == self.shape.columns;
        let mut numbers = Vec::from_iter(grid.rows.iter().map(|row| row.line));
        numbers.sort_unstable();
        for (row, number) in grid.rows.iter().zip(numbers) {
            let steps =
                row.cells.iter().filter(|cell| has_places || cell.is_some()).map(
                    |cell| match cell {
                        Some(cell) if cell.text.ends_with(|last: char| last.is_ascii_digit()) => {
                            &*cell.text
                        }
                        _ => ".",
                    },
                );
            self.found.push_back(FoundGrid::Text(number, Vec::from_iter(steps).join(" ")));
        }
        self.found.extend(taken.last().map(|line| FoundGrid::Text(line.0, String::new())));
    }
}
