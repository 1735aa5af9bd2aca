//! Cuts the text of a board file into rows of cells.

use super::cells::{Cell, normalised};
use super::frames::{self, Unframed};
use super::{MAX_CELLS, MAX_SIDE, check_size, number};
use crate::error::{Result, invalid, quoted};
use crate::split::{Separator, Split, unquoted};
use crate::text::{HAS_ZERO_BYTES, numbered_lines};

pub(super) struct Row {
    pub line: usize,
    /// `None` is a gap, which is always a hole.
    pub cells: Vec<Option<Cell>>,
}

pub(super) struct Grid {
    pub rows: Vec<Row>,
    pub skipped_lines: usize,
    pub warning: Option<&'static str>,
    /// Whether separators alone mark its blank cells, as in what a spreadsheet saves.
    pub may_be_padded: bool,
}

impl Grid {
    pub fn columns(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }
}

/// A line's number and text.
type NumberedLine<'a> = (usize, &'a str);

/// Finds the grid in `text`. Words for which `is_named_mark` holds make no line a title.
pub(super) fn grid(text: &str, is_named_mark: impl Fn(&str) -> bool) -> Result<Grid> {
    let text = text.trim_start_matches('\u{feff}');

    let is_blank =
        |line: &str| (line.trim().is_empty() && !line.contains('\t')) || line.starts_with("```");
    let mut lines = numbered_lines(text).filter(|(_, line)| !is_blank(line)).peekable();

    let is_title = |line: &str| {
        if line.contains('[')
            && !is_named_mark("[")
            && line.matches(|sign: char| sign.is_ascii_digit() || sign == '[').count() > 3
            || line.trim_end().ends_with('[')
        {
            return false;
        }
        let words = line.split(|letter: char| !letter.is_alphabetic());
        words.map(normalised).any(|word| word.chars().count() > 1 && !is_named_mark(&word))
    };
    let (mut titles, mut last_title) = (0, None);
    while let Some(title) = lines.next_if(|(_, line)| is_title(line)) {
        (titles, last_title) = (titles + 1, Some(title));
    }
    // A few lines over the limit are enough to refuse, even with a size line and rules between rows.
    let is_nested =
        lines.peek().is_some_and(|(_, first)| first.contains(['[', '{'])) && !is_named_mark("[");
    let mut lines: Vec<NumberedLine> =
        lines.take(if is_nested { 2 * MAX_CELLS } else { 2 * MAX_SIDE + 3 }).collect();
    // Words below the grid are a note, if an empty line sets them apart.
    let last_row = lines.iter().rposition(|(_, line)| !is_title(line)).unwrap_or(0);
    let gap = (last_row + 1..lines.len()).find(|&index| lines[index].0 > lines[index - 1].0 + 1);
    let notes = lines.split_off(gap.unwrap_or(lines.len()));
    check_is_text(&lines)?;
    if lines.is_empty() {
        match titles {
            0 => invalid!("the file is empty"),
            _ => invalid!(
                "no grid: every line reads as a title. If a word is a mark, name it with `hole` \
                 or `empty`"
            ),
        }
    }
    let unframed = match is_nested {
        true => frames::bracketed(&lines),
        false => frames::barred(&lines).filter(|_| !is_named_mark("|")),
    };
    let mut grid = match unframed {
        Some(unframed) => of_unframed(unframed)?,
        None => below_size_line(&lines)?.map_or_else(|| split(&lines), Ok)?,
    };
    grid.skipped_lines += titles + notes.len();
    for &words in last_title.iter().chain(&notes) {
        check_is_no_row(words, &grid)?;
    }
    Ok(grid)
}

fn check_is_text(lines: &[NumberedLine]) -> Result<()> {
    for (line, text) in lines {
        if text.contains('\0') {
            invalid!("line {line} {HAS_ZERO_BYTES}");
        } else if text.contains('\u{fffd}') {
            invalid!("line {line} is not UTF-8 text: save the file as UTF-8");
        }
    }
    Ok(())
}

