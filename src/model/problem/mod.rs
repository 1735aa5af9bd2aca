//! A query restated on the graph of moves, with what can be known of it before any search.

mod asymmetry;
mod embedding;
mod fold;
mod graph;
mod magic;
mod obstacle;
mod pins;
mod shortcuts;
mod usable;
mod windows;

use std::collections::BTreeSet;
use std::sync::Arc;

use embedding::Embedding;
pub(crate) use fold::{Fold, FoldShape};
pub(crate) use graph::Graph;
pub(crate) use usable::usable_between;

use crate::base::error::Result;
use crate::base::group::Permutation;
use crate::model::query::{Closure, Equivalence, Move, Query, undirected};

/// A vertex that a tour must be on after `depth` moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pin {
    pub depth: usize,
    pub vertex: u32,
}

/// What the engines see of a query: a graph, its pins and its symmetries.
#[derive(Clone)]
pub(crate) struct Problem {
    pub graph: Graph,
    pub closure: Closure,
    pub equivalence: Equivalence,
    /// In ascending order.
    pub pins: Vec<Pin>,
    /// The waypoints, which a tour must meet in this order.
    pub via: Vec<u32>,
    /// Edges that every tour must have, in ascending order.
    pub required: Vec<Move>,
    forbidden: Vec<Move>,
    /// A tour must be symmetric under at least one of these.
    pub wanted_symmetries: Option<Vec<Permutation>>,
    any_start: bool,
    is_magic: bool,
    /// Two colours that every move alternates between, if there are such. Vertex 0 is `false`.
    pub colours: Option<Vec<bool>>,
    unreachable: Option<u32>,
    /// For the jobs, which speak of squares. No result of an engine depends on it.
    pub embedding: Arc<Embedding>,
}

impl Problem {
    pub fn new(query: &Query) -> Result<Self> {
        query.check()?;
        let mut graph = Graph::of_moves(&query.board, &query.piece)?;
        let vertices = query.board.vertices();
        let pin = |(step, square): (usize, u32)| Pin {
            depth: step - 1,
            vertex: vertices[square as usize],
        };
        let mut pins: Vec<Pin> = query.pins().map(pin).collect();
        pins.sort_unstable();
        pins.dedup();

        let edges = |moves: &BTreeSet<Move>| {
            Vec::from_iter(moves.iter().map(|&(a, b)| (vertices[a as usize], vertices[b as usize])))
        };
        let mut required = edges(&query.required);
        let forbidden = edges(&query.forbidden);
        if !forbidden.is_empty() {
            graph = graph.filtered(|a, b| forbidden.binary_search(&undirected(a, b)).is_err());
        }
        // A closed tour between two pinned ends makes the move between them in any case.
        if let (Closure::Closed, [Pin { depth: 0, vertex: start }, .., end]) =
            (query.closure, &pins[..])
        {
            required.retain(|&edge| {
                end.depth != graph.len() - 1 || edge != undirected(*start, end.vertex)
            });
        }

        let distances = graph.distances(0);
        let unreachable = graph.vertices().find(|&vertex| distances[vertex as usize] == u32::MAX);
        let colours: Vec<bool> = distances.iter().map(|distance| distance % 2 == 1).collect();
        let alternates = graph.vertices().all(|a| {
            graph.neighbours(a).iter().all(|&b| colours[a as usize] != colours[b as usize])
        });
        Ok(Self {
            closure: query.closure,
            equivalence: query.equivalence,
            embedding: Arc::new(Embedding::new(query)),
            colours: alternates.then_some(colours),
            graph,
            pins,
            required,
            forbidden,
            via: query.via.iter().map(|&square| vertices[square as usize]).collect(),
            wanted_symmetries: query.wanted_symmetries(),
            any_start: query.any_start,
            is_magic: query.magic,
            unreachable,
        })
    }

