//! Tables that turn a change of pairing into one lookup. Each is built once it has earned its cost.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::pairing::{Change, pairings};

/// With more ends a table would be larger than the processor's cache.
pub(super) const MAX_TABLED_ENDS: usize = 14;
const PLACES: usize = MAX_TABLED_ENDS + 2;

#[derive(Default)]
struct Entry {
    demand: AtomicUsize,
    table: OnceLock<Option<Box<[u32]>>>,
}

pub(super) struct Renumbering {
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
        let (kind, a, b) = match change {
            Change::Keep => return None,
            Change::Begin(a, b) => (0, a, b),
            Change::Extend(from, to) => (1, from, to),
            Change::Join(a, b) => (2, a, b),
        };
        let entry = self
            .entries
            .get(((ends / 2 * 3 + kind) * PLACES + usize::from(a)) * PLACES + usize::from(b))?;
        if let Some(table) = entry.table.get() {
            return table.as_deref();
        }
        // Only the thread that tips the balance builds the table. The others carry on without it.
        let (size, earlier) = (pairings(ends), entry.demand.fetch_add(states, Relaxed));
        if !(earlier..earlier + states).contains(&(size / 4)) {
            return None;
        }
        let build = || {
            self.bytes_left.try_update(Relaxed, Relaxed, |left| left.checked_sub(4 * size)).ok()?;
            Some((0..size as u32).map(|rank| change.apply(ends, rank).unwrap_or(dead)).collect())
        };
        entry.table.get_or_init(build).as_deref()
    }
}
