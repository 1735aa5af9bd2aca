//! Puzzles to print, in black and white. The sheet's unit is the millimetre.

use std::fmt::{self, Write};

use super::board::{margin_for_coordinates, write_coordinates, write_label};
use super::givens::{centre, write_clues, write_given_moves, write_walls};
use super::header::write_header;
use super::{FONT, tour};
use crate::jobs::puzzle::Puzzle;
use crate::model::board::Wrap;
use crate::model::query::{Closure, Query};

/// It fits within the margins of both A4 and Letter.
const PAGE: (f64, f64) = (185.0, 250.0);
/// A smaller square has no room to write in, and an answer needs less.
const SQUARE_SIZES: (f64, f64) = (5.0, 16.0);
const ANSWER_SHARE: f64 = 0.55;
const SMALLEST_ANSWER: f64 = 4.0;
const GAP: f64 = 6.0;
const LINE: f64 = 5.5;
const COORDINATE_SIZE: f64 = 0.32;
const BLACK: &str = "#000";

/// Puzzles of one query with their rules, on a page that suits A4 and Letter. It displays as SVG.
///
/// ```
/// use ktour::{PuzzleSheet, Puzzles, Query, Run};
/// let puzzles = Puzzles::new(&Query::new("5x5".parse()?), 4, 1).to_vec(&Run::new())?;
/// let sheet = PuzzleSheet::new(&puzzles).solutions();
/// assert!(sheet.fits_one_page() && sheet.to_string().starts_with("<svg"));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PuzzleSheet<'a> {
    puzzles: &'a [Puzzle],
    has_solutions: bool,
    has_coordinates: bool,
}

/// Boards of one size, in rows.
struct Gallery {
    square: f64,
    /// The room for the coordinates.
    margin: f64,
    tile: (f64, f64),
    across: usize,
    height: f64,
}

impl<'a> PuzzleSheet<'a> {
    /// The puzzles, as large as the page allows.
    pub fn new(puzzles: &'a [Puzzle]) -> Self {
        Self { puzzles, has_solutions: false, has_coordinates: false }
    }

    /// Adds the answers below, under a line to fold the sheet on.
    pub fn solutions(self) -> Self {
        Self { has_solutions: true, ..self }
    }

    /// Labels the files and ranks, by which an explanation names the squares.
    pub fn coordinates(self) -> Self {
        Self { has_coordinates: true, ..self }
    }

    /// If not, the sheet is longer than a page, with squares of 5 mm.
    pub fn fits_one_page(&self) -> bool {
        self.puzzles.first().is_none_or(|first| self.layout(first.query()).1 <= PAGE.1)
    }

    fn block(&self, query: &Query, square: f64) -> Gallery {
        let board = query.board();
        let margin =
            if self.has_coordinates { margin_for_coordinates(board, COORDINATE_SIZE) } else { 0.0 };
        let square = square.min((PAGE.0 - GAP) / (board.columns() as f64 + margin));
        let side = |squares: usize| (squares as f64 + margin) * square;
        let tile = (side(board.columns()) + GAP, side(board.rows()) + LINE + GAP / 2.0);
        let most_across = ((PAGE.0 / tile.0) as usize).max(1);
        let rows = self.puzzles.len().div_ceil(most_across);
        Gallery {
            square,
            margin,
            tile,
            across: self.puzzles.len().div_ceil(rows),
            height: rows as f64 * tile.1,
        }
    }

    /// The blocks of the puzzles and of any answers, and the height of the whole sheet.
    fn layout(&self, query: &Query) -> (Vec<Gallery>, f64) {
        let mut square = SQUARE_SIZES.1;
        loop {
            let answers = self.has_solutions.then(|| (square * ANSWER_SHARE).max(SMALLEST_ANSWER));
            let blocks = Vec::from_iter(
                [square].into_iter().chain(answers).map(|size| self.block(query, size)),
            );
            let text = (rules(query).len() + 1) as f64 * LINE;
            let height = text + blocks.iter().map(|block| block.height + GAP / 2.0).sum::<f64>();
            if height <= PAGE.1 || square <= SQUARE_SIZES.0 {
                return (blocks, height);
            }
            square -= 0.25;
        }
    }

