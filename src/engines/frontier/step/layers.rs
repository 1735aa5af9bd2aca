//! Finds the signatures that lie on some way from the empty board to a finished one.
//!
//! Signatures are few beside the states, so pruning them first removes most dead states unseen.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::choices::{Choice, Step};
use super::finder::Finder;
use super::partners::Partnering;
use crate::base::cpu;
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::intern::Interner;
use crate::engines::frontier::store::signatures::{Layer, Signatures, chunk_len};
use crate::run::Job;

/// The signatures before each step, and after the last.
pub(crate) type Layers = Vec<Arc<Layer>>;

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
        self.live_layers_from(self.empty_board()?, thin)
    }

    /// All the signatures that can be reached, whether they lead on or not.
    pub fn reached_layers(self) -> Result<Layers> {
        self.job.begin("preparing");
        Ok(self.expand_all(self.empty_board()?, |_, layer| Ok(layer))?.0)
    }

    fn empty_board(self) -> Result<Arc<Signatures>> {
        Signatures::concat(self.budget, &[[0]]).map(Arc::new)
    }

    pub fn live_layers_from(
        self,
        first: Arc<Signatures>,
        thin: impl FnMut(usize, Signatures) -> Result<Signatures>,
    ) -> Result<Layers> {
        let (mut layers, last) = self.expand_all(first, thin)?;
        self.prune_before(&mut layers, self.steps.len(), last).map(|()| layers)
    }

    /// Also gives the last layer, opened.
    fn expand_all(
        self,
        first: Arc<Signatures>,
        mut thin: impl FnMut(usize, Signatures) -> Result<Signatures>,
    ) -> Result<(Layers, Arc<Signatures>)> {
        let mut known = Interner::default();
        let mut latest = first;
        let mut layers = vec![known.share(Layer::new(self.budget, &latest)?)];
        for (layer, step) in self.steps.iter().enumerate() {
            let made = thin(layer + 1, self.expand(step, &latest)?)?;
            latest = Arc::new(match step.partnering {
                Some(partnering) => self.with_partners(partnering, &made)?,
                None => made,
            });
            layers.push(known.share(Layer::new(self.budget, &latest)?));
        }
        Ok((layers, latest))
    }

    /// Set if the steps are half a sweep.
    pub fn partnering(self) -> Option<Partnering> {
        self.steps.last()?.partnering
    }

    fn with_partners(self, partnering: Partnering, layer: &[u64]) -> Result<Signatures> {
        let (couples, _claim) = partnering.couples(self.budget, layer)?;
        let _kept = self.budget.claim(8 * couples.len())?;
        let own = |couples: &[[u32; 2]]| {
            Vec::from_iter(couples.iter().map(|couple| layer[couple[0] as usize]))
        };
        let runs: Vec<_> = couples.par_chunks(chunk_len(couples.len())).map(own).collect();
        Signatures::concat(self.budget, &runs)
    }

    /// What is left of `layers` when only some signatures are kept in one of them.
    pub fn restrict(
        self,
        mut layers: Layers,
        cut_layer: usize,
        keeps: impl Fn(u64) -> bool + Sync,
    ) -> Result<Layers> {
        let kept = Arc::new(self.filter(&layers[cut_layer].open(self.budget)?, keeps)?);
        if kept.len() == layers[cut_layer].len() {
            return Ok(layers);
        }
        layers[cut_layer] = Arc::new(Layer::new(self.budget, &kept)?);
        self.prune_after(&mut layers, cut_layer, Arc::clone(&kept))?;
        self.prune_before(&mut layers, cut_layer, kept).map(|()| layers)
    }

    /// Drops from layers that were found for other steps what these steps have no use for. The first
    /// layer stays whole.
    pub fn narrow(self, layers: &mut [Arc<Layer>]) -> Result<()> {
        let last = self.prune_after(layers, 0, layers[0].open(self.budget)?)?;
        let rest = Self { steps: &self.steps[1..], ..self };
        rest.prune_before(&mut layers[1..], rest.steps.len(), last)
    }

    /// Drops from the layers after `first` the signatures that do not follow from those that it `has`,
    /// and returns those of the last layer.
    fn prune_after(
        self,
        layers: &mut [Arc<Layer>],
        first: usize,
        mut has: Arc<Signatures>,
    ) -> Result<Arc<Signatures>> {
        let mut known = Interner::default();
        for (layer, step) in self.steps.iter().enumerate().skip(first) {
            let next = layers[layer + 1].open(self.budget)?;
            has = Arc::new(self.reached(step, &has, &next, |s| step.successors(s))?);
            layers[layer + 1] = known.share(Layer::new(self.budget, &has)?);
        }
        Ok(has)
    }

    /// Drops from the layers before `last` the signatures that do not lead to those that it `has`.
    fn prune_before(
        self,
        layers: &mut [Arc<Layer>],
        last: usize,
        mut has: Arc<Signatures>,
    ) -> Result<()> {
        let mut known = Interner::default();
        for (layer, step) in self.steps.iter().enumerate().take(last).rev() {
            has = Arc::new(self.leading_to(step, &layers[layer].open(self.budget)?, &has)?);
            layers[layer] = known.share(Layer::new(self.budget, &has)?);
        }
        Ok(())
    }

    /// Shows `visit` the index of each step, and the signatures before and after it.
    pub fn for_each_step(
        self,
        layers: &[Arc<Layer>],
        mut visit: impl FnMut(usize, &[u64], &[u64]) -> Result<()>,
    ) -> Result<()> {
        let mut from = layers[0].open(self.budget)?;
        for (step, next) in layers[1..].iter().enumerate() {
            let to = next.open(self.budget)?;
            visit(step, &from, &to)?;
            from = to;
        }
        Ok(())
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
            .with_max_len(1)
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
            let mut live = Vec::with_capacity(chunk.len());
            cpu::tuned!(find_live, {
                for &signature in chunk {
                    for link in step.successors(signature) {
                        if finder.find(link).is_some() {
                            live.push(signature);
                            break;
                        }
                    }
                }
            });
            live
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
            cpu::tuned!(mark_reached, {
                for &signature in chunk {
                    for link in neighbours(signature) {
                        if let Some(index) = finder.find(link) {
                            marks[index].store(true, Relaxed);
                        }
                    }
                }
            });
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
        // The successors of a sample show where the result is dense. One more choice for each, viable or
        // not, shows where there is much to sift.
        let sample = layer.iter().step_by(chunk_len(layer.len())).skip(1);
        let starts = sample.zip(step.choices.iter().cycle()).flat_map(|(&signature, choice)| {
            let sifted = choice.applied_to(step.carry_over(signature));
            step.successors(signature).map(|link| link.1).chain([sifted])
        });
        let mut bounds: Vec<u64> = starts.chain([0, u64::MAX]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        let range_of_successors = |bounds: &[u64]| {
            self.job.check()?;
            let mut runs = Vec::new();
            for (choice, &hindrance) in step.choices.iter().zip(&step.hindrances) {
                // On a fold, a choice may have a whole layer to sift.
                let sources =
                    layer[step.sources(choice, layer, bounds[0]..bounds[1])].chunks(1 << 15);
                let made = sources.map(|sources| {
                    cpu::tuned!(make_successors, successors_by(step, choice, hindrance, sources))
                });
                runs.extend(made.reduce(|mut run, more| {
                    run.extend(more);
                    run
                }));
            }
            while runs.len() > 1 {
                runs.sort_unstable_by_key(|run| std::cmp::Reverse(run.len()));
                let shortest = runs.split_off(runs.len() - 2);
                runs.push(union(&shortest[0], &shortest[1]));
            }
            let mut run = runs.pop().unwrap_or_default();
            run.shrink_to_fit();
            Ok((self.budget.claim(8 * run.capacity())?, run))
        };
        let runs: Vec<_> = bounds
            .par_windows(2)
            .with_max_len(1)
            .map(range_of_successors)
            .collect::<Result<_>>()?;
        Signatures::concat(self.budget, &runs.iter().map(|(_, run)| run).collect::<Vec<_>>())
    }
}

