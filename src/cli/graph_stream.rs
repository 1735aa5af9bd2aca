//! Counts the graphs of a file or pipe in graph6, many at a time, and writes the counts in order.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytes;
use ktour::{Board, Count, Error, Input, Query, Run};
use rayon::prelude::*;

use super::count_report::{CountReport, Counted};
use super::options::ranges::Named;
use super::paths::{self, is_standard};
use crate::board::graph6;
use crate::error::quoted;

const BUFFER_BYTES: usize = 1 << 16;
const LONGEST_LINE: u64 = 64 << 20;
/// A graph that takes one thread longer than this is counted again, alone and on every thread.
/// It is also about the longest that a finished count waits to be written.
const TURN: Duration = Duration::from_millis(500);

pub struct GraphStream {
    path: PathBuf,
    reader: BufReader<Box<dyn Read + Send>>,
    lines_read: u64,
    waiting: VecDeque<Graph>,
}

struct Graph {
    line: u64,
    text: String,
    state: State,
}

enum State {
    Untried,
    TooLargeForOneThread,
    /// With what is to be written for it.
    Done(Result<String>),
}

pub enum Opened {
    Stream(GraphStream),
    /// A file in any other format, or of just one graph.
    Single(Input),
}

/// Makes the query for a graph, and counts it.
pub type CountGraph<'a> = dyn Fn(Board, &Run) -> Result<(Query, Count)> + Sync + 'a;

impl GraphStream {
    /// With `is_sure`, the user has said that the format is graph6.
    pub fn open(path: &Path, is_sure: bool) -> Result<Opened> {
        let input = paths::input(path)?;
        let is_file = !is_standard(path) && path.is_file();
        // A decoder waits for more bytes than a graph may have, which would stall a pipe.
        let (name, stream) = match is_file {
            true => {
                (input.name().to_owned(), Box::new(DecodeReaderBytes::new(File::open(path)?)) as _)
            }
            false => input.into_parts(),
        };
        let reader = BufReader::with_capacity(BUFFER_BYTES, stream);
        let mut stream =
            Self { path: path.to_owned(), reader, lines_read: 0, waiting: VecDeque::new() };
        let mut seen = Vec::new();
        let wanted = if is_file { 2 } else { 1 };
        while stream.waiting.len() < wanted
            && seen.len() < LONGEST_LINE as usize
            && stream.read_line(&mut seen)?
        {}
        let is_graph6 = |first: &Graph| is_sure || graph6::is_graph(&first.text);
        // A pipe may well hold no graph at all, such as when a filter has let none through.
        let is_stream = match stream.waiting.front() {
            Some(first) => stream.waiting.len() == wanted && is_graph6(first),
            None => is_sure,
        };
        Ok(match (is_stream, is_file) {
            (true, _) => Opened::Stream(stream),
            (_, true) => Opened::Single(paths::input(path)?),
            _ => Opened::Single(Input::from_reader(name, Cursor::new(seen).chain(stream.reader))),
        })
    }

    /// Adds the bytes of a line to `seen`. Returns `false` at the end.
    fn read_line(&mut self, seen: &mut Vec<u8>) -> Result<bool> {
        let start = seen.len();
        self.reader.by_ref().take(LONGEST_LINE).read_until(b'\n', seen)?;
        self.lines_read += 1;
        let text = String::from_utf8_lossy(&seen[start..]);
        let text = text.trim_start_matches('\u{feff}').trim();
        if graph6::is_statement(text) {
            self.waiting.push_back(Graph {
                line: self.lines_read,
                text: text.to_owned(),
                state: State::Untried,
            });
        }
        Ok(seen.len() > start)
    }

    /// Takes the lines that have come, and waits only if there are none. Returns `false` at the end.
    fn fill(&mut self) -> Result<bool> {
        let mut line = Vec::new();
        let may_read_on = self.waiting.len() <= 1;
        while self.waiting.is_empty() || (may_read_on && self.reader.buffer().contains(&b'\n')) {
            line.clear();
            if !self.read_line(&mut line)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn count_all(
        mut self,
        count: &CountGraph,
        run: &Run,
        report: &mut CountReport,
    ) -> Result<()> {
        let pool = run.thread_pool()?;
        let threads = pool.current_num_threads();
        let small_run = Run::new().threads(1).memory(run.usable_memory() / threads as u64);
        let path = self.path.clone();
        while self.fill()? {
            run.check()?;
            run.begin_afresh("counting graphs");
            let first_line =
                self.waiting.front().filter(|_| report.written == 0).map(|first| first.line);
            let style = report.style;
            let text_of = |graph: &Graph, run: &Run, threads| {
                let began = Instant::now();
                let (query, count) = graph
                    .decode()
                    .and_then(|board| count(board, run))
                    .with_context(|| graph.place(&path))?;
                let counted =
                    Counted { query: &query, count: &count, threads, time: began.elapsed() };
                style.text(&graph.named(&path), counted, first_line == Some(graph.line))
            };
            let turn_ends = Instant::now() + TURN;
            let try_on_one_thread = |run: &mut Run, graph: &mut Graph| {
                if matches!(graph.state, State::Untried) && Instant::now() < turn_ends {
                    *run = run.clone().time_limit(TURN);
                    graph.state = match text_of(graph, run, 1) {
                        Err(error) if lacks_resources(&error) => State::TooLargeForOneThread,
                        outcome => State::Done(outcome),
                    };
                }
            };
            pool.install(|| {
                self.waiting.par_iter_mut().for_each_with(small_run.clone(), try_on_one_thread)
            });
            while let Some(graph) =
                self.waiting.pop_front_if(|graph| !matches!(graph.state, State::Untried))
            {
                // Whatever goes wrong with it, or takes long, comes after the counts before it.
                let text = match graph.state {
                    State::Done(Ok(text)) => text,
                    State::Done(Err(error)) => return report.flush().and(Err(error)),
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

impl Graph {
    fn decode(&self) -> Result<Board> {
        ensure!((self.text.len() as u64) < LONGEST_LINE, "it is over the limit of 64 MiB");
        graph6::decode(&self.text).map_err(|error| anyhow!("{} {error}", quoted(&self.text)))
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
