//! Works through the slices of a count. It cuts any that is not predicted to fit, before counting it.

use std::cell::RefCell;

use num_bigint::BigUint;

use super::branches::{Branch, Course, Member};
use super::costs::Costs;
use super::fit::Room;
use super::slices::Slice;
use super::{CountOptions, Event, FrontierCount, PendingSlices};
use crate::engines::frontier::failure::{Result, unless_out_of_memory};
use crate::engines::frontier::join::JoinLedger;
use crate::engines::frontier::step::advance::Stepper;
use crate::engines::frontier::step::bounds::StateBounds;
use crate::engines::frontier::step::layers::{Layers, Pass};
use crate::engines::frontier::store::states::Packing;
use crate::engines::frontier::sweep::{Front, LayerSaver, Leg, Sweep};

/// With this many pieces, even the largest is under a tenth of the work.
const PIECES_FOR_SAVING: usize = 24;
/// Slices overlap away from their cut. Past this much repeated work, more room is the only cure.
pub(super) const MOST_REPETITION: f64 = 30.0;

/// What is left to do, and whom to tell of each change. The last slice is the one in hand.
pub(super) struct Reporter<'a> {
    pub pending: PendingSlices,
    pub members: usize,
    pub on_event: &'a mut (dyn FnMut(Event) + Send),
}

impl Reporter<'_> {
    fn add(&mut self, members: &[&Member], found: &BigUint) {
        let Some(slice) = self.pending.slices.last_mut() else { return };
        let names = Vec::from_iter(
            members.iter().map(|member| member.name).filter(|name| !slice.counted.contains(name)),
        );
        slice.counted.extend(&names);
        if self.pending.slices.pop_if(|slice| slice.counted.len() == self.members).is_some() {
            self.pending.layer = None;
        }
        (self.on_event)(Event::Counted { names: &names, found, pending: &self.pending });
    }

    /// Half a sweep has one member.
    fn add_joined(&mut self, member: &Member, found: &BigUint, joined_below: u64) {
        let Some(slice) = self.pending.slices.last_mut() else { return };
        slice.joined_below = Some(joined_below);
        (self.on_event)(Event::Counted { names: &[member.name], found, pending: &self.pending });
    }

    fn replace(&mut self, pieces: impl IntoIterator<Item = Slice>) {
        self.pending.slices.pop();
        self.pending.slices.extend(pieces);
        self.note_layer(None);
    }

    fn note_layer(&mut self, steps_taken: Option<usize>) {
        self.pending.layer = steps_taken;
        (self.on_event)(Event::Left(&self.pending));
    }
}

pub(super) struct Slicer<'a> {
    pub count: &'a FrontierCount,
    pub stepper: &'a Stepper<'a>,
    /// Those of all the slices.
    pub layers: Layers,
    pub options: CountOptions,
    pub ledger: &'a RefCell<Reporter<'a>>,
    /// What predictions of memory are multiplied by. It rises if a slice runs out after all.
    pub caution: f64,
    /// The time of the first slice seen, scaled up to the whole job.
    pub uncut_seconds: Option<f64>,
}

