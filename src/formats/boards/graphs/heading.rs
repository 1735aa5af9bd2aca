//! What may stand above the rows of an edge list: titles, and a header that names the columns.

use std::borrow::Cow;

use super::lines::{Text, is_integer};
use super::table::{TableRow, TableRows, TextTable, before_comment, cut};
use crate::base::error::Result;
use crate::base::split::Separator;
use crate::base::text::{number, whole_number};

/// These name the ends of an edge above any rows.
const HEADERS: [[&str; 2]; 2] = [["source", "target"], ["from", "to"]];
/// These do so above numbers, where they cannot be vertices.
const HEADERS_OF_NUMBERS: [[&str; 2]; 7] = [
    ["u", "v"],
    ["i", "j"],
    ["src", "dst"],
    ["start", "end"],
    ["tail", "head"],
    ["origin", "destination"],
    ["parent", "child"],
];
const WEIGHT_WORDS: [&str; 12] = [
    "w", "weight", "cost", "length", "distance", "dist", "capacity", "value", "time", "label",
    "type", "kind",
];
const MOST_TITLES: usize = 20;

/// What the first rows say about the others.
#[derive(Default)]
pub(super) struct Heading {
    pub titles: usize,
    /// The name of each column, in lower case. An index has none.
    pub columns: Vec<String>,
    /// Where a header puts the two ends of an edge.
    pub ends: Option<[usize; 2]>,
}

/// The separator of a header with `source,target` or `from,to`, if the file has one.
pub(super) fn separator_of_header(text: Text) -> Option<Separator> {
    let signs = [",", ";", "\t", "|"].map(Separator::Signs);
    text.statements().take(MOST_TITLES).find_map(|line| {
        signs.into_iter().chain([Separator::Spaces]).find(|&separator| {
            let cells = cut(before_comment(line.text), separator);
            let is_sentence = separator == Separator::Spaces && cells.len() > 4;
            !is_sentence && ends_among(&cells, &HEADERS).is_some()
        })
    })
}

fn ends_among(cells: &[impl AsRef<str>], headers: &[[&str; 2]]) -> Option<[usize; 2]> {
    let column = |name| cells.iter().position(|cell| cell.as_ref().eq_ignore_ascii_case(name));
    headers.iter().find_map(|[a, b]| Some([column(a)?, column(b)?]))
}

impl Heading {
    pub fn of(table: &TextTable) -> Result<Self> {
        let rows = table.rows();
        for (above, row) in rows.clone().take(MOST_TITLES).enumerate() {
            let below = rows.clone().skip(above + 1);
            let has_corner = row.cells[0].is_empty() && row.cells.len() > 2;
            let is_over_index = || match has_corner {
                true => below.clone().all(|row| !row.cells[0].is_empty()),
                false => is_indented(&row) && is_narrower(&row, &below) && counts_rows(&below),
            };
            if let Some(ends) = ends_among(&row.cells, &HEADERS) {
                return Self::with_header(above, &row, ends, &below);
            } else if row.cells.len() > 1 && is_over_index() {
                let first = usize::from(has_corner);
                let ends = ends_among(&row.cells, &HEADERS_OF_NUMBERS);
                return Self::with_header(above, &row, ends.unwrap_or([first, first + 1]), &below);
            } else if !is_title(&row, &below) {
                return Self::under_titles(table, above);
            }
        }
        Ok(Self { titles: MOST_TITLES, ..Self::default() })
    }

    /// How many rows it takes.
    pub fn rows(&self) -> usize {
        self.titles + usize::from(self.ends.is_some())
    }

