//! Takes the pairings through one step, a batch of nodes at a time.

use std::ops::Range;

use prefetch_index::prefetch_index;

use super::backward::CoverArc;
use super::mates::Mates;
use super::routes::Hop;
use super::store::{self, Claimed, Index, PassResult, Stop};
use super::ways::Ways;
use crate::base::cpu;
use crate::run::Job;
use crate::run::memory::Claim;

pub(super) const NODES_IN_A_BATCH: usize = 256;
/// In a histogram a node can have thousands of sources, so only those of a few nodes are listed at once.
const NODES_LISTED: usize = 16;
const WIDENED_AT_ONCE: usize = 1 << 12;
/// Sources lie all over memory, so each is fetched this many ahead.
const FETCHED_AHEAD: usize = 4;

/// The pairings under a batch of nodes.
pub(super) struct GroupBatch<M, W> {
    pairings: Claimed<M>,
    pub ways: Claimed<W>,
    groups: Claimed<CostGroup>,
    /// Where the groups of each node start.
    starts: Vec<u32>,
    /// How many pairings the batches before it have.
    pub offset: u32,
    pub hops: Claimed<Hop>,
    heap: Claim,
}

/// The pairings of one node that cost the same.
#[derive(Clone)]
struct CostGroup {
    /// The cost so far and the least to go, less the cost of the cheapest cover.
    excess: i32,
    places: Range<u32>,
}

/// A group on its way along an arc.
struct MovingGroup<'a, M, W> {
    batch: &'a GroupBatch<M, W>,
    places: Range<usize>,
    /// The node that it enters, and its excess there.
    goal: (u32, i32),
    choice: u8,
}

/// What the batches of one step share.
pub(super) struct Joining<'a, M, W> {
    pub before: &'a [GroupBatch<M, W>],
    /// The arcs with the nodes that they leave, by the nodes that they enter.
    pub arcs: &'a [(u32, CoverArc)],
    pub first_arcs: &'a [u32],
    /// For each choice, the slots that it joins.
    pub joins: Vec<Option<[u8; 2]>>,
    /// For each node that is entered, whether no edge is left to choose.
    pub is_complete: &'a [bool],
    pub most_excess: i32,
}

impl<M, W: Ways> GroupBatch<M, W> {
    fn new(job: &Job) -> Self {
        let pairings = Claimed::new(job);
        let ways = Claimed::new(job);
        let groups = Claimed::new(job);
        Self {
            pairings,
            ways,
            groups,
            starts: vec![0],
            offset: 0,
            hops: Claimed::new(job),
            heap: job.memory.open(),
        }
    }

    /// The one pairing before the first step.
    pub fn first(job: &Job, mates: M, ways: W) -> Self {
        let mut batch = Self { starts: vec![0, 1], ..Self::new(job) };
        batch.pairings.items.push(mates);
        batch.ways.items.push(ways);
        batch.groups.items.push(CostGroup { excess: 0, places: 0..1 });
        batch
    }

    pub fn widened(self, job: &Job) -> PassResult<GroupBatch<M, W::Wider>> {
        let Self { pairings, ways, groups, starts, offset, hops, heap } = self;
        let mut wider = Claimed::new(job);
        wider.items.reserve_exact(ways.items.len());
        let mut batch = GroupBatch { pairings, ways: wider, groups, starts, offset, hops, heap };
        for part in ways.items.chunks(WIDENED_AT_ONCE) {
            let paid = batch.ways.items.len();
            batch.ways.items.extend(part.iter().cloned().map(Into::into));
            batch.settle(paid)?;
        }
        Ok(batch)
    }

    /// Pays for all that it holds. The heap of the first `paid` ways is paid for already.
    fn settle(&mut self, paid: usize) -> PassResult<()> {
        let more: usize = self.ways.items[paid..].iter().map(W::heap_bytes).sum();
        if more > 0 && !self.heap.resize(self.heap.bytes() + more) {
            return Err(Stop::Full);
        }
        self.pairings
            .settle()
            .and(self.ways.settle())
            .and(self.groups.settle())
            .and(self.hops.settle())
    }

    /// The excess and the ways of each group, after the last step, when each has one pairing.
    pub fn ends(&self) -> impl Iterator<Item = (i32, &W)> {
        self.groups.items.iter().map(|group| group.excess).zip(&self.ways.items)
    }
}

