//! Tells from the shape of a run what its numbers are.

use super::pieces::{Kind, Piece};
use super::runs::Run;
use crate::board::Board;
use crate::files::read::Layout;
use crate::files::read::reading::coordinates_of;
use crate::files::read::record::{Record, Value};

/// Fewer numbers than this are just part of a sentence.
const FEWEST_NUMBERS: usize = 3;

type Rows = Vec<Vec<Value>>;

/// How many squares it has, their layout and their record. `None` if it is no list of squares.
pub(super) fn of(run: &Run, board: &Board) -> Option<(usize, Layout, Record)> {
    let values = || run.pieces.iter().flat_map(|piece| &piece.values).copied();
    let listed = |layout, values: Vec<Value>| {
        let per_square = if layout == Layout::Pairs { coordinates_of(board) } else { 1 };
        Some((values.len() / per_square, layout, Record::of(values)))
    };
    match run.pieces[0].kind {
        Kind::Names => return listed(Layout::Names, values().collect()),
        Kind::Pairs => return listed(Layout::Pairs, values().collect()),
        Kind::Numbers => {}
    }
    let has_names = values().any(|value| matches!(value, Value::Name { .. }));
    if !has_names && numbers_in(values()).len() < FEWEST_NUMBERS.min(board.square_count()) {
        return None;
    } else if let Some(network) = &board.network {
        let is_named = |value: Value| {
            value.number().is_some_and(|number| network.vertex(&number.to_string()).is_some())
        };
        let layout =
            if has_names || values().any(is_named) { Layout::Names } else { Layout::Indices };
        return listed(layout, values().filter(|value| value.is_square()).collect());
    }
    let rows = without_labels(rows_of(run), board);
    let numbers = numbers_in(rows.iter().flatten().copied());
    let side = board.axes().iter().map(|axis| axis.length).max().unwrap_or(0) as i64;
    let are_small = 10 * numbers.iter().filter(|number| number.number() <= Some(side)).count()
        >= 9 * numbers.len();
    let fits_board = |row: &&Vec<Value>| {
        row.len() == board.columns() || (board.has_holes() && row.len() < board.columns())
    };
    if are_small && board.square_count() as i64 > 2 * side && !is_sparse(&rows, board) {
        listed(Layout::Pairs, numbers)
    } else if (2..=board.rows()).contains(&rows.len())
        && 2 * rows.iter().filter(fits_board).count() > rows.len()
    {
        Some(grid(rows, board))
    } else {
        listed(Layout::Indices, numbers)
    }
}

fn numbers_in(values: impl Iterator<Item = Value>) -> Vec<Value> {
    values.filter(|value| value.number().is_some()).collect()
}

/// Whether it is a grid in which most cells have no step yet.
fn is_sparse(rows: &Rows, board: &Board) -> bool {
    let is_step = |value: &&Value| value.number() > Some(0);
    rows.len() == board.rows()
        && rows.iter().all(|row| row.len() == board.columns())
        && 2 * rows.iter().flatten().filter(is_step).count() < board.square_count()
}

/// A row is a line, or a bracket however many lines it takes.
fn rows_of(run: &Run) -> Rows {
    let is_one_row = |a: &&Piece, b: &&Piece| a.bracket == b.bracket && a.bracket != 0;
    let cells = |row: &[&Piece]| row.iter().flat_map(|piece| piece.values.clone()).collect();
    run.pieces.chunk_by(is_one_row).map(cells).collect()
}

/// Drops the numbers along the edges of a grid, and those of the steps in a table.
fn without_labels(mut rows: Rows, board: &Board) -> Rows {
    let counts = |values: &mut dyn Iterator<Item = Value>, len: usize| {
        let numbers = Vec::from_iter(values.filter_map(Value::number));
        let steps_by = |change| numbers.is_sorted_by(|a, b| a.checked_add(change) == Some(*b));
        numbers.len() == len
            && len > 2
            && numbers.iter().min() <= Some(&1)
            && (steps_by(1) || steps_by(-1))
    };
    let is_header = |row: &Vec<Value>| counts(&mut row.iter().copied(), board.columns());
    if rows.len() > board.rows() && is_header(&rows[0]) {
        rows.remove(0);
    }
    if rows.len() == board.rows() + 1 {
        rows.pop_if(|last| is_header(last));
    }
    // The dash of a list's item is no cell.
    for row in rows.iter_mut().filter(|row| row.len() != board.columns() && row[0] == Value::Mark) {
        row.remove(0);
    }
    let width = rows[0].len();
    let is_grid =
        rows.len() == board.rows() && (board.columns() + 1..=board.columns() + 2).contains(&width);
    let is_table = rows.len() > board.rows() && (2..=coordinates_of(board) + 1).contains(&width);
    if (is_grid || is_table) && counts(&mut rows.iter().map(|row| row[0]), rows.len()) {
        for row in &mut rows {
            row.remove(0);
            row.truncate(if is_grid { board.columns() } else { width });
        }
    }
    rows
}

/// A grid that stops early is filled up with empty rows, so that it is short and not unreadable.
fn grid(mut rows: Rows, board: &Board) -> (usize, Layout, Record) {
    if !board.has_holes() {
        rows.resize(board.rows(), Vec::new());
        for row in &mut rows {
            if row.len() > board.columns() {
                row.retain(|value| value.number().is_some());
            }
            row.resize(row.len().max(board.columns()), Value::Mark);
        }
    }
    let mut record = Record::default();
    for row in rows {
        record.values.extend(row);
        record.row_ends.push(record.values.len());
    }
    let steps = record.values.iter().filter(|value| value.number() > Some(0)).count();
    (steps, Layout::Grid, record)
}
