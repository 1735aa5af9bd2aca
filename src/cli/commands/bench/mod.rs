//! `ktour bench`

mod machine;
mod plot;
mod report;
mod series;
mod suite;

use std::path::PathBuf;

use anyhow::Result;
use ktour::Run;

use self::machine::Machine;
use self::series::Series;
use self::suite::{Kind, Size, Task};
use crate::cli::console::Console;
use crate::cli::options::Threads;
use crate::cli::paths::{self, Written};
use crate::cli::stop;
use crate::cli::table::TableFormat;

const EXAMPLES: &str = "\
Examples:
  ktour bench                             every workload, from 1 thread to every core
  ktour bench --size large -j 1,32,128 --plot scaling.svg
  ktour bench --workload search --split-depth 2,4,8 --format csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Thread counts [default: 1, 2, 4, ... up to every core]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    threads: Vec<Threads>,
    /// Depths at which to cut the search tree [default: chosen from the job]
    #[arg(long, value_name = "D,...", value_delimiter = ',')]
    split_depth: Vec<usize>,
    /// search leans on the cores, frontier on memory, list on ordered output
    #[arg(long, value_enum, value_delimiter = ',', default_value = "search,frontier,list")]
    workload: Vec<Kind>,
    /// large keeps 128 cores busy
    #[arg(long, value_enum, default_value = "small")]
    size: Size,
    /// Runs of each measurement
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
    /// Write the table to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw speed-up against the ideal line, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Give up after this long, such as 90s or 2h
    #[arg(long, value_name = "T", value_parser = crate::cli::options::duration)]
    time_limit: Option<std::time::Duration>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let format = TableFormat::choose(self.format, self.output.as_deref())?;
        paths::check_is_for_svg(self.plot.as_deref())?;
        paths::check(
            [],
            &[Written::File(self.plot.as_deref()), Written::File(self.output.as_deref())],
        )?;
        let output = paths::output(self.output.as_deref())?;
        let plot = self.plot.as_deref().map(|path| paths::output(Some(path))).transpose()?;
        let run = self.time_limit.into_iter().fold(Run::new(), Run::time_limit);
        stop::watch(&run);
        stop::advise("Give a longer --time-limit, or --repeat 1");

        let (machine, threads) = (Machine::this_one(), self.thread_counts(run.thread_count()));
        let mut all = Vec::new();
        for &kind in &self.workload {
            let task = Task::new(kind, self.size)?;
            console.note(format_args!("measuring {}: {}", task.name, task.query));
            let mut depths: Vec<_> = self.split_depth.iter().copied().map(Some).collect();
            if depths.is_empty() || kind == Kind::Frontier {
                depths = vec![None];
            }
            all.extend(
                console
                    .watch(&run, || Series::measure(&task, &depths, &threads, self.repeat, &run))?,
            );
        }
        if let Some(plot) = plot {
            plot.commit_with(plot::speed_ups(&machine, &all)?)?;
        }
        Ok(output.commit_with(report::written(&machine, &all, format)?)?)
    }

    fn thread_counts(&self, cores: usize) -> Vec<usize> {
        let mut counts: Vec<usize> = self
            .threads
            .iter()
            .map(|threads| Run::new().threads(threads.0).usable_threads())
            .collect();
        if counts.is_empty() {
            counts.extend((0..=cores.ilog2()).map(|power| 1 << power).chain([cores]));
        }
        counts.sort_unstable();
        counts.dedup();
        counts
    }
}
