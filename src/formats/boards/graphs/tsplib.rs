//! The Hamiltonian cycle problems of TSPLIB.

use super::described;
use super::lines::{GraphLine, Text};
use super::named::numbered;
use crate::base::error::{Result, invalid};
use crate::base::text::counted;
use crate::formats::boards::BoardFile;
use crate::model::board::Piece;
use crate::model::query::Closure;

const SECTIONS: [&str; 4] =
    ["EDGE_DATA_SECTION", "EDGE_WEIGHT_SECTION", "NODE_COORD_SECTION", "TOUR_SECTION"];

pub(super) fn fits(text: Text) -> bool {
    let is_section = |word: &str| SECTIONS.iter().any(|name| word.eq_ignore_ascii_case(name));
    text.lines().any(|line| is_section(line.text.trim().trim_end_matches([':', ' '])))
}

pub(super) fn read(text: Text) -> Result<BoardFile> {
    let mut lines = text.statements();
    let mut vertices = 0;
    let mut has_lists = false;
    let mut edges = None;
    let mut fixed = Vec::new();
    while let Some(line) = lines.next() {
        let value = line.words().nth(1).unwrap_or_default().to_lowercase();
        match &*line.first_word() {
            "eof" => break,
            "dimension" if vertices == 0 => vertices = line.vertex_count(&value)?,
            "type" if value != "hcp" => return Err(line.error("the type must be HCP")),
            "edge_data_format" => has_lists = value == "adj_list",
            "edge_data_section" if edges.is_none() => {
                edges = Some(section(&mut lines, vertices, has_lists)?);
            }
            "fixed_edges" | "fixed_edges_section" => {
                fixed.extend(section(&mut lines, vertices, false)?);
            }
            "" | "-1" | "comment" => {}
            word if edges.is_some() || word.ends_with("_section") => {
                return Err(line.quote("is no part of a Hamiltonian cycle problem of TSPLIB"));
            }
            _ => {}
        }
    }
    let Some(edges) = edges else { invalid!("a graph of TSPLIB needs an EDGE_DATA_SECTION") };
    let mut file = described(numbered(1, vertices, edges)?, "TSPLIB HCP");
    if let Some((a, b)) = fixed.iter().find(|&&(a, b)| !file.board.joins(&Piece::default(), a, b)) {
        invalid!("the fixed edge from {} to {} is not among the edges", a + 1, b + 1);
    }
    if !fixed.is_empty() {
        file.summary += &format!(", {}", counted(fixed.len(), "fixed edge"));
    }
    file.summary += "; it asks for cycles, unless `paths` or `open` is given";
    file.selection.closure = Some(Closure::Closed);
    Ok(BoardFile { required: fixed, ..file })
}

/// The edges up to the -1 that ends a section. Each list of neighbours ends with a -1 of its own.
fn section<'a>(
    lines: &mut impl Iterator<Item = GraphLine<'a>>,
    vertices: usize,
    has_lists: bool,
) -> Result<Vec<(u32, u32)>> {
    let mut edges = Vec::new();
    let mut head = None;
    for line in lines {
        let words = Vec::from_iter(line.words());
        match words[..] {
            [end] if end.eq_ignore_ascii_case("eof") => return Ok(edges),
            [a, b] if !has_lists && a != "-1" => {
                edges.push((line.vertex(a, vertices)?, line.vertex(b, vertices)?));
            }
            [] | ["-1", ..] => {}
            _ if has_lists => {}
            _ => return Err(line.quote("is not an edge of two vertices")),
        }
        for word in words.into_iter().filter(|&word| has_lists || word == "-1") {
            match (word, head) {
                ("-1", None) => return Ok(edges),
                ("-1", Some(_)) => head = None,
                (_, None) => head = Some(line.vertex(word, vertices)?),
                (_, Some(head)) => edges.push((head, line.vertex(word, vertices)?)),
            }
        }
    }
    invalid!("a list of edges does not end with -1 or EOF, so the file may be cut off")
}
