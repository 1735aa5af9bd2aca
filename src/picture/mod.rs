//! Draws tours as SVG. One unit is one square. No text of the user's goes into a picture.

mod bar_chart;
mod heat_map;

use std::fmt::{self, Write};

pub use self::bar_chart::BarChart;
pub use self::heat_map::HeatMap;

use crate::board::Board;
use crate::error::{Result, invalid};
use crate::query::{Closure, Query};

const MOST_STEPS: usize = 4_000_000;

const LIGHT: &str = "#faf7f0";
const DARK: &str = "#e6dfcf";
const FRAME: &str = "#8d8676";
const INK: &str = "#1f3a5f";
const START: &str = "#00795c";
const END: &str = "#c8481b";
const FAULT: &str = "#e0115f";
const CLUE: &str = "#ffe08a";
const FONT: &str = r#"font-family="Helvetica, Arial, sans-serif""#;

/// A sheet is about this many pixels wide, unless that makes squares too large or too small.
const SHEET_PIXELS: f64 = 1100.0;
const SQUARE_PIXELS: (f64, f64) = (4.0, 56.0);
/// Cairo makes no image with a side over 32,767 pixels, and browsers stop sooner.
const MOST_PIXELS: f64 = 16_000.0;
/// libxml2 refuses long attributes, and long runs of them, so paths come in pieces of so many parts.
const PIECE: usize = 1000;
/// Step numbers need squares of this many pixels.
const NUMBERED_FROM: f64 = 26.0;

/// One tour, or a sheet of several in reading order. It displays as SVG.
///
/// ```
/// use ktour::{Picture, Query, Run, Solver};
/// let query = Query::new("8x8".parse()?);
/// let mut picture = Picture::new(&query);
/// picture.add(&Solver::new(&query).solve(&Run::new())?)?;
/// assert!(picture.to_string().starts_with("<svg"));
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct Picture<'a> {
    query: &'a Query,
    tours: Vec<Vec<u32>>,
}

impl<'a> Picture<'a> {
    /// A picture without tours.
    pub fn new(query: &'a Query) -> Self {
        Self { query, tours: Vec::new() }
    }

    /// Adds a tour. Any move that the piece cannot make, and any square that is missed, met twice or
    /// against a clue, is marked. A picture holds 4,000,000 steps, or two tours of any size.
    /// Boxes and graphs cannot be drawn.
    pub fn add(&mut self, tour: &[u32]) -> Result<()> {
        check_is_drawable(self.query.board())?;
        let most = (MOST_STEPS / self.query.board().square_count()).max(2);
        if self.tours.len() >= most {
            invalid!("a picture holds {MOST_STEPS} steps at most: give `limit={most}` or less");
        }
        self.tours.push(tour.to_vec());
        Ok(())
    }
}

impl fmt::Display for Picture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut svg = String::new();
        write_sheet(&mut svg, self.query, &self.tours)?;
        f.write_str(&svg)
    }
}

fn check_is_drawable(board: &Board) -> Result<()> {
    if !board.is_drawable() {
        invalid!("only flat and wrapped boards can be drawn, and not boxes or graphs");
    }
    Ok(())
}

