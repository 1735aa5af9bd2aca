//! Reads and checks, on other threads, the rows that lie ahead of the reader.
//!
//! Most large files are nothing but squares between commas. Workers find the lines of that kind that
//! are sound tours, which the reader then only has to pass over. It reads every other line itself, so
//! faults are found in the order of the file, and are told in the same words.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use crate::board::Board;
use crate::check::Checker;
use crate::cpu;

/// The code of a name is 100 times its file, from 0, plus its rank. So `h8` is 708.
const MOST_NAME_CODES: usize = 26 * 100;

/// How the cells of a plain row are written.
pub(in crate::files::read) enum Cells {
    Indices {
        base: u32,
    },
    /// For each code, the cell with that name.
    Names(Vec<u32>),
}

pub(in crate::files::read) struct Crew {
    pool: Arc<rayon::ThreadPool>,
    task: Arc<(Checker, Cells)>,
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

impl Cells {
    /// `None` if some name has more than one letter, or more than two digits.
    pub fn names_of(board: &Board) -> Option<Self> {
        let mut cells = vec![u32::MAX; MOST_NAME_CODES];
        for square in Some(board)
            .filter(|board| board.is_drawable() && board.columns() <= 26 && board.rows() < 100)?
            .squares()
        {
            let (row, column) = board.position(square);
            cells[100 * column + board.rows() - row] = square;
        }
        Some(Self::Names(cells))
    }

    /// Fills `tour` from a line that has just so many cells, or returns `false`.
    #[inline(always)]
    fn read(&self, line: &[u8], tour: &mut [u32], padded: &mut Vec<u8>) -> bool {
        match self {
            Self::Indices { base } => read_indices(line, *base, tour, padded),
            Self::Names(cells) => {
                let mut names = line.split(|&byte| byte == b',');
                let square = |name: &[u8]| {
                    let (file, rank) = match *name {
                        [file @ b'a'..=b'z', ones @ b'1'..=b'9'] => (file, ones - b'0'),
                        [file @ b'a'..=b'z', tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => {
                            (file, 10 * (tens - b'0') + ones - b'0')
                        }
                        _ => return None,
                    };
                    Some(cells[100 * usize::from(file - b'a') + usize::from(rank)])
                };
                tour.iter_mut().all(|step| {
                    names.next().and_then(square).map(|square| *step = square).is_some()
                }) && names.next().is_none()
            }
        }
    }
}

/// Reads numbers of up to eight digits between commas. Whether one has one digit or two cannot be
/// predicted, so the commas are found 64 bytes at a time, and each number is converted as one word.
#[inline(always)]
fn read_indices(line: &[u8], base: u32, tour: &mut [u32], padded: &mut Vec<u8>) -> bool {
    let has_strays = line
        .iter()
        .fold(false, |any, &byte| any | ((byte.wrapping_sub(b'0') > 9) & (byte != b',')));
    padded.clear();
    padded.extend_from_slice(line);
    padded.push(b',');
    padded.extend_from_slice(&[0; 64 + 8]);
    let (mut steps, mut start, mut lengths) = (tour.iter_mut(), 0, 0);
    for (first, block) in (0..=line.len()).step_by(64).zip(padded.as_chunks::<64>().0) {
        let mut commas =
            (0..64).fold(0, |commas, lane| commas | u64::from(block[lane] == b',') << lane);
        while commas != 0 {
            let (end, Some(step)) = (first + commas.trailing_zeros() as usize, steps.next()) else {
                return false;
            };
            let word = u64::from_le_bytes(*padded[start..].first_chunk().unwrap_or(&[0; 8]));
            // The digits go to the top of the word, which leaves zeros in front of them.
            let spare_bytes = 8_usize.wrapping_sub(end - start);
            *step =
                decimal(word.wrapping_shl((spare_bytes as u32).wrapping_mul(8))).wrapping_sub(base);
            (start, lengths, commas) = (end + 1, lengths | spare_bytes, commas & (commas - 1));
        }
    }
    !has_strays && lengths < 8 && steps.next().is_none()
}

/// The value of eight digits, the first in the lowest byte. Each multiplication joins neighbours:
/// digits into pairs, pairs into fours, and fours into the whole.
#[inline(always)]
fn decimal(digits: u64) -> u32 {
    let pairs = (digits & 0x0f0f_0f0f_0f0f_0f0f).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00ff_00ff_00ff_00ff).wrapping_mul(100 << 16 | 1) >> 16;
    ((fours & 0x0000_ffff_0000_ffff).wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

impl Crew {
    pub fn new(pool: Arc<rayon::ThreadPool>, checker: Checker, cells: Cells) -> Self {
        Self { pool, task: Arc::new((checker, cells)) }
    }

    pub(super) fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Starts on a piece of text. Any line that is cut off at its end is left to the reader.
    pub(super) fn check(&self, text: Arc<Vec<u8>>) -> Receiver<SoundRows> {
        let ((sender, receiver), task) = (sync_channel(1), Arc::clone(&self.task));
        self.pool.spawn(move || {
            let rows = cpu::tuned(
                #[inline(always)]
                || sound_rows(&text, task.0.clone(), &task.1),
            );
            let _ = sender.send(rows);
        });
        receiver
    }
}

#[inline(always)]
fn sound_rows(text: &[u8], mut checker: Checker, cells: &Cells) -> SoundRows {
    let (steps, mut start, mut padded) = (checker.steps(), 0, Vec::new());
    let (mut rows, mut tour) = (
        SoundRows { lines: Vec::new(), tours: Vec::with_capacity(text.len() / 2) },
        vec![0; steps],
    );
    for end in memchr::memchr_iter(b'\n', text) {
        let line = &text[start..end];
        if cells.read(line.strip_suffix(b"\r").unwrap_or(line), &mut tour, &mut padded)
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
