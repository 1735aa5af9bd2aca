//! Turns a row that is nothing but squares between commas into a tour, as fast as can be.
//!
//! A row that is refused here is read again by the general reader, so nothing here need say why.

use crate::model::board::Board;

/// The code of a name is 100 times its file, from 0, plus its rank. So `h8` is 708.
const MOST_NAME_CODES: usize = 26 * 100;

/// How the cells of a plain row are written.
pub(in crate::formats::files::read) enum Cells {
    Indices {
        base: u32,
    },
    /// Indices of one or two digits.
    ShortIndices {
        base: u32,
    },
    /// For each code, the cell with that name.
    Names(Vec<u32>),
}

impl Cells {
    pub fn indices_of(board: &Board, base: u32) -> Self {
        let are_short = board.rows() * board.columns() + base as usize <= 100;
        if are_short { Self::ShortIndices { base } } else { Self::Indices { base } }
    }

    /// `None` if some name has more than one letter, or more than two digits.
    pub fn names_of(board: &Board) -> Option<Self> {
        let mut cells = vec![u32::MAX; MOST_NAME_CODES];
        for square in Some(board)
            .filter(|board| board.is_drawable() && board.columns() <= 26 && board.rows() < 100)?
            .squares()
        {
            let (row, column) = board.position(square);
            cells[100 * column + board.rows() - row] = square;
        }
        Some(Self::Names(cells))
    }

