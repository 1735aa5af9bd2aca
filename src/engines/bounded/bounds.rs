//! Lower bounds on the cost to go, in integers. Prices of any kind give true ones.

use super::outlook::Outlook;
use super::prices::Prices;
use crate::base::cpu;

/// Bounds are in this many parts of a cost.
pub(super) const PARTS: i32 = 128;
/// So many bounds are applied at once.
pub(super) const WIDTH: usize = 32;
/// No sum of prices overflows.
const HIGHEST_PRICE: f32 = 256.0;

/// Up to [`WIDTH`] bounds, each of which is a constant and one entry of a table for each machine.
pub(super) struct Bounds {
    /// The part that all share.
    pub common: i32,
    constants: PriceRow,
    rows: Vec<PriceRow>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct PriceRow([u16; WIDTH]);

impl PriceRow {
    /// Cutting off what does not fit only lowers a bound.
    fn of(value: impl Fn(usize) -> i32) -> Self {
        Self(std::array::from_fn(|lane| value(lane).min(u16::MAX.into()) as u16))
    }
}

impl Bounds {
    /// Spare lanes repeat the first prices.
    pub fn new(outlook: &Outlook, prices: &[Prices]) -> Self {
        let automata = outlook.automata;
        let prices = in_parts(outlook, prices);
        let mut to_go = vec![[0; WIDTH]; automata.state_count()];
        cpu::tuned!(tabulate_bounds, {
            for machine in &outlook.machines {
                for state in machine.ahead.clone().rev() {
                    let mut least = [i32::MAX; WIDTH];
                    for arc in &automata.arcs[automata.arcs_of(state)] {
                        let a = &prices[arc.taken[0] as usize];
                        let b = &prices[arc.taken[1] as usize];
                        let cost = arc.cost * machine.weight * PARTS;
                        let later = &to_go[arc.to as usize];
                        for lane in 0..WIDTH {
                            least[lane] = least[lane].min(cost + a[lane] + b[lane] + later[lane]);
                        }
                    }
                    to_go[state] = least;
                }
            }
        });
        let (mut constants, mut rows) = ([0; WIDTH], Vec::with_capacity(outlook.rows));
        for states in outlook.machines.iter().map(|machine| &to_go[machine.now.clone()]) {
            let least = states
                .iter()
                .fold(states[0], |a, b| std::array::from_fn(|lane| a[lane].min(b[lane])));
            rows.extend(states.iter().map(|state| PriceRow::of(|lane| state[lane] - least[lane])));
            constants = std::array::from_fn(|lane| constants[lane] + least[lane]);
        }
        let common = constants.into_iter().min().unwrap_or(0);
        Self { common, constants: PriceRow::of(|lane| constants[lane] - common), rows }
    }

    /// Each bound less the common part, for a signature with these rows.
    #[inline(always)]
    pub fn at(&self, rows: &[u32]) -> [u16; WIDTH] {
        let mut sums = self.constants.0;
        for &row in rows {
            for (sum, term) in sums.iter_mut().zip(&self.rows[row as usize].0) {
                *sum = sum.saturating_add(*term);
            }
        }
        sums
    }

    /// The highest of the bounds.
    #[inline(always)]
    pub fn highest_at(&self, rows: &[u32]) -> i32 {
        self.common + i32::from(self.at(rows).into_iter().fold(0, u16::max))
    }
}

/// Rounds the prices so that those of each edge add up to its toll exactly.
fn in_parts(outlook: &Outlook, prices: &[Prices]) -> Vec<[i32; WIDTH]> {
    let mut rounded = vec![[0; WIDTH]; outlook.automata.links.len()];
    let in_parts = |price: f32| {
        let parts = price.clamp(-HIGHEST_PRICE, HIGHEST_PRICE) * PARTS as f32;
        (parts + 0.5_f32.copysign(parts)) as i32
    };
    for links in &outlook.edges {
        let mut rest = [outlook.toll_of(links) * (PARTS / outlook.ledger.grain); WIDTH];
        for (link, own) in rounded.iter_mut().enumerate().take(links.end).skip(links.start + 1) {
            *own =
                std::array::from_fn(|lane| in_parts(prices.get(lane).unwrap_or(&prices[0])[link]));
            rest = std::array::from_fn(|lane| rest[lane] - own[lane]);
        }
        rounded[links.start] = rest;
    }
    rounded
}
