//! The numbers and letters along the edges of a grid.
//!
//! Letters are always labels. Numbers could be cells, so they are labels only where the size of the grid, or
//! something else in it, shows that. A grid that is labelled as a chessboard is read by its labels, whichever way up it is.

use super::cells::{clue, normalised};
use super::lines::{GridLine, LineKind};
use super::{Grid, GridShape, cut, frames};
use crate::base::error::{Result, invalid, quoted};
use crate::base::text::{is_bar, number};
use crate::model::board::file_letters;

/// Fewer numbers that count from 0 may well be an empty square and its clues.
const FEWEST_DOUBTED: usize = 4;

/// How some labels run.
#[derive(Clone, Copy, PartialEq)]
enum LabelSeries {
    Letters {
        is_reversed: bool,
    },
    Numbers {
        first: usize,
        is_reversed: bool,
    },
    /// Such as `col1` or `V1`.
    NumberedWords,
}

impl LabelSeries {
    fn of(labels: &[&str]) -> Option<Self> {
        let run = |label: &dyn Fn(usize) -> String| {
            let is_label =
                |(place, found): (usize, &&str)| label(place).eq_ignore_ascii_case(found);
            let is_forwards = labels.iter().enumerate().all(is_label);
            (is_forwards || labels.iter().rev().enumerate().all(is_label)).then_some(!is_forwards)
        };
        let stem = labels.first()?.trim_end_matches(|last: char| last.is_ascii_digit());
        if let Some(is_reversed) = run(&|place| file_letters(place + 1)) {
            return Some(Self::Letters { is_reversed });
        }
        [0, 1].into_iter().find_map(|first| {
            let is_reversed = run(&|place| format!("{stem}{}", first + place))?;
            match stem {
                "" => Some(Self::Numbers { first, is_reversed }),
                _ => stem.starts_with(char::is_alphabetic).then_some(Self::NumberedWords),
            }
        })
    }

    fn could_be_cells(self) -> bool {
        matches!(self, Self::Numbers { .. })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct ColumnLabels {
    series: LabelSeries,
    count: usize,
}

impl ColumnLabels {
    /// The ways in which a line is labels: all of it, or all but a word in its corner.
    pub fn of(text: &str) -> Vec<Self> {
        let separates =
            |letter: char| letter.is_whitespace() || ",;\"*".contains(letter) || is_bar(letter);
        let words = Vec::from_iter(text.split(separates).filter(|word| !word.is_empty()));
        let has_corner = words.first().is_some_and(|corner| clue(corner).is_none());
        let labels = (0..=usize::from(has_corner)).map(|corner| &words[corner..]);
        labels
            .filter(|labels| labels.len() > 1)
            .filter_map(|labels| {
                Some(Self { series: LabelSeries::of(labels)?, count: labels.len() })
            })
            .filter(|labels| {
                !matches!(labels.series, LabelSeries::Numbers { is_reversed: true, .. })
            })
            .collect()
    }
}

/// The lines of a grid without the label that begins each, or ends it.
struct RowLabels<'a> {
    series: LabelSeries,
    /// Whether a colon, a word or the frame sets them apart from the cells, or they stand on both sides.
    are_apart: bool,
    are_ranks: bool,
    lines: Vec<GridLine<'a>>,
}

/// A line without the `Row` of `Row 3:`.
pub(super) fn without_row_word(text: &str) -> &str {
    let start = text.trim_start();
    let after = |word: &str| {
        let (begin, rest) = start.split_at_checked(word.len())?;
        let is_numbered = rest.trim_start().starts_with(|first: char| first.is_ascii_digit());
        (begin.eq_ignore_ascii_case(word) && is_numbered).then_some(rest)
    };
    after("row").or_else(|| after("rank")).unwrap_or(text)
}

fn is_padding(letter: char) -> bool {
    matches!(letter, ' ' | '"' | '*')
}

/// The first word of a line, whether it is set apart, and the line without it. Its other cells stay in their columns.
fn first_label(text: &str) -> Option<(&str, bool, String)> {
    let start = without_row_word(text);
    let has_word = start.len() < text.len();
    let start = start.trim_start_matches(is_padding);
    let is_in_frame = start.starts_with(is_bar);
    let start = start.strip_prefix(is_bar).unwrap_or(start).trim_start_matches(is_padding);
    let (label, after) =
        start.split_at(start.find(|letter: char| !letter.is_ascii_alphanumeric())?);
    let after = after.trim_start_matches(['"', '*']);
    let next = after.trim_start_matches(' ');
    let in_place = |rest: &str| " ".repeat(text.chars().count() - rest.chars().count()) + rest;
    let (is_apart, rest) = match next.chars().next()? {
        sign @ (',' | ';' | '\t') => (false, next[sign.len_utf8()..].to_owned()),
        ':' => (true, in_place(&next[1..])),
        '.' | ')' if after.starts_with(['.', ')']) && after[1..].starts_with(' ') => {
            (true, in_place(&after[1..]))
        }
        bar if is_bar(bar) => {
            let is_only_bar =
                next.matches(is_bar).count() == 1 && next.split_whitespace().count() > 2;
            (!is_in_frame && (is_only_bar || next.trim_end().ends_with(is_bar)), next.to_owned())
        }
        _ if after.starts_with(' ') && !is_in_frame => (false, in_place(after)),
        _ => return None,
    };
    Some((label, is_apart || has_word, rest))
}

/// The last word of a line, and the line without it.
fn last_label(text: &str) -> Option<(&str, &str)> {
    let end = text.trim_end_matches(is_padding);
    let end = end.strip_suffix(is_bar).unwrap_or(end).trim_end_matches(is_padding);
    let before = end.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric());
    let rest = before.trim_end_matches(is_padding);
    let is_separated =
        rest.len() < before.len() || rest.ends_with([',', ';', '\t']) || rest.ends_with(is_bar);
    is_separated
        .then(|| (&end[before.len()..], rest.strip_suffix([',', ';', '\t']).unwrap_or(rest)))
}

