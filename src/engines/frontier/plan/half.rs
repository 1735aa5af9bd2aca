//! Splits the moves of a board into two halves that a symmetry swaps, so that only one need be swept.
//!
//! The *separator* is the squares that have moves in both halves. They are never taken, and are the
//! frontier after the last step. Whatever else the half must decide for them gets a step of its own,
//! at an *optional* vertex, which a tour may leave out. One stands in the middle of each move between
//! two separator squares, and one beside a separator square lets it be an end of the tour.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::model::{Model, PathEnds};
use crate::base::group::Permutation;
use crate::engines::frontier::step::choices::MAX_WIDTH;
use crate::engines::frontier::step::partners::Partnering;
use crate::model::problem::Graph;
use crate::model::query::{Move, undirected};

/// All that says which moves are in the half. Checkpoints store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Halving {
    pub symmetry: Permutation,
    /// Of a move and its image, the half has the one with the square that comes first here.
    pub precedence: Vec<u32>,
}

pub(crate) struct Half {
    pub halving: Halving,
    /// The vertices from this one on are optional.
    pub first_optional: u32,
    /// The separator, in an order that the symmetry reverses, and then the squares beyond it.
    pub untaken: Vec<u32>,
    pub partnering: Partnering,
}

impl Model {
    /// `None` unless the symmetry is one of this model, and leaves no move and at most one square in place.
    pub fn halved(&self, halving: Halving) -> Option<Self> {
        let whole = self.with_centre_last().unwrap_or_else(|| self.clone());
        let graph = &whole.graph;
        let mut turn = vec![usize::MAX; graph.len()];
        for (place, &vertex) in halving.precedence.iter().enumerate() {
            *turn.get_mut(vertex as usize)? = place;
        }
        if turn.contains(&usize::MAX) || !whole.is_halved_by(&halving.symmetry) {
            return None;
        }
        let image = |vertex: u32| halving.symmetry[vertex as usize];
        let turns = |a: u32, b: u32| {
            let [a, b] = [a, b].map(|vertex| turn[vertex as usize]);
            (a.min(b), a.max(b))
        };
        let is_own = |a: u32, b: u32| turns(a, b) < turns(image(a), image(b));
        let has_move = |a: u32, own: bool| graph.neighbours(a).iter().any(|&b| is_own(a, b) == own);
        let is_shared = |vertex: u32| has_move(vertex, true) && has_move(vertex, false);

        let shared = || graph.vertices().filter(|&vertex| is_shared(vertex));
        let leading = shared().filter(|&a| turn[a as usize] < turn[image(a) as usize]);
        let mut untaken = Vec::from_iter(leading);
        let images = Vec::from_iter(untaken.iter().rev().map(|&vertex| image(vertex)));
        untaken.extend(shared().filter(|&vertex| image(vertex) == vertex));
        let may_end_here = untaken.clone();
        untaken.extend(images);
        let digits = untaken.len();
        untaken.extend(graph.vertices().filter(|&vertex| !has_move(vertex, true)));
        if !(2..=MAX_WIDTH).contains(&digits) || untaken.len() == digits {
            return None;
        }

        let moves = shared().flat_map(|a| graph.neighbours(a).iter().map(move |&b| (a, b)));
        let inner = Vec::from_iter(moves.filter(|&(a, b)| a < b && is_shared(b) && is_own(a, b)));
        let swaps_ends =
            whole.ends.as_ref().map(|ends| !is_image(&ends.first, &ends.first, &halving.symmetry));
        let mut model = whole.clone().without_symmetries().with_moves_made_optional(&inner);
        for vertex in may_end_here {
            model.make_end_optional(vertex, image(vertex) == vertex)?;
        }
        let first_optional = graph.len() as u32;
        let partnering = Partnering { digits: digits as u8, swaps_ends };
        model.half = Some(Arc::new(Half { halving, first_optional, untaken, partnering }));
        Some(model)
    }

    pub fn is_halved_by(&self, symmetry: &[u32]) -> bool {
        let graph = &self.graph;
        let image = |vertex: u32| symmetry[vertex as usize];
        let is_undone = |vertex: u32| symmetry.get(image(vertex) as usize) == Some(&vertex);
        let is_moved = |a: u32, b: u32| graph.joins(image(a), image(b)) && image(a) != b;
        let has_moved_moves =
            |a: u32| graph.degree(a) > 0 && graph.neighbours(a).iter().all(|&b| is_moved(a, b));
        let is_kept = |&(a, b): &Move| {
            graph.joins(a, b) && self.required.contains(&undirected(image(a), image(b)))
        };
        let keeps_or_swaps = |PathEnds { first, last, .. }: &PathEnds| {
            (is_image(first, first, symmetry) && is_image(last, last, symmetry))
                || (!is_image(first, first, symmetry) && is_image(first, last, symmetry))
        };
        self.fold.is_none()
            && self.half.is_none()
            && symmetry.len() == graph.len()
            && graph.vertices().all(is_undone)
            && graph.vertices().filter(|&vertex| image(vertex) == vertex).count() < 2
            && graph.vertices().all(has_moved_moves)
            && self.required.iter().all(is_kept)
            && self.ends.as_ref().is_none_or(keeps_or_swaps)
    }

    /// A move that is required stays so, through its vertex.
    fn with_moves_made_optional(mut self, moves: &[Move]) -> Self {
        for (middle, &(a, b)) in (self.graph.len() as u32..).zip(moves) {
            if let Some(required) = self.required.iter_mut().find(|required| **required == (a, b)) {
                *required = (a, middle);
            }
            self.note_vertex_beside(a, [0, 0]);
        }
        self.required.sort_unstable();
        Self { graph: self.graph.subdivided(moves), ..self }
    }

    /// Takes over a square's ways to be an end. One that is its own image shares them between the
    /// halves, which cannot be done with an odd number.
    fn make_end_optional(&mut self, square: u32, is_own_image: bool) -> Option<()> {
        let Some(PathEnds { first, last, .. }) = &mut self.ends else { return Some(()) };
        let mut taken_over = [0; 2];
        for (ways, taken) in [first, last].into_iter().zip(&mut taken_over) {
            let ways = &mut ways[square as usize];
            *taken =
                if is_own_image { ways.is_multiple_of(2).then_some(*ways / 2)? } else { *ways };
            *ways -= *taken;
        }
        if taken_over != [0, 0] {
            let graph = &self.graph;
            let beside = |vertex| (vertex == square).then_some(graph.len() as u32);
            let lists = graph
                .vertices()
                .map(|a| graph.neighbours(a).iter().copied().chain(beside(a)).collect());
            self.graph = Graph::from_lists::<Vec<u32>>(lists.chain([vec![square]]));
            self.note_vertex_beside(square, taken_over);
        }
        Some(())
    }

    fn note_vertex_beside(&mut self, square: u32, [as_first, as_last]: [u8; 2]) {
        self.drawing.push(self.drawing[square as usize]);
        if let Some(PathEnds { first, last, symmetries }) = &mut self.ends {
            symmetries[0].push(first.len() as u32);
            first.push(as_first);
            last.push(as_last);
        }
    }
}

/// Whether a symmetry carries one number for each vertex onto the other.
fn is_image(from: &[u8], to: &[u8], symmetry: &[u32]) -> bool {
    from.iter().zip(symmetry).all(|(&number, &image)| to[image as usize] == number)
}
