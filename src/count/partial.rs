//! A count that is not final: a shard's, or one in progress. This is the stored format.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Serialize};

use super::{Count, Engine};
use crate::error::{Error, Result, invalid};
use crate::frontier;
use crate::problem::{Problem, orbit};
use crate::query::{Equivalence, Query};
use crate::run::{Shard, ShardResult, Tile};
use crate::search::TourRange;

const VERSION: u32 = 1;

/// What is left of the term that was being counted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Remainder {
    Search(TourRange),
    Frontier(frontier::PendingSlices),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Sum(#[serde(with = "crate::decimal")] pub BigInt);

/// Part of a count: what one shard found, or how far a stopped count got.
///
/// ```
/// use ktour::{Counter, Partial, Query, Run, Shard};
/// let query = Query::new("5x5".parse()?);
/// let mut parts = Vec::new();
/// for index in 0..3 {
///     parts.push(Counter::new(&query).count_shard(Shard::new(index, 3)?, &Run::new())?);
/// }
/// assert_eq!(Partial::merge(&parts)?.to_string(), "1728");
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partial {
    version: u32,
    pub(super) query: Query,
    pub(super) by_start: bool,
    pub(super) shard: Shard,
    pub(super) engine: Engine,
    /// The same in all the shards of one cut.
    pub(super) cut: u32,
    /// What this shard took of each term so far.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) tiles: Vec<Tile>,
    /// For each group of starts that is begun, the directed tours so far. Open tours are found by
    /// subtraction, so a shard's sum may be negative.
    pub(super) sums: Vec<Sum>,
    /// The group, and the term of it, that comes next. `None` at the end.
    pub(super) next: Option<(usize, usize)>,
    pub(super) remainder: Option<Remainder>,
}

impl Partial {
    pub(super) fn new(query: &Query, by_start: bool, shard: Shard, engine: Engine) -> Self {
        let (query, sums) = (query.clone(), Vec::new());
        Self {
            version: VERSION,
            query,
            by_start,
            shard,
            engine,
            cut: 0,
            tiles: Vec::new(),
            sums,
            next: Some((0, 0)),
            remainder: None,
        }
    }

    /// What is being counted.
    pub fn query(&self) -> &Query {
        &self.query
    }

    pub(super) fn is_begun(&self) -> bool {
        self.next != Some((0, 0)) || self.remainder.is_some()
    }

    /// Adds up the finished results of all the shards of a count, in any order.
    pub fn merge(parts: &[Self]) -> Result<Count> {
        Self::check_whole(parts)?;
        let (first, damaged) =
            (&parts[0], || Error::Invalid("the shards' sums are damaged".to_owned()));
        let problem = Problem::new(&first.query)?;
        let groups = start_groups(&problem, first.by_start);
        let (mut total, mut by_start) = (BigUint::ZERO, BTreeMap::new());
        for (index, group) in groups.iter().enumerate() {
            let sum: Option<BigInt> = parts.iter().map(|part| Some(&part.sums.get(index)?.0)).sum();
            let mut count = sum.and_then(|sum| sum.to_biguint()).ok_or_else(damaged)?;
            if first.query.equivalence == Equivalence::Undirected && problem.len() > 1 {
                count /= 2_u32;
            }
            total += &count * group.len().max(1);
            by_start.extend(group.iter().map(|&square| (square, count.clone())));
        }
        Ok(Count { total, by_start, engine: first.engine, obstacle: problem.obstacle() })
    }
}

impl ShardResult for Partial {
    fn shard(&self) -> Shard {
        self.shard
    }

    fn mismatch(&self, other: &Self) -> Option<String> {
        let shards = format_args!("shards {} and {}", self.shard, other.shard);
        if (&self.query, self.by_start) != (&other.query, other.by_start) {
            return Some(format!(
                "{shards} are of different jobs: {}, and {}",
                self.query, other.query
            ));
        }
        let is_cut_alike = (self.engine, self.cut) == (other.engine, other.cut);
        (self.shard.count() == other.shard.count() && !is_cut_alike)
            .then(|| format!("{shards} were cut differently: run them with one engine and version"))
    }

    fn tiles(&self) -> Vec<Tile> {
        self.tiles.clone()
    }

    fn is_finished(&self) -> bool {
        self.next.is_none()
    }

    fn check_version(&self) -> Result<()> {
        if self.version != VERSION {
            invalid!("this count was stored in format {}, which needs a newer ktour", self.version);
        }
        Ok(())
    }
}

/// The start squares, grouped so that one count serves a group. A plain count is one empty group.
pub(super) fn start_groups(problem: &Problem, by_start: bool) -> Vec<Vec<u32>> {
    if !by_start {
        return vec![Vec::new()];
    }
    if problem.is_cyclic() {
        return vec![problem.embedding.squares.clone()];
    }
    let symmetries = problem.symmetries();
    let classes = problem.graph.vertices().map(|vertex| (vertex, orbit(&symmetries, vertex)));
    let squares = |(_, class): (u32, Vec<u32>)| {
        class.iter().map(|&vertex| problem.embedding.squares[vertex as usize]).collect()
    };
    classes.filter(|(vertex, class)| class[0] == *vertex).map(squares).collect()
}
