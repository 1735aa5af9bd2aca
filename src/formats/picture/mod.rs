//! Draws tours as SVG. One unit is one square. No text of the user's goes into a picture.

mod animation;
mod bar_chart;
mod board;
mod givens;
mod header;
mod heat_map;
mod puzzle_sheet;
mod tour;

use std::fmt::{self, Write};

use self::animation::Frames;
pub use self::bar_chart::BarChart;
use self::board::{
    define_board, margin_for_coordinates, margin_for_sums, write_coordinates, write_sums,
};
pub(super) use self::header::write_header;
pub use self::heat_map::HeatMap;
pub use self::puzzle_sheet::PuzzleSheet;

use crate::base::error::{Result, invalid};
use crate::model::board::Board;
use crate::model::query::Query;

const MOST_STEPS: usize = 4_000_000;

pub(super) const LIGHT: &str = "#faf7f0";
pub(super) const DARK: &str = "#e6dfcf";
pub(super) const FRAME: &str = "#8d8676";
pub(super) const INK: &str = "#1f3a5f";
const START: &str = "#00795c";
pub(super) const END: &str = "#c8481b";
const FAULT: &str = "#e0115f";
const CLUE: &str = "#ffe08a";
const WALL: &str = "#222";
pub(super) const FONT: &str = r#"font-family="Helvetica, Arial, sans-serif""#;

/// A sheet is about this many pixels wide, unless that makes squares too large or too small.
const SHEET_PIXELS: f64 = 1100.0;
const SQUARE_PIXELS: (f64, f64) = (4.0, 56.0);
/// Cairo makes no image with a side over 32,767 pixels, and browsers stop sooner.
const MOST_PIXELS: f64 = 16_000.0;
/// libxml2 refuses long attributes, and long runs of them, so paths come in pieces of so many parts.
const PIECE: usize = 1000;
/// Step numbers need squares of this many pixels.
const NUMBERED_FROM: f64 = 26.0;
/// The least height of the files and ranks, in squares and in pixels.
const COORDINATE_SIZE: (f64, f64) = (0.3, 11.0);

/// What a picture shows of a tour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Style {
    /// The number of each step.
    Numbers,
    /// The moves, with marks on the first square and the last.
    Lines,
    /// The moves and the numbers.
    Both,
}

/// One tour, or a sheet of several in reading order. It displays as SVG. For a magic query, it shows the sums.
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
    /// `None` stands for the board alone.
    tiles: Vec<Option<Vec<u32>>>,
    style: Option<Style>,
    has_coordinates: bool,
    is_animated: bool,
}

impl<'a> Picture<'a> {
    /// A picture without tours.
    pub fn new(query: &'a Query) -> Self {
        Self { query, tiles: Vec::new(), style: None, has_coordinates: false, is_animated: false }
    }

    /// Without this, a picture has both lines and numbers where the squares are large enough, and else lines.
    pub fn style(self, style: Style) -> Self {
        Self { style: Some(style), ..self }
    }

    /// Labels the files and ranks.
    pub fn coordinates(self) -> Self {
        Self { has_coordinates: true, ..self }
    }

    /// Plays the tours move by move in a browser, over and over, unless that is set to reduce motion.
    /// Any other viewer shows them whole.
    pub fn animate(self) -> Self {
        Self { is_animated: true, ..self }
    }

    /// Adds the board alone, with its holes, clues, opening, waypoints and walls.
    pub fn add_board(&mut self) -> Result<()> {
        self.add_tile(None)
    }

    /// Adds a tour. Any move that the piece cannot make, and any square that is missed, met twice or
    /// against a clue, is marked. A picture holds 4,000,000 steps, or two tours of any size.
    /// Boxes and graphs cannot be drawn.
    pub fn add(&mut self, tour: &[u32]) -> Result<()> {
        self.add_tile(Some(tour))
    }

    fn add_tile(&mut self, tour: Option<&[u32]>) -> Result<()> {
        check_is_drawable(self.query.board())?;
        let most = (MOST_STEPS / self.query.board().square_count()).max(2);
        if self.tiles.len() >= most {
            invalid!("a picture holds {MOST_STEPS} steps at most: give `limit={most}` or less");
        }
        self.tiles.push(tour.map(<[u32]>::to_vec));
        Ok(())
    }

