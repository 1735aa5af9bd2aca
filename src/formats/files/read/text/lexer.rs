//! Finds the numbers, names, marks and words in a line, and notes the brackets around each.

use std::ops::Range;

use super::vertex_names::VertexNames;
use crate::base::text::{is_bar, is_garbled, whole_number};
use crate::formats::files::read::record::Value;
use crate::model::board::Board;

/// Brackets nested deeper than this say nothing more about where a tour ends.
pub(in crate::formats::files::read) const DEPTHS: usize = 3;
/// The initials of the knight and the king in several languages, as in `Nf3`.
const PIECE_LETTERS: &str = "NKSCP";
const MOST_OPEN_BRACKETS: usize = 64;

/// Those of a whole tour are held at once, so it is kept small.
#[derive(Clone, Debug)]
pub(in crate::formats::files::read) struct Token {
    pub value: Value,
    /// Where it is in the line's text.
    pub start: u32,
    pub end: u32,
    /// A number for each pair of brackets around it, the innermost first, or 0.
    pub brackets: [u32; DEPTHS],
    /// The key under which it stands in a JSON object or a Python dictionary.
    pub key: Option<Key>,
    pub follows_comma: bool,
    /// The sign straight after it, if that may make it a label: `.`, `:`, `)` or `=`.
    pub suffix: Option<u8>,
}

impl Token {
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A hash of a key in lower case and without digits, so that `step_1` and `Step_2` are one.
pub(in crate::formats::files::read) type Key = std::num::NonZeroU32;

pub(in crate::formats::files::read) fn key_of(text: &str) -> Key {
    Key::MIN
        | xxhash_rust::xxh3::xxh3_64(text.to_lowercase().replace(char::is_numeric, "").as_bytes())
            as u32
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub number: u64,
    pub text: String,
    pub tokens: Vec<Token>,
    /// Whether this is a later part of a very long line.
    pub is_continuation: bool,
}

impl Line {
    pub fn text_of(&self, token: &Token) -> &str {
        &self.text[token.bytes()]
    }
}

struct Bracket {
    number: u32,
    is_brace: bool,
    key: Option<Key>,
    is_empty: bool,
}

/// How far the lexer has got in one line.
struct Scan<'a> {
    text: &'a str,
    at: usize,
    /// The last thing seen, but for spaces and quotes.
    previous: char,
    follows_comma: bool,
    tokens: Vec<Token>,
}

impl Scan<'_> {
    fn skip(&mut self, signs: &[char]) {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(signs).len();
    }
}

/// Brackets may span lines, so one lexer sees all the lines of a file in turn.
#[derive(Default)]
pub(in crate::formats::files::read) struct Lexer {
    open: Vec<Bracket>,
    brackets_seen: u32,
    longest_file: usize,
    is_graph: bool,
    vertex_names: Option<VertexNames>,
}

impl Lexer {
    pub fn new(board: &Board) -> Self {
        if let Some(network) = &board.network {
            return Self {
                vertex_names: VertexNames::of(network),
                is_graph: true,
                ..Self::default()
            };
        }
        let last_file = board.algebraic(board.columns() as u32 - 1);
        Self { longest_file: last_file.matches(char::is_alphabetic).count(), ..Self::default() }
    }

    pub fn close_brackets(&mut self) {
        self.open.clear();
    }

    pub fn tokens(&mut self, text: &str) -> Vec<Token> {
        // A line begins as if after a separator.
        let mut scan =
            Scan { text, at: 0, previous: '\n', follows_comma: false, tokens: Vec::new() };
        while let Some(letter) = text[scan.at..].chars().next() {
            let start = scan.at;
            scan.at += letter.len_utf8();
            let found = if let Some((length, value)) = self.phrase_at(&scan, start) {
                scan.at = start + length;
                value
            } else if letter.is_alphanumeric()
                || is_garbled(letter)
                || is_sign_of_number(&text[start..], &text[..start])
            {
                self.take_word(&mut scan, start);
                None
            } else {
                self.take_sign(&mut scan, start, letter)
            };
            if let Some(value) = found {
                let bytes = start..scan.at;
                self.push(&mut scan, value, bytes);
            }
            scan.follows_comma |= letter == ',';
            let is_padding = letter != '\t' && (letter.is_whitespace() || "\"'".contains(letter));
            if !is_padding || found.is_some() {
                scan.previous = letter;
            }
        }
        scan.tokens.shrink_to_fit();
        scan.tokens
    }

