//! `ktour convert`

use std::path::PathBuf;

use anyhow::Result;
use ktour::{ReadOptions, Run, TourReader, TourWriter};

use crate::cli::console::{Console, counted};
use crate::cli::exit::Refuted;
use crate::cli::options::{
    BOARD_HELP, GOAL_FLAGS, NotationChoice, ReadingFlags, Resources, SelectionFlags, TOURS_HELP,
    TourFormat, hiding, writing,
};
use crate::cli::paths;

const EXAMPLES: &str = "\
Examples:
  ktour convert 8 game.txt                          any spelling as CSV
  ktour convert 8 tours.parquet -o tours.npy
  ktour convert 8 tours.csv --skip 99 --limit 1 --format grid     the 100th tour as a board";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(&[&GOAL_FLAGS]))]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    #[arg(help = TOURS_HELP)]
    file: PathBuf,
    /// Pass over the first N tours, without checking them
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// Stop after writing N tours
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<TourFormat>,
    /// In CSV, a square is its index or a name such as a1 [default: index, but names for a graph]
    #[arg(long, value_enum)]
    notation: Option<NotationChoice>,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let path = self.output.as_deref();
        let run = self.resources.start(console);
        paths::check([&*self.board, &*self.file], path)?;

        let query = self.selection.query_of_each(&self.board, Some(&self.file), console)?;
        let (format, notation) = writing(self.format, self.notation).chosen(path, query.board())?;
        let output = paths::output(path)?;
        let watcher = console.beside(&output);
        let writer = TourWriter::new(output, &query, format, notation, &run)?;
        let mut reader = self.reading.open(&self.file, &query, ReadOptions::new(), &run)?;
        let written = watcher.read(&run, &mut reader, |reader| self.copy(reader, writer, &run))?;
        console.note(format_args!("wrote {}", counted(written, "tour")));
        Ok(())
    }

    fn copy(&self, reader: &mut TourReader, mut writer: TourWriter, run: &Run) -> Result<u64> {
        reader.use_threads(run)?;
        reader.skip_rows(self.skip, run)?;
        let mut written = 0;
        let mut tour = Vec::new();
        while Some(written) != self.limit
            && let Some(verdict) = reader.read(&mut tour)?
        {
            verdict.map_err(|fault| Refuted(format!("{}, {fault}", reader.place())))?;
            writer.push(&tour)?;
            written += 1;
            reader.report("converting", run)?;
        }
        writer.finish()?;
        Ok(written)
    }
}