fn write_sheet(svg: &mut String, query: &Query, tours: &[Vec<u32>]) -> fmt::Result {
    let board = query.board();
    let gap = 0.8;
    let (tile_width, tile_height) = (board.columns() as f64 + gap, board.rows() as f64 + gap);
    let across = tiles_across(tours.len().max(1), tile_height / tile_width);
    let width = across as f64 * tile_width;
    let height = tours.len().max(1).div_ceil(across) as f64 * tile_height;
    let pixels =
        (SHEET_PIXELS / width.max(height.min(4.0 * width))).clamp(SQUARE_PIXELS.0, SQUARE_PIXELS.1);
    let pixels = pixels.min(MOST_PIXELS / width.max(height));
    let has_numbers = pixels >= NUMBERED_FROM && board.square_count() < 1000;

    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{:.0}" height="{:.0}" viewBox="0 0 {width:.1} {height:.1}">"#,
        (width * pixels).max(1.0),
        (height * pixels).max(1.0)
    )?;
    if board.is_drawable() {
        writeln!(svg, "<title>{} of the {query}</title>", tours.len())?;
    }
    writeln!(svg, r##"<rect width="{width:.1}" height="{height:.1}" fill="#fff"/>"##)?;
    write_board(svg, board)?;
    for (index, tour) in tours.iter().enumerate() {
        // The origin is the centre of the top left square, so that squares have whole coordinates.
        let x = (index % across) as f64 * tile_width;
        let y = (index / across) as f64 * tile_height;
        writeln!(
            svg,
            r#"<g transform="translate({:.1} {:.1})">"#,
            x + gap / 2.0 + 0.5,
            y + gap / 2.0 + 0.5
        )?;
        writeln!(svg, r##"<use xlink:href="#board" x="-0.5" y="-0.5"/>"##)?;
        write_path(svg, query, tour, if has_numbers { 0.055 } else { 0.11 })?;
        if has_numbers {
            write_numbers(svg, board, tour)?
        } else {
            write_ends(svg, board, tour)?
        }
        write_faults(svg, query, tour)?;
        writeln!(svg, "</g>")?;
    }
    writeln!(svg, "</svg>")
}

/// Makes the sheet a little wider than high, and its last row full if that is within reach.
fn tiles_across(tiles: usize, tile_shape: f64) -> usize {
    let ideal = (1.5 * tiles as f64 * tile_shape).sqrt().clamp(1.0, tiles as f64);
    let near =
        (0.8 * ideal).round().max(1.0) as usize..=((1.25 * ideal).round() as usize).min(tiles);
    let badness = |&across: &usize| {
        (tiles.next_multiple_of(across) - tiles, across.abs_diff(ideal.round() as usize))
    };
    near.min_by_key(badness).unwrap_or(1)
}

/// Defines the chequered squares, with a frame round them and round the holes.
fn write_board(svg: &mut String, board: &Board) -> fmt::Result {
    let is_square = |row: usize, column: usize| {
        row < board.rows()
            && column < board.columns()
            && board.is_square((row * board.columns() + column) as u32)
    };
    let (rows, columns) = (board.rows(), board.columns());
    let (mut holes, mut frame) = (Vec::new(), Vec::new());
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
    writeln!(
        svg,
        r#"<defs><g id="board"><rect width="{columns}" height="{rows}" fill="{LIGHT}"/>"#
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
    writeln!(svg, "</g></defs>")
}

fn write_path(svg: &mut String, query: &Query, tour: &[u32], stroke: f64) -> fmt::Result {
    let style = format!(
        r#"fill="none" stroke-width="{stroke}" stroke-linejoin="round" stroke-linecap="round""#
    );
    let board = query.board();
    let is_straight = |from, to| {
        query.is_move(from, to) && query.piece.joins(board.position(from), board.position(to))
    };
    if query.is_closed(tour) {
        let closing = line(query, tour[tour.len() - 1], tour[0]);
        writeln!(
            svg,
            r#"<path d="{closing}" stroke="{END}" stroke-dasharray="0.12 0.18" {style}/>"#
        )?;
    }
    for &[from, to] in tour.array_windows().filter(|_| !board.is_flat()) {
        if query.is_move(from, to) && !is_straight(from, to) {
            writeln!(
                svg,
                r#"<path class="wrap" d="{}" stroke="{INK}" {style}/>"#,
                line(query, from, to)
            )?;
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
fn line(query: &Query, from: u32, to: u32) -> String {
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

/// A disc on the first square, and a square on the last, so that they differ in print too.
fn write_ends(svg: &mut String, board: &Board, tour: &[u32]) -> fmt::Result {
    let mut placed = tour.iter().filter(|&&square| is_cell(board, square));
    let (Some(&first), last) = (placed.next(), placed.next_back()) else { return Ok(()) };
    let (y, x) = board.position(first);
    let (row, column) = board.position(*last.unwrap_or(&first));
    let left = column as f64 - 0.29;
    let top = row as f64 - 0.29;
    writeln!(
        svg,
        r#"<rect x="{left:.2}" y="{top:.2}" width="0.58" height="0.58" rx="0.07" fill="{END}"/>"#
    )?;
    writeln!(svg, r#"<circle cx="{x}" cy="{y}" r="0.32" fill="{START}"/>"#)
}

fn write_numbers(svg: &mut String, board: &Board, tour: &[u32]) -> fmt::Result {
    let mut fills = vec!["#fff"; tour.len()];
    board.clues().filter(|clue| clue.0 <= tour.len()).for_each(|(step, _)| fills[step - 1] = CLUE);
    let steps = || (1_usize..).zip(tour).filter(|&(_, &square)| is_cell(board, square));
    let ends = [steps().next(), steps().last()].map(|end| end.map(|(step, _)| step));
    for (step, &square) in steps() {
        let (y, x) = board.position(square);
        let fill = fills[step - 1];
        writeln!(
            svg,
            r#"<circle cx="{x}" cy="{y}" r="0.27" fill="{fill}" stroke="{INK}" stroke-width="0.02"/>"#
        )?;
    }
    write_ends(svg, board, tour)?;
    // Viewers round tiny fonts, so the text is set large and scaled down.
    let size = if tour.len() < 100 { 29 } else { 23 };
    writeln!(
        svg,
        r#"<g transform="scale(0.01)" font-family="Helvetica, Arial, sans-serif" font-size="{size}" text-anchor="middle">"#
    )?;
    for (step, &square) in steps() {
        let (y, x) = board.position(square);
        let fill = if ends.contains(&Some(step)) { "#fff" } else { INK };
        writeln!(
            svg,
            r#"<text x="{}" y="{}" fill="{fill}">{step}</text>"#,
            100 * x,
            100 * y + size * 36 / 100
        )?;
    }
    writeln!(svg, "</g>")
}

fn is_cell(board: &Board, index: u32) -> bool {
    (index as usize) < board.rows() * board.columns()
}

/// A dashed line for a jump that is no move, a ring round a wrong step, and a cross on a missed square.
fn write_faults(svg: &mut String, query: &Query, tour: &[u32]) -> fmt::Result {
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
