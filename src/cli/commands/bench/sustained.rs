//! Holds every core busy for a long time, and takes the machine's rate in each interval.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ProcessTime;

use super::load::{Driller, Load, Rates, Seat, score};
use super::record::{Record, short};
use crate::jobs::benchmark::{Drill, SCORE_VERSION};
use crate::run::locked;

pub const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct Sustained {
    pub duration: Duration,
    pub interval: Duration,
}

/// What the machine did in one interval.
#[derive(Clone, Copy)]
pub struct Reading {
    /// At its end.
    pub elapsed: f64,
    /// On the scale of the scores.
    pub rate: f64,
    pub share_of_first: f64,
    /// The share of the time for which the threads were running.
    pub busy: f64,
}

impl Reading {
    pub const HEADER: &str = "elapsed s       rate  of the first   busy";

    pub fn record(&self, threads: usize) -> Record {
        Record::default()
            .with("elapsed_s", short(self.elapsed))
            .with("rate", short(self.rate))
            .with("share_of_first", short(self.share_of_first))
            .with("busy", short(self.busy))
            .with("threads", threads)
            .with("score_version", SCORE_VERSION)
    }

    pub fn row(&self) -> String {
        let Self { elapsed, rate, share_of_first, busy } = self;
        format!(
            "{elapsed:9.1}  {rate:9.1}  {:11.1}%  {:4.0}%\n",
            100.0 * share_of_first,
            100.0 * busy
        )
    }
}

/// One thread's work and seconds at each drill since the last reading, and its rates at that reading.
#[derive(Default)]
struct Logbook {
    sums: [(f64, f64); Drill::ALL.len()],
    rates: Rates,
}

impl Logbook {
    /// A drill that was not finished since the last reading keeps its rate.
    fn read(&mut self) -> Rates {
        for (rate, (work, seconds)) in self.rates.iter_mut().zip(std::mem::take(&mut self.sums)) {
            if seconds > 0.0 {
                *rate = work / seconds;
            }
        }
        self.rates
    }
}

fn total_rates(logbooks: &[Mutex<Logbook>]) -> Rates {
    let rates = logbooks.iter().map(|logbook| locked(logbook).read());
    rates
        .fold(Rates::default(), |sum, rates| std::array::from_fn(|drill| sum[drill] + rates[drill]))
}

fn keep_drilling(driller: &Driller, logbook: &Mutex<Logbook>, is_over: &AtomicBool) -> Result<()> {
    let mut last = Instant::now();
    for drill in Drill::ALL.into_iter().cycle().take_while(|_| !is_over.load(Relaxed)) {
        let work = driller.drill(drill)?;
        let took = std::mem::replace(&mut last, Instant::now()).elapsed();
        let (all_work, seconds) = &mut locked(logbook).sums[drill as usize];
        *all_work += work as f64;
        *seconds += took.as_secs_f64();
    }
    Ok(())
}

impl Sustained {
    /// Gives `take` each reading as it is made. A stop gives one more, for the time since the last.
    pub fn measure(
        self,
        load: &Load,
        seats: &[Seat],
        take: impl FnMut(Reading) -> Result<()>,
    ) -> Result<()> {
        let logbooks = &Vec::from_iter(seats.iter().map(|_| Mutex::default()));
        let is_over = &AtomicBool::new(false);
        std::thread::scope(|scope| {
            let drilling = scope.spawn(|| {
                load.on_threads(seats, |driller| {
                    keep_drilling(driller, &logbooks[driller.number], is_over)
                })
            });
            let readings = self.take_readings(logbooks, || !drilling.is_finished(), take);
            is_over.store(true, Relaxed);
            drilling.join().expect("no drill panics").and(readings)
        })
    }

    fn take_readings(
        self,
        logbooks: &[Mutex<Logbook>],
        is_drilling: impl Fn() -> bool,
        mut take: impl FnMut(Reading) -> Result<()>,
    ) -> Result<()> {
        // The clock starts once every thread has a rate for every drill.
        while is_drilling() && logbooks.iter().any(|logbook| locked(logbook).read().contains(&0.0))
        {
            std::thread::sleep(POLL);
        }
        let began = Instant::now();
        let mut before = (Duration::ZERO, ProcessTime::try_now()?);
        let mut first = None;
        let mut due = Duration::ZERO;
        while is_drilling() && before.0 < self.duration {
            // A process that was suspended does not make up the readings that it has missed.
            while due <= before.0 {
                due = (due + self.interval).min(self.duration);
            }
            while is_drilling() && began.elapsed() < due {
                std::thread::sleep(POLL.min(due.saturating_sub(began.elapsed())));
            }
            let now = (began.elapsed(), ProcessTime::try_now()?);
            let wall = now.0 - before.0;
            if wall >= SHORTEST_INTERVAL || now.0 >= due {
                let rate = score(&total_rates(logbooks));
                let busy =
                    now.1.duration_since(before.1).div_duration_f64(wall) / logbooks.len() as f64;
                let share_of_first = rate / *first.get_or_insert(rate);
                take(Reading { elapsed: now.0.as_secs_f64(), rate, share_of_first, busy })?;
            }
            before = now;
        }
        Ok(())
    }
}
