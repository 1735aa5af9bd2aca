//! Makes every move from a batch of positions, a register at a time.

use std::array::from_fn;
use std::ops::Range;

use super::layout::{FEW_DIRECTIONS, Layout, MOST_DIRECTIONS};
use super::positions::{Positions, Tag};
use super::pruning::{Planes, Prospect};
use super::sets::Sets;
use crate::base::lanes::{Instructions, Lanes, OnLanes, Register};

/// The children of so many positions stay in the first cache.
pub(super) const PARENTS_AT_ONCE: usize = 256;

/// The children of the last few parents.
pub(super) struct Children<const W: usize> {
    /// Each has the tag of its parent, but for its square.
    pub positions: Positions<W>,

    /// For each parent, where its tour may end.
    ends: [Vec<u64>; W],
    /// The parents that have moves yet to be made, and those moves.
    movers: Positions<W>,
    moves: [Vec<u64>; W],
}

impl<const W: usize> Children<W> {
    pub fn new(layout: &Layout<W>) -> Self {
        let [mut positions, mut movers] = [(); 2].map(|()| Positions::new());
        positions.make_room(2 * layout.directions.len() * PARENTS_AT_ONCE);
        movers.make_room(PARENTS_AT_ONCE);
        let column = |word| vec![word; movers.tags.len()];
        let ends = layout.ends.first().map_or([0; W], |ends| ends.allowed.0).map(column);
        Self { positions, ends, moves: from_fn(|_| column(0)), movers }
    }
}

/// The work of finding the children of some parents, which have all made `depth` moves.
pub(super) struct Expansion<'a, const W: usize> {
    pub layout: &'a Layout<W>,
    pub parents: &'a Positions<W>,
    pub range: Range<usize>,
    pub depth: usize,
    /// How much more load each child has than its sibling before it.
    pub load_per_sibling: u64,
    pub children: &'a mut Children<W>,
}

impl<const W: usize> Expansion<'_, W> {
    pub fn run(self, instructions: Instructions) {
        if self.layout.ends.len() > 1 {
            for (index, &tag) in self.parents.tags[self.range.clone()].iter().enumerate() {
                let ends = self.layout.ends[Tag(tag).class()].allowed;
                (0..W).for_each(|word| self.children.ends[word][index] = ends.0[word]);
            }
        }
        // The planes of a wider board would not fit the registers in any case.
        if const { W == 1 } && self.layout.directions.len() == FEW_DIRECTIONS {
            instructions.run(WithDirections::<W, FEW_DIRECTIONS>(self));
        } else {
            instructions.run(WithDirections::<W, MOST_DIRECTIONS>(self));
        }
    }
}

struct WithDirections<'a, const W: usize, const D: usize>(Expansion<'a, W>);

impl<const W: usize, const D: usize> OnLanes for WithDirections<'_, W, D> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.0.find_moves::<R, D>();
        self.0.children.positions.len = 0;
        while self.0.children.movers.len > 0 {
            self.0.make_first_moves::<R>();
        }
    }
}

impl<const W: usize> Expansion<'_, W> {
    /// Fills the movers.
    #[inline(always)]
    fn find_moves<R: Register, const D: usize>(&mut self) {
        let Children { ends, movers, moves: all_moves, .. } = self.children;
        let mut planes = Planes::<R, W, D>::new();
        let mut len = 0;
        for first in self.range.clone().step_by(R::LANES) {
            let free = Sets::load(&self.parents.free, first);
            let tags = Lanes::load(&self.parents.tags[first..]);
            let here = tags & Lanes::splat(Tag::HERE);
            let ends = Sets::load(ends, first - self.range.start);
            let prospect = Prospect::new(self.layout, &mut planes, [free, Sets::only(here), ends]);
            let moves = prospect.moves(self.depth);

            let can_move = moves.any().lanes_with_any();
            free.store_chosen(can_move, &mut movers.free, len);
            (tags ^ here).store_chosen(can_move, &mut movers.tags[len..]);
            moves.store_chosen(can_move, all_moves, len);
            len += can_move.count_ones() as usize;
        }
        movers.len = len;
    }

    /// Adds the first child of each mover, and keeps the movers that have more.
    #[inline(always)]
    fn make_first_moves<R: Register>(&mut self) {
        let Children { positions: children, movers, moves: all_moves, .. } = self.children;
        let mut kept = 0;
        for first in (0..movers.len).step_by(R::LANES) {
            let free = Sets::<R, W>::load(&movers.free, first);
            let tags = Lanes::load(&movers.tags[first..]);
            let moves = Sets::load(all_moves, first);
            let later = moves.without_first();
            let child = children.len + first;
            (free ^ moves ^ later).store_chosen(u8::MAX, &mut children.free, child);
            (tags | moves.first()).store_chosen(u8::MAX, &mut children.tags[child..]);

            let are_movers = u8::MAX >> (8 - (movers.len - first).min(8));
            let have_more = later.any().lanes_with_any() & are_movers;
            let tags = tags + Lanes::splat(self.load_per_sibling << Tag::LOAD_SHIFT);
            free.store_chosen(have_more, &mut movers.free, kept);
            tags.store_chosen(have_more, &mut movers.tags[kept..]);
            later.store_chosen(have_more, all_moves, kept);
            kept += have_more.count_ones() as usize;
        }
        children.len += movers.len;
        movers.len = kept;
    }
}
