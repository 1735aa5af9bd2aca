//! The two scores of a machine, on one thread and on all. They are rates of the same drills on any machine.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::disturbance::Times;
use super::gauge::Gauge;
use super::load::{Load, Rates, Seat, score};
use super::record::{Record, short};
use super::series::median;
use crate::base::text::aligned;
use crate::cli::console::{counted, rounded};
use crate::jobs::benchmark::{Drill, SCORE_VERSION};

/// One drill is timed for this long at a stretch.
const SLICE: Duration = Duration::from_millis(450);
/// A round has a slice of each drill, on one thread and on all.
const ROUND: Duration = Duration::from_millis(2900);
const USUAL_ROUNDS: u16 = 5;

#[derive(Default)]
pub struct Scores {
    pub threads: usize,
    /// The rates of each round.
    single: Vec<Rates>,
    multi: Vec<Rates>,
    /// For each slice that was disturbed, the share of their time that its cores gave it.
    disturbed: Vec<f64>,
}

/// The median of each drill's rates.
pub fn medians(rounds: &[Rates]) -> Rates {
    std::array::from_fn(|drill| median(&Vec::from_iter(rounds.iter().map(|rates| rates[drill]))))
}

impl Scores {
    /// About what so many rounds take.
    pub fn time_for(rounds: Option<u16>) -> Duration {
        ROUND * rounds.unwrap_or(USUAL_ROUNDS).into()
    }

    /// Unless told how many `rounds` to make, a slow machine makes fewer. After a stop, it has those that were finished.
    pub fn measure(&mut self, load: &Load, rounds: Option<u16>, gauge: &Gauge) -> Result<()> {
        self.threads = load.run.thread_count();
        let began = Instant::now();
        for round in 0..rounds.unwrap_or(USUAL_ROUNDS) {
            let pace = began.elapsed().checked_div(round.into()).unwrap_or(ROUND);
            if rounds.is_none() && began.elapsed() + pace / 2 > Self::time_for(None) {
                break;
            }
            let left = pace * (rounds.unwrap_or(USUAL_ROUNDS) - round).into();
            let end = Instant::now() + left;
            let single = self.rates(load, 1, gauge, end)?;
            let multi = self.rates(load, self.threads, gauge, end)?;
            self.single.push(single);
            self.multi.push(multi);
        }
        Ok(())
    }

    fn rates(&mut self, load: &Load, threads: usize, gauge: &Gauge, end: Instant) -> Result<Rates> {
        let mut rates = Rates::default();
        for drill in Drill::ALL {
            let measured = format!("the score of {drill} on {}", counted(threads, "thread"));
            gauge.show(measured, end.saturating_duration_since(Instant::now()));
            let (times, rate) = Times::of(|| load.rate(drill, &Seat::for_threads(threads), SLICE))?;
            rates[drill as usize] = rate?;
            self.disturbed.extend(times.share_if_disturbed(threads, true)?);
        }
        Ok(rates)
    }

    /// On one thread and on all, once a round is finished.
    pub fn both(&self) -> Option<[f64; 2]> {
        (!self.single.is_empty()).then(|| [&self.single, &self.multi].map(|it| score(&medians(it))))
    }

    pub fn warning(&self) -> Option<String> {
        let least = self.disturbed.iter().copied().reduce(f64::min)?;
        Some(format!(
            "other work disturbed {} for the scores, and left as little as {:.0}% of the CPU time",
            counted(self.disturbed.len(), "run"),
            100.0 * least
        ))
    }

    pub fn record(&self) -> Record {
        let mut record = Record::default()
            .with("single_score", self.both().map(|both| short(both[0])))
            .with("multi_score", self.both().map(|both| short(both[1])))
            .with("score_version", SCORE_VERSION)
            .with("score_warning", self.warning());
        for (name, rounds) in [("single", &self.single), ("multi", &self.multi)] {
            for drill in Drill::ALL {
                let rates = Vec::from_iter(rounds.iter().map(|rates| rates[drill as usize] as u64));
                record = record.with(format!("{name}_{drill}_rates"), rates);
            }
        }
        record
    }

    /// The rates that the scores come from, and then the scores.
    pub fn table(&self) -> String {
        let Some([single, multi]) = self.both() else { return String::new() };
        let threads = counted(self.threads, "thread");
        let header = [format!("scores, version {SCORE_VERSION}"), "1 thread".to_owned(), threads];
        let rows = Drill::ALL.map(|drill| {
            let rate = |rounds| rounded(medians(rounds)[drill as usize]);
            vec![format!("{drill}, {}/s", drill.unit()), rate(&self.single), rate(&self.multi)]
        });
        let warning =
            self.warning().map_or(String::new(), |warning| format!("warning: {warning}\n"));
        format!(
            "\n{}{warning}\nsingle-thread score: {single:.1}\nmulti-thread score: {multi:.1}\n",
            aligned(&[&[header.to_vec()], &rows[..]].concat())
        )
    }
}
