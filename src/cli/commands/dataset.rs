//! `ktour dataset`

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use ktour::{Dataset, DatasetFormat, Grade, Task};

use crate::base::text::{listed, number};
use crate::cli::console::{Console, seconds};
use crate::cli::options::ranges::Boards;
use crate::cli::options::{
    GOAL_FLAGS, GRAPH_FLAGS, Resources, SelectionFlags, choice, hiding, picked_seed, share,
};
use crate::cli::paths;

const EXAMPLES: &str = "\
Examples:
  ktour dataset 6 7 5x8 -n 30000 --task complete --seed 1 -o data
  ktour dataset 6 -n 1000 --task complete --given 12..20 --impossible 20% -o data
  ktour dataset 6 -n 1000 --task puzzle --piece king --grade easy --format jsonl -o data
  ktour score data/test.parquet answers.jsonl

The folder gets train, validation and test files that share no tour, and a README.md that describes them.";

/// The columns of a dataset have no place for these.
const OTHER_SELECTIONS: [&str; 15] = [
    "wrap",
    "paths",
    "open",
    "undirected",
    "distinct",
    "start",
    "end",
    "opening",
    "via",
    "waypoints",
    "require",
    "forbid",
    "symmetry",
    "any_start",
    "magic",
];
const MOST_BOARDS: usize = 1000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(&[&GOAL_FLAGS, &GRAPH_FLAGS, &OTHER_SELECTIONS]))]
pub struct Args {
    /// Sizes, rows first (8, 5x6), ranges of them (5x6..9), or board files
    #[arg(required = true, value_name = "BOARD")]
    boards: Vec<PathBuf>,
    /// How many rows in all. They are shared evenly among the boards
    #[arg(short = 'n', long = "number", value_name = "N")]
    size: u64,
    /// The folder to make
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A question gives a start square (tour), an opening (complete) or clues (puzzle)
    #[arg(long, value_parser = choice::<Task>(), default_value = "tour")]
    task: Task,
    /// The steps of an opening, as a number or a range [default: a quarter to a half of the tour]
    #[arg(long, value_name = "A..B", value_parser = steps)]
    given: Option<RangeInclusive<usize>>,
    /// The hardest deduction that a puzzle needs [default: any, with no clue to spare]
    #[arg(long, value_parser = choice::<Grade>())]
    grade: Option<Grade>,
    /// This share of the questions is proved to have no tour, such as 20%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    impossible: Option<f64>,
    /// The percentages of the train, validation and test splits
    #[arg(long, value_name = "A/B/C", value_parser = percentages, default_value = "80/10/10")]
    split: [u32; 3],
    /// The same seed gives the same files [default: a random one, which is reported]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The format of the splits
    #[arg(long, value_parser = choice::<DatasetFormat>(), default_value = "parquet")]
    format: DatasetFormat,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

fn steps(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    number(first)
        .zip(number(last))
        .map(|(first, last)| first..=last)
        .ok_or("give a number of steps, or a range such as 10..20")
}

fn percentages(text: &str) -> Result<[u32; 3], &'static str> {
    let parts =
        text.split(['/', ',', ':']).map(|part| part.trim().trim_end_matches('%').parse().ok());
    let shares = parts.collect::<Option<Vec<u32>>>().and_then(|shares| shares.try_into().ok());
    shares.ok_or(
        "give three whole percentages, for train, validation and test, such as 80/10/10 or 90/0/10",
    )
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let began = Instant::now();
        ensure!(
            !paths::is_standard(&self.output),
            "a dataset is a folder, and cannot go to standard output"
        );
        paths::check(self.boards.iter().map(PathBuf::as_path), None)?;
        let run = self.resources.start(console);
        let ranges =
            self.boards.iter().map(|board| Boards::of(board)).collect::<Result<Vec<_>>>()?;
        let boards =
            ranges.iter().flat_map(|range| (0..range.len()).map(|index| range.get(index).argument));
        let boards = Vec::from_iter(boards.take(MOST_BOARDS + 1));
        ensure!(boards.len() <= MOST_BOARDS, "a dataset takes at most {MOST_BOARDS} boards");
        self.selection.check_marks_apply(boards.iter().cloned())?;
        let queries = boards.iter().map(|board| self.selection.query_among_others(board, console));
        let queries = queries.collect::<Result<_>>()?;

        let seed = self.seed.map_or_else(|| picked_seed(console), Ok)?;
        let mut dataset = Dataset::new(queries, self.size, seed).task(self.task).split(self.split);
        dataset = self.given.into_iter().fold(dataset, Dataset::given);
        dataset = self.grade.into_iter().fold(dataset, Dataset::grade);
        dataset = self.impossible.into_iter().fold(dataset, Dataset::impossible);
        let files = console.watch(&run, || dataset.write(&self.output, self.format, &run))?;
        let sizes = Vec::from_iter(
            files.iter().map(|&(split, _)| format!("{} {split}", dataset.rows_of(split))),
        );
        let folder = self.output.display();
        console.note(format_args!(
            "wrote {} rows to {folder} in {}",
            listed(&sizes),
            seconds(began.elapsed())
        ));
        Ok(())
    }
}
