//! What one cell of a grid says.

use crate::base::error::quoted;
use crate::base::text::{is_garbled, narrowed, number, whole_number};

/// A cell as written, and where.
#[derive(Clone, Debug)]
pub(in crate::formats::boards) struct Cell {
    pub text: Box<str>,
    /// Counted from 1: in characters, or in cells where separators mark them.
    pub column: u32,
}

/// One spelling for all that mean the same: `7` for `07`, `7.0`, `７` and `**7**`, `_` for `__`, `x` for `X`.
pub(in crate::formats::boards) fn normalised(text: &str) -> String {
    let text = text.trim().trim_matches('"').trim();
    if !text.starts_with('0') && text.len() < 16 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.to_owned();
    }
    let emphasised = text.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    let text = emphasised.filter(|inside| !inside.is_empty()).unwrap_or(text);
    let text: String = text.to_lowercase().chars().map(narrowed).collect();
    if let Some(value) = whole_number(&text) {
        return value.to_string();
    }
    match text.chars().next() {
        Some(first) if !first.is_numeric() && text.chars().all(|other| other == first) => {
            first.to_string()
        }
        _ => text,
    }
}

/// The step that a normalised cell gives, if it is a clue.
pub(in crate::formats::boards) fn clue(text: &str) -> Option<usize> {
    number(text).filter(|&step| step > 0)
}

/// Whether a normalised cell that is no clue can pass for a mark without being named as one.
pub(in crate::formats::boards) fn is_mark(text: &str) -> bool {
    let is_unfit = |letter: char| letter.is_control() || is_garbled(letter) || letter.is_numeric();
    text == "-1" || text == "0" || (text.chars().count() <= 1 && !text.contains(is_unfit))
}

/// A mark as a message shows it.
pub(in crate::formats::boards) fn shown(mark: &str) -> String {
    if mark.is_empty() { "a blank cell".to_owned() } else { quoted(mark) }
}
