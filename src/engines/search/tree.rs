//! The search tree of a problem: its roots, which settle the symmetries, and its nodes.

use super::rules::{Position, Pruning, Rules};
use super::{Purpose, Shortcuts};
use crate::base::set::Set;
use crate::model::problem::{Problem, orbit};
use crate::model::query::Equivalence;

/// Where the tours below a root may end.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct AllowedEnds<const W: usize> {
    pub allowed: Set<W>,
    /// A tour that ends here is counted twice, for itself and for its reverse.
    pub doubled: Set<W>,
}

pub(crate) struct Root<const W: usize> {
    pub prefix: Vec<u32>,
    pub ends: AllowedEnds<W>,
    /// Numbers the different ends from 0. Roots with the same can share their positions.
    pub ends_id: u32,
    /// How many tours each one below stands for.
    pub weight: u64,
}

/// A path from a root.
pub(super) struct Node<const W: usize> {
    pub path: Vec<u32>,
    pub position: Position<W>,
    pub ends: Set<W>,
}

pub(super) struct Tree<const W: usize> {
    pub rules: Rules<W>,
    /// In list order.
    roots: Vec<Root<W>>,
}

impl<const W: usize> Tree<W> {
    pub fn new(problem: &Problem, purpose: Purpose, shortcuts: Shortcuts) -> Self {
        let mut tree = Self { rules: Rules::new(problem, shortcuts.prunes), roots: Vec::new() };
        match purpose {
            _ if problem.is_cyclic() => tree.add_cycle_roots(problem, purpose),
            Purpose::Count if problem.len() > 1 => tree.add_counting_roots(problem, shortcuts),
            _ => tree.add_listing_roots(problem),
        }
        tree
    }

    pub fn root_of(&self, prefix: &[u32]) -> &Root<W> {
        &self.roots[self.roots.partition_point(|root| *root.prefix <= *prefix) - 1]
    }

    /// With sets of the greatest width.
    pub fn widened_roots(&self) -> Vec<Root<8>> {
        let widened = |root: &Root<W>| {
            let [allowed, doubled] =
                [root.ends.allowed, root.ends.doubled].map(|set| set.iter().collect());
            let &Root { ends_id, weight, .. } = root;
            Root {
                prefix: root.prefix.clone(),
                ends: AllowedEnds { allowed, doubled },
                ends_id,
                weight,
            }
        };
        self.roots.iter().map(widened).collect()
    }

    pub fn root_nodes(&self) -> Vec<Node<W>> {
        self.roots.iter().map(|root| self.node(&root.prefix)).collect()
    }

    pub fn node(&self, path: &[u32]) -> Node<W> {
        let ends = self.root_of(path).ends.allowed;
        Node { path: path.to_vec(), position: self.rules.after(path), ends }
    }

    /// The moves on from a position, after all pruning.
    pub fn moves(&self, position: &Position<W>, ends: Set<W>) -> Set<W> {
        if position.free.is_empty() {
            return Set::EMPTY;
        }
        let moves = self.rules.moves(position, ends);
        if self.rules.prunes && moves.has_several() {
            self.rules.narrow(position, ends, moves, Pruning::Fixed)
        } else {
            moves
        }
    }

    pub fn children<'a>(&'a self, node: &'a Node<W>) -> impl Iterator<Item = Node<W>> + 'a {
        self.moves(&node.position, node.ends).iter().map(|vertex| Node {
            path: [&node.path[..], &[vertex]].concat(),
            position: self.rules.enter(&node.position, vertex),
            ends: node.ends,
        })
    }

    /// Cycles start at vertex 0. One direction is enough unless both are to be listed.
    fn add_cycle_roots(&mut self, problem: &Problem, purpose: Purpose) {
        let both_ways = purpose == Purpose::List && problem.equivalence == Equivalence::Directed;
        let around = problem.graph.neighbours(0);
        for &second in around {
            let is_end = |&end: &u32| end > second || (both_ways && end != second);
            let ends = AllowedEnds {
                allowed: around.iter().copied().filter(is_end).collect(),
                doubled: Set::EMPTY,
            };
            if !ends.allowed.is_empty() {
                self.add_root(vec![0, second], ends, if purpose == Purpose::Count { 2 } else { 1 });
            }
        }
    }

