//! What a query gives away before any tour is drawn: clues, waypoints, walls and required moves.

use std::fmt::{self, Write};

use super::board::write_label;
use super::tour::line;
use crate::model::query::Query;

/// A wall stands between two squares that share a side. Any other forbidden move is dotted and crossed out.
pub(super) fn write_walls(svg: &mut String, query: &Query, ink: &str) -> fmt::Result {
    let style = format!(r#"class="wall" fill="none" stroke="{ink}" stroke-linecap="round""#);
    for &(a, b) in &query.forbidden {
        let ((y1, x1), (y2, x2)) = (query.board.position(a), query.board.position(b));
        let x = (x1 + x2) as f64 / 2.0;
        let y = (y1 + y2) as f64 / 2.0;
        match (y1.abs_diff(y2), x1.abs_diff(x2)) {
            (0, 1) => writeln!(svg, r#"<path d="M{x} {y}m0-.5v1" stroke-width="0.14" {style}/>"#)?,
            (1, 0) => writeln!(svg, r#"<path d="M{x} {y}m-.5 0h1" stroke-width="0.14" {style}/>"#)?,
            _ => {
                let path = line(query, a, b);
                writeln!(
                    svg,
                    r#"<path d="{path}" stroke-width="0.04" stroke-dasharray="0.01 0.1" {style}/>"#
                )?;
                if query.piece.joins((y1, x1), (y2, x2)) {
                    writeln!(
                        svg,
                        r#"<path d="M{x} {y}m-.13 0h.26m-.13-.13v.26" stroke-width="0.06" transform="rotate({:.0} {x} {y})" {style}/>"#,
                        45.0 + (y2 as f64 - y1 as f64).atan2(x2 as f64 - x1 as f64).to_degrees()
                    )?;
                }
            }
        }
    }
    Ok(())
}

/// The required moves, and those of the opening if it `has_opening`.
pub(super) fn write_given_moves(
    svg: &mut String,
    query: &Query,
    has_opening: bool,
    ink: &str,
) -> fmt::Result {
    let opening =
        query.board.clues().zip(1..).take_while(|&((step, _), due)| has_opening && step == due);
    let opening = Vec::from_iter(opening.map(|((_, square), _)| square));
    for (a, b) in
        opening.array_windows().map(|&[a, b]| (a, b)).chain(query.required.iter().copied())
    {
        writeln!(
            svg,
            r#"<path d="{}" fill="none" stroke="{ink}" stroke-width="0.055" stroke-linecap="round"/>"#,
            line(query, a, b)
        )?;
    }
    Ok(())
}

/// A clue is its step on a disc of `paper`. A waypoint is its turn on a disc of `ink`, which is small and
/// in a corner where it might hide a step.
pub(super) fn write_clues(svg: &mut String, query: &Query, paper: &str, ink: &str) -> fmt::Result {
    let is_zip = query.has_numbered_waypoints();
    let steps = query.board.square_count();
    for (step, square) in query.pins().filter(|&(step, _)| !is_zip || (1 < step && step < steps)) {
        write_disc(svg, centre(query, square), 0.38, [paper, ink], step)?;
    }
    write_waypoints(svg, query, !is_zip, ink)
}

pub(super) fn write_waypoints(
    svg: &mut String,
    query: &Query,
    is_small: bool,
    ink: &str,
) -> fmt::Result {
    let (shift, radius) = if is_small { (0.3, 0.18) } else { (0.0, 0.35) };
    for (turn, &square) in (1..).zip(&query.via) {
        let (x, y) = centre(query, square);
        write_disc(svg, (x + shift, y - shift), radius, [ink, "#fff"], turn)?;
    }
    Ok(())
}

pub(super) fn centre(query: &Query, square: u32) -> (f64, f64) {
    let (row, column) = query.board.position(square);
    (column as f64, row as f64)
}

fn write_disc(
    svg: &mut String,
    (x, y): (f64, f64),
    radius: f64,
    [fill, ink]: [&str; 2],
    number: usize,
) -> fmt::Result {
    writeln!(svg, r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius}" fill="{fill}"/>"#)?;
    let digits = number.to_string().len().max(2) as f64;
    write_label(svg, (x, y), radius * (3.2 / digits).min(1.3), ink, number)
}
