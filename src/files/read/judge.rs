//! Turns what a source found into a tour and its verdict.

use super::Layout;
use super::reading::Reading;
use super::record::{Record, Value};
use super::text::Next;
use crate::check::{Checker, Fault};
use crate::query::Query;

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
        tour.iter_mut().for_each(|index| *index = index.wrapping_sub(base));
        self.checker.check(tour).or_else(|_| {
            let written = tour.iter().map(|index| Value::Number(index.wrapping_add(base).into()));
            self.record(&Record::of(written.collect()), tour)
        })
    }

    pub fn record(&mut self, record: &Record, tour: &mut Vec<u32>) -> Result<(), Fault> {
        let board = &self.query.board;
        let reading = self.reading;
        let blemish = reading.interpret(record, board, tour);
        let steps = board.square_count();
        if reading.returns_to_start
            && tour.len() == steps + 1
            && tour[0] == tour[steps]
            && self.query.is_closed(&tour[..steps])
        {
            tour.pop();
        }
        let checked = self.checker.check_naming(tour, |square| reading.name(square, board));
        let fault = match (checked, blemish) {
            (Ok(()), _) => return Ok(()),
            (Err(_), Some(blemish)) if blemish.is_unreadable => {
                return Err(Fault::unreadable(blemish.step, blemish.problem));
            }
            (Err(fault), Some(blemish)) if blemish.step <= fault.step() => {
                Fault::new(blemish.step, blemish.problem)
            }
            (Err(fault), _) => fault,
        };
        if (reading.layout, reading.base) == (Layout::Grid, 0) {
            let numbered =
                format!("{} (the file numbers this step {})", fault.reason(), fault.step() - 1);
            return Err(Fault::new(fault.step(), numbered));
        }
        Err(fault)
    }
}
