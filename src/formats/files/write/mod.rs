//! Writes tours to a file or a stream, from start to end.

mod compress;
mod csv_rows;
pub(crate) mod encoding;
mod grid_rows;
mod npy;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
#[cfg(feature = "parquet")]
mod parquet_column;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

use rayon::prelude::*;

use self::encoding::Encoding;
use super::context::ensure;
use super::format::{Format, Notation};
use super::metadata::Metadata;
use super::output::Output;
use crate::base::error::Result;
use crate::jobs::list::{Bookmark, Encode, Tours};
use crate::model::board::Board;
use crate::model::query::Query;
use crate::run::{Pool, Run};

/// Tours that are pushed one by one are encoded in batches of about this many steps.
const STEPS_PER_BATCH: usize = 1 << 17;

/// Writes a file of tours.
///
/// ```
/// use ktour::{Query, Run, TourReader, TourWriter, Tours};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("tours.csv");
/// let (query, run) = (Query::new("5x5".parse()?), Run::new());
/// TourWriter::create(&path, &query, &run)?.write_all(Tours::all(&query))?;
/// assert_eq!(TourReader::open(&path, &query)?.count(), 1728);
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct TourWriter {
    board: Board,

    run: Run,
    encoding: Encoding,
    body: Body,
    /// Pushed tours that are not encoded yet, laid end to end.
    pushed: Vec<u32>,
    /// Started once enough tours have been pushed to share out.
    pool: Option<Pool>,
}

enum Body {
    /// The header is held back until there is a row, so a job that is refused writes nothing.
    Text {
        output: Output,
        header: Option<Vec<u8>>,
    },
    Npy(npy::NpyWriter),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::ParquetWriter>),
}

impl TourWriter {
    /// A file in the format of its extension, or else CSV, with squares as indices.
    pub fn create(path: impl AsRef<Path>, query: &Query, run: &Run) -> Result<Self> {
        let format = Format::of_path(&path).unwrap_or_default();
        Self::new(Output::create(path)?, query, format, Notation::Index, run)
    }

    /// Any output, in any format.
    pub fn new(
        output: Output,
        query: &Query,
        format: Format,
        notation: Notation,
        run: &Run,
    ) -> Result<Self> {
        let encoding = Encoding::new(&query.board, format, notation)?;
        let run = run.drawing_on(&run.account());
        ensure!(
            matches!(format, Format::Csv | Format::Grid | Format::Jsonl) || !output.is_terminal(),
            "this format is not text: name a file with `output`, or use a pipe"
        );
        let body = match format {
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                Body::Parquet(Box::new(parquet::ParquetWriter::new(output, &encoding, &run)?))
            }
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => return Err(super::format::left_out("parquet")),
            Format::Npy => {
                Body::Npy(npy::NpyWriter::new(output, encoding.steps, encoding.index_bytes())?)
            }
            _ => Body::Text { output, header: Some(encoding.header()) },
        };

        Ok(Self { board: query.board.clone(), run, encoding, body, pushed: Vec::new(), pool: None })
    }

    /// Writes a whole list or sample, encoding it on the worker threads, and finishes the file.
    /// `FILE.meta.json` beside an ordinary file then says what it holds.
    pub fn write_all(mut self, tours: Tours) -> Result<Bookmark> {
        ensure!(tours.query().board == self.board, "these are tours of another board");
        self.flush()?;
        let bookmark = encode_into(tours, &self.run, &self.encoding, |batch, _| {
            self.body.write(&self.encoding, batch)
        })??;
        self.finish_as(Some(&bookmark)).map(|()| bookmark)
    }

    /// Adds one tour. It must have a square of the board for each step, and is not checked further.
    pub fn push(&mut self, tour: &[u32]) -> Result<()> {
        let steps = self.board.square_count();
        ensure!(tour.len() == steps, "a tour of this board has {steps} steps, not {}", tour.len());
        // Without holes the largest index tells, and it is far quicker to find.
        let is_plain = !self.board.has_holes()
            && tour.iter().fold(0, |most, &square| square.max(most)) < steps as u32;
        if !is_plain
            && let Some(&stray) = tour.iter().find(|&&square| !self.board.is_square(square))
        {
            self.board.check_square(stray)?;
        }
        self.pushed.extend(tour);
        if self.pushed.len() < STEPS_PER_BATCH {
            return Ok(());
        }
        let threads = match &self.pool {
            Some(pool) => pool.threads(),
            None => self.pool.insert(self.run.thread_pool()?).threads(),
        };
        if self.pushed.len() >= 2 * threads * STEPS_PER_BATCH { self.flush() } else { Ok(()) }
    }

    /// Finishes a file of pushed tours.
    pub fn finish(self) -> Result<()> {
        self.finish_as(None)
    }

    /// Finishes the file, with metadata if `bookmark` says what its rows are.
    pub(crate) fn finish_as(mut self, bookmark: Option<&Bookmark>) -> Result<()> {
        self.flush()?;
        let Encoding { format, notation, .. } = self.encoding;
        let metadata = bookmark.map(|bookmark| Metadata::new(bookmark, format, notation));
        let output = match self.body {
            Body::Text { mut output, header } => {
                output.write_all(&header.unwrap_or_default()).map(|()| output)?
            }
            Body::Npy(writer) => writer.finish()?,
            #[cfg(feature = "parquet")]
            Body::Parquet(writer) => writer.finish(metadata.as_ref().map(Metadata::to_json))?,
        };
        match metadata.zip(output.path().map(Path::to_owned)) {
            Some((metadata, path)) => {
                Metadata::publish_beside(&metadata, &path, || output.commit())
            }
            None => output.commit(),
        }
    }

    fn flush(&mut self) -> Result<()> {
        let encoding = &self.encoding;
        let pushed = &self.pushed;
        let batch_len = STEPS_PER_BATCH.next_multiple_of(encoding.steps);
        let encode = |batch| encoding.encoder()(batch);
        let batches: Vec<_> = match &self.pool {
            Some(pool) => pool.install(|| pushed.par_chunks(batch_len).map(encode).collect()),
            None => pushed.chunks(batch_len).map(encode).collect(),
        };
        self.pushed.clear();
        batches.iter().try_for_each(|batch| self.body.write(&self.encoding, batch))
    }
}

impl Body {
    fn write(&mut self, encoding: &Encoding, batch: &[u8]) -> Result<()> {
        match self {
            _ if batch.is_empty() => Ok(()),
            Self::Text { output, header } => {
                let Some(header) = header.take() else { return Ok(output.write_all(batch)?) };
                Ok(output
                    .write_all(&header)
                    .and_then(|()| output.write_all(encoding.first(batch)))?)
            }
            Self::Npy(writer) => writer.write(batch),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.write(batch),
        }
    }
}

/// Runs the job into `write`. The outer error is the writer's, and the inner one the job's.
pub(crate) fn encode_into(
    tours: Tours,
    run: &Run,
    encoding: &Encoding,
    mut write: impl FnMut(&[u8], &Bookmark) -> Result<()>,
) -> Result<Result<Bookmark>> {
    let mut writing = Ok(());
    let outcome = tours.encode_as(run, encoding, &mut |batch, bookmark| {
        writing = write(batch, bookmark);
        if writing.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    writing.map(|()| outcome)
}
