//! Cuts the rows of a grid into cells: at bars, at signs, at spaces, or else into characters.

use std::collections::HashSet;

use super::cells::{Cell, clue, normalised};
use super::lines::GridLine;
use super::{Grid, GridRow};
use crate::base::error::{Result, invalid, quoted};
use crate::base::split::{CellSplitter, Separator, unquoted};
use crate::base::text::is_bar;
use crate::model::board::{MAX_CELLS, MAX_SIDE, check_size};

/// A line's number and text.
type NumberedLine<'a> = (usize, &'a str);

pub(super) fn grid(rows: &[GridLine], has_bar_for_mark: bool) -> Result<Grid> {
    let mut lines = Vec::from_iter(rows.iter().map(|row| (row.number, &*row.text)));
    let occurs = |sign: char| lines.iter().any(|(_, text)| text.contains(sign));
    // Stray tabs among spaces are just more space.
    let tabs_are_padding = || {
        let mut cells = lines.iter().flat_map(|(_, text)| text.split('\t'));
        cells.any(|cell| cell.trim().contains(' '))
    };
    let mut is_compact = false;
    let rows = if !has_bar_for_mark && rows.iter().any(|row| row.bars() > 0) {
        barred(&lines)?
    } else if occurs(';') {
        separated(&lines, ";")?
    } else if occurs(',') {
        separated(&lines, ",")?
    } else if occurs('\t') && !tabs_are_padding() {
        separated(&lines, "\t")?
    } else {
        lines.retain(|(_, text)| !text.trim().is_empty());
        let has_spaces = lines.iter().any(|(_, text)| text.trim().contains(char::is_whitespace));
        is_compact = if has_spaces { are_spaces_holes(&lines)? } else { !is_one_column(&lines) };
        if is_compact { compact(&lines)? } else { spaced(&lines)? }
    };
    let grid = Grid { rows, may_be_padded: true, is_compact, ..Grid::default() };
    check_size(grid.rows.len(), grid.columns())?;
    Ok(grid)
}

fn barred(lines: &[NumberedLine]) -> Result<Vec<GridRow>> {
    let bars = |text: &str| text.matches(is_bar).count();
    let usual = bars(lines[lines.len() / 2].1);
    if let Some((line, text)) = lines.iter().find(|(_, text)| bars(text) != usual) {
        invalid!(
            "line {line}: {} has {} bars, and other rows of the grid have {usual}. If a bar is a mark, name it \
             with `hole` or `empty`",
            quoted(text.trim()),
            bars(text)
        );
    }
    check_size(lines.len(), usual.saturating_sub(1).max(1))?;
    let margin = [' ', '\t', '"'];
    let has_left =
        lines.iter().all(|(_, text)| text.trim_start_matches(margin).starts_with(is_bar));
    let has_right =
        has_left && lines.iter().all(|(_, text)| text.trim_end_matches(margin).ends_with(is_bar));
    let parts = |&(line, text): &NumberedLine<'_>| {
        let parts = text.split(is_bar).take(usual + usize::from(!has_right)).skip(has_left.into());
        (line, Vec::from_iter(parts.map(|part| part.trim_end().to_owned())))
    };
    let lines = Vec::from_iter(lines.iter().map(parts));
    // Bars may also stand only round the board, or round blocks of its cells.
    if lines
        .iter()
        .flat_map(|(_, parts)| parts)
        .any(|part| part.trim().trim_matches('"').trim().contains([' ', '\t']))
    {
        return in_blocks(&lines);
    }
    let row = |(line, parts): &(usize, Vec<String>)| GridRow {
        line: *line,
        cells: parts.iter().enumerate().map(|(column, text)| cell(text, column)).collect(),
    };
    Ok(lines.iter().map(row).collect())
}

/// Each block of columns is a grid with spaces between its cells. The blocks are put side by side.
fn in_blocks(lines: &[(usize, Vec<String>)]) -> Result<Vec<GridRow>> {
    let mut rows =
        Vec::from_iter(lines.iter().map(|&(line, _)| GridRow { line, cells: Vec::new() }));
    let mut width = 0;
    for block in 0..lines[0].1.len() {
        let part = Vec::from_iter(lines.iter().map(|(line, parts)| (*line, &*parts[block])));
        let part = spaced(&part)?;
        let part_width = part.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        check_size(rows.len(), width + part_width.max(1))?;
        for (row, more) in rows.iter_mut().zip(part) {
            row.cells.resize(width, None);
            row.cells.extend(more.cells);
        }
        width += part_width;
    }
    Ok(rows)
}

