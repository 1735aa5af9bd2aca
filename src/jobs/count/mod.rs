//! Counting tours.

mod by_frontier;
mod by_measure;
mod by_search;
mod cases;
mod choose;
mod partial;
mod plan;
mod recorder;
mod result;
mod shared;
mod sweeps;
mod table;
mod table_sweep;
mod terms;

pub use self::partial::Partial;
use self::plan::{Plan, Planner};
pub use self::result::Count;
pub use self::shared::SharedSweep;
use crate::base::error::{Result, invalid};
use crate::engines::tiny;
use crate::jobs::find::{disproof, few_tours};
use crate::model::counting::{By, Engine};
use crate::model::measure::Measure;
use crate::model::problem::Problem;
use crate::model::query::{Equivalence, Query};
use crate::run::{Estimate, Job, Run, Shard, ShardResult};

/// A plan that may not fit, and is over this soon, is tried before an estimate speaks for it.
const MOST_SECONDS_TRIED: f64 = 5.0;

type Saver<'a> = dyn FnMut(&Partial) + Send + 'a;

/// Counts the tours of a query.
///
/// ```
/// use ktour::{Closure, Counter, Query, Run};
/// let query = Query::new("6x6".parse()?).with_closure(Closure::Closed);
/// assert_eq!(Counter::new(&query).count(&Run::new())?.to_u128(), Some(19_724));
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct Counter<'a> {
    query: &'a Query,
    engine: Option<Engine>,
    is_whole_sweep: bool,
    is_in_other_order: bool,
    by: Option<By>,
    measure: Option<Measure>,
    sweep: Option<&'a SharedSweep>,
    resumed: Option<Partial>,
    savers: Vec<Box<Saver<'a>>>,
}

impl<'a> Counter<'a> {
    /// A count on the faster engine. One that is out of reach of both is refused.
    pub fn new(query: &'a Query) -> Self {
        Self {
            query,
            engine: None,
            is_whole_sweep: false,
            is_in_other_order: false,
            by: None,
            measure: None,
            sweep: None,
            resumed: None,
            savers: Vec::new(),
        }
    }

    /// Uses this engine, however long it may take.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Makes the frontier engine sweep the whole board, where it would sweep half and join that with its
    /// image. That is slower, and an independent check.
    pub fn whole_sweep(self) -> Self {
        Self { is_whole_sweep: true, ..self }
    }

    /// Counts on the frontier engine with the squares in another order, as a check. A shard of half a
    /// sweep keeps its tours, and so must give the same result. Other shards, and tables, are refused.
    pub fn other_order(self) -> Self {
        Self { is_in_other_order: true, engine: self.engine.or(Some(Engine::Frontier)), ..self }
    }

    /// Makes a table of counts, for [`Count::entries`].
    pub fn by(self, table: By) -> Self {
        Self { by: Some(table), measure: None, ..self }
    }

    /// Counts the tours with each value of a measure instead, for [`Count::histogram`].
    pub fn by_measure(self, measure: Measure) -> Self {
        Self { by: None, measure: Some(measure), ..self }
    }

    /// Shares work with the counts of other boards of the same width.
    pub fn sharing(self, sweep: &'a mut SharedSweep) -> Self {
        Self { sweep: Some(sweep), ..self }
    }

    /// Shows `save` the state of the count after each piece of work, and when it ends or is stopped.
    pub fn on_save(self, save: impl FnMut(&Partial) + Send + 'a) -> Self {
        Self { savers: Vec::new(), ..self }.also_on_save(save)
    }

    pub(crate) fn also_on_save(mut self, save: impl FnMut(&Partial) + Send + 'a) -> Self {
        self.savers.push(Box::new(save));
        self
    }

    /// Carries on from a state that [`on_save`](Self::on_save) was shown, for the same count.
    pub fn resume(self, state: Partial) -> Self {
        Self { resumed: Some(state), ..self }
    }

    /// Runs the whole count.
    pub fn count(self, run: &Run) -> Result<Count> {
        match self.count_at_once(run, Job::new)? {
            Some(count) => Ok(count),
            None => Partial::merge(&[self.count_shard(Shard::WHOLE, run)?]),
        }
    }

