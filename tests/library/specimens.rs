//! Seeded random queries, small enough for the reference.

use std::sync::LazyLock;

use ktour::{Closure, Equivalence};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::reference::{SYMMETRIES, Spec};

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

/// How often a property is tried: `usual` times, or as often as `KTOUR_SPECIMENS` says.
pub fn rounds(usual: usize) -> usize {
    std::env::var("KTOUR_SPECIMENS").map_or(usual, |number| number.parse().unwrap())
}

/// Each query with its tours. Set `KTOUR_SPECIMENS` for more of them.
pub static SPECIMENS: LazyLock<Vec<(Spec, Vec<Vec<u32>>)>> = LazyLock::new(|| {
    let number = rounds(600) as u64;
    let specimens: Vec<_> = (0..number)
        .map(specimen)
        .chain((0..number / 2).map(with_move_rules))
        .chain((0..number / 2).map(symmetric))
        .map(|spec| (spec.clone(), spec.tours()))
        .collect();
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

fn with_move_rules(seed: u64) -> Spec {
    let (mut dice, mut spec) = (Dice::new(!seed), specimen(seed + (1 << 32)));
    if spec.equivalence == Equivalence::Distinct {
        spec.equivalence = Equivalence::Undirected;
    }
    spec.any_start = spec.closure == Closure::Closed
        && spec.equivalence == Equivalence::Directed
        && dice.below(2) == 0;
    let (tours, all_moves) = (spec.tours(), moves(&spec));
    // Required moves mostly come from a real tour, for the same reason as pins.
    let likely = if tours.is_empty() || dice.below(4) == 0 {
        all_moves.clone()
    } else {
        spec.moves_of(&dice.pick(&tours))
    };
    for _ in 0..likely.len().min(dice.below(4)) {
        spec.required.push(dice.pick(&likely));
    }
    for _ in 0..all_moves.len().min(dice.pick(&[0, 0, 1, 2])) {
        spec.forbidden.push(dice.pick(&all_moves));
    }
    spec
}

pub fn moves(spec: &Spec) -> Vec<(u32, u32)> {
    let squares = spec.squares();
    let pairs = squares.iter().flat_map(|&a| squares.iter().map(move |&b| (a, b)));
    pairs.filter(|&(a, b)| a < b && spec.is_move(a, b)).collect()
}

/// A board whose holes keep some of its symmetries, with a piece that has many symmetric tours.
fn symmetric(seed: u64) -> Spec {
    let mut dice = Dice::new(seed + (2 << 32));
    let (wazir, king, colour_keeper) = (vec![(0, 1)], vec![(0, 1), (1, 1)], vec![(1, 1), (0, 2)]);
    let (rows, columns, leaps) = dice.pick(&[
        (4, 4, wazir.clone()),
        (5, 5, wazir.clone()),
        (4, 5, wazir.clone()),
        (3, 6, wazir.clone()),
        (2, 7, wazir.clone()),
        (1, 4, wazir),
        (3, 3, king.clone()),
        (2, 5, king.clone()),
        (2, 2, king.clone()),
        (4, 4, king),
        (3, 7, vec![(1, 2)]),
        (3, 3, vec![(1, 2), (0, 1)]),
        (4, 4, colour_keeper.clone()),
        (5, 5, colour_keeper.clone()),
        (3, 7, colour_keeper),
    ]);
    let mut spec = Spec { leaps, ..Spec::knight(rows, columns) };
    let (keeps_colour, is_dense) = (spec.leaps[0] == (1, 1), spec.leaps.len() > 1);
    let images =
        spec.images(dice.pick(&[SYMMETRIES[6], SYMMETRIES[6], SYMMETRIES[0], SYMMETRIES[2]]));
    spec.holes = (0..rows * columns)
        .filter(|cell| keeps_colour && (cell / columns + cell % columns) % 2 == 1)
        .map(|cell| cell as u32)
        .collect();
    let mut wanted_holes = dice.below(2);
    while wanted_holes > 0 || spec.squares().len() > if is_dense { 12 } else { 24 } {
        let hole = dice.pick(&spec.squares());
        let holes = Vec::from_iter(images.iter().map(|image| image[hole as usize]).chain([hole]));
        if spec.squares().iter().any(|square| !holes.contains(square)) {
            spec.holes.extend(holes);
        }
        wanted_holes = 0;
    }
    spec.holes.sort_unstable();
    spec.holes.dedup();
    spec.closure = dice.pick(&[Closure::Any, Closure::Open, Closure::Closed, Closure::Closed]);
    spec.equivalence = dice.pick(&[
        Equivalence::Directed,
        Equivalence::Undirected,
        Equivalence::Distinct,
        Equivalence::Distinct,
    ]);
    spec.any_start = (spec.closure, spec.equivalence) == (Closure::Closed, Equivalence::Directed)
        && dice.below(2) == 0;
    let possible = Vec::from_iter(
        SYMMETRIES.into_iter().filter(|&symmetry| !spec.images(symmetry).is_empty()),
    );
    spec.symmetry = (!possible.is_empty() && dice.below(5) > 0).then(|| dice.pick(&possible));
    spec
}

/// The smaller specimens, with every numbering a tour of its own, as it is in a puzzle.
pub fn numbered_specimens() -> impl Iterator<Item = (Spec, Vec<Vec<u32>>)> {
    let is_wanted = |(spec, tours): &&(Spec, Vec<_>)| {
        spec.equivalence == Equivalence::Directed && spec.symmetry.is_none() && tours.len() < 2000
    };
    SPECIMENS.iter().filter(is_wanted).map(|(spec, tours)| {
        let is_cyclic = spec.closure == Closure::Closed && !spec.is_pinned() && !spec.any_start;
        let numberings = if is_cyclic { spec.squares().len() } else { 1 };
        let turned = |tour: &Vec<u32>| {
            Vec::from_iter((0..numberings).map(|first| [&tour[first..], &tour[..first]].concat()))
        };
        let mut tours = Vec::from_iter(tours.iter().flat_map(turned));
        tours.sort_unstable();
        (Spec { any_start: spec.closure == Closure::Closed, ..spec.clone() }, tours)
    })
}