    /// Leaves out the starts and ends of tours that cannot come first in their class.
    fn add_listing_roots(&mut self, problem: &Problem) {
        let equivalence = problem.equivalence;
        let symmetries =
            if equivalence == Equivalence::Distinct { problem.symmetries() } else { Vec::new() };
        let least_image =
            |vertex: u32| orbit(&symmetries, vertex).first().copied().unwrap_or(vertex);
        for start in self.rules.starts().iter().filter(|&start| least_image(start) == start) {
            let comes_later =
                |&end: &u32| equivalence == Equivalence::Directed || least_image(end) >= start;
            let allowed = self.ends_from(problem, start).filter(comes_later).collect();
            self.add_root(vec![start], AllowedEnds { allowed, doubled: Set::EMPTY }, 1);
        }
    }

    /// One first move of each class under symmetry. Without pins, a tour between two classes of
    /// squares is also found from the earlier class only.
    fn add_counting_roots(&mut self, problem: &Problem, shortcuts: Shortcuts) {
        let symmetries = problem.symmetries();
        let class = |vertex: u32| orbit(&symmetries, vertex)[0];
        for start in self.rules.starts().iter().filter(|&start| class(start) == start) {
            let mut ends = AllowedEnds {
                allowed: self.ends_from(problem, start).collect(),
                doubled: Set::EMPTY,
            };
            if shortcuts.reverses_paths && problem.is_reversible() {
                ends.allowed = ends.allowed.iter().filter(|&end| class(end) >= start).collect();
                ends.doubled = ends.allowed.iter().filter(|&end| class(end) > start).collect();
            }
            let mut fixing_start = symmetries.clone();
            fixing_start.retain(|image| image[start as usize] == start);
            for &second in problem.graph.neighbours(start) {
                let seconds = orbit(&fixing_start, second);
                if seconds[0] == second {
                    let weight = orbit(&symmetries, start).len() * seconds.len();
                    self.add_root(vec![start, second], ends, weight as u64);
                }
            }
        }
    }

    fn ends_from<'a>(
        &self,
        problem: &'a Problem,
        start: u32,
    ) -> impl Iterator<Item = u32> + use<'a, W> {
        self.rules
            .window(problem.len() - 1)
            .iter()
            .filter(move |&end| problem.may_be_ends(start, end))
    }

    fn add_root(&mut self, prefix: Vec<u32>, mut ends: AllowedEnds<W>, weight: u64) {
        let required = self.rules.required_round(prefix[0]);
        match prefix[..] {
            _ if required.is_empty() => {}
            [_, second] => {
                let left = (required & !Set::only(second)).iter();
                ends.allowed = left.fold(ends.allowed, |allowed, last| allowed & Set::only(last));
            }
            _ => {
                let seconds = self.rules.moves(&self.rules.after(&prefix), ends.allowed);
                return seconds
                    .iter()
                    .for_each(|second| self.add_root(vec![prefix[0], second], ends, weight));
            }
        }
        let is_alive = match prefix[..] {
            [start, second] => {
                self.rules.moves(&self.rules.after(&[start]), ends.allowed).contains(second)
            }
            _ => !(self.rules.prunes && ends.allowed.is_empty()),
        };
        if is_alive {
            let ids = || self.roots.iter().map(|root| root.ends_id);
            let twin = self.roots.iter().find(|root| root.ends == ends).map(|root| root.ends_id);
            let ends_id = twin.unwrap_or_else(|| ids().max().map_or(0, |id| id + 1));
            self.roots.push(Root { prefix, ends, ends_id, weight });
        }
    }
}
