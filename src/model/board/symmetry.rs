//! The rotations and reflections that map a board's shape onto itself.

use super::Board;

/// A way to turn or mirror a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Symmetry {
    /// A rotation by 180 degrees.
    HalfTurn,
    /// A rotation by 90 degrees.
    QuarterTurn,
    /// The mirror image in which left and right change places.
    LeftRight,
    /// The mirror image in which top and bottom change places.
    TopBottom,
    /// The mirror image in the diagonal through the top left corner.
    Diagonal,
    /// The mirror image in the diagonal through the top right corner.
    Antidiagonal,
    /// At least one of the others.
    Any,
}

impl Symmetry {
    /// Each as whether it transposes the board, then flips it top to bottom, then left to right.
    fn motions(self) -> Vec<[bool; 3]> {
        let motion = |bits: u8| [bits & 4 != 0, bits & 2 != 0, bits & 1 != 0];
        match self {
            Self::LeftRight => vec![motion(0b001)],
            Self::TopBottom => vec![motion(0b010)],
            Self::HalfTurn => vec![motion(0b011)],
            Self::Diagonal => vec![motion(0b100)],
            Self::QuarterTurn => vec![motion(0b101)],
            Self::Antidiagonal => vec![motion(0b111)],
            Self::Any => (1..8).map(motion).collect(),
        }
    }
}

impl Board {
    /// Each symmetry as a permutation of vertices, the identity first. Clues play no part.
    ///
    /// Symmetries that move the squares alike, as on a single row, count as one.
    pub(crate) fn symmetries(&self) -> Vec<Vec<u32>> {
        let mut symmetries = self.permutations(Symmetry::Any);
        symmetries.push((0..self.square_count as u32).collect());
        symmetries.sort_unstable();
        symmetries.dedup();
        symmetries
    }

    /// What a symmetry does to the vertices, or each of several does. Empty if the shape lacks it,
    /// or is not flat.
    pub(crate) fn permutations(&self, symmetry: Symmetry) -> Vec<Vec<u32>> {
        if !self.is_flat() {
            return Vec::new();
        }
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
            let row = row - top;
            let column = column - left;
            let (row, column) = if transpose { (column, row) } else { (row, column) };
            let row = if flip { height - row } else { row };
            let column = if mirror { width - column } else { column };
            let index = (top + row) * self.columns + left + column;
            self.is_square(index as u32).then(|| vertices[index])
        };
        let motions =
            symmetry.motions().into_iter().filter(|&[transpose, ..]| !transpose || height == width);
        motions
            .filter_map(|motion| positions().map(|position| image(position, motion)).collect())
            .collect()
    }
}
