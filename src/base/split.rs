//! Cuts a line into cells, for boards, graphs and tours alike.
//!
//! A double quote at the start of a cell or word keeps all up to the next one together, and two
//! quotes in a row stand for one.

use std::borrow::Cow;
use std::ops::Range;

/// What sets cells apart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Separator {
    /// Each of these signs. Two in a row have an empty cell between them.
    Signs(&'static str),
    /// Any run of white space.
    Spaces,
    /// A `#` that begins a word. The first cell is then the line without its comment.
    Comment,
}

/// Where each cell of a line is, with its quotes.
#[derive(Clone)]
pub(crate) struct CellSplitter<'a> {
    line: &'a str,
    separator: Separator,
    keeps_brackets_whole: bool,
    next_start: Option<usize>,
    /// What the cell that was given last has opened, and not closed.
    pub unclosed: Option<&'static str>,
}

impl<'a> CellSplitter<'a> {
    pub fn new(line: &'a str, separator: Separator) -> Self {
        Self { line, separator, keeps_brackets_whole: false, next_start: Some(0), unclosed: None }
    }

    /// Makes one cell of `(0, 1)` or `{'weight': 2}`.
    pub fn outside_brackets(line: &'a str, separator: Separator) -> Self {
        Self { keeps_brackets_whole: true, ..Self::new(line, separator) }
    }

    fn next_even_if_empty(&mut self) -> Option<Range<usize>> {
        let start = self.next_start.take()?;
        let mut letters = self.line[start..].char_indices().peekable();
        let mut previous = ' ';
        let mut depth = 0_usize;
        let mut is_quoted = false;
        while let Some((at, letter)) = letters.next() {
            let separates = match self.separator {
                Separator::Signs(signs) => signs.chars().any(|sign| sign == letter),
                Separator::Spaces => letter.is_whitespace(),
                Separator::Comment => letter == '#' && previous.is_whitespace(),
            };
            match letter {
                '"' if is_quoted => is_quoted = letters.next_if(|next| next.1 == '"').is_some(),
                _ if is_quoted => {}
                '"' => is_quoted = previous.is_whitespace() || ",;|([{".contains(previous),
                '(' | '[' | '{' if self.keeps_brackets_whole => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                _ if separates && depth == 0 => {
                    self.next_start = Some(start + at + letter.len_utf8());
                    return Some(start..start + at);
                }
                _ => {}
            }
            previous = letter;
        }
        self.unclosed = if is_quoted { Some("quote") } else { (depth > 0).then_some("bracket") };
        Some(start..self.line.len())
    }
}

impl Iterator for CellSplitter<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let keeps_empty = self.separator != Separator::Spaces;
        std::iter::from_fn(|| self.next_even_if_empty())
            .find(|cell| keeps_empty || !cell.is_empty())
    }
}

/// What a cell says, without the spaces and quotes round it.
pub(crate) fn unquoted(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim();
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if inside.contains('"') => inside.trim().replace("\"\"", "\"").into(),
        inside => inside.map_or(cell, str::trim).into(),
    }
}
