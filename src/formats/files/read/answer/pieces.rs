//! Cuts an answer into *pieces*: squares of one kind that stand together on a line.

use std::ops::Range;

use crate::formats::files::read::reading::coordinates_of;
use crate::formats::files::read::record::Value;
use crate::formats::files::read::text::lexer::{Key, Lexer, Token, key_of};
use crate::model::board::Board;

/// Words that stand between the squares of a tour, or label them, and so do not end a run.
const FILLER: [&str; 39] = [
    "to",
    "then",
    "and",
    "next",
    "finally",
    "from",
    "at",
    "on",
    "the",
    "step",
    "steps",
    "move",
    "moves",
    "go",
    "goes",
    "jump",
    "jumps",
    "start",
    "starts",
    "end",
    "ends",
    "knight",
    "square",
    "position",
    "row",
    "rows",
    "rank",
    "col",
    "column",
    "rightarrow",
    "longrightarrow",
    "text",
    "mathrm",
    "texttt",
    "quad",
    "hline",
    "br",
    "li",
    "td",
];
/// The words whose number is a label, and no square.
const COUNTERS: [&str; 4] = ["step", "move", "id", "n"];

/// A caption with one of these is over another attempt, or over squares that are no part of the tour.
const OTHER_SUBJECTS: &str = "attempt try option alternative alternatively instead again fix corrected correction \
    check verify verification remaining unvisited visited missing missed left neighbours neighbors candidates \
    edges vertices squares note";
const LONGEST_CAPTION: usize = 6;

/// What lies between two pieces, the slightest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    /// The end of a line, or a bracket.
    Line,
    /// An empty line, a colon or the end of a sentence.
    Pause,
    /// A few words that name the next part of a tour, such as `Middle:`.
    Caption,
    /// A word, or a code fence.
    Words,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FragmentKind {
    Names,
    /// Rows and columns, each pair in brackets of its own.
    Pairs,
    Numbers,
    /// Two vertices of a graph, in brackets or joined by a sign of their own.
    Edges,
}

impl FragmentKind {
    /// Whether its values are surely squares, and no cells of a grid or ends of edges.
    pub fn has_squares(self) -> bool {
        matches!(self, Self::Names | Self::Pairs)
    }
}

pub(super) struct Fragment {
    pub kind: FragmentKind,
    /// Among numbers, the marks and blanks too, which may be cells of a grid.
    pub values: Vec<Value>,
    pub squares: usize,
    pub gap_before: Gap,
    /// The number of its line in a list, if it is the first piece there.
    pub label: Option<i64>,
    /// Whether its line has words beside it.
    pub is_in_prose: bool,
    /// Whether no line with anything on it comes before its own.
    pub is_in_first_line: bool,
    /// The bracket that it stands in, or 0.
    pub bracket: u32,
}

impl Fragment {
    pub fn first_square(&self) -> &[Value] {
        &self.values
            [..if self.kind == FragmentKind::Pairs { self.values.len() / self.squares } else { 1 }]
    }
}

pub(super) struct Cutter {
    lexer: Lexer,
    counters: [Key; COUNTERS.len()],
    /// How many numbers in a bracket make a square. A graph has no such form.
    coordinates: Option<usize>,
}

impl Cutter {
    pub fn new(board: &Board) -> Self {
        let coordinates = (!board.is_graph()).then(|| coordinates_of(board));
        Self { lexer: Lexer::new(board), counters: COUNTERS.map(key_of), coordinates }
    }

    pub fn pieces(&mut self, answer: &str) -> Vec<Fragment> {
        self.lexer.close_brackets();
        let mut pieces = Vec::new();
        let mut gap = Gap::Words;
        let mut is_in_first_line = true;
        for (_, line) in crate::base::text::numbered_lines(answer) {
            gap = gap.max(match line.trim_start() {
                "" => Gap::Pause,
                line if line.starts_with("```") => Gap::Words,
                _ => Gap::Line,
            });
            let mut tokens = self.lexer.tokens(line);
            let mut label = take_label(line, &mut tokens);
            let has_tokens = tokens.iter().any(|token| token.value != Value::Mark);
            if label.is_none() && take_caption(line, &mut tokens) {
                gap = gap.max(Gap::Caption);
            }
            self.drop_asides(line, &mut tokens);
            let is_in_prose = tokens.iter().any(|token| token.value == Value::Word);
            for (stretch, pause) in stretches(line, &tokens) {
                let before = pieces.len();
                self.add_pieces(line, &tokens[stretch], &mut pieces);
                for piece in &mut pieces[before..] {
                    piece.gap_before = std::mem::replace(&mut gap, Gap::Line);
                    piece.label = label.take();
                    piece.is_in_prose = is_in_prose;
                    piece.is_in_first_line = is_in_first_line;
                }
                gap = gap.max(pause);
            }
            is_in_first_line &= !has_tokens;
        }
        pieces
    }

