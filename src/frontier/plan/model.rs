//! What the frontier engine works on: the cycles of a graph, or its paths between two sets of ends.

use std::sync::Arc;

use crate::problem::{Fold, Graph, Problem};
use crate::query::{Closure, Move};

/// Where paths may begin and finish.
#[derive(Clone)]
pub(crate) struct PathEnds {
    /// For each vertex, the number of ways in which that end can be there. Only a fold has more than one.
    pub first: Vec<u8>,
    pub last: Vec<u8>,
    /// A group of permutations that preserve the graph and both sets.
    pub symmetries: Vec<Vec<u32>>,
}

#[derive(Clone)]
pub(crate) struct Model {
    pub graph: Graph,
    /// A point in the plane for each vertex. The search for an order starts from sweeps across it.
    pub drawing: Vec<(usize, usize)>,
    /// Whether every edge is short in the drawing, so that those sweeps are enough.
    pub is_flat: bool,
    /// `None` for cycles, which have no direction.
    pub ends: Option<PathEnds>,
    /// Whether each path or cycle stands for two tours, one in each direction.
    pub is_reversible: bool,
    /// Edges that every path or cycle must have, in ascending order.
    pub required: Vec<Move>,
    /// What the graph is a fold of, if it is one.
    pub fold: Option<Arc<Fold>>,
}

impl Model {
    /// The cycles, if they are all that the pins and closure call for, and otherwise the paths.
    pub fn of(problem: &Problem) -> Self {
        let pinned_ends = problem.start().iter().chain(&problem.end()).count();
        if problem.closure == Closure::Closed && pinned_ends < 2 {
            Self::cycles(problem)
        } else {
            Self::paths(problem)
        }
    }

    /// As [`of`](Self::of), less the moves that clues rule out. It may have other paths still.
    pub fn around_clues(problem: &Problem) -> Self {
        Self { graph: problem.usable_moves().into_owned(), ..Self::of(problem) }
    }

    /// Has exactly the tours of a problem whose pins are no more than an opening and an ending.
    pub fn exact(problem: &Problem) -> Self {
        let mut model = Self::around_clues(problem);
        model.required.extend(problem.pinned_moves());
        model.required.sort_unstable();
        model.required.dedup();
        // Two steps in a row tell which way round a cycle goes.
        model.is_reversible &= problem.pinned_moves().next().is_none();
        model
    }

    /// Has the symmetric tours of one shape, without their direction.
    pub fn folded(problem: &Problem, fold: Fold) -> Self {
        let (drawing, identity) = (problem.drawing(), Vec::from_iter(fold.graph.vertices()));
        Self {
            graph: fold.graph.clone(),
            drawing: fold.representatives.iter().map(|&vertex| drawing[vertex as usize]).collect(),
            is_flat: true,
            ends: fold.ends.clone().map(|[first, last]| PathEnds {
                first,
                last,
                symmetries: vec![identity],
            }),
            is_reversible: true,
            required: Vec::new(),
            fold: Some(Arc::new(fold)),
        }
    }

    pub fn cycles(problem: &Problem) -> Self {
        Self {
            graph: problem.graph.clone(),
            drawing: problem.drawing(),
            is_flat: problem.embedding.is_flat(),
            ends: None,
            is_reversible: true,
            required: problem.required.clone(),
            fold: None,
        }
    }

    /// Heeds pinned ends, and closure if an end is pinned. Other pins are ignored.
    fn paths(problem: &Problem) -> Self {
        let allowed = |depth: usize, this_end: Option<u32>, other_end: Option<u32>| -> Vec<bool> {
            let fits = |(vertex, colour_fits): (u32, bool)| {
                colour_fits
                    && this_end.is_none_or(|pinned| pinned == vertex)
                    && other_end.is_none_or(|other| {
                        other != vertex && problem.closure_allows(other, vertex)
                    })
            };
            (0..).zip(problem.colours_allow(depth)).map(fits).collect()
        };
        let mut first = allowed(0, problem.start(), problem.end());
        let mut last = allowed(problem.len() - 1, problem.end(), problem.start());
        // With an end of each colour, find every path from its first colour only.
        let by_colour = problem
            .colours
            .as_ref()
            .filter(|_| problem.pins.is_empty() && problem.len().is_multiple_of(2));
        if let Some(colours) = by_colour {
            (first, last) = (colours.iter().map(|colour| !colour).collect(), colours.clone());
        }
        let mut symmetries = problem.symmetries();
        symmetries.retain(|image| {
            (0..first.len()).all(|vertex| first[vertex] == first[image[vertex] as usize])
        });
        let [first, last] =
            [first, last].map(|allowed: Vec<bool>| allowed.into_iter().map(u8::from).collect());
        Self {
            ends: Some(PathEnds { first, last, symmetries }),
            is_reversible: by_colour.is_some(),
            ..Self::cycles(problem)
        }
    }
}
