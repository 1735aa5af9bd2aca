//! What TSPLIB's `.tour` files have round their numbers.

use super::lexer::{Line, Token};
use crate::base::error::Result;
use crate::formats::files::context::ensure;
use crate::formats::files::read::record::Value;

/// Takes the lines up to `TOUR_SECTION` off the start of a file. Returns whether it has that line.
pub(super) fn strip_heading(sample: &mut Vec<Line>, steps: usize) -> Result<bool> {
    let begins_with = |line: &Line, keyword: &str| {
        line.tokens.first().is_some_and(|first| line.text_of(first).eq_ignore_ascii_case(keyword))
    };
    let Some(last) = sample.iter().position(|line| begins_with(line, "TOUR_SECTION")) else {
        return Ok(false);
    };
    for line in sample.drain(..=last).filter(|line| begins_with(line, "DIMENSION")) {
        let declared = line.tokens.last().and_then(|last| last.value.number());
        ensure!(
            declared == Some(steps as i64),
            "line {}: the DIMENSION must be {steps}, which is the length of a tour",
            line.number
        );
    }
    sample.iter_mut().for_each(strip_end);
    Ok(true)
}

/// Takes out the -1 that ends a tour, and `EOF`. A line of nothing else becomes an empty one.
pub(super) fn strip_end(line: &mut Line) {
    let is_end = |token: &Token| {
        token.value == Value::Number(-1) || line.text[token.bytes()].eq_ignore_ascii_case("EOF")
    };
    while line.tokens.pop_if(|last| is_end(last)).is_some() {}
    if line.tokens.is_empty() {
        line.text.clear();
    }
}
