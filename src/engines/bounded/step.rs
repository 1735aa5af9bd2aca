//! One step as a table: from a signature to those that each choice of edges leads to.

use super::automata::{Automata, Field};
use super::layout::Itinerary;
use super::ledger::Ledger;
use super::store;

pub(super) struct BoundedStep<const WORDS: usize> {
    /// The bits of a signature that it leaves alone.
    untouched: [u64; WORDS],
    /// The field of each machine that it moves, and the first of the rows for that machine's states.
    fields: Vec<(Field, usize)>,
    /// For each row, the choices that it allows, as bits.
    allowed: Vec<u64>,
    /// For each row, what each choice does.
    effects: Vec<Effect<WORDS>>,
    choices: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Effect<const WORDS: usize> {
    pub signature: [u64; WORDS],
    /// In each ledger.
    pub costs: [i32; 2],
}

impl<const WORDS: usize> BoundedStep<WORDS> {
    pub fn new(layout: &Itinerary, automata: &Automata, ledgers: &[&Ledger], step: usize) -> Self {
        let choices = &layout.choices[step];
        let fields = Vec::new();
        let allowed = Vec::new();
        let effects = Vec::new();
        let mut table =
            Self { untouched: [!0; WORDS], fields, allowed, effects, choices: choices.len() };
        for (index, machine) in automata.machines.iter().enumerate() {
            let [level, next, ..] = machine.levels_from(step) else { continue };
            if level.step != step {
                continue;
            }
            for Field { word, shift, mask } in [level.field, next.field] {
                table.untouched[word] &= !(mask << shift);
            }
            let pays_tolls = table.fields.is_empty();
            table.fields.push((level.field, table.allowed.len()));
            let taken = Vec::from_iter(choices.iter().map(|edges| {
                let mut links = edges.iter().filter_map(|&edge| automata.link(edge, index));
                [links.next().unwrap_or(0), links.next().unwrap_or(0)]
            }));
            for arcs in level.states.clone().map(|state| &automata.arcs[automata.arcs_of(state)]) {
                let mut allowed = 0;
                for (choice, edges) in choices.iter().enumerate() {
                    let mut effect = Effect { signature: [0; WORDS], costs: [0; 2] };
                    if let Some(arc) = arcs.iter().find(|arc| arc.taken == taken[choice]) {
                        allowed |= 1 << choice;
                        let state = (arc.to as usize - next.states.start) as u64;
                        effect.signature[next.field.word] = state << next.field.shift;
                        for (cost, ledger) in effect.costs.iter_mut().zip(ledgers) {
                            *cost = arc.cost * ledger.weights[index] * ledger.grain;
                            if pays_tolls {
                                *cost += edges
                                    .iter()
                                    .map(|&edge| ledger.tolls[edge as usize])
                                    .sum::<i32>();
                            }
                        }
                    }
                    table.effects.push(effect);
                }
                table.allowed.push(allowed);
            }
        }
        table.effects.shrink_to_fit();
        table
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.effects[..]) + self.allowed.capacity() * size_of::<u64>()
    }

    /// A hash that a signature shares with its successors.
    #[inline(always)]
    pub fn family(&self, signature: [u64; WORDS]) -> u64 {
        store::hash(&self.kept_of(signature))
    }

    /// Shows `visit` each choice with the signature that it leads to, and what it costs.
    #[inline(always)]
    pub fn successors(
        &self,
        signature: [u64; WORDS],
        rows: &mut Vec<usize>,
        mut visit: impl FnMut(u8, Effect<WORDS>),
    ) {
        let mut allowed = u64::MAX >> (64 - self.choices);
        rows.resize(self.fields.len(), 0);
        for (&(field, first), start) in self.fields.iter().zip(&mut *rows) {
            let row = first + field.read(&signature);
            allowed &= self.allowed[row];
            *start = row * self.choices;
        }
        while allowed != 0 {
            let choice = allowed.trailing_zeros() as usize;
            allowed &= allowed - 1;
            let mut sum = Effect { signature: self.kept_of(signature), costs: [0; 2] };
            for &start in &*rows {
                let effect = &self.effects[start + choice];
                sum.signature
                    .iter_mut()
                    .zip(effect.signature)
                    .for_each(|(word, bits)| *word |= bits);
                sum.costs = [sum.costs[0] + effect.costs[0], sum.costs[1] + effect.costs[1]];
            }
            visit(choice as u8, sum);
        }
    }

    #[inline(always)]
    fn kept_of(&self, mut signature: [u64; WORDS]) -> [u64; WORDS] {
        signature.iter_mut().zip(self.untouched).for_each(|(word, mask)| *word &= mask);
        signature
    }
}
