//! Drives the search engine for a list: by batches where it can, and else with the plain kernel.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Bookmark;
use super::batch::{Batch, Delivery};
use super::dead_ends::DeadEnds;
use crate::base::error::Result;
use crate::engines::search::{BatchSearch, RowReader, SearchPlan, Sink, Spelling, TourGraph};
use crate::model::measure::{Measure, Ruler};
use crate::model::problem::Problem;
use crate::model::query::Numbering;
use crate::run::{Finding, Job, TourRange, locked};

/// Large enough to compress well, and small enough to stay in a core's cache.
pub(super) const STEPS_PER_BATCH: usize = 1 << 14;
/// Rows that are read off a graph come so quickly that handing over so few would take as long.
const STEPS_PER_READING: usize = 1 << 16;
/// Where tours are rare, they are not held back for longer than this.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// Up to a higher limit, it is quicker to find the last batch twice than to keep the tours of every batch.
const FEWEST_UNKEPT_ROWS: u64 = 1 << 18;

/// Hands over a batch, with the place in list order that follows it.
type TakeBatch<'a> = dyn FnMut(&mut Delivery, &mut Batch, Vec<u32>) -> ControlFlow<()> + 'a;

/// Tells the tours of the list from the others that the search meets.
#[derive(Clone)]
struct Sieve {
    numbering: Option<Numbering>,
    /// The value that a tour must have.
    wanted: Option<(Ruler, Measure, u64)>,
}

impl Sieve {
    fn passes_all(&self) -> bool {
        self.numbering.is_none() && self.wanted.is_none()
    }

    fn passes(&mut self, tour: &[u32]) -> bool {
        let has_value =
            |(ruler, measure, value): &mut (Ruler, _, _)| ruler.value(*measure, tour) == *value;
        self.numbering.as_ref().is_none_or(|numbering| numbering.is_canonical(tour))
            && self.wanted.as_mut().is_none_or(has_value)
    }

    fn thin_out(&mut self, tours: &mut Vec<u32>, steps: usize) {
        if self.passes_all() {
            return;
        }
        let mut kept = 0;
        for start in (0..tours.len()).step_by(steps) {
            if self.passes(&tours[start..start + steps]) {
                tours.copy_within(start..start + steps, kept);
                kept += steps;
            }
        }
        tours.truncate(kept);
    }
}

pub(super) struct Listing<'a> {
    job: &'a Job<'a>,
    problem: &'a Problem,
    plan: &'a SearchPlan,
    /// The shard's part of the tree.
    whole: &'a TourRange,
    sieve: Sieve,
}

impl<'a> Listing<'a> {
    pub fn new(
        job: &'a Job,
        problem: &'a Problem,
        plan: &'a SearchPlan,
        whole: &'a TourRange,
        Bookmark { query, optimum, .. }: &Bookmark,
    ) -> Result<Self> {
        let wanted = match query.goal.zip(*optimum) {
            Some((goal, optimum)) => Some((Ruler::of_vertices(query)?, goal.measure(), optimum)),
            None => None,
        };
        let numbering = problem.has_other_forms().then(|| Numbering::new(query));
        Ok(Self { job, problem, plan, whole, sieve: Sieve { numbering, wanted } })
    }

