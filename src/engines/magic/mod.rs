//! Finds magic tours, by numbering the squares from 1 up and bounding the sum of each line.
//!
//! | file | job |
//! | --- | --- |
//! | `lines` | the rows and columns, and how their visits are spaced |
//! | `classes` | which tour is searched for in place of its images and reverses |
//! | `general` | the rules for any board |
//! | `tuned` | stronger rules for boards of up to 8x8, on many positions at once |
//! | `tree`, `survey` | cut the tree into subtrees, and estimate its size |

mod classes;
mod general;
mod lines;
mod survey;
#[cfg(test)]
mod tests;
mod tree;
mod tuned;

use std::ops::ControlFlow;

use self::classes::Classes;
use self::general::General;
use self::lines::MagicLines;
use self::survey::Survey;
use self::tree::{MagicRules, MagicTree, TreeOf};
use self::tuned::Tuned;
use crate::base::error::{Result, invalid};
use crate::base::fingerprint;
use crate::base::lanes::Instructions;
use crate::model::problem::Problem;
use crate::model::query::{Numbering, Query};
use crate::run::{Estimate, Job, REACH_IN_SECONDS, Shard};
use crate::run::{MAX_SQUARES, TourRange};

/// A subtree should take about this long, and each thread should have so many.
const SECONDS_PER_SUBTREE: f64 = 0.04;
const SUBTREES_PER_THREAD: f64 = 64.0;
/// Subtrees are dealt to the shards at random, so it takes many to make the shards even.
const SUBTREES_PER_SHARD: f64 = 4096.0;
/// Each shard walks past the subtrees of all the others.
const MOST_DEALT: f64 = 4e6;
/// A search for one tour goes through the tree in rounds of about so many moves.
const MOVES_PER_ROUND: f64 = 4e9;
const MOST_ROUNDS: f64 = 256.0;

/// The plan of a search, or of one shard of it.
pub(crate) struct MagicSearch {
    problem: Problem,
    numbering: Numbering,
    lines: MagicLines,
    tree: Box<dyn MagicTree>,
    survey: Survey,
    shard: Shard,
    /// So many first steps of a representative decide its shard.
    shard_depth: usize,
}

impl MagicSearch {
    /// The quickest search, for a problem without an obstacle.
    pub fn new(job: &Job, query: &Query, problem: &Problem, shard: Shard) -> Result<Self> {
        Self::with_classes(job, query, problem, shard, Classes::of)
    }

    /// A slower search, in which a representative stands for no tour of the query but itself.
    pub fn in_list_order(job: &Job, query: &Query, problem: &Problem) -> Result<Self> {
        Self::with_classes(job, query, problem, Shard::WHOLE, Classes::with_one_listed)
    }

    fn with_classes(
        job: &Job,
        query: &Query,
        problem: &Problem,
        shard: Shard,
        classes: fn(&Problem) -> Classes,
    ) -> Result<Self> {
        if problem.len() > MAX_SQUARES {
            invalid!(
                "the search for magic tours takes at most {MAX_SQUARES} squares, and this board has {}",
                problem.len()
            );
        }
        let lines = MagicLines::new(problem);
        let tree = tree_of(problem, &lines, classes(problem), Some(Instructions::best()));
        let survey = tree.survey(job)?;
        let shard_depth = depth_of_deal(&survey, shard);
        let numbering = Numbering::new(query);
        Ok(Self { problem: problem.clone(), numbering, lines, tree, survey, shard, shard_depth })
    }

    /// The same in all the shards of one cut.
    pub fn cut(&self) -> u32 {
        self.shard_depth as u32
    }

    /// The time of one core for what is left from a place in list order.
    pub fn seconds(&self, from: &[u32]) -> f64 {
        let share = (1.0 - self.survey.gauge()(from)) / self.shard.count() as f64;
        share * self.survey.moves() * self.tree.seconds_per_move()
    }

    pub fn is_in_reach(&self) -> bool {
        self.seconds(&[]) < REACH_IN_SECONDS
    }

    pub fn estimate(&self, job: &Job, from: &[u32]) -> Estimate {
        let seconds = job.wall_seconds(self.seconds(from));
        Estimate { margin: 3.0, ..Estimate::new("search", seconds, 0.0) }
    }

    /// The tours of the query that a representative stands for, in list order.
    pub fn tours_for(&self, representative: &[u32]) -> Vec<Vec<u32>> {
        let mut tours = self.tree.classes().members(representative);
        tours.retain(|tour| self.numbering.is_canonical(tour));
        tours
    }

