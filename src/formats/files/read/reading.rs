//! What a file's numbers mean: turns records into tours, and names squares as the file does.

use std::fmt;

use super::grid::{self, squares_by_row};
use super::record::{Record, Value};
use crate::model::board::{Board, file_letters};
use crate::model::fault::Category;
use crate::model::query::Query;

/// Stands for a step that is on no cell of the board.
const NOWHERE: u32 = u32::MAX;

/// What the numbers or names in a file of tours are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Layout {
    /// The squares in the order visited, as in `a1 b3 c5`.
    Names,
    /// The squares in the order visited, each as `row * columns + column`.
    Indices,
    /// The squares in the order visited, each as a row and a column, after a layer in a box.
    Pairs,
    /// The board, with the number of the step on each square.
    Grid,
}

/// How many numbers name a square in the layout of pairs.
pub(super) fn coordinates_of(board: &Board) -> usize {
    if board.layers().is_some() { 3 } else { 2 }
}

/// Why a record is no list of cells of the board.
pub(super) struct Blemish {
    /// The first step that it touches, from 1.
    pub step: usize,
    pub problem: String,
    pub category: Category,
}

#[derive(Clone)]
pub(super) struct Reading {
    pub layout: Layout,
    /// The first index, row and column, or step.
    pub base: i64,
    is_column_first: bool,
    coordinates: usize,
    /// Whether the tours are given as moves, each from one square to the next.
    lists_moves: bool,
    /// Whether each tour ends with its first square again.
    pub returns_to_start: bool,
    /// Whether any one tour may, whatever the others do.
    pub may_return_to_start: bool,
    /// How else a row may be written, where each has an author of its own.
    pub others: Vec<Reading>,
    /// Whether each number is an index plus the base, as the names of vertices often are too.
    is_offset: bool,
    /// Whether a grid has labels as a chessboard does, so that its squares have algebraic names.
    pub has_labels: bool,
    board_rows: Vec<Vec<u32>>,
}

impl Reading {
    /// Takes the base, and the order within a pair, under which the sample fits the board best.
    pub fn of(sample: &[Record], query: &Query, layout: Layout, base: Option<u8>) -> Self {
        let board = &query.board;
        let board_rows = if layout == Layout::Grid { squares_by_row(board) } else { Vec::new() };
        let plain = Self {
            layout,
            base: 0,
            is_column_first: false,
            coordinates: coordinates_of(board),
            lists_moves: false,
            returns_to_start: false,
            may_return_to_start: false,
            others: Vec::new(),
            is_offset: layout == Layout::Indices,
            has_labels: false,
            board_rows,
        };
        let bases = if layout == Layout::Grid { [1, 0] } else { [0, 1] };
        let bases =
            bases.into_iter().filter(|&tried| base.is_none_or(|base| i64::from(base) == tried));
        let orders = [false, true]
            .into_iter()
            .take(if layout == Layout::Pairs && board.is_drawable() { 2 } else { 1 });
        let readings = orders
            .flat_map(|is_column_first| bases.clone().map(move |base| (is_column_first, base)));
        let readings =
            readings.map(|(is_column_first, base)| Self { is_column_first, base, ..plain.clone() });
        let mut reading = match &board.network {
            Some(network) if layout == Layout::Names => {
                let first = network.first_of_consecutive_numbers();
                Self {
                    base: first.unwrap_or(0).into(),
                    is_offset: first.is_some(),
                    ..plain.clone()
                }
            }
            _ => readings
                .min_by_key(|reading| reading.misfits(sample, query))
                .unwrap_or(plain.clone()),
        };

        let lists = if layout == Layout::Grid { &sample[..0] } else { sample };
        let tours = Vec::from_iter(lists.iter().map(|record| reading.listed(record, board).0));
        let most = |holds: &dyn Fn(&[u32]) -> bool| {
            2 * tours.iter().filter(|tour| holds(tour)).count() > tours.len()
        };
        let chains = |tour: &[u32]| {
            tour.len() > 4
                && 4 * tour[1..].chunks_exact(2).filter(|pair| pair[0] == pair[1]).count()
                    > tour.len()
        };
        reading.lists_moves = most(&chains);
        let steps = board.square_count();
        let length = if reading.lists_moves { 2 * steps } else { steps + 1 };
        reading.returns_to_start =
            steps > 2 && most(&|tour| tour.len() == length && tour[0] == tour[length - 1]);
        reading
    }

    /// The readings of numbers that differ from this one in their layout.
    pub fn in_other_layouts(&self, query: &Query, base: Option<u8>) -> Vec<Self> {
        let layouts = [Layout::Indices, Layout::Pairs, Layout::Grid]
            .into_iter()
            .filter(|&other| other != self.layout);
        let bases = base.map_or(0..=1, |base| base..=base);
        let reading = |layout, base| Self {
            may_return_to_start: self.may_return_to_start,
            ..Self::of(&[], query, layout, Some(base))
        };
        layouts.flat_map(|layout| bases.clone().map(move |base| reading(layout, base))).collect()
    }

