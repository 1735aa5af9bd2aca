//! Draws a table of counts on its board.

use std::fmt::{self, Write};

use super::header::write_header;
use super::{FONT, FRAME, INK, MOST_PIXELS, define_board};
use crate::base::error::{Result, invalid};
use crate::jobs::count::Count;
use crate::model::counting::By;
use crate::model::query::Query;

/// From the fewest tours to the most. It darkens steadily, so it reads in grey and to any eye.
const RAMP: [[f64; 3]; 4] =
    [[253.0, 224.0, 139.0], [244.0, 140.0, 70.0], [186.0, 45.0, 80.0], [60.0, 15.0, 90.0]];

/// The squares or moves of a board, coloured by their share of the tours. It displays as SVG.
///
/// ```
/// use ktour::{By, Counter, HeatMap, Query, Run};
/// let query = Query::new("5x5".parse()?);
/// let count = Counter::new(&query).by(By::Move).count(&Run::new())?;
/// assert_eq!(HeatMap::new(&query, &count)?.to_string().matches("<line").count(), 48);
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct HeatMap<'a> {
    query: &'a Query,
    by: By,
    /// The rarest first, so that the commonest is drawn on top.
    entries: Vec<(&'a [u32], Count, f64)>,
}

impl<'a> HeatMap<'a> {
    /// For the query's table by start, by next square or by move.
    pub fn new(query: &'a Query, count: &'a Count) -> Result<Self> {
        let Some(by @ (By::Start | By::Next | By::Move)) = count.by() else {
            invalid!("a heat map needs `by=start`, `by=next` or `by=move`")
        };
        super::check_is_drawable(query.board())?;
        if by == By::Move && !query.board().is_flat() {
            invalid!("a heat map of moves needs a flat board: write the table as text or CSV");
        }
        let with_share = |(squares, entry): (_, Count)| {
            let share = entry.share_of(count);
            (squares, entry, share)
        };
        let mut entries = Vec::from_iter(count.entries().map(with_share));
        entries.sort_by(|a, b| a.2.total_cmp(&b.2));
        Ok(Self { query, by, entries })
    }

    fn write(&self, svg: &mut String) -> fmt::Result {
        let query = self.query;
        let by = self.by;
        let board = self.query.board();
        let width = (board.columns() as f64).max(4.0) + 0.8;
        let height = board.rows() as f64 + 1.7;
        let pixels =
            (900.0 / width.max(height)).clamp(24.0, 80.0).min(MOST_PIXELS / width.max(height));
        let size = [width, height].map(|side| format!("{:.0}", side * pixels));
        write_header(svg, size, format_args!("-0.9 -0.9 {width:.1} {height:.1}"), "")?;
        writeln!(svg, "<title>The {query}, by {by}</title>")?;
        writeln!(
            svg,
            r##"<rect x="-0.9" y="-0.9" width="{width:.1}" height="{height:.1}" fill="#fff"/>"##
        )?;
        let squares = define_board(svg, board)?;
        writeln!(svg, "{squares}")?;
        let shares = || self.entries.iter().map(|entry| entry.2).filter(|&share| share > 0.0);
        let least = shares().next().unwrap_or(0.0);
        let most = shares().next_back().unwrap_or(0.0);
        for (squares, count, share) in &self.entries {
            let heat = if most > least { (share - least) / (most - least) } else { 0.5 };
            let names =
                Vec::from_iter(squares.iter().map(|&square| board.algebraic(square))).join("-");
            let title = format!("<title>{names}: {count}</title>");
            let colour = colour(heat);
            let (y, x) = board.position(squares[0]);
            let (row, column) = board.position(squares[squares.len() - 1]);
            let line = format!(
                r#"<line x1="{x}" y1="{y}" x2="{column}" y2="{row}" stroke-linecap="round""#
            );
            match (by, *count == 0) {
                (By::Move, true) => writeln!(
                    svg,
                    r#"{line} stroke="{FRAME}" stroke-width="0.015" stroke-dasharray="0.04 0.08">{title}</line>"#
                )?,
                (By::Move, false) => writeln!(
                    svg,
                    r#"{line} stroke="{colour}" stroke-width="{:.3}">{title}</line>"#,
                    0.035 + 0.075 * heat
                )?,
                (_, true) => write_text(svg, (x as f64, y as f64), "middle", FRAME, "0")?,
                (_, false) => {
                    writeln!(
                        svg,
                        r#"<rect x="{:.2}" y="{:.2}" width="0.94" height="0.94" fill="{colour}">{title}</rect>"#,
                        x as f64 - 0.47,
                        y as f64 - 0.47
                    )?;
                    write_text(
                        svg,
                        (x as f64, y as f64),
                        "middle",
                        if heat > 0.5 { "#fff" } else { INK },
                        &percent(*share),
                    )?;
                }
            }
        }
        write_legend(svg, board.rows() as f64 - 0.2, [least, most])?;
        writeln!(svg, "</svg>")
    }
}

impl fmt::Display for HeatMap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut svg = String::new();
        self.write(&mut svg).and_then(|()| f.write_str(&svg))
    }
}

fn colour(heat: f64) -> String {
    let place = heat.clamp(0.0, 0.9999) * (RAMP.len() - 1) as f64;
    let low = RAMP[place as usize];
    let high = RAMP[place as usize + 1];
    let channels = low
        .iter()
        .zip(high)
        .map(|(low, high)| format!("{:02x}", (low + (high - low) * place.fract()) as u8));
    format!("#{}", channels.collect::<String>())
}

fn percent(share: f64) -> String {
    format!("{:.*}%", if share < 0.01 { 2 } else { 1 }, 100.0 * share)
}

/// Viewers round tiny fonts, so the text is set large and scaled down.
fn write_text(
    svg: &mut String,
    (x, y): (f64, f64),
    anchor: &str,
    fill: &str,
    text: &str,
) -> fmt::Result {
    let x = 100.0 * x;
    let y = 100.0 * y + 8.0;
    writeln!(
        svg,
        r#"<text transform="scale(0.01)" x="{x:.0}" y="{y:.0}" font-size="22" {FONT} text-anchor="{anchor}" fill="{fill}">{text}</text>"#
    )
}

fn write_legend(svg: &mut String, top: f64, [least, most]: [f64; 2]) -> fmt::Result {
    const PATCHES: u8 = 40;
    for patch in (0..PATCHES).map(f64::from) {
        let x = patch / 10.0 - 0.5;
        let colour = colour(patch / f64::from(PATCHES - 1));
        writeln!(
            svg,
            r#"<rect x="{x:.1}" y="{top:.1}" width="0.11" height="0.25" fill="{colour}"/>"#
        )?;
    }
    write_text(svg, (-0.5, top + 0.5), "start", INK, &percent(least))?;
    write_text(svg, (1.5, top + 0.5), "middle", INK, "share of the tours")?;
    write_text(svg, (3.5, top + 0.5), "end", INK, &percent(most))
}
