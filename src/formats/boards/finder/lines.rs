//! What one line of text is, before any grid is found in it.

use std::borrow::Cow;

use super::cells::normalised;
use super::labels::{ColumnLabels, without_row_word};
use crate::base::text::is_bar;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineKind {
    /// Nothing, or a fence of Markdown.
    Empty,
    /// A title, a comment, a note or a tag.
    Words,
    /// Drawn across a table, as `+---+---+`, `├──┼──┤` and `|:--|:--|` are.
    Rule,
    /// Anything else.
    Cells,
}

#[derive(Clone)]
pub(super) struct GridLine<'a> {
    pub number: usize,
    pub text: Cow<'a, str>,
    pub kind: LineKind,
}

impl<'a> GridLine<'a> {
    /// A word for which `is_named_mark` holds is a cell.
    pub fn new(number: usize, text: &'a str, is_named_mark: &dyn Fn(&str) -> bool) -> Self {
        let inside = without_tags(text);
        let is_tag = inside.len() < text.len() && inside.trim().is_empty();
        let text = with_plain_signs(inside, is_named_mark);
        let kind = if is_tag {
            LineKind::Words
        } else if (text.trim().is_empty() && !text.contains('\t'))
            || text.trim_start().starts_with("```")
        {
            LineKind::Empty
        } else if is_drawn_rule(&text) {
            LineKind::Rule
        } else if has_word(&text, is_named_mark) && ColumnLabels::of(&text).is_empty() {
            LineKind::Words
        } else {
            LineKind::Cells
        };
        Self { number, text, kind }
    }

    pub fn with_text(&self, text: String) -> Self {
        Self { text: text.into(), ..*self }
    }

    pub fn bars(&self) -> usize {
        self.text.matches(is_bar).count()
    }
}

/// A word has two different letters or more.
fn has_word(text: &str, is_named_mark: &dyn Fn(&str) -> bool) -> bool {
    let words = without_row_word(text).split(|letter: char| !letter.is_alphabetic());
    let mut words = words.filter(|word| word.len() > 1).map(normalised);
    words.any(|word| word.chars().count() > 1 && !is_named_mark(&word))
}

/// Dashes alone may be cells, and are left to `frames`.
fn is_drawn_rule(text: &str) -> bool {
    let is_drawn = |letter: char| ('─'..='╿').contains(&letter) && !is_bar(letter);
    let is_corner = |sign: &&str| text.contains(sign);
    let is_between_bars =
        text.contains(is_bar) && ["---", "===", ":-", "-:", "|-|", "|--|"].iter().any(is_corner);
    text.chars().all(|letter| "-+=:_ \t".contains(letter) || is_bar(letter) || is_drawn(letter))
        && (text.contains(is_drawn)
            || is_between_bars
            || ["+--", "+==", "+-+-", "-+-"].iter().any(is_corner))
}

/// Takes tags such as `<pre>` off both ends.
fn without_tags(mut text: &str) -> &str {
    let is_name = |name: &str| {
        name.trim_start_matches('/').starts_with(|first: char| first.is_ascii_alphabetic())
    };
    while let Some((name, rest)) =
        text.trim_start().strip_prefix('<').and_then(|tag| tag.split_once('>'))
        && is_name(name)
    {
        text = rest;
    }
    while let Some((rest, name)) =
        text.trim_end().strip_suffix('>').and_then(|tag| tag.rsplit_once('<'))
        && is_name(name)
    {
        text = rest;
    }
    text
}

/// Writes a row of LaTeX, or cells that each stand in brackets, with bars or spaces instead.
fn with_plain_signs<'a>(text: &'a str, is_named_mark: &dyn Fn(&str) -> bool) -> Cow<'a, str> {
    if text.contains(['&', '\\']) && is_row_of_latex(text) && !is_named_mark("&") {
        let row = text.replace("\\hline", "");
        let row = row.trim_end().trim_end_matches('\\');
        return if row.trim().is_empty() {
            "+--+".into()
        } else {
            format!("|{}|", row.replace('&', "|")).into()
        };
    }
    if !text.contains('[') || is_named_mark("[") {
        return text.into();
    }
    let is_one_cell = |group: &str| {
        group.split_once(']').is_some_and(|(cell, after)| {
            !cell.trim().contains([',', ' ', '"']) && !after.contains([']', ','])
        })
    };
    if !text.split('[').skip(1).all(is_one_cell) {
        return text.into();
    }
    let cells = text.split_inclusive(['[', ']']).map(|part| match part.strip_suffix(']') {
        Some(inside) if inside.trim().is_empty() => "_".repeat(inside.len()) + " ",
        _ => part.replace(['[', ']'], " "),
    });
    cells.collect::<String>().into()
}

fn is_row_of_latex(text: &str) -> bool {
    let has_one_word_each = text.split('&').all(|cell| cell.split_whitespace().count() == 1);
    text.contains("\\hline")
        || (text.contains(" & ") && (has_one_word_each || text.trim_end().ends_with("\\\\")))
}
