//! Turns a tour into a random one, by *backbites*.
//!
//! In a backbite, the last square moves to an earlier one, and the steps after that one are reversed:
//! `1 2 3 4 5` with a move from 5 to 2 becomes `1 2 5 4 3`. Each is as likely as the one that undoes it, so
//! a long run of them favours no tour among those it can reach. The numbers here decide which
//! puzzles a seed gives, and must not change.

use crate::base::random::Random;
use crate::model::problem::Problem;
use crate::model::query::undirected;

const BITES_PER_SQUARE: usize = 1000;
/// A bite takes time in proportion to the squares, so a large board gets fewer.
const MOST_WORK: usize = 40_000_000;

/// A tour under scattered clues, waypoints or a symmetry stays as it is.
pub(crate) fn stir(problem: &Problem, tour: &mut [u32], random: &mut Random) {
    let len = problem.len();
    let opening = problem.opening_len();
    let ending = problem.pins.len() - opening;
    if len < 2 || problem.is_sieved() {
        return;
    } else if opening == 0 && ending > 0 {
        tour.reverse();
        stir(&problem.reversed(), tour, random);
        return tour.reverse();
    }
    // The first square of an ending moves too. A tour is kept only when it is back in its place.
    let loose = opening.saturating_sub(1)..len - ending.saturating_sub(1);
    let graph = &problem.graph;
    let most_moves = graph.vertices().map(|vertex| graph.degree(vertex)).max().unwrap_or(1);
    let mut path = tour.to_vec();
    for _ in 0..(BITES_PER_SQUARE * len).min(MOST_WORK / len) {
        let loose = &mut path[loose.clone()];
        if opening == 0 && random.below(2) == 0 {
            loose.reverse();
        }
        let bitten = graph.neighbours(loose[loose.len() - 1]).get(random.below(most_moves));
        if let Some(place) = bitten.and_then(|bitten| loose.iter().position(|at| at == bitten))
            && problem.required.binary_search(&undirected(loose[place], loose[place + 1])).is_err()
        {
            loose[place + 1..].reverse();
        }
        if problem.admits(&path) {
            tour.copy_from_slice(&path);
        }
    }
}
