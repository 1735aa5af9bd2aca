//! The inner loop: iterative backtracking through one subtree.
//!
//! Forced moves are made in place. Only a position with a choice goes on the stack, and only
//! such a position is looked up and remembered.

use std::task::Poll;

use super::memo::MemoKey;
use super::rules::{Position, Pruning, Rules};
use super::tree::{Root, Tree};
use crate::base::error::Result;
use crate::base::set::Set;

/// How many nodes pass between two calls of [`Visitor::pause`].
pub(crate) const NODES_PER_PAUSE: u64 = 1 << 16;

/// What a search does with its tours.
pub(super) trait Visitor<const W: usize> {
    /// The visitor's state on entering a position, to tell later what was found below it.
    type Mark: Copy;

    fn tour(&mut self, path: &[u32]) -> Result<()>;

    /// Hears of each node.
    #[inline(always)]
    fn enter(&mut self, _position: &Position<W>) -> Result<()> {
        Ok(())
    }

    /// Starts to fetch the memory for a position that may soon be looked up.
    #[inline(always)]
    fn prefetch(&self, _key: MemoKey<W>, _left: usize) {}

    /// Whether the walk should yield to another while this position's memory is being fetched.
    #[inline(always)]
    fn yields_for_prefetch(&self, _key: MemoKey<W>, _left: usize) -> bool {
        false
    }

    /// Accounts for all the tours below a position and returns `true`, if it is remembered.
    /// `path` is valid up to the position, which has `left` squares to go.
    fn recall(&mut self, key: MemoKey<W>, left: usize, path: &mut [u32]) -> Result<bool>;

    fn mark(&self) -> Self::Mark;

    fn remember(&mut self, key: MemoKey<W>, left: usize, since: Self::Mark);

    /// A chance to stop the search.
    fn pause(&mut self) -> Result<()>;

    /// Which of `moves` to try next.
    #[inline(always)]
    fn pick(&self, _from: &Position<W>, moves: Set<W>) -> u32 {
        moves.first()
    }
}

/// Finds the moves from a position. The loop is compiled once for each kind.
trait Mover: Copy {
    fn moves<const W: usize>(self, rules: &Rules<W>, from: &Position<W>, ends: Set<W>) -> Set<W>;

    fn prunes<const W: usize>(self, rules: &Rules<W>) -> bool;
}

/// For an ordinary job. See [`Rules::moves_as`].
#[derive(Clone, Copy)]
struct Pruned<const PLAIN: bool, const ONE_END: bool>;

impl<const PLAIN: bool, const ONE_END: bool> Mover for Pruned<PLAIN, ONE_END> {
    #[inline(always)]
    fn moves<const W: usize>(self, rules: &Rules<W>, from: &Position<W>, ends: Set<W>) -> Set<W> {
        rules.moves_as::<PLAIN, ONE_END>(from, ends)
    }

    #[inline(always)]
    fn prunes<const W: usize>(self, _: &Rules<W>) -> bool {
        true
    }
}

/// Asks the rules each time whether they prune.
#[derive(Clone, Copy)]
struct AsInTree;

impl Mover for AsInTree {
    #[inline(always)]
    fn moves<const W: usize>(self, rules: &Rules<W>, from: &Position<W>, ends: Set<W>) -> Set<W> {
        rules.moves(from, ends)
    }

    #[inline(always)]
    fn prunes<const W: usize>(self, rules: &Rules<W>) -> bool {
        rules.prunes
    }
}

struct StackFrame<const W: usize, M> {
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
    stack: Vec<StackFrame<W, M>>,
    start: Option<Position<W>>,
    /// The number of nodes entered.
    pub nodes: u64,
}

impl<'a, const W: usize, M: Copy> Walk<'a, W, M> {
    pub fn new(tree: &'a Tree<W>, prefix: &[u32], pruning: Pruning) -> Self {
        let rules = &tree.rules;
        let root = tree.root_of(prefix);
        let mut path = prefix.to_vec();
        path.resize(rules.len(), 0);
        let stack = Vec::with_capacity(rules.len() - prefix.len());
        Self { rules, root, pruning, path, stack, start: Some(rules.after(prefix)), nodes: 0 }
    }

