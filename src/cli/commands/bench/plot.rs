//! Speed-up against threads, as SVG.

use anyhow::Result;
use plotters::prelude::*;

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

pub fn speed_ups(machine: &Machine, all: &[Series]) -> Result<String> {
    let most =
        all.iter().flat_map(|series| &series.points).map(|point| point.threads).max().unwrap_or(1);
    let (end, mut svg) = (most as f64 * 1.1, String::new());
    let area = SVGBackend::with_string(&mut svg, (720, 520)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(format!("ktour {} on {}", machine.version, machine.cpu), ("sans-serif", 20))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(56)
        .build_cartesian_2d(0.0..end, 0.0..end)?;
    chart
        .configure_mesh()
        .x_desc("threads")
        .y_desc("speed-up")
        .x_labels((most + 2).min(10))
        .x_label_formatter(&|threads| format!("{threads:.0}"))
        .max_light_lines(0)
        .label_style(("sans-serif", 16))
        .draw()?;

    let ideal = ("ideal".to_owned(), GREY, vec![(0.0, 0.0), (end, end)]);
    let measured = all.iter().zip(COLOURS.into_iter().cycle()).map(|(series, colour)| {
        let points =
            series.points.iter().map(|point| (point.threads as f64, series.speed_up(point)));
        (series.label(), colour, points.collect())
    });
    for (label, colour, points) in [ideal].into_iter().chain(measured) {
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
    area.present()?;
    drop((chart, area));
    Ok(svg)
}
