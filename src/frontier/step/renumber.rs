//! Tables that layer a change of pairing into one lookup. Each is built once it is needed
//! often enough.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::pairing::{Change, pairings, swap_table};

/// With more ends a table would be larger than the processor's cache.
pub(crate) const MAX_TABLED_ENDS: usize = 14;
const PLACES: usize = MAX_TABLED_ENDS + 2;

#[derive(Default)]
struct Entry {
    demand: AtomicUsize,
    table: OnceLock<Option<Box<[u32]>>>,
}

pub(crate) struct Renumbering {
    entries: Vec<Entry>,
    bytes_left: AtomicUsize,
}

impl Renumbering {
    pub fn new(bytes: usize) -> Self {
        let entries = (MAX_TABLED_ENDS / 2 + 1) * 3 * PLACES * PLACES;
        Self { entries: (0..entries).map(|_| Entry::default()).collect(), bytes_left: bytes.into() }
    }

    /// The table for a change that is about to be made to `states` pairings of `ends` ends.
    /// Where a cycle closes, it gives `dead`.
    #[inline]
    pub fn table(&self, change: Change, ends: usize, states: usize, dead: u32) -> Option<&[u32]> {
        let entry = self.entry(change, ends)?;
        if let Some(table) = entry.table.get() {
            return table.as_deref();
        }
        // An entry of a table costs about a twelfth of a change made without one, so the table is
        // built once that many states have asked. Only the thread that reaches that number builds it.
        let (size, earlier) = (pairings(ends), entry.demand.fetch_add(states, Relaxed));
        if !(earlier..earlier + states).contains(&(size / 12)) {
            return None;
        }
        self.built(change, ends, dead)
    }

    #[inline]
    fn entry(&self, change: Change, ends: usize) -> Option<&Entry> {
        let (kind, a, b) = match change {
            Change::Keep => return None,
            Change::Begin(a, b) => (0, a, b),
            Change::Extend(from, to) => (1, from, to),
            Change::Join(a, b) => (2, a, b),
        };
        self.entries
            .get(((ends / 2 * 3 + kind) * PLACES + usize::from(a)) * PLACES + usize::from(b))
    }

    fn built(&self, change: Change, ends: usize, dead: u32) -> Option<&[u32]> {
        let build = || {
            let ranks = 0..pairings(ends) as u32;
            self.bytes_left
                .try_update(Relaxed, Relaxed, |left| left.checked_sub(4 * ranks.len()))
                .ok()?;
            let rank_by_rank =
                || ranks.map(|rank| change.apply(ends, rank).unwrap_or(dead)).collect();
            Some(match change {
                Change::Extend(lower, upper) if lower + 1 == upper => {
                    swap_table(ends, lower.into()).into()
                }
                _ => self.composed(change, ends, dead).unwrap_or_else(rank_by_rank),
            })
        };
        self.entry(change, ends)?.table.get_or_init(build).as_deref()
    }

    /// A change is some swaps of neighbouring ends, and a begin or join at ends 0 and 1. Chaining
    /// the few tables for those is several times quicker than working out each rank.
    fn composed(&self, change: Change, ends: usize, dead: u32) -> Option<Box<[u32]>> {
        let swaps = |from: u8, to: u8, ends: usize| {
            let lower_ends = (from..to).chain((to..from).rev());
            lower_ends.map(move |lower| (Change::Extend(lower, lower + 1), ends))
        };
        let parts: Vec<_> = match change {
            Change::Extend(from, to) => swaps(from, to, ends).collect(),
            Change::Join(a, b) => swaps(a, 0, ends)
                .chain(swaps(b, 1, ends))
                .chain([(Change::Join(0, 1), ends)])
                .collect(),
            Change::Begin(a, b) => [(Change::Begin(0, 1), ends)]
                .into_iter()
                .chain(swaps(1, b, ends + 2))
                .chain(swaps(0, a, ends + 2))
                .collect(),
            Change::Keep => Vec::new(),
        };
        let (&(first, first_ends), rest) =
            parts.split_first().filter(|_| parts != [(change, ends)])?;
        let mut ranks: Box<[u32]> = self.built(first, first_ends, dead)?.into();
        for &(part, ends) in rest {
            let table = self.built(part, ends, dead)?;
            ranks.iter_mut().for_each(|rank| *rank = table[*rank as usize]);
        }
        Some(ranks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_agree_with_changes_made_one_by_one() {
        let tables = Renumbering::new(usize::MAX);
        for ends in [2, 4, 10] {
            for (a, b) in (0..ends as u8 + 2).flat_map(|b| (0..b).map(move |a| (a, b))) {
                let within = [Change::Join(a, b), Change::Extend(a, b), Change::Extend(b, a)];
                let within = within.into_iter().filter(|_| usize::from(b) < ends);
                for change in within.chain([Change::Begin(a, b)]) {
                    let expected: Vec<_> = (0..pairings(ends) as u32)
                        .map(|rank| change.apply(ends, rank).unwrap_or(u32::MAX))
                        .collect();
                    assert_eq!(
                        tables.built(change, ends, u32::MAX),
                        Some(&expected[..]),
                        "{change:?} of {ends}"
                    );
                }
            }
        }
    }
}
