//! Brings the waypoints of a tour into their order, and its clues onto their steps, by running stretches of
//! it backwards.
//!
//! A stretch can be reversed wherever both new joins are moves. A *break* is a pair of waypoints that follow
//! each other on the tour, but not in the order in either direction. The tour's two ends count as the first
//! waypoint and the last. Random reversals are made unless they add a break or take the clues further from
//! their steps, until nothing is amiss.

use crate::base::error::Result;
use crate::base::random::Random;
use crate::model::problem::{Pin, Problem};
use crate::model::query::{Closure, undirected};
use crate::run::Job;

const WORK_PER_CHECK: usize = 1 << 20;
/// One reversal in so many may take the clues further from their steps, since they can block each other.
const ODDS_OF_SETBACK: usize = 1 << 12;

struct Reorderer<'a> {
    problem: &'a Problem,
    tour: &'a mut [u32],
    /// For each vertex, its place in the tour.
    places: Vec<usize>,
    /// The waypoints as the tour meets them, each with its turn from 1.
    met: Vec<(u32, usize)>,
}

/// Stops once the problem admits the tour, or after about `budget` steps. The tour must keep to the opening
/// and the ending. Returns the steps that it took.
pub(super) fn into_order(
    job: &Job,
    problem: &Problem,
    tour: &mut [u32],
    budget: usize,
    random: &mut Random,
) -> Result<usize> {
    let loose = problem.opening_len()..problem.len() - problem.ending_len();
    let mut reorderer = Reorderer::new(problem, tour);
    let mut work = 0;
    let mut checked = 0;
    let mut is_done = problem.admits(reorderer.tour);
    while !is_done && work < budget {
        work += 1;
        if work > checked + WORK_PER_CHECK {
            checked = work;
            job.check()?;
        }
        let (first, last) = reorderer.random_stretch(random);
        if first < last
            && loose.contains(&first)
            && loose.contains(&last)
            && reorderer.may_reverse(first, last)
            && (!reorderer.strays(first, last) || random.below(ODDS_OF_SETBACK) == 0)
        {
            reorderer.reverse(first, last);
            work += last - first + reorderer.met.len();
            is_done = reorderer.is_in_order() && problem.admits(reorderer.tour);
        }
    }
    Ok(work)
}

impl<'a> Reorderer<'a> {
    fn new(problem: &'a Problem, tour: &'a mut [u32]) -> Self {
        let mut places = vec![0; tour.len()];
        tour.iter().enumerate().for_each(|(place, &vertex)| places[vertex as usize] = place);
        let mut met = Vec::from_iter(problem.via.iter().copied().zip(1..));
        met.sort_unstable_by_key(|&(vertex, _)| places[vertex as usize]);
        Self { problem, tour, places, met }
    }

    /// The first and last place of a stretch, one of whose new joins is a move.
    fn random_stretch(&self, random: &mut Random) -> (usize, usize) {
        let here = random.below(self.tour.len());
        let neighbours = self.problem.graph.neighbours(self.tour[here]);
        let there = self.places[neighbours[random.below(neighbours.len())] as usize];
        let (earlier, later) = (here.min(there), here.max(there));
        if random.below(2) == 0 { (earlier + 1, later) } else { (earlier, later - 1) }
    }

    fn may_reverse(&self, first: usize, last: usize) -> bool {
        let Problem { graph, required, closure, .. } = self.problem;
        // Past the end of a path there is nothing to join. A cycle keeps its closing move.
        let can_rejoin = |outside: Option<&u32>, old: u32, new: u32| match outside {
            Some(&outside) => {
                graph.joins(outside, new)
                    && required.binary_search(&undirected(outside, old)).is_err()
            }
            None => *closure != Closure::Closed,
        };
        can_rejoin(self.tour[..first].last(), self.tour[first], self.tour[last])
            && can_rejoin(self.tour.get(last + 1), self.tour[last], self.tour[first])
            && !self.adds_break(first, last)
    }

    fn adds_break(&self, first: usize, last: usize) -> bool {
        let within = self.met_within(first, last);
        if within.is_empty() {
            return false;
        }
        let before = self.met[..within.start].last().map_or(0, |met| met.1);
        let after = self.met.get(within.end).map_or(self.met.len() + 1, |met| met.1);
        let breaks = |early: usize, late: usize| {
            u8::from(before.abs_diff(early) != 1) + u8::from(late.abs_diff(after) != 1)
        };
        let (early, late) = (self.met[within.start].1, self.met[within.end - 1].1);
        breaks(late, early) > breaks(early, late)
    }

    /// Whether the clues would be further from their steps, all together.
    fn strays(&self, first: usize, last: usize) -> bool {
        let change = |pin: &Pin| {
            let old = self.places[pin.vertex as usize];
            let new = if (first..=last).contains(&old) { first + last - old } else { old };
            new.abs_diff(pin.depth) as isize - old.abs_diff(pin.depth) as isize
        };
        self.problem.pins.iter().map(change).sum::<isize>() > 0
    }

    fn met_within(&self, first: usize, last: usize) -> std::ops::Range<usize> {
        let before = |place| self.met.partition_point(|met| self.places[met.0 as usize] < place);
        before(first)..before(last + 1)
    }

    fn reverse(&mut self, first: usize, last: usize) {
        let within = self.met_within(first, last);
        self.met[within].reverse();
        self.tour[first..=last].reverse();
        (first..=last).for_each(|place| self.places[self.tour[place] as usize] = place);
    }

    fn is_in_order(&self) -> bool {
        self.met.is_sorted_by_key(|met| met.1)
    }
}
