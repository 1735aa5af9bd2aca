//! Cuts the making of a layer into tasks, each of which builds one block.
//!
//! The buckets of one layer can differ in size by a factor of 100,000. So a run of signatures is halved
//! until it reads little of the old layer. Otherwise one task could keep the other threads waiting, or
//! need more than all the memory.

use std::ops::Range;

use rayon::prelude::*;

use super::choices::Step;
use crate::frontier::store::states::States;

/// One block of the new layer.
pub(super) struct Task {
    pub block: usize,
    pub buckets: Range<usize>,
    /// The blocks of the old layer that it reads.
    pub sources: Vec<usize>,
    /// About how much of them it reads, which says roughly how long it takes.
    pub bytes: usize,
}

/// Tasks of `len` signatures each, or fewer where a choice would on average read over `most_bytes`.
pub(super) fn cut(
    step: &Step,
    from: &[u64],
    to: &[u64],
    old: &States,
    len: usize,
    most_bytes: usize,
) -> Vec<Task> {
    let task = |buckets: Range<usize>| {
        let made = to[buckets.start]..to[buckets.end - 1] + 1;
        let (mut sources, mut bytes) = (Vec::new(), 0);
        for choice in &step.choices {
            for (source, share) in old.spans.overlaps(step.sources(choice, from, made.clone())) {
                sources.push(source);
                bytes += (share * old.shelves[source].bytes as f64) as usize;
            }
        }
        sources.sort_unstable();
        sources.dedup();
        Task { block: 0, buckets, sources, bytes }
    };
    let tasks_from = |start: usize| {
        let (mut uncut, mut tasks) = (vec![task(start..to.len().min(start + len))], Vec::new());
        while let Some(whole) = uncut.pop() {
            let Range { start, end } = whole.buckets;
            if whole.bytes > most_bytes * step.choices.len() && end - start > 1 {
                uncut.extend([start.midpoint(end)..end, start..start.midpoint(end)].map(task));
            } else {
                tasks.push(whole);
            }
        }
        tasks
    };
    let mut tasks: Vec<_> =
        (0..to.len()).into_par_iter().step_by(len).flat_map_iter(tasks_from).collect();
    tasks.iter_mut().enumerate().for_each(|(block, task)| task.block = block);
    tasks
}
