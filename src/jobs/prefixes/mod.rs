//! Counts the ways on from every prefix of a batch of tours.
//!
//! Each tour is turned into its least image, so that more prefixes are shared. A prefix with much below
//! it gets a table of counts by next square. Below the others, the search counts only the branches that
//! leave the batch, with one memo for them all, and the rest are sums of those.

mod tree;

use std::ops::ControlFlow;
use std::slice::from_ref;

use num_bigint::BigUint;
use tree::PrefixTree;

use crate::base::error::{Error, Result, invalid};
use crate::base::group::Permutation;
use crate::engines::search::{Purpose, SearchPlan};
use crate::jobs::count::Counter;
use crate::model::check::Checker;
use crate::model::counting::By;
use crate::model::problem::Problem;
use crate::model::query::{Equivalence, Query};
use crate::run::memory::{self, Account};
use crate::run::{Job, Run};

/// About what a table takes at the least. A search that would take less for each row is made instead.
const SECONDS_PER_TABLE: f64 = 0.05;
/// Where the search would take this long, a table is large enough to keep all the threads busy.
const SECONDS_OF_LARGE_TABLE: f64 = 3e4;
/// The tree's nodes, branches and counts, for each step of each row.
const BYTES_PER_STEP: usize = 256;
const NODES_PER_UNIT: usize = 64;

/// For a node, the tours that go on to each of some vertices.
type Continuations = (u32, Vec<(u32, BigUint)>);

/// For each prefix of each tour in a batch, how many tours go on to each square. These are exact labels
/// for a model that predicts the next square.
///
/// ```
/// use ktour::{NextCounts, Query, Run, Tours};
/// let (query, run) = (Query::new("5x5".parse()?), Run::new());
/// let counts = NextCounts::new(&query, &Tours::all(&query).limit(3).to_flat_vec(&run)?, &run)?;
/// let mut second = Vec::from_iter(counts.after(0, 1).map(|(square, tours)| (square, tours.to_string())));
/// second.sort();
/// assert_eq!(second, [(7, "152".into()), (11, "152".into())]);
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct NextCounts {
    tree: PrefixTree,
    /// For each symmetry, the square that it carries onto each vertex.
    origins: Vec<Permutation>,
    /// For each row, the symmetry by which it was turned.
    turns: Vec<u8>,
}

impl NextCounts {
    /// For tours of the query that are laid end to end. Every numbering of a cycle counts as a tour.
    pub fn new(query: &Query, tours: &[u32], run: &Run) -> Result<Self> {
        if query.equivalence != Equivalence::Directed
            || query.symmetry.is_some()
            || query.needs_tally()
        {
            invalid!(
                "the counts of next squares do not go with `undirected`, `distinct`, `symmetry`, `magic`, `fewest` or `most`"
            );
        }
        let query = &query.numbered();
        let job = &Job::new(run)?;
        let problem = &Problem::new(query)?;
        let bytes = BYTES_PER_STEP.saturating_mul(tours.len());
        let (Some(_claim), Ok(_)) = (job.memory.claim(bytes), u32::try_from(tours.len())) else {
            let needed = memory::advice(bytes as f64);
            return Err(Error::OutOfReach(format!(
                "so many tours at once need {needed}: give fewer at a time"
            )));
        };
        let symmetries = problem.symmetries();
        let (turned, turns) = least_images(job, query, tours, &symmetries)?;
        let mut tree = PrefixTree::new(turned, problem.len());
        if !tours.is_empty() {
            let labeller = Labeller { job, query, problem, tree: &tree };
            let (large, small, searched) = labeller.sort_nodes()?;
            let mut found = job.within(0.0..0.8, || labeller.tabulate(&large, &small))?;
            found.extend(job.within(0.8..1.0, || labeller.search(&searched))?);
            for (node, counts) in found {
                let node = &mut tree.nodes[node as usize];
                counts
                    .into_iter()
                    .for_each(|(vertex, tours)| node.branch(vertex).tours = Some(tours));
            }
            assert!(tree.add_up(), "a table and the counts below it agree");
        }
        let origin = |image: &Permutation| {
            let mut origins = vec![0; image.len()];
            image
                .iter()
                .zip(&problem.embedding.squares)
                .for_each(|(&to, &from)| origins[to as usize] = from);
            origins
        };
        Ok(Self { tree, origins: symmetries.iter().map(origin).collect(), turns })
    }

    /// The squares that tours go on to after the first `steps` of a row, each with how many do, in no
    /// particular order. It panics unless there is such a row, and it has more steps than that.
    pub fn after(&self, row: usize, steps: usize) -> impl Iterator<Item = (u32, &BigUint)> {
        let node = self.tree.nodes_of_rows[row * self.tree.steps..][..self.tree.steps][steps];
        let origins = &self.origins[usize::from(self.turns[row])];
        let branches = self.tree.nodes[node as usize].branches.iter();
        branches
            .filter_map(|branch| Some((origins[branch.vertex as usize], branch.tours.as_ref()?)))
    }
}

/// The vertices of each tour's least image, and which symmetry gives it.
fn least_images(
    job: &Job,
    query: &Query,
    tours: &[u32],
    symmetries: &[Permutation],
) -> Result<(Vec<u32>, Vec<u8>)> {
    let mut checker = Checker::new(query);
    let vertices = query.board.vertices();
    let mut turned = Vec::with_capacity(tours.len());
    let mut turns = Vec::new();
    for (row, tour) in tours.chunks(query.board.square_count()).enumerate() {
        job.check()?;
        checker.check(tour).map_err(|fault| Error::Invalid(format!("tours[{row}], {fault}")))?;
        let vertices = &vertices;
        let image = |turn: usize| {
            tour.iter().map(move |&square| symmetries[turn][vertices[square as usize] as usize])
        };
        let least = (0..symmetries.len()).min_by(|&a, &b| image(a).cmp(image(b))).unwrap_or(0);
        turned.extend(image(least));
        turns.push(least as u8);
    }
    Ok((turned, turns))
}

