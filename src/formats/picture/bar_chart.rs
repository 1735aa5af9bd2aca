//! Draws a histogram.

use std::fmt;

use super::header::write_header;
use super::{DARK, FONT, FRAME, INK};
use crate::base::error::{Result, invalid};
use crate::jobs::count::Count;
use crate::model::measure::Measure;
use crate::model::query::Query;

/// The edges of the area that has the bars, in pixels.
const LEFT: f64 = 70.0;
const RIGHT: f64 = 870.0;
const TOP: f64 = 80.0;
const BOTTOM: f64 = 430.0;
const MOST_LABELS: u64 = 25;

/// The share of the tours that have each value of a measure. It displays as SVG.
///
/// ```
/// use ktour::{BarChart, Counter, Measure, Query, Run};
/// let query = Query::new("5x5".parse()?);
/// let count = Counter::new(&query).by_measure(Measure::Turns).count(&Run::new())?;
/// assert!(BarChart::new(&query, &count)?.to_string().contains("turns"));
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct BarChart<'a> {
    query: &'a Query,
    count: &'a Count,
    measure: Measure,
}

impl<'a> BarChart<'a> {
    /// For a count of the query [by a measure](crate::Counter::by_measure).
    pub fn new(query: &'a Query, count: &'a Count) -> Result<Self> {
        let Some(measure) = count.measure() else {
            invalid!("a bar chart needs a count by a measure")
        };
        Ok(Self { query, count, measure })
    }

    /// Rules the area, and returns the share that its top stands for.
    fn write_scale(&self, f: &mut fmt::Formatter<'_>) -> Result<f64, fmt::Error> {
        let highest =
            self.count.histogram().map(|bar| bar.1.share_of(self.count)).fold(0.01, f64::max);
        let step = [1, 2, 5, 10]
            .into_iter()
            .find(|&step| f64::from(6 * step) >= 100.0 * highest)
            .unwrap_or(20);
        let steps = (100.0 * highest / f64::from(step)).ceil() as i32;
        for line in 0..=steps {
            let y = BOTTOM - (BOTTOM - TOP) * f64::from(line) / f64::from(steps);
            let colour = if line == 0 { FRAME } else { DARK };
            writeln!(f, r#"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="{colour}"/>"#)?;
            writeln!(
                f,
                r#"<text x="{}" y="{:.1}" text-anchor="end">{}%</text>"#,
                LEFT - 8.0,
                y + 5.0,
                line * step
            )?;
        }
        Ok(f64::from(steps * step) / 100.0)
    }

    fn write_bars(&self, f: &mut fmt::Formatter<'_>, top_share: f64) -> fmt::Result {
        let values = || self.count.histogram().map(|bar| bar.0);
        let (Some(first), Some(last)) = (values().next(), values().last()) else { return Ok(()) };
        let pitch = (RIGHT - LEFT) / (last - first + 1) as f64;
        let centre = |value: u64| LEFT + ((value - first) as f64 + 0.5) * pitch;
        let width = (0.8 * pitch).min(80.0);
        for (value, tours) in self.count.histogram() {
            // Even the rarest value shows.
            let height = (tours.share_of(self.count) / top_share * (BOTTOM - TOP)).max(1.5);
            let x = centre(value) - width / 2.0;
            let y = BOTTOM - height;
            writeln!(
                f,
                r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}"><title>{value}: {tours}</title></rect>"#
            )?;
        }
        let mut gaps = [1, 2, 5, 10, 20, 50].into_iter();
        let gap =
            gaps.find(|gap| (last - first) / gap < MOST_LABELS).unwrap_or(last / MOST_LABELS + 1);
        (first..=last).filter(|value| value % gap == 0).try_for_each(|value| {
            writeln!(f, r#"<text x="{:.1}" y="{}">{value}</text>"#, centre(value), BOTTOM + 20.0)
        })
    }
}

impl fmt::Display for BarChart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = self.query;
        let things = self.measure.in_words();
        let middle = (LEFT + RIGHT) / 2.0;
        let lettering = format!(r#" {FONT} font-size="14" text-anchor="middle" fill="{INK}""#);
        write_header(f, [900, 500], "0 0 900 500", &lettering)?;
        writeln!(f, "<title>The {query}, by {}</title>", self.measure)?;
        writeln!(f, r##"<rect width="900" height="500" fill="#fff"/>"##)?;
        writeln!(f, r#"<text x="{middle}" y="32" font-size="18">The {query}</text>"#)?;
        writeln!(f, r#"<text x="{middle}" y="56">{} in all</text>"#, self.count)?;
        let top_share = self.write_scale(f)?;
        self.write_bars(f, top_share)?;
        writeln!(f, r#"<text x="{middle}" y="{}" font-size="16">{things}</text>"#, BOTTOM + 50.0)?;
        writeln!(f, "</svg>")
    }
}
