//! Turns what a source found into a tour and its verdict.

use super::Layout;
use super::reading::{Blemish, Reading};
use super::record::{Record, Value};
use super::text::Next;
use crate::model::check::Checker;
use crate::model::fault::{Category, Fault};
use crate::model::query::Query;

/// A wrong layout makes a few sound steps by chance.
const STEPS_TO_PROVE_A_LAYOUT: usize = 4;

/// One row of a file, as it was judged.
pub(super) struct Row {
    pub verdict: Result<(), Fault>,
    /// The line on which it began, or 0.
    pub line: u64,
    /// Whether it is known to be numbered as a list would have it.
    pub is_canonical: bool,
}

pub(super) struct Judge<'a> {
    pub query: &'a Query,
    pub reading: &'a Reading,
    pub checker: &'a mut Checker,
}

impl Judge<'_> {
    /// `tour` holds the squares of a plain row already, and gets those of any other. `None` at the end.
    #[inline]
    pub fn row(&mut self, next: Next, tour: &mut Vec<u32>) -> Option<Row> {
        let (verdict, line, is_canonical) = match next {
            Next::End => return None,
            Next::Sound { line, is_canonical } => (Ok(()), line, is_canonical),
            Next::Record(record) => {
                (self.record(&record, tour), record.lines.map_or(0, |(first, _)| first), false)
            }
            Next::Plain(line) => (self.plain(tour), line, false),
        };
        Some(Row { verdict, line, is_canonical })
    }

    fn plain(&mut self, tour: &mut Vec<u32>) -> Result<(), Fault> {
        let base = self.reading.base as u32;
        if base != 0 {
            tour.iter_mut().for_each(|index| *index = index.wrapping_sub(base));
        }
        self.checker.check(tour).or_else(|_| {
            let written = tour.iter().map(|index| Value::Number(index.wrapping_add(base).into()));
            self.record(&Record::of(written.collect()), tour)
        })
    }

    pub fn record(&mut self, record: &Record, tour: &mut Vec<u32>) -> Result<(), Fault> {
        let Err(mut fault) = self.record_as(self.reading, record, tour) else { return Ok(()) };
        let is_numbers = record.values.iter().all(|value| value.number().is_some());
        let may_be_other =
            record.complaint.is_none() && (is_numbers || self.reading.layout == Layout::Grid);
        if may_be_other {
            for reading in self.reading.others.iter() {
                let mut other_tour = Vec::new();
                match self.record_as(reading, record, &mut other_tour) {
                    Ok(()) => {
                        *tour = other_tour;
                        return Ok(());
                    }
                    Err(other) if other.step() >= fault.step() + STEPS_TO_PROVE_A_LAYOUT => {
                        *tour = other_tour;
                        fault = other;
                    }
                    Err(_) => {}
                }
            }
        }
        Err(fault)
    }

    fn record_as(
        &mut self,
        reading: &Reading,
        record: &Record,
        tour: &mut Vec<u32>,
    ) -> Result<(), Fault> {
        let board = &self.query.board;
        let blemish = reading.interpret(record, board, tour);
        let steps = board.square_count();
        if (reading.returns_to_start || reading.may_return_to_start)
            && steps > 2
            && tour.len() == steps + 1
            && tour[0] == tour[steps]
            && self.query.is_closed(&tour[..steps])
        {
            tour.pop();
        }
        let checked = self.checker.check_naming(tour, |square| reading.name(square, board));
        let fault = match (checked, blemish) {
            (Ok(()), _) => return Ok(()),
            (Err(_), Some(Blemish { step, problem, category: Category::Unreadable })) => {
                return Err(Fault::new(step, Category::Unreadable, problem));
            }
            (Err(fault), Some(Blemish { step, problem, category })) if step <= fault.step() => {
                Fault::new(step, if step > steps { Category::Long } else { category }, problem)
            }
            (Err(fault), _) => fault,
        };
        if (reading.layout, reading.base) == (Layout::Grid, 0) {
            let numbered =
                format!("{} (the file numbers this step {})", fault.reason(), fault.step() - 1);
            return Err(Fault::new(fault.step(), fault.category(), numbered));
        }
        Err(fault)
    }
}
