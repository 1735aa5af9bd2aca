//! Tells from the shape of a run what its numbers are.

use super::pieces::{Fragment, FragmentKind};
use super::runs::{MOST_MENTIONED, Streak};
use crate::formats::files::read::Layout;
use crate::formats::files::read::reading::coordinates_of;
use crate::formats::files::read::record::{Record, Value};
use crate::model::board::Board;

/// Fewer numbers than this are just part of a sentence.
const FEWEST_NUMBERS: usize = 3;

type NumberRows = Vec<Vec<Value>>;

/// A run that may be the answer.
pub(super) struct Contender {
    pub layout: Layout,
    pub record: Record,
    pub squares: usize,
    /// Whether it has at least half as many squares as the board.
    pub is_long: bool,
    /// Whether it is more than a few squares that a sentence mentions.
    pub is_list: bool,
}

/// `None` if it is no list of squares.
pub(super) fn of(run: &Streak, board: &Board) -> Option<Contender> {
    let (squares, layout, record) = record_of(run, board)?;
    let is_long = 2 * squares >= board.square_count();
    let first = run.pieces[0];
    let is_mention =
        first.is_in_prose && (squares <= MOST_MENTIONED || !(is_long || first.is_in_first_line));
    let is_list = !is_mention || squares >= board.square_count();
    Some(Contender { layout, record, squares, is_long, is_list })
}

/// How many squares it has, their layout and their record.
fn record_of(run: &Streak, board: &Board) -> Option<(usize, Layout, Record)> {
    let all = run.values();
    let values = || all.iter().copied();
    let listed = |layout, values: Vec<Value>| {
        let per_square = if layout == Layout::Pairs { coordinates_of(board) } else { 1 };
        Some((values.len() / per_square, layout, Record::of(values)))
    };
    match run.pieces[0].kind {
        FragmentKind::Names => return listed(Layout::Names, all),
        FragmentKind::Pairs => return listed(Layout::Pairs, all),
        FragmentKind::Numbers | FragmentKind::Edges => {}
    }
    let has_names = values().any(|value| matches!(value, Value::Name { .. }));
    if !has_names && numbers_in(values()).len() < FEWEST_NUMBERS.min(board.square_count()) {
        return None;
    } else if let Some(network) = &board.network {
        let layout = if has_names || network.has_numbers_for_names() {
            Layout::Names
        } else {
            Layout::Indices
        };
        let vertices = Vec::from_iter(values().filter(|value| value.is_square()));
        let are_pairs = run.pieces.len() > 1 && run.pieces.iter().all(|piece| piece.squares == 2);
        return listed(layout, if are_pairs { path_along(&vertices)? } else { vertices });
    }
    let rows = without_step_numbers(rows_of(run), board);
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

/// The path that a graph's edges make, taken in their order and either way round, if they make one.
fn path_along(ends: &[Value]) -> Option<Vec<Value>> {
    let (edges, _) = ends.as_chunks::<2>();
    let is_forwards = edges.array_windows().all(|[a, b]| a[1] == b[0]);
    let mut path = edges[0].to_vec();
    if !is_forwards && !edges[1].contains(&path[1]) {
        path.reverse();
    }
    for &[a, b] in &edges[1..] {
        let last = path[path.len() - 1];
        if a != last && b != last {
            return None;
        }
        let next = if a == last { b } else { a };
        let is_closing = path.len() == edges.len() && next == path[0];
        if !is_forwards && !is_closing && path.contains(&next) {
            return None;
        }
        path.push(next);
    }
    Some(path)
}

fn numbers_in(values: impl Iterator<Item = Value>) -> Vec<Value> {
    values.filter(|value| value.number().is_some()).collect()
}

/// Whether it is a grid in which most cells have no step yet.
fn is_sparse(rows: &NumberRows, board: &Board) -> bool {
    let is_step = |value: &&Value| value.number() > Some(0);
    rows.len() == board.rows()
        && rows.iter().all(|row| row.len() == board.columns())
        && 2 * rows.iter().flatten().filter(is_step).count() < board.square_count()
}

/// A row is a line, or a bracket however many lines it takes.
fn rows_of(run: &Streak) -> NumberRows {
    let is_one_row = |a: &&Fragment, b: &&Fragment| a.bracket == b.bracket && a.bracket != 0;
    let cells = |row: &[&Fragment]| row.iter().flat_map(|piece| piece.values.clone()).collect();
    run.pieces.chunk_by(is_one_row).map(cells).collect()
}

/// Drops the numbers of the steps in a table that has a row for each.
fn without_step_numbers(mut rows: NumberRows, board: &Board) -> NumberRows {
    // The dash of a list's item is no cell.
    for row in rows.iter_mut().filter(|row| row.len() != board.columns() && row[0] == Value::Mark) {
        row.remove(0);
    }
    let width = rows[0].len();
    let is_table =
        rows.len() > board.rows().max(2) && (2..=coordinates_of(board) + 1).contains(&width);
    let count_from =
        |first: i64| rows.iter().zip(first..).all(|(row, step)| row[0] == Value::Number(step));
    if is_table && (count_from(0) || count_from(1)) {
        for row in &mut rows {
            row.remove(0);
            row.truncate(width);
        }
    }
    rows
}

/// A grid that stops early is filled up with empty rows, so that it is short and not unreadable.
fn grid(mut rows: NumberRows, board: &Board) -> (usize, Layout, Record) {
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
