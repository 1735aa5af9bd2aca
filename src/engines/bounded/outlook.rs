//! What is still to come after some steps.

use std::ops::Range;

use super::automata::{Automata, Field};
use super::layout::Itinerary;
use super::ledger::Ledger;

/// Tables over the states that the unfinished machines can be in have a *row* for each.
pub(super) struct Outlook<'a> {
    pub automata: &'a Automata,
    pub ledger: &'a Ledger,
    pub machines: Vec<Prospects>,
    pub rows: usize,
    /// The field and the first row of each machine that can be in several states.
    fields: Vec<(Field, usize)>,
    /// The links of each undecided edge.
    pub edges: Vec<Range<usize>>,
}

pub(super) struct Prospects {
    /// The states that it can be in now, and those with all later ones but the final state.
    pub now: Range<usize>,
    pub ahead: Range<usize>,
    pub first_row: usize,
    pub weight: i32,
}

impl<'a> Outlook<'a> {
    pub fn new(
        layout: &Itinerary,
        automata: &'a Automata,
        ledger: &'a Ledger,
        layer: usize,
    ) -> Self {
        let mut machines = Vec::new();
        let mut fields = Vec::new();
        let mut rows = 0;
        for (machine, &weight) in automata.machines.iter().zip(&ledger.weights) {
            let [level, _, ..] = machine.levels_from(layer) else { continue };
            let now = level.states.clone();
            let ahead = level.states.start..machine.final_state();
            fields.extend((now.len() > 1).then_some((level.field, rows)));
            machines.push(Prospects { now, ahead, first_row: rows, weight });
            rows += level.states.len();
        }
        let first_edge = layout.edges.partition_point(|edge| edge.ends[0] < layer);
        Self {
            automata,
            ledger,
            machines,
            rows,
            fields,
            edges: automata.links_by_edge(first_edge as u32),
        }
    }

    pub fn arcs_ahead(&self) -> usize {
        let arcs_before = |state: usize| self.automata.arcs_of(state).start;
        self.machines.iter().map(|it| arcs_before(it.ahead.end) - arcs_before(it.ahead.start)).sum()
    }

    /// Sets `rows` to those that a signature picks.
    #[inline(always)]
    pub fn find_rows<const WORDS: usize>(&self, signature: [u64; WORDS], rows: &mut Vec<u32>) {
        rows.clear();
        rows.extend(
            self.fields.iter().map(|&(field, first)| (first + field.read(&signature)) as u32),
        );
    }

    pub fn toll_of(&self, links: &Range<usize>) -> i32 {
        self.ledger.tolls[self.automata.links[links.start].0 as usize]
    }
}
