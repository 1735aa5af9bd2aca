//! The search engine: backtracking on bitboards, over independent subtrees.
//!
//! A subtree is named by its *prefix*, the vertices that all its tours begin with.

mod batch;
mod counter;
mod estimate;
mod kernel;
mod listeners;
mod lister;
mod memo;
mod plan;
mod rules;
mod split;
mod symmetric;
mod tally;
mod tree;
mod unranker;
mod watch;

use std::borrow::Cow;

pub(crate) use batch::{BatchSearch, RowReader, Spelling, TourGraph};
pub(crate) use estimate::TreeShape;
pub(crate) use kernel::NODES_PER_PAUSE;
pub(crate) use listeners::{Accepts, Effort, Happening, LoneCounter, Setback, Tracing};
pub(crate) use plan::{SearchPlan, in_groups};
pub(crate) use split::{Cutter, Split};
pub(crate) use symmetric::{SymmetricTours, SymmetricWalk};
pub(crate) use tree::Root;
use tree::Tree;
pub(crate) use unranker::SearchUnranker;
pub(crate) use watch::Lookahead;

use crate::base::error::{Result, invalid};
use crate::model::problem::Problem;
use crate::run::memory::Claim;
use crate::run::{Job, MAX_SQUARES, TourRange};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// The weighted tours of the tree add up to the number of directed tours.
    Count,
    /// The tree holds the tours in list order. For distinct tours it holds some others as well.
    List,
}

/// What makes a tree smaller. Only a search that is shown does without these.
#[derive(Clone, Copy)]
pub(crate) struct Shortcuts {
    pub prunes: bool,
    /// Whether a count finds a path from only one of its ends.
    pub reverses_paths: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Subtotal {
    pub tours: u128,
    pub nodes: u64,
}

/// One thread's function from some prefixes to their subtotal.
pub(crate) type SubtreeCounter<'a> = Box<dyn FnMut(&[Vec<u32>]) -> Result<Subtotal> + 'a>;

/// Counts subtrees, on many threads at once.
pub(crate) trait SubtreeCounts: Sync {
    fn worker<'a>(&'a self, job: &'a Job) -> SubtreeCounter<'a>;
}

/// Lists subtrees, on one thread.
pub(crate) trait List {
    /// Returns the number of nodes entered.
    fn list(&mut self, prefix: &[u32], sink: &mut dyn Sink) -> Result<u64>;
}

/// Receives tours. An error from either method ends the search.
pub(crate) trait Sink {
    fn tour(&mut self, vertices: &[u32]) -> Result<()>;

    /// Called about every millisecond.
    fn pause(&mut self) -> Result<()>;
}

/// A tree with the width of its bitboards hidden. Memos of 0 bytes remember nothing.
pub(crate) trait Search: Sync {
    fn estimate(&self, probes: usize) -> TreeShape;

    fn roots(&self) -> Vec<Root<8>>;

    fn moves(&self, prefix: &[u32]) -> Vec<u32>;

    fn prefixes<'a>(
        &'a self,
        job: &'a Job,
        range: TourRange,
        split: Split,
        lookahead: Option<&'a dyn Lookahead>,
    ) -> Box<dyn Cutter + 'a>;

    fn subtree_counts(&self, job: &Job, memo: Claim) -> Box<dyn SubtreeCounts + '_>;

    fn lister<'a>(&'a self, preferences: Option<&'a [Vec<u32>]>, memo: Claim)
    -> Box<dyn List + 'a>;

    /// How many tours each one that begins with `prefix` stands for.
    fn weight(&self, prefix: &[u32]) -> u64;

    fn lone_counter<'a>(
        &'a self,
        job: &'a Job,
        memo_bytes: usize,
        accepts: Accepts<'a>,
    ) -> LoneCounter<'a>;

    /// Searches up to the first tour, and returns whether there is one.
    fn trace(&self, job: &Job, tracing: Tracing) -> Result<bool>;
}

/// One known start is a far smaller tree than every start with one known end, and a count may go either way.
fn as_searched(problem: &Problem, purpose: Purpose) -> Cow<'_, Problem> {
    if purpose == Purpose::Count && problem.start().is_none() && problem.end().is_some() {
        Cow::Owned(problem.reversed())
    } else {
        Cow::Borrowed(problem)
    }
}

fn of(problem: &Problem, purpose: Purpose) -> Result<Box<dyn Search>> {
    let shortcuts = Shortcuts { prunes: true, reverses_paths: true };
    with_shortcuts(&as_searched(problem, purpose), purpose, shortcuts)
}

pub(crate) fn with_shortcuts(
    problem: &Problem,
    purpose: Purpose,
    shortcuts: Shortcuts,
) -> Result<Box<dyn Search>> {
    Ok(match problem.len() {
        0..=64 => Box::new(Tree::<1>::new(problem, purpose, shortcuts)),
        65..=128 => Box::new(Tree::<2>::new(problem, purpose, shortcuts)),
        129..=256 => Box::new(Tree::<4>::new(problem, purpose, shortcuts)),
        257..=MAX_SQUARES => Box::new(Tree::<8>::new(problem, purpose, shortcuts)),
        squares => invalid!(
            "search takes at most {MAX_SQUARES} squares, and this board has {squares}. \
             `solve` finds a tour of any board, and `count` and `sample` reach long, narrow ones"
        ),
    })
}

impl<const W: usize> Search for Tree<W> {
    fn estimate(&self, probes: usize) -> TreeShape {
        TreeShape::new(self, probes)
    }

    fn roots(&self) -> Vec<Root<8>> {
        self.widened_roots()
    }

    fn moves(&self, prefix: &[u32]) -> Vec<u32> {
        let ends = self.root_of(prefix).ends.allowed;
        Tree::moves(self, &self.rules.after(prefix), ends).iter().collect()
    }

    fn prefixes<'a>(
        &'a self,
        job: &'a Job,
        range: TourRange,
        split: Split,
        lookahead: Option<&'a dyn Lookahead>,
    ) -> Box<dyn Cutter + 'a> {
        Box::new(split::Prefixes::new(self, job, range, split, lookahead))
    }

    fn subtree_counts(&self, job: &Job, memo: Claim) -> Box<dyn SubtreeCounts + '_> {
        Box::new(counter::MemoisedCounts::new(self, job, memo))
    }

    fn lister<'a>(
        &'a self,
        preferences: Option<&'a [Vec<u32>]>,
        memo: Claim,
    ) -> Box<dyn List + 'a> {
        Box::new(lister::Lister::new(self, preferences, memo))
    }

    fn weight(&self, prefix: &[u32]) -> u64 {
        self.root_of(prefix).weight
    }

    fn lone_counter<'a>(
        &'a self,
        job: &'a Job,
        memo_bytes: usize,
        accepts: Accepts<'a>,
    ) -> LoneCounter<'a> {
        listeners::lone_counter(self, job, memo_bytes, accepts)
    }

    fn trace(&self, job: &Job, tracing: Tracing) -> Result<bool> {
        listeners::trace(self, job, tracing)
    }
}
