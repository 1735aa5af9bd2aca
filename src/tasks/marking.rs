//! Marks a model's answers to the questions of a dataset, and works out their rewards.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use crate::base::error::{Error, Result, invalid, quoted};
use crate::formats::dataset::{StoredRow, read_answers, read_split};
use crate::formats::files::read::Denial;
use crate::formats::files::{Input, Scorer};
use crate::jobs::completion::Completer;
use crate::jobs::dataset::Question;
use crate::model::check::Checker;
use crate::model::fault::{Category, Fault};
use crate::model::query::Query;
use crate::run::{Job, Run};

const ANSWERS_PER_TASK: usize = 32;
const TASKS_PER_REPORT: usize = 256;
const MOST_NAMED_IDS: usize = 10;

/// How good an answer to a [`Question`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// [`Category::Valid`] for a right answer, and otherwise its first fault.
    pub category: Category,
    /// It is 1 for a right answer. For a wrong one it is half the share of the steps, beyond those that were given, that
    /// still lead to a tour. It is `None` if it was not asked for.
    pub reward: Option<f64>,
}

/// A row of a dataset with the mark of its answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MarkedRow {
    /// The row's own.
    pub id: String,
    /// The size of its board.
    pub board: String,
    /// The name of its task.
    pub task: String,
    /// A row without an answer is [`Category::Unanswered`].
    pub mark: Mark,
}

/// Marks answers as a model writes them. An answer may be the whole tour, or only what follows the opening.
///
/// ```
/// use ktour::{Category, Marker, Question, Run};
/// let question = Question { board: "3x4".into(), piece: "knight".into(), opening: vec![0, 6], ..Question::default() };
/// let answers = ["<answer>a1 b3 d2 b1 c3 a2 c1 d3 b2 d1</answer>", "a1 b3 d2, and then I am lost", "Answer: no tour"];
/// let marks = Marker::new().mark(&answers.map(|answer| (&question, Some(answer))), &Run::new())?;
/// assert_eq!(Vec::from_iter(marks.iter().map(|mark| mark.reward.unwrap())), [1.0, 0.15, 0.0]);
/// assert_eq!(marks[2].category, Category::GaveUp);
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Marker {
    skips_rewards: bool,
}

impl Marker {
    /// A marker that also works out rewards. That can fail as [`Completer::completable_steps`] does.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives only the categories.
    pub fn without_rewards(self) -> Self {
        Self { skips_rewards: true }
    }

    /// A mark for each question with its answer, if it has one.
    pub fn mark(self, answers: &[(&Question, Option<&str>)], run: &Run) -> Result<Vec<Mark>> {
        let job = &Job::new(run)?;
        job.begin("scoring");
        let mut marks = Vec::new();
        for part in answers.chunks(ANSWERS_PER_TASK * TASKS_PER_REPORT) {
            let tasks = part
                .par_chunks(ANSWERS_PER_TASK)
                .flat_map_iter(|task| task.chunk_by(|a, b| is_of_one_query(a.0, b.0)));
            let marked: Vec<_> = job.pool.install(|| {
                tasks.map(|alike| self.mark_alike(alike, job)).collect::<Result<_>>()
            })?;
            marks.extend(marked.into_iter().flatten());
            job.report(marks.len() as f64 / answers.len() as f64);
        }
        Ok(marks)
    }

    /// Marks every row of a split by a file of JSON Lines with `id` and `answer`. Unknown or repeated ids are an error.
    pub fn mark_files(self, split: Input, answers: Input, run: &Run) -> Result<Vec<MarkedRow>> {
        let names = [split.name(), answers.name()].map(str::to_owned);
        let rows = read_split(split)?;
        let answers = read_answers(answers)?;
        check_ids(&rows, &answers, &names)?;
        let answers =
            HashMap::<_, _>::from_iter(answers.iter().map(|(id, answer)| (id, &**answer)));
        let pairs =
            Vec::from_iter(rows.iter().map(|row| (&row.question, answers.get(&row.id).copied())));
        let marks = self.mark(&pairs, run)?;
        let marked = |(StoredRow { id, task, question }, mark): (StoredRow, Mark)| {
            Ok(MarkedRow { id, board: question.query()?.board.to_string(), task, mark })
        };
        rows.into_iter().zip(marks).map(marked).collect()
    }

    fn mark_alike(self, answers: &[(&Question, Option<&str>)], job: &Job) -> Result<Vec<Mark>> {
        let query = &answers[0].0.query()?;
        let completer = Completer::new(query)?;
        let mut examiner = Examiner {
            job,
            query,
            scorer: Scorer::new(query),
            checker: Checker::new(query),
            completer,
        };
        let mark = |&(question, answer): &(&Question, Option<&str>)| {
            job.check()?;
            examiner.check(question)?;
            let (category, legal) = match answer {
                Some(answer) => examiner.judge(question, answer)?,
                None => (Category::Unanswered, Vec::new()),
            };
            let reward = match category {
                _ if self.skips_rewards => None,
                Category::Valid => Some(1.0),
                _ => Some(examiner.share_that_leads_on(question, &legal)? / 2.0),
            };
            Ok(Mark { category, reward })
        };
        answers.iter().map(mark).collect()
    }
}

fn is_of_one_query(a: &Question, b: &Question) -> bool {
    (&a.board, &a.piece, a.closed) == (&b.board, &b.piece, b.closed)
}

