//! Guesses the shape of the tree from random probes.
//!
//! This is Knuth's estimate with many probes abreast: go down level by level, and whenever a level
//! is too wide keep an even sample of it. The seed is fixed and the arithmetic exactly rounded, so
//! every machine makes the same guess.

use xxhash_rust::xxh3::Xxh3Default;

use super::Stretch;
use super::tree::Tree;
use crate::random::Random;
use crate::run::Shard;

pub(crate) struct Estimate {
    /// The number of nodes at each depth.
    widths: Vec<f64>,
    /// Every node of one shallow level in list order, and the share of the work below each.
    landmarks: Vec<Vec<u32>>,
    shares: Vec<f64>,
    shares_before: Vec<f64>,
}

impl Estimate {
    pub(super) fn new<const W: usize>(tree: &Tree<W>, probes: usize) -> Self {
        let mut widths = vec![0.0; tree.rules.len()];
        let mut level = tree.root_nodes();
        while level.len() < probes
            && level.first().is_some_and(|node| !node.position.free.is_empty())
        {
            widths[level[0].path.len() - 1] = level.len() as f64;
            level = level.iter().flat_map(|node| tree.children(node)).collect();
        }

        let mut work = vec![0.0; level.len()];
        let mut sample: Vec<_> = level.iter().map(|node| node.position).zip(0..).collect();
        let (mut random, mut scale) = (Random::new(0, 0), 1.0);
        while let Some((first, _)) = sample.first() {
            widths[first.depth as usize] = scale * sample.len() as f64;
            sample.iter().for_each(|&(_, landmark)| work[landmark] += scale);
            let kept = sample.len().min(probes);
            let stride = sample.len() as f64 / kept as f64;
            let mut next = Vec::with_capacity(2 * kept);
            for stratum in 0..kept {
                let pick = ((stratum as f64 + random.fraction()) * stride) as usize;
                let (position, landmark) = sample[pick.min(sample.len() - 1)];
                let moves = tree.moves(&position, level[landmark].ends);
                next.extend(
                    moves.iter().map(|vertex| (tree.rules.enter(&position, vertex), landmark)),
                );
            }
            // Past 1e200 only "hopeless" matters, and sums must stay finite.
            (sample, scale) = (next, (scale * stride).min(1e200));
        }

        // Few probes reach the bottom, and remembered positions even out the subtrees, so a
        // landmark's own estimate is only half believed.
        let total: f64 = work.iter().sum();
        let shares: Vec<f64> =
            work.iter().map(|below| (below / total + 1.0 / work.len() as f64) / 2.0).collect();
        let mut shares_before = vec![0.0];
        shares
            .iter()
            .for_each(|share| shares_before.push(shares_before[shares_before.len() - 1] + share));
        Self {
            widths,
            landmarks: level.into_iter().map(|node| node.path).collect(),
            shares,
            shares_before,
        }
    }

    pub fn nodes(&self) -> f64 {
        self.widths.iter().sum()
    }

    pub fn tours(&self) -> f64 {
        self.width(usize::MAX)
    }

    pub fn width(&self, depth: usize) -> f64 {
        self.widths[depth.min(self.widths.len() - 1)]
    }

    /// The first depth with this many nodes, or else the widest.
    pub fn depth_with(&self, nodes: f64) -> usize {
        let wanted = nodes.min(self.widths.iter().copied().fold(0.0, f64::max));
        self.widths.iter().position(|&width| width >= wanted).unwrap_or(0)
    }

    /// The share of the whole tree's work that lies before a place in list order.
    fn share_before(&self, place: &[u32]) -> f64 {
        let is_passed = |landmark: &Vec<u32>| **landmark < *place && !place.starts_with(landmark);
        self.shares_before[self.landmarks.partition_point(is_passed)]
    }

    pub fn share_of(&self, stretch: &Stretch) -> f64 {
        self.share_before(&stretch.to) - self.share_before(&stretch.from)
    }

    /// The share of a stretch's work that lies before a place in it.
    pub fn progress(&self, stretch: &Stretch, place: &[u32]) -> f64 {
        (self.share_before(place) - self.share_before(&stretch.from))
            / self.share_of(stretch).max(f64::MIN_POSITIVE)
    }

    /// The same for all the shards of one cut, and so for shards that fit together.
    pub fn fingerprint(&self, shard: Shard) -> u64 {
        let mut hasher = Xxh3Default::new();
        for (landmark, share) in
            self.landmarks.iter().zip(&self.shares).filter(|_| shard != Shard::WHOLE)
        {
            landmark.iter().for_each(|vertex| hasher.update(&vertex.to_le_bytes()));
            hasher.update(&share.to_le_bytes());
        }
        hasher.digest()
    }

    pub fn stretch_of(&self, shard: Shard) -> Stretch {
        let (range, whole) = (shard.weighted_share(self.shares.iter().copied()), Stretch::whole());
        let bound = |index: usize| self.landmarks.get(index).unwrap_or(&whole.to).clone();
        let from = if shard.index() == 0 { whole.from.clone() } else { bound(range.start) };
        Stretch { from, to: bound(range.end) }
    }
}