    /// The settings that ask for this reading.
    pub fn in_settings(&self) -> String {
        match self.layout {
            Layout::Names => "`layout=names`".to_owned(),
            layout => format!("`layout={layout}` `base={}`", self.base),
        }
    }

    /// Whether a row's numbers are the tour's indices as they stand, but for the base.
    pub fn is_plain(&self) -> bool {
        self.is_offset && self.lists_squares()
    }

    /// Whether a row has each square once.
    pub fn lists_squares(&self) -> bool {
        !self.lists_moves && !self.returns_to_start
    }

    /// How many steps are on no square, and then how many are no move. The second only decides
    /// between readings that fit alike, neither of which can then be a whole tour. It keeps a
    /// fault from being blamed on a move that the file does not have.
    fn misfits(&self, sample: &[Record], query: &Query) -> (usize, usize) {
        // One slip must not turn the pairs round.
        let board = &query.board;
        let mut tour = Vec::new();
        let mut strays = usize::from(self.is_column_first);
        let mut jumps = 0;
        for record in sample {
            self.interpret(record, board, &mut tour);
            strays += tour.iter().filter(|&&square| !board.is_square(square)).count();
            jumps += tour
                .array_windows()
                .filter(|&&[from, to]| from.max(to) != NOWHERE && !query.is_move(from, to))
                .count();
        }
        (strays, jumps)
    }

    /// Fills `tour` with the index of each step, or [`NOWHERE`], and says what is first wrong with that.
    pub fn interpret(
        &self,
        record: &Record,
        board: &Board,
        tour: &mut Vec<u32>,
    ) -> Option<Blemish> {
        if self.layout == Layout::Grid {
            return self.numbered(record, board, tour);
        }
        let blemish;
        (*tour, blemish) = self.listed(record, board);
        if self.lists_moves {
            let mut index = 0;
            tour.dedup_by(|square, previous| {
                index += 1;
                index % 2 == 0 && square == previous
            });
        }
        let step = tour.iter().position(|&square| square == NOWHERE).map_or(0, |index| index + 1);
        blemish.map(|blemish| Blemish { step, ..blemish })
    }

    fn listed(&self, record: &Record, board: &Board) -> (Vec<u32>, Option<Blemish>) {
        let rows = board.rows() as i64;
        let columns = board.columns() as i64;
        let at = |row: i64, column: i64| {
            ((0..rows).contains(&row) && (0..columns).contains(&column))
                .then(|| (row * columns + column) as u32)
        };
        let mut tour = Vec::new();
        let mut blemish = None;
        let named = if self.layout == Layout::Names { board.network.as_ref() } else { None };
        let mut rest = &record.values[..];
        while !rest.is_empty() {
            let is_pair = self.layout == Layout::Pairs && rest[0].number().is_some();
            let (cell, after) =
                rest.split_at(if is_pair { rest.len().min(self.coordinates) } else { 1 });
            let from_base = |number: i64| number.saturating_sub(self.base);
            let square = match *cell {
                [Value::Number(a), Value::Number(b), Value::Number(c)] => board.cell_at(
                    [a, b, c]
                        .map(|number| usize::try_from(from_base(number)).unwrap_or(usize::MAX)),
                ),
                _ if is_pair && cell.len() < self.coordinates => None,
                [Value::Name { file, rank }] => at(rows - i64::from(rank), i64::from(file) - 1),
                [Value::Number(a), Value::Number(b)] if self.is_column_first => {
                    at(from_base(b), from_base(a))
                }
                [Value::Number(a), Value::Number(b)] => at(from_base(a), from_base(b)),
                [Value::Number(name)] if let Some(network) = named => {
                    network.vertex(&name.to_string())
                }
                [Value::Number(index)] if !is_pair => {
                    at(from_base(index).div_euclid(columns), from_base(index).rem_euclid(columns))
                }
                _ => None,
            };
            if square.is_none() && blemish.is_none() {
                let off = |written: String| {
                    (format!("{written} is off the {board} board"), Category::OffBoard)
                };
                let (problem, category) = match *cell {
                    [Value::Number(name)] if named.is_some() => {
                        (format!("'{name}' is not a vertex of the graph"), Category::OffBoard)
                    }
                    [Value::Name { file, rank }] => {
                        off(format!("{}{rank}", file_letters(file as usize)))
                    }
                    [Value::Number(a), Value::Number(b), Value::Number(c)] => {
                        off(format!("({a},{b},{c})"))
                    }
                    [.., Value::Number(_)]
                        if is_pair && self.coordinates == 3 && cell.len() < 3 =>
                    {
                        (
                            "the last square lacks one of its three numbers".to_owned(),
                            Category::Short,
                        )
                    }
                    [Value::Number(a), Value::Number(b)] => off(format!("({a},{b})")),
                    [Value::Number(index)] if !is_pair => off(format!("index {index}")),
                    [Value::Number(lone)] => (
                        format!("the last number, {lone}, is only half of a pair"),
                        Category::Short,
                    ),
                    _ => (
                        record
                            .complaint
                            .clone()
                            .unwrap_or_else(|| "a cell is not a square".to_owned()),
                        Category::Unreadable,
                    ),
                };
                blemish = Some(Blemish { step: 0, problem, category });
            }
            tour.push(square.unwrap_or(NOWHERE));
            rest = after;
        }
        (tour, blemish)
    }

