//! Rejection sampling: draws a uniform rank, unranks it, and draws again if the result is no row.
//! Row `i` uses only random stream `i` of the seed, so no row depends on any other.

use std::time::Instant;

use crate::base::error::{Error, Result};
use crate::base::group::Permutation;
use crate::base::random::Random;
use crate::engines::frontier::Model;

use crate::jobs::count::Counter;
use crate::model::problem::Problem;
use crate::model::query::{Closure, Equivalence, Numbering, Query, is_symmetric};
use crate::run::unranker::Unranker;
use crate::run::{Job, pace};

/// Ranks are unranked together, up to this many steps in all.
const STEPS_ABREAST: usize = 1 << 17;

/// Method 2 takes batches of so many steps, or more where each batch builds its tables again.
const STEPS_PER_BATCH: usize = 1 << 20;
const STEPS_PER_REBUILD: usize = 1 << 24;
/// It gives up on a row after so many ranks, which happens only if nearly all are rejected.
const MOST_TRIES: u64 = 1 << 14;
/// After so many, it makes sure that there is a tour at all.
const SUSPECT_TRIES: u64 = 1 << 6;

/// A trial with a fixed seed. An unranker is used if it gives so many rows before either limit.
#[derive(Clone, Copy)]
pub(super) struct Pilot {
    pub rows: usize,
    pub most_ranks: usize,
    pub most_steps: usize,
}

/// What an unranker's candidates are, and so what they still lack to be rows.
#[derive(Clone, Copy)]
pub(super) enum Candidates<'a> {
    /// The paths or cycles of a model, which lack their direction and their image.
    Paths(&'a Model),
    /// Tours without a direction, once for each of these groups that carries them onto themselves.
    Symmetric(&'a [&'a [Permutation]]),
    /// The tours of a listing tree.
    Numbered,
}

pub(crate) struct RejectionSampler<'a> {
    query: &'a Query,
    problem: &'a Problem,
    unranker: &'a dyn Unranker,
    kind: Candidates<'a>,
    numbering: Numbering,
    symmetries: Vec<Permutation>,
    /// How many there are, in limbs.
    candidates: Vec<u32>,
    /// The share of ranks that the pilot kept.
    kept: f64,
    /// The time that the pilot took for a row, on one core. It plays no part in what the rows are.
    pub seconds_per_row: f64,
    pub method: u32,
    /// The value of the rows, if they are the best tours.
    pub optimum: Option<u64>,
    rebuilds: bool,
}

pub(crate) fn counted_none() -> Error {
    Error::NoTour("a complete count found none".to_owned())
}

impl<'a> RejectionSampler<'a> {
    fn untried(
        query: &'a Query,
        problem: &'a Problem,
        unranker: &'a dyn Unranker,
        kind: Candidates<'a>,
    ) -> Result<Self> {
        let candidates = unranker.candidates().to_u32_digits();
        if candidates.is_empty() {
            return Err(counted_none());
        }
        let symmetries =
            if let Candidates::Symmetric(_) = kind { problem.symmetries() } else { Vec::new() };
        let numbering = Numbering::new(query);
        Ok(Self {
            query,
            problem,
            unranker,
            kind,
            symmetries,
            numbering,
            candidates,
            kept: 1.0,
            seconds_per_row: 0.0,
            method: 1,
            optimum: None,
            rebuilds: false,
        })
    }

    /// It needs no pilot, since every tour that is stored has some form that is a row.
    pub(super) fn of_stored(
        query: &'a Query,
        problem: &'a Problem,
        tours: &'a dyn Unranker,
        optimum: Option<u64>,
    ) -> Result<Self> {
        let sampler = Self::untried(query, problem, tours, Candidates::Numbered)?;
        let seconds_per_row = problem.len() as f64 * pace::STORED_STEP;
        Ok(Self { optimum, seconds_per_row, ..sampler })
    }

    /// A sampler of method 2. Its unranker uses all the threads, and so must be given one batch at a time.
    pub(super) fn in_batches(
        query: &'a Query,
        problem: &'a Problem,
        unranker: &'a dyn Unranker,
        kind: Candidates<'a>,
        rebuilds: bool,
    ) -> Result<Self> {
        let seconds_per_row = problem.len() as f64 * pace::UNRANKED_STEP;
        Ok(Self {
            method: 2,
            rebuilds,
            seconds_per_row,
            ..Self::untried(query, problem, unranker, kind)?
        })
    }

