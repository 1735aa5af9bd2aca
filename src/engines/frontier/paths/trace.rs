//! Turns one choice at each step into the path or cycle that they make.

use std::hint::select_unpredictable;

use crate::engines::frontier::plan::FrontierPlan;
use crate::engines::frontier::step::choices::Link;
use crate::model::problem::{Fold, FoldShape};

pub(crate) struct Tracer<'a> {
    plan: &'a FrontierPlan,
    /// For each vertex, the exclusive or of its two neighbours in the tour. If those are 5 and 3,
    /// it holds 6, and a walk that comes from 5 goes on to `6 ^ 5 = 3`.
    links: Vec<u32>,
    path: Vec<u32>,
    /// Without a fold, the two vertices that each choice of each step links to, and where each step's begin.
    linked: Vec<[u32; 2]>,
    first_linked: Vec<usize>,
}

impl<'a> Tracer<'a> {
    pub fn new(plan: &'a FrontierPlan) -> Self {
        let len = plan.model.fold.as_ref().map_or(plan.model.graph.len(), |fold| fold.whole_len());
        let mut linked = Vec::new();
        let mut first_linked = Vec::new();
        let beyond = len as u32;
        if plan.model.fold.is_none() {
            for (&vertex, step) in plan.order().iter().zip(&plan.schedule.steps) {
                let other = |link| match link {
                    Some(Link::Neighbour(index)) => {
                        plan.model.graph.neighbours(vertex)[index as usize]
                    }
                    Some(Link::FirstEnd) => beyond + 1,
                    Some(Link::LastEnd) => beyond,
                    None => beyond + 2,
                };
                first_linked.push(linked.len());
                linked.extend(step.choices.iter().map(|choice| choice.links.map(other)));
            }
        }
        Self { plan, links: vec![0; len + 3], path: vec![0; len], linked, first_linked }
    }

    /// The vertices in order, from the first end if there is one. `None` if a cycle lies apart.
    /// The tour of a fold comes out unfolded.
    pub fn trace(&mut self, choices: impl Iterator<Item = usize>) -> Option<&mut [u32]> {
        self.links.fill(0);
        let (behind, start) = match &self.plan.model.fold {
            None => self.link(choices),
            Some(fold) => self.link_unfolded(fold, choices)?,
        };
        // One more vertex joins a path's two ends.
        let beyond = self.path.len() as u32;
        let mut previous = behind;
        let mut here = start;
        for (step, visited) in self.path.iter_mut().enumerate() {
            if here == beyond || (step > 0 && here == start) {
                return None;
            }
            *visited = here;
            (previous, here) = (here, self.links[here as usize] ^ previous);
        }
        Some(&mut self.path)
    }

    /// Returns the vertex before the first, and the first. To spare branches, the first end links to
    /// a vertex of its own, and a link that is missing to another, whose number is then left out.
    fn link(&mut self, choices: impl Iterator<Item = usize>) -> (u32, u32) {
        let order = self.plan.order();
        let beyond = self.path.len() as u32;
        let links = &mut self.links[..];
        let mut choices = choices.peekable();
        let opening = (self.linked[choices.peek().copied().unwrap_or(0)][0], order[0]);
        for ((&vertex, first), choice) in order.iter().zip(&self.first_linked).zip(choices) {
            let [a, b] = self.linked[first + choice];
            let unless_missing = |other: u32| select_unpredictable(other == beyond + 2, 0, other);
            links[vertex as usize] ^= unless_missing(a) ^ unless_missing(b);
            links[a as usize] ^= vertex;
            links[b as usize] ^= vertex;
        }
        if self.plan.model.ends.is_none() {
            opening
        } else {
            (beyond + 1, links[beyond as usize + 1])
        }
    }

    fn link_unfolded(
        &mut self,
        fold: &Fold,
        choices: impl Iterator<Item = usize>,
    ) -> Option<(u32, u32)> {
        let schedule = &self.plan.schedule;
        let beyond = self.path.len() as u32;
        let mut first = None;
        let mut join = |vertex: u32, other: u32, is_first_end: bool| {
            self.links[vertex as usize] ^= other;
            self.links[other as usize] ^= vertex;
            if first.is_none() || is_first_end {
                first = Some((other, vertex));
            }
        };
        for ((&vertex, step), choice) in schedule.order.iter().zip(&schedule.steps).zip(choices) {
            for &link in step.choices[choice].links.iter().flatten() {
                if let Link::Neighbour(index) = link {
                    fold.unfolded(vertex, index as usize).for_each(|(a, b)| join(a, b, false));
                    continue;
                }
                match (link, fold.with_image(vertex)) {
                    (Link::FirstEnd, (a, b)) if fold.shape == FoldShape::MirroredPath => {
                        [a, b].into_iter().for_each(|end| join(end, beyond, true))
                    }
                    (_, (a, b)) if a != b => join(a, b, false),
                    _ => {}
                }
            }
        }
        first
    }
}
