//! A graph whose vertices have names, and those names as text.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::base::error::{Result, invalid, quoted};
use crate::base::split::{CellSplitter, Separator, unquoted};
use crate::base::text::is_garbled;
#[cfg(feature = "files")]
use crate::base::text::is_plain_integer;

pub(crate) const MAX_VERTICES: usize = 100_000;
pub(crate) const MAX_EDGES: usize = 1_000_000;
const LONGEST_NAME: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Network {
    pub names: Vec<String>,
    vertices: HashMap<String, u32>,
    /// Each list is in ascending order.
    pub neighbours: Vec<Vec<u32>>,
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    if name.is_empty()
        || name.len() > LONGEST_NAME
        || name.trim() != name
        || name.contains(char::is_control)
        || name.contains(is_garbled)
    {
        invalid!(
            "{} is no name for a vertex, which has 1 to {LONGEST_NAME} bytes, no control characters and no spaces at its ends",
            quoted(name)
        );
    }
    Ok(())
}

impl Network {
    pub(crate) fn new(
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
        if network.edge_count() > MAX_EDGES {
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

    pub fn edge_count(&self) -> usize {
        self.neighbours.iter().map(Vec::len).sum::<usize>() / 2
    }

    /// The first name, if the names are numbers that count up from it.
    #[cfg(feature = "files")]
    pub fn first_of_consecutive_numbers(&self) -> Option<u32> {
        let first: u16 = self.names[0].parse().ok()?;
        let is_next = |(name, number): (&String, u32)| *name == number.to_string();
        self.names.iter().zip(first.into()..).all(is_next).then_some(first.into())
    }

    #[cfg(feature = "files")]
    pub fn has_numbers_for_names(&self) -> bool {
        self.names.iter().any(|name| is_plain_integer(name))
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

    /// The name of a vertex, after an apostrophe if a spreadsheet would take it for a formula.
    pub fn guarded(&self, vertex: u32) -> String {
        let name = &self.names[vertex as usize];
        if needs_guard(name) { format!("'{name}") } else { name.clone() }
    }

    /// A vertex as a cell of CSV.
    pub fn written(&self, vertex: u32) -> String {
        let cell = self.guarded(vertex);
        let is_plain = |letter: char| !letter.is_whitespace() && !",;\"#()[]{}".contains(letter);
        if cell.chars().all(is_plain) { cell } else { format!("\"{}\"", cell.replace('"', "\"\"")) }
    }
}

fn needs_guard(name: &str) -> bool {
    name.starts_with(['=', '+', '-', '@', '\'']) && name.parse::<i64>().is_err()
}

/// The cells of a line of names, without its comment. Commas, semicolons or tabs set them apart,
/// or spaces if it has none of those. Quotes and brackets keep a cell together.
pub(crate) fn cells(line: &str) -> Result<Vec<Cow<'_, str>>> {
    let split = CellSplitter::outside_brackets;
    let comment = line.contains('#').then(|| split(line, Separator::Comment).next()).flatten();
    let line =
        comment.map_or(line, |before| &line[before]).trim_start_matches([' ', '\t']).trim_end();
    let mut cells = split(line, Separator::Signs(",;\t"));
    if !line.contains([',', ';', '\t']) || cells.clone().nth(1).is_none() {
        cells = split(line, Separator::Spaces);
    }
    let found = cells.by_ref().map(|cell| unquoted(&line[cell])).collect();
    match cells.unclosed {
        Some(opener) => invalid!("a {opener} is never closed"),
        None => Ok(found),
    }
}
