//! Finds the rows of a list: by search, or among the best tours.

use xxhash_rust::xxh3::xxh3_64;

use super::Bookmark;
use super::batch::Delivery;
use super::searched::{Listing, STEPS_PER_BATCH};
use crate::base::error::Result;
use crate::engines::search::{BatchSearch, Purpose, SearchPlan};
use crate::engines::tiny;
use crate::jobs::best::{BestTours, Store};
use crate::jobs::find::few_tours;

use crate::model::problem::Problem;

use crate::run::TourRange;
use crate::run::{Estimate, Job, Run, Shard};

const FEWEST_ROWS_WORTH_PROBING: u64 = 1 << 28;

/// An estimate shows this, and the list runs it.
pub(super) struct ListPlan {
    pub search: SearchPlan,
    /// The shard's part of the tree, and what is left of that.
    whole: TourRange,
    range: TourRange,
    limit: f64,
}

impl ListPlan {
    pub fn new(problem: &Problem, bookmark: &Bookmark) -> Result<Self> {
        let mut search = SearchPlan::new(problem, Purpose::List)?;
        // With a limit, progress goes by the rows, and the first of them should not wait for a closer look.
        let whole = match bookmark.limit {
            Some(limit) if limit < FEWEST_ROWS_WORTH_PROBING => TourRange::whole(),
            _ => search.refine(bookmark.shard),
        };
        let range = bookmark.remainder.clone().unwrap_or_else(|| whole.clone());
        Ok(Self {
            search,
            whole,
            range,
            limit: bookmark.limit.map_or(f64::INFINITY, |limit| limit as f64),
        })
    }

    /// Returns what is left to list.
    fn begin(&self, bookmark: &mut Bookmark) -> TourRange {
        bookmark.begin_list(self.search.estimate.fingerprint(bookmark.shard) as u32, &self.whole)
    }

    /// For a tree with so many `tours` in all.
    pub fn estimate(&self, job: &Job, batches: Option<&BatchSearch>, tours: f64) -> Estimate {
        let share = self.search.estimate.share_of(&self.range).min(self.limit / tours.max(1.0));
        let (seconds, bytes) = match batches {
            Some(batches) => batches.seconds_and_bytes(share),
            None => (self.search.seconds() * share, 0.0),
        };
        let seconds = job.wall_seconds(seconds);
        Estimate { rows: Some((tours * share).round()), ..Estimate::new("search", seconds, bytes) }
    }
}

pub(super) fn deliver(job: &Job, problem: &Problem, delivery: &mut Delivery) -> Result<()> {
    let query = &delivery.bookmark.query.clone();
    if query.goal.is_none() {
        return search(job, problem, delivery);
    }
    let Some(best) = BestTours::find(job, query, problem)? else { return Ok(()) };
    delivery.bookmark.optimum = Some(best.optimum);
    delivery.packer.keeps_tours = true;
    job.in_rest(|| match best.store {
        Store::Nowhere => search(job, problem, delivery),
        _ => hand_out(job, problem, &best, delivery),
    })
}

/// The whole of a list that is found in microseconds.
pub(super) fn if_tiny(start: &Bookmark, problem: &Problem, run: &Run) -> Option<Vec<Vec<u32>>> {
    let is_plain = start.sample.is_none() && start.shard == Shard::WHOLE && !run.has_split_depth();
    let is_tiny = is_plain && tiny::may_be(&start.query) && problem.obstacle().is_none();
    if !is_tiny {
        return None;
    }
    tiny::tours(&start.query, problem, start.limit.unwrap_or(u64::MAX))
}

/// The whole of a list whose clues leave only a few tours.
pub(super) fn if_few(
    job: &Job,
    problem: &Problem,
    start: &Bookmark,
) -> Result<Option<Vec<Vec<u32>>>> {
    let is_plain =
        start.sample.is_none() && start.query.goal.is_none() && job.split_depth().is_none();
    // What a search for magic tours has left is no range of the list.
    let is_uncut =
        start.shard == Shard::WHOLE && (start.remainder.is_none() || start.cut == uncut());
    if is_plain && is_uncut { few_tours(job, &start.query, problem) } else { Ok(None) }
}

/// The fingerprint of a list that is not cut into shards is that of nothing.
fn uncut() -> u32 {
    xxh3_64(&[]) as u32
}

pub(super) fn hand_out_few(tours: &[Vec<u32>], delivery: &mut Delivery) {
    let range = delivery.bookmark.begin_list(uncut(), &TourRange::whole());
    delivery.packer.keeps_tours = true;
    let left = Vec::from_iter(tours.iter().filter(|tour| range.holds(tour)).map(Vec::as_slice));
    if let Some(last) = left.last() {
        delivery.bookmark.remainder = Some(TourRange { from: TourRange::after(last), ..range });
        let _ = delivery.hand_over_vertices(&left.concat());
    }
}

/// Lists the best tours from where they are stored.
fn hand_out(job: &Job, problem: &Problem, best: &BestTours, delivery: &mut Delivery) -> Result<()> {
    let range = match best.range_of(delivery.bookmark.shard) {
        Some(whole) => delivery.bookmark.begin_list(0, &whole),
        None => ListPlan::new(problem, &delivery.bookmark)?.begin(&mut delivery.bookmark),
    };
    job.begin("listing");
    let rows =
        u64::try_from(&best.count).unwrap_or(u64::MAX) / delivery.bookmark.shard.count() as u64;
    let rows = rows.min(delivery.limit).max(1) as f64;
    best.list(job, &range, &mut |tours| {
        job.report(delivery.bookmark.rows as f64 / rows);
        let mut batches = tours.chunks(STEPS_PER_BATCH.next_multiple_of(problem.len()));
        Ok(batches.try_for_each(|tours| {
            let from = TourRange::after(&tours[tours.len() - problem.len()..]);
            delivery.bookmark.remainder = Some(TourRange { from, to: range.to.clone() });
            delivery.hand_over_vertices(tours)
        }))
    })
}

fn search(job: &Job, problem: &Problem, delivery: &mut Delivery) -> Result<()> {
    let planned = ListPlan::new(problem, &delivery.bookmark)?;
    let plan = &planned.search;
    let range = planned.begin(&mut delivery.bookmark);
    let batches = BatchSearch::new(job, plan, problem);
    // If no probe met a tour, nothing says how soon the first few will come.
    if delivery.bookmark.limit.is_none() || plan.tours() > 0.0 {
        let estimate = planned.estimate(job, batches.as_ref(), plan.tours().max(1.0));
        job.forecast(estimate.seconds, estimate.rows);
    }
    job.begin("listing");
    let listing = Listing::new(job, problem, plan, &planned.whole, &delivery.bookmark)?;
    match batches {
        Some(batches) => listing.by_batches(&batches, &range, delivery),
        None => listing.by_units(&range, delivery),
    }
}
