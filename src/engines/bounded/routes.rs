//! A graph in layers whose every way from start to end, a *route*, is the edges of one tour.

use super::layout::Itinerary;
use super::store::{self, Claimed, PassResult};
use crate::run::Job;

#[derive(Clone, Copy)]
pub(super) struct Hop {
    pub from: u32,
    pub to: u32,
    pub choice: u8,
}

/// Routes are ranked by their choices, so a rank does not depend on how the graph was found.
pub(crate) struct Routes {
    /// One for each step.
    layers: Vec<RouteLayer>,
    ends: usize,
}

struct RouteLayer {
    hops: Claimed<Hop>,
    first_hops: Claimed<u32>,
    /// How many routes go on from each node, or `u128::MAX` if that is more.
    counts: Claimed<u128>,
}

impl Routes {
    /// Keeps what leads from node 0 of the first layer to a node of the last that `is_end`.
    pub(super) fn new(
        job: &Job,
        mut steps: Vec<Claimed<Hop>>,
        is_end: Vec<bool>,
    ) -> PassResult<Self> {
        let mut layers = Vec::new();
        let ends = is_end.iter().filter(|&&is_end| is_end).count();
        let mut numbers = renumbering(is_end);
        let mut counts_after = vec![1_u128; ends];
        while let Some(mut hops) = steps.pop() {
            job.check()?;
            hops.items.retain_mut(|hop| {
                numbers.get(hop.to as usize).copied().flatten().map(|to| hop.to = to).is_some()
            });
            let mut is_live =
                vec![false; hops.items.iter().map(|hop| hop.from as usize + 1).max().unwrap_or(0)];
            hops.items.iter().for_each(|hop| is_live[hop.from as usize] = true);
            numbers = renumbering(is_live);
            hops.items
                .iter_mut()
                .for_each(|hop| hop.from = numbers[hop.from as usize].unwrap_or(0));
            let nodes = numbers.iter().flatten().count();
            let (mut sorted, first_hops) =
                store::grouped(&hops.items, nodes, |hop| hop.from as usize);
            let count = |node: usize| {
                let own = &mut sorted[store::group(&first_hops, node)];
                own.sort_unstable_by_key(|hop| hop.choice);
                own.iter()
                    .fold(0_u128, |sum, hop| sum.saturating_add(counts_after[hop.to as usize]))
            };
            counts_after = (0..nodes).map(count).collect();
            drop(hops);
            let counts = Claimed::of(job, counts_after.clone())?;
            layers.push(RouteLayer {
                hops: Claimed::of(job, sorted)?,
                first_hops: Claimed::of(job, first_hops)?,
                counts,
            });
        }
        layers.reverse();
        Ok(Self { layers, ends })
    }

    /// It is `u128::MAX` if there are more.
    pub fn count(&self) -> u128 {
        self.layers[0].counts.items.first().copied().unwrap_or(0)
    }

    /// The routes that have these edges.
    pub(super) fn with_edges(
        &self,
        job: &Job,
        layout: &Itinerary,
        edges: &[u32],
    ) -> PassResult<Self> {
        let mut steps = Vec::new();
        let mut is_reached = vec![true];
        for (step, layer) in self.layers.iter().enumerate() {
            let own = Vec::from_iter(
                edges.iter().filter(|&&edge| layout.edges[edge as usize].ends[0] == step),
            );
            let fits = Vec::from_iter(
                layout.choices[step]
                    .iter()
                    .map(|chosen| own.iter().all(|edge| chosen.contains(edge))),
            );
            let hops = layer
                .hops
                .items
                .iter()
                .filter(|hop| is_reached[hop.from as usize] && fits[usize::from(hop.choice)]);
            let hops = Claimed::of(job, hops.copied().collect())?;
            is_reached =
                vec![
                    false;
                    self.layers.get(step + 1).map_or(self.ends, |next| next.counts.items.len())
                ];
            hops.items.iter().for_each(|hop| is_reached[hop.to as usize] = true);
            steps.push(hops);
        }
        Self::new(job, steps, is_reached)
    }

    /// Sets `edges` to those of a route, in ascending order.
    pub(super) fn unrank(&self, layout: &Itinerary, mut rank: u128, edges: &mut Vec<u32>) {
        edges.clear();
        let mut node = 0;
        for (step, layer) in self.layers.iter().enumerate() {
            for hop in &layer.hops.items[store::group(&layer.first_hops.items, node)] {
                let count =
                    self.layers.get(step + 1).map_or(1, |next| next.counts.items[hop.to as usize]);
                if rank < count {
                    edges.extend_from_slice(&layout.choices[step][usize::from(hop.choice)]);
                    node = hop.to as usize;
                    break;
                }
                rank -= count;
            }
        }
    }
}

/// The new number of each node that is kept.
fn renumbering(is_kept: Vec<bool>) -> Vec<Option<u32>> {
    let mut numbers = 0..;
    is_kept.into_iter().map(|is_kept| if is_kept { numbers.next() } else { None }).collect()
}
