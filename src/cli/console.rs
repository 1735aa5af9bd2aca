//! What goes to standard error while a command runs: notes, and progress.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use ktour::{Output, Progress, Query, Run, Setting, TourReader};

pub(super) use crate::base::text::counted;

/// A job that is over by then shows no bar.
const TICK: Duration = Duration::from_millis(200);
const BAR_STEPS: f64 = 1000.0;
const FIRST_LOG_LINE: Duration = Duration::from_secs(1);
const LONGEST_LOG_GAP: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Console {
    is_quiet: bool,
    logs_progress: bool,
    hides_progress: bool,
    bar: ProgressBar,
}

impl Console {
    pub fn new(is_quiet: bool, logs_progress: bool) -> Self {
        Self { is_quiet, logs_progress, hides_progress: is_quiet, bar: ProgressBar::hidden() }
    }

    pub fn note(&self, message: impl Display) {
        if !self.is_quiet {
            let line = with_flags(&message.to_string()).replace(char::is_control, "?") + "\n";
            let _ = self.bar.suspend(|| std::io::stderr().write_all(line.as_bytes()));
        }
    }

    /// Names the value of the best tours, if the query asks for those.
    pub fn note_optimum(&self, query: &Query, optimum: Option<u64>) {
        if let Some((goal, optimum)) = query.goal().zip(optimum) {
            self.note(format_args!("{goal}: {optimum}"));
        }
    }

    /// Runs `work` on a file of tours, and then says how the file was read, whatever the outcome.
    pub fn read<T>(
        &self,
        run: &Run,
        reader: &mut TourReader,
        work: impl FnOnce(&mut TourReader) -> T,
    ) -> T {
        let outcome = self.watch(run, || work(reader));
        self.note(format_args!("read {}", reader.reading()));
        outcome
    }

    /// The console for watching a job whose rows go to `output`. A bar would garble them in a terminal.
    pub fn beside(&self, output: &Output) -> Self {
        self.beside_terminal(output.is_terminal())
    }

    pub fn beside_terminal(&self, is_terminal: bool) -> Self {
        Self { hides_progress: self.hides_progress || is_terminal, ..self.clone() }
    }

    /// Shows the progress of `run` until `work` returns.
    pub fn watch<T>(&self, run: &Run, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let status = || {
            let progress = run.progress();
            (progress.fraction(), status(&progress, began.elapsed()))
        };
        self.watch_status(status, work)
    }

    /// Takes the bar off the terminal while something else is written there.
    pub fn without_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }

    /// Shows a `status` until `work` returns. That is the share that is done, if it is known, and a line.
    pub fn watch_status<T>(
        &self,
        status: impl Fn() -> (Option<f64>, String) + Send,
        work: impl FnOnce() -> T,
    ) -> T {
        let has_terminal = std::io::stderr().is_terminal();
        if self.hides_progress || !(has_terminal || self.logs_progress) {
            return work();
        }
        let began = Instant::now();
        let (finished, is_running) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut next_line = FIRST_LOG_LINE;
                while is_running.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    let (fraction, line) = status();
                    if has_terminal {
                        self.draw(fraction, line);
                    } else if began.elapsed() >= next_line {
                        self.note(line);
                        next_line += next_line.min(LONGEST_LOG_GAP);
                    }
                }
                self.bar.finish_and_clear();
                self.bar.set_draw_target(ProgressDrawTarget::hidden());
            });
            let _finished = finished;
            work()
        })
    }

    fn draw(&self, fraction: Option<f64>, line: String) {
        let template = if fraction.is_some() {
            "{bar:16.cyan/blue} {wide_msg}"
        } else {
            "{spinner:.cyan} {wide_msg}"
        };
        self.bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        if self.bar.is_hidden() {
            self.bar.reset();
            self.bar.set_length(BAR_STEPS as u64);
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_message(line);
        self.bar.set_position((fraction.unwrap_or(0.0) * BAR_STEPS) as u64);
        self.bar.tick();
    }
}

/// A message of the library, with its settings as flags.
pub fn with_flags(message: &str) -> String {
    Setting::respell(message, |setting| match (setting.name, setting.value) {
        ("threads", _) => "-j".to_owned(),
        ("output", _) => "-o".to_owned(),
        (name, None) => format!("--{}", name.replace('_', "-")),
        (name, Some(value)) => format!("--{} {value}", name.replace('_', "-")),
    })
}

fn status(progress: &Progress, elapsed: Duration) -> String {
    let mut parts = vec![match progress.fraction() {
        Some(fraction) => format!("{:.0}% {}", (100.0 * fraction).floor(), progress.phase()),
        None => format!("{}, {} so far", progress.phase(), HumanDuration(elapsed)),
    }];
    if let Some(tours) = progress.tours() {
        let pace = rounded(progress.tours_per_second());
        parts.push(format!("{}, {pace}/s", counted(rounded(tours), "tour")));
    }
    parts.extend(progress.bound().map(|bound| bound.to_string()));
    parts.extend(progress.remaining().map(|remaining| format!("ETA {}", HumanDuration(remaining))));
    parts.join(", ")
}

/// A number in about three digits, such as `6.64M`.
pub fn rounded(number: f64) -> String {
    let mut units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter();
    match units.find(|&(unit, _)| number >= unit) {
        _ if number >= 1e15 => format!("{number:.1e}"),
        Some((unit, name)) => {
            format!("{:.*}{name}", 2 - (number / unit).log10() as usize, number / unit)
        }
        None => format!("{number:.0}"),
    }
}

pub fn seconds(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.0} ms", (1e3 * seconds).ceil()),
        seconds if seconds < 120.0 => format!("{seconds:.2} s"),
        _ => humantime::format_duration(Duration::from_secs(time.as_secs())).to_string(),
    }
}
