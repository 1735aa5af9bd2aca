//! The names of squares: algebraic (`a1`), `ROW,COL`, `LAYER,ROW,COL`, and those of a graph's vertices.

use super::network::cells;
use super::{Board, number};
use crate::base::error::{Error, Result, invalid, quoted};

impl Board {
    /// The index of the square named `a1` (bottom left) or `ROW,COL` (from 0 at the top left).
    /// A box takes `LAYER,ROW,COL`, and a graph the name of a vertex.
    pub fn square(&self, name: &str) -> Result<u32> {
        let index = match &self.network {
            Some(network) => network.vertex(name.trim()).ok_or_else(|| {
                Error::Invalid(format!("{} is not a vertex of the graph", quoted(name)))
            })?,
            None if self.layers.is_some() => self.cell_of_box(name)?,
            None => self.cell_of_plane(name)?,
        };
        self.check_square(index).map(|()| index)
    }

    fn cell_of_box(&self, name: &str) -> Result<u32> {
        let numbers: Option<Vec<usize>> = name.split(',').map(number).collect();
        let Some(Ok(coordinates)) = numbers.map(<[usize; 3]>::try_from) else {
            invalid!(
                "{} is not a square of a box: write LAYER,ROW,COL counted from 0",
                quoted(name)
            );
        };
        self.cell_at(coordinates)
            .ok_or_else(|| Error::Invalid(format!("{} is off the {self} board", quoted(name))))
    }

    fn cell_of_plane(&self, name: &str) -> Result<u32> {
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
        Ok((row * self.columns + column) as u32)
    }

    /// The squares of a list such as `a1,b3,c5`, `a1 b3 c5` or `7,0 5,1`.
    pub fn squares_named(&self, list: &str) -> Result<Vec<u32>> {
        if self.is_graph() && !list.trim().is_empty() {
            let whole = self.square(list).map(|square| vec![square]);
            return whole.or_else(|_| cells(list)?.iter().map(|name| self.square(name)).collect());
        }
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
        // The name of a vertex may have dashes of its own.
        let halves = text.match_indices('-').map(|(dash, _)| (&text[..dash], &text[dash + 1..]));
        let readings =
            halves.filter_map(|(from, to)| self.square(from).ok().zip(self.square(to).ok()));
        match Vec::from_iter(readings)[..] {
            [] => {}
            [only] => return Ok(only),
            _ => invalid!("{} can be cut into two names in several ways", quoted(text)),
        }
        let Some((from, to)) = text.split_once('-').filter(|(_, to)| !to.contains('-')) else {
            invalid!("{} is not a move: write d4-e6 or 0,1-2,2", quoted(text))
        };
        Ok((self.square(from)?, self.square(to)?))
    }

    /// The algebraic name of an index. Files run `a` to `z`, then `aa`. A box gives
    /// `LAYER,ROW,COL`, and a graph the name of the vertex.
    pub fn algebraic(&self, index: u32) -> String {
        if let Some(network) = &self.network {
            return network.names.get(index as usize).cloned().unwrap_or_else(|| index.to_string());
        } else if self.layers.is_some() {
            return self.coordinates(index).map(|coordinate| coordinate.to_string()).join(",");
        }
        let (row, column) = self.position(index);
        format!("{}{}", file_letters(column + 1), self.rows.saturating_sub(row))
    }

    /// Both names of a square, for messages.
    pub(crate) fn name(&self, index: u32) -> String {
        if !self.is_drawable() {
            return self.algebraic(index);
        }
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
    if letters == 0 {
        return None;
    }
    Some((file, number(&name[letters..])?))
}
