//! Orders for a graph that has no rows to sweep, from the graph alone.

use std::collections::HashSet;

use super::OrderTuning;
use super::cost::{factor, power};
use crate::base::random::Random;
use crate::engines::frontier::step::choices::MAX_WIDTH;
use crate::model::problem::Graph;

/// The vertices by their distance from one that is about as far out as any. A hub, whose neighbours
/// would not fit on the frontier, is passed by and taken last.
pub(super) fn breadth_first(graph: &Graph) -> Vec<u32> {
    let is_hub = |vertex: &u32| graph.degree(*vertex) > MAX_WIDTH / 2;
    let from = |origin: Option<u32>| {
        let mut is_met = Vec::from_iter(graph.vertices().map(|vertex| is_hub(&vertex)));
        let mut meet = |vertex: &u32| !std::mem::replace(&mut is_met[*vertex as usize], true);
        let mut order = Vec::new();
        let mut next = 0;
        for root in origin.into_iter().chain(graph.vertices()) {
            order.extend(Some(root).filter(&mut meet));
            while let Some(&vertex) = order.get(next) {
                order.extend(graph.neighbours(vertex).iter().copied().filter(&mut meet));
                next += 1;
            }
        }
        order
    };
    let mut order = from(from(from(None).pop()).pop());
    order.extend(graph.vertices().filter(is_hub));
    order
}

/// The beginning of an order.
#[derive(Clone)]
struct PartialOrder {
    order: Vec<u32>,
    /// For each vertex, how many of its moves are decided, or `None` once it is taken.
    decided: Vec<Option<u32>>,
    /// A hash of the set of taken vertices, which is all that the rest of the order depends on.
    set: u64,
    /// The logarithm of the guess for the last layer, and the sum of the guesses for all.
    layer: i32,
    cost: f64,
}

/// Beam search: takes one more vertex at a time, and keeps the starts whose last layer is smallest.
/// With `stays_near`, that vertex is within two moves of a taken one. `None` if the graph is too large.
pub(super) fn search(graph: &Graph, tuning: &OrderTuning, stays_near: bool) -> Option<Vec<u32>> {
    let moves: usize = graph.vertices().map(|vertex| graph.degree(vertex)).sum();
    let width = (tuning.beam_effort / (graph.len() * (graph.len() + moves))).min(4 * graph.len());
    if width == 0 {
        return None;
    }
    let mut random = Random::new(0, 0);
    let hashes = Vec::from_iter(
        graph
            .vertices()
            .map(|_| (random.below(1 << 31) as u64) << 32 | random.below(1 << 31) as u64),
    );
    let weight = |decided: u32, vertex: u32| {
        factor(&tuning.state_factors, decided as usize, graph.degree(vertex))
    };
    let layer_after = |start: &PartialOrder, vertex: u32| {
        let own = start.decided[vertex as usize]?;
        let mut layer = start.layer - weight(own, vertex);
        let mut is_near = own > 0 || start.layer == 0;
        for &other in graph.neighbours(vertex) {
            if let Some(decided) = start.decided[other as usize] {
                layer += weight(decided + 1, other) - weight(decided, other);
                is_near |= decided > 0;
            }
        }
        (is_near || !stays_near).then_some(layer)
    };
    let mut beam = vec![PartialOrder {
        order: Vec::new(),
        decided: vec![Some(0); graph.len()],
        set: 0,
        layer: 0,
        cost: 0.0,
    }];
    for _ in graph.vertices() {
        let mut steps = Vec::new();
        for (index, start) in beam.iter().enumerate() {
            steps.extend(graph.vertices().filter_map(|vertex| {
                Some((layer_after(start, vertex)?, start.cost.to_bits(), index, vertex))
            }));
        }
        // Most of the steps that are kept reach their set in several ways.
        if steps.len() > 6 * width {
            steps.select_nth_unstable(6 * width);
            steps.truncate(6 * width);
        }
        steps.sort_unstable();
        let mut sets = HashSet::new();
        steps.retain(|&(.., index, vertex)| sets.insert(beam[index].set ^ hashes[vertex as usize]));
        let extended = |&(layer, _, index, vertex): &(i32, u64, usize, u32)| {
            let mut start = beam[index].clone();
            start.order.push(vertex);
            start.decided[vertex as usize] = None;
            for &other in graph.neighbours(vertex) {
                if let Some(decided) = &mut start.decided[other as usize] {
                    *decided += 1;
                }
            }
            PartialOrder {
                set: start.set ^ hashes[vertex as usize],
                layer,
                cost: start.cost + power(layer),
                ..start
            }
        };
        beam = steps.iter().take(width).map(extended).collect();
    }
    beam.into_iter().next().map(|start| start.order)
}
