//! Questions about tours with their answers, in splits that share none.
//!
//! | file | job |
//! | --- | --- |
//! | `drawing` | takes tours from the sampler, or puzzles from their maker |
//! | `splits` | says which split a tour or a question belongs to |
//! | `filling` | keeps those that a split still lacks, and makes rows of them |
//! | `impossible` | turns a question into a like one that has no answer |
//! | `solutions` | counts the answers, where that is quick |
//! | `question` | words a question, and reads one back from its columns |
//!
//! Each random choice has a stream of its own, and candidates are kept in the order of their numbers. So no row
//! depends on the threads.

mod drawing;
mod filling;
mod impossible;
mod question;
mod solutions;
mod splits;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use self::filling::{Filling, Quota};
pub use self::question::Question;
#[cfg(feature = "files")]
pub(crate) use self::question::board_text;
pub use self::splits::DataSplit;
use self::splits::Shares;
use crate::base::error::{Error, Result, invalid};
use crate::engines::deduce::Grade;
use crate::model::query::{Closure, Equivalence, Query};
use crate::run::{Job, MAX_SQUARES, Run, memory};

const MOST_ROWS: u64 = 1_000_000_000;
/// For the fingerprint that tells that a row is new, in a table that doubles as it grows.
const BYTES_PER_ROW: u64 = 64;

/// What a question gives, and so what it asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Task {
    /// A start square.
    #[default]
    Tour,
    /// An opening.
    Complete,
    /// Clues with one solution.
    Puzzle,
}

/// A question with a right answer. Its fields are the columns of a dataset.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct DatasetRow {
    /// No other row of the dataset has it.
    pub id: String,
    /// What it asks for.
    pub task: Task,
    /// A size, or the text of a board file.
    pub board: String,
    /// Its name, or its leaps.
    pub piece: String,
    /// Whether the tour must be closed.
    pub closed: bool,
    /// The squares that the tour must begin with.
    pub opening: Vec<u32>,
    /// The whole question, for a language model.
    pub prompt: String,
    /// A right answer, as the prompt asks for it.
    pub answer: String,
    /// The squares of that answer. It is empty if there is no tour.
    pub tour: Vec<u32>,
    /// Whether there is a tour.
    pub solvable: bool,
    /// How many there are, unless counting them would be slow.
    pub solutions: Option<String>,
}

/// Rows for training and testing a model. No tour of one split is in another, in any of its forms, and that
/// holds between any datasets whose splits have the same shares.
///
/// ```
/// use ktour::{DataSplit, Dataset, Query, Run, Task};
/// let dataset = Dataset::new(vec![Query::new("6x6".parse()?)], 100, 1).task(Task::Complete).impossible(0.2);
/// let mut test = Vec::new();
/// dataset.visit(&Run::new(), |split, rows| {
///     test.extend(rows.into_iter().filter(|_| split == DataSplit::Test));
///     Ok(())
/// })?;
/// assert_eq!((test.len(), test.iter().filter(|row| !row.solvable).count()), (10, 2));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) queries: Vec<Query>,
    pub(crate) size: u64,
    pub(crate) seed: u64,
    pub(crate) task: Task,
    pub(crate) given: Option<RangeInclusive<usize>>,
    pub(crate) grade: Option<Grade>,
    pub(crate) impossible: f64,
    pub(crate) shares: [u32; 3],
}

impl Dataset {
    /// `size` rows in all, shared evenly among the queries. Each may have a flat board with holes and clues,
    /// any piece, and ask for closed tours.
    pub fn new(queries: Vec<Query>, size: u64, seed: u64) -> Self {
        let (task, shares) = (Task::Tour, [80, 10, 10]);
        Self { queries, size, seed, task, given: None, grade: None, impossible: 0.0, shares }
    }

    /// Without this, a question gives a start square.
    pub fn task(self, task: Task) -> Self {
        Self { task, ..self }
    }

    /// The lengths of the openings. Without this, they are a quarter to a half of the tour.
    pub fn given(self, steps: RangeInclusive<usize>) -> Self {
        Self { given: Some(steps), ..self }
    }

    /// Only puzzles of this grade.
    pub fn grade(self, grade: Grade) -> Self {
        Self { grade: Some(grade), ..self }
    }

    /// This share of the questions, from 0 to 1, is proved to have no tour.
    pub fn impossible(self, share: f64) -> Self {
        Self { impossible: share, ..self }
    }

    /// The shares of the training, validation and test splits. Without this, they are 80, 10 and 10.
    pub fn split(self, shares: [u32; 3]) -> Self {
        Self { shares, ..self }
    }

