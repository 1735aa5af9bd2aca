//! A depth-first search that moves a batch of positions at a time, with a stack for each depth.

use super::Tuned;
use super::rules::{Mover, Position};
use crate::base::error::Result;
use crate::base::lanes::{Lanes, OnLanes, Register};
use crate::run::Job;

const BATCH: usize = 128;
/// A stack gets a batch only while it holds less than one. A register may be stored past its top.
const PLACES: usize = 2 * BATCH;
const BATCHES_BETWEEN_CHECKS: u32 = 1 << 10;
/// The bits of a number from 0 to 63.
const PLANES: usize = 6;

/// One field of all the positions of a stack.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Column([u64; PLACES + 8]);

impl Column {
    #[inline(always)]
    fn load<R: Register>(&self, place: usize) -> Lanes<R> {
        Lanes(R::load(self.0[place % PLACES..].first_chunk().expect("there is room past the top")))
    }

    #[inline(always)]
    fn store<R: Register>(&mut self, place: usize, lanes: Lanes<R>, chosen: u8) {
        let room = self.0[place % PLACES..].first_chunk_mut().expect("there is room past the top");
        R::store_chosen(lanes.0, chosen, room);
    }
}

#[derive(Clone)]
struct SearchLevel<const K: usize> {
    positions: Position<Column, K>,
    /// For each bit, the squares whose depth has it. They are kept up only in a traced search.
    planes: [Column; PLANES],
    len: usize,
}

impl<const K: usize> SearchLevel<K> {
    #[inline(always)]
    fn load<R: Register>(&self, place: usize) -> Position<Lanes<R>, K> {
        let Position { moves: columns, free, next, last, sums } = &self.positions;
        let mut moves = [Lanes::splat(0); K];
        for (moves, column) in moves.iter_mut().zip(columns) {
            *moves = column.load(place);
        }
        Position {
            moves,
            free: free.load(place),
            next: next.load(place),
            last: last.load(place),
            sums: [sums[0].load(place), sums[1].load(place)],
        }
    }

    #[inline(always)]
    fn store<R: Register>(&mut self, place: usize, position: &Position<Lanes<R>, K>, chosen: u8) {
        let Position { moves, free, next, last, sums } = &mut self.positions;
        for (column, &moves) in moves.iter_mut().zip(&position.moves) {
            column.store(place, moves, chosen);
        }
        free.store(place, position.free, chosen);
        next.store(place, position.next, chosen);
        last.store(place, position.last, chosen);
        sums[0].store(place, position.sums[0], chosen);
        sums[1].store(place, position.sums[1], chosen);
    }
}

/// One thread's search. Keeping the paths would slow it, and most subtrees have no tour. So a subtree is
/// *traced* only when it has turned out to have one, or the one before it had.
pub(super) struct Levels<'a, const K: usize> {
    tuned: &'a Tuned<K>,
    /// For each number of steps from 0.
    levels: Vec<SearchLevel<K>>,
    prefix: Vec<u32>,
    odd: u64,
    is_traced: bool,
    found: Vec<Vec<u32>>,
}

impl<'a, const K: usize> Levels<'a, K> {
    pub fn new(tuned: &'a Tuned<K>) -> Self {
        let empty = Column([0; _]);
        let positions =
            Position { moves: [empty; K], free: empty, next: empty, last: empty, sums: [empty; 2] };
        let level = SearchLevel { positions, planes: [empty; PLANES], len: 0 };
        let levels = vec![level; tuned.vertices_left(0) + 1];
        Self { tuned, levels, prefix: Vec::new(), odd: 0, is_traced: false, found: Vec::new() }
    }

