//! `ktour count`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use ktour::{
    Board, By, Checkpoint, Counter, Engine, Error, Partial, Query, Run, Shard, SharedSweep,
};

use crate::cli::console::{Console, counted, seconds};
use crate::cli::count_report::{CountFormat, CountReport};
use crate::cli::estimate_report;
use crate::cli::options::ranges::{Boards, Named};
use crate::cli::options::{LongRun, Resources, Selection, choice};
use crate::cli::paths::{self, Written};
use crate::cli::table::TableFormat;

const EXAMPLES: &str = "\
Examples:
  ktour count 5 6 7                       one line for each board
  ktour count 8 --closed --undirected     13267364410532
  ktour count 8 --closed --distinct       1658420855433
  ktour count 5 --by start                a grid of the tours from each square
  ktour count 6 --by move -o moves.svg    a heat map of the moves
  ktour count 5x1..200 --closed --format bfile
  ktour count 8x10 --estimate             what would it take?
  ktour count puzzle.txt --piece king     the solutions of a Hidato
  ktour count 8 --shard 3/16 --checkpoint 3.ckpt -o 3.json";

const ENGINES: &[(&str, Option<Engine>)] =
    &[("auto", None), ("search", Some(Engine::Search)), ("frontier", Some(Engine::Frontier))];
const TABLES: &[(&str, By)] =
    &[("start", By::Start), ("ends", By::Ends), ("move", By::Move), ("next", By::Next)];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A size, rows first (8, 5x6), a range of sizes (1..8, 5x1..200), a board file, or - for standard input
    #[arg(value_name = "BOARD", required = true)]
    boards: Vec<PathBuf>,
    /// How to count: search visits tours, frontier does not, and auto takes the faster
    #[arg(long, value_parser = choice(ENGINES), default_value = "auto", hide_short_help = true)]
    engine: std::option::Option<Engine>,
    /// A table: the tours from each square, between each two, with each move, or with each next square
    #[arg(long, value_parser = choice(TABLES))]
    by: Option<By>,
    /// csv and json add the board, piece, selection, engine, threads and seconds. bfile is for ranges, and svg for tables
    #[arg(long, value_enum)]
    format: Option<CountFormat>,
    /// Say on standard output what the count would take, without making it
    #[arg(long)]
    estimate: bool,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    long_run: LongRun,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let path = self.output.as_deref();
        let writes =
            [Written::File(path), Written::Checkpoint(self.long_run.checkpoint.as_deref())];
        paths::check(self.boards.iter().map(PathBuf::as_path), &writes)?;
        let ranges: Vec<Boards> =
            self.boards.iter().map(|argument| Boards::of(argument)).collect::<Result<_>>()?;
        let total = ranges.iter().map(Boards::len).sum();
        let format = CountFormat::choose(self.format, path, self.by)?;
        self.check_format(format, &ranges, total)?;
        let run = self.start(console);

        // Bad input is refused before any work. The inner boards of a range are made when they are needed.
        let query =
            |boards: &Boards, index| self.selection.query(&boards.get(index).argument, console);
        let mut lasts = Vec::new();
        for boards in &ranges {
            if boards.len() > 1 {
                query(boards, 0)?;
            }
            lasts.push(query(boards, boards.len() - 1)?);
        }
        let jobs = ranges.iter().zip(lasts).flat_map(|(boards, last)| {
            let queries = (0..boards.len() - 1).map(|index| query(boards, index)).chain([Ok(last)]);
            queries.enumerate().map(|(index, query)| Ok((boards.get(index), query?)))
        });
        if self.estimate {
            return self.write_estimates(jobs, format, &run, console);
        }

        let mut checkpoint = self.long_run.open_checkpoint()?;
        let has_older_file = path.is_some_and(Path::is_file);
        let mut report = CountReport::new(paths::output(path)?, format, total);
        let mut sweep = None;
        let mut quiet_zero = None;
        for (finished, job) in jobs.enumerate() {
            let (named, query) = job?;
            let began = Instant::now();
            let counter = self.counter(&query, &named, &mut sweep)?;
            let partial = match console
                .watch(&run, || self.count(counter, &run, checkpoint.as_mut(), console))
            {
                // A time limit is a stop that the user planned. After any other, an older file is worth more.
                Err(error)
                    if finished > 0
                        && path.is_some()
                        && (error == Error::TimeLimit || !has_older_file) =>
                {
                    report.output.commit()?;
                    console.note(format_args!(
                        "the output has the first {finished} of {total} counts"
                    ));
                    return Err(error.into());
                }
                outcome => outcome?,
            };
            let time = began.elapsed();
            if let Some(shard) = self.long_run.shard {
                partial.write_to(report.output)?;
                console.note(format_args!(
                    "partial result: shard {shard} of the {query}, in {}. Add the shards up with `ktour merge`",
                    seconds(time)
                ));
                return Ok(());
            }
            let count = Partial::merge(&[partial])?;
            let threads = run.usable_threads();
            report.add(&named, &query, &count, threads, time)?;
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
            console.note(format_args!("the last 0 that was plain without counting: {note}"));
        }
        Ok(report.output.commit()?)
    }

    fn start(&self, console: &Console) -> Run {
        let notes = console.clone();
        let advice = self.long_run.advice();
        let quicker = if self.engine == Some(Engine::Search) {
            ". Without --engine search it may be much quicker"
        } else {
            ""
        };
        self.resources.start(console).on_forecast(move |forecast| {
            notes.note(format_args!(
                "this count will take roughly {forecast}{quicker}{}",
                advice(forecast)
            ));
        })
    }

    fn check_format(&self, format: CountFormat, ranges: &[Boards], total: usize) -> Result<()> {
        ensure!(total == 1 || self.long_run.shard.is_none(), "--shard takes one board at a time");
        ensure!(total == 1 || format != CountFormat::Svg, "a heat map shows one board at a time");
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

    /// `sweep` is the one that the boards of a width share. That of any earlier width is dropped.
    fn counter<'a>(
        &self,
        query: &'a Query,
        named: &Named,
        sweep: &'a mut Option<((usize, usize), SharedSweep)>,
    ) -> Result<Counter<'a>> {
        sweep.take_if(|(size, _)| Some(*size) != named.longest);
        let mut counter = Counter::new(query);
        if let Some(size @ (rows, columns)) = named.longest {
            let longest = Board::new(rows, columns)?;
            counter = counter
                .sharing(&mut sweep.get_or_insert_with(|| (size, SharedSweep::up_to(&longest))).1);
        }
        if let Some(by) = self.by {
            counter = counter.by(by);
        }
        Ok(if let Some(engine) = self.engine { counter.engine(engine) } else { counter })
    }

    fn count(
        &self,
        counter: Counter,
        run: &Run,
        checkpoint: Option<&mut Checkpoint>,
        console: &Console,
    ) -> Result<Partial, Error> {
        let shard = self.long_run.shard.unwrap_or(Shard::WHOLE);
        let Some(checkpoint) = checkpoint else { return counter.count_shard(shard, run) };
        let outcome = checkpoint.count(counter, shard, run);
        outcome.inspect_err(|error| LongRun::tell_if_stopped(checkpoint, error, console))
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
            let counter = self.counter(&query, &named, &mut sweep)?;
            // A count that is saved keeps to its engine, however little memory there is.
            let counter =
                if self.long_run.checkpoint.is_some() { counter.on_save(|_| {}) } else { counter };
            let estimate = console.watch(run, || {
                counter.estimate_shard(self.long_run.shard.unwrap_or(Shard::WHOLE), run)
            })?;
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
