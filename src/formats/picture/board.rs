//! A board's squares, and the labels along its edges.

use std::fmt::{self, Write};

use xxhash_rust::xxh3::xxh3_64;

use super::{DARK, FAULT, FONT, FRAME, INK, LIGHT, PIECE};
use crate::model::board::{Board, file_letters};

/// Defines the chequered squares, with a frame round them and round the holes. Returns the element that shows them.
pub(super) fn define_board(svg: &mut String, board: &Board) -> Result<String, fmt::Error> {
    let is_square = |row: usize, column: usize| {
        row < board.rows()
            && column < board.columns()
            && board.is_square((row * board.columns() + column) as u32)
    };
    let rows = board.rows();
    let columns = board.columns();
    let mut holes = Vec::new();
    let mut frame = Vec::new();
    for row in 0..=rows {
        let mut run = 0;
        for column in 0..=columns {
            let is_here = is_square(row, column);
            if is_here != is_square(row.wrapping_sub(1), column) {
                frame.push(("h1", column, row));
            }
            if is_here != is_square(row, column.wrapping_sub(1)) {
                frame.push(("v1", column, row));
            }
            let is_hole = !is_here && row < rows && column < columns;
            if !is_hole && run > 0 {
                holes.push(format!("M{column} {row}v1h-{run}v-1z"));
            }
            run = if is_hole { run + 1 } else { 0 };
        }
    }
    // Stripes along every other row and column are filled where they do not cross. That makes a
    // chequer without a pattern, which some viewers blur. As on a chessboard, a1 is dark.
    let along_rows =
        ((rows + 1) % 2..rows).step_by(2).map(|row| format!("M0 {row}h{columns}v1H0z"));
    let along_columns = (1..columns).step_by(2).map(|column| format!("M{column} 0v{rows}h1V0z"));
    let stripes: String = along_rows.chain(along_columns).collect();
    // The pictures in one page share their ids, so only boards that look alike may have the same.
    let id = format!(
        "board-{:016x}",
        xxh3_64(format!("{rows} {columns} {}", holes.concat()).as_bytes())
    );
    writeln!(
        svg,
        r#"<defs><g id="{id}"><rect width="{columns}" height="{rows}" fill="{LIGHT}"/>"#
    )?;
    writeln!(svg, r#"<path d="{stripes}" fill="{DARK}" fill-rule="evenodd"/>"#)?;
    for piece in holes.chunks(PIECE) {
        writeln!(svg, r##"<path d="{}" fill="#fff"/>"##, piece.concat())?;
    }
    for piece in frame.chunks(PIECE) {
        let sides: String = piece.iter().map(|(side, x, y)| format!("M{x} {y}{side}")).collect();
        writeln!(
            svg,
            r#"<path d="{sides}" fill="none" stroke="{FRAME}" stroke-width="0.04" stroke-linecap="square"/>"#
        )?;
    }
    writeln!(svg, "</g></defs>")?;
    Ok(format!(r##"<use xlink:href="#{id}" x="-0.5" y="-0.5"/>"##))
}

/// Text in the middle of a point. Viewers round tiny fonts, so it is set large and scaled down.
pub(super) fn write_label(
    svg: &mut String,
    (x, y): (f64, f64),
    size: f64,
    fill: &str,
    text: impl fmt::Display,
) -> fmt::Result {
    let x = 100.0 * x;
    let y = 100.0 * (y + 0.36 * size);
    let size = 100.0 * size;
    writeln!(
        svg,
        r#"<text transform="scale(0.01)" x="{x:.0}" y="{y:.0}" {FONT} font-size="{size:.0}" text-anchor="middle" fill="{fill}">{text}</text>"#
    )
}

/// The width of the longest rank in letters of this size, with some room beside it.
pub(super) fn margin_for_coordinates(board: &Board, size: f64) -> f64 {
    size * (0.6 * board.rows().to_string().len().max(2) as f64 + 0.4)
}

/// Files below the board and ranks to its left. Where the labels would touch, some are left out.
pub(super) fn write_coordinates(
    svg: &mut String,
    board: &Board,
    size: f64,
    fill: &str,
) -> fmt::Result {
    let rows = board.rows();
    let columns = board.columns();
    let margin = margin_for_coordinates(board, size);
    let file_width = size * (0.7 * file_letters(columns).len() as f64 + 0.3);
    for column in (0..columns).step_by(file_width.ceil() as usize) {
        let place = (column as f64, rows as f64 - 0.5 + 0.75 * size);
        write_label(svg, place, size, fill, file_letters(column + 1))?;
    }
    for rank in (1..=rows).step_by((1.2 * size).ceil() as usize) {
        write_label(svg, (-0.5 - margin / 2.0, (rows - rank) as f64), size, fill, rank)?;
    }
    Ok(())
}

/// The most digits that the sum of a line can have.
fn digits_of_sums(board: &Board) -> f64 {
    (board.rows().max(board.columns()) * board.square_count()).to_string().len().max(4) as f64
}

/// The sum of a column must fit within its width.
fn size_of_sums(board: &Board) -> f64 {
    1.4 / digits_of_sums(board)
}

pub(super) fn margin_for_sums(board: &Board) -> f64 {
    0.6 * size_of_sums(board) * digits_of_sums(board)
}

/// The sum of each row to its right, and of each column above it. A sum that is not magic is marked as a
/// fault. Without a tour, they are the magic sums.
pub(super) fn write_sums(svg: &mut String, board: &Board, tour: Option<&[u32]>) -> fmt::Result {
    let size = size_of_sums(board);
    let right = board.columns() as f64 - 0.5 + margin_for_sums(board) / 2.0;
    for line in board.line_sums(tour.unwrap_or_default()) {
        let index = line.index as f64;
        let place = if line.is_row { (right, index) } else { (index, -0.5 - 0.75 * size) };
        let fill = if tour.is_none() || line.is_magic() { INK } else { FAULT };
        write_label(svg, place, size, fill, tour.map_or(line.wanted(), |_| line.sum as f64))?;
    }
    Ok(())
}
