//! Times one task at each thread count.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ktour::{Benchmark, Measurement, Run, Workload};

use super::disturbance::Times;
use super::gauge::Gauge;
use super::suite::BenchTask;
use crate::cli::console::counted;
use crate::cli::exit::Refuted;
use crate::run::replay;

/// One task at one split depth.
pub struct Series {
    pub name: String,
    pub description: String,
    pub unit: &'static str,
    pub split_depth: Option<usize>,
    /// Of the first run with the fewest threads.
    pub first: Measurement,
    pub points: Vec<Point>,
}

pub struct Point {
    pub threads: usize,
    /// Those that the threads can use.
    cores: usize,
    /// The seconds of each run.
    pub wall: Vec<f64>,
    cpu: Vec<f64>,
    /// For each run that was disturbed, the share of their time that its cores gave it.
    disturbed: Vec<f64>,
}

pub fn label_of(workload: &str, split_depth: Option<usize>) -> String {
    split_depth
        .map_or_else(|| workload.to_owned(), |depth| format!("{workload}, split depth {depth}"))
}

pub fn warning_of(series: &str, threads: usize, warning: &str) -> String {
    format!("{series} on {}: {warning}", counted(threads, "thread"))
}

/// Names what the score of a table is of. Two such scores compare only if this is the same.
pub fn score_of(series: impl Iterator<Item = String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(series)).join(" + ")
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

impl Point {
    pub fn seconds(&self) -> f64 {
        median(&self.wall)
    }

    pub fn cpu_seconds(&self) -> f64 {
        median(&self.cpu)
    }

    /// The slowest run less the fastest, over the median. One run has none.
    pub fn spread(&self) -> Option<f64> {
        let extreme = |pick: fn(f64, f64) -> f64| self.wall.iter().copied().reduce(pick);
        (self.wall.len() > 1).then_some((extreme(f64::max)? - extreme(f64::min)?) / self.seconds())
    }

    /// Why its figures may not be the machine's best.
    pub fn warning(&self) -> Option<String> {
        let least_share = self.disturbed.iter().copied().reduce(f64::min);
        let disturbance = least_share.map(|share| {
            format!(
                "other work disturbed {} of {}, and left as little as {:.0}% of the CPU time",
                self.disturbed.len(),
                counted(self.wall.len(), "run"),
                100.0 * share
            )
        });
        let crowding = (self.threads > self.cores)
            .then(|| format!("the threads share {}", counted(self.cores, "core")));
        disturbance.into_iter().chain(crowding).reduce(|a, b| format!("{a}; {b}"))
    }
}

/// A series that is being measured.
pub struct Trial<'a> {
    pub series: Series,
    benchmark: &'a Benchmark,
    expected: u128,
    /// Whether its threads always have work.
    is_even: bool,
}

impl<'a> Trial<'a> {
    pub fn new(
        task: &BenchTask,
        benchmark: &'a Benchmark,
        expected: u128,
        split_depth: Option<usize>,
        threads: &[usize],
    ) -> Self {
        let point = |&threads: &usize| {
            let [wall, cpu, disturbed] = Default::default();
            Point { threads, cores: threads.min(Run::new().thread_count()), wall, cpu, disturbed }
        };
        let points = threads.iter().map(point).collect();
        let name = task.name.clone();
        let description = task.query.to_string();
        let first = Measurement::default();
        Self {
            series: Series { name, description, unit: task.unit(), split_depth, first, points },
            benchmark,
            expected,
            is_even: task.workload == Workload::Search && split_depth.is_none(),
        }
    }

    /// Runs once with each number of threads. They take turns, so that a noisy spell falls on all of them.
    /// The whole benchmark has about so much time `left`.
    pub fn run_round(&mut self, run: &Run, gauge: &Gauge, left: Duration) -> Result<()> {
        let began = Instant::now();
        let label = self.series.label();
        let Series { name, split_depth, first, points, .. } = &mut self.series;
        let expected = self.expected;
        for (index, point) in points.iter_mut().enumerate() {
            let threads = counted(point.threads, "thread");
            gauge.show(format!("{label} on {threads}"), left.saturating_sub(began.elapsed()));
            let mut run = run.clone().threads(point.threads);
            if let Some(depth) = *split_depth {
                run = run.split_depth(depth);
            }
            let (times, measurement) = Times::of(|| self.benchmark.measure(&run))?;
            let measurement = measurement?;
            point.wall.push(times.wall);
            point.cpu.push(times.cpu);
            let may_wait = point.threads > 1 && !self.is_even;
            point.disturbed.extend(times.share_if_disturbed(point.cores, may_wait)?);
            let tours = measurement.tours();
            let work = measurement.work();
            let faulty = |fault: String| {
                let cores = super::cores::allowed().map(|cores| super::cores::in_ranges(&cores));
                Refuted(format!(
                    "{name} on {threads}, which shared the cores {}, {fault}. This machine or ktour is faulty, and --duration finds the core",
                    cores.as_deref().unwrap_or("of this machine")
                ))
            };
            ensure!(
                tours == expected,
                faulty(format!("found {tours} tours, but there are {expected}"))
            );
            if (index, point.wall.len()) == (0, 1) {
                *first = measurement;
            }
            ensure!(first.work() == work, faulty("did not do the same work each time".to_owned()));
        }
        Ok(())
    }

    /// The series with the points that have had a run, if any has.
    pub fn into_measured(mut self) -> Option<Series> {
        self.series.points.retain(|point| !point.wall.is_empty());
        (!self.series.points.is_empty()).then_some(self.series)
    }

    /// About what one more round would take.
    pub fn round_seconds(&self) -> f64 {
        let seconds = |point: &Point| match point.wall[..] {
            [] => self.benchmark.guessed_seconds() / point.cores as f64,
            _ => point.seconds(),
        };
        self.series.points.iter().map(seconds).sum()
    }
}

impl Series {
    pub fn rounds(&self) -> usize {
        self.points[0].wall.len()
    }

    pub fn label(&self) -> String {
        label_of(&self.name, self.split_depth)
    }

    pub fn rate(&self, point: &Point) -> f64 {
        self.first.work() as f64 / point.seconds()
    }

    /// Against the fewest threads measured. If those are several, they are taken to make full use of their
    /// cores, so their own speed-up is not known.
    pub fn speed_up(&self, point: &Point) -> Option<f64> {
        let base = &self.points[0];
        let is_known = base.threads == 1 || point.threads > base.threads;
        is_known.then(|| base.seconds() / point.seconds() * base.cores as f64)
    }

    pub fn efficiency(&self, point: &Point) -> Option<f64> {
        Some(self.speed_up(point)? / point.threads as f64)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.points
            .iter()
            .filter_map(|point| Some(warning_of(&self.label(), point.threads, &point.warning()?)))
    }

    /// The efficiency that `workers` would reach, each taking the next unit as it comes free,
    /// if units and their cutting, one at a time, took as long as they were measured to.
    pub fn projected_efficiency(&self, workers: usize) -> Option<f64> {
        let units = self.first.unit_times();
        let cutting = self.first.split_time().checked_div(units.len() as u32)?;
        let shifts = replay(units.iter().copied(), workers, cutting);
        let end = shifts.map(|shift| shift.end()).max().filter(|end| !end.is_zero())?;
        Some(
            (units.iter().sum::<Duration>() + self.first.split_time()).div_duration_f64(end)
                / workers as f64,
        )
    }
}
