//! Finds tours by rank from the signatures alone, without any pairings.
//!
//! A way through the signatures gives every square its two moves, but may close cycles on the way.
//! The result is a *cover*: one path or cycle, and any number of extra cycles. With the number of
//! ways to finish from each signature, a rank leads to one cover. A cover with extra cycles is
//! rejected.

use std::hint::select_unpredictable;

use num_bigint::BigUint;
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::limbs::{add_multiple, falls_within, word};
use super::signature_graph::SignatureGraph;
use super::trace::Tracer;
use crate::frontier::failure::Result;
use crate::frontier::step::choices::Step;
use crate::frontier::step::finder::Finder;
use crate::frontier::step::layers::Pass;
use crate::memory::Claim;
use crate::run::Job;
use crate::unranker::{Found, Unranker};
use crate::{cpu, huge_pages};

/// A layer is built in blocks of this many signatures.
const BLOCK: usize = 1 << 12;
/// This many ranks go down the layers together, so that their cache misses overlap.
const ABREAST: usize = 64;

/// A choice, and the two halves of the index in the next layer of the signature that it makes.
type Transition = [u16; 3];

#[inline(always)]
fn target_of([_, low, high]: Transition) -> usize {
    usize::from(high) << 16 | usize::from(low)
}

struct CoverLayer {
    /// For each signature, where its transitions start, and then the limbs of its ways to finish.
    /// One more node says where the last one's end.
    nodes: Vec<u32>,
    transitions: Vec<Transition>,
    limbs: usize,
    _claims: [Claim; 2],
}

impl CoverLayer {
    /// The finished board, from which there is one way to finish.
    fn last(pass: Pass) -> Result<Self> {
        let claims = [pass.budget.claim(16)?, pass.budget.claim(0)?];
        Ok(Self { nodes: vec![0, 1, 0, 0], transitions: Vec::new(), limbs: 1, _claims: claims })
    }

    fn before(&self, pass: Pass, step: &Step, from: &[u64], to: &[u64]) -> Result<Self> {
        let top_limbs =
            |nodes: &[u32]| nodes.iter().skip(self.limbs).step_by(1 + self.limbs).copied().max();
        let top_limb = self
            .nodes
            .par_chunks(BLOCK * (1 + self.limbs))
            .filter_map(top_limbs)
            .max()
            .unwrap_or(0);
        let limbs = self.limbs
            + usize::from(top_limb.saturating_add(1).checked_mul(step.weight()).is_none());
        let words = from.len() * (1 + limbs);
        let for_nodes = pass.budget.claim(4 * words + 4)?;
        let mut nodes = huge_pages::zeroed(words + 1 + limbs);
        let block = |(signatures, nodes): (&[u64], &mut [u32])| {
            pass.job.check()?;
            let mut finder = Finder::new(step, to);
            let mut transitions = Vec::with_capacity(4 * signatures.len());
            cpu::tuned!(count_covers, {
                for (&signature, node) in signatures.iter().zip(nodes.chunks_exact_mut(1 + limbs)) {
                    node[0] = transitions.len() as u32;
                    for transition @ (choice, _) in step.successors(signature) {
                        let Some(target) = finder.find(transition) else { continue };
                        add_multiple(
                            &mut node[1..],
                            self.ways(target),
                            step.choices[choice].weight,
                        );
                        transitions.push([choice as u16, target as u16, (target >> 16) as u16]);
                    }
                }
            });
            transitions.shrink_to_fit();
            Ok((pass.budget.claim(size_of_val(&transitions[..]))?, transitions))
        };
        let blocks =
            from.par_chunks(BLOCK).zip(nodes.par_chunks_mut(BLOCK * (1 + limbs))).map(block);
        let blocks: Vec<_> = blocks.collect::<Result<_>>()?;

        let len: usize = blocks.iter().map(|(_, own)| own.len()).sum();
        nodes[words] = u32::try_from(len).map_err(|_| pass.budget.exceeded())?;
        let for_transitions = pass.budget.claim(len * size_of::<Transition>())?;
        let mut transitions = huge_pages::zeroed(len);
        let mut rest = &mut transitions[..];
        let places = Vec::from_iter(blocks.into_iter().filter_map(|(_, own)| {
            Some((len - rest.len(), rest.split_off_mut(..own.len())?, own))
        }));
        nodes[..words].par_chunks_mut(BLOCK * (1 + limbs)).zip(places).for_each(
            |(nodes, (first, place, own))| {
                nodes.iter_mut().step_by(1 + limbs).for_each(|start| *start += first as u32);
                place.copy_from_slice(&own);
            },
        );
        Ok(Self { nodes, transitions, limbs, _claims: [for_nodes, for_transitions] })
    }

    #[inline(always)]
    fn ways(&self, index: usize) -> &[u32] {
        &self.nodes[index * (1 + self.limbs) + 1..][..self.limbs]
    }

    #[inline(always)]
    fn transitions(&self, index: usize) -> &[Transition] {
        let start = |index: usize| self.nodes[index * (1 + self.limbs)] as usize;
        &self.transitions[start(index)..start(index + 1)]
    }

