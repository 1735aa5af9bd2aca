//! `ktour count`

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use ktour::{Board, Checkpoint, CountRequest, Engine, Output, Query, Run, Shard, SharedSweep};

use crate::cli::console::{Console, counted, seconds};
use crate::cli::count_report::{CountFormat, CountReport, TimedCount};
use crate::cli::estimate_report;
use crate::cli::graph_stream::{GraphStream, Opened};
use crate::cli::options::ranges::{Boards, Named};
use crate::cli::options::{LongRun, Resources, SelectionFlags, SplitFlag};
use crate::cli::paths;
use crate::cli::stop;
use crate::cli::table::TableFormat;

const EXAMPLES: &str = "\
Examples:
  ktour count 5 6 7                       one line for each board
  ktour count 8 --closed --undirected     13267364410532
  ktour count 8 --closed --distinct       1658420855433
  ktour count 5 --by start                a grid of the tours from each square
  ktour count 6 --by move -o moves.svg    a heat map of the moves
  ktour count 6 --closed --by turns       a histogram
  ktour count 8 --closed --fewest turns   how many tours have the fewest turns
  ktour count 5x1..200 --closed --format bfile
  ktour count 8x10 --estimate             what would it take?
  ktour count puzzle.txt --piece king     the solutions of a Hidato
  nauty-geng -c 8 | ktour count - --graph --closed
  ktour count 8 --shard 3/16 --checkpoint 3.ckpt -o 3.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A size, rows first (8, 5x6), a range of sizes (1..8, 5x1..200), a board file, or - for standard input
    #[arg(value_name = "BOARD", required = true)]
    boards: Vec<PathBuf>,
    /// How to count: search visits tours, frontier does not, and auto takes the faster
    #[arg(long, value_parser = ["auto", "search", "frontier"], default_value = "auto", hide_short_help = true)]
    engine: String,
    /// Sweep the whole board, even where half would do: slower, and a check on the half sweep
    #[arg(long, hide_short_help = true)]
    whole_sweep: bool,
    /// Take the squares in another order: slower, and a check on a count or on one of its shards
    #[arg(long, hide_short_help = true)]
    other_order: bool,
    /// A table by start, ends, move or next square. Or a histogram by turns, crossings, acute, obtuse or angle-D
    #[arg(long, value_name = "WHAT")]
    by: Option<String>,
    /// csv and json add the board, piece, selection, engine, threads and seconds. bfile is for ranges, and svg for --by
    #[arg(long, value_enum)]
    format: Option<CountFormat>,
    /// Say on standard output what the count would take, without making it
    #[arg(long)]
    estimate: bool,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    split: SplitFlag,
    #[command(flatten)]
    long_run: LongRun,
}

