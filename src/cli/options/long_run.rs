//! The flags that spread a job over time and over machines.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use ktour::{Checkpoint, Destination, Error, Forecast, Shard};

use crate::cli::console::Console;
use crate::cli::{paths, stop};

#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
pub struct LongRun {
    /// Do part I of N, from 0. `ktour merge` joins the parts
    #[arg(long, value_name = "I/N", hide_short_help = true)]
    pub shard: Option<Shard>,
    /// Save progress to this file, and carry on from it if it exists
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub checkpoint: Option<PathBuf>,
    /// The time between saves [default: 30s]
    #[arg(long, value_name = "T", value_parser = super::resources::duration, hide_short_help = true)]
    checkpoint_interval: Option<Duration>,
}

impl LongRun {
    /// Adds these flags to the files of a request.
    pub fn spread(&self, to: Destination) -> Result<Destination> {
        match &self.checkpoint {
            Some(path) => {
                ensure!(!paths::is_standard(path), "a checkpoint must be an ordinary file")
            }
            None => stop::advise(
                "Give a longer --time-limit, or --checkpoint FILE to carry on from where it stops",
            ),
        }
        Ok(Destination {
            shard: self.shard,
            checkpoint: self.checkpoint.clone(),
            checkpoint_interval: self.checkpoint_interval,
            ..to
        })
    }

    /// Tells the user how to go on after a signal or a time limit.
    pub fn tell_if_stopped(checkpoint: Option<&Checkpoint>, error: &Error, console: &Console) {
        let (Some(checkpoint), Error::Cancelled | Error::TimeLimit) = (checkpoint, error) else {
            return;
        };
        if checkpoint.has_advanced() {
            console.note(format_args!(
                "saved to {}: run the same command to carry on",
                checkpoint.path().display()
            ));
            stop::advise("Run the same command to carry on, or give a longer --time-limit");
        } else {
            console
                .note("nothing new could be saved: no piece of the work was finished in this time");
        }
    }

    /// What else a user could do about a job that is forecast to take so long.
    pub fn advice(&self) -> impl Fn(&Forecast) -> &'static str + use<> {
        let is_prepared = self.checkpoint.is_some() || self.shard.is_some();
        move |forecast| match forecast.seconds() {
            _ if is_prepared => "",
            ..600.0 => "",
            _ => {
                ". --checkpoint FILE lets it stop and carry on, and --shard I/N spreads it over machines"
            }
        }
    }
}
