//! Lets the entries of a table share the first steps of the frontier engine.

use std::collections::HashMap;

use num_bigint::BigInt;

use super::table::{self, By};
use super::{Tally, terms};
use crate::error::Result;
use crate::frontier::{Branches, Failure, FrontierPlan, Model, OrderTuning};
use crate::problem::Problem;
use crate::run::Job;

/// An entry that is counted alone gets an order of its own, which is worth about a quarter of its work.
const MOST_SHARED_WORK: f64 = 0.75;
/// The gain is judged from a sample of the entries. Planning so many steps takes about 50 ms.
const SAMPLED_STEPS: usize = 1 << 15;
const FEWEST_SAMPLED_ENTRIES: usize = 16;

/// The plan for counting the classes of a table together.
pub(super) struct TableSweep<'a> {
    tally: &'a Tally,
    by: By,
    /// It gives the graph and the order to every entry.
    whole: FrontierPlan,
    /// One for each class, in the order in which they branch off.
    entries: Vec<Entry<'a>>,
    /// The guessed work, as a multiple of that of one class.
    pub sweeps: f64,
}

struct Entry<'a> {
    class: usize,
    squares: &'a [u32],
}

/// Some entries that share a sweep, with the class and the factor of each.
type Batch = (Branches, Vec<(usize, BigInt)>);

impl<'a> TableSweep<'a> {
    /// `None` if the classes are better counted one by one.
    pub fn new(job: &Job, tally: &'a Tally) -> Result<Option<Self>> {
        match tally.by.filter(|_| tally.classes.len() > 1) {
            Some(by) => unless_beyond_reach(Self::plan(job, tally, by)).map(Option::flatten),
            None => Ok(None),
        }
    }

    fn plan(job: &Job, tally: &'a Tally, by: By) -> Result<Option<Self>, Failure> {
        let whole = FrontierPlan::new(job, Model::exact(&tally.whole), &OrderTuning::COUNTING)?;
        let entries = latest_entries(tally, whole.order());
        let mut sweep = Self { tally, by, whole, entries, sweeps: 0.0 };
        let sampled = (SAMPLED_STEPS / tally.whole.len()).max(FEWEST_SAMPLED_ENTRIES);
        // An odd stride meets both colours, of which one may have no tours.
        let stride = (sweep.entries.len() / sampled) | 1;
        let mut sample = sweep.entries.iter().step_by(stride);
        let all_sampled = sample.len();
        let Some((branches, members)) = sweep.next_batch(job, &mut sample, 0)? else {
            return Ok(None);
        };
        let pays = branches.sweeps() <= MOST_SHARED_WORK * members.len() as f64;
        let batches = sweep.entries.len() as f64 / (all_sampled - sample.len()) as f64;
        sweep.sweeps = branches.sweeps() * batches;
        Ok((pays && branches.may_fit(job)).then_some(sweep))
    }

    /// Takes as many entries as can share a sweep for one of their terms. `None` if none has that term.
    fn next_batch<'e>(
        &self,
        job: &Job,
        entries: &mut impl Iterator<Item = &'e Entry<'e>>,
        term: usize,
    ) -> Result<Option<Batch>, Failure> {
        let (mut builder, mut members) = (Branches::builder(job, self.whole.order()), Vec::new());
        while !builder.is_full()
            && let Some(entry) = entries.next()
        {
            job.check()?;
            let Tally { query, whole, .. } = self.tally;
            let problem =
                Problem::new(&table::query_of_entry(self.by, entry.squares, query, whole)?)?;
            if problem.obstacle().is_none()
                && let Some((model, factor)) = terms::models(&problem).nth(term)
            {
                // One more pin rules out more moves. They can stay, since the pinned moves are required.
                builder.add(Model { graph: self.whole.model.graph.clone(), ..model })?;
                members.push((entry.class, factor));
            }
        }
        Ok(builder.finish().map(|branches| (branches, members)))
    }

    /// The sum of the terms of each class, or `None` if the layers do not fit after all.
    pub fn count(&self, job: &Job) -> Result<Option<Vec<BigInt>>> {
        let terms = self.tally.first_to_count()?.map_or(0, |first| terms::of(&first).len());
        let mut sums = vec![BigInt::ZERO; self.tally.classes.len()];
        // A second term is the cycles, which are about a tenth of the work of the paths.
        let first_share = if terms == 1 { 1.0 } else { 0.9 };
        let shares = [0.0..first_share, first_share..1.0];
        let counted = (0..terms).try_for_each(|term| {
            job.within(shares[term].clone(), || self.add_term(job, term, &mut sums))
        });
        Ok(unless_beyond_reach(counted)?.map(|()| sums))
    }

    fn add_term(&self, job: &Job, term: usize, sums: &mut [BigInt]) -> Result<(), Failure> {
        // The entries that branch off last are the least work, so a forecast from the first is cautious.
        let (mut entries, mut done) = (self.entries.iter(), 0.0);
        while let Some((branches, members)) = self.next_batch(job, &mut entries, term)? {
            let share = done..1.0 - entries.len() as f64 / self.entries.len() as f64;
            done = share.end;
            let counts = job.within(share, || branches.count(job))?;
            for ((class, factor), count) in members.into_iter().zip(counts) {
                sums[class] += BigInt::from(count) * factor;
            }
        }
        Ok(())
    }
}

/// Any entry of a class will do, and the one whose squares are taken last shares the most.
fn latest_entries<'a>(tally: &'a Tally, order: &[u32]) -> Vec<Entry<'a>> {
    let squares = order.iter().map(|&vertex| tally.whole.embedding.squares[vertex as usize]);
    let step_of: HashMap<u32, usize> = squares.zip(0..).collect();
    let lateness = |squares: &[u32]| {
        let steps = || squares.iter().map(|square| step_of[square]);
        (steps().min(), steps().next_back())
    };
    let latest = |(class, keys): (usize, &'a table::Class)| {
        Some(Entry { class, squares: keys.iter().max_by_key(|key| lateness(key))? })
    };
    let mut entries = Vec::from_iter(tally.classes.iter().enumerate().filter_map(latest));
    entries.sort_by_cached_key(|entry| lateness(entry.squares));
    entries
}

/// What is too wide or too large for a shared sweep may still be counted entry by entry.
fn unless_beyond_reach<T>(outcome: Result<T, Failure>) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Failure::Other(stop)) => Err(stop),
        Err(_) => Ok(None),
    }
}
