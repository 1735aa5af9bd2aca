//! Decides whether a path can still become a tour.
//!
//! Nearly every path is settled by a brief search. The rest go to methods that see further, in rounds with
//! growing budgets of work. So the answer, or the lack of one, is the same on every machine.

use crate::base::error::{Error, Result, invalid};
use crate::engines::search::{self, Effort, Lookahead, Purpose, Root, Search, Shortcuts};
use crate::jobs::find;
use crate::jobs::list::DeadEnds;
use crate::model::problem::{Pin, Problem};
use crate::model::query::Query;
use crate::run::{Job, Run};

/// The budgets of one round.
struct Round {
    nodes: u64,
    states: usize,
    sheets: u64,
}

const ROUNDS: [Round; 5] = [
    Round { nodes: 1 << 10, states: 0, sheets: 1 << 6 },
    Round { nodes: 1 << 13, states: 1 << 12, sheets: 1 << 9 },
    Round { nodes: 1 << 17, states: 1 << 16, sheets: 1 << 12 },
    Round { nodes: 1 << 21, states: 1 << 19, sheets: 1 << 16 },
    Round { nodes: 1 << 26, states: 1 << 22, sheets: 1 << 20 },
];
/// These take some milliseconds at the most.
const BRIEF_ROUNDS: usize = 3;
const MOST_MEMO_BYTES: u64 = 4 << 20;
const MEMO_BYTES_OF_COUNT: usize = 64 << 10;

/// Tells how much of a wrong answer could still have become a tour, and so which move lost it.
///
/// ```
/// use ktour::{Completer, Query, Run};
/// let completer = Completer::new(&Query::new("5x5".parse()?))?;
/// // These moves are all legal, but no tour goes from a5 to c4 and then to b2 and d3.
/// assert_eq!(completer.completable_steps(&[0, 7, 16, 13, 2], &Run::new())?, 3);
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct Completer {
    pub(crate) problem: Problem,
    search: Box<dyn Search>,
    roots: Vec<Root<8>>,
}

impl Completer {
    /// For a board of at most 512 squares. Every direction and numbering of a tour counts as one.
    pub fn new(query: &Query) -> Result<Self> {
        if query.symmetry.is_some() || query.needs_tally() {
            invalid!(
                "it is not worked out whether a path leads to a tour with `symmetry`, `magic`, `fewest` or `most`"
            );
        }
        let problem = Problem::new(&query.directed().numbered())?;
        let shortcuts = Shortcuts { prunes: true, reverses_paths: false };
        let search = search::with_shortcuts(&problem, Purpose::List, shortcuts)?;
        let roots = if problem.obstacle().is_some() { Vec::new() } else { search.roots() };
        Ok(Self { problem, search, roots })
    }

    /// The greatest number of these first squares that some tour begins with. It is exact. If a proof takes more than
    /// 2^26 nodes of search and 2^22 states of the frontier engine, which is some seconds, it fails with
    /// [`Error::OutOfReach`].
    pub fn completable_steps(&self, squares: &[u32], run: &Run) -> Result<usize> {
        let run = &run.unwatched();
        let job = &Job::tiny(run)?;
        let vertex =
            |square| Some(self.problem.embedding.squares.binary_search(square).ok()? as u32);
        let path = Vec::from_iter(squares.iter().map_while(vertex));
        // The longest are the quickest to refute.
        for steps in (1..=self.unpruned_steps(&path)).rev() {
            if self.leads_to_tour(job, &path[..steps])? {
                return Ok(steps);
            }
        }
        Ok(0)
    }

    /// For vertices that are [not pruned](Self::unpruned_steps), or none.
    pub(crate) fn leads_to_tour(&self, job: &Job, prefix: &[u32]) -> Result<bool> {
        self.decide(job, prefix, &ROUNDS)?.ok_or_else(|| {
            Error::OutOfReach(format!(
                "gave up at the limit of work: it is not known whether the first {} steps lead to a tour",
                prefix.len()
            ))
        })
    }

