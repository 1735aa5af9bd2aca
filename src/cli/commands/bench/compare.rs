//! Puts saved results side by side.

use anyhow::{Result, bail, ensure};

use super::record::{Record, short};
use super::saved::{SavedResult, SavedRow};
use super::saving::Findings;
use super::series::warning_of;
use crate::base::text::aligned;
use crate::cli::console::{counted, rounded};
use crate::cli::exit::Refuted;

/// The name of each score in a record and in words, and the threads that it is taken at.
pub const SCORES: [(&str, &str, &str); 2] = [
    ("single_score", "single-thread score", "1 thread"),
    ("multi_score", "multi-thread score", "all threads"),
];

pub struct Comparison {
    pub results: Vec<SavedResult>,
    /// The series that two or more of them ran, such as `search-small-v1`.
    pub shared: Vec<String>,
    /// Why anything is left out, and what was wrong with any run.
    pub remarks: Vec<String>,
}

/// One thing that is compared, with the figure of each result that has one. The first is what the others are held against.
struct Contest<'a> {
    workload: String,
    at: &'static str,
    title: String,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    result: &'a SavedResult,
    threads: usize,
    work_per_second: f64,
    figure: String,
}

impl Contest<'_> {
    fn ratio(&self, entry: &Entry) -> f64 {
        entry.work_per_second / self.entries[0].work_per_second
    }
}

impl Comparison {
    pub fn new(mut results: Vec<SavedResult>) -> Result<Self> {
        let names = Vec::from_iter(results.iter().map(|result| result.name.clone()));
        for (index, result) in results.iter_mut().enumerate() {
            if names.iter().filter(|name| **name == result.name).count() > 1 {
                result.name += &format!(" ({})", index + 1);
            }
        }
        let mut comparison = Self { results, shared: Vec::new(), remarks: Vec::new() };
        comparison.note_missing_scores();
        comparison.find_shared_series();
        ensure!(
            !comparison.contests().is_empty(),
            "these results have no scores or workloads in common:\n{}",
            comparison.remarks.join("\n")
        );
        comparison.note_warnings();
        Ok(comparison)
    }

    /// How many results must have a figure for it to be shown.
    fn quorum(&self) -> usize {
        self.results.len().min(2)
    }

    /// The results whose scores are of the version that most of them have, with those scores.
    pub fn scored(&self) -> Vec<(&SavedResult, [f64; 2])> {
        let of_version = |version: u32| {
            let scored = self.results.iter().filter_map(|result| Some((result, result.scores()?)));
            Vec::from_iter(
                scored
                    .filter(|(_, scores)| scores.0 == version)
                    .map(|(result, scores)| (result, scores.1)),
            )
        };
        let versions = self.results.iter().rev().filter_map(|result| Some(result.scores()?.0));
        versions
            .map(of_version)
            .max_by_key(Vec::len)
            .filter(|it| it.len() >= self.quorum())
            .unwrap_or_default()
    }

    fn note_missing_scores(&mut self) {
        let scored = self.scored();
        let has_any = self.results.iter().any(|result| result.scores().is_some());
        let left_out = self
            .results
            .iter()
            .filter(|result| has_any && !scored.iter().any(|it| it.0.name == result.name));
        let remarks = Vec::from_iter(left_out.map(|result| match result.scores() {
            Some((version, _)) => format!(
                "the scores of {} are of version {version}, and compare only with others of that version",
                result.name
            ),
            None => format!("{} has no single-thread and multi-thread scores", result.name),
        }));
        self.remarks.extend(remarks);
    }

    fn find_shared_series(&mut self) {
        let mut all: Vec<&SavedRow> = Vec::new();
        for row in self.results.iter().flat_map(|result| &result.rows) {
            if all.iter().all(|known| known.series() != row.series()) {
                all.push(row);
            }
        }
        for row in all {
            let series = row.series();
            let unversioned = without_version(&row.workload);
            let (with, without): (Vec<_>, Vec<_>) = self
                .results
                .iter()
                .partition(|result| result.rows.iter().any(|own| own.series() == series));
            for result in without.into_iter().filter(|result| !result.rows.is_empty()) {
                let other = result.rows.iter().find(|own| {
                    own.workload != row.workload && without_version(&own.workload) == unversioned
                });
                self.remarks.push(match other {
                    Some(other) => format!(
                        "{series} is not compared with the {} of {}, since different versions of a workload do different work",
                        other.workload, result.name
                    ),
                    None => format!("{} did not run {series}", result.name),
                });
            }
            self.shared.extend((with.len() >= self.quorum()).then_some(series));
        }
    }

    fn note_warnings(&mut self) {
        let has_table_scores = self.results.iter().all(|result| result.machine.score.is_some());
        if has_table_scores && self.scored().is_empty() && self.table_scores().is_none() {
            self.remarks.push(
                "the scores are not compared, since they are of different workloads".to_owned(),
            );
        }
        for SavedResult { name, machine, rows } in &self.results {
            let of_row = |row: &SavedRow| {
                Some(warning_of(&row.series(), row.threads, row.warning.as_ref()?))
            };
            let warnings =
                machine.score_warning.clone().into_iter().chain(rows.iter().filter_map(of_row));
            self.remarks.extend(warnings.map(|warning| format!("warning: {name}, {warning}")));
        }
    }

