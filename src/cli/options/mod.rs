//! The groups of flags that several commands share.

mod formats;
mod long_run;
mod looks;
pub mod ranges;
mod reading;
mod resources;
mod selection;

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use formats::{NotationChoice, TourFormat, writing};
pub use long_run::LongRun;
pub use looks::Looks;
pub use reading::ReadingFlags;
pub use resources::{Resources, SplitFlag, Threads, duration};
pub use selection::SelectionFlags;
use strum::VariantNames;

use super::console::Console;

pub const BOARD_HELP: &str =
    "A size, rows first (8, 5x6), a box (3x3x4), a board or graph file, or - for standard input";
pub const FLAT_BOARD_HELP: &str =
    "A size, rows first (8, 5x6), a board file, or - for standard input";
pub const TOURS_HELP: &str = "Tours as text in nearly any spelling, compressed or not, Parquet or .npy; or - for standard input";

/// Parses the name of one of an enum's values.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

pub const GRAPH_FLAGS: [&str; 3] = ["graph", "graph_format", "ignore_direction"];
pub const GOAL_FLAGS: [&str; 2] = ["fewest", "most"];

/// Leaves out of a command's help the shared flags that it refuses, with its own reason.
pub fn hiding(flags: &[&[&'static str]]) -> impl Fn(clap::Arg) -> clap::Arg + use<> {
    let flags = flags.concat();
    move |flag| match flags.contains(&flag.get_id().as_str()) {
        true => flag.hide(true),
        false => flag,
    }
}

/// Parses a percentage, or a number from 0 to 1.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => percent.trim().parse().ok().map(|percent: f64| percent / 100.0),
        None => text.trim().parse().ok().filter(|&share| share <= 1.0),
    };
    share
        .filter(|share| (0.0..=100.0).contains(share))
        .ok_or("give a percentage with its sign, such as 20%")
}

/// A seed for a user who gave none, and who is told it.
pub fn picked_seed(console: &Console) -> Result<u64, ktour::Error> {
    let seed = getrandom::u32().map_err(|error| {
        ktour::Error::Invalid(format!("cannot pick a seed ({error}): give `seed`"))
    })?;
    console.note(format_args!("picked --seed {seed}"));
    Ok(seed.into())
}
