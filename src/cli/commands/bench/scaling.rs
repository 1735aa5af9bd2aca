//! Times the workloads at each number of threads.

use std::time::Duration;

use anyhow::Result;
use ktour::{Benchmark, Run};

use super::gauge::Gauge;
use super::scores::Scores;
use super::series::{Series, Trial};
use super::suite::{BenchTask, Size, WorkloadKind};
use crate::cli::console::Console;
use crate::cli::options::Threads;
use crate::jobs::benchmark::tours_by_another_way;

const DEFAULT_REPEATS: u16 = 3;
/// Unless told how often, the small workloads are repeated only while they would end by this time.
/// That leaves the rest of a minute for the scores.
const MOST_SECONDS: f64 = 38.0;

pub struct Scaling<'a> {
    pub threads: &'a [Threads],
    pub split_depths: &'a [usize],
    pub workloads: &'a [WorkloadKind],
    pub size: Size,
    pub repeat: Option<u16>,
    pub run: &'a Run,
    pub console: &'a Console,
    pub gauge: &'a Gauge,
}

impl Scaling<'_> {
    /// After a stop, `all` has the rows that were measured before it.
    pub fn measure(&self, all: &mut Vec<Series>) -> Result<()> {
        let run = &self.run.unwatched();
        let mut tasks = Vec::new();
        for &kind in self.workloads {
            let task = BenchTask::new(kind, self.size)?;
            let expected = tours_by_another_way(&task.query, run)?;
            tasks.push((kind, Benchmark::new(task.workload, &task.query, run)?, expected, task));
        }
        let threads = self.thread_counts(run.thread_count());
        let most = threads[threads.len() - 1];
        if self.threads.iter().any(|asked| asked.0 > most) {
            self.console.note(format_args!(
                "warning: this machine has too few cores to start more than {most} threads"
            ));
        }
        let mut trials = Vec::new();
        for (kind, benchmark, expected, task) in &tasks {
            let mut depths = Vec::from_iter(self.split_depths.iter().copied().map(Some));
            if depths.is_empty() || *kind == WorkloadKind::Frontier {
                depths = vec![None];
            }
            let trial = |depth| Trial::new(task, benchmark, *expected, depth, &threads);
            trials.extend(depths.into_iter().map(trial));
        }
        let outcome = self.run_rounds(&mut trials, run);
        all.extend(trials.into_iter().filter_map(Trial::into_measured));
        outcome
    }

    fn run_rounds(&self, trials: &mut [Trial], run: &Run) -> Result<()> {
        let repeats = self.repeat.unwrap_or(DEFAULT_REPEATS);
        let is_timed = self.repeat.is_none() && self.size == Size::Small;
        for round in 0..repeats {
            for number in 0..trials.len() {
                let seconds =
                    |trials: &[Trial]| trials.iter().map(Trial::round_seconds).sum::<f64>();
                let mut later_rounds = seconds(trials) * f64::from(repeats - round - 1);
                let this_round = seconds(&trials[number..]);
                let spare = MOST_SECONDS - self.gauge.elapsed().as_secs_f64();
                if is_timed {
                    later_rounds = later_rounds.min(spare - this_round).max(0.0);
                }
                let left = Duration::from_secs_f64(this_round + later_rounds)
                    + Scores::time_for(self.repeat);

                let trial = &mut trials[number];
                let Series { description, .. } = &trial.series;
                if round == 0 {
                    self.console
                        .note(format_args!("measuring {}: {description}", trial.series.label()));
                } else if is_timed && trial.round_seconds() > spare {
                    continue;
                }
                trial.run_round(run, self.gauge, left)?;
            }
        }
        if trials.iter().any(|trial| trial.series.rounds() < repeats.into()) {
            self.console.note(format_args!(
                "made fewer repeats, to end within a minute: --repeat {repeats} makes them all"
            ));
        }
        Ok(())
    }

    fn thread_counts(&self, cores: usize) -> Vec<usize> {
        let usable = |threads: &Threads| Run::new().threads(threads.0).usable_threads();
        let mut counts = Vec::from_iter(self.threads.iter().map(usable));
        if counts.is_empty() {
            counts.extend((0..=cores.ilog2()).map(|power| 1 << power).chain([cores]));
        }
        counts.sort_unstable();
        counts.dedup();
        counts
    }
}
