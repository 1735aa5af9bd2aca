//! Writes tours as rows of CSV. In a list, a row differs from the one before only in its last steps, so
//! only those are written anew.

use crate::base::cpu;
use crate::formats::files::format::Notation;
use crate::model::board::Board;

/// A square's name and a comma, then padding, then their length. It is copied whole.
type PaddedName = [u8; 16];
/// The same for two squares.
type PaddedPair = [u8; 8];
/// A board of up to so many cells has a table of those, which halves the work of a row.
const MOST_PAIRED_CELLS: usize = 128;
/// Steps are compared, and written anew, in groups of so many.
const GROUP: usize = 8;

pub(super) struct CsvRows {
    steps: usize,
    longest_name: usize,
    cells: CellTexts,
}

enum CellTexts {
    Paired {
        pairs: Box<[[PaddedPair; MOST_PAIRED_CELLS]]>,
        singles: Vec<PaddedName>,
    },
    Single(Vec<PaddedName>),
    /// A graph's names, which may be of any length.
    Named(Vec<String>),
}

impl CsvRows {
    pub fn new(board: &Board, notation: Notation) -> Self {
        let steps = board.square_count();
        if let Some(network) = board.network.as_ref()
            && notation != Notation::Index
        {
            let names = (0..steps as u32).map(|vertex| network.written(vertex));
            return Self { steps, longest_name: 0, cells: CellTexts::Named(names.collect()) };
        }
        let name = |index: u32| match notation {
            Notation::Index => index.to_string(),
            _ => board.algebraic(index),
        } + ",";
        let indices = 0..(board.rows() * board.columns()) as u32;
        let singles = Vec::from_iter(indices.map(|index| padded(name(index).as_bytes())));
        let longest_name = singles.iter().map(|name| unpadded(name).len()).max().unwrap_or(0);
        if singles.len() > MOST_PAIRED_CELLS || 2 * longest_name >= size_of::<PaddedPair>() {
            return Self { steps, longest_name, cells: CellTexts::Single(singles) };
        }
        let mut pairs = vec![[PaddedPair::default(); MOST_PAIRED_CELLS]; MOST_PAIRED_CELLS];
        for (first, pairs) in singles.iter().zip(&mut pairs) {
            for (second, pair) in singles.iter().zip(pairs) {
                *pair = padded(&[unpadded(first), unpadded(second)].concat());
            }
        }
        Self { steps, longest_name, cells: CellTexts::Paired { pairs: pairs.into(), singles } }
    }

    /// Rows whose cells are the names of the squares, as strings of JSON.
    pub fn of_json_strings(board: &Board) -> Self {
        let cells = 0..(board.rows() * board.columns()) as u32;
        let names = cells.map(|cell| serde_json::Value::from(board.algebraic(cell)).to_string());
        Self {
            steps: board.square_count(),
            longest_name: 0,
            cells: CellTexts::Named(names.collect()),
        }
    }

    /// A square's name and a comma.
    pub fn cell(&self, square: u32) -> Vec<u8> {
        match &self.cells {
            CellTexts::Named(names) => [names[square as usize].as_bytes(), b","].concat(),
            CellTexts::Single(singles) | CellTexts::Paired { singles, .. } => {
                unpadded(&singles[square as usize]).to_vec()
            }
        }
    }

    /// For tours that are laid end to end.
    pub fn text(&self, tours: &[u32]) -> Vec<u8> {
        match &self.cells {
            CellTexts::Named(names) => {
                let row = |tour: &[u32]| {
                    Vec::from_iter(tour.iter().map(|&vertex| &*names[vertex as usize])).join(",")
                        + "\n"
                };
                tours.chunks_exact(self.steps).map(row).collect::<String>().into_bytes()
            }
            CellTexts::Single(singles) => self.rows(tours, singles, |row, end, group| {
                group.iter().fold(end, |end, &square| put(row, end, &singles[square as usize]))
            }),
            CellTexts::Paired { pairs, singles } => cpu::tuned!(write_rows, {
                let pairs = &pairs[..MOST_PAIRED_CELLS];
                let pair = |squares: &[u32; 2]| {
                    let [first, second] = squares.map(|square| square as usize % MOST_PAIRED_CELLS);
                    &pairs[first][second]
                };
                self.rows(
                    tours,
                    singles,
                    #[inline(always)]
                    |row, end, group| {
                        group
                            .as_chunks()
                            .0
                            .iter()
                            .fold(end, |end, squares| put(row, end, pair(squares)))
                    },
                )
            }),
        }
    }

    /// `put_group` writes some steps into a row from a place on, and returns the place after them.
    #[inline(always)]
    fn rows(
        &self,
        tours: &[u32],
        singles: &[PaddedName],
        put_group: impl Fn(&mut [u8], usize, &[u32; GROUP]) -> usize,
    ) -> Vec<u8> {
        let mut text = Vec::new();
        let mut row = vec![0; self.steps * self.longest_name + size_of::<PaddedName>()];
        // Where each group begins in the row. The steps that fill no group come first.
        let mut starts = vec![0; self.steps / GROUP + 1];
        let mut previous: Option<&[u32]> = None;
        for tour in tours.chunks_exact(self.steps) {
            let (opening, groups) = tour.as_rchunks::<GROUP>();
            let same = previous.replace(tour).and_then(|previous| same_groups(tour, previous));
            if same.is_none() {
                starts[0] = opening
                    .iter()
                    .fold(0, |end, &square| put(&mut row, end, &singles[square as usize]));
            }
            let same = same.unwrap_or(0);
            let mut end = starts[same];
            for (group, next_start) in groups[same..].iter().zip(&mut starts[same + 1..]) {
                end = put_group(&mut row, end, group);
                *next_start = end;
            }
            row[end - 1] = b'\n';
            if text.is_empty() {
                text.reserve_exact(tours.len() / self.steps * end);
            }
            text.extend_from_slice(&row[..end]);
        }
        text
    }
}

/// How many of their groups two tours begin with alike, or `None` if they differ even before those.
#[inline(always)]
fn same_groups(tour: &[u32], other: &[u32]) -> Option<usize> {
    let is_same = |a: &[u32; GROUP], b: &[u32; GROUP]| {
        (0..GROUP).fold(0, |any, step| any | (a[step] ^ b[step])) == 0
    };
    if !is_same(tour.first_chunk()?, other.first_chunk()?) {
        return None;
    }
    let groups = tour.as_rchunks().1.iter().zip(other.as_rchunks().1);
    Some(groups.take_while(|(a, b)| is_same(a, b)).count())
}

#[inline(always)]
fn put<const N: usize>(row: &mut [u8], end: usize, padded: &[u8; N]) -> usize {
    row[end..end + N].copy_from_slice(padded);
    end + usize::from(padded[N - 1])
}

fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    let mut padded = [text.len() as u8; N];
    padded[..text.len()].copy_from_slice(text);
    padded
}

fn unpadded(name: &PaddedName) -> &[u8] {
    &name[..name[name.len() - 1].into()]
}
