//! What the frontier engine works on: the cycles of a graph, or its paths between two sets of ends.

use crate::problem::{Graph, Problem};
use crate::query::Closure;

/// Where paths may begin and finish.
#[derive(Clone)]
pub(crate) struct PathEnds {
    pub first: Vec<bool>,
    pub last: Vec<bool>,
    /// A group of permutations that preserve the graph and both sets.
    pub symmetries: Vec<Vec<u32>>,
}

#[derive(Clone)]
pub(crate) struct Model {
    pub graph: Graph,
    /// A point in the plane for each vertex. The search for an order starts from sweeps across it.
    pub drawing: Vec<(usize, usize)>,
    /// `None` for cycles, which have no direction.
    pub ends: Option<PathEnds>,
    /// Whether each path or cycle stands for two tours, one in each direction.
    pub is_reversible: bool,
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

    pub fn cycles(problem: &Problem) -> Self {
        Self {
            graph: problem.graph.clone(),
            drawing: problem.drawing(),
            ends: None,
            is_reversible: true,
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
        Self {
            ends: Some(PathEnds { first, last, symmetries }),
            is_reversible: by_colour.is_some(),
            ..Self::cycles(problem)
        }
    }
}