    /// The paths that begin with a prefix, which leads to `position`.
    pub fn paths(
        &mut self,
        prefix: &[u32],
        (position, odd): &(Position<Lanes<u64>, K>, u64),
        search: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<Vec<Vec<u32>>> {
        (self.prefix, self.odd) = (prefix.to_vec(), *odd);
        loop {
            self.levels.iter_mut().for_each(|level| level.len = 0);
            let top = &mut self.levels[prefix.len()];
            top.store(0, position, 1);
            top.planes.iter_mut().for_each(|plane| plane.0[0] = 0);
            top.len = 1;
            let was_traced = self.is_traced;
            search(self)?;
            if was_traced == self.is_traced {
                self.is_traced = !self.found.is_empty();
                return Ok(std::mem::take(&mut self.found));
            }
        }
    }

    /// Works on the deepest level that has a full batch, or else on the highest that has anything. It stops
    /// short if it has to begin tracing.
    #[inline(always)]
    fn search<R: Register>(&mut self, job: &Job) -> Result<()> {
        let bottom = self.levels.len() - 1;
        let mut top = self.prefix.len();
        let mut depth = self.prefix.len();
        let mut batches = 0_u32;
        while top <= bottom {
            let waiting = self.levels[depth].len;
            if depth == bottom && waiting > 0 {
                if !std::mem::replace(&mut self.is_traced, true) {
                    break;
                }
                self.take_paths();
            } else if waiting >= if depth == top { 1 } else { BATCH } {
                self.move_batch::<R>(depth);
                depth += 1;
                batches = batches.wrapping_add(1);
                if batches.is_multiple_of(BATCHES_BETWEEN_CHECKS) {
                    job.check()?;
                }
            } else if depth == top {
                (top, depth) = (top + 1, top + 1);
            } else {
                depth -= 1;
            }
        }
        Ok(())
    }

    /// Tries the first candidate of each position in the top batch. Those that have more stay on the stack.
    #[inline(always)]
    fn move_batch<R: Register>(&mut self, depth: usize) {
        let mover = Mover::<R, K>::new(self.tuned, depth + 1, self.odd);
        let [parents, children, ..] = &mut self.levels[depth..] else { unreachable!() };
        let batch = parents.len.saturating_sub(BATCH)..parents.len;
        let mut kept = batch.start;
        let mut born = children.len;
        for place in batch.clone().step_by(R::LANES) {
            let present = u8::MAX >> (8 - R::LANES.min(batch.end - place));
            let mut position = parents.load::<R>(place);
            let others = position.next.without_first();
            let square = std::mem::replace(&mut position.next, others) ^ others;
            let staying = present & !R::empty_lanes(others.0);
            parents.store(kept, &position, staying);
            let alive = present & !mover.advance(&mut position, square);
            children.store(born, &position, alive);
            if self.is_traced {
                for bit in 0..PLANES {
                    let plane = parents.planes[bit].load::<R>(place);
                    parents.planes[bit].store(kept, plane, staying);
                    let plane = if depth >> bit & 1 == 1 { plane | square } else { plane };
                    children.planes[bit].store(born, plane, alive);
                }
            }
            kept += staying.count_ones() as usize;
            born += alive.count_ones() as usize;
        }
        (parents.len, children.len) = (kept, born);
    }

    #[cold]
    fn take_paths(&mut self) {
        let steps = self.levels.len() - 1;
        let SearchLevel { planes, len, .. } = &mut self.levels[steps];
        for place in 0..std::mem::take(len) {
            let mut path = vec![0; steps];
            for vertex in 0..steps as u32 {
                let has_bit = |&bit: &usize| planes[bit].0[place] & self.tuned.square(vertex) != 0;
                path[(0..PLANES).filter(has_bit).map(|bit| 1 << bit).sum::<usize>()] = vertex;
            }
            path[..self.prefix.len()].copy_from_slice(&self.prefix);
            self.found.push(path);
        }
    }
}

/// The search of some levels, with whichever registers the CPU has.
pub(super) struct Descent<'a, 'b, const K: usize> {
    pub levels: &'a mut Levels<'b, K>,
    pub job: &'a Job<'a>,
}

impl<const K: usize> OnLanes for Descent<'_, '_, K> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<R: Register>(self) -> Result<()> {
        self.levels.search::<R>(self.job)
    }
}
