//! How the tours of a list are written, so that its arcs can hold finished text.

use super::arcs::Name;
use crate::base::cpu;
use crate::model::problem::Graph;

/// A row is the name of each vertex of a tour, one after another.
pub(crate) struct Spelling {
    pub(super) names: Vec<Name>,
    /// What takes the place of a row's last byte.
    pub(super) ending: Option<u8>,
    pub(super) row_bytes: usize,
}

impl Spelling {
    /// The names are by vertex, and none may begin with another. `None` if one is too long.
    pub fn new(names: &[Vec<u8>], ending: Option<u8>) -> Option<Self> {
        names.iter().all(|name| name.len() <= Name::LONGEST).then(|| Self {
            names: names.iter().map(|name| Name::new(name)).collect(),
            ending,
            row_bytes: names.iter().map(Vec::len).sum(),
        })
    }

    /// Each of so many vertices as its number, in one byte if that will do, or else in two.
    pub fn of_vertices(count: usize) -> Self {
        let width = if count <= 1 << u8::BITS { 1 } else { 2 };
        let names = (0..count).map(|vertex| Name::new(&vertex.to_le_bytes()[..width])).collect();
        Self { names, ending: None, row_bytes: count * width }
    }

    /// Appends the vertices of some rows, for a spelling [of vertices](Self::of_vertices).
    pub fn read_vertices(&self, rows: &[u8], vertices: &mut Vec<u32>) {
        if self.row_bytes == self.names.len() {
            cpu::tuned!(widen, vertices.extend(rows.iter().map(|&vertex| u32::from(vertex))));
        } else {
            let pairs = rows.as_chunks().0.iter();
            vertices.extend(pairs.map(|&pair| u32::from(u16::from_le_bytes(pair))));
        }
    }

    /// The vertices of the last of some rows.
    pub fn last_tour(&self, rows: &[u8], graph: &Graph) -> Vec<u32> {
        let mut row = &rows[rows.len() - self.row_bytes..];
        let mut tour = Vec::with_capacity(self.names.len());
        let all = Vec::from_iter(graph.vertices());
        let mut choices = &all[..];
        for _ in 1..self.names.len() {
            let is_next = |&vertex: &u32| {
                let name = self.names[vertex as usize];
                row.iter().zip(name.padded()).take(name.length()).all(|(&own, its)| own == its)
            };
            let vertex = choices.iter().copied().find(is_next).expect("the row is a tour");
            tour.push(vertex);
            row = &row[self.names[vertex as usize].length()..];
            choices = graph.neighbours(vertex);
        }
        // The last name may have lost its last byte, but only one vertex is left.
        tour.push(all.iter().sum::<u32>() - tour.iter().sum::<u32>());
        tour
    }
}
