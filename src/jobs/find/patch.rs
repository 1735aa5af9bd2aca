//! Builds a tour in about linear time, on a board of any size. It can prove nothing.
//!
//! Warnsdorff's rule lays a few long paths. Augmenting chains give every square its two moves,
//! which leaves some extra cycles. Two cycles become one wherever a move of each lies side by side.

use std::borrow::Cow;

use super::cover::{Cover, END, VACANT};
use super::finds::{Finds, Status};
use super::pieces::Pieces;
use super::reorder;
use crate::base::error::Result;
use crate::base::random::Random;
use crate::model::problem::{Fold, FoldShape, Graph, Problem};
use crate::model::query::{Closure, is_symmetric};
use crate::run::Job;

/// How often cycles that will not merge are shaken, before starting afresh.
const SHAKES: usize = 40;
/// However large the board, it gets this many tries.
const FEWEST_TRIES: u64 = 3;
const TRIES_ON_A_FOLD: u64 = 40;

/// Tries until it has looked at about `budget` vertices. Each `round` makes other tries. Each try may spend
/// `reordering` steps more on the waypoints and the clues.
pub(super) fn search(
    job: &Job,
    problem: &Problem,
    round: u64,
    budget: usize,
    reordering: usize,
    finds: &mut Finds,
) -> Result<Status> {
    // A single clue is met by turning a cycle. More, in the middle of the tour, need reordering.
    let is_turned = problem.has_scattered_pins() && reordering == 0;
    // Clues may have ruled a required move out.
    let has_required = |graph: &Graph| problem.required.iter().all(|&(a, b)| graph.joins(a, b));
    if problem.len() < 3
        || !(problem.required.is_empty() || has_required(&problem.usable_moves()))
        || (is_turned && (problem.pins.len() > 1 || problem.closure == Closure::Open))
    {
        return Ok(Status::Open);
    }
    job.begin("building a tour");
    let mut ends: Vec<u32> = problem.start().into_iter().chain(problem.end()).collect();
    let is_cycle = is_turned || (problem.closure == Closure::Closed && ends.len() < 2);
    ends.retain(|_| !is_cycle);
    let mut graph = problem.usable_moves();
    let mut effort = 0;
    if !problem.required.is_empty() {
        graph = Cow::Owned(graph.subdivided(&problem.required));
    }
    for attempt in 0.. {
        if effort > budget && attempt >= FEWEST_TRIES {
            break;
        }
        let position =
            |vertex: u32| problem.embedding.position(vertex.min(problem.len() as u32 - 1));
        let random = finds.random(round, attempt).unwrap_or_else(|| Random::new(round, attempt));
        let mut patcher = Patcher::new(job, &graph, random, (!is_cycle).then_some(&ends));
        patcher.lay_paths(
            problem.embedding.extent(),
            position,
            ends.first().copied(),
            round + attempt > 0 || finds.seed.is_some(),
        )?;
        let real = |path: Vec<u32>| {
            Vec::from_iter(path.into_iter().filter(|&vertex| (vertex as usize) < problem.len()))
        };
        if let Some(mut path) = patcher.patch()?.map(real) {
            if reordering > 0 && fit_to_pins(problem, &mut path, is_cycle) {
                effort +=
                    reorder::into_order(job, problem, &mut path, reordering, &mut patcher.random)?;
            }
            if finds.offer_both_ways(problem, &mut path, is_cycle).is_break() {
                return Ok(Status::Settled);
            }
        }
        effort += patcher.cover.effort;
    }
    Ok(Status::Open)
}

/// Returns whether some direction and numbering keeps to the opening, the ending and the colours of the clues.
fn fit_to_pins(problem: &Problem, path: &mut [u32], is_cycle: bool) -> bool {
    let loose = problem.opening_len()..problem.len() - problem.ending_len();
    let may_start = problem.colours_allow(0);
    (0..2).any(|_| {
        path.reverse();
        if is_cycle {
            problem.number_cycle(path);
        }
        may_start[path[0] as usize]
            && problem
                .pins
                .iter()
                .all(|pin| loose.contains(&pin.depth) || path[pin.depth] == pin.vertex)
    })
}