impl Slicer<'_> {
    /// Returns the number of states made. `bounds` are those of the only slice, if they are known.
    pub fn run(mut self, mut bounds: Option<StateBounds>) -> Result<u64> {
        let pass = self.stepper.pass;
        let mut states_made = 0;
        while let Some(slice) = self.in_hand() {
            let measured = slice.layers(pass, &self.layers).and_then(|layers| {
                Ok((
                    bounds.take().map_or_else(
                        || StateBounds::likely(pass, &layers, &self.count.plan.model),
                        Ok,
                    )?,
                    layers,
                ))
            });
            if let Some((bounds, layers)) = unless_out_of_memory(measured)? {
                states_made += self.count_or_cut(&slice, &bounds, layers)?;
            } else {
                let halves =
                    slice.halves(pass, &self.layers)?.ok_or_else(|| pass.budget.exceeded())?;
                self.ledger.borrow_mut().replace(halves);
            }
        }
        Ok(states_made)
    }

    fn in_hand(&self) -> Option<Slice> {
        self.ledger.borrow().pending.slices.last().cloned()
    }

    /// Counts the slice in hand, or replaces it with its pieces.
    fn count_or_cut(&mut self, slice: &Slice, bounds: &StateBounds, layers: Layers) -> Result<u64> {
        let pass = self.stepper.pass;
        let packing = Packing::forced_by(pass.budget).or(self.options.packing);
        let costs = Costs::new(bounds, &self.count.plan.model, packing);
        let seconds = costs.total_seconds() / slice.share;
        if seconds > (MOST_REPETITION * *self.uncut_seconds.get_or_insert(seconds)).max(10.0) {
            return Err(pass.budget.exceeded());
        }
        pass.budget.settle();
        let most_pieces = bounds.signatures.iter().copied().fold(1.0, f64::max) as usize;
        let planned = self.pieces_for(slice, &costs).map(|pieces| pieces.min(most_pieces));
        let done =
            1.0 - self.ledger.borrow().pending.slices.iter().map(|slice| slice.share).sum::<f64>();
        let counted = pass.job.within(done..done + slice.share, || {
            pass.job.in_rest(|| self.count_whole(slice, &layers, &costs, matches!(planned, Ok(1))))
        });
        let pieces = match unless_out_of_memory(counted)? {
            Some(Some(states_made)) => return Ok(states_made),
            Some(None) => planned?,
            None => {
                self.caution *= 1.5;
                3
            }
        };
        pass.budget.settle();
        // Some of its members may have been counted by now.
        let slice = self.in_hand().expect("a slice is pending until it is counted");
        match slice.pieces(pass, &layers, &costs.bytes, pieces)? {
            pieces if pieces.len() < 2 => return Err(pass.budget.exceeded()),
            pieces => self.ledger.borrow_mut().replace(pieces),
        }
        Ok(0)
    }

    fn pieces_for(&self, slice: &Slice, costs: &Costs) -> Result<usize> {
        let Pass { job, budget, .. } = self.stepper.pass;
        let peak = self.caution * costs.clone().branched(&self.count.root.times()).peak_bytes();
        let to_fit =
            Room::new(budget.room() as f64, job.scratch()).fit(peak, costs.widths())?.pieces;
        // Without a file for layers, progress can be saved only between slices.
        let is_cut_to_save = self.options.is_saved
            && job.layer_file().is_none()
            && slice.share == 1.0
            && self.count.root.members().len() == 1
            && costs.widths() < 20.0
            && costs.total_seconds() > 0.5;
        Ok(to_fit.max(if is_cut_to_save { PIECES_FOR_SAVING } else { 1 }))
    }

    /// Counts a slice in one piece if it `may_fit`, or if it has a saved layer and so did fit before.
    fn count_whole(
        &self,
        slice: &Slice,
        layers: &Layers,
        costs: &Costs,
        may_fit: bool,
    ) -> Result<Option<u64>> {
        let pass = self.stepper.pass;
        let root = &self.count.root;
        let on_saved = |steps_taken| self.ledger.borrow_mut().note_layer(Some(steps_taken));
        let mut saver =
            LayerSaver::new(self.stepper, &root.stayers[0].steps, slice.numbers(), &on_saved);
        let walk = SliceSweep {
            ledger: self.ledger,
            slice,
            is_saved: self.options.is_saved,
            seconds: &costs.seconds,
        };
        let fresh = Course::new(root, layers.clone(), false);
        let mut resumed = fresh.clone();
        let skip_to = |steps| match walk.skip(pass, &mut resumed, steps)? {
            true => resumed.layers[steps].open(pass.budget).map(Some),
            false => Ok(None),
        };
        let (front, course) =
            match saver.as_mut().map(|saver| saver.load(skip_to)).transpose()?.flatten() {
                Some(front) => (front, resumed),
                None if may_fit => (Front::initial(pass.budget, costs.packing)?, fresh),
                None => return Ok(None),
            };
        let in_all = walk.seconds_of(&Course::new(root, Vec::new(), false), 0);
        let left = walk.seconds_of(&course, front.steps_taken);

        pass.job.begin("counting");
        let mut sweep = Sweep::new(self.stepper, in_all);
        sweep.skip(in_all - left);
        walk.follow(&mut sweep, course, front, saver.as_mut())?;
        Ok(Some(sweep.states_made))
    }
}

