//! Guesses what an order of the squares will cost, from its frontiers alone.
//!
//! A layer's size is guessed as a product over the frontier, and so its logarithm as a sum. All of
//! it is in integers and exactly rounded arithmetic, so that every machine picks the same order.

use crate::model::problem::Graph;

/// Logarithms are to base 2, in units of 1/1024.
const SCALE: i32 = 1024;

/// The logarithm of what a frontier square multiplies a layer by, indexed by how many of its moves
/// are decided (1, or more) and undecided (0, 1, or more).
pub(crate) type Factors = [[i32; 3]; 2];

/// The number of degrees that are possible: 1, 2 or 3, whose logarithms are 0, 1024 and 1623.
pub(super) const SIGNATURES: Factors = [[0, 0, 1024], [0, 1024, 1623]];

pub(super) fn factor(factors: &Factors, decided: usize, degree: usize) -> i32 {
    if decided == 0 { 0 } else { factors[decided.min(2) - 1][(degree - decided).min(2)] }
}

/// 2 to the power of a logarithm, within 0.3%. `exp2` may round differently on another machine.
///
/// The whole part goes straight into a float's exponent: for 3.5, the bits `(1023 + 3) << 52` are
/// 8.0. The fraction goes through a parabola that is exact at 0 and 1, and whose one free
/// coefficient is chosen to keep the error between them low.
#[inline]
pub(super) fn power(logarithm: i32) -> f64 {
    let logarithm = logarithm.clamp(0, 900 * SCALE);
    let fraction = f64::from(logarithm % SCALE) / f64::from(SCALE);
    let whole = f64::from_bits((1023 + (logarithm / SCALE) as u64) << 52);
    whole * (1.0 + fraction * (0.6565 + 0.3435 * fraction))
}

/// The logarithm of the guess for the layer after each step of `order`, which may be incomplete.
pub(super) fn logarithms<'a>(
    graph: &'a Graph,
    order: &'a [u32],
    factors: &'a Factors,
) -> impl Iterator<Item = i32> {
    let mut decided = vec![0_u32; graph.len()];
    let mut is_taken = vec![false; graph.len()];
    let mut sum = 0;
    let weight =
        |decided: u32, vertex: u32| factor(factors, decided as usize, graph.degree(vertex));
    order.iter().map(move |&vertex| {
        is_taken[vertex as usize] = true;
        sum -= weight(decided[vertex as usize], vertex);
        for &other in graph.neighbours(vertex).iter().filter(|&&other| !is_taken[other as usize]) {
            let decided = &mut decided[other as usize];
            sum += weight(*decided + 1, other) - weight(*decided, other);
            *decided += 1;
        }
        sum
    })
}

/// The sum of the guesses for all the layers.
pub(super) fn cost(graph: &Graph, order: &[u32], factors: &Factors) -> f64 {
    logarithms(graph, order, factors).map(power).sum()
}

/// The most squares on the frontier at once.
pub(crate) fn width(graph: &Graph, order: &[u32]) -> usize {
    logarithms(graph, order, &[[1; 3]; 2]).max().unwrap_or(0) as usize
}
