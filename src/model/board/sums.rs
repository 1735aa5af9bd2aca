//! The sums of a tour's step numbers along the rows and the columns.

use super::{Board, file_letters};

/// What the numbers of one row or column add up to.
pub(crate) struct LineSum {
    pub is_row: bool,
    pub index: usize,
    pub sum: u64,
    /// Twice what a magic tour has there.
    twice_wanted: u64,
}

impl LineSum {
    pub fn is_magic(&self) -> bool {
        2 * self.sum == self.twice_wanted
    }

    pub fn wanted(&self) -> f64 {
        self.twice_wanted as f64 / 2.0
    }

    pub fn name(&self, board: &Board) -> String {
        if self.is_row {
            format!("row {} (rank {})", self.index, board.rows() - self.index)
        } else {
            format!("column {} (file {})", self.index, file_letters(self.index + 1))
        }
    }
}

impl Board {
    /// The rows from the top, and then the columns. A step that is off the board adds nothing.
    pub(crate) fn line_sums(&self, tour: &[u32]) -> Vec<LineSum> {
        let rows = self.rows();
        let columns = self.columns();
        let lines = |is_row, count, length: usize| {
            let twice_wanted = length as u64 * (self.square_count() as u64 + 1);
            (0..count).map(move |index| LineSum { is_row, index, sum: 0, twice_wanted })
        };
        let mut sums =
            Vec::from_iter(lines(true, rows, columns).chain(lines(false, columns, rows)));
        for (step, &square) in (1..).zip(tour).filter(|&(_, &square)| self.is_square(square)) {
            let (row, column) = self.position(square);
            sums[row].sum += step;
            sums[rows + column].sum += step;
        }
        sums
    }
}
