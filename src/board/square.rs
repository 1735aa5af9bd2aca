//! The names of squares: algebraic (`a1`) and `ROW,COL`.

use super::{Board, number};
use crate::error::{Result, invalid, quoted};

impl Board {
    /// The index of the square named `a1` (bottom left) or `ROW,COL` (from 0 at the top left).
    pub fn square(&self, name: &str) -> Result<u32> {
        let position = match name.split_once(',') {
            Some((row, column)) => number(row).zip(number(column)),
            None => file_and_rank(name.trim())
                .map(|(file, rank)| (self.rows.checked_sub(rank).unwrap_or(usize::MAX), file - 1)),
        };
        let Some((row, column)) = position else {
            invalid!("{} is not a square: write a1, or ROW,COL counted from 0", quoted(name));
        };
        if row >= self.rows || column >= self.columns {
            invalid!(
                "{} is off the {self} board, which runs from a1 to {}, or 0,0 to {},{}",
                quoted(name),
                self.algebraic(self.columns as u32 - 1),
                self.rows - 1,
                self.columns - 1
            );
        }
        let index = (row * self.columns + column) as u32;
        self.check_square(index).map(|()| index)
    }

    /// The squares of a list such as `a1,b3,c5`, `a1 b3 c5` or `7,0 5,1`.
    pub fn squares_named(&self, list: &str) -> Result<Vec<u32>> {
        let is_names = |word: &str| word.contains(char::is_alphabetic);
        let words = list.split(|letter: char| letter.is_whitespace() || ";-".contains(letter));
        let names =
            words.flat_map(|word| word.split(move |letter| letter == ',' && is_names(word)));
        let squares = names
            .map(|name| name.trim_matches(','))
            .filter(|name| !name.is_empty())
            .map(|name| self.square(name));
        match squares.collect::<Result<Vec<_>>>()? {
            squares if squares.is_empty() => invalid!("no square is named: write a1,b3,c5"),
            squares => Ok(squares),
        }
    }

    /// The two squares of a move such as `d4-e6` or `0,1-2,2`.
    pub fn move_named(&self, text: &str) -> Result<(u32, u32)> {
        let Some((from, to)) = text.split_once('-').filter(|(_, to)| !to.contains('-')) else {
            invalid!("{} is not a move: write d4-e6 or 0,1-2,2", quoted(text))
        };
        Ok((self.square(from)?, self.square(to)?))
    }

    /// The algebraic name of an index. Files run `a` to `z`, then `aa`.
    pub fn algebraic(&self, index: u32) -> String {
        let (row, column) = self.position(index);
        format!("{}{}", file_letters(column + 1), self.rows.saturating_sub(row))
    }

    /// Both names of a square, for messages.
    pub(crate) fn name(&self, index: u32) -> String {
        let (row, column) = self.position(index);
        format!("{} ({row},{column})", self.algebraic(index))
    }
}

/// The letters of a file that is counted from 1.
pub(crate) fn file_letters(mut file: usize) -> String {
    let mut letters = String::new();
    while file > 0 {
        letters.insert(0, char::from(b'a' + ((file - 1) % 26) as u8));
        file = (file - 1) / 26;
    }
    letters
}

/// The file and rank of an algebraic name, both counted from 1.
pub(crate) fn file_and_rank(name: &str) -> Option<(usize, usize)> {
    let letters = name.bytes().take_while(u8::is_ascii_alphabetic).count();
    let file = name.bytes().take(letters).fold(0_usize, |file, letter| {
        let value = usize::from(letter.to_ascii_lowercase() - b'a') + 1;
        file.saturating_mul(26).saturating_add(value)
    });
    Some((file, number(&name[letters..])?)).filter(|_| letters > 0)
}
