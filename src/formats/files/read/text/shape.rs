//! Tells from the shape of a text's cells whether they are grids, pairs, indices or names.

use std::collections::BTreeMap;

use super::grouper::GridRows;
use super::lexer::{Line, Token};
use super::sieve::squares_in;
use crate::base::error::{Result, invalid};
use crate::formats::files::read::grid::squares_by_row;
use crate::formats::files::read::record::Value;
use crate::formats::files::read::{Layout, ReadOptions};
use crate::model::board::{Board, Network};

/// The cells of each line that has any.
pub(super) type CellLines<'a> = Vec<(&'a Line, Vec<Token>)>;

/// The runs of cells that share their innermost bracket, or their line.
fn runs<'a>(lines: &'a CellLines, rows: GridRows) -> Vec<Vec<&'a Token>> {
    let cells = Vec::from_iter(
        lines.iter().flat_map(|(line, cells)| cells.iter().map(|cell| (line.number, cell))),
    );
    let is_same = |a: &(u64, &Token), b: &(u64, &Token)| match rows {
        GridRows::Brackets => {
            a.1.brackets[0] == b.1.brackets[0] && (a.1.brackets[0] != 0 || a.0 == b.0)
        }
        GridRows::Lines => a.0 == b.0,
    };
    cells.chunk_by(is_same).map(|run| run.iter().map(|&(_, cell)| cell).collect()).collect()
}

/// What makes the rows, if the cells have the shape of the board.
pub(super) fn grid_rows(
    lines: &CellLines,
    board: &Board,
    may_span_lines: bool,
) -> Option<GridRows> {
    let board_rows = squares_by_row(board);
    let steps = board.square_count();
    [GridRows::Lines, GridRows::Brackets].into_iter().skip(usize::from(!may_span_lines)).find(
        |&rows| {
            let runs = runs(lines, rows);
            let numbers = |run: &[&Token]| {
                run.iter()
                    .filter(|cell| {
                        cell.value.number().is_some_and(|number| number > 0 || !board.has_holes())
                    })
                    .count()
            };
            let fits = |(run, row): &(&Vec<&Token>, &Vec<u32>)| {
                run.len() == board.columns() || numbers(run) == row.len()
            };
            let is_whole_tour = |run: &Vec<&Token>| {
                run.len() == steps
                    && run.iter().all(|cell| cell.value.is_square())
                    && (board_rows.len() > 1 || run.iter().any(|cell| cell.follows_comma))
            };
            let is_lone_index = steps == 1
                && runs.first().is_some_and(|run| {
                    run.len() == 1 && run[0].value.number() == board.squares().next().map(i64::from)
                });
            let is_index_list = is_lone_index
                || (runs.iter().any(is_whole_tour)
                    && (steps != board.columns()
                        || board_rows.len() == 1
                        || runs.iter().all(is_whole_tour)));
            2 * runs.iter().zip(&board_rows).filter(fits).count() > board_rows.len().min(runs.len())
                && !is_index_list
        },
    )
}

/// A grid of the board turned on its side has as many numbers as a list of indices.
pub(super) fn check_is_not_transposed(lines: &CellLines, board: &Board) -> Result<()> {
    let runs = runs(lines, GridRows::Brackets);
    let rows = board.rows();
    let columns = board.columns();
    if rows.min(columns) > 1
        && rows != board.square_count()
        && runs.len() >= columns
        && runs.iter().all(|run| run.len() == rows)
    {
        invalid!(
            "it looks like a grid of {columns}x{rows}, but the board is {board}: a size has rows first. \
             If it is a list, give `layout=indices`"
        );
    }
    Ok(())
}

/// Numbers are the names of vertices where some vertex has a number for its name. Only in ktour's own
/// tables, and in TSPLIB's, can they be indices all the same, if more of them fit so.
pub(super) fn layout_of_vertices(
    lines: &CellLines,
    network: &Network,
    options: &ReadOptions,
) -> Layout {
    let values = || lines.iter().flat_map(|(_, cells)| cells).map(|cell| cell.value);
    let is_name = |value: &Value| match value.number() {
        Some(number) => network.vertex(&number.to_string()).is_some(),
        None => value.is_square(),
    };
    if options.index_base.is_none() && options.base.is_none() && network.has_numbers_for_names() {
        return Layout::Names;
    }
    let first = i64::from(options.index_base.unwrap_or(0));
    let is_index = |number: &i64| (first..first + network.names.len() as i64).contains(number);
    let has_more_indices = values().filter_map(Value::number).filter(is_index).count()
        > values().filter(is_name).count();
    if has_more_indices || options.base.is_some() { Layout::Indices } else { Layout::Names }
}

pub(super) fn layout(lines: &CellLines, has_shape_of_grid: bool, board: &Board) -> Layout {
    let cells = || lines.iter().flat_map(|(_, cells)| cells);
    let numbers = Vec::from_iter(cells().filter_map(|cell| cell.value.number()));
    if 2 * numbers.len() < lines.iter().map(|(_, cells)| squares_in(cells)).sum() {
        return Layout::Names;
    }
    let runs = runs(lines, GridRows::Brackets);
    let steps = board.square_count();
    let run_size = typical(runs.iter().map(Vec::len));
    let side = board.axes().iter().map(|axis| axis.length).max().unwrap_or(0) as i64;
    let are_small =
        10 * numbers.iter().filter(|&&number| number <= side).count() >= 9 * numbers.len();
    let alternates = |run: &Vec<&Token>| {
        run.len() > 2
            && run
                .iter()
                .zip([false, true].into_iter().cycle())
                .all(|(cell, is_second)| cell.follows_comma == is_second)
    };
    let is_pairs = match run_size {
        _ if steps <= 2 => false,
        _ if board.layers().is_some() => are_small && steps as i64 > 2 * side + 2,
        // A grid two wide has the same shape, but larger numbers and fewer lines.
        2 if has_shape_of_grid => are_small && runs.len() > board.rows(),
        2 => true,
        size => {
            !has_shape_of_grid
                && ((are_small && size > steps + 1) || runs.first().is_some_and(alternates))
        }
    };
    match (is_pairs, has_shape_of_grid) {
        (true, _) => Layout::Pairs,
        (_, true) => Layout::Grid,
        _ => Layout::Indices,
    }
}

/// The size that holds the most cells in all.
pub(super) fn typical(sizes: impl Iterator<Item = usize>) -> usize {
    let mut cells = BTreeMap::new();
    sizes.for_each(|size| *cells.entry(size).or_insert(0) += size);
    cells.into_iter().max_by_key(|&(_, cells)| cells).map_or(0, |(size, _)| size)
}
