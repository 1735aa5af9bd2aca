//! Fixed work, for measuring a machine.

#[cfg(feature = "cli")]
mod drills;

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

#[cfg(feature = "cli")]
pub(crate) use self::drills::{
    BYTES_PER_THREAD, Drill, Drills, SCORE_VERSION, tours_by_another_way,
};
use crate::base::error::{Error, Result, invalid};
use crate::base::fingerprint;
use crate::engines::frontier::{
    CountOptions, Event, FrontierCount, FrontierPlan, Model, OrderTuning, Packing,
};
use crate::engines::search::{self, Purpose, SearchPlan, Sink};
use crate::model::problem::Problem;
use crate::model::query::{Closure, Equivalence, Query};
use crate::run::TourRange;
use crate::run::{Job, Run, Shard};

/// What a benchmark leans on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Workload {
    /// Backtracking, which needs only cores. Its work is nodes.
    Search,
    /// The frontier engine, which needs the memory system. Its work is states.
    Frontier,
    /// Backtracking with every tour handed to one thread in order. Its work is nodes.
    List,
}

/// A job that does the same work at any thread count and on any machine.
///
/// Ordinary searches share a memo, so their work depends on timing. These remember nothing.
///
/// ```
/// use ktour::{Benchmark, Query, Run, Workload};
/// let benchmark = Benchmark::new(Workload::Search, &Query::new("5x5".parse()?), &Run::new())?;
/// let one = benchmark.measure(&Run::new().threads(1))?;
/// let two = benchmark.measure(&Run::new().threads(2))?;
/// assert_eq!((one.tours(), one.work()), (1728, two.work()));
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct Benchmark(Prepared);

enum Prepared {
    Search(SearchPlan),
    Frontier(FrontierPlan),
    List(SearchPlan),
}

/// What one run of a [`Benchmark`] did.
#[derive(Clone, Debug, Default)]
pub struct Measurement {
    tours: u128,
    work: u64,
    unit_times: Vec<Duration>,
    split_time: Duration,
}

impl Measurement {
    /// The number of tours found.
    pub fn tours(&self) -> u128 {
        self.tours
    }

    /// The number of nodes or states.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// How long each unit of a search or list took, in the order in which they are handed out.
    pub fn unit_times(&self) -> &[Duration] {
        &self.unit_times
    }

    /// How long it took to cut the tree into units, which only one thread can do at a time.
    pub fn split_time(&self) -> Duration {
        self.split_time
    }

    #[cfg(all(test, feature = "cli"))]
    pub(crate) fn with_a_flipped_bit(self) -> Self {
        Self { tours: self.tours ^ 1, ..self }
    }

    fn add_unit(&mut self, tours: u128, nodes: u64, time: Duration) -> ControlFlow<()> {
        self.tours += tours;
        self.work += nodes;
        self.unit_times.push(time);
        ControlFlow::Continue(())
    }
}

impl Benchmark {
    /// Does the planning, which is no part of what is measured. The query must be for all or all
    /// closed directed tours, and have some.
    pub fn new(workload: Workload, query: &Query, run: &Run) -> Result<Self> {
        let problem = Problem::new(query)?;
        let is_plain = query.equivalence == Equivalence::Directed && query.closure != Closure::Open;
        if !is_plain
            || query.is_pinned()
            || !query.is_basic()
            || problem.len() < 3
            || problem.obstacle().is_some()
        {
            invalid!("{query} are no job for a benchmark");
        }
        let refined = |purpose| {
            let mut plan = SearchPlan::new(&problem, purpose)?;
            plan.refine(Shard::WHOLE);
            Result::<_>::Ok(plan)
        };
        Ok(Self(match workload {
            Workload::Search => Prepared::Search(refined(Purpose::Count)?),
            Workload::List => Prepared::List(refined(Purpose::List)?),
            Workload::Frontier => Prepared::Frontier(whole_sweep(&problem, run)?),
        }))
    }

    /// A hash of the plan and of a small part of the work, which is quick to take at any size.
    /// Results should be compared only between builds that give the same one.
    pub fn fingerprint(&self, run: &Run) -> Result<u64> {
        const UNITS: usize = 32;
        let job = &Job::new(run)?;
        let numbers: Vec<u64> = match &self.0 {
            Prepared::Frontier(plan) => {
                let order = plan.order().iter().map(|&vertex| vertex.into());
                order.chain([plan.model.ends.is_some().into()]).collect()
            }
            Prepared::Search(plan) | Prepared::List(plan) => {
                let counts = plan.search().subtree_counts(job, job.memory.open());
                let mut count = counts.worker(job);
                let mut numbers = vec![plan.estimate.nodes().to_bits()];
                for unit in plan.units(job, TourRange::whole()).take(UNITS) {
                    let unit = unit?;
                    numbers.extend(unit.iter().flatten().map(|&vertex| u64::from(vertex)));
                    numbers.push(count(&unit)?.nodes);
                }
                numbers
            }
        };
        Ok(fingerprint::of_numbers(numbers))
    }

