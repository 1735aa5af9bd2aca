//! The whole terminal, for as long as a trace plays: its keys, its size, and a screen of its own.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};

/// To the other screen, without a cursor, and with long lines cut off; and back.
const ENTER: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE: &str = "\x1b[?7h\x1b[?25h\x1b[?1049l";
const HOME: &str = "\x1b[H";
const CLEAR_LINE: &str = "\x1b[K";
const CLEAR_BELOW: &str = "\x1b[J";

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Pause,
    Back,
    Forth,
    Faster,
    Slower,
    Quit,
    Interrupt,
}

/// Dropping it leaves the terminal as it was found.
///
/// The `console` crate reads keys only by blocking, in a mode that would outlast a process that ends meanwhile.
pub struct Screen {
    keyboard: File,
    found: Termios,
    keys: VecDeque<Key>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        // The board may have come through standard input.
        let keyboard = match io::stdin() {
            stdin if stdin.is_terminal() => stdin.as_fd().try_clone_to_owned()?.into(),
            _ => File::from(io::stdout().as_fd().try_clone_to_owned()?),
        };
        let found = tcgetattr(&keyboard)?;
        let mut raw = found.clone();
        raw.make_raw();
        tcsetattr(&keyboard, OptionalActions::Now, &raw)?;
        let screen = Self { keyboard, found, keys: VecDeque::new() };
        print(ENTER).map(|()| screen)
    }

    /// The rows and the columns.
    pub fn size(&self) -> (usize, usize) {
        match tcgetwinsize(io::stdout()) {
            Ok(size) if size.ws_row > 0 => (size.ws_row.into(), size.ws_col.into()),
            _ => (24, 80),
        }
    }

    pub fn show(&self, lines: &[String]) -> io::Result<()> {
        let lines = Vec::from_iter(lines.iter().map(|line| format!("{CLEAR_LINE}{line}")));
        print(&format!("{HOME}{}{CLEAR_BELOW}", lines.join("\r\n")))
    }

    /// The next key, if one comes in time.
    pub fn key(&mut self, patience: Duration) -> io::Result<Option<Key>> {
        if self.keys.is_empty() {
            let patience = Timespec::try_from(patience).unwrap_or_default();
            let mut watched = [PollFd::new(&self.keyboard, PollFlags::IN)];
            // A signal also ends the wait.
            if poll(&mut watched, Some(&patience)).is_ok_and(|ready| ready > 0) {
                let mut bytes = [0; 256];
                match self.keyboard.read(&mut bytes)? {
                    0 => self.keys.push_back(Key::Quit),
                    count => self.keys.extend(keys_in(&bytes[..count])),
                }
            }
        }
        Ok(self.keys.pop_front())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = print(LEAVE);
        let _ = tcsetattr(&self.keyboard, OptionalActions::Now, &self.found);
    }
}

fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

fn keys_in(bytes: &[u8]) -> impl Iterator<Item = Key> {
    (1..=bytes.len()).filter_map(|end| match &bytes[..end] {
        [.., 0x1b, b'[' | b'O', b'C' | b'B'] => Some(Key::Forth),
        [.., 0x1b, b'[' | b'O', b'D' | b'A'] => Some(Key::Back),
        [.., b' '] => Some(Key::Pause),
        [.., b'+' | b'='] => Some(Key::Faster),
        [.., b'-'] => Some(Key::Slower),
        [.., b'q'] | [b'Q'] => Some(Key::Quit),
        [.., 0x03] => Some(Key::Interrupt),
        _ => None,
    })
}
