//! Chooses between the searches and the bounded method, and makes a tally by any of them.

use std::time::Duration;

use super::searched;
use crate::base::error::{Error, Result, invalid};
use crate::engines::bounded::{Bounded, BoundedSweep, Ladder};
use crate::engines::magic::MagicSearch;
use crate::engines::search::{Purpose, SearchPlan};
use crate::model::counting::Engine;
use crate::model::measure::{Question, Tally};
use crate::run::{Estimate, Job, REACH_IN_SECONDS, Run, Shard, Tile, Trial, in_words, pace};
use crate::run::{MAX_SQUARES, TourRange};

/// A search that is this short is over before the bounded method has fitted its prices.
const QUICK_SEARCH_SECONDS: f64 = 0.1;
/// Where the bounded method too would have to look at each tour, search is taken up to here.
const LONG_SEARCH_SECONDS: f64 = 600.0;
/// How long an estimate tries the bounded method.
const REHEARSAL: Duration = Duration::from_secs(3);

pub(crate) enum TallyMethod {
    /// With the shard's part of the tree.
    Search(Box<SearchPlan>, TourRange),
    Bounded(Box<BoundedSweep>),
    Magic(Box<MagicSearch>),
}

/// What is left to do of a tally. This is a stored format.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unfinished {
    Search(TourRange),
    Bounded(Ladder),
}

pub(crate) type Saved<'a> = dyn FnMut(&Tally, Unfinished) + 'a;

impl TallyMethod {
    /// For a problem without an obstacle. The choice depends on the question alone.
    pub fn choose(
        job: &Job,
        question: &Question,
        engine: Option<Engine>,
        shard: Shard,
    ) -> Result<Self> {
        let problem = question.problem;
        if question.query.magic {
            if engine == Some(Engine::Frontier) {
                invalid!("`engine=frontier` does not go with `magic`, since it sees no numbers");
            }
            let search = MagicSearch::new(job, question.query, problem, shard)?;
            if engine.is_none() && !search.is_in_reach() {
                return Err(Error::OutOfReach(format!(
                    "this count is out of reach: it would take about {} of one core.\nGive clues or an \
                     `opening`, or `engine=search` starts however long it will take.",
                    in_words(search.seconds(&[]))
                )));
            }
            return Ok(Self::Magic(Box::new(search)));
        }
        question
            .query
            .goal
            .into_iter()
            .try_for_each(|goal| goal.measure().check(question.query))?;
        if problem.len() > MAX_SQUARES {
            return Err(Error::OutOfReach(format!(
                "histograms and best tours are for boards of up to {MAX_SQUARES} squares"
            )));
        }
        let mut plan = SearchPlan::new(problem, Purpose::List)?;
        let seconds = search_seconds(question, &plan);

        let is_quick =
            seconds < if problem.is_sieved() { LONG_SEARCH_SECONDS } else { QUICK_SEARCH_SECONDS };
        let is_searched = engine.map_or(is_quick, |engine| engine == Engine::Search);
        if !is_searched && problem.len() >= 3 {
            let sweep = match problem.via[..] {
                [] => BoundedSweep::new(question),
                _ => Err("the frontier engine takes no waypoints"),
            };
            match sweep {
                Ok(sweep) => return Ok(Self::Bounded(Box::new(sweep))),
                Err(reason) if engine.is_some() => {
                    return Err(Error::OutOfReach(reason.to_owned()));
                }
                Err(reason) if seconds >= REACH_IN_SECONDS => {
                    return Err(Error::OutOfReach(format!(
                        "this is out of reach: {reason}, and search would take years"
                    )));
                }
                Err(_) => {}
            }
        }
        let whole = plan.refine(shard);
        Ok(Self::Search(Box::new(plan), whole))
    }

    pub fn engine(&self) -> Engine {
        if let Self::Bounded(_) = self { Engine::Frontier } else { Engine::Search }
    }

