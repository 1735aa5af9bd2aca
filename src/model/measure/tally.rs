//! Adds up tours by their values or their squares, and keeps only the best if there is a goal.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::{Goal, Measure, Ruler};
use crate::base::error::Result;
use crate::model::counting::By;
use crate::model::problem::Problem;
use crate::model::query::{Closure, Query, undirected};

/// Tours are *few*, and kept as rows, if they have no more steps than this in all. The rows that a seed
/// gives depend on it.
const MOST_STEPS_OF_FEW: usize = 1 << 21;

/// What a tally has an entry for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grouping {
    /// There is one entry, whose key is empty.
    None,
    /// The same, and the tours are kept if they are few.
    Rows,
    Value(Measure),
    /// The keys are vertices.
    Table(By),
}

/// What is asked about the tours of a query.
pub(crate) struct Question<'a> {
    pub query: &'a Query,
    pub problem: &'a Problem,
    pub grouping: Grouping,
}

impl Question<'_> {
    pub(crate) fn most_rows(&self) -> usize {
        MOST_STEPS_OF_FEW / self.problem.len()
    }
}

/// This is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub optimum: Option<u64>,
    /// In ascending order, and without zeros.
    entries: Vec<(Vec<u32>, TourCount)>,
    /// Under [`Grouping::Rows`], the tours laid end to end, unless they are too many.
    #[serde(skip)]
    rows: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct TourCount(#[serde(with = "crate::base::decimal")] BigUint);

impl Tally {
    pub(crate) fn new(optimum: Option<u64>, entries: BTreeMap<Vec<u32>, BigUint>) -> Self {
        let entries = entries.into_iter().map(|(key, tours)| (key, TourCount(tours))).collect();
        Self { optimum, entries, rows: Vec::new() }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Vec<u32>, &BigUint)> {
        self.entries.iter().map(|(key, tours)| (key, &tours.0))
    }

    pub(crate) fn bytes(&self) -> usize {
        100 * self.entries.len() + self.rows.capacity() * size_of::<u32>()
    }

    pub fn total(&self) -> BigUint {
        self.entries().map(|(_, tours)| tours).sum()
    }

    /// Adds another, or under a goal keeps the better of the two unless they are as good.
    pub fn absorb(&mut self, other: Self, goal: Option<Goal>) {
        let score = |tally: &Self| {
            goal.zip(tally.optimum).map_or(i64::MAX, |(goal, value)| goal.score(value))
        };
        if score(&other) < score(self) {
            *self = other;
        } else if score(&other) == score(self) {
            for (key, tours) in other.entries {
                match self.entries.binary_search_by(|entry| entry.0.cmp(&key)) {
                    Ok(place) => self.entries[place].1.0 += tours.0,
                    Err(place) => self.entries.insert(place, (key, tours)),
                }
            }
            if self.rows.len() <= MOST_STEPS_OF_FEW {
                self.rows.extend(other.rows);
            }
        }
    }

    /// The tours in list order, if they are few and were kept.
    pub(crate) fn sorted_rows(&self, question: &Question) -> Option<Vec<u32>> {
        let mut rows = Vec::from_iter(self.rows.chunks_exact(question.problem.len()));
        rows.sort_unstable();
        (rows.len() <= question.most_rows() && self.total() == rows.len().into())
            .then(|| rows.concat())
    }
}

/// One thread's means of making a tally from tours.
#[derive(Clone)]
pub(crate) struct Tallier<'a> {
    question: &'a Question<'a>,
    ruler: Ruler,
    optimum: Option<u64>,
    counts: BTreeMap<Vec<u32>, u64>,
    rows: Vec<u32>,
}

impl<'a> Tallier<'a> {
    pub fn new(question: &'a Question) -> Result<Self> {
        let ruler = Ruler::of_vertices(question.query)?;
        Ok(Self { question, ruler, optimum: None, counts: BTreeMap::new(), rows: Vec::new() })
    }

    pub fn add(&mut self, tour: &[u32]) {
        let Question { query, problem, grouping } = *self.question;
        if let Some(goal) = query.goal {
            let value = self.ruler.value(goal.measure(), tour);
            match self.optimum.map(|optimum| goal.score(value).cmp(&goal.score(optimum))) {
                Some(order) if order.is_gt() => return,
                Some(order) if order.is_eq() => {}
                _ => {
                    self.take();
                    self.optimum = Some(value);
                }
            }
        }
        let first = tour[0];
        let last = tour[tour.len() - 1];
        match grouping {
            Grouping::None => self.count(&[]),
            Grouping::Rows => {
                self.count(&[]);
                if self.rows.len() <= MOST_STEPS_OF_FEW {
                    self.rows.extend_from_slice(tour);
                }
            }
            Grouping::Value(measure) => {
                let value = self.ruler.value(measure, tour);
                self.count(&[value as u32]);
            }
            Grouping::Table(By::Start) => self.count(&[first]),
            Grouping::Table(By::Ends) => self.count(&[first, last]),
            Grouping::Table(By::Next) => {
                tour.get(problem.opening_len()).into_iter().for_each(|&next| self.count(&[next]));
            }
            Grouping::Table(By::Move) => {
                let closing = (query.closure == Closure::Closed).then_some([last, first]);
                for [a, b] in tour.array_windows().copied().chain(closing) {
                    self.count(&<[u32; 2]>::from(undirected(a, b)));
                }
            }
        }
    }

    fn count(&mut self, key: &[u32]) {
        match self.counts.get_mut(key) {
            Some(count) => *count += 1,
            None => _ = self.counts.insert(key.to_vec(), 1),
        }
    }

    /// The tally of the tours since the last call.
    pub fn take(&mut self) -> Tally {
        let counts = std::mem::take(&mut self.counts).into_iter();
        let entries = counts.map(|(key, count)| (key, count.into())).collect();
        Tally { rows: std::mem::take(&mut self.rows), ..Tally::new(self.optimum.take(), entries) }
    }
}
