//! Proves that no tour has a symmetry, from what the symmetry would have to do to its steps.

use super::Problem;
use crate::base::group::Permutation;
use crate::model::query::Closure;

impl Problem {
    pub(super) fn symmetry_is_impossible(&self) -> Option<String> {
        let wanted = self.wanted_symmetries.as_ref()?;
        let is_possible = |image| self.may_reverse_tour(image) || self.may_turn_cycle(image);
        let reason = match self.closure {
            Closure::Closed => "the symmetry can neither reverse a cycle nor move it along itself",
            _ => {
                "the symmetry would have to reverse a tour, and no square or move can be its middle"
            }
        };
        (!wanted.iter().any(is_possible)).then(|| reason.to_owned())
    }

    /// A reversal keeps one middle of a path in place, and two of a cycle. A middle is a square, or a move
    /// whose squares are swapped, and every other square has a partner.
    fn may_reverse_tour(&self, image: &Permutation) -> bool {
        let pairs = || self.graph.vertices().zip(image.iter().copied());
        let middles = if self.closure == Closure::Closed { 2 } else { 1 };
        let fixed = pairs().filter(|(vertex, image)| vertex == image).count();
        let swapped = pairs().filter(|&(a, b)| a < b && self.graph.joins(a, b)).count();
        is_own_inverse(image) && (fixed..=fixed + swapped).contains(&middles)
    }

    /// A half turn moves every square half the way round a cycle, and a quarter turn a quarter. That changes
    /// colours exactly if it is an odd number of steps.
    fn may_turn_cycle(&self, image: &Permutation) -> bool {
        let order = if is_own_inverse(image) { 2 } else { 4 };
        let is_odd_shift = (self.len() / order) % 2 == 1;
        let colours_fit =
            |colours: &Vec<bool>| (colours[0] != colours[image[0] as usize]) == is_odd_shift;
        self.closure == Closure::Closed
            && self.graph.vertices().all(|vertex| image[vertex as usize] != vertex)
            && self.colours.as_ref().is_none_or(colours_fit)
    }
}

fn is_own_inverse(image: &Permutation) -> bool {
    (0..).zip(image).all(|(vertex, &other)| image[other as usize] == vertex)
}
