//! Reads graph files.
//!
//! Each format has a grammar of its own, and shows itself in its first lines. What shows no sign
//! of any is an edge list only if `doubts` finds none.

mod declared;
mod dimacs;
mod doubts;
mod edges;
mod foreign;
pub(crate) mod graph6;
mod graphml;
mod json;
mod lines;
mod matrix;
mod mtx;
mod named;
mod neighbours;
mod size_line;
mod tsplib;

use self::lines::Text;
use super::{Board, BoardFile};
use crate::error::{Result, invalid};
use crate::text::counted;

const DIRECTED: &str = "the graph is directed, and ktour takes only undirected ones";

/// A way to write a graph in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GraphFormat {
    /// Two names on each line. Further cells are ignored.
    Edges,
    /// A name on each line, and then those of its neighbours.
    Neighbours,
    /// An adjacency matrix, in which any positive number is an edge.
    Matrix,
    /// `p edge N M`, and then `e U V` for each edge.
    Dimacs,
    /// A Hamiltonian cycle problem of TSPLIB.
    Tsplib,
    /// nauty's graph6 or sparse6.
    Graph6,
    /// Matrix Market.
    Mtx,
    /// GraphML.
    Graphml,
    /// The node-link or adjacency data of networkx.
    Json,
}

pub(super) fn read(text: &str, asked: Option<GraphFormat>) -> Result<BoardFile> {
    let text = Text::new(text)?;
    let is_sure = asked.is_some();
    match asked.map_or_else(|| format_of(text), Ok)? {
        GraphFormat::Edges => edges::read(text, is_sure),
        GraphFormat::Neighbours => neighbours::read(text, is_sure),
        GraphFormat::Matrix => matrix::read(text, is_sure),
        GraphFormat::Dimacs => dimacs::read(text),
        GraphFormat::Tsplib => tsplib::read(text),
        GraphFormat::Graph6 => graph6::read(text),
        GraphFormat::Mtx => mtx::read(text),
        GraphFormat::Graphml => graphml::read(text),
        GraphFormat::Json => json::read(text),
    }
}

fn format_of(text: Text) -> Result<GraphFormat> {
    let Some(first) = text.statements().next() else {
        invalid!("the file has no vertices: it is empty, or holds only comments");
    };
    foreign::check_is_none(text, first)?;
    Ok(match first.text.trim() {
        line if graph6::is_graph(line) => GraphFormat::Graph6,
        line if mtx::is_banner(line) => GraphFormat::Mtx,
        line if graphml::is_xml(line) => GraphFormat::Graphml,
        line if line.starts_with('{') => GraphFormat::Json,
        _ if dimacs::fits(text) => GraphFormat::Dimacs,
        _ if tsplib::fits(text) => GraphFormat::Tsplib,
        _ if neighbours::fits(text) => GraphFormat::Neighbours,
        _ if matrix::fits(text) => GraphFormat::Matrix,
        _ => GraphFormat::Edges,
    })
}

/// A graph that was read from a file of this form.
fn described(board: Board, form: &str) -> BoardFile {
    let edges = board.network.as_ref().map_or(0, |network| network.edge_count());
    let vertices = counted(board.square_count(), "vertex");
    BoardFile::new(board, format!("{form}, {vertices}, {}", counted(edges, "edge")))
}
