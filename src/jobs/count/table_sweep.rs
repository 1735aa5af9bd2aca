//! Lets the entries of a table share the first steps of the frontier engine.

use std::collections::HashMap;

use num_bigint::BigInt;

use super::partial::{Partial, Remainder, Together};
use super::recorder::Recorder;
use super::table::{Class, Table};
use super::terms;
use crate::base::error::{Result, invalid};
use crate::engines::frontier::{
    BranchesBuilder, Failure, FrontierCount, FrontierPlan, Model, OrderTuning,
};
use crate::run::{Estimate, Job, Shard};

/// An entry that is counted alone gets an order of its own, which is worth about a quarter of its work.
const MOST_SHARED_WORK: f64 = 0.75;
/// The gain is judged from a sample of the entries. Planning so many steps takes about 50 ms.
const SAMPLED_STEPS: usize = 1 << 15;
const FEWEST_SAMPLED_ENTRIES: usize = 16;

/// The plan for counting the classes of a table together, one term after another.
pub(super) struct TableSweep<'a> {
    table: &'a Table,
    /// It gives the graph and the order to every entry.
    whole: FrontierPlan,
    /// One for each class, in the order in which they branch off.
    entries: Vec<Entry<'a>>,
    shard: Shard,
    /// For each term that is left, its first batch. That stands for the others.
    first_batches: Vec<EntryBatch>,
}

/// A class, and the squares of the entry that is counted for it.
type Entry<'a> = (usize, &'a [u32]);

/// So many entries that share a sweep.
struct EntryBatch {
    len: usize,
    /// `None` if none of them has the term.
    count: Option<FrontierCount>,
    /// For each class that has it.
    factors: HashMap<usize, BigInt>,
}

impl<'a> TableSweep<'a> {
    /// Plans what `state` has left. `None` if the classes are better counted one by one, which
    /// depends on the query alone.
    pub fn new(
        job: &Job,
        table: &'a Table,
        state: &mut Partial,
    ) -> Result<Option<(Self, Estimate)>> {
        let first = if table.classes.len() > 1 { table.first_to_count(job, 0)? } else { None };
        let Some((_, first)) = first else { return Ok(None) };
        let model = Model::exact(&table.whole);
        let whole = match &state.together {
            Some(together) => FrontierPlan::with_order(model, together.order.clone())?,
            None => match FrontierPlan::new(job, model, &OrderTuning::COUNTING) {
                Err(Failure::TooWide { .. }) => return Ok(None),
                whole => whole?,
            },
        };
        let entries = latest_entries(table, whole.order());
        let mut sweep =
            Self { table, whole, entries, shard: state.shard, first_batches: Vec::new() };
        if state.together.is_none() {
            if !sweep.pays(job)? {
                return Ok(None);
            }
            state.together = Some(Together { order: sweep.whole.order().to_vec(), batch: 0 });
            state.sums.resize_with(table.classes.len(), Default::default);
        }

        let mut estimates = Vec::new();
        let terms = Vec::from_iter(terms::models(&first));
        let (mut entry, first_term) = state.next.unwrap_or((0, terms.len()));
        for (term, (model, _)) in terms.iter().enumerate().skip(first_term) {
            if entry > sweep.entries.len() || state.sums.len() != table.classes.len() {
                invalid!("the saved work does not fit the board");
            }
            let left = &sweep.entries[entry..];
            let mut batch = match (&state.remainder, &state.together) {
                (Some(Remainder::Frontier(pending)), Some(together)) if term == first_term => {
                    let batch = sweep.batch(job, left.iter().take(together.batch), term, false)?;
                    EntryBatch { count: batch.count.map(|count| count.resumed(pending)), ..batch }
                }
                _ => sweep.batch(job, left.iter(), term, true)?,
            };
            if let Some(count) = &mut batch.count {
                let subject = format!("{} of {} entries together", model.subject(), left.len());
                let estimate = count.estimate(job, term == first_term)?;
                estimates.push(Estimate {
                    subject,
                    ..estimate.repeated(left.len() as f64 / batch.len as f64)
                });
            }
            sweep.first_batches.push(batch);
            entry = 0;
        }
        Ok(Some((sweep, Estimate::of_terms(estimates))))
    }

