//! What a job would cost, found without doing it.

use super::progress::in_words;

/// A rough guess at what a job needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub(crate) method: &'static str,
    pub(crate) seconds: f64,
    pub(crate) bytes: f64,
    pub(crate) disk_bytes: f64,
    pub(crate) slices: usize,
    pub(crate) rows: Option<f64>,
    pub(crate) objection: Option<String>,
}

impl Estimate {
    /// What the program takes before any table.
    pub(crate) const BARE_BYTES: f64 = 1e7;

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

    pub(crate) fn new(method: &'static str, seconds: f64, table_bytes: f64) -> Self {
        let objection = (seconds >= super::REACH_IN_SECONDS)
            .then(|| format!("it would take about {}", in_words(seconds)));
        Self {
            method,
            seconds,
            bytes: Self::BARE_BYTES + table_bytes,
            disk_bytes: 0.0,
            slices: 1,
            rows: None,
            objection,
        }
    }

    pub(crate) fn of_nothing() -> Self {
        Self::new("none", 0.0, 0.0)
    }

    pub(crate) fn refused(reason: String) -> Self {
        Self { objection: Some(reason), ..Self::new("none", f64::INFINITY, f64::INFINITY) }
    }
}
