//! `ktour list` and `ktour sample`, which differ only in where their tours come from.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use bytesize::ByteSize;
use ktour::{Board, Forecast, Query, Shard, TourWriter, Tours};

use crate::cli::console::{Console, counted, rounded, seconds};
use crate::cli::options::{BOARD_HELP, LongRun, NotationChoice, Resources, Selection, TourFormat};
use crate::cli::paths::{self, Written};

const LIST_EXAMPLES: &str = "\
Examples:
  ktour list 5                            all 1,728 tours, one row each
  ktour list 8 --limit 10 --notation algebraic
  ktour list 6 --closed --distinct -o cycles.csv
  ktour list 6 -o tours.parquet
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
    /// Write no row twice
    #[arg(long, conflicts_with = "shard")]
    unique: bool,
    #[command(flatten)]
    common: Common,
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
    format: Option<TourFormat>,
    /// A square is its index, row * columns + col, or a name such as a1
    #[arg(long, value_enum, default_value = "index")]
    notation: NotationChoice,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    long_run: LongRun,
}

impl ListArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        self.common.run(console, |query, _| {
            Ok(self.limit.into_iter().fold(Tours::all(query), Tours::limit))
        })
    }
}

impl SampleArgs {
    pub fn run(self, console: &Console) -> Result<()> {
        self.common.run(console, |query, saved_seed| {
            let seed = match self.seed.or(saved_seed) {
                Some(seed) => seed,
                None if self.common.long_run.shard.is_some() => {
                    return Err(anyhow!("the shards of a sample must share a seed: give --seed"));
                }
                None => {
                    let seed = getrandom::u32()
                        .map_err(|error| anyhow!("cannot pick a seed ({error}): give --seed"))?;
                    console.note(format_args!("picked --seed {seed}"));
                    seed.into()
                }
            };
            let tours = Tours::sample(query, self.size, seed);
            Ok(if self.unique { tours.unique() } else { tours })
        })
    }
}

impl Common {
    /// `tours_of` gets the query, and the seed of the job that is being resumed.
    fn run(
        &self,
        console: &Console,
        tours_of: impl FnOnce(&Query, Option<u64>) -> Result<Tours>,
    ) -> Result<()> {
        let (began, path, run) =
            (Instant::now(), self.output.as_deref(), self.resources.start(console));
        paths::check(
            [&*self.board],
            &[Written::Tours(path), Written::Checkpoint(self.long_run.checkpoint.as_deref())],
        )?;
        let query = self.selection.query(&self.board, console)?;
        let (format, notation) = (TourFormat::choose(self.format, path)?, self.notation.into());
        let (notes, board, choice) = (console.clone(), query.board().clone(), self.notation);
        let advice = self.long_run.advice();
        let run = run.on_forecast(move |forecast| {
            notes.note(forecast_note(forecast, row_bytes(&board, choice)) + advice(forecast))
        });
        let shard = self.long_run.shard.unwrap_or(Shard::WHOLE);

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
            let (tours, output) = (tours_of(&query, None)?.shard(shard), paths::output(path)?);
            let console = console.beside(&output);
            let writer = TourWriter::new(output, &query, format, notation, &run)?;
            console.watch(&run, || writer.write_all(tours))?
        };
        console.note(format_args!(
            "wrote {} in {}: {bookmark}",
            counted(bookmark.rows(), "row"),
            seconds(began.elapsed())
        ));
        Ok(())
    }
}

/// The length of a row of plain CSV.
fn row_bytes(board: &Board, notation: NotationChoice) -> f64 {
    let name = |square: u32| match notation {
        NotationChoice::Index => square.to_string(),
        NotationChoice::Algebraic => board.algebraic(square),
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
        let bytes = rows * row_bytes;
        let size = if bytes < 1e18 {
            ByteSize(bytes as u64).to_string()
        } else {
            format!("{bytes:.0e} bytes")
        };
        format!(", for about {} rows and {size} of plain CSV", rounded(rows))
    });
    format!("this will take roughly {forecast}{size}{quicker}")
}
