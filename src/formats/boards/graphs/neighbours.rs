//! Lists of neighbours: `1: 2 3`, or without the colon if that is asked for.

use super::declared;
use super::lines::{GraphLine, Text, is_integer, real};
use super::named::{NamedGraph, one_way};
use crate::base::error::{Result, invalid, quoted};
use crate::base::split::{CellSplitter, Separator, unquoted};
use crate::formats::boards::BoardFile;
use crate::model::board::network::cells;

/// What stands before and after a colon that is no part of a name such as `GO:7` or `12:30`.
fn at_colon(line: GraphLine<'_>) -> Option<(&str, &str)> {
    let text = &line.text[CellSplitter::outside_brackets(line.text, Separator::Comment).next()?];
    let mut parts = CellSplitter::outside_brackets(text, Separator::Signs(":"));
    let head = parts.next()?;
    let list = text.get(head.end + 1..)?;
    let head = text[head].trim();
    let is_apart = list.is_empty() || list.starts_with(char::is_whitespace);
    (is_apart || (is_integer(head) && !list.contains(':'))).then_some((head, list))
}

/// Any line but a title must have its colon.
pub(super) fn fits(text: Text) -> bool {
    let mut lines = text.statements().skip(1).peekable();
    lines.peek().is_some() && lines.all(|line| at_colon(line).is_some())
}

pub(super) fn read(text: Text) -> Result<BoardFile> {
    let has_colons = fits(text) || text.statements().all(|line| at_colon(line).is_some());
    let lines = text.statements().skip_while(|&line| has_colons && is_title(line));
    let mut graph = NamedGraph::default();
    for line in lines.clone() {
        let (head, list) = match at_colon(line) {
            Some(parts) if has_colons => parts,
            _ => ("", line.text),
        };
        let list = list.trim().trim_end_matches([';', ',']);
        // Brackets round the whole list, unless they are part of each name.
        let inside =
            list.strip_prefix(['[', '{', '(']).and_then(|rest| rest.strip_suffix([']', '}', ')']));
        let inside = if has_colons && !(head.starts_with('(') && list.starts_with('(')) {
            inside
        } else {
            None
        };
        let list = inside.map_or_else(|| list.to_owned(), |inside| inside.replace('\'', "\""));
        let names = line.blame(cells(&list))?;
        let head = unquoted(head);
        let names = has_colons
            .then_some(&head)
            .into_iter()
            .chain(names.iter().filter(|name| !name.is_empty()));
        if !text.is_format_named
            && let Some(cell) = names.clone().skip(1).find(|cell| !is_like(&head, cell))
        {
            return Err(line.doubt(format_args!(
                "has {}, which may be a weight, and no neighbour",
                quoted(cell)
            )));
        }
        let vertices: Vec<u32> = line.blame(names.map(|name| graph.vertex(name)).collect())?;
        graph.edges.extend(vertices.iter().skip(1).map(|&other| (vertices[0], other)));
    }
    let first_line = lines.clone().next().map_or(0, |line| line.number);
    if let Some(line) = text.calls_it_directed(first_line) {
        line.blame(text.check_both_ways(&graph.edges, &[], |vertex| graph.name(vertex)))?;
    }
    if text.is_format_named {
        return graph.finish("lists of neighbours");
    } else if !text.ignores_direction {
        check_is_undirected(&mut graph, lines)?;
    }
    let listed = graph.edges.len();
    let file = graph.finish("lists of neighbours")?;
    declared::check_heading(text, first_line, listed, &file.board)?;
    Ok(file)
}

/// Whether a neighbour is written as its vertex is, and not as `(2, 0.5)`, `2:0.5` or `0.5`.
fn is_like(head: &str, cell: &str) -> bool {
    let is_fraction = |name: &str| real(name).is_some() && !is_integer(name);
    let has_alike = |signs: [char; 4]| head.contains(signs) || !cell.contains(signs);
    let is_sign = cell.chars().all(|letter| letter.is_ascii_punctuation());
    !is_sign
        && (is_fraction(head) || !is_fraction(cell))
        && (!is_integer(head) || has_alike(['(', '[', ':', '=']))
}

/// A line without a colon, or one such as `Adjacency list:`.
fn is_title(line: GraphLine) -> bool {
    line.text.len() < 200
        && at_colon(line).is_none_or(|(head, list)| {
            list.trim().is_empty()
                && head.contains(' ')
                && head.split(' ').all(|word| word.len() > 3)
                && head.split(' ').skip(1).all(|word| word.starts_with(char::is_lowercase))
        })
}

/// Each edge must be listed at both its ends, or each at the end whose line comes first, or last.
fn check_is_undirected<'a>(
    graph: &mut NamedGraph,
    lines: impl Iterator<Item = GraphLine<'a>>,
) -> Result<()> {
    let Some((from, to)) = one_way(&mut graph.edges) else { return Ok(()) };
    let mut line_of = vec![usize::MAX; graph.names.len()];
    for line in lines {
        if let Some(head) = at_colon(line).and_then(|(head, _)| graph.find(&unquoted(head))) {
            line_of[head as usize] = line.number;
        }
    }
    let goes_down = |&(a, b): &(u32, u32)| line_of[a as usize] <= line_of[b as usize];
    let goes_up = |&(a, b): &(u32, u32)| line_of[a as usize] >= line_of[b as usize];
    if graph.edges.iter().all(goes_down) || graph.edges.iter().all(goes_up) {
        return Ok(());
    }
    invalid!(
        "line {}: {} lists {}, which does not list it. So the file is cut off, or the graph is directed. \
         `graph_format=neighbours` takes each entry for an edge",
        line_of[from as usize],
        quoted(&graph.names[from as usize]),
        quoted(&graph.names[to as usize])
    )
}