fn of_unframed(Unframed { rows, warning, may_be_padded }: Unframed) -> Result<Grid> {
    check_size(rows.len(), rows.iter().map(|row| row.1.len()).max().unwrap_or(0))?;
    let row = |(line, texts): &(usize, Vec<String>)| Row {
        line: *line,
        cells: texts.iter().enumerate().map(|(column, text)| cell(text, column)).collect(),
    };
    Ok(Grid { rows: rows.iter().map(row).collect(), skipped_lines: 0, warning, may_be_padded })
}

/// The rest of the grid, if its first line is `ROWS COLS`, or the side of a square board.
fn below_size_line(lines: &[NumberedLine]) -> Result<Option<Grid>> {
    let (line, text) = lines[0];
    let below = || frames::barred(&lines[1..]).map_or_else(|| split(&lines[1..]), of_unframed);
    if let Some(side) = number(text) {
        // Unless it fits exactly, a lone number is a short row with a clue.
        let mut grid = below().ok();
        grid.iter_mut().for_each(|grid| drop_trailing_separators(grid, (side, side)));
        let grid =
            grid.filter(|grid| side > 1 && (grid.rows.len(), grid.columns()) == (side, side));
        return Ok(grid.map(|grid| Grid { skipped_lines: 1, ..grid }));
    }
    let stated = super::size(text).or_else(|| {
        let mut sides = words(text).map(|word| number(&normalised(word)));
        sides.next()?.zip(sides.next()?).filter(|_| sides.next().is_none())
    });
    let Some(((rows, columns), Ok(mut grid))) = stated.map(|stated| (stated, below())) else {
        return Ok(None);
    };
    drop_trailing_separators(&mut grid, (rows, columns));
    let found = (grid.rows.len(), grid.columns());
    if found == (rows, columns) {
        return Ok(Some(Grid { skipped_lines: 1, ..grid }));
    }
    let is_only_short_row = found.1 > 2 && grid.rows.iter().all(|row| row.cells.len() == found.1);
    let nearly_fits = rows == found.0 || columns == found.1 || (columns, rows) == found;
    if is_only_short_row && nearly_fits && rows > 0 && columns > 0 {
        invalid!(
            "line {line} looks like the size {rows}x{columns}, but the grid below is {}x{}: \
             correct it, or fill it out with holes if it is a row",
            found.0,
            found.1
        );
    }
    Ok(None)
}

/// A separator at the end of each row makes a blank column, which a stated size can show to be none.
fn drop_trailing_separators(grid: &mut Grid, (rows, columns): (usize, usize)) {
    let is_blank = |cell: &Option<Cell>| cell.as_ref().is_some_and(|cell| cell.text.is_empty());
    let fits = |row: &Row| row.cells.get(columns..).is_some_and(|rest| rest.iter().all(is_blank));
    if grid.rows.len() == rows && columns > 0 && grid.rows.iter().all(fits) {
        grid.rows.iter_mut().for_each(|row| row.cells.truncate(columns));
    }
}

/// A first or last row with a cell such as `NA` must not vanish as a title.
fn check_is_no_row((line, title): NumberedLine, grid: &Grid) -> Result<()> {
    let first_row: Vec<_> = grid.rows[0].cells.iter().flatten().map(|cell| &*cell.text).collect();
    let cells: Vec<_> = words(title).take(MAX_SIDE + 1).map(normalised).collect();
    let is_known = |cell: &&String| first_row.contains(&cell.as_str());
    let grid_like = cells.iter().filter(|cell| is_known(cell) || number(cell).is_some()).count();
    let is_as_wide = |separator| title.split(separator).count() == grid.columns().max(2);
    if (cells.len() == grid.columns() || [',', ';', '\t'].into_iter().any(is_as_wide))
        && 2 * grid_like > cells.len()
    {
        let is_word = |cell: &&str| {
            cell.contains(char::is_alphabetic) && !first_row.contains(&&*normalised(cell))
        };
        let word = quoted(words(title).find(is_word).unwrap_or(title).trim_matches('"'));
        invalid!(
            "line {line} could be a title or a row, because of the cell {word}: correct the cell, \
             remove the line, or name it with `hole={word}` or `empty={word}`"
        );
    }
    Ok(())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let separates = |letter: char| letter.is_whitespace() || letter == ',' || letter == ';';
    text.split(separates).filter(|word| !word.is_empty())
}

