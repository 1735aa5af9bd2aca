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

impl Series {
    pub fn measure(
        task: &Task,
        depths: &[Option<usize>],
        threads: &[usize],
        repeats: u16,
        run: &Run,
    ) -> Result<Vec<Self>> {
        let (expected, benchmark) =
            (task.expected_tours(run)?, Benchmark::new(task.workload, &task.query, run)?);
        let series = |&split_depth: &Option<usize>| {
            let mut points: Vec<_> = threads
                .iter()
                .map(|&threads| Point { threads, wall: Vec::new(), cpu: Vec::new() })
                .collect();
            let mut first: Option<Measurement> = None;
            // Thread counts take turns, so that a noisy spell falls on all of them.
            for round in 0..usize::from(repeats) * threads.len() {
                let point = &mut points[round % threads.len()];
                let run = split_depth
                    .into_iter()
                    .fold(run.clone().threads(point.threads), Run::split_depth);
                let (began, cpu_began) = (Instant::now(), ProcessTime::try_now()?);
                let measurement = benchmark.measure(&run)?;
                point.wall.push(began.elapsed().as_secs_f64());
                point.cpu.push(cpu_began.try_elapsed()?.as_secs_f64());
                let (tours, work) = (measurement.tours(), measurement.work());
                ensure!(
                    tours == expected,
                    "{} found {tours} tours, but there are {expected}: this machine or ktour is faulty",
                    task.name
                );
                ensure!(
                    first.get_or_insert(measurement).work() == work,
                    "{} did not do the same work each time",
                    task.name
                );
            }
            let (name, description) = (task.name.clone(), task.query.to_string());
            Ok(Self {
                name,
                description,
                unit: task.unit(),
                split_depth,
                first: first.unwrap_or_default(),
                points,
            })
        };
        depths.iter().map(series).collect()
    }

    pub fn label(&self) -> String {
        self.split_depth.map_or_else(
            || self.name.clone(),
            |depth| format!("{}, split depth {depth}", self.name),
        )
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
        let (cutting, mut cut_at) =
            (self.first.split_time().checked_div(units.len() as u32)?, Duration::ZERO);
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
