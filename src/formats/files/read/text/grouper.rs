//! Gathers the cells of sifted lines into one record for each tour.

use std::collections::VecDeque;

use super::lexer::{Line, Token};
use crate::base::error::quoted;
use crate::formats::files::read::record::{Record, Value};
use crate::model::board::Board;

/// Where one tour ends and the next begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Boundary {
    Line,
    /// At a closing bracket: the innermost for 0, the one around that for 1, and so on.
    Bracket(usize),
    /// At an empty line or a title.
    Block,
    /// At a title, or at the end of the line that fills a tour.
    Full,
}

/// What makes a row of a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum GridRows {
    Lines,
    Brackets,
}

pub(super) struct Grouper {
    boundary: Boundary,
    /// `None` for lists of squares, and for grids that are not cut into rows.
    rows: Option<GridRows>,
    is_grid: bool,
    /// The size of a whole tour: in rows if there are such, and otherwise in cells.
    pub full_size: usize,
    /// What a cell should be, in words.
    expected: &'static str,
    most_values: usize,
    current: Option<Record>,
    /// The line and the brackets of the last cell.
    last: (u64, [u32; super::lexer::DEPTHS]),
    pub records: VecDeque<Record>,
}

impl Grouper {
    pub fn new(
        boundary: Boundary,
        rows: Option<GridRows>,
        is_grid: bool,
        full_size: usize,
        board: &Board,
    ) -> Self {
        // What is so long is wrong in any case, and the rest of it need not be kept.
        let most_values = 4 * board.rows() * board.columns() + 16;
        let expected = match (is_grid, board.is_graph()) {
            (true, _) => "a step number",
            (_, true) => "a vertex of the graph",
            _ => "an index or a square such as a1",
        };
        Self {
            boundary,
            rows,
            is_grid,
            full_size,
            expected,
            most_values,
            current: None,
            last: Default::default(),
            records: VecDeque::new(),
        }
    }

    pub fn size_of(&self, record: &Record) -> usize {
        if self.rows.is_some() { record.row_ends.len() } else { record.values.len() }
    }

    pub fn is_between_tours(&self) -> bool {
        self.current.as_ref().is_none_or(|record| {
            self.boundary == Boundary::Line || self.size_of(record) >= self.full_size
        })
    }

    pub fn has_begun_record(&self) -> bool {
        self.current.is_some()
    }

    pub fn end_record(&mut self) {
        self.records.extend(self.current.take());
    }

    pub fn add_blank_line(&mut self) {
        if self.boundary == Boundary::Block {
            self.end_record();
        }
    }

    pub fn add(&mut self, line: &Line, tokens: &[Token]) {
        if tokens.is_empty() {
            self.end_record();
            self.records
                .push_back(Record { lines: Some((line.number, line.number)), ..Record::default() });
        }
        // Beside a tour in brackets, whatever is outside them is an id, a score or the like.
        let is_inside = |token: &Token| matches!(self.boundary, Boundary::Bracket(depth) if token.brackets[depth] != 0);
        let has_bracketed = tokens.iter().any(is_inside);
        let wanted =
            Vec::from_iter(tokens.iter().filter(|token| !has_bracketed || is_inside(token)));
        let mut characters = (0, 0);
        for (column, token) in (1..).zip(wanted) {
            let is_new_line = line.number != self.last.0;
            let is_new_bracket = |depth: usize| {
                token.brackets[depth] != self.last.1[depth]
                    || (token.brackets[depth] == 0 && is_new_line)
            };
            let begins_row =
                if self.rows == Some(GridRows::Brackets) { is_new_bracket(0) } else { is_new_line };
            let begins_record = match self.boundary {
                Boundary::Line => is_new_line,
                Boundary::Bracket(depth) => {
                    is_new_bracket(depth)
                        || (token.value == Value::EmptyList && self.rows.is_none())
                }
                Boundary::Block => false,
                Boundary::Full => is_new_line && self.is_between_tours(),
            };
            if begins_record {
                self.end_record();
            }
            self.last = (line.number, token.brackets);
            let record = self.current.get_or_insert_default();
            record.lines = Some((record.lines.map_or(line.number, |lines| lines.0), line.number));
            if token.value == Value::EmptyList || record.values.len() >= self.most_values {
                continue;
            }
            let is_readable =
                token.value.is_square() || (self.is_grid && token.value != Value::Word);
            if !is_readable && record.complaint.is_none() {
                record.complaint = Some(complaint(line, token, column, self.expected));
            }
            record.values.push(if is_readable { token.value } else { Value::Word });
            if self.rows.is_some() {
                if !begins_row {
                    record.row_ends.pop();
                }
                record.row_ends.push(record.values.len());
                // Counted on from the last token, so that a long line is walked only once.
                let start = characters.1
                    + line.text[characters.0..token.bytes().start].chars().count() as u32;
                characters =
                    (token.bytes().end, start + line.text_of(token).chars().count() as u32);
                record.spans.push((start, characters.1));
            }
        }
    }
}

fn complaint(line: &Line, token: &Token, column: usize, expected: &str) -> String {
    let place = format!("line {}, column {column}", line.number);
    let text = line.text_of(token);
    match text {
        _ if token.value == Value::Blank => format!("{place} is empty"),
        "..." | "…" => {
            format!("{place}: the printout is cut short with '...'. Save the whole array instead")
        }
        _ => format!("{place}: {} is not {expected}", quoted(text)),
    }
}
