//! A board as lines of text, with a number on each square.

use std::fmt::{Display, Write};

use super::Board;

impl Board {
    /// Each square's label, right-aligned in columns that are `width` wide, with `.` for holes.
    /// An empty line sets the layers of a box apart.
    pub fn grid<T: Display>(&self, width: usize, label: impl Fn(u32) -> T) -> String {
        let mut text = String::new();
        let layer = self.axes()[1].length * self.columns;
        for index in 0..self.rows * self.columns {
            if index > 0 && index % layer == 0 {
                text.push('\n');
            }
            let after = if (index + 1) % self.columns == 0 { '\n' } else { ' ' };
            let _ = match index as u32 {
                square if self.is_square(square) => {
                    write!(text, "{:>width$}{after}", label(square))
                }
                _ => write!(text, "{:>width$}{after}", '.'),
            };
        }
        text
    }

    /// Each square with the step at which a tour is on it. A graph has no grid, and gives one line
    /// with the names of the vertices in order.
    ///
    /// ```
    /// assert_eq!(ktour::Board::new(2, 2)?.numbered(&[0, 1, 3, 2]), "1 2\n4 3\n");
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn numbered(&self, tour: &[u32]) -> String {
        if let Some(network) = &self.network {
            let vertices = tour.iter().filter(|&&vertex| self.is_square(vertex));
            return Vec::from_iter(vertices.map(|&vertex| network.written(vertex))).join(" ")
                + "\n";
        }
        let mut step_on = vec![0_u32; self.rows * self.columns];
        for (step, &square) in (1..).zip(tour).filter(|&(_, &square)| self.is_square(square)) {
            step_on[square as usize] = step;
        }
        self.grid(tour.len().to_string().len(), |square| step_on[square as usize])
    }
}
