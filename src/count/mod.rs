//! Counting tours.

mod by_frontier;
mod by_search;
mod choose;
mod partial;
mod recorder;
mod result;

pub use partial::Partial;
use partial::start_groups;
use recorder::Recorder;
pub use result::{Count, Engine};

use crate::error::{Error, Result, invalid};
use crate::frontier::FrontierPlan;
use crate::problem::Problem;
use crate::query::{Equivalence, Query};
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
    by_start: bool,
    resumed: Option<Partial>,
    saver: Option<Box<Saver<'a>>>,
}

impl<'a> Counter<'a> {
    /// A count on the faster engine. One that is out of reach of both is refused.
    pub fn new(query: &'a Query) -> Self {
        Self { query, engine: None, by_start: false, resumed: None, saver: None }
    }

    /// Uses this engine, however long it may take.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Counts the tours from each square, for [`Count::starting_at`]. The count is then their sum.
    pub fn by_start(self) -> Self {
        Self { by_start: true, ..self }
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
        if self.by_start && self.query.equivalence != Equivalence::Directed {
            invalid!("--undirected and --distinct do not go with --by start");
        }
        if self.by_start && self.query.start.is_some() {
            invalid!("--start does not go with --by start, which tries every start");
        }
        if self.engine != Some(Engine::Search) {
            choose::check_is_not_vast(self.query)?;
        }
        let (job, problem) = (Job::new(run)?, Problem::new(self.query)?);
        let groups = start_groups(&problem, self.by_start);
        if let Some(state) = self.resumed.take() {
            self.check_is_same_count(&state, shard)?;
            return self.finish(&job, &problem, &groups, Recorder::new(state, savers), None);
        }
        let fresh = |engine| Partial::new(self.query, self.by_start, shard, engine);
        if let Some(engine) = self.engine {
            choose::check(&problem, engine)?;
            return self.finish(
                &job,
                &problem,
                &groups,
                Recorder::new(fresh(engine), savers),
                None,
            );
        }

        let mut problems = groups.iter().map(|group| problem_of(self.query, &problem, group));
        let first =
            problems.find(|first| !first.as_ref().is_ok_and(|first| first.obstacle().is_some()));
        let first = first.transpose()?.filter(|first| first.len() > 1);
        let plan = first.as_ref().map(|first| choose::faster(&job, first)).transpose()?.flatten();
        let (by_frontier, by_search) = (fresh(Engine::Frontier), fresh(Engine::Search));
        if let (Some(first), Some(_)) = (first, &plan) {
            // Memory differs between runs, so it must not sway a count that is shared between them.
            let may_switch = shard == Shard::WHOLE && savers.is_empty();
            match self.finish(&job, &problem, &groups, Recorder::new(by_frontier, savers), plan) {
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
        job.in_rest(|| self.finish(&job, &problem, &groups, Recorder::new(by_search, savers), None))
    }

    fn check_is_same_count(&self, state: &Partial, shard: Shard) -> Result<()> {
        state.check_version()?;
        let is_same =
            (&state.query, state.by_start, state.shard) == (self.query, self.by_start, shard);
        if !is_same || self.engine.is_some_and(|engine| engine != state.engine) {
            let by = if state.by_start { " by start" } else { "" };
            invalid!(
                "the checkpoint belongs to another job: a count{by} of {}, shard {}, on the {} engine",
                state.query,
                state.shard,
                state.engine
            );
        }
        Ok(())
    }

    fn finish(
        &self,
        job: &Job,
        problem: &Problem,
        groups: &[Vec<u32>],
        mut recorder: Recorder,
        mut first_plan: Option<FrontierPlan>,
    ) -> Result<Partial> {
        let mut count_groups = || {
            while let Some((group, _)) = recorder.partial.next {
                let Some(starts) = groups.get(group) else {
                    invalid!("the saved work does not fit the board")
                };
                job.check()?;
                recorder.partial.sums.resize_with(group + 1, Default::default);
                let share =
                    group as f64 / groups.len() as f64..(group + 1) as f64 / groups.len() as f64;
                job.within(share, || {
                    let problem = problem_of(self.query, problem, starts)?;
                    if problem.obstacle().is_some() {
                        Ok(())
                    } else if recorder.partial.engine == Engine::Search || problem.len() == 1 {
                        by_search::count(job, &problem, &mut recorder)
                    } else {
                        by_frontier::count(job, &problem, first_plan.take(), &mut recorder)
                    }
                })?;
                recorder.partial.next = (group + 1 < groups.len()).then_some((group + 1, 0));
                recorder.partial.remainder = None;
            }
            Ok(())
        };
        let outcome = count_groups();
        // A job that was refused, or has not begun, has nothing worth carrying on from.
        if matches!(outcome, Ok(()) | Err(Error::Cancelled | Error::TimeLimit))
            && recorder.partial.is_begun()
        {
            recorder.save();
        }
        outcome.map(|()| recorder.partial)
    }
}

/// The problem for a group of starts. Every square of a cycle starts as many tours as there are cycles.
fn problem_of<'a>(
    query: &Query,
    problem: &'a Problem,
    starts: &[u32],
) -> Result<std::borrow::Cow<'a, Problem>> {
    match starts.first().filter(|_| !problem.is_cyclic()) {
        Some(&start) => {
            Problem::new(&query.clone().with_start(start)?).map(std::borrow::Cow::Owned)
        }
        None => Ok(std::borrow::Cow::Borrowed(problem)),
    }
}
