//! Takes from a line all that is not part of a tour: titles, labels, ids, rules and filler words.

use std::collections::HashSet;

use super::header::Header;
use super::lexer::{Key, Lexer, Line, Token};
use crate::formats::files::read::record::Value;

/// What programs write for a value that they do not have. These are never titles or filler.
const MISSING: [&str; 11] =
    ["nan", "na", "n/a", "null", "none", "nil", "inf", "ref", "div", "value", "undefined"];

/// What a line turns out to be.
pub(super) enum Sifted {
    Blank,
    /// A rule, a comment or a header, none of which could be taken for a tour.
    Decoration,
    Prose,
    /// Any word that is left among these is a cell that cannot be read.
    Cells(Vec<Token>),
}

/// What the first lines of a file say about the rest. It is filled in one finding at a time.
#[derive(Clone, Default)]
pub(super) struct Sifter {
    pub header: Option<Header>,
    /// In JSON objects, the keys whose values are squares. Empty if there are no objects.
    pub keys: Vec<Key>,
    /// The words that go with the squares throughout, such as `step` or `to`.
    pub filler: HashSet<String>,
    /// The squares or numbers on a typical line, and in a whole tour.
    pub line_size: usize,
    pub tour_size: usize,
    /// Whether the first cell of each line is an id or a step number.
    pub has_leading_label: bool,
    /// Whether most lines end in a word, which is then a note and no part of the tour.
    pub has_notes: bool,
    /// Whether the lines are rows of grids.
    pub is_grid: bool,
    /// Whether a number among names may be the name of a vertex, and so is no label.
    pub has_numbers_for_names: bool,
}

pub(super) fn is_missing(word: &str) -> bool {
    MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(word))
}

pub(super) fn squares_in(tokens: &[Token]) -> usize {
    tokens.iter().filter(|token| token.value.is_square()).count()
}

impl Sifter {
    /// Whether the table has columns beside its steps, in which a quoted cell may take several lines.
    pub fn has_quoted_notes(&self) -> bool {
        self.header.as_ref().is_some_and(|header| !header.is_plain)
    }

    pub fn sift(&self, line: &Line, lexer: &mut Lexer) -> Sifted {
        let text = line.text.trim();
        if line.tokens.iter().all(|token| token.value == Value::Blank) {
            let is_blank =
                text.chars().all(|letter| letter.is_whitespace() || ",;\"".contains(letter));
            return if is_blank { Sifted::Blank } else { Sifted::Decoration };
        }
        if self.is_decoration(line) {
            return Sifted::Decoration;
        }
        if let Some(header) = self.header.as_ref().filter(|header| !header.is_plain) {
            return Sifted::Cells(picked(header, line, lexer));
        }
        let mut tokens = self.unlabelled(line);
        if tokens.is_empty() && line.tokens.iter().all(|token| token.key.is_some()) {
            return Sifted::Decoration;
        }
        let is_filler = |token: &Token| {
            token.value == Value::Word && self.filler.contains(&line.text_of(token).to_lowercase())
        };
        tokens.retain(|token| !is_filler(token));
        if !line.is_continuation && self.is_prose(line, &tokens) {
            return Sifted::Prose;
        }
        if self.has_leading_label && !line.is_continuation {
            let blanks = tokens.iter().take_while(|token| token.value == Value::Blank).count();
            tokens.drain(..tokens.len().min(blanks + 1));
        }
        if !self.is_grid {
            self.trim_row(line, &mut tokens);
        }
        Sifted::Cells(tokens)
    }

    /// The tokens without those of other keys, and without labels such as `3.` or `Tour 3:`.
    pub fn unlabelled(&self, line: &Line) -> Vec<Token> {
        let is_wanted =
            |token: &Token| token.key.as_ref().is_none_or(|key| self.keys.contains(key));
        let mut tokens = line.tokens.clone();
        tokens.retain(is_wanted);
        let is_number = |token: &Token| token.value.number().is_some();
        // NumPy prints whole floats as `7.`, and a sentence may end in a full stop.
        let dots_are_labels =
            tokens.iter().any(|token| token.value.is_square() && token.suffix != Some(b'.'))
                || tokens.iter().any(|token| matches!(token.value, Value::Name { .. }));
        let colon = tokens.iter().position(|token| matches!(token.suffix, Some(b':' | b'=')));
        let caption = colon.filter(|&colon| {
            squares_in(&tokens[..=colon]) < tokens.len() - colon
                && tokens[..=colon].iter().any(|token| token.value == Value::Word)
        });
        let last = tokens.len().saturating_sub(1);
        let mut index = 0;
        tokens.retain(|token| {
            let is_label = match token.suffix {
                _ if token.value == Value::Word => false,
                _ if caption.is_some_and(|colon| index <= colon) => true,
                Some(b'.') => is_number(token) && dots_are_labels && index < last,
                Some(b':' | b'=') => !matches!(token.value, Value::Name { .. }),
                suffix => suffix == Some(b')') && is_number(token) && index < last,
            };
            index += 1;
            !is_label
        });
        tokens
    }