/// Builds a tour of a fold, and unfolds it. About half of those of a turned cycle fall apart.
pub(super) fn search_fold(
    job: &Job,
    problem: &Problem,
    fold: &Fold,
    finds: &mut Finds,
) -> Result<Status> {
    job.begin("building a tour");
    let graph = fold.graph.without_repeats();
    let position = |vertex: u32| problem.embedding.position(fold.representatives[vertex as usize]);
    let start = if fold.shape == FoldShape::MirroredPath { problem.start() } else { None };
    let pinned = start.and_then(|start| {
        graph.vertices().find(|&vertex| <[u32; 2]>::from(fold.with_image(vertex)).contains(&start))
    });
    for attempt in 0..TRIES_ON_A_FOLD {
        let mut random = Random::new(finds.seed.unwrap_or(0), attempt);
        // A vertex on a mirror must be an end. A path's other end is free, unless it is pinned.
        let mut place = |ways: &Vec<u8>| {
            let places =
                Vec::from_iter(graph.vertices().filter(|&vertex| ways[vertex as usize] > 0));
            let due = Vec::from_iter(
                places.iter().copied().filter(|&vertex| fold.on_mirror[vertex as usize]),
            );
            let places = if due.is_empty() { places } else { due };
            places[random.below(places.len())]
        };
        let ends = fold.ends.as_ref().map(|[first, last]| match fold.shape {
            FoldShape::MirroredPath => Vec::from_iter(pinned.into_iter().chain([place(last)])),
            _ => vec![place(first), place(last)],
        });
        if ends.as_ref().is_some_and(|ends| ends.len() == 2 && ends[0] == ends[1]) {
            continue;
        }
        job.check()?;
        let mut patcher = Patcher::new(job, &graph, random, ends.as_ref());
        patcher.lay_paths(
            problem.embedding.extent(),
            position,
            ends.as_ref().map(|ends| ends[0]),
            attempt > 0 || finds.seed.is_some(),
        )?;
        if let Some(path) = patcher.patch()?
            && let Some(mut tour) = unfolded(
                problem,
                fold,
                &path,
                ends.as_ref().map_or(&[], |ends| &ends[usize::from(pinned.is_some())..]),
            )
            && finds
                .offer_both_ways(problem, &mut tour, problem.closure == Closure::Closed)
                .is_break()
        {
            return Ok(Status::Settled);
        }
    }
    Ok(Status::Open)
}

/// The images of a tour of a fold, if they make one tour. At its `ends` it crosses a mirror.
fn unfolded(problem: &Problem, fold: &Fold, path: &[u32], ends: &[u32]) -> Option<Vec<u32>> {
    let closing = fold.ends.is_none().then(|| [path[path.len() - 1], path[0]]);
    let steps = path.array_windows().copied().chain(closing);
    let moves = steps.flat_map(|[a, b]| {
        fold.unfolded(a, fold.graph.neighbours(a).partition_point(|&other| other < b))
    });
    let mut cover = Cover::new(&problem.graph);
    for (a, b) in moves.chain(ends.iter().flat_map(|&end| fold.crossings(&problem.graph, end))) {
        if !cover.has(a, b) && cover.has(a, VACANT) && cover.has(b, VACANT) {
            cover.join(a, b);
        }
    }
    let start = problem.graph.vertices().find(|&vertex| cover.has(vertex, VACANT));
    let tour = Vec::from_iter(cover.walk(start.unwrap_or(0)));
    let has_symmetry =
        |image: &Vec<u32>| is_symmetric(&tour, problem.closure == Closure::Closed, image);
    (tour.len() == problem.len() && problem.wanted_symmetries.iter().flatten().any(has_symmetry))
        .then_some(tour)
}

struct Patcher<'a> {
    job: &'a Job<'a>,
    cover: Cover<'a>,
    random: Random,
    /// How many vacancies may stay, as the tour's ends.
    free_ends: usize,
}

impl<'a> Patcher<'a> {
    /// For a cycle, or for a path that has these of its two `ends` fixed.
    fn new(job: &'a Job, graph: &'a Graph, random: Random, ends: Option<&Vec<u32>>) -> Self {
        let mut cover = Cover::new(graph);
        ends.into_iter().flatten().for_each(|&end| cover.replace(end, VACANT, END));
        Self { job, cover, random, free_ends: ends.map_or(0, |ends| 2 - ends.len()) }
    }

