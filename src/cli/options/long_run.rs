//! The flags that spread a job over time and over machines.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use ktour::Shard;

use crate::cli::checkpoint::Checkpoint;
use crate::cli::sealed::Kind;

#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
pub struct LongRun {
    /// Do part I of N, from 0. `ktour merge` joins the parts
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Save progress to this file, and carry on from it if it exists
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// The time between saves
    #[arg(long, value_name = "T", default_value = "30s", requires = "checkpoint", value_parser = super::resources::duration)]
    checkpoint_interval: Duration,
}

impl LongRun {
    /// Opens the checkpoint, which must not be one of the `others`.
    pub fn checkpoint<'a>(
        &self,
        kind: Kind,
        others: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Option<Checkpoint>> {
        self.checkpoint
            .as_ref()
            .map(|path| Checkpoint::open(path, kind, self.checkpoint_interval, others))
            .transpose()
    }
}
