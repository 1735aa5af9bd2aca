//! The grammar of a board file: titles, perhaps a size line, one grid, and notes.

use super::cells::normalised;
use super::labels::{self, Surroundings};
use super::lines::{GridLine, LineKind};
use super::{Grid, GridShape, clue, nested};
use crate::base::error::{Result, invalid, quoted};
use crate::base::text::{number, numbered_lines};
use crate::model::board::{MAX_SIDE, size};

/// A few more than the longest side needs, with tall cells and rules between them.
const MOST_LINES: usize = 8 * MAX_SIDE;

/// The one grid of a file. A word for which `is_named_mark` holds is a cell, and makes no line a title.
pub(in crate::formats::boards) fn only_grid(
    text: &str,
    is_named_mark: &dyn Fn(&str) -> bool,
) -> Result<Grid> {
    let lines =
        numbered_lines(text).map(|(number, text)| GridLine::new(number, text, is_named_mark));
    let lines = lines.filter(|line| line.kind != LineKind::Empty);
    let is_list = |line: &GridLine| !is_named_mark("[") && nested::begins(&line.text);
    let first = lines.clone().find(|line| line.kind != LineKind::Words || is_list(line));
    if let Some(first) = first.filter(is_list) {
        let titles = lines.take_while(|line| line.number < first.number).count();
        let grid = nested::grid(numbered_lines(text).skip(first.number - 1))?;
        return Ok(Grid { skipped_lines: titles, ..grid });
    }

    let lines = Vec::from_iter(lines.take(MOST_LINES + 1));
    if lines.len() > MOST_LINES {
        invalid!("a side of the board is over the limit of {MAX_SIDE}");
    }
    let mut words = Vec::new();
    let mut body = Vec::<GridLine>::new();
    let mut interruption = None;
    for (index, line) in lines.iter().enumerate() {
        if line.kind == LineKind::Words {
            words.push(line);
            let is_comment = line.text.trim_start().starts_with("# ")
                || line.text.trim_start().starts_with("//");
            interruption = interruption.or((!body.is_empty() && !is_comment).then_some(line));
        } else if is_underline(&lines, index) {
            continue;
        } else if let Some(words) = interruption {
            invalid!(
                "line {}: {} stands between lines of cells, so it is a row with a word in it, or the title \
                 of a second grid. A board file has one grid. If a word is a mark, name it with `hole` or `empty`",
                words.number,
                quoted(words.text.trim())
            );
        } else {
            body.push(line.clone());
        }
    }
    match (words.first(), body.iter().any(|line| line.kind == LineKind::Cells)) {
        (_, true) => {}
        (None, false) => invalid!("the file is empty"),
        (Some(first), false) => invalid!(
            "no grid: every line reads as a title, as {} does. If a word is a mark, name it with `hole` or `empty`",
            quoted(first.text.trim())
        ),
    }
    let setting = Surroundings { has_bar_for_mark: is_named_mark("|"), ..Surroundings::default() };
    let mut grid = match below_size_line(&body, setting)? {
        Some(grid) => grid,
        None => {
            check_is_one_grid(&body)?;
            labels::grid(&body, setting)?
        }
    };
    grid.skipped_lines += words.len();
    words.into_iter().try_for_each(|line| check_is_no_row(line, &grid))?;
    Ok(grid)
}

