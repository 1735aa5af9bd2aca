//! Writes encoded batches to a file or a stream, from start to end.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ktour::{Board, Bookmark, Run};

use super::encoding::{Encoding, Format};
use super::metadata::Metadata;
use super::parquet_out::ParquetWriter;
use crate::cli::output::Output;

pub struct TourWriter<'a> {
    encoding: &'a Encoding,
    body: Body,
    /// The name of the file, if it is an ordinary one.
    file: Option<PathBuf>,
}

enum Body {
    /// The header is held back until there is a row, so a job that is refused writes nothing.
    Csv {
        output: Output,
        header: Vec<u8>,
    },
    Parquet(Box<ParquetWriter>),
}

impl<'a> TourWriter<'a> {
    pub fn new(
        output: Output,
        path: Option<&Path>,
        board: &Board,
        encoding: &'a Encoding,
        run: &Run,
    ) -> Result<Self> {
        ensure!(
            encoding.format == Format::Csv || !output.is_terminal(),
            "this format is not text: name a file with -o, or use a pipe"
        );
        let file = path.filter(|_| output.is_file()).map(Path::to_owned);
        let body = match encoding.format {
            Format::Parquet => Body::Parquet(Box::new(ParquetWriter::new(output, board, run)?)),
            _ => Body::Csv { output, header: encoding.header() },
        };
        Ok(Self { encoding, body, file })
    }

    pub fn write(&mut self, batch: &[u8]) -> Result<()> {
        match &mut self.body {
            _ if batch.is_empty() => Ok(()),
            Body::Csv { output, header } => {
                output.write_all(&std::mem::take(header))?;
                Ok(output.write_all(batch)?)
            }
            Body::Parquet(writer) => writer.write(batch),
        }
    }

    pub fn commit(self, bookmark: &Bookmark) -> Result<()> {
        let metadata = Metadata::new(bookmark, self.encoding);
        let output = match self.body {
            Body::Csv { mut output, header } => output.write_all(&header).map(|()| output)?,
            Body::Parquet(writer) => writer.finish(metadata.to_json()?)?,
        };
        match &self.file {
            Some(file) => metadata.publish_beside(file, || output.commit()),
            None => output.commit(),
        }
    }
}
