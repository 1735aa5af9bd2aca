//! Reasons to doubt that a file is an edge list.
//!
//! Almost any text can be read as one, and then has no tour. None of these rules changes how a
//! file is read: each can only refuse it.

use std::collections::{HashMap, HashSet};

use super::lines::{Line, Row, Rows, Text, is_integer, real};
use super::named::NamedGraph;
use crate::error::{Result, quoted};
use crate::text::number;

/// What the columns of an edge list are often called, without any number.
const COLUMN_WORDS: &str = "source target from to src dst dest destination origin start end head \
    tail node nodes vertex vertices edge edges id name parent child u v i j";
const LAST_WORDS: [&str; 3] = ["-1", "end", "eof"];
const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!"];
const MAY_BE_NO_EDGE: &str =
    "may be a title, a header or a last line, and no edge: if so, put # before it";
/// So many numbers in each row are seldom an edge and its weights.
const LEAST_WIDE: usize = 6;

/// The rows of a file, and the graph that they make if they are edges.
pub(super) struct Table<'a, R> {
    pub rows: R,
    graph: &'a NamedGraph,
    /// For each vertex, in how many rows it is one of the first two cells.
    mentions: Vec<u32>,
    /// The fewest and the most cells in a row that is more than a lone vertex.
    widths: (usize, usize),
    len: usize,
}

type Doubt<'a> = Option<(Line<'a>, String)>;

pub(super) fn check<'a>(table: &Table<impl Rows<'a>>, has_heading: bool) -> Result<()> {
    let doubt = (table.has_no_edge())
        .or_else(|| table.has_unequal_rows())
        .or_else(|| table.has_vertices_in_third_column())
        .or_else(|| table.has_wide_rows())
        .or_else(|| table.has_rows_of_neighbours())
        .or_else(|| table.has_index())
        .or_else(|| table.has_names_that_are_syntax())
        .or_else(|| table.has_stray_row(has_heading));
    doubt.map_or(Ok(()), |(line, problem)| Err(line.doubt(problem)))
}

/// A header says that the rows are edges, but a row of units or totals may stand among them.
pub(super) fn check_under_header<'a>(table: &Table<impl Rows<'a>>) -> Result<()> {
    let is_all_words =
        |row: &Row| row.ends().len() > 1 && !row.ends().iter().any(|name| is_integer(name));
    let stray = table.has_numbers_for_names().then(|| table.rows.clone().find(is_all_words));
    stray.flatten().map_or(Ok(()), |row| Err(row.line.doubt(MAY_BE_NO_EDGE)))
}

/// Such a line would pass for a comment, and its edge be lost.
pub(super) fn check_has_no_error_cell(text: Text) -> Result<()> {
    let is_error = |line: &Line| {
        SPREADSHEET_ERRORS.iter().any(|error| line.text.trim_start().starts_with(error))
    };
    text.lines()
        .find(is_error)
        .map_or(Ok(()), |line| Err(line.doubt("begins with an error of a spreadsheet")))
}

impl<'a, 'g, R: Rows<'a>> Table<'g, R> {
    pub fn new(rows: R, graph: &'g NamedGraph) -> Self {
        let mut mentions = vec![0; graph.names.len()];
        let mut widths = (usize::MAX, 0);
        let mut len = 0;
        for row in rows.clone() {
            let is_loop = row.cells.get(1) == row.cells.first();
            for vertex in
                row.ends().iter().skip(usize::from(is_loop)).filter_map(|name| graph.find(name))
            {
                mentions[vertex as usize] += 1;
            }
            if row.cells.len() > 1 {
                widths = (widths.0.min(row.cells.len()), widths.1.max(row.cells.len()));
            }
            len += 1;
        }
        Self { rows, graph, mentions, widths, len }
    }

    fn mentions(&self, name: &str) -> u32 {
        self.graph.find(name).map_or(0, |vertex| self.mentions[vertex as usize])
    }

    fn is_vertex(&self, name: &str) -> bool {
        self.graph.find(name).is_some()
    }

    /// Whether the names of a row are on no other.
    pub fn is_apart(&self, row: &Row) -> bool {
        row.ends().iter().all(|name| self.mentions(name) == 1)
    }

    /// The rows, if any has a cell past its two ends.
    fn long_rows(&self) -> Option<R> {
        (self.widths.1 > 2).then(|| self.rows.clone())
    }

