//! A graph file as rows of cells. It is cut up afresh each time that it is gone through, and never copied.

use std::borrow::Cow;
use std::collections::HashSet;

use super::lines::{GraphLine, Text, real};
use crate::base::error::Result;
use crate::base::split::{CellSplitter, Separator, unquoted};
use crate::model::board::network::cells;

/// The signs that may set cells apart, those that are rarest in a name first.
const SIGNS: [&str; 3] = ["\t", ";", ","];
/// A table's separator shows in its first lines.
const SAMPLED_LINES: usize = 1000;

#[derive(Clone)]
pub(super) struct TextTable<'a> {
    pub text: Text<'a>,
    /// A header's separator holds for every line. Any other holds for the lines that have it.
    separator: Option<Separator>,
    has_header: bool,
    /// Whether each row is one of Python's tuples or lists.
    are_bracketed: bool,
    /// How many blank columns a spreadsheet has saved on the left.
    margin: usize,
    /// The lines in which a `#` is part of a name.
    pub hashed_lines: HashSet<usize>,
}

/// A line with its cells, less the blank ones at its end. It has at least one.
#[derive(Clone)]
pub(super) struct TableRow<'a> {
    pub line: GraphLine<'a>,
    pub cells: Vec<Cow<'a, str>>,
}

/// Rows that can be gone through again.
pub(super) trait TableRows<'a>: Iterator<Item = TableRow<'a>> + Clone {}

impl<'a, T: Iterator<Item = TableRow<'a>> + Clone> TableRows<'a> for T {}

impl<'a> TextTable<'a> {
    /// Fails at a quote or bracket that is never closed.
    pub fn new(text: Text<'a>, separator_of_header: Option<Separator>) -> Result<Self> {
        let may_be_unclosed = |line: &GraphLine| line.text.contains(['"', '(', '[', '{']);
        for line in text.lines().filter(may_be_unclosed) {
            line.blame(cells(line.text))?;
        }
        let mut table = Self {
            text,
            separator: separator_of_header.or_else(|| usual_separator(text)),
            has_header: separator_of_header.is_some(),
            are_bracketed: false,
            margin: 0,
            hashed_lines: HashSet::new(),
        };
        let are_bracketed = table.rows().all(|row| row.inside_brackets().is_some());
        table.are_bracketed = are_bracketed;
        let indent = |row: TableRow| row.cells.iter().take_while(|cell| cell.is_empty()).count();
        if table.rows().all(|row| indent(row) > 0) {
            table.margin = table.rows().map(indent).min().unwrap_or(0);
        }
        Ok(table)
    }

    pub fn is_separated_by(&self, sign: &'static str) -> bool {
        self.separator == Some(Separator::Signs(sign))
    }

    /// All but comments, rules and rows of blank cells.
    pub fn rows(&self) -> impl TableRows<'a> {
        self.text.lines().filter_map(|line| match self.hashed_lines.contains(&line.number) {
            true => self.row(line, line.text),
            false => self.row(line, before_comment(line.text)),
        })
    }

    /// The lines that would be rows of two cells or more, if a `#` with a word straight after it were a name.
    pub fn hashed_rows(&self) -> impl Iterator<Item = TableRow<'a>> {
        self.text.lines().filter_map(|line| {
            let before = before_comment(line.text);
            let name = line.text[before.len()..].strip_prefix('#')?;
            let has_edge = self.row(line, before).is_some_and(|row| row.cells.len() > 1);
            if has_edge || !name.starts_with(char::is_alphanumeric) {
                return None;
            }
            self.row(line, line.text).filter(|row| row.cells.len() > 1)
        })
    }

    fn row(&self, line: GraphLine<'a>, text: &'a str) -> Option<TableRow<'a>> {
        if is_rule(text) {
            return None;
        }
        let mut cells = match self.separator {
            Some(separator) if self.has_header => cut(text, separator),
            Some(separator) => match cut(text, separator) {
                found if found.len() > 1 => found,
                _ => loosely_cut(text),
            },
            None => loosely_cut(text),
        };
        // Without a header, tabs may only line the names up. A blank corner is kept for the index below it.
        if self.is_separated_by("\t") && !self.has_header && cells.len() > 1 {
            let is_first =
                || self.text.statements().next().is_some_and(|it| it.number == line.number);
            let has_corner = cells[0].is_empty() && cells.len() > 2 && is_first();
            if !has_corner && cells[..2].iter().any(|cell| cell.is_empty()) {
                cells.retain(|cell| !cell.is_empty());
            }
        }
        cells.drain(..self.margin.min(cells.len()));
        let row = TableRow::new(line, cells)?;
        if self.are_bracketed { row.inside_brackets() } else { Some(row) }
    }
}

