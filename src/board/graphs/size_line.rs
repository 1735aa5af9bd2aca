//! A first row of numbers above an edge list, which may give its numbers of vertices and edges.

use super::lines::{Line, Row};
use super::named::NamedGraph;
use crate::error::Result;
use crate::text::number;

pub(super) struct SizeLine<'a> {
    line: Line<'a>,
    numbers: Vec<usize>,
}

impl<'a> SizeLine<'a> {
    pub fn of(row: &Row<'a>) -> Option<Self> {
        let numbers = row.cells.iter().map(|cell| number(cell)).collect::<Option<Vec<_>>>()?;
        (numbers.len() <= 3).then_some(Self { line: row.line, numbers })
    }

    /// Gives back the graph of the rows `below` if this is surely its size, and `None` if it is surely not.
    pub fn check(self, below: NamedGraph) -> Result<Option<NamedGraph>> {
        let edges = below.edges.len();
        let mut is_on_edge = vec![false; below.names.len()];
        below
            .edges
            .iter()
            .flat_map(|&(a, b)| [a, b])
            .for_each(|end| is_on_edge[end as usize] = true);
        let joined = is_on_edge.iter().filter(|&&is| is).count();
        // A lone number that is no vertex below would add one, and so count itself.
        let with_itself = |lone| below.names.len() + usize::from(!has(&below, lone));
        match self.numbers[..] {
            _ if edges == 0 => Ok(None),
            [vertices, edges] => self.check_pair(vertices, edges, below),
            [lone] if [edges, joined, below.names.len(), with_itself(lone)].contains(&lone) => {
                Err(self.line.doubt(
                    "could be a vertex, or the number of vertices or edges: remove the line",
                ))
            }
            [rows, columns, entries] if rows == columns && entries == edges => Err(self
                .line
                .doubt("could be a loop, or the size of a sparse matrix: remove the line")),
            _ => Ok(None),
        }
    }

    fn check_pair(&self, n: usize, m: usize, mut below: NamedGraph) -> Result<Option<NamedGraph>> {
        let vertices = below.names.len();
        let edges = below.edges.len();
        let base = usize::from(!has(&below, 0));
        // The least number of vertices that names counted from 0 or 1 allow, unless they are too sparse for that.
        let highest = below
            .names
            .iter()
            .map(|name| number(name))
            .try_fold(0, |most, name| Some(name?.max(most)));
        let span = highest
            .map(|highest| highest.saturating_add(1) - base)
            .filter(|&span| span <= 2 * vertices);
        let n_fits = n == vertices || span.is_some_and(|span| (span..=2 * vertices).contains(&n));
        // Names that run past n, and have n among them, make the line as good an edge.
        let is_among_names = has(&below, n) && span.is_some_and(|span| span > n);
        if m == edges && n_fits && !has(&below, m) && !is_among_names {
            for name in (base..base + n).filter(|_| n != vertices) {
                below.vertex(&name.to_string())?;
            }
            return Ok(Some(below));
        }
        let ends = below.find(&n.to_string()).zip(below.find(&m.to_string()));
        let changes_nothing = ends.is_some_and(|(a, b)| {
            a == b || below.edges.contains(&(a, b)) || below.edges.contains(&(b, a))
        });
        if (n, m) == (vertices, edges) && !changes_nothing {
            return Err(self.line.doubt("could be an edge, or the numbers of vertices and edges: remove the line, or move it down"));
        }
        // The next number after the vertices may well be one more vertex.
        let is_stray = |name: usize| match span {
            Some(span) => name > span + base,
            None => !has(&below, name) && n == vertices,
        };
        let is_wrong_size = (is_stray(m) && ((n_fits && m <= n * n) || m == edges))
            || (is_stray(n) && (n == edges || m == edges));
        if is_wrong_size {
            return Err(self.line.doubt(format_args!(
                "looks like the numbers of vertices and edges, but the lines below have {vertices} and {edges}"
            )));
        }
        Ok(None)
    }
}

fn has(graph: &NamedGraph, name: usize) -> bool {
    graph.find(&name.to_string()).is_some()
}
