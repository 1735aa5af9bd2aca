//! What a board file or graph file holds.

use std::fmt;

use super::BoardReader;
use crate::base::error::{Result, invalid};
use crate::model::board::Board;
use crate::model::query::{Query, Selection};

/// A board that a [`BoardReader`] has read. It displays as a sentence on how that was done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BoardFile {
    /// The board or graph.
    pub board: Board,
    /// The moves that every tour must make, such as the fixed edges of TSPLIB.
    pub required: Vec<(u32, u32)>,
    /// What else the file says of its tours: that TSPLIB asks for cycles, or a puzzle's piece and walls.
    pub selection: Selection,
    /// The form and size of what was read, for people.
    pub summary: String,
    /// Whatever may not have been meant as it was read.
    pub warnings: Vec<String>,
}

impl BoardFile {
    pub(super) fn new(board: Board, summary: String) -> Self {
        Self {
            board,
            required: Vec::new(),
            selection: Selection::default(),
            summary,
            warnings: Vec::new(),
        }
    }

    /// The query for the tours that the file asks for.
    pub fn query(self) -> Result<Query> {
        self.query_with(Selection::default())
    }

    /// The query for a selection of tours. What that leaves unsaid is as the file has it.
    pub fn query_with(self, selection: Selection) -> Result<Query> {
        let mut selection = selection.or(&self.selection);
        selection.required.extend(self.required);
        selection.query(self.board)
    }

    /// A board alone cannot hold required moves, and without them a count would be wrong.
    pub(crate) fn into_board(self) -> Result<(Board, String)> {
        if !self.required.is_empty() {
            invalid!("the graph has fixed edges: read it with BoardReader::parse");
        }
        let sentence = self.to_string();
        Ok((self.board, sentence))
    }
}

/// A board that comes from no file, and so has no rules of its own.
impl From<Board> for BoardFile {
    fn from(board: Board) -> Self {
        Self::new(board, String::new())
    }
}

impl fmt::Display for BoardFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        self.warnings.iter().try_for_each(|warning| write!(f, "; warning: {warning}"))
    }
}

impl Board {
    /// Reads the text of a graph file. Returns the graph, and a sentence for people on how it was read.
    ///
    /// ```
    /// let (board, how) = ktour::Board::read_graph("source,target\nx,y\ny,z\n")?;
    /// assert_eq!((board.square("z")?, how.as_str()), (2, "an edge list with a header, 3 vertices, 2 edges"));
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn read_graph(text: &str) -> Result<(Self, String)> {
        BoardReader::new().graph().read(text)
    }
}
