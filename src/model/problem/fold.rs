//! A graph folded by a group of symmetries, so that a symmetric tour becomes a tour of fewer vertices.
//!
//! The vertices of the fold are the group's orbits, and it may have several edges between two of
//! them. A symmetric tour is carried onto itself in one of three ways:
//!
//! - The group turns a cycle along itself. The fold then has a cycle, which must unfold into one
//!   cycle and not into several.
//! - The group has mirrors that reverse a cycle. The fold has a path from one mirror to another.
//! - A mirror reverses a path. The fold has a path from anywhere to the mirror.
//!
//! Here a *mirror* is any symmetry of order 2. A tour meets it at a vertex that it leaves in
//! place, or in the middle of an edge whose ends it swaps.

use super::{Graph, Problem, orbit};
use crate::base::group::{Group, Permutation, Subset};
use crate::model::query::Closure;

/// One of the ways in which tours can be symmetric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FoldShape {
    /// Holds the element that generates the group.
    Turned(usize),
    /// Holds the mirrors at which the path may begin, and those at which it may end.
    MirroredCycle(Subset, Subset),
    MirroredPath,
}

#[derive(Clone)]
pub(crate) struct Fold {
    pub shape: FoldShape,
    /// Its lists of neighbours may have repeats.
    pub graph: Graph,
    /// The vertex of the whole graph that stands for each orbit.
    pub representatives: Vec<u32>,
    /// For each vertex and each of its neighbours in turn, that neighbour in the whole graph.
    far_ends: Vec<Vec<u32>>,
    /// For a turned cycle, whether each vertex of the whole graph is an odd power of the generator
    /// away from its representative.
    is_odd: Vec<bool>,
    /// For each end of a path, the number of ways in which it can be on each vertex.
    pub ends: Option<[Vec<u8>; 2]>,
    /// Vertices that lie on a mirror, and so must be ends.
    pub on_mirror: Vec<bool>,
    group: Group,
}

impl Fold {
    /// The folds whose tours together are those that `group` carries onto themselves. `None` if they
    /// would have under three vertices, where edges and ends run into each other.
    pub fn all(problem: &Problem, group: &[Permutation]) -> Option<Vec<Self>> {
        let drawing = problem.drawing();
        // Taking each orbit where the board begins keeps the fold of a long board narrow.
        let is_wide =
            drawing.iter().map(|place| place.1).max() > drawing.iter().map(|place| place.0).max();
        let along = |&vertex: &u32| (if is_wide { drawing[vertex as usize].1 } else { 0 }, vertex);
        let is_first = |vertex: &u32| {
            group.iter().all(|image| along(vertex) <= along(&image[*vertex as usize]))
        };
        let representatives = Vec::from_iter(problem.graph.vertices().filter(is_first));
        let shapes = shapes(&Group::new(group.to_vec()), problem.closure == Closure::Closed);
        let fold =
            |shape| Self::new(problem, Group::new(group.to_vec()), representatives.clone(), shape);
        (representatives.len() >= 3).then(|| shapes.into_iter().filter_map(fold).collect())
    }

