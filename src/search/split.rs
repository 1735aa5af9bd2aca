//! Cuts a stretch of the tree into subtrees, one at a time, so that any depth takes little memory.

use super::Stretch;
use super::tree::{Node, Tree};
use crate::error::Result;
use crate::run::Job;

/// The prefixes of the subtrees, in list order.
pub(super) struct Prefixes<'a, const W: usize> {
    tree: &'a Tree<W>,
    job: &'a Job<'a>,
    stretch: Stretch,
    depth: usize,
    /// The next in list order is on top.
    pending: Vec<Node<W>>,
}

impl<'a, const W: usize> Prefixes<'a, W> {
    pub fn new(tree: &'a Tree<W>, job: &'a Job, stretch: Stretch, depth: usize) -> Self {
        let mut pending = tree.root_nodes();
        pending.reverse();
        Self { tree, job, stretch, depth, pending }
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
            let is_deep_enough = node.path.len() > self.depth || node.position.free.is_empty();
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
