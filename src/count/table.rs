//! Tables of counts: which entries a table has, and which of them are equal by symmetry.

use std::fmt;

use crate::error::{Result, invalid};
use crate::problem::Problem;
use crate::query::{Equivalence, Query, undirected};

const MOST_ENTRIES: usize = 1_000_000;

/// What a table of counts has an entry for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum By {
    /// Each square: the tours that start there.
    Start,
    /// Each start and end that have a tour between them.
    Ends,
    /// Each move of the board, with its lower square first: the tours that make it.
    Move,
    /// Each free square a move on from the opening or the start: the tours that go there next.
    Next,
}

impl fmt::Display for By {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Start => "start",
            Self::Ends => "ends",
            Self::Move => "move",
            Self::Next => "next",
        })
    }
}

/// The squares of entries that are equal, so that one count serves them. A plain count is one empty class.
pub(super) type Class = Vec<Vec<u32>>;

/// The number of steps in the opening.
fn opening_len(problem: &Problem) -> usize {
    problem.pins.iter().enumerate().take_while(|(index, pin)| pin.depth == *index).count()
}

pub(super) fn check(by: By, query: &Query, problem: &Problem) -> Result<()> {
    match by {
        _ if query.symmetry.is_some() => invalid!("--symmetry does not go with --by {by}"),
        By::Move if query.equivalence == Equivalence::Distinct => {
            invalid!("--distinct does not go with --by move")
        }
        By::Start | By::Ends | By::Next if query.equivalence != Equivalence::Directed => {
            invalid!("--undirected and --distinct do not go with --by {by}")
        }
        By::Start if query.start.is_some() => {
            invalid!("--start does not go with --by start, which tries every start")
        }
        By::Next if opening_len(problem) == 0 => invalid!("--by next needs --opening or --start"),
        By::Ends
            if problem.len().pow(2) > MOST_ENTRIES
                && problem.start().or(problem.end()).is_none() =>
        {
            invalid!(
                "a table may have {MOST_ENTRIES} entries, so --by ends takes 1000 squares at most. Give a --start"
            )
        }
        _ => Ok(()),
    }
}

/// In an order that is stored in checkpoints.
pub(super) fn classes(by: Option<By>, problem: &Problem) -> Vec<Class> {
    let (graph, squares) = (&problem.graph, |key: &Vec<u32>| {
        Vec::from_iter(key.iter().map(|&vertex| problem.embedding.squares[vertex as usize]))
    });
    let pairs = |holds: &dyn Fn(u32, u32) -> bool, others: &dyn Fn(u32) -> Vec<u32>| {
        let pairs = graph.vertices().flat_map(|a| others(a).into_iter().map(move |b| (a, b)));
        Vec::from_iter(pairs.filter(|&(a, b)| holds(a, b)).map(|(a, b)| vec![a, b]))
    };
    let keys: Vec<Vec<u32>> = match by {
        None => return vec![Vec::new()],
        // Every square of a cycle starts as many tours as there are cycles.
        Some(By::Start) if problem.is_cyclic() => {
            return vec![graph.vertices().map(|vertex| squares(&vec![vertex])).collect()];
        }
        Some(By::Start) => graph.vertices().map(|vertex| vec![vertex]).collect(),
        Some(By::Ends) => {
            pairs(&|start, end| problem.may_be_ends(start, end), &|start| match problem.end() {
                _ if problem.start().is_some_and(|pinned| pinned != start) => Vec::new(),
                Some(end) => vec![end],
                None => graph.vertices().collect(),
            })
        }
        Some(By::Move) => pairs(&|a, b| a < b, &|a| graph.neighbours(a).to_vec()),
        Some(By::Next) => {
            let last = problem.pins[..opening_len(problem)].last();
            let is_free = |next: &&u32| problem.pins.iter().all(|pin| pin.vertex != **next);
            last.iter()
                .flat_map(|last| graph.neighbours(last.vertex))
                .filter(is_free)
                .map(|&next| vec![next])
                .collect()
        }
    };
    let symmetries = problem.symmetries();
    let class = |key: &Vec<u32>| {
        let images = symmetries
            .iter()
            .map(|image| Vec::from_iter(key.iter().map(|&vertex| image[vertex as usize])));
        let mut class = Vec::from_iter(images.flat_map(|image| match (by, &image[..]) {
            (Some(By::Move), &[a, b]) => vec![<[u32; 2]>::from(undirected(a, b)).to_vec()],
            (Some(By::Ends), &[start, end]) if problem.pins.is_empty() => {
                vec![vec![end, start], image]
            }
            _ => vec![image],
        }));
        class.sort_unstable();
        class.dedup();
        (class[0] == *key).then(|| class.iter().map(squares).collect())
    };
    keys.iter().filter_map(class).collect()
}

/// The query that counts the entries of a class, or `None` if that is the whole query.
pub(super) fn query_for(
    by: Option<By>,
    class: &Class,
    query: &Query,
    problem: &Problem,
) -> Result<Option<Query>> {
    match (by, class.first()) {
        (Some(By::Start), _) if problem.is_cyclic() => Ok(None),
        (Some(by), Some(key)) => query_of_entry(by, key, query, problem).map(Some),
        _ => Ok(None),
    }
}

pub(super) fn query_of_entry(
    by: By,
    key: &[u32],
    query: &Query,
    problem: &Problem,
) -> Result<Query> {
    Ok(match (by, key) {
        (By::Ends, &[start, end]) => query.clone().with_start(start)?.with_end(end)?,
        (By::Move, &[a, b]) => query.clone().with_required(a, b)?,
        (By::Next, _) => Query {
            board: query.board.clone().with_clues([(opening_len(problem) + 1, key[0])])?,
            ..query.clone()
        },
        _ => query.clone().with_start(key[0])?,
    })
}
