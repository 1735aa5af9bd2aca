//! Searches for symmetric tours alone, by making each move together with all its images.
//!
//! Only one move of each orbit is a choice, and the others are then forced. So this is a search of
//! the folded board, but it meets the tours in list order.

use super::{List, Sink};
use crate::base::error::Result;
use crate::base::group::{Group, Permutation};
use crate::base::random::Random;
use crate::model::problem::Problem;
use crate::model::query::Closure;
use crate::run::Job;

const NO_LINK: u32 = u32::MAX;
const NODES_PER_PAUSE: u64 = 1 << 14;

/// A depth-first search for the tours that one group of symmetries carries onto themselves.
pub(crate) struct SymmetricWalk<'a> {
    problem: &'a Problem,
    group: &'a [Permutation],
    prefix: Vec<u32>,
    /// Set where the likeliest moves are tried first, with ties broken at random.
    random: Option<Random>,
    pub path: Vec<u32>,
    is_visited: Vec<bool>,
    /// For each vertex, the moves that it has so far, made or forced, and how many more it takes.
    links: Vec<[u32; 2]>,
    wanted: Vec<u8>,
    /// For each vertex, its neighbours that can take another move.
    exits: Vec<u16>,
    /// The moves in the order in which they were added, for taking them back.
    trail: Vec<(u32, u32)>,
    /// For each step that was a choice: the lengths of the path and the trail before it, and its move.
    untried: Vec<(usize, usize, u32)>,
    pub nodes: u64,
}

impl<'a> SymmetricWalk<'a> {
    /// The search of the tours that begin with `prefix`, which is not empty.
    pub fn new(
        problem: &'a Problem,
        group: &'a [Permutation],
        prefix: &[u32],
        random: Option<Random>,
    ) -> Self {
        let graph = &problem.graph;
        let len = problem.len();
        let mut wanted = vec![2; len];
        if problem.closure != Closure::Closed {
            group.iter().for_each(|image| wanted[image[prefix[0] as usize] as usize] = 1);
        }
        // Only the reversal can carry a path onto itself, and it swaps the two ends.
        let is_possible = problem.closure == Closure::Closed
            || (group.len() == 2 && group[1][prefix[0] as usize] != prefix[0]);
        Self {
            problem,
            group,
            prefix: prefix.to_vec(),
            random,
            path: Vec::with_capacity(len),
            is_visited: vec![false; len],
            links: vec![[NO_LINK; 2]; len],
            wanted,
            exits: graph.vertices().map(|vertex| graph.degree(vertex) as u16).collect(),
            trail: Vec::new(),
            untried: Vec::from_iter(is_possible.then_some((0, 0, prefix[0]))),
            nodes: 0,
        }
    }

    /// All the directed tours, with each cycle numbered from vertex 0. For boards that have few.
    pub fn tours(job: &Job, problem: &Problem, group: &[Permutation]) -> Result<Vec<Vec<u32>>> {
        let mut tours = Vec::new();
        let starts =
            if problem.closure == Closure::Closed { 0..1 } else { problem.graph.vertices() };
        for start in starts {
            let mut walk = SymmetricWalk::new(problem, group, &[start], None);
            while walk.next_tour(&mut || job.check())? {
                tours.push(walk.path.clone());
            }
        }
        Ok(tours)
    }