    /// Drops filler, emphasis, the numbers of steps, and remarks in parentheses.
    fn drop_asides(&self, line: &str, tokens: &mut Vec<Token>) {
        let is_among = |words: &[&str], token: &Token| {
            token.value == Value::Word
                && words.iter().any(|word| word.eq_ignore_ascii_case(&line[token.bytes()]))
        };
        let mut is_dropped = vec![false; tokens.len()];
        let mut first = 0;
        for group in tokens.chunk_by(|a, b| a.brackets[0] == b.brackets[0]) {
            let squares = group.iter().filter(|token| token.value.is_square()).count();
            let is_remark = line[..group[0].start as usize].trim_end().ends_with('(')
                && group
                    .iter()
                    .any(|token| token.value == Value::Word && !is_among(&FILLER, token))
                && squares < 4;
            is_dropped[first..][..group.len()].fill(is_remark);
            first += group.len();
        }
        for (index, token) in tokens.iter().enumerate() {
            let follows_counter = index > 0
                && is_among(&COUNTERS, &tokens[index - 1])
                && tokens[index - 1].suffix.is_none();
            is_dropped[index] |= match token.value {
                Value::Word => is_among(&FILLER, token),
                Value::Mark => line[token.bytes()].starts_with(['*', '$', '&']),
                Value::Number(_) => {
                    follows_counter && token.brackets[0] == tokens[index - 1].brackets[0]
                        || token.key.is_some_and(|key| self.counters.contains(&key))
                            && token.brackets[0] != 0
                            && line[..token.start as usize].trim_end().ends_with(':')
                }
                _ => false,
            };
        }
        let mut is_dropped = is_dropped.into_iter();
        tokens.retain(|_| is_dropped.next() == Some(false));
    }

    /// A stretch has no words. Numbers among names or pairs are labels.
    fn add_pieces(&self, line: &str, tokens: &[Token], pieces: &mut Vec<Fragment>) {
        let is_name = |token: &Token| matches!(token.value, Value::Name { .. });
        let mut add = |kind, values: Vec<Value>, bracket| {
            let per_square =
                if kind == FragmentKind::Pairs { self.coordinates.unwrap_or(1) } else { 1 };
            let squares = values.iter().filter(|value| value.is_square()).count() / per_square;
            if squares > 0 {
                let gap_before = Gap::Line;
                pieces.push(Fragment {
                    kind,
                    values,
                    squares,
                    gap_before,
                    label: None,
                    is_in_prose: false,
                    is_in_first_line: false,
                    bracket,
                });
            }
        };
        let groups = || tokens.chunk_by(|a, b| a.brackets[0] == b.brackets[0]);
        let is_pair = |group: &&[Token]| {
            Some(group.len()) == self.coordinates
                && group
                    .iter()
                    .all(|token| token.brackets[0] != 0 && token.value.number().is_some())
        };
        if self.coordinates.is_some() && tokens.iter().any(is_name) {
            let names = Vec::from_iter(tokens.iter().filter(|token| is_name(token)));
            // Two lists side by side are two pieces, but names that each have a bracket are one.
            let mut lists = Vec::from_iter(names.chunk_by(|a, b| a.brackets[0] == b.brackets[0]));
            if lists.iter().any(|list| list.len() <= 2) {
                lists = vec![&names];
            }
            lists.iter().for_each(|list| {
                add(FragmentKind::Names, list.iter().map(|token| token.value).collect(), 0)
            });
        } else if 2 * groups().filter(is_pair).count()
            > groups().filter(|group| group[0].brackets[0] != 0).count()
        {
            let pairs = Vec::from_iter(groups().filter(is_pair));
            for list in pairs.chunk_by(|a, b| a[0].brackets[1] == b[0].brackets[1]) {
                add(
                    FragmentKind::Pairs,
                    list.iter().copied().flatten().map(|token| token.value).collect(),
                    0,
                );
            }
        } else if self.coordinates.is_none() && are_edges(line, tokens) {
            for edge in tokens.chunks(2) {
                add(FragmentKind::Edges, edge.iter().map(|token| token.value).collect(), 0);
            }
        } else {
            groups().for_each(|row| {
                add(
                    FragmentKind::Numbers,
                    row.iter().map(|token| token.value).collect(),
                    row[0].brackets[0],
                )
            });
        }
    }
}

