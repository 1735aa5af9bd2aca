//! Tells the path and the cycles of a cover apart, and merges them.

use super::cover::{Cover, VACANT};

/// Disjoint sets of vertices.
pub(super) struct Pieces {
    label: Vec<u32>,
    pub parents: Vec<u32>,
    pub count: usize,
}

impl Pieces {
    pub fn new(cover: &Cover) -> Self {
        let graph = cover.graph;
        let mut label = vec![VACANT; graph.len()];
        let mut count = 0;
        let ends = graph.vertices().filter(|&vertex| cover.linked(vertex).count() < 2);
        for start in ends.chain(graph.vertices()) {
            if label[start as usize] == VACANT {
                cover.walk(start).for_each(|vertex| label[vertex as usize] = count);
                count += 1;
            }
        }
        Self { label, parents: (0..count).collect(), count: count as usize }
    }

    pub fn of(&mut self, vertex: u32) -> u32 {
        let mut piece = self.label[vertex as usize] as usize;
        while self.parents[piece] as usize != piece {
            self.parents[piece] = self.parents[self.parents[piece] as usize];
            piece = self.parents[piece] as usize;
        }
        piece as u32
    }

    /// Trades moves a-b and c-d of different pieces for a-c and b-d, wherever that can be done.
    pub fn merge(&mut self, cover: &mut Cover) {
        let graph = cover.graph;
        cover.effort += graph.len();
        for a in graph.vertices() {
            for &c in graph.neighbours(a) {
                if self.count == 1 {
                    return;
                }
                let here = self.of(a);
                let there = self.of(c);
                if here == there {
                    continue;
                }
                let mut pairs = cover.linked(a).flat_map(|b| cover.linked(c).map(move |d| (b, d)));
                if let Some((b, d)) = pairs.find(|&(b, d)| graph.joins(b, d)) {
                    cover.part(a, b);
                    cover.part(c, d);
                    cover.join(a, c);
                    cover.join(b, d);
                    self.parents[here as usize] = there;
                    self.count -= 1;
                }
            }
        }
    }
}
