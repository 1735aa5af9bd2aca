//! Makes a tally by visiting and measuring every tour.

use std::ops::ControlFlow;

use crate::base::error::Result;
use crate::engines::magic::MagicSearch;
use crate::engines::search::{Purpose, SearchPlan, Sink};
use crate::model::measure::tally::{Question, Tallier, Tally};
use crate::model::measure::{Bound, Ruler};
use crate::model::query::Numbering;
use crate::run::TourRange;
use crate::run::{Finding, Job};

/// Adds the tours of `range`, which is the rest of `whole`, and shows `save` what is left after each unit.
pub(super) fn add_to(
    tally: &mut Tally,
    job: &Job,
    question: &Question,
    plan: &SearchPlan,
    [whole, range]: [&TourRange; 2],
    mut save: impl FnMut(&Tally, TourRange),
) -> Result<()> {
    job.begin("searching");
    let numbering = question.problem.has_other_forms().then(|| Numbering::new(question.query));
    let tallier = Tallier::new(question)?;
    let goal = question.query.goal;
    let mut gauge = plan.estimate.gauge(whole);
    let unit_share = plan.unit_share(job, range);
    job.search(
        range,
        plan.units(job, range.clone()),
        || {
            let mut lister = plan.lister(job, None);
            let mut tallier = tallier.clone();
            let numbering = numbering.as_ref();
            move |prefixes, _| {
                let mut sink =
                    CanonicalSink { job, numbering, visit: |tour: &[u32]| tallier.add(tour) };
                prefixes.iter().try_for_each(|prefix| lister.list(prefix, &mut sink).map(drop))?;
                Ok(tallier.take())
            }
        },
        |place, _| gauge(place, unit_share(place)),
        |found, left| {
            tally.absorb(found, goal);
            job.report_bound(goal.map(|goal| Bound { goal, proved: None, reached: tally.optimum }));
            save(tally, left);
            ControlFlow::Continue(())
        },
    )
}

impl Finding for Tally {
    fn bytes(&self) -> usize {
        Tally::bytes(self)
    }
}

/// As [`add_to`], for magic tours.
pub(super) fn add_magic_to(
    tally: &mut Tally,
    job: &Job,
    question: &Question,
    search: &MagicSearch,
    range: &TourRange,
    mut save: impl FnMut(&Tally, TourRange),
) -> Result<()> {
    let mut tallier = Tallier::new(question)?;
    let mut found = 0.0;
    job.forecast(search.estimate(job, &range.from).seconds, None);
    search.run(job, range, |representatives, left| {
        for tour in representatives.iter().flat_map(|tour| search.tours_for(tour)) {
            tallier.add(&tour);
            found += 1.0;
        }
        tally.absorb(tallier.take(), None);
        job.report_tours(found);
        save(tally, left);
        ControlFlow::Continue(())
    })
}

/// The vertices of all the tours that have the `optimum` of the question's goal, in list order and end to end.
pub(super) fn rows_with(job: &Job, question: &Question, optimum: u64) -> Result<Vec<u32>> {
    let mut rows = Vec::new();
    let Some(goal) = question.query.goal else { return Ok(rows) };
    job.begin("searching");
    let plan = SearchPlan::new(question.problem, Purpose::List)?;
    let numbering = question.problem.has_other_forms().then(|| Numbering::new(question.query));
    let ruler = Ruler::of_vertices(question.query)?;
    let whole = TourRange::whole();
    let mut gauge = plan.estimate.gauge(&whole);
    let unit_share = plan.unit_share(job, &whole);
    job.search(
        &whole,
        plan.units(job, whole.clone()),
        || {
            let mut lister = plan.lister(job, None);
            let mut ruler = ruler.clone();
            let numbering = numbering.as_ref();
            move |prefixes, _| {
                let mut best = Vec::new();
                let visit = |tour: &[u32]| {
                    if ruler.value(goal.measure(), tour) == optimum {
                        best.extend_from_slice(tour);
                    }
                };
                let mut sink = CanonicalSink { job, numbering, visit };
                prefixes.iter().try_for_each(|prefix| lister.list(prefix, &mut sink).map(drop))?;
                Ok(best)
            }
        },
        |place, _| gauge(place, unit_share(place)),
        |best, _| {
            rows.extend(best);
            ControlFlow::Continue(())
        },
    )?;
    Ok(rows)
}

/// Is shown each tour of a search that stands for its class.
struct CanonicalSink<'a, F> {
    job: &'a Job<'a>,
    numbering: Option<&'a Numbering>,
    visit: F,
}

impl<F: FnMut(&[u32])> Sink for CanonicalSink<'_, F> {
    fn tour(&mut self, vertices: &[u32]) -> Result<()> {
        if self.numbering.is_none_or(|numbering| numbering.is_canonical(vertices)) {
            (self.visit)(vertices);
        }
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.job.check()
    }
}