    /// The number of vertices, and so of steps.
    pub fn len(&self) -> usize {
        self.graph.len()
    }

    pub fn pinned_at(&self, depth: usize) -> Option<u32> {
        let found = self.pins.binary_search_by_key(&depth, |pin| pin.depth);
        found.ok().map(|index| self.pins[index].vertex)
    }

    pub fn start(&self) -> Option<u32> {
        self.pinned_at(0)
    }

    pub fn end(&self) -> Option<u32> {
        self.pinned_at(self.len() - 1)
    }

    /// Whether the tours are cycles, for which it is only a convention where step 1 lies.
    pub fn is_cyclic(&self) -> bool {
        self.closure == Closure::Closed && self.is_reversible() && !self.any_start && !self.is_magic
    }

    /// Whether each cycle is so many tours as it has squares, in each direction.
    pub fn has_every_numbering(&self) -> bool {
        self.closure == Closure::Closed && self.is_reversible() && self.any_start
    }

    /// Whether the search also meets tours that are not the first of their class.
    pub fn has_other_forms(&self) -> bool {
        match self.equivalence {
            Equivalence::Directed => false,
            Equivalence::Undirected => self.wanted_symmetries.is_some(),
            Equivalence::Distinct => true,
        }
    }

    /// A drawing of the graph in the plane, as a hint for heuristics. Any drawing would do.
    pub fn drawing(&self) -> Vec<(usize, usize)> {
        self.graph.vertices().map(|vertex| self.embedding.position(vertex)).collect()
    }

    pub fn has_inner_pins(&self) -> bool {
        self.pins.iter().any(|pin| pin.depth != 0 && pin.depth != self.len() - 1)
    }

    /// Whether a tour between these two ends is open or closed as the query wants.
    pub fn closure_allows(&self, start: u32, end: u32) -> bool {
        let is_closed = self.len() >= 3 && self.graph.joins(start, end);
        match self.closure {
            Closure::Any => true,
            Closure::Open => !is_closed,
            Closure::Closed => is_closed,
        }
    }

    /// Whether closure and colours let a tour go from one vertex to the other.
    pub fn may_be_ends(&self, start: u32, end: u32) -> bool {
        let colours_fit = |colours: &Vec<bool>| {
            (colours[start as usize] != colours[end as usize]) == self.len().is_multiple_of(2)
        };
        (end != start || self.len() == 1)
            && self.closure_allows(start, end)
            && self.colours.as_ref().is_none_or(colours_fit)
    }

    /// The colour of step 1, where the pins or an odd number of squares decide it.
    fn start_colour(&self) -> Option<bool> {
        let colours = self.colours.as_ref()?;
        if self.len() % 2 == 1 {
            return Some(2 * colours.iter().filter(|&&colour| colour).count() > self.len());
        }
        self.pins.first().map(|pin| colours[pin.vertex as usize] ^ (pin.depth % 2 == 1))
    }

    /// For each vertex, whether colours let a tour be there after `depth` moves.
    pub fn colours_allow(&self, depth: usize) -> Vec<bool> {
        match (&self.colours, self.start_colour()) {
            (Some(colours), Some(start)) => {
                colours.iter().map(|&colour| colour == start ^ (depth % 2 == 1)).collect()
            }
            _ => vec![true; self.len()],
        }
    }

    /// Every symmetry of the board's shape, whatever the pins.
    pub fn board_symmetries(&self) -> Vec<Permutation> {
        self.embedding.symmetries()
    }

    pub fn name(&self, vertex: u32) -> String {
        self.embedding.name(vertex)
    }
}

/// The images of a vertex under a group of symmetries, in ascending order.
pub(crate) fn orbit(symmetries: &[Vec<u32>], vertex: u32) -> Vec<u32> {
    let mut orbit: Vec<u32> = symmetries.iter().map(|image| image[vertex as usize]).collect();
    orbit.sort_unstable();
    orbit.dedup();
    orbit
}
