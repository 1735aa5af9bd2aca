//! Counts in slices. The count is a sum over the signatures of any one layer, so ranges of them can
//! be counted apart. That one fact gives the memory cap and shards.

use serde::{Deserialize, Serialize};

use super::cut::{Cut, CutPlace};
use crate::base::error::invalid;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::bounds::StateBounds;
use crate::engines::frontier::step::layers::{Layers, Pass};

const SMALLEST_HALVED: f64 = 1e-3;

/// The tours that pass through all the cuts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slice {
    cuts: Vec<Cut>,
    /// Its rough part of the work, for showing progress.
    pub(super) share: f64,
    /// For a table, the classes whose tours in this slice are counted already.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) counted: Vec<usize>,
    /// For half a sweep, the tours are counted already if the signature of either half is below this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) joined_below: Option<u64>,
}

impl Slice {
    /// All the tours, or a shard's part as the whole of its job.
    pub(super) fn of(cut: Option<Cut>) -> Self {
        Self { cuts: Vec::from_iter(cut), share: 1.0, counted: Vec::new(), joined_below: None }
    }

    /// The narrowest cut that holds the first cuts of all these slices, if they are of one layer.
    pub fn common_cut(slices: &[Self]) -> Option<Cut> {
        let (first, rest) = slices.split_first()?;
        rest.iter().try_fold(first.cuts.first()?.clone(), |hull, slice| {
            hull.widened_to(slice.cuts.first()?)
        })
    }

    /// Up to `count` even pieces, the first last. `sizes` are those of its layers.
    pub(super) fn pieces(
        &self,
        pass: Pass,
        layers: &Layers,
        sizes: &[f64],
        count: usize,
    ) -> Result<Vec<Self>> {
        let place = CutPlace::central(sizes, pass.partnering().is_some());
        let weights = StateBounds::with_last_buckets(pass, &layers[..=place.layer])?.1;
        let signatures = layers[place.layer].open(pass.budget)?;
        let cuts = Cut::pieces(pass, place, &signatures, &weights, count, (0..count).rev())?;
        let piece = |(cut, share): (Cut, f64)| Self {
            cuts: [&self.cuts[..], &[cut]].concat(),
            share: self.share * share,
            ..self.clone()
        };
        Ok(cuts.into_iter().filter(|(_, share)| *share > 0.0).map(piece).collect())
    }

    /// Halves the first cut, for a slice whose very signatures do not fit.
    pub(super) fn halves(&self, pass: Pass, all: &Layers) -> Result<Option<[Self; 2]>> {
        if self.share <= SMALLEST_HALVED {
            return Ok(None);
        }
        let Some((first, rest)) = self.cuts.split_first() else {
            return Ok(None);
        };
        let half =
            |cut| Self { cuts: [&[cut], rest].concat(), share: self.share / 2.0, ..self.clone() };
        Ok(first.halves(&all[first.layer].open(pass.budget)?).map(|cuts| cuts.map(half)))
    }

    /// All that says which tours it has.
    pub(super) fn numbers(&self) -> Vec<u64> {
        self.cuts.iter().flat_map(Cut::numbers).collect()
    }

    pub(super) fn layers(&self, pass: Pass, all: &Layers) -> Result<Layers> {
        if !self.cuts.iter().all(|cut| cut.fits(pass)) {
            invalid!("a saved slice does not fit the board");
        }
        let restrict =
            |layers, cut: &Cut| pass.restrict(layers, cut.layer, |signature| cut.keeps(signature));
        self.cuts.iter().try_fold(all.clone(), restrict)
    }
}