fn check_ids(
    rows: &[StoredRow],
    answers: &[(String, String)],
    [split, file]: &[String; 2],
) -> Result<()> {
    let named = |ids: Vec<&String>, what: &str| {
        let shown = Vec::from_iter(ids.iter().take(MOST_NAMED_IDS).map(|id| quoted(id))).join(", ");
        let more = ids
            .len()
            .checked_sub(MOST_NAMED_IDS + 1)
            .map_or(String::new(), |more| format!(" and {} more", more + 1));
        (!ids.is_empty()).then(|| format!("{what}: {shown}{more}"))
    };
    let mut known = HashSet::new();
    let twice = Vec::from_iter(rows.iter().map(|row| &row.id).filter(|&id| !known.insert(id)));
    let (mut answered, mut told) = (HashSet::new(), HashSet::new());
    let ids = || answers.iter().map(|(id, _)| id);
    let faults = [
        rows.is_empty().then(|| format!("{split} has no rows")),
        named(twice, &format!("{split} has ids more than once")),
        named(
            ids().filter(|id| !known.contains(id)).collect(),
            &format!("{file} has ids that are not in {split}"),
        ),
        named(
            ids().filter(|&id| !answered.insert(id) && told.insert(id)).collect(),
            &format!("{file} has repeated ids"),
        ),
    ];
    let faults = Vec::from_iter(faults.into_iter().flatten());
    if faults.is_empty() { Ok(()) } else { Err(Error::Invalid(faults.join("\n"))) }
}

/// All that it takes to mark the questions of one query.
struct Examiner<'a> {
    job: &'a Job<'a>,
    query: &'a Query,
    scorer: Scorer<'a>,
    checker: Checker,
    completer: Completer,
}

impl Examiner<'_> {
    fn check(&mut self, Question { opening, .. }: &Question) -> Result<()> {
        match self.checker.check(opening) {
            Err(fault) if fault.step() <= opening.len() => {
                invalid!("the opening {opening:?} of a question breaks the rules at {fault}")
            }
            _ => Ok(()),
        }
    }

    /// The category of an answer, and its squares up to its first fault.
    fn judge(&mut self, question: &Question, answer: &str) -> Result<(Category, Vec<u32>)> {
        let mut read = Vec::new();
        let is_unreadable =
            self.scorer.score(answer, &mut read).is_err_and(|fault| fault.is_unreadable());
        let mut tour = self.whole_tour(&question.opening, &read);
        let fault = self.first_fault(&question.opening, &tour);
        let category = match (self.scorer.denial(answer), &fault) {
            (_, None) if !is_unreadable => Category::Valid,
            (Some(Denial::NoTour), _) if !self.is_solvable(question)? => Category::Valid,
            (Some(_), _) => return Ok((Category::GaveUp, Vec::new())),
            (None, Some(fault)) if !is_unreadable => fault.category(),
            (None, _) => return Ok((Category::Unreadable, Vec::new())),
        };
        tour.truncate(fault.map_or(tour.len(), |fault| fault.step() - 1));
        Ok((category, tour))
    }

    /// The rest of a tour may begin with the last square of the opening, and a closed one may end with the first.
    fn whole_tour(&self, opening: &[u32], read: &[u32]) -> Vec<u32> {
        let steps = self.query.board.square_count();
        let overlap =
            (1..opening.len().min(read.len() + 1)).find(|&steps| opening.ends_with(&read[..steps]));
        let joined = [opening, &read[overlap.unwrap_or(0)..]].concat();
        let is_rest_and_return = joined.len() == steps + 1 && read.last() == opening.first();
        let is_whole =
            read.first() == opening.first() || (read.len() >= steps && !is_rest_and_return);
        let mut tour = if is_whole { read.to_vec() } else { joined };
        if tour.len() == steps + 1 && tour[0] == tour[steps] && self.query.is_closed(&tour[..steps])
        {
            tour.pop();
        }
        tour
    }

    fn first_fault(&mut self, opening: &[u32], tour: &[u32]) -> Option<Fault> {
        let strays = opening.iter().zip(tour).position(|(given, square)| given != square);
        let strayed =
            strays.map(|depth| Fault::new(depth + 1, Category::NotSelected, String::new()));
        self.checker.check(tour).err().into_iter().chain(strayed).min_by_key(Fault::step)
    }

    fn is_solvable(&self, question: &Question) -> Result<bool> {
        match (question.solvable, &question.opening[..]) {
            (Some(is_solvable), _) => Ok(is_solvable),
            (None, []) => self.completer.leads_to_tour(self.job, &[]),
            (None, opening) => {
                Ok(self.completer.completable_steps(opening, self.job.run())? == opening.len())
            }
        }
    }

    /// Of the steps that neither the opening nor a clue gives.
    fn share_that_leads_on(&self, question: &Question, legal: &[u32]) -> Result<f64> {
        let given = question.opening.len();
        if legal.len() <= given || question.solvable == Some(false) {
            return Ok(0.0);
        }
        let clues = HashSet::<_>::from_iter(self.query.board.clues().map(|(step, _)| step));
        let own_steps =
            |last: usize| (given + 1..=last).filter(|step| !clues.contains(step)).count();
        let completable = self.completer.completable_steps(legal, self.job.run())?;
        Ok(own_steps(completable) as f64 / own_steps(self.query.board.square_count()).max(1) as f64)
    }
}
