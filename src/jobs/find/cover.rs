//! A cover under construction: a set of moves with at most two at each square.

use std::collections::VecDeque;

use crate::base::random::Random;
use crate::model::problem::Graph;

/// A link that is not made yet.
pub(super) const VACANT: u32 = u32::MAX;
/// The link that an end of the tour does without.
pub(super) const END: u32 = u32::MAX - 1;

pub(super) struct Cover<'a> {
    pub graph: &'a Graph,
    links: Vec<[u32; 2]>,
    /// For the search that last reached a vertex: its number, and where it came from.
    trail: Vec<(u32, u32)>,
    searches: u32,
    /// The vertices looked at so far.
    pub effort: usize,
}

impl<'a> Cover<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let len = graph.len();
        Self {
            graph,
            links: vec![[VACANT; 2]; len],
            trail: vec![(0, 0); len],
            searches: 0,
            effort: len,
        }
    }

    /// The vertices that `vertex` is linked to.
    pub fn linked(&self, vertex: u32) -> impl Iterator<Item = u32> + use<> {
        self.links[vertex as usize].into_iter().filter(|&link| link < END)
    }

    pub fn has(&self, vertex: u32, link: u32) -> bool {
        self.links[vertex as usize].contains(&link)
    }

    /// Changes one of a vertex's links, on its side only.
    pub fn replace(&mut self, vertex: u32, old: u32, new: u32) {
        let links = &mut self.links[vertex as usize];
        links[usize::from(links[0] != old)] = new;
    }

    pub fn join(&mut self, a: u32, b: u32) {
        self.replace(a, VACANT, b);
        self.replace(b, VACANT, a);
    }

    pub fn part(&mut self, a: u32, b: u32) {
        self.replace(a, b, VACANT);
        self.replace(b, a, VACANT);
    }

    /// The vertices along a path from one of its ends, or round a cycle.
    pub fn walk(&self, start: u32) -> impl Iterator<Item = u32> {
        let step = move |&(previous, here): &(u32, u32)| {
            let next = self.linked(here).find(|&next| next != previous)?;
            (next != start).then_some((here, next))
        };
        std::iter::successors(Some((VACANT, start)), step).map(|(_, here)| here)
    }

    /// Fills a vacancy at `root`, and one elsewhere, by the shortest chain of moves that are made
    /// and unmade in turn. Returns whether there was such a chain.
    pub fn augment(&mut self, root: u32, random: &mut Random) -> bool {
        self.searches += 1;
        self.trail[root as usize] = (self.searches, VACANT);
        let mut queue = VecDeque::from([root]);
        let twist = random.below(1 << 16);
        while let Some(vertex) = queue.pop_front() {
            self.effort += 1;
            let neighbours = self.graph.neighbours(vertex);
            let (later, sooner) = neighbours.split_at(twist % neighbours.len().max(1));
            for &other in sooner.iter().chain(later) {
                if self.has(vertex, other) || !self.reach(other, vertex) {
                    continue;
                }
                if self.has(other, VACANT) {
                    self.flip_chain(other);
                    return true;
                }
                for freed in self.linked(other) {
                    if self.reach(freed, other) {
                        queue.push_back(freed);
                    }
                }
            }
        }
        false
    }

    /// Notes how the current search came to a vertex, unless it has been there.
    fn reach(&mut self, vertex: u32, from: u32) -> bool {
        let is_new = self.trail[vertex as usize].0 != self.searches;
        if is_new {
            self.trail[vertex as usize] = (self.searches, from);
        }
        is_new
    }

    fn flip_chain(&mut self, mut last: u32) {
        while last != VACANT {
            let freed = self.trail[last as usize].1;
            let before = self.trail[freed as usize].1;
            if before != VACANT {
                self.part(freed, before);
            }
            self.join(freed, last);
            last = before;
        }
    }
}
