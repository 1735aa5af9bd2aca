//! Drives the frontier engine for a count.

use num_bigint::BigInt;

use super::partial::Remainder;
use super::recorder::Recorder;
use crate::error::{Result, invalid};
use crate::frontier::{Event, FrontierPlan, Model, OrderTuning};
use crate::problem::Problem;
use crate::query::Closure;
use crate::run::Job;

/// Records the directed tours of `problem`, which are a sum of terms, from the recorder's next
/// term on. `first_plan` is a plan for the first term, if one was made already.
pub(super) fn count(
    job: &Job,
    problem: &Problem,
    mut first_plan: Option<FrontierPlan>,
    recorder: &mut Recorder,
) -> Result<()> {
    let mut terms = vec![(Model::of(problem), BigInt::from(1))];
    // Without a pinned end, open tours are all tours less every numbering of the cycles.
    if problem.closure == Closure::Open && problem.pins.is_empty() && problem.len() >= 3 {
        terms.push((Model::cycles(problem), -BigInt::from(problem.len())));
    }
    let shares = if terms.len() == 1 { [0.0, 1.0, 1.0] } else { [0.0, 0.9, 1.0] };
    let Some((group, first_term)) = recorder.partial.next else { return Ok(()) };
    for (term, (model, factor)) in terms.into_iter().enumerate().skip(first_term) {
        let factor = factor * (1 + u8::from(model.is_reversible));
        job.within(shares[term]..shares[term + 1], || {
            count_term(job, model, first_plan.take(), &factor, recorder)
        })?;
        (recorder.partial.next, recorder.partial.remainder) = (Some((group, term + 1)), None);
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
    let (plan, resumed) = match (recorder.partial.remainder.clone(), plan) {
        (Some(Remainder::Frontier(pending)), _) => {
            (FrontierPlan::with_order(model, pending.order.clone())?, Some(pending))
        }
        (Some(Remainder::Search(_)), _) => invalid!("the saved work is not the frontier engine's"),
        (None, Some(plan)) => (plan, None),
        (None, None) => (FrontierPlan::new(job, model, &OrderTuning::COUNTING)?, None),
    };
    let mut cut = None;
    plan.count(job, recorder.partial.shard, resumed, recorder.is_saved(), |event| match event {
        Event::Cut { fingerprint, tile } => cut = Some((fingerprint, tile)),
        Event::Counted { found, pending } => {
            // The cut is saved along with the first remainder, so a restart cannot add it twice.
            cut.take()
                .into_iter()
                .for_each(|(fingerprint, tile)| recorder.add_cut(fingerprint, tile));
            recorder.add(BigInt::from(found) * factor, Remainder::Frontier(pending));
            recorder.save();
        }
    })?;
    cut.into_iter().for_each(|(fingerprint, tile)| recorder.add_cut(fingerprint, tile));
    Ok(())
}
