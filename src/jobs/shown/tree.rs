//! Counts by backtracking, one subtree to a thread, and notes what each subtree took.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::Instant;

use super::{Saving, Subtree, Timetable, TreeCut, is_judged_whole, judge, problem_of};
use crate::base::error::{Error, Result, invalid};
use crate::engines::search::{
    self, Effort, Purpose, Search, Shortcuts, Split, Subtotal, TreeShape,
};
use crate::model::problem::Problem;
use crate::model::query::{Equivalence, Query};
use crate::run::{Job, REACH_IN_SECONDS, Run, Shift, TourRange, in_words, pace};

const PROBES: usize = 1024;
/// Without a depth, the tree is cut where it first has so many subtrees.
const USUAL_SUBTREES: f64 = 32.0;
/// The same for a range of depths.
const RANGE_OF_SUBTREES: [f64; 5] = [1.0, 8.0, 32.0, 128.0, 512.0];
const MOST_DEPTHS: usize = 16;
const MOST_SUBTREES: usize = 20_000_000;
/// The table of positions is cleared for each subtree, so it is in proportion to their mean size.
const MEMO_BYTES_PER_NODE: f64 = 8.0;
const MEMO_BYTES: (f64, f64) = (1024.0, 1.6e7);

/// Shows how the search for all the tours of a query falls into subtrees, and how threads share them.
///
/// ```
/// use ktour::{Query, Run, Saving, SearchTree};
/// let query = Query::new("5x5".parse()?);
/// let tree = SearchTree::new(&query).without(Saving::Symmetry).split_depths([1, 3]);
/// let cuts = tree.measure(&Run::new())?;
/// assert_eq!((cuts[0].count(), cuts[1].count()), (1728, 1728));
/// assert!(cuts[0].replay(64)?.speed_up() < cuts[1].replay(64)?.speed_up());
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SearchTree<'a> {
    query: &'a Query,
    savings: Vec<Saving>,
    depths: Vec<usize>,
    has_range_of_depths: bool,
}

impl<'a> SearchTree<'a> {
    /// A search with every saving, cut where it first has some tens of subtrees.
    pub fn new(query: &'a Query) -> Self {
        Self {
            query,
            savings: Saving::ALL.to_vec(),
            depths: Vec::new(),
            has_range_of_depths: false,
        }
    }

    /// Searches without this saving.
    pub fn without(mut self, saving: Saving) -> Self {
        self.savings.retain(|&other| other != saving);
        self
    }

    /// Searches once for each of these depths, which are numbers of moves after the start square.
    pub fn split_depths(self, depths: impl IntoIterator<Item = usize>) -> Self {
        Self { depths: depths.into_iter().collect(), ..self }
    }

    /// If no depths are given, takes several, from a few subtrees to some hundreds.
    pub fn range_of_depths(self) -> Self {
        Self { has_range_of_depths: true, ..self }
    }

    /// A cut for each depth.
    pub fn measure(&self, run: &Run) -> Result<Vec<TreeCut>> {
        self.measure_with(&[&self.savings], run)
    }

    /// At each depth, a cut of the textbook's search, and then one for each saving as it is added.
    pub fn measure_savings(&self, run: &Run) -> Result<Vec<TreeCut>> {
        let growing = (0..=self.savings.len()).map(|count| &self.savings[..count]);
        self.measure_with(&Vec::from_iter(growing), run)
    }

    fn measure_with(&self, sets_of_savings: &[&[Saving]], run: &Run) -> Result<Vec<TreeCut>> {
        if self.depths.len() > MOST_DEPTHS {
            invalid!("`split_depth` takes at most {MOST_DEPTHS} depths");
        }
        let problem = &problem_of(self.query)?;
        let job = &Job::new(run)?;
        let searches =
            sets_of_savings.iter().map(|savings| Shown::new(self.query, problem, savings));
        let searches = searches.collect::<Result<Vec<_>>>()?;
        let depths = self.depths_for(&searches[0].shape, job);
        let tasks = depths.iter().flat_map(|&depth| searches.iter().map(move |it| (it, depth)));

        let total: f64 = tasks.clone().map(|(search, depth)| search.seconds(depth)).sum();
        if total > REACH_IN_SECONDS {
            return Err(Error::OutOfReach(format!(
                "to search this tree would take roughly {}. Try a smaller board, such as 5 or 6",
                in_words(job.wall_seconds(total))
            )));
        }
        // The width is a guess, so only a cut that is plainly too wide is refused at once.
        for (search, depth) in tasks.clone() {
            if search.shape.width(depth) > 2.0 * MOST_SUBTREES as f64 {
                return Err(too_many_subtrees(depth));
            }
        }
        job.forecast(job.wall_seconds(total), None);

        job.begin("searching");
        let mut cuts = Vec::new();
        let mut done = 0.0;
        for (search, depth) in tasks {
            let share = search.seconds(depth) / total;
            cuts.push(job.within(done..done + share, || search.cut(job, depth))?);
            done += share;
        }
        Ok(cuts)
    }

    fn depths_for(&self, shape: &TreeShape, job: &Job) -> Vec<usize> {
        let widest = (0..shape.steps()).map(|depth| shape.width(depth)).fold(0.0, f64::max);
        let depth_for = |subtrees: f64| {
            let is_wide = |&depth: &usize| shape.width(depth) >= subtrees.min(widest);
            (1..shape.steps()).find(is_wide).unwrap_or(1)
        };
        let mut depths = match job.split_depth() {
            _ if !self.depths.is_empty() => self.depths.clone(),
            Some(depth) => vec![depth],
            None if self.has_range_of_depths => RANGE_OF_SUBTREES.map(depth_for).to_vec(),
            None => vec![depth_for(USUAL_SUBTREES)],
        };
        depths.sort_unstable();
        depths.dedup();
        depths
    }
}

