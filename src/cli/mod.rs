//! Everything that touches arguments, the terminal or signals.

mod commands;
mod console;
mod count_report;
mod count_text;
mod estimate_report;
mod exit;
mod graph_stream;
mod options;
mod paths;
mod results;
mod stop;
mod table;

use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    bench, completions, convert, count, dataset, draw, list, measure, merge, puzzle, score, solve,
    trace, tree, verify,
};
use console::Console;

const EXAMPLES: &str = "\
Examples:
  ktour count 7                       165575218320
  ktour list 5 -o tours.csv           all 1,728 tours of 5x5
  ktour sample 8 -n 1000 --seed 1     uniform tours of the chessboard
  ktour solve 12 --closed -o tour.svg

Exit codes: 0 done, 1 the answer is no, 2 bad input or an I/O error, 3 gave up,
130 interrupted, 143 terminated.";

/// Count, list, sample and solve knight's tours, exactly and in parallel
#[derive(Parser)]
#[command(name = "ktour", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print nothing on standard error but errors
    #[arg(short, long, global = true, help_heading = "Messages", display_order = 100)]
    quiet: bool,
    /// Report progress even without a terminal, as plain lines for a log
    #[arg(
        long,
        global = true,
        help_heading = "Messages",
        display_order = 100,
        hide_short_help = true
    )]
    progress: bool,
}

#[derive(Subcommand)]
enum Command {
    /// How many tours
    Count(count::Args),
    /// Every tour, as CSV, JSON Lines, Parquet, .npy or grids
    List(list::ListArgs),
    /// Tours drawn uniformly at random
    Sample(list::SampleArgs),
    /// One tour, or the reason there is none
    Solve(solve::Args),
    /// Puzzles with exactly one solution
    Puzzle(puzzle::Args),
    /// Questions and answers for a model, in splits that share no tour
    Dataset(dataset::Args),
    /// Mark a model's answers to a dataset
    Score(score::Args),
    /// Check tours made by any program
    Verify(verify::Args),
    /// Check tours, and write them in another format
    Convert(convert::Args),
    /// The turns, crossings and angles of each tour in a file
    Measure(measure::Args),
    /// Tours as an SVG picture
    Draw(draw::Args),
    /// The subtrees of a search, and how threads share them
    Tree(tree::Args),
    /// The search for one tour, move by move
    Trace(trace::Args),
    /// Join the results of shards
    Merge(merge::Args),
    /// Score this machine, see how it scales, or test it under load
    Bench(bench::Args),
    /// Shell completions, or the manual page
    Completions(completions::Args),
}

/// Runs the `ktour` command and ends the process. The first argument is the program's name.
pub fn run_command(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> ! {
    Cli::parse_from(arguments).run()
}

impl Cli {
    fn run(self) -> ! {
        let console = &Console::new(self.quiet, self.progress);
        exit::finish(stop::catch_signals().and_then(|()| match self.command {
            Command::Count(args) => args.run(console),
            Command::List(args) => args.run(console),
            Command::Sample(args) => args.run(console),
            Command::Solve(args) => args.run(console),
            Command::Puzzle(args) => args.run(console),
            Command::Dataset(args) => args.run(console),
            Command::Score(args) => args.run(console),
            Command::Verify(args) => args.run(console),
            Command::Convert(args) => args.run(console),
            Command::Measure(args) => args.run(console),
            Command::Draw(args) => args.run(console),
            Command::Tree(args) => args.run(console),
            Command::Trace(args) => args.run(console),
            Command::Merge(args) => args.run(console),
            Command::Bench(args) => args.run(console),
            Command::Completions(args) => args.run(Self::command()),
        }))
    }
}
