//! The work that a machine's scores are taken from. A *drill* is a small count that one thread makes alone, over and over.
//!
//! Every thread repeats the same drills, so no machine runs out of work, and none gets easier work by getting further.

use super::{Measurement, count_states, whole_sweep};
use crate::base::error::{Error, Result};
use crate::engines::frontier::FrontierPlan;
use crate::engines::search::{BatchSearch, Purpose, SearchPlan, Split};
use crate::jobs::count::Counter;
use crate::model::board::Board;
use crate::model::counting::Engine;
use crate::model::problem::Problem;
use crate::model::query::{Closure, Query};
use crate::run::memory::Account;
use crate::run::{Job, Run, TourRange};

/// Scores compare only under one version. It is raised by any change to the drills, or to the work that they take.
pub(crate) const SCORE_VERSION: u32 = 1;
/// What a drill plans for, on any machine, so that it always does the same work.
const PLANNED_BYTES: usize = 128 << 20;
/// About the most that it really uses.
pub(crate) const BYTES_PER_THREAD: u64 = 24 << 20;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Drill {
    /// The plain kernel, without a table of positions.
    Search,
    /// The search by batches, with the widest vector instructions that the CPU has.
    Batch,
    Frontier,
}

impl Drill {
    pub const ALL: [Self; 3] = [Self::Search, Self::Batch, Self::Frontier];

    /// Each takes some hundredths of a second.
    pub fn query(self) -> Query {
        let (rows, columns, closure) = match self {
            Self::Search => (5, 8, Closure::Closed),
            Self::Batch => (6, 6, Closure::Any),
            Self::Frontier => (6, 8, Closure::Closed),
        };
        Query::new(Board::of_any_size(rows, columns)).with_closure(closure)
    }

    /// What its work is counted in.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Search => "nodes",
            Self::Batch => "positions",
            Self::Frontier => "states",
        }
    }
}

/// The right answer for a benchmark, by an ordinary count of the frontier engine on the transposed board.
pub(crate) fn tours_by_another_way(query: &Query, run: &Run) -> Result<u128> {
    let board = Board::new(query.board().columns(), query.board().rows())?;
    let transposed = Query::new(board).with_closure(query.closure());
    let count = Counter::new(&transposed).engine(Engine::Frontier).count(run)?;
    count
        .to_u128()
        .ok_or_else(|| Error::Invalid("a benchmark's count must fit 128 bits".to_owned()))
}

/// The plans of the drills, which all the threads share.
pub(crate) struct Drills {
    search: SearchPlan,
    batch: (SearchPlan, Problem),
    frontier: FrontierPlan,
    expected: [u128; 3],
}

impl Drills {
    pub fn new(run: &Run) -> Result<Self> {
        let [search, batch, frontier] = Drill::ALL.map(|drill| Problem::new(&drill.query()));
        let batch = batch?;
        let [a, b, c] = Drill::ALL.map(|drill| tours_by_another_way(&drill.query(), run));
        Ok(Self {
            search: SearchPlan::new(&search?, Purpose::Count)?,
            batch: (SearchPlan::new(&batch, Purpose::Count)?, batch),
            frontier: whole_sweep(&frontier?, run)?,
            expected: [a?, b?, c?],
        })
    }

    /// The run for the job of one thread that drills.
    pub fn run_for_thread(run: &Run) -> Run {
        let account = Account::of_bytes(PLANNED_BYTES);
        run.unwatched().drawing_on(&account).threads(1)
    }

    /// The count that another computation gave.
    pub fn expected_tours(&self, drill: Drill) -> u128 {
        self.expected[drill as usize]
    }

    pub fn perform(&self, drill: Drill, job: &Job) -> Result<Measurement> {
        let whole = TourRange::whole();
        match drill {
            Drill::Search => {
                let search = self.search.search();
                let roots = search.prefixes(job, whole, Split::Depth(0), None);
                let counts = search.subtree_counts(job, job.memory.open());
                let found = counts.worker(job)(&roots.collect::<Result<Vec<_>>>()?)?;
                Ok(Measurement { tours: found.tours, work: found.nodes, ..Measurement::default() })
            }
            Drill::Batch => {
                let batches = BatchSearch::new(job, &self.batch.0, &self.batch.1);
                let batches =
                    batches.ok_or_else(|| Error::OutOfReach("no memory for a batch".into()))?;
                let mut tours = 0;
                let work = batches.count(&whole, false, |found, _| tours += found)?;
                Ok(Measurement { tours, work, ..Measurement::default() })
            }
            Drill::Frontier => count_states(job, &self.frontier),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If this fails, raise the version of the scores and add its new lines. Old lines never change.
    #[test]
    fn each_drill_does_the_work_of_its_version() {
        let recorded = include_str!("../../../tests/data/workloads.txt");
        let drills = Drills::new(&Run::new()).unwrap();
        let run = Drills::run_for_thread(&Run::new());
        let job = Job::new(&run).unwrap();
        let lines = String::from_iter(Drill::ALL.map(|drill| {
            let Measurement { tours, work, .. } = drills.perform(drill, &job).unwrap();
            assert_eq!(tours, drills.expected_tours(drill));
            format!("score-{drill}-v{SCORE_VERSION} {work}\n")
        }));
        assert!(recorded.contains(&lines), "these are not as recorded:\n{lines}");
    }
}
