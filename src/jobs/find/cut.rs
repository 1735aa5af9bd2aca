//! Looks for a few vertices without which the graph falls into too many parts.
//!
//! A tour gets from one part to another only through such a vertex. So k of them leave room for k
//! parts on a cycle, and for k + 1 on a path.

use std::cmp::Reverse;

use super::finds::{Finds, Status};
use crate::base::error::Result;
use crate::model::problem::{Graph, Problem};
use crate::model::query::Closure;
use crate::run::Job;

const MOST_NAMED: usize = 8;

/// Looks at about `budget` moves.
pub(super) fn search(
    job: &Job,
    problem: &Problem,
    budget: usize,
    finds: &mut Finds,
) -> Result<Status> {
    job.begin("looking for a cut");
    for (cut, parts) in candidates(&problem.graph, budget) {
        job.check()?;
        if parts > room_for_parts(problem, &cut) {
            finds.reason = Some(in_words(problem, cut, parts));
            return Ok(Status::Settled);
        }
    }
    Ok(Status::Open)
}

/// Whether a cut shows that no cycle goes through all the vertices.
pub(crate) fn forbids_cycle(graph: &Graph, budget: usize) -> bool {
    candidates(graph, budget).any(|(cut, parts)| parts > cut.len())
}

/// Likely cuts, each with the parts that it leaves.
fn candidates(graph: &Graph, budget: usize) -> impl Iterator<Item = (Vec<u32>, usize)> {
    let tries = budget / (graph.len() + 2 * graph.edge_count());
    let mut by_degree = Vec::from_iter(graph.vertices().filter(|_| tries > 0));
    by_degree.sort_by_key(|&vertex| Reverse(graph.degree(vertex)));
    let len = by_degree.len();
    let pairs = (1..len).flat_map(|b| (0..b).map(move |a| vec![a, b]));
    // Each of these is completed by the best one more vertex. A large cut is likely to be of hubs.
    let beginnings = (0..len.div_ceil(2).min(tries / 8 + 1))
        .map(|hubs| Vec::from_iter(0..hubs))
        .chain((0..len).map(|rank| vec![rank]))
        .chain(pairs);
    beginnings.take(tries).filter_map(move |ranks| {
        let mut cut = Vec::from_iter(ranks.into_iter().map(|rank| by_degree[rank]));
        let (last, parts) = best_to_remove(graph, &cut)?;
        cut.push(last);
        Some((cut, parts))
    })
}

fn room_for_parts(problem: &Problem, cut: &[u32]) -> usize {
    let ends = [problem.start(), problem.end()].into_iter().flatten();
    match problem.closure {
        Closure::Closed => cut.len(),
        _ => cut.len() + 1 - ends.filter(|end| cut.contains(end)).count(),
    }
}

fn in_words(problem: &Problem, mut cut: Vec<u32>, parts: usize) -> String {
    let room = room_for_parts(problem, &cut);
    cut.sort_unstable();
    let mut names = Vec::from_iter(cut.iter().take(MOST_NAMED).map(|&vertex| problem.name(vertex)));
    names.extend((cut.len() > MOST_NAMED).then(|| format!("{} more", cut.len() - MOST_NAMED)));
    let last = names.pop().unwrap_or_default();
    let names = if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) };
    format!(
        "without {names}, the rest falls into {parts} parts, and a tour could visit only {room}"
    )
}

/// The vertex whose removal, after those `removed`, leaves the most parts, and how many. This is
/// Hopcroft and Tarjan's search: a subtree is a part if no move leads from it to above its parent.
fn best_to_remove(graph: &Graph, removed: &[u32]) -> Option<(u32, usize)> {
    const UNSEEN: u32 = 0;
    const REMOVED: u32 = u32::MAX;
    let mut depth = vec![UNSEEN; graph.len()];
    removed.iter().for_each(|&vertex| depth[vertex as usize] = REMOVED);
    let mut components = 0;
    let mut best = None;
    let mut stack = Vec::new();
    for root in graph.vertices() {
        if depth[root as usize] != UNSEEN {
            continue;
        }
        components += 1;
        depth[root as usize] = 1;
        stack.push(VertexVisit {
            vertex: root,
            untried: graph.neighbours(root),
            highest_reach: 1,
            parts: 0,
        });
        while let Some(visit) = stack.last_mut() {
            if let Some(&next) = visit.untried.split_off_first() {
                if depth[next as usize] == UNSEEN {
                    let own = depth[visit.vertex as usize] + 1;
                    depth[next as usize] = own;
                    stack.push(VertexVisit {
                        vertex: next,
                        untried: graph.neighbours(next),
                        highest_reach: own,
                        parts: 1,
                    });
                } else {
                    visit.highest_reach = visit.highest_reach.min(depth[next as usize]);
                }
                continue;
            }
            let VertexVisit { vertex, highest_reach, parts, .. } = stack.pop()?;
            best = best.max(Some((parts, vertex)));
            if let Some(parent) = stack.last_mut() {
                parent.parts += usize::from(highest_reach >= depth[parent.vertex as usize]);
                parent.highest_reach = parent.highest_reach.min(highest_reach);
            }
        }
    }
    best.map(|(parts, vertex)| (vertex, components - 1 + parts))
}

struct VertexVisit<'a> {
    vertex: u32,
    untried: &'a [u32],
    /// The least depth that a move from its subtree leads to.
    highest_reach: u32,
    /// Into how many parts its component would fall without it.
    parts: usize,
}