    /// Fills `tour` from a line that has just so many cells, or returns `false`.
    #[inline(always)]
    pub(super) fn read(&self, line: &[u8], tour: &mut [u32], padded: &mut Vec<u8>) -> bool {
        match self {
            Self::Indices { base } => read_indices(line, *base, tour, padded),
            Self::ShortIndices { base } => read_short_indices(line, *base, tour, padded),
            Self::Names(cells) => {
                let mut names = line.split(|&byte| byte == b',');
                let square = |name: &[u8]| {
                    let (file, rank) = match *name {
                        [file @ b'a'..=b'z', ones @ b'1'..=b'9'] => (file, ones - b'0'),
                        [file @ b'a'..=b'z', tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => {
                            (file, 10 * (tens - b'0') + ones - b'0')
                        }
                        _ => return None,
                    };
                    Some(cells[100 * usize::from(file - b'a') + usize::from(rank)])
                };
                tour.iter_mut().all(|step| {
                    names.next().and_then(square).map(|square| *step = square).is_some()
                }) && names.next().is_none()
            }
        }
    }
}

/// Reads numbers of one or two digits between commas, with no branch on what the bytes are. Vector
/// instructions turn each comma into the number before it, and then the other bytes are squeezed out.
#[inline(always)]
fn read_short_indices(line: &[u8], base: u32, tour: &mut [u32], padded: &mut Vec<u8>) -> bool {
    const NO_NUMBER: u8 = u8::MAX;
    const LONGEST_LINE: usize = 3 * 100;
    if line.len() >= LONGEST_LINE {
        return false;
    }
    padded.clear();
    [b",,", line, b","].iter().for_each(|part| padded.extend_from_slice(part));

    let mut marks = [NO_NUMBER; LONGEST_LINE];
    let mut is_flawed = false;
    // Three slices, since the compiler does not always find the vector instructions for windows.
    let bytes = padded.iter().zip(&padded[1..]).zip(&padded[2..]);
    for (mark, ((&tens, &ones), &byte)) in marks.iter_mut().zip(bytes) {
        let is_comma = byte == b',';
        let is_third_digit = (tens != b',') & (ones != b',');
        let is_stray = byte.wrapping_sub(b'0') > 9;
        is_flawed |= (is_comma & (ones == b',')) | (!is_comma & (is_third_digit | is_stray));
        // A comma comes before the digits in ASCII, and so counts as 0.
        let number =
            tens.saturating_sub(b'0').wrapping_mul(10).wrapping_add(ones.saturating_sub(b'0'));
        *mark = std::hint::select_unpredictable(is_comma, number, NO_NUMBER);
    }
    let mut numbers = [0; LONGEST_LINE.next_power_of_two()];
    let mut found = 0;
    for &mark in &marks[..=line.len()] {
        numbers[found % numbers.len()] = mark;
        found += usize::from(mark != NO_NUMBER);
    }
    for (step, &number) in tour.iter_mut().zip(&numbers) {
        *step = u32::from(number).wrapping_sub(base);
    }
    !is_flawed && found == tour.len()
}

/// Reads numbers of up to eight digits between commas. Their lengths cannot be predicted,
/// so the commas are found 64 bytes at a time, and each number is converted as one word.
#[inline(always)]
fn read_indices(line: &[u8], base: u32, tour: &mut [u32], padded: &mut Vec<u8>) -> bool {
    let has_strays = line
        .iter()
        .fold(false, |any, &byte| any | ((byte.wrapping_sub(b'0') > 9) & (byte != b',')));
    padded.clear();
    padded.extend_from_slice(line);
    padded.push(b',');
    padded.extend_from_slice(&[0; 64 + 8]);
    let mut steps = tour.iter_mut();
    let mut start = 0;
    let mut lengths = 0;
    for (first, block) in (0..=line.len()).step_by(64).zip(padded.as_chunks::<64>().0) {
        let mut commas =
            (0..64).fold(0, |commas, lane| commas | u64::from(block[lane] == b',') << lane);
        while commas != 0 {
            let (end, Some(step)) = (first + commas.trailing_zeros() as usize, steps.next()) else {
                return false;
            };
            let word = u64::from_le_bytes(*padded[start..].first_chunk().unwrap_or(&[0; 8]));
            // The digits go to the top of the word, which leaves zeros in front of them.
            let spare_bytes = 8_usize.wrapping_sub(end - start);
            *step =
                decimal(word.wrapping_shl((spare_bytes as u32).wrapping_mul(8))).wrapping_sub(base);
            (start, lengths, commas) = (end + 1, lengths | spare_bytes, commas & (commas - 1));
        }
    }
    !has_strays && lengths < 8 && steps.next().is_none()
}

/// The value of eight digits, the first in the lowest byte. Each multiplication joins neighbours:
/// digits into pairs, pairs into fours, and fours into the whole.
#[inline(always)]
fn decimal(digits: u64) -> u32 {
    let pairs = (digits & 0x0f0f_0f0f_0f0f_0f0f).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00ff_00ff_00ff_00ff).wrapping_mul(100 << 16 | 1) >> 16;
    ((fours & 0x0000_ffff_0000_ffff).wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plainly(line: &[u8], most_digits: usize) -> Option<Vec<u32>> {
        let number = |cell: &[u8]| {
            let is_plain = cell.len() <= most_digits && cell.iter().all(u8::is_ascii_digit);
            if is_plain { str::from_utf8(cell).ok()?.parse::<u32>().ok() } else { None }
        };
        line.split(|&byte| byte == b',').map(|cell| Some(number(cell)?.wrapping_sub(1))).collect()
    }

    #[test]
    fn indices_are_read_as_a_plain_parser_would_whatever_byte_is_changed() {
        let kinds = [(Cells::ShortIndices { base: 1 }, 2), (Cells::Indices { base: 1 }, 8)];
        for ((cells, most_digits), steps) in
            kinds.iter().flat_map(|kind| [1, 2, 99].map(|steps| (kind, steps)))
        {
            let numbers = (0..steps).map(|step| (step * 37 % 100).to_string());
            let sound = Vec::from_iter(numbers).join(",").into_bytes();
            let mut tour = vec![0; steps];
            let mut padded = Vec::new();
            for at in 0..=sound.len() {
                for byte in *b"09,/: \r-a\xff" {
                    let before = &sound[..at];
                    let after = sound.get(at + 1..).unwrap_or_default();
                    for parts in [
                        [before, &[byte], after],
                        [before, &[byte], &sound[at..]],
                        [before, &[], after],
                    ] {
                        let line = parts.concat();
                        let expected =
                            plainly(&line, *most_digits).filter(|tour| tour.len() == steps);
                        let read = cells.read(&line, &mut tour, &mut padded).then_some(&tour);
                        assert_eq!(read, expected.as_ref(), "{}", line.escape_ascii());
                    }
                }
            }
        }
    }
}
