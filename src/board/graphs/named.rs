//! A graph while it is read, whose vertices are known by their names.

use std::collections::HashMap;

use super::described;
use super::lines::is_integer;
use crate::board::network::{MAX_VERTICES, check_name};
use crate::board::{Board, BoardFile};
use crate::error::{Error, Result, invalid, quoted};

#[derive(Default)]
pub(super) struct NamedGraph {
    /// In the order in which they first appear.
    pub names: Vec<String>,
    places: HashMap<String, u32>,
    pub edges: Vec<(u32, u32)>,
}

impl NamedGraph {
    pub fn find(&self, name: &str) -> Option<u32> {
        self.places.get(name).copied()
    }

    /// The vertex of this name, which is added if it is new.
    pub fn vertex(&mut self, name: &str) -> Result<u32> {
        self.find(name).map_or_else(|| self.declare(name), Ok)
    }

    /// For formats that name each vertex once, apart from the edges.
    pub fn declare(&mut self, name: &str) -> Result<u32> {
        check_name(name)?;
        let place = self.names.len() as u32;
        if name.contains('\u{fffd}') {
            invalid!("it is not UTF-8 text: save the file as UTF-8");
        } else if self.names.len() == MAX_VERTICES {
            invalid!("the graph is over the limit of {MAX_VERTICES} vertices");
        } else if self.places.insert(name.to_owned(), place).is_some() {
            invalid!("two vertices are called {}", quoted(name));
        }
        self.names.push(name.to_owned());
        Ok(place)
    }

    pub fn declared(&self, name: &str) -> Result<u32> {
        self.find(name).ok_or_else(|| {
            Error::Invalid(format!(
                "an edge ends at {}, which is not among the nodes",
                quoted(name)
            ))
        })
    }

    /// Puts the vertices in numeric order if all are integers.
    pub fn finish(self, form: &str) -> Result<BoardFile> {
        let Self { names, edges, .. } = self;
        let mut order = Vec::from_iter(0..names.len());
        if names.iter().all(|name| is_integer(name)) {
            order.sort_by_cached_key(|&vertex| names[vertex].parse::<i128>().ok());
        }
        let mut places = vec![0; names.len()];
        order.iter().zip(0..).for_each(|(&vertex, place)| places[vertex] = place);
        let board = Board::from_edges(
            order.iter().map(|&vertex| names[vertex].as_str()),
            edges.into_iter().map(|(a, b)| (places[a as usize], places[b as usize])),
        )?;
        let mut file = described(board, form);
        if let Some((a, b)) = twins(&names) {
            file.warnings.push(format!("{} and {} are two vertices", quoted(a), quoted(b)));
        }
        Ok(file)
    }
}

/// Two names that differ only in letter case, which may be a slip.
fn twins(names: &[String]) -> Option<(&String, &String)> {
    let mut known = HashMap::new();
    names.iter().find_map(|name| Some((known.insert(name.to_lowercase(), name)?, name)))
}

/// A graph whose vertices are called by their numbers.
pub(super) fn numbered(
    first: usize,
    vertices: usize,
    edges: impl IntoIterator<Item = (u32, u32)>,
) -> Result<Board> {
    Board::from_edges((first..first + vertices).map(|vertex| vertex.to_string()), edges)
}

/// A pair that is listed without its mirror image.
pub(super) fn one_way(pairs: &mut [(u32, u32)]) -> Option<(u32, u32)> {
    pairs.sort_unstable();
    pairs.iter().copied().find(|&(a, b)| pairs.binary_search(&(b, a)).is_err())
}
