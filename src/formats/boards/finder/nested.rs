//! A grid as a list of lists, as JSON, Python and NumPy write it, alone or as a member of an object.

use std::collections::BTreeMap;

use super::cells::{Cell, normalised};
use super::{Grid, GridRow};
use crate::base::error::{Result, invalid, quoted};
use crate::base::text::number;
use crate::model::board::{MAX_CELLS, MAX_SIDE, check_size};

const GRID_KEYS: [&str; 7] = ["puzzle", "board", "grid", "cells", "rows", "data", "matrix"];
const SOLUTION_KEYS: [&str; 2] = ["solution", "answer"];
const SIDE_KEYS: [&str; 7] = ["size", "rows", "columns", "cols", "width", "height", "n"];
const MOST_DEPTH: usize = 16;

/// Whether a line opens a list or an object, and is no title with a bracket in it.
pub(super) fn begins(text: &str) -> bool {
    let Some((before, after)) = text.split_once(['[', '{']) else { return false };
    let after = after.trim_start();
    let is_assigned = before.trim().is_empty() || before.trim_end().ends_with(['=', '(', ':']);
    let has_value = after.is_empty()
        || after.starts_with(|first: char| !first.is_alphabetic())
        || ["null", "None"].iter().any(|word| after.starts_with(word));
    is_assigned && has_value
}

/// A list that holds no other.
struct InnerList {
    line: usize,
    text: String,
}

/// The innermost lists that one list holds, or one that stands alone, under the key of the member that they are in.
struct KeyedLists {
    key: String,
    lists: Vec<InnerList>,
    is_flat: bool,
}

struct Open {
    id: usize,
    line: usize,
    is_object: bool,
    has_inner: bool,
    /// What it has outside its inner lists. For an object, that is its current member.
    text: String,
}

#[derive(Default)]
struct Scanner {
    open: Vec<Open>,
    opened: usize,
    quote: Option<char>,
    members: BTreeMap<usize, KeyedLists>,
    /// The numbers that an object gives for the sides of the grid.
    sides: Vec<usize>,
    cells: usize,
}

pub(super) fn grid<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Grid> {
    let mut scanner = Scanner::default();
    for (line, text) in lines {
        let is_outside = scanner.open.is_empty() && !text.contains(['[', '{']);
        if is_outside && text.contains(char::is_numeric) && !text.contains(char::is_alphabetic) {
            invalid!("line {line}: {} is outside the brackets of the grid", quoted(text.trim()));
        }
        text.chars().chain([' ']).try_for_each(|letter| scanner.take(letter, line))?;
    }
    if let Some(open) = scanner.open.last() {
        invalid!("line {}: a bracket of the grid is never closed", open.line);
    }
    scanner.grid()
}

fn key_of(member: &str) -> String {
    member.split(':').next().unwrap_or_default().trim().trim_matches(['"', '\'']).to_lowercase()
}

impl Scanner {
    fn take(&mut self, letter: char, line: usize) -> Result<()> {
        let is_quoted = self.quote.is_some();
        match (letter, self.open.last_mut()) {
            ('[' | '{', _) if !is_quoted => return self.begin(letter == '{', line),
            (']' | '}', Some(_)) if !is_quoted => return self.end(),
            (_, None) => {}
            (',', Some(open)) if open.is_object && !is_quoted => {
                let member = std::mem::take(&mut open.text);
                self.note_side(&member);
            }
            (_, Some(open)) => {
                if self.quote == Some(letter) && !open.text.ends_with('\\') {
                    self.quote = None;
                } else if !is_quoted && matches!(letter, '"' | '\'') {
                    self.quote = Some(letter);
                }
                self.cells += usize::from(
                    letter == ',' || (letter == ' ' && open.text.ends_with(char::is_numeric)),
                );
                open.text.push(letter);
            }
        }
        // An object may hold a solution beside its puzzle.
        if self.cells > 3 * MAX_CELLS {
            invalid!("the grid is over the limit of {MAX_CELLS} squares");
        }
        Ok(())
    }

    fn note_side(&mut self, member: &str) {
        let value = member.split_once(':').and_then(|(_, value)| number(value));
        if let Some(side) = value
            && SIDE_KEYS.contains(&&*key_of(member))
        {
            self.sides.push(side);
        }
    }

