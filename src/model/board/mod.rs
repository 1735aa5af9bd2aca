//! Boards: a rectangle of cells, less its holes, with clues. Boxes and graphs are boards too.

mod grid;
pub(crate) mod network;
mod piece;
mod space;
mod square;
mod sums;
mod symmetry;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub(crate) use network::Network;
pub use piece::Piece;
pub use space::Wrap;
#[cfg(feature = "parquet")]
pub(crate) use square::file_and_rank;
pub(crate) use square::file_letters;
pub use symmetry::Symmetry;

use crate::base::error::{Error, Result, invalid, quoted};
use crate::base::text::number;

pub(crate) const MAX_SIDE: usize = 10_000;
pub(crate) const MAX_CELLS: usize = 4_000_000;

/// A rectangle of cells. Each is a hole or a square, and a square may hold a clue.
///
/// A square is known by its index, `row * columns + column`, counted from 0 at the top left.
/// Holes keep their indices. A board can also be [wrapped](Self::with_wrap), a [box](Self::new_box)
/// or any [graph](Self::from_edges), whose vertices are the cells of a single row.
///
/// ```
/// // 0 1 .
/// // 3 4 5
/// let board = ktour::Board::new(2, 3)?.with_holes([2])?;
/// assert_eq!(board.squares().collect::<Vec<_>>(), [0, 1, 3, 4, 5]);
/// assert_eq!(board.square("a1")?, 3);
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    rows: usize,
    columns: usize,
    is_hole: Vec<bool>,
    square_count: usize,
    square_of_step: BTreeMap<usize, u32>,
    layers: Option<usize>,
    pub(crate) wrap: Option<Wrap>,
    pub(crate) network: Option<Arc<Network>>,
}

impl Board {
    /// A board without holes or clues. A side may be 10,000 long, and the area 4,000,000.
    pub fn new(rows: usize, columns: usize) -> Result<Self> {
        check_size(rows, columns).map(|()| Self::of_any_size(rows, columns))
    }

    pub(crate) fn of_any_size(rows: usize, columns: usize) -> Self {
        let is_hole = vec![false; rows * columns];
        let square_of_step = BTreeMap::new();
        Self {
            rows,
            columns,
            is_hole,
            square_count: rows * columns,
            square_of_step,
            layers: None,
            wrap: None,
            network: None,
        }
    }

    /// Takes squares off the board.
    pub fn with_holes(mut self, holes: impl IntoIterator<Item = u32>) -> Result<Self> {
        for hole in holes {
            self.check_square(hole)?;
            self.is_hole[hole as usize] = true;
            self.square_count -= 1;
        }
        if self.square_count == 0 {
            invalid!("the board has no squares, only holes");
        }
        let clues = std::mem::take(&mut self.square_of_step);
        self.with_clues(clues)
    }

    /// Fixes steps, counted from 1, to squares. Each clue is `(step, square)`.
    pub fn with_clues(mut self, clues: impl IntoIterator<Item = (usize, u32)>) -> Result<Self> {
        let mut taken: BTreeSet<u32> = self.square_of_step.values().copied().collect();
        for (step, square) in clues {
            self.check_square(square)?;
            if !(1..=self.square_count).contains(&step) {
                invalid!("clue {step} is not a step from 1 to {}", self.square_count);
            }
            if self.square_of_step.insert(step, square).is_some() {
                invalid!("clue {step} is given twice");
            }
            if !taken.insert(square) {
                invalid!("square {} has two clues", self.name(square));
            }
        }
        Ok(self)
    }

    pub(crate) fn without_clues(self) -> Self {
        Self { square_of_step: BTreeMap::new(), ..self }
    }

    /// The height.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The width.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of squares, which is the number of steps in a tour.
    pub fn square_count(&self) -> usize {
        self.square_count
    }

    /// Whether this index is on the board and not a hole.
    pub fn is_square(&self, index: u32) -> bool {
        self.is_hole.get(index as usize) == Some(&false)
    }