pub(super) fn cut(text: &str, separator: Separator) -> Vec<Cow<'_, str>> {
    CellSplitter::outside_brackets(text, separator).map(|cell| unquoted(&text[cell])).collect()
}

/// At any of the signs, or else at spaces.
fn loosely_cut(text: &str) -> Vec<Cow<'_, str>> {
    let text = text.trim();
    if text.contains([',', ';', '\t']) {
        let cells = cut(text, Separator::Signs(",;\t"));
        if cells.len() > 1 {
            return cells;
        }
    }
    cut(text, Separator::Spaces)
}

pub(super) fn before_comment(line: &str) -> &str {
    if !line.contains('#') {
        return line;
    }
    CellSplitter::outside_brackets(line, Separator::Comment)
        .next()
        .map_or(line, |before| &line[before])
}

fn is_rule(text: &str) -> bool {
    text.chars().all(|letter| "-=+|: \t".contains(letter))
        && (text.contains("--") || text.contains("=="))
}

/// The sign that is on the most lines, and on more than half. Between equals, one that leaves no
/// other sign inside a name wins.
fn usual_separator(text: Text) -> Option<Separator> {
    let lines = text.statements().take(SAMPLED_LINES).map(|line| before_comment(line.text).trim());
    let lines = Vec::from_iter(lines.filter(|line| line.contains([' ', ',', ';', '\t'])));
    let has_decimal_comma = |line: &&str| {
        let cells = cut(line, Separator::Spaces);
        cells.len() == 3 && real(&cells[2]).is_some() && line.find(',') > line.rfind(' ')
    };
    if lines.iter().any(|line| line.contains(','))
        && lines.iter().all(|line| !line.contains(',') || has_decimal_comma(line))
    {
        return Some(Separator::Spaces);
    }
    let merit = |&sign: &&'static str| {
        let rows = lines.iter().map(|line| cut(line, Separator::Signs(sign)));
        let rows = Vec::from_iter(rows.filter(|cells| cells.len() > 1));
        let mut names = rows.iter().flat_map(|cells| &cells[..2]);
        (rows.len(), !names.any(|name| name.contains([',', ';', '\t'])))
    };
    let best = SIGNS.iter().rev().max_by_key(|sign| merit(sign))?;
    (2 * merit(best).0 > lines.len()).then_some(Separator::Signs(best))
}

impl<'a> TableRow<'a> {
    fn new(line: GraphLine<'a>, mut cells: Vec<Cow<'a, str>>) -> Option<Self> {
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        (!cells.is_empty()).then_some(Self { line, cells })
    }

    /// The cells of one of Python's tuples or lists, if the row is no more than that.
    fn inside_brackets(&self) -> Option<Self> {
        let [only] = &self.cells[..] else { return None };
        let inside = only.strip_prefix(['(', '['])?.strip_suffix([')', ']'])?.replace('\'', "\"");
        let cells = cells(&inside).ok()?.into_iter().map(|cell| cell.into_owned().into());
        Self::new(self.line, cells.collect())
    }

    /// The two ends of an edge, or a lone vertex.
    pub fn ends(&self) -> &[Cow<'a, str>] {
        &self.cells[..self.cells.len().min(2)]
    }

    /// The weights and labels.
    pub fn rest(&self) -> &[Cow<'a, str>] {
        &self.cells[self.ends().len()..]
    }
}
