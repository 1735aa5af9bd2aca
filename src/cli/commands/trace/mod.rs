//! `ktour trace`

#[cfg(unix)]
mod moment;
#[cfg(unix)]
mod player;
#[cfg(unix)]
mod screen;

use std::path::PathBuf;

use anyhow::Result;
use ktour::{Error, Order, TraceEnd, TraceFormat, TraceRequest};

use crate::cli::console::Console;
use crate::cli::options::{BOARD_HELP, GOAL_FLAGS, Resources, SelectionFlags, choice, hiding};
use crate::cli::paths;

const EXAMPLES: &str = "\
Examples:
  ktour trace 5                           watch the search in the terminal
  ktour trace 5 --without pruning --speed 200
  ktour trace 8 --without pruning | head  the events as CSV
  ktour trace 6 --closed -o trace.html    a page that plays it

In a terminal, space pauses, the arrows step back and forth, + and - change the speed, and q quits.";

/// One thread playing for one tour, in next to no memory.
const UNUSED_FLAGS: [&str; 5] = ["undirected", "distinct", "threads", "memory", "scratch"];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = hiding(&[&GOAL_FLAGS, &UNUSED_FLAGS]))]
pub struct Args {
    #[arg(help = BOARD_HELP)]
    board: PathBuf,
    /// The order in which moves are tried [default: wirth, but lexicographic on a board that is not flat]
    #[arg(long, value_parser = choice::<Order>())]
    order: Option<Order>,
    /// Without pruning, every move is made that the rules allow, as in the textbook
    #[arg(long, value_name = "pruning")]
    without: Vec<String>,
    /// Stop after N events [default: none, but 100000 for a page]
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Moves a second, in a terminal or on a page [default: 4]
    #[arg(long, value_name = "N")]
    speed: Option<f64>,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format, whatever the extension: a row for each event, or a page that plays them
    #[arg(long, value_parser = choice::<TraceFormat>())]
    format: Option<TraceFormat>,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { order, without, limit, speed, format, .. } = self;
        let request = TraceRequest { order, without, limit, speed, format };
        let path = self.output.as_deref();
        let run = self.resources.start(console);
        let format = request.checked_format(&paths::destination([&*self.board], path)?)?;
        let query = self.selection.query(&self.board, console)?;
        let mut output = paths::output(path)?;
        #[cfg(unix)]
        if output.is_terminal() && path.is_none() && request.format.is_none() {
            return outcome(player::play(&request, &query, &run)?);
        }
        let end = console
            .beside(&output)
            .watch(&run, || request.write(&query, format, &mut output, &run))?;
        output.commit()?;
        if end == TraceEnd::CutShort && limit.is_none() {
            let kept = TraceRequest::USUALLY_KEPT;
            console
                .note(format_args!("the page has the first {kept} events: --limit gives it more"));
        }
        outcome(end)
    }
}

fn outcome(end: TraceEnd) -> Result<()> {
    match end {
        TraceEnd::NoTour(reason) => Err(Error::NoTour(reason).into()),
        TraceEnd::Tour | TraceEnd::CutShort => Ok(()),
    }
}
