//! Decides how a search is cut into units of work, and what it is likely to cost.

use super::{
    List, Lookahead, Purpose, Search, Split, SubtreeCounts, SymmetricTours, TourRange, TreeShape,
};
use crate::base::error::Result;
use crate::model::problem::Problem;
use crate::run::memory::Claim;
use crate::run::{Job, Shard, pace};

/// Enough for over a hundred threads to finish together. The subtrees of a larger tree are less
/// alike, so it is cut into more units, each of about a million nodes.
const FEWER_COUNTING_UNITS: f64 = 16_384.0;
const MORE_COUNTING_UNITS: f64 = 65_536.0;
const NODES_PER_COUNTING_UNIT: f64 = 1e6;
/// A unit should be worth handing out, and yet be over in a moment.
const FEWEST_NODES_PER_UNIT: f64 = 20_000.0;
const MOST_NODES_PER_UNIT: f64 = 1e8;
/// A listing unit's tours must fit the buffer of a worker that runs ahead.
const NODES_PER_LISTING_UNIT: f64 = 32_768.0;
/// Subtrees differ widely in size, and runs of them less so.
const PREFIXES_PER_UNIT: f64 = 6.0;
const MOST_PREFIXES_PER_UNIT: f64 = 4096.0;
const WATCHED_PREFIXES_PER_UNIT: f64 = 32.0;
/// A thread hides its waits for memory by working on several subtrees, and a unit has too few to keep
/// that up. So it takes several at once, as long as it still has many turns, and a stop loses little.
const MOST_UNITS_PER_TURN: f64 = 16.0;
const MOST_NODES_PER_TURN: f64 = 4e6;
const FEWEST_TURNS_PER_THREAD: f64 = 128.0;
/// The end of a count is cut finer, so that no thread is left alone with a long unit.
const TAIL_SHARE: f64 = 0.1;
const TAIL_FINENESS: f64 = 4.0;
/// On a larger board, or with more nodes to a tour, a list is watched for subtrees without a tour.
const MOST_UNWATCHED_STEPS: usize = 64;
const NODES_PER_TOUR_WHEN_LOST: f64 = 1e4;
const LISTER_BYTES: f64 = 1.7e7;
/// On 7x7, the time of a count goes up as this power of how far its memo falls short.
const SLOWING_WITHOUT_MEMO: f64 = 0.4;
/// With fewer, chance alone makes some shard twice as long as the mean.
const PROBES_PER_SHARD: usize = 2048;
const MOST_PROBES: usize = 1 << 16;
/// But a shard of a count that takes under a second should not spend a third of that on probes.
const NODES_PER_PROBE: f64 = 32_768.0;
const FEWEST_PROBES_PER_SHARD: usize = 256;
/// Each probe makes all its children, so a denser graph gets fewer.
const USUAL_DEGREE: usize = 8;

pub(crate) struct SearchPlan {
    search: Box<dyn Search>,
    pub(super) purpose: Purpose,
    pub estimate: TreeShape,
    mean_degree: usize,
    /// For symmetric tours, the search that lists them, with its guessed nodes and tours. The tree
    /// of all tours then only gives the prefixes.
    symmetric: Option<(SymmetricTours, (f64, f64))>,
}

impl SearchPlan {
    /// A first look, quick enough to take for any job.
    pub fn new(problem: &Problem, purpose: Purpose) -> Result<Self> {
        let search = super::of(problem, purpose)?;
        let symmetric = SymmetricTours::of(problem).map(|tours| {
            let size = tours.size();
            (tours, size)
        });
        let mean_degree = problem.graph.mean_degree() as usize;
        Ok(Self { estimate: search.estimate(128), mean_degree, search, purpose, symmetric })
    }