/// The viable signatures that one choice makes.
#[inline(always)]
fn successors_by(step: &Step, choice: &Choice, hindrance: u64, sources: &[u64]) -> Vec<u64> {
    let mut made = those_where(
        sources,
        #[inline(always)]
        |source| source & hindrance == choice.degree,
    );
    step.carry_all_over(&mut made);
    made.iter_mut().for_each(|signature| *signature = choice.applied_to(*signature));
    those_where(
        &made,
        #[inline(always)]
        |signature| step.is_viable(signature),
    )
}

/// A branch for each signature would often be mispredicted. So they are first marked, 64 at a time, in a
/// loop that vectorises.
#[inline(always)]
fn those_where(signatures: &[u64], holds: impl Fn(u64) -> bool) -> Vec<u64> {
    let mut kept = Vec::with_capacity(signatures.len());
    for group in signatures.chunks(64) {
        let mut marks = 0;
        for (place, &signature) in group.iter().enumerate() {
            marks |= u64::from(holds(signature)) << place;
        }
        while marks != 0 {
            kept.push(group[marks.trailing_zeros() as usize]);
            marks &= marks - 1;
        }
    }
    kept
}

fn union(a: &[u64], b: &[u64]) -> Vec<u64> {
    let mut union = vec![0; a.len() + b.len()];
    let mut i = 0;
    let mut j = 0;
    let mut len = 0;
    while let (Some(&x), Some(&y)) = (a.get(i), b.get(j)) {
        union[len] = x.min(y);
        (len, i, j) = (len + 1, i + usize::from(x <= y), j + usize::from(y <= x));
    }
    union.truncate(len);
    union.extend(a[i..].iter().chain(&b[j..]));
    union
}
