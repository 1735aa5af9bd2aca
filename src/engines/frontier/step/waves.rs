//! Decides in what order the blocks of a new layer are built, and which blocks are in memory meanwhile.
//!
//! A step changes only a few digits of a signature. New blocks that agree in the other digits read
//! the same old blocks, so they are built together, in one *wave*. An old block is freed after its last
//! use, and the two layers together take little more memory than one. With scratch files, each old
//! block is also read about once.

use std::sync::Arc;

use rayon::prelude::*;

use super::choices::Step;
use super::tasks::Task;
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::store::scratch::Scratch;
use crate::engines::frontier::store::states::{Shelf, States};

pub(super) struct Waves {
    /// The next is last.
    tasks: Vec<Task>,
    /// For each old block, how many of the tasks read it.
    readers: Vec<usize>,
}

impl Waves {
    pub fn new(mut tasks: Vec<Task>, step: &Step, to: &[u64], old: &States) -> Self {
        let changed = step
            .choices
            .iter()
            .fold(0, |digits, choice| digits | choice.increment | choice.decrement);
        tasks.sort_by_key(|task| std::cmp::Reverse(to[task.buckets.start] & !(3 * changed)));
        let mut readers = vec![0; old.shelves.len()];
        tasks.iter().flat_map(|task| &task.sources).for_each(|&source| readers[source] += 1);
        Self { tasks, readers }
    }

    /// At least one task, and then more while they read no more than `most_bytes` together.
    pub fn next(&mut self, old: &States, most_bytes: usize) -> Option<Vec<Task>> {
        let mut wave = Vec::new();
        let mut is_read = vec![false; old.shelves.len()];
        let mut bytes = 0;
        while let Some(task) = self.tasks.last() {
            let fresh = task
                .sources
                .iter()
                .filter(|&&source| !std::mem::replace(&mut is_read[source], true));
            bytes += fresh.map(|&source| old.shelves[source].bytes).sum::<usize>();
            if bytes > most_bytes && !wave.is_empty() {
                break;
            }
            wave.extend(self.tasks.pop());
        }
        Some(wave).filter(|wave| !wave.is_empty())
    }

    pub fn put_back(&mut self, task: Task) {
        self.tasks.push(task);
    }

    /// Moves the old blocks that a finished task was the last to read to those that are `spent`.
    pub fn finish(&mut self, task: &Task, old: &mut States, spent: &mut Vec<Shelf>) {
        for &source in &task.sources {
            self.readers[source] -= 1;
            if self.readers[source] == 0 {
                spent.push(std::mem::take(&mut old.shelves[source]));
            }
        }
    }
}

/// Loads the old blocks that a wave reads, and moves others to scratch files until there is room for
/// `spare` bytes more.
pub(super) fn make_ready(
    wave: &[Task],
    old: &mut States,
    new: &mut States,
    spare: usize,
    budget: &Arc<Budget>,
    scratch: &Scratch,
) -> Result<()> {
    let mut is_read = vec![false; old.shelves.len()];
    wave.iter().flat_map(|task| &task.sources).for_each(|&source| is_read[source] = true);
    let mut read = Vec::new();
    let mut idle = Vec::new();
    for (shelf, is_read) in old.shelves.iter_mut().zip(is_read) {
        if is_read { read.push(shelf) } else { idle.push(shelf) }
    }
    let missing: usize =
        read.iter().filter(|shelf| shelf.held.is_none()).map(|shelf| shelf.bytes).sum();
    let mut wanted = missing.saturating_add(spare).saturating_sub(budget.room());

    // Blocks that are in a file already cost nothing to drop. An old block is written only as a last
    // resort, since it will be freed within this step.
    let (stored, unstored): (Vec<_>, Vec<_>) =
        idle.into_iter().rev().partition(|shelf| shelf.is_stored());
    let candidates = stored.into_iter().chain(new.shelves.iter_mut().rev()).chain(unstored);
    let is_wanted = |shelf: &&mut Shelf| {
        let lacking = wanted;
        wanted = wanted.saturating_sub(shelf.bytes);
        lacking > 0
    };
    let evicted =
        Vec::from_iter(candidates.filter(|shelf| shelf.held.is_some()).take_while(is_wanted));
    evicted.into_par_iter().try_for_each(|shelf| shelf.evict(scratch))?;
    read.into_par_iter().try_for_each(|shelf| shelf.load(budget))
}
