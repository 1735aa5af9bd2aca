//! Seeded random queries, small enough for the reference.

use std::sync::LazyLock;

use ktour::{Closure, Equivalence};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::reference::Spec;

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

/// Each query with its tours. Set `KTOUR_SPECIMENS` for more of them.
pub static SPECIMENS: LazyLock<Vec<(Spec, Vec<Vec<u32>>)>> = LazyLock::new(|| {
    let number = std::env::var("KTOUR_SPECIMENS").map_or(600, |number| number.parse().unwrap());
    let specimens: Vec<_> =
        (0..number).map(specimen).map(|spec| (spec.clone(), spec.tours())).collect();
    let with_tours = specimens.iter().filter(|(_, tours)| !tours.is_empty()).count();
    assert!(3 * with_tours > specimens.len(), "only {with_tours} specimens have tours");
    specimens
});

fn specimen(seed: u64) -> Spec {
    let mut dice = Dice::new(seed);
    let pieces: [(&[(i64, i64)], usize); 6] = [
        (&[(1, 2)], 21),
        (&[(0, 1)], 20),
        (&[(0, 1), (1, 1)], 10),
        (&[(1, 2), (0, 2)], 12),
        (&[(0, 1), (1, 2)], 10),
        (&[(0, 1), (0, 2), (1, 1), (1, 2), (2, 2)], 6),
    ];
    let (leaps, most_cells) = dice.pick(&pieces);
    let rows = dice.pick(&[1, 2, 3, 3, 3, 4, 4, 5]);
    let mut spec = Spec {
        leaps: leaps.to_vec(),
        ..Spec::knight(
            rows,
            (most_cells / rows).saturating_sub(dice.pick(&[0, 0, 0, 1, 2, 9])).max(1),
        )
    };
    for _ in 0..dice.pick(&[0, 0, 0, 1, 2, 3]).min(spec.squares().len() - 1) {
        spec.holes.push(dice.pick(&spec.squares()));
    }
    spec.closure = dice.pick(&[Closure::Any, Closure::Any, Closure::Open, Closure::Closed]);
    if dice.below(5) < 2 {
        spec.equivalence =
            dice.pick(&[Equivalence::Directed, Equivalence::Undirected, Equivalence::Distinct]);
        return spec;
    }
    // Pins mostly come from a real tour, or else there would hardly ever be one.
    let mut tours = Spec { closure: Closure::Any, ..spec.clone() }.tours();
    if tours.is_empty() || dice.below(8) == 0 {
        tours = vec![spec.squares()];
    }
    let (tour, kind) = (dice.pick(&tours), dice.below(6));
    spec.start = [0, 2, 3].contains(&kind).then_some(tour[0]);
    spec.end = [1, 2].contains(&kind).then_some(tour[tour.len() - 1]);
    let opening = 1 + dice.below(tour.len());
    let is_clue = |&(step, _): &(usize, u32)| match kind {
        3 | 4 => dice.below(6) == 0,
        5 => step <= opening.min(4),
        _ => false,
    };
    spec.clues = (1..).zip(tour).filter(is_clue).collect();
    spec
}
