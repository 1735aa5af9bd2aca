//! The bounded method: finds the tours whose cost is within a limit, without visiting them.
//!
//! | file | job |
//! | --- | --- |
//! | `sweep`, `layout`, `factors`, `automata`, `step` | restate a question as costs along a sweep |
//! | `ledger`, `outlook`, `prices`, `bounds`, `pool` | bound the cost to go from below |
//! | `forward`, `backward`, `pairings` | the three passes, on the containers of `store` |
//! | `attempt` | one run of them, at one limit |
//! | `joining`, `mates`, `ways` | one step of the third pass |
//! | `routes`, `tours` | hand out the tours that are found |
//! | `ladder`, `slice` | raise the limit, and cut the work up |

mod attempt;
mod automata;
mod backward;
mod bounds;
mod factors;
mod forward;
mod joining;
mod ladder;
mod layout;
mod ledger;
mod mates;
mod outlook;
mod pairings;
mod pool;
mod prices;
mod routes;
mod slice;
mod step;
mod store;
mod sweep;
mod tours;
mod ways;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use num_bigint::BigUint;
use rayon::prelude::*;

pub(crate) use self::ladder::Ladder;

use self::attempt::Attempt;
use self::ledger::Ledger;
use self::outlook::Outlook;
use self::pool::ProbePool;
pub(crate) use self::routes::Routes;
use self::slice::BoundedSlice;

use self::store::Stop;
pub(crate) use self::sweep::{BoundedSweep, forms, turn_into_form};
use self::tours::Selector;
pub(crate) use self::tours::Visit;
use crate::base::error::{Error, Result};
use crate::model::measure::tally::{Grouping, Question, Tallier, Tally};

use crate::model::query::Numbering;
use crate::run::Job;

/// A half that has more routes than this is given up, since each of them must be looked at.
const MOST_MIRRORED: u32 = 1 << 20;
/// Looking at more would take days.
const MOST_LOOKED_AT: u64 = 1 << 40;
const ROUTES_IN_A_BATCH: u64 = 1 << 12;

pub(crate) struct Bounded<'a> {
    job: &'a Job<'a>,
    question: &'a Question<'a>,
    sweep: &'a BoundedSweep,
    /// Those that the best tours may have. A histogram has only the highest.
    scores: RangeInclusive<i32>,
    /// The plain ledger and perhaps that of the first half, with the prices to begin with.
    ledgers: Vec<(Ledger, ProbePool)>,
    /// What the mirror makes of each edge.
    images: Vec<u32>,
}

enum Outcome {
    Found(Tally),
    /// Memory ran out, and the slice is best halved at this layer.
    TooLarge {
        layer: usize,
    },
    TooManyToMirror,
}

impl<'a> Bounded<'a> {
    pub fn new(job: &'a Job, question: &'a Question, sweep: &'a BoundedSweep) -> Self {
        job.begin("bounding");
        let scores = RangeInclusive::new(1, 0);
        let mut bounded =
            Self { job, question, sweep, scores, ledgers: Vec::new(), images: Vec::new() };
        let (layout, Some(automata)) = (&sweep.layout, &sweep.automata) else { return bounded };
        let highest = automata.ceiling.div_euclid(sweep.scale);
        bounded.scores = highest..=highest;
        if question.query.goal.is_none() {
            return bounded;
        }
        let priced = |ledger: Ledger| {
            let (pool, least) =
                ProbePool::at_the_root(&Outlook::new(layout, automata, &ledger, 0), sweep.scale);
            ((ledger, pool), least)
        };
        let (plain, least) = priced(Ledger::plain(layout, automata));
        bounded.scores =
            (automata.floor + least.max(0) + sweep.scale - 1).div_euclid(sweep.scale)..=highest;
        let images = sweep.mirror.as_ref().and_then(|mirror| layout.images_of_edges(mirror));
        let half = images.as_ref().map(|images| {
            priced(Ledger::of_first_half(layout, automata, images, &plain.1.centre)).0
        });
        bounded.ledgers = [plain].into_iter().chain(half).collect();
        bounded.images = images.unwrap_or_default();
        bounded
    }

