//! A finished count.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use num_bigint::{BigInt, BigUint};

/// How tours are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Backtracking. It takes any query, on up to 512 squares.
    Search,
    /// Dynamic programming, which never visits a tour. It takes no clues but the first and last
    /// step, and does not count distinct tours.
    Frontier,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Search => "search",
            Self::Frontier => "frontier",
        })
    }
}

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
    pub(super) by_start: BTreeMap<u32, BigUint>,
    pub(super) engine: Engine,
    pub(super) obstacle: Option<String>,
}

impl Count {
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

    /// The tours from one square, if they were counted [`by_start`](crate::Counter::by_start).
    pub fn starting_at(&self, square: u32) -> Option<Self> {
        let total = self.by_start.get(&square)?.clone();
        Some(Self { total, by_start: BTreeMap::new(), engine: self.engine, obstacle: None })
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
