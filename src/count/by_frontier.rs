//! Drives the frontier engine for a count.

use num_bigint::BigInt;

use super::partial::Remainder;
use super::recorder::Recorder;
use super::shared::SharedSweep;
use super::terms::{self, Counted, Term};
use crate::error::{Result, invalid};
use crate::frontier::{CountOptions, Event, Failure, FrontierPlan, Model, OrderTuning};
use crate::problem::Problem;
use crate::run::{Job, Shard};
use crate::search::SymmetricWalk;

/// Records the terms of `problem`, from the recorder's next one on. `first_plan` is a plan for the
/// first term, if one was made already.
pub(super) fn count(
    job: &Job,
    problem: &Problem,
    mut first_plan: Option<FrontierPlan>,
    mut sweep: Option<&mut SharedSweep>,
    recorder: &mut Recorder,
) -> Result<()> {
    let (terms, mut done) = (terms::of(problem), 0.0);
    // For the bar, paths are about ten times the work of cycles, and a fold is far less than either.
    let work = |term: &Term| match &term.counted {
        Counted::Model(Model { fold: None, ends, .. }) => {
            if ends.is_some() {
                900.0
            } else {
                100.0
            }
        }
        _ => 1.0,
    };
    let total: f64 = terms.iter().map(work).sum();
    let Some((class, first_term)) = recorder.partial.next else { return Ok(()) };
    for (index, term) in terms.into_iter().enumerate() {
        let share = done..done + work(&term) / total;
        done = share.end;
        if index < first_term {
            continue;
        }
        let (partial, plan) = (&recorder.partial, first_plan.take());
        let found = match (
            term.counted,
            sweep
                .as_deref_mut()
                .filter(|_| partial.shard == Shard::WHOLE && partial.remainder.is_none()),
        ) {
            (Counted::BySearch(group), _) if partial.shard.index() == 0 => {
                SymmetricWalk::tours(job, problem, &group)?.len().into()
            }
            (Counted::BySearch(_), _) => BigInt::ZERO,
            (Counted::Model(model), sweep) => match sweep
                .map(|sweep| sweep.count(job, &partial.query, &model))
                .transpose()?
                .flatten()
            {
                Some(found) => found.into(),
                None => job
                    .within(share, || count_term(job, model, plan, &term.factor, recorder))
                    .map(|()| BigInt::ZERO)?,
            },
        };
        recorder.finish_term(found * term.factor, (class, index + 1));
    }
    Ok(())
}

fn count_term(
    job: &Job,
    model: Model,
    plan: Option<FrontierPlan>,
    factor: &BigInt,
    recorder: &mut Recorder,
) -> Result<()> {
    let advised = |failure: Failure| match job.scratch() {
        None => failure.with_scratch_advice(),
        Some(_) => failure.into(),
    };
    let (plan, resumed) = match (recorder.partial.remainder.clone(), plan) {
        (Some(Remainder::Frontier(pending)), _) => (pending.plan(model)?, Some(pending)),
        (Some(Remainder::Search(_)), _) => invalid!("the saved work is not the frontier engine's"),
        (None, plan) => {
            let plan =
                plan.map_or_else(|| FrontierPlan::new(job, model, &OrderTuning::COUNTING), Ok)?;
            (plan.refined(job, recorder.partial.shard).map_err(advised)?, None)
        }
    };
    let (mut cut, options) = (None, CountOptions { is_saved: recorder.is_saved(), packing: None });
    plan.count(job, recorder.partial.shard, resumed, options, |event| match event {
        Event::Cut { fingerprint, tile } => cut = Some((fingerprint, tile)),
        Event::Counted { found, pending } => {
            // The cut is saved along with the first remainder, so a restart cannot add it twice.
            cut.take()
                .into_iter()
                .for_each(|(fingerprint, tile)| recorder.add_cut(fingerprint, tile));
            recorder.add(BigInt::from(found) * factor, Remainder::Frontier(pending));
            recorder.save();
        }
    })
    .map_err(advised)?;
    cut.into_iter().for_each(|(fingerprint, tile)| recorder.add_cut(fingerprint, tile));
    Ok(())
}