    /// All the tours with the best value.
    pub fn routes_of(&self, optimum: u64) -> Result<Routes> {
        let whole = BoundedSlice::default();
        let attempt = self.attempt(self.sweep.goal.score(optimum) as i32, &whole, false);
        let routes = self.job.pool.install(|| {
            attempt.routes(
                &attempt.covers()?.expect("a tour with the optimum is a cover"),
                Some(attempt.limit),
            )
        });
        routes.map_err(|stop| stop.into_error(self.job))
    }

    /// One of the tours with the best value, which are known to be many.
    pub fn some_tour_of(&self, optimum: u64) -> Result<Option<Vec<u32>>> {
        let score = self.sweep.goal.score(optimum) as i32;
        let mut widths = (1..5).map(|power| ladder::NARROWEST_BEAM << (2 * power));
        widths.find_map(|width| self.tour_in_beam(score, width).transpose()).transpose()
    }

    fn tour_in_beam(&self, score: i32, width: usize) -> Result<Option<Vec<u32>>> {
        let whole = BoundedSlice::default();
        let attempt = Attempt { beam: Some(width), ..self.attempt(score, &whole, false) };
        let routes = self.job.pool.install(|| {
            attempt.covers()?.map(|covers| attempt.routes(&covers, Some(attempt.limit))).transpose()
        });
        let routes = match routes {
            Ok(Some(routes)) => routes,
            Ok(None) => return Ok(None),
            Err(Stop::Full) => {
                let needed = store::advised_bytes(self.job);
                return self.job.do_without("a quick look for a best tour", needed).map(|()| None);
            }
            Err(Stop::Error(error)) => return Err(error),
        };
        let directed = Question { query: &self.question.query.directed(), ..*self.question };
        let mut selector = Selector::new(&directed, self.sweep);
        let mut edges = Vec::new();
        let mut found = None;
        for rank in 0..routes.count().min(ROUTES_IN_A_BATCH.into()) {
            routes.unrank(&self.sweep.layout, rank, &mut edges);
            selector.each_tour(&edges, |tour| _ = found.get_or_insert_with(|| tour.to_vec()));
        }
        found.iter_mut().for_each(|tour| Numbering::new(self.question.query).canonicalise(tour));
        Ok(found)
    }

    fn attempt<'b>(&'b self, score: i32, slice: &'b BoundedSlice, is_halved: bool) -> Attempt<'b> {
        let automata =
            self.sweep.automata.as_ref().expect("without automata there is no score to try");
        let ledgers = &self.ledgers[..self.ledgers.len().min(1 + usize::from(is_halved))];
        let limit = score * self.sweep.scale - automata.floor;
        Attempt {
            job: self.job,
            layout: &self.sweep.layout,
            automata,
            ledgers,
            limit,
            slice,
            beam: None,
            cut: 1.into(),
        }
    }

    /// The best tours of a slice among those with these scores or, without a goal, all its tours.
    fn tally(
        &self,
        scores: &RangeInclusive<i32>,
        slice: &BoundedSlice,
        is_halved: bool,
        may_unhalve: bool,
    ) -> Result<Outcome> {
        let attempt = self.attempt(*scores.end(), slice, is_halved);
        let lowest = attempt.limit - (scores.end() - scores.start()) * self.sweep.scale;

        match self.job.pool.install(|| self.outcome_of(&attempt, lowest, is_halved, may_unhalve)) {
            Ok(outcome) => Ok(outcome),
            Err(Stop::Full) => Ok(Outcome::TooLarge { layer: attempt.cut.into_inner() }),
            Err(stop) => Err(stop.into_error(self.job)),
        }
    }