fn split(lines: &[NumberedLine]) -> Result<Grid> {
    // Stray tabs among spaces are just more space.
    let tabs_are_padding = || {
        let mut cells = lines.iter().flat_map(|(_, text)| text.split('\t'));
        cells.any(|cell| cell.trim().contains(' '))
    };
    let occurs = |separator: char| lines.iter().any(|(_, text)| text.contains(separator));
    let rows = if occurs(';') {
        separated(lines, ";")?
    } else if occurs(',') {
        separated(lines, ",")?
    } else if occurs('\t') && !tabs_are_padding() {
        separated(lines, "\t")?
    } else {
        let lines: Vec<NumberedLine> =
            lines.iter().copied().filter(|(_, text)| !text.trim().is_empty()).collect();
        if lines.iter().any(|(_, text)| text.trim().contains(char::is_whitespace))
            && !is_compact_with_gaps(&lines)
        {
            spaced(&lines)?
        } else {
            compact(&lines)?
        }
    };
    let grid = Grid { rows, skipped_lines: 0, warning: None, may_be_padded: true };
    check_size(grid.rows.len(), grid.columns())?;
    Ok(grid)
}

/// Whether the spaces are holes among cells of one character, as in `####` over `#  #`. That shows
/// in a word that is no number, and covers two words of a line beside it.
fn is_compact_with_gaps(lines: &[NumberedLine]) -> bool {
    let is_spelled_out = |word: &str| {
        word.len() > 2
            && super::cells::clue(&normalised(word)).is_none()
            && normalised(word) != "-1"
    };
    let covers_two = |long: &str, other: &str| {
        let others = Vec::from_iter(spans(other).take(MAX_SIDE).map(|(span, _)| span));
        spans(long).take(MAX_SIDE).filter(|(_, word)| is_spelled_out(word)).any(|(span, _)| {
            let first = others.partition_point(|other| other.end <= span.start);
            others.get(first + 1).is_some_and(|second| second.start < span.end)
        })
    };
    let word_count = |text: &str| text.split_whitespace().count();
    lines.array_windows().any(|[(_, a), (_, b)]| {
        word_count(a) != word_count(b) && (covers_two(a, b) || covers_two(b, a))
    })
}

/// Refuses an oversized grid before its cells are stored.
fn check_widths(lines: &[NumberedLine], width: impl Fn(&str) -> usize) -> Result<()> {
    check_size(lines.len(), lines.iter().map(|(_, text)| width(text)).max().unwrap_or(0))
}

fn cell(text: &str, column: usize) -> Option<Cell> {
    Some(Cell { text: normalised(text).into(), column: column as u32 + 1 })
}

fn separated(lines: &[NumberedLine], separator: &'static str) -> Result<Vec<Row>> {
    check_widths(lines, |text| text.split(separator).count())?;
    let row = |&(line, text): &NumberedLine| {
        let cells = Split::new(text, Separator::Signs(separator)).enumerate();
        Row { line, cells: cells.map(|(column, at)| cell(&unquoted(&text[at]), column)).collect() }
    };
    Ok(lines.iter().map(row).collect())
}

fn compact(lines: &[NumberedLine]) -> Result<Vec<Row>> {
    let indent = |text: &str| text.chars().take_while(|letter| letter.is_whitespace()).count();
    let margin = lines.iter().map(|(_, text)| indent(text)).min().unwrap_or(0);
    check_widths(lines, |text| text.trim_end().chars().count() - margin)?;
    let row = |&(line, text): &NumberedLine| {
        let letters = text.trim_end().chars().filter(|&letter| letter != '"').enumerate();
        let cells = letters.skip(margin).map(|(column, letter)| {
            cell(letter.encode_utf8(&mut [0; 4]), column).filter(|_| !letter.is_whitespace())
        });
        Row { line, cells: cells.collect() }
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

fn spaced(lines: &[NumberedLine]) -> Result<Vec<Row>> {
    check_widths(lines, |text| text.split_whitespace().count())?;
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
        rows.push(Row { line, cells });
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
