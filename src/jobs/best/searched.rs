//! Makes a tally by visiting and measuring every tour.

use std::ops::ControlFlow;

use super::Bound;
use super::tally::{Question, Tallier, Tally};
use crate::error::Result;
use crate::magic::MagicSearch;
use crate::query::Numbering;
use crate::run::Job;
use crate::search::{SearchPlan, Sink, TourRange};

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
    job.in_order(
        plan.units(job, range.clone()),
        || {
            let mut lister = plan.lister(job, None);
            let mut sink =
                Measuring { job, numbering: numbering.as_ref(), tallier: tallier.clone() };
            move |prefixes: Vec<Vec<u32>>, outbox| {
                prefixes.iter().try_for_each(|prefix| lister.list(prefix, &mut sink).map(drop))?;
                let found = sink.tallier.take();
                let bytes = found.bytes();
                outbox.send((found, TourRange::after(&prefixes[prefixes.len() - 1])), bytes)
            }
        },
        |(found, from)| {
            tally.absorb(found, goal);
            job.report(gauge(&from, unit_share(&from)));
            job.report_bound(goal.map(|goal| Bound { goal, proved: None, reached: tally.optimum }));
            save(tally, TourRange { from, to: range.to.clone() });
            ControlFlow::Continue(())
        },
    )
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
    search.run(job, &range.from, |representatives, from| {
        for tour in representatives.iter().flat_map(|tour| search.tours_for(tour)) {
            tallier.add(&tour);
            found += 1.0;
        }
        tally.absorb(tallier.take(), None);
        job.report_tours(found);
        save(tally, TourRange { from, to: range.to.clone() });
        ControlFlow::Continue(())
    })
}

struct Measuring<'a> {
    job: &'a Job<'a>,
    numbering: Option<&'a Numbering>,
    tallier: Tallier<'a>,
}

impl Sink for Measuring<'_> {
    fn tour(&mut self, vertices: &[u32]) -> Result<()> {
        if self.numbering.is_none_or(|numbering| numbering.is_canonical(vertices)) {
            self.tallier.add(vertices);
        }
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.job.check()
    }
}