    /// Counts the routes of each cost, and keeps the cheapest that cost at least `lowest`. Where their
    /// number does not answer the question, it looks at each of them.
    fn outcome_of(
        &self,
        attempt: &Attempt,
        lowest: i32,
        is_halved: bool,
        may_unhalve: bool,
    ) -> Result<Outcome, Stop> {
        let Some(covers) = attempt.covers()? else { return Ok(Outcome::Found(Tally::default())) };
        let mut counts = attempt.count(&covers)?;
        let mut best_cost = None;
        if attempt.is_bounded() {
            let costs = counts.iter().map(|(cost, _)| *cost);
            let best = costs.filter(|&cost| cost >= lowest).min().unwrap_or(lowest);
            counts.retain(|(cost, _)| *cost == best);
            best_cost = Some(best);
        }
        let routes: BigUint = counts.iter().map(|(_, routes)| routes).sum();

        if let Some(tally) = self.tally_of_counts(attempt, &counts, &routes) {
            // Only a look at a route of a halved sweep tells whether it also stands for its mirror image.
            if !is_halved || counts.is_empty() {
                return Ok(Outcome::Found(tally));
            }
            if may_unhalve && routes > MOST_MIRRORED.into() {
                return Ok(Outcome::TooManyToMirror);
            }
        }
        if routes > MOST_LOOKED_AT.into() {
            let reason =
                format!("this is out of reach: it would have to look at each of {routes} tours");
            return Err(Stop::Error(Error::OutOfReach(reason)));
        }
        Ok(Outcome::Found(self.look_at_each(attempt, &attempt.routes(&covers, best_cost)?)?))
    }

    /// `None` if the question needs more than how many routes there are of each cost.
    fn tally_of_counts(
        &self,
        attempt: &Attempt,
        counts: &[(i32, BigUint)],
        routes: &BigUint,
    ) -> Option<Tally> {
        let value = |cost: i32| ((attempt.automata.floor + cost) / self.sweep.scale).unsigned_abs();
        let Some((cost, _)) = counts.first() else { return Some(Tally::default()) };
        let each = sweep::tours_per_route(self.question.problem)?;
        let key = |cost: i32| match self.question.grouping {
            Grouping::Value(measure) if measure == self.sweep.goal.measure() => {
                Some(vec![value(cost)])
            }
            Grouping::None => Some(Vec::new()),
            Grouping::Rows if routes * each > self.question.most_rows().into() => Some(Vec::new()),
            _ => None,
        };
        let entries = counts.iter().map(|(cost, count)| Some((key(*cost)?, count * each)));
        let optimum = attempt.is_bounded().then_some(value(*cost).into());
        Some(Tally::new(optimum, entries.collect::<Option<BTreeMap<_, _>>>()?))
    }

    fn look_at_each(&self, attempt: &Attempt, routes: &Routes) -> Result<Tally> {
        let tallier = Tallier::new(self.question)?;
        let selector = Selector::new(self.question, self.sweep);
        let count = routes.count() as u64;
        let batch = |batch: u64| {
            self.job.check()?;
            let mut tallier = tallier.clone();
            let mut selector = selector.clone();
            let mut edges = Vec::new();
            for rank in batch * ROUTES_IN_A_BATCH..count.min((batch + 1) * ROUTES_IN_A_BATCH) {
                routes.unrank(attempt.layout, rank.into(), &mut edges);
                for _ in 0..attempt.images_to_count(&edges) {
                    selector.each_tour(&edges, |tour| tallier.add(tour));
                    edges
                        .iter_mut()
                        .for_each(|edge| *edge = *self.images.get(*edge as usize).unwrap_or(edge));
                }
            }
            Ok(tallier.take())
        };
        let batches = (0..count.div_ceil(ROUTES_IN_A_BATCH)).into_par_iter().map(batch);
        batches.try_reduce(Tally::default, |mut tally, other| {
            tally.absorb(other, self.question.query.goal);
            Ok(tally)
        })
    }
}
