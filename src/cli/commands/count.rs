//! `ktour count`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use ktour::{
    Board, By, Checkpoint, Counter, Engine, Error, Partial, Query, Run, Shard, SharedSweep,
};

use crate::cli::console::{Console, counted, seconds};
use crate::cli::count_report::{CountFormat, CountReport};
use crate::cli::estimate_report;
use crate::cli::options::ranges::{self, Named};
use crate::cli::options::{LongRun, Resources, Selection};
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineChoice {
    Auto,
    Search,
    Frontier,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TableChoice {
    Start,
    Ends,
    Move,
    Next,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A size, rows first (8, 5x6), a range of sizes (1..8, 5x1..200), a board file, or - for standard input
    #[arg(value_name = "BOARD", required = true)]
    boards: Vec<PathBuf>,
    /// How to count: search visits tours, frontier does not, and auto takes the faster
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineChoice,
    /// A table: the tours from each square, between each two, with each move, or with each next square
    #[arg(long, value_enum)]
    by: Option<TableChoice>,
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
        let (output, LongRun { shard, checkpoint, .. }) = (self.output.as_deref(), &self.long_run);
        let writes = [Written::File(output), Written::Checkpoint(checkpoint.as_deref())];
        paths::check(self.boards.iter().map(PathBuf::as_path), &writes)?;
        let boards = self
            .boards
            .iter()
            .map(|argument| ranges::expanded(argument))
            .collect::<Result<Vec<_>>>()?;
        let format = CountFormat::choose(self.format, output, self.by())?;
        self.check_format(format, &boards)?;

        let (notes, advice) = (console.clone(), self.long_run.advice());
        let quicker = if matches!(self.engine, EngineChoice::Search) {
            ". Without --engine search it may be much quicker"
        } else {
            ""
        };
        let run = self.resources.start(console).on_forecast(move |forecast| {
            notes.note(format_args!(
                "this count will take roughly {forecast}{quicker}{}",
                advice(forecast)
            ));
        });
        // Bad input is refused before any work. The inner boards of a range are made when they are needed.
        let mut jobs = Vec::new();
        for range in &boards {
            for (index, named) in range.iter().enumerate() {
                let is_outer = index == 0 || index + 1 == range.len();
                jobs.push((
                    named,
                    is_outer.then(|| self.selection.query(&named.argument, console)).transpose()?,
                ));
            }
        }
        let total = jobs.len();
        let jobs = jobs.into_iter().map(|(named, query)| {
            Ok((named, query.map_or_else(|| self.selection.query(&named.argument, console), Ok)?))
        });
        if self.estimate {
            return self.write_estimates(jobs, format, &run, console);
        }

        let (mut checkpoint, has_older_file) =
            (self.long_run.open_checkpoint()?, output.is_some_and(Path::is_file));
        let (mut report, mut sweep) =
            (CountReport::new(paths::output(output)?, format, total), None);
        for (finished, job) in jobs.enumerate() {
            let (named, query): (&Named, Query) = job?;
            let (began, threads) = (Instant::now(), run.usable_threads());
            let counter = sweep_for(named, &mut sweep)?
                .into_iter()
                .fold(self.counter(&query), Counter::sharing);
            let partial = match console
                .watch(&run, || self.count(counter, &run, checkpoint.as_mut(), console))
            {
                Ok(partial) => partial,
                Err(error) => {
                    // A time limit is a stop that the user planned. After any other, an older file is worth more.
                    if finished > 0
                        && output.is_some()
                        && (error == Error::TimeLimit || !has_older_file)
                    {
                        report.output.commit()?;
                        console.note(format_args!(
                            "the output has the first {finished} of {total} counts"
                        ));
                    }
                    bail!(error);
                }
            };
            let time = began.elapsed();
            if let Some(shard) = shard {
                partial.write_to(report.output)?;
                console.note(format_args!(
                    "partial result: shard {shard} of the {query}, in {}. Add the shards up with `ktour merge`",
                    seconds(time)
                ));
                return Ok(());
            }
            let count = Partial::merge(&[partial])?;
            report.add(named, &query, &count, threads, time)?;
            // A line for each board of a long range would bury the counts.
            if named.longest.is_none() || time.as_secs() > 0 {
                console.note(match count.obstacle() {
                    Some(reason) => format!("no {query}: {reason}"),
                    None => format!(
                        "counted the {query} in {} ({} engine, {})",
                        seconds(time),
                        count.engine(),
                        counted(threads, "thread")
                    ),
                });
            }
        }
        Ok(report.output.commit()?)
    }

    fn check_format(&self, format: CountFormat, boards: &[Vec<Named>]) -> Result<()> {
        let is_one = boards.iter().flatten().count() == 1;
        ensure!(is_one || self.long_run.shard.is_none(), "--shard takes one board at a time");
        ensure!(is_one || format != CountFormat::Svg, "a heat map shows one board at a time");
        ensure!(
            self.long_run.shard.is_none()
                || self.estimate
                || matches!(format, CountFormat::Text | CountFormat::Json),
            "the result of a shard is JSON: ask `ktour merge` for any other format"
        );
        ensure!(
            format != CountFormat::Bfile
                || boards.iter().flatten().all(|named| named.number.is_some()),
            "--format bfile is for a range in which one number varies, such as 5x1..200 or 1..8"
        );
        Ok(())
    }

    fn by(&self) -> Option<By> {
        self.by.map(|choice| match choice {
            TableChoice::Start => By::Start,
            TableChoice::Ends => By::Ends,
            TableChoice::Move => By::Move,
            TableChoice::Next => By::Next,
        })
    }

    fn counter<'a>(&self, query: &'a Query) -> Counter<'a> {
        let counter = self.by().into_iter().fold(Counter::new(query), Counter::by);
        match self.engine {
            EngineChoice::Auto => counter,
            EngineChoice::Search => counter.engine(Engine::Search),
            EngineChoice::Frontier => counter.engine(Engine::Frontier),
        }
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

    fn write_estimates<'a>(
        &self,
        jobs: impl Iterator<Item = Result<(&'a Named, Query)>>,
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
        for (index, job) in jobs.enumerate() {
            let query = job?.1;
            let shard = self.long_run.shard.unwrap_or(Shard::WHOLE);
            let mut counter = self.counter(&query);
            // A table that is saved as it goes is counted in another way.
            if self.long_run.checkpoint.is_some() {
                counter = counter.on_save(|_| {});
            }
            let estimate = console.watch(run, || counter.estimate_shard(shard, run))?;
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

/// The sweep that this board shares with the others of its width. It replaces that of any earlier width.
fn sweep_for<'a>(
    named: &Named,
    current: &'a mut Option<((usize, usize), SharedSweep)>,
) -> Result<Option<&'a mut SharedSweep>> {
    if current.as_ref().map(|(size, _)| *size) != named.longest {
        let sweep = |size @ (rows, columns)| {
            Board::new(rows, columns).map(|board| (size, SharedSweep::up_to(&board)))
        };
        *current = named.longest.map(sweep).transpose()?;
    }
    Ok(current.as_mut().map(|(_, sweep)| sweep))
}
