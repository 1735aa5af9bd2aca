//! Counts the cycles of a small dense graph from a table of the paths through each set of vertices.
//!
//! A cycle is two paths from home that meet at a vertex, so only sets of up to half the vertices are needed.

use std::cell::RefCell;

use super::members;

/// A path then passes at most 8 vertices, and the 8! orders of them fit 16 bits.
const MOST_VERTICES: usize = LANES + 1;
const LANES: usize = 16;
/// Backtracking grows with the product of the degrees, and the table doubles with each vertex.
/// On random graphs they take the same time where that product is a sixteenth of this to the power of the vertices.
const BREAK_EVEN_DEGREE: f64 = 5.6;

/// A number for each vertex but home. The compiler works on all of them at once.
type Lanes = [u16; LANES];

thread_local! {
    /// Kept from graph to graph, since clearing it would take as long as filling it.
    static TABLE: RefCell<Vec<Lanes>> = const { RefCell::new(Vec::new()) };
}

/// Whether [`cycles`] takes this graph, and is likely to be quicker than backtracking.
pub(super) fn suits(neighbours: &[u64]) -> bool {
    let shares = neighbours.iter().map(|set| f64::from(set.count_ones()) / BREAK_EVEN_DEGREE);
    (4..=MOST_VERTICES).contains(&neighbours.len()) && 16.0 * shares.product::<f64>() > 1.0
}

/// The undirected cycles through all the vertices, of which the last is home.
pub(super) fn cycles(neighbours: &[u64]) -> u64 {
    let others = neighbours.len() - 1;
    let mut moves = [[0; LANES]; MOST_VERTICES];
    for (lanes, &set) in moves.iter_mut().zip(neighbours) {
        *lanes = std::array::from_fn(|to| u16::from(set as u16 & 1 << to != 0));
    }
    // For each set and vertex, the paths from home through just that set and then to that vertex.
    TABLE.with_borrow_mut(|paths| {
        paths.resize(paths.len().max(1 << others), [0; LANES]);
        paths[0] = moves[others];
        for size in 1..=others / 2 {
            for set in sets_of(size, others) {
                let mut sums = [0; LANES];
                for last in members(set as u64) {
                    let ways = paths[set ^ 1 << last][last];
                    sums = std::array::from_fn(|to| sums[to] + ways * moves[last][to]);
                }
                paths[set] = sums;
            }
        }
        let mut directed = 0;
        for out in sets_of((others - 1) / 2, others) {
            let rest = ((1 << others) - 1) ^ out;
            for meeting in members(rest as u64) {
                let back = rest ^ 1 << meeting;
                directed += u64::from(paths[out][meeting]) * u64::from(paths[back][meeting]);
            }
        }
        directed / 2
    })
}

/// The sets of `size` out of so many `vertices`, in ascending order, by Gosper's rule.
fn sets_of(size: usize, vertices: usize) -> impl Iterator<Item = usize> {
    let next = |&set: &usize| {
        let carried = set + (set & set.wrapping_neg());
        Some(carried | (set ^ carried) >> (set.trailing_zeros() + 2))
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(move |set| set >> vertices == 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;
    use crate::engines::tiny::backtrack;

    #[test]
    fn a_complete_graph_has_a_cycle_for_each_order_and_its_reverse() {
        for vertices in (4..=MOST_VERTICES).rev() {
            let all = (1_u64 << vertices) - 1;
            let graph = Vec::from_iter((0..vertices).map(|vertex| all ^ 1 << vertex));
            assert!(suits(&graph));
            assert_eq!(2 * cycles(&graph), (1..vertices as u64).product::<u64>());
        }
    }

    #[test]
    fn the_table_counts_what_backtracking_does() {
        let mut random = Random::new(1, 0);
        let mut with_cycles = 0;
        for _ in 0..500 {
            let vertices = 4 + random.below(MOST_VERTICES - 3);
            let mut graph = vec![0; vertices];
            for (from, to) in (0..vertices).flat_map(|from| (0..from).map(move |to| (from, to))) {
                let is_joined = u64::from(random.below(vertices + 2) < 5);
                graph[from] |= is_joined << to;
                graph[to] |= is_joined << from;
            }
            if let Some(expected) = backtrack::cycles(&graph) {
                assert_eq!(cycles(&graph), expected, "{graph:?}");
                with_cycles += usize::from(expected > 0);
            }
        }
        assert!(with_cycles > 200, "{with_cycles}");
    }
}
