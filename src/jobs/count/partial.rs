//! A count that is not final: a shard's, or one in progress. This is the stored format.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Serialize};

use super::table::Table;
use super::{By, Count, Engine, by_measure, terms};
use crate::base::error::{Error, Result};
use crate::engines::frontier;
use crate::jobs::best::Unfinished;
use crate::model::measure::{Measure, Tally};

use crate::model::query::{Closure, Equivalence, Query};
use crate::run::TourRange;
use crate::run::{Shard, ShardResult, Tile};

/// What is left of the term that was being counted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Remainder {
    Search(TourRange),
    Frontier(frontier::PendingSlices),
    Measured(Unfinished),
}

/// How the entries of a table share their steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Together {
    /// The order of the squares, which gives the entries theirs.
    pub order: Vec<u32>,
    /// How many entries the remainder is of.
    pub batch: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Sum(#[serde(with = "crate::base::decimal")] pub BigInt);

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
    pub(super) version: u32,

    // What is counted.
    pub(super) query: Query,
    by_start: bool,
    /// Any other table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    by: Option<By>,
    /// That of a histogram.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) measure: Option<Measure>,

    // How it is shared out.
    pub(super) shard: Shard,
    pub(super) engine: Engine,
    /// Whether the frontier engine counts [by cases](super::cases).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) by_cases: bool,
    /// The same in all the shards of one cut.
    pub(super) cut: u32,
    /// What this shard took of each term so far.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) tiles: Vec<Tile>,

    // What is found so far.
    /// For each class of a table's entries that is begun, the sum of its terms so far. Open tours are found by
    /// subtraction, so a shard's sum may be negative.
    pub(super) sums: Vec<Sum>,
    /// A count that needs a measure has this instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) tally: Option<Tally>,

    /// Why there is no tour, if a first look has proved that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) disproof: Option<String>,

    // What is left to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) together: Option<Together>,
    /// The class, and the term of it, that comes next. `None` at the end. Where entries are counted
    /// together, it has the place of an entry in their order instead of the class.
    pub(super) next: Option<(usize, usize)>,
    pub(super) remainder: Option<Remainder>,
}

impl Partial {
    pub(super) fn new(query: &Query, by: Option<By>, shard: Shard, engine: Engine) -> Self {
        let by_start = by == Some(By::Start);
        let by = by.filter(|&by| by != By::Start);
        Self {
            version: Self::VERSION,
            query: query.clone(),
            by_start,
            by,
            shard,
            engine,
            by_cases: false,
            cut: 0,
            tiles: Vec::new(),
            sums: Vec::new(),
            measure: None,
            tally: None,
            disproof: None,
            together: None,
            next: Some((0, 0)),
            remainder: None,
        }
    }

    pub(super) fn by(&self) -> Option<By> {
        self.by.or(self.by_start.then_some(By::Start))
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
        let first = &parts[0];
        let query = &first.query;
        let by = first.by();
        let measure = first.measure;
        let table = Table::new(query, by)?;
        let (mut total, entries, optimum) = if measure.is_some() || query.needs_tally() {
            let mut tally = Tally::default();
            for part in parts {
                tally.absorb(part.tally.clone().ok_or_else(damaged)?, query.goal);
            }
            (tally.total(), by_measure::entries_of(&tally, &table), tally.optimum)
        } else {
            let simpler = if first.engine == Engine::Frontier { table.simpler()? } else { None };
            let (total, entries) = Self::add_sums(parts, simpler.as_ref().unwrap_or(&table))?;
            (total, entries, None)
        };
        if by == Some(By::Move) {
            // Each tour is in the entries of all its moves. That of a single square has none.
            let moves = table.whole.len() - usize::from(query.closure != Closure::Closed);
            total = if moves == 0 { BigUint::from(1_u8) } else { total / moves };
        }
        let obstacle = table.whole.obstacle().or_else(|| first.disproof.clone());
        Ok(Count { total, by, measure, optimum, entries, engine: first.engine, obstacle })
    }

    fn add_sums(parts: &[Self], table: &Table) -> Result<(BigUint, BTreeMap<Vec<u32>, BigUint>)> {
        let (Self { query, engine, .. }, &Table { by, ref whole, ref classes, times, over, .. }) =
            (&parts[0], table);
        let has_terms = *engine == Engine::Frontier && whole.len() > 1;
        let directions =
            if query.equivalence == Equivalence::Undirected && whole.len() > 1 { 2 } else { 1 };
        let divisor = directions * over * if has_terms { terms::divisor(whole) } else { 1 };

        let mut total = BigUint::ZERO;
        let mut entries = BTreeMap::new();
        for (index, class) in classes.iter().enumerate() {
            let sum: Option<BigInt> = parts.iter().map(|part| Some(&part.sums.get(index)?.0)).sum();
            let sum =
                sum.and_then(|sum| sum.to_biguint()).filter(|sum| sum % divisor == BigUint::ZERO);
            let count = sum.ok_or_else(damaged)? / divisor * times;
            total += &count * class.len().max(1);
            if by != Some(By::Ends) || count != BigUint::ZERO {
                entries.extend(class.iter().map(|key| (key.clone(), count.clone())));
            }
        }
        Ok((total, entries))
    }

    pub(super) fn in_words(&self) -> String {
        let by =
            self.by().map(|by| by.to_string()).or(self.measure.map(|measure| measure.to_string()));
        format!("a count{} of {}", by.map_or(String::new(), |by| format!(" by {by}")), self.query)
    }
}

fn damaged() -> Error {
    Error::Invalid("the shards' sums are damaged".to_owned())
}

impl ShardResult for Partial {
    const VERSION: u32 = 5;

    fn shard(&self) -> Shard {
        self.shard
    }

    fn difference(&self, other: &Self) -> Option<String> {
        let is_same =
            (&self.query, self.by(), self.measure) == (&other.query, other.by(), other.measure);
        (!is_same).then(|| {
            format!("are of different jobs: {}, and {}", self.in_words(), other.in_words())
        })
    }

    fn cut(&self) -> impl PartialEq {
        (self.engine, self.by_cases, self.cut, self.together.is_some())
    }

    fn tiles(&self) -> Vec<Tile> {
        self.tiles.clone()
    }

    fn is_finished(&self) -> bool {
        self.next.is_none()
    }

    fn version(&self) -> u32 {
        self.version
    }
}
