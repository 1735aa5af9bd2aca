//! Takes the rules off a grid, and makes one line of each row whose cells are drawn several lines high.

use super::lines::{GridLine, LineKind};
use crate::base::error::{Result, invalid};
use crate::base::text::is_bar;

/// One line for each row. If the number of `rows` is known, it settles any doubt.
pub(super) fn rows<'a>(lines: &[GridLine<'a>], rows: Option<usize>) -> Result<Vec<GridLine<'a>>> {
    let is_plain_rule = plain_rules(lines);
    let is_rule = |line: &GridLine| line.kind == LineKind::Rule || is_plain_rule(line);
    let bands = Vec::from_iter(lines.split(is_rule).filter(|band| !band.is_empty()));
    let height = bands.first().map_or(0, |band| band.len());
    let is_even = bands.iter().all(|band| band.len() == height);
    let is_framed = lines.first().is_some_and(is_rule) && lines.last().is_some_and(is_rule);
    let may_be_tall = match rows {
        Some(rows) => bands.len() == rows,
        None => bands.len() > 2 || (is_even && (bands.len() == 2 || is_framed)),
    };
    let merged = match may_be_tall && bands.iter().any(|band| band.len() > 1) {
        true => bands.iter().map(|band| merged(band)).collect::<Option<Vec<_>>>(),
        false => None,
    };
    let Some(merged) = merged else { return Ok(bands.concat()) };
    let is_on_one_line =
        |band: &&[GridLine]| band.iter().filter(|line| has_digit(&line.text)).count() <= 1;
    let is_plain = match bands[..] {
        // One box round the whole board has as many rows as lines, unless all but its middle one are blank.
        [band]
            if !is_on_one_line(&band)
                || !has_digit(&band[height / 2].text)
                || height.is_multiple_of(2) =>
        {
            return Ok(if rows.is_some() { merged } else { bands.concat() });
        }
        [_] => false,
        _ => bands.iter().all(is_on_one_line),
    };
    if !is_plain && rows.is_none() {
        invalid!(
            "line {}: the lines between two rules may be one row of tall cells, or several rows: \
             put the size of the grid on a line above it",
            bands[0][0].number
        );
    }
    Ok(merged)
}

/// The lines of a band as one, if no cell has two things in it. A hole may be filled in on every line.
fn merged<'a>(band: &[GridLine<'a>]) -> Option<GridLine<'a>> {
    let bars = band[0].bars();
    if bars == 0 || band.iter().any(|line| line.bars() != bars) {
        return None;
    }
    let mut cells = vec![""; bars + 1];
    for line in band {
        for (cell, part) in cells.iter_mut().zip(line.text.split(is_bar).map(str::trim)) {
            let is_filling = *cell == part
                && part.chars().count() > 1
                && !part.contains(['_', ' '])
                && !has_digit(part);
            if cell.is_empty() {
                *cell = part;
            } else if !part.is_empty() && !is_filling {
                return None;
            }
        }
    }
    let fullest = band.iter().find(|line| has_digit(&line.text)).unwrap_or(&band[0]);
    Some(fullest.with_text(cells.join("|")))
}

fn has_digit(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
}

/// Tells the lines of one repeated sign that are rules, such as `=====` or `|___|___|`, from those that
/// are rows, as `#####` is over `#   #`.
fn plain_rules(lines: &[GridLine]) -> impl Fn(&GridLine) -> bool + use<> {
    let sign_of = |line: &GridLine| {
        let text = line.text.trim();
        let sign =
            text.chars().find(|&letter| !is_bar(letter)).filter(|sign| "-=_~*#".contains(*sign))?;
        let is_floor = sign == '_' && !text.contains("| ") && !text.contains(" |");
        let is_part =
            |letter: char| letter == sign || (is_floor && (is_bar(letter) || letter == ' '));
        (text.len() > 2 && text.chars().all(is_part)).then_some(sign)
    };
    let others = Vec::from_iter(
        lines.iter().filter(|line| line.kind == LineKind::Cells && sign_of(line).is_none()),
    );
    let words = |line: &&GridLine| line.text.split_whitespace().count();
    let have_signs = others.iter().any(|line| line.text.contains([',', ';', '\t']));
    let have_bars = others.iter().any(|line| line.bars() > 0);
    let are_spaced = others.len() > 1 && others.iter().all(|line| words(line) > 1);
    let are_even = others.iter().all(|line| words(line) == words(&others[0]));
    // A row of `__` may as well be empty squares, unless the top edge is drawn so too, or others are blank.
    let is_floor = |line: &GridLine| sign_of(line) == Some('_');
    let has_blank_cell = |line: &&GridLine| {
        line.text.trim().split(is_bar).any(|cell| cell.len() > 1 && cell.trim().is_empty())
    };
    let has_floors = lines.first().is_some_and(|first| is_floor(first) && first.bars() == 0)
        || (lines.iter().filter(|line| is_floor(line)).count() * 3 >= others.len().max(4)
            && lines.last().is_some_and(is_floor)
            && others.iter().all(has_blank_cell));
    let is_rule_sign = |&sign: &char| {
        let is_mark = others.iter().any(|line| line.text.contains(sign));
        match sign {
            '_' if have_bars => !is_mark && has_floors,
            _ => {
                have_signs
                    || have_bars
                    || (are_spaced && (!is_mark || (are_even && "-=~".contains(sign))))
            }
        }
    };
    let signs = String::from_iter("-=_~*#".chars().filter(is_rule_sign));
    move |line| {
        let is_unbroken = have_bars || !line.text.trim().contains(' ');
        is_unbroken && sign_of(line).is_some_and(|sign| signs.contains(sign))
    }
}
