//! Reads tours from Parquet: one column for each step, or one column of lists.

mod batch;
mod column;
mod shared_file;

use std::fs::File;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex};

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use self::batch::{Batch, Decoder};
use self::column::{index_of, scale_of};
use self::shared_file::SharedFile;
use super::Layout;
use super::columns::step_columns;
use super::guard::guarded;
use super::record::{Record, Value};
use super::text::Next;
use crate::base::error::{Error, Result};
use crate::formats::files::context::ensure;
use crate::model::board::Board;
use crate::run::{Pool, locked};

pub(super) struct ParquetRecords {
    pub layout: Layout,
    pub named_steps: Option<usize>,
    /// The threads that decode the next batch while this one is read, if the reader was given any.
    pub pool: Option<Arc<Pool>>,
    decoder: Arc<Mutex<Decoder>>,
    ahead: Option<Receiver<Result<Batch>>>,
    batch: Batch,
    next_row: usize,
}

/// The JSON under the key `ktour`, if this is a sound file of Parquet that has it.
pub(in crate::formats::files) fn metadata_in_parquet(path: &std::path::Path) -> Option<String> {
    let file = File::open(path).ok()?;
    let file = guarded("Parquet", || Ok(SerializedFileReader::new(file).ok())).ok()??;
    let entries = file.metadata().file_metadata().key_value_metadata()?;
    entries.iter().find(|entry| entry.key == "ktour")?.value.clone()
}

impl From<ParquetError> for Damage {
    fn from(error: ParquetError) -> Self {
        Self(Error::Invalid(error.to_string()))
    }
}

impl From<Error> for Damage {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

/// Lets `?` take Parquet's errors, without making them a part of the public interface.
struct Damage(Error);

impl ParquetRecords {
    pub fn new(file: File, board: &Board) -> Result<Self> {
        let file = guarded("Parquet", || {
            SerializedFileReader::new(SharedFile::new(file)).map_err(|error| Damage::from(error).0)
        })?;
        let columns = file.metadata().file_metadata().schema_descr().columns();
        let names = Vec::from_iter(columns.iter().map(|column| column.name()));
        let lists = Vec::from_iter(
            (0..columns.len()).filter(|&column| columns[column].max_rep_level() > 0),
        );
        let is_index = |name: &str| {
            ["id", "index", "unnamed: 0"].contains(&name)
                || name.ends_with("_id")
                || name.starts_with("__index")
        };
        let (steps, is_named) = match (step_columns(&names, board.square_count()), &lists[..]) {
            (Some(found), _) => found,
            (None, &[list]) => (vec![list], false),
            (None, _) => (
                (0..names.len())
                    .filter(|&column| !is_index(&names[column].to_lowercase()))
                    .collect(),
                false,
            ),
        };
        ensure!(
            is_named
                || (steps.len() == 1 && steps == lists)
                || (lists.is_empty() && steps.len() == board.square_count()),
            "cannot tell which of its {} columns hold the tours: name them step_1 to step_{}",
            names.len(),
            board.square_count()
        );
        let first = &columns[steps[0]];
        let layout = match first.physical_type() {
            parquet::basic::Type::BYTE_ARRAY if scale_of(first).is_none() => Layout::Names,
            _ if first.max_rep_level() > 1 => Layout::Pairs,
            _ => Layout::Indices,
        };
        let named_steps = is_named.then_some(steps.len());
        let decoder = Arc::new(Mutex::new(Decoder::new(file, steps, board.square_count())));
        Ok(Self {
            layout,
            named_steps,
            pool: None,
            decoder,
            ahead: None,
            batch: Batch::default(),
            next_row: 0,
        })
    }

    pub fn next(&mut self, plain: Option<&mut Vec<u32>>) -> Result<Next> {
        if self.next_row == self.batch.rows() {
            self.refill()?;
            if self.batch.rows() == 0 {
                return Ok(Next::End);
            }
        }
        let row = self.next_row;
        self.next_row += 1;
        let values = || self.batch.columns.iter().flat_map(|column| column.row(row));
        if let Some(tour) = plain {
            if let Some(indices) = self.batch.indices(row) {
                tour.extend_from_slice(indices);
                return Ok(Next::Plain(0));
            } else if values().all(|value| index_of(value).map(|index| tour.push(index)).is_some())
            {
                return Ok(Next::Plain(0));
            }
            tour.clear();
        }
        let mut record = Record::of(values().collect());
        while record.values.pop_if(|last| *last == Value::Blank).is_some() {}
        if let Some(step) = record.values.iter().position(|value| !value.is_square()) {
            record.complaint = Some(format!("cell {} is empty, or is not a square", step + 1));
        }
        Ok(Next::Record(record.into()))
    }

    fn refill(&mut self) -> Result<()> {
        self.next_row = 0;
        let mut spent = std::mem::take(&mut self.batch);
        self.batch = match self.ahead.take() {
            Some(ahead) => ahead.recv().expect("a pool runs all that it is given")?,
            None => locked(&self.decoder).next(std::mem::take(&mut spent), false)?,
        };
        if self.batch.rows() > 0
            && let Some(pool) = &self.pool
        {
            let (sender, receiver) = sync_channel(1);
            let decoder = Arc::clone(&self.decoder);
            // The reader keeps one core busy.
            let is_shared = pool.threads() > 2;
            pool.spawn(move || drop(sender.send(locked(&decoder).next(spent, is_shared))));
            self.ahead = Some(receiver);
        }
        Ok(())
    }
}
