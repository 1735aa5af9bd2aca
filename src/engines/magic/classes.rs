//! The images and reverses of a magic tour are magic too, so the search looks for one of each class.
//!
//! That one, the *representative*, has the lightest first half, and of those it is first in list order.
//! The shards of a job merge only while this stays so.

use crate::base::group::Permutation;
use crate::model::problem::Problem;
use crate::model::query::Equivalence;

/// A square weighs by the discs round the centre that it lies in. Each disc has about one in so many
/// of the squares, and adds so much weight that the later ones only break its ties.
const DISCS: [usize; 3] = [4, 8, 2];
pub(super) const DISC_WEIGHTS: [u32; 3] = [1 << 20, 1 << 10, 1];

/// The weights of the squares. Central ones have the most moves, so a search that spares them is smaller.
#[derive(Clone)]
pub(super) struct Centre {
    pub discs: [Vec<u32>; 3],
    pub weights: Vec<u32>,
    /// The steps of the first half, and the most that they weigh in a representative.
    pub half: usize,
    pub allowance: u32,
}

impl Centre {
    fn new(problem: &Problem) -> Self {
        let (rows, columns) = problem.embedding.extent();
        let distance = |vertex: u32| {
            let (row, column) = problem.embedding.position(vertex);
            (2 * row + 1).abs_diff(rows).pow(2) + (2 * column + 1).abs_diff(columns).pow(2)
        };
        let mut distances = Vec::from_iter(problem.graph.vertices().map(distance));
        distances.sort_unstable();
        let discs = DISCS.map(|share| {
            let radius = distances[(problem.len() - 1) / share];
            Vec::from_iter(problem.graph.vertices().filter(|&at| distance(at) <= radius))
        });
        let mut weights = vec![0; problem.len()];
        for (disc, weight) in discs.iter().zip(DISC_WEIGHTS) {
            disc.iter().for_each(|&vertex| weights[vertex as usize] += weight);
        }
        let allowance = weights.iter().sum::<u32>() / 2;
        Self { discs, weights, half: problem.len() / 2, allowance }
    }

    fn weight_of_first_half(&self, tour: &[u32]) -> u32 {
        tour[..self.half].iter().map(|&vertex| self.weights[vertex as usize]).sum()
    }
}

pub(super) struct Classes {
    /// The identity is first.
    pub symmetries: Vec<Permutation>,
    /// It is there if a tour and its reverse are of one class.
    pub centre: Option<Centre>,
}

impl Classes {
    /// As large as the problem allows.
    pub fn of(problem: &Problem) -> Self {
        let centre = problem.is_reversible().then(|| Centre::new(problem));
        Self { symmetries: problem.symmetries(), centre }
    }

    /// So small that a list has no member of a class but its representative.
    pub fn with_one_listed(problem: &Problem) -> Self {
        let mut symmetries = problem.symmetries();
        if problem.equivalence != Equivalence::Distinct {
            symmetries.truncate(1);
        }
        Self { symmetries, centre: None }
    }

    /// The class of a tour, in list order.
    pub fn members(&self, tour: &[u32]) -> Vec<Vec<u32>> {
        let image = |image: &Permutation| Vec::from_iter(tour.iter().map(|&at| image[at as usize]));
        let mut members = Vec::from_iter(self.symmetries.iter().map(image));
        if self.centre.is_some() {
            members.extend_from_within(..);
            members[self.symmetries.len()..].iter_mut().for_each(|member| member.reverse());
        }
        members.sort_unstable();
        members.dedup();
        members
    }

    pub fn is_representative(&self, tour: &[u32]) -> bool {
        let weight =
            |tour: &&Vec<u32>| self.centre.as_ref().map(|it| it.weight_of_first_half(tour));
        self.members(tour).iter().min_by_key(weight).is_some_and(|first| first == tour)
    }

    /// Takes the symmetries that leave a prefix in place, as bits, and gives those that are left after one
    /// more vertex. `None` means that one of them puts the prefix earlier, so that it begins no representative.
    pub fn still_fixing(&self, fixing: u8, vertex: u32) -> Option<u8> {
        let mut left = 0;
        for (index, image) in self.symmetries.iter().enumerate() {
            match image[vertex as usize] {
                _ if fixing >> index & 1 == 0 => {}
                moved if moved < vertex => return None,
                moved => left |= u8::from(moved == vertex) << index,
            }
        }
        Some(left)
    }
}
