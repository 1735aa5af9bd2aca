//! The flags that spread a job over time and over machines.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use ktour::{Checkpoint, Error, Shard};

use crate::cli::console::Console;
use crate::cli::{paths, stop};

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
    pub fn open_checkpoint(&self) -> Result<Option<Checkpoint>> {
        let Some(path) = &self.checkpoint else { return Ok(None) };
        ensure!(!paths::is_standard(path), "a checkpoint must be an ordinary file");
        let checkpoint = Checkpoint::open(path)?.interval(self.checkpoint_interval);
        stop::allow_saving();
        Ok(Some(checkpoint))
    }

    /// Tells the user how to go on after a signal or a time limit.
    pub fn tell_if_stopped(checkpoint: &Checkpoint, error: &Error, console: &Console) {
        if matches!(error, Error::Cancelled | Error::TimeLimit) && checkpoint.path().exists() {
            console.note(format_args!(
                "saved to {}: run the same command to carry on",
                checkpoint.path().display()
            ));
        }
    }
}
