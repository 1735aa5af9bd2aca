//! Counting tours.

mod choose;
mod ledger;
mod partial;
mod result;

use ledger::Ledger;
pub use partial::Partial;
use partial::start_groups;
pub use result::{Count, Engine};

use crate::error::{Error, Result, invalid};
use crate::frontier;
use crate::problem::Problem;
use crate::query::{Equivalence, Query};
use crate::run::{Job, Run, Shard};

type Saver<'a> = Box<dyn FnMut(&Partial) + Send + 'a>;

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
    saver: Option<Saver<'a>>,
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
    pub fn count_shard(mut self, shard: Shard, run: &Run) -> Result<Partial> {
        if self.by_start && self.query.equivalence != Equivalence::Directed {
            invalid!("--undirected and --distinct do not go with --by start");
        }
        if self.by_start && self.query.start.is_some() {
            invalid!("--start does not go with --by start, which tries every start");
        }
        let (job, problem) = (Job::new(run)?, Problem::new(self.query)?);
        let groups = start_groups(&problem, self.by_start);
        if let Some(state) = self.resumed.take() {
            self.check_is_same_count(&state, shard)?;
            return self.finish(&job, &problem, &groups, state, None);
        }
        let fresh = |engine| Partial::new(self.query, self.by_start, shard, engine);
        if let Some(engine) = self.engine {
            choose::check(&problem, engine)?;
            return self.finish(&job, &problem, &groups, fresh(engine), None);
        }

        let mut problems = groups.iter().map(|group| problem_of(&problem, group));
        let first =
            problems.find(|first| !first.as_ref().is_ok_and(|first| first.obstacle().is_some()));
        let first = first.transpose()?.filter(|first| first.len() > 1);
        let plan = first.as_ref().map(|first| choose::faster(&job, first)).transpose()?.flatten();
        let (by_frontier, by_search) = (fresh(Engine::Frontier), fresh(Engine::Search));
        if let (Some(first), Some(_)) = (first, &plan) {
            // Memory differs between runs, so it must not sway a count that is shared between them.
            let may_switch = shard == Shard::WHOLE && self.saver.is_none();
            match self.finish(&job, &problem, &groups, by_frontier, plan) {
                Err(Error::OutOfReach(_))
                    if may_switch && choose::search_seconds(&first) < 600.0 => {}
                Err(Error::OutOfReach(reason)) if may_switch => {
                    return Err(choose::out_of_reach(&first, &reason));
                }
                outcome => return outcome,
            }
        }
        self.finish(&job, &problem, &groups, by_search, None)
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
        &mut self,
        job: &Job,
        problem: &Problem,
        groups: &[Vec<u32>],
        partial: Partial,
        first_plan: Option<frontier::Plan>,
    ) -> Result<Partial> {
        let mut ledger = Ledger::new(job, partial, first_plan, self.saver.as_mut());
        let mut count_groups = || {
            while let Some((group, term)) = ledger.partial.next {
                let Some(starts) = groups.get(group) else {
                    invalid!("the saved work does not fit the board")
                };
                job.check()?;
                ledger.partial.sums.resize_with(group + 1, Default::default);
                let share =
                    group as f64 / groups.len() as f64..(group + 1) as f64 / groups.len() as f64;
                job.within(share, || {
                    ledger.count_group(&*problem_of(problem, starts)?, group, term)
                })?;
                ledger.partial.next = (group + 1 < groups.len()).then_some((group + 1, 0));
                ledger.partial.remainder = None;
            }
            Ok(())
        };
        let outcome = count_groups();
        // A job that was refused has nothing worth carrying on from.
        if matches!(outcome, Ok(()) | Err(Error::Cancelled | Error::TimeLimit)) {
            ledger.save();
        }
        outcome.map(|()| ledger.partial)
    }
}

/// The problem for a group of starts. Every square of a cycle starts as many tours as there are cycles.
fn problem_of<'a>(problem: &'a Problem, starts: &[u32]) -> Result<std::borrow::Cow<'a, Problem>> {
    match starts.first().filter(|_| !problem.query.is_cyclic()) {
        Some(&start) => {
            Problem::new(&problem.query.clone().with_start(start)?).map(std::borrow::Cow::Owned)
        }
        None => Ok(std::borrow::Cow::Borrowed(problem)),
    }
}
