//! Cuts the text of a board file into rows of cells.

use super::cells::{Cell, normalised};
use super::{MAX_CELLS, MAX_SIDE, check_size, number};
use crate::error::{Error, Result, invalid, quoted};

pub(super) struct Row {
    pub line: usize,
    /// `None` is a gap, which is always a hole.
    pub cells: Vec<Option<Cell>>,
}

pub(super) struct Grid {
    pub rows: Vec<Row>,
    pub skipped_lines: usize,
}

impl Grid {
    pub fn columns(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }
}

/// A line's number and text.
type Line<'a> = (usize, &'a str);

/// Finds the grid in `text`. Words for which `is_named_mark` holds make no line a title.
pub(super) fn grid(text: &str, is_named_mark: impl Fn(&str) -> bool) -> Result<Grid> {
    let text = text.trim_start_matches('\u{feff}');
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let is_blank =
        |line: &str| (line.trim().is_empty() && !line.contains('\t')) || line.starts_with("```");
    let mut lines = (1..).zip(lines).filter(|(_, line)| !is_blank(line)).peekable();

    let is_title = |line: &str| {
        let words = line.split(|letter: char| !letter.is_alphabetic());
        words.map(normalised).any(|word| word.chars().count() > 1 && !is_named_mark(&word))
    };
    let (mut titles, mut last_title) = (0, None);
    while let Some(title) = lines.next_if(|(_, line)| is_title(line)) {
        (titles, last_title) = (titles + 1, Some(title));
    }
    // Two lines over the limit are enough to refuse, even if the first is a size.
    let lines: Vec<Line> = lines.take(MAX_SIDE + 2).collect();
    if lines.is_empty() {
        match titles {
            0 => invalid!("the file is empty"),
            _ => invalid!(
                "no grid: every line reads as a title. If a word is a mark, name it with --hole \
                 or --empty"
            ),
        }
    }
    let mut grid = below_size_line(&lines)?.map_or_else(|| split(&lines), Ok)?;
    grid.skipped_lines += titles;
    if let Some(title) = last_title {
        check_is_no_row(title, &grid)?;
    }
    Ok(grid)
}

/// The rest of the grid, if its first line is `ROWS COLS`.
fn below_size_line(lines: &[Line]) -> Result<Option<Grid>> {
    let (line, text) = lines[0];
    let stated = super::size(text).filter(|_| number(text).is_none()).or_else(|| {
        let mut sides = words(text).map(|word| number(&normalised(word)));
        sides.next()?.zip(sides.next()?).filter(|_| sides.next().is_none())
    });
    let (Some((rows, columns)), Ok(grid)) = (stated, split(&lines[1..])) else {
        return Ok(None);
    };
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

/// A first row with a cell such as `NA` must not vanish as a title.
fn check_is_no_row((line, title): Line, grid: &Grid) -> Result<()> {
    let first_row: Vec<_> = grid.rows[0].cells.iter().flatten().map(|cell| &*cell.text).collect();
    let cells: Vec<_> = words(title).take(MAX_SIDE + 1).map(normalised).collect();
    let is_known = |cell: &&String| first_row.contains(&cell.as_str());
    let grid_like = cells.iter().filter(|cell| is_known(cell) || number(cell).is_some()).count();
    let is_as_wide = |separator| title.split(separator).count() == grid.columns().max(2);
    if (cells.len() == grid.columns() || [',', ';', '\t'].into_iter().any(is_as_wide))
        && 2 * grid_like > cells.len()
    {
        invalid!(
            "line {line} could be a title or a row: remove it, or name the word in it with --hole \
             or --empty"
        );
    }
    Ok(())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let separates = |letter: char| letter.is_whitespace() || letter == ',' || letter == ';';
    text.split(separates).filter(|word| !word.is_empty())
}

fn split(lines: &[Line]) -> Result<Grid> {
    // Stray tabs among spaces are just more space.
    let tabs_are_padding = || {
        let mut cells = lines.iter().flat_map(|(_, text)| text.split('\t'));
        cells.any(|cell| cell.trim().contains(' '))
    };
    let occurs = |separator: char| lines.iter().any(|(_, text)| text.contains(separator));
    let rows = if occurs(';') {
        separated(lines, b';')?
    } else if occurs(',') {
        separated(lines, b',')?
    } else if occurs('\t') && !tabs_are_padding() {
        separated(lines, b'\t')?
    } else {
        let lines: Vec<Line> =
            lines.iter().copied().filter(|(_, text)| !text.trim().is_empty()).collect();
        if lines.iter().any(|(_, text)| text.trim().contains(char::is_whitespace)) {
            spaced(&lines)?
        } else {
            compact(&lines)?
        }
    };
    let grid = Grid { rows, skipped_lines: 0 };
    check_size(grid.rows.len(), grid.columns())?;
    Ok(grid)
}

/// Refuses an oversized grid before its cells are stored.
fn check_widths(lines: &[Line], width: impl Fn(&str) -> usize) -> Result<()> {
    check_size(lines.len(), lines.iter().map(|(_, text)| width(text)).max().unwrap_or(0))
}

fn cell(text: &str, column: usize) -> Option<Cell> {
    Some(Cell { text: normalised(text).into(), column: column as u32 + 1 })
}

fn separated(lines: &[Line], separator: u8) -> Result<Vec<Row>> {
    check_widths(lines, |text| text.split(char::from(separator)).count())?;
    let row = |&(line, text): &Line| {
        let mut format = csv::ReaderBuilder::new();
        format.has_headers(false).delimiter(separator);
        let mut record = csv::StringRecord::new();
        let read = format.from_reader(text.as_bytes()).read_record(&mut record);
        read.map_err(|error| Error::Invalid(format!("line {line}: {error}")))?;
        let cells = record.iter().enumerate().map(|(column, text)| cell(text, column)).collect();
        Ok(Row { line, cells })
    };
    lines.iter().map(row).collect()
}

fn compact(lines: &[Line]) -> Result<Vec<Row>> {
    let indent = |text: &str| text.chars().take_while(|letter| letter.is_whitespace()).count();
    let margin = lines.iter().map(|(_, text)| indent(text)).min().unwrap_or(0);
    check_widths(lines, |text| text.trim_end().chars().count() - margin)?;
    let row = |&(line, text): &Line| {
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

fn spaced(lines: &[Line]) -> Result<Vec<Row>> {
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
fn aligned_columns(lines: &[Line]) -> Option<Vec<Span>> {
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
fn check_no_stray_gaps(lines: &[Line]) -> Result<()> {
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
