//! Finds one tour, or two, or the reason why there is none.
//!
//! No one method suits every board, so they take turns, the cheapest first. Each has a budget of
//! work and not of time, so the answer is the same on every machine. Under a time limit, they go on
//! with ever larger budgets.

mod backtrack;
mod cover;
mod cut;
mod cycles;
mod explanation;
mod few;
mod finds;
mod magic;
mod patch;
mod pieces;
mod puzzle;
mod sat;
mod stir;
mod symmetric;
mod trials;
mod warnsdorff;

pub use explanation::Explanation;
pub(crate) use explanation::check_is_for_people;
pub(crate) use few::few_tours;
use finds::{Finds, Status};
pub(crate) use stir::stir;
pub(crate) use trials::solutions;

use crate::error::{Error, Result, invalid};
use crate::frontier::{Failure, FrontierPlan, Model, OrderTuning, SignatureGraph};
use crate::measure::BestTours;
use crate::memory;
use crate::problem::Problem;
use crate::query::Query;
use crate::run::{Job, Run};
use crate::sample::counted_none;
use crate::tiny;
use crate::tours::Tours;

/// Budgets of patching, in steps over the board, and of backtracking, in nodes.
const BRIEF_PATCHING: usize = 30_000;
const LONG_PATCHING: usize = 30_000_000;
const BRIEF_SEARCH: u64 = 1 << 16;
const FAIR_SEARCH: u64 = 1 << 24;
const LONG_SEARCH: u64 = 1 << 31;
/// Budgets of the search for a cut, in moves looked at, and of the SAT solver, in conflicts.
const BRIEF_CUTTING: usize = 1 << 21;
const LONG_CUTTING: usize = 1 << 27;
const FAIR_SAT: u64 = 1 << 18;
const LONG_SAT: u64 = 1 << 20;
/// Budgets of deductions and trials, in sheets.
const BRIEF_TRIALS: u64 = 1 << 12;
const FAIR_TRIALS: u64 = 1 << 16;
const LONG_TRIALS: u64 = 1 << 21;
/// On a board of up to so many squares, no method needs threads or much memory.
const MOST_TINY: usize = 12;
/// Signatures that are found in a moment, and in about a minute.
const FEW_SIGNATURES: f64 = 1e6;
const MANY_SIGNATURES: f64 = 3e8;

const SEARCHED_IN_VAIN: &str = "a complete search found none";

/// An order in which plain backtracking tries moves. The first tour that it meets is the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Order {
    /// As in Wirth's program: (1,2), (2,1), (2,-1) and on round the compass, in rows and columns.
    Wirth,
    /// By index, which gives the first tour in list order.
    Lexicographic,
    /// The square with the fewest onward moves first, and of those the lowest. It takes a board of any size.
    Warnsdorff,
}

impl std::fmt::Display for Order {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Finds a tour of a query, the same one every time.
///
/// ```
/// use ktour::{Error, Query, Run, Solver};
/// let tour = Solver::new(&Query::new("50x50".parse()?)).solve(&Run::new())?;
/// assert_eq!((tour.len(), tour[0]), (2500, 0));
/// let none = Solver::new(&Query::new("4x4".parse()?)).solve(&Run::new());
/// assert!(matches!(none, Err(Error::NoTour(_))));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Solver<'a> {
    query: &'a Query,
    order: Option<Order>,
    seed: Option<u64>,
}

impl<'a> Solver<'a> {
    /// A solver that takes whichever method is quickest.
    pub fn new(query: &'a Query) -> Self {
        Self { query, order: None, seed: None }
    }

    /// Backtracks in a fixed order instead. That can take for ever from 9x9 on.
    pub fn order(self, order: Order) -> Self {
        Self { order: Some(order), ..self }
    }

    /// Finds another tour for each seed, at any size. Unlike a sample, it is not uniform.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// A tour. Without clues, a goal, magic or a seed, it starts on the board's first square if any tour does.
    pub fn solve(self, run: &Run) -> Result<Vec<u32>> {
        Ok(self.find(run, 1)?.swap_remove(0))
    }

    /// A tour, and a second one unless it is proved that there is no other.
    pub fn solve_twice(self, run: &Run) -> Result<(Vec<u32>, Option<Vec<u32>>)> {
        let mut tours = self.find(run, 2)?;
        Ok((tours.remove(0), tours.pop()))
    }

