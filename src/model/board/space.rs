//! How a board's cells are joined: flat, wrapped, stacked into a box, or by the edges of a graph.

use std::fmt;
use std::sync::Arc;

use super::network::Network;
use super::{Board, MAX_CELLS, Piece, check_size};
use crate::base::error::{Result, invalid};

/// Which edges of a board are joined to the opposite ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Wrap {
    /// The last column is beside the first, which makes a cylinder.
    Columns,
    /// The last row is beside the first.
    Rows,
    /// Both, which makes a torus.
    Both,
}

impl fmt::Display for Wrap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Columns => "columns",
            Self::Rows => "rows",
            Self::Both => "rows and columns",
        })
    }
}

/// The layers, the rows or the columns of a board.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub length: usize,
    wraps: bool,
}

impl Axis {
    fn step(self, from: usize, by: isize) -> Option<usize> {
        let to = from as isize + by;
        let to = if self.wraps { to.rem_euclid(self.length as isize) } else { to };
        usize::try_from(to).ok().filter(|&to| to < self.length)
    }

    /// Whether a leap of this size, one way or the other, covers a distance.
    fn spans(self, leap: usize, distance: usize) -> bool {
        if self.wraps {
            leap % self.length == distance || (leap + distance).is_multiple_of(self.length)
        } else {
            leap == distance
        }
    }
}

impl Board {
    /// A box, in which a leap goes along any two axes. Its layers lie one below the other, so
    /// [`rows`](Self::rows) and [`position`](Self::position) count the rows of them all.
    ///
    /// ```
    /// let board = ktour::Board::new_box(3, 3, 4)?;
    /// assert_eq!((board.to_string().as_str(), board.square("1,0,2")?), ("3x3x4", 14));
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn new_box(layers: usize, rows: usize, columns: usize) -> Result<Self> {
        check_size(rows, columns).and(check_size(layers, 1))?;
        if layers * rows * columns > MAX_CELLS {
            invalid!("{layers}x{rows}x{columns} is over the limit of {MAX_CELLS} squares");
        }
        Ok(Self { layers: Some(layers), ..Self::of_any_size(layers * rows, columns) })
    }

    /// An undirected graph, whose vertices are the squares and whose edges are the moves, whatever
    /// the piece. An edge is two places in `names`. Loops and repeated edges make no difference.
    ///
    /// ```
    /// use ktour::{Board, Closure, Counter, Query, Run};
    /// let triangle = Board::from_edges(["x", "y", "z"], [(0, 1), (1, 2), (2, 0)])?;
    /// let query = Query::new(triangle).with_closure(Closure::Closed);
    /// assert_eq!(Counter::new(&query).count(&Run::new())?, 2);
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn from_edges(
        names: impl IntoIterator<Item = impl Into<String>>,
        edges: impl IntoIterator<Item = (u32, u32)>,
    ) -> Result<Self> {
        let network = Network::new(names.into_iter().map(Into::into).collect(), edges)?;
        let board = Self::of_any_size(1, network.names.len());
        Ok(Self { network: Some(Arc::new(network)), ..board })
    }

    /// Joins opposite edges. Leaps that land on one square are one move, and a leap onto its own
    /// square is none.
    pub fn with_wrap(self, wrap: Wrap) -> Result<Self> {
        if self.is_graph() {
            invalid!("`wrap` does not go with a graph, which has no rows or columns");
        }
        Ok(Self { wrap: Some(wrap), ..self })
    }

    /// Whether it was made from a list of edges.
    pub fn is_graph(&self) -> bool {
        self.network.is_some()
    }

    /// The number of layers, if it is a box.
    pub fn layers(&self) -> Option<usize> {
        self.layers
    }

    /// Whether it is neither wrapped, nor a box, nor a graph.
    pub fn is_flat(&self) -> bool {
        self.is_drawable() && self.wrap.is_none()
    }

    /// Whether its squares lie in one plane: it is neither a box nor a graph.
    pub fn is_drawable(&self) -> bool {
        self.layers.is_none() && !self.is_graph()
    }

    pub(crate) fn axes(&self) -> [Axis; 3] {
        let layers = self.layers.unwrap_or(1);
        let wraps = |own| self.wrap == Some(own) || self.wrap == Some(Wrap::Both);
        [
            Axis { length: layers, wraps: false },
            Axis { length: self.rows / layers, wraps: wraps(Wrap::Rows) },
            Axis { length: self.columns, wraps: wraps(Wrap::Columns) },
        ]
    }

    /// The layer, row and column of an index.
    pub(crate) fn coordinates(&self, index: u32) -> [usize; 3] {
        let (row, column) = self.position(index);
        let rows = self.axes()[1].length;
        [row / rows, row % rows, column]
    }

    pub(crate) fn cell_at(&self, [layer, row, column]: [usize; 3]) -> Option<u32> {
        let [layers, rows, columns] = self.axes().map(|axis| axis.length);
        (layer < layers && row < rows && column < columns)
            .then(|| ((layer * rows + row) * columns + column) as u32)
    }

    /// The pairs of axes along which a leap can go.
    fn planes(&self) -> &'static [(usize, usize)] {
        if self.layers.is_some() { &[(1, 2), (0, 1), (0, 2)] } else { &[(1, 2)] }
    }

    /// A piece's moves as changes of the layer, the row and the column. A graph has none.
    pub(crate) fn offsets(&self, piece: &Piece) -> Vec<[isize; 3]> {
        let mut offsets = Vec::new();
        if !self.is_graph() {
            for &(first, second) in self.planes().iter() {
                offsets.extend(piece.moves().into_iter().map(|leap| {
                    let mut offset = [0; 3];
                    (offset[first], offset[second]) = leap;
                    offset
                }));
            }
        }
        offsets.sort_unstable();
        offsets.dedup();
        offsets
    }

    /// The cell that an offset leads to.
    pub(crate) fn moved(&self, from: u32, offset: [isize; 3]) -> Option<u32> {
        let axes = self.axes();
        let from = self.coordinates(from);
        let along = |axis: usize| axes[axis].step(from[axis], offset[axis]);
        self.cell_at([along(0)?, along(1)?, along(2)?])
    }

    /// The squares that are a move from one, in ascending order.
    pub(crate) fn neighbours(&self, square: u32, offsets: &[[isize; 3]]) -> Vec<u32> {
        let mut cells = match &self.network {
            Some(network) => network.neighbours[square as usize].clone(),
            None => offsets.iter().filter_map(|&offset| self.moved(square, offset)).collect(),
        };
        cells.retain(|&cell| cell != square && self.is_square(cell));
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    /// Whether a move joins two cells. Checks use this and the engines use `neighbours`, so that
    /// each tests the other.
    pub(crate) fn joins(&self, piece: &Piece, from: u32, to: u32) -> bool {
        if from == to || from.max(to) as usize >= self.is_hole.len() {
            return false;
        }
        if let Some(network) = &self.network {
            return network.neighbours[from as usize].binary_search(&to).is_ok();
        }
        let axes = self.axes();
        let from = self.coordinates(from);
        let to = self.coordinates(to);
        let spans = |axis: usize, leap| axes[axis].spans(leap, from[axis].abs_diff(to[axis]));
        self.planes().iter().any(|&(first, second)| {
            let fits = |a, b| spans(first, a) && spans(second, b);
            spans(3 - first - second, 0)
                && piece.leaps().iter().any(|&(a, b)| fits(a, b) || fits(b, a))
        })
    }
}
