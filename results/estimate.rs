//! Estimates a number of knight's tours by random walks, as a check on counts that nobody can look up.
//!
//! `cargo run --release --example estimate -- ROWS COLUMNS all|closed WALKS`
//!
//! It uses nothing of ktour. A walk picks each move at random, and its weight is one over the chance of
//! all its picks, or 0 if it gets stuck. The mean weight is the number of tours, whatever the chances
//! are. Preferring squares with few exits, as Warnsdorff's rule does, only lowers the error.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

/// The error is taken from the spread between so many batches of walks.
const BATCHES: u64 = 200;
/// A square is picked in proportion to its exits, to this power.
const PREFERENCE: f64 = -1.5;

struct Board {
    /// For each square, the set of squares that are a move away.
    moves: Vec<u128>,
    odds_by_exits: [f64; 9],
}

fn squares_in(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let square = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(square)
    })
}

fn fraction(random: &mut ChaCha8Rng) -> f64 {
    (random.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
}

impl Board {
    fn new(rows: usize, columns: usize) -> Self {
        let is_move = |a: usize, b: usize| {
            (a / columns).abs_diff(b / columns) * (a % columns).abs_diff(b % columns) == 2
        };
        let squares = 0..rows * columns;
        let moves_of = |a| squares.clone().filter(|&b| is_move(a, b)).map(|b| 1_u128 << b).sum();
        Self {
            moves: squares.clone().map(moves_of).collect(),
            odds_by_exits: std::array::from_fn(|exits| (exits as f64).powf(PREFERENCE)),
        }
    }

    /// The weight of one random walk through every square, from `start` to `end`.
    fn walk(&self, start: usize, end: usize, random: &mut ChaCha8Rng) -> f64 {
        let mut free = u128::MAX >> (128 - self.moves.len()) & !(1 << start);
        let (mut here, mut weight) = (start, 1.0);
        while free != 1 << end {
            let exits = |square: usize| (self.moves[square] & free).count_ones() as usize;
            let (mut offers, mut len, mut sum, mut forced) = ([(0, 0.0); 8], 0, 0.0, None);
            for square in squares_in(self.moves[here] & free & !(1 << end)) {
                // A square with one exit must be entered now, or it could never be left.
                match exits(square) {
                    0 => return 0.0,
                    1 if forced.replace(square).is_some() => return 0.0,
                    exits => offers[len] = (square, self.odds_by_exits[exits]),
                }
                (sum, len) = (sum + offers[len].1, len + 1);
            }
            if len == 0 || exits(end) == 0 {
                return 0.0;
            }
            here = forced.unwrap_or_else(|| {
                let mut left = fraction(random) * sum;
                let is_drawn = |&&(_, odds): &&(usize, f64)| {
                    left -= odds;
                    left < 0.0
                };
                let &(square, odds) = offers[..len].iter().find(is_drawn).unwrap_or(&offers[0]);
                weight *= sum / odds;
                square
            });
            free &= !(1 << here);
        }
        if self.moves[here] & free == 0 { 0.0 } else { weight }
    }
}

/// The mean and its standard error. All tours are counted with their direction, and closed ones without.
fn estimate(rows: usize, columns: usize, is_closed: bool, walks: u64) -> (f64, f64) {
    let (board, squares) = (Board::new(rows, columns), rows * columns);
    let colour = |square: usize| (square / columns + square % columns) % 2;
    let colours_fit = |&(start, end): &(usize, usize)| match squares % 2 {
        0 => colour(start) != colour(end),
        _ => start != end && colour(start) + colour(end) == 0,
    };
    // A closed tour makes both moves of the corner, so it is a path from there to one of the two.
    let pairs: Vec<_> = match is_closed {
        true => vec![(0, columns + 2)],
        false => {
            (0..squares * squares).map(|n| (n / squares, n % squares)).filter(colours_fit).collect()
        }
    };
    let batch_mean = |batch: u64| {
        let (mut random, walks) = (ChaCha8Rng::seed_from_u64(batch), walks.div_ceil(BATCHES));
        let weights = (0..walks).map(|_| {
            let (start, end) = pairs[(fraction(&mut random) * pairs.len() as f64) as usize];
            board.walk(start, end, &mut random)
        });
        weights.sum::<f64>() * pairs.len() as f64 / walks as f64
    };
    let (means, n): (Vec<f64>, _) =
        ((0..BATCHES).into_par_iter().map(batch_mean).collect(), BATCHES as f64);
    let mean = means.iter().sum::<f64>() / n;
    let variance = means.iter().map(|batch| (batch - mean).powi(2)).sum::<f64>() / (n - 1.0);
    (mean, (variance / n).sqrt())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let usage = "give ROWS COLUMNS all|closed WALKS, for 3 or more of each and up to 128 squares";
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rows, columns, kind, walks] = &arguments[..] else { return Err(usage.into()) };
    let (rows, columns) = (usize::from(rows.parse::<u8>()?), usize::from(columns.parse::<u8>()?));
    if rows.min(columns) < 3 || rows * columns > 128 || !["all", "closed"].contains(&kind.as_str())
    {
        return Err(usage.into());
    }
    let (mean, error) = estimate(rows, columns, kind == "closed", walks.parse::<u64>()?.max(1));
    println!("{mean:.4e} with a standard error of {error:.1e}");
    Ok(())
}

#[test]
fn published_counts_lie_within_the_error() {
    for (side, is_closed, count) in
        [(6, true, 9862.0), (6, false, 6637920.0), (7, false, 165575218320.0)]
    {
        let (mean, error) = estimate(side, side, is_closed, 400_000);
        assert!(
            (mean - count).abs() < 4.0 * error && error < count / 20.0,
            "{side}: {mean} {error}"
        );
    }
}