    /// A function that gives the share of the list that is done, at a place and after some more rows.
    fn gauge(&self, bookmark: &Bookmark) -> impl FnMut(&[u32], u64) -> f64 + use<'a> {
        let &Bookmark { limit, mut rows, .. } = bookmark;
        let tours = self.plan.tours().max(1.0);
        let mut of_tree = self.plan.estimate.gauge(self.whole);
        move |place, more| {
            rows += more;
            let to_limit = limit.map_or(0.0, |limit| rows as f64 / limit as f64);
            of_tree(place, more as f64 / tours).max(to_limit)
        }
    }

    pub fn by_batches(
        &self,
        batches: &BatchSearch,
        range: &TourRange,
        delivery: &mut Delivery,
    ) -> Result<()> {
        // Without a sieve it is known where the limit falls, so no rows need be cut off.
        delivery.packer.keeps_tours |=
            !self.sieve.passes_all() && delivery.bookmark.limit.is_some();
        let as_written = if self.sieve.passes_all() { delivery.packer.spelling() } else { None };
        let is_written = as_written.is_some();
        let spelling = as_written.unwrap_or_else(|| Spelling::of_vertices(self.problem.len()));
        let mut gauge = self.gauge(&delivery.bookmark);
        let spare_texts = Mutex::default();
        let mut take = |delivery: &mut Delivery, batch: &mut Batch, from: Vec<u32>| {
            self.job.report(gauge(&from, batch.rows));
            delivery.bookmark.remainder = Some(TourRange { from, to: range.to.clone() });
            delivery.hand_over(batch)
        };
        batches.list(range, &DeadEnds::new(self.problem), &spelling, |graph, left| {
            if self.read(graph, is_written, delivery, &spare_texts, &mut take)?.is_break()
                || take(delivery, &mut Batch::default(), left.from).is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
            let wanted = if self.sieve.passes_all() { delivery.rows_left() } else { u64::MAX };
            Ok(ControlFlow::Continue(wanted))
        })
    }

    /// Shares out the rows of a graph. Their buffers are used again, since fresh memory would take as long to get
    /// as they do to write.
    fn read(
        &self,
        graph: &TourGraph,
        is_written: bool,
        delivery: &mut Delivery,
        spare_texts: &Mutex<Vec<Vec<u8>>>,
        take: &mut TakeBatch,
    ) -> Result<ControlFlow<()>> {
        let most = if self.sieve.passes_all() { delivery.rows_left() } else { u64::MAX };
        let end = most.min(graph.tours.into()) as u32;
        let (steps, packer) = (self.problem.len(), delivery.packer);
        let rows = STEPS_PER_READING / steps;
        let stretch = |first: u32| Ok(first..end.min(first.saturating_add(rows as u32)));
        let mut flow = ControlFlow::Continue(());
        if end == 0 {
            return Ok(flow);
        }
        self.job.in_order(
            (0..end).step_by(rows).map(stretch),
            || {
                let mut reader = RowReader::new(graph);
                let mut pack = packer.for_thread();
                let mut finish = packer.finisher();
                let mut sieve = self.sieve.clone();
                let mut tours = Vec::new();
                move |stretch: std::ops::Range<u32>, outbox| {
                    let rows = stretch.len() as u64;
                    let mut text = locked(spare_texts).pop().unwrap_or_default();
                    reader.read(stretch, &mut text);
                    let next =
                        TourRange::after(&graph.spelling.last_tour(&text, &self.problem.graph));
                    let batch = if is_written {
                        Batch::of_bytes(rows, finish(text))
                    } else {
                        graph.spelling.read_vertices(&text, &mut tours);
                        // The encoder gets this memory next. Buffers that were freed many at a time would go back to the system.
                        drop(text);
                        sieve.thin_out(&mut tours, steps);
                        pack(&mut tours)
                    };
                    let bytes = batch.bytes() + next.bytes();
                    outbox.send((batch, next), bytes)
                }
            },
            |(mut batch, next)| {
                flow = take(delivery, &mut batch, next);
                locked(spare_texts).push(batch.bytes);
                flow
            },
        )?;
        Ok(flow)
    }

    pub fn by_units(&self, range: &TourRange, delivery: &mut Delivery) -> Result<()> {
        let &Self { job, problem, plan, .. } = self;
        delivery.packer.keeps_tours |= delivery.limit < FEWEST_UNKEPT_ROWS;
        let packer = delivery.packer;
        let mut gauge = self.gauge(&delivery.bookmark);
        let dead_ends = DeadEnds::new(problem);
        let mut refused_from = None;
        job.search(
            range,
            plan.watched_units(job, range.clone(), &dead_ends),
            || {
                let mut lister = plan.lister(job, None);
                let mut pack = packer.for_thread();
                let mut tours = Vec::new();
                let mut sieve = self.sieve.clone();
                move |prefixes, relay| {
                    let mut collector = Collector {
                        job,
                        sieve: &mut sieve,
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
            |place, batch| gauge(place, batch.rows),
            |mut batch, left| {
                if delivery.must_refuse(&batch) {
                    refused_from = delivery.bookmark.remainder.clone();
                    return ControlFlow::Break(());
                }
                delivery.bookmark.remainder = Some(left);
                delivery.hand_over(&mut batch)
            },
        )?;
        let Some(left) = refused_from else { return Ok(()) };
        delivery.packer.keeps_tours = true;
        self.by_units(&left, delivery)
    }
}

/// Gathers the tours of a unit into batches.
struct Collector<'a, S> {
    job: &'a Job<'a>,
    sieve: &'a mut Sieve,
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
        if self.sieve.passes(vertices) {
            self.tours.extend_from_slice(vertices);
        }
        if self.tours.len() >= STEPS_PER_BATCH { self.flush() } else { Ok(()) }
    }

    fn pause(&mut self) -> Result<()> {
        let is_overdue = !self.tours.is_empty() && self.last_sent.elapsed() >= LONGEST_WAIT;
        if is_overdue { self.flush() } else { self.job.check() }
    }
}
