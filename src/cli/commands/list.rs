//! `ktour list` and `ktour sample`, which differ only in where their tours come from.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use ktour::{Board, Forecast, ListRequest, ListSink, Notation, Run};

use crate::cli::console::{Console, counted, rounded, seconds};
use crate::cli::estimate_report::{self, size_in_words};
use crate::cli::options::{
    BOARD_HELP, LongRun, NotationChoice, Resources, SelectionFlags, SplitFlag, TourFormat,
    picked_seed, writing,
};
use crate::cli::paths;
use crate::cli::table::TableFormat;

const LIST_EXAMPLES: &str = "\
Examples:
  ktour list 5                            all 1,728 tours, one row each
  ktour list 8 --limit 10 --notation algebraic
  ktour list 6 --closed --distinct -o cycles.csv
  ktour list 6 -o tours.parquet
  ktour list 8 --closed --distinct --fewest crossings
  ktour list 4x18 --magic --format grid
  ktour list 6x7 --shard 0/8 --checkpoint 0.ckpt -o 0.csv.zst";

const SAMPLE_EXAMPLES: &str = "\
Examples:
  ktour sample 8 -n 10 --seed 1           the same ten tours on every machine
  ktour sample 8 -n 1000000 --distinct --unique -o tours.parquet
  ktour sample opening.txt -n 100         completions of the moves in a board file";

#[derive(clap::Args)]
#[command(after_help = LIST_EXAMPLES)]
pub struct ListArgs {
    /// Stop after N tours
    #[arg(long, value_name = "N", conflicts_with = "shard")]
    limit: Option<u64>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    split: SplitFlag,
}

#[derive(clap::Args)]
#[command(after_help = SAMPLE_EXAMPLES)]
pub struct SampleArgs {
    /// How many tours to draw
    #[arg(short = 'n', long = "number", value_name = "N")]
    size: u64,
    /// The same seed gives the same rows [default: a random one, which is reported]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The sampling method, 1, 2 or 3, which with the seed fixes the rows [default: 1, unless that is slow]
    #[arg(long, value_name = "N", hide_short_help = true)]
    method: Option<u32>,
    /// Write no row twice
    #[arg(long, conflicts_with = "shard")]
    unique: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy)]
enum ListFormat {
    Tours(TourFormat),
    /// Only for an estimate.
    Json,
}

impl ValueEnum for ListFormat {
    fn value_variants<'a>() -> &'a [Self] {
        use TourFormat::{Csv, Grid, Gzip, Jsonl, Npy, Parquet, Zstd};
        &[
            Self::Tours(Csv),
            Self::Tours(Gzip),
            Self::Tours(Zstd),
            Self::Tours(Parquet),
            Self::Tours(Npy),
            Self::Tours(Grid),
            Self::Tours(Jsonl),
            Self::Json,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Tours(format) => format.to_possible_value(),
            Self::Json => Some(PossibleValue::new("json").hide(true)),
        }
    }
}

#[derive(clap::Args)]
struct Common {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<ListFormat>,
    /// Say on standard output what the job would take, without doing it. --format json gives that as JSON
    #[arg(long)]
    estimate: bool,
    /// A square is its index, row * columns + col, or a name such as a1 [default: index, but names for a graph]
    #[arg(long, value_enum)]
    notation: Option<NotationChoice>,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    long_run: LongRun,
}

impl ListArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        let run = self.split.of(self.common.resources.start(console));
        self.common.run(ListRequest::All { limit: self.limit }, run, console)
    }
}

impl SampleArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { size, seed, unique, method, common } = self;
        let run = common.resources.start(console);
        common.run(ListRequest::Sample { size, seed, unique, method }, run, console)
    }
}

impl Common {
    fn run(&self, request: ListRequest, run: Run, console: &Console) -> Result<()> {
        let began = Instant::now();
        let path = self.output.as_deref();
        let to = self.long_run.spread(paths::destination([&*self.board], path)?)?;
        to.check_with_metadata()?;
        let query = self.selection.query(&self.board, console)?;
        if self.estimate {
            let format = match self.format {
                Some(ListFormat::Json) => TableFormat::Json,
                _ => TableFormat::Text,
            };
            let estimate = console.watch(&run, || request.estimate(&query, to.shard, &run))?;
            let (_, notation) = writing(None, self.notation).chosen(None, query.board())?;
            let report = estimate_report::written(
                &query,
                &estimate,
                row_bytes(query.board(), notation),
                format,
                true,
            )?;
            return Ok(paths::output(None)?.commit_with(report)?);
        }
        let writing = match self.format {
            Some(ListFormat::Json) => {
                bail!("tours are not written as JSON: --format json is for --estimate")
            }
            Some(ListFormat::Tours(format)) => writing(Some(format), self.notation),
            None => writing(None, self.notation),
        };
        let (_, notation) = writing.chosen(path, query.board())?;
        let notes = console.clone();
        let board = query.board().clone();
        let advice = self.long_run.advice();
        let run = run.on_forecast(move |forecast| {
            notes.note(forecast_note(forecast, row_bytes(&board, notation)) + advice(forecast))
        });

        let mut checkpoint = to.open_checkpoint()?;
        let (watcher, sink) = match &mut checkpoint {
            Some(checkpoint) => (console.clone(), ListSink::Checkpoint(checkpoint)),
            None => {
                let output = paths::output(path)?;
                (console.beside(&output), ListSink::Output(output))
            }
        };
        let bookmark = watcher
            .watch(&run, || {
                request.write(&query, &to, writing, sink, || picked_seed(console), &run)
            })
            .inspect_err(|error| LongRun::tell_if_stopped(checkpoint.as_ref(), error, console))?;
        let obstacle = (bookmark.rows() == 0).then(|| query.obstacle()).transpose()?.flatten();
        if let Some(reason) = obstacle.as_ref().or(bookmark.disproof.as_ref()) {
            console.note(format_args!("no {query}: {reason}"));
        }
        console.note_optimum(&query, bookmark.optimum());
        console.note(format_args!(
            "wrote {} in {}: {bookmark}",
            counted(bookmark.rows(), "row"),
            seconds(began.elapsed())
        ));
        Ok(())
    }
}

/// The length of a row of plain CSV.
fn row_bytes(board: &Board, notation: Notation) -> f64 {
    let name = |square: u32| match notation {
        Notation::Index => square.to_string(),
        _ => board.algebraic(square),
    };
    board.squares().map(|square| name(square).len() as f64 + 1.0).sum()
}

fn forecast_note(forecast: &Forecast, row_bytes: f64) -> String {
    let rows = forecast.rows().filter(|&rows| rows > 1.0);
    let quicker = if rows.is_some_and(|rows| rows > 1e10) {
        ". Fewer rows come from list --limit N or sample -n N, and `count` needs none"
    } else {
        ""
    };
    let size = rows.map_or_else(String::new, |rows| {
        format!(
            ", for about {} rows and {} of plain CSV",
            rounded(rows),
            size_in_words(rows * row_bytes)
        )
    });
    format!("this will take roughly {forecast}{size}{quicker}")
}