/// Whether some lines are one character, and the rest are longer clues that so many rows can reach.
fn is_one_column(lines: &[NumberedLine]) -> bool {
    let cells = lines.iter().map(|(_, text)| text.trim());
    let long = Vec::from_iter(cells.filter(|cell| cell.chars().count() > 1));
    let is_clue = |cell: &&str| {
        !cell.starts_with('0') && clue(&normalised(cell)).is_some_and(|step| step <= lines.len())
    };
    (1..lines.len()).contains(&long.len()) && long.iter().all(is_clue)
}

/// Whether the spaces are holes among cells of one character, as in `####` over `#  #`. That shows
/// in a word that is no number, and covers two words of a line beside it. That is refused
/// if some row is nothing but single cells with spaces between, and the grid has a mark for holes of its own.
fn are_spaces_holes(lines: &[NumberedLine]) -> Result<bool> {
    let is_spelled_out = |word: &str| {
        word.len() > 2 && clue(&normalised(word)).is_none() && normalised(word) != "-1"
    };
    let covers_two = |long: &str, other: &str| {
        let others = Vec::from_iter(spans(other).take(MAX_SIDE).map(|(span, _)| span));
        spans(long).take(MAX_SIDE).filter(|(_, word)| is_spelled_out(word)).any(|(span, _)| {
            let first = others.partition_point(|other| other.end <= span.start);
            others.get(first + 1).is_some_and(|second| second.start < span.end)
        })
    };
    let word_count = |text: &str| text.split_whitespace().count();
    let unbroken = lines.array_windows().find_map(|[a, b]| {
        let covering =
            [(a, b), (b, a)].into_iter().find(|(long, other)| covers_two(long.1, other.1));
        let (long, _) = covering?;
        (word_count(a.1) != word_count(b.1)).then_some(long)
    });
    let Some((line, text)) = unbroken else { return Ok(false) };
    let is_separated = |text: &str| {
        word_count(text) > 2
            && text.split_whitespace().all(|word| word.chars().count() == 1 || clue(word).is_some())
    };
    let has_two_marks = || {
        let marks = lines.iter().flat_map(|(_, text)| text.chars());
        HashSet::<char>::from_iter(
            marks.filter(|letter| !letter.is_whitespace() && !('1'..='9').contains(letter)),
        )
        .len()
            > 1
    };
    if lines.iter().any(|(_, text)| is_separated(text)) && has_two_marks() {
        invalid!(
            "line {line}: {} is no row of the grid, whose other rows have spaces between their cells",
            quoted(text.trim())
        );
    }
    Ok(true)
}

/// Refuses an oversized grid before its cells are stored.
fn check_widths(lines: &[NumberedLine], width: impl Fn(&str) -> usize) -> Result<()> {
    check_size(lines.len(), lines.iter().map(|(_, text)| width(text)).max().unwrap_or(0))
}

fn cell(text: &str, column: usize) -> Option<Cell> {
    Some(Cell { text: normalised(text).into(), column: column as u32 + 1 })
}

fn separated(lines: &[NumberedLine], separator: &'static str) -> Result<Vec<GridRow>> {
    check_widths(lines, |text| text.split(separator).count())?;
    let row = |&(line, text): &NumberedLine| {
        let cells = CellSplitter::new(text, Separator::Signs(separator)).enumerate();
        GridRow {
            line,
            cells: cells.map(|(column, at)| cell(&unquoted(&text[at]), column)).collect(),
        }
    };
    Ok(lines.iter().map(row).collect())
}