    /// Whether it is soon proved that no tour begins with these vertices.
    pub(crate) fn is_soon_refuted(&self, job: &Job, path: &[u32]) -> Result<bool> {
        let is_pruned = self.unpruned_steps(path) < path.len();
        Ok(is_pruned || self.decide(job, path, &ROUNDS[..BRIEF_ROUNDS])? == Some(false))
    }

    /// How many steps of a path the search would make.
    pub(crate) fn unpruned_steps(&self, path: &[u32]) -> usize {
        let Some(root) = self.root_of(path) else {
            return usize::from(self.roots.iter().any(|root| root.prefix.first() == path.first()));
        };
        let is_pruned = |&steps: &usize| !self.moves(&path[..steps]).contains(&path[steps]);
        (root.prefix.len()..path.len()).find(is_pruned).unwrap_or(path.len())
    }

    /// The moves that pruning leaves, after a path that it has left.
    pub(crate) fn moves(&self, prefix: &[u32]) -> Vec<u32> {
        self.search.moves(prefix)
    }

    /// The tours that begin with a prefix of a tour, and the nodes that this took. `None` past `most_nodes`.
    pub(crate) fn count(
        &self,
        job: &Job,
        prefix: &[u32],
        most_nodes: u64,
    ) -> Result<Option<(u128, u64)>> {
        let effort = Effort { most_nodes, ..Effort::UNLIMITED };
        let mut count = self.search.lone_counter(job, MEMO_BYTES_OF_COUNT, Box::new(|_| true));
        Ok(count(prefix, effort)?.map(|found| (found.tours, found.nodes)))
    }

    fn root_of(&self, path: &[u32]) -> Option<&Root<8>> {
        self.roots.iter().find(|root| path.starts_with(&root.prefix))
    }

    fn decide(&self, job: &Job, prefix: &[u32], rounds: &[Round]) -> Result<Option<bool>> {
        // A prefix that is shorter than the roots stands for all that begin with it.
        let mut open = match self.root_of(prefix) {
            Some(root) => vec![(prefix, root)],
            None => {
                let roots = self.roots.iter().filter(|root| root.prefix.starts_with(prefix));
                roots.map(|root| (&root.prefix[..], root)).collect()
            }
        };
        for round in rounds {
            for (prefix, root) in std::mem::take(&mut open) {
                job.check()?;
                match self.try_round(job, prefix, root, round)? {
                    Some(true) => return Ok(Some(true)),
                    Some(false) => {}
                    None => open.push((prefix, root)),
                }
            }
        }
        Ok(open.is_empty().then_some(false))
    }

    fn try_round(
        &self,
        job: &Job,
        prefix: &[u32],
        root: &Root<8>,
        round: &Round,
    ) -> Result<Option<bool>> {
        let effort = Effort { most_nodes: round.nodes, wants_only_one: true, ..Effort::UNLIMITED };
        let memo_bytes = MOST_MEMO_BYTES.min(4 * round.nodes) as usize;
        if let Some(found) =
            self.search.lone_counter(job, memo_bytes, Box::new(|_| true))(prefix, effort)?
        {
            return Ok(Some(found.tours > 0));
        }
        let mut pinned = self.problem.clone();
        pinned.pins.extend(prefix.iter().enumerate().map(|(depth, &vertex)| Pin { depth, vertex }));
        pinned.pins.sort_unstable();
        pinned.pins.dedup();
        let (tours, is_whole) = find::solutions(job, &pinned, round.sheets, 1, None)?;
        if is_whole || !tours.is_empty() {
            return Ok(Some(!tours.is_empty()));
        }
        // The look ahead knows of the last square, but of no other clue, waypoint or required move.
        let last = self.problem.len() - 1;
        let is_known = |pin: &Pin| pin.depth < prefix.len() || pin.depth == last;
        let sees_all =
            pinned.pins.iter().all(is_known) && pinned.via.is_empty() && pinned.required.is_empty();
        let ends = Vec::from_iter(root.ends.allowed.iter());
        let verdict = DeadEnds::new(&self.problem).has_tour(prefix, &ends, round.states);
        Ok(verdict.filter(|&has_tour| sees_all || !has_tour))
    }
}
