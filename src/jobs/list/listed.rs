//! Finds the rows of a list: by search, or among the best tours.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64;

use super::Bookmark;
use super::batch::Delivery;
use super::dead_ends::DeadEnds;
use crate::base::error::Result;
use crate::engines::search::{Purpose, SearchPlan, Sink};
use crate::engines::tiny;
use crate::jobs::best::{BestTours, Store};
use crate::jobs::find::few_tours;
use crate::model::measure::{Measure, Ruler};
use crate::model::problem::Problem;
use crate::model::query::Numbering;
use crate::run::TourRange;
use crate::run::{Estimate, Job, Run, Shard};

/// Large enough to compress well, and small enough to stay in a core's cache.
const STEPS_PER_BATCH: usize = 1 << 14;
/// Where tours are rare, they are not held back for longer than this.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

/// An estimate shows this, and the list runs it.
pub(super) struct ListPlan {
    pub search: SearchPlan,
    /// The shard's part of the tree, and what is left of that.
    whole: TourRange,
    range: TourRange,
    limit: f64,
}

impl ListPlan {
    pub fn new(job: &Job, problem: &Problem, bookmark: &Bookmark) -> Result<Self> {
        let mut search = SearchPlan::new(problem, Purpose::List)?;
        let whole = search.refine(bookmark.shard);
        search.use_images(job, problem);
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
    pub fn estimate(&self, job: &Job, tours: f64) -> Estimate {
        let share = self.search.estimate.share_of(&self.range).min(self.limit / tours.max(1.0));
        let bytes = self.search.images.as_ref().map_or(0.0, |images| images.bytes);
        let seconds = job.wall_seconds(self.search.listing_seconds(share));
        Estimate { rows: Some((tours * share).round()), ..Estimate::new("search", seconds, bytes) }
    }
}

pub(super) fn deliver(job: &Job, problem: &Problem, delivery: &mut Delivery) -> Result<()> {
    if problem.obstacle().is_some() || delivery.is_at_limit() {
        return Ok(());
    }
    let query = &delivery.bookmark.query.clone();
    if query.goal.is_none() {
        let is_whole = delivery.bookmark.shard == Shard::WHOLE && job.split_depth().is_none();
        return match is_whole.then(|| few_tours(job, query, problem)).transpose()?.flatten() {
            Some(tours) => {
                hand_out_few(&tours, delivery);
                Ok(())
            }
            None => search(job, problem, delivery),
        };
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

pub(super) fn hand_out_few(tours: &[Vec<u32>], delivery: &mut Delivery) {
    // The fingerprint of a list that is not cut into shards is that of nothing.
    let range = delivery.bookmark.begin_list(xxh3_64(&[]) as u32, &TourRange::whole());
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
        None => ListPlan::new(job, problem, &delivery.bookmark)?.begin(&mut delivery.bookmark),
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
    let planned = ListPlan::new(job, problem, &delivery.bookmark)?;
    let ListPlan { search: plan, whole, .. } = &planned;
    let range = &planned.begin(&mut delivery.bookmark);
    let tours = plan.tours().max(1.0);
    // If no probe met a tour, nothing says how soon the first few will come.
    if delivery.bookmark.limit.is_none() || plan.tours() > 0.0 {
        let estimate = planned.estimate(job, tours);
        job.forecast(estimate.seconds, estimate.rows);
    }
    job.begin("listing");

    let Bookmark { query, optimum, .. } = &delivery.bookmark;
    let numbering = problem.has_other_forms().then(|| Numbering::new(query));
    let wanted = query.goal.zip(*optimum).map(|(goal, optimum)| (goal.measure(), optimum));
    let ruler = wanted.map(|_| Ruler::of_vertices(query)).transpose()?;
    let packer = delivery.packer;
    let numbering = numbering.as_ref();
    let mut gauge = plan.estimate.gauge(whole);
    let dead_ends = DeadEnds::new(problem);
    let mut is_refused = false;
    let limit = delivery.bookmark.limit;
    let mut rows = delivery.bookmark.rows;
    job.search(
        range,
        plan.watched_units(job, range.clone(), &dead_ends),
        || {
            let mut lister = plan.lister(job, None);
            let mut pack = packer.for_thread();
            let mut tours = Vec::new();
            let mut ruler = ruler.clone();
            move |prefixes, relay| {
                let mut collector = Collector {
                    job,
                    numbering,
                    wanted: ruler.as_mut().zip(wanted),
                    steps: problem.len(),
                    tours: &mut tours,
                    send: |tours: &mut Vec<u32>, next| relay.send(pack(tours), next),
                    last_sent: Instant::now(),
                };
                for prefix in prefixes {
                    lister.list(prefix, &mut collector)?;
                }
                Ok(pack(&mut tours))
            }
        },
        |place, batch| {
            let to_limit = limit.map_or(0.0, |limit| rows as f64 / limit as f64);
            rows += batch.rows;
            gauge(place, batch.rows as f64 / tours).max(to_limit)
        },
        |batch, left| {
            is_refused = delivery.must_refuse(&batch);
            if is_refused {
                return ControlFlow::Break(());
            }
            delivery.bookmark.remainder = Some(left);
            delivery.hand_over(batch)
        },
    )?;
    if is_refused {
        drop(gauge);
        drop(planned);
        delivery.packer.keeps_tours = true;
        return search(job, problem, delivery);
    }
    Ok(())
}

/// Gathers the tours of a unit into batches.
struct Collector<'a, S> {
    job: &'a Job<'a>,
    numbering: Option<&'a Numbering>,
    /// The value that a tour must have.
    wanted: Option<(&'a mut Ruler, (Measure, u64))>,
    steps: usize,
    tours: &'a mut Vec<u32>,
    send: S,
    last_sent: Instant,
}

impl<S: FnMut(&mut Vec<u32>, Vec<u32>) -> Result<()>> Collector<'_, S> {
    fn flush(&mut self) -> Result<()> {
        let next = TourRange::after(&self.tours[self.tours.len() - self.steps..]);
        self.last_sent = Instant::now();
        (self.send)(self.tours, next)?;
        self.job.check()
    }
}

impl<S: FnMut(&mut Vec<u32>, Vec<u32>) -> Result<()>> Sink for Collector<'_, S> {
    fn tour(&mut self, vertices: &[u32]) -> Result<()> {
        if self.numbering.is_none_or(|numbering| numbering.is_canonical(vertices))
            && self
                .wanted
                .as_mut()
                .is_none_or(|(ruler, (measure, value))| ruler.value(*measure, vertices) == *value)
        {
            self.tours.extend_from_slice(vertices);
        }
        if self.tours.len() >= STEPS_PER_BATCH { self.flush() } else { Ok(()) }
    }

    fn pause(&mut self) -> Result<()> {
        let is_overdue = !self.tours.is_empty() && self.last_sent.elapsed() >= LONGEST_WAIT;
        if is_overdue { self.flush() } else { self.job.check() }
    }
}
