//! Keeps a layer beside a checkpoint now and then, so that a count can carry on from the middle of a slice.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::slices::Slice;
use crate::error::Error;
use crate::fingerprint;
use crate::frontier::failure::{Failure, Result};
use crate::frontier::step::layers::{Layers, Pass};
use crate::frontier::store::saved::{self, Label, SavedLayer};
use crate::frontier::store::scratch::Scratch;
use crate::frontier::store::states::States;
use crate::run::LayerFile;

/// Between two saves, a count works for at least so many times as long as the last one took.
const WORK_PER_SAVE: u32 = 6;
/// What a disk is taken to write, until one save has shown better.
const BYTES_PER_SECOND: f64 = 3e8;
/// A layer up to this size is quick enough to write after the job has been told to stop.
const MOST_BYTES_AT_A_STOP: usize = 160 << 20;

pub(super) struct LayerSaver<'a> {
    pass: Pass<'a>,
    file: &'a Arc<dyn LayerFile>,
    last_save: Instant,
    seconds_per_byte: f64,
    /// What the file holds, if this run has read or written it.
    held: Option<Label>,
}

impl<'a> LayerSaver<'a> {
    pub fn new(pass: Pass<'a>, file: &'a Arc<dyn LayerFile>) -> Self {
        Self {
            pass,
            file,
            last_save: Instant::now(),
            seconds_per_byte: 1.0 / BYTES_PER_SECOND,
            held: None,
        }
    }

    /// The steps so far, the cuts and the signatures together fix every state of a layer. So a file
    /// with this label is right, whichever run wrote it.
    pub fn label(&self, slice: &Slice, steps_taken: usize, signatures: &[u64]) -> Label {
        let steps = self.pass.steps[..steps_taken].iter().flat_map(|step| step.numbers());
        let key =
            fingerprint::of_numbers(steps.chain(slice.numbers()).chain(signatures.iter().copied()));
        Label { steps_taken, key }
    }

    /// The saved layer, if it is one of this slice.
    pub fn find(&mut self, slice: &Slice, layers: &Layers) -> Result<Option<SavedLayer>> {
        let Some(stream) = self.file.open()? else { return Ok(None) };
        let saved = self.named(SavedLayer::open(stream))?;
        let Some(layer) = layers.get(saved.label.steps_taken) else { return Ok(None) };
        let is_own = saved.label
            == self.label(slice, saved.label.steps_taken, &layer.open(self.pass.budget)?);
        Ok(is_own.then_some(saved))
    }

    pub fn load(
        &mut self,
        saved: SavedLayer,
        layers: &Layers,
        scratch: Option<&Scratch>,
    ) -> Result<States> {
        self.pass.job.begin("reading the checkpoint");
        self.held = Some(saved.label);
        let buckets = layers[saved.label.steps_taken].len();
        self.named(saved.read(self.pass.job, self.pass.budget, buckets, scratch))
    }

    /// Whether to save a layer before a step that will take about so long.
    pub fn is_due(&self, states: &States, next_step: Duration) -> bool {
        let (cost, worked) = (
            Duration::from_secs_f64(self.seconds_per_byte * states.bytes() as f64),
            self.last_save.elapsed(),
        );
        let is_last_chance =
            |left: Duration| (cost..2 * (cost + next_step)).contains(&left) && worked > cost;
        worked >= self.file.interval().max(WORK_PER_SAVE * cost)
            || (!self.saves_at_a_stop(states)
                && self.pass.job.time_left().is_some_and(is_last_chance))
    }

    /// Whether a layer should be kept whole while the next is built, to be saved if the job is stopped.
    pub fn saves_at_a_stop(&self, states: &States) -> bool {
        states.bytes() <= MOST_BYTES_AT_A_STOP.min(self.pass.budget.room() / 3)
    }

    /// Returns whether the file has changed.
    pub fn save(
        &mut self,
        label: Label,
        states: &mut States,
        scratch: Option<&Scratch>,
    ) -> Result<bool> {
        if self.held == Some(label) || label.steps_taken == 0 {
            return Ok(false);
        }
        let (began, Pass { job, budget, .. }, is_quick) =
            (Instant::now(), self.pass, states.bytes() <= MOST_BYTES_AT_A_STOP);
        let may_go_on = || if is_quick { Ok(()) } else { job.check() };
        let mut replace = || {
            self.file.replace(&mut |stream| {
                Ok(saved::write(stream, label, states, budget, may_go_on, scratch)?)
            })
        };
        if is_quick {
            job.run().while_saving(replace)?
        } else {
            replace()?
        };
        if !is_quick {
            self.seconds_per_byte = began.elapsed().as_secs_f64() / states.bytes() as f64;
        }
        (self.last_save, self.held) = (Instant::now(), Some(label));
        Ok(true)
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
