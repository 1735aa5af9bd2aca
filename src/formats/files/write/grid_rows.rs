//! Writes tours as numbered boards, by filling in a copy of the empty one.

use crate::model::board::Board;

pub(super) struct GridRows {
    /// An empty line, and then the board.
    blank: Vec<u8>,
    /// For each square, where its number begins.
    places: Vec<usize>,
    /// The number of each step in turn, in `width` bytes.
    numbers: Vec<u8>,
    width: usize,
}

impl GridRows {
    pub fn new(board: &Board) -> Self {
        let steps = board.square_count();
        let width = steps.to_string().len();
        let blank = ("\n".to_owned() + &board.grid(width, |_| '0')).into_bytes();
        let mut places = vec![0; board.rows() * board.columns()];
        for (square, last_digit) in board.squares().zip(memchr::memchr_iter(b'0', &blank)) {
            places[square as usize] = last_digit + 1 - width;
        }
        let numbers = (1..=steps).flat_map(|step| format!("{step:>width$}").into_bytes()).collect();
        Self { blank, places, numbers, width }
    }

    /// For tours that are laid end to end.
    pub fn text(&self, tours: &[u32]) -> Vec<u8> {
        // With a width that the compiler knows, a number is one store.
        match self.width {
            2 => self.filled(tours, 2),
            3 => self.filled(tours, 3),
            width => self.filled(tours, width),
        }
    }

    #[inline(always)]
    fn filled(&self, tours: &[u32], width: usize) -> Vec<u8> {
        let tours = tours.chunks_exact(self.numbers.len() / width);
        let mut text = self.blank.repeat(tours.len());
        for (grid, tour) in text.chunks_exact_mut(self.blank.len()).zip(tours) {
            for (&square, number) in tour.iter().zip(self.numbers.chunks_exact(width)) {
                grid[self.places[square as usize]..][..width].copy_from_slice(number);
            }
        }
        text
    }
}