    /// A sampler of method 1, or `None` if too few of the unranker's ranks make a row.
    pub(super) fn new(
        job: &Job,
        query: &'a Query,
        problem: &'a Problem,
        unranker: &'a dyn Unranker,
        kind: Candidates<'a>,
        pilot: Pilot,
    ) -> Result<Option<Self>> {
        let sampler = Self::untried(query, problem, unranker, kind)?;
        let mut tried = 0;
        let mut kept = 0;
        let began = Instant::now();
        while kept < pilot.rows {
            if tried >= pilot.most_ranks.min(pilot.most_steps / problem.len()) {
                return Ok(None);
            }
            let abreast = tried.max(pilot.rows).min(sampler.abreast());
            let mut streams: Vec<_> =
                (tried..tried + abreast).map(|stream| Random::new(0, stream as u64)).collect();
            sampler.try_each(job, &mut streams, &Vec::from_iter(0..abreast), |_, _| kept += 1)?;
            tried += abreast;
        }
        // The pilot is short and finds the caches cold, so it takes about twice as long for a row.
        let seconds_per_row = began.elapsed().as_secs_f64() / kept as f64 / 2.0;
        Ok(Some(Self { seconds_per_row, kept: kept as f64 / tried as f64, ..sampler }))
    }

    /// Whether [`draw`](Self::draw) uses all the threads itself, and must be called from outside their pool.
    pub fn takes_all_threads(&self) -> bool {
        self.method == 2
    }

    /// How many rows make a unit of work.
    pub fn rows_per_unit(&self, job: &Job) -> u64 {
        if self.takes_all_threads() {
            let steps = if self.rebuilds { STEPS_PER_REBUILD } else { STEPS_PER_BATCH };
            return steps.min(job.memory.total() / 128).div_ceil(self.problem.len()) as u64;
        }
        let share =
            if let Candidates::Numbered = self.kind { 0.1 } else { (8.0 * self.kept).min(1.0) };
        (self.abreast() as f64 * share).max(1.0) as u64
    }

    /// The steps that the pilot walked for each row.
    pub(super) fn steps_per_row(&self) -> f64 {
        self.problem.len() as f64 / self.kept
    }

    /// About as many different rows as there are, or fewer.
    pub fn population(&self) -> f64 {
        let ranks = self
            .candidates
            .iter()
            .rev()
            .fold(0.0, |sum, &limb| sum * 2_f64.powi(32) + f64::from(limb));
        let forms = if self.problem.equivalence == Equivalence::Directed { 1.0 } else { 16.0 };
        ranks * self.kept / forms
    }

    /// The vertices of these rows of the sample, one row after another.
    pub fn draw(&self, job: &Job, seed: u64, rows: impl Iterator<Item = u64>) -> Result<Vec<u32>> {
        if self.method == 2 {
            return self.draw_batch(job, seed, &Vec::from_iter(rows));
        }
        let steps = self.problem.len();
        let mut streams: Vec<_> = rows.map(|row| Random::new(seed, row)).collect();
        let mut tours = vec![0; streams.len() * steps];
        let mut is_drawn = vec![false; streams.len()];
        let mut pending = Vec::from_iter(0..streams.len());
        while !pending.is_empty() {
            self.try_each(job, &mut streams, &pending, |row, tour| {
                tours[row * steps..][..steps].copy_from_slice(tour);
                is_drawn[row] = true;
            })?;
            pending.retain(|&row| !is_drawn[row]);
        }
        Ok(tours)
    }

