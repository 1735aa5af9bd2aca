//! What the frontier engine works on: the cycles of a graph, or its paths between two sets of ends.

use std::sync::Arc;

use super::half::Half;
use crate::model::problem::{Fold, Graph, Problem};
use crate::model::query::{Closure, Move};

/// Where paths may begin and finish.
#[derive(Clone)]
pub(crate) struct PathEnds {
    /// For each vertex, the number of ways in which that end can be there.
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
    /// Whether nearly every move changes colour, which keeps the layers far smaller.
    pub has_colours: bool,
    /// `None` for cycles, which have no direction.
    pub ends: Option<PathEnds>,
    /// Whether each path or cycle stands for two tours, one in each direction.
    pub is_reversible: bool,
    /// Edges that every path or cycle must have, in ascending order.
    pub required: Vec<Move>,
    /// What the graph is a fold of, if it is one.
    pub fold: Option<Arc<Fold>>,
    /// Set if only half of the graph is swept.
    pub half: Option<Arc<Half>>,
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
        let drawing = problem.drawing();
        let identity = Vec::from_iter(fold.graph.vertices());
        Self {
            graph: fold.graph.clone(),
            drawing: fold.representatives.iter().map(|&vertex| drawing[vertex as usize]).collect(),
            is_flat: true,
            has_colours: problem.colours.is_some(),
            ends: fold.ends.clone().map(|[first, last]| PathEnds {
                first,
                last,
                symmetries: vec![identity],
            }),
            is_reversible: true,
            required: Vec::new(),
            fold: Some(Arc::new(fold)),
            half: None,
        }
    }

    /// The paths of a bare graph between two vertices.
    pub fn between(graph: Graph, ends: [u32; 2]) -> Self {
        let [first, last] =
            ends.map(|end| graph.vertices().map(|vertex| u8::from(vertex == end)).collect());
        let symmetries = vec![graph.vertices().collect()];
        let ends = Some(PathEnds { first, last, symmetries });
        Self {
            graph,
            drawing: Vec::new(),
            is_flat: false,
            has_colours: false,
            ends,
            is_reversible: false,
            required: Vec::new(),
            fold: None,
            half: None,
        }
    }

    /// Has as many paths, but none that begins in the centre, the one vertex that every symmetry leaves
    /// in place. Those that end there count twice instead. Every other class lets the first end wait for
    /// its last vertex, so this keeps that end out of the widest layers.
    pub fn with_centre_last(&self) -> Option<Self> {
        let ends =
            self.ends.as_ref().filter(|ends| ends.first == ends.last && self.fold.is_none())?;
        let is_fixed =
            |&vertex: &u32| ends.symmetries.iter().all(|image| image[vertex as usize] == vertex);
        let [centre] = Vec::from_iter(self.graph.vertices().filter(is_fixed))[..] else {
            return None;
        };
        let mut ends = ends.clone();
        let centre = centre as usize;
        (ends.first[centre], ends.last[centre]) = (0, 2 * ends.last[centre]);
        (ends.last[centre] > 0 && self.graph.len() > 1)
            .then(|| Self { ends: Some(ends), ..self.clone() })
    }

    /// Has as many paths, with ends that do not depend on which squares are symmetric. Models that
    /// share steps need that.
    pub fn without_symmetries(mut self) -> Self {
        if let Some(ends) = &mut self.ends {
            ends.symmetries.truncate(1);
        }
        self
    }

    /// The vertices that get no step.
    pub fn untaken(&self) -> &[u32] {
        self.half.as_ref().map_or(&[], |half| &half.untaken)
    }

    /// Whether a tour may leave the vertex out.
    pub fn is_optional(&self, vertex: u32) -> bool {
        self.half.as_ref().is_some_and(|half| vertex >= half.first_optional)
    }

    /// Whether no two moves cross in the drawing, as a wazir's do not.
    pub fn is_planar(&self) -> bool {
        let is_short = |a: u32, b: u32| {
            let [a, b] = [a, b].map(|vertex| self.drawing[vertex as usize]);
            a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1
        };
        let has_short_moves = |a: u32| {
            self.graph.neighbours(a).iter().all(|&b| self.is_optional(a.max(b)) || is_short(a, b))
        };
        self.is_flat && self.graph.vertices().all(has_short_moves)
    }

    /// What it counts, in words.
    pub fn subject(&self) -> &'static str {
        match (&self.fold, &self.ends) {
            (Some(_), _) => "symmetric tours",
            (None, Some(_)) if self.half.is_some() => "paths, by half a sweep",
            (None, None) if self.half.is_some() => "cycles, by half a sweep",
            (None, Some(_)) => "paths",
            (None, None) => "cycles",
        }
    }

    /// Whether it is the result of [`with_centre_last`](Self::with_centre_last).
    pub fn has_centre_last(&self) -> bool {
        self.fold.is_none()
            && self.half.is_none()
            && self.ends.as_ref().is_some_and(|ends| ends.last.contains(&2))
    }

    pub fn cycles(problem: &Problem) -> Self {
        Self {
            graph: problem.graph.clone(),
            drawing: problem.drawing(),
            is_flat: problem.embedding.is_flat(),
            has_colours: problem.colours.is_some(),
            ends: None,
            is_reversible: true,
            required: problem.required.clone(),
            fold: None,
            half: None,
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
        let by_colour = if problem.is_reversible() && problem.len().is_multiple_of(2) {
            problem.colours.as_ref()
        } else {
            None
        };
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
