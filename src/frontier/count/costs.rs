//! Predicts the time and the memory of a count from the bounds on its layers, before any state is made.

use crate::frontier::step::bounds::StateBounds;
use crate::problem::Graph;

/// One core's time for each state of a bound, for each further limb of its count, for a state whose
/// pairing has no table, and for a signature. On an AMD EPYC they give the times of knights,
/// kings and wazirs on square and long boards to within a factor of about 3.
const SECONDS_PER_STATE: f64 = 5e-9;
const SECONDS_PER_LIMB: f64 = 2.2e-9;
const SECONDS_PER_UNTABLED_STATE: f64 = 1.5e-7;
const SECONDS_PER_SIGNATURE: f64 = 2.5e-7;
/// While a layer is built, up to this much of the one before is still there.
const OVERLAP: f64 = 0.45;
/// A state takes a word for each limb, and a bucket that is not dense one more for its rank. Bounds
/// are about a quarter too high, which pays for most of those.
const BYTES_PER_LIMB: f64 = 4.4;
const BYTES_PER_BUCKET: f64 = 16.0;

pub(super) struct Costs {
    /// One core's time to make each layer.
    pub seconds: Vec<f64>,
    pub peak_bytes: f64,
}

/// About how many bits a count gains in a step. It is a line through the growth of the known counts
/// for knights on 3 to 6 rows, the wazir and the king, against the logarithm of the mean degree.
pub(super) fn bits_per_step(graph: &Graph) -> f64 {
    let moves: usize = graph.vertices().map(|vertex| graph.degree(vertex)).sum();
    ((moves as f64 / graph.len() as f64).log2() - 1.35).max(0.1)
}

impl Costs {
    pub fn new(bounds: &StateBounds, bits_per_step: f64) -> Self {
        // Counts stay short while the layers still grow. Then a bucket's largest has about 16 bits.
        let grown =
            bounds.per_layer.iter().position(|&bound| 2.0 * bound >= bounds.peak()).unwrap_or(0);
        let limbs = |layer: usize| {
            ((16.0 + layer.saturating_sub(grown) as f64 * bits_per_step) / 32.0).ceil()
        };
        let layers = || bounds.per_layer.iter().zip(&bounds.signatures).enumerate();
        let seconds = layers().map(|(layer, (states, signatures))| {
            states * (SECONDS_PER_STATE + (limbs(layer) - 1.0) * SECONDS_PER_LIMB)
                + bounds.untabled[layer] * SECONDS_PER_UNTABLED_STATE
                + signatures * SECONDS_PER_SIGNATURE
        });
        let bytes = layers().map(|(layer, (states, signatures))| {
            states * limbs(layer) * BYTES_PER_LIMB + signatures * BYTES_PER_BUCKET
        });
        Self { seconds: seconds.collect(), peak_bytes: (1.0 + OVERLAP) * bytes.fold(0.0, f64::max) }
    }

    pub fn total_seconds(&self) -> f64 {
        self.seconds.iter().sum()
    }
}
