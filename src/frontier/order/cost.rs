//! Guesses what an order of the squares will cost, from its frontiers alone.
//!
//! A layer's size is guessed as a product over the frontier, and so its logarithm as a sum. All of
//! it is in integers and exactly rounded arithmetic, so that every machine picks the same order.

use crate::problem::Graph;

/// Logarithms are to base 2, in units of 1/1024.
const SCALE: i32 = 1024;

/// The logarithm of what a frontier square multiplies a layer by, indexed by how many of its moves
/// are decided (1, or more) and undecided (0, 1, or more).
pub(super) type Factors = [[i32; 3]; 2];

/// For comparing orders: 3.3 times the sum of 1 for degree 0, 2.2 for degree 1 and 1 for degree 2,
/// each where that degree is still possible.
pub(super) const STATES: Factors = [[1773, 2938, 3491], [1773, 3491, 3893]];
/// The number of degrees that are possible.
pub(super) const SIGNATURES: Factors = [[0, 0, 1024], [0, 1024, 1623]];

pub(super) fn factor(factors: &Factors, decided: usize, degree: usize) -> i32 {
    if decided == 0 { 0 } else { factors[decided.min(2) - 1][(degree - decided).min(2)] }
}

/// 2 to the power of a logarithm, within 0.3%.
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
    let (mut decided, mut is_taken, mut sum) =
        (vec![0_u8; graph.len()], vec![false; graph.len()], 0);
    let weight = |decided: u8, vertex: u32| factor(factors, decided.into(), graph.degree(vertex));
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

pub(super) fn cost(graph: &Graph, order: &[u32]) -> f64 {
    logarithms(graph, order, &STATES).map(power).sum()
}

/// The most squares on the frontier at once.
pub(super) fn width(graph: &Graph, order: &[u32]) -> usize {
    logarithms(graph, order, &[[1; 3]; 2]).max().unwrap_or(0) as usize
}
