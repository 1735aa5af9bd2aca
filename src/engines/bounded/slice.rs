//! A part of the tours: those whose signatures at some layers have hashes in given ranges.

use serde::{Deserialize, Serialize};

use super::store;
use crate::run::Shard;

const HASHES: u64 = 1 << 32;
/// A job that does not fit in a slice this thin is out of reach.
const MOST_HALVINGS: u8 = 12;

/// This is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct BoundedSlice {
    cuts: Vec<SignatureCut>,
    halvings: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SignatureCut {
    layer: usize,
    hashes: std::ops::Range<u64>,
}

impl BoundedSlice {
    pub fn of_shard(shard: Shard, steps: usize) -> Self {
        let cut = SignatureCut { layer: steps.div_ceil(3), hashes: shard.share(HASHES) };
        Self { cuts: Vec::from_iter((shard != Shard::WHOLE).then_some(cut)), halvings: 0 }
    }

    pub fn cuts_at(&self, layer: usize) -> bool {
        self.cuts.iter().any(|cut| cut.layer == layer)
    }

    pub fn holds(&self, layer: usize, signature: &[u64]) -> bool {
        let hash = store::hash(&[store::hash(signature), layer as u64]) % HASHES;
        self.cuts.iter().all(|cut| cut.layer != layer || cut.hashes.contains(&hash))
    }

    /// Its two halves by one layer, unless it is too thin already.
    pub fn halves(&self, layer: usize) -> Option<[Self; 2]> {
        let last = self.cuts.iter().rfind(|cut| cut.layer == layer);
        let all = last.map_or(0..HASHES, |cut| cut.hashes.clone());
        let middle = all.start.midpoint(all.end);
        let half = |hashes| {
            let cuts = self.cuts.iter().cloned().chain([SignatureCut { layer, hashes }]).collect();
            Self { cuts, halvings: self.halvings + 1 }
        };
        (self.halvings < MOST_HALVINGS).then(|| [half(all.start..middle), half(middle..all.end)])
    }

    /// How much it is of its shard.
    pub fn share(&self) -> f64 {
        0.5_f64.powi(self.halvings.into())
    }
}
