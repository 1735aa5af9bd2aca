//! `ktour verify`

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use ktour::{Category, Fault, Output, ReadOptions, Run, TourReader, Verdict, Verifier};

use crate::cli::console::Console;
use crate::cli::exit::Refuted;
use crate::cli::options::{BOARD_HELP, ReadingFlags, Resources, SelectionFlags, TOURS_HELP};
use crate::cli::paths::{self, choose_format};
use crate::cli::table::RowFormat;

const EXAMPLES: &str = "\
Examples:
  ktour verify 8 tours.csv                moves and repeats
  ktour verify 6 cycles.csv --closed --undirected --complete
  ktour solve 12 | ktour verify 12 -      a numbered grid
  ktour verify 5 sample.parquet --allow-repeats
  ktour verify 8 answers.txt --each       a verdict for every row, as CSV
  ktour verify 8 answers.txt --each --one-per-line --format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    #[arg(help = TOURS_HELP)]
    file: PathBuf,
    /// Also check that no tour is missing
    #[arg(long)]
    complete: bool,
    /// Do not look for repeats, which a sample may well have
    #[arg(long, conflicts_with = "complete")]
    allow_repeats: bool,
    /// Give a verdict for every row, as CSV, and go on past faults
    #[arg(long)]
    each: bool,
    /// With --each: line k is row k, even if it is empty or all words
    #[arg(long, requires = "each")]
    one_per_line: bool,
    /// With --each: JSON has an object a line, and adds each row's category [default: csv, or by -o]
    #[arg(long, requires = "each")]
    format: Option<RowFormat>,
    /// Write the verdict on a sound file there, or the verdicts of --each
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

#[derive(serde::Serialize)]
struct VerdictRow<'a> {
    row: u64,
    valid: bool,
    step: Option<usize>,
    reason: Option<&'a str>,
    category: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let run = self.resources.start(console);
        let inputs = [&*self.board, &*self.file];
        paths::check(inputs, self.output.as_deref())?;
        let query =
            self.selection.query_of_file(&self.board, &self.file, self.complete, console)?;
        let path = self.output.as_deref();
        let known =
            [("csv", RowFormat::Csv), ("json", RowFormat::Json), ("jsonl", RowFormat::Json)];
        let format = if self.each { Some(choose_format(self.format, path, &known)?) } else { None };
        if !self.each {
            paths::check_extension(path, &["txt"])?;
        }
        let output = paths::output(path)?;
        let options = match (self.one_per_line, self.each) {
            (true, _) => ReadOptions::new().one_per_line(),
            (_, true) => ReadOptions::new().every_row(),
            _ => ReadOptions::new(),
        };
        let mut reader = self.reading.open(&self.file, &query, options, &run)?;
        let verifier = match (self.complete, self.allow_repeats) {
            (true, _) => Verifier::new().complete(),
            (_, true) => Verifier::new().allow_repeats(),
            _ => Verifier::new(),
        };
        if let Some(format) = format {
            let verdict = console.beside(&output).read(&run, &mut reader, |reader| {
                write_each(verifier, reader, &run, format, output)
            })?;
            ensure!(verdict.is_ok(), Refuted(verdict.to_string()));
            console.note(verdict);
            return Ok(());
        }
        let verdict = console.read(&run, &mut reader, |reader| verifier.verify(reader, &run))?;
        ensure!(verdict.is_ok(), Refuted(verdict.to_string()));
        Ok(output.commit_with(format!("{verdict}\n"))?)
    }
}

fn write_each(
    verifier: Verifier,
    reader: &mut TourReader,
    run: &Run,
    format: RowFormat,
    output: Output,
) -> Result<Verdict> {
    let mut table = BufWriter::new(output);
    // A reader that has gone must not turn faulty rows into success, so the check goes on without it.
    let unless_closed = |written: std::io::Result<()>| {
        written.or_else(|error| match error.kind() {
            std::io::ErrorKind::BrokenPipe => Ok(()),
            _ => Err(ktour::Error::from(error)),
        })
    };
    if format == RowFormat::Csv {
        unless_closed(writeln!(table, "row,valid,step,reason"))?;
    }
    let verdict = verifier.verify_each(reader, run, |row, fault: Option<Fault>| {
        let fault = fault.as_ref();
        unless_closed(match fault {
            _ if format == RowFormat::Json => {
                let row = VerdictRow {
                    row,
                    valid: fault.is_none(),
                    step: fault.map(Fault::step),
                    reason: fault.map(Fault::reason),
                    category: fault.map_or(Category::Valid, Fault::category).to_string(),
                };
                serde_json::to_writer(&mut table, &row)
                    .map_err(Into::into)
                    .and_then(|()| writeln!(table))
            }
            None => writeln!(table, "{row},true,,"),
            Some(fault) => writeln!(
                table,
                "{row},false,{},\"{}\"",
                fault.step(),
                fault.reason().replace('"', "\"\"")
            ),
        })
    })?;
    unless_closed(table.flush())?;
    match table.into_parts().0.commit() {
        Ok(()) | Err(ktour::Error::Io { kind: std::io::ErrorKind::BrokenPipe, .. }) => Ok(verdict),
        Err(error) => Err(error.into()),
    }
}
