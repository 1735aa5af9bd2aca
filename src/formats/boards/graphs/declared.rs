//! Holds a file to the numbers of vertices and edges that it gives itself.

use super::lines::{GraphLine, Text};
use super::named::{NamedGraph, different_edges};
use super::table::TableRows;
use crate::base::error::Result;
use crate::base::text::{counted, number};
use crate::model::board::Board;

const VERTEX_WORDS: [&str; 4] = ["vertices", "nodes", "order", "n"];
const EDGE_WORDS: [&str; 2] = ["edges", "m"];

/// Some programs count the entries that they write, and others the edges, which they write twice.
pub(super) fn check_edges(
    line: GraphLine,
    declared: usize,
    listed: usize,
    board: &Board,
) -> Result<()> {
    let different = board.network.as_ref().map_or(0, |network| network.edge_count());
    if declared == listed || declared == different {
        return Ok(());
    }
    let (comparison, cause) =
        if listed < declared { ("fewer", ": it may be cut off") } else { ("more", "") };
    Err(line.quote(format_args!(
        "declares {}, but the file has {listed}, which is {comparison} edges{cause}",
        counted(declared, "edge")
    )))
}

/// Checks what stands above line `first_row`, such as `# Nodes: 8 Edges: 16` or `n=8`. A comment that
/// has only one of the two numbers may well speak of something else.
pub(super) fn check_heading(
    text: Text,
    first_row: usize,
    listed: usize,
    board: &Board,
) -> Result<()> {
    for line in text.lines().take_while(|line| line.number < first_row) {
        let lowercase = line.text.to_lowercase();
        let words = lowercase.split(|letter: char| !letter.is_alphanumeric());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        // The last number and word show whether each number comes before its noun or after it.
        let is_noun = |word: &&str| VERTEX_WORDS.contains(word) || EDGE_WORDS.contains(word);
        let noun_is_first =
            words.iter().rposition(|word| number(word).is_some()) > words.iter().rposition(is_noun);
        let stated = |nouns: &[&str]| {
            words.array_windows().find_map(|&[a, b]| {
                let (noun, count) = if noun_is_first { (a, b) } else { (b, a) };
                if nouns.contains(&noun) { number(count) } else { None }
            })
        };
        let vertices = stated(&VERTEX_WORDS);
        let edges = stated(&EDGE_WORDS);
        if line.text.trim_start().starts_with('#') && vertices.and(edges).is_none() {
            continue;
        }
        if let Some(vertices) = vertices.filter(|&vertices| vertices != board.square_count()) {
            return Err(line.doubt(format_args!(
                "declares {}, but the file has {}",
                counted(vertices, "vertex"),
                board.square_count()
            )));
        }
        if let Some(edges) = edges {
            check_edges(line, edges, listed, board)?;
        }
    }
    Ok(())
}

/// If the first rows give the number of vertices, and perhaps of edges, how many rows do so, and the
/// graph below them. Numbers that nearly match it are an error, since they are no plain edge either.
pub(super) fn below_size_line<'a>(rows: impl TableRows<'a>) -> Result<Option<(usize, NamedGraph)>> {
    let Some(first) = rows.clone().next() else { return Ok(None) };
    let Some(numbers) = first.cells.iter().map(|cell| number(cell)).collect::<Option<Vec<_>>>()
    else {
        return Ok(None);
    };
    let second = rows.clone().nth(1).filter(|row| row.cells.len() == 1);
    if let ([n], Some(m)) = (&numbers[..], second.and_then(|row| number(&row.cells[0]))) {
        let below = Below(NamedGraph::of_edges(rows.clone().skip(2))?);
        if below.has_vertices(*n) && below.has_edges(m) {
            return Ok(Some((2, below.0)));
        }
    }
    let below = Below(NamedGraph::of_edges(rows.skip(1))?);
    let vertices = below.0.names.len();
    let edges = below.0.edges.len();
    let is_near = match numbers[..] {
        _ if edges == 0 => false,
        [n] if below.has_vertices(n) => return Ok(Some((1, below.0))),
        [n, m] if below.has_vertices(n) && below.has_edges(m) => return Ok(Some((1, below.0))),
        [n, m] if below.leaves_out_vertices(n) && m == edges && !below.names(m) => {
            return Ok(Some((1, below.with_vertices(n)?)));
        }
        [n] => below.leaves_out_vertices(n) || ((n == edges || n == vertices) && !below.names(n)),
        [n, m] => below.is_nearly_counted_by(n, m),
        [rows, columns, entries] => rows == columns && entries == edges && rows >= vertices,
        _ => false,
    };
    if is_near {
        return Err(first.line.doubt(format_args!(
            "may be meant as the size of the graph, but the lines below have {} and {}",
            counted(vertices, "vertex"),
            counted(edges, "edge")
        )));
    }
    Ok(None)
}

/// The graph under a row that may be a size line.
struct Below(NamedGraph);

impl Below {
    fn names(&self, number: usize) -> bool {
        self.0.find(&number.to_string()).is_some()
    }

    /// The first vertex, if they are counted from 0 or from 1.
    fn base(&self) -> usize {
        usize::from(!self.names(0))
    }

    /// How many vertices there must be, if they are counted so. Names that are words, or sparse, give none.
    fn span(&self) -> Option<usize> {
        let names = &self.0.names;
        let highest = names.iter().try_fold(0, |most, name| Some(number(name)?.max(most)))?;
        Some(highest.saturating_add(1) - self.base()).filter(|&span| span <= 2 * names.len())
    }

    /// Where the names run past `n`, and have it among them, it may as well be the end of an edge.
    fn has_vertices(&self, n: usize) -> bool {
        n == self.0.names.len() && !(self.names(n) && self.span() > Some(n))
    }

    /// Whether there may be so many, some of which are on no edge.
    fn leaves_out_vertices(&self, n: usize) -> bool {
        let named = self.0.names.len();
        n > named && self.span().is_some_and(|span| (span..=2 * named).contains(&n))
    }

    /// A file may list each edge in both directions.
    fn has_edges(&self, m: usize) -> bool {
        let edges = &self.0.edges;
        m == edges.len()
            || (2 * m == edges.len() && m == different_edges(edges.iter().copied()).len())
    }

    fn with_vertices(mut self, n: usize) -> Result<NamedGraph> {
        let base = self.base();
        for name in base..base + n {
            self.0.vertex(&name.to_string())?;
        }
        Ok(self.0)
    }

    fn is_nearly_counted_by(&self, n: usize, m: usize) -> bool {
        let edges = self.0.edges.len();
        let n_fits = n == self.0.names.len() || self.leaves_out_vertices(n);
        // The next number after the vertices may well be one more vertex.
        let is_stray = |number: usize| match self.span() {
            Some(span) => number > span + self.base(),
            None => !self.names(number) && n == self.0.names.len(),
        };
        (n_fits && m == edges && n != m)
            || (is_stray(m) && ((n_fits && m <= n.saturating_mul(n)) || m == edges))
            || (is_stray(n) && (n == edges || m == edges))
    }
}
