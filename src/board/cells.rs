//! What one cell of a board file says.

use crate::error::quoted;
use crate::text::whole_number;

/// A cell as written, and where.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub text: Box<str>,
    /// Counted from 1: in characters, or in cells where separators mark them.
    pub column: u32,
}

/// One spelling for all that mean the same: `7` for `07` and `7.0`, `_` for `__`, `x` for `X`.
pub(super) fn normalised(text: &str) -> String {
    let text = text.trim().trim_matches('"').trim().to_lowercase().replace('−', "-");
    if let Some(value) = whole_number(&text) {
        return value.to_string();
    }
    match text.chars().next() {
        Some(first) if !first.is_ascii_digit() && text.chars().all(|other| other == first) => {
            first.to_string()
        }
        _ => text,
    }
}

/// The step that a normalised cell gives, if it is a clue.
pub(super) fn clue(text: &str) -> Option<usize> {
    super::number(text).filter(|&step| step > 0)
}

/// Whether a normalised cell that is no clue can pass for a mark without being named as one.
pub(super) fn is_mark(text: &str) -> bool {
    text == "-1" || (text.chars().count() <= 1 && !text.chars().any(char::is_control))
}

/// A mark as a message shows it.
pub(super) fn shown(mark: &str) -> String {
    if mark.is_empty() { "a blank cell".to_owned() } else { quoted(mark) }
}