/// Sweeps the branches of one slice.
struct SliceSweep<'a, 'l> {
    ledger: &'a RefCell<Reporter<'l>>,
    /// As an earlier run has left it.
    slice: &'a Slice,
    is_saved: bool,
    /// The predicted time to make each layer once, and then that of any join.
    seconds: &'a [f64],
}

impl SliceSweep<'_, '_> {
    /// Counts the members of a course. Each fork is followed to its end before the others go on.
    fn follow(
        &self,
        sweep: &mut Sweep,
        mut course: Course,
        front: Front,
        mut saver: Option<&mut LayerSaver>,
    ) -> Result<()> {
        let pass = sweep.stepper.pass;
        let steps = &course.branch.stayers[0].steps;
        let last = sweep.run(front, saver.as_deref_mut(), |sweep, front| {
            let step = front.steps_taken;
            while let Some(fork) = course.fork_at(step) {
                let forked = Course::new(fork, course.layers.clone(), true);
                match self.is_counted(fork) {
                    true => sweep.skip(self.seconds_of(&forked, step)),
                    false => sweep
                        .set_aside(front)
                        .and_then(|front| self.follow(sweep, forked, front, None))?,
                }
            }
            course.narrow(pass, step)?;
            // With no signature in the next layer, no member that is left has a tour.
            let Some(next) = course.layers.get(step + 1).filter(|next| next.len() > 0) else {
                return Ok(None);
            };
            Ok(Some(Leg {
                step: steps[step].clone(),
                to: next.open(pass.budget)?,
                seconds: self.seconds[step + 1],
            }))
        })?;
        let left = self.seconds_of(&course, last.steps_taken);
        let count = if last.steps_taken == steps.len() {
            let member = &course.branch.stayers[0];
            let add =
                |found: &BigUint, below| self.ledger.borrow_mut().add_joined(member, found, below);
            let ledger = JoinLedger {
                joined_below: self.slice.joined_below.unwrap_or(0),
                on_progress: self.is_saved.then_some(&add),
            };
            sweep.total(last, left, saver, ledger)?
        } else {
            BigUint::ZERO
        };
        sweep.skip(left);
        self.ledger.borrow_mut().add(&course.remaining(), &count);
        Ok(())
    }

    /// Takes a course through so many steps without any states. Returns whether all the forks on the
    /// way are counted.
    fn skip(&self, pass: Pass, course: &mut Course, steps: usize) -> Result<bool> {
        for step in 0..steps {
            if !std::iter::from_fn(|| course.fork_at(step)).all(|fork| self.is_counted(fork)) {
                return Ok(false);
            }
            course.narrow(pass, step)?;
        }
        Ok(true)
    }

    fn is_counted(&self, branch: &Branch) -> bool {
        branch.members().iter().all(|member| self.slice.counted.contains(&member.name))
    }

    /// The predicted time for what is left of a course that has come to this step.
    fn seconds_of(&self, course: &Course, step: usize) -> f64 {
        let of_fork = |fork: &Branch| {
            fork.times()
                .iter()
                .zip(self.seconds)
                .map(|(times, seconds)| times * seconds)
                .sum::<f64>()
        };
        self.seconds[step + 1..].iter().sum::<f64>() + course.forks.iter().map(of_fork).sum::<f64>()
    }
}
