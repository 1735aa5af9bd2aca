//! Lets the counts of boards of one width share their work.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use num_bigint::BigUint;

use crate::base::error::Result;
use crate::engines::frontier::{Model, Offshoot, Trunk};
use crate::model::board::Board;
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::memory::Account;
use crate::run::{Estimate, Job, Run, locked};

/// Whether a trunk counts paths, and for paths whether the squares are odd in number, which decides
/// the colours of their ends.
pub(super) type TrunkKey = (bool, bool);

/// One sweep of the frontier engine along a board, which serves every shorter board of its width.
///
/// Give it to the counts of those boards, the shortest first. A count that it cannot serve, such as
/// one with holes or clues, is made as usual.
///
/// ```
/// use ktour::{Board, Counter, Query, Run, SharedSweep};
/// let mut sweep = SharedSweep::up_to(&Board::new(3, 40)?);
/// for length in 10..=40 {
///     let query = Query::new(Board::new(3, length)?);
///     println!("{length} {}", Counter::new(&query).sharing(&mut sweep).count(&Run::new())?);
/// }
/// # Ok::<(), ktour::Error>(())
/// ```
pub struct SharedSweep {
    rows: usize,
    columns: usize,
    account: OnceLock<Arc<Account>>,
    /// `None` once the sweep is given up.
    trunks: Mutex<Option<HashMap<TrunkKey, Trunk>>>,
}

impl SharedSweep {
    /// A sweep along the longer side of this board.
    pub fn up_to(longest: &Board) -> Self {
        Self {
            rows: longest.rows(),
            columns: longest.columns(),
            account: OnceLock::new(),
            trunks: Mutex::new(Some(HashMap::new())),
        }
    }

    /// Whether the query is for a board of this width, long enough to gain by the sweep.
    pub(super) fn serves(&self, query: &Query) -> bool {
        let board = &query.board;
        let width = self.rows.min(self.columns);
        let (own_width, length) = if self.rows <= self.columns {
            (board.rows(), board.columns())
        } else {
            (board.columns(), board.rows())
        };
        let is_plain = !(board.has_holes() || query.is_pinned() || query.has_move_rules());
        is_plain
            && locked(&self.trunks).is_some()
            && board.is_flat()
            && own_width == width
            && (width + 3..=self.rows.max(self.columns)).contains(&length)
    }

    pub(super) fn run_for(&self, run: &Run) -> Run {
        run.drawing_on(self.account.get_or_init(|| run.account()))
    }

    /// Frees its layers, and serves no more.
    pub(super) fn give_up(&self) {
        *locked(&self.trunks) = None;
    }

    /// Plans a model of the query, unless it must be counted by itself.
    pub(super) fn offshoot(
        &self,
        job: &Job,
        query: &Query,
        model: &Model,
    ) -> Result<Option<(TrunkKey, Offshoot, Estimate)>> {
        let mut trunks = locked(&self.trunks);
        let (Some(trunks), None) = (trunks.as_mut(), &model.fold) else {
            return Ok(None);
        };
        let is_paths = model.ends.is_some();
        let key = (is_paths, is_paths && query.board.square_count() % 2 == 1);
        let trunk = match trunks.remove(&key) {
            Some(trunk) => trunk,
            None => {
                // Longer than the longest by an even number, so that this board branches off too.
                let longer = |own: usize, longest: usize| longest + 4 + (longest - own) % 2;
                let board = match self.rows <= self.columns {
                    true => {
                        Board::of_any_size(self.rows, longer(query.board.columns(), self.columns))
                    }
                    false => {
                        Board::of_any_size(longer(query.board.rows(), self.rows), self.columns)
                    }
                };
                let problem = Problem::new(&Query { board, ..query.clone() })?;
                Trunk::new(
                    job,
                    if is_paths { Model::of(&problem) } else { Model::cycles(&problem) },
                )?
            }
        };
        let planned = trunks.entry(key).or_insert(trunk).offshoot(job, model)?;
        Ok(planned.map(|(offshoot, estimate)| (key, offshoot, estimate)))
    }

    pub(super) fn count(&self, job: &Job, key: TrunkKey, offshoot: &Offshoot) -> Result<BigUint> {
        let mut trunks = locked(&self.trunks);
        let trunks = trunks.get_or_insert_default();
        let trunk = trunks.remove(&key).expect("an offshoot is planned on a trunk");
        let (trunk, count) = job.pool.install(|| trunk.count(job, offshoot))?;
        trunks.insert(key, trunk);
        Ok(count)
    }
}
