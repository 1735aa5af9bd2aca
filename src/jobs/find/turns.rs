//! The order in which the methods take their turns, and the budget of each.

use super::descend::{self, FEW_SIGNATURES, MANY_SIGNATURES};
use super::{Finds, Order, Status, backtrack, cut, cycles, patch, puzzle, trials};
use crate::base::error::Result;
use crate::model::problem::Problem;
use crate::run::{Job, MAX_SQUARES};

/// Budgets of patching, in steps over the board, and of backtracking, in nodes.
const BRIEF_PATCHING: usize = 30_000;
const LONG_PATCHING: usize = 30_000_000;
const REORDERING_PER_SQUARE: usize = 50_000;
const MOST_REORDERING: usize = 1 << 31;
/// With more waypoints than one to so many squares, few tours keep their order, and deductions do better.
const SQUARES_PER_REORDERED: usize = 8;
/// On so small a board, the SAT solver brings clues into place sooner than reversals do.
const FEW_SQUARES: usize = 128;
pub(super) const BRIEF_SEARCH: u64 = 1 << 16;
const FAIR_SEARCH: u64 = 1 << 24;
const LONG_SEARCH: u64 = 1 << 31;
/// Budgets of the search for a cut, in moves looked at, and of the SAT solver, in conflicts.
pub(super) const BRIEF_CUTTING: usize = 1 << 21;
const LONG_CUTTING: usize = 1 << 27;
const BRIEF_SAT: u64 = 1 << 12;
pub(super) const FAIR_SAT: u64 = 1 << 18;
const LONG_SAT: u64 = 1 << 20;
/// On a graph with more moves, a flow or a formula takes long even to set up.
const FEW_MOVES: usize = 1 << 13;
/// Budgets of deductions and trials, in sheets.
pub(super) const BRIEF_TRIALS: u64 = 1 << 12;
const FAIR_TRIALS: u64 = 1 << 16;
pub(super) const LONG_TRIALS: u64 = 1 << 21;

/// A method with its budget.
#[derive(Clone, Copy)]
pub(super) enum Turn {
    /// Deductions and trials.
    Trials {
        sheets: u64,
    },
    /// The same, but a choice between several solutions is left to the later turns.
    TrialsIfUnique {
        sheets: u64,
    },
    /// Joins paths and cycles into one. Each round begins with others.
    Patch {
        round: u64,
        steps: usize,
    },
    /// The same, and then brings the waypoints and the clues of each tour into place.
    Reorder {
        round: u64,
    },
    Backtrack {
        nodes: u64,
    },
    /// Tries to give each square its two moves, without regard to cycles. It can only prove that there is no tour.
    Flow,
    /// Looks for a set of squares that proves that there is no tour.
    Cut {
        moves: usize,
    },
    /// The frontier engine.
    Descend {
        signatures: f64,
    },
    /// The SAT solver, with a variable for each move.
    SatOfMoves {
        conflicts: u64,
    },
    /// The SAT solver, with a variable for each square and step.
    SatOfSteps,
}

impl Turn {
    /// Whether it may be left out for lack of memory.
    pub fn needs_memory(self) -> bool {
        matches!(self, Self::Descend { .. } | Self::SatOfMoves { .. } | Self::SatOfSteps)
    }
    fn take(self, job: &Job, problem: &Problem, finds: &mut Finds) -> Result<Status> {
        match self {
            Self::Trials { sheets } => trials::search(job, problem, sheets, finds),
            Self::TrialsIfUnique { sheets } => {
                trials::settle_if_unique(job, problem, sheets, finds)
            }
            Self::Patch { round, steps } => patch::search(job, problem, round, steps, 0, finds),
            Self::Reorder { round } => {
                let reordering = (REORDERING_PER_SQUARE * problem.len()).min(MOST_REORDERING);
                patch::search(job, problem, round, 0, reordering, finds)
            }
            Self::Backtrack { .. } if problem.len() > MAX_SQUARES => Ok(Status::Open),
            Self::Backtrack { nodes } => {
                backtrack::search(job, problem, Order::Lexicographic, nodes, finds)
            }
            Self::Flow if problem.may_give_each_its_moves() => Ok(Status::Open),
            Self::Flow => {
                finds.reason =
                    Some("the squares cannot all be given the moves that a tour needs".to_owned());
                Ok(Status::Settled)
            }
            Self::Cut { moves } => cut::search(job, problem, moves, finds),
            Self::Descend { signatures } => descend::search(job, problem, signatures, finds),
            Self::SatOfMoves { conflicts } => cycles::search(job, problem, conflicts, finds),
            Self::SatOfSteps => puzzle::search(job, problem, finds),
        }
    }
}