    fn begin(&mut self, is_object: bool, line: usize) -> Result<()> {
        if self.open.len() == MOST_DEPTH || self.members.len() > MAX_SIDE {
            invalid!("line {line}: there are too many lists for a grid");
        }
        if let Some(outer) = self.open.last_mut() {
            outer.has_inner = true;
        }
        self.opened += 1;
        self.open.push(Open {
            id: self.opened,
            line,
            is_object,
            has_inner: false,
            text: String::new(),
        });
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let Some(Open { id, line, is_object, has_inner, text }) = self.open.pop() else {
            return Ok(());
        };
        let outer = self.open.last();
        if is_object {
            self.note_side(&text);
            if !has_inner && self.open.last().is_some_and(|outer| !outer.is_object) {
                invalid!("line {line}: a list of objects is no grid, which is a list of rows");
            }
        } else if has_inner {
            let stray = text.replace("array", "");
            let stray =
                stray.trim_matches(|letter: char| letter.is_whitespace() || ",()".contains(letter));
            if !stray.is_empty() {
                invalid!("line {line}: {} stands between the rows of the grid", quoted(stray));
            }
        } else {
            let object = self.open.iter().rfind(|open| open.is_object);
            let key = object.map_or(String::new(), |object| key_of(&object.text));
            let is_flat = outer.is_some_and(|outer| outer.is_object);
            let holder = if is_flat { id } else { outer.map_or(0, |outer| outer.id) };
            let member = self.members.entry(holder).or_insert(KeyedLists {
                key,
                lists: Vec::new(),
                is_flat,
            });
            member.lists.push(InnerList { line, text });
            check_size(member.lists.len(), 1)?;
        }
        Ok(())
    }

    /// Every list must be the grid, its solution or its size, or be empty.
    fn grid(self) -> Result<Grid> {
        let mut sides = self.sides;
        let mut grids = Vec::new();
        let is_alone = self.members.len() == 1;
        for member in self.members.into_values() {
            let first = cells_of(&member.lists[0].text);
            let size: Option<Vec<usize>> = first.iter().map(|cell| number(cell)).collect();
            match size {
                _ if is_alone => grids.push(member),
                _ if SOLUTION_KEYS.contains(&&*member.key) => {}
                Some(size)
                    if member.is_flat
                        && (size.is_empty()
                            || (size.len() == 2
                                && ["size", "shape", "dimensions", "dims"]
                                    .contains(&&*member.key))) =>
                {
                    sides.extend(size)
                }
                _ => grids.push(member),
            }
        }
        let member = match &grids[..] {
            [member] => member,
            [] => invalid!("no grid: there is no list of rows"),
            [_, second, ..] => invalid!(
                "line {}: there is more than one grid or other list, and a board file has only the rows of one",
                second.lists[0].line
            ),
        };
        let grid = Grid { rows: member.rows()?, ..Grid::default() };
        let found = [grid.rows.len(), grid.columns()];
        check_size(found[0], found[1])?;
        let may_be_places = !member.key.is_empty()
            && !GRID_KEYS.contains(&&*member.key)
            && (found[1] <= 2 || (member.is_flat && found[0] == 1));
        if may_be_places || sides.iter().any(|side| !found.contains(side)) {
            invalid!(
                "line {}: {} is a list of {}x{}, which is not plainly the grid of the board",
                member.lists[0].line,
                quoted(&member.key),
                found[0],
                found[1]
            );
        }
        Ok(grid)
    }
}

impl KeyedLists {
    fn rows(&self) -> Result<Vec<GridRow>> {
        let row = |line: usize, texts: &[&str]| {
            let cell =
                |(text, column): (&&str, u32)| Some(Cell { text: normalised(text).into(), column });
            check_size(self.lists.len(), texts.len().max(1))?;
            Ok(GridRow { line, cells: texts.iter().zip(1..).map(cell).collect() })
        };
        // One list of strings has a row in each string.
        if let [InnerList { line, text }] = &self.lists[..]
            && let strings = cells_of(text)
            && strings.len() > 1
            && text.contains(['"', '\''])
            && strings.iter().all(|string| string.chars().count() > 2)
        {
            let lines =
                strings.iter().map(|string| super::lines::GridLine::new(*line, string, &|_| false));
            return Ok(super::cut::grid(&Vec::from_iter(lines), false)?.rows);
        }
        self.lists.iter().map(|list| row(list.line, &cells_of(&list.text))).collect()
    }
}

fn cells_of(list: &str) -> Vec<&str> {
    fn cell(text: &str) -> &str {
        match text.trim().trim_matches(['"', '\'']) {
            "null" | "None" => "",
            text => text
                .strip_suffix('.')
                .filter(|whole| whole.ends_with(char::is_numeric))
                .unwrap_or(text),
        }
    }
    match list.trim().trim_end_matches(',') {
        list if list.contains(',') => list.split(',').take(MAX_SIDE + 1).map(cell).collect(),
        list => list.split_whitespace().take(MAX_SIDE + 1).map(cell).collect(),
    }
}
