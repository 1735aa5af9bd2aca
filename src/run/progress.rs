//! What a running job says about itself.

use std::fmt;
use std::time::{Duration, Instant};

use crate::model::measure::Bound;

/// Ten years of one core. A job that would take longer is out of reach.
pub(crate) const REACH_IN_SECONDS: f64 = 3e8;

/// A snapshot of a running job, from [`Run::progress`](crate::Run::progress).
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub(super) phase: &'static str,
    pub(super) is_saving: bool,
    pub(super) bound: Option<Bound>,
    tours: Option<f64>,
    /// When the first number of tours came in, and what it was.
    first_tours: Option<(Instant, f64)>,
    fraction: Option<f64>,
    /// When the first fraction came in, and what it was: a resumed job does not begin at 0.
    pub(super) origin: Option<(Instant, f64)>,
    /// When the listener was last called.
    pub(super) last_heard: Option<Instant>,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            phase: "planning",
            is_saving: false,
            bound: None,
            tours: None,
            first_tours: None,
            fraction: None,
            origin: None,
            last_heard: None,
        }
    }
}

impl Progress {
    /// What the job is doing, in a word or two.
    pub fn phase(&self) -> &'static str {
        self.phase
    }

    /// Whether a checkpoint is being written, so that ending the process now would lose work.
    pub fn is_saving(&self) -> bool {
        self.is_saving
    }

    /// The estimated share of the work that is done, from 0 to 1, once it is known. It never falls.
    pub fn fraction(&self) -> Option<f64> {
        self.fraction
    }

    /// Roughly how many tours were found so far, for jobs that find them along the way.
    pub fn tours(&self) -> Option<f64> {
        self.tours
    }

    /// What is known so far of the optimum, while that is looked for.
    pub fn bound(&self) -> Option<Bound> {
        self.bound
    }

    /// How fast tours have been found since the job began or was resumed.
    pub fn tours_per_second(&self) -> f64 {
        let rate = |((since, first), now): ((Instant, f64), f64)| {
            (now - first) / since.elapsed().as_secs_f64().max(1e-3)
        };
        self.first_tours.zip(self.tours).map_or(0.0, rate).max(0.0)
    }

    /// The time still to go, at the pace of the whole job so far.
    pub fn remaining(&self) -> Option<Duration> {
        let ((since, first), now) = (self.origin?, self.fraction?);
        let seconds = since.elapsed().as_secs_f64() * (1.0 - now) / (now - first);
        Duration::try_from_secs_f64(seconds).ok()
    }

    /// The share of the work that was done since the job began or was resumed.
    pub(super) fn gained(&self) -> f64 {
        self.origin.zip(self.fraction).map_or(0.0, |((_, first), now)| now - first)
    }

    /// How long the share that is done has been measured for.
    pub(super) fn measured(&self) -> Duration {
        self.origin.map_or(Duration::ZERO, |(since, _)| since.elapsed())
    }

    pub(super) fn find(&mut self, tours: f64) {
        self.first_tours.get_or_insert_with(|| (Instant::now(), tours));
        self.tours = Some(tours);
    }

    pub(super) fn advance_to(&mut self, fraction: f64) {
        self.origin.get_or_insert_with(|| (Instant::now(), fraction));
        self.fraction = Some(self.fraction.map_or(fraction, |earlier| earlier.max(fraction)));
    }
}

/// A rough guess at the size of a long job. It displays as its time in words.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    pub(super) seconds: f64,
    pub(super) rows: Option<f64>,
}

impl Forecast {
    /// The wall time.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The number of tours, for a job that hands them out.
    pub fn rows(&self) -> Option<f64> {
        self.rows
    }
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&in_words(self.seconds))
    }
}

pub(crate) fn in_words(seconds: f64) -> String {
    const UNITS: [(f64, &str); 4] =
        [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (unit, name) =
        UNITS.into_iter().find(|(unit, _)| seconds >= 1.5 * unit).unwrap_or((1.0, "seconds"));
    match seconds / unit {
        ..1.5 => "a second".to_owned(),
        amount @ ..1e3 => format!("{amount:.0} {name}"),
        amount @ ..1e6 => format!("{:.0},000 {name}", amount / 1e3),
        amount @ ..1e9 => format!("{:.0} million {name}", amount / 1e6),
        _ => format!("a billion {name} or more"),
    }
}
