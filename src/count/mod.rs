//! Counting tours.

mod by_frontier;
mod by_search;
mod choose;
mod estimate;
mod partial;
mod recorder;
mod result;
mod shared;
mod table;
mod table_sweep;
mod terms;

use std::borrow::Cow;

use self::choose::ChosenEngine;
pub use self::partial::Partial;
use self::recorder::Recorder;
pub use self::result::{Count, Engine};
pub use self::shared::SharedSweep;
pub use self::table::By;
use self::table::Class;
use self::table_sweep::TableSweep;
use crate::error::{Error, Result, invalid};
use crate::frontier::FrontierPlan;
use crate::problem::Problem;
use crate::query::Query;
use crate::run::{Job, Run, Shard, ShardResult};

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
    by: Option<By>,
    sweep: Option<&'a mut SharedSweep>,
    resumed: Option<Partial>,
    saver: Option<Box<Saver<'a>>>,
}

impl<'a> Counter<'a> {
    /// A count on the faster engine. One that is out of reach of both is refused.
    pub fn new(query: &'a Query) -> Self {
        Self { query, engine: None, by: None, sweep: None, resumed: None, saver: None }
    }

    /// Uses this engine, however long it may take.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Counts the tours from each square, for [`Count::starting_at`]. The count is then their sum.
    pub fn by_start(self) -> Self {
        self.by(By::Start)
    }

    /// Makes a table of counts, for [`Count::entries`].
    pub fn by(self, table: By) -> Self {
        Self { by: Some(table), ..self }
    }

    /// Shares work with the counts of other boards of the same width.
    pub fn sharing(self, sweep: &'a mut SharedSweep) -> Self {
        Self { sweep: Some(sweep), ..self }
    }

    /// Shows `save` the state of the count after each piece of work, and when it ends or is stopped.
    pub fn on_save(self, save: impl FnMut(&Partial) + Send + 'a) -> Self {
        Self { saver: Some(Box::new(save)), ..self }
    }

    /// Carries on from a state that [`on_save`](Self::on_save) was shown, for the same count.
    pub fn resume(self, state: Partial) -> Self {
        Self { resumed: Some(state), ..self }
    }

    /// Runs the whole count.
    pub fn count(self, run: &Run) -> Result<Count> {
        Partial::merge(&[self.count_shard(Shard::WHOLE, run)?])
    }

    /// Runs one shard of the count, for [`Partial::merge`].
    pub fn count_shard(self, shard: Shard, run: &Run) -> Result<Partial> {
        self.count_saving(shard, run, None)
    }

    /// Runs one shard, and shows each state to `also_save` as well as to the caller's own function.
    pub(crate) fn count_saving(
        mut self,
        shard: Shard,
        run: &Run,
        also_save: Option<&mut Saver>,
    ) -> Result<Partial> {
        let mut own_save = self.saver.take();
        let savers = own_save.as_deref_mut().map(|save| save as &mut Saver).into_iter();
        let savers = &mut Vec::from_iter(savers.chain(also_save.map(|save| save as &mut Saver)));
        if self.engine != Some(Engine::Search) {
            choose::check_is_not_vast(self.query)?;
        }
        let (job, tally) = (Job::new(run)?, Tally::new(self.query, self.by)?);
        let mut sweep =
            self.sweep.take().filter(|sweep| self.by.is_none() && sweep.serves(self.query));
        let (is_swept, is_saved) = (sweep.is_some(), !savers.is_empty());
        let mut finish = |partial, plan| {
            tally.finish(&job, Recorder::new(partial, savers), plan, sweep.as_deref_mut())
        };
        if let Some(state) = self.resumed.take() {
            self.check_is_same_count(&state, shard)?;
            return finish(state, None);
        }
        let fresh = |engine| Partial::new(self.query, self.by, shard, engine, &tally.whole);
        let first = tally.first_to_count()?;
        if let Some(engine) = self.engine {
            choose::check(&tally.whole, engine)?;
            return finish(fresh(engine), None);
        }

        let choice = match &first {
            None => ChosenEngine::Search,
            Some(_) if is_swept => ChosenEngine::Frontier(None),
            Some(first) => choose::faster(&job, first)?,
        };
        if let (Some(first), ChosenEngine::Frontier(plan)) = (first, choice) {
            // Memory differs between runs, so it must not sway a count that is shared between them.
            let may_switch = shard == Shard::WHOLE && !is_saved;
            match finish(fresh(Engine::Frontier), plan.map(|plan| *plan)) {
                Err(Error::OutOfReach(reason)) if may_switch => {
                    match choose::search_seconds(&first) {
                        ..600.0 => {
                            job.warn(&format!("{reason}. Search takes over, and is much slower"))
                        }
                        seconds => return Err(choose::out_of_reach(seconds, &reason)),
                    }
                }
                outcome => return outcome,
            }
        }
        job.in_rest(|| finish(fresh(Engine::Search), None))
    }

