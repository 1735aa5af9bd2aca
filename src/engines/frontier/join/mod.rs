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
use super::step::partners::Partnering;
use super::store::states::{Shelf, States};
use super::sweep::Front;

/// A thread takes so many couples at a time. A few of them may be large.
const COUPLES_PER_TURN: usize = 64;
const TURNS_PER_REPORT: usize = 256;
/// With scratch files, a part of the layer takes this share of the memory at most. Two are held at once.
const PARTS_PER_MEMORY: usize = 3;

/// The paths or cycles of the whole board.
pub(super) fn total(stepper: &Stepper, partnering: Partnering, front: Front) -> Result<BigUint> {
    let Front { signatures, mut states, .. } = front;
    let pass = stepper.pass;
    let parts = parts_of(stepper, &states);
    let (mut couples, _claim) = {
        // It makes room for the sorting.
        hold_only(stepper, &mut states, [&parts[0], &parts[0]])?;
        partnering.couples(pass.budget, &signatures)?
    };
    couples.retain(|[own, partner]| own <= partner);
    let sources = Sources::new(&stepper.tables);
    let done = AtomicUsize::new(0);
    let mut total = BigUint::ZERO;
    for (index, earlier) in parts.iter().enumerate() {
        for later in &parts[index..] {
            hold_only(stepper, &mut states, [earlier, later])?;
            let [own, partners] = [earlier, later].map(|part| states.spans.buckets_of(part));
            let place = |bucket| couples.partition_point(|couple| (couple[0] as usize) < bucket);
            let candidates = &couples[place(own.start)..place(own.end)];
            let next_turn = AtomicUsize::new(0);
            let room = pass.budget.room() / pass.job.threads();
            let work = |_: rayon::BroadcastContext| {
                let mut joiner = Joiner::new(stepper, &sources, room)?;
                let mut turn = 0;
                while let Some(taken) =
                    candidates.chunks(COUPLES_PER_TURN).nth(next_turn.fetch_add(1, Relaxed))
                {
                    pass.job.check()?;
                    for couple in
                        taken.iter().filter(|couple| partners.contains(&(couple[1] as usize)))
                    {
                        joiner.add(&states, signatures[couple[0] as usize], *couple)?;
                        turn += 1;
                    }
                    if turn >= TURNS_PER_REPORT * COUPLES_PER_TURN {
                        let done = done.fetch_add(std::mem::take(&mut turn), Relaxed);
                        pass.job.report(done as f64 / couples.len() as f64);
                    }
                }
                Ok(joiner.finish())
            };
            total += rayon::broadcast(work).into_iter().sum::<Result<BigUint>>()?;
        }
    }
    states.shelves.par_iter().try_for_each(Shelf::check).map(|()| total)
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
