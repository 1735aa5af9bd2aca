//! Predicts the time and the memory of a count from the bounds on its layers, before any state is made.

use crate::engines::frontier::plan::model::Model;
use crate::engines::frontier::step::bounds::StateBounds;
use crate::engines::frontier::store::packed::MOST_PLANES;
use crate::engines::frontier::store::states::Packing;
use crate::model::problem::Graph;
use crate::run::pace;

/// While a layer is built, about this much of the one before is still there.
const OVERLAP: f64 = 0.2;
/// In words, a state takes 4 bytes for each limb, and a bucket that is not dense 4 more for its rank.
/// Bounds are about a quarter too high, which pays for most of those.
const BYTES_PER_LIMB: f64 = 4.4;
/// Its place in a block, and its signature before and after a step.
const BYTES_PER_BUCKET: f64 = 28.0;
/// What a packed state takes where the layers have grown to half their peak.
const BITS_WHEN_GROWN: f64 = 10.0;
/// If the layers take longer to grow from a sixteenth of their peak to half of it, the peak is only a bulge.
const MOST_STEPS_OF_GROWTH: usize = 16;
/// Packing costs time for each plane of each bucket, which pays from so many states to a plane.
const FEWEST_STATES_PER_PLANE: f64 = 10.0;

#[derive(Clone)]
pub(super) struct Costs {
    pub packing: Packing,
    /// For each layer: its states, one core's time to make it, and its size. The time of a join comes
    /// after those of the layers.
    states: Vec<f64>,
    pub seconds: Vec<f64>,
    pub bytes: Vec<f64>,
}

/// About how many bits a count gains in a step. It is a line through the growth of the known counts
/// for knights on 3 to 6 rows, the wazir and the king, against the logarithm of the mean degree.
fn bits_per_step(graph: &Graph) -> f64 {
    (graph.mean_degree().log2() - 1.35).max(0.1)
}

impl Costs {
    /// Chooses the packing too, unless it is given.
    pub fn new(bounds: &StateBounds, model: &Model, packing: Option<Packing>) -> Self {
        let bits_per_step = bits_per_step(&model.graph);
        // Counts stay short while the layers still grow. Then a bucket's largest has about 16 bits.
        let first_with = |share: f64| {
            let least = share * bounds.peak();
            bounds.per_layer.iter().position(|&bound| bound >= least).unwrap_or(0)
        };
        let grown = first_with(0.5).min(first_with(1.0 / 16.0) + MOST_STEPS_OF_GROWTH);
        let gained = |layer: usize| layer.saturating_sub(grown) as f64 * bits_per_step;
        let limbs = |layer: usize| ((16.0 + gained(layer)) / 32.0).ceil();
        let layers = || bounds.per_layer.iter().zip(&bounds.signatures).enumerate();

        let planes: f64 = layers().map(|(layer, (_, signatures))| signatures * limbs(layer)).sum();
        // No step multiplies a count by as much as 2^32.
        let pays = bounds.total() >= FEWEST_STATES_PER_PLANE * planes
            && bounds.per_layer.len() < MOST_PLANES;
        let packing = packing.unwrap_or(if pays { Packing::Bits } else { Packing::Words });

        let seconds = layers().map(|(layer, (states, signatures))| {
            states * (pace::COUNTED_STATE + (limbs(layer) - 1.0) * pace::COUNTED_LIMB)
                + signatures * pace::COUNTED_SIGNATURE
        });
        let last = bounds.per_layer.len() - 1;
        let join = model
            .half
            .as_ref()
            .map(|_| bounds.per_layer[last] * pace::COUNTED_STATE * limbs(last).powi(2));
        let per_state = |layer: usize| match packing {
            Packing::Words => limbs(layer) * BYTES_PER_LIMB,
            Packing::Bits => (BITS_WHEN_GROWN + gained(layer)) / 8.0,
        };
        let bytes = layers().map(|(layer, (states, signatures))| {
            states * per_state(layer) + signatures * BYTES_PER_BUCKET
        });
        Self {
            packing,
            states: bounds.per_layer.clone(),
            seconds: seconds.chain(join).collect(),
            bytes: bytes.collect(),
        }
    }

    /// The same where each layer is made so many `times`, by branches that each keep the layer they began from.
    pub fn branched(mut self, times: &[f64]) -> Self {
        self.seconds.iter_mut().zip(times).for_each(|(seconds, times)| *seconds *= times);
        if times.iter().any(|&times| times != 1.0) {
            self.bytes.iter_mut().for_each(|bytes| *bytes *= 2.0);
        }
        self
    }

    /// The same with the size of each layer multiplied by its `share`.
    pub fn scaled(mut self, share: impl Fn(usize) -> f64) -> Self {
        for amounts in [&mut self.states, &mut self.seconds, &mut self.bytes] {
            amounts.iter_mut().enumerate().for_each(|(layer, amount)| *amount *= share(layer));
        }
        self
    }

    /// How many of the widest layer all the layers make together. It is about 10 on a square board.
    pub fn widths(&self) -> f64 {
        self.states.iter().sum::<f64>() / self.peak_states()
    }

    pub fn peak_states(&self) -> f64 {
        self.states.iter().copied().fold(1.0, f64::max)
    }

    pub fn total_seconds(&self) -> f64 {
        self.seconds.iter().sum()
    }

    pub fn peak_bytes(&self) -> f64 {
        (1.0 + OVERLAP) * self.bytes.iter().copied().fold(0.0, f64::max)
    }
}