    /// Searches from the start of `range` to the end of list order. After each subtree, `take` gets its
    /// representatives in list order, and the range that is left.
    pub fn run(
        &self,
        job: &Job,
        range: &TourRange,
        take: impl FnMut(Vec<Vec<u32>>, TourRange) -> ControlFlow<()>,
    ) -> Result<()> {
        let from = &range.from;
        job.begin("searching");
        let gauge = self.survey.gauge();
        job.report(gauge(from));
        let is_own = |prefix: &[u32]| {
            let index = self.shard.index() as u128;
            let count = self.shard.count() as u128;
            prefix.len() != self.shard_depth || fingerprint::of_tour(prefix) % count == index
        };
        let prefixes = self.tree.prefixes(job, self.split_depth(job), from, &is_own);
        job.search(
            range,
            prefixes.map(|prefix| Ok(vec![prefix?])),
            || {
                let mut search = self.tree.searcher(job);
                move |unit, _| {
                    let mut found = search(&unit[0])?;
                    found.retain(|path| self.is_wanted(path));
                    found.sort_unstable();
                    Ok(found)
                }
            },
            |place, _| gauge(place),
            take,
        )
    }

    /// The rounds in which to look for one tour. Magic tours crowd into few parts of the tree, and a round
    /// has some of every part, so the first tour comes far sooner than in one pass.
    pub fn rounds(&self) -> usize {
        (self.survey.moves() / MOVES_PER_ROUND).clamp(1.0, MOST_ROUNDS) as usize
    }

    /// Searches the whole tree as so many shards in turn, and gives `take` each tour of the query.
    pub fn run_in_rounds(
        mut self,
        rounds: usize,
        job: &Job,
        mut take: impl FnMut(Vec<u32>) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut flow = ControlFlow::Continue(());
        for round in 0..rounds {
            self.shard = Shard::new(round, rounds)?;
            self.shard_depth = depth_of_deal(&self.survey, self.shard);
            let share = round as f64 / rounds as f64..(round + 1) as f64 / rounds as f64;
            job.within(share, || {
                self.run(job, &TourRange::whole(), |found, _| {
                    let mut tours = found.iter().flat_map(|tour| self.tours_for(tour));
                    flow = tours.try_for_each(&mut take);
                    flow
                })
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn is_wanted(&self, path: &[u32]) -> bool {
        self.lines.add_up(path)
            && self.problem.admits(path)
            && self.tree.classes().is_representative(path)
    }

    /// The steps in a prefix.
    fn split_depth(&self, job: &Job) -> usize {
        let moves = SECONDS_PER_SUBTREE / self.tree.seconds_per_move();
        let subtrees = SUBTREES_PER_THREAD * job.threads() as f64;
        let chosen = self.survey.depth_of_subtrees(moves).max(self.survey.depth_with(subtrees));
        let depth = job.split_depth().map_or(chosen, |moves| moves.saturating_add(1));
        depth.clamp(self.shard_depth, self.problem.len())
    }
}

/// The depth at which subtrees are dealt to the shards.
fn depth_of_deal(survey: &Survey, shard: Shard) -> usize {
    match shard {
        Shard::WHOLE => 0,
        _ => survey.depth_with((SUBTREES_PER_SHARD * shard.count() as f64).min(MOST_DEALT)),
    }
}

/// The tuned rules where they apply, unless there are no `instructions` for them.
fn tree_of(
    problem: &Problem,
    lines: &MagicLines,
    classes: Classes,
    instructions: Option<Instructions>,
) -> Box<dyn MagicTree> {
    fn boxed(
        rules: impl MagicRules + 'static,
        classes: Classes,
        steps: usize,
    ) -> Box<dyn MagicTree> {
        Box::new(TreeOf { rules, classes, steps })
    }
    let centre = classes.centre.clone();
    let steps = problem.len();
    match (instructions, tuned::directions(problem)) {
        (Some(best), Some(..=4)) => {
            boxed(Tuned::<4>::new(problem, lines, centre, best), classes, steps)
        }
        (Some(best), Some(..=8)) => {
            boxed(Tuned::<8>::new(problem, lines, centre, best), classes, steps)
        }
        _ if steps <= 128 && lines.len() <= 32 => {
            boxed(General::<2, 32>::new(problem, lines, centre), classes, steps)
        }
        // The most lines are those of a board with a side of 2.
        _ => {
            let rules = General::<{ MAX_SQUARES / 64 }, { MAX_SQUARES / 2 + 2 }>::new;
            boxed(rules(problem, lines, centre), classes, steps)
        }
    }
}
