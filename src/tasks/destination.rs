//! Where a task's result goes, and how the task is spread over time and machines.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Checkpoint, Footprint};
use crate::base::error::{Result, invalid};
use crate::formats::files::{Format, Notation};
use crate::model::board::Board;
use crate::run::Shard;

/// The files of a request, and its shard.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// The files that the task reads, and so must not write over.
    pub inputs: Vec<PathBuf>,
    /// The file for the result, if it goes to one.
    pub output: Option<PathBuf>,
    /// The part of the job to do, if not the whole.
    pub shard: Option<Shard>,
    /// Where to save progress, and to carry on from.
    pub checkpoint: Option<PathBuf>,
    /// The time between saves, if not the usual.
    pub checkpoint_interval: Option<Duration>,
}

impl Destination {
    /// Refuses to write over a file that the task has another use for.
    pub fn check(&self) -> Result<()> {
        self.footprint(false).map(drop)
    }

    /// The same for an output that gets metadata beside it.
    pub fn check_with_metadata(&self) -> Result<()> {
        self.footprint(true).map(drop)
    }

    /// The same for a task that may write a `second` file.
    #[cfg(feature = "cli")]
    pub(crate) fn check_beside(&self, second: Option<&Path>) -> Result<()> {
        let mut footprint = self.footprint(false)?;
        second.map_or(Ok(()), |path| footprint.writes(path))
    }

    fn footprint(&self, has_metadata: bool) -> Result<Footprint> {
        if self.checkpoint.is_none() && self.checkpoint_interval.is_some() {
            invalid!("`checkpoint_interval` is for a `checkpoint`");
        }
        let mut footprint = Footprint::new();
        for input in self.inputs.iter().filter(|input| input.exists()) {
            footprint.reads(input);
        }
        match &self.output {
            Some(path) if has_metadata => {
                footprint.writes_tours(path, self.checkpoint.is_some())?
            }
            Some(path) => footprint.writes(path)?,
            None => {}
        }
        if let Some(path) = &self.checkpoint {
            footprint.saves_to(path)?;
        }
        Ok(footprint)
    }

    /// Opens and locks the checkpoint, if there is one.
    pub fn open_checkpoint(&self) -> Result<Option<Checkpoint>> {
        let Some(path) = &self.checkpoint else { return Ok(None) };
        let checkpoint = Checkpoint::open(path)?;
        Ok(Some(match self.checkpoint_interval {
            Some(interval) => checkpoint.interval(interval),
            None => checkpoint,
        }))
    }
}

/// How a request asks for tours to be written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Writing {
    /// If none is given, it is that of the output's extension, or else CSV.
    pub format: Option<Format>,
    /// If none is given, it is indices, but names for a graph.
    pub notation: Option<Notation>,
}

impl Writing {
    /// The format and the notation for a board's tours, if the two go together.
    pub fn chosen(self, output: Option<&Path>, board: &Board) -> Result<(Format, Notation)> {
        let format = match (self.format, output) {
            (Some(format), _) => format,
            (None, Some(path)) => Format::for_path(path)?,
            (None, None) => Format::Csv,
        };
        Ok((format, Notation::chosen(self.notation, board, format)?))
    }
}
