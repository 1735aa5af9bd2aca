//! Cuts a range of the tree into subtrees, one at a time, so that any depth takes little memory.

use super::TourRange;
use super::rules::Position;
use super::tree::{Node, Tree};
use super::watch::{Lookahead, Watch};
use crate::base::error::Result;
use crate::base::set::Set;
use crate::run::Job;

/// A subtree with this much slack has some thousands of nodes at most.
const MOST_WATCHED_SLACK: usize = 20;

/// Where the tree is cut.
#[derive(Clone, Copy)]
pub(crate) enum Split {
    /// This many moves after the start.
    Depth(usize),
    /// Where a position's slack is down to this, which makes the subtrees more alike.
    Slack(usize),
}

/// The prefixes of the subtrees, in list order.
pub(crate) trait Cutter: Iterator<Item = Result<Vec<u32>>> + Send {
    /// The next prefix with its slack. Where that would be more than `most_slack`, the tree is cut deeper.
    fn next_within(&mut self, most_slack: usize) -> Option<Result<(Vec<u32>, usize)>>;

    /// The nodes that were entered so far and lie in no subtree.
    fn nodes_above(&self) -> u64;
}

/// Only one thread can cut at a time, so this walks a single path and copies just the prefixes.
pub(super) struct Prefixes<'a, const W: usize> {
    tree: &'a Tree<W>,
    job: &'a Job<'a>,
    range: TourRange,
    split: Split,
    roots: std::vec::IntoIter<Node<W>>,
    path: Vec<u32>,
    ends: Set<W>,
    /// Positions along `path`, each with its untried moves.
    branches: Vec<(Position<W>, Set<W>)>,
    watch: Option<Watch<'a>>,
    nodes_above: u64,
}

impl<'a, const W: usize> Prefixes<'a, W> {
    pub fn new(
        tree: &'a Tree<W>,
        job: &'a Job,
        range: TourRange,
        split: Split,
        lookahead: Option<&'a dyn Lookahead>,
    ) -> Self {
        let watch = lookahead.map(|lookahead| Watch::new(lookahead, &job.memory));
        let roots = tree.root_nodes().into_iter();
        let path = Vec::new();
        let branches = Vec::new();
        Self {
            tree,
            job,
            range,
            split,
            roots,
            path,
            ends: Set::EMPTY,
            branches,
            watch,
            nodes_above: 0,
        }
    }

    /// Makes the next untried move, or else goes to the next root.
    fn advance(&mut self) -> Option<Position<W>> {
        while let Some((position, untried)) = self.branches.pop() {
            if !untried.is_empty() {
                self.branches.push((position, untried.without_first()));
                self.path.truncate(position.depth as usize + 1);
                self.path.push(untried.first());
                return Some(self.tree.rules.enter(&position, untried.first()));
            }
        }
        let root = self.roots.next()?;
        let is_past_new_start = root.path.len() > 1 && self.path.first() != root.path.first();
        self.nodes_above += u64::from(is_past_new_start);
        (self.path, self.ends) = (root.path, root.ends);
        Some(root.position)
    }
}

impl<const W: usize> Iterator for Prefixes<'_, W> {
    type Item = Result<Vec<u32>>;

    fn next(&mut self) -> Option<Self::Item> {
        // Nobody watches a worker, so it must not be able to get lost.
        let most_slack = if self.watch.is_some() { MOST_WATCHED_SLACK } else { usize::MAX };
        Some(self.next_within(most_slack)?.map(|(prefix, _)| prefix))
    }
}

impl<const W: usize> Cutter for Prefixes<'_, W> {
    fn next_within(&mut self, most_slack: usize) -> Option<Result<(Vec<u32>, usize)>> {
        loop {
            if let Some(watch) = self.watch.as_mut().filter(|watch| watch.is_due())
                && let Some(dead_len) = watch.look(&self.path, &Vec::from_iter(self.ends.iter()))
            {
                self.branches.retain(|(position, _)| position.depth as usize + 1 < dead_len);
            }
            let position = self.advance()?;
            let (TourRange { from, to }, path) = (&self.range, &self.path);
            if path >= to {
                return None;
            }
            let is_cut_by = |bound: &[u32]| bound.len() > path.len() && bound.starts_with(path);
            let slack = position.slack();
            let is_deep_enough = match self.split {
                Split::Depth(depth) => path.len() > depth || position.free.is_empty(),
                Split::Slack(wanted) => slack <= wanted,
            };
            let is_subtree =
                is_deep_enough && slack <= most_slack && !is_cut_by(from) && !is_cut_by(to);
            if let Some(watch) = &mut self.watch {
                watch.enter(path, is_subtree);
            }
            if path < from && !is_cut_by(from) {
                continue;
            }
            if is_subtree {
                return Some(Ok((path.clone(), slack)));
            }
            if let Err(stop) = self.job.check() {
                return Some(Err(stop));
            }
            self.nodes_above += 1;
            self.branches.push((position, self.tree.moves(&position, self.ends)));
        }
    }

    fn nodes_above(&self) -> u64 {
        self.nodes_above
    }
}
