//! The cells of a line in a file of tours, and what each one says.

use crate::Board;

/// Stands for a cell that names no place on the board. The checker then reports its step.
pub(super) const OFF_BOARD: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Base {
    Zero,
    One,
}

impl Base {
    /// Indices count from 1 only if the lowest and the highest of a row both say so.
    pub fn of(row: &[u32], board: &Board) -> Self {
        let shifted = |square: Option<u32>| square.map(|square| square + 1);
        let extremes = (row.iter().copied().min(), row.iter().copied().max());
        if extremes == (shifted(board.squares().next()), shifted(board.squares().last())) {
            Self::One
        } else {
            Self::Zero
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Number(u32),
    /// An algebraic name, as its index.
    Named(u32),
    /// A single sign, such as a grid has for a hole.
    Mark,
    Word,
}

impl Cell {
    pub fn read(text: &str, board: &Board) -> Self {
        let digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let whole = crate::text::whole_number(text);
        let rank = text.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        let longest_file = board.columns().ilog(26) as usize + 1;
        if let Some(whole) = whole {
            Self::Number(u32::try_from(whole).unwrap_or(OFF_BOARD))
        } else if digits(rank) && text.len() - rank.len() <= longest_file {
            Self::Named(board.square(text).unwrap_or(OFF_BOARD))
        } else if text.chars().all(|letter| text.starts_with(letter)) {
            Self::Mark
        } else {
            Self::Word
        }
    }

    pub fn index(self) -> Option<u32> {
        match self {
            Self::Number(index) | Self::Named(index) => Some(index),
            Self::Mark | Self::Word => None,
        }
    }
}

/// The cells that are not blank. Any usual separator will do, and quotes and brackets are ignored.
pub(super) fn cells(line: &str) -> impl Iterator<Item = &str> {
    let separates = |letter: char| letter.is_whitespace() || ",;|\"'[]()".contains(letter);
    line.split(separates).filter(|cell| !cell.is_empty())
}

/// A line without its first cell, which may hold spaces or be quoted.
pub(super) fn after_id(line: &str) -> &str {
    let line = line.trim_start_matches(' ');
    let quoted = line.strip_prefix('"').and_then(|rest| Some(rest.split_once('"')?.1));
    let rest = quoted.unwrap_or(line);
    let ends = [",", ";", "\t", "|"].iter().filter_map(|separator| rest.find(separator)).min();
    ends.or_else(|| rest.find(' ')).map_or("", |end| &rest[end..])
}

/// Reads a line of plain indices between commas, or returns `false`. Most large files are nothing else.
#[inline]
pub(super) fn read_plain(line: &[u8], tour: &mut Vec<u32>) -> bool {
    let (mut index, mut digits) = (0, 0);
    for &byte in line {
        match byte {
            b'0'..=b'9' if digits < 9 => {
                (index, digits) = (10 * index + u32::from(byte - b'0'), digits + 1)
            }
            b',' if digits > 0 => {
                tour.push(index);
                (index, digits) = (0, 0);
            }
            _ => return false,
        }
    }
    tour.push(index);
    digits > 0
}
