//! What each kind of result shows in its picture.

use anyhow::Result;

use super::charts::{Bar, Chart, Curve, Shape, draw};
use super::compare::{Comparison, SCORES};
use super::machine::Machine;
use super::per_core::CoreScore;
use super::series::Series;

fn caption(machine: &Machine) -> String {
    format!("ktour {} on {}", machine.version, machine.name())
}

fn rates_by_threads(series: String, unit: &str, curves: Vec<Curve>) -> Chart {
    let shape = Shape::Curves { across: "threads", curves };
    Chart { caption: series, value: format!("million {unit} a second"), shape }
}

/// One number of threads has no speed-up, unless it is 1, and so gets its rates drawn instead.
pub fn speed_ups(machine: &Machine, all: &[Series]) -> Result<String> {
    let mut curves = Vec::from_iter(all.iter().enumerate().map(|(number, series)| {
        let points = series
            .points
            .iter()
            .filter_map(|point| Some((point.threads as f64, series.speed_up(point)?)));
        Curve { name: series.label(), colour: Some(number), points: points.collect() }
    }));
    let Some(most) =
        curves.iter().flat_map(|curve| &curve.points).map(|point| point.0).reduce(f64::max)
    else {
        return draw(Vec::from_iter(all.iter().map(|series| {
            let points =
                series.points.iter().map(|point| (point.threads as f64, series.rate(point) / 1e6));
            let curve = Curve {
                name: machine.name().to_owned(),
                colour: Some(0),
                points: points.collect(),
            };
            rates_by_threads(series.label(), series.unit, vec![curve])
        })));
    };
    curves.insert(
        0,
        Curve { name: "ideal".to_owned(), colour: None, points: vec![(0.0, 0.0), (most, most)] },
    );
    let shape = Shape::Curves { across: "threads", curves };
    draw(vec![Chart { caption: caption(machine), value: "speed-up".to_owned(), shape }])
}

fn scores_as_bars(caption: String, bars: impl Iterator<Item = Bar>) -> Chart {
    Chart { caption, value: "score".to_owned(), shape: Shape::Bars(bars.collect()) }
}

pub fn scores(machine: &Machine, both: [f64; 2]) -> Result<String> {
    let bars = SCORES.into_iter().zip(both).map(|((.., at), value)| Bar {
        name: at.to_owned(),
        colour: 0,
        value,
    });
    draw(vec![scores_as_bars(caption(machine), bars)])
}

/// A group has one colour.
pub fn cores(machine: &Machine, cores: &[CoreScore]) -> Result<String> {
    let bars = cores.iter().map(|it| Bar {
        name: format!("core {}", it.core),
        colour: it.group - 1,
        value: it.score,
    });
    draw(vec![scores_as_bars(caption(machine), bars)])
}

/// The points are seconds and rates.
pub fn over_time(machine: &Machine, points: Vec<(f64, f64)>) -> Result<String> {
    let (first, end) = (points[0].1, points[points.len() - 1].0);
    let curves = vec![
        Curve {
            name: "the first rate".to_owned(),
            colour: None,
            points: vec![(0.0, first), (end, first)],
        },
        Curve { name: "under load".to_owned(), colour: Some(0), points },
    ];
    let shape = Shape::Curves { across: "seconds", curves };
    draw(vec![Chart { caption: caption(machine), value: "rate".to_owned(), shape }])
}

/// Bars for each score, and then a chart for each workload. A machine has one colour throughout.
pub fn comparison(comparison: &Comparison) -> Result<String> {
    let colour_of =
        |name: &str| comparison.results.iter().take_while(|result| result.name != name).count();
    let scored = comparison.scored();
    let mut charts = Vec::new();
    for (number, (_, title, _)) in SCORES.into_iter().enumerate().filter(|_| !scored.is_empty()) {
        let bars = scored.iter().map(|(result, scores)| Bar {
            name: result.name.clone(),
            colour: colour_of(&result.name),
            value: scores[number],
        });
        charts.push(scores_as_bars(title.to_owned(), bars));
    }
    for series in &comparison.shared {
        let mut unit = "";
        let mut curves = Vec::new();
        for result in &comparison.results {
            let mut rows = Vec::from_iter(result.rows.iter().filter(|row| row.series() == *series));
            rows.sort_by_key(|row| row.threads);
            let Some(first) = rows.first() else { continue };
            unit = &first.unit;
            let points = rows.iter().map(|row| (row.threads as f64, row.work_per_second / 1e6));
            let colour = Some(colour_of(&result.name));
            curves.push(Curve { name: result.name.clone(), colour, points: points.collect() });
        }
        charts.push(rates_by_threads(series.clone(), unit, curves));
    }
    draw(charts)
}
