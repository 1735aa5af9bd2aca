//! The frontier engine's turn to find a tour.

use super::{Finds, Status};
use crate::base::error::Result;
use crate::engines::frontier::{Failure, FrontierPlan, Model, OrderTuning, SignatureGraph};
use crate::model::problem::Problem;
use crate::run::Job;

/// Signatures that are found in a moment, and in about a minute.
pub(super) const FEW_SIGNATURES: f64 = 1e6;
pub(super) const MANY_SIGNATURES: f64 = 3e8;

/// Among all the tours of a problem without scattered clues.
pub(super) fn search(
    job: &Job,
    problem: &Problem,
    most_signatures: f64,
    finds: &mut Finds,
) -> Result<Status> {
    if problem.is_puzzle() {
        return Ok(Status::Open);
    }
    // A tour's images are tours too, and may be the second one.
    let model = Model::around_clues(problem).without_symmetries();
    let is_cycle = model.ends.is_none();
    descend(job, problem, model, is_cycle, most_signatures, finds)
}

/// Among the tours of a model, if it has few enough signatures.
pub(super) fn descend(
    job: &Job,
    problem: &Problem,
    model: Model,
    is_cycle: bool,
    most_signatures: f64,
    finds: &mut Finds,
) -> Result<Status> {
    // Finding one tour takes far less time than a count, so it is worth less of a search for an order.
    let tuning = OrderTuning { share_of_effort: 0.01, ..OrderTuning::COUNTING };
    let outcome = FrontierPlan::new(job, model, &tuning).and_then(|plan| {
        if plan.guess(&tuning).signatures > most_signatures {
            return Ok(Status::Open);
        }
        let ample = plan.ample_memory();
        SignatureGraph::new(job, plan, ample)
            .descend(|path| finds.offer_both_ways(problem, path, is_cycle))?;
        Ok(Status::Settled)
    });
    match outcome {
        Err(Failure::TooWide { .. }) => Ok(Status::Open),
        Err(Failure::OutOfMemory { needed, .. }) => {
            job.do_without("the frontier engine", needed).map(|()| Status::Open)
        }
        outcome => Ok(outcome?),
    }
}
