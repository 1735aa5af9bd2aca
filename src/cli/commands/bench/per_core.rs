//! Scores each core by itself, and groups those of like speed.

use std::time::Duration;

use anyhow::Result;
use ktour::Error;

use super::cores;
use super::gauge::Gauge;
use super::load::{Load, Rates, Seat, score};
use super::record::{Record, short};
use super::scores::medians;
use crate::base::text::aligned;
use crate::cli::console::counted;
use crate::jobs::benchmark::{Drill, SCORE_VERSION};

/// The slices are cut to end in this time, but none is shorter or longer than these.
const USUAL_TIME: Duration = Duration::from_secs(15);
const SLICE: (Duration, Duration) = (Duration::from_millis(120), Duration::from_millis(450));
const USUAL_ROUNDS: u16 = 3;
/// With more cores there is only one round, unless more are asked for.
const MOST_CORES_REPEATED: usize = 32;
/// A core is in the group of a faster one if it has this share of its score.
const LIKE_SPEED: f64 = 0.9;

/// The rounds of each core that has had one, in the order of their numbers.
#[derive(Default)]
pub struct CoreRounds(Vec<(usize, Vec<Rates>)>);

pub struct CoreScore {
    pub core: usize,
    pub score: f64,
    /// Counted from 1, which has the fastest core.
    pub group: usize,
}

/// The group of each score.
fn groups_of(scores: &[f64]) -> Vec<usize> {
    let mut leaders = scores.to_vec();
    leaders.sort_by(|a, b| b.total_cmp(a));
    leaders.dedup_by(|score, leader| *score >= LIKE_SPEED * *leader);
    scores.iter().map(|score| leaders.partition_point(|leader| leader >= score)).collect()
}

impl CoreRounds {
    /// The cores take turns, so that a noisy spell falls on all of them.
    pub fn measure(&mut self, load: &Load, rounds: Option<u16>, gauge: &Gauge) -> Result<()> {
        let cores = cores::allowed().ok_or_else(|| {
            Error::OutOfReach("this system does not let a thread be pinned to a core".to_owned())
        })?;
        let usual = if cores.len() > MOST_CORES_REPEATED { 1 } else { USUAL_ROUNDS };
        let turns = cores.len() * usize::from(rounds.unwrap_or(usual));
        let drills = Drill::ALL.len() as u32;
        let slice = (USUAL_TIME / turns as u32 / drills).clamp(SLICE.0, SLICE.1);
        for (turn, &core) in cores.iter().cycle().take(turns).enumerate() {
            let pace = gauge.elapsed().checked_div(turn as u32).unwrap_or(slice * drills);
            gauge.show(format!("core {core}"), pace * (turns - turn) as u32);
            let [a, b, c] = Drill::ALL.map(|drill| load.rate(drill, &[Seat::Only(core)], slice));
            let rates = [a?, b?, c?];
            match self.0.get_mut(turn % cores.len()) {
                Some((_, rounds)) => rounds.push(rates),
                None => self.0.push((core, vec![rates])),
            }
        }
        Ok(())
    }

    pub fn scores(&self) -> Vec<CoreScore> {
        let scores = Vec::from_iter(self.0.iter().map(|(_, rounds)| score(&medians(rounds))));
        let cores = self.0.iter().zip(&scores).zip(groups_of(&scores));
        cores.map(|((&(core, _), &score), group)| CoreScore { core, score, group }).collect()
    }

    fn fastest(&self) -> f64 {
        self.scores().iter().map(|core| core.score).fold(0.0, f64::max)
    }

    pub fn records(&self) -> Vec<Record> {
        let fastest = self.fastest();
        let record = |(core, (_, rounds)): (CoreScore, &(usize, Vec<Rates>))| {
            Record::default()
                .with("core", core.core)
                .with("score", short(core.score))
                .with("share_of_fastest", short(core.score / fastest))
                .with("group", core.group)
                .with("scores", Vec::from_iter(rounds.iter().map(|rates| short(score(rates)))))
                .with("score_version", SCORE_VERSION)
        };
        self.scores().into_iter().zip(&self.0).map(record).collect()
    }

    pub fn table(&self) -> String {
        let (scores, fastest) = (self.scores(), self.fastest());
        let mut rows =
            vec![["core", "score", "of the fastest", "group"].map(str::to_owned).to_vec()];
        rows.extend(scores.iter().map(|CoreScore { core, score, group }| {
            let share = format!("{:.0}%", 100.0 * score / fastest);
            vec![core.to_string(), format!("{score:.1}"), share, group.to_string()]
        }));
        let mut text = format!("\n{}\n", aligned(&rows));
        for group in 1..=scores.iter().map(|core| core.group).max().unwrap_or(0) {
            let members = scores.iter().filter(|core| core.group == group);
            let (numbers, scores): (Vec<_>, Vec<_>) =
                members.map(|core| (core.core, core.score)).unzip();
            let mean = scores.iter().sum::<f64>() / scores.len() as f64;
            let (count, numbers) = (counted(numbers.len(), "core"), cores::in_ranges(&numbers));
            text +=
                &format!("group {group}: {count} ({numbers}), with a mean score of {mean:.1}\n");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cores_of_like_speed_are_one_group() {
        assert_eq!(groups_of(&[98.0, 61.0, 100.0, 93.0, 58.0, 30.0]), [1, 2, 1, 1, 2, 3]);
        assert_eq!(cores::in_ranges(&[0, 1, 2, 3, 8, 10, 11]), "0-3,8,10-11");
    }
}
