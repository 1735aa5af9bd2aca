//! Guesses the shape of the tree from random probes.
//!
//! This is Knuth's estimate with many probes abreast: go down level by level, and whenever a level
//! is too wide keep an even sample of it. The seed is fixed and the arithmetic exactly rounded, so
//! every machine makes the same guess.

use xxhash_rust::xxh3::Xxh3Default;

use super::tree::Tree;
use super::{Split, TourRange};
use crate::base::random::Random;
use crate::run::Shard;

pub(crate) struct TreeShape {
    /// The number of nodes at each depth.
    widths: Vec<f64>,
    /// The number of subtrees that a cut at each slack makes.
    subtrees: Vec<f64>,
    /// Every node of one shallow level in list order, and the share of the work below each.
    landmarks: Vec<Vec<u32>>,
    shares: Vec<f64>,
    shares_before: Vec<f64>,
}

impl TreeShape {
    pub(super) fn new<const W: usize>(tree: &Tree<W>, probes: usize) -> Self {
        let mut widths = vec![0.0; tree.rules.len()];
        let mut subtrees = vec![0.0; 2 * tree.rules.len() + 1];
        let mut count_subtree = |parent_slack: usize, slack: usize, weight: f64| {
            subtrees[slack..parent_slack].iter_mut().for_each(|count| *count += weight);
        };
        let mut level = tree.root_nodes();
        level
            .iter()
            .for_each(|root| count_subtree(2 * tree.rules.len() + 1, root.position.slack(), 1.0));
        while level.len() < probes
            && level.first().is_some_and(|node| !node.position.free.is_empty())
        {
            widths[level[0].path.len() - 1] = level.len() as f64;
            for node in std::mem::take(&mut level) {
                for child in tree.children(&node) {
                    count_subtree(node.position.slack(), child.position.slack(), 1.0);
                    level.push(child);
                }
            }
        }

        let mut work = vec![0.0; level.len()];
        let mut sample: Vec<_> = level.iter().map(|node| node.position).zip(0..).collect();
        let mut random = Random::new(0, 0);
        let mut scale = 1.0;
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
                for child in moves.iter().map(|vertex| tree.rules.enter(&position, vertex)) {
                    count_subtree(position.slack(), child.slack(), scale * stride);
                    next.push((child, landmark));
                }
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
            subtrees,
            landmarks: level.into_iter().map(|node| node.path).collect(),
            shares,
            shares_before,
        }
    }

    pub fn nodes(&self) -> f64 {
        self.widths.iter().sum()
    }

    pub fn steps(&self) -> usize {
        self.widths.len()
    }

    pub fn tours(&self) -> f64 {
        self.width(usize::MAX)
    }

    pub fn width(&self, depth: usize) -> f64 {
        self.widths[depth.min(self.widths.len() - 1)]
    }

    /// The highest cut that makes this many subtrees, or else the one that makes the most.
    pub fn split_into(&self, subtrees: f64) -> Split {
        Split::Slack(self.slack_for(subtrees))
    }

    pub fn slack_for(&self, subtrees: f64) -> usize {
        let wanted = subtrees.min(self.subtrees.iter().copied().fold(0.0, f64::max));
        self.subtrees.iter().rposition(|&count| count >= wanted).unwrap_or(0)
    }

    /// The share of the whole tree's work that lies before a place in list order.
    fn share_before(&self, place: &[u32]) -> f64 {
        let is_passed = |landmark: &Vec<u32>| **landmark < *place && !place.starts_with(landmark);
        self.shares_before[self.landmarks.partition_point(is_passed)]
    }

    pub fn share_of(&self, range: &TourRange) -> f64 {
        self.share_before(&range.to) - self.share_before(&range.from)
    }

    /// About how much of a range lies before a place.
    pub fn share_done(&self, range: &TourRange, place: &[u32]) -> f64 {
        (self.share_before(place) - self.share_before(&range.from))
            / self.share_of(range).max(f64::MIN_POSITIVE)
    }

    /// The place that has about `share` of a range before it.
    pub fn place_within(&self, range: &TourRange, share: f64) -> Vec<u32> {
        let wanted = self.share_before(&range.from) + share * self.share_of(range);
        let landmark = self.landmarks.get(self.shares_before.partition_point(|&at| at < wanted));
        landmark.unwrap_or(&range.to).min(&range.to).max(&range.from).clone()
    }

    /// A function that gives the share of a range that is done, from the place reached and a guess
    /// at the share of the whole tree since the last call. Both are rough, so it takes their mean.
    pub fn gauge(&self, range: &TourRange) -> impl FnMut(&[u32], f64) -> f64 + use<'_> {
        let range = range.clone();
        let length = self.share_of(&range).max(f64::MIN_POSITIVE);
        let mut by_steps = None;
        move |place, step| {
            let by_landmarks = self.share_done(&range, place);
            let by_steps = by_steps.get_or_insert(by_landmarks);
            *by_steps += step / length;
            by_landmarks.midpoint(by_steps.min(1.0))
        }
    }

    /// The same for all the shards of one cut, and so for shards that fit together.
    pub fn fingerprint(&self, shard: Shard) -> u64 {
        let mut hasher = Xxh3Default::new();
        if shard != Shard::WHOLE {
            for (landmark, share) in self.landmarks.iter().zip(&self.shares) {
                landmark.iter().for_each(|vertex| hasher.update(&vertex.to_le_bytes()));
                hasher.update(&share.to_le_bytes());
            }
        }
        hasher.digest()
    }

    pub fn range_of(&self, shard: Shard) -> TourRange {
        let range = shard.weighted_share(self.shares.iter().copied());
        let whole = TourRange::whole();
        let bound = |index: usize| self.landmarks.get(index).unwrap_or(&whole.to).clone();
        let from = if shard.index() == 0 { whole.from.clone() } else { bound(range.start) };
        TourRange { from, to: bound(range.end) }
    }
}