    fn is_decoration(&self, line: &Line) -> bool {
        let text = line.text.trim();
        let squares = squares_in(&line.tokens);
        let mut words = line.tokens.iter().filter(|token| token.value == Value::Word);
        let is_comment = (text.starts_with('#') || text.starts_with("//"))
            && words.any(|word| !is_missing(line.text_of(word)))
            && 2 * squares <= self.tour_size.max(8);
        let marks = || {
            line.tokens
                .iter()
                .filter(|token| token.value != Value::Blank)
                .map(|token| line.text_of(token))
        };
        let is_all_marks =
            line.tokens.iter().all(|token| matches!(token.value, Value::Mark | Value::Blank));
        let is_rule = marks().all(|mark| {
            mark.starts_with(['-', '+', '*', '~', '–', '—'])
                || (mark.len() > 3 && marks().count() == 1)
        });
        is_comment
            || text.starts_with("```")
            || self.header.as_ref().is_some_and(|header| header.text == line.text)
            || (is_all_marks && is_rule)
    }

    /// Whether a line's words make it a title, rather than a row with a slip in it.
    fn is_prose(&self, line: &Line, tokens: &[Token]) -> bool {
        let words = || tokens.iter().filter(|token| token.value == Value::Word);
        let squares = squares_in(tokens);
        let word_count = words().count();
        if word_count == 0 {
            return tokens.is_empty();
        }
        let is_captioned =
            words().any(|word| word.suffix.is_some_and(|sign| sign == b':' || sign == b'='));
        let is_row = squares >= self.tour_size
            || words().all(|word| is_missing(line.text_of(word)))
            || (squares > word_count
                && 2 * squares > self.line_size
                && self.line_size > 2
                && !(is_captioned && squares < 4));
        !is_row
    }

    /// Drops what stands around and between the squares of a row, as long as it is no square itself.
    fn trim_row(&self, line: &Line, tokens: &mut Vec<Token>) {
        let is_dash = |token: &Token| {
            token.value == Value::Mark
                && line.text_of(token).starts_with(['-', '–', '—', '*', '•', '/'])
        };
        tokens.retain(|token| !is_dash(token));
        if !self.has_numbers_for_names
            && tokens.iter().any(|token| matches!(token.value, Value::Name { .. }))
        {
            drop_step_numbers(line, tokens);
        }
        let is_full = squares_in(tokens) >= self.tour_size;
        let is_strict = self.header.as_ref().is_some_and(|header| header.names_steps);
        let is_margin = |token: &Token| {
            token.value == Value::Blank
                || (is_full
                    && !is_strict
                    && token.value == Value::Word
                    && !is_missing(line.text_of(token)))
        };
        if is_full || self.header.is_none() {
            let margin = tokens.iter().take_while(|token| is_margin(token)).count();
            tokens.drain(..margin);
        }
        while tokens
            .pop_if(|last| last.value == Value::Blank || (self.has_notes && is_margin(last)))
            .is_some()
        {}
        if is_full || self.line_size < self.tour_size {
            tokens.retain(|token| token.value != Value::Blank);
        }
    }
}

/// Drops the numbers of `1 e1 2 d3`, and the piece letters of `N e1 N d3`.
fn drop_step_numbers(line: &Line, tokens: &mut Vec<Token>) {
    let numbers = Vec::from_iter(tokens.iter().filter_map(|token| token.value.number()));
    let leads = tokens
        .iter()
        .find(|token| token.value.is_square())
        .is_some_and(|first| first.value.number().is_some());
    let are_labels = leads && numbers.is_sorted_by(|a, b| a.checked_add(1) == Some(*b));
    let is_piece = |token: &Token| token.value == Value::Mark && line.text_of(token) == "N";
    tokens.retain(|token| !(is_piece(token) || (are_labels && token.value.number().is_some())));
}

/// The tokens of the cells that a header names as steps.
fn picked(header: &Header, line: &Line, lexer: &mut Lexer) -> Vec<Token> {
    let mut tokens = Vec::new();
    for cell in header.cells_of(&line.text) {
        let mut found = lexer.tokens(&line.text[cell.clone()]);
        found.retain(|token| token.value != Value::Blank);
        if found.is_empty() {
            found.push(Token {
                value: Value::Blank,
                start: 0,
                end: 0,
                brackets: Default::default(),
                key: None,
                follows_comma: false,
                suffix: None,
            });
        }
        let shifted = |token: Token| Token {
            start: cell.start as u32 + token.start,
            end: cell.start as u32 + token.end,
            ..token
        };
        tokens.extend(found.into_iter().map(shifted));
    }
    while tokens.pop_if(|last| last.value == Value::Blank).is_some() {}
    tokens
}
