//! The graph that the engines work on: squares are vertices, and moves are edges.

use std::collections::VecDeque;

use crate::base::error::{Error, Result, invalid};
use crate::base::system;
use crate::base::text::in_mebibytes;
use crate::model::board::{Board, Piece};
use crate::model::query::{Move, undirected};

/// Room for a knight or king on the largest board, twice over.
const MAX_MOVES: usize = 64_000_000;

/// An undirected graph. Vertices count from 0, and each one's neighbours are in ascending order.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Graph {
    pub fn from_lists<L: IntoIterator<Item = u32>>(lists: impl IntoIterator<Item = L>) -> Self {
        let mut graph = Self { starts: vec![0], neighbours: Vec::new() };
        for list in lists {
            graph.neighbours.extend(list);
            graph.starts.push(graph.neighbours.len() as u32);
        }
        graph
    }

    pub fn of_moves(board: &Board, piece: &Piece) -> Result<Self> {
        let moves = &board.offsets(piece);
        let vertices = &board.vertices();
        if moves.len() * board.square_count() > MAX_MOVES {
            invalid!("squares times the piece's directions is over the limit of {MAX_MOVES}");
        }
        // The graph, and about as much again for what the jobs keep of each square.
        let needed = (board.square_count() * (4 * moves.len() + 48)) as f64;
        if needed > 1e6 && needed > system::available() as f64 {
            return Err(Error::OutOfReach(format!(
                "the {board} board needs about {} of memory, which is more than is free",
                in_mebibytes(needed)
            )));
        }
        if !board.is_flat() {
            let neighbours = |square| {
                board.neighbours(square, moves).into_iter().map(|other| vertices[other as usize])
            };
            return Ok(Self::from_lists(board.squares().map(neighbours)));
        }
        // Here the neighbours come in order and without repeats, which saves time on the largest boards.
        Ok(Self::from_lists(board.squares().map(|square| {
            let (row, column) = board.position(square);
            moves.iter().filter_map(move |&[_, down, across]| {
                let row = row.checked_add_signed(down).filter(|&row| row < board.rows())?;
                let column = column.checked_add_signed(across).filter(|&c| c < board.columns())?;
                let index = row * board.columns() + column;
                board.is_square(index as u32).then(|| vertices[index])
            })
        })))
    }

    /// The graph with only the edges for which `keeps` holds. It is asked in both directions.
    pub fn filtered(&self, keeps: impl Fn(u32, u32) -> bool + Copy) -> Self {
        Self::from_lists(
            self.vertices()
                .map(|a| self.neighbours(a).iter().copied().filter(move |&b| keeps(a, b))),
        )
    }

    pub fn without_repeats(&self) -> Self {
        Self::from_lists(
            self.vertices()
                .map(|a| self.neighbours(a).chunk_by(|b, c| b == c).map(|repeats| repeats[0])),
        )
    }

    /// The graph with one more vertex in the middle of each of these edges, which are sorted. A
    /// path through all the vertices must then use those edges, unless it ends in one.
    pub fn subdivided(&self, edges: &[Move]) -> Self {
        let through = |a: u32, b: u32| {
            edges.binary_search(&undirected(a, b)).map_or(b, |index| (self.len() + index) as u32)
        };
        let lists = self.vertices().map(|a| {
            let mut list = Vec::from_iter(self.neighbours(a).iter().map(|&b| through(a, b)));
            list.sort_unstable();
            list
        });
        Self::from_lists(lists.chain(edges.iter().map(|&(a, b)| vec![a, b])))
    }

    /// The graph with one more vertex for each of these lists, which are sorted, joined to those in it.
    pub fn with_vertices(&self, lists: &[Vec<u32>]) -> Self {
        let extended = |vertex: u32| {
            let added = (self.len() as u32..).zip(lists);
            let joined = added.filter(move |(_, list)| list.binary_search(&vertex).is_ok());
            Vec::from_iter(
                self.neighbours(vertex).iter().copied().chain(joined.map(|(new, _)| new)),
            )
        };
        Self::from_lists(self.vertices().map(extended).chain(lists.iter().cloned()))
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.neighbours.len() / 2
    }

    pub fn mean_degree(&self) -> f64 {
        self.neighbours.len() as f64 / self.len() as f64
    }

    pub fn vertices(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    #[inline]
    pub fn neighbours(&self, vertex: u32) -> &[u32] {
        let vertex = vertex as usize;
        &self.neighbours[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    #[inline]
    pub fn degree(&self, vertex: u32) -> usize {
        self.neighbours(vertex).len()
    }

    #[inline]
    pub fn joins(&self, a: u32, b: u32) -> bool {
        self.neighbours(a).binary_search(&b).is_ok()
    }

    /// For each vertex, the lowest that it can reach.
    pub fn components(&self) -> Vec<u32> {
        let mut components = vec![u32::MAX; self.len()];
        let mut waiting = Vec::new();
        for root in self.vertices() {
            waiting.push(root);
            while let Some(vertex) = waiting.pop() {
                if components[vertex as usize] == u32::MAX {
                    components[vertex as usize] = root;
                    waiting.extend(self.neighbours(vertex));
                }
            }
        }
        components
    }

    /// The fewest moves from `origin` to each vertex, or `u32::MAX` where there is no way.
    pub fn distances(&self, origin: u32) -> Vec<u32> {
        let mut distances = vec![u32::MAX; self.len()];
        distances[origin as usize] = 0;
        let mut queue = VecDeque::from([origin]);
        while let Some(vertex) = queue.pop_front() {
            for &next in self.neighbours(vertex) {
                if distances[next as usize] == u32::MAX {
                    distances[next as usize] = distances[vertex as usize] + 1;
                    queue.push_back(next);
                }
            }
        }
        distances
    }
}
