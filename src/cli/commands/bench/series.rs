//! Times one task at each thread count.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use ktour::{Benchmark, Measurement, Run};

use super::suite::Task;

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
    wall: Vec<f64>,
    cpu: Vec<f64>,
}

pub fn label_of(workload: &str, split_depth: Option<usize>) -> String {
    split_depth
        .map_or_else(|| workload.to_owned(), |depth| format!("{workload}, split depth {depth}"))
}

fn median(values: &[f64]) -> f64 {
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

    /// The slowest run less the fastest, over the median.
    pub fn spread(&self) -> f64 {
        let extreme =
            |pick: fn(f64, f64) -> f64| self.wall.iter().copied().reduce(pick).unwrap_or(0.0);
        (extreme(f64::max) - extreme(f64::min)) / self.seconds()
    }
}

/// A series that is being measured.
pub struct Trial<'a> {
    pub series: Series,
    benchmark: &'a Benchmark,
    expected: u128,
}

impl<'a> Trial<'a> {
    pub fn new(
        task: &Task,
        benchmark: &'a Benchmark,
        expected: u128,
        split_depth: Option<usize>,
        threads: &[usize],
    ) -> Self {
        let points = threads
            .iter()
            .map(|&threads| Point { threads, wall: Vec::new(), cpu: Vec::new() })
            .collect();
        let name = task.name.clone();
        let description = task.query.to_string();
        let first = Measurement::default();
        Self {
            series: Series { name, description, unit: task.unit(), split_depth, first, points },
            benchmark,
            expected,
        }
    }

    /// Runs once with each number of threads. They take turns, so that a noisy spell falls on all of them.
    pub fn run_round(&mut self, run: &Run) -> Result<()> {
        let Series { name, split_depth, first, points, .. } = &mut self.series;
        let expected = self.expected;
        for (index, point) in points.iter_mut().enumerate() {
            let mut run = run.clone().threads(point.threads);
            if let Some(depth) = *split_depth {
                run = run.split_depth(depth);
            }
            let began = Instant::now();
            let cpu_began = ProcessTime::try_now()?;
            let measurement = self.benchmark.measure(&run)?;
            point.wall.push(began.elapsed().as_secs_f64());
            point.cpu.push(cpu_began.try_elapsed()?.as_secs_f64());
            let (tours, work) = (measurement.tours(), measurement.work());
            ensure!(
                tours == expected,
                "{name} found {tours} tours, but there are {expected}: this machine or ktour is faulty"
            );
            if (index, point.wall.len()) == (0, 1) {
                *first = measurement;
            }
            ensure!(first.work() == work, "{name} did not do the same work each time");
        }
        Ok(())
    }

    /// What one more round would take.
    pub fn round_seconds(&self) -> f64 {
        self.series.points.iter().map(Point::seconds).sum()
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

    /// Against the fewest threads measured, which are taken to scale perfectly.
    pub fn speed_up(&self, point: &Point) -> f64 {
        self.points[0].seconds() / point.seconds() * self.points[0].threads as f64
    }

    /// The efficiency that `workers` would reach, each taking the next unit as it comes free,
    /// if units and their cutting, one at a time, took as long as they were measured to.
    pub fn projected_efficiency(&self, workers: usize) -> Option<f64> {
        let units = self.first.unit_times();
        let cutting = self.first.split_time().checked_div(units.len() as u32)?;
        let mut cut_at = Duration::ZERO;
        let mut free_at = BinaryHeap::from(vec![Reverse(Duration::ZERO); workers]);
        for &unit in units {
            let mut next_free = free_at.peek_mut()?;
            cut_at = cut_at.max(next_free.0) + cutting;
            next_free.0 = cut_at + unit;
        }
        let end = free_at.into_iter().map(|free| free.0).max().filter(|end| !end.is_zero())?;
        Some(
            (units.iter().sum::<Duration>() + self.first.split_time()).div_duration_f64(end)
                / workers as f64,
        )
    }
}
