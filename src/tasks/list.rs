//! A request for a list or a sample, which differ only in where their tours come from.

use super::{Checkpoint, Destination, Writing};
use crate::base::error::{Result, invalid};
use crate::formats::files::{Output, TourWriter};
use crate::jobs::list::{Bookmark, Tours};
use crate::model::query::Query;
use crate::run::{Estimate, Run, Shard};

/// Which rows are wanted, as flags or keywords say it.
#[derive(Clone, Copy, Debug)]
pub enum ListRequest {
    /// The tours in list order.
    All {
        /// See [`Tours::limit`].
        limit: Option<u64>,
    },
    /// Tours that are drawn uniformly.
    Sample {
        /// How many.
        size: u64,
        /// If none is given, that of the checkpoint is taken, or else one is picked.
        seed: Option<u64>,
        /// See [`Tours::unique`].
        unique: bool,
        /// See [`Tours::method`].
        method: Option<u32>,
    },
}

impl ListRequest {
    /// The job for a query. `pick_seed` is asked only by a sample that has no seed.
    pub fn tours(
        self,
        query: &Query,
        shard: Option<Shard>,
        pick_seed: impl FnOnce() -> Result<u64>,
    ) -> Result<Tours> {
        let mut tours;
        match self {
            Self::All { limit } => {
                tours = Tours::all(query);
                if let Some(limit) = limit {
                    tours = tours.limit(limit);
                }
            }
            Self::Sample { seed: None, .. } if shard.is_some() => {
                invalid!("the shards of a sample must share a seed: give `seed`")
            }
            Self::Sample { size, seed, unique, method } => {
                tours = Tours::sample(query, size, seed.map_or_else(pick_seed, Ok)?);
                if let Some(method) = method {
                    tours = tours.method(method)?;
                }
                if unique {
                    tours = tours.unique();
                }
            }
        }
        Ok(tours.shard(shard.unwrap_or(Shard::WHOLE)))
    }

    /// What the job would take.
    pub fn estimate(mut self, query: &Query, shard: Option<Shard>, run: &Run) -> Result<Estimate> {
        // The seed makes no difference to the cost.
        if let Self::Sample { seed, .. } = &mut self {
            *seed = Some(0);
        }
        self.tours(query, shard, || Ok(0))?.estimate_cost(run, true)
    }

    /// Writes the rows, and returns what was written.
    pub fn write(
        self,
        query: &Query,
        to: &Destination,
        writing: Writing,
        sink: ListSink,
        pick_seed: impl FnOnce() -> Result<u64>,
        run: &Run,
    ) -> Result<Bookmark> {
        let (format, notation) = writing.chosen(to.output.as_deref(), query.board())?;
        match (sink, &to.output) {
            (ListSink::Output(output), _) => {
                let tours = self.tours(query, to.shard, pick_seed)?;
                TourWriter::new(output, query, format, notation, run)?.write_all(tours)
            }
            (ListSink::Checkpoint(checkpoint), Some(path)) => {
                let saved_seed = checkpoint.bookmark()?.and_then(|bookmark| bookmark.seed());
                let tours = self.or_seed(saved_seed).tours(query, to.shard, pick_seed)?;
                checkpoint.write_tours(tours, path, format, notation, run)
            }
            (ListSink::Checkpoint(_), None) => invalid!(
                "`checkpoint` needs `output` with a CSV file, since a pipe cannot be resumed.\n\
                 Or cut the job up with `shard`, and merge the parts"
            ),
        }
    }

    fn or_seed(mut self, saved: Option<u64>) -> Self {
        if let Self::Sample { seed, .. } = &mut self {
            *seed = seed.or(saved);
        }
        self
    }
}

/// What takes the rows of a list.
pub enum ListSink<'a> {
    /// An output that is open.
    Output(Output),
    /// A checkpoint, which opens the destination's file itself, since it may have to carry on in it.
    Checkpoint(&'a mut Checkpoint),
}
