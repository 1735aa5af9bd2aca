//! Plans and drives the search engine for a count.

use std::ops::ControlFlow;

use super::choose::search_plan;
use super::partial::{Partial, Remainder};
use super::recorder::Recorder;
use crate::base::error::{Result, invalid};
use crate::engines::search::{BatchSearch, SearchPlan, Sink, Subtotal, SubtreeCounter, in_groups};
use crate::model::problem::Problem;
use crate::model::query::{Equivalence, Numbering};
use crate::run::TourRange;
use crate::run::{Estimate, Job};

pub(super) struct SearchCount {
    plan: SearchPlan,
    /// The shard's part of the tree, and what is left of that.
    whole: TourRange,
    range: TourRange,
}

/// Whether each tour must be seen, so that no counts can be remembered.
fn is_listed(problem: &Problem) -> bool {
    problem.equivalence == Equivalence::Distinct || problem.wanted_symmetries.is_some()
}

impl SearchCount {
    pub fn new(job: &Job, problem: &Problem, state: &Partial) -> Result<(Self, Estimate)> {
        let mut plan = search_plan(problem)?;
        let whole = plan.refine(state.shard);
        let range = match &state.remainder {
            Some(Remainder::Search(range)) => range.clone(),
            Some(_) => invalid!("the saved work is not the search engine's"),
            None => whole.clone(),
        };
        let [share, share_left] = [&whole, &range].map(|range| plan.estimate.share_of(range));
        let (seconds, bytes) = if is_listed(problem) {
            (plan.seconds() * share_left, 0.0)
        } else {
            let memo = plan.memo(job, share);
            let (slowing, memo_bytes) = (plan.slowing(&memo, share), memo.bytes() as f64);
            drop(memo);
            let (seconds, bytes) = match BatchSearch::new(job, &plan, problem) {
                Some(batches) => batches.seconds_and_bytes(share_left),
                None => (plan.seconds() * share_left, memo_bytes),
            };
            (seconds * slowing, bytes)
        };
        // Shards merge no positions with each other. Sixteen take over twice the whole count together.
        let seconds = seconds * (state.shard.count() as f64).cbrt();
        Ok((Self { plan, whole, range }, Estimate::new("search", job.wall_seconds(seconds), bytes)))
    }

    /// Records the directed tours of `problem`, or those that come first in their class if it is for
    /// distinct tours.
    pub fn run(
        &self,
        job: &Job,
        problem: &Problem,
        class: usize,
        recorder: &mut Recorder,
    ) -> Result<()> {
        let Self { plan, whole, range } = self;
        if recorder.partial.remainder.is_none() {
            recorder.add_cut(plan.estimate.fingerprint(recorder.partial.shard), whole.tile());
            recorder.leave(Remainder::Search(whole.clone()));
        }
        job.begin("searching");
        let halves = problem.equivalence == Equivalence::Undirected;
        let mut found_so_far =
            recorder.partial.sums.last().and_then(|sum| u128::try_from(&sum.0).ok()).unwrap_or(0);
        let numbering = (problem.equivalence == Equivalence::Distinct)
            .then(|| Numbering::new(recorder.partial.query()));
        let may_be_resumed = recorder.is_saved() || job.time_left().is_some();
        let mut record = |found: u128, left| {
            found_so_far += found;
            job.report_tours((found_so_far >> u8::from(halves)) as f64);
            recorder.add(class, found.into());
            recorder.leave(Remainder::Search(left));
            recorder.save_unless_just_saved();
        };
        let batches = (!is_listed(problem)).then(|| BatchSearch::new(job, plan, problem)).flatten();
        let Some(batches) = batches else {
            return self.count_by_units(job, problem, numbering.as_ref(), &mut record);
        };
        batches.count(range, may_be_resumed, |found, left| {
            job.report(plan.estimate.share_done(whole, &left.from));
            record(found, left);
        })?;
        Ok(())
    }

    /// With the plain kernel.
    fn count_by_units(
        &self,
        job: &Job,
        problem: &Problem,
        numbering: Option<&Numbering>,
        record: &mut dyn FnMut(u128, TourRange),
    ) -> Result<()> {
        let Self { plan, whole, range } = self;
        let subtree_counts =
            (!is_listed(problem)).then(|| plan.subtree_counts(job, plan.estimate.share_of(whole)));
        let subtree_counter = || -> SubtreeCounter {
            if let Some(subtree_counts) = &subtree_counts {
                return subtree_counts.worker(job);
            }
            let mut lister = plan.lister(job, None);
            Box::new(move |prefixes| {
                let mut sink = Canonical { job, numbering, found: 0 };
                let nodes = prefixes.iter().map(|prefix| lister.list(prefix, &mut sink));
                Ok(Subtotal { nodes: nodes.sum::<Result<_>>()?, tours: sink.found })
            })
        };
        let mut gauge = plan.estimate.gauge(whole);
        let unit_share = plan.unit_share(job, range);
        let per_turn = if is_listed(problem) { 1 } else { plan.units_per_turn(job, range) };
        let turns = in_groups(plan.units(job, range.clone()), per_turn);
        job.search(
            range,
            turns.map(|turn| turn.map(|units| units.concat())),
            || {
                let mut count = subtree_counter();
                move |prefixes, _| Ok(count(prefixes)?.tours)
            },
            |place, _| gauge(place, per_turn as f64 * unit_share(place)),
            |found, left| {
                record(found, left);
                ControlFlow::Continue(())
            },
        )
    }
}

/// Counts the tours that come first in their class.
struct Canonical<'a> {
    job: &'a Job<'a>,
    numbering: Option<&'a Numbering>,
    found: u128,
}

impl Sink for Canonical<'_> {
    fn tour(&mut self, vertices: &[u32]) -> Result<()> {
        self.found +=
            u128::from(self.numbering.is_none_or(|numbering| numbering.is_canonical(vertices)));
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.job.check()
    }
}
