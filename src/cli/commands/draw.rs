//! `ktour draw`

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use ktour::{Checker, Picture, TourReader};

use crate::cli::console::{Console, counted};
use crate::cli::options::{BOARD_HELP, Resources, Selection, TOURS_HELP};
use crate::cli::paths::{self, choose_format};

const MOST_UNASKED: u64 = 400;

const EXAMPLES: &str = "\
Examples:
  ktour list 5 --distinct | ktour draw 5 - -o tours.svg     a sheet of all 112
  ktour draw 8 tours.parquet --limit 12 -o first.svg
  ktour solve board.txt | ktour draw board.txt - > tour.svg";

#[derive(Clone, Copy, clap::ValueEnum)]
enum PictureFormat {
    Svg,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    #[arg(help = TOURS_HELP)]
    file: PathBuf,
    /// Draw the first N tours. Without it, a file of more than 400 is refused
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<PictureFormat>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (path, inputs) = (self.output.as_deref(), [&*self.board, &*self.file]);
        let run = self.resources.start();
        paths::check(inputs, [path])?;
        choose_format(self.format, path, &[("svg", PictureFormat::Svg)])?;
        let query = self.selection.query(&self.board, console)?;
        let (output, input) = (paths::output(path)?, paths::input(&self.file)?);
        let name = input.name().to_owned();
        let (mut reader, mut checker) = (TourReader::new(input, &query)?, Checker::new(&query));

        let (mut picture, mut tour) = (Picture::new(&query), Vec::new());
        while Some(reader.rows()) != self.limit && reader.read(&mut tour)? {
            run.check()?;
            checker.check(&tour).map_err(|fault| anyhow!("{}, {fault}", reader.place()))?;
            ensure!(
                self.limit.is_some() || reader.rows() <= MOST_UNASKED,
                "there are more than {MOST_UNASKED} tours: say how many to draw with --limit"
            );
            picture.add(&tour)?;
        }
        ensure!(reader.rows() > 0, "there are no tours to draw in {name}");
        output.commit_with(picture.to_string())?;
        console.note(format_args!("drew {}", counted(reader.rows(), "tour")));
        Ok(())
    }
}
