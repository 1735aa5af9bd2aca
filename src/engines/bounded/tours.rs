//! Turns routes into the tours that a query selects, and lists them in order.

use std::ops::ControlFlow;

use super::routes::Routes;
use super::store::PassResult;
use super::sweep::{BoundedSweep, forms, turn_into_form};
use crate::base::error::Result;
use crate::model::measure::tally::Question;
use crate::model::query::{Closure, Numbering, is_symmetric};
use crate::run::Job;
use crate::run::TourRange;

/// So many routes are put in list order by sorting them.
const MOST_SORTED: u128 = 1 << 14;

/// One thread's means of finding the tours of a set of edges.
#[derive(Clone)]
pub(super) struct Selector<'a> {
    question: &'a Question<'a>,
    sweep: &'a BoundedSweep,
    numbering: Numbering,
    traced: Vec<u32>,
    tour: Vec<u32>,
}

impl<'a> Selector<'a> {
    pub fn new(question: &'a Question, sweep: &'a BoundedSweep) -> Self {
        let numbering = Numbering::new(question.query);
        let tour = vec![0; question.problem.len()];
        Self { question, sweep, numbering, traced: tour.clone(), tour }
    }

    pub fn each_tour(&mut self, edges: &[u32], mut visit: impl FnMut(&[u32])) {
        let problem = self.question.problem;
        self.sweep.layout.trace(edges, &mut self.traced);
        let has = |image: &Vec<u32>| {
            is_symmetric(&self.traced, problem.closure == Closure::Closed, image)
        };
        if problem.wanted_symmetries.as_ref().is_some_and(|wanted| !wanted.iter().any(has)) {
            return;
        }
        for form in 0..forms(problem) {
            self.tour.copy_from_slice(&self.traced);
            if turn_into_form(problem, form, &mut self.tour)
                && self.numbering.is_canonical(&self.tour)
            {
                visit(&self.tour);
            }
        }
    }
}

pub(crate) type Visit<'a> = dyn FnMut(&[u32]) -> Result<ControlFlow<()>> + 'a;

impl Routes {
    /// Sets `tour` to the vertices of a route, in no particular form.
    pub fn trace(&self, sweep: &BoundedSweep, rank: u128, tour: &mut [u32]) {
        let mut edges = Vec::new();
        self.unrank(&sweep.layout, rank, &mut edges);
        sweep.layout.trace(&edges, tour);
    }

    /// Shows `visit` the tours of a range, in list order and many at a time.
    pub fn list(
        &self,
        job: &Job,
        question: &Question,
        sweep: &BoundedSweep,
        range: &TourRange,
        visit: &mut Visit,
    ) -> Result<()> {
        let mut lister = RouteLister {
            job,
            selector: Selector::new(question, sweep),
            range,
            prefix: Vec::new(),
        };
        lister.list(self, visit).map(drop).map_err(|stop| stop.into_error(job))
    }
}

/// Goes down the tree of prefixes with the routes that fit each, until they are few enough to sort.
struct RouteLister<'a> {
    job: &'a Job<'a>,
    selector: Selector<'a>,
    range: &'a TourRange,
    prefix: Vec<u32>,
}

impl RouteLister<'_> {
    fn list(&mut self, routes: &Routes, visit: &mut Visit) -> PassResult<ControlFlow<()>> {
        self.job.check()?;
        let problem = self.selector.question.problem;
        let layout = &self.selector.sweep.layout;
        if routes.count() <= MOST_SORTED {
            return Ok(visit(&self.sorted(routes))?);
        }
        let first_of_cycles = (self.prefix.is_empty() && problem.is_cyclic()).then_some(0);
        let pinned = problem.pinned_at(self.prefix.len()).or(first_of_cycles);
        for next in problem.graph.vertices() {
            let is_free =
                !self.prefix.contains(&next) && problem.pins.iter().all(|pin| pin.vertex != next);
            let before_first = if layout.has_phantom { None } else { problem.end() };
            let before = self.prefix.last().copied().or(before_first);
            let edge = layout.edge_of_move(before, next);
            let needs_edge = before.is_some() || layout.has_phantom;
            if pinned.map_or(!is_free, |pinned| pinned != next) || needs_edge && edge.is_none() {
                continue;
            }
            self.prefix.push(next);
            if self.range.meets(&self.prefix)
                && self
                    .list(&routes.with_edges(self.job, layout, edge.as_slice())?, visit)?
                    .is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
            self.prefix.pop();
        }
        Ok(ControlFlow::Continue(()))
    }

    fn sorted(&mut self, routes: &Routes) -> Vec<u32> {
        let mut tours = Vec::new();
        let mut edges = Vec::new();
        for rank in 0..routes.count() {
            routes.unrank(&self.selector.sweep.layout, rank, &mut edges);
            self.selector.each_tour(&edges, |tour| {
                if tour.starts_with(&self.prefix) && self.range.holds(tour) {
                    tours.push(tour.to_vec());
                }
            });
        }
        tours.sort_unstable();
        tours.concat()
    }
}