    fn with_header<'a>(
        titles: usize,
        header: &TableRow,
        mut ends: [usize; 2],
        below: &impl TableRows<'a>,
    ) -> Result<Self> {
        let mut columns = Vec::from_iter(header.cells.iter().map(|cell| cell.to_lowercase()));
        // pandas prints no name above its index, and R writes none.
        if is_narrower(header, below) && is_indented(header) {
            columns.insert(0, String::new());
            ends = ends.map(|column| column + 1);
        } else if is_narrower(header, below) && counts_rows(below) {
            return Err(header
                .line
                .quote("names one column too few, so the first may be an index: name it"));
        }
        Ok(Self { titles, columns, ends: Some(ends) })
    }

    /// The last title may name three columns or more, and must then show which two are the ends.
    fn under_titles(table: &TextTable, titles: usize) -> Result<Self> {
        let untitled = Self { titles, ..Self::default() };
        let mut rows = table.rows().skip(titles.saturating_sub(1));
        let (Some(title), Some(first)) = (rows.next(), rows.clone().next()) else {
            return Ok(untitled);
        };
        if titles == 0 || title.cells.len() < 3 || title.cells.len() != first.cells.len() {
            return Ok(untitled);
        }
        let stem = |name: &str| {
            let numbered = name.trim_end_matches(|last: char| last.is_ascii_digit());
            name.rsplit_once(['_', ' ']).map_or(numbered, |(stem, _)| stem).to_lowercase()
        };
        let are_twins = |[a, b]: &[Cow<str>; 2]| stem(a) == stem(b);
        let twins = title.cells.array_windows().position(are_twins).map(|at| [at, at + 1]);
        let is_weight = |name: &str| WEIGHT_WORDS.contains(&&*name.to_lowercase());
        let has_spaces_only = !title.line.text.contains([',', ';', '\t']);
        match ends_among(&title.cells, &HEADERS_OF_NUMBERS).or(twins) {
            Some(ends) => Self::with_header(titles - 1, &title, ends, &rows),
            None if title.rest().iter().all(|name| is_weight(name)) => Ok(untitled),
            None if has_spaces_only && !title.ends().iter().any(|name| is_weight(name)) => {
                Ok(untitled)
            }
            None if table.text.is_format_named => Ok(untitled),
            None => Err(title.line.doubt(
                "does not say which columns are the ends of an edge: call them source and target",
            )),
        }
    }
}

fn is_indented(row: &TableRow) -> bool {
    row.line.text.starts_with([' ', '\t']) && !row.cells[0].is_empty()
}

fn is_narrower<'a>(header: &TableRow, below: &impl TableRows<'a>) -> bool {
    below.clone().next().is_some()
        && below.clone().all(|row| row.cells.len() == header.cells.len() + 1)
}

/// Whether the first column counts the rows, from 0 or from 1.
pub(super) fn counts_rows<'a>(rows: &impl TableRows<'a>) -> bool {
    let counts_from = |first: usize| {
        rows.clone().zip(first..).all(|(row, place)| number(&row.cells[0]) == Some(place))
    };
    counts_from(0) || counts_from(1)
}

pub(super) fn has_numbers_for_ends(row: &TableRow) -> bool {
    row.ends().iter().all(|name| whole_number(name).is_some())
}

/// Whether a row plainly is no edge, and no vertex.
fn is_title<'a>(row: &TableRow, below: &impl TableRows<'a>) -> bool {
    let is_word = |cell: &str| cell.contains(char::is_alphabetic) && whole_number(cell).is_none();
    let words = row.cells.iter().filter(|cell| is_word(cell)).count();
    if words == 0
        || (has_numbers_for_ends(row) && row.cells.len() > 1)
        || below.clone().next().is_none()
    {
        return false;
    }
    let text = row.line.text.trim();
    if text.starts_with(['%', '<']) || text.starts_with("//") {
        return true;
    }
    // The number in "Graph 3 of 7" is no vertex, but that in "hub 3" may be.
    let may_be_vertex = |name: &&Cow<str>| words < 2 || !is_integer(name);
    let names = Vec::from_iter(row.ends().iter().filter(may_be_vertex));
    if below.clone().any(|other| other.ends().iter().any(|name| names.contains(&name))) {
        return false;
    }
    let more_titles = below.clone().take(MOST_TITLES).take_while(|row| !has_numbers_for_ends(row));
    let mut body = below.clone().skip(more_titles.count()).peekable();
    let is_over_numbers = body.peek().is_some() && body.all(|row| has_numbers_for_ends(&row));
    let is_over_header =
        below.clone().take(MOST_TITLES).any(|row| ends_among(&row.cells, &HEADERS).is_some());
    let is_sentence =
        row.rest().first().is_some_and(|third| is_word(third) && !third.starts_with('{'))
            && below
                .clone()
                .all(|row| row.rest().iter().all(|cell| !is_word(cell) || cell.starts_with('{')));
    is_over_numbers || is_over_header || is_sentence || text.ends_with(':')
}
