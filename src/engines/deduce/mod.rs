//! Solves puzzles as a person does. One set of deductions grades a puzzle, explains it and, with
//! trials within trials, finds all its solutions.
//!
//! The deductions of each grade decide which puzzles a seed gives, so they must not change.

mod exhaust;
mod reach;
mod rules;
mod sheet;
mod words;

use std::ops::ControlFlow;

use rules::Level;
use sheet::{Conflict, Sheet};

use crate::base::error::Result;
use crate::model::problem::Problem;
use crate::run::Job;

pub(crate) const MAX_SQUARES: usize = 512;

/// How hard a puzzle is, by the hardest deduction that it needs.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Grade {
    /// There is always a step with one possible square, or a square with one possible step, going
    /// only by the numbers just before and after it.
    Easy,
    /// It needs arguments about distances and dead ends.
    Medium,
    /// It needs a trial.
    Hard,
}

#[derive(Clone, Copy)]
pub(crate) enum Fact {
    /// This step, counted from 0, is on this square.
    Step(usize, u32),
    /// The tour makes this move, one way or the other.
    Link(u32, u32),
    /// It makes both moves.
    Corridor([u32; 3]),
}

#[derive(Clone)]
enum Reason {
    OnlySquare,
    OnlyStep,
    OnlySquareInReach,
    OnlyStepInReach,
    /// A link leads there from this numbered square.
    Linked(u32),
    FewWays,
    LookAhead {
        tried: u32,
        conflict: Conflict,
    },
    Trial {
        tried: u32,
        log: Vec<Deduction>,
        conflict: Conflict,
    },
    /// No single trial helps, and a search rules out all but one of these places.
    Search(Vec<u32>),
}

#[derive(Clone)]
struct Deduction {
    fact: Fact,
    reason: Reason,
}

impl Reason {
    fn shows(self, fact: Fact) -> Deduction {
        Deduction { fact, reason: self }
    }

    fn grade(&self) -> Grade {
        match self {
            Self::OnlySquare | Self::OnlyStep => Grade::Easy,
            Self::Trial { .. } | Self::Search(_) => Grade::Hard,
            _ => Grade::Medium,
        }
    }
}

/// Gives `$work` the problem's first sheet, or its conflict, with sets that are wide enough.
macro_rules! with_sheet {
    ($problem:expr, |$sheet:ident| $work:expr) => {
        match $problem.len() {
            ..=64 => with_sheet!(1, $problem, $sheet, $work),
            65..=128 => with_sheet!(2, $problem, $sheet, $work),
            129..=256 => with_sheet!(4, $problem, $sheet, $work),
            _ => with_sheet!(8, $problem, $sheet, $work),
        }
    };
    ($words:literal, $problem:expr, $sheet:ident, $work:expr) => {{
        let $sheet = Sheet::<$words>::new($problem);
        $work
    }};
}

/// Whether the deductions up to a grade fill in every step, which proves that there is no other
/// solution. For the hardest grade, no trial is made within another.
pub(crate) fn is_solved_at(grade: Grade, problem: &Problem) -> bool {
    let lowest = if grade == Grade::Easy { Level::Glance } else { Level::Distances };
    let levels = lowest..=Level::highest_of(grade);
    with_sheet!(problem, |sheet| sheet
        .is_ok_and(|mut sheet| sheet.deduce(levels, None).is_ok() && sheet.is_full()))
}

/// For a problem with one solution.
pub(crate) fn grade(problem: &Problem) -> Grade {
    let lower =
        [Grade::Easy, Grade::Medium].into_iter().find(|&grade| is_solved_at(grade, problem));
    lower.unwrap_or(Grade::Hard)
}

/// The deductions in words, and the grade of the hardest. Given the problem's only `solution`, they
/// go on to the end. Without it they stop where no trial helps.
pub(crate) fn explain(
    job: &Job,
    problem: &Problem,
    solution: Option<&[u32]>,
) -> Result<(Vec<String>, Grade)> {
    let log = with_sheet!(problem, |sheet| match sheet {
        Ok(sheet) => sheet.deductions(job, solution)?,
        Err(_) => Vec::new(),
    });
    let hardest = log.iter().map(|deduction| deduction.reason.grade()).max();
    Ok((words::lines(problem, &log), hardest.unwrap_or(Grade::Easy)))
}

impl<const W: usize> Sheet<'_, W> {
    fn deductions(mut self, job: &Job, solution: Option<&[u32]>) -> Result<Vec<Deduction>> {
        let mut log = Vec::new();
        while self.deduce(Level::Glance..=Level::LookAhead, Some(&mut log)).is_ok()
            && !self.is_full()
        {
            job.check()?;
            let searched = |solution: &[u32]| {
                let steps = self.unplaced.iter().map(|step| step as usize);
                let step = steps.min_by_key(|&step| self.places[step].count())?;
                let reason = Reason::Search(self.places[step].iter().collect());
                Some(reason.shows(Fact::Step(step, solution[step])))
            };
            let Some(deduction) = self.trial(true).or_else(|| searched(solution?)) else { break };
            self.write(deduction.fact).expect("a deduction is true of every solution");
            log.push(deduction);
        }
        Ok(log)
    }
}

/// A search for solutions. Every numbering of a cycle is one.
pub(crate) struct Trials<'a> {
    pub job: &'a Job<'a>,
    /// How many sheets it may look at.
    pub budget: u64,
    /// Only solutions of which this is false are wanted.
    pub denied: Option<Fact>,
    /// Says which of some options is tried first.
    pub choose: &'a mut dyn FnMut(&[Fact]) -> usize,
}

impl Trials<'_> {
    /// Shows `take` the solutions until it breaks. Returns whether it has seen them all.
    pub fn run(
        self,
        problem: &Problem,
        take: &mut dyn FnMut(&[u32]) -> ControlFlow<()>,
    ) -> Result<bool> {
        with_sheet!(problem, |sheet| sheet
            .map_or(Ok(true), |sheet| exhaust::search(sheet, self, take)))
    }
}