    fn pays(&self, job: &Job) -> Result<bool> {
        let sampled = (SAMPLED_STEPS / self.table.whole.len()).max(FEWEST_SAMPLED_ENTRIES);
        // An odd stride meets both colours, of which one may have no tours.
        let sample = self.entries.iter().step_by((self.entries.len() / sampled) | 1);
        Ok(self
            .batch(job, sample, 0, true)?
            .count
            .is_some_and(|count| count.shared_work() <= MOST_SHARED_WORK))
    }

    /// One term of these entries or, if it `is_limited`, of as many as can share a sweep.
    fn batch<'e>(
        &self,
        job: &Job,
        entries: impl Iterator<Item = &'e Entry<'e>>,
        term: usize,
        is_limited: bool,
    ) -> Result<EntryBatch> {
        let mut builder = BranchesBuilder::default();
        let mut batch = EntryBatch { len: 0, count: None, factors: HashMap::new() };
        for &(class, squares) in entries {
            job.check()?;
            if is_limited && builder.is_full() {
                break;
            }
            let problem = self.table.problem_of_entry(squares)?;
            if problem.obstacle().is_none()
                && let Some((model, factor)) = terms::models(&problem).nth(term)
            {
                // One more pin rules out more moves. They can stay, since the pinned moves are required.
                builder.add(
                    class,
                    Model { graph: self.whole.model.graph.clone(), ..model },
                    self.whole.order(),
                )?;
                batch.factors.insert(class, factor);
            }
            batch.len += 1;
        }
        Ok(EntryBatch { count: builder.finish(self.shard), ..batch })
    }

    pub fn run(mut self, job: &Job, recorder: &mut Recorder) -> Result<()> {
        let first_batches = std::mem::take(&mut self.first_batches);
        // A second term is the cycles, which are about a tenth of the work of the paths.
        let split = if first_batches.len() == 1 { 1.0 } else { 0.9 };
        for (first_batch, share) in first_batches.into_iter().zip([0.0..split, split..1.0]) {
            job.within(share, || self.run_term(job, first_batch, recorder))?;
        }
        recorder.move_on(None);
        Ok(())
    }

    fn run_term(&self, job: &Job, mut batch: EntryBatch, recorder: &mut Recorder) -> Result<()> {
        let (mut entry, term) = recorder.partial.next.unwrap_or_default();
        let done = |entry: usize| entry as f64 / self.entries.len() as f64;
        while let Some(count) = batch.count {
            if let Some(together) = &mut recorder.partial.together {
                together.batch = batch.len;
            }
            let term_of = |class| (class, &batch.factors[&class]);
            job.within(done(entry)..done(entry + batch.len), || recorder.run(job, count, term_of))?;
            entry += batch.len;
            recorder.move_on(Some((entry, term)));
            batch = self.batch(job, self.entries[entry..].iter(), term, true)?;
        }
        recorder.move_on(Some((0, term + 1)));
        Ok(())
    }
}

/// Any entry of a class will do, and the one whose squares are taken last shares the most.
fn latest_entries<'a>(table: &'a Table, order: &[u32]) -> Vec<Entry<'a>> {
    let squares = order.iter().map(|&vertex| table.whole.embedding.squares[vertex as usize]);
    let step_of: HashMap<u32, usize> = squares.zip(0..).collect();
    let lateness = |squares: &[u32]| {
        let steps = || squares.iter().map(|square| step_of[square]);
        (steps().min(), steps().next_back())
    };
    let latest = |(class, keys): (usize, &'a Class)| {
        Some((class, &keys.iter().max_by_key(|key| lateness(key))?[..]))
    };
    let mut entries = Vec::from_iter(table.classes.iter().enumerate().filter_map(latest));
    entries.sort_by_cached_key(|entry| lateness(entry.1));
    entries
}
