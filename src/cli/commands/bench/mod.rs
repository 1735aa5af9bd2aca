//! `ktour bench`

mod compare;
mod disturbance;
mod machine;
mod plot;
mod report;
mod saved;
mod series;
mod suite;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use ktour::{Benchmark, Run};

use self::compare::Comparison;
use self::machine::Machine;
use self::saved::SavedResult;
use self::series::{Series, Trial};
use self::suite::{BenchTask, Size, WorkloadKind};
use crate::cli::console::Console;
use crate::cli::options::Threads;
use crate::cli::paths;
use crate::cli::results::Results;
use crate::cli::stop;
use crate::cli::table::TableFormat;

const EXAMPLES: &str = "\
Examples:
  ktour bench                             every workload, from 1 thread to every core
  ktour bench --size large -j 1,32,128 --plot scaling.svg
  ktour bench --workload search --split-depth 2,4,8 --format csv
  ktour bench --label laptop -o laptop.json
  ktour bench --compare laptop.json server.json --plot both.svg";

const DEFAULT_REPEATS: u16 = 3;
/// Unless told how often, the small workloads are repeated only while they would end by this time.
const MOST_SECONDS: f64 = 50.0;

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
    workload: Vec<WorkloadKind>,
    /// large keeps 128 cores busy
    #[arg(long, value_enum, default_value = "small")]
    size: Size,
    /// Runs of each measurement [default: 3, or fewer if the small size would take over a minute]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    repeat: Option<u16>,
    /// A name for this machine, which is saved with the result
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    label: Option<String>,
    /// Run nothing, and put these saved results side by side
    #[arg(long, value_name = "FILE", num_args = 2.., conflicts_with_all = ["threads", "split_depth", "workload", "size", "repeat", "label", "time_limit"])]
    compare: Vec<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
    /// Write the table to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw speed-up against the ideal line, or the machines that are compared, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Give up after this long, such as 90s or 2h
    #[arg(long, value_name = "T", value_parser = crate::cli::options::duration)]
    time_limit: Option<std::time::Duration>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let format = TableFormat::choose(self.format, self.output.as_deref())?;
        paths::check_extension(self.plot.as_deref(), &["svg"])?;
        let to =
            paths::destination(self.compare.iter().map(PathBuf::as_path), self.output.as_deref())?;
        to.check_beside(self.plot.as_deref().filter(|plot| !paths::is_standard(plot)))?;
        ensure!(
            self.split_depth.is_empty()
                || self.workload.iter().any(|&kind| kind != WorkloadKind::Frontier),
            "--split-depth cuts a search tree, and the frontier workload has none"
        );
        let results = Results::new(paths::output(self.output.as_deref())?, "row");
        let plot = self.plot.as_deref().map(|path| paths::output(Some(path))).transpose()?;
        let (result, table, picture) = if self.compare.is_empty() {
            let machine = Machine::this_one(self.label.as_deref().map(saved::printable));
            let mut all = Vec::new();
            let outcome = self.measure(&mut all, console);
            if outcome.is_err() && !all.is_empty() {
                let rows = all.iter().map(|series| series.points.len()).sum();
                results.push(report::written(&machine, &all, format)?, rows)?;
                results.flush()?;
            }
            outcome?;
            for warning in all.iter().flat_map(Series::warnings) {
                console.note(format_args!("warning: {warning}"));
            }
            let written = |format| report::written(&machine, &all, format);
            (written(format)?, written(TableFormat::Text)?, plot::speed_ups(&machine, &all)?)
        } else {
            let comparison = Comparison::new(
                self.compare.iter().map(|path| SavedResult::read(path)).collect::<Result<_>>()?,
            )?;
            if format != TableFormat::Text {
                comparison.remarks.iter().for_each(|reason| console.note(reason));
            }
            (
                comparison.written(format)?,
                comparison.written(TableFormat::Text)?,
                plot::rates(&comparison)?,
            )
        };
        plot.map(|plot| plot.commit_with(picture)).transpose()?;
        results.finish()?.commit_with(result)?;
        // A name without an extension may be standard output itself, as /dev/stdout is.
        let is_saved = self.output.as_deref().and_then(Path::extension).is_some()
            && format != TableFormat::Text;
        if is_saved && !self.plot.as_deref().is_some_and(paths::is_standard) {
            paths::output(None)?.commit_with(table)?;
        }
        Ok(())
    }

    /// After a stop, `all` has the rows that were measured before it.
    fn measure(&self, all: &mut Vec<Series>, console: &Console) -> Result<()> {
        let began = Instant::now();
        let run = self.time_limit.map_or_else(Run::new, |limit| Run::new().time_limit(limit));
        stop::watch(&run);
        stop::advise("Give a longer --time-limit, or --repeat 1");
        let mut tasks = Vec::new();
        for &kind in &self.workload {
            let task = BenchTask::new(kind, self.size)?;
            let expected = console.watch(&run, || task.expected_tours(&run))?;
            tasks.push((kind, Benchmark::new(task.workload, &task.query, &run)?, expected, task));
        }
        let threads = self.thread_counts(run.thread_count());
        let most = threads[threads.len() - 1];
        if self.threads.iter().any(|asked| asked.0 > most) {
            console.note(format_args!(
                "warning: this machine has too few cores to start more than {most} threads"
            ));
        }
        let mut trials = Vec::new();
        for (kind, benchmark, expected, task) in &tasks {
            let mut depths = Vec::from_iter(self.split_depth.iter().copied().map(Some));
            if depths.is_empty() || *kind == WorkloadKind::Frontier {
                depths = vec![None];
            }
            trials.extend(
                depths
                    .into_iter()
                    .map(|depth| Trial::new(task, benchmark, *expected, depth, &threads)),
            );
        }

        let outcome = self.run_rounds(&mut trials, began, &run, console);
        // A machine that has counted wrongly has no results.
        if outcome.as_ref().err().is_none_or(|error| error.is::<ktour::Error>()) {
            all.extend(trials.into_iter().filter_map(Trial::into_measured));
        }
        outcome
    }

    fn run_rounds(
        &self,
        trials: &mut [Trial],
        began: Instant,
        run: &Run,
        console: &Console,
    ) -> Result<()> {
        let repeats = self.repeat.unwrap_or(DEFAULT_REPEATS);
        let is_timed = self.repeat.is_none() && self.size == Size::Small;
        for round in 0..repeats {
            for trial in &mut *trials {
                if round == 0 {
                    console.note(format_args!(
                        "measuring {}: {}",
                        trial.series.label(),
                        trial.series.description
                    ));
                } else if is_timed
                    && began.elapsed().as_secs_f64() + trial.round_seconds() > MOST_SECONDS
                {
                    continue;
                }
                console.watch(run, || trial.run_round(run))?;
            }
        }
        if trials.iter().any(|trial| trial.series.rounds() < repeats.into()) {
            console.note(format_args!(
                "made fewer repeats, to end within a minute: --repeat {repeats} makes them all"
            ));
        }
        Ok(())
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