/// Whether vertices come two by two, as in `(0, 1) (0, 3)` or `0-1, 0-3`.
fn are_edges(line: &str, tokens: &[Token]) -> bool {
    let between = |[a, b]: &[Token; 2]| &line[a.end as usize..b.start as usize];
    let signs = Vec::from_iter(tokens.array_windows().map(between));
    let is_paired =
        |(index, sign): (usize, &&str)| (sign.trim() == signs[0].trim()) == index.is_multiple_of(2);
    let is_bracketed = tokens.len() == 2 && tokens[0].brackets[0] != 0;
    tokens.len().is_multiple_of(2)
        && tokens.iter().all(|token| token.value.is_square())
        && (is_bracketed || (tokens.len() > 2 && signs.iter().enumerate().all(is_paired)))
}

/// Takes off the words of `Middle: d2, b1` or of a heading, and says whether there were such.
fn take_caption(line: &str, tokens: &mut Vec<Token>) -> bool {
    let is_heading = line.trim_start().starts_with('#');
    let Some(end) = line.find(':').or(is_heading.then_some(line.len())) else { return false };
    let caption = &tokens[..tokens.partition_point(|token| token.end as usize <= end)];
    let words = Vec::from_iter(
        caption.iter().filter(|token| token.value == Value::Word).map(|word| &line[word.bytes()]),
    );
    let is_other_subject = |word: &&str| {
        OTHER_SUBJECTS.split_whitespace().any(|other| other.eq_ignore_ascii_case(word))
    };
    let is_caption = (1..=LONGEST_CAPTION).contains(&words.len())
        && !words.iter().any(is_other_subject)
        && !words.iter().all(|word| FILLER.iter().any(|filler| filler.eq_ignore_ascii_case(word)))
        && !caption
            .iter()
            .any(|token| matches!(token.value, Value::Name { .. }) || token.key.is_some())
        && caption.iter().filter(|token| token.value.is_square()).count() <= 2
        && !line[..end].contains(['.', '!', '?', '{']);
    if is_caption {
        tokens.drain(..caption.len());
    }
    is_caption
}

/// Takes off a line's `3.`, `Step 3:` or `Moves 1-8:`, and returns its first number.
fn take_label(line: &str, tokens: &mut Vec<Token>) -> Option<i64> {
    let is_square = |token: &Token| token.value.is_square();
    let first = tokens.iter().position(is_square)?;
    if tokens[first].key.is_some() {
        return None;
    }
    let number = tokens[first].value.number()?;
    let is_labelling = |token: &Token| {
        token.value.number().is_some() && matches!(token.suffix, Some(b'.' | b':' | b')'))
    };
    let is_range = tokens.get(first + 1).is_some_and(|next| {
        is_labelling(next)
            && ["-", "–"].contains(&line[tokens[first].end as usize..next.start as usize].trim())
    });
    let last = first + usize::from(is_range);
    // NumPy prints whole floats as `7.`, and a sentence may end in a number.
    let is_float = tokens[last].suffix == Some(b'.')
        && tokens.get(last + 1).is_none_or(is_labelling)
        && tokens.get(last + 2).is_none_or(is_labelling)
        && tokens[last].brackets[0] != 0;
    let words_before = tokens[..first].iter().filter(|token| token.value == Value::Word).count();
    (is_labelling(&tokens[last]) && !is_float && words_before <= 1 && last + 1 < tokens.len()).then(
        || {
            tokens.drain(..=last);
            number
        },
    )
}

/// The tokens between a line's words and the ends of its sentences, each with the gap that follows.
fn stretches(line: &str, tokens: &[Token]) -> Vec<(Range<usize>, Gap)> {
    let mut stretches = Vec::new();
    let mut start = 0;
    for (index, token) in tokens.iter().enumerate() {
        let after = &line[token.end as usize
            ..tokens.get(index + 1).map_or(line.len(), |next| next.start as usize)];
        // A sign after a number is more often that of a label, as in `1. a1 2. b3`.
        let may_pause = token.key.is_none()
            && (matches!(token.value, Value::Name { .. }) || after.starts_with([')', ']']));
        let is_full_stop = token.value == Value::Mark
            && line[token.bytes()].starts_with(['.', '!', '?'])
            && line[..token.start as usize].trim_end_matches('*').ends_with([')', ']']);
        let ends_numbers =
            after.strip_prefix(". ").is_some_and(|next| next.starts_with(char::is_uppercase))
                && index > start
                && tokens[index - 1].value.number().is_some();
        if is_full_stop || (ends_numbers && token.value.number().is_some()) {
            stretches.push((start..index + usize::from(!is_full_stop), Gap::Pause));
            start = index + 1;
        } else if token.value == Value::Word {
            stretches.push((start..index, Gap::Words));
            start = index + 1;
        } else if may_pause && after.contains(['.', ':', '!', '?']) {
            stretches.push((start..index + 1, Gap::Pause));
            start = index + 1;
        }
    }
    stretches.push((start..tokens.len(), Gap::Line));
    stretches
}
