//! Fits prices that make a high lower bound.
//!
//! Each link has a price, and those of an edge add up to its toll. If each machine then takes its cheapest
//! way on, heedless of the others, the sum is a lower bound. It is highest when the machines agree on how
//! often each edge is taken. So minima are made soft, and each price moves towards agreement while the
//! softness is cooled away. The arithmetic uses no library function, so it is alike on every machine.

use super::outlook::{Outlook, Prospects};

use crate::base::cpu;

/// So many sets of prices are fitted at once.
pub(super) const LANES: usize = 8;
pub(super) type PriceLanes = [f32; LANES];

/// By link, in costs.
pub(super) type Prices = Vec<f32>;

const MOMENTUM: f32 = 0.8;
/// A price moves by this share of the softness for each bit by which the odds differ, up to so many bits.
const STRIDE: f32 = 0.8;
const MOST_BITS: f32 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Cooling {
    pub rounds: usize,
    /// In the first round, in costs, and how often it is halved by the last.
    pub softness: f32,
    pub halvings: f32,
}

/// Improves `start` for each lane of `mix`, which says how likely each row is.
pub(super) fn fit(
    outlook: &Outlook,
    mix: &[PriceLanes],
    start: &Prices,
    cooling: Cooling,
) -> Vec<Prices> {
    let automata = outlook.automata;
    let zeros = |count: usize| vec![[0.0; LANES]; count];
    let mut fit = PriceFit {
        outlook,
        prices: start.iter().map(|&price| [price; LANES]).collect(),
        speeds: zeros(start.len()),
        taken: zeros(start.len()),
        to_go: zeros(automata.state_count()),
        reached: zeros(automata.state_count()),
        chances: zeros(automata.arcs.len()),
    };
    cpu::tuned!(fit_prices, {
        for round in 0..cooling.rounds {
            let softness =
                cooling.softness * exp2(-cooling.halvings * round as f32 / cooling.rounds as f32);
            fit.taken.fill([0.0; LANES]);
            for machine in &outlook.machines {
                fit.look_back(machine, softness);
                fit.spread(machine, mix);
            }
            fit.move_prices(STRIDE * softness);
        }
    });
    (0..LANES).map(|lane| fit.prices.iter().map(|lanes| lanes[lane]).collect()).collect()
}

struct PriceFit<'a> {
    outlook: &'a Outlook<'a>,
    /// By link.
    prices: Vec<PriceLanes>,
    speeds: Vec<PriceLanes>,
    taken: Vec<PriceLanes>,
    /// By state.
    to_go: Vec<PriceLanes>,
    reached: Vec<PriceLanes>,
    /// By arc: how likely its state is to go on by it.
    chances: Vec<PriceLanes>,
}