    /// A rough time for the work on one core.
    #[cfg(feature = "cli")]
    pub(crate) fn guessed_seconds(&self) -> f64 {
        match &self.0 {
            Prepared::Search(plan) | Prepared::List(plan) => {
                plan.estimate.nodes() * crate::run::pace::BENCHMARKED_NODE
            }
            Prepared::Frontier(plan) => plan.guess(&OrderTuning::COUNTING).seconds,
        }
    }

    /// Does the work once.
    pub fn measure(&self, run: &Run) -> Result<Measurement> {
        let job = &Job::new(run)?;
        match &self.0 {
            Prepared::Search(plan) => count(job, plan),
            Prepared::Frontier(plan) => count_states(job, plan),
            Prepared::List(plan) => list(job, plan),
        }
    }
}

fn whole_sweep(problem: &Problem, run: &Run) -> Result<FrontierPlan> {
    Ok(FrontierPlan::new(&Job::new(run)?, Model::of(problem), &OrderTuning::COUNTING)?)
}

fn count(job: &Job, plan: &SearchPlan) -> Result<Measurement> {
    let subtree_counts = plan.search().subtree_counts(job, job.memory.open());
    let mut measurement = Measurement::default();
    let mut split_time = Duration::ZERO;
    job.in_order(
        timed(plan.units(job, TourRange::whole()), &mut split_time),
        || {
            let mut count = subtree_counts.worker(job);
            move |prefixes: Vec<Vec<u32>>, outbox| {
                let began = Instant::now();
                let search::Subtotal { tours, nodes } = count(&prefixes)?;
                outbox.send((tours, nodes, began.elapsed()), 0)
            }
        },
        |(tours, nodes, time)| measurement.add_unit(tours, nodes, time),
    )?;
    Ok(Measurement { split_time, ..measurement })
}

fn count_states(job: &Job, plan: &FrontierPlan) -> Result<Measurement> {
    let mut total = BigUint::ZERO;
    let mut slices = 0;
    // Packed layers hold other zeros, and so would make another number of states.
    let options = CountOptions { is_saved: false, packing: Some(Packing::Words) };
    let work = FrontierCount::of(plan.clone(), Shard::WHOLE).run(job, options, |event| {
        if let Event::Counted { found, .. } = event {
            total += found * (1 + u8::from(plan.model.is_reversible));
            slices += 1;
        }
    })?;
    if slices > 1 {
        return Err(Error::OutOfReach(
            "there is too little memory to do this benchmark in one piece".to_owned(),
        ));
    }
    let Ok(tours) = u128::try_from(total) else {
        invalid!("a benchmark's count must fit 128 bits")
    };
    Ok(Measurement { tours, work, ..Measurement::default() })
}

fn list(job: &Job, plan: &SearchPlan) -> Result<Measurement> {
    let mut measurement = Measurement::default();
    let mut latest = Vec::new();
    let mut split_time = Duration::ZERO;
    job.in_order(
        timed(plan.units(job, TourRange::whole()), &mut split_time),
        || {
            let mut lister = plan.search().lister(None, job.memory.open());
            move |prefixes: Vec<Vec<u32>>, outbox| {
                let began = Instant::now();
                let mut rows = RowCounter { job, steps: Vec::new(), width: 1 };
                let nodes = prefixes
                    .iter()
                    .map(|prefix| lister.list(prefix, &mut rows))
                    .sum::<Result<u64>>()?;
                let bytes = size_of_val(&rows.steps[..]);
                if bytes > job.memory.total() / job.threads() {
                    return Err(Error::OutOfReach(
                        "a unit of the list is too large: split it deeper".to_owned(),
                    ));
                }
                outbox.send((rows.steps, rows.width, nodes, began.elapsed()), bytes)
            }
        },
        |(steps, width, nodes, time)| {
            // Only units that arrive in order are counted, so a wrong order gives a wrong answer.
            let is_in_order = steps.is_empty() || steps[..width] > *latest;
            steps.rchunks(width).take(1).for_each(|last| latest = last.to_vec());
            measurement.add_unit(
                if is_in_order { (steps.len() / width) as u128 } else { 0 },
                nodes,
                time,
            )
        },
    )?;
    Ok(Measurement { split_time, ..measurement })
}

fn timed<T>(mut units: impl Iterator<Item = T>, total: &mut Duration) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || {
        let began = Instant::now();
        let unit = units.next();
        *total += began.elapsed();
        unit
    })
}

struct RowCounter<'a> {
    job: &'a Job<'a>,
    steps: Vec<u16>,
    width: usize,
}

impl Sink for RowCounter<'_> {
    fn tour(&mut self, vertices: &[u32]) -> Result<()> {
        self.width = vertices.len();
        self.steps.extend(vertices.iter().map(|&vertex| vertex as u16));
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.job.check()
    }
}