    /// How many rows a split has.
    pub fn rows_of(&self, split: DataSplit) -> u64 {
        let rows = Shares(self.shares).part_of(self.size, split);
        rows.end - rows.start
    }

    /// Gives `take` the rows in batches, each of one split, on this thread. If a split of a board has too few
    /// different rows, it ends with [`Error::OutOfReach`].
    pub fn visit(
        &self,
        run: &Run,
        mut take: impl FnMut(DataSplit, Vec<DatasetRow>) -> Result<()>,
    ) -> Result<()> {
        self.visit_in(&Job::new(run)?, &mut take)
    }

    pub(crate) fn visit_in(&self, job: &Job, take: &mut filling::TakeRows) -> Result<()> {
        self.check()?;
        let bytes = self.size * BYTES_PER_ROW;
        let Some(_claim) = job.memory.claim(bytes.try_into().unwrap_or(usize::MAX)) else {
            let needed = memory::advice(bytes as f64);
            return Err(Error::OutOfReach(format!(
                "to tell that {} rows all differ needs {needed}",
                self.size
            )));
        };
        let mut seen = HashSet::new();
        let boards = self.queries.len() as f64;
        for (number, (query, quotas)) in self.queries.iter().zip(self.quotas()).enumerate() {
            job.within(number as f64 / boards..(number + 1) as f64 / boards, || {
                drawing::fill(Filling::new(self, job, query, quotas, &mut seen, take)?)
            })?;
        }
        Ok(())
    }

    /// For each board, what each split wants of it. The rows are dealt to the boards in turn, like cards.
    fn quotas(&self) -> Vec<[Quota; 3]> {
        let boards = self.queries.len() as u64;
        let mut quotas = vec![[Quota::default(); 3]; self.queries.len()];
        let mut dealt = 0;
        let impossible_in = |rows: u64| (rows as f64 * self.impossible).round() as u64;
        for split in DataSplit::ALL {
            let part = Shares(self.shares).part_of(self.size, split);
            for (board, quotas) in (0..).zip(&mut quotas) {
                let below = |end: u64| (end + boards - 1 - board) / boards;
                let rows = below(part.end) - below(part.start);
                let impossible = impossible_in(dealt + rows) - impossible_in(dealt);
                quotas[split as usize] = Quota { first_row: dealt - part.start, rows, impossible };
                dealt += rows;
            }
        }
        quotas
    }

    /// The lengths of a board's openings.
    pub(crate) fn lengths(&self, query: &Query) -> RangeInclusive<usize> {
        let squares = query.board.square_count();
        match self.task {
            Task::Tour => 1..=1,
            Task::Complete => {
                self.given.clone().unwrap_or(squares.div_ceil(4)..=(squares / 2).max(1))
            }
            Task::Puzzle => 0..=0,
        }
    }

    /// Refuses settings that do not go together.
    pub fn check(&self) -> Result<()> {
        if self.queries.is_empty() || !(1..=MOST_ROWS).contains(&self.size) {
            invalid!("a dataset needs a board, and has from 1 to {MOST_ROWS} rows");
        } else if !(0.0..=1.0).contains(&self.impossible) {
            invalid!("`impossible` is a share of the questions, from none to all of them");
        } else if self.shares.iter().map(|&share| u64::from(share)).sum::<u64>() != 100 {
            invalid!("the shares of `split` must add up to 100, as 80/10/10 does");
        } else if self.given.is_some() && self.task != Task::Complete {
            invalid!("`given` is the length of an opening, and goes with `task=complete`");
        } else if self.grade.is_some() && self.task != Task::Puzzle {
            invalid!("`grade` goes with `task=puzzle`");
        }
        self.queries.iter().try_for_each(|query| self.check_query(query))
    }

    fn check_query(&self, query: &Query) -> Result<()> {
        let has_ends = query.start.is_some() || query.end.is_some();
        if !query.is_basic()
            || has_ends
            || query.closure == Closure::Open
            || query.equivalence != Equivalence::Directed
        {
            invalid!(
                "the columns of a dataset hold a flat board with its holes and clues, a `piece` and `closed`, \
                 and so cannot say that a question is about the {query}"
            );
        }
        let (board, squares) = (&query.board, query.board.square_count());
        let lengths = self.lengths(query);
        if squares > MAX_SQUARES {
            invalid!(
                "a dataset takes boards of at most {MAX_SQUARES} squares, and {board} has {squares}"
            );
        } else if self.task == Task::Complete
            && (lengths.is_empty() || *lengths.start() == 0 || *lengths.end() >= squares)
        {
            invalid!(
                "`given` must be from 1 to {} steps on {board}, with the smaller number first",
                squares - 1
            );
        }
        Ok(())
    }
}
