//! Chooses how to read a file, by its first records.

use super::judge::Judge;
use super::reading::Reading;
use super::record::{Record, Value};
use super::source::Source;
use super::text::Next;
use super::{Layout, ReadOptions};
use crate::base::error::{Error, Result, quoted};
use crate::formats::files::context::ensure;
use crate::model::check::Checker;
use crate::model::query::{Closure, Query};

/// The base is decided from the first tours, up to about this many numbers.
const MOST_VALUES: usize = 2048;

pub(super) struct Head {
    pub records: Vec<Record>,
    /// What went wrong after them.
    pub postponed: Option<Error>,
    is_whole_file: bool,
}

impl Head {
    pub fn read(source: &mut Source) -> Result<Self> {
        let mut records = Vec::new();
        let mut values = 0;
        let mut postponed = None;
        while values < MOST_VALUES && postponed.is_none() {
            match source.next(None) {
                Ok(Next::Record(record)) => {
                    values += 1 + record.values.len();
                    records.push(*record);
                }
                Ok(_) => break,
                Err(error) if records.is_empty() => return Err(error),
                Err(error) => postponed = Some(error),
            }
        }
        Ok(Self { records, postponed, is_whole_file: values < MOST_VALUES })
    }

    /// The one reading that fits.
    pub fn reading(
        &self,
        source: &Source,
        query: &Query,
        options: &ReadOptions,
        checker: &mut Checker,
    ) -> Result<Reading> {
        let board = &query.board;
        let has_square = |record: &Record| record.values.iter().any(|value| value.is_square());
        let is_own_table = source.declared_steps() == Some(board.square_count());
        #[cfg(feature = "npy")]
        let is_own_table =
            is_own_table || matches!(source, Source::Npy(array) if array.is_empty_list);
        let may_have_more = !self.is_whole_file && options.wants_every_row;
        let has_rows = options.has_one_per_line && !self.records.is_empty();
        ensure!(
            is_own_table || may_have_more || has_rows || self.records.iter().any(has_square),
            "there are no tours of {board} in it{}",
            source
                .as_text()
                .filter(|text| !text.first_line.is_empty())
                .map_or(String::new(), |text| format!(". It begins {}", quoted(&text.first_line)))
        );

        let layout = options.layout.unwrap_or(source.layout());
        let has_names = board.is_drawable() || (board.is_graph() && source.as_text().is_some());
        ensure!(
            match layout {
                Layout::Indices => true,
                Layout::Names => has_names,
                Layout::Pairs | Layout::Grid => !board.is_graph(),
            },
            "it is read as {layout}, which the {board} board does not have: give the indices of its squares"
        );
        let mut reading = Reading::of(&self.records, query, layout, options.base);
        reading.has_labels = source.as_text().is_some_and(|text| text.has_leading_labels());
        // Under a header that names each step, one more square is one too many.
        reading.returns_to_start &= source.declared_steps().is_none();
        if options.layout.is_none() && source.declared_steps().is_none() {
            self.check_has_no_rival(&reading, query, options.base, checker)?;
        }
        if options.has_one_per_line && source.declared_steps().is_none() {
            reading.may_return_to_start = query.closure == Closure::Closed;
            if options.layout.is_none() && !board.is_graph() {
                reading.others = reading.in_other_layouts(query, options.base);
            }
        }
        Ok(reading)
    }

    /// A list of indices and a grid are both an arrangement of N numbers. Line breaks usually tell
    /// them apart, but a grid can be flattened and a list wrapped. A graph's numbers may be names or indices.
    fn check_has_no_rival(
        &self,
        own: &Reading,
        query: &Query,
        base: Option<u8>,
        checker: &mut Checker,
    ) -> Result<()> {
        let layout = match own.layout {
            Layout::Names if query.board.is_graph() => Layout::Indices,
            _ if query.board.is_graph() => return Ok(()),
            Layout::Grid if !query.board.has_holes() => Layout::Indices,
            Layout::Indices => Layout::Grid,
            _ => return Ok(()),
        };
        let mut tour = Vec::new();
        let mut is_sound = |reading: &Reading, record: &Record| {
            Judge { query, reading, checker }.record(record, &mut tour).is_ok()
        };
        if self.records.iter().any(|record| is_sound(own, record)) {
            return Ok(());
        }
        let is_cell = |value: &Value| *value != Value::Blank;
        let flattened =
            |record: &Record| Record::of(record.values.iter().copied().filter(is_cell).collect());
        let flat = Vec::from_iter(self.records.iter().map(flattened));
        let has_names =
            |record: &Record| record.values.iter().any(|value| value.number().is_none());
        if own.layout == Layout::Names && flat.iter().any(has_names) {
            return Ok(());
        }
        let rival = Reading::of(&flat, query, layout, base);
        let sound = flat.iter().filter(|record| is_sound(&rival, record)).count();
        ensure!(
            2 * sound <= flat.len(),
            "two readings fit it. As {own} it has faults, and as {rival} it has tours. \
             Say which is meant with {} or {}",
            own.in_settings(),
            rival.in_settings()
        );
        Ok(())
    }
}
