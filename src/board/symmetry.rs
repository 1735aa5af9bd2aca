//! The rotations and reflections that map a board's shape onto itself.

use super::Board;

impl Board {
    /// Each symmetry as a permutation of vertices, the identity first. Clues play no part.
    ///
    /// Symmetries that move the squares alike, as on a single row, count as one.
    pub(crate) fn symmetries(&self) -> Vec<Vec<u32>> {
        let positions = || self.squares().map(|square| self.position(square));
        // A margin of holes is no part of the shape, so mirror within the bounding box.
        let (top, left) = positions().fold((usize::MAX, usize::MAX), |corner, (row, column)| {
            (corner.0.min(row), corner.1.min(column))
        });
        let (height, width) = positions().fold((0, 0), |extent, (row, column)| {
            (extent.0.max(row - top), extent.1.max(column - left))
        });
        let vertices = self.vertices();

        let image = |(row, column): (usize, usize), [transpose, flip, mirror]: [bool; 3]| {
            let (row, column) = (row - top, column - left);
            let (row, column) = if transpose { (column, row) } else { (row, column) };
            let row = if flip { height - row } else { row };
            let column = if mirror { width - column } else { column };
            let index = (top + row) * self.columns + left + column;
            self.is_square(index as u32).then(|| vertices[index])
        };
        let mut symmetries: Vec<Vec<u32>> = (0..8)
            .map(|bits| [bits & 4 != 0, bits & 2 != 0, bits & 1 != 0])
            .filter(|&[transpose, ..]| !transpose || height == width)
            .filter_map(|motion| positions().map(|position| image(position, motion)).collect())
            .collect();
        symmetries.sort_unstable();
        symmetries.dedup();
        symmetries
    }
}
