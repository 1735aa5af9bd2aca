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

pub(super) struct Crew {
    pool: Arc<Pool>,
    task: Arc<Task>,
}

/// How each line is read and checked.
pub(super) struct Task {
    pub checker: Checker,
    pub cells: Cells,
    /// Whether the file has its tours under the key `tour`, as ktour's JSON Lines do.
    pub has_tour_key: bool,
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
    pub fn new(pool: Arc<Pool>, task: Task) -> Self {
        Self { pool, task: Arc::new(task) }
    }

    pub(super) fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// Starts on a piece of text. Any line that is cut off at its end is left to the reader.
    pub(super) fn check(&self, text: Arc<Vec<u8>>) -> Receiver<SoundRows> {
        let (sender, receiver) = sync_channel(1);
        let task = Arc::clone(&self.task);
        self.pool.spawn(move || {
            let rows = cpu::tuned!(check_rows, sound_rows(&text, &task));
            let _ = sender.send(rows);
        });
        receiver
    }
}

#[inline(always)]
fn sound_rows(text: &[u8], task: &Task) -> SoundRows {
    let mut checker = task.checker.clone();
    let steps = checker.steps();
    let mut start = 0;
    let mut padded = Vec::new();
    let mut rows = SoundRows { lines: Vec::new(), tours: Vec::with_capacity(text.len() / 2) };
    let mut tour = vec![0; steps];
    for end in memchr::memchr_iter(b'\n', text) {
        let line = &text[start..end];
        let mut line = line.strip_suffix(b"\r").unwrap_or(line);
        if task.has_tour_key {
            line = under_tour_key(line).unwrap_or(line);
        }
        if task.cells.read(line, &mut tour, &mut padded) && checker.check(&tour).is_ok() {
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

fn under_tour_key(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(b"{\"tour\":[")?.strip_suffix(b"]}")
}
