//! Finds a repeated tour in a file. As long as the rows ascend, that takes no memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::PathBuf;

use crate::error::Result;
use crate::files::context::Context;
use crate::{Checker, Error, Query};

use super::read::TourReader;
use crate::fingerprint;

/// An entry, in a table that is being doubled.
const BYTES_PER_ROW: u64 = 88;

/// How to see the earlier rows again, should the order break.
enum Past {
    File(PathBuf),
    Spooled(BufWriter<File>),
    /// The order is broken. Each fingerprint has its row.
    Known(HashMap<u128, u64>),
}

pub(super) struct Repeats<'a> {
    query: &'a Query,
    past: Past,
    previous: Vec<u32>,
    rows: u64,
    most_rows: u64,
}

impl<'a> Repeats<'a> {
    pub fn new(reader: &TourReader<'a>, memory: u64) -> Result<Self> {
        let spool = || tempfile::tempfile().context(|| "cannot make a temporary file");
        let (query, past) = match &reader.path {
            Some(path) => (reader.query, Past::File(path.clone())),
            None => (reader.query, Past::Spooled(BufWriter::new(spool()?))),
        };
        Ok(Self { query, past, previous: Vec::new(), rows: 0, most_rows: memory / BYTES_PER_ROW })
    }

    /// Takes the next tour, in canonical form. Returns the earlier row that it repeats, if any.
    pub fn add(&mut self, tour: &[u32]) -> Result<Option<u64>> {
        self.rows += 1;
        if matches!(self.past, Past::Known(_)) || *tour <= *self.previous {
            if self.rows > self.most_rows {
                let reason = "there is too little memory to find repeats among so many unsorted rows: \
                              sort them, or give --allow-repeats";
                return Err(Error::OutOfReach(reason.to_owned()));
            }
            self.recall()?;
        }
        tour.clone_into(&mut self.previous);
        match &mut self.past {
            Past::File(_) => {}
            Past::Spooled(spool) => spool
                .write_all(&fingerprint::of_tour(tour).to_le_bytes())
                .context(|| "cannot write a temporary file")?,
            Past::Known(rows) => return Ok(rows.insert(fingerprint::of_tour(tour), self.rows)),
        }
        Ok(None)
    }

    fn recall(&mut self) -> Result<()> {
        let mut known = HashMap::new();
        match &mut self.past {
            Past::Known(_) => return Ok(()),
            Past::File(path) => {
                let (mut reader, mut checker, mut tour) =
                    (TourReader::open(path, self.query)?, Checker::new(self.query), Vec::new());
                while reader.rows() + 1 < self.rows && reader.read(&mut tour)? {
                    checker.canonicalise(&mut tour).map_err(|_| {
                        Error::Invalid("the file changed while it was read".to_owned())
                    })?;
                    known.insert(fingerprint::of_tour(&tour), reader.rows());
                }
            }
            Past::Spooled(spool) => {
                spool.rewind()?;
                let (mut spool, mut stored) = (BufReader::new(spool.get_ref()), [0; 16]);
                for row in 1..self.rows {
                    spool.read_exact(&mut stored)?;
                    known.insert(u128::from_le_bytes(stored), row);
                }
            }
        }
        self.past = Past::Known(known);
        Ok(())
    }
}
