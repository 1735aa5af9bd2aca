//! A sampler that is set up once. Its tables live on a thread of their own, which draws rows on request.

use std::ops::Range;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use rayon::prelude::*;

use crate::base::error::{Error, Result};
use crate::jobs::sample::{self, SamplePlan};
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::memory;
use crate::run::{Job, Run};

const POLL: Duration = Duration::from_millis(20);

/// The row of the sample that stands at each place of a request.
type RowAt = Box<dyn Fn(u64) -> u64 + Send + Sync>;

struct Request {
    size: u64,
    row_at: RowAt,
    run: Run,
    reply: Sender<Result<Vec<u32>>>,
}

/// Gives any rows of a seed's sample, and pays for the set-up only once. Dropping it frees its tables.
///
/// ```
/// use ktour::{Query, Run, Sampler, Tours};
/// let (query, run) = (Query::new("6x6".parse()?), Run::new());
/// let sampler = Sampler::new(&query, 7, &run)?;
/// assert_eq!(sampler.rows(2..3, &run)?, Tours::sample(&query, 3, 7).to_vec(&run)?[2]);
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct Sampler {
    requests: Sender<Request>,
}

impl Sampler {
    /// Sets up. The run's threads and memory hold for good, but its time limit and its cancellation
    /// only for this call.
    pub fn new(query: &Query, seed: u64, run: &Run) -> Result<Self> {
        Self::start(query, seed, sample::UNCHOSEN, run)
    }

    /// As [`new`](Self::new), with the [method](crate::Tours::method) given.
    pub fn with_method(query: &Query, seed: u64, method: u32, run: &Run) -> Result<Self> {
        sample::check_method(method).and_then(|()| Self::start(query, seed, method, run))
    }

    fn start(query: &Query, seed: u64, method: u32, run: &Run) -> Result<Self> {
        let ((requests, inbox), (ready, set_up)) = (channel(), channel());
        let lasting = run.detached();
        let query = query.clone();
        let own_run = lasting.clone();
        std::thread::Builder::new().spawn(move || {
            if let Err(error) = serve(&query, seed, method, &own_run, &ready, inbox) {
                let _ = ready.send(Err(error));
            }
        })?;
        loop {
            match set_up.recv_timeout(POLL) {
                Ok(outcome) => return outcome.map(|()| Self { requests }),
                Err(RecvTimeoutError::Timeout) => run.check().inspect_err(|_| lasting.cancel())?,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
            }
        }
    }

    /// These rows of the sample, counted from 0 and laid end to end.
    pub fn rows(&self, rows: Range<u64>, run: &Run) -> Result<Vec<u32>> {
        self.request(
            rows.end.saturating_sub(rows.start),
            Box::new(move |place| rows.start + place),
            run,
        )
    }

    /// As [`rows`](Self::rows), for any rows in any order, as a shuffled batch has them.
    pub fn pick(&self, rows: Vec<u64>, run: &Run) -> Result<Vec<u32>> {
        self.request(rows.len() as u64, Box::new(move |place| rows[place as usize]), run)
    }

    fn request(&self, size: u64, row_at: RowAt, run: &Run) -> Result<Vec<u32>> {
        let (reply, answer) = channel();
        self.requests
            .send(Request { size, row_at, run: run.clone(), reply })
            .map_err(|_| Error::Cancelled)?;
        answer.recv().map_err(|_| Error::Cancelled)?
    }
}

fn serve(
    query: &Query,
    seed: u64,
    method: u32,
    run: &Run,
    ready: &Sender<Result<()>>,
    inbox: Receiver<Request>,
) -> Result<()> {
    let job = Job::new(run)?;
    let problem = Problem::new(query)?;
    let steps = problem.len();
    SamplePlan::new(&job, query, &problem, method)?.with_sampler(&job, |sampler| {
        let draw = |size: u64, row_at: &RowAt, run: &Run| {
            let bytes = size as f64 * (steps * size_of::<u32>()) as f64;
            let Some(_claim) = job.memory.claim(bytes as usize) else {
                let needed = memory::advice(bytes + job.memory.claimed() as f64);
                return Err(Error::OutOfReach(format!("{size} rows at once need {needed}")));
            };
            // Every thread gets as many units, of one size.
            let units = size.div_ceil(sampler.rows_per_unit(&job)).max(1).next_multiple_of(
                if sampler.takes_all_threads() { 1 } else { job.threads() as u64 },
            );
            let per_unit = size.div_ceil(units).max(1);
            let mut tours = vec![0; size as usize * steps];
            let fill = |(unit, tours): (usize, &mut [u32])| {
                run.check()?;
                let first = unit as u64 * per_unit;
                tours.copy_from_slice(&sampler.draw(
                    &job,
                    seed,
                    (first..first + (tours.len() / steps) as u64).map(row_at),
                )?);
                problem.embedding.to_squares(tours);
                Ok::<(), Error>(())
            };
            let unit_len = per_unit as usize * steps;
            if sampler.takes_all_threads() {
                tours.chunks_mut(unit_len).enumerate().try_for_each(fill)?;
            } else {
                job.pool
                    .install(|| tours.par_chunks_mut(unit_len).enumerate().try_for_each(fill))?;
            }
            Ok(tours)
        };
        let _ = ready.send(Ok(()));
        for request in inbox {
            let _ = request.reply.send(draw(request.size, &request.row_at, &request.run));
        }
        Ok(())
    })
}
