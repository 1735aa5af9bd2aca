//! Plans a count, once. An estimate shows the plan, and the count runs it.

use super::by_frontier::FrontierTerms;
use super::by_search::SearchCount;
use super::choose::{self, ChosenEngine};
use super::recorder::Recorder;
use super::sweeps::Sweeps;
use super::table::Table;
use super::table_sweep::TableSweep;
use super::{Counter, Engine, Partial, Saver, SharedSweep};
use crate::base::error::{Error, Result, invalid};
use crate::engines::frontier::FrontierPlan;
use crate::model::problem::Problem;
use crate::run::{Estimate, Job, Shard};

/// Search stands in for the frontier engine only if it would take no longer, given the memory.
const MOST_SECONDS_OF_STAND_IN: f64 = 600.0;
/// About so many classes of a table have a say in the choice of its engine.
const CLASSES_WEIGHED: usize = 8;

/// The ways to count, the quickest first.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// The frontier engine, with steps shared between the entries of a table or the boards of a range.
    Together,
    Frontier,
    /// Search, where the frontier engine lacks the memory.
    StandIn,
    Search,
}

impl Way {
    fn engine(self) -> Engine {
        match self {
            Self::Together | Self::Frontier => Engine::Frontier,
            Self::StandIn | Self::Search => Engine::Search,
        }
    }
}

/// The entries to count, and the ways to try.
struct WaysToTry {
    table: Table,
    /// What the frontier engine counts instead.
    simpler: Option<Table>,
    ways: Vec<Way>,
    /// The order of the first term, if choosing the ways has found one.
    first_order: Option<FrontierPlan>,
}

pub(super) struct Planner<'a> {
    counter: &'a Counter<'a>,
    shard: Shard,
    is_saved: bool,
    sweeps: Sweeps,
}

pub(super) struct Plan<'a> {
    pub estimate: Estimate,
    table: &'a Table,
    /// What is counted already.
    start: Partial,
    work: Work<'a>,
}

