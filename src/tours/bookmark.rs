//! Which rows a job hands out, and how far it has come. This is the stored format.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Result, invalid};
use crate::query::Query;
use crate::run::{Shard, ShardResult};
use crate::search::TourRange;

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sampling {
    pub size: u64,
    #[serde(with = "crate::decimal")]
    pub seed: u64,
    pub unique: bool,
    pub method: u32,
}

/// A description of a list or a sample, and of how much of it has been handed out.
///
/// It displays as the job in words. Its serialised form is read by every later release.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub(super) version: u32,
    pub(super) query: Query,
    #[serde(flatten)]
    pub(super) sample: Option<Sampling>,
    pub(super) limit: Option<u64>,
    pub(super) shard: Shard,
    /// The same in all the shards of one cut.
    pub(super) cut: u32,
    pub(super) rows: u64,
    pub(super) complete: bool,
    /// What is left of a list that is begun.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) remainder: Option<TourRange>,
}

impl Bookmark {
    pub(super) fn new(query: &Query, sample: Option<Sampling>) -> Self {
        Self {
            version: VERSION,
            query: query.clone(),
            sample,
            limit: None,
            shard: Shard::WHOLE,
            cut: 0,
            rows: 0,
            complete: false,
            remainder: None,
        }
    }

    /// What the rows are tours of.
    pub fn query(&self) -> &Query {
        &self.query
    }

    /// The seed, if the rows are a sample.
    pub fn seed(&self) -> Option<u64> {
        self.sample.map(|sample| sample.seed)
    }

    /// Which part of the job this is. A whole job is `0/1`.
    pub fn shard(&self) -> Shard {
        self.shard
    }

    /// How many tours were handed out.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Whether no tours are left.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// Checks that these are all the shards of one job, finished, and describes the whole. Its rows
    /// are those of shard 0, then those of shard 1, and so on.
    pub fn merge(parts: &[Self]) -> Result<Self> {
        Self::check_whole(parts)?;
        let rows = parts.iter().fold(0, |rows, part| part.rows.saturating_add(rows));
        Ok(Self { shard: Shard::WHOLE, cut: 0, rows, ..parts[0].clone() })
    }

    pub(super) fn check_is_same_job(&self, saved: &Self) -> Result<()> {
        saved.check_version()?;
        if (saved.job(), saved.shard) != (self.job(), self.shard) {
            invalid!("the checkpoint belongs to another job: {saved}");
        }
        Ok(())
    }

    fn job(&self) -> (&Query, Option<Sampling>, Option<u64>) {
        (&self.query, self.sample, self.limit)
    }
}

impl ShardResult for Bookmark {
    fn shard(&self) -> Shard {
        self.shard
    }

    fn mismatch(&self, other: &Self) -> Option<String> {
        if self.job() != other.job() {
            return Some(format!("these shards are of different jobs: {self}, and {other}"));
        }
        let (first, second) = (self.shard, other.shard);
        (first.count() == second.count() && self.cut != other.cut).then(|| {
            format!("shards {first} and {second} were cut differently: run them with one version")
        })
    }

    fn is_finished(&self) -> bool {
        self.complete
    }

    fn check_version(&self) -> Result<()> {
        if self.version != VERSION {
            invalid!(
                "these tours were stored in format {}, which needs a newer ktour",
                self.version
            );
        }
        Ok(())
    }
}

impl fmt::Display for Bookmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shard != Shard::WHOLE {
            write!(f, "shard {} of ", self.shard)?;
        }
        match (self.sample, self.limit) {
            (Some(Sampling { size, seed, unique, .. }), _) => {
                let unique = if unique { " unique" } else { "" };
                write!(f, "a sample of {size}{unique} {} with seed {seed}", self.query)
            }
            (None, Some(limit)) => write!(f, "a list of the first {limit} {}", self.query),
            (None, None) => write!(f, "a list of {}", self.query),
        }
    }
}
