//! For each signature of a layer, the choices that lead on from it, and the ways to finish after each.
//!
//! A rank goes through these tables at random, and waits for memory at each step. So all that it needs of
//! a signature is in one place, in as few bytes as that layer allows. For each choice there is an *offer*:
//!
//! | field | holds |
//! | --- | --- |
//! | the link | where the next signature's offers begin, the choice, and whether this offer is the last |
//! | the ways | the number of ways to finish, which the last offer does without: it takes any rank that is left |

use std::sync::Arc;

use num_bigint::BigUint;
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::limbs::add_multiple;
use crate::base::cpu;
use crate::base::huge_pages;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::choices::Step;
use crate::engines::frontier::step::finder::Finder;
use crate::engines::frontier::step::layers::Pass;
use crate::engines::frontier::store::signatures::Signatures;
use crate::run::memory::Claim;

/// A layer is built in blocks of this many signatures.
const BLOCK: usize = 1 << 12;
const WORD: usize = size_of::<u64>();

pub(super) struct CoverLayer {
    /// With padding at the end, so that any field can be read as a whole word.
    offers: Vec<u8>,
    fields: Fields,
    /// The words that a rank has before this step.
    pub words: usize,
    weights: Vec<u32>,
    _claim: Claim,
}

#[derive(Clone, Copy)]
struct Fields {
    link_bytes: usize,
    choice_bits: u32,
    ways_bytes: usize,
    /// A choice that stands for several needs its ways even if it is the last.
    is_weighted: bool,
}

/// What the layer before needs to know of the signatures that can be finished.
pub(super) struct Finishes {
    signatures: Signatures,
    /// For each, where its offers begin, and then the words of its ways to finish.
    records: Vec<u64>,
    words: usize,
    /// Those of the largest number of ways, and of all the offers.
    bits: usize,
    offer_bytes: usize,
    _claim: Claim,
}

#[derive(Default)]
struct CoverBlock {
    signatures: Vec<u64>,
    records: Vec<u64>,
    offers: Vec<u8>,
    bits: usize,
}

impl Finishes {
    /// The finished board, if it can be reached.
    pub fn last(pass: Pass, signatures: &[u64]) -> Result<Self> {
        Ok(Self {
            signatures: Signatures::concat(pass.budget, &[signatures])?,
            records: [0, 1].repeat(signatures.len()),
            words: 1,
            bits: 1,
            offer_bytes: 0,
            _claim: pass.budget.claim(0)?,
        })
    }

    /// The ways to finish from all the signatures.
    pub fn total(&self) -> BigUint {
        let ways = |record: &[u64]| {
            record[1..].iter().rfold(BigUint::ZERO, |ways, &word| (ways << 64) + word)
        };
        self.records.chunks_exact(1 + self.words).map(ways).sum()
    }

    /// The layer before a step, for those of its signatures that lead here.
    pub fn before(
        self,
        pass: Pass,
        step: &Step,
        from: Arc<Signatures>,
    ) -> Result<(Self, CoverLayer)> {
        let choice_bits = bits_of(step.choices.len().saturating_sub(1) as u64);
        let fields = Fields {
            link_bytes: (bits_of(self.offer_bytes as u64) + choice_bits + 1).div_ceil(8),
            choice_bits: choice_bits as u32,
            ways_bytes: self.bits.div_ceil(8),
            is_weighted: step.choices.iter().any(|choice| choice.weight > 1),
        };
        let words = (self.bits + bits_of(step.weight().into())).div_ceil(64);
        let block = |signatures| {
            pass.job.check()?;
            // Up to the chessboard, the ways fit a word, and a loop that knows so is much shorter.
            let block = match (self.words, words) {
                (1, 1) => cpu::tuned!(count_covers, self.block(step, signatures, fields, [1, 1])),
                _ => self.block(step, signatures, fields, [self.words, words]),
            };
            let bytes = WORD * (block.signatures.capacity() + block.records.capacity())
                + block.offers.capacity();
            Ok((block, pass.budget.claim(bytes)?))
        };
        let (mut blocks, _claims): (Vec<_>, Vec<_>) =
            from.par_chunks(BLOCK).with_max_len(1).map(block).collect::<Result<_>>()?;
        drop((self, from));

        let mut offer_bytes = 0;
        let starts = blocks.iter().map(|block| {
            offer_bytes += block.offers.len();
            (offer_bytes - block.offers.len()) as u64
        });
        let starts = Vec::from_iter(starts);
        blocks.par_iter_mut().zip(starts).for_each(|(block, start)| {
            block.records.iter_mut().step_by(1 + words).for_each(|place| *place += start);
        });
        let padding = vec![0; WORD * words];
        let offers = Vec::from_iter(blocks.iter().map(|block| &block.offers).chain([&padding]));
        let signatures = Vec::from_iter(blocks.iter().map(|block| &block.signatures));
        let records = Vec::from_iter(blocks.iter().map(|block| &block.records));
        let bits = blocks.iter().map(|block| block.bits).fold(1, usize::max);
        let layer = CoverLayer {
            _claim: pass.budget.claim(offer_bytes + padding.len())?,
            offers: huge_pages::concat(&offers),
            fields,
            words: bits.div_ceil(64),
            weights: step.choices.iter().map(|choice| choice.weight).collect(),
        };
        let finishes = Self {
            _claim: pass.budget.claim(records.iter().map(|records| WORD * records.len()).sum())?,
            signatures: Signatures::concat(pass.budget, &signatures)?,
            records: huge_pages::concat(&records),
            words,
            bits,
            offer_bytes,
        };
        Ok((finishes, layer))
    }

