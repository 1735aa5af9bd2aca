//! Speed against threads, as SVG.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::compare::Comparison;
use super::machine::Machine;
use super::series::Series;

/// Told apart by people with any common colour blindness.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const GREY: RGBColor = RGBColor(150, 150, 150);

const PANEL: (u32, u32) = (720, 520);

/// A name for the legend, a colour, and points of threads and a value.
type Curve = (String, RGBColor, Vec<(f64, f64)>);

/// One number of threads has no speed-up, unless it is 1, and so gets its rates drawn instead.
pub fn speed_ups(machine: &Machine, all: &[Series]) -> Result<String> {
    let name = machine.label.as_ref().unwrap_or(&machine.cpu);
    if all
        .iter()
        .flat_map(|series| series.points.iter().map(|point| series.speed_up(point)))
        .all(|it| it.is_none())
    {
        let panel = |series: &Series| {
            let points =
                series.points.iter().map(|point| (point.threads as f64, series.rate(point) / 1e6));
            RatePanel {
                series: series.label(),
                unit: series.unit.to_owned(),
                lines: vec![(name.clone(), COLOURS[0], points.collect())],
            }
        };
        return draw_rates(all.iter().map(panel).collect());
    }
    let most =
        all.iter().flat_map(|series| &series.points).map(|point| point.threads).max().unwrap_or(1);
    let end = most as f64 * 1.1;
    let mut svg = String::new();
    let ideal = ("ideal".to_owned(), GREY, vec![(0.0, 0.0), (end, end)]);
    let measured = all.iter().zip(COLOURS.into_iter().cycle()).map(|(series, colour)| {
        let points = series
            .points
            .iter()
            .filter_map(|point| Some((point.threads as f64, series.speed_up(point)?)));
        (series.label(), colour, points.collect())
    });
    let area = SVGBackend::with_string(&mut svg, PANEL).into_drawing_area();
    let caption = format!("ktour {} on {name}", machine.version);
    draw_panel(
        &area,
        &caption,
        "speed-up",
        (most, end),
        [ideal].into_iter().chain(measured).collect(),
    )?;
    area.present()?;
    drop(area);
    Ok(svg)
}

/// The rates of one workload, in millions a second.
struct RatePanel {
    series: String,
    unit: String,
    lines: Vec<Curve>,
}

/// A panel for each workload, with a line for each machine.
pub fn rates(comparison: &Comparison) -> Result<String> {
    let panel = |series: &String| {
        let mut panel =
            RatePanel { series: series.clone(), unit: String::new(), lines: Vec::new() };
        for (machine, colour) in comparison.machines.iter().zip(COLOURS.into_iter().cycle()) {
            let mut rows =
                Vec::from_iter(machine.rows.iter().filter(|row| row.series() == *series));
            rows.sort_by_key(|row| row.threads);
            let Some(first) = rows.first() else { continue };
            panel.unit = first.unit.clone();
            let points = rows.iter().map(|row| (row.threads as f64, row.work_per_second / 1e6));
            panel.lines.push((machine.name.clone(), colour, points.collect()));
        }
        panel
    };
    draw_rates(comparison.shared.iter().map(panel).collect())
}

fn draw_rates(panels: Vec<RatePanel>) -> Result<String> {
    let mut svg = String::new();
    let area =
        SVGBackend::with_string(&mut svg, (PANEL.0, 360 * panels.len() as u32)).into_drawing_area();
    for (place, RatePanel { series, unit, lines }) in
        area.split_evenly((panels.len(), 1)).iter().zip(panels)
    {
        let points = || lines.iter().flat_map(|line| &line.2);
        let most = points().map(|point| point.0 as usize).max().unwrap_or(1);
        let top = points().map(|point| point.1).fold(0.0, f64::max);
        draw_panel(place, &series, &format!("million {unit} a second"), (most, 1.1 * top), lines)?;
    }
    area.present()?;
    drop(area);
    Ok(svg)
}

fn draw_panel(
    area: &DrawingArea<SVGBackend, Shift>,
    caption: &str,
    value: &str,
    (most_threads, top): (usize, f64),
    lines: Vec<Curve>,
) -> Result<()> {
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(area)
        .caption(caption, ("sans-serif", 20))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(72)
        .build_cartesian_2d(0.0..most_threads as f64 * 1.1, 0.0..top)?;
    chart
        .configure_mesh()
        .x_desc("threads")
        .y_desc(value)
        .x_labels(most_threads.min(8) + 2)
        .x_label_formatter(&|threads| format!("{threads:.0}"))
        .max_light_lines(0)
        .label_style(("sans-serif", 16))
        .draw()?;
    for (label, colour, points) in lines {
        let (width, dot) = if colour == GREY { (1, 0) } else { (2, 4) };
        chart
            .draw_series(
                LineSeries::new(points, colour.filled().stroke_width(width)).point_size(dot),
            )?
            .label(label)
            .legend(move |(x, y)| {
                PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(width))
            });
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .background_style(WHITE)
        .border_style(GREY)
        .label_font(("sans-serif", 16))
        .draw()?;
    Ok(())
}
