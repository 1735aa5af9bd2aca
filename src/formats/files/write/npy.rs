//! Writes one NumPy array as a stream. Its header holds the number of rows, which is known last.

use std::fs::File;
use std::io::{Seek, Write};

use crate::base::error::Result;
use crate::formats::files::context::Context;
use crate::formats::files::output::Output;

/// NumPy wants the data to begin at a multiple of 64 bytes. This has room for any shape.
const HEADER_BYTES: usize = 128;

pub(super) struct NpyWriter {
    output: Output,
    /// A pipe cannot go back to the header, so its rows wait in a temporary file.
    spool: Option<File>,
    steps: usize,
    index_bytes: usize,
    data_bytes: u64,
}

impl NpyWriter {
    pub fn new(mut output: Output, steps: usize, index_bytes: usize) -> Result<Self> {
        let spool = match output.path() {
            Some(_) => output.write_all(&[0; HEADER_BYTES]).map(|()| None)?,
            None => Some(tempfile::tempfile().context(|| "cannot make a temporary file")?),
        };
        Ok(Self { output, spool, steps, index_bytes, data_bytes: 0 })
    }

    pub fn write(&mut self, batch: &[u8]) -> Result<()> {
        self.data_bytes += batch.len() as u64;
        match &mut self.spool {
            Some(spool) => spool.write_all(batch).context(|| "cannot write a temporary file"),
            None => Ok(self.output.write_all(batch)?),
        }
    }

    pub fn finish(self) -> Result<Output> {
        let Self { mut output, spool, steps, index_bytes, data_bytes } = self;
        let rows = data_bytes / (steps * index_bytes) as u64;
        let order = if index_bytes == 1 { '|' } else { '<' };
        let fields = format!(
            "{{'descr': '{order}u{index_bytes}', 'fortran_order': False, 'shape': ({rows}, {steps}), }}"
        );
        // The magic string, version 1.0, and the length of the rest, which ends in a line feed.
        let lead = [b"\x93NUMPY\x01\x00".as_slice(), &[HEADER_BYTES as u8 - 10, 0]].concat();
        let header = [lead, format!("{fields:<0$}\n", HEADER_BYTES - 11).into_bytes()].concat();
        output.rewind()?;
        output.write_all(&header)?;
        if let Some(mut spool) = spool {
            spool.rewind()?;
            std::io::copy(&mut spool, &mut output)?;
        }
        Ok(output)
    }
}
