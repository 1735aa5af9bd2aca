//! Lets the counts of boards of one width share their work.

use std::collections::HashMap;

use num_bigint::BigUint;

use crate::board::Board;
use crate::error::Result;
use crate::frontier::{Failure, Model, Trunk};
use crate::problem::Problem;
use crate::query::Query;
use crate::run::Job;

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
    /// By whether it counts paths, and for paths whether the squares are odd in number, which decides
    /// the colours of their ends. `None` for one that was given up.
    trunks: HashMap<(bool, bool), Option<Trunk>>,
}

impl SharedSweep {
    /// A sweep along the longer side of this board.
    pub fn up_to(longest: &Board) -> Self {
        Self { rows: longest.rows(), columns: longest.columns(), trunks: HashMap::new() }
    }

    /// Whether the query is for a board of this width, long enough to gain by the sweep.
    pub(super) fn serves(&self, query: &Query) -> bool {
        let (board, width) = (&query.board, self.rows.min(self.columns));
        let (own_width, length) = if self.rows <= self.columns {
            (board.rows(), board.columns())
        } else {
            (board.columns(), board.rows())
        };
        let is_plain = !(board.has_holes() || query.is_pinned() || query.has_move_rules());
        is_plain
            && board.is_flat()
            && own_width == width
            && (width + 3..=self.rows.max(self.columns)).contains(&length)
    }

    /// The paths or cycles of a model of the query, unless it must be counted by itself.
    pub(super) fn count(
        &mut self,
        job: &Job,
        query: &Query,
        model: &Model,
    ) -> Result<Option<BigUint>> {
        if model.fold.is_some() || !self.serves(query) {
            return Ok(None);
        }
        let (is_paths, (rows, columns)) = (model.ends.is_some(), (self.rows, self.columns));
        let is_odd = is_paths && query.board.square_count() % 2 == 1;
        let new_trunk = || {
            // Longer than the longest by an even number, so that this board branches off too.
            let longer = |own: usize, longest: usize| longest + 4 + (longest - own) % 2;
            let board = match rows <= columns {
                true => Board::of_any_size(rows, longer(query.board.columns(), columns)),
                false => Board::of_any_size(longer(query.board.rows(), rows), columns),
            };
            let problem = Problem::new(&Query { board, ..query.clone() })?;
            Trunk::new(job, if is_paths { Model::of(&problem) } else { Model::cycles(&problem) })
        };
        // It is put back only after a success, since one that stops halfway through a step is of no more use.
        let trunk = match self.trunks.insert((is_paths, is_odd), None) {
            Some(None) => return Ok(None),
            Some(Some(trunk)) => Ok(trunk),
            None => new_trunk(),
        };
        match trunk.and_then(|mut trunk| Ok((trunk.count(job, model)?, trunk))) {
            Ok((count, trunk)) => {
                self.trunks.insert((is_paths, is_odd), Some(trunk));
                Ok(count)
            }
            Err(Failure::Other(stop)) => Err(stop),
            Err(_) => Ok(None),
        }
    }
}
