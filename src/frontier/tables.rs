//! Draws tours by keeping every layer of states and walking back through them. No ticket is a
//! blank, which suits long, narrow boards, where almost every cover has extra cycles.

use num_bigint::BigUint;

use super::advance::Stepper;
use super::limbs::falls_within;
use super::pairing::pairings;
use super::states::States;
use super::step::loose_ends;
use super::survey::Survey;
use super::trace::Tracer;
use crate::error::Result;
use crate::run::Job;
use crate::urn::{Found, Urn};

/// After this many steps, and until as many are left, the layers of a long board are typical.
const WARM_UP: usize = 200;

/// A signature and the rank of a pairing.
type State = (u64, u32);

pub(crate) struct TableUrn<'a> {
    survey: &'a Survey<'a>,
    stepper: Stepper<'a>,
    tables: Vec<States>,
}

impl<'a> TableUrn<'a> {
    /// For a survey that is not empty, and whose states are finite.
    pub fn new(survey: &'a Survey) -> Result<Self> {
        let sweep = survey.sweep();
        sweep.job.begin("counting");
        let (stepper, mut tables) = (Stepper::new(sweep)?, vec![States::initial(sweep.budget)?]);
        sweep.job.pool.install(|| -> Result<()> {
            for (turn, [from, to]) in survey.layers.array_windows().enumerate() {
                let next = stepper.advance(turn, from, to, &mut tables[turn], true)?;
                // Along a board, counts only get longer, so the layers to come are hardly smaller.
                let to_come = (sweep.steps.len() - turn).saturating_sub(WARM_UP);
                if turn >= WARM_UP && next.bytes().saturating_mul(to_come) / 4 > sweep.budget.room()
                {
                    return Err(sweep.budget.exceeded());
                }
                tables.push(next);
            }
            Ok(())
        })?;
        Ok(Self { survey, stepper, tables })
    }

    /// The choice at step `turn` that a ticket of the state after it stands for, and the state before.
    fn step_back(
        &self,
        turn: usize,
        (signature, rank): State,
        ticket: &mut [u32],
    ) -> (usize, State) {
        let step = &self.survey.plan.schedule.steps[turn];
        let dead = pairings(loose_ends(signature)) as u32;
        let drawn = step.predecessors(signature).find_map(|(choice, source)| {
            let bucket =
                self.tables[turn].bucket(self.survey.layers[turn].binary_search(&source).ok()?);
            let (change, ends) = (step.change(choice, signature), loose_ends(source));
            let table = self.stepper.tables.table(change, ends, bucket.len, dead);
            let mut drawn = None;
            bucket.for_each_state::<0>(|before, count| {
                let after = table.map_or_else(
                    || change.apply(ends, before),
                    |table| Some(table[before as usize]),
                );
                if drawn.is_none()
                    && after == Some(rank)
                    && falls_within(ticket, count, step.choices[choice].weight)
                {
                    drawn = Some((choice, (source, before)));
                }
            });
            drawn
        });
        drawn.expect("a state's count is the sum of its sources")
    }
}

impl Urn for TableUrn<'_> {
    fn tickets(&self) -> BigUint {
        self.tables[self.tables.len() - 1].total()
    }

    fn redeem(&self, job: &Job, tickets: &[u32], width: usize, found: &mut Found) -> Result<()> {
        let turns = self.tables.len() - 1;
        let (mut choices, mut tracer) = (vec![0; turns], Tracer::new(&self.survey.plan));
        for (index, ticket) in tickets.chunks_exact(width).enumerate() {
            job.check()?;
            let (mut ticket, mut state) = (ticket.to_vec(), (self.survey.layers[turns][0], 0));
            for turn in (0..turns).rev() {
                (choices[turn], state) = self.step_back(turn, state, &mut ticket);
                ticket.pop_if(|top| *top == 0);
            }
            found(index, tracer.trace(choices.iter().copied()).expect("states hold no cycles"));
        }
        Ok(())
    }
}
