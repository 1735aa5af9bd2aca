//! Counts the graphs of a file or pipe in graph6, many at a time, and writes the counts in order.

use std::collections::VecDeque;
use std::io::{BufRead, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use ktour::{Board, Count, Error, Input, Query, Run};
use rayon::prelude::*;

use super::count_report::{CountReport, TimedCount};
use super::options::ranges::Named;
use super::paths::{self, is_standard};
use crate::base::error::quoted;
use crate::base::text::unmarked;
use crate::engines::tiny;
use crate::formats::boards::graph6;
use crate::formats::files::{MAX_TEXT_BYTES, TextStream, whole_characters};

/// A graph that takes one thread longer than this is counted again, alone and on every thread.
/// It is also about the longest that a finished count waits to be written.
const TURN: Duration = Duration::from_millis(500);

pub struct GraphStream {
    path: PathBuf,
    reader: TextStream,
    ignores_direction: bool,
    lines_read: u64,
    waiting: VecDeque<StreamedGraph>,
}

struct StreamedGraph {
    line: u64,
    text: String,
    state: StreamState,
}

enum StreamState {
    Untried,
    TooLargeForOneThread,
    /// A count that needed no query.
    Counted(u64),
    /// With what is to be written for it.
    Done(Result<String>),
}

pub enum Opened {
    Stream(Box<GraphStream>),
    /// A file in any other format, or of just one graph.
    Single(Input),
}

/// Makes the query for a graph, and counts it.
pub type CountGraph<'a> = dyn Fn(Board, &Run) -> Result<(Query, Count)> + Sync + 'a;

impl GraphStream {
    /// With `is_sure`, the user has said that the format is graph6.
    pub fn open(path: &Path, is_sure: bool, ignores_direction: bool) -> Result<Opened> {
        let input = paths::input(path)?;
        let is_file = !is_standard(path) && path.is_file();
        let name = input.name().to_owned();
        let reader = input.text_stream().context(name.clone())?;
        let mut stream = Self {
            path: path.to_owned(),
            reader,
            ignores_direction,
            lines_read: 0,
            waiting: VecDeque::new(),
        };
        let mut seen = String::new();
        let wanted = if is_file { 2 } else { 1 };
        while stream.waiting.len() < wanted
            && seen.len() < MAX_TEXT_BYTES
            && stream.read_line(&mut seen)?
        {}
        // A pipe is judged by what has come so far, since its next line may wait for this count.
        let begins = || graph6::begins(&(seen.clone() + whole_characters(stream.reader.buffer())));
        // It may well hold no graph at all, such as when a filter has let none through.
        let is_stream = match stream.waiting.len() {
            0 => is_sure,
            graphs => graphs == wanted && (is_sure || begins()),
        };
        Ok(match (is_stream, is_file) {
            (true, _) => Opened::Stream(Box::new(stream)),
            (_, true) => Opened::Single(paths::input(path)?),
            _ => Opened::Single(Input::from_reader(name, Cursor::new(seen).chain(stream.reader))),
        })
    }

    /// Adds a line to `seen`, or as much of it as is within the limit. Returns `false` at the end.
    fn read_line(&mut self, seen: &mut String) -> Result<bool> {
        let start = seen.len();
        while !seen[start..].ends_with('\n') && seen.len() - start < MAX_TEXT_BYTES {
            let buffer = self.reader.fill_buf()?;
            let length = memchr::memchr(b'\n', buffer).map_or(buffer.len(), |end| end + 1);
            if length == 0 {
                break;
            }
            seen.push_str(whole_characters(&buffer[..length]));
            self.reader.consume(length);
        }
        self.lines_read += 1;
        let text = unmarked(&seen[start..]).trim();
        if graph6::is_statement(text) {
            self.waiting.push_back(StreamedGraph {
                line: self.lines_read,
                text: text.to_owned(),
                state: StreamState::Untried,
            });
        }
        Ok(seen.len() > start)
    }

    /// Takes the lines that have come, and waits only if there are none. Returns `false` at the end.
    fn fill(&mut self) -> Result<bool> {
        let mut line = String::new();
        let may_read_on = self.waiting.len() <= 1;
        while self.waiting.is_empty() || (may_read_on && self.reader.buffer().contains(&b'\n')) {
            line.clear();
            if !self.read_line(&mut line)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// If all that is to be written is each graph's cycles, each counted so many `times`, a small graph
    /// needs no query. Making one would take longer than the count.
    pub fn count_all(
        mut self,
        count: &CountGraph,
        times: Option<u64>,
        run: &Run,
        report: &mut CountReport,
    ) -> Result<()> {
        let pool = run.thread_pool()?;
        let threads = pool.threads();
        let small_run = Run::new().threads(1).memory(run.usable_memory() / threads as u64);
        let path = self.path.clone();
        let ignores_direction = self.ignores_direction;
        while self.fill()? {
            run.check()?;
            run.begin_afresh("counting graphs");
            let first_line = if report.written == 0 {
                self.waiting.front().map(|first| first.line)
            } else {
                None
            };
            let style = report.style;
            let text_of = |graph: &StreamedGraph, run: &Run, threads| {
                let began = Instant::now();
                let (query, count) = graph
                    .decode(ignores_direction)
                    .and_then(|board| count(board, run))
                    .with_context(|| graph.place(&path))?;
                let counted =
                    TimedCount { query: &query, count: &count, threads, time: began.elapsed() };
                style.text(&graph.named(&path), counted, first_line == Some(graph.line))
            };
            let turn_ends = Instant::now() + TURN;
            let try_on_one_thread = |run: &mut Run, graph: &mut StreamedGraph| {
                if !matches!(graph.state, StreamState::Untried) {
                    return;
                }
                if let Some(count) = times.and_then(|times| Some(times * graph.cycles()?)) {
                    graph.state = StreamState::Counted(count);
                } else if Instant::now() < turn_ends {
                    *run = run.clone().time_limit(TURN);
                    graph.state = match text_of(graph, run, 1) {
                        Err(error) if lacks_resources(&error) => StreamState::TooLargeForOneThread,
                        outcome => StreamState::Done(outcome),
                    };
                }
            };
            pool.install(|| {
                self.waiting.par_iter_mut().for_each_with(small_run.clone(), try_on_one_thread)
            });
            while let Some(graph) =
                self.waiting.pop_front_if(|graph| !matches!(graph.state, StreamState::Untried))
            {
                // Whatever goes wrong with it, or takes long, comes after the counts before it.
                let text = match graph.state {
                    StreamState::Counted(count) => {
                        report.push_number(count)?;
                        continue;
                    }
                    StreamState::Done(Ok(text)) => text,
                    StreamState::Done(Err(error)) => return report.flush().and(Err(error)),
                    _ => report.flush().and_then(|()| text_of(&graph, run, threads))?,
                };
                report.push(&text)?;
            }
            report.flush()?;
        }
        Ok(())
    }
}

fn lacks_resources(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::TimeLimit | Error::OutOfReach(_)))
}

impl StreamedGraph {
    fn cycles(&self) -> Option<u64> {
        graph6::decode_sets(&self.text, &mut [0; 64])
            .filter(|sets| sets.len() >= 3)
            .and_then(tiny::cycles)
    }

    fn decode(&self, ignores_direction: bool) -> Result<Board> {
        ensure!(self.text.len() < MAX_TEXT_BYTES, "it is over the limit of 64 MiB");
        graph6::decode(&self.text, ignores_direction)
            .map_err(|error| anyhow!("{} {error}", quoted(&self.text)))
    }

    fn place(&self, path: &Path) -> String {
        let name = if is_standard(path) { "standard input".into() } else { path.to_string_lossy() };
        format!("{name}: line {}", self.line)
    }

    fn named(&self, path: &Path) -> Named {
        let name = match is_standard(path) {
            true => format!("line {}", self.line),
            false => format!("{}:{}", path.display(), self.line),
        };
        Named::of(name.into())
    }
}
