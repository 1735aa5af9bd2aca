//! Finds the tour in a model's answer, and judges it.
//!
//! `marks` finds where the model says that its answer is, and `plain` takes off LaTeX and the frames of grids.
//! `pieces` cuts each line at its words and sentences. `runs` joins the pieces that go on from each other,
//! and `shape` makes a record of a run. None of them looks at whether a move is legal.

mod marks;
mod pieces;
mod plain;
mod runs;
mod shape;

pub(crate) use self::marks::Denial;
use self::marks::Marked;
use self::pieces::Cutter;
use self::shape::Contender;
use super::Layout;
use super::judge::Judge;
use super::reading::Reading;
use crate::model::check::Checker;
use crate::model::fault::{Category, Fault};
use crate::model::query::Query;

/// Each is read to the end of the text, so a model that repeats itself must not have them all tried.
const MOST_MARKS: usize = 50;

/// Judges answers as language models give them, with reasoning, Markdown and second thoughts.
///
/// The answer is what the model gives as such, in `<answer>`, in `\boxed{}` or after words such as
/// "Final answer:". The last of those counts, and nothing in `<think>` does. Where nothing is marked, it is the last
/// run of squares, or grid, that has at least half as many squares as the board, and failing that the longest.
///
/// ```
/// use ktour::{Category, Query, Scorer};
/// let query = Query::new("2x2".parse()?).with_piece("wazir".parse()?);
/// let mut scorer = Scorer::new(&query);
/// let mut tour = Vec::new();
/// assert!(scorer.score("Try a1 b2 a2 b1. No, wait: **a1 -> a2 -> b2 -> b1**", &mut tour).is_ok());
/// let fault = scorer.score("a1, a2, z9", &mut tour).unwrap_err();
/// assert_eq!((fault.category(), fault.step()), (Category::OffBoard, 3));
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct Scorer<'a> {
    query: &'a Query,
    checker: Checker,
    cutter: Cutter,
}

impl<'a> Scorer<'a> {
    /// As a [`Checker`] does, it passes any numbering of a cycle, and does not check for a goal.
    pub fn new(query: &'a Query) -> Self {
        Self { query, checker: Checker::new(query), cutter: Cutter::new(&query.board) }
    }

    /// Gives a verdict for any text at all, and leaves in `tour` the squares that it read. A step that
    /// is on no cell of the board is `u32::MAX`.
    pub fn score(&mut self, answer: &str, tour: &mut Vec<u32>) -> Result<(), Fault> {
        tour.clear();
        let Ok(Some(Contender { layout, record, .. })) = self.chosen(answer) else {
            return Err(Fault::new(
                1,
                Category::Unreadable,
                "the answer names no squares".to_owned(),
            ));
        };
        let query = self.query;
        let checker = &mut self.checker;
        let base = (layout == Layout::Names).then_some(0);
        let mut reading = Reading::of(std::slice::from_ref(&record), query, layout, base);
        reading.has_labels = true;
        let verdict = Judge { query, reading: &reading, checker }.record(&record, tour);
        if verdict.is_ok() || layout == Layout::Names || query.board.is_graph() {
            return verdict;
        }
        // A grid can be flattened, and a list wrapped to look like a grid.
        reading.others = reading.in_other_layouts(query, None);
        Judge { query, reading: &reading, checker }.record(&record, tour)
    }

    /// What an answer says in place of a tour. Where nothing is marked, only its last sentence can say so.
    pub(crate) fn denial(&mut self, answer: &str) -> Option<Denial> {
        let answer = marks::without_thoughts(answer);
        match self.marked(&answer) {
            Some(marked) => marked.err(),
            None => marks::closing_denial(&answer),
        }
    }

    fn chosen(&mut self, answer: &str) -> Result<Option<Contender>, Denial> {
        let answer = marks::without_thoughts(answer);
        if let Some(marked) = self.marked(&answer) {
            return marked;
        }
        let mut attempts = self.attempts(&answer);
        Ok(match attempts.iter().rposition(|attempt| attempt.is_long) {
            Some(last) => Some(attempts.swap_remove(last)),
            None => attempts.into_iter().max_by_key(|attempt| attempt.squares),
        })
    }

    /// `None` if nothing is marked as the answer.
    fn marked(&mut self, answer: &str) -> Option<Result<Option<Contender>, Denial>> {
        for Marked { text, is_tentative } in marks::all(answer).into_iter().rev().take(MOST_MARKS) {
            let marked = &answer[text];
            if let Some(sentence) = marks::denial(marked) {
                let tour = self.attempts(sentence).into_iter().find(|attempt| attempt.is_long);
                return Some(tour.map(Some).ok_or_else(|| Denial::of(sentence)));
            }
            let attempt = first_given(self.attempts(marked));
            if !is_tentative || attempt.as_ref().is_some_and(|attempt| attempt.is_list) {
                return Some(Ok(attempt));
            }
        }
        None
    }

    fn attempts(&mut self, text: &str) -> Vec<Contender> {
        let board = &self.query.board;
        let pieces = self.cutter.pieces(&plain::text(text, board));
        let runs = runs::of(&pieces, board.square_count());
        runs.iter().filter_map(|run| shape::of(run, board)).collect()
    }
}

/// What follows a mark is the answer, and what comes after that is a check or an afterthought. Only a few squares
/// that a sentence mentions are passed over on the way.
fn first_given(mut attempts: Vec<Contender>) -> Option<Contender> {
    match attempts.iter().position(|attempt| attempt.is_list) {
        Some(first) => Some(attempts.swap_remove(first)),
        None => attempts.into_iter().max_by_key(|attempt| attempt.squares),
    }
}
