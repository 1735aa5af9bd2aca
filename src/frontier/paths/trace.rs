//! Turns one choice at each step into the path or cycle that they make.

use crate::frontier::plan::FrontierPlan;
use crate::frontier::step::choices::Link;
use crate::problem::FoldShape;

pub(crate) struct Tracer<'a> {
    plan: &'a FrontierPlan,
    /// For each vertex, the exclusive or of its two neighbours in the tour. If those are 5 and 3,
    /// it holds 6, and a walk that comes from 5 goes on to `6 ^ 5 = 3`.
    links: Vec<u32>,
    path: Vec<u32>,
}

impl<'a> Tracer<'a> {
    pub fn new(plan: &'a FrontierPlan) -> Self {
        let len = plan.model.fold.as_ref().map_or(plan.model.graph.len(), |fold| fold.whole_len());
        Self { plan, links: vec![0; len + 1], path: vec![0; len] }
    }

    /// The vertices in order, from the first end if there is one. `None` if a cycle lies apart.
    /// The tour of a fold comes out unfolded.
    pub fn trace(&mut self, choices: impl Iterator<Item = usize>) -> Option<&mut [u32]> {
        let FrontierPlan { model, schedule } = self.plan;
        // One more vertex joins a path's two ends.
        let beyond = self.path.len() as u32;
        let mut first = None;
        self.links.fill(0);
        let mut join = |vertex: u32, other: u32, is_first_end: bool| {
            self.links[vertex as usize] ^= other;
            self.links[other as usize] ^= vertex;
            if first.is_none() || is_first_end {
                first = Some((other, vertex));
            }
        };
        for ((&vertex, step), choice) in schedule.order.iter().zip(&schedule.steps).zip(choices) {
            for &link in step.choices[choice].links.iter().flatten() {
                match (model.fold.as_deref(), link) {
                    (None, Link::Neighbour(index)) => {
                        join(vertex, model.graph.neighbours(vertex)[index as usize], false)
                    }
                    (None, _) => join(vertex, beyond, link == Link::FirstEnd),
                    (Some(fold), Link::Neighbour(index)) => {
                        fold.unfolded(vertex, index as usize).for_each(|(a, b)| join(a, b, false))
                    }
                    (Some(fold), _) => match fold.with_image(vertex) {
                        (a, b)
                            if (fold.shape, link) == (FoldShape::MirroredPath, Link::FirstEnd) =>
                        {
                            [a, b].into_iter().for_each(|end| join(end, beyond, true))
                        }
                        (a, b) if a != b => join(a, b, false),
                        _ => {}
                    },
                }
            }
        }
        let (behind, start) = first?;
        let (mut previous, mut here) = (behind, start);
        for (step, visited) in self.path.iter_mut().enumerate() {
            if here == beyond || (step > 0 && here == start) {
                return None;
            }
            *visited = here;
            (previous, here) = (here, self.links[here as usize] ^ previous);
        }
        Some(&mut self.path)
    }
}
