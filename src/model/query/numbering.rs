//! Which numberings of a tour count as the same, and which of them stands for the rest.

use super::{Equivalence, Query};

/// Picks the first in list order among the equivalent forms of a tour of vertices.
#[derive(Clone)]
pub(crate) struct Numbering {
    is_cyclic: bool,
    reverses: bool,
    symmetries: Vec<Vec<u32>>,
}

impl Numbering {
    pub fn new(query: &Query) -> Self {
        let symmetries = match query.equivalence {
            Equivalence::Distinct => query.board.symmetries(),
            _ => vec![(0..query.board.square_count() as u32).collect()],
        };
        let reverses = query.equivalence != Equivalence::Directed;
        Self { is_cyclic: query.is_cyclic(), reverses, symmetries }
    }

    /// For the forms that some renamings of the vertices give, in both directions. It is only for [`canonicalise`](Self::canonicalise).
    pub fn of_images(images: Vec<Vec<u32>>, is_cyclic: bool) -> Self {
        Self { is_cyclic, reverses: true, symmetries: images }
    }

    pub fn has_several_forms(&self) -> bool {
        self.is_cyclic || self.reverses
    }

    /// Whether `list` writes the tour in this form.
    pub fn is_canonical(&self, tour: &[u32]) -> bool {
        // The first image is then the tour itself, which would take the longest to compare.
        let is_first_itself = !self.is_cyclic || tour[0] == 0;
        self.images(tour).skip(is_first_itself.into()).all(|image| image.ge(tour.iter().copied()))
    }

    /// Turns a tour into the form in which `list` writes it.
    pub fn canonicalise(&self, tour: &mut [u32]) {
        if self.has_several_forms() {
            let first = self.images(tour).min_by(|a, b| a.clone().cmp(b.clone()));
            let first: Vec<u32> = first.into_iter().flatten().collect();
            tour.copy_from_slice(&first);
        }
    }

    /// How many of the ways to turn a canonical tour leave it as it is.
    pub fn stabiliser(&self, tour: &[u32]) -> usize {
        self.images(tour).filter(|image| image.clone().eq(tour.iter().copied())).count()
    }

    /// A quick test, in any form of the tour, that fails only if its [`stabiliser`](Self::stabiliser) is 1.
    pub fn may_be_symmetric(&self, tour: &[u32]) -> bool {
        tour.len() < 3
            || self.symmetries[1..].iter().any(|image| is_symmetric(tour, self.is_cyclic, image))
    }

    /// An upper bound on [`stabiliser`](Self::stabiliser), for three squares or more.
    pub fn largest_stabiliser(&self) -> usize {
        // A symmetry fixes a tour in one direction at most, and only a reversal can fix a path.
        if self.is_cyclic { self.symmetries.len() } else { self.symmetries.len().min(2) }
    }

    fn images<'a>(
        &'a self,
        tour: &'a [u32],
    ) -> impl Iterator<Item = impl Iterator<Item = u32> + Clone + 'a> {
        let length = tour.len();
        let directions = [false, true].into_iter().take(1 + usize::from(self.reverses));
        self.symmetries.iter().flat_map(move |symmetry| {
            let image_of = move |step: usize| symmetry[tour[step] as usize];
            let origin = self.is_cyclic.then(|| (0..length).find(|&step| image_of(step) == 0));
            directions.clone().map(move |backwards| {
                let origin = origin.flatten().unwrap_or(if backwards { length - 1 } else { 0 });
                (0..length).map(move |offset| {
                    let step = if backwards { origin + length - offset } else { origin + offset };
                    image_of(if step >= length { step - length } else { step })
                })
            })
        })
    }
}

/// Whether a permutation carries the moves of a path or cycle through all the vertices onto
/// themselves. It then carries the steps onto themselves too, forwards or backwards.
pub(crate) fn is_symmetric(tour: &[u32], is_cycle: bool, image: &[u32]) -> bool {
    let steps = tour.len();
    let images = || tour.iter().map(|&vertex| &image[vertex as usize]);
    let Some(first) = tour.iter().position(|&vertex| vertex == image[tour[0] as usize]) else {
        return false;
    };
    let forwards = tour[first..].iter().chain(&tour[..first]);
    let backwards = tour[..=first].iter().rev().chain(tour[first + 1..].iter().rev());
    ((is_cycle || first == 0) && images().eq(forwards))
        || ((is_cycle || first == steps - 1) && images().eq(backwards))
}