fn too_many_subtrees(depth: usize) -> Error {
    Error::OutOfReach(format!(
        "a cut at depth {depth} has too many subtrees to keep: the limit is {MOST_SUBTREES}, or what fits in memory. \
         Give a smaller `split_depth`"
    ))
}

/// The tree of a query under some savings.
struct Shown<'a> {
    query: &'a Query,
    problem: &'a Problem,
    savings: Vec<Saving>,
    search: Box<dyn Search>,
    shape: TreeShape,
    /// Whether pruning sees at once that there is no tour.
    is_empty: bool,
}

impl<'a> Shown<'a> {
    fn new(query: &'a Query, problem: &'a Problem, savings: &[Saving]) -> Result<Self> {
        let is_judged_whole = is_judged_whole(query, problem);
        let mut savings = savings.to_vec();
        // Two paths to one position need not have the same fate if their tours are judged whole.
        savings.retain(|&saving| saving != Saving::Merging || !is_judged_whole);
        let has_symmetry = savings.contains(&Saving::Symmetry);
        let prunes = savings.contains(&Saving::Pruning);

        let mut searched = problem.clone();
        if is_judged_whole && !has_symmetry {
            searched.equivalence = Equivalence::Directed;
        }
        let is_weighted =
            has_symmetry && !is_judged_whole && problem.equivalence == Equivalence::Directed;
        let purpose = if is_weighted { Purpose::Count } else { Purpose::List };
        // So a subtree's tours are all those that begin with its opening.
        let shortcuts = Shortcuts { prunes, reverses_paths: false };
        let search = search::with_shortcuts(&searched, purpose, shortcuts)?;
        let is_empty = prunes && problem.obstacle().is_some();
        let shape = search.estimate(PROBES);
        Ok(Self { query, problem, savings, search, shape, is_empty })
    }

    fn nodes_per_subtree(&self, depth: usize) -> f64 {
        self.shape.nodes() / self.shape.width(depth).max(1.0)
    }

    /// A guess for one core. With merging, the work of a subtree grows about as its nodes to the power 7/8.
    fn seconds(&self, depth: usize) -> f64 {
        let nodes = if self.is_empty { 1.0 } else { self.shape.nodes().max(1.0) };
        let gain = match self.savings.contains(&Saving::Merging) {
            true => (self.nodes_per_subtree(depth).powf(0.125) / 3.0).max(1.0),
            false => 1.0,
        };
        nodes * pace::WATCHED_NODE / gain
    }

    fn memo_bytes(&self, job: &Job, depth: usize) -> usize {
        if !self.savings.contains(&Saving::Merging) {
            return 0;
        }
        let wanted = MEMO_BYTES_PER_NODE * self.nodes_per_subtree(depth);
        let room = job.memory.free() / 4 / job.threads();
        (wanted.clamp(MEMO_BYTES.0, MEMO_BYTES.1) as usize).min(room)
    }

    fn cut(&self, job: &Job, depth: usize) -> Result<TreeCut> {
        let timetable = Timetable { threads: job.threads(), is_replay: false, shifts: Vec::new() };
        let savings = self.savings.clone();
        let mut cut = TreeCut { depth, savings, nodes_above: 0, subtrees: Vec::new(), timetable };
        if self.is_empty {
            return Ok(cut);
        }
        let whole = TourRange::whole();
        let mut prefixes = self.search.prefixes(job, whole.clone(), Split::Depth(depth), None);
        let memo_bytes = self.memo_bytes(job, depth);
        let _for_memos = job.memory.claim(memo_bytes * job.threads());
        // The lists double as they grow, and a replay has its own shifts.
        let opening_bytes = size_of::<u32>() * (depth.min(self.problem.len()) + 8);
        let bytes_per_subtree = 2 * size_of::<Subtree>() + 3 * size_of::<Shift>() + opening_bytes;
        let most = MOST_SUBTREES.min(job.memory.free() / 2 / bytes_per_subtree);
        let began = &OnceLock::new();
        job.in_order(
            &mut prefixes,
            || {
                let mut count =
                    self.search.lone_counter(job, memo_bytes, judge(self.query, self.problem));
                let thread = rayon::current_thread_index().unwrap_or(0);
                move |opening: Vec<u32>, outbox| {
                    let began = began.get_or_init(Instant::now);
                    let start = began.elapsed();
                    let found = count(&opening, Effort { is_shown: true, ..Effort::UNLIMITED })?;
                    let Subtotal { tours, nodes } = found.expect("it has no limit");
                    let shift = Shift { thread, start, length: began.elapsed() - start };
                    let weight = self.search.weight(&opening);
                    outbox.send((Subtree { opening, weight, nodes, tours }, shift), opening_bytes)
                }
            },
            |(mut subtree, shift)| {
                job.report(self.shape.share_done(&whole, &TourRange::after(&subtree.opening)));
                self.problem.embedding.to_squares(&mut subtree.opening);
                cut.subtrees.push(subtree);
                cut.timetable.shifts.push(shift);
                if cut.subtrees.len() > most {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        )?;
        if cut.subtrees.len() > most {
            return Err(too_many_subtrees(depth));
        }
        Ok(TreeCut { nodes_above: prefixes.nodes_above(), ..cut })
    }
}
