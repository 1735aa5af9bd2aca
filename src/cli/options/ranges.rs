//! Ranges of boards, such as `5x1..200` and `1..8`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ktour::Board;

use crate::base::text::number;

/// One board of a count, as if the user had named it.
pub struct Named {
    pub argument: PathBuf,
    /// The side that a range varies, if it varies just one.
    pub number: Option<usize>,
    /// The size of the longest board of this width in its range, if it is in one.
    pub longest: Option<(usize, usize)>,
}

impl Named {
    pub fn of(argument: PathBuf) -> Self {
        Self { argument, number: None, longest: None }
    }
}

/// The boards that an argument stands for. Each is made only when it is needed.
pub enum Boards {
    One(PathBuf),
    Squares(Range<usize>),
    /// With whether the rows and the columns are written as ranges.
    Rectangles(Range<usize>, Range<usize>, [bool; 2]),
}

impl Boards {
    pub fn of(argument: &Path) -> Result<Self> {
        let side = |text: &str| {
            let (first, last) = text.split_once("..").unwrap_or((text, text));
            Some(number(first)?..number(last)?.saturating_add(1))
        };
        let text = argument.to_str().filter(|text| text.contains("..")).unwrap_or_default();
        let sides = text.split_once(['x', 'X', '×']);
        let (rows_text, columns_text) = sides.unwrap_or((text, text));
        let Some((rows, columns)) = side(rows_text).zip(side(columns_text)) else {
            return Ok(Self::One(argument.to_owned()));
        };
        Board::new(rows.start, columns.start).and(Board::new(rows.end - 1, columns.end - 1))?;
        ensure!(
            !rows.is_empty() && !columns.is_empty(),
            "the range {text} is empty: give the smaller side first"
        );
        let vary = [rows_text, columns_text].map(|side| side.contains(".."));
        Ok(if sides.is_some() {
            Self::Rectangles(rows, columns, vary)
        } else {
            Self::Squares(rows)
        })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Squares(sides) => sides.len(),
            Self::Rectangles(rows, columns, _) => rows.len() * columns.len(),
        }
    }

    pub fn get(&self, index: usize) -> Named {
        let named = |rows, columns, number, longest| Named {
            argument: format!("{rows}x{columns}").into(),
            number,
            longest,
        };
        match self {
            Self::One(argument) => Named::of(argument.clone()),
            Self::Squares(sides) => {
                named(sides.start + index, sides.start + index, Some(sides.start + index), None)
            }
            Self::Rectangles(rows, columns, vary) => {
                let row = rows.start + index / columns.len();
                let column = columns.start + index % columns.len();
                match vary {
                    [true, false] => named(row, column, Some(row), Some((rows.end - 1, column))),
                    _ => named(
                        row,
                        column,
                        (!vary[0]).then_some(column),
                        Some((row, columns.end - 1)),
                    ),
                }
            }
        }
    }
}
