//! Boards and queries.

use std::path::PathBuf;

use ktour::{BoardFile, BoardReader, Error};
use pyo3::prelude::*;

use crate::error::Result;
use crate::pipes;
use crate::watch::{Resources, warn};

/// The value of one of the library's enums that has this name on the command line.
pub fn named<T: serde::de::DeserializeOwned>(what: &str, name: &str) -> Result<T, Error> {
    let parsed = serde_json::from_value(name.to_lowercase().replace('_', "-").into());
    parsed.map_err(|error| Error::Invalid(format!("{what}: {error}")))
}

#[pyclass(frozen, module = "ktour._core")]
pub struct Board(BoardFile);

impl From<ktour::Board> for Board {
    fn from(board: ktour::Board) -> Self {
        Self(board.into())
    }
}

/// The fields of `ktour._arguments.Reading`.
#[derive(FromPyObject)]
struct Reading {
    graph: bool,
    graph_format: Option<String>,
    ignore_direction: bool,
    empty: Vec<String>,
    hole: Vec<String>,
}

impl Reading {
    fn reader(&self) -> Result<BoardReader, Error> {
        let mut reader =
            self.empty.iter().fold(BoardReader::new(), |reader, mark| reader.empty(mark));
        reader = self.hole.iter().fold(reader, |reader, mark| reader.hole(mark));
        if let Some(name) = &self.graph_format {
            reader = reader.graph_format(named("graph_format", name)?);
        }
        if self.graph {
            reader = reader.graph();
        }
        Ok(if self.ignore_direction { reader.ignore_direction() } else { reader })
    }
}

#[pymethods]
impl Board {
    #[staticmethod]
    fn of_size(size: &str, holes: Vec<u32>, clues: Vec<(usize, u32)>) -> Result<Self> {
        Ok(size.parse::<ktour::Board>()?.with_holes(holes)?.with_clues(clues)?.into())
    }

    #[staticmethod]
    fn of_edges(names: Vec<String>, edges: Vec<(u32, u32)>) -> Result<Self> {
        Ok(ktour::Board::from_edges(names, edges)?.into())
    }

    #[staticmethod]
    fn of_file(py: Python, path: PathBuf, reading: Reading, resources: Resources) -> Result<Self> {
        let reader = reading.reader()?;
        let file = resources.run(py, |run| reader.parse_from(pipes::input(&path, run)?))?;
        if !file.warnings.is_empty() {
            warn(py, &format!("{}: {file}", path.display()))?;
        }
        Ok(Self(file))
    }

    fn is_graph(&self) -> bool {
        self.0.board.is_graph()
    }

    /// Whether it is a graph with an integer for a vertex.
    fn has_integer_names(&self) -> bool {
        let board = &self.0.board;
        board.is_graph()
            && board.squares().any(|vertex| board.algebraic(vertex).parse::<i128>().is_ok())
    }

    fn has_clues(&self) -> bool {
        self.0.board.clues().next().is_some()
    }

    fn square(&self, name: &str) -> Result<u32> {
        Ok(self.0.board.square(name)?)
    }

    fn squares_named(&self, list: &str) -> Result<Vec<u32>> {
        Ok(self.0.board.squares_named(list)?)
    }

    fn move_named(&self, text: &str) -> Result<(u32, u32)> {
        Ok(self.0.board.move_named(text)?)
    }
}

/// The fields of `ktour._arguments.Selection`.
#[derive(FromPyObject)]
struct Selection {
    piece: Option<String>,
    wrap: Option<String>,
    closure: Option<String>,
    equivalence: String,
    start: Option<u32>,
    end: Option<u32>,
    opening: Vec<u32>,
    via: Vec<u32>,
    waypoints: bool,
    require: Vec<(u32, u32)>,
    forbid: Vec<(u32, u32)>,
    symmetry: Option<String>,
    any_start: bool,
    magic: bool,
    fewest: Option<String>,
    most: Option<String>,
}

impl Selection {
    fn plain(self) -> Result<ktour::Selection, Error> {
        let mut plain = ktour::Selection::default();
        plain.piece = self.piece.map(|piece| piece.parse()).transpose()?;
        plain.wrap = self.wrap.map(|name| named("wrap", &name)).transpose()?;
        plain.closure = self.closure.map(|name| named("closure", &name)).transpose()?;
        plain.equivalence = named("equivalence", &self.equivalence)?;
        plain.start = self.start;
        plain.end = self.end;
        plain.opening = self.opening;
        plain.via = self.via;
        plain.waypoints = self.waypoints;
        plain.required = self.require;
        plain.forbidden = self.forbid;
        plain.symmetry = self.symmetry.map(|name| named("symmetry", &name)).transpose()?;
        plain.any_start = self.any_start;
        plain.magic = self.magic;
        plain.fewest = self.fewest;
        plain.most = self.most;
        Ok(plain)
    }
}

#[pyclass(frozen, module = "ktour._core")]
pub struct Query(pub ktour::Query);

#[pymethods]
impl Query {
    #[staticmethod]
    fn of(board: &Board, selection: Selection, tours: Option<PathBuf>) -> Result<Self> {
        let mut selection = selection.plain()?;
        if let Some(tours) = tours {
            (selection, _) = selection.or_recorded(&tours, &board.0)?;
            // They are read one by one, and so cannot be shown to be the best.
            selection.fewest = None;
            selection.most = None;
        }
        Ok(Self(board.0.clone().query_with(selection)?))
    }

    #[staticmethod]
    fn of_json(json: &str) -> Result<Self> {
        Ok(Self(serde_json::from_str(json).map_err(|error| Error::Invalid(error.to_string()))?))
    }

    fn json(&self) -> String {
        serde_json::to_string(&self.0).expect("a query has only lists, numbers and text")
    }

    fn steps(&self) -> usize {
        self.0.board().square_count()
    }

    fn index_bytes(&self) -> usize {
        self.0.board().index_bytes()
    }

    fn squares(&self) -> Vec<u32> {
        self.0.board().squares().collect()
    }

    /// The sides of the board, or its number of vertices.
    fn shape(&self) -> Vec<usize> {
        let board = self.0.board();
        match board.layers() {
            _ if board.is_graph() => vec![board.columns()],
            Some(layers) => vec![layers, board.rows() / layers, board.columns()],
            None => vec![board.rows(), board.columns()],
        }
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
