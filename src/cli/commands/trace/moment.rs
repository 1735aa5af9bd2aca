//! One moment of a trace as lines of text.

use console::{style, truncate_str};
use ktour::{BackReason, Query, TraceEvent};

use crate::cli::console::counted;
use crate::model::board::file_letters;

const KEYS: &str = "space pause   ← → step   + - speed   q quit";

/// How it is shown while the trace plays.
pub struct Playing {
    /// The rows and the columns of the terminal.
    pub size: (usize, usize),
    /// Such as `paused`.
    pub state: String,
}

pub struct Moment<'a> {
    query: &'a Query,
    path: Vec<u32>,
    events: u64,
    dead_ends: u64,
}

impl<'a> Moment<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, path: Vec::new(), events: 0, dead_ends: 0 }
    }

    pub fn apply(&mut self, event: &TraceEvent) {
        self.set_square(event, event.reason.is_none());
        self.events += 1;
        self.dead_ends += u64::from(event.reason.as_ref().is_some_and(BackReason::is_dead_end));
    }

    pub fn undo(&mut self, event: &TraceEvent) {
        self.set_square(event, event.reason.is_some());
        self.events -= 1;
        self.dead_ends -= u64::from(event.reason.as_ref().is_some_and(BackReason::is_dead_end));
    }

    fn set_square(&mut self, event: &TraceEvent, is_on_path: bool) {
        self.path.truncate(event.step - 1);
        self.path.extend(is_on_path.then_some(event.square));
    }

    /// The board after the `latest` event. If the terminal is too low, they are its rows round that event.
    pub fn lines(&self, latest: Option<&TraceEvent>, playing: Option<Playing>) -> Vec<String> {
        let tally =
            format!("{}, {}", counted(self.events, "event"), counted(self.dead_ends, "dead end"));
        let words = latest.map_or(String::new(), |event| self.words(event));
        let Some(Playing { size: (rows, columns), state }) = playing else {
            return [self.board(latest, 80), vec![String::new(), words, tally]].concat();
        };
        let above =
            [style(printable(&format!("The {}", self.query))).bold().to_string(), String::new()];
        let last_lines = vec![format!("{tally}; {state}"), style(KEYS).dim().to_string()];
        let below = [vec![String::new()], wrapped(&words, columns), last_lines].concat();
        let mut board = self.board(latest, columns);
        let room = rows.saturating_sub(above.len() + below.len()).max(1);
        if board.len() > room {
            let row = match latest {
                Some(event) if !self.query.board().is_graph() => {
                    self.query.board().position(event.square).0
                }
                _ => board.len(),
            };
            board.drain(..row.saturating_sub(room / 2).min(board.len() - room));
            board.truncate(room);
        }
        let lines = above.iter().chain(&board).chain(&below).take(rows);
        lines.map(|line| truncate_str(line, columns, "…").into_owned()).collect()
    }

    fn words(&self, event: &TraceEvent) -> String {
        let name = self.query.board().algebraic(event.square);
        printable(&match &event.reason {
            None => format!("step {}: move to {name}", event.step),
            Some(reason) => format!("step {}: back from {name}, since {reason}", event.step),
        })
    }

    /// A graph has no grid, so it shows the path, in lines that are so many `columns` long.
    fn board(&self, latest: Option<&TraceEvent>, columns: usize) -> Vec<String> {
        let board = self.query.board();
        if board.is_graph() {
            return wrapped(&printable(board.numbered(&self.path).trim_end()), columns);
        }
        let width = board.square_count().to_string().len().max(2);
        let cell = |square: u32| match board.is_square(square) {
            true => self.cell(square, latest, width),
            false => " ".repeat(width),
        };
        let rank_width = board.rows().to_string().len();
        let mut lines = Vec::new();
        for row in 0..board.rows() {
            let first = (row * board.columns()) as u32;
            let cells = Vec::from_iter((first..first + board.columns() as u32).map(cell)).join(" ");
            if board.is_drawable() {
                lines.push(format!("{:>rank_width$}  {cells}", style(board.rows() - row).dim()));
            } else {
                lines.extend((row > 0 && board.coordinates(first)[1] == 0).then(String::new));
                lines.push(cells);
            }
        }
        if board.is_drawable() {
            let files = (1..=board.columns()).map(|file| format!("{:>width$}", file_letters(file)));
            lines.push(format!(
                "{:rank_width$}  {}",
                "",
                style(Vec::from_iter(files).join(" ")).dim()
            ));
        }
        lines
    }

    /// A step, a clue, `x` for the square that was just left, `!` for one that the reason names, or a dot.
    fn cell(&self, square: u32, latest: Option<&TraceEvent>, width: usize) -> String {
        let padded = |text: &dyn std::fmt::Display| style(format!("{text:>width$}"));
        let back = latest.and_then(|event| Some((event.square, event.reason.as_ref()?)));
        let clue = self.query.pins().find(|pin| pin.1 == square);
        match (self.path.iter().position(|&on| on == square), back, clue) {
            (Some(depth), ..) if depth + 1 == self.path.len() => padded(&(depth + 1)).reverse(),
            (Some(depth), ..) => padded(&(depth + 1)),
            (_, Some((left, _)), _) if left == square => padded(&"x").red().bold(),
            (_, Some((_, reason)), _) if reason.squares().contains(&square) => {
                padded(&"!").red().bold()
            }
            (.., Some((step, _))) => padded(&step).yellow().underlined(),
            _ => padded(&".").dim(),
        }
        .to_string()
    }
}

fn wrapped(text: &str, columns: usize) -> Vec<String> {
    Vec::from_iter(text.chars()).chunks(columns.max(1)).map(String::from_iter).collect()
}

/// Names come from a user's file, and must not reach the terminal as commands.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}