    fn find(self, run: &Run, wanted: usize) -> Result<Vec<Vec<u32>>> {
        if self.order == Some(Order::Wirth) && !self.query.board.is_flat() {
            invalid!("`order=wirth` goes round the compass, which only a flat board has");
        }
        if self.order.is_some() && self.seed.is_some() {
            invalid!("`seed` does not go with `order`, which leaves nothing to chance");
        }
        if self.query.goal.is_some() {
            return self.find_best(run, wanted);
        } else if self.query.magic {
            return self.find_magic(run, wanted);
        }
        let is_tiny = tiny::may_be(self.query) && self.query.board.square_count() <= MOST_TINY;
        let job = if is_tiny { Job::tiny(run)? } else { Job::new(run)? };
        job.begin("solving");
        let mut finds = Finds::new(self.query, wanted, self.seed);
        let mut queries = vec![self.query.directed()];
        if !self.query.is_pinned() && (self.seed.is_none() || self.query.is_cyclic()) {
            let first_square = self.query.board.squares().next().expect("a board has squares");
            queries.insert(0, Query { start: Some(first_square), ..self.query.directed() });
            queries.truncate(if self.query.is_cyclic() { 1 } else { 2 });
        }
        let mut reason = None;
        for (index, query) in queries.iter().enumerate() {
            let is_persistent = job.time_left().is_some() && index + 1 == queries.len();
            // The symmetries that are wanted depend on the equivalence, which these queries leave out.
            let mut problem = Problem::new(query)?;
            problem.wanted_symmetries = self.query.wanted_symmetries();
            reason =
                problem.obstacle().or_else(|| problem.embedding.three_lines_forbid(query.closure));
            if reason.is_none() {
                let status = match self.order {
                    _ if is_tiny
                        && tiny::tours(query, &problem, 1)
                            .is_some_and(|tours| tours.is_empty()) =>
                    {
                        Status::Settled
                    }
                    _ if problem.wanted_symmetries.is_some() => {
                        symmetric::search(&job, &problem, self.order, is_persistent, &mut finds)?
                    }
                    Some(Order::Warnsdorff) => warnsdorff::search(&job, &problem, &mut finds)?,
                    Some(order) => backtrack::search(&job, &problem, order, u64::MAX, &mut finds)?,
                    None => try_methods(&job, &problem, is_persistent, &mut finds)?,
                };
                reason = (status == Status::Settled)
                    .then(|| finds.reason.take().unwrap_or_else(|| SEARCHED_IN_VAIN.to_owned()));
            }
            if finds.has_enough() {
                return Ok(finds.into_tours());
            }
        }
        match (reason, finds.into_tours()) {
            (Some(reason), tours) if tours.is_empty() => Err(Error::NoTour(reason)),
            (Some(_), tours) => Ok(tours),
            (None, tours) => Err(gave_up(&tours)),
        }
    }

    fn find_best(self, run: &Run, wanted: usize) -> Result<Vec<Vec<u32>>> {
        let problem = Problem::new(self.query)?;
        let tours = match (self.order, wanted) {
            (Some(order @ (Order::Wirth | Order::Warnsdorff)), _) => {
                invalid!("`order={order}` does not go with `fewest` or `most`")
            }
            (None, 1) if let Some(seed) = self.seed => {
                Tours::sample(self.query, 1, seed).to_vec(run)?
            }
            (None, 1) => {
                let mut tour = BestTours::one(&Job::new(run)?, self.query, &problem)?;
                tour.iter_mut().for_each(|tour| problem.embedding.to_squares(tour));
                Vec::from_iter(tour)
            }
            _ => Tours::all(self.query).limit(wanted as u64).to_vec(run)?,
        };
        let none = || problem.obstacle().map_or_else(counted_none, Error::NoTour);
        if tours.is_empty() { Err(none()) } else { Ok(tours) }
    }
}

fn gave_up(found: &[Vec<u32>]) -> Error {
    let second = if found.is_empty() { "" } else { "second " };
    Error::OutOfReach(format!("gave up: no {second}tour was found, but there may be one"))
}

type Method<'a> = dyn Fn(&mut Finds) -> Result<Status> + 'a;

