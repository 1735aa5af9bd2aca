//! The order in which the squares choose their edges, and the way from their choices back to a tour.

use std::collections::BTreeSet;

use crate::base::group::Permutation;
use crate::model::measure::geometry::Vector;
use crate::model::problem::Problem;
use crate::model::query::{Closure, undirected};

/// A square has a *position* in the sweep, and at the *step* of that number it chooses its edges to later
/// squares. A path is a cycle through one more position, the *phantom*, which comes last.
pub(super) struct Itinerary {
    /// The vertex at each position, and its row and column. The rows are the shorter lines.
    pub vertices: Vec<u32>,
    pub places: Vec<Vector>,
    positions: Vec<usize>,
    pub has_phantom: bool,
    /// In ascending order of their ends.
    pub edges: Vec<Edge>,
    /// For each step, every set of up to two edges that it could choose. The empty set is first.
    pub choices: Vec<Vec<Vec<u32>>>,
    /// The *slot* that each position has from its first possible edge until its own step.
    pub slots: Vec<u8>,
    pub slot_count: usize,
    /// Whether the pins rule out a move that is required.
    pub lacks_an_edge: bool,
}

pub(super) struct Edge {
    /// Positions, the earlier first.
    pub ends: [usize; 2],
    pub is_required: bool,
}

impl Edge {
    pub fn far_from(&self, end: usize) -> usize {
        self.ends[0] + self.ends[1] - end
    }
}

impl Itinerary {
    pub fn new(problem: &Problem) -> Self {
        let (rows, columns) = problem.embedding.extent();
        let place = |&vertex: &u32| {
            let (row, column) = problem.embedding.position(vertex);
            if rows >= columns {
                (row as isize, column as isize)
            } else {
                (column as isize, row as isize)
            }
        };
        let mut vertices = Vec::from_iter(problem.graph.vertices());
        vertices.sort_by_key(place);
        let mut positions = vec![0; vertices.len()];
        vertices
            .iter()
            .enumerate()
            .for_each(|(position, &vertex)| positions[vertex as usize] = position);

        let has_phantom = problem.closure != Closure::Closed;
        let closing = if has_phantom { None } else { problem.start().zip(problem.end()) };
        let closing = closing.map(|(start, end)| undirected(start, end));
        let required = BTreeSet::from_iter(
            problem.required.iter().copied().chain(problem.pinned_moves()).chain(closing),
        );
        let graph = problem.usable_moves();
        let mut edges = Vec::new();
        let mut choices = Vec::new();
        for (position, &vertex) in vertices.iter().enumerate() {
            let first = edges.len();
            let edge_to = |&other: &u32| Edge {
                ends: [position, positions[other as usize]],
                is_required: required.contains(&undirected(vertex, other)),
            };
            edges.extend(
                graph.neighbours(vertex).iter().map(edge_to).filter(|edge| edge.ends[1] > position),
            );
            edges[first..].sort_by_key(|edge| edge.ends);
            edges.extend(
                has_phantom
                    .then_some(Edge { ends: [position, vertices.len()], is_required: false }),
            );
            let own = first as u32..edges.len() as u32;
            let pairs = own.clone().flat_map(|a| (a + 1..own.end).map(move |b| vec![a, b]));
            choices.push(
                [vec![]].into_iter().chain(own.clone().map(|a| vec![a])).chain(pairs).collect(),
            );
        }
        let (slots, slot_count) = slots(&edges, vertices.len());
        let places = vertices.iter().map(place).collect();
        let lacks_an_edge = edges.iter().filter(|edge| edge.is_required).count() < required.len();
        Self {
            lacks_an_edge,
            vertices,
            places,
            positions,
            has_phantom,
            edges,
            choices,
            slots,
            slot_count,
        }
    }

    pub fn steps(&self) -> usize {
        self.vertices.len()
    }

    /// The edge between two positions.
    pub fn edge(&self, a: usize, b: usize) -> Option<u32> {
        let found = self.edges.binary_search_by_key(&[a.min(b), a.max(b)], |edge| edge.ends);
        found.ok().map(|edge| edge as u32)
    }

    /// The edge between two vertices, or from the phantom if the first is `None`.
    pub fn edge_of_move(&self, from: Option<u32>, to: u32) -> Option<u32> {
        let from = from.map_or(self.steps(), |vertex| self.positions[vertex as usize]);
        self.edge(from, self.positions[to as usize])
    }

    /// The edge that a symmetry of the problem carries each edge to.
    pub fn images_of_edges(&self, symmetry: &Permutation) -> Option<Vec<u32>> {
        let image = |position: usize| {
            let vertex = self.vertices.get(position);
            vertex.map_or(position, |&vertex| self.positions[symmetry[vertex as usize] as usize])
        };
        self.edges.iter().map(|edge| self.edge(image(edge.ends[0]), image(edge.ends[1]))).collect()
    }

    /// Sets `tour` to the vertices along the edges of a cycle.
    pub fn trace(&self, edges: &[u32], tour: &mut [u32]) {
        // Each position holds the exclusive or of its two neighbours, so that either gives the other.
        let mut neighbours = vec![0; self.steps() + 1];
        for &edge in edges {
            let [a, b] = self.edges[edge as usize].ends;
            neighbours[a] ^= b;
            neighbours[b] ^= a;
        }
        let mut ends = edges.iter().map(|&edge| self.edges[edge as usize].ends);
        let first = ends.find(|ends| !self.has_phantom || ends[1] == self.steps());
        let [mut here, mut before] = first.expect("a cycle has edges at every position");
        for vertex in tour {
            *vertex = self.vertices[here];
            (here, before) = (neighbours[here] ^ before, here);
        }
    }
}

/// A step gives up its own slot before it hands out new ones.
fn slots(edges: &[Edge], steps: usize) -> (Vec<u8>, usize) {
    let mut slots = vec![0; steps + 1];
    let mut holders = Vec::<usize>::new();
    for &Edge { ends: [step, later], .. } in edges {
        if !holders.contains(&later) {
            let slot = holders.iter().position(|&holder| holder <= step).unwrap_or(holders.len());
            holders.resize(holders.len().max(slot + 1), 0);
            (holders[slot], slots[later]) = (later, slot as u8);
        }
    }
    (slots, holders.len())
}
