//! Checks a whole file of tours.

use std::fmt;
use std::ops::ControlFlow;

use super::repeats::Repeats;
use crate::base::error::Result;
use crate::base::text::counted;
use crate::formats::files::read::TourReader;
use crate::jobs::count::Counter;
use crate::jobs::solve::Standard;
use crate::model::fault::Fault;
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
    valid: u64,
    rows: u64,
    first_fault: Option<(u64, Fault)>,
    text: String,
}

impl Verdict {
    /// Whether nothing is wrong.
    pub fn is_ok(&self) -> bool {
        self.is_ok
    }

    /// How many rows were read.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The first row that is faulty, counted from 1. There is none where tours are only missing.
    pub fn row(&self) -> Option<u64> {
        self.first_fault.as_ref().map(|(row, _)| *row)
    }

    /// The step at which that row goes wrong, counted from 1.
    pub fn step(&self) -> Option<usize> {
        self.fault().map(Fault::step)
    }

    /// What is wrong with that row.
    pub fn fault(&self) -> Option<&Fault> {
        self.first_fault.as_ref().map(|(_, fault)| fault)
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
        let stop_at_fault = |_, fault: Option<Fault>| {
            Ok(if fault.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        };
        let verdict = self.check_rows(reader, run, stop_at_fault)?;
        let wrong = match verdict.fault() {
            Some(fault) => Some(match fault.repeats() {
                Some(earlier) => format!("{} repeats the tour of row {earlier}", reader.place()),
                None => format!("{}, {fault}", reader.place()),
            }),
            None => self.missing(reader, verdict.rows, run)?,
        };
        let repeats = if self.allows_repeats { "" } else { ", no repeats" };
        let missing = if self.wants_all { ", none missing" } else { "" };
        let right = || format!("ok: {}{repeats}{missing}", counted(verdict.rows, "valid tour"));
        Ok(Verdict { is_ok: wrong.is_none(), text: wrong.unwrap_or_else(right), ..verdict })
    }

    /// Reads every row, and shows `report` its number, from 1, and its fault if it has one. A
    /// repeat is a fault at step 1. The verdict gives the share of rows that are valid. A line that was passed
    /// over, and may have been an answer, counts against that share, and the verdict is then not ok.
    ///
    /// For a row that cannot be read to count as invalid, open the reader with
    /// [`ReadOptions::every_row`](crate::ReadOptions::every_row).
    pub fn verify_each(
        self,
        reader: &mut TourReader,
        run: &Run,
        mut report: impl FnMut(u64, Option<Fault>) -> Result<()>,
    ) -> Result<Verdict> {
        let verdict = self
            .check_rows(reader, run, |row, fault| report(row, fault).map(ControlFlow::Continue))?;
        let Verdict { valid, rows, .. } = verdict;
        let missing = self.missing(reader, valid, run)?;
        let doubtful = reader.doubtful_lines();
        let is_ok = valid == rows && doubtful == 0 && missing.is_none();
        // Rounded down, so that only a faultless file has 100%.
        let tenths = (1000 * valid).checked_div(rows + doubtful).unwrap_or(1000);
        let share = format!("{}.{}%", tenths / 10, tenths % 10);
        let mut text = match doubtful {
            0 => format!("{valid} of {rows} rows are valid ({share})"),
            _ => format!(
                "{valid} of {} possible answers are valid ({share}). That counts {} passed over, for being \
                 empty or all words. `one_per_line` makes each line a row, and a # makes a title a comment",
                rows + doubtful,
                counted(doubtful, "line")
            ),
        };
        if let Some(missing) = missing {
            text += &format!("; {missing}");
        }
        Ok(Verdict { is_ok, text, ..verdict })
    }

    /// The facts of a verdict, for as many rows as `take` wants.
    fn check_rows(
        self,
        reader: &mut TourReader,
        run: &Run,
        mut take: impl FnMut(u64, Option<Fault>) -> Result<ControlFlow<()>>,
    ) -> Result<Verdict> {
        let mut repeats = (!self.allows_repeats).then(|| Repeats::new(reader, run)).transpose()?;
        let mut standard = Standard::of(reader.query, run)?;
        reader.use_threads(run)?;
        let mut tour = Vec::new();
        let mut verdict =
            Verdict { is_ok: false, valid: 0, rows: 0, first_fault: None, text: String::new() };
        while let Some(checked) = reader.read(&mut tour)? {
            let checked =
                checked.and_then(|()| standard.as_mut().map_or(Ok(()), |it| it.check(&tour)));
            let fault = match (checked, &mut repeats) {
                (Ok(()), Some(repeats)) => {
                    repeats.add(reader, &mut tour, run)?.map(Fault::repeat_of)
                }
                (checked, _) => checked.err(),
            };
            match &fault {
                Some(fault) => {
                    _ = verdict.first_fault.get_or_insert_with(|| (reader.rows(), fault.clone()))
                }
                None => verdict.valid += 1,
            }
            if take(reader.rows(), fault)?.is_break() {
                break;
            }
            reader.report("checking", run)?;
        }
        Ok(Verdict { rows: reader.rows(), ..verdict })
    }

    /// What to say if all tours are wanted, and `found` different ones are too few.
    fn missing(self, reader: &TourReader, found: u64, run: &Run) -> Result<Option<String>> {
        let query = reader.query;
        let count = self.wants_all.then(|| Counter::new(reader.query).count(run)).transpose()?;
        let count = count.filter(|count| *count != found);
        Ok(count.map(|count| {
            format!("tours are missing: there are {count} {query}, and the file has {found}")
        }))
    }
}
