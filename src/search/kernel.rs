//! The inner loop: iterative backtracking through one subtree.
//!
//! Forced moves are made in place. Only a position with a choice goes on the stack, and only
//! such a position is looked up and remembered.

use std::task::Poll;

use super::memo::Key;
use super::rules::{Position, Pruning, Rules};
use super::set::Set;
use super::tree::{Root, Tree};
use crate::error::Result;

/// How many nodes pass between two calls of [`Visitor::pause`].
pub(crate) const NODES_PER_PAUSE: u64 = 1 << 16;

/// What a search does with its tours.
pub(super) trait Visitor<const W: usize> {
    /// The visitor's state on entering a position, to tell later what was found below it.
    type Mark: Copy;

    fn tour(&mut self, path: &[u32]) -> Result<()>;

    /// Starts to fetch the memory for a position that may soon be looked up.
    #[inline(always)]
    fn prefetch(&self, _key: Key<W>, _left: usize) {}

    /// Whether the walk should yield to another while this position's memory is being fetched.
    #[inline(always)]
    fn yields_for_prefetch(&self, _key: Key<W>, _left: usize) -> bool {
        false
    }

    /// Accounts for all the tours below a position and returns `true`, if it is remembered.
    /// `path` is valid up to the position, which has `left` squares to go.
    fn recall(&mut self, key: Key<W>, left: usize, path: &mut [u32]) -> Result<bool>;

    fn mark(&self) -> Self::Mark;

    fn remember(&mut self, key: Key<W>, left: usize, since: Self::Mark);

    /// A chance to stop the search.
    fn pause(&mut self) -> Result<()>;

    /// Which of `moves` to try next.
    #[inline(always)]
    fn pick(&self, _here: u32, moves: Set<W>) -> u32 {
        moves.first()
    }
}

struct Branch<const W: usize, M> {
    position: Position<W>,
    untried: Set<W>,
    mark: M,
}

/// The search of the tours that begin with a prefix. It can be left and taken up again.
pub(super) struct Walk<'a, const W: usize, M> {
    rules: &'a Rules<W>,
    pub root: &'a Root<W>,
    pruning: Pruning,
    path: Vec<u32>,
    stack: Vec<Branch<W, M>>,
    start: Option<Position<W>>,
    /// The number of nodes entered.
    pub nodes: u64,
}

impl<'a, const W: usize, M: Copy> Walk<'a, W, M> {
    pub fn new(tree: &'a Tree<W>, prefix: &[u32], pruning: Pruning) -> Self {
        let (rules, root, mut path) = (&tree.rules, tree.root_of(prefix), prefix.to_vec());
        path.resize(rules.len(), 0);
        let stack = Vec::with_capacity(rules.len() - prefix.len());
        Self { rules, root, pruning, path, stack, start: Some(rules.after(prefix)), nodes: 0 }
    }

    /// Shows `visitor` the tours, up to the end or to a position at which it yields.
    #[inline(always)]
    pub fn advance(&mut self, visitor: &mut impl Visitor<W, Mark = M>) -> Result<Poll<()>> {
        // The loop is compiled apart for a problem without clues and required moves, as most are.
        if self.rules.is_plain {
            self.advance_as::<true>(visitor)
        } else {
            self.advance_as::<false>(visitor)
        }
    }

    #[inline(always)]
    fn advance_as<const PLAIN: bool>(
        &mut self,
        visitor: &mut impl Visitor<W, Mark = M>,
    ) -> Result<Poll<()>> {
        let (rules, path, stack) = (self.rules, &mut self.path[..], &mut self.stack);
        let (ends, ends_id) = (self.root.ends.allowed, self.root.ends_id);
        let key = |position: &Position<W>| Key::new(position, ends_id);
        let left = |position: &Position<W>| rules.len() - 1 - position.depth as usize;

        if let Some(Branch { position: waiting, .. }) = stack.last()
            && visitor.recall(key(waiting), left(waiting), path)?
        {
            stack.pop();
        }
        loop {
            let mut position = loop {
                let Some(branch) = stack.last_mut() else {
                    let Some(start) = self.start.take() else { return Ok(Poll::Ready(())) };
                    break start;
                };
                if !branch.untried.is_empty() {
                    let next = visitor.pick(branch.position.here, branch.untried);
                    branch.untried = branch.untried ^ Set::only(next);
                    break rules.enter(&branch.position, next);
                }
                visitor.remember(key(&branch.position), left(&branch.position), branch.mark);
                stack.pop();
            };

            let mut nodes = 0;
            let yields = loop {
                path[position.depth as usize] = position.here;
                nodes += 1;
                if position.free.is_empty() {
                    break visitor.tour(path).map(|()| false)?;
                }
                let mut moves = rules.moves_as::<PLAIN>(&position, ends);
                if moves.has_several() {
                    visitor.prefetch(key(&position), left(&position));
                    moves = rules.narrow(&position, ends, moves, self.pruning);
                }
                if moves.has_several() {
                    let (key, left) = (key(&position), left(&position));
                    let yields = visitor.yields_for_prefetch(key, left);
                    if yields || !visitor.recall(key, left, path)? {
                        stack.push(Branch { position, untried: moves, mark: visitor.mark() });
                    }
                    break yields;
                } else if moves.is_empty() {
                    break false;
                }
                position = rules.enter(&position, moves.first());
            };
            self.nodes += nodes;
            if self.nodes % NODES_PER_PAUSE < nodes {
                visitor.pause()?;
            }
            if yields {
                return Ok(Poll::Pending);
            }
        }
    }
}