enum Work<'a> {
    Together(Box<TableSweep<'a>>),
    /// One class after another. It has the number and the plan of the first class that may have tours. The
    /// later classes are planned when their turn comes, and are estimated to cost as much as that one.
    ByClass(Option<(usize, ClassPlan<'a>)>, Sweeps),
}

enum ClassPlan<'a> {
    Search(Box<SearchCount>),
    Frontier(FrontierTerms<'a>),
}

impl<'a> Planner<'a> {
    pub fn new(counter: &'a Counter, shard: Shard, is_saved: bool) -> Self {
        let sweeps = Sweeps::new(counter);
        Self { counter, shard, is_saved, sweeps }
    }

    /// Gives `attempt` the plan of the quickest way that is in reach, and that of the next if it runs
    /// out of room after all. If no way is left, returns the estimate of the last, with its objection.
    pub fn try_plans<T>(
        &self,
        job: &Job,
        mut attempt: impl FnMut(Plan) -> Result<T>,
    ) -> Result<Result<T, Estimate>> {
        let WaysToTry { table, simpler, ways, mut first_order } =
            match unless_refused(self.choose(job))? {
                Ok(choice) => choice,
                Err(reason) => return Ok(Err(Estimate::refused(reason))),
            };
        let mut last_refused = Estimate::of_nothing();
        for way in ways {
            let table =
                simpler.as_ref().filter(|_| way.engine() == Engine::Frontier).unwrap_or(&table);
            last_refused = match unless_refused(self.plan(job, table, way, &mut first_order))? {
                Ok(None) => continue,
                Ok(Some(plan)) => {
                    match self.try_plan(job, plan, way, &last_refused, &mut attempt)? {
                        Ok(result) => return Ok(Ok(result)),
                        Err(refused) => refused,
                    }
                }
                Err(reason) => Estimate::refused(reason),
            };
            if let Some(sweep) = self.counter.shared_sweep(self.shard) {
                sweep.give_up();
            }
            // Memory differs between machines, so it must not sway how a shard is counted.
            if self.shard != Shard::WHOLE {
                break;
            }
        }
        Ok(Err(last_refused))
    }

    /// The result of `attempt`, or the plan's estimate with the objection to it.
    fn try_plan<T>(
        &self,
        job: &Job,
        mut plan: Plan,
        way: Way,
        last_refused: &Estimate,
        attempt: impl FnOnce(Plan) -> Result<T>,
    ) -> Result<Result<T, Estimate>> {
        let mut estimate = plan.estimate.clone();
        // An engine that is asked for starts however long it will take.
        if self.counter.engine.is_none() {
            estimate = estimate.judged();
        }
        if estimate.objection.is_some() {
            return Ok(Err(estimate));
        }
        if let Some(reason) = &last_refused.objection {
            let instead = if way == Way::StandIn {
                "Search takes over"
            } else {
                "Each count is made by itself"
            };
            let caution = format!("{reason}. {instead}, and is much slower");
            job.warn(&caution);
            plan.estimate.caution = Some(caution);
        }
        let outcome = unless_refused(job.in_rest(|| attempt(plan)))?;
        Ok(outcome.map_err(|reason| Estimate { objection: Some(reason), ..estimate }))
    }

    fn choose(&self, job: &Job) -> Result<WaysToTry> {
        choose::check_is_not_vast(self.counter.query, self.counter.engine)?;
        let mut table = Table::new(self.counter.query, self.counter.by)?;
        table.disproof = self.counter.disproof(job, &table.whole, self.shard)?;
        let mut simpler = table.simpler()?;
        let (ways, first_order) = self.ways(job, simpler.as_mut().unwrap_or(&mut table))?;
        Ok(WaysToTry { table, simpler, ways, first_order })
    }

    /// The error for a count that no way could make.
    pub fn refusal(&self, refused: &Estimate) -> Error {
        let reason = refused.objection().unwrap_or_default();
        Error::OutOfReach(match self.counter.engine {
            Some(_) => reason.to_owned(),
            None if self.counter.query.board.square_count() > crate::run::MAX_SQUARES => {
                format!(
                    "this count is out of reach: {reason}.\nTry a narrower board, or `solve` for one tour."
                )
            }
            None => format!(
                "this count is out of reach: {reason}.\nTry a narrower board, or `solve` for one tour. \
                 `engine=search` starts however long it will take."
            ),
        })
    }

    /// With the order of the first term, if the choice has found one. It marks a table that is to be counted by cases.
    fn ways(&self, job: &Job, table: &mut Table) -> Result<(Vec<Way>, Option<FrontierPlan>)> {
        let Counter { engine, resumed, .. } = self.counter;
        let is_in_range = self.counter.shared_sweep(self.shard).is_some();
        if let Some(state) = resumed {
            let ways = match state.engine {
                Engine::Search => vec![Way::Search],
                _ if state.together.is_some() => vec![Way::Together],
                _ if is_in_range && state.remainder.is_none() => vec![Way::Together, Way::Frontier],
                _ => vec![Way::Frontier],
            };
            return Ok((ways, None));
        }
        choose::check(&table.whole, *engine)?;
        let first =
            table.first_to_count(job, 0)?.map(|(_, first)| first).filter(|first| first.len() > 1);
        let order = match (engine, &first) {
            (Some(Engine::Search), _) | (None, None) => return Ok((vec![Way::Search], None)),
            (None, Some(first)) if !is_in_range => match choose::faster(job, first, self.sweeps)? {
                ChosenEngine::Search if self.search_suits_later_classes(job, table)? => {
                    return Ok((vec![Way::Search], None));
                }
                ChosenEngine::Search => None,
                ChosenEngine::Frontier(order) => order.map(|order| *order),
                ChosenEngine::FrontierByCases => {
                    table.by_cases = true;
                    None
                }
            },
            _ => None,
        };
        // The engine is stored, and a later run may have more memory.
        let may_search = engine.is_none() && !self.is_saved;
        Ok((
            [
                (!table.by_cases).then_some(Way::Together),
                Some(Way::Frontier),
                may_search.then_some(Way::StandIn),
            ]
            .into_iter()
            .flatten()
            .collect(),
            order,
        ))
    }

    /// One engine counts the whole table, and its first entry may be a dead end among vast ones.
    fn search_suits_later_classes(&self, job: &Job, table: &Table) -> Result<bool> {
        for problem in table.sample_after(0, CLASSES_WEIGHED).1 {
            if !matches!(choose::faster(job, &problem, self.sweeps)?, ChosenEngine::Search) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn start(&self, table: &Table, way: Way) -> Partial {
        self.counter.resumed.clone().unwrap_or_else(|| {
            let mut fresh = Partial::new(self.counter.query, table.by, self.shard, way.engine());
            (fresh.disproof, fresh.by_cases) = (table.disproof.clone(), table.by_cases);
            fresh
        })
    }

    /// `None` if the way does not apply.
    fn plan<'t>(
        &'t self,
        job: &Job,
        table: &'t Table,
        way: Way,
        first_order: &mut Option<FrontierPlan>,
    ) -> Result<Option<Plan<'t>>> {
        let mut start = self.start(table, way);
        let sweep = if way == Way::Together { self.counter.shared_sweep(self.shard) } else { None };
        if way == Way::Together && sweep.is_none() {
            let Some((sweep, estimate)) = TableSweep::new(job, table, &mut start)? else {
                return Ok(None);
            };
            return Ok(Some(Plan {
                estimate,
                table,
                start,
                work: Work::Together(Box::new(sweep)),
            }));
        }
        let first =
            start.next.map(|(class, _)| table.first_to_count(job, class)).transpose()?.flatten();
        let Some((class, problem)) = first else {
            return Ok(Some(Plan {
                estimate: Estimate::of_nothing(),
                table,
                start,
                work: Work::ByClass(None, self.sweeps),
            }));
        };
        if way == Way::StandIn && choose::search_seconds(&problem) > MOST_SECONDS_OF_STAND_IN {
            return Ok(None);
        }
        let (plan, estimate) =
            ClassPlan::new(job, &problem, &start, first_order.take(), sweep, self.sweeps)?;
        let estimate = estimate.repeated(table.classes_to_count(class) as f64);
        Ok(Some(Plan {
            estimate,
            table,
            start,
            work: Work::ByClass(Some((class, plan)), self.sweeps),
        }))
    }
}

/// Sets a refusal apart from the errors that end a job.
fn unless_refused<T>(outcome: Result<T>) -> Result<Result<T, String>> {
    match outcome {
        Err(Error::OutOfReach(reason)) => Ok(Err(reason)),
        outcome => outcome.map(Ok),
    }
}

impl Plan<'_> {
    /// Whether it may run out of memory, and can be tried without harm to the counts after it.
    pub fn is_in_doubt(&self) -> bool {
        let is_in_range = matches!(&self.work, Work::ByClass(Some((_, ClassPlan::Frontier(terms))), _) if terms.sweep.is_some());
        self.estimate.terms.iter().any(|term| term.caution.is_some()) && !is_in_range
    }

    pub fn run(self, job: &Job, savers: &mut [Box<Saver>]) -> Result<Partial> {
        job.forecast(self.estimate.seconds, None);
        let mut recorder = Recorder::new(self.start, savers);
        let outcome = match self.work {
            Work::Together(sweep) => sweep.run(job, &mut recorder),
            Work::ByClass(first, sweeps) => {
                count_classes(job, self.table, first, sweeps, &mut recorder)
            }
        };
        // A job that was refused, or has not begun, has nothing worth carrying on from.
        if matches!(outcome, Ok(()) | Err(Error::Cancelled | Error::TimeLimit))
            && recorder.partial.is_begun()
        {
            recorder.save();
        }
        outcome.map(|()| recorder.partial)
    }
}

fn count_classes(
    job: &Job,
    table: &Table,
    mut first: Option<(usize, ClassPlan)>,
    sweeps: Sweeps,
    recorder: &mut Recorder,
) -> Result<()> {
    let classes = table.classes.len();
    recorder.partial.next.take_if(|_| classes == 0);
    while let Some((class, _)) = recorder.partial.next {
        if class >= classes {
            invalid!("the saved work does not fit the board");
        }
        job.check()?;
        recorder.partial.sums.resize_with(class + 1, Default::default);
        if let Some(problem) = table.problem(class)? {
            let plan = match first.take_if(|(planned, _)| *planned == class) {
                Some((_, plan)) => plan,
                None => ClassPlan::new(job, &problem, &recorder.partial, None, None, sweeps)?.0,
            };
            let share = class as f64 / classes as f64..(class + 1) as f64 / classes as f64;
            job.within(share, || match plan {
                ClassPlan::Search(search) => search.run(job, &problem, class, recorder),
                ClassPlan::Frontier(terms) => terms.run(job, &problem, class, recorder),
            })?;
        }
        recorder.move_on((class + 1 < classes).then_some((class + 1, 0)));
    }
    Ok(())
}

impl<'a> ClassPlan<'a> {
    /// What `state` has left of a class.
    fn new(
        job: &Job,
        problem: &Problem,
        state: &Partial,
        first_order: Option<FrontierPlan>,
        sweep: Option<&'a SharedSweep>,
        sweeps: Sweeps,
    ) -> Result<(Self, Estimate)> {
        if state.engine == Engine::Search || problem.len() == 1 {
            SearchCount::new(job, problem, state)
                .map(|(plan, estimate)| (Self::Search(Box::new(plan)), estimate))
        } else {
            FrontierTerms::new(job, problem, state, first_order, sweep, sweeps)
                .map(|(plan, estimate)| (Self::Frontier(plan), estimate))
        }
    }
}
