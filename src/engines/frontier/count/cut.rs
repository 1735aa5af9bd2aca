//! Cuts one layer into ranges, in such a way that the ranges share little in the other layers.
//!
//! Signatures are ranked by the degrees of the squares that stay unchanged for longest around the
//! cut. What differs in those stays apart for as long.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::patterns::{self, Sieve};
use crate::base::fingerprint;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::layers::Pass;
use crate::engines::frontier::step::partners::Partnering;
use crate::run::{Shard, Tile};

/// The two-bit digits of a signature.
const DIGITS: usize = 32;
/// The share of a digit's power to tell states apart that survives a step which may raise it. It is
/// empirical, and affects only how much work the slices of a count repeat.
const FADING: f64 = 0.4;

/// The tours whose signature after `layer` steps has a key in `from..to`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cut {
    pub layer: usize,
    /// The signature's digits that make up the key, the most significant first.
    digits: Vec<u8>,
    from: u64,
    to: u64,
    /// After half a sweep, two partners must be in one slice. So both have the lower of their keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    partnering: Option<Partnering>,
}

/// A layer to cut, and numbers in proportion to the states of every layer.
#[derive(Clone, Copy)]
pub(crate) struct CutPlace<'a> {
    pub layer: usize,
    pub sizes: &'a [f64],
}

impl<'a> CutPlace<'a> {
    /// The middle of the wide stretch. A cut thins only the layers near it, so this leaves the least
    /// on either side. Half a sweep is cut at its end, where partners are known.
    pub fn central(sizes: &'a [f64], is_half: bool) -> Self {
        if is_half {
            return Self { layer: sizes.len() - 1, sizes };
        }
        let half = sizes[1..].iter().sum::<f64>() / 2.0;
        let mut sum = 0.0;
        let is_past_half = |&layer: &usize| {
            sum += sizes[layer];
            sum >= half
        };
        Self { layer: (1..sizes.len()).find(is_past_half).unwrap_or(1), sizes }
    }
}

impl Cut {
    /// Cuts a layer into `count` pieces of about even weight, which leave no key out. Returns the
    /// `wanted` ones, each with its share of the weight. That is 0 if it is empty.
    pub fn pieces(
        pass: Pass,
        place: CutPlace,
        signatures: &[u64],
        weights: &[u32],
        count: usize,
        wanted: impl Iterator<Item = usize>,
    ) -> Result<Vec<(Self, f64)>> {
        let in_use = signatures.iter().fold(0, |any, signature| any | signature);
        let digits = (0..DIGITS as u8).filter(|digit| in_use >> (2 * digit) & 3 != 0);
        Self::on_digits(pass, place, digits).ranges(pass, signatures, weights, count, wanted)
    }

    /// A shard of half a sweep, as a range of [`patterns`].
    pub fn of_patterns(pass: Pass, place: CutPlace, separator: u8, shard: Shard) -> Result<Self> {
        let mut whole = Self::on_digits(pass, place, 0..separator);
        let is_closed =
            |digits: &[u8]| digits.iter().all(|digit| digits.contains(&(separator - 1 - digit)));
        whole.digits.truncate(patterns::MOST_DIGITS.min(usize::from(separator / 2).max(2)));
        // A square that is its own image may have pushed the last one's opposite out.
        whole.digits.truncate(whole.digits.len() - usize::from(!is_closed(&whole.digits)));
        let all = patterns::all(&whole.digits);
        let separator = usize::from(separator);
        let weights = patterns::weights(&all, separator, separator - whole.digits.len());
        let wanted = [shard.index()].into_iter();
        Ok(whole.ranges(pass, &all, &weights, shard.count(), wanted)?.remove(0).0)
    }

    /// What the layer after each step can be thinned by, before this cut is reached. There are none
    /// unless it is a range of patterns.
    pub fn sieves(&self, pass: Pass) -> Result<Vec<Option<Sieve>>> {
        if self.partnering.is_none() || self.digits.len() > patterns::MOST_DIGITS {
            return Ok(Vec::new());
        }
        let mut wanted = patterns::all(&self.digits);
        wanted.retain(|&pattern| self.keeps(pattern));
        Sieve::for_each_step(pass, &self.digits, wanted)
    }

    /// It keeps nothing yet. Its key has the most persistent digits first, each beside its opposite.
    fn on_digits(pass: Pass, place: CutPlace, digits: impl Iterator<Item = u8>) -> Self {
        let partnering = pass.partnering();
        let with_opposite =
            |digit: u8| [digit, partnering.map_or(digit, |rule| rule.opposite(digit))];
        let worth = |digit| {
            with_opposite(digit).map(|digit| persistence(pass, place, digit)).iter().sum::<f64>()
        };
        let mut by_worth = Vec::from_iter(digits.map(|digit| (worth(digit), digit)));
        by_worth.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut digits = Vec::new();
        for digit in by_worth.into_iter().flat_map(|(_, digit)| with_opposite(digit)) {
            digits.extend((!digits.contains(&digit)).then_some(digit));
        }
        Self { layer: place.layer, digits, from: 0, to: 0, partnering }
    }

