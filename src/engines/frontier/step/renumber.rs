//! Tables that turn a change of pairing into one lookup. Each is built once it is needed often enough.
//!
//! A table for 16 ends would take 8 MB, and there are hundreds of changes. But [`Change::within`]
//! splits the ranks into stretches, in each of which a table for fewer ends does the work.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::pairing::{Change, pairings};
use crate::engines::frontier::store::states::State;

/// Whole tables are for up to so many ends. With more, one would be larger than a core's cache.
pub(crate) const MAX_TABLED_ENDS: usize = 14;
/// Stretches are split until they have so many ends. All the tables of that size together are small.
const STRETCH_ENDS: usize = 12;
/// With less room for tables than this, they are split once more.
const BYTES_FOR_STRETCHES: usize = 16 << 20;
/// The few changes that cannot be split get whole tables up to this.
const MOST_ENDS: usize = 16;
const PLACES: usize = MOST_ENDS + 2;

#[derive(Default)]
struct RenumberEntry {
    demand: AtomicUsize,
    table: OnceLock<Option<Box<[u32]>>>,
}

pub(crate) struct Renumbering {
    entries: Vec<RenumberEntry>,
    bytes_left: AtomicUsize,
    stretch_ends: usize,
}

/// The ranks `from..to`, which one change of fewer ends takes to the `width` ranks from `offset` on.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    pub from: u32,
    pub to: u32,
    pub offset: u32,
    pub width: u32,
    pub map: Map<'a>,
}

/// From a rank less `from`, to the new rank less `offset`. Where a cycle closes, it gives `width`.
#[derive(Clone, Copy)]
pub(crate) enum Map<'a> {
    Same,
    AllClose,
    Table(&'a [u32]),
    Worked(Change, usize),
}

impl Stretch<'_> {
    pub const NONE: Self = Self { from: 0, to: 0, offset: 0, width: 0, map: Map::AllClose };

    /// The new rank, unless a cycle closes.
    #[inline(always)]
    pub fn renumber(&self, rank: u32) -> Option<u32> {
        let place = match self.map {
            Map::Same => rank - self.from,
            Map::AllClose => return None,
            Map::Table(table) => table[(rank - self.from) as usize],
            Map::Worked(change, ends) => change.apply(ends, rank - self.from)?,
        };
        (place < self.width).then_some(self.offset + place)
    }
}

impl Renumbering {
    pub fn new(bytes: usize) -> Self {
        let entries = (MOST_ENDS / 2 + 1) * 3 * PLACES * PLACES;
        Self {
            entries: (0..entries).map(|_| RenumberEntry::default()).collect(),
            bytes_left: bytes.into(),
            stretch_ends: if bytes < BYTES_FOR_STRETCHES { STRETCH_ENDS - 2 } else { STRETCH_ENDS },
        }
    }

    /// The table for a change that is about to be made to `states` pairings of `ends` ends.
    /// Where a cycle closes, it gives the number of ranks that there are after the change.
    #[inline(always)]
    pub fn table(&self, change: Change, ends: usize, states: usize) -> Option<&[u32]> {
        let entry = self.entry(change, ends)?;
        if let Some(table) = entry.table.get() {
            return table.as_deref();
        }
        // An entry of a table costs about a fortieth of a change made without one, so the table is
        // built once that many states have asked.
        let demand = entry.demand.fetch_add(states, Relaxed) + states;
        if demand < pairings(ends) / 40 { None } else { self.built(change, ends) }
    }

