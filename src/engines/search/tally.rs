//! Counts, for every square at once, its neighbours in some set.

use std::ops::{BitAnd, BitOr};

use crate::base::set::Set;
use crate::model::problem::Graph;

/// The squares that were counted at least once, twice and three times, as sets of any kind.
#[derive(Clone, Copy)]
pub(super) struct Multiplicity<S> {
    pub once: S,
    pub twice: S,
    pub thrice: S,
}

impl<S: Copy + BitAnd<Output = S> + BitOr<Output = S>> Multiplicity<S> {
    #[inline(always)]
    pub fn of(squares: S, empty: S) -> Self {
        Self { once: squares, twice: empty, thrice: empty }
    }

    #[inline(always)]
    pub fn add(self, squares: S) -> Self {
        Self {
            once: self.once | squares,
            twice: self.twice | (self.once & squares),
            thrice: self.thrice | (self.twice & squares),
        }
    }
}

/// Each difference between the ends of a move, with the squares that have such a move. All the moves of a
/// set of squares are then eight shifts, which is quicker than a loop whose length cannot be predicted.
pub(super) struct Shifts<const W: usize>([(Set<W>, u32); 8]);

impl<const W: usize> Shifts<W> {
    /// `None` if the board takes several words, or has more differences than a knight's full board.
    pub fn of(graph: &Graph) -> Option<Self> {
        if W > 1 {
            return None;
        }
        let mut shifts = [(Set::EMPTY, 0); 8];
        for from in graph.vertices() {
            for by in graph.neighbours(from).iter().map(|to| to.wrapping_sub(from) % 64) {
                let shift = shifts.iter_mut().find(|shift| shift.0.is_empty() || shift.1 == by)?;
                *shift = (shift.0 | Set::only(from), by);
            }
        }
        Some(Self(shifts))
    }

    /// Counts each square once more for each of its neighbours among `squares`.
    #[inline(always)]
    pub fn add_neighbours(
        &self,
        mut tally: Multiplicity<Set<W>>,
        squares: Set<W>,
    ) -> Multiplicity<Set<W>> {
        for &(from, by) in &self.0 {
            tally = tally.add((squares & from).rotated(by));
        }
        tally
    }
}