    #[inline(always)]
    fn block(
        &self,
        step: &Step,
        from: &[u64],
        fields: Fields,
        [old_words, words]: [usize; 2],
    ) -> CoverBlock {
        let mut finder = Finder::new(step, &self.signatures);
        let mut block = CoverBlock {
            signatures: Vec::with_capacity(from.len()),
            records: Vec::with_capacity(from.len() * (1 + words)),
            offers: Vec::with_capacity(from.len() * 4 * WORD),
            bits: 0,
        };
        let mut sum = vec![0; words];
        let mut any = vec![0; words];
        let sum = &mut sum[..words];
        let any = &mut any[..words];
        for &signature in from {
            let first = block.offers.len();
            let mut last = None;
            sum.fill(0);
            for link @ (choice, _) in step.successors(signature) {
                let Some(target) = finder.find(link) else { continue };
                let record = &self.records[target * (1 + old_words)..][..1 + old_words];
                add_multiple(sum, &record[1..], step.choices[choice].weight.into());
                last = Some(block.offers.len());
                put(
                    &mut block.offers,
                    &[(record[0] << fields.choice_bits | choice as u64) << 1],
                    fields.link_bytes,
                );
                put(&mut block.offers, &record[1..], fields.ways_bytes);
            }
            let Some(last) = last else { continue };
            block.offers[last] |= 1;
            if !fields.is_weighted {
                block.offers.truncate(last + fields.link_bytes);
            }
            block.signatures.push(signature);
            block.records.push(first as u64);
            block.records.extend_from_slice(sum);
            any.iter_mut().zip(&*sum).for_each(|(any, word)| *any |= word);
        }
        block.bits =
            any.iter().rposition(|&word| word != 0).map_or(0, |top| 64 * top + bits_of(any[top]));
        block.signatures.shrink_to_fit();
        block.records.shrink_to_fit();
        block.offers.shrink_to_fit();
        block
    }
}

impl CoverLayer {
    #[inline(always)]
    pub fn prefetch(&self, place: usize) {
        prefetch_index(&self.offers, place);
        prefetch_index(&self.offers, place + 3 * WORD);
    }

    /// Among the offers from `place` on, finds the one that has a rank. Returns its choice, and the place
    /// of the next offers. The rank becomes its place among the ways that follow.
    #[inline(always)]
    pub fn draw(&self, mut place: usize, rank: &mut [u64]) -> (usize, usize) {
        let Fields { link_bytes, choice_bits, ways_bytes, is_weighted } = self.fields;
        loop {
            let link = self.word(place, link_bytes);
            let choice = (link >> 1) as usize & ((1 << choice_bits) - 1);
            let ways = |index: usize| {
                self.word(
                    place + link_bytes + WORD * index,
                    ways_bytes.saturating_sub(WORD * index),
                )
            };
            let is_drawn = match is_weighted {
                true => (0..self.weights[choice]).any(|_| !try_subtract(rank, ways)),
                false => link & 1 == 1 || !try_subtract(rank, ways),
            };
            if is_drawn {
                return (choice, (link >> 1 >> choice_bits) as usize);
            }
            place += link_bytes + ways_bytes;
        }
    }

    /// Up to a word of a field of so many bytes.
    #[inline(always)]
    fn word(&self, place: usize, bytes: usize) -> u64 {
        let word =
            u64::from_le_bytes(*self.offers[place..].first_chunk().expect("the offers are padded"));
        word & !u64::MAX.unbounded_shl(8 * bytes.min(WORD) as u32)
    }
}

/// Subtracts a number, which is given word by word, unless it is the larger.
#[inline(always)]
fn try_subtract(rank: &mut [u64], amount: impl Fn(usize) -> u64) -> bool {
    let is_less = (0..rank.len())
        .fold(false, |borrow, index| rank[index].borrowing_sub(amount(index), borrow).1);
    if !is_less {
        let mut borrow = false;
        for (index, word) in rank.iter_mut().enumerate() {
            (*word, borrow) = word.borrowing_sub(amount(index), borrow);
        }
    }
    !is_less
}

/// Adds the lowest bytes of a number.
#[inline(always)]
fn put(offers: &mut Vec<u8>, words: &[u64], bytes: usize) {
    let end = offers.len() + bytes;
    words.iter().for_each(|word| offers.extend_from_slice(&word.to_le_bytes()));
    offers.truncate(end);
}

fn bits_of(number: u64) -> usize {
    (u64::BITS - number.leading_zeros()) as usize
}
