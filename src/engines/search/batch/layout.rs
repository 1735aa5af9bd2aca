//! Lays a problem out in bits, so that all the moves in one direction are one shift of a bitboard.

use std::collections::BTreeMap;

use super::positions::Tag;
use crate::base::set::Set;
use crate::engines::search::tree::{AllowedEnds, Root};
use crate::model::problem::Problem;
use crate::run::MAX_SQUARES;

/// A knight, a king and every simple leaper have no more on a flat board. Their planes stay in registers.
pub(super) const FEW_DIRECTIONS: usize = 4;
/// With more, shifting is slower than following one position's moves.
pub(super) const MOST_DIRECTIONS: usize = 16;

/// Which bit stands for each vertex. The bits ascend, so they are in list order.
pub(super) struct Placement {
    bits: Vec<u32>,
    /// For each distance between the bits of a move, the moves that have it.
    moves_by_shift: BTreeMap<u32, Vec<(u32, u32)>>,
}

impl Placement {
    /// Holes keep their bits if that makes for less work. `None` if the moves have too many directions.
    pub fn of(problem: &Problem) -> Option<Self> {
        let squares = &problem.embedding.squares;
        let with_holes = Vec::from_iter(squares.iter().map(|square| square - squares[0]));
        [Vec::from_iter(problem.graph.vertices()), with_holes]
            .into_iter()
            .filter(|bits| bits[bits.len() - 1] < MAX_SQUARES as u32)
            .map(|bits| Self::new(problem, bits))
            .filter(|placement| placement.directions() <= MOST_DIRECTIONS)
            .min_by_key(|placement| placement.words() * placement.directions())
    }

    fn new(problem: &Problem, bits: Vec<u32>) -> Self {
        let mut moves_by_shift = BTreeMap::<_, Vec<_>>::new();
        for a in problem.graph.vertices() {
            for &b in problem.graph.neighbours(a).iter().filter(|&&b| a < b) {
                moves_by_shift.entry(bits[b as usize] - bits[a as usize]).or_default().push((a, b));
            }
        }
        Self { bits, moves_by_shift }
    }

    pub fn words(&self) -> usize {
        (self.bits[self.bits.len() - 1] as usize / 64 + 1).next_power_of_two()
    }

    pub fn directions(&self) -> usize {
        self.moves_by_shift.len()
    }

    fn set<const W: usize>(&self, vertices: impl IntoIterator<Item = u32>) -> Set<W> {
        vertices.into_iter().map(|vertex| self.bits[vertex as usize]).collect()
    }
}

/// The moves whose ends are `shift` bits apart. Each is named by its lower end.
#[derive(Clone, Copy)]
pub(super) struct Direction<const W: usize> {
    pub shift: usize,
    pub moves: Set<W>,
    pub required: Set<W>,
}

/// What distance from the clues allows at one depth.
#[derive(Clone, Copy)]
pub(super) struct Reach<const W: usize> {
    pub now: Set<W>,
    pub now_or_later: Set<W>,
}

/// A root of the tree. Its `class` is the number of its ends.
struct Origin {
    prefix: Vec<u32>,
    class: usize,
    weight: u64,
}

pub(super) struct Layout<const W: usize> {
    /// At least [`FEW_DIRECTIONS`], of which some may have no moves.
    pub directions: Vec<Direction<W>>,
    /// By depth.
    pub reaches: Vec<Reach<W>>,
    /// In their order.
    pub waypoints: Vec<Set<W>>,
    /// By class.
    pub ends: Vec<AllowedEnds<W>>,
    /// The vertex of each bit.
    pub vertices: Vec<u32>,
    origins: Vec<Origin>,
    all: Set<W>,
    placement: Placement,
}

impl<const W: usize> Layout<W> {
    /// The `roots` are in list order, and their ends are sets of vertices.
    pub fn new(problem: &Problem, placement: Placement, roots: Vec<Root<8>>) -> Self {
        let direction = |(&shift, moves): (&u32, &Vec<(u32, u32)>)| {
            let required = moves.iter().filter(|edge| problem.required.binary_search(edge).is_ok());
            Direction {
                shift: shift as usize,
                moves: placement.set(moves.iter().map(|edge| edge.0)),
                required: placement.set(required.map(|edge| edge.0)),
            }
        };
        let mut directions = Vec::from_iter(placement.moves_by_shift.iter().map(direction));
        let unused = Direction { shift: 0, moves: Set::EMPTY, required: Set::EMPTY };
        directions.resize(directions.len().max(FEW_DIRECTIONS), unused);

        let reach = |window| Reach { now: placement.set(window), now_or_later: Set::EMPTY };
        let mut reaches = Vec::from_iter(problem.windows().map(reach));
        let mut later = Set::EMPTY;
        for reach in reaches.iter_mut().rev() {
            later = later | reach.now;
            reach.now_or_later = later;
        }

        let mut ends = Vec::new();
        let mut origins = Vec::new();
        for Root { prefix, ends: own, ends_id, weight } in roots {
            if ends_id as usize == ends.len() {
                let [allowed, doubled] =
                    [own.allowed, own.doubled].map(|vertices| placement.set(vertices.iter()));
                ends.push(AllowedEnds { allowed, doubled });
            }
            origins.push(Origin { prefix, class: ends_id as usize, weight });
        }

        let mut vertices = vec![0; 64 * W];
        placement.bits.iter().zip(0..).for_each(|(&bit, vertex)| vertices[bit as usize] = vertex);
        Self {
            directions,
            reaches,
            waypoints: problem.via.iter().map(|&vertex| placement.set([vertex])).collect(),
            ends,
            vertices,
            origins,
            all: placement.set(problem.graph.vertices()),
            placement,
        }
    }

    pub fn steps(&self) -> usize {
        self.reaches.len()
    }

    /// The position at the end of a prefix: its free squares, and a tag that carries its root's weight.
    pub fn after(&self, prefix: &[u32]) -> (Set<W>, Tag) {
        let origin =
            &self.origins[self.origins.partition_point(|origin| *origin.prefix <= *prefix) - 1];
        let here = self.placement.bits[prefix[prefix.len() - 1] as usize];
        let free = self.all ^ self.placement.set(prefix.iter().copied());
        (free, Tag::new(here, origin.class).carrying(origin.weight))
    }
}
