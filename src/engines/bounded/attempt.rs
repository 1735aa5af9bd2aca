//! One run of the passes: on one slice, at one limit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::automata::Automata;
use super::backward::Covers;
use super::layout::Itinerary;
use super::ledger::Ledger;
use super::pool::ProbePool;
use super::slice::BoundedSlice;
use super::step::BoundedStep;
use super::store::{PassResult, Stop};
use super::sweep;
use crate::run::Job;
use crate::run::memory;

pub(super) struct Attempt<'a> {
    pub job: &'a Job<'a>,
    pub layout: &'a Itinerary,
    pub automata: &'a Automata,
    pub ledgers: &'a [(Ledger, ProbePool)],
    /// On the costs of arcs.
    pub limit: i32,
    pub slice: &'a BoundedSlice,
    /// Each layer is cut down to so many signatures, which loses tours.
    pub beam: Option<usize>,
    /// The layer at which the slice is best halved, if memory runs out.
    pub cut: AtomicUsize,
}

impl Attempt<'_> {
    /// A histogram has no ledger.
    pub fn is_bounded(&self) -> bool {
        !self.ledgers.is_empty()
    }

    pub fn advise_cut(&self, layer: usize) {
        self.cut.store(layer.clamp(1, self.layout.steps() - 1), Relaxed);
    }

    pub fn covers(&self) -> PassResult<Option<Covers>> {
        match self.automata.words {
            1 => self.covers_with::<1>(),
            2 => self.covers_with::<2>(),
            _ => self.covers_with::<{ sweep::MOST_WORDS }>(),
        }
    }

    fn covers_with<const WORDS: usize>(&self) -> PassResult<Option<Covers>> {
        let plain = Ledger::plain(self.layout, self.automata);
        let ledgers =
            Vec::from_iter([&plain].into_iter().chain(self.ledgers.iter().skip(1).map(|it| &it.0)));
        let mut steps = Vec::new();
        let mut claim = self.job.memory.open();
        let mut bytes = self.automata.bytes();
        for index in 0..self.layout.steps() {
            self.job.check()?;
            let step = BoundedStep::<WORDS>::new(self.layout, self.automata, &ledgers, index);
            bytes += step.bytes();
            // Every slice has these tables, so there is no use in cutting one.
            if !claim.resize(bytes) {
                return Err(Stop::Full.into_error(self.job).into());
            }
            steps.push(step);
        }
        let mut layers = Vec::new();
        let outcome = self.forward(&steps, &mut layers);
        // A later cut leaves less for the halves to share, but each must hold all the layers before it.
        let sizes = Vec::from_iter(layers.iter().map(|layer| layer.len()));
        let mut room = sizes.iter().sum::<usize>() / 4;
        self.advise_cut(
            sizes
                .iter()
                .take_while(|&&size| room.checked_sub(size).map(|rest| room = rest).is_some())
                .count(),
        );
        outcome.and_then(|()| self.backward(&steps, layers))
    }

    /// A route stands for itself and its image if its first half is the cheaper, and for neither if that is
    /// the dearer.
    pub fn images_to_count(&self, edges: &[u32]) -> i32 {
        let Some((half, _)) = self.ledgers.get(1) else { return 1 };
        1 + (self.limit * half.grain - half.cost_of(self.automata, edges)).signum()
    }

    /// Only a histogram can report how far it is, since it has one rung.
    pub fn after_step(&self, pass: usize, step: usize) {
        if self.job.memory.claimed() > self.job.memory.total() / 4 {
            memory::return_freed();
        }
        if !self.is_bounded() {
            self.job.report((pass as f64 + (step + 1) as f64 / self.layout.steps() as f64) / 3.0);
        }
    }
}
