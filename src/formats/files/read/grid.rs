//! Finds the square of each number in a numbered grid.

use super::record::{Record, Value};
use crate::model::board::Board;

/// The squares of each row of the board that has any.
pub(super) fn squares_by_row(board: &Board) -> Vec<Vec<u32>> {
    let squares: Vec<u32> = board.squares().collect();
    squares
        .chunk_by(|&a, &b| board.position(a).0 == board.position(b).0)
        .map(<[_]>::to_vec)
        .collect()
}

/// Each number with the index of its cell, which may be a hole. Fails if the shape is not the board's.
pub(super) fn numbers(
    record: &Record,
    board: &Board,
    board_rows: &[Vec<u32>],
) -> Result<Vec<(i64, u32)>, String> {
    let numbered = |values: &[Value], cells: &mut dyn Iterator<Item = u32>| {
        Vec::from_iter(
            values.iter().zip(cells).filter_map(|(value, cell)| Some((value.number()?, cell))),
        )
    };
    if record.row_ends.is_empty() {
        return match record.values.len() {
            cells if cells == board.rows() * board.columns() => {
                Ok(numbered(&record.values, &mut (0..)))
            }
            cells if cells == board.square_count() => {
                Ok(numbered(&record.values, &mut board.squares()))
            }
            cells => {
                Err(format!("the grid has {cells} cells, which does not fit the {board} board"))
            }
        };
    }
    let starts = [0].into_iter().chain(record.row_ends.iter().copied());
    let mut rows = Vec::from_iter(starts.zip(&record.row_ends).map(|(start, &end)| start..end));
    if rows.len() == board.rows() && board_rows.len() < board.rows() {
        return Ok(numbered(&record.values, &mut (0..)));
    }
    if rows.len() > board_rows.len() {
        rows.retain(|row| {
            record.values[row.clone()]
                .iter()
                .any(|value| value.number().is_some_and(|number| number > 0))
        });
    }
    let last_line = record.lines.map_or(String::new(), |(_, last)| format!(" after line {last}"));
    if rows.len() < board_rows.len() {
        return Err(format!("the grid stops{last_line}, short of the {board} board"));
    } else if rows.len() > board_rows.len() {
        return Err(format!("the grid has {} rows, too many for the {board} board", rows.len()));
    }
    let full_row = rows
        .iter()
        .find(|row| row.len() == board.columns())
        .and_then(|row| record.spans.get(row.clone()));
    let mut numbers = Vec::new();
    for (index, (row, squares)) in rows.iter().zip(board_rows).enumerate() {
        let values = &record.values[row.clone()];
        let spans = record.spans.get(row.clone()).unwrap_or_default();
        let row_start = squares[0] - board.position(squares[0]).1 as u32;
        let Some(cells) = cells_of_row(
            values,
            squares,
            row_start,
            board.columns(),
            full_row.and_then(|full| aligned(spans, full)),
        ) else {
            let found = values.iter().filter(|value| value.number().is_some()).count();
            return Err(format!(
                "row {} of the grid has {found} step numbers, but that row of the board has {} squares",
                index + 1,
                squares.len()
            ));
        };
        numbers.extend(cells);
    }
    Ok(numbers)
}

/// The columns of a short row with gaps, if its cells line up with those of a full one.
fn aligned(spans: &[(u32, u32)], full: &[(u32, u32)]) -> Option<Vec<u32>> {
    let column = |span: &(u32, u32)| {
        let column = full.partition_point(|other| other.1 <= span.0);
        (full.get(column)?.0 < span.1).then_some(column as u32)
    };
    let columns: Vec<u32> = spans.iter().map(column).collect::<Option<_>>()?;
    let has_gap = columns.last().is_some_and(|&last| last as usize >= columns.len());
    (has_gap && columns.is_sorted_by(|a, b| a < b)).then_some(columns)
}

/// A row that shows its holes is read by position. One that leaves them out is read in order.
fn cells_of_row(
    mut values: &[Value],
    squares: &[u32],
    row_start: u32,
    columns: usize,
    aligned: Option<Vec<u32>>,
) -> Option<Vec<(i64, u32)>> {
    let by_column = |values: &[Value], columns: &mut dyn Iterator<Item = u32>| {
        Some(Vec::from_iter(
            values
                .iter()
                .zip(columns)
                .filter_map(|(value, column)| Some((value.number()?, row_start + column))),
        ))
    };
    // A spreadsheet's margin.
    while let ([rest @ .., Value::Blank] | [Value::Blank, rest @ ..], true) =
        (values, values.len() > columns)
    {
        values = rest;
    }
    let numbers = Vec::from_iter(values.iter().filter_map(|value| value.number()));
    let shows_holes = values.contains(&Value::Mark)
        || (numbers.len() < columns && values.contains(&Value::Blank));
    match aligned {
        _ if values.len() == columns => by_column(values, &mut (0..)),
        Some(aligned) if numbers.len() == values.len() && values.len() < columns => {
            by_column(values, &mut aligned.into_iter())
        }
        _ if values.len() < columns && (shows_holes || numbers.len() > squares.len()) => {
            by_column(values, &mut (0..))
        }
        _ => (numbers.len() == squares.len())
            .then(|| numbers.into_iter().zip(squares.iter().copied()).collect()),
    }
}
