//! The prefixes of a batch of tours, each once.

use num_bigint::BigUint;

/// A prefix. Its number is higher than that of the prefix one square shorter.
pub(super) struct PrefixNode {
    /// The first `len` squares of this row.
    pub row: u32,
    pub len: u32,
    /// How many rows begin with it.
    pub rows: u32,
    pub branches: Vec<NextSquare>,
}

/// A square that may come next.
pub(super) struct NextSquare {
    pub vertex: u32,
    /// The longer prefix, if it is a node too.
    pub node: Option<u32>,
    /// How many tours go that way, once that is known.
    pub tours: Option<BigUint>,
}

pub(super) struct PrefixTree {
    pub steps: usize,
    /// The rows, end to end.
    vertices: Vec<u32>,
    /// The empty prefix is first. A whole tour is none.
    pub nodes: Vec<PrefixNode>,
    /// For each row, the node of each length from 0.
    pub nodes_of_rows: Vec<u32>,
}

impl PrefixTree {
    pub fn new(vertices: Vec<u32>, steps: usize) -> Self {
        let new = |row, len| PrefixNode { row, len, rows: 0, branches: Vec::new() };
        let mut nodes = vec![new(0, 0)];
        let mut nodes_of_rows = Vec::with_capacity(vertices.len());
        for (row, tour) in (0..).zip(vertices.chunks_exact(steps)) {
            let mut at = 0;
            for (len, &vertex) in (1..).zip(tour) {
                nodes_of_rows.push(at);
                let fresh = nodes.len() as u32;
                let node = &mut nodes[at as usize];
                node.rows += 1;
                let branch = node.branch(vertex);
                if len as usize == steps {
                    branch.tours = Some(1_u8.into());
                } else {
                    at = *branch.node.get_or_insert(fresh);
                    nodes.extend((at == fresh).then(|| new(row, len)));
                }
            }
        }
        Self { steps, vertices, nodes, nodes_of_rows }
    }

    pub fn prefix(&self, node: u32) -> &[u32] {
        let PrefixNode { row, len, .. } = self.nodes[node as usize];
        &self.vertices[row as usize * self.steps..][..len as usize]
    }

    pub fn longer(&self, node: u32) -> impl Iterator<Item = u32> {
        self.nodes[node as usize].branches.iter().filter_map(|branch| branch.node)
    }

    /// Gives each branch that leads to a node the sum of that node's branches. Returns `false` if one was
    /// counted by itself as well, with another result.
    pub fn add_up(&mut self) -> bool {
        let mut totals = vec![BigUint::ZERO; self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            for NextSquare { node, tours, .. } in &mut node.branches {
                if let Some(below) = node.map(|node| std::mem::take(&mut totals[node as usize]))
                    && tours.replace(below).is_some_and(|own| Some(own) != *tours)
                {
                    return false;
                }
            }
            totals[index] = node.branches.iter().flat_map(|branch| &branch.tours).sum();
        }
        true
    }
}

impl PrefixNode {
    /// It is added if it is missing.
    pub fn branch(&mut self, vertex: u32) -> &mut NextSquare {
        let place =
            self.branches.iter().position(|branch| branch.vertex == vertex).unwrap_or_else(|| {
                // Most nodes have one branch or two.
                self.branches.reserve_exact(1);
                self.branches.push(NextSquare { vertex, node: None, tours: None });
                self.branches.len() - 1
            });
        &mut self.branches[place]
    }
}
