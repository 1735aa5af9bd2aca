//! Numbers as people and their programs write them.

/// A whole number in plain digits. One too large to hold is past every limit, so it saturates.
pub(crate) fn number(text: &str) -> Option<usize> {
    let text = text.trim();
    let is_digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits.then(|| text.parse().unwrap_or(usize::MAX))
}

/// A whole number in any spelling. Spreadsheets write `7.0` or `7,0` for 7, and NumPy `7.000e+00`.
pub(crate) fn whole_number(text: &str) -> Option<i64> {
    if let Ok(number) = text.parse::<i32>() {
        return Some(number.into());
    } else if !text.is_ascii() {
        let text: String = text.chars().map(narrowed).collect();
        return if text.is_ascii() { whole_number(&text) } else { None };
    }
    if !text.trim_start_matches(['-', '+']).starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let value = text.parse().or_else(|_| text.replacen(',', ".", 1).parse::<f64>()).ok()?;
    (value.fract() == 0.0).then_some(value as i64)
}

/// The ASCII for a minus, and for the full-width signs that East Asian keyboards type.
pub(crate) fn narrowed(letter: char) -> char {
    match letter {
        '−' => '-',
        '！'..='～' => char::from(b'!' + (letter as u32 - '！' as u32) as u8),
        _ => letter,
    }
}

/// Whether a name is a whole number in its one plain spelling.
#[cfg(feature = "files")]
pub(crate) fn is_plain_integer(name: &str) -> bool {
    name.len() < 16 && whole_number(name).is_some_and(|number| number.to_string() == name)
}

/// Whether a character stands for bytes that were no text.
pub(crate) fn is_garbled(letter: char) -> bool {
    matches!(letter, '\0' | char::REPLACEMENT_CHARACTER)
}

/// Whether a character is the upright line between two cells of a drawn table.
pub(crate) fn is_bar(letter: char) -> bool {
    matches!(letter, '|' | '│' | '┃' | '║' | '¦' | '┆' | '┊')
}

/// A number with its noun, such as `1 row` or `2 rows`.
pub(crate) fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    match count.to_string() {
        one if one == "1" => format!("1 {noun}"),
        count if noun == "vertex" => format!("{count} vertices"),
        count => format!("{count} {noun}s"),
    }
}

/// Such as `a, b and c`.
pub(crate) fn listed(items: &[impl ToString]) -> String {
    match &Vec::from_iter(items.iter().map(ToString::to_string))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        alone => alone.concat(),
    }
}

/// The lines of a table whose first column is flush left, and whose others are flush right.
#[cfg(feature = "files")]
pub(crate) fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let padded = |(column, cell): (usize, &String)| match column {
        0 => format!("{cell:<0$}", width(0)),
        _ => format!("{cell:>0$}", 2 + width(column)),
    };
    let line = |row: &Vec<String>| String::from_iter(row.iter().enumerate().map(padded));
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

/// Text without the mark that Windows puts first, which a caller's own decoding may have left.
pub(crate) fn unmarked(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The lines of a text, counted from 1, whichever way they end.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(unmarked))
}

pub(crate) fn in_mebibytes(bytes: f64) -> String {
    match bytes / f64::from(1 << 20) {
        mebibytes if mebibytes < 10.0 => format!("{mebibytes:.2} MiB"),
        mebibytes if mebibytes < 4096.0 => format!("{mebibytes:.0} MiB"),
        mebibytes if mebibytes < 1e7 => format!("{:.0} GiB", mebibytes / 1024.0),
        mebibytes if mebibytes < 1e10 => format!("{:.0} TiB", mebibytes / 1024.0 / 1024.0),
        _ => "10,000 TiB or more".to_owned(),
    }
}
