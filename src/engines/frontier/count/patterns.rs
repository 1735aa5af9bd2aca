//! Cuts half a sweep into shards before any signature is found, so that a shard finds little more than its own.
//!
//! A signature's *pattern* is its degrees at a few squares of the separator and at their images. A shard
//! is a range of patterns. Degrees only grow, so it can drop a signature as soon as that can no longer grow into one.

use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::choices::{Step, UNITS};
use crate::engines::frontier::step::layers::Pass;
use crate::engines::frontier::step::pairing::{MAX_ENDS, pairings};
use crate::run::memory::Claim;

/// With so many digits there are 59,049 patterns, which are enough for thousands of shards.
pub(super) const MOST_DIGITS: usize = 10;
/// A sieve then lets through at most one in so many of the signatures that it could drop.
const BITS_PER_PATTERN: usize = 32;

/// Every way to give these digits a degree, with 0 in the others.
pub(super) fn all(digits: &[u8]) -> Vec<u64> {
    digits.iter().fold(vec![0], |patterns, digit| {
        let with_each_degree =
            |pattern| [0, 1, 2].map(|degree: u64| pattern | degree << (2 * digit));
        patterns.into_iter().flat_map(with_each_degree).collect()
    })
}

/// Numbers in rough proportion to the states of each pattern, whose squares leave `others` of the
/// `separator`. They decide how shards are cut, so all the arithmetic rounds exactly.
pub(super) fn weights(patterns: &[u64], separator: usize, others: usize) -> Vec<u32> {
    let choose =
        |n: usize, k: usize| (0..k).map(|i| (n - i) as f64 / (i + 1) as f64).product::<f64>();
    let states = |&pattern: &u64| {
        let [ones, twos] = [pattern, pattern >> 1].map(|bits| (bits & UNITS).count_ones() as usize);
        // The two halves share the moves of the separator about evenly, so the mean degree is 1.
        let Some(lacking) = separator.checked_sub(ones + 2 * twos) else { return 0.0 };
        let completions = (0..=lacking / 2).map(|more_twos| (lacking - 2 * more_twos, more_twos));
        let states = |(more_ones, more_twos)| {
            let ranks = pairings(MAX_ENDS.min(ones + more_ones)) as f64;
            // A large bucket has a smaller share of its ranks. The power 7/8 is empirical.
            let bucket = ranks / ranks.sqrt().sqrt().sqrt();
            choose(others, more_ones) * choose(others - more_ones, more_twos) * bucket
        };
        completions.filter(|(ones, twos)| ones + twos <= others).map(states).sum()
    };
    let states = Vec::from_iter(patterns.iter().map(states));
    let most = states.iter().copied().fold(1.0, f64::max);
    states.iter().map(|states| (states / most * f64::from(u32::MAX)).ceil() as u32).collect()
}

/// Keeps the signatures of one layer that can still grow into a wanted pattern, and a few others.
pub(super) struct Sieve {
    /// The digits of the pattern in this layer.
    mask: u64,
    /// A power of two of bits, in which the hash of each pattern is set.
    marks: Vec<u64>,
    _claim: Claim,
}

impl Sieve {
    /// For the layer after each step, unless that step leaves the patterns as they were.
    pub fn for_each_step(pass: Pass, digits: &[u8], wanted: Vec<u64>) -> Result<Vec<Option<Self>>> {
        let mut mask: u64 = digits.iter().map(|digit| 3 << (2 * digit)).sum();
        let mut patterns = wanted;
        let mut sieves = Vec::new();
        for step in pass.steps.iter().rev() {
            let mut raises =
                Vec::from_iter(step.choices.iter().map(|choice| choice.increment & mask));
            raises.sort_unstable();
            raises.dedup();
            sieves.push((raises != [0]).then(|| Self::new(pass, mask, &patterns)).transpose()?);
            let _claim = pass.budget.claim(size_of_val(&patterns[..]) * raises.len())?;
            patterns = patterns_before(step, &raises, &patterns);
            mask = step.carry_back(mask & !step.newcomers);
        }
        sieves.reverse();
        Ok(sieves)
    }

    fn new(pass: Pass, mask: u64, patterns: &[u64]) -> Result<Self> {
        let words = (BITS_PER_PATTERN * patterns.len() / 64).next_power_of_two();
        let mut sieve = Self { _claim: pass.budget.claim(8 * words)?, mask, marks: vec![0; words] };
        for &pattern in patterns {
            let (word, bit) = sieve.place_of(pattern);
            sieve.marks[word] |= bit;
        }
        Ok(sieve)
    }

    #[inline]
    pub fn keeps(&self, signature: u64) -> bool {
        let (word, bit) = self.place_of(signature & self.mask);
        self.marks[word] & bit != 0
    }

    /// By Fibonacci hashing, whose highest bits depend on all the digits.
    #[inline]
    fn place_of(&self, pattern: u64) -> (usize, u64) {
        let hash = pattern.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (58 - self.marks.len().ilog2());
        (hash as usize / 64, 1 << (hash % 64))
    }
}

/// The patterns that a step makes these from, by one of its `raises`.
fn patterns_before(step: &Step, raises: &[u64], patterns: &[u64]) -> Vec<u64> {
    let mut before = Vec::with_capacity(raises.len() * patterns.len());
    for raise in raises {
        let raised = patterns.iter().filter(|&pattern| raise & !(pattern | pattern >> 1) == 0);
        let lowered = raised.map(|pattern| pattern - raise);
        before.extend(
            lowered.filter(|low| low & step.newcomers == 0).map(|low| step.carry_back(low)),
        );
    }
    before.sort_unstable();
    before.dedup();
    before.shrink_to_fit();
    before
}
