//! Edge lists, under a header, a title, a size line or nothing.

use std::borrow::Cow;
use std::collections::HashSet;

use super::doubts::{self, Table};
use super::lines::{Row, Rows, Text, is_integer};
use super::named::NamedGraph;
use super::size_line::SizeLine;
use super::{DIRECTED, declared};
use crate::board::BoardFile;
use crate::error::{Result, quoted};
use crate::text::{number, whole_number};

const HEADERS: [[&str; 2]; 2] = [["source", "target"], ["from", "to"]];
/// A header may stand below a title or two.
const MOST_ROWS_TO_HEADER: usize = 3;

/// What the first rows say about the others.
#[derive(Default)]
struct Heading {
    rows: usize,
    /// Whether each row begins with its own number, as pandas writes it.
    has_index: bool,
    /// Where a header puts the two ends, after any index.
    columns: Option<[usize; 2]>,
    form: &'static str,
    /// The number of a line that is skipped without saying what it is.
    title: Option<usize>,
}

/// Unless the user `is_sure`, it must plainly be an edge list.
pub(super) fn read(text: Text, is_sure: bool) -> Result<BoardFile> {
    let all_rows = text.rows()?;
    let heading = Heading::of(all_rows.clone(), is_sure)?;
    let rows = all_rows.skip(heading.rows).filter_map(|row| heading.applied_to(row));
    // NumPy and spreadsheets write the vertex 7 as `7.0` or `7.000e+00`.
    let are_numbers =
        rows.clone().all(|row| row.ends().iter().all(|name| whole_number(name).is_some()));
    let rows = rows.map(move |mut row| {
        for name in row.cells.iter_mut().take(2).filter(|name| are_numbers && !is_integer(name)) {
            *name = whole_number(name).unwrap_or_default().to_string().into();
        }
        row
    });
    // A name with a space may stand alone, where other lines have it between commas.
    let spaced = rows
        .clone()
        .filter(|row| row.cells.len() > 1)
        .flat_map(|row| row.cells.into_iter().take(2));
    let spaced: HashSet<Cow<str>> = spaced.filter(|name| name.contains(' ')).collect();
    let rows = rows.map(|row| {
        match (!spaced.is_empty()).then(|| spaced.get(&*row.cells.join(" "))).flatten() {
            Some(name) => Row { cells: vec![name.clone()], ..row },
            None => row,
        }
    });

    let first = rows.clone().next();
    let checks_rows = !is_sure && heading.columns.is_none();
    let sized = first.as_ref().filter(|_| checks_rows).and_then(SizeLine::of);
    let sized =
        sized.map(|size| size.check(graph_of(rows.clone().skip(1))?)).transpose()?.flatten();
    let form = if sized.is_some() { " under a size line" } else { heading.form };
    let rows = rows.skip(usize::from(sized.is_some()));
    let graph = sized.map_or_else(|| graph_of(rows.clone()), Ok)?;
    let table = Table::new(rows.clone(), &graph);
    if checks_rows {
        doubts::check(&table, heading.rows > 0)?;
    } else if !is_sure {
        doubts::check_under_header(&table)?;
    }
    let is_apart = heading.rows == 0
        && table.rows.clone().nth(1).is_some()
        && rows.clone().next().is_some_and(|row| table.is_apart(&row));

    let listed = graph.edges.len();
    let mut file = graph.finish(&format!("an edge list{form}"))?;
    let first_line = first.map_or(0, |row| row.line.number);
    if !is_sure {
        doubts::check_has_no_error_cell(text)?;
        declared::check_heading(text, first_line, listed, &file.board)?;
    }
    if let Some(line) = heading.title {
        file.summary += &format!("; line {line} is skipped as a title or header");
    } else if is_apart && form.is_empty() {
        file.warnings.insert(0, format!(
            "the names on line {first_line} are on no other. If it is a title or header, put # before it"
        ));
    }
    Ok(file)
}