/// Whether a line only underlines a title, or stands above it.
fn is_underline(lines: &[GridLine], index: usize) -> bool {
    let line = &lines[index];
    let text = line.text.trim();
    let is_title = |other: Option<&GridLine>| {
        other.is_some_and(|other| {
            other.kind == LineKind::Words && other.number.abs_diff(line.number) == 1
        })
    };
    let is_title_above = is_title(index.checked_sub(1).map(|above| &lines[above]));
    let is_mark = |sign: char| {
        lines.iter().any(|other| {
            other.kind == LineKind::Cells && other.text.contains(sign) && other.text.trim() != text
        })
    };
    let is_run_of = |&sign: &char| text.len() > 2 && text.chars().all(|letter| letter == sign);
    let is_first = || lines[..index].iter().all(|line| line.kind == LineKind::Words);
    ['=', '-', '~', '*'].iter().find(|sign| is_run_of(sign)).is_some_and(|&sign| {
        (is_title(lines.get(index + 1)) && is_first()) || (is_title_above && !is_mark(sign))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let separates = |letter: char| letter.is_whitespace() || letter == ',' || letter == ';';
    text.split(separates).filter(|word| !word.is_empty())
}

/// The rest of the grid, if its first line is `ROWS COLS`, or the side of a square board, and matches.
fn below_size_line(lines: &[GridLine], setting: Surroundings) -> Result<Option<Grid>> {
    let numbers_in = |line: &GridLine| match size(&line.text) {
        Some((rows, columns)) if number(&line.text).is_none() => Some(vec![rows, columns]),
        _ => words(&line.text)
            .take(4)
            .map(|word| number(&normalised(word)))
            .collect::<Option<Vec<_>>>(),
    };
    let Some(numbers) =
        numbers_in(&lines[0]).filter(|numbers| lines.len() > 1 && !numbers.contains(&0))
    else {
        return Ok(None);
    };
    // A number with separators after it is a row, and so is one that begins with an empty square.
    let lone_number =
        |line: &GridLine| if line.text.trim().starts_with('0') { None } else { number(&line.text) };
    if numbers.len() == 1 && lone_number(&lines[0]).is_none() {
        return Ok(None);
    }
    let second = Vec::from_iter(lone_number(&lines[1]));
    let stated = match (&numbers[..], &second[..]) {
        (&[rows, columns], _) => vec![(1, rows, columns)],
        (&[rows], &[columns]) if rows > 1 && columns > 1 => {
            vec![(2, rows, columns), (1, rows, rows)]
        }
        (&[side], _) if side > 1 => vec![(1, side, side)],
        _ => Vec::new(),
    };
    for (skipped_lines, rows, columns) in stated {
        let shape = GridShape { rows, columns, squares: Vec::new() };
        let grid =
            labels::grid(&lines[skipped_lines..], Surroundings { shape: Some(&shape), ..setting });
        if let Some(grid) = grid.ok().filter(|grid| shape.is_that_of(grid)) {
            return Ok(Some(Grid { skipped_lines, ..grid }));
        }
    }
    // Numbers that do not match are a short row of clues, unless they nearly do.
    let Ok(grid) = labels::grid(&lines[1..], setting) else { return Ok(None) };
    let rows = grid.rows.len();
    let columns = grid.columns();
    let is_only_short_row =
        columns > numbers.len().max(2) && grid.rows.iter().all(|row| row.cells.len() == columns);
    let nearly_matches = match numbers[..] {
        [side] => side > 1 && !grid.is_compact && (side == rows || side == columns),
        [a, b] => a == rows || b == columns || (b, a) == (rows, columns),
        [a, b, ..] => (a, b) == (rows, columns) || (b, a) == (rows, columns),
        [] => false,
    };
    if is_only_short_row && nearly_matches {
        invalid!(
            "line {}: {} looks like the size of the board, but the grid below is {rows}x{columns}: \
             correct it, or fill it out with holes if it is a row",
            lines[0].number,
            quoted(lines[0].text.trim())
        );
    }
    Ok(None)
}

/// An empty line makes no difference, unless it sets apart what look like several puzzles.
fn check_is_one_grid(lines: &[GridLine]) -> Result<()> {
    let blocks = Vec::from_iter(lines.chunk_by(|a, b| a.number + 1 == b.number));
    let is_like_first = |block: &&[GridLine]| {
        let has_clue = |line: &GridLine| line.text.contains(|digit| ('1'..='9').contains(&digit));
        block.len() == blocks[0].len() && block.iter().any(has_clue)
    };
    if blocks.len() < 2 || blocks[0].len() < 3 || !blocks.iter().all(is_like_first) {
        return Ok(());
    }
    let Ok(first) = labels::grid(blocks[0], Surroundings::default()) else { return Ok(()) };
    if 2 * first.rows.len() > first.columns() {
        invalid!(
            "line {} may begin a second grid, and a board file has one. If it is all one board, remove the \
             empty line above it",
            blocks[1][0].number
        );
    }
    Ok(())
}

/// A first or last row with a cell such as `NA` must not vanish as a title, nor a header that has an index under it.
fn check_is_no_row(title: &GridLine, grid: &Grid) -> Result<()> {
    let line = title.number;
    let title = &*title.text;
    let edge_rows = [&grid.rows[0], &grid.rows[grid.rows.len() - 1]];
    let known = Vec::from_iter(
        edge_rows.iter().flat_map(|row| &row.cells).flatten().map(|cell| &*cell.text),
    );
    let separates = |letter: char| {
        letter.is_whitespace() || ",;".contains(letter) || crate::base::text::is_bar(letter)
    };
    let written =
        Vec::from_iter(title.split(separates).filter(|word| !word.is_empty()).take(MAX_SIDE + 1));
    let is_cell = |word: &&str| {
        let cell = normalised(word);
        known.contains(&&*cell) || clue(&cell).is_some() || cell == "0"
    };
    let cells = written.iter().filter(|word| is_cell(word)).count();
    let is_cut_as_wide =
        [',', ';', '\t'].into_iter().any(|sign| title.split(sign).count() == grid.columns().max(2));
    let is_as_wide = written.len() == grid.columns() || is_cut_as_wide;
    let is_long_row = cells > 2 && cells + 1 >= grid.columns() && written.len() <= cells + 2;
    if (is_as_wide && 2 * cells > written.len()) || is_long_row {
        let word =
            quoted(written.iter().find(|word| !is_cell(word)).unwrap_or(&title).trim_matches('"'));
        invalid!(
            "line {line} could be a title or a row, because of the cell {word}: correct the cell, \
             remove the line, or name it with `hole={word}` or `empty={word}`"
        );
    }
    if is_cut_as_wide
        && written.len() + 1 >= grid.columns()
        && !grid.has_labels
        && labels::has_counting_column(grid)
    {
        invalid!(
            "line {line} may be a header, and the first column of the grid its index: remove both, or just the line"
        );
    }
    Ok(())
}