    /// Goes to the square with the fewest ways on, and of those the furthest from the centre.
    /// Where that gets stuck, a new path begins.
    fn lay_paths(
        &mut self,
        (rows, columns): (usize, usize),
        position: impl Fn(u32) -> (usize, usize),
        start: Option<u32>,
        is_varied: bool,
    ) -> Result<()> {
        let graph = self.cover.graph;
        let mut side =
            |length: usize| if is_varied { self.random.below(2 * length) } else { length - 1 };
        let centre = (side(rows), side(columns));
        let remoteness = |vertex: u32| {
            let (row, column) = position(vertex);
            (2 * row).abs_diff(centre.0).pow(2) + (2 * column).abs_diff(centre.1).pow(2)
        };
        let mut exits: Vec<Option<u32>> =
            graph.vertices().map(|vertex| Some(graph.degree(vertex) as u32)).collect();
        for mut here in start.into_iter().chain(graph.vertices()) {
            while exits[here as usize].take().is_some() {
                if here % (1 << 16) == 0 {
                    self.job.check()?;
                }
                let onward = graph.neighbours(here).iter().filter_map(|&next| {
                    let exits = exits[next as usize].as_mut()?;
                    *exits -= 1;
                    Some((*exits, std::cmp::Reverse(remoteness(next)), next))
                });
                if let Some((_, _, next)) = onward.min()
                    && self.cover.has(here, VACANT)
                {
                    self.cover.join(here, next);
                    here = next;
                }
            }
        }
        Ok(())
    }

    fn patch(&mut self) -> Result<Option<Vec<u32>>> {
        let graph = self.cover.graph;
        let mut lacking: Vec<u32> =
            graph.vertices().filter(|&vertex| self.cover.has(vertex, VACANT)).collect();
        for _ in 0..SHAKES {
            if !self.fill(&mut lacking)? {
                break;
            }
            let mut pieces = Pieces::new(&self.cover);
            pieces.merge(&mut self.cover);
            self.job.check()?;
            if pieces.count == 1 {
                let end = graph.vertices().find(|&vertex| self.cover.linked(vertex).count() == 1);
                return Ok(Some(self.cover.walk(end.unwrap_or(0)).collect()));
            }
            self.shake(&mut pieces, &mut lacking)?;
        }
        Ok(None)
    }

    /// Fills the vacancies of `lacking`, but for the free ends, which stay in the list.
    fn fill(&mut self, lacking: &mut Vec<u32>) -> Result<bool> {
        lacking.sort_unstable();
        lacking.dedup();
        let vacancies_at = |cover: &Cover, vertex| {
            2 - cover.linked(vertex).count() - usize::from(cover.has(vertex, END))
        };
        let mut vacancies: usize =
            lacking.iter().map(|&vertex| vacancies_at(&self.cover, vertex)).sum();
        let mut stuck = 0;
        // A square with no move at all cannot be a free end, so those go first.
        for wanted in [1, 2] {
            for &vertex in lacking.iter() {
                let is_short =
                    self.cover.has(vertex, VACANT) && self.cover.linked(vertex).count() < wanted;
                if !is_short || (wanted == 2 && vacancies <= self.free_ends) {
                    continue;
                }
                self.job.check()?;
                if self.cover.augment(vertex, &mut self.random) {
                    vacancies -= 2;
                } else {
                    stuck += 1;
                    if wanted == 1 || stuck > self.free_ends {
                        return Ok(false);
                    }
                }
            }
        }
        lacking.retain(|&vertex| self.cover.has(vertex, VACANT));
        Ok(vacancies <= self.free_ends)
    }

    /// Forces one random move out of each piece, at the cost of a move at either of its ends.
    fn shake(&mut self, pieces: &mut Pieces, lacking: &mut Vec<u32>) -> Result<()> {
        let graph = self.cover.graph;
        let mut bridges = vec![(0, (0, 0)); pieces.parents.len()];
        for a in graph.vertices() {
            let piece = pieces.of(a);
            for &b in graph.neighbours(a).iter().filter(|&&b| pieces.of(b) != piece) {
                let (seen, chosen) = &mut bridges[piece as usize];
                *seen += 1;
                if self.random.below(*seen) == 0 {
                    *chosen = (a, b);
                }
            }
        }
        for (_, (a, b)) in bridges.into_iter().filter(|&(seen, _)| seen > 0) {
            if self.cover.has(a, b) {
                continue;
            }
            for vertex in [a, b] {
                if !self.cover.has(vertex, VACANT) {
                    let dropped = self.cover.linked(vertex).take(1 + self.random.below(2)).last();
                    let dropped = dropped.expect("a square without a vacancy has a move");
                    self.cover.part(vertex, dropped);
                    lacking.push(dropped);
                }
            }
            self.cover.join(a, b);
        }
        self.job.check()
    }
}