impl<'a> RowLabels<'a> {
    /// The ways in which the rows may have labels: on both sides, on the left or on the right.
    fn of(rows: &[GridLine<'a>]) -> Vec<Self> {
        let left = Self::on_left(rows);
        let both = left.as_ref().and_then(|left| {
            if rows.len() < 2 {
                return None;
            }
            let right = Self::on_right(&left.lines).filter(|right| right.series == left.series)?;
            Some(Self { are_apart: true, are_ranks: left.are_ranks, ..right })
        });
        [both, left, Self::on_right(rows)].into_iter().flatten().collect()
    }

    fn on_left(rows: &[GridLine<'a>]) -> Option<Self> {
        let parts: Vec<_> = rows.iter().map(|row| first_label(&row.text)).collect::<Option<_>>()?;
        let labels = Vec::from_iter(parts.iter().map(|part| part.0));
        Some(Self {
            series: LabelSeries::of(&labels)?,
            are_apart: parts.iter().all(|part| part.1),
            are_ranks: rows[0].text.to_lowercase().contains("rank"),
            lines: rows
                .iter()
                .zip(&parts)
                .map(|(row, part)| row.with_text(part.2.clone()))
                .collect(),
        })
    }

    fn on_right(rows: &[GridLine<'a>]) -> Option<Self> {
        let parts: Vec<_> = rows.iter().map(|row| last_label(&row.text)).collect::<Option<_>>()?;
        let is_outside_frame = |(row, part): (&GridLine, &(&str, &str))| {
            row.text.trim_start().starts_with(is_bar)
                && part.1.ends_with(is_bar)
                && !row.text.trim_end().ends_with(is_bar)
        };
        Some(Self {
            series: LabelSeries::of(&Vec::from_iter(parts.iter().map(|part| part.0)))?,
            are_apart: rows.iter().zip(&parts).all(is_outside_frame),
            are_ranks: false,
            lines: rows
                .iter()
                .zip(&parts)
                .map(|(row, part)| row.with_text(part.1.to_owned()))
                .collect(),
        })
    }
}

/// One choice of the lines that label the columns.
struct Framing<'l, 'a> {
    columns: Option<ColumnLabels>,
    body: &'l [GridLine<'a>],
    /// Whether their place shows them to be labels: above and below, outside the frame, or as a header of Markdown.
    are_apart: bool,
    is_markdown: bool,
}

fn framings<'l, 'a>(lines: &'l [GridLine<'a>], may_have_both: bool) -> Vec<Framing<'l, 'a>> {
    let is_content = |line: &GridLine| line.kind == LineKind::Cells;
    let (Some(first), Some(last)) =
        (lines.iter().position(is_content), lines.iter().rposition(is_content))
    else {
        return Vec::new();
    };
    let above = ColumnLabels::of(&lines[first].text);
    let below = ColumnLabels::of(&lines[last].text);
    let is_outside = |label: &GridLine, body: &[GridLine]| {
        label.bars() == 0 && body.iter().any(|line| line.bars() > 0)
    };
    let is_markdown = is_markdown(lines);
    let mut framings = Vec::new();
    for &labels in
        above.iter().filter(|labels| may_have_both && first < last && below.contains(labels))
    {
        framings.push(Framing {
            columns: Some(labels),
            body: &lines[first + 1..last],
            are_apart: true,
            is_markdown,
        });
    }
    for labels in above {
        let body = &lines[first + 1..];
        let are_apart = is_markdown || is_outside(&lines[first], body);
        framings.push(Framing { columns: Some(labels), body, are_apart, is_markdown });
    }
    for labels in below {
        let body = &lines[..last];
        let are_apart = is_outside(&lines[last], body);
        framings.push(Framing { columns: Some(labels), body, are_apart, is_markdown: false });
    }
    framings.push(Framing { columns: None, body: lines, are_apart: false, is_markdown: false });
    framings
}

/// A table of Markdown has one rule, under its header.
fn is_markdown(lines: &[GridLine]) -> bool {
    let rules = lines.iter().filter(|line| line.kind == LineKind::Rule).count();
    lines.len() > 2
        && rules == 1
        && lines[1].kind == LineKind::Rule
        && lines[0].bars() > 0
        && !lines[1].text.contains('+')
}

/// What is known of a grid, beyond its own lines.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings<'s> {
    pub shape: Option<&'s GridShape>,
    /// Whether more cells follow straight on, so that a line of numbers may be a row of another grid.
    pub is_followed: bool,
    /// Whether the user has said that a bar is a mark.
    pub has_bar_for_mark: bool,
}

