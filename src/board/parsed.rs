//! What a board file or graph file holds.

use std::fmt;

use super::{Board, BoardReader};
use crate::error::{Result, invalid};
use crate::query::Query;

/// A board that a [`BoardReader`] has read. It displays as a sentence on how that was done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BoardFile {
    /// The board or graph.
    pub board: Board,
    /// The moves that every tour must make, such as the fixed edges of TSPLIB.
    pub required: Vec<(u32, u32)>,
    /// The form and size of what was read, for people.
    pub summary: String,
    /// Whatever may not have been meant as it was read.
    pub warnings: Vec<String>,
}

impl BoardFile {
    pub(super) fn new(board: Board, summary: String) -> Self {
        Self { board, required: Vec::new(), summary, warnings: Vec::new() }
    }

    /// The query for all tours of the board that make the required moves.
    pub fn query(self) -> Result<Query> {
        let query = Query::new(self.board);
        self.required.into_iter().try_fold(query, |query, (a, b)| query.with_required(a, b))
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
