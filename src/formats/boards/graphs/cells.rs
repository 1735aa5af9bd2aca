//! What each cell of an edge list must be: a name like the others, a weight, or a label that is no vertex.

use std::collections::HashMap;

use super::edges::EdgeList;
use super::lines::{is_integer, real};
use super::named::NamedGraph;
use super::table::TableRow;
use crate::base::error::{Result, quoted};
use crate::base::text::number;

/// Words that mark a part of a file, or its end.
const KEYWORDS: [&str; 8] = ["-1", "end", "eof", "total", "nodes", "vertices", "edges", "arcs"];
/// So many numbers in each row are seldom an edge and its weights.
const LEAST_WIDE: usize = 6;
const NO_EDGE: &str =
    "may be a title, a header or a last line, and no edge: if so, put # before it";

/// What the rows have in common.
struct RowSurvey<'a> {
    graph: &'a NamedGraph,
    /// For each vertex, how many rows name it.
    mentions: Vec<u32>,
    /// For each name without its digits, how many vertices have it.
    stems: HashMap<String, u32>,
    rows: usize,
    last_line: usize,
    /// Whether an empty line sets the last row apart.
    ends_apart: bool,
    /// Whether each row begins with a name such as `1-2`, that no other has.
    has_codes: bool,
    /// The fewest weights and labels that an edge has.
    narrowest: usize,
    /// Whether most names are integers, and no other is on two rows.
    are_numbers: bool,
    has_header: bool,
    named_columns: usize,
}

/// Quotes the first row that is not plainly an edge or a vertex.
pub(super) fn check(list: &EdgeList) -> Result<()> {
    let survey = RowSurvey::of(list);
    if let Some(ends) = list.heading.ends {
        // A short row is a vertex alone, after its index if the table has one.
        let lacks_end = |row: &TableRow| {
            let first = ends[0].min(ends[1]);
            let has_index = first == 0 || row.cells[0].is_empty() || is_integer(&row.cells[0]);
            row.cells.len() <= first || (row.cells.len() == first + 1 && !has_index)
        };
        if let Some(row) = list.written_rows().find(lacks_end) {
            return Err(row.line.quote("has too few cells for its header"));
        }
    }
    for (index, row) in list.rows().enumerate() {
        let problem = (row.ends().iter().find_map(|name| survey.fault_of_name(name, &row)))
            .or_else(|| survey.fault_of_rest(&row))
            .or_else(|| survey.is_stray(&row, index).then(|| NO_EDGE.to_owned()));
        if let Some(problem) = problem {
            return Err(row.line.doubt(problem));
        }
    }
    match list.rows().next() {
        Some(first) if list.graph.edges.is_empty() && !survey.is_one_vertex() => {
            Err(first.line.doubt("is no edge of two names, and nor is any other line"))
        }
        _ => Ok(()),
    }
}

fn stem(name: &str) -> String {
    name.replace(|letter: char| letter.is_ascii_digit(), "")
}

impl<'a> RowSurvey<'a> {
    fn of(list: &'a EdgeList) -> Self {
        let graph = &list.graph;
        let mut survey = Self {
            graph,
            mentions: vec![0; graph.names.len()],
            stems: HashMap::new(),
            rows: 0,
            last_line: 0,
            ends_apart: false,
            has_codes: false,
            narrowest: usize::MAX,
            are_numbers: false,
            has_header: list.heading.ends.is_some(),
            named_columns: list.heading.columns.len(),
        };
        for row in list.rows() {
            let is_loop = row.cells.get(1) == row.cells.first();
            for name in row.ends().iter().skip(usize::from(is_loop)) {
                survey.mentions[graph.find(name).unwrap_or(0) as usize] += 1;
            }
            if row.cells.len() > 1 {
                survey.narrowest = survey.narrowest.min(row.rest().len());
            }
            survey.rows += 1;
            survey.ends_apart = row.line.number > survey.last_line + 1;
            survey.last_line = row.line.number;
        }
        for name in &graph.names {
            *survey.stems.entry(stem(name)).or_default() += 1;
        }
        let words = Vec::from_iter(graph.names.iter().filter(|name| !is_integer(name)));
        survey.are_numbers = 2 * words.len() < graph.names.len()
            && words.iter().all(|word| survey.is_named_once(word));
        let is_code = |row: TableRow| {
            row.cells[0].contains(['-', '.']) && survey.is_named_once(&row.cells[0])
        };
        survey.has_codes = survey.rows > 1 && list.rows().all(is_code);
        survey
    }

    fn is_vertex(&self, name: &str) -> bool {
        self.graph.find(name).is_some()
    }

    fn is_named_once(&self, name: &str) -> bool {
        self.graph.find(name).is_some_and(|vertex| self.mentions[vertex as usize] == 1)
    }

