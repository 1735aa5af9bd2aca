//! The lines of a graph file, and the errors that quote them.

use std::fmt::Display;

use crate::base::error::{Error, Result, quoted};
use crate::base::text::{number, numbered_lines};
use crate::model::board::network::MAX_VERTICES;

/// A file, and what the user has said about it.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub whole: &'a str,
    /// If so, it is read as it stands, and need not plainly be in that format.
    pub is_format_named: bool,
    pub ignores_direction: bool,
}

#[derive(Clone, Copy)]
pub(super) struct GraphLine<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Text<'a> {
    /// All but empty lines and Markdown's fences.
    pub fn lines(self) -> impl Iterator<Item = GraphLine<'a>> + Clone {
        numbered_lines(self.whole)
            .filter(|(_, text)| !text.trim().is_empty() && !is_fence(text))
            .map(|(number, text)| GraphLine { number, text })
    }

    /// The lines that are no comments.
    pub fn statements(self) -> impl Iterator<Item = GraphLine<'a>> + Clone {
        self.lines().filter(|line| !line.text.trim_start().starts_with('#'))
    }

    /// An error at this byte.
    pub fn error_at(self, byte: usize, problem: impl Display) -> Error {
        let line = 1 + self.whole.bytes().take(byte).filter(|&byte| byte == b'\n').count();
        Error::Invalid(format!("line {line}: {problem}"))
    }
}

/// A graph of 33 vertices in graph6 can begin with backticks too, but is longer.
pub(super) fn is_fence(line: &str) -> bool {
    line.starts_with("```") && line.len() < 80
}

impl<'a> GraphLine<'a> {
    pub fn error(self, problem: impl Display) -> Error {
        Error::Invalid(format!("line {}: {problem}", self.number))
    }

    pub fn blame<T>(self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| self.error(error))
    }

    /// An error that goes on from the text of the line, as in "is no edge".
    pub fn quote(self, problem: impl Display) -> Error {
        self.error(format_args!("{} {problem}", quoted(self.text.trim())))
    }

    /// As [`quote`](Self::quote), where it is not known what format the file has.
    pub fn doubt(self, problem: impl Display) -> Error {
        self.quote(format_args!(
            "{problem}.\nktour reads edge lists, lists of neighbours, adjacency matrices, DIMACS, TSPLIB, \
             graph6, sparse6, Matrix Market, GraphML and networkx's JSON. Say which this is with \
             `graph_format`; `graph_format=edges` takes the first two cells of each line for an edge"
        ))
    }

    /// For formats of keywords and numbers.
    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        let separates = |letter: char| letter.is_whitespace() || matches!(letter, ':' | ',' | ';');
        self.text.split(separates).filter(|word| !word.is_empty())
    }

    pub fn first_word(self) -> String {
        self.words().next().unwrap_or_default().to_lowercase()
    }

    /// The number of vertices that a word of this line declares.
    pub fn vertex_count(self, word: &str) -> Result<usize> {
        number(word).filter(|count| (1..=MAX_VERTICES).contains(count)).ok_or_else(|| {
            let word = quoted(word);
            self.error(format_args!("{word} is not a number of vertices from 1 to {MAX_VERTICES}"))
        })
    }

    /// The index of a vertex that a word of this line counts from 1.
    pub fn vertex(self, word: &str, vertices: usize) -> Result<u32> {
        match number(word).filter(|vertex| (1..=vertices).contains(vertex)) {
            Some(vertex) => Ok(vertex as u32 - 1),
            None if vertices == 0 => Err(self.error("an edge comes before the number of vertices")),
            None => {
                Err(self.error(format!("{} is not a vertex from 1 to {vertices}", quoted(word))))
            }
        }
    }
}

pub(super) fn is_integer(cell: &str) -> bool {
    cell.parse::<i128>().is_ok()
}

/// Any finite number, with a decimal point or comma.
pub(super) fn real(cell: &str) -> Option<f64> {
    cell.parse()
        .or_else(|_| cell.replacen(',', ".", 1).parse())
        .ok()
        .filter(|real: &f64| real.is_finite())
}
