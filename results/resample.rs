//! Estimates the closed knight's tours of a board, without their direction, by another method than `estimate.rs`.
//!
//! `cargo run --release --example resample -- ROWS COLUMNS CROWDS`
//!
//! It uses nothing of ktour. A *crowd* of partial tours goes through the board's moves, and each may make
//! or skip the move. Of those outcomes a new crowd is drawn, in proportion to a guess at the tours that each
//! leads to. That keeps the weights even. Whatever the guess is, a crowd's mean result is the number of tours.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

const CROWD: usize = 5_000;
const MOST_SQUARES: usize = 128;
/// Stands for the far end of a square that has both its moves.
const FULL: u8 = u8::MAX;

/// Paths that share no square.
#[derive(Clone, Copy)]
struct Paths {
    /// For each square, the other end of the path that ends there. One without a move has itself.
    far_ends: [u8; MOST_SQUARES],
    moves_to_make: usize,
}

impl Paths {
    fn moves_lacking(&self, square: usize) -> usize {
        match self.far_ends[square] {
            FULL => 0,
            end => 1 + usize::from(usize::from(end) == square),
        }
    }

    /// `None` if the move would be a square's third, or close a cycle too soon.
    fn with_move(mut self, [a, b]: [usize; 2]) -> Option<Self> {
        let (far_a, far_b) = (self.far_ends[a], self.far_ends[b]);
        if far_a == FULL || far_b == FULL || (usize::from(far_a) == b && self.moves_to_make > 1) {
            return None;
        }
        (self.far_ends[a], self.far_ends[b]) = (FULL, FULL);
        if usize::from(far_a) != b {
            self.far_ends[usize::from(far_a)] = far_b;
            self.far_ends[usize::from(far_b)] = far_a;
        }
        Some(Self { moves_to_make: self.moves_to_make - 1, ..self })
    }
}

/// For each move, the odds that its far end wants it, as each of its two squares sees them.
type Odds = Vec<[f64; 2]>;

/// A guess at the ways for a square to make 0, 1 and 2 of the moves whose numbers are `among` these.
fn ways(
    square: usize,
    moves: &[[usize; 2]],
    odds: &Odds,
    among: impl Fn(usize) -> bool,
) -> [f64; 3] {
    let sides = moves.as_flattened().iter().zip(odds.as_flattened()).enumerate();
    let own = sides.filter(|&(side, (&end, _))| end == square && among(side / 2));
    own.fold([1.0, 0.0, 0.0], |[none, one, two], (_, (_, odds))| {
        [none, one + odds, two + one * odds]
    })
}

/// By belief propagation, which asks only that each square has two moves.
fn odds_of(moves: &[[usize; 2]]) -> Odds {
    let mut odds = vec![[1.0; 2]; moves.len()];
    for _ in 0..100 {
        for (index, side) in (0..moves.len()).flat_map(|index| [(index, 0), (index, 1)]) {
            let [_, with, without] =
                ways(moves[index][1 - side], moves, &odds, |other| other != index);
            // A corner cannot do without either of its moves, but odds must stay finite.
            odds[index][side] = (odds[index][side] * (with / without).clamp(1e-3, 1e3)).sqrt();
        }
    }
    odds
}

/// One crowd's estimate. The guess is a product over the squares, of their ways to make the moves that they lack.
fn tours(squares: usize, moves: &[[usize; 2]], odds: &Odds, seed: u64) -> f64 {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut estimate: f64 =
        (0..squares).map(|square| ways(square, moves, odds, |_| true)[2]).product();
    let far_ends = std::array::from_fn(|square| square as u8);
    let mut crowd = vec![Paths { far_ends, moves_to_make: squares }];
    let mut outcomes = Vec::new();
    for (now, &[a, b]) in moves.iter().enumerate() {
        let factors = |from| [a, b].map(|end| ways(end, moves, odds, |index| index >= from));
        let (before, after) = (factors(now), factors(now + 1));
        let guess = |paths: &Paths, [of_a, of_b]: &[[f64; 3]; 2]| {
            of_a[paths.moves_lacking(a)] * of_b[paths.moves_lacking(b)]
        };
        let mut sum = 0.0;
        for paths in &crowd {
            for outcome in [Some(*paths), paths.with_move([a, b])].into_iter().flatten() {
                sum += guess(&outcome, &after) / guess(paths, &before);
                outcomes.push((outcome, sum));
            }
        }
        if estimate == 0.0 || sum == 0.0 {
            return 0.0;
        }
        estimate *= sum / crowd.len() as f64;
        // One random point in each equal stretch of the sum draws an outcome as often as it deserves, on average.
        let mut place = 0;
        crowd.clear();
        for stretch in 0..CROWD {
            let point =
                (stretch as f64 + f64::from(random.next_u32()) / 2_f64.powi(32)) / CROWD as f64;
            while outcomes[place].1 / sum <= point {
                place += 1;
            }
            crowd.push(outcomes[place].0);
        }
        outcomes.clear();
    }
    estimate
}

/// The mean and its standard error.
fn estimate(rows: usize, columns: usize, crowds: usize) -> (f64, f64) {
    let squares = rows * columns;
    let is_move = |&[a, b]: &[usize; 2]| {
        (a / columns).abs_diff(b / columns) * (a % columns).abs_diff(b % columns) == 2
    };
    let pairs = (0..squares).flat_map(|a| (a..squares).map(move |b| [a, b]));
    let moves = Vec::from_iter(pairs.filter(is_move));
    let odds = odds_of(&moves);
    let results: Vec<f64> = (0..crowds as u64)
        .into_par_iter()
        .map(|seed| tours(squares, &moves, &odds, seed))
        .collect();
    let mean = results.iter().sum::<f64>() / crowds as f64;
    let scatter: f64 = results.iter().map(|result| (result - mean).powi(2)).sum();
    (mean, (scatter / (crowds * (crowds - 1)) as f64).sqrt())
}

fn main() {
    let numbers: Result<Vec<usize>, _> =
        std::env::args().skip(1).map(|word| word.parse()).collect();
    let Ok(&[rows @ 3..=128, columns @ 3..=128, crowds @ 2..=1_000_000]) = numbers.as_deref()
    else {
        eprintln!(
            "usage: resample ROWS COLUMNS CROWDS, with sides of 3 or more and 2 to 1000000 crowds"
        );
        std::process::exit(2);
    };
    if rows * columns > MOST_SQUARES {
        eprintln!("a board can have at most {MOST_SQUARES} squares");
        std::process::exit(2);
    }
    let (mean, error) = estimate(rows, columns, crowds);
    println!("{mean:.4e} with a standard error of {error:.1e}");
}

#[test]
fn it_is_near_the_published_counts() {
    // From OEIS A001230.
    for (side, count) in [(5, 0.0), (6, 9862.0), (8, 13_267_364_410_532.0)] {
        let (mean, error) = estimate(side, side, 50);
        assert!((mean - count).abs() <= 4.0 * error && error <= count / 20.0, "{mean} {error}");
    }
}