    /// The indices of the squares, in ascending order.
    pub fn squares(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.is_hole.len() as u32).filter(|&index| self.is_square(index))
    }

    /// The clues as `(step, square)`, in the order of their steps.
    pub fn clues(&self) -> impl Iterator<Item = (usize, u32)> + '_ {
        self.square_of_step.iter().map(|(&step, &square)| (step, square))
    }

    /// The `(row, column)` of an index.
    pub fn position(&self, index: u32) -> (usize, usize) {
        (index as usize / self.columns, index as usize % self.columns)
    }

    /// The bytes of the narrowest unsigned type that holds the index of every square: 1, 2 or 4.
    pub fn index_bytes(&self) -> usize {
        match self.is_hole.iter().rposition(|&is_hole| !is_hole).unwrap_or(0) {
            0..=0xff => 1,
            0x100..=0xffff => 2,
            _ => 4,
        }
    }

    pub(crate) fn holes(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.is_hole.len() as u32).filter(|&index| !self.is_square(index))
    }

    /// Whether the two differ at most in their clues and their wrap.
    #[cfg(feature = "files")]
    pub(crate) fn has_shape_of(&self, other: &Self) -> bool {
        (self.columns, self.layers, &self.is_hole, &self.network)
            == (other.columns, other.layers, &other.is_hole, &other.network)
    }

    pub(crate) fn has_holes(&self) -> bool {
        self.square_count < self.is_hole.len()
    }

    /// For each cell, how many squares come before it: its vertex in the graph of moves.
    pub(crate) fn vertices(&self) -> Vec<u32> {
        let mut next = 0;
        let number = |&is_hole: &bool| {
            let vertex = next;
            next += u32::from(!is_hole);
            vertex
        };
        self.is_hole.iter().map(number).collect()
    }

    pub(crate) fn check_square(&self, index: u32) -> Result<()> {
        match self.is_hole.get(index as usize) {
            // Readers of files use the highest index for a cell that names no place at all.
            None if index == u32::MAX => invalid!("it is on no square of the {self} board"),
            None => invalid!("index {index} is off the {self} board"),
            Some(true) => invalid!("{} is a hole, not a square", self.name(index)),
            Some(false) => Ok(()),
        }
    }
}

pub(crate) fn check_size(rows: usize, columns: usize) -> Result<()> {
    if rows == 0 || columns == 0 {
        invalid!("a board needs at least one row and one column");
    }
    if rows > MAX_SIDE || columns > MAX_SIDE {
        invalid!("a side of the board is over the limit of {MAX_SIDE}");
    }
    if rows * columns > MAX_CELLS {
        invalid!("{rows}x{columns} is over the limit of {MAX_CELLS} squares");
    }
    Ok(())
}

/// The rows and columns of a flat size.
pub(crate) fn size(text: &str) -> Option<(usize, usize)> {
    let sides = sides(text).filter(|sides| sides.len() <= 2)?;
    Some((sides[0], sides[sides.len() - 1]))
}

fn sides(text: &str) -> Option<Vec<usize>> {
    text.splitn(3, ['x', 'X', '×']).map(number).collect()
}

impl Board {
    /// Whether `text` is written like a size, be it within the limits or not.
    pub fn is_size(text: &str) -> bool {
        sides(text).is_some()
    }
}

/// Reads a size, rows first: `5`, `5x6`, `5X6` or `5×6`. A box has its layers before those: `3x3x4`.
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match sides(text).unwrap_or_default()[..] {
            [side] => Self::new(side, side),
            [rows, columns] => Self::new(rows, columns),
            [layers, rows, columns] => Self::new_box(layers, rows, columns),
            _ => invalid!("{} is not a size such as 8 or 5x6", quoted(text)),
        }
    }
}

/// Writes the size, such as `5x6`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layers {
            _ if self.is_graph() => write!(f, "{}-vertex graph", self.columns),
            Some(layers) => write!(f, "{layers}x{}x{}", self.rows / layers, self.columns),
            None => write!(f, "{}x{}", self.rows, self.columns),
        }
    }
}
