//! Draws tours from signatures alone.
//!
//! Signatures count *covers*: one path or cycle, and any number of extra cycles. With the ways to
//! finish from each signature, a ticket leads to one cover. A cover with extra cycles is a blank.

use std::hint::black_box;

use num_bigint::BigUint;
use rayon::prelude::*;

use super::budget::Claim;
use super::layers::Sweep;
use super::limbs::{add_multiple, falls_within};
use super::signatures::Finder;
use super::step::Step;
use super::survey::Survey;
use super::trace::Tracer;
use crate::error::Result;
use crate::run::Job;
use crate::urn::{Found, Urn};

/// A layer is stored in blocks of this many signatures, which are built apart.
const BLOCK: usize = 1 << 12;
/// This many tickets go down the layers together, so that their cache misses overlap.
const ABREAST: usize = 64;

/// A choice, and the index in the next layer of the signature that it makes.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
struct Link {
    target: u32,
    choice: u16,
}

struct Block {
    /// For each signature, where its links end, and then the limbs of its ways to finish.
    nodes: Vec<u32>,
    links: Vec<Link>,
    _claim: Claim,
}

struct Layer {
    blocks: Vec<Block>,
    limbs: usize,
}

impl Layer {
    /// The finished board, from which there is one way to finish.
    fn last(sweep: Sweep) -> Result<Self> {
        let block = Block { nodes: vec![0, 1], links: Vec::new(), _claim: sweep.budget.claim(8)? };
        Ok(Self { blocks: vec![block], limbs: 1 })
    }

    fn before(&self, sweep: Sweep, step: &Step, from: &[u64], to: &[u64]) -> Result<Self> {
        let top_limbs = |block: &Block| {
            block.nodes.iter().skip(self.limbs).step_by(1 + self.limbs).copied().max()
        };
        let top_limb = self.blocks.par_iter().filter_map(top_limbs).max().unwrap_or(0);
        let weights: u32 = step.choices.iter().map(|choice| choice.weight).sum();
        let limbs =
            self.limbs + usize::from(top_limb.saturating_add(1).checked_mul(weights).is_none());
        let block = |signatures: &[u64]| {
            sweep.job.check()?;
            let (mut finder, mut links) =
                (Finder::new(step, to), Vec::with_capacity(4 * signatures.len()));
            let mut nodes = vec![0; signatures.len() * (1 + limbs)];
            for (&signature, node) in signatures.iter().zip(nodes.chunks_exact_mut(1 + limbs)) {
                for link @ (choice, _) in step.successors(signature) {
                    let Some(target) = finder.find(link) else { continue };
                    add_multiple(&mut node[1..], self.ways(target), step.choices[choice].weight);
                    links.push(Link { target: target as u32, choice: choice as u16 });
                }
                node[0] = links.len() as u32;
            }
            links.shrink_to_fit();
            let claim = sweep.budget.claim(size_of_val(&nodes[..]) + size_of_val(&links[..]))?;
            Ok(Block { nodes, links, _claim: claim })
        };
        Ok(Self { blocks: from.par_chunks(BLOCK).map(block).collect::<Result<_>>()?, limbs })
    }

    #[inline]
    fn ways(&self, index: usize) -> &[u32] {
        &self.blocks[index / BLOCK].nodes[index % BLOCK * (1 + self.limbs) + 1..][..self.limbs]
    }

    #[inline]
    fn links(&self, index: usize) -> &[Link] {
        let (block, node) = (&self.blocks[index / BLOCK], index % BLOCK * (1 + self.limbs));
        let start = node.checked_sub(1 + self.limbs).map_or(0, |previous| block.nodes[previous]);
        &block.links[start as usize..block.nodes[node] as usize]
    }
}

pub(crate) struct CoverUrn<'a> {
    survey: &'a Survey<'a>,
    layers: Vec<Layer>,
}

impl<'a> CoverUrn<'a> {
    /// For a survey that is not empty.
    pub fn new(survey: &'a Survey) -> Result<Self> {
        let sweep = survey.sweep();
        sweep.job.begin("counting covers");
        let mut layers = vec![Layer::last(sweep)?];
        for (step, [from, to]) in sweep.steps.iter().zip(survey.layers.array_windows()).rev() {
            let after = &layers[layers.len() - 1];
            layers.push(sweep.job.pool.install(|| after.before(sweep, step, from, to))?);
        }
        layers.reverse();
        Ok(Self { survey, layers })
    }

    /// Finds each ticket's choice at each step.
    fn walk(&self, tickets: &mut [u32], width: usize, choices: &mut [[u16; ABREAST]]) {
        let steps = &self.survey.plan.schedule.steps;
        let mut places = vec![0; tickets.len() / width];
        let mut offers: Vec<&[Link]> = Vec::with_capacity(places.len());
        for ((step, [layer, next]), choices) in
            steps.iter().zip(self.layers.array_windows()).zip(choices)
        {
            offers.clear();
            offers.extend(places.iter().map(|&place| layer.links(place)));
            // A loop without branches fetches what the next one needs, many misses at a time.
            let touch = |link: &Link| next.ways(link.target as usize)[0];
            let touched =
                offers.iter().map(|links| touch(&links[0]) ^ touch(&links[links.len() / 2]));
            black_box(touched.fold(0, |all, limb| all ^ limb));

            for (walker, (ticket, links)) in
                tickets.chunks_exact_mut(width).zip(&offers).enumerate()
            {
                let ticket = &mut ticket[..width.min(layer.limbs)];
                let is_drawn = |link: &&Link| {
                    let weight = step.choices[usize::from(link.choice)].weight;
                    falls_within(ticket, next.ways(link.target as usize), weight)
                };
                let drawn = links.iter().find(is_drawn).expect("the ways add up");
                (places[walker], choices[walker]) = (drawn.target as usize, drawn.choice);
            }
        }
    }
}

impl Urn for CoverUrn<'_> {
    fn tickets(&self) -> BigUint {
        BigUint::from_slice(self.layers[0].ways(0))
    }

    fn redeem(&self, job: &Job, tickets: &[u32], width: usize, found: &mut Found) -> Result<()> {
        let mut tracer = Tracer::new(&self.survey.plan);
        let mut choices = vec![[0; ABREAST]; self.layers.len() - 1];
        for (group, tickets) in tickets.chunks(ABREAST * width).enumerate() {
            job.check()?;
            self.walk(&mut tickets.to_vec(), width, &mut choices);
            for walker in 0..tickets.len() / width {
                if let Some(path) = tracer.trace(choices.iter().map(|step| step[walker].into())) {
                    found(group * ABREAST + walker, path);
                }
            }
        }
        Ok(())
    }
}