/// What one argument stands for.
enum Argument<'a> {
    /// With the query of the last.
    Boards(&'a Boards, Box<Query>),
    Stream(Box<GraphStream>),
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let request = self.request();
        let run = self.start(console)?;
        let path = self.output.as_deref();
        let to = self
            .long_run
            .spread(paths::destination(self.boards.iter().map(PathBuf::as_path), path)?)?;
        to.check()?;
        let ranges: Vec<Boards> =
            self.boards.iter().map(|argument| Boards::of(argument)).collect::<Result<_>>()?;
        self.selection.check_marks_apply(ranges.iter().map(|range| range.get(0).argument))?;
        let total = ranges.iter().map(Boards::len).sum();
        let format =
            CountFormat::choose(self.format, path, request.table(), request.is_histogram())?;
        self.check_format(format, &ranges, total)?;

        let jobs = self.jobs(&ranges, format, &run, console)?;
        if self.estimate {
            return self.write_estimates(
                jobs.into_iter().flat_map(|job| self.boards_of(job, console)),
                format,
                &run,
                console,
            );
        }
        let mut checkpoint = to.open_checkpoint()?;
        let output = paths::output(path)?;
        if let (Some(shard), [Argument::Boards(_, query)]) = (self.long_run.shard, &jobs[..]) {
            return self.write_shard(query, shard, &run, checkpoint.as_mut(), output, console);
        }
        let has_stream = jobs.iter().any(|job| matches!(job, Argument::Stream(_)));
        let mut report = CountReport::new(output, format, total > 1 || has_stream);
        if has_stream {
            // A stream cannot be read again, and so takes no checkpoint.
            stop::advise("Give a longer --time-limit");
        } else {
            report.results.expect(total);
        }
        jobs.into_iter().try_for_each(|job| match job {
            Argument::Stream(stream) => self.count_stream(*stream, &run, &mut report, console),
            job => self.count_boards(job, &run, checkpoint.as_mut(), &mut report, console),
        })?;
        report.commit()
    }

    /// Bad input is refused before any work, but for the inner boards of a range and the graphs of a stream.
    fn jobs<'a>(
        &self,
        ranges: &'a [Boards],
        format: CountFormat,
        run: &Run,
        console: &Console,
    ) -> Result<Vec<Argument<'a>>> {
        let is_plain = !self.estimate
            && self.long_run.shard.is_none()
            && self.long_run.checkpoint.is_none()
            && format != CountFormat::Svg;
        let job = |boards: &'a Boards| {
            let query =
                |index| self.selection.query_among_others(&boards.get(index).argument, console);
            let last = match (boards, self.selection.is_surely_graph6()) {
                (Boards::One(path), Some(is_sure)) if is_plain => {
                    match GraphStream::open(path, is_sure, self.selection.ignore_direction)? {
                        Opened::Stream(stream) => return Ok(Argument::Stream(stream)),
                        Opened::Single(input) => self.selection.query_from(input, console)?,
                    }
                }
                _ if boards.len() > 1 => query(0).and_then(|_| query(boards.len() - 1))?,
                _ => query(0)?,
            };
            self.request().check(&last, run)?;
            Ok(Argument::Boards(boards, Box::new(last)))
        };
        ranges.iter().map(job).collect()
    }

    /// Each is made when it is needed. A stream has none.
    fn boards_of(
        &self,
        job: Argument,
        console: &Console,
    ) -> impl Iterator<Item = Result<(Named, Query)>> {
        let range =
            if let Argument::Boards(boards, last) = job { Some((boards, *last)) } else { None };
        range.into_iter().flat_map(move |(boards, last)| {
            let query = move |index| {
                self.selection.query_among_others(&boards.get(index).argument, console)
            };
            let queries = (0..boards.len() - 1).map(query).chain([Ok(last)]);
            queries.enumerate().map(|(index, query)| Ok((boards.get(index), query?)))
        })
    }

    fn count_boards(
        &self,
        job: Argument,
        run: &Run,
        mut checkpoint: Option<&mut Checkpoint>,
        report: &mut CountReport,
        console: &Console,
    ) -> Result<()> {
        let mut sweep = None;
        let mut quiet_zero = None;
        for board in self.boards_of(job, console) {
            let (named, query) = board?;
            let began = Instant::now();
            let shared = sweep_for(&named, &mut sweep)?;
            let count = console
                .watch(run, || self.request().count(&query, shared, checkpoint.as_deref_mut(), run))
                .inspect_err(|error| {
                    LongRun::tell_if_stopped(checkpoint.as_deref(), error, console)
                })?;
            let time = began.elapsed();
            let threads = run.usable_threads();
            report.add(&named, TimedCount { query: &query, count: &count, threads, time })?;
            console.note_optimum(&query, count.optimum());
            // A line for each board of a long range would bury the counts.
            let is_quiet = named.longest.is_some() && time.as_secs() == 0;
            match count.obstacle().map(|reason| format!("no {query}: {reason}")) {
                Some(note) if is_quiet => quiet_zero = Some(note),
                Some(note) => console.note(note),
                None if is_quiet => {}
                None => console.note(format_args!(
                    "counted the {query} in {} ({} engine, {})",
                    seconds(time),
                    count.engine(),
                    counted(threads, "thread")
                )),
            }
        }
        if let Some(note) = quiet_zero {
            console.note(format_args!("some boards needed no counting. The last had {note}"));
        }
        Ok(())
    }

    fn count_stream(
        &self,
        stream: GraphStream,
        run: &Run,
        report: &mut CountReport,
        console: &Console,
    ) -> Result<()> {
        let began = Instant::now();
        let earlier = report.written;
        let request = self.request();
        let count = |board: Board, run: &Run| {
            let query = self.selection.query_of(board.into())?;
            let count = request.count(&query, None, None, run)?;
            Ok((query, count))
        };
        let is_plain = report.is_plain_text() && request.is_plain(run);
        let times = self.selection.tours_per_cycle().filter(|_| is_plain);
        console
            .beside_terminal(report.results.is_terminal)
            .watch(run, || stream.count_all(&count, times, run, report))?;
        let graphs = counted(report.written - earlier, "graph");
        console.note(format_args!("counted the tours of {graphs} in {}", seconds(began.elapsed())));
        Ok(())
    }

    fn write_shard(
        &self,
        query: &Query,
        shard: Shard,
        run: &Run,
        mut checkpoint: Option<&mut Checkpoint>,
        output: Output,
        console: &Console,
    ) -> Result<()> {
        let began = Instant::now();
        let partial = console
            .watch(run, || self.request().count_shard(query, shard, checkpoint.as_deref_mut(), run))
            .inspect_err(|error| LongRun::tell_if_stopped(checkpoint.as_deref(), error, console))?;
        partial.write_to(output)?;
        console.note(format_args!(
            "partial result: shard {shard} of the {query}, in {}. Add the shards up with `ktour merge`",
            seconds(began.elapsed())
        ));
        Ok(())
    }

    fn request(&self) -> CountRequest {
        CountRequest {
            by: self.by.clone(),
            engine: self.engine.parse().ok(),
            whole_sweep: self.whole_sweep,
            other_order: self.other_order,
        }
    }

    fn start(&self, console: &Console) -> Result<Run> {
        let run = self.split.of(self.resources.start(console));
        let notes = console.clone();
        let advice = self.long_run.advice();
        let quicker = match self.request().chosen_engine(&run)? {
            Some(Engine::Search) => {
                ". Without --engine search or --split-depth it may be much quicker"
            }
            _ => "",
        };
        Ok(run.on_forecast(move |forecast| {
            notes.note(format_args!(
                "this count will take roughly {forecast}{quicker}{}",
                advice(forecast)
            ));
        }))
    }

    fn check_format(&self, format: CountFormat, ranges: &[Boards], total: usize) -> Result<()> {
        ensure!(total == 1 || self.long_run.shard.is_none(), "--shard takes one board at a time");
        ensure!(total == 1 || format != CountFormat::Svg, "a picture shows one board at a time");
        ensure!(
            self.long_run.shard.is_none()
                || self.estimate
                || matches!(format, CountFormat::Text | CountFormat::Json),
            "the result of a shard is JSON: ask `ktour merge` for any other format"
        );
        ensure!(
            format != CountFormat::Bfile
                || matches!(ranges, [range] if range.get(0).number.is_some()),
            "--format bfile is for a range in which one number varies, such as 5x1..200 or 1..8, and for only one"
        );
        Ok(())
    }

    fn write_estimates(
        &self,
        jobs: impl Iterator<Item = Result<(Named, Query)>>,
        format: CountFormat,
        run: &Run,
        console: &Console,
    ) -> Result<()> {
        let format = match format {
            CountFormat::Csv => TableFormat::Csv,
            CountFormat::Json => TableFormat::Json,
            _ => TableFormat::Text,
        };
        let mut output = paths::output(None)?;
        let mut sweep = None;
        for (index, job) in jobs.enumerate() {
            let (named, query) = job?;
            let shared = sweep_for(&named, &mut sweep)?;
            let shard = self.long_run.shard.unwrap_or(Shard::WHOLE);
            let is_saved = self.long_run.checkpoint.is_some();
            let estimate = console
                .watch(run, || self.request().estimate(&query, shared, shard, is_saved, run))?;
            output.write_all(&estimate_report::written(
                &query,
                &estimate,
                0.0,
                format,
                index == 0,
            )?)?;
        }
        Ok(output.commit()?)
    }
}

/// The sweep that the boards of a width share. That of any earlier width is dropped from `kept`.
fn sweep_for<'a>(
    named: &Named,
    kept: &'a mut Option<((usize, usize), SharedSweep)>,
) -> Result<Option<&'a mut SharedSweep>> {
    kept.take_if(|(size, _)| Some(*size) != named.longest);
    let Some(size @ (rows, columns)) = named.longest else { return Ok(None) };
    let longest = Board::new(rows, columns)?;
    let (_, sweep) = kept.get_or_insert_with(|| (size, SharedSweep::up_to(&longest)));
    Ok(Some(sweep))
}