    fn write(&self, svg: &mut String, query: &Query) -> fmt::Result {
        let ((blocks, height), width) = (self.layout(query), PAGE.0);
        let size = [format!("{width}mm"), format!("{height:.1}mm")];
        write_header(svg, size, format_args!("0 0 {width} {height:.1}"), "")?;
        writeln!(svg, "<title>{} puzzles of {}</title>", query.piece(), query.board())?;
        writeln!(svg, r##"<rect width="{width}" height="{height:.1}" fill="#fff"/>"##)?;
        let mut top = 0.0;
        for rule in rules(query) {
            write_label(svg, (width / 2.0, top + LINE / 2.0), 3.6, BLACK, rule)?;
            top += LINE;
        }
        for (block, is_solved) in blocks.iter().zip([false, true]) {
            if is_solved {
                writeln!(
                    svg,
                    r#"<path d="M0 {top:.1}h{width}" stroke="{BLACK}" stroke-width="0.2" stroke-dasharray="2 2"/>"#
                )?;
            }
            top += GAP / 2.0;
            self.write_block(svg, block, top, is_solved)?;
            top += block.height;
        }
        let (seed, method) = self.puzzles[0].origin();
        write_label(
            svg,
            (width / 2.0, top + LINE / 2.0),
            2.6,
            BLACK,
            format_args!("ktour, seed {seed}, method {method}"),
        )?;
        writeln!(svg, "</svg>")
    }

    fn write_block(
        &self,
        svg: &mut String,
        block: &Gallery,
        top: f64,
        is_solved: bool,
    ) -> fmt::Result {
        let Gallery { square, margin, tile, across, .. } = *block;
        let indent = (PAGE.0 - across as f64 * tile.0 + GAP) / 2.0 + margin * square;
        for (index, puzzle) in self.puzzles.iter().enumerate() {
            let x = indent + (index % across) as f64 * tile.0;
            let y = top + (index / across) as f64 * tile.1 + LINE;
            let caption = match is_solved {
                true => format!("Answer {}", index + 1),
                false => format!("{}. {}", index + 1, puzzle.grade()),
            };
            writeln!(
                svg,
                r#"<text x="{x:.1}" y="{:.1}" {FONT} font-size="3.2">{caption}</text>"#,
                y - 1.5
            )?;
            writeln!(
                svg,
                r#"<g transform="translate({x:.1} {y:.1}) scale({square:.3}) translate(.5 .5)">"#
            )?;
            if self.has_coordinates {
                write_coordinates(svg, puzzle.query().board(), COORDINATE_SIZE, BLACK)?;
            }
            write_puzzle(svg, puzzle, is_solved)?;
            writeln!(svg, "</g>")?;
        }
        Ok(())
    }
}

fn write_puzzle(svg: &mut String, puzzle: &Puzzle, is_solved: bool) -> fmt::Result {
    let query = puzzle.query();
    let board = puzzle.query().board();
    let rows = board.rows();
    let columns = board.columns();
    let holes = String::from_iter(board.holes().map(|hole| {
        let (y, x) = board.position(hole);
        format!("M{x} {y}h1v1h-1z")
    }));
    let lines = (1..rows)
        .map(|row| format!("M0 {row}h{columns}"))
        .chain((1..columns).map(|column| format!("M{column} 0v{rows}")));
    writeln!(
        svg,
        r#"<g transform="translate(-.5 -.5)" stroke="{BLACK}" stroke-width="0.02"><path d="{holes}{}"/>"#,
        String::from_iter(lines)
    )?;
    writeln!(
        svg,
        r#"<rect width="{columns}" height="{rows}" fill="none" stroke-width="0.06"/></g>"#
    )?;
    write_walls(svg, query, BLACK)?;
    write_given_moves(svg, query, false, BLACK)?;
    if is_solved && query.has_numbered_waypoints() {
        let moves = puzzle.solution().array_windows().map(|&[a, b]| tour::line(query, a, b));
        writeln!(
            svg,
            r#"<path d="{}" fill="none" stroke="{BLACK}" stroke-width="0.1" stroke-linecap="round"/>"#,
            String::from_iter(moves)
        )?;
    } else if is_solved {
        for (step, &square) in (1..)
            .zip(puzzle.solution())
            .filter(|&(step, _)| board.clues().all(|clue| clue.0 != step))
        {
            write_label(
                svg,
                centre(query, square),
                if step < 100 { 0.45 } else { 0.38 },
                BLACK,
                step,
            )?;
        }
    }
    writeln!(svg, r#"<g font-weight="bold">"#)?;
    write_clues(svg, query, if query.has_move_rules() { "#fff" } else { "none" }, BLACK)?;
    writeln!(svg, "</g>")
}

/// A sentence for each thing that whoever solves the puzzles must know.
fn rules(query: &Query) -> Vec<String> {
    let steps = query.board().square_count();
    let way = match &*query.piece().to_string() {
        "king" => "one square in any direction, diagonals included".to_owned(),
        "wazir" => "one square up, down, left or right".to_owned(),
        leaps if leaps.contains(',') => {
            format!("a leap of {}", leaps.replace(',', " by ").replace('+', " or "))
        }
        name => format!("a {name}'s move"),
    };
    let task = match query.has_numbered_waypoints() {
        true => "Draw one path through every square, from 1 to the highest number, that meets the numbers in order.".to_owned(),
        false => format!("Number the squares from 1 to {steps}, so that they make one path."),
    };
    let wraps = |edges| [Some(edges), Some(Wrap::Both)].contains(&query.board().wrap);
    let further = [
        (query.closure() == Closure::Closed, "The last square is such a move from the first."),
        (query.closure() == Closure::Open, "The last square is not such a move from the first."),
        (wraps(Wrap::Columns), "The left edge is joined to the right one."),
        (wraps(Wrap::Rows), "The top edge is joined to the bottom one."),
        (!query.forbidden.is_empty(), "The path crosses no wall, and makes no dotted move."),
        (!query.required.is_empty(), "It makes each move that is drawn."),
        (
            !query.via.is_empty() && !query.has_numbered_waypoints(),
            "It meets the small black discs in their order.",
        ),
    ];
    let further = further.into_iter().filter(|rule| rule.0).map(|rule| rule.1.to_owned());
    [task, format!("Each move is {way}.")].into_iter().chain(further).collect()
}

impl fmt::Display for PuzzleSheet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first) = self.puzzles.first() else {
            return write_header(f, [1, 1], "0 0 1 1", "").and_then(|()| writeln!(f, "</svg>"));
        };
        let mut svg = String::new();
        self.write(&mut svg, first.query())?;
        f.write_str(&svg)
    }
}
