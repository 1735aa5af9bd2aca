//! Writes an answer's LaTeX and drawn grids as plain text.

use crate::base::text::numbered_lines;
use crate::formats::boards::{FoundGrid, GridFinder};
use crate::model::board::Board;

pub(super) fn text(answer: &str, board: &Board) -> String {
    let mut text = with_lines_of_arrays(answer);
    if !board.is_graph() {
        text = without_subscripts(&text);
    }
    let Some(mut grids) = GridFinder::new(board) else { return text };
    numbered_lines(&text).for_each(|(number, line)| grids.push(number, line.to_owned()));
    grids.finish();
    let line = |found| match found {
        FoundGrid::Text(_, text) => text + "\n",
        FoundGrid::Title(..) => "grid\n".to_owned(),
    };
    grids.found.into_iter().map(line).collect()
}

/// Gives each row of a `\begin{array}{ccc}` a line of its own, and takes those commands out.
fn with_lines_of_arrays(answer: &str) -> String {
    let mut text = answer.replace("\\boxed{", "{");
    if !text.contains("\\begin{") {
        return text;
    }
    for command in ["\\begin{", "\\end{"] {
        let mut parts = text.split(command);
        let first = parts.next().unwrap_or_default().to_owned();
        text = parts.fold(first, |text, part| {
            let (name, mut rest) = part.split_once('}').unwrap_or(("", part));
            if ["array", "tabular"].contains(&name) && rest.starts_with('{') {
                rest = rest.split_once('}').map_or(rest, |(_, rest)| rest);
            }
            text + "\n" + rest.trim_start()
        });
    }
    let rows = text.split("\\\\").map(str::trim);
    Vec::from_iter(rows).join("\n")
}

/// `a3` for `a_3` and `a_{3}`.
fn without_subscripts(answer: &str) -> String {
    let mut text = String::with_capacity(answer.len());
    for (index, part) in answer.split('_').enumerate() {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let mut before = text.chars().rev();
        let follows_file = before.next().is_some_and(|last| last.is_ascii_alphabetic())
            && !before.next().is_some_and(char::is_lowercase);
        let braced = part.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        match braced.filter(|(rank, _)| rank.chars().all(is_digit)) {
            Some((rank, rest)) if follows_file => text = text + rank + rest,
            _ if index == 0 || (follows_file && part.starts_with(is_digit)) => text += part,
            _ => text = text + "_" + part,
        }
    }
    text
}