    /// The length of a stretch that is read as a whole, whatever signs it holds, and its value if it has one.
    fn phrase_at(&mut self, scan: &Scan, start: usize) -> Option<(usize, Option<Value>)> {
        let rest = &scan.text[start..];
        if let Some(length) = self.take_key(rest) {
            return Some((length, None));
        }
        if let Some(names) = &self.vertex_names
            && let Some((length, vertex)) = names.at(scan.text, start)
        {
            return Some((length, Some(Value::vertex(vertex))));
        }
        if let Some(length) = ignored_prefix(rest) {
            return Some((length, None));
        }
        if let Some((length, number)) = wrapped_number(rest) {
            return Some((length, Some(Value::Number(number))));
        }
        Some((quoted_phrase(rest, scan.previous)?, Some(Value::Word)))
    }

    fn take_word(&mut self, scan: &mut Scan, start: usize) {
        scan.at = start + word_length(&scan.text[start..]);
        for (value, bytes) in self.values_of(&scan.text[start..scan.at]) {
            self.push(scan, value, start + bytes.start..start + bytes.end);
        }
        // A chess move may be annotated, as in `Nf3+!`.
        if scan.tokens.last().is_some_and(|last| matches!(last.value, Value::Name { .. })) {
            scan.skip(&['+', '#', '!', '?']);
        }
    }

    /// Takes a separator, a bracket, a suffix or a mark. Returns the cell that it stands for, if any.
    fn take_sign(&mut self, scan: &mut Scan, start: usize, sign: char) -> Option<Value> {
        let before = &scan.text[..start];
        if is_bar(sign) {
            return is_bar(scan.previous).then_some(Value::Blank);
        }
        if ",;\t".contains(sign) {
            return [sign, '\n'].contains(&scan.previous).then_some(Value::Blank);
        }
        if "([{<".contains(sign) {
            self.open_bracket(sign);
        } else if ")]}".contains(sign) && !self.open.is_empty() {
            if sign == ']' && self.open.last().is_some_and(|bracket| bracket.is_empty) {
                scan.tokens.push(self.token(Value::EmptyList, start..scan.at, false));
            }
            self.open.pop();
        } else if let Some(last) = scan.tokens.last_mut()
            && is_suffix(sign, &before[last.bytes().end..], last.value)
        {
            last.suffix = Some(sign as u8);
            scan.skip(&[sign]);
        } else if sign == '>'
            && scan.previous.is_alphanumeric()
            && self.open.last().is_some_and(|bracket| !bracket.is_brace)
            && before.contains('<')
        {
            self.open.pop();
        } else if is_mark(sign, before, &scan.text[scan.at..]) {
            scan.skip(&[sign]);
            return Some(Value::Mark);
        }
        None
    }

    fn push(&mut self, scan: &mut Scan, value: Value, bytes: Range<usize>) {
        let follows_comma = std::mem::take(&mut scan.follows_comma);
        scan.tokens.push(self.token(value, bytes, follows_comma));
    }

    fn token(&mut self, value: Value, bytes: Range<usize>, follows_comma: bool) -> Token {
        if let Some(bracket) = self.open.last_mut() {
            bracket.is_empty = false;
        }
        let around =
            |depth| self.open.iter().rev().nth(depth).map_or(0, |bracket: &Bracket| bracket.number);
        let key = self.open.last().and_then(|bracket| bracket.key);
        Token {
            value,
            start: bytes.start as u32,
            end: bytes.end as u32,
            brackets: std::array::from_fn(around),
            key,
            follows_comma,
            suffix: None,
        }
    }

