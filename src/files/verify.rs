//! Checks a whole file of tours.

use std::fmt;

use super::read::TourReader;
use super::repeats::Repeats;
use crate::check::Checker;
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
        let (query, refuted) = (reader.query, |text| Ok(Verdict { is_ok: false, text }));
        let mut repeats = (!self.allows_repeats)
            .then(|| Repeats::new(reader, run.usable_memory()))
            .transpose()?;
        let (mut checker, mut tour) = (Checker::new(query), Vec::new());
        while reader.read(&mut tour)? {
            if let Err(fault) = checker.canonicalise(&mut tour) {
                return refuted(format!("{}, {fault}", reader.place()));
            }
            if let Some(repeats) = &mut repeats
                && let Some(earlier) = repeats.add(&tour)?
            {
                return refuted(format!("{} repeats the tour of row {earlier}", reader.place()));
            }
            if reader.rows().is_multiple_of(256) {
                run.report_rows("checking", reader.rows())?;
            }
        }
        let rows = reader.rows();
        if self.wants_all {
            let count = Counter::new(query).count(run)?;
            if count != rows {
                return refuted(format!(
                    "tours are missing: there are {count} {query}, and the file has {rows}"
                ));
            }
        }
        let plural = if rows == 1 { "" } else { "s" };
        let repeats = if self.allows_repeats { "" } else { ", no repeats" };
        let missing = if self.wants_all { ", none missing" } else { "" };
        Ok(Verdict {
            is_ok: true,
            text: format!("ok: {rows} valid tour{plural}{repeats}{missing}"),
        })
    }
}