    /// Probes again with effort in proportion to the job, and finds the shard's range of the tree.
    pub fn refine(&mut self, shard: Shard) -> TourRange {
        // A list of a larger board is never finished, so its first rows matter more than its progress.
        let is_endless =
            self.purpose == Purpose::List && self.estimate.steps() > MOST_UNWATCHED_STEPS;
        let for_progress =
            if is_endless { 0 } else { (self.estimate.nodes() / 100_000.0).min(4096.0) as usize };
        let shards = if shard == Shard::WHOLE { 0 } else { shard.count() };
        let mut for_balance = (PROBES_PER_SHARD * shards).min(MOST_PROBES);
        if self.purpose == Purpose::Count {
            let affordable = self.estimate.nodes() / NODES_PER_PROBE / shards as f64;
            for_balance =
                for_balance.min((affordable as usize).max(FEWEST_PROBES_PER_SHARD * shards));
        }
        let probes =
            for_progress.max(for_balance) * USUAL_DEGREE / self.mean_degree.max(USUAL_DEGREE);
        if probes > 128 {
            self.estimate = self.search.estimate(probes);
        }
        if shard == Shard::WHOLE { TourRange::whole() } else { self.estimate.range_of(shard) }
    }

    /// A guess at the number of tours in the tree.
    pub fn tours(&self) -> f64 {
        self.symmetric.as_ref().map_or(self.estimate.tours(), |(_, size)| size.1)
    }

    /// A rough time for the whole tree on one core.
    pub fn seconds(&self) -> f64 {
        if let Some((_, (nodes, tours))) = self.symmetric {
            return nodes * pace::SYMMETRIC_NODE + tours * pace::SYMMETRIC_TOUR;
        }
        match self.purpose {
            Purpose::Count => self.counting_seconds(),
            Purpose::List => {
                self.estimate.nodes() * pace::LISTED_NODE
                    + self.estimate.tours() * pace::LISTED_TOUR
            }
        }
    }

    /// Remembered positions save more, the larger the tree, so that the time grows about as the nodes
    /// to the power 7/8. The power is taken by square roots, which round alike on every machine.
    pub fn counting_seconds(&self) -> f64 {
        let nodes = self.estimate.nodes();
        (nodes * pace::COUNTED_NODE)
            .min(nodes / nodes.max(1.0).sqrt().sqrt().sqrt() * pace::REMEMBERED_NODE)
    }

    /// About how many units the whole tree is cut into.
    fn wanted_units(&self) -> f64 {
        if let Some((_, (nodes, _))) = self.symmetric {
            return (nodes / NODES_PER_LISTING_UNIT).min(MORE_COUNTING_UNITS);
        }
        let nodes = self.estimate.nodes();
        match self.purpose {
            Purpose::Count => (nodes / NODES_PER_COUNTING_UNIT)
                .clamp(FEWER_COUNTING_UNITS, MORE_COUNTING_UNITS)
                .clamp(nodes / MOST_NODES_PER_UNIT, nodes / FEWEST_NODES_PER_UNIT),
            Purpose::List => nodes / NODES_PER_LISTING_UNIT,
        }
    }

