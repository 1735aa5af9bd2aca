//! The flags that say what a job may use.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use ktour::Run;

use crate::cli::console::Console;
use crate::cli::stop;

/// A number of threads within the limit.
#[derive(Clone, Copy)]
pub struct Threads(pub usize);

impl std::str::FromStr for Threads {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let threads =
            text.trim().parse().ok().filter(|threads| (1..=Run::MAX_THREADS).contains(threads));
        threads
            .map(Self)
            .ok_or_else(|| format!("give a number of threads from 1 to {}", Run::MAX_THREADS))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct Resources {
    /// Worker threads [default: every core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<Threads>,
    /// A cap on memory, such as 4GiB [default: most of what is available]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<Cap>,
    /// A folder where a count or a sample may keep the layers that do not fit in memory
    #[arg(long, value_name = "DIR", hide_short_help = true)]
    scratch: Option<PathBuf>,
    /// Give up after this long, such as 90s or 2h
    #[arg(long, value_name = "T", value_parser = duration)]
    time_limit: Option<Duration>,
}

impl Resources {
    /// A run that signals cancel. Its time limit counts from now.
    pub fn start(&self, console: &Console) -> Run {
        let notes = console.clone();
        let mut run =
            Run::new().on_warning(move |warning| notes.note(format_args!("warning: {warning}")));
        if let Some(Threads(threads)) = self.threads {
            run = run.threads(threads);
        }
        if let Some(Cap { bytes, has_unit }) = self.memory {
            if !has_unit && bytes < 1 << 24 {
                console.note(format_args!(
                    "warning: --memory {bytes} means {bytes} bytes. For megabytes, write {bytes}MiB"
                ));
            }
            run = run.memory(bytes);
        }
        if let Some(folder) = &self.scratch {
            run = run.scratch(folder);
        }
        if let Some(limit) = self.time_limit {
            run = run.time_limit(limit);
        }
        stop::watch(&run);
        stop::advise("Give a longer --time-limit");
        run
    }
}

/// For the commands that run the search engine.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct SplitFlag {
    /// Search, and cut the tree into subtrees that begin at least D moves after the start square [default: chosen from the job]
    #[arg(long, value_name = "D", hide_short_help = true)]
    pub split_depth: Option<usize>,
}

impl SplitFlag {
    pub fn of(&self, run: Run) -> Run {
        self.split_depth.into_iter().fold(run, Run::split_depth)
    }
}

#[derive(Clone, Copy)]
struct Cap {
    bytes: u64,
    has_unit: bool,
}

fn size(text: &str) -> Result<Cap, &'static str> {
    match text.trim().parse() {
        Ok(ByteSize(bytes)) if bytes >= 1024 => {
            Ok(Cap { bytes, has_unit: text.contains(char::is_alphabetic) })
        }
        _ => Err("give a size of at least 1KiB with its unit, such as 500MiB or 4GiB"),
    }
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    humantime::parse_duration(text)
        .map_err(|_| "give a time with its unit, such as 500ms, 90s or 2h")
}
