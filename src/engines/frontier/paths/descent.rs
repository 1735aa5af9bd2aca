//! Finds paths one by one, depth first through the states. It never enters a dead state twice, so
//! on a narrow board it finds a tour or proves that there is none in linear time.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::signature_graph::SignatureGraph;
use super::trace::Tracer;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::choices::loose_ends;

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

impl SignatureGraph<'_> {
    /// Shows `visit` the paths or cycles, up to the model's symmetries, until it has had enough.
    pub fn descend(&self, mut visit: impl FnMut(&mut [u32]) -> ControlFlow<()>) -> Result<()> {
        let layers = self.open_layers()?;
        let pass = self.pass();
        let mut tracer = Tracer::new(&self.plan);
        pass.job.begin("searching");
        let mut for_dead = pass.job.memory.open();
        let mut stack = vec![Frame::default()];
        let mut dead = HashSet::new();
        let mut paths = 0;
        while let Some(layer) = stack.len().checked_sub(1) {
            if layer == pass.steps.len() {
                stack.pop();
                paths += 1;
                let path = tracer.trace(stack.iter().map(|frame| frame.next_choice - 1));
                if visit(path.expect("states hold no cycles")).is_break() {
                    break;
                }
                continue;
            }
            let step = &pass.steps[layer];
            let frame = &stack[layer];
            let mut untried =
                step.successors(frame.signature).filter(|link| link.0 >= frame.next_choice);
            let next = untried.find_map(|(choice, signature)| {
                layers[layer + 1].binary_search(&signature).ok()?;
                let rank = step
                    .change(choice, signature)
                    .apply(loose_ends(frame.signature), frame.rank)?;
                (!dead.contains(&(layer as u32 + 1, signature, rank)))
                    .then_some((choice, signature, rank))
            });
            if let Some((choice, signature, rank)) = next {
                stack[layer].next_choice = choice + 1;
                stack.push(Frame { signature, rank, next_choice: 0, paths_before: paths });
                continue;
            }
            pass.job.check()?;
            if !for_dead.resize(dead.len() * BYTES_PER_DEAD_STATE) {
                return Err(pass.budget.exceeded());
            }
            if frame.paths_before == paths {
                dead.insert((layer as u32, frame.signature, frame.rank));
            }
            stack.pop();
        }
        Ok(())
    }
}