/// If it `is_persistent`, only the time limit makes it give up.
fn try_methods(
    job: &Job,
    problem: &Problem,
    is_persistent: bool,
    finds: &mut Finds,
) -> Result<Status> {
    let search = |nodes, finds: &mut Finds| match problem.len() {
        ..=crate::search::MAX_SQUARES => {
            backtrack::search(job, problem, Order::Lexicographic, nodes, finds)
        }
        _ => Ok(Status::Open),
    };
    let descend_whole = |most_signatures, finds: &mut Finds| {
        if problem.is_puzzle() {
            return Ok(Status::Open);
        }
        // A tour's images are tours too, and may be the second one.
        let model = Model::around_clues(problem).without_symmetries();
        let is_cycle = model.ends.is_none();
        descend(job, problem, model, is_cycle, most_signatures, finds)
    };
    let is_puzzle = problem.is_puzzle();
    let follow_waypoints = |budget, finds: &mut Finds| match problem.via[..] {
        [] => Ok(Status::Open),
        _ => trials::search(job, problem, budget, finds),
    };
    let methods: [&Method; _] = [
        &|finds| match finds.seed {
            Some(_) => trials::search(job, problem, BRIEF_TRIALS, finds),
            None => Ok(Status::Open),
        },
        &|finds| patch::search(job, problem, 0, BRIEF_PATCHING, finds),
        &|finds| search(BRIEF_SEARCH, finds),
        &|finds| trials::settle_if_unique(job, problem, BRIEF_TRIALS, finds),
        &|finds| match is_puzzle {
            true => puzzle::search(job, problem, finds),
            false => cut::search(job, problem, BRIEF_CUTTING, finds),
        },
        &|finds| descend_whole(FEW_SIGNATURES, finds),
        &|finds| follow_waypoints(FAIR_TRIALS, finds),
        &|finds| patch::search(job, problem, 1, LONG_PATCHING, finds),
        &|finds| search(FAIR_SEARCH, finds),
        &|finds| cut::search(job, problem, LONG_CUTTING, finds),
        &|finds| cycles::search(job, problem, FAIR_SAT, finds),
        &|finds| descend_whole(MANY_SIGNATURES, finds),
        &|finds| cycles::search(job, problem, LONG_SAT, finds),
        &|finds| follow_waypoints(LONG_TRIALS, finds),
        &|finds| search(LONG_SEARCH, finds),
        &|finds| {
            if problem.has_inner_pins() {
                puzzle::search(job, problem, finds)
            } else {
                Ok(Status::Open)
            }
        },
    ];
    let mut status = until_settled(&methods, finds)?;
    if is_persistent && is_puzzle && status == Status::Open && problem.via.is_empty() {
        return search(u64::MAX, finds);
    }
    let mut round = 1;
    while is_persistent && status == Status::Open {
        job.check()?;
        round += 1;
        let growth = 1 << round.min(30);
        let methods: [&Method; _] = [
            &|finds| patch::search(job, problem, round, LONG_PATCHING, finds),
            &|finds| cycles::search(job, problem, LONG_SAT * growth, finds),
            &|finds| follow_waypoints(LONG_TRIALS * growth, finds),
            &|finds| search(LONG_SEARCH * growth, finds),
        ];
        status = until_settled(&methods, finds)?;
    }
    Ok(status)
}

fn until_settled(methods: &[&Method], finds: &mut Finds) -> Result<Status> {
    for method in methods {
        if method(finds)? == Status::Settled {
            return Ok(Status::Settled);
        }
    }
    Ok(Status::Open)
}

/// The frontier engine's turn, if the model has few enough signatures.
fn descend(
    job: &Job,
    problem: &Problem,
    model: Model,
    is_cycle: bool,
    most_signatures: f64,
    finds: &mut Finds,
) -> Result<Status> {
    // Finding one tour takes far less time than a count, so it is worth less of a search for an order.
    let tuning = OrderTuning { share_of_effort: 0.01, ..OrderTuning::COUNTING };
    let outcome = FrontierPlan::new(job, model, &tuning).and_then(|plan| {
        if plan.guess(&tuning).signatures > most_signatures {
            return Ok(Status::Open);
        }
        let ample = plan.ample_memory();
        SignatureGraph::new(job, plan, ample)
            .descend(|path| finds.offer_both_ways(problem, path, is_cycle))?;
        Ok(Status::Settled)
    });
    match outcome {
        Err(Failure::TooWide { .. }) => Ok(Status::Open),
        Err(Failure::OutOfMemory { needed, .. }) => do_without(job, "the frontier engine", needed),
        outcome => Ok(outcome?),
    }
}

/// Another method might find another tour, and a cap must not change the answer. So a job under a
/// cap is refused. One that has all of the machine's memory says so, and goes on.
fn do_without(job: &Job, method: &str, bytes: f64) -> Result<Status> {
    let shortage =
        format!("there is too little memory for {method}, which needs {}", memory::advice(bytes));
    if job.is_capped() {
        return Err(Error::OutOfReach(shortage));
    }
    job.warn(&format!("{shortage}. Other methods are slower, and may find another tour"));
    Ok(Status::Open)
}

#[cfg(test)]
mod tests;
