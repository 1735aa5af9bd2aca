//! Learns, from a sample of each layer, a pool of prices whose bounds drop as much of it as they can.

use rayon::prelude::*;

use super::bounds::{Bounds, PARTS, WIDTH};
use super::outlook::Outlook;
use super::prices::{self, Cooling, LANES, PriceLanes, Prices};

use crate::base::cpu;
use crate::base::error::Result;
use crate::base::random::Random;
use crate::run::Job;

/// For a measure whose unit costs 1. Later fits begin near their goal, and so can begin cold.
const AT_THE_ROOT: Cooling = Cooling { rounds: 1500, softness: 0.16, halvings: 6.0 };
const FOR_THE_CENTRE: Cooling = Cooling { rounds: 100, softness: 0.04, halvings: 4.0 };
const FOR_A_TRY: Cooling = Cooling { rounds: 50, ..FOR_THE_CENTRE };
const ROUNDS_PER_EDGE: usize = 8;
const FEWEST_ROUNDS: usize = 30;
/// How far the mix of a try is from the mean towards one signature.
const LEANING: f32 = 0.7;
/// Prices that drop fewer of the sample may only have been lucky.
const FEWEST_DROPPED: usize = 2;

/// *Work* is counted in the time that a round of fitting takes for one arc. These are what the centre may
/// take for each signature, what dropping one saves, and what sifting one through more bounds takes.
const WORK_FOR_THE_CENTRE: f32 = 15.0;
const WORK_SAVED_BY_DROPPING: f32 = 70.0;
const WORK_OF_SIFTING: f32 = 3.0;

/// A signature of the sample: its rows, and how much its cost to go may be, in parts.
pub(super) struct Probe {
    pub rows: Vec<u32>,
    pub room: i32,
}

#[derive(Clone)]
pub(super) struct ProbePool {
    /// The prices that suit the layer as a whole.
    pub centre: Prices,
    /// Prices that each drop a part of it, the most useful first.
    members: Vec<Prices>,
    scale: f32,
}

impl ProbePool {
    /// Returns it with a bound on the cost of any tour.
    pub fn at_the_root(outlook: &Outlook, scale: i32) -> (Self, i32) {
        let mut centre = vec![0.0; outlook.automata.links.len()];
        for links in &outlook.edges {
            centre[links.clone()].fill(
                outlook.toll_of(links) as f32
                    / (outlook.ledger.grain as usize * links.len()) as f32,
            );
        }
        let (mix, scale) = (vec![[1.0; LANES]; outlook.rows], scale as f32);
        let rounds = AT_THE_ROOT.rounds.min(ROUNDS_PER_EDGE * outlook.edges.len());
        let centre =
            prices::fit(outlook, &mix, &centre, scaled(Cooling { rounds, ..AT_THE_ROOT }, scale))
                .swap_remove(0);
        let parts = Bounds::new(outlook, std::slice::from_ref(&centre)).highest_at(&[]);
        (Self { centre, members: Vec::new(), scale }, (parts + PARTS - 1).div_euclid(PARTS))
    }

