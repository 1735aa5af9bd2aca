//! Keeps a layer beside a checkpoint now and then, so that a count can carry on from the middle of a slice.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Front;
use crate::base::error::Error;
use crate::base::fingerprint;
use crate::engines::frontier::failure::{Failure, Result};
use crate::engines::frontier::step::advance::Stepper;
use crate::engines::frontier::step::choices::Step;
use crate::engines::frontier::step::layers::Pass;
use crate::engines::frontier::store::saved::{self, LayerLabel, SavedLayer};
use crate::engines::frontier::store::signatures::Signatures;
use crate::run::LayerFile;

/// Between two saves of a large layer, a count works for at least so many times as long as the last one took.
const WORK_PER_SAVE: u32 = 6;
/// What a disk is taken to write, until one save has shown better.
const BYTES_PER_SECOND: f64 = 3e8;
/// A layer up to this size is quick enough to write after the job has been told to stop.
const MOST_BYTES_AT_A_STOP: usize = 160 << 20;

pub(crate) struct LayerSaver<'a> {
    stepper: &'a Stepper<'a>,
    file: &'a Arc<dyn LayerFile>,
    steps: &'a [Arc<Step>],
    /// All that says which slice is swept.
    cuts: Vec<u64>,
    /// Is told after how many steps a layer was saved.
    on_saved: &'a dyn Fn(usize),
    seconds_per_byte: f64,
    /// The steps before the layer that the file holds, if this sweep has read or written it.
    held: usize,
}

impl<'a> LayerSaver<'a> {
    /// `None` if the job has no checkpoint.
    pub fn new(
        stepper: &'a Stepper,
        steps: &'a [Arc<Step>],
        cuts: Vec<u64>,
        on_saved: &'a dyn Fn(usize),
    ) -> Option<Self> {
        let file = stepper.pass.job.layer_file()?;
        Some(Self {
            stepper,
            file,
            steps,
            cuts,
            on_saved,
            seconds_per_byte: 1.0 / BYTES_PER_SECOND,
            held: 0,
        })
    }

    /// The steps so far, the cuts and the signatures together fix every state of a layer. So a file
    /// with this label is right, whichever run wrote it.
    fn label(&self, steps_taken: usize, signatures: &[u64]) -> LayerLabel {
        let steps = self.steps[..steps_taken].iter().flat_map(|step| step.numbers());
        let numbers = steps.chain(self.cuts.iter().chain(signatures).copied());
        LayerLabel { steps_taken, key: fingerprint::of_numbers(numbers) }
    }

    /// The saved layer, if it is one of this sweep. `signatures_after` gives those of the sweep after so
    /// many steps, unless it cannot carry on from there.
    pub fn load(
        &mut self,
        signatures_after: impl FnOnce(usize) -> Result<Option<Arc<Signatures>>>,
    ) -> Result<Option<Front>> {
        let Some(stream) = self.file.open()? else { return Ok(None) };
        let saved = self.named(SavedLayer::open(stream))?;
        let steps_taken = saved.label.steps_taken;
        let signatures =
            if steps_taken <= self.steps.len() { signatures_after(steps_taken)? } else { None };
        let Some(signatures) = signatures.filter(|own| saved.label == self.label(steps_taken, own))
        else {
            return Ok(None);
        };
        let Pass { job, budget, .. } = self.stepper.pass;
        job.begin("reading the checkpoint");
        self.held = steps_taken;
        let states =
            self.named(saved.read(job, budget, signatures.len(), self.stepper.scratch.as_ref()))?;
        Ok(Some(Front { steps_taken, signatures, states }))
    }

    /// Whether to save a layer before a step that will take about so long.
    pub(super) fn is_due(&self, front: &Front, next_step: Duration) -> bool {
        let cost = Duration::from_secs_f64(self.seconds_per_byte * front.states.bytes() as f64);
        let worked = self.file.age();
        let is_last_chance =
            |left: Duration| (cost..2 * (cost + next_step)).contains(&left) && worked > cost;
        let is_worth_its_cost = is_quick(front) || worked >= WORK_PER_SAVE * cost;
        (worked >= self.file.interval() && is_worth_its_cost)
            || (!self.saves_at_a_stop(front)
                && self.stepper.pass.job.time_left().is_some_and(is_last_chance))
    }

    pub(super) fn saves_at_a_stop(&self, front: &Front) -> bool {
        is_quick(front) && front.states.bytes() <= self.stepper.pass.budget.room() / 3
    }

    pub(super) fn save(&mut self, front: &Front) -> Result<()> {
        if self.held == front.steps_taken {
            return Ok(());
        }
        let Pass { job, budget, .. } = self.stepper.pass;
        let label = self.label(front.steps_taken, &front.signatures);
        let may_go_on = || if is_quick(front) { Ok(()) } else { job.check() };
        let replace = || {
            self.file.replace(&mut |stream| {
                Ok(saved::write(stream, label, &front.states, budget, may_go_on)?)
            })
        };
        if is_quick(front) {
            job.run().while_saving(replace)?;
        } else {
            let began = Instant::now();
            replace()?;
            self.seconds_per_byte = began.elapsed().as_secs_f64() / front.states.bytes() as f64;
        }
        self.held = front.steps_taken;
        (self.on_saved)(front.steps_taken);
        Ok(())
    }

    fn named<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|failure| match failure {
            Failure::Other(Error::Invalid(cause)) => Error::Invalid(format!(
                "cannot carry on from {}, which is left as it is: {cause}. \
                 If you delete that file, only the work on it is done again",
                self.file.name()
            ))
            .into(),
            other => other,
        })
    }
}

fn is_quick(front: &Front) -> bool {
    front.states.bytes() <= MOST_BYTES_AT_A_STOP
}