impl<M: Mates, W: Ways> Joining<'_, M, W> {
    pub fn batch(&self, job: &Job, first: usize) -> PassResult<GroupBatch<M, W>> {
        let mut batch = GroupBatch::new(job);
        let mut index = Index::default();
        let end = self.is_complete.len().min(first + NODES_IN_A_BATCH);
        for start in (first..end).step_by(NODES_LISTED) {
            job.check()?;
            self.add_nodes(job, start..end.min(start + NODES_LISTED), &mut batch, &mut index)?;
        }
        let pairings = batch.pairings.finished()?;
        let ways = batch.ways.finished()?;
        Ok(GroupBatch { pairings, ways, groups: batch.groups.finished()?, ..batch })
    }

    fn add_nodes(
        &self,
        job: &Job,
        nodes: Range<usize>,
        batch: &mut GroupBatch<M, W>,
        index: &mut Index,
    ) -> PassResult<()> {
        let sources = Claimed::of(job, self.sources(nodes.clone()))?;
        let sources = &sources.items;
        let mut ahead = sources.iter().skip(FETCHED_AHEAD);
        let mut groups = sources.chunk_by(|a, b| a.goal == b.goal).peekable();
        for node in nodes {
            let paid = batch.ways.items.len();
            while let Some(alike) = groups.next_if(|alike| alike[0].goal.0 as usize == node) {
                for MovingGroup { batch, places, .. } in ahead.by_ref().take(alike.len()) {
                    prefetch_index(&batch.pairings.items, places.start);
                    prefetch_index(&batch.ways.items, places.start);
                }
                let start = batch.pairings.items.len() as u32;
                cpu::tuned!(
                    join_pairings,
                    self.gather(alike, self.is_complete[node], batch, index)
                );
                let places = start..batch.pairings.items.len() as u32;
                batch.groups.items.extend(
                    (!places.is_empty()).then_some(CostGroup { excess: alike[0].goal.1, places }),
                );
            }
            batch.starts.push(batch.groups.items.len() as u32);
            batch.settle(paid)?;
        }
        Ok(())
    }

    /// Those that reach some nodes within the limit, in the order of their goals.
    fn sources(&self, nodes: Range<usize>) -> Vec<MovingGroup<'_, M, W>> {
        let arcs =
            &self.arcs[self.first_arcs[nodes.start] as usize..self.first_arcs[nodes.end] as usize];
        let mut sources = Vec::with_capacity(arcs.len());
        for &(from, CoverArc { to, excess, choice }) in arcs {
            let batch = &self.before[from as usize / NODES_IN_A_BATCH];
            let groups =
                &batch.groups.items[store::group(&batch.starts, from as usize % NODES_IN_A_BATCH)];
            let source = |group: &CostGroup| {
                let places = group.places.start as usize..group.places.end as usize;
                MovingGroup { batch, places, goal: (to, group.excess + i32::from(excess)), choice }
            };
            sources.extend(
                groups.iter().map(source).filter(|source| source.goal.1 <= self.most_excess),
            );
        }
        sources
            .chunk_by_mut(|a, b| a.goal.0 == b.goal.0)
            .for_each(|node| node.sort_by_key(|source| source.goal));
        sources
    }

    /// Adds the pairings of one group to `batch`. Only the last edge of all may close a cycle.
    #[inline(always)]
    fn gather(
        &self,
        sources: &[MovingGroup<M, W>],
        is_complete: bool,
        batch: &mut GroupBatch<M, W>,
        index: &mut Index,
    ) {
        index.clear_for(sources.iter().map(|source| source.places.len()).sum());
        let pairings = &mut batch.pairings.items;
        let ways = &mut batch.ways.items;
        for &MovingGroup { batch: before, ref places, choice, .. } in sources {
            let join = self.joins[usize::from(choice)];
            for place in places.clone() {
                let mates = match join {
                    _ if is_complete => Some(M::default()),
                    Some(slots) => before.pairings.items[place].joined(slots),
                    None => Some(before.pairings.items[place]),
                };
                let Some(mates) = mates else { continue };
                let cell = index.cell(mates.hash(), |known| pairings[known] == mates);
                if *cell == Index::VACANT {
                    *cell = pairings.len() as u32;
                    pairings.push(mates);
                    ways.push(before.ways.items[place].clone());
                } else {
                    ways[*cell as usize].add(&before.ways.items[place]);
                }
                if W::ARE_RECORDED {
                    batch.hops.items.push(Hop {
                        from: before.offset + place as u32,
                        to: *cell,
                        choice,
                    });
                }
            }
        }
    }
}