    /// The units of a range, in list order. Each is a few prefixes, and at least one.
    pub fn units<'a>(
        &'a self,
        job: &'a Job,
        range: TourRange,
    ) -> impl Iterator<Item = Result<Vec<Vec<u32>>>> + Send + 'a {
        let wanted = self.wanted_units();
        let tail_start = self.tail_start(job, &range);
        let body = TourRange { from: range.from, to: tail_start.clone() };
        let tail = TourRange { from: tail_start, to: range.to };
        self.cut(job, body, wanted, None).chain(self.cut(job, tail, wanted * TAIL_FINENESS, None))
    }

    /// How many units of a count a thread should take at once.
    pub fn units_per_turn(&self, job: &Job, range: &TourRange) -> usize {
        let units = self.wanted_units();
        let for_balance = units * self.estimate.share_of(range)
            / (FEWEST_TURNS_PER_THREAD * job.threads() as f64);
        let for_saving = MOST_NODES_PER_TURN * units / self.estimate.nodes();
        (for_balance.min(for_saving).min(MOST_UNITS_PER_TURN) as usize).max(1)
    }

    /// The units of a list, less the large subtrees that `lookahead` proves to have no tour.
    pub fn watched_units<'a>(
        &'a self,
        job: &'a Job,
        range: TourRange,
        lookahead: &'a dyn Lookahead,
    ) -> impl Iterator<Item = Result<Vec<Vec<u32>>>> + Send + 'a {
        self.cut(job, range, self.wanted_units(), self.is_watched().then_some(lookahead))
    }

    pub(super) fn is_watched(&self) -> bool {
        // Where probes find tours, mistakes are found out soon enough.
        let may_get_lost =
            self.estimate.nodes() > NODES_PER_TOUR_WHEN_LOST * self.estimate.tours().max(1.0);
        self.symmetric.is_none() && (may_get_lost || self.estimate.steps() > MOST_UNWATCHED_STEPS)
    }

    /// Whether the tours are symmetric ones, which have a search of their own.
    pub(super) fn is_symmetric(&self) -> bool {
        self.symmetric.is_some()
    }

    /// A function that gives the share of the whole tree in the unit that ends at a place.
    pub fn unit_share(&self, job: &Job, range: &TourRange) -> impl Fn(&[u32]) -> f64 + use<> {
        let share = 1.0 / self.wanted_units();
        let tail_start = self.tail_start(job, range);
        move |place| if *place <= *tail_start { share } else { share / TAIL_FINENESS }
    }

    /// A cut at a chosen depth has no tail, and nor has a list, whose units are small throughout.
    fn tail_start(&self, job: &Job, range: &TourRange) -> Vec<u32> {
        match (self.purpose, job.split_depth()) {
            (Purpose::Count, None) => self.estimate.place_within(range, 1.0 - TAIL_SHARE),
            _ => range.to.clone(),
        }
    }

    /// Cuts a range as finely as would make `wanted` units of the whole tree.
    fn cut<'a>(
        &'a self,
        job: &'a Job,
        range: TourRange,
        wanted: f64,
        lookahead: Option<&'a dyn Lookahead>,
    ) -> impl Iterator<Item = Result<Vec<Vec<u32>>>> + Send + 'a {
        let (split, per_unit) = match job.split_depth() {
            Some(depth) => (Split::Depth(depth), self.estimate.width(depth) / wanted.max(1.0)),
            None => (self.estimate.split_into(wanted * PREFIXES_PER_UNIT), PREFIXES_PER_UNIT),
        };
        let per_unit = if lookahead.is_some() {
            WATCHED_PREFIXES_PER_UNIT
        } else {
            per_unit.clamp(1.0, MOST_PREFIXES_PER_UNIT)
        };
        in_groups(self.search.prefixes(job, range, split, lookahead), per_unit as usize)
    }

    /// Counts subtrees, with a memo sized for `share` of the tree.
    pub fn subtree_counts(&self, job: &Job, share: f64) -> Box<dyn SubtreeCounts + '_> {
        self.search.subtree_counts(job, self.memo(job, share))
    }

    pub fn memo(&self, job: &Job, share: f64) -> Claim {
        job.memory.grant(self.wanted_memo(share) as usize, 2)
    }

    fn wanted_memo(&self, share: f64) -> f64 {
        (self.estimate.nodes() * share / 16.0).clamp(4096.0, f64::from(1 << 30))
    }

    /// How many times as long a count takes for having a `memo` that is smaller than it wants.
    pub fn slowing(&self, memo: &Claim, share: f64) -> f64 {
        (self.wanted_memo(share) / memo.bytes().max(1) as f64).powf(SLOWING_WITHOUT_MEMO)
    }

    /// Lists subtrees on one thread, trying each vertex's `preferences` in turn if there are any.
    pub fn lister<'a>(
        &'a self,
        job: &Job,
        preferences: Option<&'a [Vec<u32>]>,
    ) -> Box<dyn List + 'a> {
        if let Some((tours, _)) = &self.symmetric {
            return Box::new(tours);
        }
        let wanted = (self.estimate.nodes() / 4.0).min(LISTER_BYTES);
        self.search.lister(preferences, job.memory.grant(wanted as usize, 3 * job.threads()))
    }

    pub fn search(&self) -> &dyn Search {
        &*self.search
    }
}

/// Gathers items `len` at a time. Only the last group may be shorter, and none is empty.
pub(crate) fn in_groups<T>(
    mut items: impl Iterator<Item = Result<T>>,
    len: usize,
) -> impl Iterator<Item = Result<Vec<T>>> {
    std::iter::from_fn(move || {
        let group: Result<Vec<_>> = items.by_ref().take(len).collect();
        group.map(|group| (!group.is_empty()).then_some(group)).transpose()
    })
}
