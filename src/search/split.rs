//! Cuts a stretch of the tree into subtrees, one at a time, so that any depth takes little memory.

use super::Stretch;
use super::tree::{Node, Tree};
use crate::error::Result;
use crate::run::Job;

/// Where the tree is cut.
#[derive(Clone, Copy)]
pub(crate) enum Split {
    /// This many moves after the start.
    Depth(usize),
    /// Where a position's slack is down to this, which makes the subtrees more alike.
    Slack(usize),
}

/// The prefixes of the subtrees, in list order.
pub(super) struct Prefixes<'a, const W: usize> {
    tree: &'a Tree<W>,
    job: &'a Job<'a>,
    stretch: Stretch,
    split: Split,
    /// The next in list order is on top.
    pending: Vec<Node<W>>,
}

impl<'a, const W: usize> Prefixes<'a, W> {
    pub fn new(tree: &'a Tree<W>, job: &'a Job, stretch: Stretch, split: Split) -> Self {
        let mut pending = tree.root_nodes();
        pending.reverse();
        Self { tree, job, stretch, split, pending }
    }
}

impl<const W: usize> Iterator for Prefixes<'_, W> {
    type Item = Result<Vec<u32>>;

    fn next(&mut self) -> Option<Self::Item> {
        let Stretch { from, to } = &self.stretch;
        loop {
            let node = self.pending.pop().filter(|node| node.path < *to)?;
            let is_cut_by =
                |bound: &[u32]| bound.len() > node.path.len() && bound.starts_with(&node.path);
            if node.path < *from && !is_cut_by(from) {
                continue;
            }
            let is_deep_enough = match self.split {
                Split::Depth(depth) => node.path.len() > depth || node.position.free.is_empty(),
                Split::Slack(slack) => node.position.slack() <= slack,
            };
            if is_deep_enough && !is_cut_by(from) && !is_cut_by(to) {
                return Some(Ok(node.path));
            }
            if let Err(stop) = self.job.check() {
                return Some(Err(stop));
            }
            let siblings = self.pending.len();
            self.pending.extend(self.tree.children(&node));
            self.pending[siblings..].reverse();
        }
    }
}
