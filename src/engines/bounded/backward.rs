//! The second pass: keeps the signatures from which the limit can be met, and merges those that have the
//! same futures. A way through what is left is a *cover*: one or more cycles through all the squares.

use super::attempt::Attempt;
use super::forward::{BucketedLayer, Reached};
use super::step::BoundedStep;
use super::store::{self, Buckets, Claimed, Index, PassResult};
use crate::base::cpu;

/// The covers within a limit, as a graph in layers.
pub(super) struct Covers {
    /// The nodes before each step. The first layer has one, and so has that after the last.
    pub layers: Vec<Nodes>,
    /// The cost of the cheapest.
    pub least: i32,
}

pub(super) struct Nodes {
    pub arcs: Claimed<CoverArc>,
    pub first_arcs: Claimed<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct CoverArc {
    pub to: u32,
    /// How much dearer it is than the node's cheapest way on.
    pub excess: i16,
    pub choice: u8,
}

#[derive(Clone, Copy)]
struct Survivor<const WORDS: usize> {
    signature: [u64; WORDS],
    to_go: i16,
    /// How many arcs it has until it is merged.
    degree: u8,
    node: u32,
}

type FoundCovers<const WORDS: usize> = (Claimed<Survivor<WORDS>>, Claimed<CoverArc>);

impl Attempt<'_> {
    /// `None` if there is no cover.
    pub fn backward<const WORDS: usize>(
        &self,
        steps: &[BoundedStep<WORDS>],
        mut layers: Vec<BucketedLayer<WORDS>>,
    ) -> PassResult<Option<Covers>> {
        let end = Survivor { signature: [0; WORDS], to_go: 0, degree: 0, node: 0 };
        let mut survivors = vec![Claimed::of(self.job, vec![end])?];
        let mut merged = Vec::new();
        while let Some(layer) = layers.pop() {
            let step = &steps[layers.len()];
            let targets = Buckets::new(self.job, survivors, layer.bits, |target| {
                step.family(target.signature)
            })?;
            let mut found =
                layer.in_runs(|buckets| self.find_arcs(step, &layer, &targets, buckets))?;
            drop((layer, targets));
            merged.push(self.merge(&mut found)?);
            survivors = found.into_iter().map(|found| found.0).collect();
            self.after_step(1, steps.len() - 1 - layers.len());
        }
        merged.reverse();
        let start = survivors.iter().flat_map(|part| &part.items).next();
        Ok(start.map(|start| Covers { layers: merged, least: start.to_go.into() }))
    }

    fn find_arcs<const WORDS: usize>(
        &self,
        step: &BoundedStep<WORDS>,
        layer: &BucketedLayer<WORDS>,
        targets: &Buckets<Survivor<WORDS>>,
        buckets: std::ops::Range<usize>,
    ) -> PassResult<FoundCovers<WORDS>> {
        let mut survivors = Claimed::new(self.job);
        let mut arcs = Claimed::<CoverArc>::new(self.job);
        let mut index = Index::default();
        let mut rows = Vec::new();
        for bucket in buckets {
            let targets = Vec::from_iter(targets.bucket(bucket).flatten());
            if targets.is_empty() {
                continue;
            }
            self.job.check()?;
            index.clear_for(targets.len());
            // Most signatures have no survivor in their family, which this table tells at once.
            let mut families = [false; 4096];
            for (number, target) in (0..).zip(&targets) {
                *index.cell(store::hash(&target.signature), |_| false) = number;
                families[step.family(target.signature) as usize % families.len()] = true;
            }
            cpu::tuned!(find_cover_arcs, {
                for &Reached { signature, costs } in layer.bucket(bucket).flatten() {
                    if !families[step.family(signature) as usize % families.len()] {
                        continue;
                    }
                    let first = arcs.items.len();
                    step.successors(
                        signature,
                        &mut rows,
                        #[inline(always)]
                        |choice, effect| {
                            let is_it =
                                |target: usize| targets[target].signature == effect.signature;
                            let Some(target) = targets
                                .get(*index.cell(store::hash(&effect.signature), is_it) as usize)
                            else {
                                return;
                            };
                            let to_go = effect.costs[0] + i32::from(target.to_go);
                            if i32::from(costs[0]) + to_go <= self.limit {
                                arcs.items.push(CoverArc {
                                    to: target.node,
                                    excess: to_go as i16,
                                    choice,
                                });
                            }
                        },
                    );
                    let own = &mut arcs.items[first..];
                    if let Some(to_go) = own.iter().map(|arc| arc.excess).min() {
                        own.iter_mut().for_each(|arc| arc.excess -= to_go);
                        survivors.items.push(Survivor {
                            signature,
                            to_go,
                            degree: own.len() as u8,
                            node: 0,
                        });
                    }
                }
            });
            survivors.settle().and(arcs.settle())?;
        }
        Ok((survivors.finished()?, arcs.finished()?))
    }

    /// Gives each survivor its node.
    fn merge<const WORDS: usize>(&self, found: &mut [FoundCovers<WORDS>]) -> PassResult<Nodes> {
        let mut nodes =
            Nodes { arcs: Claimed::new(self.job), first_arcs: Claimed::of(self.job, vec![0])? };
        let count: usize = found.iter().map(|found| found.0.items.len()).sum();
        let _for_the_index =
            self.job.memory.claim(4 * count * size_of::<u32>()).ok_or(store::Stop::Full)?;
        let mut index = Index::default();
        index.clear_for(count);
        for (survivors, arcs) in found {
            self.job.check()?;
            let mut arcs = &arcs.items[..];
            for survivor in &mut survivors.items {
                let own = arcs.split_off(..usize::from(survivor.degree)).unwrap_or_default();
                let word = |arc: &CoverArc| {
                    u64::from(arc.to) << 32 | (arc.excess as u64) << 8 | u64::from(arc.choice)
                };
                let cell = index.cell(
                    own.iter().fold(0, |hash, arc| store::hash(&[hash ^ word(arc)])),
                    |node| nodes.arcs_of(node) == own,
                );
                if *cell == Index::VACANT {
                    *cell = nodes.len() as u32;
                    nodes.arcs.items.extend_from_slice(own);
                    nodes.first_arcs.items.push(
                        u32::try_from(nodes.arcs.items.len()).map_err(|_| store::Stop::Full)?,
                    );
                }
                survivor.node = *cell;
            }
            nodes.arcs.settle().and(nodes.first_arcs.settle())?;
        }
        Ok(Nodes { arcs: nodes.arcs.finished()?, first_arcs: nodes.first_arcs.finished()? })
    }
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.first_arcs.items.len() - 1
    }

    pub fn arcs_of(&self, node: usize) -> &[CoverArc] {
        &self.arcs.items[store::group(&self.first_arcs.items, node)]
    }
}