/// Gives each its turn, until one settles the question.
pub(super) fn take_all(
    job: &Job,
    problem: &Problem,
    turns: &[Turn],
    finds: &mut Finds,
) -> Result<Status> {
    for turn in turns {
        if turn.take(job, problem, finds)? == Status::Settled {
            return Ok(Status::Settled);
        }
    }
    Ok(Status::Open)
}

/// If it `is_persistent`, it goes on with ever larger budgets, and only the time limit makes it give up.
pub(crate) fn search(
    job: &Job,
    problem: &Problem,
    is_persistent: bool,
    finds: &mut Finds,
) -> Result<Status> {
    let turns = [brief_round(problem, finds), long_round(problem)].concat();
    let mut status = take_all(job, problem, &turns, finds)?;
    if !is_persistent || status == Status::Settled {
        return Ok(status);
    }
    if problem.is_puzzle() && problem.via.is_empty() {
        return Turn::Backtrack { nodes: u64::MAX }.take(job, problem, finds);
    }
    let mut round = 1;
    while status == Status::Open {
        job.check()?;
        round += 1;
        status = take_all(job, problem, &later_round(problem, round), finds)?;
    }
    Ok(status)
}

/// The turns that take a tenth of a second or so. Their order decides which tour is found first.
pub(super) fn brief_round(problem: &Problem, finds: &Finds) -> Vec<Turn> {
    let has_few_marks = match problem.via.len() {
        0 => problem.is_puzzle() && !problem.is_dense_puzzle() && problem.len() > FEW_SQUARES,
        waypoints => SQUARES_PER_REORDERED * waypoints < problem.len(),
    };
    let has_few_moves = problem.graph.edge_count() <= FEW_MOVES;
    those_that_apply([
        (finds.seed.is_some(), Turn::Trials { sheets: BRIEF_TRIALS }),
        (true, Turn::Patch { round: 0, steps: BRIEF_PATCHING }),
        (true, Turn::Backtrack { nodes: BRIEF_SEARCH }),
        (has_few_marks, Turn::Reorder { round: 0 }),
        (true, Turn::TrialsIfUnique { sheets: BRIEF_TRIALS }),
        (true, Turn::Cut { moves: BRIEF_CUTTING }),
        (has_few_moves, Turn::Flow),
        (true, Turn::Descend { signatures: FEW_SIGNATURES }),
        (has_few_moves && !finds.is_for_puzzles, Turn::SatOfMoves { conflicts: BRIEF_SAT }),
    ])
}

fn long_round(problem: &Problem) -> Vec<Turn> {
    let has_waypoints = !problem.via.is_empty();
    those_that_apply([
        (problem.is_puzzle(), Turn::SatOfSteps),
        (has_waypoints, Turn::Trials { sheets: FAIR_TRIALS }),
        (true, Turn::Patch { round: 1, steps: LONG_PATCHING }),
        (true, Turn::Backtrack { nodes: FAIR_SEARCH }),
        (true, Turn::Cut { moves: LONG_CUTTING }),
        (true, Turn::SatOfMoves { conflicts: FAIR_SAT }),
        (true, Turn::Descend { signatures: MANY_SIGNATURES }),
        (true, Turn::SatOfMoves { conflicts: LONG_SAT }),
        (has_waypoints, Turn::Trials { sheets: LONG_TRIALS }),
        (true, Turn::Backtrack { nodes: LONG_SEARCH }),
        (problem.has_inner_pins(), Turn::SatOfSteps),
    ])
}

fn those_that_apply(turns: impl IntoIterator<Item = (bool, Turn)>) -> Vec<Turn> {
    turns.into_iter().filter(|&(applies, _)| applies).map(|(_, turn)| turn).collect()
}

fn later_round(problem: &Problem, round: u64) -> Vec<Turn> {
    let growth = 1 << round.min(30);
    let mut turns = vec![
        Turn::Patch { round, steps: LONG_PATCHING },
        Turn::SatOfMoves { conflicts: LONG_SAT * growth },
    ];
    if !problem.via.is_empty() {
        turns.extend([Turn::Reorder { round }, Turn::Trials { sheets: LONG_TRIALS * growth }]);
    }
    turns.push(Turn::Backtrack { nodes: LONG_SEARCH * growth });
    turns
}
