//! Finds moves that no tour can make, by giving each vertex its moves without regard to cycles.
//!
//! Each vertex must send as many moves as it needs, and receive as many. That is a flow, which is
//! found by augmenting paths. A move that is not in it can be swapped in only along a cycle of the
//! residual graph, so the strong components of that graph say which moves are in no flow, and which
//! in every one. This is Régin's filter for matchings.

use super::{Graph, Problem};
use crate::model::query::Closure;

struct Flow<'a> {
    graph: &'a Graph,
    /// For each vertex, those that it sends to, and those that it receives from.
    sent: Vec<Vec<u32>>,
    received: Vec<Vec<u32>>,
}

impl Problem {
    /// Whether each vertex can have the moves that it needs. If not, there is no tour.
    pub fn may_give_each_its_moves(&self) -> bool {
        let graph = &*self.usable_moves();
        let added = graph.len() as u32;
        let places = |pinned: Option<u32>| {
            pinned.map_or_else(|| graph.vertices().collect(), |end| vec![end])
        };
        let usable = match self.closure {
            _ if graph.len() < 3 => return true,
            // A cycle is a path from any vertex to its twin.
            Closure::Closed => {
                usable_between(graph.with_vertices(&[graph.neighbours(0).to_vec()]), [0, added])
            }
            _ => {
                let beyond_ends = [places(self.start()), places(self.end())];
                usable_between(graph.with_vertices(&beyond_ends), [added, added + 1])
            }
        };
        usable.is_some()
    }
}

/// `graph` less some moves that no path through all the vertices between two `ends` makes, or `None`
/// if there is plainly no such path. It is meant for a few thousand vertices at most.
pub(crate) fn usable_between(mut graph: Graph, ends: [u32; 2]) -> Option<Graph> {
    loop {
        let needs = |vertex: u32| if ends.contains(&vertex) { 1 } else { 2 };
        let flow = Flow::find(&graph, needs)?;
        let components = flow.components();
        let is_settled =
            |a: u32, b: u32| components[2 * a as usize] != components[2 * b as usize + 1];
        let sends = |a: u32, b: u32| flow.sent[a as usize].contains(&b);
        let is_forced =
            |a: u32, b: u32| [(a, b), (b, a)].iter().any(|&(a, b)| is_settled(a, b) && sends(a, b));
        let is_barred = |a: u32, b: u32| {
            [(a, b), (b, a)].iter().any(|&(a, b)| is_settled(a, b) && !sends(a, b))
        };

        // Forced moves form chains, and no other move may join a chain to itself.
        let chains = graph.filtered(is_forced).components();
        let usable = graph.filtered(|a, b| {
            !is_barred(a, b) && (is_forced(a, b) || chains[a as usize] != chains[b as usize])
        });
        if usable.components().iter().any(|&component| component != 0) {
            return None;
        }
        if graph.vertices().all(|vertex| usable.degree(vertex) == graph.degree(vertex)) {
            return Some(usable);
        }
        graph = usable;
    }
}

impl<'a> Flow<'a> {
    fn find(graph: &'a Graph, needs: impl Fn(u32) -> usize + Copy) -> Option<Self> {
        let mut flow = Self {
            graph,
            sent: vec![Vec::new(); graph.len()],
            received: vec![Vec::new(); graph.len()],
        };
        let mut tried_for = vec![0; graph.len()];
        let senders =
            graph.vertices().flat_map(|vertex| std::iter::repeat_n(vertex, needs(vertex)));
        senders
            .zip(1..)
            .all(|(vertex, search)| flow.augment(vertex, needs, search, &mut tried_for))
            .then_some(flow)
    }

    /// Lets a vertex send one more move, by having others send theirs elsewhere if need be.
    fn augment(
        &mut self,
        vertex: u32,
        needs: impl Fn(u32) -> usize + Copy,
        search: u32,
        tried_for: &mut [u32],
    ) -> bool {
        if std::mem::replace(&mut tried_for[vertex as usize], search) == search {
            return false;
        }
        for may_displace in [false, true] {
            for &other in self.graph.neighbours(vertex) {
                let received = self.received[other as usize].len();
                if self.sent[vertex as usize].contains(&other)
                    || (received == needs(other)) != may_displace
                {
                    continue;
                }
                if may_displace {
                    let rivals = self.received[other as usize].clone();
                    let Some(rival) = rivals
                        .into_iter()
                        .find(|&rival| self.augment(rival, needs, search, tried_for))
                    else {
                        continue;
                    };
                    self.sent[rival as usize].retain(|&receiver| receiver != other);
                    self.received[other as usize].retain(|&sender| sender != rival);
                }
                self.sent[vertex as usize].push(other);
                self.received[other as usize].push(vertex);
                return true;
            }
        }
        false
    }

    /// The strong component of each node of the residual graph, by Kosaraju's two searches. Vertex `v`
    /// sends as node `2v`, and receives as node `2v + 1`.
    fn components(&self) -> Vec<u32> {
        let nodes = 2 * self.graph.len() as u32;
        let mut is_seen = vec![false; nodes as usize];
        let mut finished = Vec::new();
        (0..nodes).for_each(|node| self.visit(node, true, &mut is_seen, &mut finished));
        is_seen.fill(false);
        let mut components = vec![0; nodes as usize];
        let mut members = Vec::new();
        for &root in finished.iter().rev() {
            self.visit(root, false, &mut is_seen, &mut members);
            members.drain(..).for_each(|member| components[member as usize] = root);
        }
        components
    }

    fn visit(&self, node: u32, is_forwards: bool, is_seen: &mut [bool], finished: &mut Vec<u32>) {
        if std::mem::replace(&mut is_seen[node as usize], true) {
            return;
        }
        // A move that is not in the flow leads from its sender to its receiver, and one that is leads back.
        let vertex = node / 2;
        let is_sender = node.is_multiple_of(2);
        let in_flow = &if is_sender { &self.sent } else { &self.received }[vertex as usize];
        for &other in self.graph.neighbours(vertex) {
            if in_flow.contains(&other) != (is_sender == is_forwards) {
                self.visit(2 * other + u32::from(is_sender), is_forwards, is_seen, finished);
            }
        }
        finished.push(node);
    }
}