    fn check_is_same_count(&self, state: &Partial, shard: Shard) -> Result<()> {
        state.check_version()?;
        let is_same = (&state.query, state.by(), state.shard) == (self.query, self.by, shard);
        if !is_same || self.engine.is_some_and(|engine| engine != state.engine) {
            let by = state.by().map_or(String::new(), |by| format!(" by {by}"));
            invalid!(
                "the checkpoint belongs to another job: a count{by} of {}, shard {}, on the {} engine",
                state.query,
                state.shard,
                state.engine
            );
        }
        Ok(())
    }
}

/// The problems that a count is made of: one for each class of equal entries in its table.
struct Tally {
    /// With each cycle numbered once. The other numberings are multiplied in at the end.
    query: Query,
    by: Option<By>,
    whole: Problem,
    classes: Vec<Class>,
}

impl Tally {
    fn new(query: &Query, by: Option<By>) -> Result<Self> {
        let query = Query { any_start: false, ..query.clone() };
        let whole = Problem::new(&query)?;
        by.iter().try_for_each(|&by| table::check(by, &query, &whole))?;
        Ok(Self { classes: table::classes(by, &whole), query, by, whole })
    }

    fn problem(&self, class: &Class) -> Result<Cow<'_, Problem>> {
        let query = table::query_for(self.by, class, &self.query, &self.whole)?;
        query.map_or(Ok(Cow::Borrowed(&self.whole)), |query| Problem::new(&query).map(Cow::Owned))
    }

    /// The first problem that needs an engine, by which the engine is chosen.
    fn first_to_count(&self) -> Result<Option<Cow<'_, Problem>>> {
        let mut problems = self.classes.iter().map(|class| self.problem(class));
        let first =
            problems.find(|first| !first.as_ref().is_ok_and(|first| first.obstacle().is_some()));
        Ok(first.transpose()?.filter(|first| first.len() > 1))
    }

    fn finish(
        &self,
        job: &Job,
        mut recorder: Recorder,
        mut first_plan: Option<FrontierPlan>,
        mut sweep: Option<&mut SharedSweep>,
    ) -> Result<Partial> {
        let classes = self.classes.len();
        recorder.partial.next = recorder.partial.next.filter(|_| classes > 0);
        let mut count_classes = || {
            if recorder.may_count_all_at_once()
                && let Some(sweep) = TableSweep::new(job, self)?
                && let Some(sums) = sweep.count(job)?
            {
                recorder.finish_all(sums);
            }
            while let Some((index, _)) = recorder.partial.next {
                let Some(class) = self.classes.get(index) else {
                    invalid!("the saved work does not fit the board")
                };
                job.check()?;
                recorder.partial.sums.resize_with(index + 1, Default::default);
                let problem = self.problem(class)?;
                job.within(
                    index as f64 / classes as f64..(index + 1) as f64 / classes as f64,
                    || {
                        if problem.obstacle().is_some() {
                            Ok(())
                        } else if recorder.partial.engine == Engine::Search || problem.len() == 1 {
                            by_search::count(job, &problem, &mut recorder)
                        } else {
                            by_frontier::count(
                                job,
                                &problem,
                                first_plan.take(),
                                sweep.as_deref_mut(),
                                &mut recorder,
                            )
                        }
                    },
                )?;
                recorder.partial.next = (index + 1 < classes).then_some((index + 1, 0));
                recorder.partial.remainder = None;
            }
            Ok(())
        };
        let outcome = count_classes();
        // A job that was refused, or has not begun, has nothing worth carrying on from.
        if matches!(outcome, Ok(()) | Err(Error::Cancelled | Error::TimeLimit))
            && recorder.partial.is_begun()
        {
            recorder.save();
        }
        outcome.map(|()| recorder.partial)
    }
}
