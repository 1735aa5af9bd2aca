//! Finds tours by rank from the signatures alone, without any pairings.
//!
//! A way through the signatures gives every square its two moves, but may close cycles on the way.
//! The result is a *cover*: one path or cycle, and any number of extra cycles. With the number of
//! ways to finish from each signature, a rank leads to one cover. A cover is rejected as soon as it
//! closes an extra cycle.

use std::sync::Arc;

use num_bigint::BigUint;

use super::cover_layer::{CoverLayer, Finishes};
use super::signature_graph::SignatureGraph;
use super::trace::Tracer;
use crate::base::cpu;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::plan::FrontierPlan;
use crate::engines::frontier::step::choices::{Link, Step};
use crate::run::Job;
use crate::run::memory;
use crate::run::unranker::{Found, Unranker};

/// Up to this many ranks go down the layers together, so that their cache misses overlap.
const ABREAST: usize = 256;

/// Making a layer of so many signatures frees memory that the allocator would not use again.
const LARGE_LAYER: usize = 1 << 19;
const LAYERS_PER_RETURN: usize = 4;

pub(crate) struct CoverUnranker<'a> {
    plan: &'a FrontierPlan,
    layers: Vec<CoverLayer>,
    covers: BigUint,
    /// For each choice of each step, the two vertices whose paths it joins.
    joined: Vec<Vec<[u32; 2]>>,
}

/// Ranks on their way through the layers. Each has a *lane* in these arrays.
struct Walkers {
    /// The lanes that are not rejected, each with the place of its signature's offers.
    alive: Vec<(usize, usize)>,
    /// For each lane, the words of its rank.
    ranks: Vec<u64>,
    /// For each vertex that ends a path, and then for each lane, the other end of that path.
    mates: Vec<u32>,
    /// For each step, and then for each lane.
    choices: Vec<u16>,
    lanes: usize,
}

impl<'a> CoverUnranker<'a> {
    pub fn new(graph: &'a SignatureGraph) -> Result<Self> {
        let pass = graph.pass();
        let mut layers = Vec::new();
        let covers = pass.job.pool.install(|| -> Result<_> {
            let mut signatures = graph.layers_or_more()?;
            pass.job.begin("preparing to sample");
            let last = signatures.pop().expect("there is a layer after the last step");
            let mut finishes = Finishes::last(pass, &last.open(pass.budget)?)?;
            for (step, from) in pass.steps.iter().zip(signatures).rev() {
                let layer;
                (finishes, layer) = finishes.before(pass, step, from.open(pass.budget)?)?;
                layers.push(layer);
                if from.len() >= LARGE_LAYER && layers.len().is_multiple_of(LAYERS_PER_RETURN) {
                    drop(from);
                    memory::return_freed();
                }
            }
            Ok(finishes.total())
        })?;
        layers.reverse();
        Ok(Self { plan: &graph.plan, layers, covers, joined: joined_by_choices(&graph.plan) })
    }

    /// Takes the walkers one step on. Their ranks have so many `words` of their `width` left.
    #[inline(always)]
    fn advance(&self, step: usize, walkers: &mut Walkers, words: usize, width: usize) {
        let Walkers { alive, ranks, mates, choices, lanes } = walkers;
        let layer = &self.layers[step];
        let next_layer = self.layers.get(step + 1).unwrap_or(layer);
        let choices = &mut choices[step * *lanes..][..*lanes];
        let joined = &self.joined[step][..];
        let may_be_finished = self.plan.schedule.steps[step].without_ends.is_some();
        let mut kept = 0;
        for index in 0..alive.len() {
            let (lane, place) = alive[index];
            let (choice, next) = layer.draw(place, &mut ranks[lane * width..][..words]);
            next_layer.prefetch(next);
            choices[lane] = choice as u16;
            let [a, b] = joined[choice];
            let own = |vertex: u32| vertex as usize * *lanes + lane;
            let [beyond_a, beyond_b] = [mates[own(a)], mates[own(b)]];
            (mates[own(beyond_a)], mates[own(beyond_b)]) = (beyond_b, beyond_a);
            alive[kept] = (lane, next);
            kept += usize::from((beyond_a != b) | (a == b) | may_be_finished);
        }
        alive.truncate(kept);
    }
}

/// A choice of one move joins the square that is taken to its neighbour. One of none joins a spare vertex
/// to itself. The two ends of a tour are vertices of their own.
fn joined_by_choices(plan: &FrontierPlan) -> Vec<Vec<[u32; 2]>> {
    let graph = &plan.model.graph;
    let beyond = graph.len() as u32;
    let of_step = |(&vertex, step): (&u32, &Arc<Step>)| {
        let joined = |link| match link {
            Some(Link::Neighbour(index)) => graph.neighbours(vertex)[index as usize],
            Some(Link::FirstEnd) => beyond,
            Some(Link::LastEnd) => beyond + 1,
            None => vertex,
        };
        let of_links =
            |links: [_; 2]| if links == [None; 2] { [beyond + 2; 2] } else { links.map(joined) };
        step.choices.iter().map(|choice| of_links(choice.links)).collect()
    };
    plan.order().iter().zip(&plan.schedule.steps).map(of_step).collect()
}

impl Walkers {
    /// For ranks of so many 32-bit `limbs` each.
    fn new(ranks: &[u32], limbs: usize, steps: usize) -> Self {
        let lanes = ranks.len() / limbs;
        let word =
            |limbs: &[u32]| limbs.iter().rfold(0, |word, &limb| word << 32 | u64::from(limb));
        let mut mates = Vec::with_capacity((steps + 3) * lanes);
        (0..steps as u32 + 3).for_each(|vertex| mates.resize(mates.len() + lanes, vertex));
        Self {
            alive: (0..lanes).map(|lane| (lane, 0)).collect(),
            ranks: ranks.chunks(limbs).flat_map(|rank| rank.chunks(2).map(word)).collect(),
            mates,
            choices: vec![0; steps * lanes],
            lanes,
        }
    }
}

impl Unranker for CoverUnranker<'_> {
    fn candidates(&self) -> BigUint {
        self.covers.clone()
    }

    fn unrank(
        &self,
        job: &Job,
        ranks: &[u32],
        limbs: usize,
        found: &mut Found,
    ) -> crate::base::error::Result<()> {
        let mut tracer = Tracer::new(self.plan);
        let width = limbs.div_ceil(2);
        for (group, ranks) in ranks.chunks(ABREAST * limbs).enumerate() {
            job.check()?;
            let mut walkers = Walkers::new(ranks, limbs, self.layers.len());
            for (step, layer) in self.layers.iter().enumerate() {
                // Ranks get shorter along the way. Up to the chessboard, they fit a word from the start.
                match layer.words {
                    1 => cpu::tuned!(walk_covers, self.advance(step, &mut walkers, 1, width)),
                    words => self.advance(step, &mut walkers, words, width),
                }
            }
            for &(lane, _) in &walkers.alive {
                let choices = walkers.choices[lane..].iter().step_by(walkers.lanes);
                if let Some(path) = tracer.trace(choices.map(|&choice| choice.into())) {
                    found(group * ABREAST + lane, path);
                }
            }
        }
        Ok(())
    }
}
