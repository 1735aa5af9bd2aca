//! Gives every measure of a tour.

use super::{Measure, Ruler};
use crate::base::error::Result;
use crate::model::check::Checker;
use crate::model::fault::Fault;
use crate::model::query::Query;

/// Checks and measures tours made by any program.
///
/// ```
/// use ktour::{Measure, Measurer, Query};
/// let mut measurer = Measurer::new(&Query::new("3x4".parse()?))?;
/// let found = measurer.measure(&[0, 6, 8, 1, 7, 9, 2, 4, 10, 3, 5, 11]).unwrap();
/// assert_eq!((found.is_closed(), found.value(Measure::Turns)), (false, Some(10)));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone)]
pub struct Measurer {
    query: Query,
    checker: Checker,
    ruler: Ruler,
    found: Measurements,
}

/// What a [`Measurer`] found of one tour.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Measurements {
    is_closed: bool,
    is_magic: bool,
    measures: Vec<Measure>,
    values: Vec<u64>,
}

impl Measurements {
    /// Whether the tour's last square is one move from its first.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Whether the step numbers add up alike in all rows, and alike in all columns. With holes they never do.
    pub fn is_magic(&self) -> bool {
        self.is_magic
    }

    /// `None` if the piece does not have this measure.
    pub fn value(&self, measure: Measure) -> Option<u64> {
        Some(self.values[self.measures.iter().position(|&own| own == measure)?])
    }

    /// One for each of [`Measurer::measures`].
    pub fn values(&self) -> &[u64] {
        &self.values
    }
}

impl Measurer {
    /// A measurer for the tours that `query` selects. Its board must be flat.
    pub fn new(query: &Query) -> Result<Self> {
        Ok(Self {
            ruler: Ruler::of_squares(query)?,
            query: query.clone(),
            checker: Checker::new(query),
            found: Measurements { measures: Measure::all_of(query)?, ..Measurements::default() },
        })
    }

    /// Every measure that the piece has.
    pub fn measures(&self) -> &[Measure] {
        &self.found.measures
    }

    /// Measures a tour, or says why it is none.
    pub fn measure(&mut self, tour: &[u32]) -> Result<&Measurements, Fault> {
        self.checker.check(tour)?;
        Ok(self.measure_sound(tour))
    }

    pub(crate) fn measure_sound(&mut self, tour: &[u32]) -> &Measurements {
        self.ruler.values(&self.found.measures, tour, &mut self.found.values);
        self.found.is_closed = self.query.is_closed(tour);
        self.found.is_magic = !self.query.board.has_holes() && self.has_equal_sums(tour);
        &self.found
    }

    fn has_equal_sums(&self, tour: &[u32]) -> bool {
        // The first row nearly always tells, and takes no table.
        let columns = self.query.board.columns() as u32;
        let in_first_row =
            |(step, &square): (u32, &u32)| u64::from(if square < columns { step } else { 0 });
        let first_row: u64 = (1..).zip(tour).map(in_first_row).sum();
        2 * first_row == u64::from(columns) * (tour.len() as u64 + 1)
            && self.query.board.line_sums(tour).iter().all(|line| line.is_magic())
    }
}