    /// Goes on to the next tour, which is then in `path`. Returns `false` if there is none.
    pub fn next_tour(&mut self, pause: &mut dyn FnMut() -> Result<()>) -> Result<bool> {
        while let Some((steps, moves, next)) = self.untried.pop() {
            self.nodes += 1;
            if self.nodes.is_multiple_of(NODES_PER_PAUSE) {
                pause()?;
            }
            self.take_back(steps, moves);
            if self.enter(next) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Follows one random path, as in Knuth's estimate. Returns its guess at the nodes and the tours.
    pub fn probe(mut self, random: &mut Random) -> (f64, f64) {
        let mut nodes = 0.0;
        let mut paths = 1.0;
        while !self.untried.is_empty() {
            paths *= self.untried.len() as f64;
            nodes += paths;
            let (.., next) = self.untried[random.below(self.untried.len())];
            self.untried.clear();
            if self.enter(next) {
                return (nodes, paths);
            }
        }
        (nodes, 0.0)
    }

    /// Makes a move and all that it forces, up to the next choice. Returns whether that ends a tour.
    fn enter(&mut self, mut next: u32) -> bool {
        if self.path.last().copied().is_some_and(|here| !self.add_orbit(here, next)) {
            return false;
        }
        loop {
            if self.is_visited[next as usize]
                || self.prefix.get(self.path.len()).is_some_and(|&fixed| fixed != next)
            {
                return false;
            }
            let previous = self.path.last().copied();
            self.is_visited[next as usize] = true;
            self.path.push(next);
            if self.path.len() == self.problem.len() {
                let start = self.path[0];
                let is_closed = self.problem.closure == Closure::Closed;
                return self.problem.closure_allows(start, next)
                    && (!is_closed || self.add_orbit(next, start));
            }
            match self.links[next as usize]
                .into_iter()
                .find(|&link| link != NO_LINK && Some(link) != previous)
            {
                Some(forced) => next = forced,
                None => break,
            }
        }
        self.offer_moves(next);
        false
    }

    fn offer_moves(&mut self, here: u32) {
        let first = self.untried.len();
        let fixed = self.prefix.get(self.path.len());
        let wanted = &self.wanted;
        let is_visited = &self.is_visited;
        let is_open = |&&next: &&u32| {
            wanted[here as usize] > 0
                && wanted[next as usize] > 0
                && !is_visited[next as usize]
                && fixed.is_none_or(|&fixed| fixed == next)
        };
        for &next in self.problem.graph.neighbours(here).iter().rev().filter(is_open) {
            self.untried.push((self.path.len(), self.trail.len(), next));
        }
        if let Some(random) = &mut self.random {
            let spare = |next: u32| {
                i32::from(self.exits[next as usize]) - i32::from(self.wanted[next as usize])
            };
            self.untried[first..]
                .sort_by_cached_key(|&(.., next)| (-spare(next), random.below(64)));
        }
    }

    /// Adds a move and its images. Returns `false` if that gives a vertex too many, or strands one.
    fn add_orbit(&mut self, from: u32, to: u32) -> bool {
        let graph = &self.problem.graph;
        for image in self.group {
            let a = image[from as usize];
            let b = image[to as usize];
            if self.links[a as usize].contains(&b) {
                continue;
            } else if self.wanted[a as usize] == 0 || self.wanted[b as usize] == 0 {
                return false;
            }
            self.trail.push((a, b));
            for (vertex, other) in [(a, b), (b, a)] {
                self.wanted[vertex as usize] -= 1;
                self.links[vertex as usize][usize::from(self.wanted[vertex as usize])] = other;
                if self.wanted[vertex as usize] == 0 {
                    graph
                        .neighbours(vertex)
                        .iter()
                        .for_each(|&near| self.exits[near as usize] -= 1);
                }
            }
        }
        // All is symmetric, so a stranded vertex shows beside this move as well as beside an image.
        let is_stranded =
            |&near: &u32| self.exits[near as usize] < self.wanted[near as usize].into();
        ![from, to].into_iter().any(|vertex| {
            self.wanted[vertex as usize] == 0 && graph.neighbours(vertex).iter().any(is_stranded)
        })
    }

    fn take_back(&mut self, steps: usize, moves: usize) {
        self.path.drain(steps..).for_each(|vertex| self.is_visited[vertex as usize] = false);
        for vertex in self.trail.drain(moves..).rev().flat_map(|(a, b)| [a, b]) {
            if self.wanted[vertex as usize] == 0 {
                self.problem
                    .graph
                    .neighbours(vertex)
                    .iter()
                    .for_each(|&near| self.exits[near as usize] += 1);
            }
            self.links[vertex as usize][usize::from(self.wanted[vertex as usize])] = NO_LINK;
            self.wanted[vertex as usize] += 1;
        }
    }
}

/// The tours that have at least one of some symmetries.
pub(crate) struct SymmetricTours {
    problem: Problem,
    /// The smallest groups that a wanted symmetry generates.
    pub groups: Vec<Vec<Permutation>>,
}

impl SymmetricTours {
    /// `None` if the problem asks for no symmetry.
    pub fn of(problem: &Problem) -> Option<Self> {
        let wanted = problem.wanted_symmetries.as_ref()?;
        let all = Group::new(problem.board_symmetries());
        let mut groups = Vec::from_iter(
            all.members(all.subset_of(wanted)).map(|element| all.generated(1 << element)),
        );
        groups.sort_unstable();
        groups.dedup();
        let is_smallest =
            |&&group: &&u8| !groups.iter().any(|&other| other != group && other & group == other);
        Some(Self {
            problem: problem.clone(),
            groups: groups
                .iter()
                .filter(is_smallest)
                .map(|&group| all.permutations(group))
                .collect(),
        })
    }

    /// The squares on which tours start.
    pub fn starts(&self) -> std::ops::Range<u32> {
        if self.problem.is_cyclic() { 0..1 } else { self.problem.graph.vertices() }
    }

    /// A guess at the nodes and the directed tours of the whole search, the same on every machine.
    pub fn size(&self) -> (f64, f64) {
        const PROBES: usize = 2000;
        let starts = self.starts().len();
        let mut random = Random::new(0, 0);
        let mut size = (0.0, 0.0);
        for group in self.groups.iter().flat_map(|group| [group; PROBES]) {
            let start = random.below(starts) as u32;
            let (nodes, tours) =
                SymmetricWalk::new(&self.problem, group, &[start], None).probe(&mut random);
            size = (size.0 + nodes, size.1 + tours);
        }
        (size.0 * starts as f64 / PROBES as f64, size.1 * starts as f64 / PROBES as f64)
    }
}

impl List for &SymmetricTours {
    /// Merges the lists of the groups, in which a tour with several symmetries comes several times.
    fn list(&mut self, prefix: &[u32], sink: &mut dyn Sink) -> Result<u64> {
        let mut walks = Vec::new();
        let mut nodes = 0;
        let mut tour = Vec::new();
        walks.extend(
            self.groups.iter().map(|group| SymmetricWalk::new(&self.problem, group, prefix, None)),
        );
        loop {
            for index in (0..walks.len()).rev() {
                if walks[index].path == tour && !walks[index].next_tour(&mut || sink.pause())? {
                    nodes += walks.swap_remove(index).nodes;
                }
            }
            let Some(first) = walks.iter().map(|walk| &walk.path).min() else { return Ok(nodes) };
            tour.clone_from(first);
            sink.tour(&tour)?;
        }
    }
}
