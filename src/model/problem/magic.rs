//! Reasons why a rectangle has no magic tour.

use super::Problem;

impl Problem {
    /// Whether every move joins a light square of the board to a dark one.
    pub fn is_chequered(&self) -> bool {
        let colour = |vertex| self.embedding.is_dark(vertex);
        let changes = |a| self.graph.neighbours(a).iter().all(|&b| colour(a) != colour(b));
        self.graph.vertices().all(changes)
    }

    pub(super) fn sums_cannot_agree(&self) -> Option<String> {
        let (rows, columns) = self.embedding.extent();
        let total = self.len() as u64 * (self.len() as u64 + 1) / 2;
        let lines = [(rows, "rows"), (columns, "columns")];
        if let Some((count, lines)) = lines.iter().find(|it| !total.is_multiple_of(it.0 as u64)) {
            Some(format!(
                "the numbers add up to {total}, which {count} {lines} cannot share equally"
            ))
        } else if self.len() == 1 {
            None
        } else if rows == 1 || columns == 1 {
            Some("the lines across the board have one number each, and those differ".to_owned())
        } else if !self.is_chequered() {
            None
        } else if self.len() % 2 == 1 {
            let reason = "every move changes colour, so of two rows side by side, one has an odd sum and the other an even one";
            Some(reason.to_owned())
        } else {
            // Equal lines give the odd numbers in the even rows half the sum of all odd numbers, and that
            // half is even. But there is an odd count of them.
            let reason = "every move changes colour, and neither side is a multiple of 4 (Jelliss's theorem)";
            (self.len() % 8 == 4).then(|| reason.to_owned())
        }
    }
}