    /// A fingerprint of how the job is cut into shards, and this shard's tile if it has one.
    pub fn cut(&self, shard: Shard) -> (u64, Option<Tile>) {
        match self {
            Self::Search(plan, whole) => (plan.estimate.fingerprint(shard), Some(whole.tile())),
            Self::Bounded(sweep) => (sweep.fingerprint(), None),
            Self::Magic(search) => (search.cut().into(), None),
        }
    }

    /// The cost of a search. That of the bounded method can only be [`rehearsed`].
    pub fn estimate(&self, job: &Job, question: &Question) -> Option<Estimate> {
        let (plan, whole) = match self {
            Self::Search(plan, whole) => (plan, whole),
            Self::Magic(search) => return Some(search.estimate(job, &[])),
            Self::Bounded(_) => return None,
        };
        let seconds = search_seconds(question, plan) * plan.estimate.share_of(whole);
        Some(Estimate::new("search", job.wall_seconds(seconds), 0.0))
    }

    /// Carries on from `tally` and what is `left`, which is `None` at the start.
    pub fn tally(
        &self,
        job: &Job,
        question: &Question,
        shard: Shard,
        (mut tally, left): (Tally, Option<Unfinished>),
        save: &mut Saved,
    ) -> Result<Tally> {
        match (self, left) {
            (Self::Search(..) | Self::Magic(_), Some(Unfinished::Bounded(_)))
            | (Self::Bounded(_), Some(Unfinished::Search(_))) => {
                invalid!("the saved work is not the {} engine's", self.engine())
            }
            (Self::Search(plan, whole), left) => {
                let range = if let Some(Unfinished::Search(range)) = &left { range } else { whole };
                job.forecast(self.estimate(job, question).map_or(0.0, |plan| plan.seconds), None);
                searched::add_to(
                    &mut tally,
                    job,
                    question,
                    plan,
                    [whole, range],
                    |tally, left| {
                        save(tally, Unfinished::Search(left));
                    },
                )?;
            }
            (Self::Magic(search), left) => {
                let range = if let Some(Unfinished::Search(range)) = left {
                    range
                } else {
                    TourRange::whole()
                };
                searched::add_magic_to(
                    &mut tally,
                    job,
                    question,
                    search,
                    &range,
                    |tally, left| {
                        save(tally, Unfinished::Search(left));
                    },
                )?;
            }
            (Self::Bounded(sweep), left) => {
                let bounded = Bounded::new(job, question, sweep);
                let mut ladder = match left {
                    Some(Unfinished::Bounded(ladder)) => ladder,
                    _ => Ladder::new(&bounded, shard),
                };
                while !ladder.is_finished() {
                    ladder.advance(&bounded, &mut tally)?;
                    save(&tally, Unfinished::Bounded(ladder.clone()));
                }
            }
        }
        job.report_bound(None);
        Ok(tally)
    }
}

fn search_seconds(question: &Question, plan: &SearchPlan) -> f64 {
    plan.seconds() + plan.tours() * question.problem.len() as f64 * pace::MEASURED_STEP
}

/// The cost of a job with the bounded method. It depends on how tight the bounds turn out to be, which
/// nothing tells beforehand, so the job is tried for a few seconds.
pub(crate) fn rehearsed(job: &Job, attempt: impl FnOnce(&Run) -> Result<()>) -> Result<Estimate> {
    let mut bound = None;
    let outcome =
        job.try_for(REHEARSAL, |run| attempt(run).inspect_err(|_| bound = run.progress().bound()));
    let found = Estimate::new("frontier", REHEARSAL.as_secs_f64(), job.memory.peak() as f64);
    match outcome {
        Ok(Trial::Finished(seconds)) => Ok(found.timed(seconds)),
        Ok(_) => {
            let so_far = bound.map_or(String::new(), |bound| format!(": {bound}"));
            let bytes = (job.memory.total() as f64).min(10.0 * found.bytes);
            Ok(Estimate { bytes, ..found }.unknown(format!(
                "time and memory depend on how tight the bounds are, and a trial of {} seconds did not finish{so_far}",
                REHEARSAL.as_secs()
            )))
        }
        Err(Error::OutOfReach(reason)) => Ok(Estimate::refused(reason)),
        Err(error) => Err(error),
    }
}
