//! Counts a tiny job in microseconds, on the caller's thread and without a plan.

use super::Count;
use crate::error::Result;
use crate::problem::Problem;
use crate::query::{Closure, Equivalence, Query};

/// Up to here, each position has a place in a table, and the tours from it fit 32 bits.
const MOST_TABLED: usize = 12;
/// A sparse graph may be larger, and still have few paths.
const MOST_VERTICES: usize = u64::BITS as usize;
/// They take well under a millisecond, which is less than a plan does.
const MOST_NODES: u32 = 1 << 17;
const UNKNOWN: u32 = u32::MAX;

/// `None` if the job is not tiny.
pub(super) fn count(query: &Query) -> Result<Option<Count>> {
    let most = if query.board.is_graph() { MOST_VERTICES } else { MOST_TABLED };
    if !(2..=most).contains(&query.board.square_count())
        || !query.required.is_empty()
        || query.symmetry.is_some()
        || !query.via.is_empty()
        || query.equivalence == Equivalence::Distinct
    {
        return Ok(None);
    }
    let problem = Problem::new(query)?;
    let obstacle = problem.obstacle();
    let Some(directed) = (if obstacle.is_some() { Some(0) } else { directed_tours(&problem) })
    else {
        return Ok(None);
    };
    let total = directed / if query.equivalence == Equivalence::Undirected { 2 } else { 1 };
    Ok(Some(Count::searched(total, obstacle)))
}

fn directed_tours(problem: &Problem) -> Option<u64> {
    let len = problem.len();
    let graph = &problem.graph;
    let set_of = |vertices: &[u32]| vertices.iter().fold(0_u64, |set, vertex| set | 1 << vertex);
    let all = u64::MAX >> (MOST_VERTICES - len);
    let mut walk = Walk {
        neighbours: graph.vertices().map(|vertex| set_of(graph.neighbours(vertex))).collect(),
        allowed: (0..len)
            .rev()
            .map(|depth| problem.pinned_at(depth).map_or(all, |pin| 1 << pin))
            .collect(),
        ends: all,
        known: Vec::new(),
        nodes_left: MOST_NODES,
    };
    let is_cycle = problem.is_cyclic() || problem.has_every_numbering();
    let mut tours = 0;
    for start in members(if is_cycle { 1 } else { walk.allowed[len - 1] }) {
        let ends = match problem.closure {
            Closure::Closed => walk.neighbours[start],
            Closure::Open if len > 2 => !walk.neighbours[start],
            _ => all,
        };
        if len <= MOST_TABLED && (walk.known.is_empty() || ends != walk.ends) {
            walk.known = vec![UNKNOWN; len << len];
        }
        walk.ends = ends;
        tours += u64::from(walk.tours_from(start, all ^ 1 << start)?);
    }
    Some(if problem.has_every_numbering() { tours * len as u64 } else { tours })
}

/// Backtracking over sets of vertices, each of which is one word.
struct Walk {
    neighbours: Vec<u64>,
    /// Where a tour may be when so many steps are still to come.
    allowed: Vec<u64>,
    ends: u64,
    /// The tours from each position, by its unvisited vertices and then its own.
    known: Vec<u32>,
    nodes_left: u32,
}

impl Walk {
    /// `None` once the nodes are used up.
    fn tours_from(&mut self, here: usize, unvisited: u64) -> Option<u32> {
        if unvisited & self.ends == 0 {
            return Some(u32::from(unvisited == 0 && self.ends >> here & 1 == 1));
        }
        let place =
            (!self.known.is_empty()).then(|| unvisited as usize * self.neighbours.len() + here);
        if let Some(tours) = place.map(|place| self.known[place]).filter(|&tours| tours != UNKNOWN)
        {
            return Some(tours);
        }
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        let mut tours = 0;
        let allowed = self.allowed[unvisited.count_ones() as usize - 1];
        for next in members(self.neighbours[here] & unvisited & allowed) {
            tours += self.tours_from(next, unvisited ^ 1 << next)?;
        }
        if let Some(place) = place {
            self.known[place] = tours;
        }
        Some(tours)
    }
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}
