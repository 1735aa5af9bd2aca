//! graph6, sparse6 and digraph6, as nauty's `formats.txt` defines them. Each byte holds six bits, plus 63.

use super::described;
use super::lines::{Text, is_fence};
use super::named::numbered;
use crate::base::error::{Result, invalid};
use crate::base::text::numbered_lines;
use crate::formats::boards::BoardFile;
use crate::model::board::Board;
use crate::model::board::network::{MAX_EDGES, MAX_VERTICES};

const HEADERS: [&str; 3] = [">>graph6<<", ">>sparse6<<", ">>digraph6<<"];

#[derive(Clone, Copy, PartialEq)]
enum Code {
    Dense,
    Sparse,
    Directed,
}

/// Whether a line of such a file stands for a graph, well or badly.
pub(crate) fn is_statement(line: &str) -> bool {
    let line = line.trim();
    !(line.is_empty() || line.starts_with('#') || is_fence(line) || HEADERS.contains(&line))
}

/// Whether a line is a graph, or says that it is one.
fn is_graph(line: &str) -> bool {
    HEADERS.iter().any(|header| line.starts_with(header)) || parts(line).is_ok()
}

/// Whether a text begins with a graph. A word such as `Dog` can be one, but is a vertex if an edge below has it.
pub(crate) fn begins(text: &str) -> bool {
    let mut lines =
        numbered_lines(text).map(|(_, line)| line.trim()).filter(|line| is_statement(line));
    let Some(first) = lines.next() else { return false };
    let is_edge_at_first =
        |line: &str| line != first && line.split([' ', '\t', ',', ';']).any(|name| name == first);
    is_graph(first) && !lines.any(is_edge_at_first)
}

pub(super) fn read(text: Text) -> Result<BoardFile> {
    let mut lines = text.lines().filter(|line| is_statement(line.text));
    let Some(line) = lines.next() else { invalid!("the file has no graph") };
    let board = decode(line.text, text.ignores_direction).map_err(|error| line.quote(error))?;
    match lines.next() {
        Some(next) if is_graph(next.text.trim()) => Err(next.quote(
            "is a second graph. Only the command's `count` takes several, and without \
             shards, checkpoints, estimates or pictures",
        )),
        Some(next) => Err(next.doubt("follows a line that is a whole graph in graph6")),
        None => Ok(described(board, if line.text.contains(':') { "sparse6" } else { "graph6" })),
    }
}

/// An error goes on from the text of the line.
pub(crate) fn decode(line: &str, ignores_direction: bool) -> Result<Board> {
    let (code, vertices, data) = parts(line)?;
    if !(1..=MAX_VERTICES).contains(&vertices) {
        invalid!("has {vertices} vertices, and a graph must have from 1 to {MAX_VERTICES}");
    }
    let bits =
        data.iter().flat_map(|byte| (0..6).rev().map(move |bit| (byte - 63) >> bit & 1 == 1));
    let size = vertices as u32;
    let edges = match code {
        Code::Sparse => sparse_edges(size, bits),
        // A bit for each pair, in the order 0-1, 0-2, 1-2, 0-3 and so on.
        Code::Dense => {
            marked((1..size).flat_map(|high| (0..high).map(move |low| (low, high))), bits)
        }
        Code::Directed => {
            marked((0..size).flat_map(|from| (0..size).map(move |to| (from, to))), bits)
        }
    };
    if edges.len() > MAX_EDGES {
        invalid!("is over the limit of {MAX_EDGES} edges");
    }
    let text = Text { whole: line, is_format_named: true, ignores_direction };
    if code == Code::Directed
        && let Err(error) = text.check_both_ways(&edges, &[], |vertex| vertex.to_string())
    {
        invalid!("is digraph6, so {error}");
    }
    numbered(0, vertices, edges)
}

