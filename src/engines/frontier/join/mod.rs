//! Ends half a sweep, by joining its last layer with itself.
//!
//! A tour is a state of one half and a state of the other, whose signatures are partners and whose
//! pairings make one cycle. The count is the sum of their products. `couple` joins the buckets of two
//! partners, and `batch` does the arithmetic for several such couples at once.

mod batch;
mod couple;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use num_bigint::BigUint;
use rayon::prelude::*;

use self::batch::Sources;
use self::couple::Joiner;
use super::failure::Result;
use super::step::advance::Stepper;
use super::step::layers::Pass;
use super::step::partners::Partnering;
use super::store::states::{Shelf, States};
use super::sweep::Front;

/// A thread takes so many couples at a time. A few of them may be large.
const COUPLES_PER_TURN: usize = 64;
const TURNS_PER_REPORT: usize = 256;
/// With scratch files, a part of the layer takes this share of the memory at most. Two are held at once.
const PARTS_PER_MEMORY: usize = 3;
/// A join whose progress is saved tells it about so many times.
const STRETCHES: usize = 8;

/// What a join may leave out, and whom it tells of its progress.
pub(crate) struct JoinLedger<'a> {
    /// The couples whose lower signature is below this are counted already.
    pub joined_below: u64,
    pub on_progress: Option<OnProgress<'a>>,
}

/// Takes the paths or cycles of more couples, with the signature below which all are then counted.
type OnProgress<'a> = &'a dyn Fn(&BigUint, u64);

/// The paths or cycles of the whole board, less those that the `ledger` has or is given.
pub(super) fn total(
    stepper: &Stepper,
    partnering: Partnering,
    front: Front,
    ledger: JoinLedger,
) -> Result<BigUint> {
    let Front { signatures, mut states, .. } = front;
    let pass = stepper.pass;
    let parts = parts_of(stepper, &states);
    let (mut couples, _claim) = {
        // It makes room for the sorting.
        hold_only(stepper, &mut states, [&parts[0], &parts[0]])?;
        partnering.couples(pass.budget, &signatures)?
    };
    couples.retain(|[own, partner]| own <= partner);
    let lower_signature = |couple: &[u32; 2]| signatures[couple[0] as usize];
    let first = couples.partition_point(|couple| lower_signature(couple) < ledger.joined_below);
    let join = Join {
        stepper,
        signatures: &signatures,
        sources: Sources::new(&stepper.tables),
        done: first.into(),
        in_all: couples.len(),
    };
    let mut total = BigUint::ZERO;
    for (index, earlier) in parts.iter().enumerate() {
        let own = states.spans.buckets_of(earlier);
        let place =
            |bucket| couples.partition_point(|couple| (couple[0] as usize) < bucket).max(first);
        let candidates = &couples[place(own.start)..place(own.end)];
        // Each stretch of an earlier part would read all the later ones again.
        let is_cut = ledger.on_progress.is_some() && index + 1 == parts.len();
        let stretch_len = if is_cut { couples.len() / STRETCHES } else { couples.len() };
        for stretch in candidates.chunks(stretch_len + 1) {
            for later in &parts[index..] {
                hold_only(stepper, &mut states, [earlier, later])?;
                total += join.add_up(&states, stretch, states.spans.buckets_of(later))?;
            }
            if let Some(on_progress) = ledger.on_progress {
                states.shelves.par_iter().try_for_each(Shelf::check)?;
                let joined_below = lower_signature(&stretch[stretch.len() - 1]) + 1;
                on_progress(&std::mem::take(&mut total), joined_below);
            }
        }
    }
    states.shelves.par_iter().try_for_each(Shelf::check).map(|()| total)
}

struct Join<'a> {
    stepper: &'a Stepper<'a>,
    signatures: &'a [u64],
    sources: Sources<'a>,
    /// In couples, for showing progress.
    done: AtomicUsize,
    in_all: usize,
}

impl Join<'_> {
    /// The paths or cycles of those `couples` whose second bucket is among the `partners`.
    fn add_up(
        &self,
        states: &States,
        couples: &[[u32; 2]],
        partners: Range<usize>,
    ) -> Result<BigUint> {
        let Pass { job, budget, .. } = self.stepper.pass;
        let next_turn = AtomicUsize::new(0);
        let room = budget.room() / job.threads();
        let work = |_: rayon::BroadcastContext| {
            let mut joiner = Joiner::new(self.stepper, &self.sources, room)?;
            let mut unreported = 0;
            while let Some(taken) =
                couples.chunks(COUPLES_PER_TURN).nth(next_turn.fetch_add(1, Relaxed))
            {
                job.check()?;
                for couple in taken.iter().filter(|couple| partners.contains(&(couple[1] as usize)))
                {
                    joiner.add(states, self.signatures[couple[0] as usize], *couple)?;
                    unreported += 1;
                }
                if unreported >= TURNS_PER_REPORT * COUPLES_PER_TURN {
                    let done = self.done.fetch_add(std::mem::take(&mut unreported), Relaxed);
                    job.report(done as f64 / self.in_all as f64);
                }
            }
            self.done.fetch_add(unreported, Relaxed);
            Ok(joiner.finish())
        };
        rayon::broadcast(work).into_iter().sum()
    }
}

/// Runs of blocks, any two of which fit in memory. Partners lie anywhere, so each two must meet.
fn parts_of(stepper: &Stepper, states: &States) -> Vec<Range<usize>> {
    let held = states.shelves.iter().filter(|shelf| shelf.held.is_some());
    let room = stepper.pass.budget.room() + held.map(|shelf| shelf.bytes).sum::<usize>();
    let fits = stepper.scratch.is_none() || states.bytes() <= 2 * room / PARTS_PER_MEMORY;
    let most_bytes = if fits { usize::MAX } else { room / PARTS_PER_MEMORY };
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut bytes = 0;
    for (block, shelf) in states.shelves.iter().enumerate() {
        bytes += shelf.bytes;
        match parts.last_mut() {
            Some(part) if bytes <= most_bytes => part.end += 1,
            _ => {
                parts.push(block..block + 1);
                bytes = shelf.bytes;
            }
        }
    }
    parts
}

fn hold_only(stepper: &Stepper, states: &mut States, parts: [&Range<usize>; 2]) -> Result<()> {
    let Some(scratch) = &stepper.scratch else { return Ok(()) };
    let is_wanted = |block: &usize| parts.iter().any(|part| part.contains(block));
    let shelves = &mut states.shelves;
    let others = shelves.par_iter_mut().enumerate().filter(|(block, _)| !is_wanted(block));
    others.try_for_each(|(_, shelf)| shelf.evict(scratch))?;
    let wanted = shelves.par_iter_mut().enumerate().filter(|(block, _)| is_wanted(block));
    wanted.try_for_each(|(_, shelf)| shelf.load(stepper.pass.budget))
}
