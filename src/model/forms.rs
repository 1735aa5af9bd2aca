//! The forms of a tour: its images, its reverse and, if it is closed, its other numberings.

use crate::base::error::{Result, invalid};
use crate::base::group::Permutation;
use crate::model::check::Checker;
use crate::model::fault::Fault;
use crate::model::query::{Closure, Equivalence, Numbering, Query};

/// Turns tours by the symmetries of their board's shape. Clues play no part in that.
///
/// Two tours are forms of each other exactly when their canonical forms are equal, which is how to keep
/// a test set apart from a training set.
///
/// ```
/// use ktour::{Forms, Query};
/// let mut forms = Forms::new(&Query::new("2x2".parse()?).with_piece("wazir".parse()?))?;
/// let mut tour = [3, 1, 0, 2];
/// forms.canonicalise(&mut tour).unwrap();
/// assert_eq!((tour, forms.images_per_tour()), ([0, 1, 3, 2], 16));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone)]
pub struct Forms {
    query: Query,
    checker: Checker,
    /// For an open tour, and for a closed one.
    numberings: [Numbering; 2],
    /// For each symmetry, the image of each cell.
    images: Vec<Permutation>,
    squares: Vec<u32>,
    vertices: Vec<u32>,
}

impl Forms {
    /// For a flat board without forbidden moves, since others have other symmetries.
    pub fn new(query: &Query) -> Result<Self> {
        let board = &query.board;
        if !board.is_flat() || !query.forbidden.is_empty() {
            invalid!(
                "images are for flat boards without `forbid`: walls, wrapped boards, boxes and graphs have other symmetries"
            );
        }
        let squares = Vec::from_iter(board.squares());
        let vertices = board.vertices();
        let of_cells = |image: Permutation| {
            let square =
                |&vertex: &u32| image.get(vertex as usize).map_or(0, |&to| squares[to as usize]);
            vertices.iter().map(square).collect()
        };
        let bare = Query {
            equivalence: Equivalence::Distinct,
            ..Query::new(board.clone().without_clues())
        };
        Ok(Self {
            query: query.clone(),
            checker: Checker::new(query),
            numberings: [Closure::Open, Closure::Closed]
                .map(|closure| Numbering::new(&bare.clone().with_closure(closure))),
            images: board.symmetries().into_iter().map(of_cells).collect(),
            squares,
            vertices,
        })
    }

    /// Checks a tour, and turns it into its form that is first in list order. A closed tour is taken for a
    /// cycle, which may be numbered from any square, unless the query is for magic tours.
    pub fn canonicalise(&mut self, tour: &mut [u32]) -> Result<(), Fault> {
        self.checker.check(tour)?;
        let numbering =
            &self.numberings[usize::from(self.query.is_closed(tour) && !self.query.magic)];
        tour.iter_mut().for_each(|square| *square = self.vertices[*square as usize]);
        numbering.canonicalise(tour);
        tour.iter_mut().for_each(|vertex| *vertex = self.squares[*vertex as usize]);
        Ok(())
    }

    /// Twice the board's symmetries.
    pub fn images_per_tour(&self) -> usize {
        2 * self.images.len()
    }

    /// Checks a tour, and adds its images to `images`, end to end: first one for each symmetry, beginning
    /// with the tour itself, and then the reverses of those. A symmetric tour has repeats among them.
    pub fn add_images(&mut self, tour: &[u32], images: &mut Vec<u32>) -> Result<(), Fault> {
        self.checker.check(tour)?;
        let first = images.len();
        for image in &self.images {
            images.extend(tour.iter().map(|&square| image[square as usize]));
        }
        let reverses = images.len();
        images.extend_from_within(first..);
        images[reverses..].chunks_exact_mut(tour.len()).for_each(<[u32]>::reverse);
        Ok(())
    }
}
