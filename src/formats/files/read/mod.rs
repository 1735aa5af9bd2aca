//! Reads the tours that any program wrote.
//!
//! A `source` finds the numbers or names of each tour, as a `record`. A `reading` says what they
//! mean, and is chosen by their shape and range in the file's `head`. Only then are the moves checked.

mod answer;
mod columns;
mod grid;
#[cfg(any(feature = "npy", feature = "parquet"))]
mod guard;
mod head;
mod judge;
#[cfg(feature = "npy")]
mod npy;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod reading;
mod record;
mod source;
mod text;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::answer::Denial;
pub use self::answer::Scorer;
#[cfg(feature = "parquet")]
pub(crate) use self::guard::guarded;
use self::head::Head;
use self::judge::{Judge, Row};
pub use self::options::ReadOptions;
#[cfg(feature = "parquet")]
pub(super) use self::parquet::metadata_in_parquet;
pub use self::reading::Layout;
use self::reading::Reading;
use self::record::Record;
use self::source::Source;
use self::text::{Cells, Next};
use super::context::Context;
use super::input::Input;
use crate::base::error::{Error, Result, invalid};
use crate::model::board::Board;
use crate::model::check::Checker;
use crate::model::fault::Fault;
use crate::model::query::Query;
use crate::run::{Pool, Run};

/// A thread judges rows of about so many steps at a time. Longer rows are read on one thread.
const MOST_STEPS_AHEAD: usize = 1 << 14;

/// Reads and checks the tours of a file, in any format and nearly any spelling.
///
/// As an iterator it gives the tours, and ends with an error at the first fault.
/// [`read`](Self::read) goes on past faults.
///
/// ```
/// use ktour::{Input, Query, TourReader};
/// let query = Query::new("3x4".parse()?);
/// let text = "1. Na3 2. Nc2 3. Na1 4. Nb3 5. Nd3";
/// let mut reader = TourReader::new(Input::from_reader("game", text.as_bytes()), &query)?;
/// let fault = reader.read(&mut Vec::new())?.unwrap().unwrap_err();
/// assert_eq!(fault.to_string(), "step 5: b3 to d3 is not a knight move");
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct TourReader<'a> {
    pub(crate) query: &'a Query,
    pub(crate) path: Option<PathBuf>,
    pub(crate) options: ReadOptions,
    pub(crate) checker: Checker,
    name: String,
    source: Source,
    /// The records that were read to choose the reading, and are not handed out yet.
    head: VecDeque<Record>,
    /// What went wrong after them, which must not be told before a fault in one of them.
    postponed: Option<Error>,
    reading: Reading,
    rows: u64,
    /// The line on which the last tour began, or 0.
    line: u64,
    /// Whether it is known to be numbered as a list would have it.
    pub(crate) is_canonical: bool,
    has_failed: bool,
    pool: Option<Arc<Pool>>,
    /// Where threads cannot read lines by themselves, they judge rows, which then wait here.
    judges_in_batches: bool,
    judged: VecDeque<(Row, Vec<u32>)>,
    /// Empty vectors for the next batch.
    spare: Vec<Vec<u32>>,
}

