//! Tells each move of the search for one tour, and each move that is taken back.
//!
//! The kernel prunes all the moves from a position at once. Here each of those is told in its turn, as a move
//! that is taken back at once.

use super::{Accepts, Setback};
use crate::base::error::{Error, Result};
use crate::base::set::Set;
use crate::engines::search::kernel::{Visitor, Walk};
use crate::engines::search::memo::MemoKey;
use crate::engines::search::rules::{Position, Pruning};
use crate::engines::search::tree::Tree;
use crate::run::Job;

/// The piece enters a vertex after `depth` moves, or it backs out of there.
pub(crate) struct Happening {
    pub depth: usize,
    pub vertex: u32,
    pub setback: Option<Setback>,
}

pub(crate) struct Tracing<'a> {
    /// Takes the two ends of a move and the exits of the second. The move with the lowest rank is tried first.
    pub rank: &'a dyn Fn(u32, u32, usize) -> usize,
    pub accepts: Accepts<'a>,
    /// An error ends the search.
    pub take: &'a mut dyn FnMut(Happening) -> Result<()>,
}

pub(in crate::engines::search) fn trace<const W: usize>(
    tree: &Tree<W>,
    job: &Job,
    tracing: Tracing,
) -> Result<bool> {
    let mut tracer =
        Tracer { tree, job, tracing, ends: Set::EMPTY, path: Vec::new(), has_tour: false };
    let mut prefixes = Vec::from_iter(tree.root_nodes().into_iter().map(|root| root.path));
    prefixes.sort_by_key(|prefix| {
        let start = tree.rules.after(&prefix[..1]);
        (prefix[0], prefix.get(1).map(|&second| tracer.rank(&start, second)))
    });
    for prefix in prefixes {
        let is_on_start = tracer.path.first().is_some_and(|start| start.position.here == prefix[0]);
        if prefix.len() > 1 && !is_on_start {
            tracer.stay_on(&tree.rules.after(&prefix[..1]), Set::EMPTY)?;
        }
        let mut walk = Walk::new(tree, &prefix, Pruning::Fixed);
        tracer.ends = walk.root.ends.allowed;
        let outcome = walk.finish(&mut tracer);
        if tracer.has_tour {
            return Ok(true);
        }
        outcome?;
        tracer.back_out_to(prefix.len() - 1)?;
    }
    tracer.back_out_to(0).map(|()| false)
}

struct Stay<const W: usize> {
    position: Position<W>,
    moves_made: usize,
    /// The pruned moves that are yet to be told.
    pruned: Set<W>,
}

struct Tracer<'a, 't, const W: usize> {
    tree: &'a Tree<W>,
    job: &'a Job<'a>,
    tracing: Tracing<'t>,
    ends: Set<W>,
    /// The kernel jumps back to the last branch at once. This has the positions that it skips.
    path: Vec<Stay<W>>,
    has_tour: bool,
}

impl<const W: usize> Tracer<'_, '_, W> {
    fn rank(&self, from: &Position<W>, to: u32) -> (usize, u32) {
        let exits = self.tree.rules.free_neighbours(from, to).count();
        ((self.tracing.rank)(from.here, to, exits), to)
    }

    fn tell(&mut self, vertex: u32, setback: Option<Setback>) -> Result<()> {
        (self.tracing.take)(Happening { depth: self.path.len(), vertex, setback })
    }

    fn stay_on(&mut self, position: &Position<W>, pruned: Set<W>) -> Result<()> {
        self.back_out_to(position.depth as usize)?;
        self.tell_pruned_before(Some(position.here))?;
        self.tell(position.here, None)?;
        self.path.push(Stay { position: *position, moves_made: 0, pruned });
        Ok(())
    }

    /// Tells the pruned moves from the end of the path that come before the `next` one, or all if there is none.
    fn tell_pruned_before(&mut self, next: Option<u32>) -> Result<()> {
        let Some(&Stay { position, pruned, .. }) = self.path.last() else { return Ok(()) };
        let mut moves = Vec::from_iter(pruned.iter().chain(next));
        moves.sort_by_key(|&to| self.rank(&position, to));
        for to in moves {
            let stay = &mut self.path[position.depth as usize];
            stay.moves_made += 1;
            if Some(to) == next {
                break;
            }
            stay.pruned = stay.pruned ^ Set::only(to);
            self.tell(to, None)?;
            self.tell(to, Some(Setback::of_pruned_move(self.tree, &position, self.ends, to)))?;
        }
        Ok(())
    }

    /// Takes moves back until the path has only so many squares.
    fn back_out_to(&mut self, squares: usize) -> Result<()> {
        while self.path.len() > squares {
            self.tell_pruned_before(None)?;
            let Stay { position, moves_made, .. } = self.path.pop().expect("it is not empty");
            let setback = match moves_made {
                0 => Setback::of_dead_end(self.tree, &position, self.ends),
                _ => Setback::after_moves(self.tree, &position, moves_made),
            };
            self.tell(position.here, Some(setback))?;
        }
        Ok(())
    }
}

impl<const W: usize> Visitor<W> for Tracer<'_, '_, W> {
    type Mark = ();

    #[inline(never)]
    fn enter(&mut self, position: &Position<W>) -> Result<()> {
        let kept = self.tree.moves(position, self.ends);
        // A position without any move is a dead end, and has one reason for them all.
        let is_dead_end = kept.is_empty();
        let legal = if is_dead_end { kept } else { self.tree.rules.legal_moves::<false>(position) };
        self.stay_on(position, legal & !kept)
    }

    fn tour(&mut self, path: &[u32]) -> Result<()> {
        self.has_tour = self.ends.contains(path[path.len() - 1]) && (self.tracing.accepts)(path);
        if self.has_tour { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn recall(&mut self, _: MemoKey<W>, _: usize, _: &mut [u32]) -> Result<bool> {
        Ok(false)
    }

    fn mark(&self) {}

    fn remember(&mut self, _: MemoKey<W>, _: usize, (): ()) {}

    fn pause(&mut self) -> Result<()> {
        self.job.check()
    }

    fn pick(&self, from: &Position<W>, moves: Set<W>) -> u32 {
        moves.iter().min_by_key(|&to| self.rank(from, to)).expect("there is a move")
    }
}
