//! Counts, for every square at once, its neighbours in some set.

use crate::base::set::Set;
use crate::model::problem::Graph;

/// The squares that were counted at least once, twice and three times.
#[derive(Clone, Copy)]
pub(super) struct Multiplicity<const W: usize> {
    pub once: Set<W>,
    pub twice: Set<W>,
    pub thrice: Set<W>,
}

impl<const W: usize> Multiplicity<W> {
    #[inline(always)]
    pub fn of(squares: Set<W>) -> Self {
        Self { once: squares, twice: Set::EMPTY, thrice: Set::EMPTY }
    }

    #[inline(always)]
    pub fn add(self, squares: Set<W>) -> Self {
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
    pub fn add_neighbours(&self, mut tally: Multiplicity<W>, squares: Set<W>) -> Multiplicity<W> {
        for &(from, by) in &self.0 {
            tally = tally.add((squares & from).rotated(by));
        }
        tally
    }
}
