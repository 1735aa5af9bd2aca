//! What was measured of one search: its subtrees, and which thread took which.

use std::time::Duration;

use super::Saving;
use crate::base::error::{Result, invalid};
use crate::run::{Run, Shift, replay};

/// All the ways to go on from one opening.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subtree {
    /// The first squares of its tours.
    pub opening: Vec<u32>,
    /// How many openings it stands for, by symmetry.
    pub weight: u64,
    /// The paths that the search entered, the opening included.
    pub nodes: u64,
    /// The tours that it found.
    pub tours: u128,
}

/// A search whose tree was cut at one depth. It comes from [`SearchTree`](crate::SearchTree).
#[derive(Clone, Debug)]
pub struct TreeCut {
    pub(super) depth: usize,
    pub(super) savings: Vec<Saving>,
    pub(super) nodes_above: u64,
    pub(super) subtrees: Vec<Subtree>,
    pub(super) timetable: Timetable,
}

impl TreeCut {
    /// The number of moves before the cut.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Those that the search had.
    pub fn savings(&self) -> &[Saving] {
        &self.savings
    }

    /// In list order, which is the order in which threads take them.
    pub fn subtrees(&self) -> &[Subtree] {
        &self.subtrees
    }

    /// The number of tours of the query.
    pub fn count(&self) -> u128 {
        self.subtrees.iter().map(|subtree| u128::from(subtree.weight) * subtree.tours).sum()
    }

    /// All the paths that the search entered, those above the cut included.
    pub fn nodes(&self) -> u64 {
        self.nodes_above + self.nodes_below()
    }

    pub(crate) fn nodes_below(&self) -> u64 {
        self.subtrees.iter().map(|subtree| subtree.nodes).sum()
    }

    /// The number of the first subtree with the most nodes.
    pub(crate) fn largest(&self) -> Option<usize> {
        (0..self.subtrees.len()).rev().max_by_key(|&number| self.subtrees[number].nodes)
    }

    /// The share of the nodes below the cut that the largest subtree has. It is 1 if there is none.
    pub fn largest_share(&self) -> f64 {
        let share = |number: usize| self.subtrees[number].nodes as f64 / self.nodes_below() as f64;
        self.largest().map_or(1.0, share)
    }

    /// No number of threads can gain more than this, since one of them must search the largest subtree.
    pub fn best_speed_up(&self) -> f64 {
        self.largest_share().recip()
    }

    /// What the threads did.
    pub fn timetable(&self) -> &Timetable {
        &self.timetable
    }

    /// What so many workers would have done. Every node takes the mean time that was measured, so a moment
    /// in which the machine was busy does not count against one subtree.
    pub fn replay(&self, workers: usize) -> Result<Timetable> {
        check_workers(workers)?;
        let seconds_per_node = self.timetable.work().as_secs_f64() / self.nodes_below() as f64;
        let length =
            |subtree: &Subtree| Duration::from_secs_f64(seconds_per_node * subtree.nodes as f64);
        let shifts = replay(self.subtrees.iter().map(length), workers, Duration::ZERO).collect();
        Ok(Timetable { threads: workers, is_replay: true, shifts })
    }
}

pub(crate) fn check_workers(workers: usize) -> Result<()> {
    if !(1..=Run::MAX_THREADS).contains(&workers) {
        invalid!("`workers` must be from 1 to {}", Run::MAX_THREADS);
    }
    Ok(())
}

/// Which thread searched each subtree of a [`TreeCut`], and when.
#[derive(Clone, Debug)]
pub struct Timetable {
    pub(super) threads: usize,
    pub(super) is_replay: bool,
    pub(super) shifts: Vec<Shift>,
}

impl Timetable {
    /// How many there were, with those that got no subtree.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Whether it was worked out, and not measured.
    pub fn is_replay(&self) -> bool {
        self.is_replay
    }

    /// One for each subtree, in the same order.
    pub fn shifts(&self) -> &[Shift] {
        &self.shifts
    }

    /// How long each thread was searching.
    pub fn busy_times(&self) -> Vec<Duration> {
        let mut times = vec![Duration::ZERO; self.threads];
        self.shifts.iter().for_each(|shift| times[shift.thread] += shift.length);
        times
    }

    /// When the last subtree was done.
    pub fn length(&self) -> Duration {
        self.shifts.iter().map(Shift::end).max().unwrap_or_default()
    }

    /// The time of all the subtrees together, over the time until the last was done.
    pub fn speed_up(&self) -> f64 {
        if self.length().is_zero() { 1.0 } else { self.work().div_duration_f64(self.length()) }
    }

    fn work(&self) -> Duration {
        self.shifts.iter().map(|shift| shift.length).sum()
    }
}
