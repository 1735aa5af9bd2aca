//! The third pass: follows how the ends of the paths are paired, and so picks the covers that are one cycle.

use num_bigint::BigUint;
use rayon::prelude::*;

use super::Attempt;
use super::backward::{CoverArc, Covers, Nodes};
use super::routes::{Hop, Routes};
use super::store::{self, Claimed, Index, Pass, Stop};
use crate::cpu;

const SLOT_BITS: usize = 5;
pub(super) const MOST_SLOTS: usize = u128::BITS as usize / SLOT_BITS;
/// A thread takes so many nodes at a time.
const NODES_IN_A_BATCH: usize = 256;

/// For each slot, 0 or one more than the slot at the far end of the path that ends there.
#[derive(Clone, Copy, PartialEq)]
struct Mates(u128);

impl Mates {
    /// The far end of what ends in a slot, which then holds no end. A bare square is its own far end.
    #[inline(always)]
    fn take(&mut self, slot: u8) -> u8 {
        let mate = (self.0 >> (SLOT_BITS * usize::from(slot))) as u8 % (1 << SLOT_BITS);
        self.set(slot, 0);
        if mate == 0 { slot } else { mate - 1 }
    }

    #[inline(always)]
    fn set(&mut self, slot: u8, value: u8) {
        let shift = SLOT_BITS * usize::from(slot);
        self.0 = self.0 & !(((1 << SLOT_BITS) - 1) << shift) | u128::from(value) << shift;
    }

    /// Joins what ends in two slots, or returns `None` if that closes a cycle. If the first is the step's
    /// own square, the second may be a new square that takes over its slot.
    #[inline(always)]
    fn joined(mut self, [a, b]: [u8; 2]) -> Option<Self> {
        let far_a = self.take(a);
        let far_b = self.take(b);
        self.set(far_a, far_b + 1);
        self.set(far_b, far_a + 1);
        (far_a != b).then_some(self)
    }
}

/// How many ways lead to a pairing.
pub(super) trait Ways: Clone + Send + Sync {
    /// What one of them takes on the heap, at a guess.
    const HEAP_BYTES: usize = 0;
    const ARE_RECORDED: bool = false;

    fn one() -> Self;
    fn add(&mut self, other: &Self);
}

/// It sticks at its highest value, which means that the pass must be made again with larger numbers.
impl Ways for u64 {
    fn one() -> Self {
        1
    }

    fn add(&mut self, other: &Self) {
        *self = self.saturating_add(*other);
    }
}

impl Ways for BigUint {
    const HEAP_BYTES: usize = 96;

    fn one() -> Self {
        1_u8.into()
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }
}

/// The ways are not counted, but each hop is recorded.
impl Ways for () {
    const ARE_RECORDED: bool = true;

    fn one() {}

    fn add(&mut self, (): &Self) {}
}

#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed(4))]
struct Pairing {
    mates: Mates,
    /// The cost so far and the least to go, less the cost of the cheapest cover.
    excess: i32,
}

/// The pairings under a batch of nodes.
struct Batch<W> {
    pairings: Claimed<Pairing>,
    ways: Claimed<W>,
    starts: Vec<u32>,
    /// How many pairings the batches before it have.
    offset: u32,
    hops: Claimed<Hop>,
    _heap: crate::memory::Claim,
}

/// What the batches of one step share.
struct Joining<'a, W> {
    before: &'a [Batch<W>],
    /// The arcs with the nodes that they leave, by the nodes that they enter.
    arcs: &'a [(u32, CoverArc)],
    first_arcs: &'a [u32],
    /// For each choice, the slots that it joins.
    joins: Vec<Option<[u8; 2]>>,
    /// For each node that is entered, whether no edge is left to choose.
    is_complete: &'a [bool],
    most_excess: i32,
}