    /// Counts a tiny job, or a puzzle with few solutions, without a plan. A caller who says how to count,
    /// or wants to see the state, gets the engines all the same.
    fn count_at_once<'r>(
        &self,
        run: &'r Run,
        start: fn(&'r Run) -> Result<Job<'r>>,
    ) -> Result<Option<Count>> {
        let Self { query, engine: None, by: None, sweep: None, resumed: None, savers, .. } = self
        else {
            return Ok(None);
        };
        run.check_threads().and(run.check())?;
        let has_measure = self.measure.is_some() || query.goal.is_some();
        let is_plain = savers.is_empty() && !run.has_split_depth() && !has_measure;
        if !is_plain {
            return Ok(None);
        }
        let may_be_tiny = tiny::may_be(query) && query.equivalence != Equivalence::Distinct;
        if !may_be_tiny && !query.is_pinned() {
            return Ok(None);
        }
        let problem = &Problem::new(query)?;
        if may_be_tiny {
            let obstacle = problem.obstacle();
            let directed = if obstacle.is_some() { Some(0) } else { tiny::directed_tours(problem) };
            let directions = if query.equivalence == Equivalence::Undirected { 2 } else { 1 };
            if let Some(directed) = directed {
                return Ok(Some(Count::searched(directed / directions, obstacle)));
            }
        }
        let tours = problem
            .is_puzzle()
            .then(|| few_tours(&start(run)?, query, problem))
            .transpose()?
            .flatten();
        Ok(tours.map(|tours| Count::searched(tours.len() as u64, None)))
    }

    /// Runs one shard of the count, for [`Partial::merge`].
    pub fn count_shard(mut self, shard: Shard, run: &Run) -> Result<Partial> {
        let run = self.run_for(shard, run)?;
        let mut savers = std::mem::take(&mut self.savers);
        let job = &Job::new(&run)?;
        if self.is_measured() {
            return self.count_measured(job, shard, &mut savers);
        }
        let planner = Planner::new(&self, shard, !savers.is_empty());
        let outcome = planner.try_plans(job, |plan| plan.run(job, &mut savers))?;
        outcome.map_err(|refused| planner.refusal(&refused))
    }

    /// Plans the count as it would be made, which takes a few seconds at most, or a minute for a shard
    /// of a vast count. A count that is out of reach is no error here.
    pub fn estimate(&self, run: &Run) -> Result<Estimate> {
        self.estimate_shard(Shard::WHOLE, run)
    }

    /// As [`estimate`](Self::estimate), for one shard.
    pub(crate) fn estimate_shard(&self, shard: Shard, run: &Run) -> Result<Estimate> {
        if shard == Shard::WHOLE
            && self
                .count_at_once(run, Job::rehearsal)?
                .is_some_and(|count| count.obstacle.is_none())
        {
            return Ok(Estimate::new("search", 0.0, 0.0));
        }
        let run = self.run_for(shard, run)?;
        let job = &Job::rehearsal(&run)?;
        if self.is_measured() {
            return self.estimate_measured(job, shard).map(Estimate::judged);
        }
        let rehearse = |plan: Plan| {
            let estimate = plan.estimate.clone();
            if plan.is_in_doubt() && estimate.seconds < MOST_SECONDS_TRIED {
                return plan.run(job, &mut []).map(|_| Estimate { caution: None, ..estimate });
            }
            Ok(estimate)
        };
        let planner = Planner::new(self, shard, !self.savers.is_empty());
        Ok(planner.try_plans(job, rehearse)?.unwrap_or_else(|refused| refused).judged())
    }

    /// Why there is no tour, if a first look proves that. An engine that is asked for is left to find it out.
    fn disproof(&self, job: &Job, problem: &Problem, shard: Shard) -> Result<Option<String>> {
        match &self.resumed {
            Some(state) => Ok(state.disproof.clone()),
            None if self.engine.is_some() || self.shared_sweep(shard).is_some() => Ok(None),
            None if problem.obstacle().is_some() => Ok(None),
            None => disproof(job, self.query, problem, shard),
        }
    }

    /// The sweep that this count can share, if any.
    fn shared_sweep(&self, shard: Shard) -> Option<&'a SharedSweep> {
        if self.by.is_some()
            || self.is_measured()
            || self.is_in_other_order
            || shard != Shard::WHOLE
        {
            return None;
        }
        self.sweep.filter(|sweep| sweep.serves(self.query))
    }

    /// A shared sweep keeps its layers between counts, and so has the account of them all.
    fn run_for(&self, shard: Shard, run: &Run) -> Result<Run> {
        let is_plain = self.by.is_none() && !self.is_measured();
        if self.is_in_other_order && !(is_plain && self.engine == Some(Engine::Frontier)) {
            invalid!(
                "`other_order` is for the frontier engine, and for counts without tables, measures or magic sums"
            );
        }
        if let Some(state) = &self.resumed {
            self.check_is_same_count(state, shard)?;
        }
        Ok(self.shared_sweep(shard).map_or_else(|| run.clone(), |sweep| sweep.run_for(run)))
    }

    fn check_is_same_count(&self, state: &Partial, shard: Shard) -> Result<()> {
        state.check_version()?;
        let is_same = (&state.query, state.by(), state.measure, state.shard)
            == (self.query, self.by, self.measure, shard);
        if !is_same || self.engine.is_some_and(|engine| engine != state.engine) {
            invalid!(
                "the checkpoint belongs to another job: {}, shard {}, on the {} engine",
                state.in_words(),
                state.shard,
                state.engine
            );
        }
        Ok(())
    }
}