impl PriceFit<'_> {
    /// Finds the soft minimum of the cost to go from each state, and the chances of the arcs.
    #[inline(always)]
    fn look_back(&mut self, machine: &Prospects, softness: f32) {
        let automata = self.outlook.automata;
        let hardness = 1.0 / softness;
        for state in machine.ahead.clone().rev() {
            let chances = &mut self.chances[automata.arcs_of(state)];
            let mut least = [f32::MAX; LANES];
            for (arc, total) in automata.arcs[automata.arcs_of(state)].iter().zip(&mut *chances) {
                let a = self.prices[arc.taken[0] as usize];
                let b = self.prices[arc.taken[1] as usize];
                let cost = (arc.cost * machine.weight) as f32;
                let later = self.to_go[arc.to as usize];
                let sum = each(|lane| cost + a[lane] + b[lane] + later[lane]);
                least = each(|lane| lower(least[lane], sum[lane]));
                *total = sum;
            }
            if let [only] = chances {
                (*only, self.to_go[state]) = ([1.0; LANES], least);
                continue;
            }
            let mut sum = [0.0; LANES];
            for chance in &mut *chances {
                let weight = each(|lane| exp2((least[lane] - chance[lane]) * hardness));
                sum = each(|lane| sum[lane] + weight[lane]);
                *chance = weight;
            }
            let share = each(|lane| 1.0 / sum[lane]);
            for chance in chances {
                *chance = each(|lane| chance[lane] * share[lane]);
            }
            self.to_go[state] = each(|lane| least[lane] - softness * log2(sum[lane]));
        }
    }

    /// Finds how likely the machine is to take each of its edges.
    #[inline(always)]
    fn spread(&mut self, machine: &Prospects, mix: &[PriceLanes]) {
        let automata = self.outlook.automata;
        // A floor keeps the products from becoming subnormal numbers, which are slow.
        self.reached[machine.ahead.start..=machine.ahead.end].fill([1e-12; LANES]);
        self.reached[machine.now.clone()]
            .copy_from_slice(&mix[machine.first_row..][..machine.now.len()]);
        for state in machine.ahead.clone() {
            let arcs = automata.arcs_of(state);
            let reached = self.reached[state];
            for (arc, chance) in automata.arcs[arcs.clone()].iter().zip(&self.chances[arcs]) {
                let flow = each(|lane| reached[lane] * chance[lane]);
                add(&mut self.reached[arc.to as usize], flow);
                add(&mut self.taken[arc.taken[0] as usize], flow);
                add(&mut self.taken[arc.taken[1] as usize], flow);
            }
        }
    }

    /// An edge gets dearer for the machines that give it higher odds than the others do.
    #[inline(always)]
    fn move_prices(&mut self, stride: f32) {
        for links in &self.outlook.edges {
            let (mut mean, share) = ([0.0; LANES], 1.0 / links.len() as f32);
            for taken in &mut self.taken[links.clone()] {
                let odds = each(|lane| (taken[lane] + 0.002) / (1.002 - lower(taken[lane], 1.0)));
                let odds = each(|lane| log2(odds[lane]));
                add(&mut mean, each(|lane| odds[lane] * share));
                *taken = odds;
            }
            let mut spread = [MOST_BITS; LANES];
            for odds in &self.taken[links.clone()] {
                spread = each(|lane| -lower(-spread[lane], -(odds[lane] - mean[lane]).abs()));
            }
            let stride = each(|lane| stride * MOST_BITS / spread[lane]);
            for link in links.clone() {
                let odds = self.taken[link];
                let speed = self.speeds[link];
                let speed =
                    each(|lane| MOMENTUM * speed[lane] + stride[lane] * (odds[lane] - mean[lane]));
                add(&mut self.prices[link], speed);
                self.speeds[link] = speed;
            }
        }
    }
}

#[inline(always)]
fn each(value: impl Fn(usize) -> f32) -> PriceLanes {
    let mut lanes = [0.0; LANES];
    for (lane, slot) in lanes.iter_mut().enumerate() {
        *slot = value(lane);
    }
    lanes
}

#[inline(always)]
fn add(sum: &mut PriceLanes, term: PriceLanes) {
    let old = *sum;
    *sum = each(|lane| old[lane] + term[lane]);
}

/// Unlike `f32::min`, this is one instruction.
#[inline(always)]
fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// To three digits, for powers up to 0.
#[inline(always)]
fn exp2(power: f32) -> f32 {
    // Adding this leaves the nearest whole number in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let power = -lower(-power, 30.0);
    let rounded = power + ROUNDER;
    let rest = power - (rounded - ROUNDER);
    let factor = 1.0 + rest * (0.6933 + rest * (0.2422 + rest * 0.055));
    f32::from_bits(factor.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// To three places, for positive numbers.
#[inline(always)]
fn log2(number: f32) -> f32 {
    let exponent = (number.to_bits() >> 23) as i32 - 127;
    let rest = f32::from_bits(number.to_bits() & 0x007f_ffff | 1.0_f32.to_bits()) - 1.0;
    exponent as f32 + rest * (1.4229 + rest * (-0.5821 + rest * 0.1592))
}
