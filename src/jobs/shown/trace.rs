//! The search for one tour, move by move.

use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;

use super::{judge, problem_of};
use crate::base::error::{Error, Result, invalid};
use crate::engines::search::{self, Happening, Purpose, Setback, Shortcuts, Tracing};
use crate::jobs::find::Order;
use crate::jobs::find::SEARCHED_IN_VAIN;
use crate::jobs::find::backtrack::round_the_compass;
use crate::model::problem::Problem;
use crate::model::query::{Closure, Equivalence, Query};
use crate::run::{Job, Run};

/// A reason names no more squares than this.
const MOST_NAMED: usize = 4;
const EVENTS_PER_CHECK: u64 = 1024;

/// The piece moves to a square, or backs out of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceEvent {
    /// The step that the square has on the path, counted from 1.
    pub step: usize,
    /// The square that is entered or left.
    pub square: u32,
    /// Why the piece backs out. A move has none.
    pub reason: Option<BackReason>,
}

impl TraceEvent {
    /// `move` or `back`.
    pub fn name(&self) -> &'static str {
        if self.reason.is_some() { "back" } else { "move" }
    }
}

/// Why the search backs out of a square. It displays as words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BackReason {
    words: Cow<'static, str>,
    squares: Vec<u32>,
    is_dead_end: bool,
}

impl BackReason {
    /// The squares that it is about, such as one that would be stranded.
    pub fn squares(&self) -> &[u32] {
        &self.squares
    }

    /// Whether no move was made from the square.
    pub fn is_dead_end(&self) -> bool {
        self.is_dead_end
    }

    #[cfg(feature = "files")]
    pub(crate) fn words(&self) -> &str {
        &self.words
    }

    fn of(setback: Setback, problem: &Problem) -> Self {
        let name = |vertex: u32| problem.embedding.algebraic(vertex);
        let words = match &setback {
            Setback::NoMove => "no free square is a move away".into(),
            Setback::NoLegalMove => "no move fits the given squares and moves".into(),
            Setback::WrongEnd => match problem.closure {
                Closure::Closed => {
                    "the board is full but the tour does not close as it must".into()
                }
                _ => "the board is full but the tour may not end here".into(),
            },
            Setback::Unwanted => "the board is full but the tour is not of the wanted kind".into(),
            Setback::NoEndLeft => "no square is left on which the tour may end".into(),
            Setback::Overdue(vertex) => {
                format!("the clues leave no step at which to reach {}", name(*vertex)).into()
            }
            Setback::Stranding(vertices) if vertices.len() > MOST_NAMED => {
                format!("going on would strand one of {} squares", vertices.len()).into()
            }
            Setback::Stranding(vertices) => {
                let names = Vec::from_iter(vertices.iter().copied().map(name));
                format!("going on would strand {}", names.join(" or ")).into()
            }
            Setback::Reserved(vertex) => {
                format!("the only move is to {} which must come last", name(*vertex)).into()
            }
            Setback::Crowded(vertex) => {
                format!("going on would strand one of the squares that need {}", name(*vertex))
                    .into()
            }
            Setback::TooSoon => "this square must come last".into(),
            Setback::Taken => "going on would strand one of the squares that need this one".into(),
            Setback::Exhausted => "every move from here has been tried".into(),
            Setback::ExhaustedWithinClues => {
                "every move from here that fits the clues has been tried".into()
            }
        };
        let is_dead_end = !matches!(setback, Setback::Exhausted | Setback::ExhaustedWithinClues);
        let mut squares = match setback {
            Setback::Overdue(vertex) | Setback::Reserved(vertex) | Setback::Crowded(vertex) => {
                vec![vertex]
            }
            Setback::Stranding(vertices) => vertices,
            _ => Vec::new(),
        };
        problem.embedding.to_squares(&mut squares);
        Self { words, squares, is_dead_end }
    }
}

impl fmt::Display for BackReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}

/// How a [`Trace`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TraceEnd {
    /// The last event completed a tour.
    Tour,
    /// There is no tour, for this reason.
    NoTour(String),
    /// The search had more events, but it was stopped by the limit or by the visitor.
    CutShort,
}

