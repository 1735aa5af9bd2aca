//! Finds a repeated tour in a file. As long as the rows ascend, that takes no memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::base::fingerprint;
use crate::formats::files::context::Context;
use crate::formats::files::input::Input;
use crate::formats::files::read::TourReader;
use crate::run::Run;
use crate::run::memory::{self, Claim};

/// An entry, in a table that is being doubled.
const BYTES_PER_ROW: u64 = 88;
/// Stands in the spool for a row that is no tour.
const NO_TOUR: u128 = 0;

/// How to see the earlier rows again, should the order break.
enum Past {
    File(PathBuf),
    /// The fingerprint of each row, and how many they are.
    Spooled(BufWriter<File>, u64),
    /// The order is broken. Each fingerprint has its first row.
    Known(HashMap<u128, u64>),
}

pub(super) struct Repeats {
    past: Past,
    previous: Vec<u32>,
    for_known: Claim,
}

impl Repeats {
    pub fn new(reader: &TourReader, run: &Run) -> Result<Self> {
        let spool = || tempfile::tempfile().context(|| "cannot make a temporary file");
        let past = match &reader.path {
            Some(path) if reader.rows() == 0 => Past::File(path.clone()),
            _ => Past::Spooled(BufWriter::new(spool()?), 0),
        };
        Ok(Self { past, previous: Vec::new(), for_known: run.account().open() })
    }

    /// Takes the sound tour that `reader` has just read, and leaves another in its place.
    /// Returns the earlier row that it repeats.
    pub fn add(
        &mut self,
        reader: &TourReader,
        tour: &mut Vec<u32>,
        run: &Run,
    ) -> Result<Option<u64>> {
        if !reader.is_canonical {
            reader.checker.renumber(tour);
        }
        let row = reader.rows();
        if matches!(self.past, Past::Known(_)) || !is_after(tour, &self.previous) {
            if !self.for_known.resize((row * BYTES_PER_ROW) as usize) {
                let needed = memory::advice((4 * row * BYTES_PER_ROW) as f64);
                return Err(Error::OutOfReach(format!(
                    "there is too little memory to find repeats among unsorted rows, from row {row} on: sort them, or give \
     `allow_repeats`. Four times as many rows need {needed}"
                )));
            }
            self.recall(reader, run)?;
        }
        std::mem::swap(tour, &mut self.previous);
        let tour = &self.previous;
        match &mut self.past {
            Past::File(_) => {}
            Past::Spooled(spool, rows) => {
                let fingerprints =
                    (*rows + 1..row).map(|_| NO_TOUR).chain([fingerprint::of_tour(tour)]);
                for fingerprint in fingerprints {
                    spool
                        .write_all(&fingerprint.to_le_bytes())
                        .context(|| "cannot write a temporary file")?;
                }
                *rows = row;
            }
            Past::Known(rows) => {
                return Ok(Some(*rows.entry(fingerprint::of_tour(tour)).or_insert(row))
                    .filter(|&first| first < row));
            }
        }
        Ok(None)
    }

    fn recall(&mut self, reader: &TourReader, run: &Run) -> Result<()> {
        let mut known = HashMap::new();
        match &mut self.past {
            Past::Known(_) => return Ok(()),
            Past::File(path) => {
                let mut again =
                    TourReader::with_options(Input::open(path)?, reader.query, reader.options)?;
                again.use_threads(run)?;
                let mut tour = Vec::new();
                while again.rows() + 1 < reader.rows()
                    && let Some(verdict) = again.read(&mut tour)?
                {
                    run.check()?;
                    if verdict.is_ok() {
                        again.checker.renumber(&mut tour);
                        known.insert(fingerprint::of_tour(&tour), again.rows());
                    }
                }
            }
            Past::Spooled(spool, rows) => {
                spool.rewind()?;
                let mut spool = BufReader::new(spool.get_ref());
                let mut stored = [0; 16];
                for row in 1..=*rows {
                    spool.read_exact(&mut stored)?;
                    known.insert(u128::from_le_bytes(stored), row);
                }
            }
        }
        self.past = Past::Known(known);
        Ok(())
    }
}

/// Neighbours in a list share most of their steps, which are passed over eight at a time.
fn is_after(tour: &[u32], previous: &[u32]) -> bool {
    let groups = tour.as_chunks::<8>().0.iter().zip(previous.as_chunks::<8>().0);
    let shared = 8 * groups.take_while(|(own, other)| own == other).count();
    tour[shared..] > previous[shared..]
}
