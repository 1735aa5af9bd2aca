//! The best tours of a query, in a form from which they can be listed, sampled or picked.
//!
//! `method` chooses between the bounded engine and a search that visits every tour, which is `searched`.

mod method;
mod searched;

use num_bigint::BigUint;

pub(crate) use self::method::{TallyMethod, Unfinished, rehearsed};
use crate::base::error::{Error, Result};
use crate::engines::bounded::{
    Bounded, BoundedSweep, Ladder, Routes, Visit, forms, turn_into_form,
};
use crate::jobs::find::disproof;
use crate::model::measure::{Grouping, Question, Tally};
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::TourRange;
use crate::run::memory::{self, Claim};
use crate::run::unranker::{Found, Unranker};
use crate::run::{Job, Shard};

pub(crate) struct BestTours<'a> {
    question: Question<'a>,
    pub optimum: u64,
    pub count: BigUint,
    pub store: Store,
    _claim: Option<Claim>,
}

pub(crate) enum Store {
    /// Their vertices in list order, laid end to end.
    Rows(Vec<u32>),
    Graph(Box<BoundedSweep>, Routes),
    /// They can only be met again by search.
    Nowhere,
}

/// What the bounded engine can say of one best tour.
pub(crate) enum OneBest {
    /// With its vertices.
    Found(Vec<u32>),
    NoTour,
    /// It cannot single one out, so the first of the list is to be taken.
    NeedsList,
}

impl<'a> BestTours<'a> {
    /// For a query with a goal. `None` if there is no tour.
    pub fn find(job: &Job, query: &'a Query, problem: &'a Problem) -> Result<Option<Self>> {
        let question = Question { query, problem, grouping: Grouping::Rows };
        if disproof(job, query, problem, Shard::WHOLE)?.is_some() {
            return Ok(None);
        }
        let method = TallyMethod::choose(job, &question, None, Shard::WHOLE)?;
        let start = (Tally::default(), None);
        let tally = job.within(0.0..0.5, || {
            method.tally(job, &question, Shard::WHOLE, start, &mut |_, _| {})
        })?;

        let Some(optimum) = tally.optimum else { return Ok(None) };
        let store = if let Some(rows) = tally.sorted_rows(&question) {
            Store::Rows(rows)
        } else if !problem.is_sieved()
            && let Ok(sweep) = BoundedSweep::new(&question)
        {
            let routes = Bounded::new(job, &question, &sweep).routes_of(optimum)?;
            Store::Graph(Box::new(sweep), routes)
        } else {
            Store::Nowhere
        };
        Ok(Some(Self { question, optimum, count: tally.total(), store, _claim: None }))
    }

    /// One best tour, the same on every machine. Where there are very many, it is found without counting them.
    pub fn one(job: &Job, query: &'a Query, problem: &'a Problem) -> Result<OneBest> {
        let question = Question { query, problem, grouping: Grouping::Rows };
        if disproof(job, query, problem, Shard::WHOLE)?.is_some() {
            return Ok(OneBest::NoTour);
        }
        if let TallyMethod::Bounded(sweep) =
            TallyMethod::choose(job, &question, None, Shard::WHOLE)?
        {
            let bounded = Bounded::new(job, &question, &sweep);
            let mut ladder = Ladder::new(&bounded, Shard::WHOLE);
            let mut tally = Tally::default();
            while !ladder.is_finished() {
                if let Some(tour) = ladder.try_lowest(&bounded)? {
                    return Ok(OneBest::Found(tour));
                }
                ladder.advance(&bounded, &mut tally)?;
            }
            let Some(optimum) = tally.optimum else { return Ok(OneBest::NoTour) };
            if let Some(rows) = tally.sorted_rows(&question) {
                return Ok(OneBest::Found(rows[..problem.len()].to_vec()));
            } else if let Some(tour) = bounded.some_tour_of(optimum)? {
                return Ok(OneBest::Found(tour));
            }
        }
        Ok(OneBest::NeedsList)
    }

    /// Makes sure that the tours can be found by their ranks.
    pub fn stored(self, job: &Job) -> Result<Self> {
        let problem = self.question.problem;
        match &self.store {
            Store::Graph(_, routes) if routes.count() == u128::MAX => Err(Error::OutOfReach(
                "a sample of the best tours takes up to 2^128 of them".to_owned(),
            )),
            Store::Nowhere => {
                let rows = u64::try_from(&self.count).unwrap_or(u64::MAX) as f64;
                // The vector may be twice as large as its contents.
                let bytes = 2.0 * rows * (problem.len() * size_of::<u32>()) as f64;
                let claim = job.memory.claim(bytes as usize).ok_or_else(|| {
                    let needed = memory::advice(2.0 * bytes);
                    Error::OutOfReach(format!("a sample of {rows} best tours needs {needed}"))
                })?;
                let rows = searched::rows_with(job, &self.question, self.optimum)?;
                Ok(Self { store: Store::Rows(rows), _claim: Some(claim), ..self })
            }
            _ => Ok(self),
        }
    }

    /// A shard's part of list order, if the tours are at hand to share out evenly.
    pub fn range_of(&self, shard: Shard) -> Option<TourRange> {
        let Store::Rows(rows) = &self.store else { return None };
        let steps = self.question.problem.len();
        let whole = TourRange::whole();
        let place = |index: u64, is_inner: bool| match rows.chunks(steps).nth(index as usize) {
            _ if !is_inner => whole.from.clone(),
            Some(row) => row.to_vec(),
            None => whole.to.clone(),
        };
        let share = shard.share((rows.len() / steps) as u64);
        Some(TourRange { from: place(share.start, shard.index() > 0), to: place(share.end, true) })
    }

    /// Shows `visit` the stored tours of a range, in list order and many at a time.
    pub fn list(&self, job: &Job, range: &TourRange, visit: &mut Visit) -> Result<()> {
        match &self.store {
            Store::Rows(rows) => {
                let rows = rows.chunks_exact(self.question.problem.len());
                visit(&Vec::from_iter(rows.filter(|row| range.holds(row))).concat()).map(drop)
            }
            Store::Graph(sweep, graph) => graph.list(job, &self.question, sweep, range, visit),
            Store::Nowhere => unreachable!("tours that are not stored are listed by search"),
        }
    }
}

/// For tours that are [`stored`](BestTours::stored). Those of a graph come in all their forms.
impl Unranker for BestTours<'_> {
    fn candidates(&self) -> BigUint {
        match &self.store {
            Store::Graph(_, routes) => BigUint::from(routes.count()) * forms(self.question.problem),
            _ => self.count.clone(),
        }
    }

    fn unrank(&self, job: &Job, ranks: &[u32], width: usize, found: &mut Found) -> Result<()> {
        let problem = self.question.problem;
        let mut tour = vec![0; problem.len()];
        for (index, rank) in ranks.chunks_exact(width).map(BigUint::from_slice).enumerate() {
            let small =
                |number: BigUint| u128::try_from(number).expect("it is below a count that fits");
            match &self.store {
                Store::Graph(sweep, graph) => {
                    let forms = forms(problem);
                    graph.trace(sweep, small(&rank / forms), &mut tour);
                    if turn_into_form(problem, small(rank % forms) as usize, &mut tour) {
                        found(index, &mut tour);
                    }
                }
                Store::Rows(rows) => {
                    tour.copy_from_slice(
                        &rows[small(rank) as usize * problem.len()..][..problem.len()],
                    );
                    found(index, &mut tour);
                }
                Store::Nowhere => unreachable!("the tours are stored first"),
            }
        }
        job.check()
    }
}
