//! Reads graph files.
//!
//! Most formats name themselves in their first lines, and a file that does so has only that grammar. A bare
//! table of names or numbers is tried as a `matrix`, as `edges` and as each of the `rivals`. It is
//! read only if all the grammars that accept it give the same graph.

mod cells;
mod declared;
mod dimacs;
mod direction;
mod edges;
mod foreign;
pub(crate) mod graph6;
mod graphml;
mod heading;
mod json;
mod lines;
mod matrix;
mod mtx;
mod named;
mod neighbours;
mod rivals;
mod table;
mod tsplib;

use self::edges::EdgeList;
use self::lines::Text;
use self::table::TextTable;
use super::BoardFile;
use crate::base::error::{Result, invalid};
use crate::base::text::{counted, unmarked};
use crate::model::board::Board;

/// A way to write a graph in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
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

pub(super) fn read(
    text: &str,
    asked: Option<GraphFormat>,
    ignores_direction: bool,
) -> Result<BoardFile> {
    let text = Text { whole: unmarked(text), is_format_named: asked.is_some(), ignores_direction };
    let format = match asked {
        None => own_format(text)?,
        asked => asked,
    };
    let table = || TextTable::new(text, heading::separator_of_header(text));
    match format {
        None => read_table(&table()?),
        Some(GraphFormat::Edges) => EdgeList::as_it_stands(&table()?)?.finish(),
        Some(GraphFormat::Matrix) => matrix::read(&TextTable::new(text, None)?),
        Some(GraphFormat::Neighbours) => neighbours::read(text),
        Some(GraphFormat::Dimacs) => dimacs::read(text),
        Some(GraphFormat::Tsplib) => tsplib::read(text),
        Some(GraphFormat::Graph6) => graph6::read(text),
        Some(GraphFormat::Mtx) => mtx::read(text),
        Some(GraphFormat::Graphml) => graphml::read(text),
        Some(GraphFormat::Json) => json::read(text),
    }
}

/// The format that a file names by its own keywords or signs, if it does.
fn own_format(text: Text) -> Result<Option<GraphFormat>> {
    let Some(first) = text.statements().next() else {
        invalid!("the file has no vertices: it is empty, or holds only comments");
    };
    foreign::check_is_none(text, first)?;
    Ok(match first.text.trim() {
        _ if graph6::begins(text.whole) => Some(GraphFormat::Graph6),
        line if mtx::is_banner(line) => Some(GraphFormat::Mtx),
        line if graphml::is_xml(line) => Some(GraphFormat::Graphml),
        line if line.starts_with('{') => Some(GraphFormat::Json),
        _ if dimacs::fits(text) => Some(GraphFormat::Dimacs),
        _ if tsplib::fits(text) => Some(GraphFormat::Tsplib),
        _ if neighbours::fits(text) => Some(GraphFormat::Neighbours),
        _ => None,
    })
}

fn read_table(table: &TextTable) -> Result<BoardFile> {
    // No edge list of three rows or more has the shape of a matrix of zeros and ones, and any other
    // matrix is refused until its format is named.
    if matrix::fits(table) {
        return matrix::read(table);
    }
    let mut list = EdgeList::as_it_stands(table)?;
    let is_plain = list.check_is_plain();
    let rivals = rivals::all(table, &list);
    let differs = |rival: &&rivals::Rival| !rival.graph.is_same_as(&list.graph);
    match (is_plain, rivals.iter().find(differs)) {
        (Ok(()), None) => list.finish(),
        (Ok(()), Some(rival)) => Err(rival.line.quote(format_args!(
            "has two readings, which give different graphs. If the file is {}, {}. If it is a plain \
             edge list, give `graph_format=edges`",
            rival.form, rival.remedy
        ))),
        (Err(miss), Some(rival)) => invalid!("{miss}.\nIt looks like {}: if so, {}", rival.form, rival.remedy),
        (Err(miss), None) => Err(miss),
    }
}

/// A graph that was read from a file of this form.
fn described(board: Board, form: &str) -> BoardFile {
    let edges = board.network.as_ref().map_or(0, |network| network.edge_count());
    let vertices = counted(board.square_count(), "vertex");
    BoardFile::new(board, format!("{form}, {vertices}, {}", counted(edges, "edge")))
}
