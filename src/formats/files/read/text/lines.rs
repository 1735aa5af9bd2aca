//! Cuts a stream into lines, whichever way they end. A very long line comes in parts.

use std::io::Read;

use super::ahead::Crew;
use super::pieces::Portions;
use crate::base::error::{Result, quoted};
use crate::base::text::unmarked;
use crate::formats::files::context::ensure;
use crate::formats::files::input::{MAX_TEXT_BYTES, whole_characters};

pub(super) struct Lines {
    stream: Portions,
    /// A line is cut once it is this long, after the next separator.
    longest_part: usize,
    /// How far ahead the end of such a line is looked for, so that one past the limit is refused at once.
    most_ahead: usize,
    /// The current line or part, without its ending.
    pub bytes: Vec<u8>,
    pub number: u64,
    /// Whether the line goes on in the next part.
    pub is_cut: bool,
    line_bytes: usize,
    follows_return: bool,
}

impl Lines {
    pub fn new(stream: impl Read + Send + 'static, longest_part: usize, most_ahead: usize) -> Self {
        let stream = Portions::new(stream);
        Self {
            stream,
            longest_part,
            most_ahead,
            bytes: Vec::new(),
            number: 0,
            is_cut: false,
            line_bytes: 0,
            follows_return: false,
        }
    }

    /// The current line or part.
    pub fn text(&self) -> &str {
        unmarked(whole_characters(&self.bytes))
    }

    pub fn check_ahead(&mut self, crew: Crew) {
        self.stream.crew = Some(crew);
    }

    /// Moves on if the next line is known to be a sound tour, which goes into `tour`. Returns whether
    /// that is in its canonical form.
    #[inline]
    pub(super) fn advance_if_sound(&mut self, tour: &mut Vec<u32>) -> Result<Option<bool>> {
        if self.stream.crew.is_none() || self.is_cut {
            return Ok(None);
        }
        if std::mem::take(&mut self.follows_return) && self.stream.fill()?.starts_with(b"\n") {
            self.stream.consume(1);
        }
        self.stream.fill()?;
        let Some((sound, is_canonical)) = self.stream.take_sound() else { return Ok(None) };
        tour.extend_from_slice(sound);
        self.number += 1;
        Ok(Some(is_canonical))
    }

    /// Moves on to the next line or part, or returns `false` at the end.
    pub fn advance(&mut self) -> Result<bool> {
        self.bytes.clear();
        if !std::mem::take(&mut self.is_cut) {
            (self.number, self.line_bytes) = (self.number + 1, 0);
        }
        loop {
            let buffer = self.stream.fill()?;
            if buffer.is_empty() {
                return Ok(!self.bytes.is_empty());
            }
            if std::mem::take(&mut self.follows_return) && buffer[0] == b'\n' {
                self.stream.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let mut taken = &buffer[..end.unwrap_or(buffer.len())];
            if end.is_none() && self.bytes.len() >= self.longest_part {
                let cut = taken.iter().position(|byte| b",; \t".contains(byte));
                self.is_cut = cut.is_some() || self.bytes.len() >= 2 * self.longest_part;
                taken = &taken[..cut.map_or(taken.len(), |cut| cut + 1)];
            }
            self.bytes.extend_from_slice(taken);
            let is_first_cut = self.is_cut && self.bytes.len() == self.line_bytes + taken.len();
            self.line_bytes += taken.len();
            self.follows_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = taken.len() + usize::from(end.is_some());
            self.stream.consume(used);
            let ahead = if is_first_cut {
                self.stream.line_ahead(self.most_ahead.min(MAX_TEXT_BYTES))
            } else {
                0
            };
            ensure!(
                self.line_bytes + ahead <= MAX_TEXT_BYTES,
                "line {} is over the limit of 64 MiB. It begins {}",
                self.number,
                quoted(self.text())
            );
            if end.is_some() || self.is_cut {
                return Ok(true);
            }
        }
    }
}

/// Reads a line of plain indices between commas, or returns `false`. Most large files are nothing else.
#[inline]
pub(super) fn read_plain(line: &[u8], tour: &mut Vec<u32>) -> bool {
    let mut index = 0;
    let mut digits = 0;
    for &byte in line {
        match byte {
            b'0'..=b'9' if digits < 9 => {
                (index, digits) = (10 * index + u32::from(byte - b'0'), digits + 1)
            }
            b',' if digits > 0 => {
                tour.push(index);
                (index, digits) = (0, 0);
            }
            _ => return false,
        }
    }
    tour.push(index);
    digits > 0
}
