//! Draws tours from signatures alone.
//!
//! Signatures count *covers*: one path or cycle, and any number of extra cycles. With the ways to
//! finish from each signature, a ticket leads to one cover. A cover with extra cycles is a blank.

use num_bigint::BigUint;
use rayon::prelude::*;

use super::budget::Claim;
use super::layers::Sweep;
use super::limbs::{add_multiple, falls_within};
use super::signatures::{Finder, chunk_len};
use super::step::Step;
use super::survey::Survey;
use super::trace::Tracer;
use crate::error::Result;
use crate::run::Job;
use crate::urn::{Found, Urn};

/// For each signature of a layer, the number of ways to finish.
struct Ways {
    limbs: Vec<u32>,
    width: usize,
    _claim: Claim,
}

impl Ways {
    #[inline]
    fn of(&self, index: usize) -> &[u32] {
        &self.limbs[index * self.width..][..self.width]
    }

    fn before(sweep: Sweep, step: &Step, from: &[u64], to: &[u64], after: &Self) -> Result<Self> {
        let top_limb = after.limbs.par_chunks(after.width).map(|ways| ways[after.width - 1]).max();
        let weights: u32 = step.choices.iter().map(|choice| choice.weight).sum();
        let may_carry = top_limb.unwrap_or(0).saturating_add(1).checked_mul(weights).is_none();
        let width = after.width + usize::from(may_carry);
        let claim = sweep.budget.claim(4 * width * from.len())?;
        let mut limbs = vec![0; width * from.len()];
        let len = chunk_len(from.len());
        from.par_chunks(len).zip(limbs.par_chunks_mut(len * width)).try_for_each(
            |(chunk, sums)| {
                let mut finder = Finder::new(step, to);
                for (&signature, sum) in chunk.iter().zip(sums.chunks_exact_mut(width)) {
                    for link @ (choice, _) in step.successors(signature) {
                        if let Some(index) = finder.find(link) {
                            add_multiple(sum, after.of(index), step.choices[choice].weight);
                        }
                    }
                }
                sweep.job.check()
            },
        )?;
        Ok(Self { limbs, width, _claim: claim })
    }
}

pub(crate) struct CoverUrn<'a> {
    survey: &'a Survey<'a>,
    ways: Vec<Ways>,
}

impl<'a> CoverUrn<'a> {
    /// For a survey that is not empty.
    pub fn new(survey: &'a Survey) -> Result<Self> {
        let sweep = survey.sweep();
        sweep.job.begin("counting covers");
        let mut ways = vec![Ways { limbs: vec![1], width: 1, _claim: sweep.budget.claim(4)? }];
        for (step, [from, to]) in sweep.steps.iter().zip(survey.layers.array_windows()).rev() {
            let after = &ways[ways.len() - 1];
            ways.push(sweep.job.pool.install(|| Ways::before(sweep, step, from, to, after))?);
        }
        ways.reverse();
        Ok(Self { survey, ways })
    }
}

impl Urn for CoverUrn<'_> {
    fn tickets(&self) -> BigUint {
        BigUint::from_slice(self.ways[0].of(0))
    }

    /// All the tickets go down the layers abreast, so that their cache misses overlap.
    fn redeem(&self, job: &Job, tickets: &[u32], width: usize, found: &mut Found) -> Result<()> {
        let (steps, walkers) = (&self.survey.plan.schedule.steps, tickets.len() / width);
        let (mut tickets, mut signatures) = (tickets.to_vec(), vec![0; walkers]);
        let mut choices = vec![0_u16; walkers * steps.len()];
        let (mut candidates, mut candidate_choices, mut run_ends) =
            (Vec::new(), Vec::new(), Vec::new());
        for (turn, step) in steps.iter().enumerate() {
            job.check()?;
            candidates.clear();
            candidate_choices.clear();
            run_ends.clear();
            for &signature in &signatures {
                for (choice, next) in step.successors(signature) {
                    candidates.push(next);
                    candidate_choices.push(choice);
                }
                run_ends.push(candidates.len());
            }
            let (layer, ways) = (&self.survey.layers[turn + 1], &self.ways[turn + 1]);
            let places = search_abreast(layer, &candidates);

            let mut run_start = 0;
            for (walker, ticket) in tickets.chunks_exact_mut(width).enumerate() {
                let is_drawn = |&candidate: &usize| {
                    let (place, weight) =
                        (places[candidate], step.choices[candidate_choices[candidate]].weight);
                    layer[place] == candidates[candidate]
                        && falls_within(ticket, ways.of(place), weight)
                };
                let drawn = (run_start..run_ends[walker]).find(is_drawn).expect("the ways add up");
                signatures[walker] = candidates[drawn];
                choices[walker * steps.len() + turn] = candidate_choices[drawn] as u16;
                run_start = run_ends[walker];
            }
        }
        let mut tracer = Tracer::new(&self.survey.plan);
        for (walker, choices) in choices.chunks_exact(steps.len()).enumerate() {
            if let Some(path) = tracer.trace(choices.iter().map(|&choice| choice.into())) {
                found(walker, path);
            }
        }
        Ok(())
    }
}

/// For each wanted signature, the place in `layer` where it would be. The binary searches take
/// each halving together and have no branches.
fn search_abreast(layer: &[u64], wanted: &[u64]) -> Vec<usize> {
    let (mut places, mut span) = (vec![0; wanted.len()], layer.len());
    while span > 1 {
        let half = span / 2;
        for (place, &wanted) in places.iter_mut().zip(wanted) {
            *place += std::hint::select_unpredictable(layer[*place + half] <= wanted, half, 0);
        }
        span -= half;
    }
    places
}