    /// Each try at a row has a random stream of its own, and the first that succeeds is the row. So
    /// several can be made at once, which spares rounds that would each build the tables again.
    fn draw_batch(&self, job: &Job, seed: u64, rows: &[u64]) -> Result<Vec<u32>> {
        let steps = self.problem.len();
        let mut pending = Vec::from_iter(0..rows.len());
        let mut tours = vec![0; pending.len() * steps];
        let mut tried = 0;
        while !pending.is_empty() {
            if tried >= MOST_TRIES {
                return Err(Error::OutOfReach(
                    "too few tours are of the wanted kind for sampling method 2: try `method=1`"
                        .to_owned(),
                ));
            }
            let has_rejections = tried > 0
                || self.problem.equivalence == Equivalence::Distinct
                || self.problem.closure == Closure::Open;
            let wanted = if self.rebuilds && has_rejections { 8 } else { tried.max(1) };
            let tries = wanted.min(self.rows_per_unit(job) / pending.len() as u64).max(1);
            let attempts = |&row: &usize| {
                (tried..tried + tries)
                    .map(move |attempt| Random::for_attempt(seed, rows[row], attempt))
            };
            let mut streams = Vec::from_iter(pending.iter().flat_map(attempts));
            let mut is_drawn = vec![false; pending.len()];
            let all = Vec::from_iter(0..streams.len());
            self.try_each(job, &mut streams, &all, |stream, tour| {
                let index = stream / tries as usize;
                if !std::mem::replace(&mut is_drawn[index], true) {
                    tours[pending[index] * steps..][..steps].copy_from_slice(tour);
                }
            })?;
            pending = pending
                .iter()
                .zip(is_drawn)
                .filter_map(|(&row, is_drawn)| (!is_drawn).then_some(row))
                .collect();
            if (tried..tried + tries).contains(&SUSPECT_TRIES)
                && pending.len() * steps == tours.len()
                && Counter::new(self.query).count(&job.inner_run()).is_ok_and(|count| count == 0)
            {
                return Err(counted_none());
            }
            tried += tries;
        }
        Ok(tours)
    }

    fn abreast(&self) -> usize {
        STEPS_ABREAST.div_ceil(self.problem.len()).min(4096)
    }

    /// Draws one rank from each of the `chosen` streams.
    fn try_each(
        &self,
        job: &Job,
        streams: &mut [Random],
        chosen: &[usize],
        mut keep: impl FnMut(usize, &[u32]),
    ) -> Result<()> {
        let width = self.candidates.len();
        let mut ranks = vec![0; chosen.len() * width];
        for (&stream, rank) in chosen.iter().zip(ranks.chunks_exact_mut(width)) {
            streams[stream].limbs_below(&self.candidates, rank);
        }
        self.unranker.unrank(job, &ranks, width, &mut |index, path| {
            if self.make_row(path, &mut streams[chosen[index]]) {
                keep(chosen[index], path);
            }
        })
    }

    /// Turns an unranker's path into a row, or returns `false` to draw again.
    fn make_row(&self, path: &mut [u32], random: &mut Random) -> bool {
        let model = match self.kind {
            Candidates::Numbered => return self.numbering.is_canonical(path),
            Candidates::Symmetric(groups) => return self.make_symmetric_row(path, groups, random),
            Candidates::Paths(model) => model,
        };
        if let Some(ends) = &model.ends {
            // The first end stands for its whole class of symmetric squares.
            let image = &ends.symmetries[random.below(ends.symmetries.len())];
            path.iter_mut().for_each(|vertex| *vertex = image[*vertex as usize]);
        }
        if model.is_reversible && random.below(2) == 1 {
            path.reverse();
        }
        if model.ends.is_none() {
            self.number_cycle(path, random);
        }
        if !self.problem.admits(path) {
            return false;
        }
        // A symmetric tour has fewer forms, so it turns up less often and must be kept more often.
        let is_distinct = self.problem.equivalence == Equivalence::Distinct;
        let luck = if is_distinct { random.below(self.numbering.largest_stabiliser()) } else { 0 };
        if luck > 0 && !self.numbering.may_be_symmetric(path) {
            return false;
        }
        self.numbering.canonicalise(path);
        luck == 0 || luck < self.numbering.stabiliser(path)
    }

    fn number_cycle(&self, cycle: &mut [u32], random: &mut Random) {
        self.problem.number_cycle(cycle);
        // Waypoints tell the numberings of a cycle apart too.
        if self.problem.pins.is_empty() && !self.problem.is_cyclic() {
            cycle.rotate_left(random.below(cycle.len()));
        }
    }

    fn make_symmetric_row(
        &self,
        tour: &mut [u32],
        groups: &[&[Permutation]],
        random: &mut Random,
    ) -> bool {
        let is_cycle = self.problem.closure == Closure::Closed;
        if random.below(2) == 1 {
            tour.reverse();
        }
        if is_cycle {
            self.number_cycle(tour, random);
        }
        let own = Vec::from_iter(
            self.symmetries.iter().filter(|image| is_symmetric(tour, is_cycle, image)),
        );
        let in_folds =
            groups.iter().filter(|group| group.iter().all(|image| own.contains(&image))).count();
        // For distinct tours the groups include all their conjugates, so every image is in as many folds.
        let images = if self.problem.equivalence == Equivalence::Distinct {
            self.symmetries.len() / own.len()
        } else {
            1
        };
        self.numbering.canonicalise(tour);
        random.below(in_folds * images) == 0
    }
}