    fn open_bracket(&mut self, letter: char) {
        // Rows that are cut short leave their brackets open for good.
        if self.open.len() == MOST_OPEN_BRACKETS {
            self.open.remove(0);
        }
        let outer = self.open.last_mut();
        let key = outer.and_then(|outer| {
            outer.is_empty = false;
            outer.key
        });
        self.brackets_seen = self.brackets_seen.wrapping_add(1).max(1);
        self.open.push(Bracket {
            number: self.brackets_seen,
            is_brace: letter == '{',
            key,
            is_empty: true,
        });
    }

    /// Takes `"tour":` inside braces as the key of what follows.
    fn take_key(&mut self, rest: &str) -> Option<usize> {
        let bracket = self.open.last_mut().filter(|bracket| bracket.is_brace)?;
        let (key, after) = quoted(rest)?;
        let after = after.trim_start().strip_prefix(':')?;
        bracket.key = Some(key_of(key));
        Some(rest.len() - after.len())
    }

    /// A number, a word, a single letter as a mark, or one or more names run together.
    fn values_of(&self, word: &str) -> Vec<(Value, Range<usize>)> {
        let whole = |value| vec![(value, 0..word.len())];
        if let Some(number) = whole_number(word) {
            return whole(Value::Number(number));
        }
        if self.is_graph {
            return whole(Value::Word);
        }
        if word.chars().all(|letter| letter.is_ascii_alphabetic() && word.starts_with(letter)) {
            return whole(Value::Mark);
        }
        let mut names = Vec::new();
        let mut start = 0;
        while start < word.len() {
            let rest = &word[start..];
            let letters = &rest[..rest.bytes().take_while(u8::is_ascii_alphabetic).count()];
            let digits = rest[letters.len()..].bytes().take_while(u8::is_ascii_digit).count();
            let length = letters.len() + digits;
            let (Some(file), Ok(rank)) = (self.file(letters), rest[letters.len()..length].parse())
            else {
                return whole(Value::Word);
            };
            names.push((Value::Name { file, rank }, start..start + length));
            start += length;
        }
        names
    }

    /// The file that the letters of a name give, past any piece letter and sign of a capture.
    fn file(&self, mut letters: &str) -> Option<u32> {
        let is_mixed = |letters: &str| {
            letters.starts_with(char::is_uppercase) && letters.ends_with(char::is_lowercase)
        };
        if letters.len() > self.longest_file || is_mixed(letters) {
            let is_piece = |first: char| PIECE_LETTERS.contains(first.to_ascii_uppercase());
            letters = letters.strip_prefix(is_piece).unwrap_or(letters);
        }
        if letters.len() > self.longest_file {
            letters = letters.strip_prefix(['x', 'X'])?;
        }
        let add = |file, letter: u8| 26 * file + u32::from(letter.to_ascii_lowercase() - b'a') + 1;
        (1..=self.longest_file).contains(&letters.len()).then(|| letters.bytes().fold(0, add))
    }
}

/// The text inside the quotes that `rest` begins with, and what follows them.
fn quoted(rest: &str) -> Option<(&str, &str)> {
    let quote = rest.chars().next().filter(|quote| "\"'".contains(*quote))?;
    rest[1..].split_once(quote)
}

/// The length of a quoted cell of words, such as the id `"tour, no. 3"`, whose numbers are no squares.
fn quoted_phrase(rest: &str, previous: char) -> Option<usize> {
    let (phrase, after) = quoted(rest)?;
    if !",;\t\n".contains(previous) {
        return None;
    }
    let words =
        || phrase.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let plain =
        words().filter(|word| word.len() > 1 && word.chars().all(char::is_alphabetic)).count();
    (plain > 0 && 2 * plain >= words().count()).then_some(rest.len() - after.len())
}

