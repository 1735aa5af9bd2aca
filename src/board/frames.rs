//! Takes the brackets of JSON, or the lines of a drawn table, off the cells of a board file.

use super::{MAX_CELLS, MAX_SIDE};
use crate::text::is_bar;

/// The cells of each row with its line number, and anything that the reader should be warned of.
pub(super) struct Unframed {
    pub rows: Vec<(usize, Vec<String>)>,
    pub warning: Option<&'static str>,
    /// Whether nothing but separators shows its blank cells.
    pub may_be_padded: bool,
}

/// The rows of a nested list, as JSON, Python and NumPy print it. Each innermost list is a row.
pub(super) fn bracketed(lines: &[(usize, &str)]) -> Option<Unframed> {
    let (mut rows, mut open) = (Vec::new(), None);
    for &(line, text) in lines {
        for part in text.split_inclusive(['[', ']']) {
            let inside = part.trim_end_matches(['[', ']']);
            if let Some((_, row)) = &mut open {
                *row = std::mem::take(row) + " " + inside;
            }
            match part.chars().last() {
                Some('[') => open = Some((line, String::new())),
                Some(']') if rows.len() <= MAX_SIDE + 1 => rows.extend(open.take()),
                _ => {}
            }
        }
    }
    let cell = |text: &str| match text.trim().trim_matches(['"', '\'']) {
        "null" | "None" => String::new(),
        text => text.to_owned(),
    };
    let cells = |row: &str| -> Vec<String> {
        match row.trim().trim_end_matches(',') {
            row if row.contains(',') => row.split(',').map(cell).collect(),
            row => row.split_whitespace().map(cell).collect(),
        }
    };
    // An object may hold other lists beside the board, such as its size.
    let has_nesting = lines.iter().any(|(_, text)| text.contains('{'));
    let mut room = MAX_CELLS + MAX_SIDE;
    // Rows that are over the limits are left unread. Those before them are enough to refuse.
    let has_room = |row: &(usize, Vec<String>)| {
        let had_room = room > 0;
        room = room.saturating_sub(row.1.len());
        had_room
    };
    let mut rows =
        Vec::from_iter(rows.iter().map(|(line, row)| (*line, cells(row))).take_while(has_room));
    if has_nesting
        && rows.len() > 2
        && rows[0].1.len() == 2
        && rows[1..].iter().all(|row| row.1.len() > 2)
    {
        rows.remove(0);
    }
    // One list of strings has a row in each string.
    if let [(line, strings)] = &rows[..]
        && strings.len() > 1
        && lines.iter().any(|(_, text)| text.contains(['"', '\'']))
        && strings.iter().all(|row| row.chars().count() > 2)
    {
        let letters = |row: &String| row.chars().map(String::from).collect();
        let row = |row: &String| if row.trim().contains(' ') { cells(row) } else { letters(row) };
        rows = strings.iter().map(|text| (*line, row(text))).collect();
    }
    (!rows.is_empty()).then_some(Unframed { rows, warning: None, may_be_padded: false })
}

/// Whether a line is drawn across a table, as `+---+---+`, `├──┼──┤` and `|:--|:--|` are.
fn is_rule(text: &str) -> bool {
    let is_drawn = |letter: char| ('─'..='╿').contains(&letter) && !is_bar(letter);
    text.chars().all(|letter| "-+=:_ \t".contains(letter) || is_bar(letter) || is_drawn(letter))
        && (text.contains(is_drawn)
            || ["+-", "+=", "---", "===", ":-", "-:", "|-|", "|--|"]
                .iter()
                .any(|sign| text.contains(sign)))
}

/// The rows of a table with bars between or around its cells, if every row has them.
pub(super) fn barred(lines: &[(usize, &str)]) -> Option<Unframed> {
    let body = Vec::from_iter(lines.iter().filter(|(_, text)| !is_rule(text)));
    let bars = |text: &str| text.matches(is_bar).count();
    if body.is_empty()
        || body.iter().any(|(_, text)| bars(text) == 0 || bars(text) != bars(body[0].1))
    {
        return None;
    }
    if body.len().saturating_mul(bars(body[0].1)) > 2 * MAX_CELLS {
        return None;
    }
    let has_left =
        body.iter().all(|(_, text)| text.trim_start_matches([' ', '\t', '"']).starts_with(is_bar));
    let has_right = has_left
        && body.iter().all(|(_, text)| text.trim_end_matches([' ', '\t', '"']).ends_with(is_bar));
    let cells = |text: &str| {
        let mut cells = Vec::from_iter(
            text.split(is_bar)
                .skip(has_left.into())
                .map(|cell| cell.trim().trim_matches('"').trim()),
        );
        cells.truncate(cells.len() - usize::from(has_right));
        // Bars may also stand only round the board, or round blocks of its cells.
        let words = |cell: &str| match cell {
            "" => vec![String::new()],
            cell => cell.split_whitespace().map(str::to_owned).collect(),
        };
        cells.into_iter().flat_map(words).collect()
    };
    let mut rows: Vec<(usize, Vec<String>)> =
        body.iter().map(|&&(line, text)| (line, cells(text))).collect();
    let is_markdown = lines.len() == body.len() + 1
        && lines.len() > 2
        && is_rule(lines[1].1)
        && !lines[1].1.contains('+');
    let warning = if is_markdown { drop_markdown_labels(&mut rows) } else { None };
    Some(Unframed { rows, warning, may_be_padded: lines.len() == body.len() })
}

/// A Markdown table must have a header. It may be blank, label the columns, or be the first row.
fn drop_markdown_labels(rows: &mut Vec<(usize, Vec<String>)>) -> Option<&'static str> {
    let header = rows[0].1.clone();
    if header.iter().all(String::is_empty) {
        rows.remove(0);
        return Some("the blank header of the table is taken for padding, and not for a row");
    }
    let has_corner = header[0].is_empty();
    let labels = &header[has_corner.into()..];
    let are_letters = labels
        .iter()
        .zip('a'..)
        .all(|(label, letter)| label.eq_ignore_ascii_case(&letter.to_string()));
    let counts_from = |first: usize| {
        labels.iter().zip(first..).all(|(label, number)| *label == number.to_string())
    };
    if labels.len() < 2 || !(are_letters || counts_from(0) || counts_from(1)) {
        return None;
    }
    rows.remove(0);
    rows.iter_mut()
        .filter(|_| has_corner)
        .for_each(|(_, cells)| drop(cells.drain(..cells.len().min(1))));
    (!are_letters)
        .then_some("the numbers in the header of the table are taken for labels, and not for clues")
}
