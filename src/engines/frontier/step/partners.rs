//! After half a sweep, says which signature of the other half completes one of this half.
//!
//! The other half is the image of this one, so its signatures are those of the same layer. A square of
//! degree d here needs 2 - d there, and the symmetry reverses the digits. So the *partner* of `0112`
//! is `0112`, and that of `0121` is `1012`.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::choices::{FIRST_END, LAST_END, UNITS};
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::store::signatures::chunk_len;
use crate::run::memory::Claim;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Partnering {
    /// One for each square of the separator.
    pub digits: u8,
    /// For paths, whether the image of a first end is a last end.
    pub swaps_ends: Option<bool>,
}

impl Partnering {
    #[inline]
    pub fn partner(self, signature: u64) -> u64 {
        let unused_bits = 64 - 2 * u32::from(self.digits);
        let bits_reversed = signature.reverse_bits() >> unused_bits;
        let reversed = (bits_reversed & UNITS) << 1 | (bits_reversed >> 1 & UNITS);
        let unplaced = !signature & (FIRST_END | LAST_END);
        let ends = match self.swaps_ends {
            None => 0,
            Some(false) => unplaced,
            Some(true) => (unplaced & FIRST_END) << 2 | (unplaced & LAST_END) >> 2,
        };
        (((2 * UNITS) >> unused_bits) - reversed) | ends
    }

    /// The digit of a partner that follows from this one.
    pub fn opposite(self, digit: u8) -> u8 {
        match (self.digits.checked_sub(digit + 1), self.swaps_ends) {
            (Some(opposite), _) => opposite,
            (None, Some(true)) => digit ^ 1,
            (None, _) => digit,
        }
    }

    /// The index of each signature whose partner is in the layer, with that partner's, in ascending order.
    pub fn couples(self, budget: &Budget, layer: &[u64]) -> Result<(Vec<[u32; 2]>, Claim)> {
        let _sorting = budget.claim(24 * layer.len())?;
        let wanted =
            layer.par_iter().enumerate().map(|(index, &own)| (self.partner(own), index as u32));
        let mut wanted: Vec<_> = wanted.collect();
        wanted.par_sort_unstable_by_key(|&(partner, _)| partner);
        let found = wanted.par_chunks(chunk_len(layer.len())).flat_map_iter(|wanted| {
            let mut place = layer.partition_point(|&own| own < wanted[0].0);
            wanted.iter().filter_map(move |&(partner, index)| {
                place += layer[place..].iter().take_while(|&&own| own < partner).count();
                (layer.get(place) == Some(&partner)).then_some([place as u32, index])
            })
        });
        let couples: Vec<_> = found.collect();
        let claim = budget.claim(size_of_val(&couples[..]))?;
        Ok((couples, claim))
    }
}
