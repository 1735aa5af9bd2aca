//! A board as lines of text, with a number on each square.

use std::fmt::{Display, Write};

use ktour::Board;

/// Right-aligned columns, with `.` for holes.
pub fn grid<T: Display>(board: &Board, width: usize, number_on: impl Fn(u32) -> T) -> String {
    let mut text = String::new();
    for index in 0..board.rows() * board.columns() {
        let after = if (index + 1) % board.columns() == 0 { '\n' } else { ' ' };
        let _ = match index as u32 {
            square if board.is_square(square) => {
                write!(text, "{:>width$}{after}", number_on(square))
            }
            _ => write!(text, "{:>width$}{after}", '.'),
        };
    }
    text
}

/// Each square with its step number.
pub fn numbered(board: &Board, tour: &[u32]) -> String {
    let mut step_on = vec![0_u32; board.rows() * board.columns()];
    (1..).zip(tour).for_each(|(step, &square)| step_on[square as usize] = step);
    grid(board, tour.len().to_string().len(), |square| step_on[square as usize])
}
