//! A request for a count.

use super::Checkpoint;
use crate::base::error::{Error, Result, invalid};
use crate::jobs::count::{Count, Counter, Partial, SharedSweep};
use crate::model::counting::{By, Engine};
use crate::model::measure::Measure;
use crate::model::query::Query;
use crate::run::{Estimate, Job, Run, Shard, Trial};

/// How to count the tours of a query, as flags or keywords say it.
///
/// ```
/// use ktour::{CountRequest, Engine, Query, Run};
/// let request = CountRequest { engine: Some(Engine::Search), ..CountRequest::default() };
/// let count = request.count(&Query::new("5x5".parse()?), None, None, &Run::new())?;
/// assert_eq!((count.to_u128(), count.engine()), (Some(1728), Engine::Search));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CountRequest {
    /// The name of a table or of a measure.
    pub by: Option<String>,
    /// If none is given, the faster is taken, unless the run has a [split depth](Run::split_depth): that chooses search.
    pub engine: Option<Engine>,
    /// See [`Counter::whole_sweep`].
    pub whole_sweep: bool,
    /// See [`Counter::other_order`].
    pub other_order: bool,
}

impl CountRequest {
    /// The table that is asked for, if it is no histogram.
    pub fn table(&self) -> Option<By> {
        self.by.as_ref()?.parse().ok()
    }

    /// Whether a histogram is asked for.
    #[cfg(feature = "cli")]
    pub(crate) fn is_histogram(&self) -> bool {
        self.by.is_some() && self.table().is_none()
    }

    /// Whether it asks for one number, by any method.
    #[cfg(feature = "cli")]
    pub(crate) fn is_plain(&self, run: &Run) -> bool {
        matches!(self, Self { by: None, engine: None, whole_sweep: false, other_order: false })
            && !run.has_split_depth()
    }

    /// The engine that must be used, if any. It refuses settings that are for different engines.
    pub(crate) fn chosen_engine(&self, run: &Run) -> Result<Option<Engine>> {
        let wants_frontier =
            self.engine == Some(Engine::Frontier) || self.whole_sweep || self.other_order;
        if run.has_split_depth() && wants_frontier {
            invalid!(
                "`split_depth` cuts the tree of the search engine, so it does not go with `engine=frontier`, \
                 `whole_sweep` or `other_order`"
            );
        }
        if self.engine == Some(Engine::Search) && self.whole_sweep {
            invalid!("`whole_sweep` is for the frontier engine, and search makes no sweep");
        }
        Ok(if run.has_split_depth() { Some(Engine::Search) } else { self.engine })
    }

    /// Refuses a request that does not fit the query, before any work.
    pub fn check(&self, query: &Query, run: &Run) -> Result<()> {
        self.counter(query, None, run).map(drop)
    }

    /// Makes the whole count. The boards of one width may share a `sweep`.
    pub fn count(
        &self,
        query: &Query,
        sweep: Option<&mut SharedSweep>,
        checkpoint: Option<&mut Checkpoint>,
        run: &Run,
    ) -> Result<Count> {
        let counter = self.counter(query, sweep, run)?;
        match checkpoint {
            Some(checkpoint) => Partial::merge(&[checkpoint.count(counter, Shard::WHOLE, run)?]),
            None => counter.count(run),
        }
    }

    /// Makes one shard of it.
    pub fn count_shard(
        &self,
        query: &Query,
        shard: Shard,
        checkpoint: Option<&mut Checkpoint>,
        run: &Run,
    ) -> Result<Partial> {
        let counter = self.counter(query, None, run)?;
        match checkpoint {
            Some(checkpoint) => checkpoint.count(counter, shard, run),
            None => counter.count_shard(shard, run),
        }
    }

    /// What the count would take. If that may be little, it is tried for a second. One that `is_saved` keeps to its engine, however little memory there is.
    pub fn estimate(
        &self,
        query: &Query,
        sweep: Option<&mut SharedSweep>,
        shard: Shard,
        is_saved: bool,
        run: &Run,
    ) -> Result<Estimate> {
        let is_alone = sweep.is_none();
        let mut counter = self.counter(query, sweep, run)?;
        if is_saved {
            counter = counter.on_save(|_| {});
        }
        let guess = counter.estimate_shard(shard, run)?;
        if !(is_alone && guess.is_worth_trying()) {
            return Ok(guess);
        }
        let count = |run: &Run| counter.count_shard(shard, run).map(drop);
        let job = Job::rehearsal(run)?;
        Ok(match job.try_for(Estimate::TRIAL, count) {
            Ok(Trial::Finished(seconds)) => guess.timed(seconds).weighed(job.memory.peak()),
            Ok(trial) => guess.after(trial),
            Err(Error::OutOfReach(reason)) => Estimate { objection: Some(reason), ..guess },
            Err(error) => return Err(error),
        })
    }

    fn counter<'a>(
        &self,
        query: &'a Query,
        sweep: Option<&'a mut SharedSweep>,
        run: &Run,
    ) -> Result<Counter<'a>> {
        let mut counter = Counter::new(query);
        if let Some(table) = self.table() {
            counter = counter.by(table);
        } else if let Some(name) = &self.by {
            match Measure::named(name, query) {
                Ok(measure) => counter = counter.by_measure(measure),
                Err(error) => invalid!("`by` takes start, ends, move, next or a measure: {error}"),
            }
        }
        if let Some(engine) = self.chosen_engine(run)? {
            counter = counter.engine(engine);
        }
        if self.whole_sweep {
            counter = counter.whole_sweep();
        }
        if self.other_order {
            counter = counter.other_order();
        }
        if let Some(sweep) = sweep {
            counter = counter.sharing(sweep);
        }
        Ok(counter)
    }
}
