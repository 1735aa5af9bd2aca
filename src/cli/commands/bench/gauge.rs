//! The progress of a benchmark: what is being measured, and the time that is left.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::HumanDuration;

use crate::cli::console::Console;
use crate::run::locked;

pub struct Gauge {
    began: Instant,
    /// What is being measured, and when all should be done.
    state: Mutex<(String, Option<Instant>)>,
}

impl Gauge {
    /// Shows a bar until `work` returns.
    pub fn during<T>(console: &Console, work: impl FnOnce(&Self) -> T) -> T {
        let state = Mutex::new(("the right answers".to_owned(), None));
        let gauge = &Self { began: Instant::now(), state };
        console.watch_status(|| gauge.status(), || work(gauge))
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn show(&self, measured: String, left: Duration) {
        *locked(&self.state) = (measured, Instant::now().checked_add(left));
    }

    fn status(&self) -> (Option<f64>, String) {
        let (measured, end) = &*locked(&self.state);
        let Some(end) = end else { return (None, format!("working out {measured}")) };
        let left = end.saturating_duration_since(Instant::now()).max(Duration::from_secs(1));
        let done = self.elapsed().div_duration_f64(self.elapsed() + left);
        (Some(done), format!("measuring {measured}, {} left", HumanDuration(left)))
    }
}