/// Each vertex's neighbours as a set, for a sound line of plain graph6 with up to 64 vertices.
#[cfg(feature = "cli")]
pub(crate) fn decode_sets<'a>(line: &str, sets: &'a mut [u64; 64]) -> Option<&'a [u64]> {
    let Ok((Code::Dense, vertices, data)) = parts(line) else { return None };
    let sets = sets.get_mut(..vertices)?;
    let mut bytes = data.iter();
    // The bits that are read and not yet used, the first lowest.
    let (mut bits, mut held) = (0_u128, 0);
    for high in 0..vertices {
        while held < high {
            bits |= u128::from((bytes.next()? - 63).reverse_bits() >> 2) << held;
            held += 6;
        }
        let lower = bits as u64 & ((1 << high) - 1);
        (bits, held) = (bits >> high, held - high);
        sets[high] = lower;
        sets[..high].iter_mut().zip(0..).for_each(|(set, low)| *set |= (lower >> low & 1) << high);
    }
    Some(sets)
}

/// The code, the number of vertices, and the bytes of the edges.
fn parts(line: &str) -> Result<(Code, usize, &[u8])> {
    let line = line.trim();
    let line = HEADERS.iter().find_map(|header| line.strip_prefix(header)).unwrap_or(line);
    let (code, bytes) = match line.as_bytes() {
        [b'&', rest @ ..] => (Code::Directed, rest),
        [b';', ..] => invalid!("is incremental sparse6: convert it with nauty's `copyg -s`"),
        [b':', rest @ ..] => (Code::Sparse, rest),
        bytes => (Code::Dense, bytes),
    };
    let size = match bytes {
        [b'~', b'~', rest @ ..] => rest.split_at_checked(6),
        [b'~', rest @ ..] => rest.split_at_checked(3),
        _ => bytes.split_at_checked(1),
    };
    let is_in_alphabet = bytes.iter().all(|byte| (63..=126).contains(byte));
    let (Some((size, data)), true) = (size, is_in_alphabet) else {
        invalid!("is neither graph6 nor sparse6");
    };
    let vertices = size.iter().fold(0_u128, |sum, byte| sum << 6 | u128::from(byte - 63));
    let is_sparse = code == Code::Sparse;
    let pairs = match code {
        Code::Directed => vertices * vertices,
        _ => vertices * vertices.saturating_sub(1) / 2,
    };
    let padding = (1 << (pairs.next_multiple_of(6) - pairs)) - 1;
    if !is_sparse && data.len() as u128 != pairs.div_ceil(6) {
        let needed = bytes.len() as u128 - data.len() as u128 + pairs.div_ceil(6);
        invalid!(
            "is not graph6: {vertices} vertices take {needed} characters, and it has {}",
            bytes.len()
        );
    } else if !is_sparse && data.last().is_some_and(|last| (last - 63) & padding != 0) {
        invalid!("is not graph6: it has bits past its last edge");
    }
    Ok((code, vertices.try_into().unwrap_or(usize::MAX), data))
}

fn marked(
    pairs: impl Iterator<Item = (u32, u32)>,
    bits: impl Iterator<Item = bool>,
) -> Vec<(u32, u32)> {
    pairs.zip(bits).filter_map(|(pair, bit)| bit.then_some(pair)).take(MAX_EDGES + 1).collect()
}

/// Each bit that moves the current vertex on by one is followed by a number. A higher number
/// becomes the current vertex, and any other is a neighbour of it.
fn sparse_edges(vertices: u32, mut bits: impl Iterator<Item = bool>) -> Vec<(u32, u32)> {
    let width = vertices.next_power_of_two().ilog2();
    let mut edges = Vec::new();
    let mut current = 0;
    while let Some(moves_on) = bits.next()
        && let Some(other) =
            (0..width).try_fold(0, |sum, _| Some(sum << 1 | u32::from(bits.next()?)))
    {
        current += u32::from(moves_on);
        if current.max(other) >= vertices || edges.len() > MAX_EDGES {
            break;
        } else if other > current {
            current = other;
        } else {
            edges.push((other, current));
        }
    }
    edges
}
