//! `ktour list` and `ktour sample`, which differ only in where their tours come from.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use bytesize::ByteSize;
use ktour::{Bookmark, Forecast, Query, Run, Shard, Tours};

use crate::cli::checkpoint::Checkpoint;
use crate::cli::console::{Console, counted, rounded, seconds};
use crate::cli::options::{BOARD_HELP, LongRun, Resources, Selection};
use crate::cli::output::{Output, regular_file};
use crate::cli::sealed::Kind;
use crate::cli::tour_file::{Encoding, Format, Notation, ResumableFile, SavedTours, TourWriter};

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
    format: Option<Format>,
    /// A square is its index, row * columns + col, or a name such as a1
    #[arg(long, value_enum, default_value = "index")]
    notation: Notation,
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
        let (began, path, run) = (Instant::now(), self.output.as_deref(), self.resources.start());
        let query = self.selection.query(&self.board, console)?;
        let encoding =
            Encoding::new(query.board(), Format::choose(self.format, path)?, self.notation)?;
        let (herald, row_bytes) = (console.clone(), encoding.row_bytes());
        let run = run.on_forecast(move |forecast| herald.note(forecast_note(forecast, row_bytes)));

        let resumable_path = self
            .long_run
            .checkpoint
            .as_ref()
            .map(|_| self.resumable_path(&encoding))
            .transpose()?;
        let checkpoint = self
            .long_run
            .checkpoint(Kind::ToursCheckpoint, [&*self.board].into_iter().chain(path))?;
        let saved: Option<SavedTours> =
            checkpoint.as_ref().map(Checkpoint::load).transpose()?.flatten();
        let tours = tours_of(&query, saved.as_ref().and_then(|saved| saved.bookmark.seed()))?;
        let mut tours = tours.shard(self.long_run.shard.unwrap_or(Shard::WHOLE));
        if let Some(saved) = &saved {
            tours = tours.resume(saved.bookmark.clone())?;
        }

        let bookmark = if let Some((path, checkpoint)) = resumable_path.zip(checkpoint) {
            let mut file = ResumableFile::open(path, checkpoint, saved.as_ref(), &encoding)?;
            let outcome = console.watch(&run, || {
                pour(tours, &run, &encoding, |batch, bookmark| file.write(batch, bookmark))
            })?;
            if outcome.is_err() {
                file.save()?;
                file.checkpoint.tell_if_stopped(&outcome, console);
            }
            let bookmark = outcome?;
            file.commit(&bookmark).map(|()| bookmark)?
        } else {
            let output = Output::open(path, [&*self.board])?;
            let shares_terminal = output.is_terminal();
            let mut writer = TourWriter::new(output, path, query.board(), &encoding, &run)?;
            let work = || pour(tours, &run, &encoding, |batch, _| writer.write(batch));
            let bookmark = if shares_terminal { work() } else { console.watch(&run, work) }??;
            writer.commit(&bookmark).map(|()| bookmark)?
        };
        console.note(format_args!(
            "wrote {} in {}: {bookmark}",
            counted(bookmark.rows(), "row"),
            seconds(began.elapsed())
        ));
        Ok(())
    }

    fn resumable_path(&self, encoding: &Encoding) -> Result<PathBuf> {
        let file = |path: &Path| regular_file(path, [&*self.board]);
        let path = self.output.as_deref().map(file).transpose()?.flatten();
        path.filter(|_| encoding.format != Format::Parquet).context(
            "--checkpoint needs -o with a CSV file, compressed or not: Parquet and pipes cannot be resumed.\n\
             Cut the job up with --shard instead, and join the parts with `ktour merge`",
        )
    }
}

/// Runs the job into `write`. The outer error is the writer's, and the inner one the job's.
fn pour(
    tours: Tours,
    run: &Run,
    encoding: &Encoding,
    mut write: impl FnMut(&[u8], &Bookmark) -> Result<()>,
) -> Result<Result<Bookmark, ktour::Error>> {
    let mut writing = Ok(());
    let outcome = tours.encode(
        run,
        || encoding.encoder(),
        |batch, bookmark| {
            writing = write(batch, bookmark);
            if writing.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        },
    );
    writing.map(|()| outcome)
}

fn forecast_note(forecast: &Forecast, row_bytes: f64) -> String {
    let rows = forecast.rows().filter(|&rows| rows > 1.0);
    let size = rows.map_or_else(String::new, |rows| {
        let bytes = rows * row_bytes;
        let size = if bytes < 1e18 {
            ByteSize(bytes as u64).to_string()
        } else {
            format!("{bytes:.0e} bytes")
        };
        format!(", for about {} rows and {size} of plain CSV", rounded(rows))
    });
    format!("this will take roughly {forecast}{size}")
}
