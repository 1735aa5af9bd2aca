//! Holds a file to the numbers of vertices and edges that it gives itself.

use super::lines::{Line, Text};
use crate::board::Board;
use crate::error::Result;
use crate::text::{counted, number};

const VERTEX_WORDS: [&str; 4] = ["vertices", "nodes", "order", "n"];
const EDGE_WORDS: [&str; 2] = ["edges", "m"];

/// Some programs count the entries that they write, and others the edges, which they write twice.
pub(super) fn check_edges(line: Line, declared: usize, listed: usize, board: &Board) -> Result<()> {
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
                number(count).filter(|_| nouns.contains(&noun))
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
