//! A finished count.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use num_bigint::{BigInt, BigUint};

use super::By;
use super::Engine;
use crate::model::measure::Measure;

/// An exact number of tours, of any size.
///
/// It displays in decimal digits, compares with integers, and converts to a [`BigUint`].
///
/// ```
/// use ktour::{BigUint, Counter, Query, Run};
/// let count = Counter::new(&Query::new("3x100".parse()?)).count(&Run::new())?;
/// assert!(count > u128::MAX);
/// assert_eq!(BigUint::from(count) % 2_u8, BigUint::ZERO);
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Count {
    pub(super) total: BigUint,
    pub(super) by: Option<By>,
    pub(super) measure: Option<Measure>,
    pub(super) optimum: Option<u64>,
    /// By their squares, or by their values in a histogram.
    pub(super) entries: BTreeMap<Vec<u32>, BigUint>,
    pub(super) engine: Engine,
    pub(super) obstacle: Option<String>,
}

impl Count {
    pub(super) fn searched(total: u64, obstacle: Option<String>) -> Self {
        let entries = BTreeMap::new();
        Self {
            total: total.into(),
            by: None,
            measure: None,
            optimum: None,
            entries,
            engine: Engine::Search,
            obstacle,
        }
    }

    /// The number, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        u128::try_from(&self.total).ok()
    }

    /// The engine that counted.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Why the count is 0, if that was plain without counting.
    pub fn obstacle(&self) -> Option<&str> {
        self.obstacle.as_deref()
    }

    /// The tours from one square, if they were counted by [`By::Start`].
    pub fn starting_at(&self, square: u32) -> Option<Self> {
        if self.by != Some(By::Start) {
            return None;
        }
        self.entries.get(&[square][..]).map(|count| self.part(count))
    }

    /// Which table was counted, if any.
    pub fn by(&self) -> Option<By> {
        self.by
    }

    /// The entries of the table in ascending order, each with its one or two squares. The count
    /// itself is their sum or, for a table of moves, the number of tours.
    ///
    /// ```
    /// use ktour::{By, Counter, Query, Run};
    /// let query = Query::new("5x5".parse()?).with_start(0)?;
    /// let count = Counter::new(&query).by(By::Next).count(&Run::new())?;
    /// let entries = Vec::from_iter(count.entries().map(|(squares, count)| (squares[0], count.to_string())));
    /// assert_eq!(entries, [(7, "152".into()), (11, "152".into())]);
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn entries(&self) -> impl Iterator<Item = (&[u32], Self)> {
        let entries = if self.by.is_some() { self.entries.iter() } else { Default::default() };
        entries.map(|(squares, count)| (&squares[..], self.part(count)))
    }

    /// The value of the best tours, if the query has a [goal](crate::Query::goal) and some tour.
    pub fn optimum(&self) -> Option<u64> {
        self.optimum
    }

    /// Which measure the tours were counted [by](crate::Counter::by_measure), if any.
    pub fn measure(&self) -> Option<Measure> {
        self.measure
    }

    /// Each value of that measure that some tour has, in ascending order, with its count.
    ///
    /// ```
    /// use ktour::{Counter, Measure, Query, Run};
    /// let query = Query::new("3x4".parse()?);
    /// let count = Counter::new(&query).by_measure(Measure::Turns).count(&Run::new())?;
    /// let bars = Vec::from_iter(count.histogram().map(|(turns, count)| (turns, count.to_string())));
    /// assert_eq!(bars, [(10, "16".into())]);
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn histogram(&self) -> impl Iterator<Item = (u64, Self)> {
        let entries = if self.measure.is_some() { self.entries.iter() } else { Default::default() };
        entries.map(|(value, count)| (value[0].into(), self.part(count)))
    }

    /// This count over another, such as an entry over its table's. It is 0 if the other is.
    pub fn share_of(&self, whole: &Self) -> f64 {
        // Both may be too large for a float, but their leading bits are not.
        let shift = self.total.bits().max(whole.total.bits()).saturating_sub(64);
        let leading =
            |count: &Self| u64::try_from(&count.total >> shift).unwrap_or(u64::MAX) as f64;
        if whole.total == BigUint::ZERO { 0.0 } else { leading(self) / leading(whole) }
    }

    fn part(&self, total: &BigUint) -> Self {
        Self {
            total: total.clone(),
            by: None,
            measure: None,
            optimum: self.optimum,
            entries: BTreeMap::new(),
            engine: self.engine,
            obstacle: None,
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.total.fmt(f)
    }
}

impl From<Count> for BigUint {
    fn from(count: Count) -> Self {
        count.total
    }
}

impl From<&Count> for BigUint {
    fn from(count: &Count) -> Self {
        count.total.clone()
    }
}

// The count goes on the left. Comparisons of an integer with a count would make expressions such as
// `integer < other.into()` ambiguous in every program that uses this crate.
macro_rules! compare_with {
    ($($integer:ty),*) => {$(
        impl PartialEq<$integer> for Count {
            fn eq(&self, other: &$integer) -> bool {
                self.partial_cmp(other) == Some(Ordering::Equal)
            }
        }

        impl PartialOrd<$integer> for Count {
            fn partial_cmp(&self, other: &$integer) -> Option<Ordering> {
                Some(BigInt::from(self.total.clone()).cmp(&BigInt::from(*other)))
            }
        }

        )*};
}
compare_with!(i32, i64, u32, u64, u128, usize);
