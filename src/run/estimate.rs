//! What a job would cost, found without doing it.

use std::time::Duration;

use super::progress::{Progress, in_words};

/// The pace of a smaller share of a job says less than its plan does.
const LEAST_TELLING_SHARE: f64 = 0.02;

/// What came of doing a job for a short while.
#[derive(Clone, Copy)]
pub(crate) enum Trial {
    Finished(f64),
    /// The seconds that the whole job would take at the same pace.
    Projected(f64),
    Inconclusive,
}

impl Trial {
    pub(super) fn stopped(after: Duration, progress: &Progress) -> Self {
        match progress.remaining() {
            Some(rest) if progress.gained() >= LEAST_TELLING_SHARE => {
                Self::Projected((after + rest).as_secs_f64())
            }
            _ => Self::Inconclusive,
        }
    }
}

/// What a job is planned to need.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    pub(crate) subject: String,
    pub(crate) method: &'static str,
    pub(crate) seconds: f64,
    pub(crate) margin: f64,
    pub(crate) bytes: f64,
    pub(crate) disk_bytes: f64,
    pub(crate) slices: usize,
    pub(crate) order: Vec<u32>,
    pub(crate) rows: Option<f64>,
    pub(crate) objection: Option<String>,
    pub(crate) caution: Option<String>,
    pub(crate) terms: Vec<Estimate>,
}

impl Estimate {
    /// What the program takes before any table.
    pub(crate) const BARE_BYTES: f64 = 1e7;

    /// How long a job is tried, to see what it really takes.
    pub(crate) const TRIAL: Duration = Duration::from_secs(1);

    /// The engine that would do the work: `search`, `frontier`, or `none` if the answer is plain.
    pub fn engine(&self) -> &'static str {
        self.method
    }

    /// The wall time, with the run's threads. It is infinite if no engine takes the job.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The time in words, such as `3 minutes`.
    pub fn time_in_words(&self) -> String {
        in_words(self.seconds)
    }

    /// The memory that the job would use at most.
    pub fn bytes_of_memory(&self) -> f64 {
        self.bytes
    }

    /// The space that the job would take in its [scratch folder](crate::Run::scratch) at most.
    pub fn bytes_of_disk(&self) -> f64 {
        self.disk_bytes
    }

    /// Into how many slices a count would be cut, so that each fits.
    pub fn slices(&self) -> usize {
        self.slices
    }

    /// The number of tours, for a job that hands them out.
    pub fn rows(&self) -> Option<f64> {
        self.rows
    }

    /// Why the job is out of reach here, if it is.
    pub fn objection(&self) -> Option<&str> {
        self.objection.as_deref()
    }

    /// How many times too short or too long the time can be.
    pub fn margin(&self) -> f64 {
        self.margin
    }

    /// Why the job may not fit, or takes a slower way, though it would be started.
    pub fn caution(&self) -> Option<&str> {
        self.caution.as_deref()
    }

    /// The parts of the job that the frontier engine does one after another.
    pub fn terms(&self) -> &[Self] {
        &self.terms
    }

    /// For one of the [`terms`](Self::terms), what it counts, such as `cycles`.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// For one of the [`terms`](Self::terms), the order of its squares, counted without the holes.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    pub(crate) fn new(method: &'static str, seconds: f64, table_bytes: f64) -> Self {
        let bytes = Self::BARE_BYTES + table_bytes;
        Self { method, seconds, margin: 10.0, bytes, slices: 1, ..Self::default() }
    }

    pub(crate) fn of_nothing() -> Self {
        Self { margin: 1.0, ..Self::new("none", 0.0, 0.0) }
    }

    pub(crate) fn refused(reason: String) -> Self {
        Self { objection: Some(reason), ..Self::new("none", f64::INFINITY, f64::INFINITY) }
    }

    pub(crate) fn of_terms(terms: Vec<Self>) -> Self {
        let most = |amount: fn(&Self) -> f64| terms.iter().map(amount).fold(0.0, f64::max);
        // The term that needs the most has the advice that serves them all.
        let largest = |reason: fn(&Self) -> &Option<String>| {
            let reasons = terms.iter().filter(|term| reason(term).is_some());
            reason(reasons.max_by(|a, b| a.bytes.total_cmp(&b.bytes))?).clone()
        };
        Self {
            method: "frontier",
            seconds: terms.iter().map(Self::seconds).sum::<f64>().abs(),
            margin: terms
                .iter()
                .max_by(|a, b| a.seconds.total_cmp(&b.seconds))
                .map_or(1.0, Self::margin),
            bytes: most(Self::bytes_of_memory).max(Self::BARE_BYTES),
            disk_bytes: most(Self::bytes_of_disk),
            slices: terms.iter().map(Self::slices).max().unwrap_or(1),
            objection: largest(|term| &term.objection),
            caution: largest(|term| &term.caution),
            terms,
            ..Self::default()
        }
    }

    /// Whether a trial may finish the job, or get far enough to tell its pace.
    pub(crate) fn is_worth_trying(&self) -> bool {
        (0.1..200.0).contains(&self.seconds) && self.objection.is_none() && self.caution.is_none()
    }

    pub(crate) fn after(self, trial: Trial) -> Self {
        match trial {
            Trial::Finished(seconds) => self.timed(seconds),
            Trial::Projected(seconds) => Self { margin: 3.0, ..self.timed(seconds) },
            Trial::Inconclusive => {
                Self { seconds: self.seconds.max(Self::TRIAL.as_secs_f64()), ..self }
            }
        }
    }

    /// With a time that was measured on the real work.
    pub(crate) fn timed(mut self, seconds: f64) -> Self {
        let scale = seconds / self.seconds.max(f64::MIN_POSITIVE);
        self.terms.iter_mut().for_each(|term| term.seconds *= scale);
        Self { seconds, margin: 2.0, ..self }
    }

    /// With the bytes that the tables of the real work took.
    #[cfg(feature = "files")]
    pub(crate) fn weighed(self, table_bytes: usize) -> Self {
        let bytes = self.bytes.min(Self::BARE_BYTES + table_bytes as f64);
        let terms = self.terms.into_iter().map(|term| term.weighed(table_bytes)).collect();
        Self { bytes, terms, ..self }
    }

    /// For a job of which nothing is known but that it takes longer than this.
    pub(crate) fn unknown(self, why: String) -> Self {
        Self { seconds: 100.0 * self.seconds, margin: 100.0, caution: Some(why), ..self }
    }

    /// The same work, done so many times.
    pub(crate) fn repeated(mut self, times: f64) -> Self {
        self.terms = self.terms.into_iter().map(|term| term.repeated(times)).collect();
        Self { seconds: times * self.seconds, ..self }
    }

    /// With an objection to a time that nobody could wait for.
    pub(crate) fn judged(self) -> Self {
        let too_long = || {
            (self.seconds >= super::REACH_IN_SECONDS)
                .then(|| format!("it would take about {}", self.time_in_words()))
        };
        Self { objection: self.objection.clone().or_else(too_long), ..self }
    }
}
