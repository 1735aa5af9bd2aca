//! The tours of one subtree, kept so that their images under a symmetry can be given in list order.
//!
//! A symmetry renames the squares, which changes the order of the moves at each branch of the tree
//! and nothing else. So no tours need be compared. Wherever two moves of a branch change places, the
//! tours below each pass those below the other.

use std::ops::Range;

use super::Sink;
use crate::base::error::Result;

/// Two moves from one position, in list order.
struct Rivals([RivalMoves; 2]);

#[derive(Clone)]
struct RivalMoves {
    to: u8,
    /// The numbers of the tours below it.
    tours: Range<u16>,
}

/// The new name of each vertex.
pub(super) type Renaming = [u8; 1 << u8::BITS];

pub(super) struct Recording {
    /// What follows the prefix in each tour, `steps` vertices at a time.
    endings: Box<[u8]>,
    steps: usize,
    rivals: Vec<Rivals>,
}

impl Recording {
    pub const MOST_TOURS: usize = u16::MAX as usize;
    /// A tour takes its steps and about this much more.
    pub const BYTES_PER_TOUR: usize = size_of::<Rivals>() * 3 / 2;

    /// The endings must be in list order, and have at least one step.
    pub fn new(endings: &[u8], steps: usize) -> Self {
        let mut recording = Self { endings: endings.into(), steps, rivals: Vec::new() };
        recording.add_rivals(0..recording.tours(), &mut Vec::new());
        recording.rivals.shrink_to_fit();
        recording
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.endings) + size_of_val(&*self.rivals)
    }

    fn tours(&self) -> u16 {
        (self.endings.len() / self.steps) as u16
    }

    fn ending(&self, tour: u16) -> &[u8] {
        &self.endings[usize::from(tour) * self.steps..][..self.steps]
    }

    /// Finds the branches among the tours of a subtree. `moves` is a stack for those of each branch.
    fn add_rivals(&mut self, tours: Range<u16>, moves: &mut Vec<RivalMoves>) {
        if tours.len() < 2 {
            return;
        }
        let first = self.ending(tours.start);
        let last = self.ending(tours.end - 1);
        let branch = first.iter().zip(last).take_while(|(a, b)| a == b).count();
        let own = moves.len();
        let mut start = tours.start;
        while start < tours.end {
            let to = self.ending(start)[branch];
            let below = (start..tours.end).take_while(|&tour| self.ending(tour)[branch] == to);
            let later = RivalMoves { to, tours: start..start + below.count() as u16 };
            let earlier = moves[own..].iter().cloned();
            self.rivals.extend(earlier.map(|earlier| Rivals([earlier, later.clone()])));
            self.add_rivals(later.tours.clone(), moves);
            start = later.tours.end;
            moves.push(later);
        }
        moves.truncate(own);
    }

    /// Shows `sink` the renamed tours in list order. `prefix` is already renamed.
    pub fn replay(&self, prefix: &[u32], renaming: &Renaming, sink: &mut dyn Sink) -> Result<()> {
        // The endings come from main memory, which is quickest when it is read straight through.
        let renamed = Vec::from_iter(self.endings.iter().map(|&old| renaming[usize::from(old)]));
        let mut path = prefix.to_vec();
        path.resize(prefix.len() + self.steps, 0);
        for tour in self.order_after(renaming) {
            let ending = &renamed[usize::from(tour) * self.steps..][..self.steps];
            for (step, &vertex) in path[prefix.len()..].iter_mut().zip(ending) {
                *step = vertex.into();
            }
            sink.tour(&path)?;
        }
        Ok(())
    }

    /// The numbers of the tours, in the list order of their images.
    fn order_after(&self, renaming: &Renaming) -> Vec<u16> {
        // How much further each tour moves than the one before it.
        let mut further = vec![0; usize::from(self.tours()) + 1];
        for Rivals([earlier, later]) in &self.rivals {
            let swaps = renaming[usize::from(earlier.to)] > renaming[usize::from(later.to)];
            for (moved, passed, direction) in [(earlier, later, 1), (later, earlier, -1)] {
                let places = isize::from(swaps) * direction * passed.tours.len() as isize;
                further[usize::from(moved.tours.start)] += places;
                further[usize::from(moved.tours.end)] -= places;
            }
        }
        let mut order = vec![0; self.tours().into()];
        let mut places = 0;
        for (tour, further) in (0..self.tours()).zip(further) {
            places += further;
            order[usize::from(tour).wrapping_add_signed(places)] = tour;
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Sink for Vec<Vec<u32>> {
        fn tour(&mut self, vertices: &[u32]) -> Result<()> {
            self.push(vertices.to_vec());
            Ok(())
        }

        fn pause(&mut self) -> Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_replay_is_the_renamed_tours_sorted_from_none_up_to_the_most() {
        for tours in [0, 1, 2, 3, 50, 1000, Recording::MOST_TOURS] {
            // Six digits in base 7, of numbers with uneven gaps between them.
            let digits = |number: usize| [5, 4, 3, 2, 1, 0].map(|at| number / 7_usize.pow(at) % 7);
            let endings = Vec::from_iter((0..tours).map(|tour| digits(tour + tour * 2 / 3)));
            let bytes = Vec::from_iter(endings.as_flattened().iter().map(|&digit| digit as u8));
            let recording = Recording::new(&bytes, 6);
            for factor in 1..7 {
                let renaming: Renaming = std::array::from_fn(|old| ((old * factor + 2) % 7) as u8);
                let renamed = |ending: &[usize; 6]| {
                    [&[9][..], &ending.map(|old| renaming[old].into())].concat()
                };
                let mut expected = Vec::from_iter(endings.iter().map(renamed));
                let mut replayed = Vec::new();
                expected.sort();
                recording.replay(&[9], &renaming, &mut replayed).unwrap();
                assert!(replayed == expected, "{tours} tours, factor {factor}");
            }
        }
    }
}
