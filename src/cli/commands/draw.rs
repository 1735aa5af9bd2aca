//! `ktour draw`

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ktour::{Picture, ReadOptions, Run, TourReader};

use crate::cli::console::{Console, counted};
use crate::cli::options::{
    FLAT_BOARD_HELP, GOAL_FLAGS, GRAPH_FLAGS, Looks, ReadingFlags, Resources, SelectionFlags,
    TOURS_HELP, hiding,
};
use crate::cli::paths;

const MOST_UNASKED: u64 = 400;

const EXAMPLES: &str = "\
Examples:
  ktour list 5 --distinct | ktour draw 5 - -o tours.svg     a sheet of all 112
  ktour draw 8 tours.parquet --limit 12 -o first.svg
  ktour draw 8 mine.txt --allow-faults -o mine.svg          where did it go wrong?
  ktour draw board.txt --coordinates -o board.svg           the board alone, with its clues
  ktour solve board.txt | ktour draw board.txt - --animate > tour.svg";

#[derive(Clone, Copy, clap::ValueEnum)]
enum PictureFormat {
    Svg,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(&[&GOAL_FLAGS, &GRAPH_FLAGS]))]
pub struct Args {
    #[arg(help = FLAT_BOARD_HELP)]
    board: PathBuf,
    #[arg(help = format!("{TOURS_HELP}. Without it, the board alone is drawn"))]
    file: Option<PathBuf>,
    /// Draw N tours. Without it, a file of more than 400 is refused
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), requires = "file")]
    limit: Option<u64>,
    /// Pass over the first N tours
    #[arg(long, value_name = "N", default_value_t = 0, requires = "file")]
    skip: u64,
    /// Draw faulty tours too, with their faults marked
    #[arg(long, requires = "file")]
    allow_faults: bool,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<PictureFormat>,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    looks: Looks,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let path = self.output.as_deref();
        let inputs = [&*self.board].into_iter().chain(self.file.as_deref());
        let run = self.resources.start(console);
        paths::check(inputs, path)?;
        if self.format.is_none() {
            paths::check_extension(path, &["svg"])?;
        }
        let query = self.selection.query_of_each(&self.board, self.file.as_deref(), console)?;
        ensure!(
            query.board().is_drawable(),
            "only flat and wrapped boards can be drawn, and not boxes or graphs"
        );
        let output = paths::output(path)?;
        let mut picture = self.looks.picture(&query);
        let Some(file) = &self.file else {
            ensure!(
                !self.looks.needs_tours(),
                "--style and --animate need a file of tours, or - for standard input"
            );
            picture.add_board()?;
            return Ok(output.commit_with(picture.to_string())?);
        };
        let options =
            if self.allow_faults { ReadOptions::new().every_row() } else { ReadOptions::new() };
        let mut reader = self.reading.open(file, &query, options, &run)?;
        let drawn = console
            .read(&run, &mut reader, |reader| self.fill(&mut picture, reader, &run, console))?;
        ensure!(
            drawn > 0,
            "there are no tours to draw: the file has {}",
            counted(reader.rows(), "row")
        );
        output.commit_with(picture.to_string())?;
        console.note(format_args!("drew {}", counted(drawn, "tour")));
        Ok(())
    }

    fn fill(
        &self,
        picture: &mut Picture,
        reader: &mut TourReader,
        run: &Run,
        console: &Console,
    ) -> Result<u64> {
        reader.skip_rows(self.skip, run)?;
        let mut drawn = 0;
        let mut tour = Vec::new();
        while Some(drawn) != self.limit
            && let Some(verdict) = reader.read(&mut tour)?
        {
            reader.report("reading", run)?;
            match verdict {
                Ok(()) => {}
                Err(fault) if self.allow_faults => {
                    console.note(format_args!("{}, {fault}", reader.place()))
                }
                Err(fault) => bail!(
                    "{}, {fault}. Give --allow-faults to draw it all the same",
                    reader.place()
                ),
            }
            drawn += 1;
            ensure!(
                self.limit.is_some() || drawn <= MOST_UNASKED,
                "there are more than {MOST_UNASKED} tours: say how many to draw with --limit"
            );
            picture.add(&tour)?;
        }
        Ok(drawn)
    }
}
