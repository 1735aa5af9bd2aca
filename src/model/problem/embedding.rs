//! The way back from vertices to the board. All that a problem knows of geometry is here.

use crate::model::board::{Board, Piece};
use crate::model::query::{Closure, Query};

/// Where each vertex lies on the board.
pub(crate) struct Embedding {
    board: Board,
    piece: Piece,
    /// The board's index for each vertex. It ascends, so list order is the same in both.
    pub squares: Vec<u32>,
}

impl Embedding {
    pub(super) fn new(query: &Query) -> Self {
        let squares = query.board.squares().collect();
        Self { board: query.board.clone(), piece: query.piece.clone(), squares }
    }

    /// Turns vertices into the indices of their squares.
    pub fn to_squares(&self, vertices: &mut [u32]) {
        if self.board.has_holes() {
            vertices.iter_mut().for_each(|vertex| *vertex = self.squares[*vertex as usize]);
        }
    }

    /// The `(row, column)` of a vertex.
    pub fn position(&self, vertex: u32) -> (usize, usize) {
        self.board.position(self.squares[vertex as usize])
    }

    /// Its colour on a chequer whose first square is light.
    pub fn is_dark(&self, vertex: u32) -> bool {
        let (row, column) = self.position(vertex);
        (row + column) % 2 == 1
    }

    pub fn is_flat(&self) -> bool {
        self.board.is_flat()
    }

    /// The numbers of rows and columns.
    pub fn extent(&self) -> (usize, usize) {
        (self.board.rows(), self.board.columns())
    }

    pub fn algebraic(&self, vertex: u32) -> String {
        self.board.algebraic(self.squares[vertex as usize])
    }

    pub(super) fn name(&self, vertex: u32) -> String {
        self.board.name(self.squares[vertex as usize])
    }

    pub(super) fn symmetries(&self) -> Vec<Vec<u32>> {
        self.board.symmetries()
    }

    fn is_plain_knight(&self) -> bool {
        self.piece == Piece::default() && self.is_flat() && !self.board.has_holes()
    }

    /// No knight's move joins two squares of the outer lines, and they are half the board. A tour
    /// that closes, or has an end in the inner lines, would be on them at every other step, and so
    /// meet only one colour of them.
    pub(super) fn four_lines_forbid(
        &self,
        closure: Closure,
        mut ends: impl Iterator<Item = u32>,
    ) -> Option<String> {
        if !self.is_plain_knight() {
            return None;
        }
        let (rows, columns) = self.extent();
        if closure == Closure::Closed && (rows == 4 || columns == 4) {
            let reason = "a board with a side of 4 has no closed knight's tour (Schwenk's theorem)";
            return Some(reason.to_owned());
        }
        let is_inner = |&vertex: &u32| {
            let (row, column) = self.position(vertex);
            (rows == 4 && (row == 1 || row == 2)) || (columns == 4 && (column == 1 || column == 2))
        };
        Some(format!(
            "on a board with a side of 4, a knight's tour has both ends in the outer two lines, \
             and {} is not",
            self.name(ends.find(is_inner)?)
        ))
    }

    /// On four lines, a knight begins on the outer ones. For [that reason](Self::four_lines_forbid) it makes
    /// just one move within the inner ones, and before it meets the outer squares of its first colour and the
    /// inner ones of the other. `None` on other boards.
    pub fn is_in_first_half(&self, start: u32, vertex: u32) -> Option<bool> {
        let (rows, _) = Some(self.extent()).filter(|&(rows, columns)| rows == 4 || columns == 4)?;
        let is_outer = |vertex| {
            let (row, column) = self.position(vertex);
            matches!(if rows == 4 { row } else { column }, 0 | 3)
        };
        let has_first_colour = self.is_dark(vertex) == self.is_dark(start);
        self.is_plain_knight().then(|| is_outer(start) && is_outer(vertex) == has_first_colour)
    }

    /// The case of Schwenk's theorem that no obstacle covers: 3x4, 3x6 and 3x8.
    pub fn three_lines_forbid(&self, closure: Closure) -> Option<String> {
        let (rows, columns) = self.extent();
        let is_short = rows.min(columns) == 3 && rows.max(columns) < 10;
        (self.is_plain_knight() && closure == Closure::Closed && is_short)
            .then(|| format!("{} has no closed knight's tour (Schwenk's theorem)", self.board))
    }
}
