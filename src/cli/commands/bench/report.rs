//! The table of scaling and the scores, as text and as records.

use super::load::score;
use super::machine::Machine;
use super::record::{Record, short};
use super::saving::Findings;
use super::scores::Scores;
use super::series::{Point, Series, score_of};
use crate::cli::console::{counted, rounded};

/// A record for each row of the table, each with the scores and the machine. A quick run has one, with only those.
pub fn findings(machine: &Machine, all: &[Series], scores: &Scores) -> Findings {
    let rows = all.iter().flat_map(|series| series.points.iter().map(move |point| (series, point)));
    let mut records = Vec::from_iter(rows.map(|(series, point)| {
        record(machine, series, point, all).and(scores.record()).and(machine.circumstances())
    }));
    if all.is_empty() && scores.both().is_some() {
        records.push(scores.record().and(machine.record()));
    }
    let tables = String::from_iter(all.iter().map(table));
    Findings { table: format!("{machine}{tables}{}", scores.table()), records }
}

fn record(machine: &Machine, series: &Series, point: &Point, all: &[Series]) -> Record {
    let best_rate =
        |series: &Series| series.points.iter().map(|point| series.rate(point)).fold(0.0, f64::max);
    Record::default()
        .with("workload", &*series.name)
        .with("split_depth", series.split_depth)
        .with("threads", point.threads)
        .with("seconds", short(point.seconds()))
        .with("spread", point.spread().map(short))
        .with("cpu_seconds", short(point.cpu_seconds()))
        .with("work", series.first.work())
        .with("unit", series.unit)
        .with("work_per_second", series.rate(point) as u64)
        .with("speedup", series.speed_up(point).map(short))
        .with("efficiency", series.efficiency(point).map(short))
        .with("count", series.first.tours().to_string())
        .with("projected_efficiency_16", series.projected_efficiency(16).map(short))
        .with("projected_efficiency_128", series.projected_efficiency(128).map(short))
        .with("score", short(score(&Vec::from_iter(all.iter().map(best_rate)))))
        .and(machine.outline())
        .with("score_of", score_of(all.iter().map(Series::label)))
        .with("warning", point.warning())
        .with("runs_s", Vec::from_iter(point.wall.iter().copied().map(short)))
}

fn table(series: &Series) -> String {
    let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
    let Series { description, unit, first, .. } = series;
    let mut text = format!(
        "\n{}: {} {unit} for the {description}\nthreads  median s  spread     CPU s  {:>9}  speed-up  efficiency\n",
        series.label(),
        first.work(),
        format!("{unit}/s")
    );
    for point in &series.points {
        text += &format!(
            "{:7}  {:8.3}  {:>6}  {:8.3}  {:>9}  {:>8}  {:>10}\n",
            point.threads,
            point.seconds(),
            or_dash(point.spread().map(|spread| format!("{:.1}%", 100.0 * spread))),
            point.cpu_seconds(),
            rounded(series.rate(point)),
            or_dash(series.speed_up(point).map(|times| format!("{times:.2}x"))),
            or_dash(series.efficiency(point).map(|share| format!("{:.0}%", 100.0 * share)))
        );
    }
    text.extend(series.warnings().map(|warning| format!("warning: {warning}\n")));
    if let Some((few, many)) = series.projected_efficiency(16).zip(series.projected_efficiency(128))
    {
        text += &format!(
            "projection from {}: {:.0}% on 16 workers, {:.0}% on 128\n",
            counted(first.unit_times().len(), "unit time"),
            100.0 * few,
            100.0 * many
        );
    }
    text
}