fn graph_of<'a>(rows: impl Iterator<Item = Row<'a>>) -> Result<NamedGraph> {
    let mut graph = NamedGraph::default();
    for Row { line, cells } in rows {
        match &cells[..] {
            [_, arrow, ..] if ["->", "<-", "→"].contains(&&**arrow) => {
                return Err(line.error(DIRECTED));
            }
            [only] if only.contains("->") => return Err(line.error(DIRECTED)),
            [_, dash, _, ..] if ["-", "--", "<->"].contains(&&**dash) => {
                return Err(line.doubt(format_args!(
                    "must be two names without {} between them",
                    quoted(dash)
                )));
            }
            [a, b, ..] => {
                let edge = (line.blame(graph.vertex(a))?, line.blame(graph.vertex(b))?);
                graph.edges.push(edge);
            }
            lone => _ = line.blame(graph.vertex(&lone[0]))?,
        }
    }
    Ok(graph)
}

impl Heading {
    fn of<'a>(rows: impl Rows<'a>, is_sure: bool) -> Result<Self> {
        for (above, row) in rows.clone().take(MOST_ROWS_TO_HEADER).enumerate() {
            let column = |name| row.cells.iter().position(|cell| cell.eq_ignore_ascii_case(name));
            let columns = HEADERS.iter().find_map(|[a, b]| Some([column(a)?, column(b)?]));
            let below = rows.clone().skip(above + 1);
            let is_wider = || {
                below.clone().next().is_some()
                    && below.clone().all(|other| other.cells.len() == row.cells.len() + 1)
            };
            // The index has no name, so the header begins with a separator.
            let has_corner = row.cells[0].is_empty();
            let is_indented = row.line.text.starts_with([' ', '\t']);
            let is_counted = || {
                below.clone().zip(1..).all(|(row, place)| {
                    number(&row.cells[0]).is_some_and(|index| index == place || index + 1 == place)
                })
            };
            let lacks_tab = |other: Row| !other.line.text.starts_with('\t');
            let is_over_index = || row.line.text.starts_with('\t') && below.clone().any(lacks_tab);
            let has_index = match columns {
                Some(_) if !is_sure && !has_corner && is_over_index() && !is_wider() => {
                    return Err(row
                        .line
                        .doubt("leaves room for an index, but not every row has one cell more"));
                }
                Some(_) if has_corner || !is_wider() => false,
                Some(_) if !is_indented && !is_sure && is_counted() => {
                    return Err(row
                        .line
                        .doubt("names one column too few, so the first may be an index: name it"));
                }
                Some(_) => is_indented,
                None if above == 0
                    && has_corner
                    && row.cells.len() > 2
                    && below.clone().all(|row| !row.cells[0].is_empty()) =>
                {
                    true
                }
                None if above == 0
                    && is_indented
                    && row.cells.len() > 1
                    && is_wider()
                    && is_counted() =>
                {
                    true
                }
                None => continue,
            };
            let form = if has_index || has_corner {
                " with a header and an index"
            } else {
                " with a header"
            };
            return Ok(Self { rows: above + 1, has_index, columns, form, title: None });
        }
        let title = rows.clone().next().filter(|first| is_title(first, rows.skip(1)));
        Ok(Self {
            rows: usize::from(title.is_some()),
            title: title.map(|row| row.line.number),
            ..Self::default()
        })
    }

    fn applied_to<'a>(&self, mut row: Row<'a>) -> Option<Row<'a>> {
        row.cells.drain(..usize::from(self.has_index));
        if let Some(columns) = self.columns {
            let ends = columns.iter().filter_map(|&column| row.cells.get(column));
            row.cells = ends.filter(|cell| !cell.is_empty()).cloned().collect();
        }
        (!row.cells.is_empty()).then_some(row)
    }
}

/// Words over numbers, or a sentence over pairs, that name no vertex.
fn is_title<'a>(first: &Row, below: impl Rows<'a>) -> bool {
    let is_words_over_numbers = || {
        !first.cells.iter().all(|cell| is_integer(cell))
            && below.clone().all(|row| row.ends().iter().all(|name| whole_number(name).is_some()))
    };
    let is_longer = || {
        first
            .cells
            .get(2)
            .is_some_and(|third| !third.starts_with('{') && whole_number(third).is_none())
            && below.clone().all(|row| row.cells.len() <= 2)
    };
    below.clone().next().is_some()
        && !below.clone().any(|row| row.ends().iter().any(|name| first.ends().contains(name)))
        && !first.cells.iter().all(|cell| whole_number(cell).is_some())
        && (is_words_over_numbers() || is_longer())
}
