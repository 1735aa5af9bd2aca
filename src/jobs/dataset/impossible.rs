//! Turns a question into a like one that is proved to have no answer.
//!
//! An opening has its last moves made anew, and a puzzle has a clue moved. The first attempts take only a question
//! with no *giveaway*: the search's pruning finds nothing wrong with it, and its free squares hang together.

use std::collections::HashSet;

use rayon::prelude::*;

use super::filling::{Draft, Placer};
use super::{DataSplit, Task};
use crate::base::error::{Error, Result};
use crate::base::random::Random;
use crate::jobs::completion::Completer;
use crate::model::problem::{Graph, Problem};
use crate::model::query::Query;
use crate::run::Job;

/// After so many attempts, a giveaway is allowed. After as many again, the question is given up.
const SUBTLE_ATTEMPTS: u64 = 1 << 14;
/// One more move of an opening may be made anew after so many attempts.
const ATTEMPTS_PER_MOVE: u64 = 4;
/// The same for one more clue of a puzzle.
const ATTEMPTS_PER_CLUE: u64 = 1024;
/// The attempts of a seed are counted from here, above the sampler's.
const FIRST_ATTEMPT: u64 = 1 << 62;

pub(super) struct Spoiler<'a> {
    pub job: &'a Job<'a>,
    pub query: &'a Query,
    pub placer: &'a Placer<'a>,
    pub split: DataSplit,
    pub seed: u64,
}

