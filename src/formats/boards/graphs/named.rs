//! A graph while it is read, whose vertices are known by their names.

use std::collections::{HashMap, HashSet};

use super::described;
use super::lines::is_integer;
use super::table::TableRow;
use crate::base::error::{Error, Result, invalid, quoted};
use crate::formats::boards::BoardFile;
use crate::model::board::Board;
use crate::model::board::network::{MAX_VERTICES, check_name};

#[derive(Default)]
pub(super) struct NamedGraph {
    /// In the order in which they first appear.
    pub names: Vec<String>,
    places: HashMap<String, u32>,
    pub edges: Vec<(u32, u32)>,
}

impl NamedGraph {
    /// Takes the first two cells of each row for an edge, and a cell alone for a vertex.
    pub fn of_edges<'a>(rows: impl Iterator<Item = TableRow<'a>>) -> Result<Self> {
        let mut graph = Self::default();
        for row in rows {
            let first = row.line.blame(graph.vertex(&row.cells[0]))?;
            if let Some(second) = row.cells.get(1) {
                let second = row.line.blame(graph.vertex(second))?;
                graph.edges.push((first, second));
            }
        }
        Ok(graph)
    }

    /// Whether the two have the same vertices and edges, in whichever order.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let places: Option<Vec<u32>> = other.names.iter().map(|name| self.find(name)).collect();
        let Some(places) = places.filter(|places| places.len() == self.names.len()) else {
            return false;
        };
        let theirs = other.edges.iter().map(|&(a, b)| (places[a as usize], places[b as usize]));
        different_edges(self.edges.iter().copied()) == different_edges(theirs)
    }

    pub fn name(&self, vertex: u32) -> String {
        self.names[vertex as usize].clone()
    }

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
        if self.names.len() == MAX_VERTICES {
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

/// Without loops, repeats or directions.
pub(super) fn different_edges(edges: impl Iterator<Item = (u32, u32)>) -> HashSet<(u32, u32)> {
    edges.filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))).collect()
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
