//! `ktour measure`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ktour::{Measurements, Measurer, Output, ReadOptions, Run, TourReader};
use rayon::prelude::*;

use crate::cli::console::{Console, counted};
use crate::cli::exit::Refuted;
use crate::cli::options::{
    FLAT_BOARD_HELP, GOAL_FLAGS, GRAPH_FLAGS, ReadingFlags, Resources, SelectionFlags, TOURS_HELP,
    hiding,
};
use crate::cli::paths::{self, choose_format};
use crate::cli::table::RowFormat;

const EXAMPLES: &str = "\
Examples:
  ktour measure 8 tours.csv               a row of measures for each tour
  ktour measure 8 cycles.csv --closed     with the move that closes each tour
  ktour solve 8 | ktour measure 8 - --format json";

const STEPS_PER_TASK: usize = 1 << 15;
const TASKS_PER_THREAD: usize = 8;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(&[&GOAL_FLAGS, &GRAPH_FLAGS, &["wrap"]]))]
pub struct Args {
    #[arg(help = FLAT_BOARD_HELP)]
    board: PathBuf,
    #[arg(help = TOURS_HELP)]
    file: PathBuf,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension. JSON has an object a line
    #[arg(long, value_enum)]
    format: Option<RowFormat>,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

/// The text before each field of a line, and that after the last.
struct LineTemplate {
    leads: Vec<String>,
    end: &'static str,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let path = self.output.as_deref();
        let run = self.resources.start(console);
        paths::check([&*self.board, &*self.file], path)?;
        let known =
            [("csv", RowFormat::Csv), ("json", RowFormat::Json), ("jsonl", RowFormat::Json)];
        let format = choose_format(self.format, path, &known)?;
        let query = self.selection.query_of_each(&self.board, Some(&self.file), console)?;
        let measurer = Measurer::new(&query)?;
        let names = measurer.measures().iter().map(ToString::to_string);
        let names =
            Vec::from_iter(["row", "closed", "magic"].map(String::from).into_iter().chain(names));

        let mut reader = self.reading.open(&self.file, &query, ReadOptions::new(), &run)?;
        let mut output = paths::output(path)?;
        if format == RowFormat::Csv {
            writeln!(output, "{}", names.join(","))?;
        }
        let line = LineTemplate::new(format, &names);
        let steps = query.board().square_count();
        console.beside(&output).read(&run, &mut reader, |reader| {
            write_all(reader, &measurer, steps, &line, &mut output, &run)
        })?;
        output.commit()?;
        console.note(format_args!("measured {}", counted(reader.rows(), "tour")));
        Ok(())
    }
}

/// Reads a batch of tours while the threads measure the one before it.
fn write_all(
    reader: &mut TourReader,
    measurer: &Measurer,
    steps: usize,
    line: &LineTemplate,
    output: &mut Output,
    run: &Run,
) -> Result<()> {
    reader.use_threads(run)?;
    let pool = run.thread_pool()?;
    let rows_per_task = STEPS_PER_TASK.div_ceil(steps);
    let most_rows = rows_per_task * TASKS_PER_THREAD * pool.threads();
    let mut tours = Vec::new();
    let mut rows_before = 0;
    let mut outcome = Ok(true);
    while matches!(outcome, Ok(true)) || !tours.is_empty() {
        let lines = |measurer: &mut Measurer, (task, tours): (usize, &[u32])| {
            let mut text = Vec::new();
            for (row, tour) in (rows_before + task * rows_per_task + 1..).zip(tours.chunks(steps)) {
                line.write(row as u64, measurer.measure_sound(tour), &mut text);
            }
            text
        };
        let mut texts = Vec::new();
        let mut next = Vec::new();
        let tasks = tours.par_chunks(rows_per_task * steps).enumerate();
        let measure = || texts = tasks.map_init(|| measurer.clone(), lines).collect();
        pool.install_beside(measure, || {
            if matches!(outcome, Ok(true)) {
                // A batch is small beside the rows before it, so that a slow pipe is answered soon.
                outcome = read_batch(reader, most_rows.min(1 + rows_before / 4), &mut next, run);
            }
        });
        texts.iter().try_for_each(|text| output.write_all(text))?;
        rows_before += tours.len() / steps;
        tours = next;
    }
    outcome.map(drop)
}

/// Returns whether there may be more.
fn read_batch(
    reader: &mut TourReader,
    rows: usize,
    tours: &mut Vec<u32>,
    run: &Run,
) -> Result<bool> {
    let mut tour = Vec::new();
    for _ in 0..rows {
        let Some(verdict) = reader.read(&mut tour)? else { return Ok(false) };
        verdict.map_err(|fault| Refuted(format!("{}, {fault}", reader.place())))?;
        tours.extend_from_slice(&tour);
        reader.report("measuring", run)?;
    }
    Ok(true)
}

impl LineTemplate {
    fn new(format: RowFormat, names: &[String]) -> Self {
        let lead = |(index, name): (usize, &String)| match (format, index) {
            (RowFormat::Csv, 0) => String::new(),
            (RowFormat::Csv, _) => ",".to_owned(),
            (RowFormat::Json, 0) => format!(r#"{{"{name}":"#),
            (RowFormat::Json, _) => format!(r#","{name}":"#),
        };
        let end = if format == RowFormat::Csv { "\n" } else { "}\n" };
        Self { leads: names.iter().enumerate().map(lead).collect(), end }
    }

    fn write(&self, row: u64, found: &Measurements, text: &mut Vec<u8>) {
        let mut leads = self.leads.iter();
        let mut field = |value: &str| {
            text.extend_from_slice(leads.next().map_or(&[], String::as_bytes));
            text.extend_from_slice(value.as_bytes());
        };
        let mut digits = itoa::Buffer::new();
        field(digits.format(row));
        for is_so in [found.is_closed(), found.is_magic()] {
            field(if is_so { "true" } else { "false" });
        }
        found.values().iter().for_each(|&value| field(digits.format(value)));
        text.extend_from_slice(self.end.as_bytes());
    }
}
