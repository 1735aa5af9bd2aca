//! Search by batches. A *batch* is some subtrees that follow each other in list order, which are searched together,
//! level by level, so that equal positions are met only once and many are pruned at a time.
//!
//! | file | job |
//! | --- | --- |
//! | `feed` | cuts the tree into batches that fit |
//! | `forward` | takes a batch down to the last move, which is all that a count needs |
//! | `backward`, `steps`, `arcs` | for a list, goes back up and keeps only what leads to a tour |
//! | `rows`, `spelling` | read the list off that |
//! | `layout`, `sets`, `pruning`, `children` | the moves from a register of positions |
//! | `positions` | merges equal positions |
//! | `crew`, `pages` | share the work and the memory among the threads |

mod arcs;
mod backward;
mod children;
mod crew;
mod feed;
mod forward;
mod layout;
mod pages;
mod positions;
mod pruning;
mod rows;
mod sets;
mod spelling;
mod steps;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use crew::Crew;
use feed::Feed;
use forward::Forward;
use layout::{Layout, Placement};
use pages::{Abandoned, Arena, PagePool};
use rows::Opening;
pub(crate) use rows::{RowReader, TourGraph};
pub(crate) use spelling::Spelling;
use steps::Place;

use super::{Lookahead, Purpose, SearchPlan};
use crate::base::error::{Error, Result};
use crate::base::lanes::Instructions;
use crate::model::problem::Problem;
use crate::run::memory::Claim;
use crate::run::{Job, TourRange, pace};

/// More would merge more, but a batch of this size already takes about a second.
const MOST_BYTES: usize = 620 << 20;
/// With less, so few positions would merge that the plain kernel is as good.
const FEWEST_BYTES: usize = 3 << 20;
/// What a thread needs beside the pages, for the bucket that it works on.
const BYTES_PER_THREAD: usize = 1 << 20;
/// The prefixes of a batch may take this part of the memory.
const PARTS_FOR_PREFIXES: usize = 16;
/// The share of the pages that a batch should fill. Sizes are guesses, and one that is too large is lost work.
/// A list does with less, since its arcs are read at random.
const FILL_OF_COUNT: f64 = 0.45;
const FILL_OF_LIST: f64 = 0.35;
/// A batch is at most so many times as large as the one before.
const MOST_GROWTH: f64 = 16.0;
/// About how many nodes of a tree there are to a byte of its batch.
const COUNTED_NODES_PER_BYTE: f64 = 40.0;
const LISTED_NODES_PER_BYTE: f64 = 3.0;

pub(crate) struct BatchSearch<'a> {
    job: &'a Job<'a>,
    plan: &'a SearchPlan,
    layout: Box<dyn Forward>,
    instructions: Instructions,
    threads: usize,
    /// For pages.
    bytes: usize,
    most_subtrees: usize,
    _claim: Claim,
}

impl<'a> BatchSearch<'a> {
    /// `None` if the plain kernel is better: the moves have too many directions, or there is too little memory.
    pub fn new(job: &'a Job, plan: &'a SearchPlan, problem: &Problem) -> Option<Self> {
        let problem = &*super::as_searched(problem, plan.purpose);
        let has_required_moves = problem.required.iter().all(|&(a, b)| problem.graph.joins(a, b));
        if plan.is_symmetric() || !has_required_moves {
            return None;
        }
        let placement = Placement::of(problem)?;
        let claim = job.memory.grant(MOST_BYTES + job.threads() * BYTES_PER_THREAD, 2);
        if claim.bytes() < FEWEST_BYTES {
            return None;
        }
        let threads = job.threads().min(claim.bytes() / 4 / BYTES_PER_THREAD).max(1);
        let roots = plan.search().roots();
        let layout: Box<dyn Forward> = match placement.words() {
            1 => Box::new(Layout::<1>::new(problem, placement, roots)),
            2 => Box::new(Layout::<2>::new(problem, placement, roots)),
            4 => Box::new(Layout::<4>::new(problem, placement, roots)),
            _ => Box::new(Layout::<8>::new(problem, placement, roots)),
        };
        let bytes = MOST_BYTES.min(claim.bytes() - threads * BYTES_PER_THREAD);
        let for_prefixes = bytes / PARTS_FOR_PREFIXES;
        // A list holds each prefix twice.
        let bytes_per_prefix = 2 * size_of::<u32>() * problem.len() + size_of::<Opening>();
        let most_subtrees = (for_prefixes / bytes_per_prefix).min(Place::MOST_POSITIONS);
        let bytes = bytes - for_prefixes;
        let instructions = Instructions::best();
        Some(Self { job, plan, layout, instructions, threads, bytes, most_subtrees, _claim: claim })
    }

    /// Guesses the time on one core, and the memory, for a share of the tree.
    pub fn seconds_and_bytes(&self, share: f64) -> (f64, f64) {
        let nodes_per_byte = match self.plan.purpose {
            Purpose::Count => COUNTED_NODES_PER_BYTE,
            Purpose::List => LISTED_NODES_PER_BYTE,
        };
        let bytes = self.plan.estimate.nodes() * share / nodes_per_byte;
        (self.plan.seconds() * share / pace::SPEED_UP_OF_BATCHES, bytes.min(self.bytes as f64))
    }