    /// One short name is a graph of one vertex. A longer one may be graph6 that is cut off.
    fn is_one_vertex(&self) -> bool {
        let [name] = &self.graph.names[..] else { return false };
        let is_short =
            name.len() == 1 || (name.len() < 20 && !name.starts_with(char::is_uppercase));
        name.chars().all(char::is_alphanumeric)
            && number(name).map_or(is_short, |number| number < 2)
    }

    /// Whether a cell is itself several vertices or numbers, as in `2 3` or `[b, c]`.
    fn is_list(&self, cell: &str) -> bool {
        let separates = |letter: char| letter.is_whitespace() || ",;|[]{}()'".contains(letter);
        let mut parts = cell.split(separates).filter(|part| !part.is_empty());
        let is_tuple = cell.starts_with('(');
        cell.trim_start_matches('\'').contains(separates)
            && (parts.clone().all(|part| self.is_vertex(part))
                || (!is_tuple && parts.all(is_integer)))
    }

    fn fault_of_name(&self, name: &str, row: &TableRow) -> Option<String> {
        if is_integer(name) {
            return None;
        } else if name.contains("->") {
            return Some("looks like a directed edge: put spaces round the arrow".to_owned());
        }
        let is_uncut_row = row.cells.len() == 1
            && self.is_named_once(name)
            && name.contains([',', ';', '\t', '|']);
        let is_syntax = name.chars().all(|letter| letter.is_ascii_punctuation())
            || name.ends_with(':')
            || name.starts_with(['%', '*'])
            || name.starts_with("//");
        let is_quoted = || row.line.text.contains(&format!("\"{name}\""));
        let is_odd = self.is_list(name)
            || ((is_uncut_row || (!self.has_header && (self.has_codes || is_syntax)))
                && !is_quoted());
        is_odd
            .then(|| format!("has {}, which does not look like the name of a vertex", quoted(name)))
    }

    /// Of the cells after the two ends, that no header names.
    fn fault_of_rest(&self, row: &TableRow) -> Option<String> {
        let width = row.cells.len();
        let is_wide = (width >= LEAST_WIDE
            && (width >= self.rows || row.rest().iter().all(|cell| is_integer(cell))))
            || width > self.rows.max(2) + 2
            || ((width > 2 || self.named_columns > 3)
                && self.rows > 2
                && self.graph.names.len() <= 2);
        if is_wide {
            return Some("has many cells, and may be more than an edge".to_owned());
        }
        for (column, cell) in row.rest().iter().enumerate() {
            let is_in_every_row = column < self.narrowest;
            let may_be_vertex = if is_integer(cell) {
                !is_in_every_row && (self.are_numbers || self.is_vertex(cell))
            } else if cell.is_empty() || cell.starts_with('{') || real(cell).is_some() {
                false
            } else {
                self.is_vertex(cell)
                    || (cell.contains(|letter: char| letter.is_ascii_digit())
                        && self.stems.contains_key(&stem(cell)))
                    || self.is_list(cell)
                    || (self.rows == 1 && cell.contains(' '))
                    || (self.has_header && !is_in_every_row)
            };
            if may_be_vertex {
                return Some(format!(
                    "has {} after its two ends, and looks like a list of neighbours",
                    quoted(cell)
                ));
            }
        }
        None
    }

    /// A title or a last line would add vertices of its own, which no other row names.
    fn is_stray(&self, row: &TableRow, index: usize) -> bool {
        let ends = row.ends();
        let is_word =
            |name: &str| !is_integer(name) && (name.len() > 1 || ["n", "m", "p"].contains(&name));
        if self.are_numbers
            && ends.iter().any(|name| is_word(name))
            && (ends.len() > 1 || index == 0)
        {
            return true;
        }
        if self.rows == 1 || !ends.iter().all(|name| self.is_named_once(name)) {
            return false;
        }
        let is_like_others = |name: &str| {
            (name.chars().count() == 1 && !is_integer(name))
                || self.stems[&stem(name)] > ends.len() as u32
        };
        let is_header = [["u", "v"], ["i", "j"], ["n", "m"]].iter().any(|header| ends == header);
        let is_last = row.line.number == self.last_line;
        let has_weight =
            row.rest().first().is_some_and(|cell| real(cell).is_some() || cell.starts_with('{'));
        let is_outermost =
            !has_weight && ((index == 0 && !self.has_header) || (is_last && self.ends_apart));
        (is_outermost && (is_header || !ends.iter().all(|name| is_like_others(name))))
            || KEYWORDS.contains(&&*ends[0].to_lowercase())
            || (is_last && (ends == ["0", "0"] || (self.are_numbers && is_word(&ends[0]))))
            || (row.rest().len() > self.narrowest && real(&row.rest()[0]).is_none())
    }
}
