//! Checks a whole file of tours.

use std::fmt;
use std::ops::ControlFlow;

use super::read::TourReader;
use super::repeats::Repeats;
use crate::check::Fault;
use crate::count::Counter;
use crate::error::Result;
use crate::run::Run;

/// Checks that every row of a file is a tour of its query, and that none is there twice.
///
/// ```
/// use ktour::{Input, Query, Run, TourReader, Verifier};
/// let query = Query::new("3x4".parse()?);
/// let input = Input::from_reader("tours", "0,6,8,1,7,9,2,4,10,3,5,11\n".repeat(2).leak().as_bytes());
/// let verdict = Verifier::new().verify(&mut TourReader::new(input, &query)?, &Run::new())?;
/// assert_eq!(verdict.to_string(), "tours: row 2 (line 2) repeats the tour of row 1");
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Verifier {
    allows_repeats: bool,
    wants_all: bool,
}

/// What a [`Verifier`] found. It displays as the first fault, or as what was checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    is_ok: bool,
    text: String,
}

impl Verdict {
    /// Whether nothing is wrong.
    pub fn is_ok(&self) -> bool {
        self.is_ok
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Verifier {
    /// Checks moves, clues, the selection and repeats.
    pub fn new() -> Self {
        Self::default()
    }

    /// Does not look for repeats, which a sample may well have. This undoes [`complete`](Self::complete).
    pub fn allow_repeats(self) -> Self {
        Self { allows_repeats: true, wants_all: false }
    }

    /// Also counts the tours, to check that none is missing. Repeats are then a fault in any case.
    pub fn complete(self) -> Self {
        Self { allows_repeats: false, wants_all: true }
    }

    /// Reads up to the first fault. An error means that there is no verdict.
    pub fn verify(self, reader: &mut TourReader, run: &Run) -> Result<Verdict> {
        let mut first_fault = None;
        self.check_rows(reader, run, |reader, flaw| {
            first_fault = flaw.map(|flaw| match flaw {
                Flaw::Fault(fault) => format!("{}, {fault}", reader.place()),
                Flaw::Repeats(earlier) => {
                    format!("{} repeats the tour of row {earlier}", reader.place())
                }
            });
            Ok(if first_fault.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })?;
        if let Some(text) = first_fault
            .map_or_else(|| self.missing(reader, reader.rows(), run), |text| Ok(Some(text)))?
        {
            return Ok(Verdict { is_ok: false, text });
        }
        let (rows, plural) = (reader.rows(), if reader.rows() == 1 { "" } else { "s" });
        let repeats = if self.allows_repeats { "" } else { ", no repeats" };
        let missing = if self.wants_all { ", none missing" } else { "" };
        Ok(Verdict {
            is_ok: true,
            text: format!("ok: {rows} valid tour{plural}{repeats}{missing}"),
        })
    }

    /// Reads every row, and shows `report` its number, from 1, and its fault if it has one. A
    /// repeat is a fault at step 1. The verdict gives the share of rows that are valid.
    ///
    /// For a row that cannot be read to count as invalid, open the reader with
    /// [`ReadOptions::every_row`](crate::ReadOptions::every_row).
    pub fn verify_each(
        self,
        reader: &mut TourReader,
        run: &Run,
        mut report: impl FnMut(u64, Option<Fault>) -> Result<()>,
    ) -> Result<Verdict> {
        let mut valid = 0;
        self.check_rows(reader, run, |reader, flaw| {
            valid += u64::from(flaw.is_none());
            let fault = flaw.map(|flaw| match flaw {
                Flaw::Fault(fault) => fault,
                Flaw::Repeats(earlier) => {
                    Fault::new(1, format!("it repeats the tour of row {earlier}"))
                }
            });
            report(reader.rows(), fault).map(ControlFlow::Continue)
        })?;
        let (rows, missing) = (reader.rows(), self.missing(reader, valid, run)?);
        // Rounded down, so that only a faultless file has 100%.
        let tenths = (1000 * valid).checked_div(rows).unwrap_or(1000);
        let is_ok = valid == rows && missing.is_none();
        let missing = missing.map_or(String::new(), |missing| format!("; {missing}"));
        Ok(Verdict {
            is_ok,
            text: format!(
                "{valid} of {rows} rows are valid ({}.{}%){missing}",
                tenths / 10,
                tenths % 10
            ),
        })
    }

    fn check_rows(
        self,
        reader: &mut TourReader,
        run: &Run,
        mut take: impl FnMut(&TourReader, Option<Flaw>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut repeats = (!self.allows_repeats).then(|| Repeats::new(reader, run)).transpose()?;
        reader.use_threads(run)?;
        let mut tour = Vec::new();
        while let Some(verdict) = reader.read(&mut tour)? {
            let flaw = match (verdict, &mut repeats) {
                (Err(fault), _) => Some(Flaw::Fault(fault)),
                (Ok(()), Some(repeats)) => repeats.add(reader, &mut tour, run)?.map(Flaw::Repeats),
                (Ok(()), None) => None,
            };
            if take(reader, flaw)?.is_break() {
                break;
            }
            reader.report("checking", run)?;
        }
        Ok(())
    }

    /// What to say if all tours are wanted, and `found` different ones are too few.
    fn missing(self, reader: &TourReader, found: u64, run: &Run) -> Result<Option<String>> {
        let (query, count) = (
            reader.query,
            self.wants_all.then(|| Counter::new(reader.query).count(run)).transpose()?,
        );
        let count = count.filter(|count| *count != found);
        Ok(count.map(|count| {
            format!("tours are missing: there are {count} {query}, and the file has {found}")
        }))
    }
}

enum Flaw {
    Fault(Fault),
    /// Holds the earlier row.
    Repeats(u64),
}
