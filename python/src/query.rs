//! Boards and queries.

use std::path::PathBuf;

use ktour::{BoardReader, Closure, Equivalence, Error, Measure};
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
pub struct Board {
    board: ktour::Board,
    /// The moves that its file requires.
    required: Vec<(u32, u32)>,
}

impl From<ktour::Board> for Board {
    fn from(board: ktour::Board) -> Self {
        Self { board, required: Vec::new() }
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
    fn of_file(
        py: Python,
        path: PathBuf,
        graph: bool,
        graph_format: Option<String>,
        empty: Vec<String>,
        hole: Vec<String>,
        resources: Resources,
    ) -> Result<Self> {
        let reader = empty.iter().fold(BoardReader::new(), |reader, mark| reader.empty(mark));
        let reader = hole.iter().fold(reader, |reader, mark| reader.hole(mark));
        let reader = match graph_format {
            Some(name) => reader.graph_format(named("graph_format", &name)?),
            None if graph => BoardReader::new().graph(),
            None => reader,
        };
        let file = resources.run(py, |run| reader.parse_from(pipes::input(&path, run)?))?;
        if !file.warnings.is_empty() {
            warn(py, &format!("{}: {file}", path.display()))?;
        }
        Ok(Self { board: file.board, required: file.required })
    }

    fn is_graph(&self) -> bool {
        self.board.is_graph()
    }

    fn has_clues(&self) -> bool {
        self.board.clues().next().is_some()
    }

    fn square(&self, name: &str) -> Result<u32> {
        Ok(self.board.square(name)?)
    }

    fn squares_named(&self, list: &str) -> Result<Vec<u32>> {
        Ok(self.board.squares_named(list)?)
    }

    fn move_named(&self, text: &str) -> Result<(u32, u32)> {
        Ok(self.board.move_named(text)?)
    }
}

/// The fields of `ktour._arguments.Selection`.
#[derive(FromPyObject)]
struct Selection {
    piece: String,
    wrap: Option<String>,
    closure: String,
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

#[pyclass(frozen, module = "ktour._core")]
pub struct Query(pub ktour::Query);

#[pymethods]
impl Query {
    #[staticmethod]
    fn of(board: &Board, selection: Selection) -> Result<Self> {
        let fixed = board.required.iter().copied();
        let mut board = board.board.clone();
        if let Some(wrap) = selection.wrap {
            board = board.with_wrap(named("wrap", &wrap)?)?;
        }
        let mut query = ktour::Query::new(board)
            .with_piece(selection.piece.parse()?)
            .with_closure(named::<Closure>("closure", &selection.closure)?);
        if selection.waypoints {
            query = query.with_waypoints()?;
        }
        if !selection.via.is_empty() {
            query = query.with_via(&selection.via)?;
        }
        query = query.with_opening(&selection.opening)?;
        if let Some(start) = selection.start {
            query = query.with_start(start)?;
        }
        if let Some(end) = selection.end {
            query = query.with_end(end)?;
        }
        query = fixed
            .chain(selection.require)
            .try_fold(query, |query, (a, b)| query.with_required(a, b))?;
        query = selection
            .forbid
            .into_iter()
            .try_fold(query, |query, (a, b)| query.with_forbidden(a, b))?;
        if let Some(symmetry) = selection.symmetry {
            query = query.with_symmetry(named("symmetry", &symmetry)?)?;
        }
        if selection.any_start {
            query = query.with_any_start()?;
        }
        if selection.magic {
            query = query.with_magic()?;
        }
        if let Some(name) = selection.fewest {
            query = Measure::named(&name, &query).and_then(|measure| query.with_fewest(measure))?;
        }
        if let Some(name) = selection.most {
            query = Measure::named(&name, &query).and_then(|measure| query.with_most(measure))?;
        }
        Ok(Self(
            query.with_equivalence(named::<Equivalence>("equivalence", &selection.equivalence)?)?,
        ))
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