    /// The score of each table, if all are of the same workloads.
    fn table_scores(&self) -> Option<Vec<(&SavedResult, f64)>> {
        let workloads = self.results[0].score_of();
        let scores = self.results.iter().map(|result| {
            Some((result, result.machine.score.filter(|_| result.score_of() == workloads)?))
        });
        scores.collect()
    }

    fn contests(&self) -> Vec<Contest<'_>> {
        let of_score = |result, threads, score: f64| Entry {
            result,
            threads,
            work_per_second: (1e6 * score).round(),
            figure: format!("{score:.1}"),
        };
        let mut contests = Vec::new();
        for (number, (name, title, at)) in SCORES.into_iter().enumerate() {
            let entries = self.scored().into_iter().map(|(result, scores)| {
                of_score(result, [1, result.machine.cores][number], scores[number])
            });
            contests.push(Contest {
                workload: name.to_owned(),
                at,
                title: title.to_owned(),
                entries: entries.collect(),
            });
        }
        for series in &self.shared {
            for (at, most_threads) in [("1 thread", 1), ("best", usize::MAX)] {
                let entries =
                    self.results.iter().filter_map(|result| fastest(result, series, most_threads));
                let title = format!("{series}, {at}");
                contests.push(Contest {
                    workload: series.clone(),
                    at,
                    title,
                    entries: entries.collect(),
                });
            }
        }
        let entries = self.table_scores().into_iter().flatten();
        let entries =
            entries.map(|(result, score)| of_score(result, result.machine.cores, score)).collect();
        let title = "score of these workloads".to_owned();
        contests.push(Contest { workload: "score".to_owned(), at: "best", title, entries });
        contests.retain(|contest| !contest.entries.is_empty());
        contests
    }

    pub fn findings(&self) -> Findings {
        let mut table = String::new();
        for SavedResult { name, machine, .. } in &self.results {
            let cores = counted(machine.cores, "core");
            table += &format!("{name}: {}, {cores}, ktour {}\n", machine.cpu, machine.version);
        }
        let mut rows = Vec::new();
        let mut records = Vec::new();
        for contest in self.contests() {
            rows.extend([Vec::new(), vec![contest.title.clone()]]);
            for entry in &contest.entries {
                let Entry { result, threads, work_per_second, figure } = entry;
                let ratio = contest.ratio(entry);
                rows.push(vec![
                    format!("  {}", result.name),
                    format!("{ratio:.2}x"),
                    figure.clone(),
                    counted(threads, "thread"),
                ]);
                let record = Record::default()
                    .with("workload", &*contest.workload)
                    .with("at", contest.at)
                    .with("machine", &*result.name)
                    .with("threads", *threads)
                    .with("work_per_second", *work_per_second)
                    .with("ratio", short(ratio))
                    .with("single_score", result.machine.single_score)
                    .with("multi_score", result.machine.multi_score)
                    .with("score_version", result.machine.score_version);
                records.push(record);
            }
        }
        table += &aligned(&rows);
        if !self.remarks.is_empty() {
            table += &format!("\n{}\n", self.remarks.join("\n"));
        }
        Findings { table, records }
    }

    /// The scores that are under a `share` of the first result's. It is an error if any cannot be compared.
    pub fn shortfall(&self, share: f64) -> Result<Option<Refuted>> {
        let scores_of = |result: &SavedResult| match result.scores() {
            Some(scores) => Ok(scores),
            None => bail!(
                "--fail-below needs the single-thread and multi-thread scores, and {} has none: measure it again with `ktour bench --quick`",
                result.name
            ),
        };
        let old = &self.results[0];
        let (version, old_scores) = scores_of(old)?;
        let mut faults = Vec::new();
        for new in &self.results[1..] {
            let (new_version, new_scores) = scores_of(new)?;
            ensure!(
                new_version == version,
                "--fail-below needs scores of one version, but {} has version {version} and {} has {new_version}",
                old.name,
                new.name
            );
            for (((_, title, _), before), now) in SCORES.into_iter().zip(old_scores).zip(new_scores)
            {
                // The margin is for the rounding of a score that is exactly at the bar.
                if now < share * before * (1.0 - 1e-12) {
                    let percent = (1000.0 * now / before).floor() / 10.0;
                    faults.push(format!(
                        "the {title} of {} is {percent}% of that of {}",
                        new.name, old.name
                    ));
                }
            }
        }
        let bar = short(100.0 * share);
        Ok((!faults.is_empty()).then(|| Refuted(format!("below {bar}%: {}", faults.join("; ")))))
    }
}

/// A result's best rate in a series, with up to so many threads.
fn fastest<'a>(result: &'a SavedResult, series: &str, most_threads: usize) -> Option<Entry<'a>> {
    let rows =
        result.rows.iter().filter(|row| row.series() == series && row.threads <= most_threads);
    let &SavedRow { threads, work_per_second, ref unit, .. } =
        rows.max_by(|a, b| a.work_per_second.total_cmp(&b.work_per_second))?;
    Some(Entry {
        result,
        threads,
        work_per_second,
        figure: format!("{} {unit}/s", rounded(work_per_second)),
    })
}

fn without_version(workload: &str) -> &str {
    workload.rsplit_once("-v").map_or(workload, |(name, _)| name)
}
