//! Notices that a run did not have its cores to itself.

use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ProcessTime;

/// Below this share of their cores' time, threads are short of it.
const LEAST_SHARE: f64 = 0.85;
/// In a shorter run, starting the threads is a good part of the time.
const FEWEST_TELLING_SECONDS: f64 = 0.3;
const PROBE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Times {
    pub wall: f64,
    pub cpu: f64,
}

impl Times {
    pub fn of<T>(work: impl FnOnce() -> T) -> Result<(Self, T)> {
        let began = Instant::now();
        let cpu_began = ProcessTime::try_now()?;
        let outcome = work();
        let wall = began.elapsed().as_secs_f64();
        Ok((Self { wall, cpu: cpu_began.try_elapsed()?.as_secs_f64() }, outcome))
    }

    /// The share of their time that so many cores gave to a run, if something else took much of it.
    /// Threads that `may_wait` for each other are idle at times anyway, so then a probe must confirm it.
    pub fn share_if_disturbed(self, cores: usize, may_wait: bool) -> Result<Option<f64>> {
        let share = |times: Self| times.cpu / times.wall / cores as f64;
        if share(self) >= LEAST_SHARE {
            return Ok(None);
        }
        let is_telling = !may_wait && self.wall >= FEWEST_TELLING_SECONDS;
        let witness = if is_telling { self } else { Self::of(|| keep_busy(cores))?.0 };
        Ok(Some(share(witness)).filter(|&share| share < LEAST_SHARE))
    }
}

fn keep_busy(threads: usize) {
    let began = Instant::now();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| while began.elapsed() < PROBE {});
        }
    });
}
