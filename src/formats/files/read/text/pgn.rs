//! A tour as a game of chess in PGN. Its `FEN` tag has the first square, and its moves have the others.

use crate::base::error::{Result, invalid};
use crate::model::board::{Board, file_letters};

const RESULTS: [&str; 4] = ["*", "1-0", "0-1", "1/2-1/2"];

pub(super) struct Game {
    /// PGN begins with a tag, so only the first line that is not empty can begin it.
    may_begin: bool,
    has_begun: bool,
    /// The square of the piece, until the first move is read.
    start: Option<String>,
    is_among_moves: bool,
    is_in_comment: bool,
}

/// The name and value of `[Event "Practice"]`.
fn tag(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim().strip_prefix('[')?.strip_suffix("\"]")?.split_once(" \"")?;
    name.bytes().all(|byte| byte.is_ascii_alphanumeric()).then_some((name, value))
}

/// The square of the only piece of a position, or else of its only white knight.
fn square_in(position: &str) -> Option<String> {
    let mut pieces = Vec::new();
    for (rank, row) in (1..).zip(position.split(' ').next()?.rsplit('/')) {
        let mut file = 1;
        for part in row.split_inclusive(char::is_alphabetic) {
            let gap = part.trim_end_matches(char::is_alphabetic);
            file += gap.parse::<u16>().map_or(0, usize::from);
            if gap.len() < part.len() {
                pieces.push((part.ends_with('N'), format!("{}{rank}", file_letters(file))));
                file += 1;
            }
        }
    }
    if pieces.len() > 1 {
        pieces.retain(|&(is_knight, _)| is_knight);
    }
    let (_, square) = pieces.pop()?;
    pieces.is_empty().then_some(square)
}

impl Game {
    pub fn new(board: &Board, may_span_lines: bool) -> Self {
        Self {
            may_begin: may_span_lines && board.is_drawable(),
            has_begun: false,
            start: None,
            is_among_moves: false,
            is_in_comment: false,
        }
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Whether this line, which is the next of the text, is PGN.
    pub fn takes(&mut self, line: &str) -> bool {
        if self.may_begin && !line.trim().is_empty() {
            self.may_begin = false;
            self.has_begun = tag(line).is_some();
        }
        self.has_begun
    }

    /// The squares that a line adds to the tour. An empty line ends a game, and `None` is a line to leave out.
    pub fn moves_in(&mut self, number: u64, line: &str) -> Result<Option<String>> {
        if let Some((name, value)) = tag(line) {
            if name.eq_ignore_ascii_case("FEN") {
                let Some(square) = square_in(value) else {
                    invalid!(
                        "line {number}: the position must have one piece, or one white knight"
                    );
                };
                self.start = Some(square);
            }
            return Ok(std::mem::take(&mut self.is_among_moves).then(String::new));
        }
        let mut text = String::new();
        for part in line.split_inclusive(['{', '}']) {
            if !self.is_in_comment {
                text = text + part.trim_end_matches('{') + " ";
            }
            self.is_in_comment =
                part.ends_with('{') || (self.is_in_comment && !part.ends_with('}'));
        }
        let words = text.split(';').next().unwrap_or_default().split_whitespace();
        let moves = words.filter(|word| {
            !(RESULTS.contains(word) || ["--", "Z0"].contains(word) || word.starts_with('$'))
        });
        let moves = Vec::from_iter(
            moves
                .map(|word| word.rsplit('.').next().unwrap_or(word))
                .filter(|word| !word.is_empty()),
        );
        let Some(first) = moves.first() else { return Ok(None) };
        self.is_among_moves = true;
        // A move in long notation, such as `Na1-c2`, names the start itself.
        let start = self.start.take().filter(|start| !first.contains(start.as_str()));
        Ok(Some(Vec::from_iter(start.as_deref().into_iter().chain(moves)).join(" ")))
    }
}
