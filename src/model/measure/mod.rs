//! Measures of tours, such as their turns and crossings. `geometry` has the angles and crossings of moves,
//! a `ruler` measures one tour, and a `tally` adds up tours by their values and keeps the best.

pub(crate) mod geometry;
mod measurer;
mod ruler;
pub(crate) mod tally;

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use self::geometry::Corner;
pub use self::measurer::{Measurements, Measurer};
pub(crate) use self::ruler::Ruler;
pub(crate) use self::tally::{Grouping, Question, Tally};
use crate::base::error::{Error, Result, invalid, quoted};
use crate::model::query::Query;

/// A whole number that each tour of a flat board has.
///
/// The move from the last square back to the first counts only under
/// [`Closure::Closed`](crate::Closure::Closed). Without it, the two ends have no angle.
///
/// ```
/// use ktour::{Closure, Counter, Measure, Query, Run};
/// let query = Query::new("6x6".parse()?).with_closure(Closure::Closed);
/// let count = Counter::new(&query.with_fewest(Measure::Turns)?).count(&Run::new())?;
/// assert_eq!(count.optimum(), Some(32));
/// assert_eq!("angle-90".parse(), Ok(Measure::Angle(90)));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Measure {
    /// The squares where the tour's two moves meet at so many degrees, rounded. 180 is straight on.
    Angle(u8),
    /// The squares with an angle under 90 degrees.
    Acute,
    /// The squares with an angle over 90 degrees, 180 included.
    Obtuse,
    /// The squares with any angle but 180 degrees.
    Turns,
    /// The pairs of moves that cross at a point inside both.
    Crossings,
}

const OF_EVERY_PIECE: [Measure; 4] =
    [Measure::Acute, Measure::Obtuse, Measure::Turns, Measure::Crossings];

impl Measure {
    /// Every measure that the query's piece has, the angles first. The board must be flat.
    pub fn all_of(query: &Query) -> Result<Vec<Self>> {
        let leaps = query.piece.moves();
        let pairs = leaps.iter().flat_map(|&a| leaps.iter().map(move |&b| (a, b)));
        let corners = pairs.filter(|(a, b)| a != b).map(|(a, b)| Corner::between(a, b));
        let angles = BTreeSet::from_iter(corners.map(|corner| corner.degrees));
        let all = Vec::from_iter(angles.into_iter().map(Self::Angle).chain(OF_EVERY_PIECE));
        if !query.board.is_flat() {
            invalid!(
                "measures are for flat boards only, and not for wrapped boards, boxes or graphs. \
                 On a flat board there are {}",
                listed(&all)
            );
        }
        Ok(all)
    }

    /// The measure of this name, if the query's tours have it. The error lists those that they have.
    pub fn named(name: &str, query: &Query) -> Result<Self> {
        let all = Self::all_of(query)?;
        match name.parse().ok().filter(|measure| all.contains(measure)) {
            Some(measure) => Ok(measure),
            None => invalid!(
                "{} is not a measure of {} tours, which have {}",
                quoted(name),
                query.piece,
                listed(&all)
            ),
        }
    }

    pub(crate) fn check(self, query: &Query) -> Result<()> {
        Self::named(&self.to_string(), query).map(drop)
    }

    /// What it counts, as a plural noun.
    pub(crate) fn in_words(self) -> String {
        match self {
            Self::Angle(degrees) => format!("angles of {degrees} degrees"),
            Self::Acute | Self::Obtuse => format!("{self} angles"),
            Self::Turns | Self::Crossings => self.to_string(),
        }
    }

    pub(crate) fn counts(self, corner: Corner) -> bool {
        match self {
            Self::Angle(degrees) => corner.degrees == degrees,
            Self::Acute => corner.to_right_angle.is_lt(),
            Self::Obtuse => corner.to_right_angle.is_gt(),
            Self::Turns => !corner.is_straight,
            Self::Crossings => false,
        }
    }
}

fn listed(measures: &[Measure]) -> String {
    Vec::from_iter(measures.iter().map(Measure::to_string)).join(", ")
}

/// Reads `angle-D`, `acute`, `obtuse`, `turns` or `crossings`.
impl FromStr for Measure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase().replace('_', "-");
        let mut all = (0..=180).map(Self::Angle).chain(OF_EVERY_PIECE);
        all.find(|measure| measure.to_string() == name).ok_or_else(|| {
            let others = listed(&OF_EVERY_PIECE);
            Error::Invalid(format!("{} is not a measure: use angle-D, {others}", quoted(text)))
        })
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Angle(degrees) => write!(f, "angle-{degrees}"),
            Self::Acute => f.write_str("acute"),
            Self::Obtuse => f.write_str("obtuse"),
            Self::Turns => f.write_str("turns"),
            Self::Crossings => f.write_str("crossings"),
        }
    }
}

impl From<Measure> for String {
    fn from(measure: Measure) -> Self {
        measure.to_string()
    }
}

impl TryFrom<String> for Measure {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

/// Which tours are best. It displays as `the fewest turns`, for example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Goal {
    /// Those with the lowest value.
    Fewest(Measure),
    /// Those with the highest value.
    Most(Measure),
}

impl Goal {
    /// What the tours are judged by.
    pub fn measure(self) -> Measure {
        match self {
            Self::Fewest(measure) | Self::Most(measure) => measure,
        }
    }

    /// A value as a *score*, of which less is always better.
    pub(crate) fn score(self, value: u64) -> i64 {
        if let Self::Fewest(_) = self { value as i64 } else { -(value as i64) }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extreme = if let Self::Fewest(_) = self { "fewest" } else { "most" };
        write!(f, "the {extreme} {}", self.measure().in_words())
    }
}

/// What is known of an optimum that is not proved yet. It displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    pub(crate) goal: Goal,
    pub(crate) proved: Option<u64>,
    pub(crate) reached: Option<u64>,
}

impl Bound {
    /// A value that no tour is better than.
    pub fn proved(&self) -> Option<u64> {
        self.proved
    }

    /// The value of the best tour so far.
    pub fn reached(&self) -> Option<u64> {
        self.reached
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let better = if let Goal::Fewest(_) = self.goal { "fewer" } else { "more" };
        let things = self.goal.measure().in_words();
        match (self.proved, self.reached) {
            (Some(proved), None) => write!(f, "no tour has {better} than {proved} {things}"),
            (Some(proved), Some(reached)) => {
                write!(f, "no tour has {better} than {proved} {things}, and one has {reached}")
            }
            (None, Some(reached)) => write!(f, "the best tour so far has {reached} {things}"),
            (None, None) => f.write_str("no tour is found yet"),
        }
    }
}
