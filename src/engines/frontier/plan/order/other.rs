//! Finds another order for the same squares, with which a count can be checked.
//!
//! It is a shortest path through the sets of squares that can be taken first. No square moves far from
//! its place in the first order, so a set is known from a *window*: one bit for each place near the present one.

use std::collections::BTreeSet;

use super::OrderTuning;
use super::cost::{factor, power, width};
use crate::engines::frontier::plan::model::Model;
use crate::engines::frontier::step::pairing::MAX_ENDS;
use crate::model::problem::Graph;

/// The most places by which a square moves.
const REACH: usize = 5;
const WINDOWS: usize = 1 << (2 * REACH);
/// The window of the first order itself, in which just the earlier places are taken.
const UNMOVED: usize = (1 << REACH) - 1;

/// The layers that an order shares with the first one, and then the guessed size of all its layers.
type Price = (usize, f64);

/// Of the orders that share the fewest layers with `first`, the cheapest. It is wider than `first`
/// only as far as the engine can hold whatever path ends that gives.
pub(crate) fn other_than(model: &Model, first: &[u32]) -> Vec<u32> {
    let graph = &model.graph;
    // Ends come in pairs, and a path can have one that is on no square of the frontier.
    let widest = width(graph, first).max(MAX_ENDS + usize::from(model.ends.is_none()));
    let mut places = vec![usize::MAX; graph.len()];
    first.iter().enumerate().for_each(|(place, &vertex)| places[vertex as usize] = place + REACH);
    let mut near = BTreeSet::from_iter(first.iter().take(REACH).flat_map(|&v| graph.neighbours(v)));

    let mut prices: Vec<Option<Price>> = vec![None; WINDOWS];
    prices[UNMOVED] = Some((0, 0.0));
    let mut last_bits = Vec::new();
    for step in 0..first.len() {
        near.extend(first.get(step + REACH).into_iter().flat_map(|&v| graph.neighbours(v)));
        near.retain(|&&vertex| places[vertex as usize] > step);
        let free_bits = (2 * REACH + 1).min(first.len() + REACH - step);
        let best_way_to = |window: usize| {
            let taken = window << 1 | 1;
            let bits = (0..free_bits).filter(|bit| taken >> bit & 1 == 1);
            let ways = bits.filter_map(|bit| Some(((*prices.get(taken ^ 1 << bit)?)?, bit as u8)));
            let ((shared, cost), bit) = ways.reduce(|a, b| if b < a { b } else { a })?;
            let is_taken = |vertex: u32| match places[vertex as usize].checked_sub(step) {
                None => true,
                Some(bit) => bit < free_bits && taken >> bit & 1 == 1,
            };
            let (width, size) = layer(graph, &near, is_taken);
            (width <= widest).then(|| ((shared + usize::from(window == UNMOVED), cost + size), bit))
        };
        let ways = Vec::from_iter((0..WINDOWS).map(best_way_to));
        last_bits.push(Vec::from_iter(ways.iter().map(|way| way.map_or(0, |way| way.1))));
        prices = Vec::from_iter(ways.iter().map(|way| way.map(|way| way.0)));
    }

    let mut order = first.to_vec();
    let mut window = UNMOVED;
    for (step, bits) in last_bits.iter().enumerate().rev() {
        let bit = usize::from(bits[window]);
        order[step] = first[step + bit - REACH];
        window = (window << 1 | 1) ^ 1 << bit;
    }
    order
}

/// The width and the guessed size of a layer whose frontier is among the squares that are `near`.
fn layer(graph: &Graph, near: &BTreeSet<&u32>, is_taken: impl Fn(u32) -> bool) -> (usize, f64) {
    let mut width = 0;
    let mut logarithm = 0;
    for &&vertex in near.iter().filter(|&&&vertex| !is_taken(vertex)) {
        let decided = graph.neighbours(vertex).iter().filter(|&&other| is_taken(other)).count();
        width += usize::from(decided > 0);
        logarithm += factor(&OrderTuning::COUNTING.state_factors, decided, graph.degree(vertex));
    }
    (width, power(logarithm))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::frontier::plan::order::sweep::Pattern;
    use crate::model::problem::Problem;
    use crate::{Closure, Query};

    /// The widths of a sweep of the closed tours and of its other order, and the layers that they share.
    fn compared(board: &str) -> ([usize; 2], usize) {
        let query = Query::new(board.parse().unwrap()).with_closure(Closure::Closed);
        let model = Model::of(&Problem::new(&query).unwrap());
        let first = Pattern::new(&model, true).order();
        let other = other_than(&model, &first);
        let is_shared =
            |&len: &usize| BTreeSet::from_iter(&first[..len]) == BTreeSet::from_iter(&other[..len]);
        assert!(is_shared(&first.len()), "{board}");
        let widths = [&first, &other].map(|order| width(&model.graph, order));
        (widths, (1..first.len()).filter(is_shared).count())
    }

    #[test]
    fn no_layer_is_shared_where_there_is_room() {
        for board in ["10x3", "6x5", "6x6", "8x8", "40x7"] {
            assert_eq!(compared(board).1, 0, "{board}");
        }
    }

    #[test]
    fn it_is_wider_only_within_the_path_ends_that_the_engine_holds() {
        for board in ["10x10", "12x11", "12x12"] {
            let ([first, other], shared) = compared(board);
            assert!(other <= first.max(MAX_ENDS + 1), "{board}: {first} and {other}");
            assert!(shared < 50, "{board}: {shared}");
        }
    }
}
