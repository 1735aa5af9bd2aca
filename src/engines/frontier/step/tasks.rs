//! Cuts the making of a layer into tasks, each of which builds one block.
//!
//! The buckets of one layer can differ in size by a factor of 100,000. So a run of signatures is halved
//! until it reads little of the old layer. Otherwise one task could keep the other threads waiting, or
//! need more than all the memory.

use std::ops::Range;

use rayon::prelude::*;

use super::choices::Step;
use crate::engines::frontier::store::states::States;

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
        let mut sources = Vec::new();
        let mut bytes = 0;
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
        let mut uncut = vec![task(start..to.len().min(start + len))];
        let mut tasks = Vec::new();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::frontier::step::advance::Stepper;
    use crate::engines::frontier::step::layers::Pass;
    use crate::engines::frontier::store::states::Packing;
    use crate::engines::frontier::{BucketTuning, FrontierPlan, Model, OrderTuning};
    use crate::model::problem::Problem;
    use crate::run::Job;
    use crate::{Query, Run};

    #[test]
    fn tasks_cover_each_layer_and_only_a_single_bucket_may_read_too_much() {
        const MOST_BYTES: usize = 1 << 14;
        let run = Run::new();
        let query = Query::new("6x7".parse().unwrap());
        let job = &Job::new(&run).unwrap();
        let model = Model::of(&Problem::new(&query).unwrap());
        let plan = FrontierPlan::new(job, model, &OrderTuning::COUNTING).unwrap();
        let pass =
            Pass { job, budget: &plan.budget(&job.memory, 0.0), steps: &plan.schedule.steps };
        let stepper = Stepper::new(pass, BucketTuning::COUNTING).unwrap();
        let mut states = States::initial(pass.budget, Packing::Bits).unwrap();
        let mut most_tasks = 0;
        let check_step = |index: usize, from: &[u64], to: &[u64]| {
            let step = &pass.steps[index];
            let mut end = 0;
            let tasks = cut(step, from, to, &states, to.len(), MOST_BYTES);
            for task in &tasks {
                assert_eq!(std::mem::replace(&mut end, task.buckets.end), task.buckets.start);
                assert!(task.bytes <= MOST_BYTES * step.choices.len() || task.buckets.len() == 1);
                let links =
                    to[task.buckets.clone()].iter().flat_map(|&made| step.predecessors(made));
                for bucket in links.filter_map(|link| from.binary_search(&link.1).ok()) {
                    assert!(task.sources.contains(&states.spans.find(bucket).0));
                }
            }
            assert_eq!(end, to.len());
            most_tasks = most_tasks.max(tasks.len());
            stepper.advance(step, from, to, states.clone()).map(|next| states = next)
        };
        job.pool.install(|| pass.for_each_step(&pass.live_layers()?, check_step)).unwrap();
        assert!(most_tasks > 8, "{most_tasks}");
    }
}
