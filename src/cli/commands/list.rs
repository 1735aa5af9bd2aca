//! `ktour list` and `ktour sample`, which differ only in where their tours come from.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use ktour::{Board, Forecast, Format, Notation, Query, Run, Shard, TourWriter, Tours};

use crate::cli::console::{Console, counted, rounded, seconds};
use crate::cli::estimate_report::{self, size_in_words};
use crate::cli::options::{
    BOARD_HELP, LongRun, NotationChoice, Resources, Selection, Split, TourFormat, picked_seed,
};
use crate::cli::paths::{self, Written};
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
    split: Split,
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
    /// The sampling method, 1 or 2, which with the seed fixes the rows [default: 1, but 2 on long boards where 1 is slow]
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
        use TourFormat::{Csv, Grid, Gzip, Npy, Parquet, Zstd};
        &[
            Self::Tours(Csv),
            Self::Tours(Gzip),
            Self::Tours(Zstd),
            Self::Tours(Parquet),
            Self::Tours(Npy),
            Self::Tours(Grid),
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
    selection: Selection,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    long_run: LongRun,
}

impl ListArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        let run = self.split.of(self.common.resources.start(console));
        self.common.run(console, run, |query, _| {
            Ok(self.limit.map_or_else(|| Tours::all(query), |limit| Tours::all(query).limit(limit)))
        })
    }
}

impl SampleArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        let run = self.common.resources.start(console);
        self.common.run(console, run, |query, saved_seed| {
            let seed = match self.seed.or(saved_seed) {
                Some(seed) => seed,
                None if self.common.long_run.shard.is_some() => {
                    return Err(anyhow!("the shards of a sample must share a seed: give --seed"));
                }
                None => picked_seed(console)?,
            };
            let tours = Tours::sample(query, self.size, seed);
            let tours = if let Some(method) = self.method { tours.method(method)? } else { tours };
            Ok(if self.unique { tours.unique() } else { tours })
        })
    }
}

impl Common {
    /// `tours_of` gets the query, and the seed of the job that is being resumed.
    fn run(
        &self,
        console: &Console,
        run: Run,
        tours_of: impl FnOnce(&Query, Option<u64>) -> Result<Tours>,
    ) -> Result<()> {
        let began = Instant::now();
        let path = self.output.as_deref();
        paths::check(
            [&*self.board],
            &[Written::Tours(path), Written::Checkpoint(self.long_run.checkpoint.as_deref())],
        )?;
        let query = self.selection.query(&self.board, console)?;
        let shard = self.long_run.shard.unwrap_or(Shard::WHOLE);
        if self.estimate {
            let format = if let Some(ListFormat::Json) = self.format {
                TableFormat::Json
            } else {
                TableFormat::Text
            };
            // The seed makes no difference to the cost.
            let tours = tours_of(&query, Some(0))?.shard(shard);
            let estimate = console.watch(&run, || tours.estimate(&run))?;
            let notation = NotationChoice::choose(self.notation, query.board(), Format::Csv)?;
            let report = estimate_report::written(
                &query,
                &estimate,
                row_bytes(query.board(), notation),
                format,
                true,
            )?;
            return Ok(paths::output(None)?.commit_with(report)?);
        }
        let asked = match self.format {
            Some(ListFormat::Json) => {
                bail!("tours are not written as JSON: --format json is for --estimate")
            }
            Some(ListFormat::Tours(format)) => Some(format),
            None => None,
        };
        let format = TourFormat::choose(asked, path)?;
        let notation = NotationChoice::choose(self.notation, query.board(), format)?;
        let notes = console.clone();
        let board = query.board().clone();
        let advice = self.long_run.advice();
        let run = run.on_forecast(move |forecast| {
            notes.note(forecast_note(forecast, row_bytes(&board, notation)) + advice(forecast))
        });

        let bookmark = if let Some(mut checkpoint) = self.long_run.open_checkpoint()? {
            let path = path.filter(|path| !paths::is_standard(path)).context(
                "--checkpoint needs -o with a CSV file, since a pipe cannot be resumed.\n\
                 Or cut the job up with --shard, and join the parts with `ktour merge`",
            )?;
            let saved_seed = checkpoint.bookmark()?.and_then(|bookmark| bookmark.seed());
            let tours = tours_of(&query, saved_seed)?.shard(shard);
            let outcome =
                console.watch(&run, || checkpoint.write_tours(tours, path, format, notation, &run));
            outcome.inspect_err(|error| LongRun::tell_if_stopped(&checkpoint, error, console))?
        } else {
            let tours = tours_of(&query, None)?.shard(shard);
            let output = paths::output(path)?;
            let console = console.beside(&output);
            let writer = TourWriter::new(output, &query, format, notation, &run)?;
            console.watch(&run, || writer.write_all(tours))?
        };
        if let Some(reason) =
            (bookmark.rows() == 0).then(|| query.obstacle()).transpose()?.flatten()
        {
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