    /// The bounds for a layer of about `size` signatures. The effort is in proportion to that.
    pub fn refit(
        &mut self,
        job: &Job,
        outlook: &Outlook,
        mut sample: Vec<Probe>,
        size: usize,
    ) -> Result<Vec<Bounds>> {
        let mut kept = Vec::new();
        let each = size as f32 / sample.len().max(1) as f32;
        let old = std::mem::take(&mut self.members);
        for candidates in old.chunks(WIDTH) {
            keep_useful(outlook, candidates, &mut sample, &mut kept);
        }
        let arcs = outlook.arcs_ahead().max(1) as f32;
        let mut random = Random::new(0, size as u64);
        let rounds = (each * sample.len() as f32 * WORK_FOR_THE_CENTRE / arcs) as usize;
        if rounds >= FEWEST_ROUNDS {
            let cooling = Cooling { rounds: rounds.min(FOR_THE_CENTRE.rounds), ..FOR_THE_CENTRE };
            let mix = mix(outlook, &sample, &mut random, 1);
            let fitted = prices::fit(outlook, &mix, &self.centre, scaled(cooling, self.scale));
            self.centre = fitted[0].clone();
            keep_useful(outlook, &fitted, &mut sample, &mut kept);
        }
        // Tries go on for as long as the last of them paid.
        let pays = |dropped: usize, left: usize| {
            let saved = dropped as f32 * WORK_SAVED_BY_DROPPING - left as f32 * WORK_OF_SIFTING;
            left > 0 && saved * each > arcs * (FOR_A_TRY.rounds * WIDTH / LANES) as f32
        };
        let mut dropped = sample.len() / 4;
        while pays(dropped, sample.len()) {
            job.check()?;
            let mixes =
                Vec::from_iter((0..WIDTH / LANES).map(|_| mix(outlook, &sample, &mut random, 0)));
            let cooling = scaled(FOR_A_TRY, self.scale);
            let fit = |mix: &Vec<PriceLanes>| prices::fit(outlook, mix, &self.centre, cooling);
            let fitted: Vec<Prices> = mixes.par_iter().flat_map_iter(fit).collect();
            let before = sample.len();
            keep_useful(outlook, &fitted, &mut sample, &mut kept);
            dropped = before - sample.len();
        }
        kept.sort_by_key(|(dropped, _)| std::cmp::Reverse(*dropped));
        self.members =
            [self.centre.clone()].into_iter().chain(kept.into_iter().map(|kept| kept.1)).collect();
        Ok(self.members.par_chunks(WIDTH).map(|prices| Bounds::new(outlook, prices)).collect())
    }
}

fn scaled(cooling: Cooling, scale: f32) -> Cooling {
    Cooling { softness: cooling.softness * scale, ..cooling }
}

/// The first `plain` lanes have the mean of the sample. Each other lane leans towards one of its members.
fn mix(outlook: &Outlook, sample: &[Probe], random: &mut Random, plain: usize) -> Vec<PriceLanes> {
    let some = sample.iter().step_by(1 + sample.len() / 1000);
    let share = 1.0 / some.len() as f32;
    let mut mean = vec![0.0; outlook.rows];
    some.flat_map(|probe| &probe.rows).for_each(|&row| mean[row as usize] += share);

    let lean = |lane: usize| if lane < plain { 0.0 } else { LEANING };
    let mut mix = Vec::from_iter(
        mean.iter().map(|mean| std::array::from_fn(|lane| mean * (1.0 - lean(lane)))),
    );
    for lane in 0..LANES {
        for &row in &sample[random.below(sample.len())].rows {
            let lanes: &mut PriceLanes = &mut mix[row as usize];
            lanes[lane] += lean(lane);
        }
    }
    for machine in outlook.machines.iter().filter(|machine| machine.now.len() == 1) {
        mix[machine.first_row] = [1.0; LANES];
    }
    mix
}

/// Adds to `kept` the candidates that drop enough of the sample, with how much, and takes that out of it.
fn keep_useful(
    outlook: &Outlook,
    candidates: &[Prices],
    sample: &mut Vec<Probe>,
    kept: &mut Vec<(usize, Prices)>,
) {
    let bounds = Bounds::new(outlook, candidates);
    let mut droppers = Vec::with_capacity(sample.len());
    cpu::tuned!(try_bounds, {
        for probe in &*sample {
            let values = bounds.at(&probe.rows);
            let room = probe.room - bounds.common;
            let mut lanes = 0_u32;
            for (lane, &value) in values.iter().enumerate() {
                lanes |= u32::from(i32::from(value) > room) << lane;
            }
            droppers.push(lanes);
        }
    });
    let mut left = Vec::from_iter(droppers.iter().copied().filter(|&lanes| lanes != 0));
    let mut chosen = 0;

    loop {
        let drops =
            |lane: usize| (left.iter().filter(|&&lanes| lanes >> lane & 1 == 1).count(), lane);
        let Some((dropped, lane)) =
            (0..candidates.len()).map(drops).max().filter(|best| best.0 >= FEWEST_DROPPED)
        else {
            break;
        };
        kept.push((dropped, candidates[lane].clone()));
        chosen |= 1 << lane;
        left.retain(|lanes| lanes & chosen == 0);
    }
    let mut droppers = droppers.into_iter();
    sample.retain(|_| droppers.next().is_some_and(|lanes| lanes & chosen == 0));
}