    /// Gives `take` the weighted tours of each batch of `range`, with the range that is left. A count that
    /// `is_saved` begins with small batches, so that even a short run gets somewhere. Returns the positions that it made.
    pub fn count(
        &self,
        range: &TourRange,
        is_saved: bool,
        mut take: impl FnMut(u128, TourRange),
    ) -> Result<u64> {
        let mut made = 0;
        let batches = self.plan.estimate.nodes() / (COUNTED_NODES_PER_BYTE * self.bytes as f64);
        let size = if is_saved { feed::SMALL } else { self.size_for(batches) };
        let mut feed = Feed::new(self, range.clone(), None, size);
        let mut arena = Arena::new(self.bytes);
        while let prefixes @ [.., last] = &feed.next_batch()?[..] {
            let outcome = self.with_crew(arena.words(), |crew| {
                let survey = self.layout.survey(crew, Purpose::Count, prefixes)?;
                let fill = survey.peak_words as f64 / crew.usable_words() as f64;
                Ok((survey.tours, survey.positions, fill))
            });
            let Ok((tours, positions, fill)) = outcome else {
                self.retreat(&mut feed)?;
                continue;
            };
            feed.advance(last, (FILL_OF_COUNT / fill).min(MOST_GROWTH));
            made += positions;
            take(tours, feed.range.clone());
        }
        Ok(made)
    }

    /// Gives `take` the tours of each batch of `range`, with the range that is left after them. It answers
    /// how many more are wanted.
    pub fn list(
        &self,
        range: &TourRange,
        lookahead: &dyn Lookahead,
        spelling: &Spelling,
        mut take: impl FnMut(&TourGraph, TourRange) -> Result<ControlFlow<(), u64>>,
    ) -> Result<()> {
        let lookahead = self.plan.is_watched().then_some(lookahead);
        let mut feed = Feed::new(self, range.clone(), lookahead, feed::SMALL);
        let mut arena = Arena::new(self.bytes);
        while let prefixes @ [.., last] = &feed.next_batch()?[..] {
            let Ok((graph, fill)) = self.graph_of(prefixes, spelling, arena.words()) else {
                self.retreat(&mut feed)?;
                continue;
            };
            let left = TourRange { from: TourRange::after(last), to: range.to.clone() };
            let ControlFlow::Continue(wanted) = take(&graph, left)? else { break };
            let to_fill = (FILL_OF_LIST / fill).min(MOST_GROWTH);
            let growth = match graph.tours {
                // The list may be lost in a vast subtree, and only small batches let the lookahead see that soon.
                0 if lookahead.is_some() => feed.growth_to(feed::SMALL),
                0 => to_fill,
                tours => to_fill.min(growth_for_rows(wanted as f64 / f64::from(tours))),
            };
            feed.advance(last, growth);
        }
        Ok(())
    }

    /// Also returns the share of the memory, or of the most tours, that it took.
    fn graph_of<'g>(
        &self,
        prefixes: &[Vec<u32>],
        spelling: &'g Spelling,
        words: &'g mut [u64],
    ) -> Result<(TourGraph<'g>, f64), Abandoned> {
        let (endings, fill) = self.with_crew(words, |crew| {
            let survey = self.layout.survey(crew, Purpose::List, prefixes)?;
            let endings = backward::join(crew, survey.levels, prefixes.len(), &spelling.names)?;
            let peak_words = survey.peak_words.max(endings.peak_words);
            Ok((endings, peak_words as f64 / crew.usable_words() as f64))
        })?;
        let arcs = words.as_chunks().0.as_chunks().0;
        let mut graph = TourGraph { spelling, openings: Vec::new(), arcs, tours: 0 };
        for (prefix, arc) in prefixes.iter().zip(endings.of_prefixes) {
            if arc.tours() > 0 {
                let tours_before = graph.tours;
                graph.openings.push(Opening { prefix: prefix.clone(), arc, tours_before });
                graph.tours = graph.tours.saturating_add(arc.tours());
            }
        }
        if graph.tours == u32::MAX {
            return Err(Abandoned);
        }
        let fill = fill.max(f64::from(graph.tours) / f64::from(u32::MAX));
        Ok((graph, fill))
    }

    fn with_crew<T: Send>(
        &self,
        words: &mut [u64],
        work: impl FnOnce(&Crew) -> Result<T, Abandoned> + Send,
    ) -> Result<T, Abandoned> {
        let &Self { job, threads, instructions, .. } = self;
        let (words, pool) = (words.len(), &PagePool::new(words));
        job.pool.install(|| work(&Crew { job, threads, instructions, pool, words }))
    }

    /// The size at which the whole tree makes about so many batches.
    fn size_for(&self, batches: f64) -> f64 {
        let subtrees = if batches <= 1.0 { 0.0 } else { feed::SUBTREES_PER_BATCH * batches };
        feed::size_at(self.plan.estimate.slack_for(subtrees))
    }

    fn retreat(&self, feed: &mut Feed) -> Result<()> {
        self.job.check()?;
        if feed.retreat() {
            Ok(())
        } else {
            Err(Error::OutOfReach("there is too little memory to search one subtree".to_owned()))
        }
    }
}

/// The factor in size that should give somewhat less than so many times the rows. Rows grow faster than the
/// guessed size does, and any beyond a limit are lost work.
fn growth_for_rows(factor: f64) -> f64 {
    let three_quarter_power = factor.sqrt() * factor.sqrt().sqrt();
    (0.8 * three_quarter_power).max(0.25)
}
