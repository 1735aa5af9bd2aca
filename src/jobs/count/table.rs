//! Tables of counts: which entries a table has, and which of them are equal by symmetry.

use super::By;
use std::borrow::Cow;

use crate::base::error::{Result, invalid};
use crate::base::group::Permutation;
use crate::model::problem::Problem;
use crate::model::query::{Equivalence, Query, Simpler};
use crate::run::Job;

const MOST_ENTRIES: usize = 1_000_000;

/// The squares of entries that are equal, so that one count serves them. A plain count is one empty class.
pub(super) type Class = Vec<Vec<u32>>;

/// The problems that a count is made of: one for each class of equal entries in its table.
pub(super) struct Table {
    /// With each cycle numbered once. The other numberings are multiplied in at the end.
    query: Query,
    pub by: Option<By>,
    pub whole: Problem,
    has_obstacle: bool,
    /// Why there is no tour, if a first look has proved that.
    pub disproof: Option<String>,
    /// Whether the frontier engine counts [by cases](super::cases).
    pub by_cases: bool,
    pub classes: Vec<Class>,
    /// What the counts are multiplied by, and then divided by, to be those of the query that was asked.
    pub times: usize,
    pub over: usize,
}

impl Table {
    pub fn new(query: &Query, by: Option<By>) -> Result<Self> {
        query.check()?;
        let any_start = query.any_start;
        let query = Query { any_start: false, ..query.clone() };
        let whole = Problem::new(&query)?;
        let classes = match by {
            Some(by) => check(by, &query, &whole).map(|()| classes(by, &whole))?,
            None => vec![Class::new()],
        };
        let is_each_numbering =
            any_start && whole.is_cyclic() && matches!(by, None | Some(By::Move));
        let times = if is_each_numbering { whole.len() } else { 1 };
        let has_obstacle = whole.obstacle().is_some();
        Ok(Self {
            query,
            by,
            whole,
            has_obstacle,
            disproof: None,
            by_cases: false,
            classes,
            times,
            over: 1,
        })
    }

    /// The table that the frontier engine counts in place of this one, if there is one. Search keeps to
    /// the query as it was asked, and so checks the simplification.
    pub fn simpler(&self) -> Result<Option<Self>> {
        let (None, Some(Simpler { query, times, over })) = (self.by, self.query.simpler()) else {
            return Ok(None);
        };
        Ok(Some(Self { times, over, disproof: self.disproof.clone(), ..Self::new(&query, None)? }))
    }

    /// `None` if the class plainly has no tours.
    pub fn problem(&self, class: usize) -> Result<Option<Cow<'_, Problem>>> {
        Ok(match self.classes[class].first() {
            _ if self.has_obstacle || self.disproof.is_some() => None,
            Some(key) if !(self.by == Some(By::Start) && self.whole.is_cyclic()) => {
                let problem = self.problem_of_entry(key)?;
                problem.obstacle().is_none().then_some(Cow::Owned(problem))
            }
            _ => Some(Cow::Borrowed(&self.whole)),
        })
    }

    pub fn problem_of_entry(&self, key: &[u32]) -> Result<Problem> {
        let query = self.query.clone();
        Problem::new(&match (self.by, key) {
            (Some(By::Ends), &[start, end]) => query.with_start(start)?.with_end(end)?,
            (Some(By::Move), &[a, b]) => query.with_required(a, b)?,
            (Some(By::Next), _) => Query {
                board: query.board.with_clues([(self.whole.opening_len() + 1, key[0])])?,
                ..query
            },
            _ => query.with_start(key[0])?,
        })
    }

    /// The first class, from this one on, that needs an engine.
    pub fn first_to_count(
        &self,
        job: &Job,
        from: usize,
    ) -> Result<Option<(usize, Cow<'_, Problem>)>> {
        for class in from..self.classes.len() {
            job.check()?;
            if let Some(problem) = self.problem(class)? {
                return Ok(Some((class, problem)));
            }
        }
        Ok(None)
    }

    /// About how many classes need an engine, of which this is the first.
    pub fn classes_to_count(&self, first: usize) -> usize {
        let (stride, sample) = self.sample_after(first, 256);
        1 + stride * sample.count()
    }

    /// Of about `size` evenly spaced classes after `first`, those that need an engine, and their spacing.
    pub fn sample_after(
        &self,
        first: usize,
        size: usize,
    ) -> (usize, impl Iterator<Item = Cow<'_, Problem>>) {
        let later = first + 1..self.classes.len();
        let stride = (later.len() / size) | 1;
        (stride, later.step_by(stride).filter_map(|class| self.problem(class).ok()?))
    }
}

