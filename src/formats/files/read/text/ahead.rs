//! Reads and checks, on other threads, the rows that lie ahead of the reader.
//!
//! Most large files are nothing but squares between commas. Workers find the lines of that kind that
//! are sound tours, which the reader then only has to pass over. It reads every other line itself, so
//! faults are found in the order of the file, and are told in the same words.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use super::cells::Cells;
use crate::base::cpu;
use crate::model::check::Checker;
use crate::run::Pool;

pub(in crate::formats::files::read) struct Crew {
    pool: Arc<Pool>,
    task: Arc<(Checker, Cells)>,
    /// Whether the file has its tours under the key `tour`, as ktour's JSON Lines do.
    pub(super) has_tour_key: bool,
}

/// The lines of a piece of text that are sound tours.
#[derive(Default)]
pub(super) struct SoundRows {
    pub lines: Vec<SoundLine>,
    /// Their tours, laid end to end.
    pub tours: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct SoundLine {
    pub start: usize,
    /// After the line feed.
    pub end: usize,
    pub is_canonical: bool,
}

impl Crew {
    pub fn new(pool: Arc<Pool>, checker: Checker, cells: Cells) -> Self {
        Self { pool, task: Arc::new((checker, cells)), has_tour_key: false }
    }

    pub(super) fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// Starts on a piece of text. Any line that is cut off at its end is left to the reader.
    pub(super) fn check(&self, text: Arc<Vec<u8>>) -> Receiver<SoundRows> {
        let (sender, receiver) = sync_channel(1);
        let (task, has_tour_key) = (Arc::clone(&self.task), self.has_tour_key);
        self.pool.spawn(move || {
            let rows =
                cpu::tuned!(check_rows, sound_rows(&text, task.0.clone(), &task.1, has_tour_key));
            let _ = sender.send(rows);
        });
        receiver
    }
}

#[inline(always)]
fn sound_rows(text: &[u8], mut checker: Checker, cells: &Cells, has_tour_key: bool) -> SoundRows {
    let steps = checker.steps();
    let mut start = 0;
    let mut padded = Vec::new();
    let mut rows = SoundRows { lines: Vec::new(), tours: Vec::with_capacity(text.len() / 2) };
    let mut tour = vec![0; steps];
    for end in memchr::memchr_iter(b'\n', text) {
        let line = &text[start..end];
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let under_key = line.strip_prefix(b"{\"tour\":[").and_then(|rest| rest.strip_suffix(b"]}"));
        if cells.read(under_key.filter(|_| has_tour_key).unwrap_or(line), &mut tour, &mut padded)
            && checker.check(&tour).is_ok()
        {
            rows.lines.push(SoundLine {
                start,
                end: end + 1,
                is_canonical: checker.is_canonical(&tour),
            });
            rows.tours.extend(&tour);
        }
        start = end + 1;
    }
    rows
}
