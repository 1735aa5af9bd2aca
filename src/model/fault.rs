//! What can be wrong with a tour.

/// The first thing that is wrong with a tour, for a tally. It displays as `off-board` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Category {
    /// Nothing is. No [`Fault`] has this category.
    Valid,
    /// The row of a file could not be read as a tour at all.
    Unreadable,
    /// A step is off the board, or on a hole.
    OffBoard,
    /// A square is visited again, or a grid has a step twice.
    Revisit,
    /// The piece cannot make a move.
    IllegalMove,
    /// The tour stops early, or a grid lacks a step.
    Short,
    /// The tour goes on after it has visited every square.
    Long,
    /// It breaks a clue, or another condition of the query.
    NotSelected,
    /// An earlier row of the file has the same tour.
    Duplicate,
    /// The answer to a question of a dataset wrongly says that there is no tour, or says that it has found none.
    GaveUp,
    /// A question of a dataset has no answer.
    Unanswered,
}

/// What is wrong with a tour.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("step {step}: {problem}")]
pub struct Fault {
    step: usize,
    problem: String,
    category: Category,
    repeats: Option<u64>,
}

impl Fault {
    pub(crate) fn new(step: usize, category: Category, problem: String) -> Self {
        Self { step, problem, category, repeats: None }
    }

    #[cfg(feature = "files")]
    pub(crate) fn repeat_of(row: u64) -> Self {
        let problem = format!("it repeats the tour of row {row}");
        Self { repeats: Some(row), ..Self::new(1, Category::Duplicate, problem) }
    }

    /// The kind of fault.
    pub fn category(&self) -> Category {
        self.category
    }

    /// The earlier row of a file that has the same tour, if that is what is wrong.
    pub fn repeats(&self) -> Option<u64> {
        self.repeats
    }

    /// What is wrong at that step, in words.
    pub fn reason(&self) -> &str {
        &self.problem
    }

    /// Whether this is a row of a file that could not be read as a tour at all.
    #[cfg(feature = "files")]
    pub(crate) fn is_unreadable(&self) -> bool {
        self.category == Category::Unreadable
    }

    /// The first step, counted from 1, at which the tour goes wrong.
    pub fn step(&self) -> usize {
        self.step
    }
}