/// Shows the search for one tour. It ends with the tour that [`Solver`](crate::Solver) finds in that order.
///
/// ```
/// use std::ops::ControlFlow;
/// use ktour::{Query, Run, Trace, TraceEnd};
/// let query = Query::new("5x5".parse()?);
/// let mut path = Vec::new();
/// let end = Trace::new(&query).visit(&Run::new(), |event| {
///     match &event.reason {
///         None => path.push(event.square),
///         Some(reason) => println!("back from {:?}: {reason}", path.pop()),
///     }
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!((end, path.len()), (TraceEnd::Tour, 25));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Trace<'a> {
    query: &'a Query,
    order: Option<Order>,
    prunes: bool,
    limit: u64,
}

impl<'a> Trace<'a> {
    /// A pruned search, in Wirth's order on a flat board, and elsewhere by index.
    pub fn new(query: &'a Query) -> Self {
        Self { query, order: None, prunes: true, limit: u64::MAX }
    }

    /// Tries the moves in this order.
    pub fn order(self, order: Order) -> Self {
        Self { order: Some(order), ..self }
    }

    /// Makes every move that the rules of the game allow, as the textbook does.
    pub fn without_pruning(self) -> Self {
        Self { prunes: false, ..self }
    }

    /// Stops after so many events.
    pub fn limit(self, events: u64) -> Self {
        Self { limit: events, ..self }
    }

    /// Shows `visitor` each event as it happens, on this thread and in constant memory.
    pub fn visit(
        &self,
        run: &Run,
        mut visitor: impl FnMut(TraceEvent) -> ControlFlow<()>,
    ) -> Result<TraceEnd> {
        self.visit_by_pointer(run, &mut visitor)
    }

    fn visit_by_pointer(
        &self,
        run: &Run,
        visitor: &mut dyn FnMut(TraceEvent) -> ControlFlow<()>,
    ) -> Result<TraceEnd> {
        let order = self.checked_order()?;
        let query = &self.searched_query();
        let problem = &problem_of(query)?;
        let shortcuts = Shortcuts { prunes: self.prunes, reverses_paths: false };
        let search = search::with_shortcuts(problem, Purpose::List, shortcuts)?;
        let job = &Job::tiny(run)?;
        job.begin("tracing");
        if let Some(reason) = problem.obstacle().filter(|_| self.prunes) {
            return Ok(TraceEnd::NoTour(reason));
        }

        let compass = if order == Order::Wirth { round_the_compass(problem) } else { Vec::new() };
        let rank = |from: u32, to: u32, exits: usize| match order {
            Order::Wirth => compass[from as usize].iter().take_while(|&&other| other != to).count(),
            Order::Lexicographic => 0,
            Order::Warnsdorff => exits,
        };
        let mut events = 0;
        let mut is_cut_short = false;
        let mut take = |Happening { depth, vertex, setback }| {
            let square = problem.embedding.squares[vertex as usize];
            let reason = setback.map(|setback| BackReason::of(setback, problem));
            is_cut_short = events == self.limit
                || visitor(TraceEvent { step: depth + 1, square, reason }).is_break();
            events += 1;
            if events % EVENTS_PER_CHECK == 0 {
                job.check()?;
            }
            if is_cut_short { Err(Error::Cancelled) } else { Ok(()) }
        };
        let tracing = Tracing { rank: &rank, accepts: judge(query, problem), take: &mut take };
        match search.trace(job, tracing) {
            Err(_) if is_cut_short => Ok(TraceEnd::CutShort),
            Err(stop) => Err(stop),
            Ok(true) => Ok(TraceEnd::Tour),
            Ok(false) => Ok(TraceEnd::NoTour(SEARCHED_IN_VAIN.to_owned())),
        }
    }

    fn checked_order(&self) -> Result<Order> {
        if self.query.equivalence != Equivalence::Directed {
            invalid!(
                "`undirected` and `distinct` say which tours count as one, and a trace looks for only one"
            );
        }
        let board = &self.query.board;
        let usual = if board.is_flat() { Order::Wirth } else { Order::Lexicographic };
        let order = self.order.unwrap_or(usual);
        order.check_suits(board).map(|()| order)
    }

    /// Every cycle goes through the first square.
    fn searched_query(&self) -> Query {
        let start = if self.query.is_cyclic() {
            self.query.board.squares().next()
        } else {
            self.query.start
        };
        Query { start, ..self.query.clone() }
    }
}
