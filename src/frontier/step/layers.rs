//! Finds the signatures that lie on some way from the empty board to a finished one.
//!
//! Signatures are few beside the states, so pruning them first removes most dead states unseen.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::choices::Step;
use super::signatures::{Finder, Signatures, chunk_len};
use crate::frontier::budget::Budget;
use crate::frontier::failure::Result;
use crate::frontier::intern::Interner;
use crate::run::Job;

/// The signatures before each step, and after the last.
pub(crate) type Layers = Vec<Arc<Signatures>>;

/// What a pass over the layers works with: the job, its memory and the steps. A pass runs inside
/// the job's thread pool.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub job: &'a Job<'a>,
    pub budget: &'a Arc<Budget>,
    pub steps: &'a [Arc<Step>],
}

impl Pass<'_> {
    pub fn live_layers(self) -> Result<Layers> {
        self.live_layers_with(|_, layer| Ok(layer))
    }

    /// Lets `thin` drop signatures from the layer after each number of steps, as soon as it is made.
    pub fn live_layers_with(
        self,
        thin: impl FnMut(usize, Signatures) -> Result<Signatures>,
    ) -> Result<Layers> {
        self.job.begin("preparing");
        self.live_layers_from(Arc::new(Signatures::concat(self.budget, &[[0]])?), thin)
    }

    pub fn live_layers_from(
        self,
        first: Arc<Signatures>,
        mut thin: impl FnMut(usize, Signatures) -> Result<Signatures>,
    ) -> Result<Layers> {
        let mut known = Interner::default();
        let mut layers = vec![first];
        for (layer, step) in self.steps.iter().enumerate() {
            layers.push(known.share(thin(layer + 1, self.expand(step, &layers[layer])?)?));
        }
        known = Interner::default();
        for (layer, step) in self.steps.iter().enumerate().rev() {
            layers[layer] =
                known.share(self.leading_to(step, &layers[layer], &layers[layer + 1])?);
        }
        Ok(layers)
    }

    /// What is left of `layers` when only some signatures are kept in one of them.
    pub fn restrict(
        self,
        mut layers: Layers,
        cut_layer: usize,
        keeps: impl Fn(u64) -> bool + Sync,
    ) -> Result<Layers> {
        let mut known = Interner::default();
        layers[cut_layer] = known.share(self.filter(&layers[cut_layer], keeps)?);
        for (layer, step) in self.steps.iter().enumerate().skip(cut_layer) {
            let reached =
                self.reached(step, &layers[layer], &layers[layer + 1], |s| step.successors(s))?;
            layers[layer + 1] = known.share(reached);
        }
        for (layer, step) in self.steps.iter().enumerate().take(cut_layer).rev() {
            layers[layer] =
                known.share(self.leading_to(step, &layers[layer], &layers[layer + 1])?);
        }
        Ok(layers)
    }

    pub fn filter(self, layer: &[u64], keeps: impl Fn(u64) -> bool + Sync) -> Result<Signatures> {
        let kept = self.map_chunks(layer, |chunk| {
            Vec::from_iter(chunk.iter().copied().filter(|&s| keeps(s)))
        })?;
        Signatures::concat(self.budget, &kept)
    }

    /// Applies `work` to the chunks of a layer in parallel.
    pub fn map_chunks<T: Send>(
        self,
        layer: &[u64],
        work: impl Fn(&[u64]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let _results = self.budget.claim(8 * layer.len())?;
        layer
            .par_chunks(chunk_len(layer.len()))
            .map(|chunk| Ok(self.job.check().map(|()| work(chunk))?))
            .collect()
    }

    /// The signatures of `layer` that have a successor in `next`. Works from the side with less to do.
    fn leading_to(self, step: &Step, layer: &[u64], next: &[u64]) -> Result<Signatures> {
        if 2 * next.len() < layer.len() {
            return self.reached(step, next, layer, |signature| step.predecessors(signature));
        }
        let live = self.map_chunks(layer, |chunk| {
            let mut finder = Finder::new(step, next);
            let leads_on = |&signature: &u64| {
                step.successors(signature).any(|link| finder.find(link).is_some())
            };
            chunk.iter().copied().filter(leads_on).collect::<Vec<_>>()
        })?;
        Signatures::concat(self.budget, &live)
    }

    /// The signatures of `others` that are neighbours of some in `layer`.
    fn reached<I: Iterator<Item = (usize, u64)>>(
        self,
        step: &Step,
        layer: &[u64],
        others: &[u64],
        neighbours: impl Fn(u64) -> I + Sync,
    ) -> Result<Signatures> {
        let _marks = self.budget.claim(others.len())?;
        let marks: Vec<AtomicBool> = others.iter().map(|_| false.into()).collect();
        self.map_chunks(layer, |chunk| {
            let mut finder = Finder::new(step, others);
            for &signature in chunk {
                for index in neighbours(signature).filter_map(|link| finder.find(link)) {
                    marks[index].store(true, Relaxed);
                }
            }
        })?;
        let marked = |(chunk, marks): (&[u64], &[AtomicBool])| -> Vec<u64> {
            chunk
                .iter()
                .zip(marks)
                .filter(|(_, mark)| mark.load(Relaxed))
                .map(|(&signature, _)| signature)
                .collect()
        };
        let len = chunk_len(others.len());
        let runs: Vec<_> = others.par_chunks(len).zip(marks.par_chunks(len)).map(marked).collect();
        Signatures::concat(self.budget, &runs)
    }

    /// All the successors of a layer. Each task merges, for one range of the result, the sorted
    /// runs that the choices make.
    pub fn expand(self, step: &Step, layer: &[u64]) -> Result<Signatures> {
        let starts =
            layer.iter().step_by(chunk_len(layer.len())).skip(1).map(|&s| step.carry_over(s));
        let mut bounds: Vec<u64> = [0].into_iter().chain(starts).chain([u64::MAX]).collect();
        bounds.dedup();
        let range_of_successors = |bounds: &[u64]| {
            self.job.check()?;
            let mut runs = Vec::new();
            for choice in &step.choices {
                let place = |bound| {
                    layer.partition_point(|&s| {
                        (step.carry_over(s) + choice.increment).saturating_sub(choice.decrement)
                            < bound
                    })
                };
                let sources = &layer[place(bounds[0])..place(bounds[1])];
                let fitting = sources.iter().filter(|&&s| step.own_degree(s) == choice.degree);
                let successors = fitting.map(|&s| choice.applied_to(step.carry_over(s)));
                runs.push(successors.filter(|&s| step.is_viable(s)).collect::<Vec<_>>());
            }
            while runs.len() > 1 {
                runs.sort_unstable_by_key(|run| std::cmp::Reverse(run.len()));
                let shortest = runs.split_off(runs.len() - 2);
                runs.push(union(&shortest[0], &shortest[1]));
            }
            let run = runs.pop().unwrap_or_default();
            Ok((self.budget.claim(8 * run.capacity())?, run))
        };
        let runs: Vec<_> = bounds.par_windows(2).map(range_of_successors).collect::<Result<_>>()?;
        Signatures::concat(self.budget, &runs.iter().map(|(_, run)| run).collect::<Vec<_>>())
    }
}

fn union(a: &[u64], b: &[u64]) -> Vec<u64> {
    let mut union = Vec::with_capacity(a.len() + b.len());
    let (mut i, mut j) = (0, 0);
    while let (Some(&x), Some(&y)) = (a.get(i), b.get(j)) {
        union.push(x.min(y));
        i += usize::from(x <= y);
        j += usize::from(y <= x);
    }
    union.extend(a[i..].iter().chain(&b[j..]));
    union
}
