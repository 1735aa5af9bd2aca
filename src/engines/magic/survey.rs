//! Estimates the size of the tree, by walking down it with a random sample of each level.
//!
//! Single probes would nearly all die above the widest levels. The seed is fixed, so every machine
//! finds the same sizes.

use std::ops::Range;

use super::tree::{MagicNode, MagicRules, TreeOf};
use crate::base::error::{Error, Result};
use crate::base::random::Random;
use crate::run::{Job, memory};

/// The sample of each level is an equal share of so many moves. The first survey may be out by half, so a
/// tree that takes long, but not for ever, gets a second.
const MOVES_SAMPLED: [usize; 2] = [1 << 18, 1 << 22];
const WORTH_A_SECOND: Range<f64> = 1e10..1e18;
/// Sizes stop growing here, so that their sums and ratios stay finite.
const VAST: f64 = 1e200;

pub(super) struct Survey {
    /// For each depth from 0, the positions with so many steps, and the moves that are tried from them.
    positions: Vec<f64>,
    moves: Vec<f64>,
    /// The prefixes of the first level that was sampled, in list order, and the moves below each.
    landmarks: Vec<(Vec<u32>, f64)>,
}

impl Survey {
    pub fn of<R: MagicRules>(job: &Job, tree: &TreeOf<R>) -> Result<Self> {
        let sampled = |round: usize| Self::sampling(job, tree, MOVES_SAMPLED[round] / tree.steps);
        let first = sampled(0)?;
        if WORTH_A_SECOND.contains(&first.moves()) { sampled(1) } else { Ok(first) }
    }

    /// A smaller sample would deal other subtrees to a shard, so one that does not fit is refused.
    fn sampling<R: MagicRules>(job: &Job, tree: &TreeOf<R>, most: usize) -> Result<Self> {
        let bytes_per_node = size_of::<(MagicNode<R::Position>, usize)>();
        let mut claim = job.memory.open();
        let mut random = Random::new(0, 0);
        let mut survey =
            Self { positions: vec![1.0], moves: vec![], landmarks: vec![(vec![], 0.0)] };
        // Each node, with its landmark, stands for `weight` nodes.
        let mut level = vec![(TreeOf::<R>::ROOT, 0)];
        let mut weight = 1.0;
        for number in 1..=tree.steps {
            let mut moves = Vec::new();
            for (node, landmark) in &level {
                moves.extend(tree.branches(node).into_iter().map(|to| (node, *landmark, to)));
            }
            survey.moves.push(weight * moves.len() as f64);
            if weight == 1.0 {
                let above = std::mem::take(&mut survey.landmarks);
                for (_, landmark, vertex) in &mut moves {
                    survey.landmarks.push(([&above[*landmark].0[..], &[*vertex]].concat(), 0.0));
                    *landmark = survey.landmarks.len() - 1;
                }
            }
            let stride = (moves.len() as f64 / most as f64).max(1.0);
            weight = (weight * stride).min(VAST);
            job.check()?;
            if !claim.resize((level.len() + moves.len().min(most)) * bytes_per_node) {
                let needed = memory::advice((2 * most * bytes_per_node) as f64);
                return Err(Error::OutOfReach(format!(
                    "planning this search for magic tours needs {needed}"
                )));
            }
            let mut next = Vec::with_capacity(moves.len().min(most));
            for pick in 0..moves.len().min(most) {
                let place = ((pick as f64 + random.fraction()) * stride) as usize;
                let (node, landmark, vertex) = moves[place.min(moves.len() - 1)];
                survey.landmarks[landmark].1 += weight;
                next.extend(tree.child(node, number, vertex).map(|child| (child, landmark)));
            }
            level = next;
            survey.positions.push(weight * level.len() as f64);
        }
        Ok(survey)
    }

    pub fn moves(&self) -> f64 {
        self.moves.iter().sum()
    }

    /// The first depth that has so many positions, or else the one that has the most.
    pub fn depth_with(&self, positions: f64) -> usize {
        let depths = 1..self.positions.len();
        let wanted = depths.clone().map(|depth| self.positions[depth]).fold(0.0, f64::max);
        depths
            .into_iter()
            .find(|&depth| self.positions[depth] >= wanted.min(positions))
            .unwrap_or(1)
    }

    /// The first depth whose subtrees have no more than so many moves on average.
    pub fn depth_of_subtrees(&self, moves: f64) -> usize {
        let is_deep_enough = |&depth: &usize| {
            self.moves[depth..].iter().sum::<f64>() <= moves * self.positions[depth]
        };
        (1..self.moves.len()).find(is_deep_enough).unwrap_or(self.moves.len())
    }

    /// A function from a place in list order to the share of the moves that come before it.
    pub fn gauge(&self) -> impl Fn(&[u32]) -> f64 + '_ {
        let mut before = vec![0.0];
        for (_, moves) in &self.landmarks {
            before.push(before[before.len() - 1] + moves);
        }
        move |place| {
            let is_passed = |prefix: &[u32]| prefix < place && !place.starts_with(prefix);
            let passed = self.landmarks.partition_point(|(prefix, _)| is_passed(prefix));
            before[passed] / before[before.len() - 1].max(1.0)
        }
    }
}