    fn numbered(&self, record: &Record, board: &Board, tour: &mut Vec<u32>) -> Option<Blemish> {
        let steps = board.square_count();
        *tour = vec![NOWHERE; steps];
        let has_names = record.values.iter().any(|value| matches!(value, Value::Name { .. }));
        let complaint = record.complaint.clone().or_else(|| {
            has_names.then(|| "a cell of the grid is a name, not a step number".to_owned())
        });
        let numbers =
            match complaint.map_or_else(|| grid::numbers(record, board, &self.board_rows), Err) {
                Ok(numbers) => numbers,
                Err(problem) => {
                    return Some(Blemish { step: 1, problem, category: Category::Unreadable });
                }
            };
        // The first step that stands twice, or else any number past the last step that is on a hole.
        let (mut clash, mut doubled): (Option<(usize, String)>, _) = (None, Vec::new());
        for (number, cell) in
            numbers.into_iter().filter(|&(number, cell)| number > 0 || board.is_square(cell))
        {
            let Ok(index) = usize::try_from(number.saturating_sub(self.base)) else { continue };
            doubled.extend(tour.get(index).filter(|&&square| square != NOWHERE).map(|_| index));
            let problem = match tour.get_mut(index) {
                Some(square) if *square == NOWHERE => {
                    *square = cell;
                    continue;
                }
                _ if clash.as_ref().is_some_and(|clash| clash.0 <= index.min(steps)) => continue,
                Some(square) => format!(
                    "the number {number} is on both {} and {}",
                    self.name(*square, board),
                    self.name(cell, board)
                ),
                None => format!(
                    "the number {number} on {} is past the last step",
                    self.name(cell, board)
                ),
            };
            clash = Some((index.min(steps), problem));
        }
        let gap = tour.iter().position(|&square| square == NOWHERE);
        let gap = gap
            .map(|index| (index, format!("no square has the number {}", index as i64 + self.base)));
        let (index, problem) = gap.into_iter().chain(clash).min()?;
        let category = if doubled.contains(&index) { Category::Revisit } else { Category::Short };
        tour.resize(steps.max(index + 1), NOWHERE);
        doubled.into_iter().chain([index]).for_each(|index| tour[index] = NOWHERE);
        Some(Blemish { step: index + 1, problem, category })
    }

    /// A cell of the board as the file would write it.
    pub fn name(&self, square: u32, board: &Board) -> String {
        let (row, column) = board.position(square);
        let from_row = row as i64 + self.base;
        let from_column = column as i64 + self.base;
        match self.layout {
            Layout::Names => board.algebraic(square),
            Layout::Grid if self.has_labels || self.coordinates == 3 => board.algebraic(square),
            Layout::Grid => format!("{row},{column}"),
            Layout::Indices => (square.wrapping_add(self.base as u32)).to_string(),
            Layout::Pairs if self.coordinates == 3 => {
                let [layer, row, column] =
                    board.coordinates(square).map(|number| number as i64 + self.base);
                format!("({layer},{row},{column})")
            }
            Layout::Pairs if self.is_column_first => format!("({from_column},{from_row})"),
            Layout::Pairs => format!("({from_row},{from_column})"),
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let base = self.base;
        match self.layout {
            Layout::Names => write!(f, "names of squares"),
            Layout::Indices => write!(f, "indices counted from {base}"),
            Layout::Pairs if self.coordinates == 3 => {
                write!(f, "triples of layer, row and column, counted from {base}")
            }
            Layout::Pairs if self.is_column_first => {
                write!(f, "pairs of column and row, counted from {base}")
            }
            Layout::Pairs => write!(f, "pairs of row and column, counted from {base}"),
            Layout::Grid => write!(f, "grids of steps counted from {base}"),
        }?;
        if self.lists_moves {
            f.write_str(", as moves from one to the next")?;
        }
        if self.returns_to_start {
            f.write_str(", with the start again at the end")?;
        }
        Ok(())
    }
}
