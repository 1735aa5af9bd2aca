//! `ktour bench`
//!
//! | file | job |
//! | --- | --- |
//! | `scaling`, `series`, `suite` | fixed work at each number of threads |
//! | `scores`, `sustained`, `per_core` | rates over a fixed time, all taken from one `load` |
//! | `compare`, `saved` | results side by side |
//! | `report`, `record`, `plot`, `charts`, `saving` | writing a result |
//! | `machine`, `cores`, `disturbance`, `gauge` | the circumstances of a run, and its progress |

mod charts;
mod compare;
mod cores;
mod disturbance;
mod gauge;
mod load;
mod machine;
mod per_core;
mod plot;
mod record;
mod report;
mod saved;
mod saving;
mod scaling;
mod scores;
mod series;
mod suite;
mod sustained;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ktour::{Output, Run};

use self::compare::Comparison;
use self::gauge::Gauge;
use self::load::{Load, Seat};
use self::machine::Machine;
use self::per_core::CoreRounds;
use self::saved::SavedResult;
use self::saving::{Findings, Journal, Outlets};
use self::scaling::Scaling;
use self::scores::Scores;
use self::series::Series;
use self::suite::{Size, WorkloadKind};
use self::sustained::{Reading, SHORTEST_INTERVAL, Sustained};
use crate::cli::console::{Console, counted};
use crate::cli::options::{Threads, duration, share};
use crate::cli::table::TableFormat;
use crate::cli::{paths, stop};

const EXAMPLES: &str = "\
Examples:
  ktour bench --quick                     two scores, for one thread and for all
  ktour bench                             how each workload scales, and then the scores
  ktour bench --size large -j 1,32,128 --plot scaling.svg
  ktour bench --duration 1h -o load.csv --plot load.svg
  ktour bench --per-core                  fast and slow cores
  ktour bench --quick --label laptop -o laptop.json
  ktour bench --compare laptop.json server.json --plot both.svg
  ktour bench --compare old.json new.json --fail-below 95%

A wrong count ends any run with exit code 1.";

