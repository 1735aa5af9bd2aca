//! Finds where a model says that its answer is, and takes out what it says is only thought.

use std::ops::Range;

const THOUGHT_TAGS: [&str; 6] =
    ["think", "thinking", "thought", "thoughts", "reasoning", "scratchpad"];
const ANSWER_TAGS: [&str; 4] = ["answer", "final_answer", "final-answer", "final"];
const BOXES: [&str; 2] = ["\\boxed{", "\\fbox{"];
/// What may follow "final" to announce the answer.
const ANSWER_NOUNS: [&str; 8] =
    ["answer", "tour", "path", "route", "solution", "sequence", "result", "cycle"];
/// What may stand before a plain "answer" in the same sentence.
const LEAD_INS: [&str; 11] =
    ["so", "thus", "therefore", "hence", "here", "is", "s", "my", "the", "our", "corrected"];
/// Each says by itself that there is no tour to give.
const DENIALS: [&str; 4] = ["none", "impossible", "unsolvable", "unable"];
/// These say so after "not", "cannot" or "n't".
const DENIED_VERBS: [&str; 10] = [
    "completed",
    "extended",
    "exist",
    "possible",
    "solvable",
    "find",
    "done",
    "solve",
    "know",
    "any",
];

/// The text without its thoughts. A thought that is never closed runs to the end, and one that is never
/// opened began in the prompt.
pub(super) fn without_thoughts(answer: &str) -> String {
    let lowercase = answer.to_ascii_lowercase();
    let mut kept = String::new();
    let mut from = Some(0);
    for (tag, is_closing) in tags(&lowercase, &THOUGHT_TAGS) {
        match (from, is_closing) {
            (Some(start), false) => kept = kept + &answer[start..tag.start] + "\n\n",
            (Some(_), true) => kept.clear(),
            (None, _) => {}
        }
        from = is_closing.then_some(tag.end);
    }
    kept + from.map_or("", |start| &answer[start..])
}

/// Where each tag with one of these names is, and whether it closes.
fn tags<'a>(
    lowercase: &'a str,
    names: &'a [&str],
) -> impl Iterator<Item = (Range<usize>, bool)> + 'a {
    lowercase.match_indices('<').filter_map(|(start, _)| {
        let rest = &lowercase[start + 1..];
        let name = rest.strip_prefix('/').unwrap_or(rest);
        let after = names.iter().find_map(|known| {
            name.strip_prefix(known)?.trim_start_matches(' ').strip_prefix('>')
        })?;
        Some((start..lowercase.len() - after.len(), name.len() < rest.len()))
    })
}

/// A part of the text that is given as the answer.
pub(super) struct Marked {
    pub text: Range<usize>,
    /// Whether it may only be speaking of the answer, as "the answer is correct" does. It then needs squares to count.
    pub is_tentative: bool,
}

/// All the marked parts, in the order in which they begin. One that is inside another ends with it.
pub(super) fn all(answer: &str) -> Vec<Marked> {
    let lowercase = answer.to_ascii_lowercase();
    let mut marks = in_tags(&lowercase);
    marks.extend(in_boxes(&lowercase));
    marks.extend(after_phrases(&lowercase));
    marks.sort_by_key(|mark| mark.text.start);
    let mut outer = 0..0;
    for mark in &mut marks {
        if outer.contains(&mark.text.start) {
            mark.text.end = mark.text.end.min(outer.end);
        } else if mark.text.end < answer.len() {
            outer = mark.text.clone();
        }
    }
    marks
}

fn in_tags(lowercase: &str) -> Vec<Marked> {
    let mut marks = Vec::new();
    let mut opened = None;
    for (tag, is_closing) in tags(lowercase, &ANSWER_TAGS) {
        if let (Some(start), true) = (opened, is_closing) {
            marks.push(Marked { text: start..tag.start, is_tentative: false });
        }
        opened = (!is_closing).then_some(tag.end);
    }
    // It was cut off, or a sentence only mentions the tag.
    let is_tentative = !marks.is_empty();
    marks.extend(opened.map(|start| Marked { text: start..lowercase.len(), is_tentative }));
    marks
}

/// Boxes with nothing but signs between them are parts of one answer.
fn in_boxes(lowercase: &str) -> Vec<Marked> {
    let mut marks = Vec::<Marked>::new();
    let mut at = 0;
    while let Some(found) = lowercase[at..].find('\\') {
        let command = at + found;
        at = command + 1;
        let Some(opening) = BOXES.iter().find(|name| lowercase[command..].starts_with(**name))
        else {
            continue;
        };
        let start = command + opening.len();
        let mut depth = 1;
        let closes = |letter: char| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth == 0
        };
        at = lowercase[start..].find(closes).map_or(lowercase.len(), |length| start + length);
        let is_small = |text: &Range<usize>| text.len() < 12;
        match marks.last_mut() {
            Some(last)
                if is_small(&(start..at)) && !has_prose(&lowercase[last.text.end..command]) =>
            {
                last.text.end = at
            }
            _ => marks.push(Marked { text: start..at, is_tentative: false }),
        }
    }
    marks
}

