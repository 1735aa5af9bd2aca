//! Adds what the engines find to a [`Partial`], and shows it to whoever saves it.

use std::time::{Duration, Instant};

use num_bigint::BigInt;

use super::partial::{Partial, Remainder, Sum};
use super::{Engine, Saver};
use crate::run::{Shard, Tile};

const SHORTEST_GAP_BETWEEN_SAVES: Duration = Duration::from_millis(10);

pub(super) struct Recorder<'a, 's> {
    pub partial: Partial,
    /// The format that it needs between terms. A remainder may need a later one.
    version: u32,
    savers: &'a mut [&'s mut Saver<'s>],
    last_save: Instant,
}

impl<'a, 's> Recorder<'a, 's> {
    pub fn new(partial: Partial, savers: &'a mut [&'s mut Saver<'s>]) -> Self {
        Self { version: partial.version, partial, savers, last_save: Instant::now() }
    }

    pub fn is_saved(&self) -> bool {
        !self.savers.is_empty()
    }

    /// Whether the frontier engine may count all the classes together, which leaves nothing to save
    /// or to share out on the way.
    pub fn may_count_all_at_once(&self) -> bool {
        let Partial { engine, shard, .. } = self.partial;
        (engine, shard) == (Engine::Frontier, Shard::WHOLE)
            && !self.is_saved()
            && !self.partial.is_begun()
    }

    pub fn save(&mut self) {
        self.savers.iter_mut().for_each(|save| save(&self.partial));
        self.last_save = Instant::now();
    }

    /// For an engine that finds thousands of small subtotals a second.
    pub fn save_unless_just_saved(&mut self) {
        if self.last_save.elapsed() >= SHORTEST_GAP_BETWEEN_SAVES {
            self.save();
        }
    }

    /// Adds to the sum that is being counted, and notes what is left of it.
    pub fn add(&mut self, found: BigInt, remainder: Remainder) {
        self.partial.sums.last_mut().expect("a sum is being counted").0 += found;
        if matches!(&remainder, Remainder::Frontier(pending) if pending.centre_is_last) {
            self.partial.version = self.version.max(2);
        }
        self.partial.remainder = Some(remainder);
    }

    /// Adds the last of a term, and notes which class and term come next.
    pub fn finish_term(&mut self, found: BigInt, next: (usize, usize)) {
        self.partial.sums.last_mut().expect("a sum is being counted").0 += found;
        (self.partial.next, self.partial.remainder) = (Some(next), None);
        self.partial.version = self.version;
    }

    /// Takes the finished sums of all the classes.
    pub fn finish_all(&mut self, sums: Vec<BigInt>) {
        (self.partial.sums, self.partial.next) = (sums.into_iter().map(Sum).collect(), None);
    }

    /// Mixes in the fingerprint of how one more part of the count was cut into shards.
    pub fn add_cut(&mut self, fingerprint: u64, tile: Tile) {
        // A count that the first release began lacks the tiles of its earlier terms, and so gets none.
        let has_all_tiles = self.partial.cut == 0 || !self.partial.tiles.is_empty();
        if self.partial.shard != Shard::WHOLE && has_all_tiles {
            self.partial.tiles.push(tile);
        }
        self.partial.cut = self.partial.cut.rotate_left(7) ^ fingerprint as u32;
    }
}