/// The grid that takes up all of `lines`, without its labels.
pub(super) fn grid(lines: &[GridLine], setting: Surroundings) -> Result<Grid> {
    let is_labelled = |line: &GridLine| {
        ColumnLabels::of(&line.text).iter().any(|labels| !labels.series.could_be_cells())
    };
    if let Some(shape) = setting.shape
        && !lines.iter().take(2).chain(lines.iter().rev().take(2)).any(is_labelled)
        && let Ok(grid) = unlabelled(lines, setting)
        && shape.is_that_of(&grid)
        && !RowLabels::on_left(&frames::rows(lines, Some(shape.rows))?)
            .is_some_and(|side| side.are_apart)
    {
        return Ok(grid);
    }
    let mut doubted = None;
    for framing in framings(lines, !setting.is_followed) {
        let rows = frames::rows(framing.body, setting.shape.map(|shape| shape.rows))?;
        if rows.is_empty() || setting.shape.is_some_and(|shape| shape.rows != rows.len()) {
            continue;
        }
        let may_have_sides = rows.len() > 1 || framing.columns.is_some();
        let sides = if may_have_sides { RowLabels::of(&rows) } else { Vec::new() };
        let sides = sides.iter().map(Some).chain(framing.columns.map(|_| None));
        for side in sides {
            let Ok(mut grid) =
                cut::grid(side.map_or(&rows, |side| &side.lines), setting.has_bar_for_mark)
            else {
                continue;
            };
            grid.may_be_padded &= framing.columns.is_none();
            if !framing.fits(&mut grid, side, setting) {
                continue;
            } else if setting.shape.is_some() || framing.is_plain(side, &grid) {
                return Ok(grid);
            }
            let counts_from_0 =
                |series| series == LabelSeries::Numbers { first: 0, is_reversed: false };
            let is_index =
                side.is_some_and(|side| counts_from_0(side.series)) && rows.len() >= FEWEST_DOUBTED;
            let is_header = framing.columns.is_some_and(|labels| {
                counts_from_0(labels.series)
                    && (labels.count >= FEWEST_DOUBTED
                        || (labels.count > 2 && rows[0].text.contains(',')))
            });
            if is_index || is_header {
                doubted = lines.iter().find(|line| line.kind == LineKind::Cells);
            }
        }
    }
    if let Some(line) = doubted {
        invalid!(
            "line {}: {}: the numbers from 0 along an edge of the grid may be labels, or clues. Remove \
             labels, or put the size of the board on a line above",
            line.number,
            quoted(line.text.trim())
        );
    }
    match setting.shape {
        Some(shape) => invalid!("the grid is not {}x{}", shape.rows, shape.columns),
        None => unlabelled(lines, setting),
    }
}

