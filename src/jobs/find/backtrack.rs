//! The search engine's turn: pruned backtracking in a fixed order of moves.

use std::f64::consts::TAU;

use super::Order;
use super::finds::{Finds, Status};
use crate::base::error::{Error, Result};
use crate::engines::search::{NODES_PER_PAUSE, Purpose, SearchPlan, Sink, Split};
use crate::model::problem::Problem;
use crate::run::Job;
use crate::run::TourRange;

/// Searches until it is settled, or about `nodes` are used up.
pub(crate) fn search(
    job: &Job,
    problem: &Problem,
    order: Order,
    nodes: u64,
    finds: &mut Finds,
) -> Result<Status> {
    job.begin("searching");
    let plan = SearchPlan::new(problem, Purpose::List)?;
    let preferences = (order == Order::Wirth).then(|| round_the_compass(problem));
    let mut lister = plan.lister(job, preferences.as_deref());
    let mut sink = Budgeted { job, problem, finds, nodes_left: nodes };
    for root in plan.search().prefixes(job, TourRange::whole(), Split::Depth(0), None) {
        match lister.list(&root?, &mut sink) {
            Ok(_) => {}
            Err(_) if sink.finds.has_enough() => break,
            Err(_) if sink.nodes_left == 0 => return Ok(Status::Open),
            Err(stop) => return Err(stop),
        }
    }
    Ok(Status::Settled)
}

/// Each vertex's neighbours by the angle of the move, from east through south.
pub(crate) fn round_the_compass(problem: &Problem) -> Vec<Vec<u32>> {
    let position = |vertex: u32| problem.embedding.position(vertex);
    let sorted = |vertex: u32| {
        let angle = |other: u32| {
            let from = position(vertex);
            let to = position(other);
            (to.0 as f64 - from.0 as f64).atan2(to.1 as f64 - from.1 as f64).rem_euclid(TAU)
        };
        let mut neighbours = problem.graph.neighbours(vertex).to_vec();
        neighbours.sort_by(|&a, &b| angle(a).total_cmp(&angle(b)));
        neighbours
    };
    problem.graph.vertices().map(sorted).collect()
}

struct Budgeted<'a> {
    job: &'a Job<'a>,
    problem: &'a Problem,
    finds: &'a mut Finds,
    nodes_left: u64,
}

impl Sink for Budgeted<'_> {
    fn tour(&mut self, vertices: &[u32]) -> Result<()> {
        self.finds.offer(self.problem, vertices).continue_value().ok_or(Error::Cancelled)
    }

    fn pause(&mut self) -> Result<()> {
        self.job.check()?;
        self.nodes_left = self.nodes_left.saturating_sub(NODES_PER_PAUSE);
        if self.nodes_left == 0 { Err(Error::Cancelled) } else { Ok(()) }
    }
}
