//! Turns each factor into the smallest automaton that reads its edges in the order of the sweep.
//!
//! A state stands for all that the factor's earlier edges mean for its later ones. A cost is paid as soon
//! as it is certain, so that states which differ only by a constant are one.

use std::collections::BTreeMap;
use std::ops::Range;

use super::factors::Factor;
use super::layout::Itinerary;
use crate::model::measure::Goal;

/// The automata of all the factors, which share their numberings.
pub(super) struct Automata {
    pub machines: Vec<Automaton>,
    pub arcs: Vec<Arc>,
    first_arcs: Vec<u32>,
    /// A *link* is an edge and a machine that reads it. They ascend, and link 0 stands for none.
    pub links: Vec<(u32, usize)>,
    /// The sum of the factors' cheapest options. The costs of arcs come on top of it.
    pub floor: i32,
    /// The same of their dearest options.
    pub ceiling: i32,
    /// How many words the fields take.
    pub words: usize,
}

pub(super) struct Automaton {
    pub double_row: Option<isize>,
    /// One for each step that has an edge of the factor, and then one with the final state.
    pub levels: Vec<WaitingStates>,
}

/// The states that a machine can be in while it waits for a step.
pub(super) struct WaitingStates {
    pub step: usize,
    pub states: Range<usize>,
    pub field: Field,
}

/// Where a *signature*, which is the state of every machine, holds that of one.
#[derive(Clone, Copy, Default)]
pub(super) struct Field {
    pub word: usize,
    pub shift: u32,
    /// Of the value. It is 0 for a level with one state.
    pub mask: u64,
}

impl Field {
    #[inline(always)]
    pub fn read<const WORDS: usize>(self, signature: &[u64; WORDS]) -> usize {
        (signature[self.word % WORDS] >> self.shift & self.mask) as usize
    }
}

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub to: u32,
    pub cost: i32,
    /// The links whose edges are chosen.
    pub taken: [u32; 2],
}

/// The options that are still open, less the edges that are read and the cost that is paid.
type Prospects<'a> = Vec<(&'a [u32], i32)>;

impl Automata {
    /// `None` if a required edge is missing or some factor has no option, so that there is no tour.
    pub fn new(layout: &Itinerary, factors: Vec<Factor>, goal: Goal) -> Option<Self> {
        if layout.lacks_an_edge {
            return None;
        }
        let links = factors.iter().enumerate();
        let links = links
            .flat_map(|(machine, factor)| factor.scope.iter().map(move |&edge| (edge, machine)));
        let mut links = Vec::from_iter(links);
        links.sort_unstable();
        links.insert(0, (u32::MAX, usize::MAX));
        let machines = Vec::new();
        let arcs = Vec::new();
        let mut automata =
            Self { machines, arcs, first_arcs: vec![0], links, floor: 0, ceiling: 0, words: 0 };
        factors.into_iter().try_for_each(|factor| automata.add(layout, factor, goal))?;
        automata.place_fields(layout.steps());
        Some(automata)
    }

    pub fn bytes(&self) -> usize {
        let levels = self.machines.iter().map(|machine| size_of_val(&machine.levels[..]));
        size_of_val(&self.arcs[..]) + size_of_val(&self.links[..]) + levels.sum::<usize>()
    }

    pub fn state_count(&self) -> usize {
        self.first_arcs.len() - 1
    }

    #[inline(always)]
    pub fn arcs_of(&self, state: usize) -> Range<usize> {
        self.first_arcs[state] as usize..self.first_arcs[state + 1] as usize
    }

    pub fn link(&self, edge: u32, machine: usize) -> Option<u32> {
        self.links[1..].binary_search(&(edge, machine)).ok().map(|index| index as u32 + 1)
    }

    /// The links of each edge from this one on.
    pub fn links_by_edge(&self, first_edge: u32) -> Vec<Range<usize>> {
        let mut end = 1 + self.links[1..].partition_point(|link| link.0 < first_edge);
        let groups = self.links[end..].chunk_by(|a, b| a.0 == b.0);
        groups
            .map(|group| {
                end += group.len();
                end - group.len()..end
            })
            .collect()
    }