    /// Takes each walker one step on, into this layer, whose counts have one or two limbs and so fit
    /// a word. Each loop over the walkers starts to fetch what the next one needs.
    #[inline(always)]
    fn enter<'a, const NODE: usize>(
        &'a self,
        step: &Step,
        walkers: &mut [CoverWalker<'a>],
        choices: &mut [u16],
    ) {
        let nodes = self.nodes.as_chunks::<NODE>().0;
        let nth = |offers: &[Transition], index: usize| offers[index.min(offers.len() - 1)];
        // Going over a fixed number, with the last repeated, spares a branch.
        for walker in &*walkers {
            (0..3).for_each(|index| prefetch_index(nodes, target_of(nth(walker.offers, index))));
        }
        let is_weighted = step.choices.iter().any(|choice| choice.weight > 1);
        for (CoverWalker { rank, offers }, choice) in walkers.iter_mut().zip(choices) {
            let ways = |transition| word(&nodes[target_of(transition)][1..]);
            let weight =
                |transition: Transition| u64::from(step.choices[usize::from(transition[0])].weight);
            let mut taken = 0;
            for index in (0..2).filter(|_| !is_weighted) {
                let ways = ways(nth(offers, index));
                let is_past = (taken == index) & (*rank >= ways);
                (*rank, taken) =
                    (*rank - select_unpredictable(is_past, ways, 0), taken + usize::from(is_past));
            }
            if is_weighted || *rank >= ways(offers[taken]) {
                while let Some(rest) = rank.checked_sub(weight(offers[taken]) * ways(offers[taken]))
                {
                    (*rank, taken) = (rest, taken + 1);
                }
                if weight(offers[taken]) > 1 {
                    *rank %= ways(offers[taken]);
                }
            }
            let target = target_of(offers[taken]);
            *choice = offers[taken][0];
            *offers = &self.transitions[nodes[target][0] as usize..nodes[target + 1][0] as usize];
            prefetch_index(*offers, 0);
        }
    }
}

#[derive(Clone, Copy)]
struct CoverWalker<'a> {
    rank: u64,
    /// The transitions from its signature.
    offers: &'a [Transition],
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
        pass.job.pool.install(|| -> Result<()> {
            let mut to = graph.layers[pass.steps.len()].open(pass.budget)?;
            for (step, from) in pass.steps.iter().zip(&graph.layers).rev() {
                let from = from.open(pass.budget)?;
                layers.push(layers[layers.len() - 1].before(pass, step, &from, &to)?);
                to = from;
            }
            Ok(())
        })?;
        layers.reverse();
        Ok(Self { graph, layers })
    }

    /// Finds each rank's choice at each step.
    #[inline(always)]
    fn walk(&self, ranks: &mut [u32], width: usize, choices: &mut [[u16; ABREAST]]) {
        let mut walkers = vec![
            CoverWalker { rank: 0, offers: self.layers[0].transitions(0) };
            ranks.len() / width
        ];
        let mut steps = self
            .graph
            .plan
            .schedule
            .steps
            .iter()
            .zip(self.layers.array_windows())
            .zip(choices)
            .peekable();
        // Ranks get shorter along the way. Up to the chessboard, they fit a word from the start.
        while let Some(((step, [layer, next]), choices)) =
            steps.next_if(|((_, [layer, _]), _)| layer.limbs > 2)
        {
            let targets = walkers.iter().flat_map(|walker| walker.offers.iter().take(3));
            targets.for_each(|&transition| {
                prefetch_index(next.ways(target_of(transition)), next.limbs - 1)
            });
            for ((walker, rank), choice) in
                walkers.iter_mut().zip(ranks.chunks_exact_mut(width)).zip(choices)
            {
                let is_drawn = |&transition: &Transition| {
                    let weight = step.choices[usize::from(transition[0])].weight;
                    falls_within(
                        &mut rank[..width.min(layer.limbs)],
                        next.ways(target_of(transition)),
                        weight,
                    )
                };
                let drawn = walker.offers.iter().copied().find(is_drawn).expect("the ways add up");
                (walker.offers, *choice) = (next.transitions(target_of(drawn)), drawn[0]);
                prefetch_index(walker.offers, 0);
            }
        }
        walkers
            .iter_mut()
            .zip(ranks.chunks_exact(width))
            .for_each(|(walker, rank)| walker.rank = word(rank));
        for ((step, [_, next]), choices) in steps {
            match next.limbs {
                1 => next.enter::<2>(step, &mut walkers, choices),
                _ => next.enter::<3>(step, &mut walkers, choices),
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
            cpu::tuned!(walk_covers, self.walk(&mut ranks.to_vec(), width, &mut choices));
            for walker in 0..ranks.len() / width {
                if let Some(path) = tracer.trace(choices.iter().map(|step| step[walker].into())) {
                    found(group * ABREAST + walker, path);
                }
            }
        }
        Ok(())
    }
}