    /// The stretch that has a rank of `ends` ends. About so many `states` will use it.
    #[inline(always)]
    pub fn stretch(
        &self,
        mut change: Change,
        mut ends: usize,
        rank: u32,
        states: usize,
    ) -> Stretch<'_> {
        let mut from = 0;
        let mut offset = 0;
        while ends > self.stretch_ends && change != Change::Keep && !change.takes_the_lead() {
            let len = pairings(ends - 2) as u32;
            let digit = (rank - from) / len;
            from += digit * len;
            let Some((further, within)) = change.within(ends, digit as u8 + 1) else {
                return Stretch { from, to: from + len, ..Stretch::NONE };
            };
            (offset, change, ends) = (offset + further, within, ends - 2);
        }
        let map = match change {
            Change::Keep => Map::Same,
            _ => self.table(change, ends, states).map_or(Map::Worked(change, ends), Map::Table),
        };
        let width = pairings(change.ends_after(ends)) as u32;
        Stretch { from, to: from + pairings(ends) as u32, offset, width, map }
    }

    /// Shows `visit` the new rank and the count of each state, unless a cycle closes. It is quickest if the ranks ascend.
    #[inline(always)]
    pub fn for_each_changed<C: Copy>(
        &self,
        states: &[State<C>],
        ends: usize,
        change: Change,
        mut visit: impl FnMut(u32, C),
    ) {
        if change == Change::Keep {
            return states.iter().for_each(|state| visit(state.rank, state.count));
        }
        let mut rest = states;
        while let Some(first) = rest.first() {
            let stretch @ Stretch { from, to, offset, width, .. } =
                self.stretch(change, ends, first.rank, states.len());
            let within;
            (within, rest) = rest
                .split_at(rest.iter().take_while(|state| (from..to).contains(&state.rank)).count());
            if let Map::Table(table) = stretch.map {
                let places =
                    within.iter().map(|state| (table[(state.rank - from) as usize], state.count));
                places
                    .filter(|&(place, _)| place < width)
                    .for_each(|(place, count)| visit(offset + place, count));
            } else {
                let ranks = within
                    .iter()
                    .filter_map(|state| Some((stretch.renumber(state.rank)?, state.count)));
                ranks.for_each(|(rank, count)| visit(rank, count));
            }
        }
    }

    #[inline(always)]
    fn entry(&self, change: Change, ends: usize) -> Option<&RenumberEntry> {
        let (kind, a, b) = match change {
            Change::Keep => return None,
            Change::Begin(a, b) => (0, a, b),
            Change::Extend(from, to) => (1, from, to),
            Change::Join(a, b) => (2, a, b),
        };
        self.entries
            .get(((ends / 2 * 3 + kind) * PLACES + usize::from(a)) * PLACES + usize::from(b))
    }

    #[inline(never)]
    fn built(&self, change: Change, ends: usize) -> Option<&[u32]> {
        let build = || {
            let bytes = 4 * pairings(ends);
            self.bytes_left.try_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).ok()?;
            Some(self.new_ranks(change, ends).into())
        };
        self.entry(change, ends)?.table.get_or_init(build).as_deref()
    }

    /// What a table holds, made from the tables for fewer ends.
    fn new_ranks(&self, change: Change, ends: usize) -> Vec<u32> {
        let all = 0..pairings(ends) as u32;
        let closed = pairings(change.ends_after(ends)) as u32;
        match change {
            Change::Keep => return all.collect(),
            _ if ends <= 4 => {
                return all.map(|rank| change.apply(ends, rank).unwrap_or(closed)).collect();
            }
            Change::Extend(from, 0) if change.takes_the_lead() => {
                let mut inverse = vec![0; all.len()];
                let undone = self.new_ranks(Change::Extend(0, from), ends);
                all.zip(undone).for_each(|(new, old)| inverse[old as usize] = new);
                return inverse;
            }
            _ => {}
        }
        let mut ranks = Vec::with_capacity(all.len());
        for partner in 1..ends as u8 {
            let Some((offset, within)) = change.within(ends, partner) else {
                ranks.resize(ranks.len() + pairings(ends - 2), closed);
                continue;
            };
            let width = pairings(within.ends_after(ends - 2)) as u32;
            let mut add = |table: &[u32]| {
                ranks.extend(
                    table.iter().map(|&place| if place < width { offset + place } else { closed }),
                );
            };
            match (ends - 2 <= self.stretch_ends).then(|| self.built(within, ends - 2)).flatten() {
                Some(table) => add(table),
                None => add(&self.new_ranks(within, ends - 2)),
            }
        }
        ranks
    }
}

#[cfg(test)]
mod tests {
    use super::super::pairing::MAX_ENDS;
    use super::*;
    use crate::base::random::Random;

    fn changes(ends: usize) -> impl Iterator<Item = Change> {
        let pairs = (0..ends as u8 + 2).flat_map(|b| (0..b).map(move |a| (a, b)));
        pairs.flat_map(move |(a, b)| {
            let within = [Change::Join(a, b), Change::Extend(a, b), Change::Extend(b, a)];
            let within = within.into_iter().filter(move |_| usize::from(b) < ends);
            within.chain((ends < MAX_ENDS).then_some(Change::Begin(a, b)))
        })
    }

    #[test]
    fn tables_agree_with_changes_made_one_by_one() {
        let tables = Renumbering::new(usize::MAX);
        for ends in [2, 4, 6, 10] {
            for change in changes(ends) {
                let closed = pairings(change.ends_after(ends)) as u32;
                let ranks = 0..pairings(ends) as u32;
                let expected =
                    Vec::from_iter(ranks.map(|rank| change.apply(ends, rank).unwrap_or(closed)));
                assert_eq!(tables.built(change, ends), Some(&expected[..]), "{change:?} of {ends}");
            }
        }
    }

    #[test]
    fn stretches_agree_with_changes_made_one_by_one_up_to_full_width() {
        let mut random = Random::new(3, 0);
        for tables in [Renumbering::new(0), Renumbering::new(usize::MAX)] {
            for ends in (STRETCH_ENDS..=MAX_ENDS).step_by(2) {
                for change in changes(ends) {
                    for _ in 0..100 {
                        let rank = random.below(pairings(ends)) as u32;
                        let stretch = tables.stretch(change, ends, rank, pairings(ends));
                        assert!((stretch.from..stretch.to).contains(&rank));
                        assert_eq!(
                            stretch.renumber(rank),
                            change.apply(ends, rank),
                            "{change:?} of {ends}"
                        );
                    }
                }
            }
        }
    }
}