/// Whether it has a word that is no command of LaTeX.
fn has_prose(text: &str) -> bool {
    text.split_whitespace().any(|word| word.starts_with(char::is_alphabetic))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// "Final answer:", "**Answer**" on a line of its own, "So the answer is" and the like.
fn after_phrases(lowercase: &str) -> Vec<Marked> {
    /// No phrase, and no sentence that leads to one, is longer.
    const NEAR: usize = 60;
    let nouns = ANSWER_NOUNS.iter().flat_map(|noun| lowercase.match_indices(noun));
    let marked = |(start, noun): (usize, &str)| {
        let before = &lowercase[lowercase.floor_char_boundary(start.saturating_sub(NEAR))..start];
        let line = before.rsplit(['\n', '\r']).next()?;
        let sentence = line.rsplit(['.', '!', '?', '{', '>']).next()?;
        let is_key = sentence.ends_with('"');
        let is_final = words(sentence).next_back() == Some("final");
        let is_led_in =
            noun == "answer" && (is_key || words(sentence).all(|word| LEAD_INS.contains(&word)));
        if before.ends_with(|last: char| last.is_alphanumeric() || "</".contains(last))
            || !(is_final || is_led_in)
        {
            return None;
        }
        let emphasis = ['*', '_', '"', '}', ' '];
        let mut after = lowercase[start + noun.len()..].trim_start_matches(emphasis);
        // "Final answer (with 12 squares):" has a remark before its colon.
        let near = &after[..after.floor_char_boundary(NEAR)];
        if let Some(end) = near.find([':', '.', '!', '?', ',', '\n', '\r'])
            && near[end..].starts_with(':')
            && (near.starts_with('(')
                || (is_final
                    && ["on ", "for ", "in ", "with ", "as "]
                        .iter()
                        .any(|word| near.starts_with(word))))
        {
            after = &after[end..];
        }
        let verb = after.strip_prefix("is").filter(|rest| !rest.starts_with(char::is_alphanumeric));
        let is_heading =
            (after.is_empty() || after.starts_with(['\n', '\r'])) && words(line).count() <= 2;
        let (text, is_tentative) = match verb
            .unwrap_or(after)
            .trim_start_matches(emphasis)
            .strip_prefix([':', '：', '=', '-', '–', '—'])
        {
            Some(rest) => (rest, false),
            None if is_heading => (after, false),
            None => (verb?, true),
        };
        // A final tour or path may be a caption in the reasoning.
        let is_tentative = is_tentative || noun != "answer";
        Some(Marked { text: lowercase.len() - text.len()..lowercase.len(), is_tentative })
    };
    nouns.filter_map(marked).collect()
}

/// The first sentence of a marked part, if it says that there is no tour, or none that the model has.
pub(super) fn denial(marked: &str) -> Option<&str> {
    let text = marked.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let sentence = text.split(['.', '!', '\n', '\r']).next()?;
    let lowercase = sentence.to_ascii_lowercase();
    let words = Vec::from_iter(words(&lowercase));
    let is_denied = |(place, word): (usize, &&str)| {
        let mut next = words[place + 1..].iter().take(4);
        match *word {
            "no" => {
                place == 0 || next.any(|word| ANSWER_NOUNS.contains(&word.trim_end_matches('s')))
            }
            "not" | "cannot" | "t" => next.any(|word| DENIED_VERBS.contains(word)),
            word => DENIALS.contains(&word),
        }
    };
    let is_denial = words.iter().enumerate().any(is_denied);
    (is_denial && !sentence.trim_end_matches(['*', ' ']).ends_with(':')).then_some(sentence)
}

/// What a model says in place of a tour.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Denial {
    NoTour,
    /// It only says that it has found none, or is not sure.
    NoneFound,
}

impl Denial {
    /// For a sentence that is a [`denial`].
    pub(super) fn of(sentence: &str) -> Self {
        const DOUBTS: [&str; 14] = [
            "unable", "find", "found", "know", "idea", "sure", "solve", "maybe", "perhaps", "may",
            "might", "whether", "if", "or",
        ];
        let lowercase = sentence.to_ascii_lowercase();
        let is_negated = lowercase.contains("not impossible") || lowercase.contains("no answer");
        let is_unsure = is_negated || words(&lowercase).any(|word| DOUBTS.contains(&word));
        if is_unsure { Self::NoneFound } else { Self::NoTour }
    }
}

/// The last sentence of a text, if it denies a tour. It must name one, since "No square is met twice" denies nothing.
pub(super) fn closing_denial(text: &str) -> Option<Denial> {
    let sentence =
        text.rsplit(['.', '!', '\n', '\r']).find(|sentence| words(sentence).next().is_some())?;
    let lowercase = sentence.to_ascii_lowercase();
    let is_topic = |word: &str| {
        ANSWER_NOUNS.contains(&word.trim_end_matches('s'))
            || DENIALS.contains(&word)
            || ["possible", "solvable"].contains(&word)
    };
    // With a word in front, a plain "no" at the start is not enough.
    let is_denial = denial(&format!("so {lowercase}")).is_some() && words(&lowercase).any(is_topic);
    (is_denial && !sentence.trim_end().ends_with('?')).then(|| Denial::of(sentence))
}
