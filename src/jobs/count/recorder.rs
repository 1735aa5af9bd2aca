//! Adds what the engines find to a [`Partial`], and shows it to whoever saves it.

use std::time::{Duration, Instant};

use num_bigint::BigInt;

use super::Saver;
use super::partial::{Partial, Remainder};
use crate::base::error::Result;
use crate::engines::frontier::{CountOptions, Event, FrontierCount};
use crate::run::{Job, Shard, ShardResult, Tile};

const SHORTEST_GAP_BETWEEN_SAVES: Duration = Duration::from_millis(10);

pub(super) struct Recorder<'a, 's> {
    pub partial: Partial,

    savers: &'a mut [Box<Saver<'s>>],
    last_save: Instant,
}

impl<'a, 's> Recorder<'a, 's> {
    pub fn new(mut partial: Partial, savers: &'a mut [Box<Saver<'s>>]) -> Self {
        partial.version = Partial::VERSION;
        Self { partial, savers, last_save: Instant::now() }
    }

    pub fn is_saved(&self) -> bool {
        !self.savers.is_empty()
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

    pub fn add(&mut self, class: usize, found: BigInt) {
        self.partial.sums[class].0 += found;
    }

    /// Notes what is left of the term that is being counted.
    pub fn leave(&mut self, remainder: Remainder) {
        self.partial.remainder = Some(remainder);
    }

    /// Notes that a term is finished, and what comes next.
    pub fn move_on(&mut self, next: Option<(usize, usize)>) {
        self.partial.next = next;
        self.partial.remainder = None;
    }

    /// Runs the frontier engine. `term_of` gives the class and the factor of each of its models.
    pub fn run<'f>(
        &mut self,
        job: &Job,
        count: FrontierCount,
        term_of: impl Fn(usize) -> (usize, &'f BigInt) + Sync,
    ) -> Result<()> {
        let options = CountOptions { is_saved: self.is_saved(), packing: None };
        // The cut is saved along with the first remainder, so a restart cannot add it twice.
        let mut cut = None;
        count.run(job, options, |event| {
            let (pending, is_urgent) = match event {
                Event::Cut { fingerprint, tile } => return cut = Some((fingerprint, tile)),
                Event::Left(pending) => (pending, true),
                Event::Counted { names, found, pending } => {
                    for (class, factor) in names.iter().map(|&name| term_of(name)) {
                        self.add(class, BigInt::from(found.clone()) * factor);
                    }
                    (pending, self.partial.together.is_none())
                }
            };
            if let Some((fingerprint, tile)) = cut.take() {
                self.add_cut(fingerprint, tile);
            }
            self.leave(Remainder::Frontier(pending.clone()));
            if is_urgent { self.save() } else { self.save_unless_just_saved() }
        })?;
        // A shard without tours has no other event.
        if let Some((fingerprint, tile)) = cut {
            self.add_cut(fingerprint, tile);
        }
        Ok(())
    }

    /// Mixes in the fingerprint of how one more part of the count was cut into shards.
    pub fn add_cut(&mut self, fingerprint: u64, tile: Tile) {
        // A count that was begun in format 1 lacks the tiles of its earlier terms, and so gets none.
        let has_all_tiles = self.partial.cut == 0 || !self.partial.tiles.is_empty();
        if self.partial.shard != Shard::WHOLE && has_all_tiles {
            self.partial.tiles.push(tile);
        }
        self.partial.cut = self.partial.cut.rotate_left(7) ^ fingerprint as u32;
    }
}
