//! Finds where a count begins: the live signatures of its tours, and for a shard its part of them.

use std::sync::Arc;

use super::FrontierCount;
use super::cut::{Cut, CutPlace};
use super::slices::Slice;
use crate::base::fingerprint;
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::plan::{FrontierPlan, order};
use crate::engines::frontier::step::bounds::StateBounds;
use crate::engines::frontier::step::choices::loose_ends;
use crate::engines::frontier::step::layers::{Layers, Pass};
use crate::engines::frontier::step::pairing::{MAX_ENDS, pairings};
use crate::run::memory::Account;
use crate::run::{Job, Shard, Tile};

/// Goes into the fingerprint of a cut by weight. Raise it when the weights or the models change: `merge` then
/// refuses to mix shards of the two rules, even those that have no tiles.
const RULE_OF_WEIGHTS: u64 = 2;

/// The signatures of all the slices, which is where a count begins.
pub(super) struct Start {
    pub budget: Arc<Budget>,
    pub layers: Layers,
    pub slices: Vec<Slice>,
    /// For a shard that is not resumed, the fingerprint of its cut and its part in it.
    pub cut: Option<(u64, Tile)>,
    pub bounds: Option<StateBounds>,
}

/// The part of a count that a new shard takes.
struct OwnPart {
    cut: Cut,
    fingerprint: u64,
    may_have_tours: bool,
}

impl FrontierCount {
    /// Finds the live signatures of the tours that are left to count, without ever holding the others.
    /// `reached` is the last layer that was found, which tells how far a failure was from the end.
    pub(super) fn find_start(
        &self,
        job: &Job,
        account: &Arc<Account>,
        reached: &mut usize,
    ) -> Result<Start> {
        let budget = self.plan.budget(account, 0.0);
        let pass = Pass { job, budget: &budget, steps: &self.plan.schedule.steps };
        let slices = self.resumed.clone().unwrap_or_else(|| vec![Slice::of(None)]);
        let mut cut = Slice::common_cut(&slices).filter(|cut| cut.fits(pass));

        // A shard of half a sweep knows its part at once. Any other must wait for the layer that is cut.
        let mut own = None;
        let mut awaited = None;
        if self.resumed.is_none() && self.shard != Shard::WHOLE {
            let (layer, sizes) = self.cutting_plan().place_of_cut();
            if let Some(partnering) = pass.partnering() {
                let part = self.part_by_patterns(
                    pass,
                    CutPlace { layer, sizes: &sizes },
                    partnering.digits,
                )?;
                cut = Some(part.cut.clone());
                own = Some(part);
            } else {
                awaited = Some((layer, sizes));
            }
        }

        let sieves = cut.as_ref().map_or(Ok(Vec::new()), |cut| cut.sieves(pass))?;
        let layers = pass.live_layers_with(|layer, signatures| {
            *reached = layer;
            if let Some((awaited, sizes)) = &awaited
                && *awaited == layer
            {
                let part = self.part_by_weight(pass, CutPlace { layer, sizes }, &signatures)?;
                cut = Some(part.cut.clone());
                own = Some(part);
            }
            match (&cut, sieves.get(layer - 1)) {
                (Some(cut), _) if cut.layer == layer => {
                    pass.filter(&signatures, |signature| cut.keeps(signature))
                }
                (_, Some(Some(sieve))) => {
                    pass.filter(&signatures, |signature| sieve.keeps(signature))
                }
                _ => Ok(signatures),
            }
        })?;

        let Some(OwnPart { cut, fingerprint, may_have_tours }) = own else {
            return Ok(Start { budget, layers, slices, cut: None, bounds: None });
        };
        let tile = cut.tile(fingerprint, self.shard.index() == 0);
        let slices = if may_have_tours { vec![Slice::of(Some(cut))] } else { Vec::new() };
        Ok(Start { budget, layers, slices, cut: Some((fingerprint, tile)), bounds: None })
    }

    fn cutting_plan(&self) -> &FrontierPlan {
        self.cutting_plan.as_ref().unwrap_or(&self.plan)
    }

    fn part_by_patterns(&self, pass: Pass, place: CutPlace, digits: u8) -> Result<OwnPart> {
        let pass = Pass { steps: &self.cutting_plan().schedule.steps, ..pass };
        let cut = Cut::of_patterns(pass, place, digits, self.shard)?;
        Ok(OwnPart {
            fingerprint: self.fingerprint(&[cut.layer as u64, 0]),
            cut,
            may_have_tours: true,
        })
    }

    /// A signature weighs as much as the pairings of its loose ends.
    fn part_by_weight(&self, pass: Pass, place: CutPlace, signatures: &[u64]) -> Result<OwnPart> {
        let weight = |&signature: &u64| pairings(loose_ends(signature).min(MAX_ENDS)) as u32;
        let weights = Vec::from_iter(signatures.iter().map(weight));
        let wanted = [self.shard.index()].into_iter();
        let (cut, share) =
            Cut::pieces(pass, place, signatures, &weights, self.shard.count(), wanted)?.remove(0);
        let fingerprint =
            self.fingerprint(&[cut.layer as u64, signatures.len() as u64, RULE_OF_WEIGHTS]);
        Ok(OwnPart { cut, fingerprint, may_have_tours: share > 0.0 })
    }

    /// Of the order of the squares, and of these facts about the cut.
    fn fingerprint(&self, facts: &[u64]) -> u64 {
        let order = self.cutting_plan().order().iter().map(|&vertex| vertex.into());
        fingerprint::of_numbers(order.chain(facts.iter().copied()))
    }
}

impl FrontierPlan {
    /// The layer at which shards are cut, with the bytes of all the layers. Every shard repeats the work
    /// that comes before its cut, so the cut is made by guessed sizes, as the signatures are found.
    fn place_of_cut(&self) -> (usize, Vec<f64>) {
        let states = order::layer_sizes(&self.model, self.order());
        // Later layers have longer counts, and it is their bytes that must fit.
        let layers = Vec::from_iter(states.iter().map(|&states| (0.0, states)));
        let bytes = self.costs_of(&StateBounds::of_sizes(&layers)).bytes;
        (CutPlace::central(&bytes, self.model.half.is_some()).layer, bytes)
    }
}
