//! The inner loop: iterative backtracking through one subtree.
//!
//! Forced moves are made in place. Only a position with a choice goes on the stack, and only
//! such a position is looked up and remembered.

use super::memo::Key;
use super::rules::Position;
use super::set::Set;
use super::tree::Tree;
use crate::error::Result;

/// How many nodes pass between two calls of [`Visitor::pause`].
pub(crate) const NODES_PER_PAUSE: u64 = 1 << 16;

/// What a search does with its tours.
pub(super) trait Visitor<const W: usize> {
    /// The visitor's state on entering a position, to tell later what was found below it.
    type Mark: Copy;

    fn tour(&mut self, path: &[u32]) -> Result<()>;

    /// Accounts for all the tours below a position and returns `true`, if it is remembered.
    /// `path` is valid up to the position, which has `left` squares to go.
    fn recall(&mut self, key: Key<W>, left: usize, path: &mut [u32]) -> Result<bool>;

    fn mark(&self) -> Self::Mark;

    fn remember(&mut self, key: Key<W>, left: usize, since: Self::Mark);

    /// A chance to stop the search.
    fn pause(&mut self) -> Result<()>;

    /// Which of `moves` to try next.
    #[inline]
    fn pick(&self, _here: u32, moves: Set<W>) -> u32 {
        moves.first()
    }
}

struct Branch<const W: usize, M> {
    position: Position<W>,
    untried: Set<W>,
    mark: M,
}

/// Shows `visitor` every tour that begins with `prefix`. Returns the number of nodes entered.
pub(super) fn explore<const W: usize, V: Visitor<W>>(
    tree: &Tree<W>,
    prefix: &[u32],
    visitor: &mut V,
) -> Result<u64> {
    let (rules, root) = (&tree.rules, tree.root_of(prefix));
    let ends = root.ends.allowed;
    let key = |position: &Position<W>| Key::new(position, root.ends_id);
    let left = |position: &Position<W>| rules.len() - 1 - position.depth as usize;

    let mut path = prefix.to_vec();
    path.resize(rules.len(), 0);
    let mut stack: Vec<Branch<W, V::Mark>> = Vec::with_capacity(rules.len() - prefix.len());
    let mut position = rules.after(prefix);
    let mut nodes = 0;
    loop {
        nodes += 1;
        if nodes % NODES_PER_PAUSE == 0 {
            visitor.pause()?;
        }
        if position.free.is_empty() {
            visitor.tour(&path)?;
        } else {
            let mut moves = rules.moves(&position, ends);
            if moves.has_several() {
                moves = rules.narrow(&position, ends, moves);
            }
            if moves.has_several() {
                if !visitor.recall(key(&position), left(&position), &mut path)? {
                    stack.push(Branch { position, untried: moves, mark: visitor.mark() });
                }
            } else if !moves.is_empty() {
                position = rules.enter(&position, moves.first());
                path[position.depth as usize] = position.here;
                continue;
            }
        }

        position = loop {
            let Some(branch) = stack.last_mut() else { return Ok(nodes) };
            if !branch.untried.is_empty() {
                let next = visitor.pick(branch.position.here, branch.untried);
                branch.untried = branch.untried ^ Set::only(next);
                break rules.enter(&branch.position, next);
            }
            visitor.remember(key(&branch.position), left(&branch.position), branch.mark);
            stack.pop();
        };
        path[position.depth as usize] = position.here;
    }
}
