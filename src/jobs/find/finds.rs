//! The different tours that the methods have found so far.

use std::ops::ControlFlow;

use super::stir;
use crate::base::random::Random;
use crate::model::problem::Problem;
use crate::model::query::{Numbering, Query};

pub(crate) const SEARCHED_IN_VAIN: &str = "a complete search found none";

/// How a method's turn ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Status {
    /// Enough tours are found, or all that there are.
    Settled,
    Open,
}

pub(crate) struct Finds {
    numbering: Numbering,
    pub wanted: usize,
    /// Makes the methods vary their tours.
    pub seed: Option<u64>,
    tours: Vec<Vec<u32>>,
    /// Why there is no tour, if the method that settled it can say.
    pub(super) reason: Option<String>,
    /// The puzzles of a seed are made from the first tour, so no quicker method may find another.
    pub is_for_puzzles: bool,
}

impl Finds {
    pub fn new(query: &Query, wanted: usize, seed: Option<u64>) -> Self {
        let numbering = Numbering::new(query);
        Self { numbering, wanted, seed, tours: Vec::new(), reason: None, is_for_puzzles: false }
    }

    /// Why there are no more tours, once that is settled.
    pub fn reason(&mut self) -> String {
        self.reason.take().unwrap_or_else(|| SEARCHED_IN_VAIN.to_owned())
    }

    /// A stream of the seed, if there is one.
    pub fn random(&self, stream: u64, attempt: u64) -> Option<Random> {
        self.seed.map(|seed| Random::for_attempt(seed, stream, attempt))
    }

    pub fn has_enough(&self) -> bool {
        self.tours.len() >= self.wanted
    }

    pub fn into_tours(self) -> Vec<Vec<u32>> {
        self.tours
    }

    /// Keeps a path through all the vertices if it is a new tour. Breaks once there are enough.
    pub fn offer(&mut self, problem: &Problem, path: &[u32]) -> ControlFlow<()> {
        if problem.admits(path) {
            let mut tour = path.to_vec();
            if let Some(mut random) = self.random(u64::MAX, 0)
                && self.tours.is_empty()
            {
                stir(problem, &mut tour, &mut random);
            }
            self.numbering.canonicalise(&mut tour);
            problem.embedding.to_squares(&mut tour);
            if !self.tours.contains(&tour) {
                self.tours.push(tour);
            }
        }
        if self.has_enough() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Offers a path or cycle in each direction.
    pub fn offer_both_ways(
        &mut self,
        problem: &Problem,
        path: &mut [u32],
        is_cycle: bool,
    ) -> ControlFlow<()> {
        for _ in 0..2 {
            if is_cycle {
                problem.number_cycle(path);
            }
            self.offer(problem, path)?;
            path.reverse();
        }
        ControlFlow::Continue(())
    }
}
