//! Runs the engines, entering what they find into a [`Partial`].

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use num_bigint::BigInt;

use super::choose::search_plan;
use super::partial::{Partial, Remainder};
use super::{Engine, Saver};
use crate::error::{Result, invalid};
use crate::frontier::{self, Event, Model};
use crate::problem::Problem;
use crate::query::{Closure, Equivalence, Numbering};
use crate::run::Job;
use crate::search::{Sink, Stretch, Subtotal, SubtreeCounter};

const SHORTEST_GAP_BETWEEN_SAVES: Duration = Duration::from_millis(10);

pub(super) struct Ledger<'a, 's> {
    pub partial: Partial,
    job: &'a Job<'a>,
    saver: Option<&'a mut Saver<'s>>,
    last_save: Instant,
    /// The plan that was made to choose the engine, which serves for the first term.
    first_plan: Option<frontier::Plan>,
}

impl<'a, 's> Ledger<'a, 's> {
    pub fn new(
        job: &'a Job,
        partial: Partial,
        first_plan: Option<frontier::Plan>,
        saver: Option<&'a mut Saver<'s>>,
    ) -> Self {
        Self { partial, job, saver, last_save: Instant::now(), first_plan }
    }

    pub fn save(&mut self) {
        if let Some(saver) = &mut self.saver {
            saver(&self.partial);
            self.last_save = Instant::now();
        }
    }

    /// Adds the directed tours of `problem` to the last sum, from the given term on.
    pub fn count_group(
        &mut self,
        problem: &Problem,
        group: usize,
        first_term: usize,
    ) -> Result<()> {
        if problem.obstacle().is_some() {
            return Ok(());
        }
        if self.partial.engine == Engine::Search || problem.len() == 1 {
            return self.search(problem);
        }
        let mut terms = vec![(Model::of(problem), BigInt::from(1))];
        // Without a pinned end, open tours are all tours less every numbering of the cycles.
        if problem.query.closure == Closure::Open && problem.pins.is_empty() && problem.len() >= 3 {
            terms.push((Model::cycles(problem), -BigInt::from(problem.len())));
        }
        let bounds = if terms.len() == 1 { [0.0, 1.0, 1.0] } else { [0.0, 0.9, 1.0] };
        for (term, (model, factor)) in terms.into_iter().enumerate().skip(first_term) {
            let factor = factor * (1 + u8::from(model.is_reversible));
            self.job.within(bounds[term]..bounds[term + 1], || self.frontier(model, &factor))?;
            (self.partial.next, self.partial.remainder) = (Some((group, term + 1)), None);
        }
        Ok(())
    }

    fn enter(&mut self, found: BigInt, remainder: Remainder) {
        self.partial.sums.last_mut().expect("the group has a sum").0 += found;
        self.partial.remainder = Some(remainder);
    }

    fn enter_cut(&mut self, fingerprint: u64) {
        self.partial.cut = self.partial.cut.rotate_left(7) ^ fingerprint as u32;
    }

    fn frontier(&mut self, model: Model, factor: &BigInt) -> Result<()> {
        let plan = match (self.partial.remainder.clone(), self.first_plan.take()) {
            (Some(Remainder::Frontier(remainder)), _) => frontier::Plan::resume(model, remainder)?,
            (Some(Remainder::Search(_)), _) => {
                invalid!("the saved work is not the frontier engine's")
            }
            (None, Some(plan)) => plan,
            (None, None) => frontier::Plan::patient(self.job, model, 1.0)?,
        };
        let mut cut = None;
        plan.count(self.job, self.partial.shard, self.saver.is_some(), |event| match event {
            Event::Cut { fingerprint } => cut = Some(fingerprint),
            Event::Counted { found, remainder } => {
                // The cut is entered along with the first remainder, so a restart cannot enter it twice.
                cut.take().into_iter().for_each(|fingerprint| self.enter_cut(fingerprint));
                self.enter(BigInt::from(found) * factor, Remainder::Frontier(remainder));
                self.save();
            }
        })?;
        cut.into_iter().for_each(|fingerprint| self.enter_cut(fingerprint));
        Ok(())
    }

    fn search(&mut self, problem: &Problem) -> Result<()> {
        let (job, mut plan) = (self.job, search_plan(problem)?);
        let whole = plan.refine(self.partial.shard);
        let stretch = match self.partial.remainder.clone() {
            Some(Remainder::Search(stretch)) => stretch,
            Some(Remainder::Frontier(_)) => invalid!("the saved work is not the search engine's"),
            None => {
                self.enter_cut(plan.estimate.fingerprint(self.partial.shard));
                self.enter(BigInt::ZERO, Remainder::Search(whole.clone()));
                whole.clone()
            }
        };
        job.forecast(plan.seconds() * plan.estimate.share_of(&stretch), None);
        job.begin("searching");

        let numbering = (problem.query.equivalence == Equivalence::Distinct)
            .then(|| Numbering::new(&problem.query));
        let tally = numbering.is_none().then(|| plan.tally(job, plan.estimate.share_of(&whole)));
        let subtree_counter = || -> SubtreeCounter {
            if let Some(tally) = &tally {
                return tally.worker(job);
            }
            let (mut lister, numbering) = (plan.lister(job, None), numbering.as_ref());
            Box::new(move |prefixes| {
                let mut sink = Canonical { job, numbering, found: 0 };
                let nodes = prefixes.iter().map(|prefix| lister.list(prefix, &mut sink));
                Ok(Subtotal { nodes: nodes.sum::<Result<_>>()?, tours: sink.found })
            })
        };
        let halves = problem.query.equivalence == Equivalence::Undirected;
        let mut found_so_far =
            self.partial.sums.last().and_then(|sum| u128::try_from(&sum.0).ok()).unwrap_or(0);
        let (mut gauge, unit_share) = (plan.estimate.gauge(&whole), plan.unit_share(job, &stretch));
        job.in_order(
            plan.units(job, stretch.clone()),
            || {
                let mut count = subtree_counter();
                move |prefixes: Vec<Vec<u32>>, outbox| {
                    let found = count(&prefixes)?.tours;
                    outbox.send((found, Stretch::after(&prefixes[prefixes.len() - 1])), 0)
                }
            },
            |(found, from)| {
                found_so_far += found;
                job.report_tours((found_so_far >> u8::from(halves)) as f64);
                job.report(gauge(&from, unit_share(&from)));
                self.enter(
                    found.into(),
                    Remainder::Search(Stretch { from, to: stretch.to.clone() }),
                );
                if self.last_save.elapsed() >= SHORTEST_GAP_BETWEEN_SAVES {
                    self.save();
                }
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
