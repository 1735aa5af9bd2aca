//! The size of a problem's search tree, as sampling method 1 guesses it.
//!
//! The guess decides which unranker is used, so it is frozen. It has its own plain statement of
//! the pruning rules, which leaves the search engine free to prune better. It finds no tours.

use crate::base::random::Random;
use crate::model::problem::{Problem, orbit};
use crate::model::query::Equivalence;

const PROBES: usize = 128;
/// A square with more moves than this is never pruned on.
const MOST_EXITS: usize = 15;

/// A path, by what it leaves.
#[derive(Clone)]
struct PathProbe {
    here: u32,
    steps: usize,
    is_free: Vec<bool>,
    /// For each square, its free neighbours.
    exits: Vec<usize>,
    /// The squares on which the tour may end.
    ends: Vec<u32>,
}

struct ProbedTree<'a> {
    problem: &'a Problem,
    windows: Vec<Vec<u32>>,
    /// For each square, one more than the last depth whose window has it.
    deadlines: Vec<usize>,
}

/// Knuth's estimate: go down level by level, and keep an even sample of any level that is too wide.
pub(super) fn nodes(problem: &Problem) -> f64 {
    let windows = Vec::from_iter(problem.windows());
    let mut deadlines = vec![0; problem.len()];
    for (depth, window) in windows.iter().enumerate() {
        window.iter().for_each(|&square| deadlines[square as usize] = depth + 1);
    }
    let tree = ProbedTree { problem, windows, deadlines };
    let mut level = tree.roots();
    let mut nodes = 0.0;
    while level.len() < PROBES && level.first().is_some_and(|probe| probe.steps < problem.len()) {
        nodes += level.len() as f64;
        level = level.iter().flat_map(|probe| tree.children(probe)).collect();
    }
    let mut random = Random::new(0, 0);
    let mut scale = 1.0;
    while !level.is_empty() {
        nodes += scale * level.len() as f64;
        let kept = level.len().min(PROBES);
        let stride = level.len() as f64 / kept as f64;
        let picks =
            (0..kept).map(|stratum| ((stratum as f64 + random.fraction()) * stride) as usize);
        level = picks.flat_map(|pick| tree.children(&level[pick.min(level.len() - 1)])).collect();
        scale = (scale * stride).min(1e200);
    }
    nodes
}

impl ProbedTree<'_> {
    fn roots(&self) -> Vec<PathProbe> {
        let problem = self.problem;
        let graph = &self.problem.graph;
        let is_directed = problem.equivalence == Equivalence::Directed;
        let root = |start, ends| {
            let exits = graph.vertices().map(|square| graph.degree(square).min(MOST_EXITS));
            let is_free = vec![true; problem.len()];
            self.enter(
                &PathProbe { here: start, steps: 0, is_free, exits: exits.collect(), ends },
                start,
            )
        };
        if problem.is_cyclic() {
            let around = graph.neighbours(0).iter().copied();
            let with_second = |second: u32| {
                let ends =
                    around.clone().filter(|&end| end > second || (is_directed && end != second));
                let first = root(0, ends.collect());
                self.moves(&first).contains(&second).then(|| self.enter(&first, second))
            };
            return around.clone().filter_map(with_second).collect();
        }
        let is_distinct = problem.equivalence == Equivalence::Distinct;
        let symmetries = if is_distinct { problem.symmetries() } else { Vec::new() };
        let least_image = |square| orbit(&symmetries, square).first().copied().unwrap_or(square);
        let from = |&start: &u32| {
            let ends = self.windows[problem.len() - 1].iter().copied().filter(|&end| {
                problem.may_be_ends(start, end) && (is_directed || least_image(end) >= start)
            });
            root(start, ends.collect())
        };
        let starts = self.windows[0].iter().filter(|&&start| least_image(start) == start);
        starts.map(from).filter(|root| !root.ends.is_empty()).collect()
    }

    fn enter(&self, from: &PathProbe, square: u32) -> PathProbe {
        let graph = &self.problem.graph;
        let mut probe = PathProbe { here: square, steps: from.steps + 1, ..from.clone() };
        probe.is_free[square as usize] = false;
        for &other in graph.neighbours(square) {
            probe.exits[other as usize] -= usize::from(graph.degree(other) <= MOST_EXITS);
        }
        probe
    }

    fn children(&self, probe: &PathProbe) -> Vec<PathProbe> {
        let mut moves =
            if probe.steps < self.problem.len() { self.moves(probe) } else { Vec::new() };
        if moves.len() > 1 {
            self.heed_squares_with_two_exits(probe, &mut moves);
        }
        moves.into_iter().map(|square| self.enter(probe, square)).collect()
    }

    /// The moves that strand no square: one with a single exit must be next or last.
    fn moves(&self, probe: &PathProbe) -> Vec<u32> {
        let mut moves = probe.free(self.problem.graph.neighbours(probe.here));
        let ends = probe.free(&probe.ends);
        moves.retain(|square| self.windows[probe.steps].contains(square));
        if probe.steps + 1 == self.problem.len() {
            moves.retain(|square| ends.contains(square));
            return moves;
        }
        let is_lost = |square: u32| {
            probe.exits[square as usize] == 0 || self.deadlines[square as usize] <= probe.steps
        };
        let is_tight = |&square: &u32| probe.exits[square as usize] == 1 || ends == [square];
        let tight = Vec::from_iter(probe.free_squares().filter(is_tight));
        let urgent = Vec::from_iter(tight.iter().filter(|square| !ends.contains(square)));
        if ends.is_empty()
            || probe.free_squares().any(is_lost)
            || urgent.len() > 1
            || tight.len() > 2
        {
            return Vec::new();
        }
        moves.retain(|square| match urgent[..] {
            [urgent] => square == urgent,
            _ if tight.len() == 2 => tight.contains(square),
            _ => ends != [*square],
        });
        moves
    }

    /// A square with two exits needs both, and no square can be needed by more than two.
    fn heed_squares_with_two_exits(&self, probe: &PathProbe, moves: &mut Vec<u32>) {
        let later = || probe.free_squares().filter(|square| !moves.contains(square));
        let stranded = Vec::from_iter(later().filter(|&square| probe.exits[square as usize] <= 1));
        let ends = if stranded.is_empty() { probe.free(&probe.ends) } else { stranded };
        let mut needs = vec![0; self.problem.len()];
        if let [last] = ends[..] {
            needs[last as usize] = 1;
        }
        for square in
            later().filter(|square| probe.exits[*square as usize] == 2 && !ends.contains(square))
        {
            self.problem
                .graph
                .neighbours(square)
                .iter()
                .for_each(|&other| needs[other as usize] += 1);
        }
        let is_possible = probe.free_squares().all(|square| needs[square as usize] <= 2);
        moves.retain(|&square| is_possible && needs[square as usize] < 2);
    }
}

impl PathProbe {
    fn free(&self, squares: &[u32]) -> Vec<u32> {
        squares.iter().copied().filter(|&square| self.is_free[square as usize]).collect()
    }

    fn free_squares(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.is_free).filter_map(|(square, &is_free)| is_free.then_some(square))
    }
}
