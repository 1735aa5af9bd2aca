//! Counts the cycles of a small graph by pruned backtracking, and allocates nothing.

use super::members;

/// After two branchings for each set of vertices, a table of positions is quicker. From so many
/// vertices on, a planned count is.
const FEWEST_PLANNED: usize = 14;

struct CycleSearch<'a> {
    neighbours: &'a [u64],
    /// The vertices from which a cycle may go home.
    closers: u64,
    nodes_left: u32,
}

/// `None` if it takes too many nodes.
pub(super) fn cycles(neighbours: &[u64]) -> Option<u64> {
    // The fewer moves home has, the fewer ways there are to begin.
    let home = (0..neighbours.len()).min_by_key(|&vertex| neighbours[vertex].count_ones())?;
    let others = u64::MAX >> (64 - neighbours.len()) ^ 1 << home;
    let nodes_left = 2 << neighbours.len().min(FEWEST_PLANNED);
    let mut search = CycleSearch { neighbours, closers: neighbours[home], nodes_left };
    let mut cycles = 0;
    for first in members(neighbours[home]) {
        // Of its two directions, a cycle is found in the one that leaves home for the lower vertex.
        search.closers ^= 1 << first;
        cycles += search.ways_home(first, others ^ 1 << first);
    }
    (search.nodes_left > 0).then_some(cycles)
}

impl CycleSearch<'_> {
    fn ways_home(&mut self, mut here: usize, mut free: u64) -> u64 {
        let mut ways = 0;
        while free & self.closers != 0 {
            let mut moves = self.neighbours[here] & free;
            if is_one_at_most(free) {
                return ways + u64::from(moves != 0);
            } else if is_one_at_most(free & (free - 1)) {
                return ways + self.ways_through_two(moves, free);
            }
            // A neighbour with only one other way in or out needs this move.
            let urgent = members(moves).fold(0, |urgent, next| {
                let exits = self.neighbours[next] & free | self.closers & 1 << next;
                urgent | u64::from(is_one_at_most(exits)) << next
            });
            if moves == 0 || !is_one_at_most(urgent) {
                break;
            } else if urgent != 0 {
                moves = urgent;
            }
            while !is_one_at_most(moves) && self.nodes_left > 0 {
                self.nodes_left -= 1;
                let next = moves.trailing_zeros() as usize;
                ways += self.ways_home(next, free ^ 1 << next);
                moves &= moves - 1;
            }
            here = moves.trailing_zeros() as usize;
            free ^= 1 << here;
        }
        ways
    }

    /// Half of all nodes are this near home, and need no branch.
    fn ways_through_two(&self, moves: u64, free: u64) -> u64 {
        let (low, high) = (free.trailing_zeros(), free.ilog2());
        let way = |first: u32, last: u32| moves >> first & self.closers >> last & 1;
        (self.neighbours[low as usize] >> high & 1) * (way(low, high) + way(high, low))
    }
}

fn is_one_at_most(set: u64) -> bool {
    set & set.wrapping_sub(1) == 0
}
