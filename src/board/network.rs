//! A graph whose vertices have names, and those names as text.

use std::collections::HashMap;

use crate::error::{Result, invalid, quoted};

pub(super) const MAX_VERTICES: usize = 100_000;
pub(super) const MAX_EDGES: usize = 1_000_000;
const LONGEST_NAME: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Network {
    pub names: Vec<String>,
    vertices: HashMap<String, u32>,
    /// Each list is in ascending order.
    pub neighbours: Vec<Vec<u32>>,
}

pub(super) fn check_name(name: &str) -> Result<()> {
    if name.is_empty()
        || name.len() > LONGEST_NAME
        || name.trim() != name
        || name.contains(char::is_control)
    {
        invalid!(
            "{} is no name for a vertex, which has 1 to {LONGEST_NAME} bytes, no control characters and no spaces at its ends",
            quoted(name)
        );
    }
    Ok(())
}

impl Network {
    pub(super) fn new(
        names: Vec<String>,
        edges: impl IntoIterator<Item = (u32, u32)>,
    ) -> Result<Self> {
        if !(1..=MAX_VERTICES).contains(&names.len()) {
            invalid!(
                "a graph must have from 1 to {MAX_VERTICES} vertices, and this has {}",
                names.len()
            );
        }
        let mut vertices = HashMap::new();
        for (name, vertex) in names.iter().zip(0..) {
            check_name(name)?;
            if vertices.insert(name.clone(), vertex).is_some() {
                invalid!("two vertices are called {}", quoted(name));
            }
        }
        let mut neighbours = vec![Vec::new(); names.len()];
        for (a, b) in edges {
            if a.max(b) as usize >= names.len() {
                invalid!(
                    "an edge has the vertex {}, but they run from 0 to {}",
                    a.max(b),
                    names.len() - 1
                );
            }
            if a != b {
                neighbours[a as usize].push(b);
                neighbours[b as usize].push(a);
            }
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        let network = Self { names, vertices, neighbours };
        if network.edges().count() > MAX_EDGES {
            invalid!("the graph is over the limit of {MAX_EDGES} edges");
        }
        Ok(network)
    }

    /// Each edge once, with its lower vertex first.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        let from = |(a, list): (u32, &Vec<u32>)| {
            Vec::from_iter(list.iter().filter(|&&b| a < b).map(|&b| (a, b)))
        };
        (0..).zip(&self.neighbours).flat_map(from)
    }

    pub fn vertex(&self, name: &str) -> Option<u32> {
        self.vertices.get(name).copied()
    }

    /// The vertex that a cell of [`written`](Self::written) stands for, once its quotes are off.
    #[cfg(feature = "files")]
    pub fn vertex_in_cell(&self, cell: &str) -> Option<u32> {
        let guarded = cell.strip_prefix('\'').filter(|name| needs_guard(name));
        guarded.and_then(|name| self.vertex(name)).or_else(|| self.vertex(cell))
    }

    /// A vertex as a cell of CSV. An apostrophe keeps a spreadsheet from taking it for a formula.
    pub fn written(&self, vertex: u32) -> String {
        let name = &self.names[vertex as usize];
        let cell = if needs_guard(name) { format!("'{name}") } else { name.clone() };
        let is_plain = |letter: char| !letter.is_whitespace() && !",;\"#()[]{}".contains(letter);
        if cell.chars().all(is_plain) { cell } else { format!("\"{}\"", cell.replace('"', "\"\"")) }
    }
}

fn needs_guard(name: &str) -> bool {
    name.starts_with(['=', '+', '-', '@', '\'']) && name.parse::<i64>().is_err()
}

/// The cells of a line of names, without its comment. Commas, semicolons or tabs set them apart,
/// or spaces if it has none of those. Quotes and brackets keep a cell together.
pub(crate) fn cells(line: &str) -> Result<Vec<String>> {
    let (cells, is_delimited) = split(line, |letter| ",;\t".contains(letter))?;
    if is_delimited {
        return Ok(cells);
    }
    let (mut words, _) = split(line, char::is_whitespace)?;
    words.retain(|word| !word.is_empty());
    Ok(words)
}

/// The cells, and whether there were separators between any.
fn split(line: &str, is_separator: impl Fn(char) -> bool) -> Result<(Vec<String>, bool)> {
    let mut cells = Vec::new();
    let mut cell = String::new();
    let mut depth = 0;
    let mut previous = ' ';
    let mut letters = line.trim_end().trim_start_matches([' ', '\t']).chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '"' if depth == 0 && (previous.is_whitespace() || is_separator(previous)) => loop {
                match letters.next() {
                    None => invalid!("a quote is never closed"),
                    Some('"') if letters.next_if_eq(&'"').is_none() => break,
                    Some(letter) => cell.push(letter),
                }
            },
            '#' if depth == 0 && previous.is_whitespace() => break,
            _ if depth == 0 && is_separator(letter) => {
                cells.push(std::mem::take(&mut cell).trim().to_owned())
            }
            _ => {
                depth += usize::from("([{".contains(letter));
                depth = depth.saturating_sub(usize::from(")]}".contains(letter)));
                cell.push(letter);
            }
        }
        previous = letter;
    }
    if depth > 0 {
        invalid!("a bracket is never closed");
    }
    cells.push(cell.trim().to_owned());
    let is_delimited = cells.len() > 1;
    Ok((cells, is_delimited))
}