    /// `None` if the symmetries leave vertices in place that no tour of this shape could hold.
    fn new(
        problem: &Problem,
        group: Group,
        representatives: Vec<u32>,
        shape: FoldShape,
    ) -> Option<Self> {
        let whole = &problem.graph;
        let images = &group.elements;
        let mut orbit_of = vec![0; whole.len()];
        for (index, &vertex) in (0..).zip(&representatives) {
            images.iter().for_each(|image| orbit_of[image[vertex as usize] as usize] = index);
        }
        let fixing = |vertex: u32| {
            (1..group.len()).filter(move |&element| images[element][vertex as usize] == vertex)
        };
        let on_mirror =
            Vec::from_iter(representatives.iter().map(|&vertex| fixing(vertex).count() > 0));
        let most_on_mirror = match shape {
            FoldShape::Turned(_) => 0,
            FoldShape::MirroredPath => 1,
            FoldShape::MirroredCycle(..) => 2,
        };
        let is_too_fixed = representatives.iter().any(|&vertex| fixing(vertex).count() > 1);
        if is_too_fixed || on_mirror.iter().filter(|&&is_on| is_on).count() > most_on_mirror {
            return None;
        }

        let far_ends = Vec::from_iter(representatives.iter().map(|&vertex| {
            let own = orbit_of[vertex as usize];
            let mirror = fixing(vertex).next();
            // On a mirror, an edge and its image are one edge of the fold. An edge between two
            // mirrors would make the whole tour by itself.
            let is_edge = |&other: &u32| {
                let is_repeat = mirror.is_some_and(|mirror| {
                    images[mirror][other as usize] <= other || fixing(other).count() > 0
                });
                orbit_of[other as usize] != own && !is_repeat
            };
            let mut far_ends =
                Vec::from_iter(whole.neighbours(vertex).iter().copied().filter(is_edge));
            far_ends.sort_by_key(|&other| orbit_of[other as usize]);
            far_ends
        }));
        let graph = Graph::from_lists(
            far_ends.iter().map(|ends| ends.iter().map(|&other| orbit_of[other as usize])),
        );

        let swaps =
            |vertex: u32, element: usize| whole.joins(vertex, images[element][vertex as usize]);
        let at_mirrors = |mirrors: Subset| {
            let ways = |&vertex: &u32| match fixing(vertex).next() {
                Some(own) => mirrors >> own & 1,
                None => {
                    group.members(mirrors).filter(|&mirror| swaps(vertex, mirror)).count() as u8
                }
            };
            Vec::from_iter(representatives.iter().map(ways))
        };
        let mut is_odd = vec![false; whole.len()];
        let ends = match shape {
            FoldShape::Turned(generator) => {
                for &vertex in &representatives {
                    let powers = std::iter::successors(Some(vertex), |&vertex| {
                        Some(images[generator][vertex as usize])
                    });
                    powers
                        .take(group.len())
                        .skip(1)
                        .step_by(2)
                        .for_each(|odd| is_odd[odd as usize] = true);
                }
                None
            }
            FoldShape::MirroredCycle(first, last) => Some([at_mirrors(first), at_mirrors(last)]),
            FoldShape::MirroredPath => {
                let may_be_end = |&vertex: &u32| {
                    let other_end = images[1][vertex as usize];
                    u8::from(other_end != vertex && problem.closure_allows(vertex, other_end))
                };
                Some([representatives.iter().map(may_be_end).collect(), at_mirrors(0b10)])
            }
        };
        let has_place = |ways: &Vec<u8>| ways.iter().any(|&ways| ways > 0);
        ends.iter().flatten().all(has_place).then_some(Self {
            shape,
            graph,
            representatives,
            far_ends,
            is_odd,
            ends,
            on_mirror,
            group,
        })
    }

    /// Whether an edge is marked. A turned cycle unfolds into one cycle exactly when an odd number
    /// of its edges are, since going round it once must lead to a generator of the group.
    pub fn is_marked(&self, vertex: u32, neighbour: usize) -> bool {
        self.is_odd[self.far_ends[vertex as usize][neighbour] as usize]
    }

    /// Whether each tour is found twice, once from each of two ends that are alike.
    pub fn finds_twice(&self) -> bool {
        matches!(self.shape, FoldShape::MirroredCycle(first, last) if first == last)
    }

    pub fn whole_len(&self) -> usize {
        self.is_odd.len()
    }

    /// The edges of the whole graph that an edge of the fold stands for.
    pub fn unfolded(&self, vertex: u32, neighbour: usize) -> impl Iterator<Item = (u32, u32)> {
        let a = self.representatives[vertex as usize];
        let b = self.far_ends[vertex as usize][neighbour];
        self.group.elements.iter().map(move |image| (image[a as usize], image[b as usize]))
    }

    /// The edges of the `whole` graph that join two images of a vertex.
    pub fn crossings(&self, whole: &Graph, vertex: u32) -> Vec<(u32, u32)> {
        let images = orbit(&self.group.elements, self.representatives[vertex as usize]);
        let pairs = images.iter().flat_map(|&a| images.iter().map(move |&b| (a, b)));
        pairs.filter(|&(a, b)| whole.joins(a, b)).collect()
    }

    /// Under a single mirror, a vertex and its image.
    pub fn with_image(&self, vertex: u32) -> (u32, u32) {
        let whole = self.representatives[vertex as usize];
        (whole, self.group.elements[1][whole as usize])
    }
}

fn shapes(group: &Group, is_closed: bool) -> Vec<FoldShape> {
    let everything = Subset::MAX >> (8 - group.len());
    let order = |subset| group.generated(subset).count_ones();
    if !is_closed {
        // A path has only one way to go onto itself.
        return Vec::from_iter((group.len() == 2).then_some(FoldShape::MirroredPath));
    }
    let generator = (1..group.len()).find(|element| group.generated(1 << element) == everything);
    let mirrors = (1..group.len()).filter(|element| order(1 << element) == 2);
    let mut kinds =
        Vec::from_iter(mirrors.map(|mirror| {
            group.conjugates(1 << mirror).fold(0, |kind, conjugate| kind | conjugate)
        }));
    kinds.sort_unstable();
    kinds.dedup();
    // The two mirrors must generate the group. In a square's symmetries, that depends only on their kinds.
    let lowest = |kind: Subset| kind & kind.wrapping_neg();
    let pairs = kinds.iter().flat_map(|&first| kinds.iter().map(move |&last| (first, last)));
    let pairs = pairs.filter(|&(first, last)| {
        first <= last && group.generated(lowest(first) | lowest(last)) == everything
    });
    generator
        .map(FoldShape::Turned)
        .into_iter()
        .chain(pairs.map(|(first, last)| FoldShape::MirroredCycle(first, last)))
        .collect()
}
