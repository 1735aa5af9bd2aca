//! Says which split a tour or a question belongs to, by a hash of its standard form.
//!
//! Nothing here may change, since it is what keeps datasets of different runs and versions from leaking into each other.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::board::Board;
use crate::model::query::Numbering;

/// One of the three parts of a dataset. It displays as the name of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum DataSplit {
    /// For fitting a model.
    Train,
    /// For choosing among models.
    Validation,
    /// For the final score.
    Test,
}

impl DataSplit {
    /// In order.
    pub const ALL: [Self; 3] = [Self::Train, Self::Validation, Self::Test];
}

/// The percentage of each split.
#[derive(Clone, Copy)]
pub(super) struct Shares(pub [u32; 3]);

impl Shares {
    /// A split's part of the numbers below `whole`.
    pub fn part_of(self, whole: u64, split: DataSplit) -> Range<u64> {
        let below = |splits: usize| {
            let percent: u64 = self.0[..splits].iter().map(|&share| u64::from(share)).sum();
            whole.saturating_mul(percent).saturating_add(50) / 100
        };
        below(split as usize)..below(split as usize + 1)
    }

    fn split_of(self, form: &[u32]) -> DataSplit {
        let bytes = Vec::from_iter(form.iter().flat_map(|&vertex| (vertex as u16).to_le_bytes()));
        let percent = xxh3_64(&bytes) % 100;
        let holds = |&split: &DataSplit| self.part_of(100, split).contains(&percent);
        DataSplit::ALL.into_iter().find(holds).expect("the shares add up to 100")
    }
}

pub(super) struct Splitter {
    shares: Shares,
    /// Each takes the vertices to those of the board in its standard position.
    turns: Vec<Vec<u32>>,
    of_paths: Numbering,
    of_cycles: Numbering,
}

impl Splitter {
    pub fn new(board: &Board, shares: Shares) -> Self {
        let turns = turns_to_standard(board);
        let [of_paths, of_cycles] =
            [false, true].map(|is_cyclic| Numbering::of_images(turns.clone(), is_cyclic));
        Self { shares, turns, of_paths, of_cycles }
    }

    /// For a tour or an opening, in either direction.
    pub fn of_path(&self, vertices: &[u32], is_cycle: bool) -> DataSplit {
        let mut form = vertices.to_vec();
        if is_cycle { &self.of_cycles } else { &self.of_paths }.canonicalise(&mut form);
        self.shares.split_of(&form)
    }

    /// For the squares that have clues. Those stay the same when a puzzle is reversed or numbered anew.
    pub fn of_set(&self, vertices: &[u32]) -> DataSplit {
        let image = |turn: &Vec<u32>| {
            let mut image = Vec::from_iter(vertices.iter().map(|&vertex| turn[vertex as usize]));
            image.sort_unstable();
            image
        };
        self.shares.split_of(&self.turns.iter().map(image).min().unwrap_or_default())
    }
}

/// Of the eight ways to turn or mirror a board, the standard ones put its squares first in reading order. So 5x8 and 8x5
/// have the same forms, as have two files with one shape.
fn turns_to_standard(board: &Board) -> Vec<Vec<u32>> {
    let turned = |way: usize| {
        let place = |square: u32| {
            let (row, column) = board.position(square);
            let signed = |line: usize, is_mirrored: bool| {
                if is_mirrored { -(line as i64) } else { line as i64 }
            };
            let (down, across) = (signed(row, way & 1 != 0), signed(column, way & 2 != 0));
            if way & 4 != 0 { (across, down) } else { (down, across) }
        };
        let places = Vec::from_iter(board.squares().map(place));
        let mut shape = places.clone();
        shape.sort_unstable();
        let turn = Vec::from_iter(
            places.iter().map(|place| shape.partition_point(|other| other < place) as u32),
        );
        let (top, left) = shape[0];
        (Vec::from_iter(shape.iter().map(|(row, column)| (row - top, column - left))), turn)
    };
    let mut ways = Vec::from_iter((0..8).map(turned));
    ways.sort_unstable();
    ways.dedup();
    ways.iter().take_while(|way| way.0 == ways[0].0).map(|way| way.1.clone()).collect()
}
