//! Plans and drives the frontier engine for a count.

use num_bigint::BigInt;

use super::cases;
use super::partial::{Partial, Remainder};
use super::recorder::Recorder;
use super::shared::{SharedSweep, TrunkKey};
use super::sweeps::Sweeps;
use super::terms::{self, Counted, Term};
use crate::base::error::{Result, invalid};
use crate::base::group::Permutation;
use crate::engines::frontier::{FrontierCount, FrontierPlan, Offshoot};
use crate::engines::search::SymmetricWalk;
use crate::model::problem::Problem;
use crate::run::{Estimate, Job};

/// The terms that are left of one problem.
pub(super) struct FrontierTerms<'a> {
    pub sweep: Option<&'a SharedSweep>,
    terms: Vec<PlannedTerm>,
}

struct PlannedTerm {
    index: usize,
    factor: BigInt,
    method: TermMethod,
    seconds: f64,
}

enum TermMethod {
    Alone(Box<FrontierCount>),
    InRange(TrunkKey, Box<Offshoot>),
    BySearch(Vec<Permutation>),
}

impl<'a> FrontierTerms<'a> {
    /// `first_order` is for the first term, if one was found already.
    pub fn new(
        job: &Job,
        problem: &Problem,
        state: &Partial,
        mut first_order: Option<FrontierPlan>,
        sweep: Option<&'a SharedSweep>,
        sweeps: Sweeps,
    ) -> Result<(Self, Estimate)> {
        let mut pending = match &state.remainder {
            Some(Remainder::Frontier(pending)) => Some(pending),
            Some(_) => invalid!("the saved work is not the frontier engine's"),
            None => None,
        };
        let first_term = state.next.map_or(0, |(_, term)| term);
        let mut terms = Vec::new();
        let mut estimates = Vec::new();
        let all_terms =
            if state.by_cases { cases::terms(job, problem)? } else { terms::of(problem) };
        for (index, Term { counted, factor }) in all_terms.into_iter().enumerate().skip(first_term)
        {
            let pending = pending.take();
            let (model, order) = match counted {
                Counted::Model(model) => (model, first_order.take()),
                Counted::Planned(plan) => (plan.model.clone(), Some(plan)),
                Counted::BySearch(group) => {
                    terms.push(PlannedTerm {
                        index,
                        factor,
                        method: TermMethod::BySearch(group),
                        seconds: 0.0,
                    });
                    continue;
                }
            };
            let mut subject = model.subject();
            let offshoot =
                sweep.map(|sweep| sweep.offshoot(job, &state.query, &model)).transpose()?;
            let (method, estimate) = if let Some((key, offshoot, estimate)) = offshoot.flatten() {
                (TermMethod::InRange(key, Box::new(offshoot)), estimate)
            } else {
                let mut count = match (pending, order) {
                    (Some(pending), _) => FrontierCount::rest_of(model, state.shard, pending)?,
                    (None, Some(order)) => FrontierCount::refined(order, state.shard)?,
                    (None, None) => {
                        let plan = sweeps.plan(job, problem, model, f64::INFINITY)?;
                        FrontierCount::refined(
                            plan.expect("no search for an order takes for ever"),
                            state.shard,
                        )?
                    }
                };
                if sweeps.is_in_other_order && pending.is_none() {
                    count = count.in_other_order()?;
                }
                subject = count.subject();

                let estimate = count.estimate(job, terms.is_empty())?;
                (TermMethod::Alone(Box::new(count)), estimate)
            };
            terms.push(PlannedTerm { index, factor, method, seconds: estimate.seconds });
            estimates.push(Estimate { subject: subject.to_owned(), ..estimate });
        }
        Ok((Self { sweep, terms }, Estimate::of_terms(estimates)))
    }

    pub fn run(
        self,
        job: &Job,
        problem: &Problem,
        class: usize,
        recorder: &mut Recorder,
    ) -> Result<()> {
        let in_all = self.terms.iter().map(|term| term.seconds).sum::<f64>().max(f64::MIN_POSITIVE);
        let mut done = 0.0;
        for PlannedTerm { index, factor, method, seconds } in self.terms {
            let share = done..done + seconds / in_all;
            done = share.end;
            let found = job.within(share, || match (method, self.sweep) {
                (TermMethod::Alone(count), _) => {
                    recorder.run(job, *count, |_| (class, &factor)).map(|()| BigInt::ZERO)
                }
                (TermMethod::InRange(key, offshoot), Some(sweep)) => {
                    sweep.count(job, key, &offshoot).map(BigInt::from)
                }
                (TermMethod::BySearch(group), _) if recorder.partial.shard.index() == 0 => {
                    SymmetricWalk::tours(job, problem, &group).map(|tours| tours.len().into())
                }
                _ => Ok(BigInt::ZERO),
            })?;
            recorder.add(class, found * factor);
            recorder.move_on(Some((class, index + 1)));
        }
        Ok(())
    }
}