    fn add(&mut self, layout: &Itinerary, factor: Factor, goal: Goal) -> Option<()> {
        let step_of = |edge: u32| layout.edges[edge as usize].ends[0];
        let options = (factor.options)();
        let score = |cost: i32| goal.score(cost as u64) as i32;
        let mut start =
            Vec::from_iter(options.iter().map(|(edges, cost)| (&edges[..], score(*cost))));
        self.ceiling += start.iter().map(|option| option.1).max()?;
        self.floor += pay(&mut start);
        start.sort_unstable();

        let mut levels = Vec::new();
        let mut states = vec![start];
        let steps =
            factor.scope.chunk_by(|&a, &b| step_of(a) == step_of(b)).map(|edges| step_of(edges[0]));
        for step in steps.chain([usize::MAX]) {
            let own = self.state_count()..self.state_count() + states.len();
            let mut next = Vec::<Prospects>::new();
            for prospects in &states {
                let mut by_taken = BTreeMap::<&[u32], Prospects>::new();
                if step != usize::MAX {
                    for &(edges, cost) in prospects.iter() {
                        let (taken, later) =
                            edges.split_at(edges.partition_point(|&edge| step_of(edge) == step));
                        by_taken.entry(taken).or_default().push((later, cost));
                    }
                }
                for (edges, mut later) in by_taken {
                    let cost = pay(&mut later);
                    let to = next.iter().position(|known| *known == later).unwrap_or(next.len());
                    next.extend((to == next.len()).then_some(later));
                    let link = |index| self.link(*edges.get(index)?, self.machines.len());
                    let taken = [0, 1].map(|index: usize| link(index).unwrap_or(0));
                    self.arcs.push(Arc { to: (own.end + to) as u32, cost, taken });
                }
                self.first_arcs.push(self.arcs.len() as u32);
            }
            levels.push(WaitingStates { step, states: own, field: Field::default() });
            states = next;
        }
        self.machines.push(Automaton { double_row: factor.double_row, levels });
        Some(())
    }

    /// A step frees the fields that it reads, and then takes the first gaps that fit.
    fn place_fields(&mut self, steps: usize) {
        let mut used = vec![0_u64];
        for step in 0..steps {
            let mut levels = Vec::from_iter(self.machines.iter_mut().filter_map(|machine| {
                let level = machine.levels.iter().position(|level| level.step == step)?;
                let Field { word, shift, mask } = machine.levels[level].field;
                used[word] &= !(mask << shift);
                Some(&mut machine.levels[level + 1])
            }));
            levels.sort_by_key(|level| std::cmp::Reverse(level.states.len()));
            for level in levels {
                let mask = level.states.len().next_power_of_two() as u64 - 1;
                let shifts = 0..=mask.leading_zeros().min(63);
                let mut gaps =
                    (0..used.len()).flat_map(|word| shifts.clone().map(move |shift| (word, shift)));
                let gap = gaps.find(|&(word, shift)| used[word] & mask << shift == 0);
                let (word, shift) = gap.unwrap_or((used.len(), 0));
                used.resize(used.len().max(word + 1), 0);
                used[word] |= mask << shift;
                level.field = Field { word, shift, mask };
            }
        }
        self.words = used.len();
    }
}

impl Automaton {
    /// The levels that are left once the steps before this one are made.
    pub fn levels_from(&self, step: usize) -> &[WaitingStates] {
        &self.levels[self.levels.partition_point(|level| level.step < step)..]
    }

    pub fn final_state(&self) -> usize {
        self.levels[self.levels.len() - 1].states.start
    }
}

/// Takes the cost that is certain off every option, and returns it.
fn pay(prospects: &mut Prospects) -> i32 {
    let certain = prospects.iter().map(|option| option.1).min().unwrap_or(0);
    prospects.iter_mut().for_each(|option| option.1 -= certain);
    certain
}