fn compact(lines: &[NumberedLine]) -> Result<Vec<GridRow>> {
    let indent = |text: &str| text.chars().take_while(|letter| letter.is_whitespace()).count();
    let margin = lines.iter().map(|(_, text)| indent(text)).min().unwrap_or(0);
    check_widths(lines, |text| text.trim_end().chars().count() - margin)?;
    let row = |&(line, text): &NumberedLine| {
        let letters = text.trim_end().chars().filter(|&letter| letter != '"').enumerate();
        let cells = letters.skip(margin).map(|(column, letter)| {
            if letter.is_whitespace() {
                None
            } else {
                cell(letter.encode_utf8(&mut [0; 4]), column)
            }
        });
        GridRow { line, cells: cells.collect() }
    };
    Ok(lines.iter().map(row).collect())
}

/// The characters from `start` up to `end` that a word, or a column of words, covers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    start: usize,
    end: usize,
}

fn spans(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let mut start = 0;
    text.split(char::is_whitespace).filter_map(move |word| {
        let span = Span { start, end: start + word.chars().count() };
        start = span.end + 1;
        (!word.is_empty()).then_some((span, word))
    })
}

fn spaced(lines: &[NumberedLine]) -> Result<Vec<GridRow>> {
    check_widths(lines, |text| text.split_whitespace().count().max(1))?;
    let columns = aligned_columns(lines);
    if columns.is_none() {
        check_no_stray_gaps(lines)?;
    }
    let mut rows = Vec::new();
    for &(line, text) in lines {
        let mut cells = Vec::new();
        for (span, word) in spans(text) {
            if let Some(columns) = &columns {
                let column = columns.partition_point(|column| column.end < span.end);
                check_size(lines.len(), column + 1)?;
                cells.resize(column, None);
            }
            cells.push(cell(word, span.start));
        }
        rows.push(GridRow { line, cells });
    }
    Ok(rows)
}

/// The columns that the words line up in, if they do.
fn aligned_columns(lines: &[NumberedLine]) -> Option<Vec<Span>> {
    let mut words: Vec<_> =
        lines.iter().flat_map(|(_, text)| spans(text)).map(|(span, _)| span).collect();
    words.sort_unstable();
    let mut columns: Vec<Span> = Vec::new();
    for word in words {
        match columns.last_mut() {
            Some(column) if word.start <= column.end => column.end = column.end.max(word.end),
            _ => columns.push(word),
        }
    }
    let column_of = |span: Span| columns.partition_point(|column| column.end < span.end);
    let one_word_each =
        |text| spans(text).map(|(span, _)| column_of(span)).is_sorted_by(|a, b| a < b);
    lines.iter().all(|(_, text)| one_word_each(text)).then(|| with_blank_columns(columns))
}

/// Where the columns keep to one pitch, a missing beat is a column made of gaps alone.
fn with_blank_columns(columns: Vec<Span>) -> Vec<Span> {
    let edges: [fn(&Span) -> usize; 2] = [|span| span.end, |span| span.start];
    for edge in edges {
        let strides = || columns.windows(2).map(|pair| edge(&pair[1]) - edge(&pair[0]));
        let Some(pitch) = strides().min() else { break };
        if strides().any(|stride| stride % pitch != 0)
            || columns.iter().any(|column| column.end - column.start >= pitch)
        {
            continue;
        }
        let mut filled = vec![columns[0]];
        for (pair, stride) in columns.windows(2).zip(strides()) {
            let blank = Span { start: pair[0].end, end: pair[0].end };
            let room = MAX_CELLS.saturating_sub(filled.len());
            filled.extend(std::iter::repeat_n(blank, (stride / pitch - 1).min(room)));
            filled.push(pair[1]);
        }
        return filled;
    }
    columns
}

/// Without columns, nobody can tell which cells of a short row a gap stands for.
fn check_no_stray_gaps(lines: &[NumberedLine]) -> Result<()> {
    let width = lines.iter().map(|(_, text)| spans(text).count()).max();
    let margin =
        lines.iter().filter_map(|(_, text)| spans(text).next()).map(|(span, _)| span.start);
    let margin = margin.min().unwrap_or(0);
    for &(line, text) in lines.iter().filter(|(_, text)| Some(spans(text).count()) < width) {
        let mut expected = margin;
        for (span, word) in spans(text) {
            if span.start > expected {
                invalid!(
                    "line {line}, column {}: there is a gap before {}, but the cells do not line \
                     up in columns. Line them up, or write a mark for each hole",
                    span.start + 1,
                    quoted(word)
                );
            }
            expected = span.end + 1;
        }
    }
    Ok(())
}