impl Spoiler<'_> {
    /// Where two drafts come to the same question, the later one tries again.
    pub fn spoil_all(&self, drafts: Vec<&mut Draft>, seen: &mut HashSet<u128>) -> Result<()> {
        let mut pending = Vec::from_iter(drafts.into_iter().map(|draft| (draft, 0)));
        while !pending.is_empty() {
            let spoil = |(draft, attempt): &(&mut Draft, u64)| self.spoil(draft, *attempt, seen);
            let spoiled: Vec<_> =
                self.job.pool.install(|| pending.par_iter().map(spoil).collect::<Result<_>>())?;
            for ((draft, _), (question, attempt)) in
                std::mem::take(&mut pending).into_iter().zip(spoiled)
            {
                if seen.insert(self.placer.fingerprint(&question, self.split)) {
                    *draft = question;
                } else {
                    pending.push((draft, attempt + 1));
                }
            }
        }
        Ok(())
    }

    /// Also returns the number of the attempt that succeeded.
    fn spoil(
        &self,
        draft: &Draft,
        first_attempt: u64,
        seen: &HashSet<u128>,
    ) -> Result<(Draft, u64)> {
        for attempt in first_attempt..2 * SUBTLE_ATTEMPTS {
            self.job.check()?;
            let random = &mut Random::for_attempt(self.seed, draft.number, FIRST_ATTEMPT + attempt);
            // A start square has no moves to change.
            let is_subtle = attempt < SUBTLE_ATTEMPTS && draft.given != 1;
            let question = match &draft.puzzle {
                Some(puzzle) => self
                    .with_clues_moved(puzzle, attempt, random)
                    .map(|puzzle| (Vec::new(), Some(Box::new(puzzle)))),
                None => self
                    .other_opening(draft, attempt, is_subtle, random)
                    .map(|opening| (opening, None)),
            };
            let Some((tour, puzzle)) = question else { continue };
            let question = Draft { tour, puzzle, ..*draft };
            if !seen.contains(&self.placer.fingerprint(&question, self.split))
                && self.is_impossible(&question, is_subtle)?
            {
                return Ok((question, attempt));
            }
        }
        Err(self.shortage(draft))
    }

    fn other_opening(
        &self,
        draft: &Draft,
        attempt: u64,
        is_subtle: bool,
        random: &mut Random,
    ) -> Option<Vec<u32>> {
        let completer = &self.placer.completer;
        let most_changed = (1 + attempt / ATTEMPTS_PER_MOVE) as usize;
        let changed = 1 + random.below(most_changed.min(draft.given - usize::from(is_subtle)));
        let mut opening = draft.tour[..draft.given - changed].to_vec();
        while opening.len() < draft.given {
            let moves = if is_subtle {
                completer.moves(&opening)
            } else {
                legal_moves(&completer.problem, &opening)
            };
            opening.push(*moves.get(random.below(moves.len().max(1)))?);
        }
        let is_in_split = self.placer.task == Task::Tour
            || self.placer.splitter.of_path(&opening, false) == self.split;
        is_in_split.then_some(opening)
    }

    fn with_clues_moved(&self, puzzle: &Query, attempt: u64, random: &mut Random) -> Option<Query> {
        let mut clues = Vec::from_iter(puzzle.board.clues());
        for _ in 0..=random.below(1 + (attempt / ATTEMPTS_PER_CLUE) as usize).min(clues.len()) {
            let is_empty = |&square: &u32| clues.iter().all(|clue| clue.1 != square);
            let empty = Vec::from_iter(puzzle.board.squares().filter(is_empty));
            let moved = random.below(clues.len().max(1));
            let is_added =
                |clue: &&mut (usize, u32)| self.query.board.clues().all(|own| own != **clue);
            clues.get_mut(moved).filter(is_added)?.1 =
                *empty.get(random.below(empty.len().max(1)))?;
        }
        let vertices = puzzle.board.vertices();
        let places = Vec::from_iter(clues.iter().map(|clue| vertices[clue.1 as usize]));
        if self.placer.splitter.of_set(&places) != self.split {
            return None;
        }
        let board = puzzle.board.clone().without_clues().with_clues(clues).ok()?;
        Some(Query { board, ..puzzle.clone() })
    }

    fn is_impossible(&self, question: &Draft, is_subtle: bool) -> Result<bool> {
        let opening = &question.tour;
        let Some(puzzle) = &question.puzzle else {
            let completer = &self.placer.completer;
            let has_giveaway = || {
                completer.moves(opening).is_empty()
                    || falls_apart(&completer.problem.graph, opening)
            };
            return Ok(
                !(is_subtle && has_giveaway()) && completer.is_soon_refuted(self.job, opening)?
            );
        };
        let problem = Problem::new(puzzle)?;
        if has_clues_too_far_apart(&problem) || (is_subtle && problem.obstacle().is_some()) {
            return Ok(false);
        }
        Completer::new(puzzle)?.is_soon_refuted(self.job, opening)
    }

    fn shortage(&self, draft: &Draft) -> Error {
        let advice = match self.placer.task {
            Task::Tour => {
                "Few start squares have no tour, if any do: give `task=complete`".to_owned()
            }
            Task::Complete => format!(
                "Too few openings of {} steps have no tour: give a longer `given`, or ask for fewer",
                draft.given
            ),
            Task::Puzzle => "Ask for fewer, or take a larger board".to_owned(),
        };
        Error::OutOfReach(format!(
            "the {} give too few different impossible questions for the {} split. {advice}",
            self.query, self.split
        ))
    }
}

/// The next steps that break no rule, however hopeless they are.
fn legal_moves(problem: &Problem, path: &[u32]) -> Vec<u32> {
    let mut moves = problem.left_by_pins(path.len());
    moves.retain(|&to| {
        !path.contains(&to) && path.last().is_none_or(|&from| problem.graph.joins(from, to))
    });
    moves
}

/// Whether the free squares are in several pieces.
fn falls_apart(graph: &Graph, path: &[u32]) -> bool {
    let mut is_reached = vec![false; graph.len()];
    path.iter().for_each(|&vertex| is_reached[vertex as usize] = true);
    let mut waiting = Vec::from_iter(graph.vertices().find(|&vertex| !is_reached[vertex as usize]));
    while let Some(vertex) = waiting.pop() {
        if !std::mem::replace(&mut is_reached[vertex as usize], true) {
            waiting.extend(graph.neighbours(vertex));
        }
    }
    is_reached.contains(&false)
}

/// That is as plain as an illegal move.
fn has_clues_too_far_apart(problem: &Problem) -> bool {
    problem.pins.array_windows().any(|[a, b]| {
        problem.graph.distances(a.vertex)[b.vertex as usize] as usize > b.depth - a.depth
    })
}
