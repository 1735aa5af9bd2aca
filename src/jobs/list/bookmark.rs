//! Which rows a job hands out, and how far it has come. This is the stored format.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, invalid};
use crate::base::fingerprint::RowsHash;
use crate::jobs::sample;
use crate::model::query::Query;
use crate::run::TourRange;
use crate::run::{Shard, ShardResult, Tile};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sampling {
    pub size: u64,
    #[serde(with = "crate::base::decimal")]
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
    /// The part of list order that a shard of a list is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) range: Option<TourRange>,
    /// Ties the rows of a sample to their metadata.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rows_hash: Option<RowsHash>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) optimum: Option<u64>,
    pub(super) rows: u64,
    pub(super) complete: bool,
    /// What is left of a list that is begun.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) remainder: Option<TourRange>,
    /// The magic tours that stand for the rows found so far, end to end. They wait to be sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) held: Vec<u32>,
    /// Why there is no tour, if a first look has proved that. It is only for a message.
    #[serde(skip)]
    pub(crate) disproof: Option<String>,
}

impl Bookmark {
    pub(super) fn new(query: &Query, sample: Option<Sampling>) -> Self {
        Self {
            version: Self::VERSION,
            query: query.clone(),
            sample,
            limit: None,
            shard: Shard::WHOLE,
            cut: 0,
            range: None,
            rows_hash: sample.map(|_| RowsHash::default()),
            optimum: None,
            rows: 0,
            complete: false,
            remainder: None,
            held: Vec::new(),
            disproof: None,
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

    /// The sampling method, if the rows are a sample and it is chosen.
    pub fn method(&self) -> Option<u32> {
        self.sample.map(|sample| sample.method).filter(|&method| method != sample::UNCHOSEN)
    }

    /// The value of the best tours, if the query has a [goal](Query::goal) and some tour.
    pub fn optimum(&self) -> Option<u64> {
        self.optimum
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
    /// are those of shard 0, then those of shard 1, and so on, but magic tours must then be sorted.
    pub fn merge(parts: &[Self]) -> Result<Self> {
        Self::check_whole(parts)?;
        let rows = parts.iter().fold(0, |rows, part| part.rows.saturating_add(rows));
        Ok(Self {
            shard: Shard::WHOLE,
            cut: 0,
            range: None,
            rows_hash: None,
            optimum: parts.iter().find_map(Self::optimum),
            rows,
            ..parts[0].clone()
        })
    }

    /// Whether a tour lies in the part of list order that these rows are for.
    #[cfg(feature = "files")]
    pub(crate) fn may_hold(&self, tour: &[u32]) -> bool {
        self.range.as_ref().is_none_or(|range| {
            let vertices = self.query.board.vertices();
            range.holds(&Vec::from_iter(tour.iter().map(|&square| vertices[square as usize])))
        })
    }

    /// Notes the shard's `whole` range unless the list is begun, and returns what is left of it.
    pub(super) fn begin_list(&mut self, cut: u32, whole: &TourRange) -> TourRange {
        if self.remainder.is_none() {
            (self.cut, self.range) = (cut, (self.shard != Shard::WHOLE).then(|| whole.clone()));
        }
        self.remainder.get_or_insert_with(|| whole.clone()).clone()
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
    const VERSION: u32 = 4;

    fn shard(&self) -> Shard {
        self.shard
    }

    fn difference(&self, other: &Self) -> Option<String> {
        match self.method().zip(other.method()) {
            Some((own, its)) if own != its => {
                Some(format!("were drawn by methods {own} and {its}: give both one `method`"))
            }
            _ => (self.job() != other.job())
                .then(|| format!("are of different jobs: {self}, and {other}")),
        }
    }

    fn cut(&self) -> impl PartialEq {
        self.cut
    }

    fn tiles(&self) -> Vec<Tile> {
        self.range.iter().map(TourRange::tile).collect()
    }

    fn is_finished(&self) -> bool {
        self.complete
    }

    fn version(&self) -> u32 {
        self.version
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
                let (size, of) = if size == 1 {
                    ("one".to_owned(), " of the")
                } else {
                    (size.to_string(), unique)
                };
                write!(f, "a sample of {size}{of} {} with seed {seed}", self.query)?;
                self.method()
                    .filter(|&method| method > 1)
                    .into_iter()
                    .try_for_each(|method| write!(f, ", by method {method}"))
            }
            (None, Some(1)) => write!(f, "the first of the {}", self.query),
            (None, Some(limit)) => write!(f, "a list of the first {limit} {}", self.query),
            (None, None) => write!(f, "a list of {}", self.query),
        }
    }
}
