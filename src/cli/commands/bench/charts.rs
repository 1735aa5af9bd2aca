//! Draws charts of curves or of bars, one below another, as SVG.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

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
const LETTERS: (&str, u32) = ("sans-serif", 16);

/// In pixels.
const WIDTH: u32 = 720;
const HEIGHT_OF_CURVES: u32 = 440;
const HEIGHT_OF_BAR: u32 = 30;
const HEIGHT_ROUND_BARS: u32 = 110;
const WIDTH_OF_LETTER: u32 = 8;
const LONGEST_NAME: usize = 32;
/// A curve with more points has no dots.
const MOST_DOTS: usize = 64;

pub struct Chart {
    pub caption: String,
    /// What the curves or the bars measure.
    pub value: String,
    pub shape: Shape,
}

pub enum Shape {
    Curves { across: &'static str, curves: Vec<Curve> },
    Bars(Vec<Bar>),
}

pub struct Curve {
    pub name: String,
    /// Without one, it is a thin line to hold the others against.
    pub colour: Option<usize>,
    pub points: Vec<(f64, f64)>,
}

pub struct Bar {
    pub name: String,
    pub colour: usize,
    pub value: f64,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn colour(number: usize) -> RGBColor {
    COLOURS[number % COLOURS.len()]
}

pub fn draw(charts: Vec<Chart>) -> Result<String> {
    let height = |chart: &Chart| match &chart.shape {
        Shape::Curves { .. } => HEIGHT_OF_CURVES,
        Shape::Bars(bars) => HEIGHT_ROUND_BARS + HEIGHT_OF_BAR * bars.len() as u32,
    };
    let mut svg = String::new();
    let mut rest = SVGBackend::with_string(&mut svg, (WIDTH, charts.iter().map(height).sum()))
        .into_drawing_area();
    rest.fill(&WHITE)?;
    for chart in charts {
        let area;
        (area, rest) = rest.split_vertically(height(&chart));
        let area = area.margin(12, 8, 12, 16).titled(&chart.caption, (LETTERS.0, 20))?;
        match chart.shape {
            Shape::Curves { across, curves } => draw_curves(&area, across, &chart.value, curves)?,
            Shape::Bars(bars) => draw_bars(&area, &chart.value, &bars)?,
        }
    }
    rest.present()?;
    drop(rest);
    Ok(svg)
}

fn draw_curves(area: &Area, across: &str, value: &str, curves: Vec<Curve>) -> Result<()> {
    let points = curves.iter().flat_map(|curve| &curve.points);
    let (right, top) = points.fold((0.0, 0.0), |(x, y), point| (point.0.max(x), point.1.max(y)));
    let mut chart = ChartBuilder::on(area)
        .margin_top(8)
        .x_label_area_size(48)
        .y_label_area_size(72)
        .build_cartesian_2d(0.0..1.1 * right, 0.0..1.1 * top)?;
    chart
        .configure_mesh()
        .x_desc(across)
        .y_desc(value)
        .x_labels((right as usize).min(8) + 2)
        .x_label_formatter(&|x| format!("{}", (1e3 * x).round() / 1e3))
        .max_light_lines(0)
        .label_style(LETTERS)
        .draw()?;
    for curve in curves {
        let style =
            curve.colour.map_or(GREY.into(), |number| colour(number).filled().stroke_width(2));
        let dot = if curve.colour.is_some() && curve.points.len() <= MOST_DOTS { 4 } else { 0 };
        chart
            .draw_series(LineSeries::new(curve.points, style).point_size(dot))?
            .label(curve.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .background_style(WHITE)
        .border_style(GREY)
        .label_font(LETTERS)
        .draw()?;
    Ok(())
}

fn draw_bars(area: &Area, value: &str, bars: &[Bar]) -> Result<()> {
    let name = |bar: &Bar| String::from_iter(bar.name.chars().take(LONGEST_NAME));
    let letters = bars.iter().map(|bar| name(bar).chars().count()).max().unwrap_or(0) as u32;
    let longest = bars.iter().map(|bar| bar.value).fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(area)
        .margin_top(8)
        .margin_left(WIDTH_OF_LETTER * (letters + 2))
        .x_label_area_size(48)
        .build_cartesian_2d(0.0..1.15 * longest, -(bars.len() as f64)..0.0)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .x_desc(value)
        .x_labels(6)
        .x_label_formatter(&|x| format!("{}", (1e3 * x).round() / 1e3))
        .max_light_lines(0)
        .label_style(LETTERS)
        .draw()?;
    let (left, top) = area.get_base_pixel();
    for (place, bar) in bars.iter().enumerate() {
        let middle = -0.5 - place as f64;
        let corners = [(0.0, middle - 0.36), (bar.value, middle + 0.36)];
        chart.draw_series([Rectangle::new(corners, colour(bar.colour).filled())])?;
        let labels = [
            (name(bar), 0.0, -8, HPos::Right),
            (format!("{:.1}", bar.value), bar.value, 6, HPos::Left),
        ];
        for (text, at, gap, side) in labels {
            let (x, y) = chart.backend_coord(&(at, middle));
            let style = TextStyle::from(LETTERS).pos(Pos::new(side, VPos::Center));
            area.draw_text(&text, &style, (x - left + gap, y - top))?;
        }
    }
    Ok(())
}