    /// Shows `visitor` the tours, up to the end or to a position at which it yields.
    #[inline(always)]
    pub fn advance(&mut self, visitor: &mut impl Visitor<W, Mark = M>) -> Result<Poll<()>> {
        // The loop is compiled apart for a problem without clues and required moves, as most are, and
        // again for one whose end is known, as that of a cycle from a corner is.
        match (self.rules.is_plain, self.root.ends.allowed.has_several()) {
            (true, false) => self.advance_by(visitor, Pruned::<true, true>),
            (true, true) => self.advance_by(visitor, Pruned::<true, false>),
            (false, _) => self.advance_by(visitor, Pruned::<false, false>),
        }
    }

    /// Goes to the end, in a tree that need not be pruned. A tour is then any path through all the squares.
    pub fn finish(&mut self, visitor: &mut impl Visitor<W, Mark = M>) -> Result<()> {
        while self.advance_by(visitor, AsInTree)?.is_pending() {}
        Ok(())
    }

    #[inline(always)]
    fn advance_by(
        &mut self,
        visitor: &mut impl Visitor<W, Mark = M>,
        mover: impl Mover,
    ) -> Result<Poll<()>> {
        // A walk that has yielded at a branch has yet to look it up.
        if let Some(&StackFrame { position, .. }) = self.stack.last()
            && visitor.recall(self.key(&position), self.left(&position), &mut self.path)?
        {
            self.stack.pop();
        }
        while let Some(position) = self.backtrack(visitor).or_else(|| self.start.take()) {
            let (nodes, yields) = self.follow_forced_moves(position, visitor, mover)?;
            self.nodes += nodes;
            if self.nodes % NODES_PER_PAUSE < nodes {
                visitor.pause()?;
            }
            if yields {
                return Ok(Poll::Pending);
            }
        }
        Ok(Poll::Ready(()))
    }

    /// Makes the next untried move of the deepest branch. The finished branches are remembered and left.
    #[inline(always)]
    fn backtrack(&mut self, visitor: &mut impl Visitor<W, Mark = M>) -> Option<Position<W>> {
        loop {
            let branch = self.stack.last_mut()?;
            if !branch.untried.is_empty() {
                let next = visitor.pick(&branch.position, branch.untried);
                branch.untried = branch.untried ^ Set::only(next);
                return Some(self.rules.enter(&branch.position, next));
            }
            let StackFrame { position, mark, .. } = self.stack.pop()?;
            visitor.remember(self.key(&position), self.left(&position), mark);
        }
    }

    /// Goes on to a tour, a dead end or a branch. Returns the nodes entered, and whether to yield.
    #[inline(always)]
    fn follow_forced_moves(
        &mut self,
        mut position: Position<W>,
        visitor: &mut impl Visitor<W, Mark = M>,
        mover: impl Mover,
    ) -> Result<(u64, bool)> {
        let ends = self.root.ends.allowed;
        let mut nodes = 0;
        loop {
            self.path[position.depth as usize] = position.here;
            nodes += 1;
            visitor.enter(&position)?;
            if position.free.is_empty() {
                return visitor.tour(&self.path).map(|()| (nodes, false));
            }
            let mut moves = mover.moves(self.rules, &position, ends);
            if mover.prunes(self.rules) && moves.has_several() {
                visitor.prefetch(self.key(&position), self.left(&position));
                moves = self.rules.narrow(&position, ends, moves, self.pruning);
            }
            if moves.has_several() {
                let key = self.key(&position);
                let left = self.left(&position);
                let yields = visitor.yields_for_prefetch(key, left);
                if yields || !visitor.recall(key, left, &mut self.path)? {
                    self.stack.push(StackFrame { position, untried: moves, mark: visitor.mark() });
                }
                return Ok((nodes, yields));
            } else if moves.is_empty() {
                return Ok((nodes, false));
            }
            position = self.rules.enter(&position, moves.first());
        }
    }

    #[inline(always)]
    fn key(&self, position: &Position<W>) -> MemoKey<W> {
        MemoKey::new(position, self.root.ends_id)
    }

    /// The number of squares still to be visited.
    #[inline(always)]
    fn left(&self, position: &Position<W>) -> usize {
        self.rules.len() - 1 - position.depth as usize
    }
}