impl<'a> TourReader<'a> {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>, query: &'a Query) -> Result<Self> {
        Self::new(Input::open(path)?, query)
    }

    /// Reads any input. One in which no tour is found is an error, unless it is an empty table
    /// with a column for each step.
    pub fn new(input: Input, query: &'a Query) -> Result<Self> {
        Self::with_options(input, query, ReadOptions::new())
    }

    /// As [`new`](Self::new), with help.
    pub fn with_options(input: Input, query: &'a Query, options: ReadOptions) -> Result<Self> {
        let name = input.name.clone();
        Self::unnamed(input, query, options).context(|| name)
    }

    fn unnamed(input: Input, query: &'a Query, options: ReadOptions) -> Result<Self> {
        options.check()?;
        let name = input.name.clone();
        let path = input.path.clone();
        let options = options.or_recorded(path.as_deref(), &query.board);
        let mut source = Source::open(input, query, &options)?;
        let head = Head::read(&mut source)?;
        let mut checker = Checker::new(query);
        let reading = head.reading(&source, query, &options, &mut checker)?;
        Ok(Self {
            query,
            path,
            options,
            checker,
            name,
            source,
            head: head.records.into(),
            postponed: head.postponed,
            reading,
            rows: 0,
            line: 0,
            is_canonical: false,
            has_failed: false,
            pool: None,
            judges_in_batches: false,
            judged: VecDeque::new(),
            spare: Vec::new(),
        })
    }

    /// Reads the next row into `tour`, and gives its verdict, or `None` at the end. A step that is
    /// on no cell of the board is `u32::MAX`. A fault names squares as the file does.
    pub fn read(&mut self, tour: &mut Vec<u32>) -> Result<Option<Result<(), Fault>>> {
        let verdict = self.read_leniently(tour)?;
        match verdict {
            Some(Err(fault)) if fault.is_unreadable() && !self.options.wants_every_row => {
                invalid!("{}: row {}: {}", self.name, self.rows, fault.reason())
            }
            verdict => Ok(verdict),
        }
    }

    /// Passes over so many rows, whatever they hold.
    pub fn skip_rows(&mut self, rows: u64, run: &Run) -> Result<()> {
        let mut tour = Vec::new();
        let goal = self.rows.saturating_add(rows);
        while self.rows < goal && self.read_leniently(&mut tour)?.is_some() {
            self.report("skipping", run)?;
        }
        Ok(())
    }

    /// Now and then tells `run` how many rows are read, and fails if it should stop.
    pub fn report(&self, phase: &'static str, run: &Run) -> Result<()> {
        let is_due = self.rows.is_multiple_of(256) || self.board().square_count() > 1000;
        if is_due { run.report_rows(phase, self.rows) } else { Ok(()) }
    }

    /// Lets the reader use the run's threads from here on. It then reads ahead of the row that it gives.
    pub fn use_threads(&mut self, run: &Run) -> Result<()> {
        if self.pool.is_some() || self.query.board.square_count() > MOST_STEPS_AHEAD {
            return Ok(());
        }
        let pool = self.pool.insert(Arc::new(run.thread_pool()?));
        let cells = match self.reading.layout {
            _ if self.reading.is_plain() => {
                Some(Cells::indices_of(&self.query.board, self.reading.base as u32))
            }
            Layout::Names if self.reading.lists_squares() => Cells::names_of(&self.query.board),
            _ => None,
        };
        let is_shared = pool.threads() > 1;
        #[cfg(feature = "parquet")]
        if is_shared && let Source::Parquet(records) = &mut self.source {
            records.pool = Some(Arc::clone(pool));
        }
        let is_quick = self.reading.is_plain() && self.checker.is_quick();
        match (&mut self.source, cells) {
            (Source::Text(text), Some(cells)) if text.has_bare_rows() => {
                text.check_ahead(Arc::clone(pool), self.checker.clone(), cells);
            }
            _ => self.judges_in_batches = is_shared && !is_quick,
        }
        Ok(())
    }

    #[inline]
    fn read_leniently(&mut self, tour: &mut Vec<u32>) -> Result<Option<Result<(), Fault>>> {
        tour.clear();
        if self.judges_in_batches && self.judged.is_empty() && self.head.is_empty() {
            self.judge_batch();
        }
        let row = match self.judged.pop_front() {
            Some((row, own)) => {
                self.spare.push(std::mem::replace(tour, own));
                Some(row)
            }
            None => {
                // Passing each sound row through `context` would slow the reading of arrays.
                let next =
                    self.next_unjudged(tour).or_else(|error| Err(error).context(|| &self.name))?;
                self.judge().row(next, tour)
            }
        };
        let Some(Row { verdict, line, is_canonical }) = row else { return Ok(None) };
        (self.rows, self.line, self.is_canonical) = (self.rows + 1, line, is_canonical);
        Ok(Some(verdict))
    }

    #[inline]
    fn next_unjudged(&mut self, tour: &mut Vec<u32>) -> Result<Next> {
        if let Some(record) = self.head.pop_front() {
            return Ok(Next::Record(record.into()));
        }
        self.postponed.take().map_or(Ok(()), Err)?;
        if let Source::Text(text) = &mut self.source
            && let Some(sound) = text.next_if_sound(tour)?
        {
            return Ok(sound);
        }
        self.source.next(self.reading.is_plain().then_some(tour))
    }

    /// Finds the next rows one after another, and judges them on all threads. A batch is small beside
    /// the rows before it, so that a slow pipe is answered soon.
    fn judge_batch(&mut self) {
        let Some(pool) = self.pool.clone() else { return };
        let rows_per_task = (MOST_STEPS_AHEAD / self.query.board.square_count()).max(1);
        let most_rows = (self.rows as usize / 16).min(4 * rows_per_task * pool.threads());
        let mut found = Vec::new();
        let mut values = 0;
        while found.len() < most_rows && values < 2 * most_rows * self.query.board.square_count() {
            let mut tour = self.spare.pop().unwrap_or_default();
            match self.next_unjudged(&mut tour) {
                Ok(Next::End) => break,
                Ok(next) => {
                    values += if let Next::Record(record) = &next {
                        record.values.len()
                    } else {
                        tour.len()
                    };
                    found.push((next, tour));
                }
                Err(error) => {
                    self.postponed = Some(error);
                    break;
                }
            }
        }
        let query = self.query;
        let reading = &self.reading;
        let checker = &self.checker;
        let judge = |checker: &mut Checker, (next, mut tour)| {
            let row = Judge { query, reading, checker }.row(next, &mut tour)?;
            Some((
                Row { is_canonical: row.verdict.is_ok() && checker.is_canonical(&tour), ..row },
                tour,
            ))
        };
        let judged =
            found.into_par_iter().with_min_len(rows_per_task).map_init(|| checker.clone(), judge);
        self.judged.extend(pool.install(|| judged.collect::<Vec<_>>()).into_iter().flatten());
    }

    fn judge(&mut self) -> Judge<'_> {
        Judge { query: self.query, reading: &self.reading, checker: &mut self.checker }
    }

    /// The number of rows read so far.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// A sentence for people on how the file is read, with any lines of words passed over so far.
    pub fn reading(&self) -> String {
        let mut sentence = format!("{}: {}", self.name, self.reading);
        if let Some(text) = self.source.as_text() {
            if text.has_leading_labels() {
                sentence += ", after a label on each line";
            }
            sentence += &match text.skipped {
                (0, _) => String::new(),
                (1, line) => format!("; line {line} is skipped as a title or header"),
                (lines, first) => format!(
                    "; {lines} lines are skipped as titles or headers, from line {first} on"
                ),
            };
        }
        sentence
    }

    /// How many lines of words were taken for titles or headers so far. A tour may be missing among them.
    pub fn lines_skipped(&self) -> u64 {
        self.source.as_text().map_or(0, |text| text.skipped.0)
    }

    /// How many of those may have been an attempt at a tour.
    pub(crate) fn doubtful_lines(&self) -> u64 {
        self.source.as_text().map_or(0, |text| text.doubtful)
    }

    /// Where the last row stood, for messages.
    pub fn place(&self) -> String {
        let line = if self.line == 0 { String::new() } else { format!(" (line {})", self.line) };
        format!("{}: row {}{line}", self.name, self.rows)
    }

    fn board(&self) -> &Board {
        &self.query.board
    }
}

impl Iterator for TourReader<'_> {
    type Item = Result<Vec<u32>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut tour = Vec::new();
        let verdict = (!self.has_failed).then(|| self.read(&mut tour).transpose())??;
        let checked = verdict.and_then(|verdict| {
            verdict.map_err(|fault| Error::Invalid(format!("{}, {fault}", self.place())))
        });
        self.has_failed = checked.is_err();
        Some(checked.map(|()| tour))
    }
}