struct Labeller<'a> {
    job: &'a Job<'a>,
    query: &'a Query,
    problem: &'a Problem,
    tree: &'a PrefixTree,
}

impl Labeller<'_> {
    fn query_after(&self, node: u32) -> Result<Query> {
        let mut opening = self.tree.prefix(node).to_vec();
        self.problem.embedding.to_squares(&mut opening);
        self.query.clone().with_opening(&opening)
    }

    /// The nodes that get large tables, those that get small ones, and those that are left to the search.
    fn sort_nodes(&self) -> Result<(Vec<u32>, Vec<u32>, Vec<u32>)> {
        self.job.begin("planning");
        let mut large = Vec::new();
        let mut small = Vec::new();
        let mut searched = Vec::new();
        let mut waiting = vec![(0, false)];
        while let Some((node, mut is_searched)) = waiting.pop() {
            self.job.check()?;
            let len = self.tree.prefix(node).len();
            // Under a clue, the row's own branch is the only one.
            if self.problem.pinned_at(len).is_none() {
                let mut seconds = 0.0;
                if !is_searched {
                    let plan =
                        SearchPlan::new(&Problem::new(&self.query_after(node)?)?, Purpose::List);
                    seconds = plan.map_or(f64::INFINITY, |plan| plan.counting_seconds());
                    // The search's roots are up to two squares long.
                    let rows = f64::from(self.tree.nodes[node as usize].rows);
                    is_searched = len >= 2 && seconds < SECONDS_PER_TABLE * rows;
                }
                match seconds {
                    _ if is_searched => searched.push(node),
                    ..SECONDS_OF_LARGE_TABLE => small.push(node),
                    _ => large.push(node),
                }
            }
            waiting.extend(self.tree.longer(node).map(|longer| (longer, is_searched)));
        }
        Ok((large, small, searched))
    }

    fn table(&self, node: u32, run: &Run) -> Result<Continuations> {
        let by = if node == 0 { By::Start } else { By::Next };
        let table = Counter::new(&self.query_after(node)?).by(by).count(run)?;
        let vertices = self.query.board.vertices();
        let entries = table.entries().filter(|(_, tours)| *tours > 0);
        Ok((
            node,
            entries.map(|(square, tours)| (vertices[square[0] as usize], tours.into())).collect(),
        ))
    }

    /// The small tables are made side by side, and the large ones in turn.
    fn tabulate(&self, large: &[u32], small: &[u32]) -> Result<Vec<Continuations>> {
        let job = self.job;
        let all = (large.len() + small.len()) as f64;
        job.begin("counting");
        let mut found = Vec::new();
        let mut keep = |table| {
            found.push(table);
            job.report(found.len() as f64 / all);
        };
        // One that is out of reach fails before the others are made for nothing.
        for &node in large {
            keep(self.table(node, &job.inner_run())?);
        }
        let mut crowded_out = Vec::new();
        let share = job.memory.free() / job.threads();
        job.in_order(
            small.iter().copied().map(Ok),
            || {
                // A count takes every change in its account for its own, so no two may share one.
                let own = Account::of_bytes(share);
                move |node, outbox| match self
                    .table(node, &job.inner_run().drawing_on(&own).threads(1))
                {
                    Err(Error::OutOfReach(_)) => outbox.send(Err(node), 0),
                    table => outbox.send(Ok(table?), 0),
                }
            },
            |table| {
                table.map_or_else(|node| crowded_out.push(node), &mut keep);
                ControlFlow::Continue(())
            },
        )?;
        for node in crowded_out {
            keep(self.table(node, &job.inner_run())?);
        }
        Ok(found)
    }

    fn search(&self, nodes: &[u32]) -> Result<Vec<Continuations>> {
        let job = self.job;
        let mut found = Vec::new();
        if nodes.is_empty() {
            return Ok(found);
        }
        let plan = &SearchPlan::new(self.problem, Purpose::List)?;
        // The memo is sized for the few milliseconds of search that a node has on average.
        let share =
            (nodes.len() as f64 * SECONDS_PER_TABLE / 10.0 / plan.counting_seconds()).min(1.0);
        let subtree_counts = plan.subtree_counts(job, share);
        job.in_order(
            nodes.chunks(NODES_PER_UNIT).map(Ok),
            || {
                let mut count = subtree_counts.worker(job);
                move |unit: &[u32], outbox| {
                    let mut branches_off = |&node: &u32| {
                        let prefix = self.tree.prefix(node);
                        let known = &self.tree.nodes[node as usize].branches;
                        let mut counts = Vec::new();
                        for next in plan.search().moves(prefix) {
                            if known.iter().all(|branch| branch.vertex != next) {
                                let tours = count(from_ref(&[prefix, &[next]].concat()))?.tours;
                                counts.extend((tours > 0).then(|| (next, tours.into())));
                            }
                        }
                        Ok((node, counts))
                    };
                    outbox.send(
                        unit.iter()
                            .map(&mut branches_off)
                            .collect::<Result<Vec<Continuations>>>()?,
                        0,
                    )
                }
            },
            |unit| {
                found.extend(unit);
                job.report(found.len() as f64 / nodes.len() as f64);
                ControlFlow::Continue(())
            },
        )?;
        Ok(found)
    }
}
