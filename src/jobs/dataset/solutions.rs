//! Counts the answers of a question. Whether that is quick is decided by work, and never by the clock.

use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::filling::Draft;
use crate::base::error::Result;
use crate::jobs::completion::Completer;
use crate::jobs::count::Counter;
use crate::jobs::list::Sampler;
use crate::jobs::sample;
use crate::model::counting::By;
use crate::model::query::Query;
use crate::run::Job;

/// Openings of one length are counted if those of the first tours take so many nodes on average.
const TRIAL_TOURS: u64 = 16;
const MOST_MEAN_NODES: u64 = 1 << 15;
/// Even then, a count is given up after so many.
const MOST_NODES: u64 = 1 << 25;

#[derive(Default)]
pub(super) struct Solutions {
    /// The tours from each vertex, if they are quick to count.
    by_start: Option<Vec<BigUint>>,
    shortest_counted: usize,
}

impl Solutions {
    pub fn new(
        job: &Job,
        query: &Query,
        completer: &Completer,
        sampler: &Sampler,
        lengths: RangeInclusive<usize>,
    ) -> Result<Self> {
        let run = &job.inner_run();
        let vertices = query.board.vertices();
        let mut by_start = None;
        if sample::is_quick(job, &completer.problem)? {
            let table = Counter::new(&query.numbered()).by(By::Start).count(run)?;
            let tours = by_start.insert(vec![BigUint::ZERO; completer.problem.len()]);
            for (square, count) in table.entries() {
                tours[vertices[square[0] as usize] as usize] = count.into();
            }
        }
        let tours = Vec::from_iter(
            sampler.rows(0..TRIAL_TOURS, run)?.iter().map(|&square| vertices[square as usize]),
        );
        let mut shortest_counted = usize::MAX;
        'lengths: for length in lengths.rev() {
            let mut nodes_left = TRIAL_TOURS * MOST_MEAN_NODES;
            for tour in tours.chunks(completer.problem.len()) {
                match completer.count(job, &tour[..length], nodes_left)? {
                    Some((_, nodes)) => nodes_left -= nodes,
                    None => break 'lengths,
                }
            }
            shortest_counted = length;
        }
        Ok(Self { by_start, shortest_counted })
    }

    /// The number of the board's tours, if it is known and not vast.
    pub fn all_tours(&self) -> Option<u64> {
        self.by_start.as_ref()?.iter().sum::<BigUint>().try_into().ok()
    }

    /// For a question that has an answer.
    pub fn of(&self, job: &Job, completer: &Completer, draft: &Draft) -> Result<Option<String>> {
        Ok(match (&draft.tour[..draft.given], &self.by_start) {
            _ if draft.puzzle.is_some() => Some("1".to_owned()),
            (&[start], Some(by_start)) => Some(by_start[start as usize].to_string()),
            (opening, _) if opening.len() >= self.shortest_counted => {
                completer.count(job, opening, MOST_NODES)?.map(|(tours, _)| tours.to_string())
            }
            _ => None,
        })
    }
}
