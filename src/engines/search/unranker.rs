//! Finds the tour of a given rank in list order, by counting the subtrees on the way down.

use std::slice::from_ref;

use num_bigint::BigUint;

use super::{SearchPlan, SubtreeCounts, TourRange};
use crate::base::error::Result;
use crate::run::Job;
use crate::run::unranker::{Found, Unranker};

/// More subtrees than this would take memory and save no time.
const MOST_SUBTREES: f64 = 16_384.0;

/// Its candidates are the tours of a listing plan's tree.
pub(crate) struct SearchUnranker<'a> {
    plan: &'a SearchPlan,
    subtree_counts: Box<dyn SubtreeCounts + 'a>,
    steps: usize,
    /// Each subtree that has tours, after the number of tours before it.
    subtrees: Vec<(u128, Vec<u32>)>,
    total: u128,
}

impl<'a> SearchUnranker<'a> {
    pub fn new(job: &Job, plan: &'a SearchPlan, steps: usize) -> Result<Self> {
        job.begin("preparing to sample");
        let subtree_counts = plan.subtree_counts(job, 1.0);
        let split = plan.estimate.split_into(MOST_SUBTREES);
        let mut subtrees = Vec::new();
        let mut total = 0;
        job.in_order(
            plan.search().prefixes(job, TourRange::whole(), split, None),
            || {
                let mut count = subtree_counts.worker(job);
                move |prefix: Vec<u32>, outbox| {
                    outbox.send((count(from_ref(&prefix))?.tours, prefix), 0)
                }
            },
            |(tours, prefix)| {
                if tours > 0 {
                    subtrees.push((total, prefix));
                    total += tours;
                }
                std::ops::ControlFlow::Continue(())
            },
        )?;
        Ok(Self { plan, subtree_counts, steps, subtrees, total })
    }
}

impl Unranker for SearchUnranker<'_> {
    fn candidates(&self) -> BigUint {
        self.total.into()
    }

    fn unrank(&self, job: &Job, ranks: &[u32], width: usize, found: &mut Found) -> Result<()> {
        let mut count = self.subtree_counts.worker(job);
        for (index, rank) in ranks.chunks_exact(width).enumerate() {
            job.check()?;
            let rank = rank.iter().rev().fold(0, |rank, &limb| rank << 32 | u128::from(limb));
            let (before, prefix) =
                &self.subtrees[self.subtrees.partition_point(|entry| entry.0 <= rank) - 1];
            let mut rank = rank - before;
            let mut path = prefix.clone();
            while path.len() < self.steps {
                let mut moves = self.plan.search().moves(&path).into_iter().peekable();
                while let Some(vertex) = moves.next() {
                    path.push(vertex);
                    let below = if moves.peek().is_some() {
                        count(from_ref(&path))?.tours
                    } else {
                        u128::MAX
                    };
                    if rank < below {
                        break;
                    }
                    rank -= below;
                    path.pop();
                }
            }
            found(index, &mut path);
        }
        Ok(())
    }
}
