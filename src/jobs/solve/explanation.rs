//! How a person can solve a puzzle.

use std::fmt;

use super::Solver;
use crate::base::error::{Result, invalid};
use crate::engines::deduce::{self, Grade, MAX_SQUARES};
use crate::model::problem::Problem;
use crate::model::query::{Equivalence, Query};
use crate::run::{Job, Run};

/// The deductions that solve a puzzle. It displays as a line for each, and then the grade.
///
/// ```
/// use ktour::{Board, Explanation, Grade, Query, Run};
/// let query = Query::new(Board::new(1, 3)?.with_clues([(1, 0)])?).with_piece("wazir".parse()?);
/// let explanation = Explanation::new(&query, &Run::new())?;
/// assert_eq!(explanation.grade(), Some(Grade::Easy));
/// assert!(explanation.to_string().starts_with("Step 2 is on b1"));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    lines: Vec<String>,
    grade: Option<Grade>,
    solutions: Vec<Vec<u32>>,
}

impl Explanation {
    /// Solves a puzzle of up to 512 squares. If it has several solutions, the deductions stop short.
    pub fn new(query: &Query, run: &Run) -> Result<Self> {
        check_is_for_people(query, "`explain`")?;
        let query = &query.numbered();
        let (first, second) = Solver::new(query).solve_twice(run)?;
        let vertices = query.board.vertices();
        let only = Vec::from_iter(first.iter().map(|&square| vertices[square as usize]));
        let only = second.is_none().then_some(&only[..]);
        let job = &Job::new(run)?;
        job.begin("explaining");
        let (lines, grade) = deduce::explain(job, &Problem::new(query)?, only)?;
        Ok(Self {
            lines,
            grade: only.map(|_| grade),
            solutions: [first].into_iter().chain(second).collect(),
        })
    }

    /// The deductions in order, as sentences. Those within a trial are indented.
    pub fn lines(&self) -> &[String] {
        &self.lines
    }

    /// `None` if there are several solutions.
    pub fn grade(&self) -> Option<Grade> {
        self.grade
    }

    /// The solution, or two if there are several.
    pub fn solutions(&self) -> &[Vec<u32>] {
        &self.solutions
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        self.grade.map_or(Ok(()), |grade| writeln!(f, "grade: {grade}"))
    }
}

/// Refuses a query that the deductions do not cover.
pub(crate) fn check_is_for_people(query: &Query, job: &str) -> Result<()> {
    let squares = query.board.square_count();
    if query.equivalence != Equivalence::Directed
        || query.symmetry.is_some()
        || query.goal.is_some()
    {
        invalid!(
            "{job} does not go with `undirected`, `distinct`, `symmetry`, `fewest` or `most`: every numbering that fits the clues is a solution"
        );
    } else if query.magic {
        invalid!("{job} does not go with `magic`, since no deduction adds up a line");
    } else if squares > MAX_SQUARES {
        invalid!("{job} takes at most {MAX_SQUARES} squares, and this board has {squares}");
    }
    Ok(())
}
