//! A stream of text in pieces, of which a [`Crew`] checks the next few while one is being read.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::ahead::{Crew, SoundRows};

/// A piece, its tours and what it was read from all fit in a core's cache.
const PIECE_BYTES: usize = 1 << 17;
/// Enough that the crew has work while the reader waits its turn for a core.
const PIECES_PER_THREAD: usize = 16;
/// No more is read ahead than this share of what is behind, so that a slow pipe is answered soon.
const SHARE_AHEAD: u64 = 16;

/// Some text, and what the crew will find in it.
type Portion = (Arc<Vec<u8>>, Option<Receiver<SoundRows>>);

pub(super) struct Portions {
    stream: Box<dyn Read + Send>,
    pub crew: Option<Crew>,
    /// The current piece, how much of it is used up, and which of its sound rows is next.
    text: Arc<Vec<u8>>,
    used: usize,
    sound: SoundRows,
    next_sound: usize,
    /// An error waits its turn, since a fault before it comes first.
    ahead: VecDeque<io::Result<Portion>>,
    /// The start of a line, which was cut off the last piece.
    rest: Vec<u8>,
    bytes_read: u64,
    has_ended: bool,
}

impl Portions {
    pub fn new(stream: impl Read + Send + 'static) -> Self {
        let (text, sound, ahead, rest) = Default::default();
        let stream = Box::new(stream);
        Self {
            stream,
            crew: None,
            text,
            used: 0,
            sound,
            next_sound: 0,
            ahead,
            rest,
            bytes_read: 0,
            has_ended: false,
        }
    }

    /// What is left of the current piece, which is empty only at the end.
    #[inline]
    pub fn fill(&mut self) -> io::Result<&[u8]> {
        if self.used == self.text.len() {
            self.take_next()?;
        }
        Ok(&self.text[self.used..])
    }

    pub fn consume(&mut self, bytes: usize) {
        self.used += bytes;
    }

    /// If a line begins here that is known to be a sound tour, passes over it. Returns its tour, and
    /// whether that is in its canonical form.
    #[inline]
    pub fn take_sound(&mut self) -> Option<(&[u32], bool)> {
        let lines = &self.sound.lines;
        while lines.get(self.next_sound)?.start < self.used {
            self.next_sound += 1;
        }
        let line = Some(lines[self.next_sound]).filter(|line| line.start == self.used)?;
        let steps = self.sound.tours.len() / lines.len();
        self.used = line.end;
        Some((&self.sound.tours[self.next_sound * steps..][..steps], line.is_canonical))
    }

    /// The bytes up to the end of the line, which is looked for no further ahead than `most_bytes`.
    pub fn line_ahead(&mut self, most_bytes: usize) -> usize {
        let mut text = &self.text[self.used..];
        let mut bytes = 0;
        for piece in 0.. {
            let end = memchr::memchr2(b'\n', b'\r', text);
            bytes += end.unwrap_or(text.len());
            if end.is_some()
                || bytes > most_bytes
                || (piece == self.ahead.len() && !self.read_ahead())
            {
                break;
            }
            text = self.ahead[piece].as_ref().map_or(&[], |piece| &piece.0);
        }
        bytes
    }

    /// Returns `false` at the end.
    fn read_ahead(&mut self) -> bool {
        if self.has_ended {
            return false;
        }
        let text = self.read_piece().map(Arc::new);
        self.has_ended = !text.as_ref().is_ok_and(|text| !text.is_empty());
        let check =
            |text: &Arc<Vec<u8>>| self.crew.as_ref().map(|crew| crew.check(Arc::clone(text)));
        self.ahead.push_back(text.map(|text| (Arc::clone(&text), check(&text))));
        true
    }

    fn take_next(&mut self) -> io::Result<()> {
        let most_ahead = self.crew.as_ref().map_or(0, |crew| PIECES_PER_THREAD * crew.threads());
        let wanted = 1 + most_ahead.min((self.bytes_read / SHARE_AHEAD) as usize / PIECE_BYTES);
        while self.ahead.len() < wanted && self.read_ahead() {}
        let (text, sound) = self.ahead.pop_front().transpose()?.unwrap_or_default();
        self.sound = sound.and_then(|sound| sound.recv().ok()).unwrap_or_default();
        (self.text, self.used, self.next_sound) = (text, 0, 0);
        Ok(())
    }

    /// Whatever has come, up to the end of its last whole line if it has one.
    fn read_piece(&mut self) -> io::Result<Vec<u8>> {
        let mut text = std::mem::take(&mut self.rest);
        let kept = text.len();
        text.resize(kept + PIECE_BYTES, 0);
        let read = loop {
            match self.stream.read(&mut text[kept..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                read => break read?,
            }
        };
        text.truncate(kept + read);
        self.bytes_read += read as u64;
        if let Some(end) = memchr::memrchr2(b'\n', b'\r', &text) {
            self.rest = text.split_off(end + 1);
        } else {
            text.shrink_to_fit();
        }
        Ok(text)
    }
}
