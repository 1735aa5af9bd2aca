//! DIMACS, and the variants of it that leave out the kind of problem or the `e` of each edge.

use super::lines::{GraphLine, Text};
use super::named::numbered;
use super::{declared, described};
use crate::base::error::{Result, invalid};
use crate::base::text::number;
use crate::formats::boards::BoardFile;

const UNDIRECTED_KINDS: [&str; 4] = ["edge", "edges", "col", "tw"];
const DIRECTED_KINDS: [&str; 5] = ["sp", "arc", "max", "min", "asn"];

enum Statement<'a> {
    /// A comment, or the weight or place of a vertex.
    Other,
    Problem {
        kind: String,
        vertices: &'a str,
        edges: usize,
    },
    Edge(&'a str, &'a str),
    Arc(&'a str, &'a str),
}

fn statement(line: GraphLine<'_>) -> Option<Statement<'_>> {
    let words = Vec::from_iter(line.words().take(5));
    let problem = |kind: &str, vertices, edges| {
        number(vertices)?;
        Some(Statement::Problem { kind: kind.to_lowercase(), vertices, edges: number(edges)? })
    };
    match words[..] {
        [] | ["c" | "C" | "n" | "N" | "d" | "v" | "x", ..] => Some(Statement::Other),
        ["p" | "P", kind, vertices, edges] => problem(kind, vertices, edges),
        ["p" | "P", vertices, edges] => problem("", vertices, edges),
        ["e" | "E", a, b, ..] => Some(Statement::Edge(a, b)),
        ["a" | "A", a, b, ..] => Some(Statement::Arc(a, b)),
        [a, b] if number(a).is_some() => Some(Statement::Edge(a, b)),
        _ => None,
    }
}

/// A problem line of an unknown kind could be an edge at a vertex `p`, so then the rest must fit too.
pub(super) fn fits(text: Text) -> bool {
    let mut problems =
        text.statements().filter(|line| line.text.trim_start().starts_with(['p', 'P']));
    let Some(Statement::Problem { kind, .. }) = problems.find_map(statement) else { return false };
    let is_sound = |line: GraphLine| match statement(line) {
        Some(Statement::Other) => !line.text.trim_start().starts_with(['d', 'v', 'x']),
        Some(Statement::Edge(a, b)) => number(a).and(number(b)).is_some(),
        other => other.is_some(),
    };
    UNDIRECTED_KINDS.contains(&&*kind) || DIRECTED_KINDS.contains(&&*kind) || kind == "cnf" || {
        text.statements().all(is_sound)
            && text.statements().any(|line| matches!(statement(line), Some(Statement::Edge(..))))
    }
}

pub(super) fn read(text: Text) -> Result<BoardFile> {
    let mut problem = None;
    let mut vertices = 0;
    let mut is_directed = false;
    let mut edges = Vec::new();
    let mut arcs = Vec::new();
    for line in text.statements() {
        match statement(line) {
            Some(Statement::Other) => {}
            Some(Statement::Problem { kind, .. }) if kind == "cnf" => {
                return Err(line.quote("begins a formula in DIMACS CNF, which is no graph"));
            }
            Some(Statement::Problem { kind, vertices: word, edges }) if problem.is_none() => {
                is_directed = DIRECTED_KINDS.contains(&&*kind)
                    || text.calls_it_directed(line.number).is_some();
                vertices = line.vertex_count(word)?;
                problem = Some((line, edges));
            }
            Some(Statement::Edge(a, b)) if !is_directed => {
                edges.push((line.vertex(a, vertices)?, line.vertex(b, vertices)?));
            }
            Some(Statement::Edge(a, b) | Statement::Arc(a, b)) => {
                arcs.push((line.vertex(a, vertices)?, line.vertex(b, vertices)?));
            }
            _ => return Err(line.quote("is not a DIMACS edge such as 'e 1 2'")),
        }
    }
    let Some((line, declared)) = problem else { invalid!("DIMACS needs a line 'p edge N M'") };
    text.check_both_ways(&arcs, &edges, |vertex| (vertex + 1).to_string())?;
    edges.extend(arcs);
    let listed = edges.len();
    let board = numbered(1, vertices, edges)?;
    declared::check_edges(line, declared, listed, &board)?;
    Ok(described(board, "DIMACS"))
}
