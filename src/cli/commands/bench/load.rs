//! Threads that each repeat drills by themselves, and check every count.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ktour::{Error, Measurement, Run};

use super::cores;
use crate::cli::console::counted;
use crate::cli::exit::Refuted;
use crate::jobs::benchmark::{BYTES_PER_THREAD, Drill, Drills};
use crate::run::Job;

/// For each drill, its work a second.
pub type Rates = [f64; Drill::ALL.len()];

/// The geometric mean of some rates, in millions.
pub fn score(rates: &[f64]) -> f64 {
    (rates.iter().map(|rate| rate.ln()).sum::<f64>() / rates.len() as f64).exp() / 1e6
}

/// Where a thread runs.
#[derive(Clone, Copy)]
pub enum Seat {
    /// Wherever the system puts it.
    Any,
    /// On this core, if threads may be pinned.
    Preferably(usize),
    Only(usize),
}

impl Seat {
    /// Threads are pinned only if there is one for each core. Otherwise the system knows best which are free.
    pub fn for_threads(threads: usize) -> Vec<Self> {
        match cores::allowed() {
            Some(cores) if cores.len() == threads => {
                cores.into_iter().map(Self::Preferably).collect()
            }
            _ => vec![Self::Any; threads],
        }
    }

    fn take(self) -> Result<(), Error> {
        match self {
            Self::Any => Ok(()),
            Self::Preferably(core) => cores::pin(core).or(Ok(())),
            Self::Only(core) => cores::pin(core).map_err(|error| {
                Error::OutOfReach(format!(
                    "this system does not let a thread be pinned to core {core}: {error}"
                ))
            }),
        }
    }
}

type Perform = dyn Fn(&Drills, Drill, &Job) -> Result<Measurement, Error> + Sync;

pub struct Load<'a> {
    pub run: &'a Run,
    drills: Drills,
    /// A test puts a faulty machine here.
    perform: Box<Perform>,
}

/// One thread of a load.
pub struct Driller<'a> {
    pub number: usize,
    load: &'a Load<'a>,
    job: &'a Job<'a>,
}

impl Driller<'_> {
    /// Returns the work that it took.
    pub fn drill(&self, drill: Drill) -> Result<u64> {
        let Load { drills, perform, .. } = self.load;
        let found = perform(drills, drill, self.job)?;
        let expected = drills.expected_tours(drill);
        ensure!(
            found.tours() == expected,
            Refuted(format!(
                "{} counted wrongly in the {drill} workload: it found {} {}, but there are {expected}. This machine or ktour is faulty",
                cores::current(),
                found.tours(),
                drill.query()
            ))
        );
        Ok(found.work())
    }
}

impl<'a> Load<'a> {
    pub fn new(run: &'a Run) -> Result<Self> {
        Ok(Self { run, drills: Drills::new(&run.unwatched())?, perform: Box::new(Drills::perform) })
    }

    /// Gives each seat a thread that does `work`. The first that fails stops the others.
    pub fn on_threads<T: Send>(
        &self,
        seats: &[Seat],
        work: impl Fn(&Driller) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let threads = counted(seats.len(), "thread");
        ensure!(
            seats.len() as u64 * BYTES_PER_THREAD <= self.run.usable_memory(),
            Error::OutOfReach(format!("there is too little free memory for {threads}"))
        );
        let together = self.run.child();
        let on_thread = |number: usize| {
            let run = Drills::run_for_thread(&together);
            let job = &Job::new(&run)?;
            // The engines hand their work to the job's one thread, so all is done there.
            job.pool.install(|| {
                seats[number].take()?;
                work(&Driller { number, load: self, job })
            })
        };
        let mut outcomes = std::thread::scope(|scope| {
            let (on_thread, together) = (&on_thread, &together);
            let start =
                |number| scope.spawn(move || on_thread(number).inspect_err(|_| together.cancel()));
            let threads = Vec::from_iter((0..seats.len()).map(start));
            Vec::from_iter(
                threads.into_iter().map(|thread| thread.join().expect("no drill panics")),
            )
        });
        // The cause comes before the stops that it led to.
        let is_stop = |error: &anyhow::Error| error.downcast_ref() == Some(&Error::Cancelled);
        outcomes.sort_by_key(|outcome| outcome.as_ref().is_err_and(is_stop));
        outcomes.into_iter().collect()
    }

    /// The work a second of all the seats together, over about this much time.
    pub fn rate(&self, drill: Drill, seats: &[Seat], time: Duration) -> Result<f64> {
        let end = Instant::now() + time;
        let rates = self.on_threads(seats, |driller| {
            // The first one warms the caches and the clock, while the other threads start.
            driller.drill(drill)?;
            let began = Instant::now();
            let mut work = driller.drill(drill)?;
            while Instant::now() < end {
                work += driller.drill(drill)?;
            }
            Ok(work as f64 / began.elapsed().as_secs_f64())
        })?;
        Ok(rates.into_iter().sum())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::cli::commands::bench::sustained::Sustained;

    #[test]
    #[cfg(target_os = "linux")]
    fn one_flipped_count_ends_a_sustained_run_and_names_the_core() {
        let run = Run::new();
        let cores = cores::allowed().unwrap();
        let faulty = cores[cores.len().min(4) - 1];
        let seats = Vec::from_iter(cores.iter().take(4).copied().map(Seat::Only));
        let drills_there = AtomicUsize::new(0);
        let flipping = move |drills: &Drills, drill, job: &Job| {
            let found = drills.perform(drill, job)?;
            let is_there = cores::current() == format!("core {faulty}");
            let is_flipped = is_there && drills_there.fetch_add(1, Relaxed) == 7;
            Ok(if is_flipped { found.with_a_flipped_bit() } else { found })
        };
        let load = Load { perform: Box::new(flipping), ..Load::new(&run).unwrap() };
        let sustained =
            Sustained { duration: Duration::from_secs(3600), interval: Duration::from_secs(1) };
        let error = sustained.measure(&load, &seats, |_| Ok(())).unwrap_err();
        assert_eq!(crate::cli::exit::code_of(&error), 1);
        let expected =
            format!("core {faulty} counted wrongly in the batch workload: it found 6637921 ");
        assert!(error.to_string().starts_with(&expected), "{error}");
    }
}