/// The flags that only the table of scaling has.
const OF_SCALING: [&str; 3] = ["split_depth", "workload", "size"];
const USUAL_INTERVAL: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("kind").args(["quick", "duration", "per_core", "compare"]).conflicts_with_all(OF_SCALING))]
pub struct Args {
    /// Only the two scores, in about 15 seconds
    #[arg(long, conflicts_with = "threads")]
    quick: bool,
    /// Hold every core busy for this long, such as 10m or 1h, and write a row for each interval
    #[arg(long, value_name = "T", value_parser = duration, conflicts_with = "repeat")]
    duration: Option<Duration>,
    /// The time between the rows of --duration [default: 10s]
    #[arg(long, value_name = "T", value_parser = duration)]
    interval: Option<Duration>,
    /// Score each core in turn, with a thread that is pinned to it
    #[arg(long, conflicts_with = "threads")]
    per_core: bool,
    /// Run nothing, and put these saved results side by side
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["threads", "repeat", "label", "time_limit"])]
    compare: Vec<PathBuf>,
    /// With --compare: exit with 1 if a score is under this share of the first result's, such as 95%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    fail_below: Option<f64>,
    /// Thread counts [default: 1, 2, 4, ... up to every core]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    threads: Vec<Threads>,
    /// Depths at which to cut the search tree [default: chosen from the job]
    #[arg(long, value_name = "D,...", value_delimiter = ',')]
    split_depth: Vec<usize>,
    /// search leans on the cores, frontier on memory, list on ordered output
    #[arg(long, value_enum, value_delimiter = ',', default_value = "search,frontier,list")]
    workload: Vec<WorkloadKind>,
    /// large keeps 128 cores busy. The scores do not depend on it
    #[arg(long, value_enum, default_value = "small")]
    size: Size,
    /// Runs of each measurement [default: 3, and 5 for the scores, or fewer on a slow machine]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    repeat: Option<u16>,
    /// A name for this machine, which is saved with the result
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    label: Option<String>,
    /// The format, whatever the extension
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
    /// Write the table to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the result as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Give up after this long, such as 90s or 2h
    #[arg(long, value_name = "T", value_parser = duration)]
    time_limit: Option<Duration>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let format = TableFormat::choose(self.format, self.output.as_deref())?;
        self.check()?;
        let outlets = Outlets::open(format, self.output.as_deref(), self.plot.as_deref())?;
        if !self.compare.is_empty() {
            return self.compare(outlets, console);
        }
        let machine = &Machine::this_one(self.label.as_deref().map(saved::printable));
        let run = &self.time_limit.into_iter().fold(Run::new(), Run::time_limit);
        run.begin_afresh("measuring");
        stop::watch(run);
        stop::advise("Give a longer --time-limit");
        match self.duration {
            Some(duration) => self.sustain(duration, machine, outlets, run, console),
            None if self.per_core => self.score_cores(machine, outlets, run, console),
            None => self.score(machine, outlets, run, console),
        }
    }

    fn check(&self) -> Result<()> {
        paths::check_extension(self.plot.as_deref(), &["svg"])?;
        let to =
            paths::destination(self.compare.iter().map(PathBuf::as_path), self.output.as_deref())?;
        to.check_beside(self.plot.as_deref().filter(|plot| !paths::is_standard(plot)))?;
        ensure!(
            self.split_depth.is_empty()
                || self.workload.iter().any(|&kind| kind != WorkloadKind::Frontier),
            "--split-depth cuts a search tree, and the frontier workload has none"
        );
        ensure!(self.interval.is_none() || self.duration.is_some(), "--interval is for --duration");
        ensure!(
            [self.duration, self.interval]
                .into_iter()
                .flatten()
                .all(|time| time >= SHORTEST_INTERVAL),
            "--duration and --interval must be at least {SHORTEST_INTERVAL:?}"
        );
        ensure!(
            self.duration.is_none() || self.threads.len() < 2,
            "--duration takes one number of threads"
        );
        ensure!(
            self.fail_below.is_none() || self.compare.len() > 1,
            "--fail-below compares a new result with an old one: give --compare OLD NEW"
        );
        Ok(())
    }

    /// The table of scaling unless the run is quick, and then the scores.
    fn score(
        &self,
        machine: &Machine,
        outlets: Outlets,
        run: &Run,
        console: &Console,
    ) -> Result<()> {
        let mut all = Vec::new();
        let mut scores = Scores::default();
        let outcome = Gauge::during(console, |gauge| {
            if !self.quick {
                let &Self { size, repeat, .. } = self;
                let (threads, split_depths, workloads) =
                    (&self.threads, &self.split_depth, &self.workload);
                Scaling { threads, split_depths, workloads, size, repeat, run, console, gauge }
                    .measure(&mut all)?;
            }
            scores.measure(&Load::new(run)?, self.repeat, gauge)
        });
        for warning in all.iter().flat_map(Series::warnings).chain(scores.warning()) {
            console.note(format_args!("warning: {warning}"));
        }
        let draw = || match scores.both() {
            Some(both) if self.quick => plot::scores(machine, both),
            _ => plot::speed_ups(machine, &all),
        };
        outlets.finish(&report::findings(machine, &all, &scores), draw, outcome)
    }

    fn score_cores(
        &self,
        machine: &Machine,
        outlets: Outlets,
        run: &Run,
        console: &Console,
    ) -> Result<()> {
        let mut rounds = CoreRounds::default();
        let outcome =
            Gauge::during(console, |gauge| rounds.measure(&Load::new(run)?, self.repeat, gauge));
        let records = rounds.records().into_iter().map(|record| record.and(machine.record()));
        let findings =
            Findings { table: format!("{machine}{}", rounds.table()), records: records.collect() };
        outlets.finish(&findings, || plot::cores(machine, &rounds.scores()), outcome)
    }

    fn sustain(
        &self,
        duration: Duration,
        machine: &Machine,
        Outlets { format, output, plot, shows_table }: Outlets,
        run: &Run,
        console: &Console,
    ) -> Result<()> {
        let asked =
            self.threads.first().map(|threads| Run::new().threads(threads.0).usable_threads());
        let threads = asked.unwrap_or(machine.cores);
        let sustained = Sustained { duration, interval: self.interval.unwrap_or(USUAL_INTERVAL) };
        let mut journal = Some(Journal::Unwritten(output));
        let mut shown = shows_table.then(|| Journal::Stream(Output::stdout()));
        let mut points = Vec::new();
        let mut is_first = true;
        let mut write = |reading: Reading| {
            let heading = format!("{machine}\n{}\n", Reading::HEADER);
            let row = if is_first { heading + &reading.row() } else { reading.row() };
            let text = match format {
                TableFormat::Text => row.clone(),
                _ => reading.record(threads).and(machine.record()).line(format, is_first)?,
            };
            is_first = false;
            points.extend(plot.is_some().then_some((reading.elapsed, reading.rate)));
            console.without_bar(|| {
                journal = journal.take().map(|journal| journal.after(&text)).transpose()?;
                // The file goes on even if nobody reads the table.
                shown = shown.take().and_then(|shown| shown.after(&row).ok());
                Ok(())
            })
        };
        let outcome = Gauge::during(console, |gauge| {
            let load = Load::new(run)?;
            gauge.show(format!("the rate of {}", counted(threads, "thread")), duration);
            sustained.measure(&load, &Seat::for_threads(threads), &mut write)
        });
        if let Some(plot) = plot.filter(|_| !points.is_empty()) {
            plot.commit_with(plot::over_time(machine, points)?).context("cannot draw the run")?;
        }
        outcome
    }

    fn compare(&self, outlets: Outlets, console: &Console) -> Result<()> {
        let results = self.compare.iter().map(|path| SavedResult::read(path));
        let comparison = Comparison::new(results.collect::<Result<_>>()?)?;
        let verdict = self.fail_below.map(|share| comparison.shortfall(share)).transpose()?;
        if outlets.format != TableFormat::Text {
            comparison.remarks.iter().for_each(|reason| console.note(reason));
        }
        let written =
            outlets.finish(&comparison.findings(), || plot::comparison(&comparison), Ok(()));
        // A reader that has gone must not open the gate.
        verdict.flatten().map_or(written, |shortfall| Err(shortfall.into()))
    }
}
