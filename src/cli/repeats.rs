//! Finds a repeated tour in a file. As long as the rows ascend, that takes no memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use ktour::{Checker, Error, Query};

use super::input;
use super::tour_file::TourReader;

/// An entry, in a table that is being doubled.
const BYTES_PER_ROW: u64 = 88;

type Fingerprint = [u8; 16];

/// How to see the earlier rows again, should the order break.
enum Past<'a> {
    File(&'a Path),
    Spooled(BufWriter<File>),
    /// The order is broken. Each fingerprint has its row.
    Known(HashMap<Fingerprint, u64>),
}

pub struct Repeats<'a> {
    query: &'a Query,
    past: Past<'a>,
    previous: Vec<u32>,
    rows: u64,
    most_rows: u64,
}

impl<'a> Repeats<'a> {
    pub fn new(path: &'a Path, query: &'a Query, memory: u64) -> Result<Self> {
        let past = if !input::is_standard(path) && path.is_file() {
            Past::File(path)
        } else {
            Past::Spooled(BufWriter::new(
                tempfile::tempfile().context("cannot make a temporary file")?,
            ))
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
                return Err(Error::OutOfReach(reason.to_owned()).into());
            }
            self.recall()?;
        }
        tour.clone_into(&mut self.previous);
        match &mut self.past {
            Past::File(_) => {}
            Past::Spooled(spool) => {
                spool.write_all(&fingerprint(tour)).context("cannot write a temporary file")?
            }
            Past::Known(rows) => return Ok(rows.insert(fingerprint(tour), self.rows)),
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
                while reader.rows + 1 < self.rows && reader.next(&mut tour)? {
                    checker.canonicalise(&mut tour)?;
                    known.insert(fingerprint(&tour), reader.rows);
                }
            }
            Past::Spooled(spool) => {
                spool.rewind()?;
                let (mut spool, mut stored) =
                    (BufReader::new(spool.get_ref()), Fingerprint::default());
                for row in 1..self.rows {
                    spool.read_exact(&mut stored)?;
                    known.insert(stored, row);
                }
            }
        }
        self.past = Past::Known(known);
        Ok(())
    }
}

fn fingerprint(tour: &[u32]) -> Fingerprint {
    let words: Vec<_> = tour.iter().map(|square| square.to_le_bytes()).collect();
    xxhash_rust::xxh3::xxh3_128(words.as_flattened()).to_le_bytes()
}
