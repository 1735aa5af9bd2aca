//! Drives the search engine for a count.

use std::ops::ControlFlow;

use num_bigint::BigInt;

use super::choose::search_plan;
use super::partial::Remainder;
use super::recorder::Recorder;
use crate::error::{Result, invalid};
use crate::problem::Problem;
use crate::query::{Equivalence, Numbering};
use crate::run::Job;
use crate::search::{Sink, Subtotal, SubtreeCounter, TourRange, in_groups};

/// Records the directed tours of `problem`, or those that come first in their class if it is for
/// distinct tours.
pub(super) fn count(job: &Job, problem: &Problem, recorder: &mut Recorder) -> Result<()> {
    let mut plan = search_plan(problem)?;
    let whole = plan.refine(recorder.partial.shard);
    let range = match recorder.partial.remainder.clone() {
        Some(Remainder::Search(range)) => range,
        Some(Remainder::Frontier(_)) => invalid!("the saved work is not the search engine's"),
        None => {
            recorder.add_cut(plan.estimate.fingerprint(recorder.partial.shard), whole.tile());
            recorder.add(BigInt::ZERO, Remainder::Search(whole.clone()));
            whole.clone()
        }
    };
    job.forecast(plan.seconds() * plan.estimate.share_of(&range), None);
    job.begin("searching");

    let numbering = (problem.equivalence == Equivalence::Distinct)
        .then(|| Numbering::new(recorder.partial.query()));
    let is_listed = numbering.is_some() || problem.wanted_symmetries.is_some();
    let subtree_counts =
        (!is_listed).then(|| plan.subtree_counts(job, plan.estimate.share_of(&whole)));
    let subtree_counter = || -> SubtreeCounter {
        if let Some(subtree_counts) = &subtree_counts {
            return subtree_counts.worker(job);
        }
        let (mut lister, numbering) = (plan.lister(job, None), numbering.as_ref());
        Box::new(move |prefixes| {
            let mut sink = Canonical { job, numbering, found: 0 };
            let nodes = prefixes.iter().map(|prefix| lister.list(prefix, &mut sink));
            Ok(Subtotal { nodes: nodes.sum::<Result<_>>()?, tours: sink.found })
        })
    };
    let halves = problem.equivalence == Equivalence::Undirected;
    let mut found_so_far =
        recorder.partial.sums.last().and_then(|sum| u128::try_from(&sum.0).ok()).unwrap_or(0);
    let (mut gauge, unit_share) = (plan.estimate.gauge(&whole), plan.unit_share(job, &range));
    let per_turn = if is_listed { 1 } else { plan.units_per_turn(job, &range) };
    let turns = in_groups(plan.units(job, range.clone()), per_turn);
    job.in_order(
        turns.map(|turn| turn.map(|units| units.concat())),
        || {
            let mut count = subtree_counter();
            move |prefixes: Vec<Vec<u32>>, outbox| {
                let found = count(&prefixes)?.tours;
                outbox.send((found, TourRange::after(&prefixes[prefixes.len() - 1])), 0)
            }
        },
        |(found, from)| {
            found_so_far += found;
            job.report_tours((found_so_far >> u8::from(halves)) as f64);
            job.report(gauge(&from, per_turn as f64 * unit_share(&from)));
            recorder.add(found.into(), Remainder::Search(TourRange { from, to: range.to.clone() }));
            recorder.save_unless_just_saved();
            ControlFlow::Continue(())
        },
    )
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