/// The length of an arrow, or of what NumPy and PyTorch print about an array after its values.
fn ignored_prefix(rest: &str) -> Option<usize> {
    let shaft = rest.trim_start_matches(['-', '=', '–', '—']);
    if shaft.len() < rest.len() && shaft.starts_with('>') {
        return Some(rest.len() - shaft.len() + 1);
    }
    let value = ["dtype=", "shape=", "device="].iter().find_map(|name| rest.strip_prefix(name))?;
    let end = if value.starts_with('(') {
        value.find(')').map(|end| end + 1)
    } else {
        value.find([',', ')'])
    };
    Some(rest.len() - value.len() + end.unwrap_or(value.len()))
}

/// The length and value of a number as NumPy prints it in a list: `np.int64(7)`.
fn wrapped_number(rest: &str) -> Option<(usize, i64)> {
    let inside =
        rest.strip_prefix("np.")?.trim_start_matches(char::is_alphanumeric).strip_prefix('(')?;
    let (number, after) = inside.split_once(')')?;
    Some((rest.len() - after.len(), whole_number(number)?))
}

/// Whether `rest` begins with the minus of a number, and not with a dash between two squares.
fn is_sign_of_number(rest: &str, before: &str) -> bool {
    rest.strip_prefix(['-', '−'])
        .is_some_and(|digits| digits.starts_with(|first: char| first.is_ascii_digit()))
        && !before.ends_with(|last: char| last.is_alphanumeric() || ")]-".contains(last))
}

/// The length of the word or number that `rest` begins with. `7.5e+00` is one, but `1.e4` is two.
fn word_length(rest: &str) -> usize {
    let mut length = rest.chars().next().map_or(0, char::len_utf8);
    let is_number =
        rest.trim_start_matches(['-', '−']).starts_with(|first: char| first.is_ascii_digit());
    while let Some(letter) = rest[length..].chars().next() {
        let before = &rest[..length];
        let after = &rest[length + letter.len_utf8()..];
        let digit_follows = after.starts_with(|next: char| next.is_ascii_digit());
        let goes_on = match letter {
            '.' => is_number && (digit_follows || after.starts_with("e+")),
            '+' | '-' => is_number && before.ends_with(['e', 'E']) && digit_follows,
            '\'' | '/' => {
                !is_number
                    && after.starts_with(char::is_alphabetic)
                    && before.ends_with(char::is_alphabetic)
            }
            _ => letter.is_alphanumeric() || letter == '_' || is_garbled(letter),
        };
        if !goes_on {
            break;
        }
        length += letter.len_utf8();
    }
    length
}

/// Whether a sign belongs to the token that stands `gap` before it.
fn is_suffix(letter: char, gap: &str, value: Value) -> bool {
    match letter {
        ':' | '=' => {
            value != Value::Blank && gap.len() < 4 && gap.trim_matches([' ', '"', '\'']).is_empty()
        }
        '.' | ')' | '!' | '?' => gap.is_empty() && !matches!(value, Value::Mark | Value::Blank),
        _ => false,
    }
}

/// Whether a sign stands for a cell. Quotes, arrows, frames and a dash that joins two squares do not.
fn is_mark(letter: char, before: &str, after: &str) -> bool {
    let is_joining = before.ends_with(|last: char| last.is_alphanumeric() || last == ')')
        || after.starts_with(|next: char| next.is_alphanumeric() || next == '(');
    match letter {
        '"' | '\'' | '`' | ':' | '=' | '>' | ')' | ']' | '}' | '\\' => false,
        '←'..='⇿' | '─'..='╿' | '♔'..='♟' | '➔'..='➾' | '⟵'..='⟿' | '‘'..='„' => {
            false
        }
        '-' | '–' | '—' | '/' | '×' | '*' => !is_joining,
        _ => !letter.is_whitespace(),
    }
}
