//! One tour on its board: its moves, its numbers and its faults. Each part can be drawn for some steps only.

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::ops::Range;

use super::{CLUE, END, FAULT, INK, PIECE, START};
use crate::model::board::Board;
use crate::model::query::{Closure, Query};

/// The moves that lead to these steps.
pub(super) fn write_path(
    svg: &mut String,
    query: &Query,
    tour: &[u32],
    steps: Range<usize>,
    stroke: f64,
) -> fmt::Result {
    let style = format!(
        r#"fill="none" stroke-width="{stroke}" stroke-linejoin="round" stroke-linecap="round""#
    );
    let board = query.board();
    let is_straight = |from, to| {
        query.is_move(from, to) && query.piece.joins(board.position(from), board.position(to))
    };
    if steps.end == tour.len() && query.is_closed(tour) {
        let closing = line(query, tour[tour.len() - 1], tour[0]);
        writeln!(
            svg,
            r#"<path d="{closing}" stroke="{END}" stroke-dasharray="0.12 0.18" {style}/>"#
        )?;
    }
    let tour = &tour[steps.start.saturating_sub(1)..steps.end];
    if !board.is_flat() {
        for &[from, to] in tour.array_windows() {
            if query.is_move(from, to) && !is_straight(from, to) {
                writeln!(
                    svg,
                    r#"<path class="wrap" d="{}" stroke="{INK}" {style}/>"#,
                    line(query, from, to)
                )?;
            }
        }
    }
    let runs = tour.chunk_by(|&a, &b| is_straight(a, b)).filter(|run| is_cell(board, run[0]));
    for (run, first) in
        runs.flat_map(|run| (0..run.len()).step_by(PIECE).map(move |first| (run, first)))
    {
        write!(svg, r#"<polyline stroke="{INK}" {style} points=""#)?;
        for &square in run[first..].iter().take(PIECE + 1) {
            let (y, x) = board.position(square);
            write!(svg, "{x},{y} ")?;
        }
        writeln!(svg, r#""/>"#)?;
    }
    Ok(())
}

/// The path data of a move. One that wraps leaves the board at one edge, and enters at the other.
pub(super) fn line(query: &Query, from: u32, to: u32) -> String {
    let board = query.board();
    let ((y1, x1), (y2, x2)) = (board.position(from), board.position(to));
    let wrapping = || {
        board
            .offsets(query.piece())
            .into_iter()
            .find(|&offset| board.moved(from, offset) == Some(to))
    };
    let Some([_, down, across]) = (!query.piece.joins((y1, x1), (y2, x2))).then(wrapping).flatten()
    else {
        return format!("M{x1} {y1}L{x2} {y2}");
    };
    // The part of the leap that is made before it is a little way past the frame.
    let stub = |row: usize, column: usize, down: f64, across: f64| {
        let share = |place: usize, length: usize, leap: f64| {
            (if leap > 0.0 { length as f64 - 1.0 - place as f64 } else { place as f64 } + 0.75)
                / leap.abs()
        };
        let share =
            share(row, board.rows(), down).min(share(column, board.columns(), across)).min(1.0);
        format!("M{column} {row}l{:.2} {:.2}", share * across, share * down)
    };
    stub(y1, x1, down as f64, across as f64) + &stub(y2, x2, -down as f64, -across as f64)
}

/// The first and the last of the steps that are on the board.
fn ends_of(board: &Board, tour: &[u32]) -> [Option<usize>; 2] {
    let is_placed = |&square: &u32| is_cell(board, square);
    [tour.iter().position(is_placed), tour.iter().rposition(is_placed)]
}

/// A disc on the first square, and a square on the last, so that they differ in print too.
pub(super) fn write_ends(
    svg: &mut String,
    board: &Board,
    tour: &[u32],
    steps: Range<usize>,
) -> fmt::Result {
    let [first, last] = ends_of(board, tour).map(|end| end.filter(|end| steps.contains(end)));
    if let Some((row, column)) = last.map(|last| board.position(tour[last])) {
        let left = column as f64 - 0.29;
        let top = row as f64 - 0.29;
        writeln!(
            svg,
            r#"<rect x="{left:.2}" y="{top:.2}" width="0.58" height="0.58" rx="0.07" fill="{END}"/>"#
        )?;
    }
    if let Some((y, x)) = first.map(|first| board.position(tour[first])) {
        writeln!(svg, r#"<circle cx="{x}" cy="{y}" r="0.32" fill="{START}"/>"#)?;
    }
    Ok(())
}

pub(super) fn write_numbers(
    svg: &mut String,
    board: &Board,
    tour: &[u32],
    steps: Range<usize>,
) -> fmt::Result {
    let clues = BTreeSet::from_iter(board.clues().map(|(step, _)| step - 1));
    let placed = || {
        steps.clone().map(|step| (step, tour[step])).filter(|&(_, square)| is_cell(board, square))
    };
    let ends = ends_of(board, tour);
    for (step, square) in placed() {
        let (y, x) = board.position(square);
        let fill = if clues.contains(&step) { CLUE } else { "#fff" };
        writeln!(
            svg,
            r#"<circle cx="{x}" cy="{y}" r="0.27" fill="{fill}" stroke="{INK}" stroke-width="0.02"/>"#
        )?;
    }
    write_ends(svg, board, tour, steps.clone())?;
    // Viewers round tiny fonts, so the text is set large and scaled down.
    let size = match board.square_count().to_string().len() {
        digits @ 4.. => 80 / digits,
        _ if tour.len() < 100 => 29,
        _ => 23,
    };
    writeln!(
        svg,
        r#"<g transform="scale(0.01)" font-family="Helvetica, Arial, sans-serif" font-size="{size}" text-anchor="middle">"#
    )?;
    for (step, square) in placed() {
        let (y, x) = board.position(square);
        let fill = if ends.contains(&Some(step)) { "#fff" } else { INK };
        writeln!(
            svg,
            r#"<text x="{}" y="{}" fill="{fill}">{}</text>"#,
            100 * x,
            100 * y + size * 36 / 100,
            step + 1
        )?;
    }
    writeln!(svg, "</g>")
}

fn is_cell(board: &Board, index: u32) -> bool {
    (index as usize) < board.rows() * board.columns()
}

/// A dashed line for a jump that is no move, a ring round a wrong step, and a cross on a missed square.
pub(super) fn write_faults(svg: &mut String, query: &Query, tour: &[u32]) -> fmt::Result {
    let board = query.board();
    let style = format!(
        r#"class="fault" fill="none" stroke="{FAULT}" stroke-width="0.08" stroke-linecap="round""#
    );
    let mut visits = vec![0_u8; board.rows() * board.columns()];
    for &square in tour.iter().filter(|&&square| is_cell(board, square)) {
        visits[square as usize] = visits[square as usize].saturating_add(1);
    }
    let closing = (query.closure() == Closure::Closed && tour.len() >= board.square_count())
        .then(|| [tour[tour.len() - 1], tour[0]]);
    for [from, to] in tour.array_windows().copied().chain(closing) {
        if is_cell(board, from) && is_cell(board, to) && !query.is_move(from, to) {
            let ((y1, x1), (y2, x2)) = (board.position(from), board.position(to));
            writeln!(
                svg,
                r#"<path d="M{x1} {y1}L{x2} {y2}" stroke-dasharray="0.2 0.16" {style}/>"#
            )?;
        }
    }
    // A step that is not on its clue is marked as if it were there twice.
    for (step, wanted) in query.pins() {
        if let Some(&square) =
            tour.get(step - 1).filter(|&&square| square != wanted && is_cell(board, square))
        {
            visits[square as usize] = 2;
        }
    }
    for (index, visits) in (0..).zip(visits) {
        let (y, x) = board.position(index);
        if visits > u8::from(board.is_square(index)) {
            writeln!(svg, r#"<circle cx="{x}" cy="{y}" r="0.41" {style}/>"#)?;
        } else if visits == 0 && board.is_square(index) {
            writeln!(svg, r#"<path d="M{x} {y}m-.2-.2l.4.4m0-.4l-.4.4" {style}/>"#)?;
        }
    }
    Ok(())
}
