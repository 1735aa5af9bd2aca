//! Adjacency matrices, with or without the names of the vertices along two sides.

use std::borrow::Cow;
use std::collections::HashSet;

use super::declared;
use super::lines::real;
use super::named::{NamedGraph, one_way};
use super::table::{TableRow, TableRows, TextTable};
use crate::base::error::{Result, invalid};
use crate::base::text::number;
use crate::formats::boards::BoardFile;

/// A title, and the names of the columns.
const MOST_LINES_ABOVE: usize = 2;
/// A smaller table of numbers could as well be an edge list with weights.
const LEAST_PLAINLY_SQUARE: usize = 6;

fn entry(cell: &str) -> Option<f64> {
    let word = ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word));
    word.map(|bit| bit as f64).or_else(|| real(cell))
}

/// The entries of a row without a name. They may be digits with nothing between them.
fn entries(row: &TableRow) -> Option<Vec<f64>> {
    match &row.cells[..] {
        [digits] => digits.chars().map(|digit| digit.to_digit(2).map(f64::from)).collect(),
        cells => cells.iter().map(|cell| entry(cell)).collect(),
    }
}

fn is_bit(entry: &f64) -> bool {
    *entry == 0.0 || *entry == 1.0
}

/// Where a matrix is among the rows of a file.
struct MatrixPlace {
    above: usize,
    size: usize,
    has_names: bool,
}

impl MatrixPlace {
    fn of<'a>(rows: &impl TableRows<'a>, is_sure: bool) -> Option<Self> {
        let aboves = || 0..=MOST_LINES_ABOVE;
        (aboves().find_map(|above| Self::named(rows, above)))
            .or_else(|| Self::of_bits(rows, is_sure))
            .or_else(|| aboves().find_map(|above| Self::weighted(rows, above, is_sure)))
    }

    /// The last line above has the names that begin the rows, after an optional corner.
    fn named<'a>(rows: &impl TableRows<'a>, above: usize) -> Option<Self> {
        let header = rows.clone().nth(above.checked_sub(1)?)?;
        let below = rows.clone().skip(above);
        let size = below.clone().take(header.cells.len() + 1).count();
        let (corner, names) = header.cells.split_at(header.cells.len().checked_sub(size)?);
        // The first row of a symmetric matrix without names is its first column too.
        if size < 3 || corner.len() > 1 || corner.iter().any(|cell| real(cell).is_some()) {
            return None;
        }
        let mut unseen = HashSet::<_>::from_iter(names);
        // A spreadsheet may leave the cells of 0 empty, and its corner too.
        let may_be_short = header.cells[0].is_empty();
        let fits = |row: TableRow<'a>| {
            unseen.remove(&row.cells[0])
                && (row.cells.len() == size + 1 || (may_be_short && row.cells.len() <= size))
                && row.cells[1..].iter().all(|cell| cell.is_empty() || entry(cell).is_some())
        };
        below.clone().all(fits).then_some(Self { above, size, has_names: true })
    }

    /// Rows of 0 and 1. Unless the user `is_sure`, they may be ragged, for the error that this gives.
    fn of_bits<'a>(rows: &impl TableRows<'a>, is_sure: bool) -> Option<Self> {
        let width =
            |row: &TableRow| entries(row).filter(|row| row.iter().all(is_bit)).map(|row| row.len());
        let above =
            rows.clone().take(MOST_LINES_ABOVE).take_while(|row| width(row).is_none()).count();
        let below = rows.clone().skip(above);
        let widths: Vec<usize> = below.clone().map(|row| width(&row)).collect::<Option<_>>()?;
        let size = widths.len();
        let is_square = size > 0 && widths.iter().all(|&width| width == size);
        let is_table = size > 2
            && widths.iter().any(|&width| width > 2)
            && (is_square || below.clone().any(|row| row.cells.len() > 1));
        (if is_sure { is_square } else { is_table }).then_some(Self {
            above,
            size,
            has_names: false,
        })
    }

    /// A square table of any numbers.
    fn weighted<'a>(rows: &impl TableRows<'a>, above: usize, is_sure: bool) -> Option<Self> {
        let below = rows.clone().skip(above);
        let size = entries(&below.clone().next()?)?.len();
        let is_square = below.clone().take(size + 1).count() == size
            && below.clone().all(|row| entries(&row).is_some_and(|row| row.len() == size));
        let is_like_matrix = || {
            let table = Vec::from_iter(below.clone().filter_map(|row| entries(&row)));
            let is_symmetric = (0..size).all(|a| (0..a).all(|b| table[a][b] == table[b][a]));
            let has_no_loops = (0..size).all(|a| table[a][a] == 0.0);
            let is_heading = |row: TableRow| row.cells.len() == 1 || entries(&row).is_none();
            size > 2 && rows.clone().take(above).all(is_heading) && (is_symmetric || has_no_loops)
        };
        let is_matrix = is_square && (is_sure || size >= LEAST_PLAINLY_SQUARE || is_like_matrix());
        is_matrix.then_some(Self { above, size, has_names: false })
    }
}

