//! Finds one tour, or two, or the reason why there is none.

mod explanation;
mod magic;
#[cfg(feature = "files")]
mod standard;

pub use self::explanation::Explanation;
pub(crate) use self::explanation::check_is_for_people;
#[cfg(feature = "files")]
pub(crate) use self::standard::Standard;
use crate::base::error::{Error, Result, invalid};
use crate::engines::tiny;
use crate::jobs::best::{BestTours, OneBest};
use crate::jobs::find::{Finds, Order, Status, backtrack, symmetric, turns, warnsdorff};
use crate::jobs::list::Tours;
use crate::jobs::sample::counted_none;
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::{Job, Run};

/// On a board of up to so many squares, no method needs threads or much memory.
const MOST_TINY: usize = 12;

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
    is_for_puzzles: bool,
}

impl<'a> Solver<'a> {
    /// A solver that takes whichever method is quickest.
    pub fn new(query: &'a Query) -> Self {
        Self { query, order: None, seed: None, is_for_puzzles: false }
    }

    /// Keeps to the methods whose tour decides the puzzles of a seed.
    pub(crate) fn for_puzzles(self) -> Self {
        Self { is_for_puzzles: true, ..self }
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
        self.order.map(|order| order.check_suits(&self.query.board)).transpose()?;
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
        finds.is_for_puzzles = self.is_for_puzzles;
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
                    None => turns::search(&job, &problem, is_persistent, &mut finds)?,
                };
                reason = (status == Status::Settled).then(|| finds.reason());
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
            (None, 1) => match BestTours::one(&Job::new(run)?, self.query, &problem)? {
                OneBest::Found(mut tour) => {
                    problem.embedding.to_squares(&mut tour);
                    vec![tour]
                }
                OneBest::NoTour => Vec::new(),
                OneBest::NeedsList => Tours::all(self.query).limit(1).to_vec(run)?,
            },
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
