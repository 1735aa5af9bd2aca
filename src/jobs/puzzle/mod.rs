//! Makes puzzles: takes a random tour, writes in every step, and rubs clues out while one solution is left.
//!
//! Attempt `i` uses only random stream `i` of the seed, and whether a clue can go is a fact about the
//! puzzle. So the puzzles depend neither on the threads nor on how quickly that is found out.

mod made;
mod solutions;
mod thinning;

use std::collections::HashSet;
use std::fmt;
use std::ops::ControlFlow;

pub use made::Puzzle;
use serde::Serialize;
use thinning::Thinner;

use crate::base::error::{Error, Result, invalid};
use crate::base::random::Random;
use crate::base::text::counted;
use crate::engines::deduce::Grade;
use crate::jobs::solve::check_is_for_people;
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::{Job, Run};

/// It gives up after so many fruitless attempts in a row, divided by the square of the squares. The
/// last of a small board's puzzles are rare, so each puzzle that is made earns some more.
const PATIENCE: usize = 2_000_000;
const PATIENCE_RANGE: (usize, usize) = (40, 20_000);
const PATIENCE_PER_PUZZLE: usize = 20;
const BYTES_PER_SQUARE: usize = 32;

/// Puzzles that all differ, each with exactly one solution. It displays as the job in words.
///
/// The query's clues stay in every puzzle. Its other conditions, such as the piece and the walls, are
/// rules that whoever solves it must be told.
///
/// ```
/// use ktour::{Grade, Puzzles, Query, Run, Solver};
/// let query = Query::new("5x5".parse()?).with_piece("king".parse()?);
/// let puzzles = Puzzles::new(&query, 3, 42).grade(Grade::Easy).to_vec(&Run::new())?;
/// let (tour, second) = Solver::new(puzzles[0].query()).solve_twice(&Run::new())?;
/// assert_eq!((&tour[..], second), (puzzles[0].solution(), None));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Puzzles {
    query: Query,
    size: u64,
    #[serde(with = "crate::base::decimal")]
    seed: u64,
    method: u32,
    grade: Option<Grade>,
    symmetric_clues: bool,
    waypoints: bool,
}

impl Puzzles {
    /// `size` puzzles, in which no added clue is spare. With the same seed, fewer are a prefix of more.
    /// The board must be one that can be drawn, and have 512 squares at most.
    pub fn new(query: &Query, size: u64, seed: u64) -> Self {
        let query = query.clone();
        Self { query, size, seed, method: 1, grade: None, symmetric_clues: false, waypoints: false }
    }

    /// Only puzzles of this grade. They may have spare clues.
    pub fn grade(self, grade: Grade) -> Self {
        Self { grade: Some(grade), ..self }
    }

    /// The clues' squares are the same after a half turn. One of a pair may be spare.
    pub fn symmetric_clues(self) -> Self {
        Self { symmetric_clues: true, ..self }
    }

    /// The clues are waypoints, from the first square to the last, instead of steps.
    pub fn waypoints(self) -> Self {
        Self { waypoints: true, ..self }
    }

    /// Makes them by this method, which with the seed fixes the puzzles for good. There is only method 1.
    pub fn method(self, method: u32) -> Result<Self> {
        if method != 1 {
            invalid!("there is no method {method} of making puzzles: this ktour has 1");
        }
        Ok(Self { method, ..self })
    }

    /// All the puzzles at once.
    pub fn to_vec(&self, run: &Run) -> Result<Vec<Puzzle>> {
        let mut puzzles = Vec::new();
        self.visit(run, |puzzle| {
            puzzles.push(puzzle);
            ControlFlow::Continue(())
        })?;
        Ok(puzzles)
    }

    /// Gives `visit` each puzzle, on this thread, until there are no more or it breaks. If the board does
    /// not seem to have so many, or any of the grade, it ends with [`Error::OutOfReach`].
    pub fn visit(&self, run: &Run, mut visit: impl FnMut(Puzzle) -> ControlFlow<()>) -> Result<()> {
        check_is_for_people(&self.query, "a puzzle")?;
        if !self.query.board.is_drawable() {
            invalid!("a puzzle needs a flat or wrapped board, and not a box or a graph");
        }
        let query = &self.query.numbered();
        let job = &Job::new(run)?;
        let problem = &Problem::new(query)?;
        let thinner = &Thinner::new(job, self, problem)?;
        let patience = (PATIENCE / problem.len().pow(2)).clamp(PATIENCE_RANGE.0, PATIENCE_RANGE.1);
        let mut made = HashSet::new();
        let mut fruitless = 0;
        let mut is_spent = false;
        solutions::with_source(job, query, problem, self.seed, |solution_of| {
            job.begin("making puzzles");
            job.in_order(
                (0..).take_while(|_| self.size > 0).map(Ok),
                || {
                    |attempt, outbox| {
                        let random = &mut Random::for_attempt(self.seed, attempt, 1);
                        let puzzle = thinner.puzzle(&solution_of(attempt)?, random)?;
                        outbox.send(puzzle, BYTES_PER_SQUARE * problem.len())
                    }
                },
                |puzzle: Option<Puzzle>| {
                    let Some(puzzle) = puzzle.filter(|puzzle| made.insert(puzzle.fingerprint()))
                    else {
                        fruitless += 1;
                        is_spent = fruitless > patience + PATIENCE_PER_PUZZLE * made.len();
                        return if is_spent {
                            ControlFlow::Break(())
                        } else {
                            ControlFlow::Continue(())
                        };
                    };
                    fruitless = 0;
                    job.report(made.len() as f64 / self.size as f64);
                    visit(puzzle)?;
                    if made.len() as u64 == self.size {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                },
            )
        })?;
        if !is_spent {
            return Ok(());
        }
        let kind = self.grade.map_or(String::new(), |grade| format!("{grade} "));
        Err(Error::OutOfReach(match made.len() {
            0 => format!(
                "gave up: {fruitless} attempts gave no {kind}puzzle. Try another `grade`, or another board"
            ),
            made => format!(
                "gave up after {}: {fruitless} more attempts gave no new one. Ask for fewer, or take a larger board",
                counted(made, &format!("{kind}puzzle"))
            ),
        }))
    }
}

impl fmt::Display for Puzzles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grade = self.grade.map_or(String::new(), |grade| format!("{grade} "));
        let Self { query, seed, method, .. } = self;
        let puzzles = counted(self.size, &format!("{grade}puzzle"));
        write!(f, "{puzzles} among the {query} with seed {seed}, by method {method}")
    }
}
