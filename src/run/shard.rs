//! One part of a job that is spread over many processes.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::base::error::{Error, Result, invalid, quoted};

const MAX_SHARDS: usize = 1_000_000;

/// Part `I` of `N`, counted from 0 and written `I/N`. The cut depends on the job and `N` alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The whole job, `0/1`.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Part `index` of `count`, which may be up to 1,000,000.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        if !(1..=MAX_SHARDS).contains(&count) {
            invalid!("the number of shards must be from 1 to {MAX_SHARDS}");
        }
        if index >= count {
            invalid!("shards count from 0, so the last of {count} is {}/{count}", count - 1);
        }
        Ok(Self { index, count })
    }

    /// Which part this is, from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// How many parts there are.
    pub fn count(self) -> usize {
        self.count
    }

    /// Checks that `shards` are all the parts of one cut, each once. The error names the missing
    /// ones in the form that `sbatch --array` takes.
    pub(crate) fn check_complete(shards: &[Self]) -> Result<()> {
        let Some(&Self { count, .. }) = shards.first() else { invalid!("there are no shards") };
        let mut is_present = vec![false; count];
        for shard in shards {
            if shard.count != count {
                invalid!("shards of {count} and shards of {} do not go together", shard.count);
            }
            if std::mem::replace(&mut is_present[shard.index], true) {
                invalid!("shard {shard} is given twice");
            }
        }
        let missing: Vec<usize> = (0..count).filter(|&index| !is_present[index]).collect();
        let run = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        // Slurm takes task ids up to 1,000, to which the script adds an offset.
        let array = |shards: &[usize]| {
            let offset = shards[0] / 1000 * 1000;
            let tasks = Vec::from_iter(shards.iter().map(|shard| shard - offset));
            let runs = Vec::from_iter(tasks.chunk_by(|a, b| a + 1 == *b).map(run));
            format!("KTOUR_OFFSET={offset} and --array={}", runs.join(","))
        };
        let arrays = Vec::from_iter(missing.chunk_by(|a, b| a / 1000 == b / 1000).map(array));
        if !arrays.is_empty() {
            invalid!(
                "{} of {count} shards are missing; run them with {}",
                missing.len(),
                arrays.join("\nand with ")
            );
        }
        Ok(())
    }

    /// This shard's even share of `0..total`.
    pub(crate) fn share(self, total: u64) -> Range<u64> {
        let boundary =
            |index: usize| (u128::from(total) * index as u128 / self.count as u128) as u64;
        boundary(self.index)..boundary(self.index + 1)
    }

    /// This shard's run of items, when all shards take about the same total weight.
    pub(crate) fn weighted_share(self, weights: impl Iterator<Item = f64> + Clone) -> Range<usize> {
        let total: f64 = weights.clone().sum();
        let boundary = |index: usize| {
            let goal = total * index as f64 / self.count as f64;
            let mut sum = 0.0;
            let is_before_goal = |&weight: &f64| {
                sum += weight;
                index == self.count || sum - weight / 2.0 < goal
            };
            weights.clone().take_while(is_before_goal).count()
        };
        boundary(self.index)..boundary(self.index + 1)
    }
}

/// The keys that one shard took of something sorted, as proof that the shards cover it exactly.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tile {
    /// A fingerprint of what the keys mean.
    #[serde(with = "crate::base::decimal")]
    pub frame: u64,
    /// Keys compare as words do in a dictionary, so the empty one is the lowest.
    pub from: Vec<u64>,
    /// The first key that is left to the next shard, or `None` if there is none.
    pub to: Option<Vec<u64>>,
}

impl Tile {
    fn leads_to(&self, next: &Self) -> bool {
        // A shard past the end has nothing, and begins at a key that no tour has.
        let meets = self
            .to
            .as_ref()
            .map_or(next.to.is_none() && next.from == [Self::END], |to| *to == next.from);
        self.frame == next.frame && meets
    }

    pub const END: u64 = u64::MAX;
}

/// What one shard of a count, list or sample produced.
pub(crate) trait ShardResult {
    /// The format in which it is written. Every earlier one is read.
    const VERSION: u32;
    fn shard(&self) -> Shard;

    fn version(&self) -> u32;

    /// How two results differ, if they are not of the same job.
    fn difference(&self, other: &Self) -> Option<String>;

    /// The same in all the shards of one cut.
    fn cut(&self) -> impl PartialEq;

    /// Its tile in each part of the job that was cut up. Shards of format 1 have none.
    fn tiles(&self) -> Vec<Tile>;

    fn is_finished(&self) -> bool;

    fn check_version(&self) -> Result<()> {
        if !(1..=Self::VERSION).contains(&self.version()) {
            invalid!("this was stored in format {}, which needs a newer ktour", self.version());
        }
        Ok(())
    }

    /// Checks that `parts` are all the shards of one job, each once and finished.
    fn check_whole(parts: &[Self]) -> Result<()>
    where
        Self: Sized,
    {
        for part in parts {
            part.check_version()?;
            let first = parts[0].shard();
            let own = part.shard();
            if let Some(difference) = parts[0].difference(part) {
                invalid!("shards {first} and {own} {difference}");
            } else if first.count == own.count && parts[0].cut() != part.cut() {
                invalid!(
                    "shards {first} and {own} were cut differently: run them with one engine and version"
                );
            }
            if !part.is_finished() {
                invalid!("shard {} is unfinished: run it again", part.shard());
            }
        }
        Shard::check_complete(&parts.iter().map(Self::shard).collect::<Vec<_>>())?;
        let mut tiled = Vec::from_iter(parts.iter().map(|part| (part.shard(), part.tiles())));
        tiled.sort_by_key(|(shard, _)| shard.index);
        let meet = |a: &[Tile], b: &[Tile]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.leads_to(b))
        };
        for (index, (shard, tiles)) in
            tiled.iter().enumerate().filter(|(_, part)| !part.1.is_empty())
        {
            let begins_well = index > 0 || tiles.iter().all(|tile| tile.from.is_empty());
            let ends_well = match tiled.get(index + 1) {
                Some((_, next)) => next.is_empty() || meet(tiles, next),
                None => tiles.iter().all(|tile| tile.to.is_none()),
            };
            if !(begins_well && ends_well) {
                invalid!(
                    "shard {shard} does not meet its neighbour, so they were cut differently: run them with one version"
                );
            }
        }
        Ok(())
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('/');
        match parts.map(|(index, count)| (index.trim().parse(), count.trim().parse())) {
            Some((Ok(index), Ok(count))) => Self::new(index, count),
            _ => invalid!("{} is not a shard: write I/N, as in 0/16", quoted(text)),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