    fn ranges(
        &self,
        pass: Pass,
        signatures: &[u64],
        weights: &[u32],
        count: usize,
        wanted: impl Iterator<Item = usize>,
    ) -> Result<Vec<(Self, f64)>> {
        let _claim = pass.budget.claim(16 * signatures.len())?;
        let mut ranked: Vec<_> =
            signatures.par_iter().zip(weights).map(|(&s, &weight)| (self.key(s), weight)).collect();
        ranked.par_sort_unstable();
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        let mut pieces = Vec::new();
        for index in wanted {
            let run = Shard::new(index, count)?
                .weighted_share(ranked.iter().map(|entry| f64::from(entry.1)));
            let key_at = |place: usize| ranked.get(place).map_or(u64::MAX, |entry| entry.0);
            let from = if index == 0 { 0 } else { key_at(run.start) };
            let weight: f64 = ranked[run.clone()].iter().map(|entry| f64::from(entry.1)).sum();
            pieces.push((
                Self { from, to: key_at(run.end), ..self.clone() },
                weight / total.max(1.0),
            ));
        }
        Ok(pieces)
    }

    /// Two cuts that each keep about half of the `signatures` that this one does.
    pub fn halves(&self, signatures: &[u64]) -> Option<[Self; 2]> {
        let kept = signatures.iter().filter(|&&signature| self.keeps(signature));
        let mut keys: Vec<u64> = kept
            .step_by(signatures.len() / 16_384 + 1)
            .map(|&signature| self.key(signature))
            .collect();
        keys.sort_unstable();
        if keys.len() < 2 {
            return None;
        }
        let middle = keys[keys.len() / 2];
        Some([Self { from: middle, ..self.clone() }, Self { to: middle, ..self.clone() }])
    }

    /// The cut that keeps all that either keeps, if they sort the same layer in the same way.
    pub fn widened_to(self, other: &Self) -> Option<Self> {
        let from = self.from.min(other.from);
        let to = self.to.max(other.to);
        ((self.layer, &self.digits) == (other.layer, &other.digits)).then_some(Self {
            from,
            to,
            ..self
        })
    }

    /// `shape` is a fingerprint of the order of the squares.
    pub fn tile(&self, shape: u64, is_first: bool) -> Tile {
        let frame =
            fingerprint::of_numbers(self.digits.iter().map(|&digit| digit.into()).chain([shape]));
        let from = if is_first { Vec::new() } else { vec![self.from] };
        Tile { frame, from, to: (self.to != Tile::END).then(|| vec![self.to]) }
    }

    /// All that says which tours it keeps.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        [self.layer as u64, self.from, self.to]
            .into_iter()
            .chain(self.digits.iter().map(|&digit| digit.into()))
    }

    pub fn keeps(&self, signature: u64) -> bool {
        (self.from..self.to).contains(&self.key(signature))
    }

    pub fn fits(&self, pass: Pass) -> bool {
        let last = pass.steps.len();
        self.partnering == pass.partnering()
            && (self.layer == last || (self.layer < last && self.partnering.is_none()))
            && self.digits.len() <= DIGITS
            && self.digits.iter().all(|&digit| usize::from(digit) < DIGITS)
    }

    fn key(&self, signature: u64) -> u64 {
        let key =
            |of: u64| self.digits.iter().fold(0, |key, digit| key << 2 | of >> (2 * digit) & 3);
        self.partnering.map_or(u64::MAX, |rule| key(rule.partner(signature))).min(key(signature))
    }
}

/// How many states in the other layers are kept apart by cutting on one digit.
/// A square's degree persists from the step that first touches it to the step that takes it.
fn persistence(pass: Pass, place: CutPlace, digit: u8) -> f64 {
    let fading = |layer: usize, unit_after: u64| {
        let may_rise =
            pass.steps[layer].choices.iter().any(|choice| choice.increment & unit_after != 0);
        if may_rise { FADING } else { 1.0 }
    };
    let mut sum = 0.0;
    let mut unit = 1 << (2 * digit);
    let mut strength = 1.0;
    for layer in place.layer..pass.steps.len() {
        unit = pass.steps[layer].carry_over(unit);
        if unit == 0 {
            break;
        }
        strength *= fading(layer, unit);
        sum += strength * place.sizes[layer + 1];
    }
    (unit, strength) = (1 << (2 * digit), 1.0);
    for layer in (0..place.layer).rev() {
        strength *= fading(layer, unit);
        if unit & pass.steps[layer].newcomers != 0 {
            break;
        }
        unit = pass.steps[layer].carry_back(unit);
        sum += strength * place.sizes[layer];
    }
    sum
}