pub(super) fn fits(table: &TextTable) -> bool {
    MatrixPlace::of(&table.rows(), false).is_some()
}

pub(super) fn read(table: &TextTable) -> Result<BoardFile> {
    let text = table.text;
    let is_sure = text.is_format_named;
    let rows = table.rows();
    let Some(MatrixPlace { above, size, has_names }) = MatrixPlace::of(&rows, is_sure) else {
        invalid!("it is no adjacency matrix, which has as many rows as there are numbers in each");
    };
    let heading = Vec::from_iter(rows.clone().take(above));
    let mut graph = NamedGraph::default();
    let names: Vec<Cow<str>> = match heading.last() {
        Some(header) if has_names => header.cells[header.cells.len() - size..].to_vec(),
        _ => (0..size).map(|vertex| vertex.to_string().into()).collect(),
    };
    names.iter().try_for_each(|name| graph.declare(name).map(drop))?;
    let mut line_of = vec![0; size];
    for (index, row) in (0..).zip(rows.skip(above)) {
        let (vertex, entries) = match has_names {
            true => {
                let entries = row.cells[1..].iter().map(|cell| entry(cell).unwrap_or(0.0));
                (graph.declared(&row.cells[0])?, entries.collect())
            }
            false => (index, entries(&row).unwrap_or_default()),
        };
        if entries.len() != size && !has_names {
            return Err(row.line.error(format_args!(
                "an adjacency matrix of {size} rows needs {size} cells in each, and this has {}",
                entries.len()
            )));
        } else if entries.iter().any(|&entry| entry < 0.0) {
            return Err(row.line.quote("has a negative weight, which may or may not mean an edge"));
        } else if !is_sure && !entries.iter().all(is_bit) {
            return Err(row.line.doubt(
                "looks like a row of a weighted matrix. With `graph_format=matrix`, each entry but 0 is an edge",
            ));
        }
        line_of[vertex as usize] = row.line.number;
        graph.edges.extend(
            (0..).zip(entries).filter(|entry| entry.1 > 0.0).map(|(other, _)| (vertex, other)),
        );
    }
    if let Some((a, b)) = one_way(&mut graph.edges) {
        let line = line_of[a.max(b) as usize];
        if let Err(error) = text.check_both_ways(&graph.edges, &[], |vertex| graph.name(vertex)) {
            invalid!("line {line}: the matrix is not symmetric, so {error}");
        }
    }
    if let Some(row) = heading.iter().find(
        |row| matches!(&row.cells[..], [only] if number(only).is_some_and(|stated| stated != size)),
    ) {
        return Err(row
            .line
            .quote(format_args!("is not the size of the matrix below, which has {size} rows")));
    }
    let listed = graph.edges.len();
    let file = graph.finish(match (has_names, above) {
        (true, _) => "a labelled adjacency matrix",
        (false, 0) => "an adjacency matrix",
        (false, _) => "an adjacency matrix under a title",
    })?;
    if !is_sure {
        declared::check_heading(
            text,
            heading.first().map_or(0, |row| row.line.number + 1),
            listed,
            &file.board,
        )?;
    }
    Ok(file)
}
