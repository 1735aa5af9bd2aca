//! `ktour count`

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use ktour::{Checkpoint, Counter, Engine, Error, Partial, Query, Run, Shard};

use crate::cli::console::{Console, counted, seconds};
use crate::cli::count_report::CountReport;
use crate::cli::options::{BOARD_HELP, LongRun, Resources, Selection};
use crate::cli::paths::{self, Written};
use crate::cli::table::TableFormat;

const EXAMPLES: &str = "\
Examples:
  ktour count 5 6 7                       one line for each board
  ktour count 8 --closed --undirected     13267364410532
  ktour count 5 --by start                a grid of the tours from each square
  ktour count puzzle.txt --piece king     the solutions of a Hidato
  ktour count 8 --shard 3/16 --checkpoint 3.ckpt -o 3.json";

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineChoice {
    Auto,
    Search,
    Frontier,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Start,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(value_name = "BOARD", required = true, help = BOARD_HELP)]
    boards: Vec<PathBuf>,
    /// How to count: search visits tours, frontier does not, and auto takes the faster
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineChoice,
    /// Count the tours from each square
    #[arg(long, value_enum)]
    by: Option<By>,
    /// csv and json add the board, piece, selection, engine, threads and seconds
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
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
        let (boards, output) =
            (|| self.boards.iter().map(PathBuf::as_path), self.output.as_deref());
        let LongRun { shard, checkpoint, .. } = &self.long_run;
        paths::check(
            boards(),
            &[Written::File(output), Written::Checkpoint(checkpoint.as_deref())],
        )?;
        ensure!(self.boards.len() == 1 || shard.is_none(), "--shard takes one board at a time");
        let format = TableFormat::choose(self.format, output)?;
        ensure!(
            shard.is_none() || format != TableFormat::Csv,
            "the result of a shard is JSON: ask `ktour merge` for CSV"
        );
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
        let queries: Vec<Query> =
            boards().map(|board| self.selection.query(board, console)).collect::<Result<_>>()?;
        let mut checkpoint = self.long_run.open_checkpoint()?;
        let mut report = CountReport::new(paths::output(output)?, format, queries.len());

        let has_older_file = output.is_some_and(Path::is_file);
        for (finished, (board, query)) in boards().zip(&queries).enumerate() {
            let (began, threads) = (Instant::now(), run.usable_threads());
            let partial = match console
                .watch(&run, || self.count(query, &run, checkpoint.as_mut(), console))
            {
                Ok(partial) => partial,
                Err(error) => {
                    // A time limit is a stop that the user planned. After any other, an older file is worth more.
                    let is_planned = error.downcast_ref() == Some(&Error::TimeLimit);
                    if finished > 0 && output.is_some() && (is_planned || !has_older_file) {
                        report.output.commit()?;
                        console.note(format_args!(
                            "the output has the first {finished} of {} counts",
                            queries.len()
                        ));
                    }
                    return Err(error);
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
            report.add(board, query, &count, threads, time)?;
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
        Ok(report.output.commit()?)
    }

    fn count(
        &self,
        query: &Query,
        run: &Run,
        checkpoint: Option<&mut Checkpoint>,
        console: &Console,
    ) -> Result<Partial> {
        let shard = self.long_run.shard.unwrap_or(Shard::WHOLE);
        let mut counter = match self.engine {
            EngineChoice::Auto => Counter::new(query),
            EngineChoice::Search => Counter::new(query).engine(Engine::Search),
            EngineChoice::Frontier => Counter::new(query).engine(Engine::Frontier),
        };
        if self.by.is_some() {
            counter = counter.by_start();
        }
        let Some(checkpoint) = checkpoint else { return Ok(counter.count_shard(shard, run)?) };
        let outcome = checkpoint.count(counter, shard, run);
        Ok(outcome.inspect_err(|error| LongRun::tell_if_stopped(checkpoint, error, console))?)
    }
}
