//! A file may say that its edges are directed. It is then read only if each is there both ways.

use super::edges::EdgeList;
use super::lines::{GraphLine, Text};
use super::table::TableRow;
use crate::base::error::{Result, invalid, quoted};

/// Whether a cell only stands between the two ends of an edge.
pub(super) fn is_connector(cell: &str) -> bool {
    is_arrow(cell) || ["-", "--", "<->"].contains(&cell)
}

fn is_arrow(cell: &str) -> bool {
    ["->", "-->", "=>", "→", "<-", "←"].contains(&cell)
}

impl<'a> Text<'a> {
    /// Each of the `arcs` goes one way, and each of the `edges` both.
    pub fn check_both_ways(
        self,
        arcs: &[(u32, u32)],
        edges: &[(u32, u32)],
        name: impl Fn(u32) -> String,
    ) -> Result<()> {
        if self.ignores_direction || arcs.is_empty() {
            return Ok(());
        }
        let mut ways = [arcs, edges].concat();
        ways.extend(edges.iter().map(|&(a, b)| (b, a)));
        ways.sort_unstable();
        let Some(&(from, to)) = arcs.iter().find(|&&(a, b)| ways.binary_search(&(b, a)).is_err())
        else {
            return Ok(());
        };
        invalid!(
            "the graph is directed, and has an edge from {} to {} but none back. ktour takes only \
             undirected graphs: `ignore_direction` makes every edge go both ways",
            quoted(&name(from)),
            quoted(&name(to))
        )
    }

    /// A title or comment above line `first_row` that calls the graph directed.
    pub fn calls_it_directed(self, first_row: usize) -> Option<GraphLine<'a>> {
        self.lines().take_while(|line| line.number < first_row).find(|line| {
            let text = line.text.to_lowercase();
            let has = |wanted: &[&str]| {
                text.split(|letter: char| !letter.is_alphanumeric())
                    .any(|word| wanted.contains(&word))
            };
            // KONECT begins with `% asym`.
            has(&["directed", "digraph", "asym"])
                && !has(&["undirected", "un", "not", "non", "no", "false", "source", "from"])
                || text.contains("directed graph") && !has(&["undirected", "un", "not", "non"])
        })
    }
}

/// An edge list says it above its rows, with arrows, or in a column such as Gephi's `Type`.
pub(super) fn check_rows(text: Text, first_row: usize, list: &EdgeList) -> Result<()> {
    let graph = &list.graph;
    let name = |vertex| graph.name(vertex);
    if let Some(line) = text.calls_it_directed(first_row) {
        return line.blame(text.check_both_ways(&graph.edges, &[], name));
    }
    let flags = list
        .heading
        .columns
        .iter()
        .position(|column| column.ends_with("directed") && column != "undirected");
    let is_arc = |row: &TableRow| {
        let is_flagged = |column: usize| {
            row.cells
                .get(column)
                .is_some_and(|cell| ["true", "yes", "1"].contains(&&*cell.to_lowercase()))
        };
        let first_label = if list.heading.ends.is_some() { 0 } else { 2 };
        flags.is_some_and(is_flagged)
            || row.cells.get(1).is_some_and(|cell| is_arrow(cell))
            || row.cells.iter().skip(first_label).any(|cell| cell.eq_ignore_ascii_case("directed"))
    };
    let mut arc_lines = list.written_rows().filter(is_arc).map(|row| row.line).peekable();
    let Some(&first) = arc_lines.peek() else { return Ok(()) };
    let mut arcs = Vec::new();
    let mut edges = Vec::new();
    for (row, &(a, b)) in list.rows().filter(|row| row.cells.len() > 1).zip(&graph.edges) {
        while arc_lines.next_if(|line| line.number < row.line.number).is_some() {}
        match arc_lines.peek().filter(|line| line.number == row.line.number) {
            Some(line) if line.text.contains("<- ") || line.text.contains('←') => {
                arcs.push((b, a))
            }
            Some(_) => arcs.push((a, b)),
            None => edges.push((a, b)),
        }
    }
    first.blame(text.check_both_ways(&arcs, &edges, name))
}