fn unlabelled(lines: &[GridLine], setting: Surroundings) -> Result<Grid> {
    let has_blank_header =
        is_markdown(lines) && lines[0].text.chars().all(|letter| is_bar(letter) || letter == ' ');
    let content = lines.iter().filter(|line| line.kind == LineKind::Cells).count();
    let has_blank_header =
        has_blank_header && setting.shape.is_none_or(|shape| shape.rows < content);
    let body = &lines[usize::from(has_blank_header)..];
    let rows = frames::rows(body, setting.shape.map(|shape| shape.rows))?;
    if setting.shape.is_some_and(|shape| shape.rows != rows.len()) {
        invalid!("the grid has {} rows", rows.len());
    }
    let mut grid = cut::grid(&rows, setting.has_bar_for_mark)?;
    grid.may_be_padded &= rows.len() == lines.len();
    if has_blank_header {
        grid.warning =
            Some("the blank header of the table is taken for padding, and not for a row");
    }
    if let Some(shape) = setting.shape {
        grid.drop_blanks_past(shape.columns);
    }
    Ok(grid)
}

impl Framing<'_, '_> {
    /// Whether the labels are those of the grid. If so, it is turned the way that they say.
    fn fits(&self, grid: &mut Grid, side: Option<&RowLabels>, setting: Surroundings) -> bool {
        if let Some(width) =
            self.columns.map(|labels| labels.count).or(setting.shape.map(|shape| shape.columns))
        {
            grid.drop_blanks_past(width);
        }
        // Holes that are gaps may leave the last columns empty.
        let is_as_wide = |labels: ColumnLabels| {
            labels.count == grid.columns()
                || (labels.count > grid.columns()
                    && !labels.series.could_be_cells()
                    && side.is_none())
        };
        if !self.columns.is_none_or(is_as_wide) {
            return false;
        }
        grid.has_labels = true;
        grid.has_column_labels = self.columns.is_some();
        if self.is_markdown
            && side.is_none()
            && self.columns.is_some_and(|labels| labels.series.could_be_cells())
        {
            grid.warning = Some(
                "the numbers in the header of the table are taken for labels, and not for clues",
            );
        }
        let files = self.columns.map(|labels| labels.series);
        let has_files = matches!(files, Some(LabelSeries::Letters { .. }));
        let has_rank_1_on_top = side.is_some_and(|side| {
            side.series == LabelSeries::Numbers { first: 1, is_reversed: false }
                && (has_files || side.are_ranks)
        });
        if has_rank_1_on_top {
            grid.rows.reverse();
        }
        if files == Some(LabelSeries::Letters { is_reversed: true }) {
            let columns = self.columns.map_or(0, |labels| labels.count);
            for row in &mut grid.rows {
                row.cells.resize(columns, None);
                row.cells.reverse();
            }
        }
        let may_run_on = setting.is_followed
            && !self.is_plain(side, grid)
            && (self.columns.is_some() || grid.columns() <= 2);
        let may_be_chance =
            grid.rows.len() < 3 && !self.is_plain(side, grid) && self.columns.is_none();
        !may_run_on && !may_be_chance && setting.shape.is_none_or(|shape| shape.is_that_of(grid))
    }

    /// Whether the labels cannot be cells.
    fn is_plain(&self, side: Option<&RowLabels>, grid: &Grid) -> bool {
        match (self.columns, side) {
            // As clues, the two would both have a 1.
            (Some(labels), Some(_)) => grid.rows.len() > 1 || !labels.series.could_be_cells(),
            (Some(labels), None) => {
                let is_label = |text: &str| clue(text).is_some_and(|step| step < labels.count);
                let mut cells = grid.rows.iter().flat_map(|row| &row.cells).flatten();
                let is_from_0 =
                    labels.series == LabelSeries::Numbers { first: 0, is_reversed: false };
                self.are_apart
                    || !labels.series.could_be_cells()
                    || (is_from_0 && labels.count > 2 && cells.any(|cell| is_label(&cell.text)))
            }
            (None, side) => {
                side.is_some_and(|side| side.are_apart || !side.series.could_be_cells())
            }
        }
    }
}

/// Whether the first cells of the rows count up or down, as labels do.
pub(super) fn has_counting_column(grid: &Grid) -> bool {
    let first = |row: &super::GridRow| Some(normalised(&row.cells.first()?.as_ref()?.text));
    let Some(cells) = grid.rows.iter().map(first).collect::<Option<Vec<_>>>() else { return false };
    cells.len() > 2
        && cells.iter().all(|cell| number(cell).is_some())
        && LabelSeries::of(&Vec::from_iter(cells.iter().map(String::as_str))).is_some()
}
