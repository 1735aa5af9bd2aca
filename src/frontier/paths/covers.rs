//! Finds tours by rank from the signatures alone, without any pairings.
//!
//! A way through the signatures gives every square its two moves, but may close cycles on the way.
//! The result is a *cover*: one path or cycle, and any number of extra cycles. With the number of
//! ways to finish from each signature, a rank leads to one cover. A cover with extra cycles is
//! rejected.

use std::hint::black_box;

use num_bigint::BigUint;
use rayon::prelude::*;

use super::limbs::{add_multiple, falls_within};
use super::signature_graph::SignatureGraph;
use super::trace::Tracer;
use crate::frontier::budget::Claim;
use crate::frontier::failure::Result;
use crate::frontier::step::choices::Step;
use crate::frontier::step::layers::Pass;
use crate::frontier::step::signatures::Finder;
use crate::run::Job;
use crate::unranker::{Found, Unranker};

/// A layer is stored in blocks of this many signatures, which are built apart.
const BLOCK: usize = 1 << 12;
/// This many ranks go down the layers together, so that their cache misses overlap.
const ABREAST: usize = 64;

/// A choice, and the index in the next layer of the signature that it makes.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
struct Transition {
    target: u32,
    choice: u16,
}

struct CoverBlock {
    /// For each signature, where its transitions end, and then the limbs of its ways to finish.
    nodes: Vec<u32>,
    transitions: Vec<Transition>,
    _claim: Claim,
}

struct CoverLayer {
    blocks: Vec<CoverBlock>,
    limbs: usize,
}

impl CoverLayer {
    /// The finished board, from which there is one way to finish.
    fn last(pass: Pass) -> Result<Self> {
        let block = CoverBlock {
            nodes: vec![0, 1],
            transitions: Vec::new(),
            _claim: pass.budget.claim(8)?,
        };
        Ok(Self { blocks: vec![block], limbs: 1 })
    }

    fn before(&self, pass: Pass, step: &Step, from: &[u64], to: &[u64]) -> Result<Self> {
        let top_limbs = |block: &CoverBlock| {
            block.nodes.iter().skip(self.limbs).step_by(1 + self.limbs).copied().max()
        };
        let top_limb = self.blocks.par_iter().filter_map(top_limbs).max().unwrap_or(0);
        let limbs = self.limbs
            + usize::from(top_limb.saturating_add(1).checked_mul(step.weight()).is_none());
        let block = |signatures: &[u64]| {
            pass.job.check()?;
            let (mut finder, mut transitions) =
                (Finder::new(step, to), Vec::with_capacity(4 * signatures.len()));
            let mut nodes = vec![0; signatures.len() * (1 + limbs)];
            for (&signature, node) in signatures.iter().zip(nodes.chunks_exact_mut(1 + limbs)) {
                for transition @ (choice, _) in step.successors(signature) {
                    let Some(target) = finder.find(transition) else { continue };
                    add_multiple(&mut node[1..], self.ways(target), step.choices[choice].weight);
                    transitions.push(Transition { target: target as u32, choice: choice as u16 });
                }
                node[0] = transitions.len() as u32;
            }
            transitions.shrink_to_fit();
            let claim =
                pass.budget.claim(size_of_val(&nodes[..]) + size_of_val(&transitions[..]))?;
            Ok(CoverBlock { nodes, transitions, _claim: claim })
        };
        Ok(Self { blocks: from.par_chunks(BLOCK).map(block).collect::<Result<_>>()?, limbs })
    }

    #[inline]
    fn ways(&self, index: usize) -> &[u32] {
        &self.blocks[index / BLOCK].nodes[index % BLOCK * (1 + self.limbs) + 1..][..self.limbs]
    }

    #[inline]
    fn transitions(&self, index: usize) -> &[Transition] {
        let (block, node) = (&self.blocks[index / BLOCK], index % BLOCK * (1 + self.limbs));
        let start = node.checked_sub(1 + self.limbs).map_or(0, |previous| block.nodes[previous]);
        &block.transitions[start as usize..block.nodes[node] as usize]
    }
}

pub(crate) struct CoverUnranker<'a> {
    graph: &'a SignatureGraph<'a>,
    layers: Vec<CoverLayer>,
}

impl<'a> CoverUnranker<'a> {
    /// For a graph that is not empty.
    pub fn new(graph: &'a SignatureGraph) -> Result<Self> {
        let pass = graph.pass();
        pass.job.begin("preparing to sample");
        let mut layers = vec![CoverLayer::last(pass)?];
        for (step, [from, to]) in pass.steps.iter().zip(graph.layers.array_windows()).rev() {
            let after = &layers[layers.len() - 1];
            layers.push(pass.job.pool.install(|| after.before(pass, step, from, to))?);
        }
        layers.reverse();
        Ok(Self { graph, layers })
    }

    /// Finds each rank's choice at each step.
    fn walk(&self, ranks: &mut [u32], width: usize, choices: &mut [[u16; ABREAST]]) {
        let steps = &self.graph.plan.schedule.steps;
        let mut places = vec![0; ranks.len() / width];
        let mut offers: Vec<&[Transition]> = Vec::with_capacity(places.len());
        for ((step, [layer, next]), choices) in
            steps.iter().zip(self.layers.array_windows()).zip(choices)
        {
            offers.clear();
            offers.extend(places.iter().map(|&place| layer.transitions(place)));
            // A loop without branches fetches what the next one needs, many misses at a time.
            let touch = |transition: &Transition| next.ways(transition.target as usize)[0];
            let touched = offers.iter().map(|transitions| {
                touch(&transitions[0]) ^ touch(&transitions[transitions.len() / 2])
            });
            black_box(touched.fold(0, |all, limb| all ^ limb));

            for (walker, (rank, transitions)) in
                ranks.chunks_exact_mut(width).zip(&offers).enumerate()
            {
                let rank = &mut rank[..width.min(layer.limbs)];
                let is_drawn = |transition: &&Transition| {
                    let weight = step.choices[usize::from(transition.choice)].weight;
                    falls_within(rank, next.ways(transition.target as usize), weight)
                };
                let drawn = transitions.iter().find(is_drawn).expect("the ways add up");
                (places[walker], choices[walker]) = (drawn.target as usize, drawn.choice);
            }
        }
    }
}

impl Unranker for CoverUnranker<'_> {
    fn candidates(&self) -> BigUint {
        BigUint::from_slice(self.layers[0].ways(0))
    }

    fn unrank(
        &self,
        job: &Job,
        ranks: &[u32],
        width: usize,
        found: &mut Found,
    ) -> crate::error::Result<()> {
        let mut tracer = Tracer::new(&self.graph.plan);
        let mut choices = vec![[0; ABREAST]; self.layers.len() - 1];
        for (group, ranks) in ranks.chunks(ABREAST * width).enumerate() {
            job.check()?;
            self.walk(&mut ranks.to_vec(), width, &mut choices);
            for walker in 0..ranks.len() / width {
                if let Some(path) = tracer.trace(choices.iter().map(|step| step[walker].into())) {
                    found(group * ABREAST + walker, path);
                }
            }
        }
        Ok(())
    }
}
