//! Finds paths one by one, depth first through the states. It never enters a dead state twice, so
//! on a narrow board it finds a tour or proves that there is none in linear time.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::profile::check_ends;
use super::step::loose_ends;
use super::survey::Survey;
use super::trace::Tracer;
use crate::error::Result;

/// A set's slots are doubled as it grows, and both copies are alive for a moment.
const BYTES_PER_DEAD_STATE: usize = 64;

#[derive(Default)]
struct Frame {
    signature: u64,
    rank: u32,
    /// The choices before this one have been tried.
    next_choice: usize,
    paths_before: u64,
}

impl Survey<'_> {
    /// Shows `visit` the paths or cycles, up to the model's symmetries, until it has had enough.
    pub fn descend(&self, mut visit: impl FnMut(&mut [u32]) -> ControlFlow<()>) -> Result<()> {
        check_ends(&self.layers)?;
        let (sweep, mut tracer) = (self.sweep(), Tracer::new(&self.plan));
        sweep.job.begin("following degree patterns");
        let most_dead = sweep.budget.room() / BYTES_PER_DEAD_STATE;
        let (mut stack, mut dead, mut paths) = (vec![Frame::default()], HashSet::new(), 0);
        while let Some(turn) = stack.len().checked_sub(1) {
            if turn == sweep.steps.len() {
                stack.pop();
                paths += 1;
                let path = tracer.trace(stack.iter().map(|frame| frame.next_choice - 1));
                if visit(path.expect("states hold no cycles")).is_break() {
                    break;
                }
                continue;
            }
            let (step, frame) = (&sweep.steps[turn], &stack[turn]);
            let mut untried =
                step.successors(frame.signature).filter(|link| link.0 >= frame.next_choice);
            let next = untried.find_map(|(choice, signature)| {
                self.layers[turn + 1].binary_search(&signature).ok()?;
                let rank = step
                    .change(choice, signature)
                    .apply(loose_ends(frame.signature), frame.rank)?;
                (!dead.contains(&(turn as u32 + 1, signature, rank)))
                    .then_some((choice, signature, rank))
            });
            if let Some((choice, signature, rank)) = next {
                stack[turn].next_choice = choice + 1;
                stack.push(Frame { signature, rank, next_choice: 0, paths_before: paths });
                continue;
            }
            sweep.job.check()?;
            if dead.len() >= most_dead {
                return Err(sweep.budget.exceeded());
            }
            if frame.paths_before == paths {
                dead.insert((turn as u32, frame.signature, frame.rank));
            }
            stack.pop();
        }
        Ok(())
    }
}
