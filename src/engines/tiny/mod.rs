//! Counts and lists a tiny job in microseconds, on the caller's thread and without a plan.

mod backtrack;
mod subsets;

use crate::model::problem::Problem;
use crate::model::query::{Closure, Numbering, Query};

/// Up to here, each position has a place in a table, and the tours from it fit 32 bits.
const MOST_TABLED: usize = 12;
/// A sparse graph may be larger, and still have few paths.
const MOST_VERTICES: usize = u64::BITS as usize;
/// They take well under a millisecond, which is less than a plan does.
const MOST_NODES: u32 = 1 << 17;
const UNKNOWN: u32 = u32::MAX;

/// Whether the job may be tiny. If not, nothing else here may be called.
pub(crate) fn may_be(query: &Query) -> bool {
    let most = if query.board.is_graph() { MOST_VERTICES } else { MOST_TABLED };
    (2..=most).contains(&query.board.square_count())
        && query.required.is_empty()
        && query.via.is_empty()
        && query.symmetry.is_none()
        && !query.needs_tally()
}

/// The undirected cycles through all of three to 64 vertices, each given as the set of its neighbours.
/// `None` if it takes too many nodes.
pub(crate) fn cycles(neighbours: &[u64]) -> Option<u64> {
    if subsets::suits(neighbours) {
        Some(subsets::cycles(neighbours))
    } else {
        backtrack::cycles(neighbours)
    }
}

/// `None` if it takes too many nodes.
pub(crate) fn directed_tours(problem: &Problem) -> Option<u64> {
    let mut walk = TinySearch::new(problem);
    let is_cycle = problem.is_cyclic() || problem.has_every_numbering();
    let numberings = if problem.has_every_numbering() { problem.len() as u64 } else { 1 };
    if is_cycle && let Some(cycles) = cycles(&walk.neighbours) {
        return Some(2 * cycles * numberings);
    } else if let Some(paths) = walk.paths_by_table(problem) {
        return Some(2 * paths);
    }
    let mut tours = 0;
    for start in members(if is_cycle { 1 } else { walk.starts() }) {
        let unvisited = walk.begin_at(problem, start);
        tours += u64::from(walk.tours_from(start, unvisited)?);
    }
    Some(tours * numberings)
}

/// The vertices of the first tours in list order, up to `most` of them. `None` if it takes too many nodes.
pub(crate) fn tours(query: &Query, problem: &Problem, most: u64) -> Option<Vec<Vec<u32>>> {
    let mut walk = TinySearch::new(problem);
    let numbering = Numbering::new(query);
    let mut tours = Vec::new();
    for start in members(if problem.is_cyclic() { 1 } else { walk.starts() }) {
        let unvisited = walk.begin_at(problem, start);
        walk.list(&mut vec![start as u32], unvisited, &mut |tour| {
            if (tours.len() as u64) < most && numbering.is_canonical(tour) {
                tours.push(tour.to_vec());
            }
            (tours.len() as u64) < most
        })?;
    }
    Some(tours)
}

/// Backtracking over sets of vertices, each of which is one word.
struct TinySearch {
    neighbours: Vec<u64>,
    /// Where a tour may be when so many steps are still to come.
    allowed: Vec<u64>,
    ends: u64,
    /// The tours from each position, by its unvisited vertices and then its own.
    known: Vec<u32>,
    nodes_left: u32,
}

impl TinySearch {
    fn new(problem: &Problem) -> Self {
        let len = problem.len();
        let graph = &problem.graph;
        let set_of =
            |vertices: &[u32]| vertices.iter().fold(0_u64, |set, vertex| set | 1 << vertex);
        let all = all_vertices(problem);
        Self {
            neighbours: graph.vertices().map(|vertex| set_of(graph.neighbours(vertex))).collect(),
            allowed: (0..len)
                .rev()
                .map(|depth| problem.pinned_at(depth).map_or(all, |pin| 1 << pin))
                .collect(),
            ends: all,
            known: Vec::new(),
            nodes_left: MOST_NODES,
        }
    }

    /// The undirected paths of a dense graph, if nothing else is asked of them. With one more vertex that
    /// is joined to all, each is a cycle.
    fn paths_by_table(&self, problem: &Problem) -> Option<u64> {
        let all = all_vertices(problem);
        if problem.closure != Closure::Any || self.allowed.iter().any(|&set| set != all) {
            return None;
        }
        let extra = 1_u64.checked_shl(problem.len() as u32)?;
        let joined = Vec::from_iter(self.neighbours.iter().map(|set| set | extra).chain([all]));
        subsets::suits(&joined).then(|| subsets::cycles(&joined))
    }

    fn starts(&self) -> u64 {
        self.allowed[self.allowed.len() - 1]
    }

    /// Returns the vertices that are then unvisited.
    fn begin_at(&mut self, problem: &Problem, start: usize) -> u64 {
        let len = problem.len();
        let all = all_vertices(problem);
        let ends = match problem.closure {
            Closure::Closed => self.neighbours[start],
            Closure::Open if len > 2 => !self.neighbours[start],
            _ => all,
        };
        if len <= MOST_TABLED && (self.known.is_empty() || ends != self.ends) {
            self.known = vec![UNKNOWN; len << len];
        }
        self.ends = ends;
        all ^ 1 << start
    }

    /// Shows `take` the tours that begin with `path`, for as long as it wants more. Returns whether it does.
    fn list(
        &mut self,
        path: &mut Vec<u32>,
        unvisited: u64,
        take: &mut dyn FnMut(&[u32]) -> bool,
    ) -> Option<bool> {
        let here = path[path.len() - 1] as usize;
        if unvisited & self.ends == 0 {
            return Some(unvisited != 0 || self.ends >> here & 1 == 0 || take(path));
        }
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        let allowed = self.allowed[unvisited.count_ones() as usize - 1];
        for next in members(self.neighbours[here] & unvisited & allowed) {
            path.push(next as u32);
            if !self.list(path, unvisited ^ 1 << next, take)? {
                return Some(false);
            }
            path.pop();
        }
        Some(true)
    }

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

fn all_vertices(problem: &Problem) -> u64 {
    u64::MAX >> (MOST_VERTICES - problem.len())
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}
