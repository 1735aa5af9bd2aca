//! Checks that a tour is one of the best.

use super::Solver;
use crate::base::error::{Error, Result};
use crate::model::fault::{Category, Fault};
use crate::model::measure::{Goal, Ruler};
use crate::model::query::Query;
use crate::run::Run;

pub(crate) struct Standard {
    goal: Goal,
    optimum: u64,
    ruler: Ruler,
}

impl Standard {
    /// Finds the optimum. There is no standard without a goal, or without a tour.
    pub fn of(query: &Query, run: &Run) -> Result<Option<Self>> {
        let Some(goal) = query.goal else { return Ok(None) };
        let mut ruler = Ruler::of_squares(query)?;
        match Solver::new(query).solve(run) {
            Err(Error::NoTour(_)) => Ok(None),
            best => Ok(Some(Self { goal, optimum: ruler.value(goal.measure(), &best?), ruler })),
        }
    }

    /// For a sound tour of squares.
    pub fn check(&mut self, tour: &[u32]) -> Result<(), Fault> {
        let measure = self.goal.measure();
        let optimum = self.optimum;
        let value = self.ruler.value(measure, tour);
        if value == optimum {
            return Ok(());
        }
        let problem =
            format!("the tour has {value} {}, and the best have {optimum}", measure.in_words());
        Err(Fault::new(1, Category::NotSelected, problem))
    }
}
