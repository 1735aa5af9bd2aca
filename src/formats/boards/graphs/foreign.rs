//! Formats that are known, and are refused by name.

use super::lines::{GraphLine, Text};
use crate::base::error::Result;
use crate::base::split::{CellSplitter, Separator};
use crate::base::text::number;

pub(super) fn check_is_none(text: Text, first: GraphLine) -> Result<()> {
    let is_comment = |line: &GraphLine| line.text.trim_start().starts_with(['%', '/']);
    let opening = Vec::from_iter(text.statements().filter(|line| !is_comment(line)).take(4));
    let start =
        Vec::from_iter(opening.iter().flat_map(|line| line.text.split_whitespace()).take(12));
    let start = start.join(" ").to_lowercase();
    let begins = |starts: &[&str]| starts.iter().any(|word| start.starts_with(word));
    let has_open_brace = opening
        .iter()
        .take(2)
        .any(|line| line.text.matches('{').count() > line.text.matches('}').count());
    let format = if begins(&["graph", "strict ", "digraph"])
        && (has_open_brace || start.contains(" -- ") && start.contains('{'))
    {
        "Graphviz's DOT"
    } else if begins(&["graph [", "graph[ ", "creator "]) && start.contains('[') {
        "GML"
    } else if begins(&["*vertices", "*network"]) {
        "Pajek's format"
    } else if begins(&["<"]) && text.whole.contains("<gexf") {
        "GEXF"
    } else if begins(&["leda.graph"]) {
        "LEDA's format"
    } else if begins(&["dl n=", "dl n =", "dl, n"]) {
        "UCINET's DL"
    } else if begins(&["nodedef>"]) {
        "GDF"
    } else if begins(&["(tlp "]) {
        "Tulip's format"
    } else if begins(&[">>planar_code", ">>edge_code"]) {
        "plantri's binary code"
    } else if is_plantri_ascii(first.text) {
        "plantri's ASCII code"
    } else if is_one_list(first, opening.len()) {
        "one list, as Python or JSON writes it"
    } else if is_tgf(text) {
        "the Trivial Graph Format, TGF"
    } else {
        return Ok(());
    };
    Err(first.doubt(format_args!(
        "begins a file in a form that is not read: {format}. Save the graph as GraphML, or as an edge \
         list with two names on each line"
    )))
}

/// The number of vertices, and then the neighbours of each as letters: `3 bc,ca,ab`.
fn is_plantri_ascii(line: &str) -> bool {
    let Some((vertices, lists)) = line.trim().split_once(' ') else { return false };
    let Some(vertices) = number(vertices).filter(|&vertices| vertices > 2) else { return false };
    let is_vertex = |letter: u8| letter >= b'a' && usize::from(letter - b'a') < vertices;
    lists.split(',').count() == vertices && lists.split(',').all(|list| list.bytes().all(is_vertex))
}

/// A list that holds the whole graph, and not just one edge.
fn is_one_list(first: GraphLine, lines: usize) -> bool {
    let line = first.text.trim();
    let mut cells = CellSplitter::outside_brackets(line, Separator::Signs(",;\t "));
    let is_one_cell = cells.by_ref().count() == 1;
    let is_nested = || line[1..].trim_start().starts_with(['[', '(', '{']);
    line.starts_with(['[', '('])
        && is_one_cell
        && (cells.unclosed.is_some() || (lines == 1 && is_nested()))
}

/// TGF has a line for each vertex, with its label, and then a `#` alone before the edges.
fn is_tgf(text: Text) -> bool {
    let Some(divider) = text.lines().position(|line| line.text.trim_start().starts_with('#'))
    else {
        return false;
    };
    let mut lines = text.lines();
    let first_word = |line: GraphLine<'_>| line.text.split_whitespace().next().map(str::to_owned);
    let vertices = std::collections::HashSet::<_>::from_iter(
        lines.by_ref().take(divider).filter_map(first_word),
    );
    let has_labels = text.lines().take(divider).any(|line| line.words().count() > 1);
    lines.next().is_some_and(|line| line.text.trim() == "#")
        && vertices.len() == divider
        && has_labels
        && lines.all(|line| line.text.split_whitespace().take(2).all(|end| vertices.contains(end)))
}