    /// How the tiles lie if there is this gap between them.
    fn arrangement(&self, gap: f64) -> Tiling {
        let board = self.query.board();
        let tiles = self.tiles.len().max(1);
        let tile = (board.columns() as f64 + gap, board.rows() as f64 + gap);
        let across = tiles_across(tiles, tile.1 / tile.0);
        let width = across as f64 * tile.0;
        let height = tiles.div_ceil(across) as f64 * tile.1;
        let wants_numbers = self.style.map_or(self.query.magic, |style| style != Style::Lines);
        let digits = board.square_count().to_string().len().max(3);
        let least = if wants_numbers {
            (NUMBERED_FROM * digits as f64 / 3.0).min(SQUARE_PIXELS.1)
        } else {
            SQUARE_PIXELS.0
        };
        let pixels =
            (SHEET_PIXELS / width.max(height.min(4.0 * width))).clamp(least, SQUARE_PIXELS.1);
        Tiling {
            gap,
            tile,
            across,
            width,
            height,
            pixels: pixels.min(MOST_PIXELS / width.max(height)),
        }
    }

    fn write(&self, svg: &mut String) -> fmt::Result {
        let query = self.query;
        let board = self.query.board();
        let plain = self.arrangement(0.8);
        let letters = COORDINATE_SIZE.0.max(COORDINATE_SIZE.1 / plain.pixels);
        let margins = [
            self.has_coordinates.then(|| margin_for_coordinates(board, letters)),
            query.magic.then(|| margin_for_sums(board)),
        ];
        let margin = margins.into_iter().flatten().reduce(f64::max);
        let labelled = margin.map(|margin| self.arrangement(0.3 + 2.0 * margin));
        let Tiling { gap, tile, across, width, height, pixels } = labelled.unwrap_or(plain);
        let has_room = pixels >= NUMBERED_FROM && board.square_count() < 1000;
        let style = self.style.unwrap_or(if has_room { Style::Both } else { Style::Lines });
        let longest = self.tiles.iter().flatten().map(Vec::len).max();
        let frames = match longest {
            Some(steps) if self.is_animated => Frames::of(steps),
            _ => Frames::STILL,
        };

        let size = [width, height].map(|side| format!("{:.0}", (side * pixels).max(1.0)));
        write_header(svg, size, format_args!("0 0 {width:.1} {height:.1}"), "")?;
        match self.tiles[..] {
            _ if !board.is_drawable() => {}
            [None] => writeln!(svg, "<title>the board of the {query}</title>")?,
            _ => writeln!(
                svg,
                "<title>{} of the {query}</title>",
                self.tiles.iter().flatten().count()
            )?,
        }
        frames.write_style(svg)?;
        writeln!(svg, r##"<rect width="{width:.1}" height="{height:.1}" fill="#fff"/>"##)?;
        let squares = define_board(svg, board)?;
        for (index, tour) in self.tiles.iter().enumerate() {
            // The origin is the centre of the top left square, so that squares have whole coordinates.
            let x = (index % across) as f64 * tile.0;
            let y = (index / across) as f64 * tile.1;
            writeln!(
                svg,
                r#"<g transform="translate({:.1} {:.1})">"#,
                x + gap / 2.0 + 0.5,
                y + gap / 2.0 + 0.5
            )?;
            writeln!(svg, "{squares}")?;
            if self.has_coordinates {
                write_coordinates(svg, board, letters, INK)?;
            }
            if query.magic {
                write_sums(svg, board, tour.as_deref())?;
            }
            if let Some(tour) = tour {
                self.write_tour(svg, tour, style, frames)?;
            } else {
                givens::write_walls(svg, query, WALL)?;
                givens::write_given_moves(svg, query, true, INK)?;
                givens::write_clues(svg, query, CLUE, INK)?;
            }
            writeln!(svg, "</g>")?;
        }
        writeln!(svg, "</svg>")
    }

    fn write_tour(
        &self,
        svg: &mut String,
        tour: &[u32],
        style: Style,
        frames: Frames,
    ) -> fmt::Result {
        let query = self.query;
        givens::write_walls(svg, query, WALL)?;
        if style != Style::Numbers {
            let stroke = if style == Style::Both { 0.055 } else { 0.11 };
            frames.write_each(svg, tour.len(), |svg, steps| {
                tour::write_path(svg, query, tour, steps, stroke)
            })?;
        }
        let marks = if style == Style::Lines { tour::write_ends } else { tour::write_numbers };
        if style != Style::Lines || !query.has_numbered_waypoints() {
            frames
                .write_each(svg, tour.len(), |svg, steps| marks(svg, query.board(), tour, steps))?;
        }
        givens::write_waypoints(svg, query, style != Style::Lines, INK)?;
        tour::write_faults(svg, query, tour)
    }
}

/// All in squares, but for the pixels of one.
struct Tiling {
    gap: f64,
    tile: (f64, f64),
    across: usize,
    width: f64,
    height: f64,
    pixels: f64,
}

impl fmt::Display for Picture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut svg = String::new();
        self.write(&mut svg)?;
        f.write_str(&svg)
    }
}

fn check_is_drawable(board: &Board) -> Result<()> {
    if !board.is_drawable() {
        invalid!("only flat and wrapped boards can be drawn, and not boxes or graphs");
    }
    Ok(())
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