    /// One short name is a graph of one vertex. A longer one may be graph6 that is cut off.
    fn has_no_edge(&self) -> Doubt<'a> {
        let first = self.rows.clone().next().filter(|_| self.graph.edges.is_empty())?;
        let name = &first.cells[0];
        let is_plain = name.chars().all(char::is_alphanumeric)
            && number(name).map_or(
                name.len() == 1 || (name.len() < 20 && !name.starts_with(char::is_uppercase)),
                |number| number < 2,
            );
        (self.len > 1 || !is_plain)
            .then(|| (first.line, "is no edge of two names, and nor is any other line".to_owned()))
    }

    fn has_unequal_rows(&self) -> Doubt<'a> {
        let mut rows = self.long_rows().filter(|_| self.widths.0 != self.widths.1)?;
        let are_numbers = |row: &Row| row.cells.iter().all(|cell| real(cell).is_some());
        let shortest_of_numbers = rows
            .clone()
            .filter(|row| row.cells.len() > 1 && are_numbers(row))
            .map(|row| row.cells.len())
            .min();
        let row = rows.find(|row| {
            let beyond = row.cells.get(self.widths.0..).unwrap_or_default();
            (are_numbers(row)
                && shortest_of_numbers.is_some_and(|shortest| row.cells.len() > shortest))
                || beyond.iter().any(|cell| self.is_vertex(cell))
        })?;
        Some((
            row.line,
            "is longer than other rows, and looks like a list of neighbours".to_owned(),
        ))
    }

    /// As in `a knows b`, `1 to 2` or `e 1 2`.
    fn has_vertices_in_third_column(&self) -> Doubt<'a> {
        let rows = self.long_rows()?.filter(|row| row.cells.len() > 2);
        let first = rows.clone().next()?;
        let is_number = |cell: &str| real(cell).is_some();
        let names_vertex = |row: &Row| self.is_vertex(&row.cells[2]);
        let is_beside_constant = |constant: usize, other: usize| {
            let is_like_other = |row: Row| {
                let third = &row.cells[2];
                match is_integer(&row.cells[other]) {
                    true => is_integer(third),
                    false => !is_number(third) && !third.starts_with('{'),
                }
            };
            let is_keyword = !is_number(&first.cells[constant])
                && (constant == 1 || is_integer(&first.cells[other]));
            rows.clone().all(|row| row.cells[constant] == first.cells[constant])
                && ((is_keyword && rows.clone().all(is_like_other))
                    || (constant == 1
                        && self.len > 1
                        && self.widths.0 > 2
                        && rows.clone().any(|row| names_vertex(&row))))
        };
        let row = match is_beside_constant(1, 0) || is_beside_constant(0, 1) {
            true => first,
            false => rows.clone().find(|row| !is_number(&row.cells[2]) && names_vertex(row))?,
        };
        Some((row.line, "seems to have a vertex in its third column".to_owned()))
    }

    /// As a matrix has, with or without names, or a few sentences.
    fn has_wide_rows(&self) -> Doubt<'a> {
        let rows = self.long_rows()?;
        let width = self.widths.1;
        let all_after_first = |holds: fn(&str) -> bool| {
            rows.clone().all(|row| row.cells[1..].iter().all(|cell| holds(cell)))
        };
        let is_bit = |cell: &str| real(cell).is_some_and(|entry| entry == 0.0 || entry == 1.0);
        let is_wide = (width >= LEAST_WIDE && (width >= self.len || all_after_first(is_integer)))
            || (width > self.len && self.len > 2 && all_after_first(is_bit))
            || width > self.len.max(2) + 2;
        let first = rows.clone().find(|row| is_wide && row.cells.len() == width)?;
        Some((first.line, "has many cells, and may be more than an edge".to_owned()))
    }

    /// Rows of one length that list neighbours have a row for each vertex.
    fn has_rows_of_neighbours(&self) -> Doubt<'a> {
        let rows = self.long_rows()?;
        let width = self.widths.1;
        let first = rows.clone().find(|row| row.cells.len() == width)?;
        let mut times = HashMap::<_, usize>::new();
        let mut heads = HashSet::new();
        for row in rows.clone() {
            let different = HashSet::<_>::from_iter(&row.cells).len();
            if different < row.cells.len() || times.len() > self.len {
                return None;
            }
            heads.insert(row.cells[0].clone());
            row.cells.into_iter().for_each(|cell| *times.entry(cell).or_default() += 1);
        }
        let is_regular = times.values().all(|&times| times == width);
        let has_lone_vertices = heads.len() == self.len && self.graph.edges.len() < self.len;
        (times.len() == self.len && (is_regular || has_lone_vertices))
            .then(|| (first.line, "looks like a list of neighbours".to_owned()))
    }

    /// The first column counts the rows, and the next two could be the edges. A path or cycle
    /// that is written in order also counts up.
    fn has_index(&self) -> Doubt<'a> {
        let rows = self.long_rows().filter(|_| self.widths.0 > 2 && self.len > 3)?;
        let first = rows.clone().next()?;
        let start = number(&first.cells[0]).filter(|&start| start < 2)?;
        let is_counted = |(row, index): (Row, usize)| {
            number(&row.cells[0]) == Some(index)
                && row.cells.get(2).is_some_and(|third| is_integer(third))
        };
        let to_next = |(row, index): &(Row, usize)| {
            row.cells.get(1).and_then(|next| number(next)) == Some(index + 1)
        };
        (rows.clone().zip(start..).all(is_counted)
            && 2 * rows.zip(start..).filter(to_next).count() <= self.len)
            .then(|| {
                (
                    first.line,
                    "may begin with an index: put the header 'index,source,target' above it"
                        .to_owned(),
                )
            })
    }

    /// A sign, the start of a comment or a label, or a list of other vertices.
    fn has_names_that_are_syntax(&self) -> Doubt<'a> {
        let is_list = |name: &str| {
            let separates = |letter: char| letter.is_whitespace() || ",;|[]{}()'".contains(letter);
            let parts = || name.split(separates).filter(|part| !part.is_empty());
            name.trim_start_matches('\'').contains(separates)
                && parts().all(|part| self.is_vertex(part))
        };
        let is_syntax = |name: &str| {
            name.chars().all(|letter| letter.is_ascii_punctuation())
                || name.ends_with(':')
                || name.starts_with(['%', '*'])
                || is_list(name)
        };
        // Where no name recurs, the rows may be coordinates, or edges that are written `1-2`.
        let is_code = |name: &str| {
            name.contains(['-', '.']) && self.len > 1 && self.graph.names.len() == 2 * self.len
        };
        let name = self.graph.names.iter().find(|name| is_syntax(name) || is_code(name))?;
        let is_quoted =
            |row: &Row| row.line.text.contains(&format!("\"{name}\"")) && !is_list(name);
        let row = self
            .rows
            .clone()
            .find(|row| row.ends().iter().any(|end| end == name))
            .filter(|row| !is_quoted(row))?;
        Some((
            row.line,
            format!("has {}, which does not look like the name of a vertex", quoted(name)),
        ))
    }

    /// Most are integers, and no other is on two rows.
    fn has_numbers_for_names(&self) -> bool {
        let names = || self.graph.names.iter();
        names().filter(|name| !is_integer(name)).all(|name| self.mentions(name) == 1)
            && 2 * names().filter(|name| is_integer(name)).count() > names().len()
    }

    /// A title, header or last line would add vertices of its own, which are unlike the others.
    fn has_stray_row(&self, has_heading: bool) -> Doubt<'a> {
        let names = || self.graph.names.iter();
        let is_word =
            |name: &str| !is_integer(name) && (name.len() > 1 || ["n", "m", "p"].contains(&name));
        let are_numbers = self.has_numbers_for_names();
        let shapes: HashSet<_> =
            names().filter(|name| self.mentions(name) > 1).map(|name| shape(name)).collect();
        let is_unlike = |name: &str| !shapes.is_empty() && !shapes.contains(&shape(name));
        let is_column_word = |name: &str| {
            let stem = name.trim_end_matches(|letter: char| !letter.is_alphabetic()).to_lowercase();
            COLUMN_WORDS.split(' ').any(|word| word == stem)
                && (stem == name.to_lowercase() || is_unlike(name))
        };
        let (_, row) = self.rows.clone().enumerate().find(|(index, row)| {
            let ends = row.ends();
            let is_first = *index == 0 && self.len > 1;
            let is_last = *index + 1 == self.len && self.len > 1;
            let is_header = || {
                ends.iter().any(|name| {
                    is_column_word(name) || (is_unlike(name) && (name.len() > 1 || ends.len() > 1))
                })
            };
            let is_end = || LAST_WORDS.contains(&&*ends[0].to_lowercase()) || ends == ["0", "0"];
            (are_numbers
                && (ends.len() > 1 || (is_first && has_heading))
                && ends.iter().any(|name| is_word(name)))
                || (((is_first && is_header()) || (is_last && is_end())) && self.is_apart(row))
        })?;
        Some((row.line, MAY_BE_NO_EDGE.to_owned()))
    }
}

/// The kinds of characters in a name, such as `Aaa0` for `Node12`.
fn shape(name: &str) -> String {
    let mut shape = String::new();
    for letter in name.chars() {
        let (kind, run) = match letter {
            _ if letter.is_numeric() => ('0', "0"),
            _ if letter.is_uppercase() => ('A', "AA"),
            _ if letter.is_alphabetic() => ('a', "aa"),
            _ => ('-', "-"),
        };
        if !shape.ends_with(run) {
            shape.push(kind);
        }
    }
    shape
}