impl Attempt<'_> {
    /// How many cycles there are of each cost.
    pub fn count(&self, covers: &Covers) -> Pass<Vec<(i32, BigUint)>> {
        let counts = self.pair::<u64>(covers, &mut Vec::new())?;
        if counts.iter().any(|count| count.1 == u64::MAX) {
            return self.pair(covers, &mut Vec::new());
        }
        Ok(counts.into_iter().map(|(cost, count)| (cost, count.into())).collect())
    }

    /// The cycles that cost the limit, or all of them if there is no goal.
    pub fn routes(&self, covers: &Covers) -> Pass<Routes> {
        let mut hops = Vec::new();
        let ends = self.pair::<()>(covers, &mut hops)?;
        let is_wanted = |&(cost, ()): &(i32, ())| cost == self.limit || !self.is_bounded();
        Routes::new(self.job, hops, ends.iter().map(is_wanted).collect())
    }

    fn pair<W: Ways>(&self, covers: &Covers, hops: &mut Vec<Claimed<Hop>>) -> Pass<Vec<(i32, W)>> {
        let job = self.job;
        let is_complete = complete_nodes(&covers.layers);
        let mut start = Batch::new(self);
        start.pairings.items.push(Pairing { mates: Mates(0), excess: 0 });
        start.ways.items.push(W::one());
        start.starts.push(1);
        let mut batches = vec![start];
        for (step, nodes) in covers.layers.iter().enumerate() {
            let is_complete = &is_complete[step + 1];
            let leaving =
                |node: usize| nodes.arcs_of(node).iter().map(move |&arc| (node as u32, arc));
            let arcs = Claimed::of(job, (0..nodes.len()).flat_map(leaving).collect())?;
            let (sorted, first_arcs) =
                store::grouped(&arcs.items, is_complete.len(), |arc| arc.1.to as usize);
            drop(arcs);
            let arcs = Claimed::of(job, sorted)?;
            let joining = Joining {
                before: &batches,
                arcs: &arcs.items,
                first_arcs: &first_arcs,
                joins: self.joins(step),
                is_complete,
                most_excess: self.limit - covers.least,
            };
            let firsts = (0..is_complete.len()).into_par_iter().step_by(NODES_IN_A_BATCH);
            batches = firsts.map(|first| joining.batch(self, first)).collect::<Pass<_>>()?;

            let (mut offset, mut made) = (0_u32, Claimed::new(job));
            for batch in &mut batches {
                batch.offset = offset;
                let own = std::mem::replace(&mut batch.hops, Claimed::new(job));
                made.items.extend(own.items.iter().map(|&hop| Hop { to: hop.to + offset, ..hop }));
                offset = offset.checked_add(batch.pairings.items.len() as u32).ok_or(Stop::Full)?;
            }
            if super::tune("V", 0.0) > 1.0 {
                eprintln!("{step}: nodes {} pairings {offset}", nodes.len());
            }
            hops.push(made.finished()?);
            self.report(2, step);
        }
        let ends =
            batches.iter().flat_map(|batch| batch.pairings.items.iter().zip(&batch.ways.items));
        Ok(ends.map(|(pairing, ways)| (covers.least + pairing.excess, ways.clone())).collect())
    }

    fn joins(&self, step: usize) -> Vec<Option<[u8; 2]>> {
        let layout = self.layout;
        let slot = |edge: u32| layout.slots[layout.edges[edge as usize].ends[1]];
        let join = |edges: &Vec<u32>| match edges[..] {
            [only] => Some([layout.slots[step], slot(only)]),
            [first, second] => Some([slot(first), slot(second)]),
            _ => None,
        };
        layout.choices[step].iter().map(join).collect()
    }
}

/// For each node of each layer, whether every square has both its edges.
fn complete_nodes(layers: &[Nodes]) -> Vec<Vec<bool>> {
    let mut complete = vec![vec![true]];
    for nodes in layers.iter().rev() {
        let after = &complete[complete.len() - 1];
        let is_idle = |arc: CoverArc| arc.choice == 0 && after[arc.to as usize];
        complete.push((0..nodes.len()).map(|node| is_idle(nodes.arcs_of(node)[0])).collect());
    }
    complete.reverse();
    complete
}

impl<W: Ways> Batch<W> {
    fn new(attempt: &Attempt) -> Self {
        let job = attempt.job;
        let (pairings, ways, hops) = (Claimed::new(job), Claimed::new(job), Claimed::new(job));
        Self { pairings, ways, starts: vec![0], offset: 0, hops, _heap: job.memory.open() }
    }
}

impl<W: Ways> Joining<'_, W> {
    fn batch(&self, attempt: &Attempt, first: usize) -> Pass<Batch<W>> {
        let (mut batch, mut index) = (Batch::new(attempt), Index::default());
        attempt.job.check()?;
        for node in first..self.is_complete.len().min(first + NODES_IN_A_BATCH) {
            cpu::tuned!(join_pairings, self.gather(node, &mut batch, &mut index));
            batch.starts.push(batch.pairings.items.len() as u32);
            batch.pairings.settle().and(batch.ways.settle()).and(batch.hops.settle())?;
        }
        if !batch._heap.resize(batch.ways.items.len() * W::HEAP_BYTES) {
            return Err(Stop::Full);
        }
        Ok(Batch { pairings: batch.pairings.finished()?, ways: batch.ways.finished()?, ..batch })
    }

    /// Adds the pairings under one node to `batch`.
    #[inline(always)]
    fn gather(&self, node: usize, batch: &mut Batch<W>, index: &mut Index) {
        let arcs = &self.arcs[store::group(self.first_arcs, node)];
        let source = |node: u32| {
            let batch = &self.before[node as usize / NODES_IN_A_BATCH];
            (batch, store::group(&batch.starts, node as usize % NODES_IN_A_BATCH))
        };
        index.clear_for(arcs.iter().map(|arc| source(arc.0).1.len()).sum());
        let (pairings, ways) = (&mut batch.pairings.items, &mut batch.ways.items);
        for &(from, arc) in arcs {
            let (before, places) = source(from);
            for place in places {
                let Pairing { mates, excess } = before.pairings.items[place];
                let excess = excess + i32::from(arc.excess);
                let mates = match self.joins[usize::from(arc.choice)] {
                    _ if self.is_complete[node] => Some(Mates(0)),
                    Some(slots) => mates.joined(slots),
                    None => Some(mates),
                };
                let Some(mates) = mates.filter(|_| excess <= self.most_excess) else { continue };
                let pairing = Pairing { mates, excess };
                let hash =
                    store::hash(&[mates.0 as u64, (mates.0 >> 64) as u64 ^ (excess as u64) << 48]);
                let cell = index.cell(hash, |known| pairings[known] == pairing);
                if *cell == Index::VACANT {
                    *cell = pairings.len() as u32;
                    pairings.push(pairing);
                    ways.push(before.ways.items[place].clone());
                } else {
                    ways[*cell as usize].add(&before.ways.items[place]);
                }
                if W::ARE_RECORDED {
                    batch.hops.items.push(Hop {
                        from: before.offset + place as u32,
                        to: *cell,
                        choice: arc.choice,
                    });
                }
            }
        }
    }
}