fn check(by: By, query: &Query, problem: &Problem) -> Result<()> {
    match by {
        _ if query.symmetry.is_some() => invalid!("`symmetry` does not go with `by={by}`"),
        By::Move if query.equivalence == Equivalence::Distinct => {
            invalid!("`distinct` does not go with `by=move`")
        }
        By::Start | By::Ends | By::Next if query.equivalence != Equivalence::Directed => {
            invalid!("`undirected` and `distinct` do not go with `by={by}`")
        }
        By::Start if query.start.is_some() => {
            invalid!("`start` does not go with `by=start`, which tries every start")
        }
        By::Next if problem.opening_len() == 0 => invalid!("`by=next` needs `opening` or `start`"),
        By::Ends
            if problem.len().pow(2) > MOST_ENTRIES
                && problem.start().or(problem.end()).is_none() =>
        {
            invalid!(
                "a table may have {MOST_ENTRIES} entries, so `by=ends` takes 1000 squares at most. Give a `start`"
            )
        }
        _ => Ok(()),
    }
}

/// The vertices of each entry, in ascending order.
fn entries(by: By, problem: &Problem) -> Vec<Vec<u32>> {
    let graph = &problem.graph;
    let pinned_or_all = |pin: Option<u32>| pin.map_or(graph.vertices(), |pin| pin..pin + 1);
    match by {
        By::Start => graph.vertices().map(|vertex| vec![vertex]).collect(),
        By::Ends => pinned_or_all(problem.start())
            .flat_map(|start| pinned_or_all(problem.end()).map(move |end| vec![start, end]))
            .filter(|ends| problem.may_be_ends(ends[0], ends[1]))
            .collect(),
        By::Move => graph
            .vertices()
            .flat_map(|a| graph.neighbours(a).iter().map(move |&b| vec![a, b]))
            .filter(|ends| ends[0] < ends[1])
            .collect(),
        By::Next => {
            let last = problem.pins[problem.opening_len() - 1].vertex;
            let is_free = |next: &&u32| problem.pins.iter().all(|pin| pin.vertex != **next);
            graph.neighbours(last).iter().filter(is_free).map(|&next| vec![next]).collect()
        }
    }
}

/// The entries that symmetry or reversal makes equal to this one, in ascending order.
fn class_of(entry: &[u32], by: By, problem: &Problem, symmetries: &[Permutation]) -> Class {
    let mut class = Vec::new();
    for symmetry in symmetries {
        let mut image = Vec::from_iter(entry.iter().map(|&vertex| symmetry[vertex as usize]));
        match by {
            By::Move => image.sort_unstable(),
            By::Ends if problem.is_reversible() => class.push(vec![image[1], image[0]]),
            _ => {}
        }
        class.push(image);
    }
    class.sort_unstable();
    class.dedup();
    class
}

/// By their first entries. That order is stored in checkpoints.
fn classes(by: By, problem: &Problem) -> Vec<Class> {
    let symmetries = problem.symmetries();
    let class_led_by = |entry: Vec<u32>| {
        Some(class_of(&entry, by, problem, &symmetries)).filter(|class| class[0] == entry)
    };
    let mut classes = match by {
        // Every square of a cycle starts as many tours as there are cycles.
        By::Start if problem.is_cyclic() => vec![entries(by, problem)],
        _ => entries(by, problem).into_iter().filter_map(class_led_by).collect(),
    };
    classes.iter_mut().flatten().for_each(|entry| problem.embedding.to_squares(entry));
    classes
}
