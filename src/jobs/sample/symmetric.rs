//! Samples symmetric tours from the folds of the board.
//!
//! The candidates of all the folds are laid end to end. A tour with several of the wanted
//! symmetries is a candidate in several folds, and is kept that much less often.

use num_bigint::BigUint;

use super::method_1::{BEYOND_BOTH, BUCKETS, PILOT, is_narrow, out_of_reach};
use super::sampler::{Candidates, RejectionSampler, counted_none};
use crate::base::error::Result;
use crate::engines::frontier::{CoverUnranker, SignatureGraph, TableUnranker};
use crate::engines::search::{SymmetricTours, SymmetricWalk};
use crate::model::problem::{Fold, Problem};
use crate::model::query::Query;
use crate::run::Job;
use crate::run::unranker::{Found, Unranker};

pub(super) fn with_sampler<T>(
    job: &Job,
    query: &Query,
    problem: &Problem,
    tours: &SymmetricTours,
    graphs: &[SignatureGraph],
    work: impl FnOnce(&RejectionSampler) -> Result<T>,
) -> Result<T> {
    let mut listed = Listed(Vec::new());
    for group in tours.groups.iter().filter(|group| Fold::all(problem, group).is_none()) {
        listed.0.extend(SymmetricWalk::tours(job, problem, group)?);
    }
    let with_covers = graphs.iter().filter_map(|graph| {
        graph.is_empty().map(|is_empty| (!is_empty).then_some(graph)).transpose()
    });
    let graphs: Vec<_> = with_covers.collect::<Result<_, _>>()?;
    if graphs.is_empty() && listed.0.is_empty() {
        return Err(counted_none());
    }
    let generators = Vec::from_iter(tours.groups.iter().map(|group| &group[..]));
    for keeps_tables in [false, true] {
        // Search finds each tour in both directions, which makes two copies of it.
        let mut parts: Vec<(Box<dyn Unranker>, u8)> = vec![(Box::new(listed.clone()), 1)];
        for graph in &graphs {
            let copies =
                if graph.plan.model.fold.as_deref().is_some_and(Fold::finds_twice) { 1 } else { 2 };
            parts.push(match keeps_tables || is_narrow(graph)? {
                true => (Box::new(TableUnranker::new(graph, BUCKETS, false)?), copies),
                false => (Box::new(CoverUnranker::new(graph)?), copies),
            });
        }
        let union = Union::new(parts);
        if let Some(sampler) = RejectionSampler::new(
            job,
            query,
            problem,
            &union,
            Candidates::Symmetric(&generators),
            PILOT,
        )? {
            return work(&sampler);
        }
    }
    Err(out_of_reach(BEYOND_BOTH))
}

/// The few tours of a fold that is too small for the frontier engine.
#[derive(Clone)]
struct Listed(Vec<Vec<u32>>);

impl Unranker for Listed {
    fn candidates(&self) -> BigUint {
        self.0.len().into()
    }

    fn unrank(&self, _: &Job, ranks: &[u32], width: usize, found: &mut Found) -> Result<()> {
        ranks
            .chunks_exact(width)
            .enumerate()
            .for_each(|(index, rank)| found(index, &mut self.0[rank[0] as usize].clone()));
        Ok(())
    }
}

/// The candidates of each part in turn, some of them several times over.
struct Union<'a> {
    parts: Vec<Box<dyn Unranker + 'a>>,
    /// For each copy of a part, its first rank, and which part it is.
    copies: Vec<(BigUint, usize)>,
    total: BigUint,
}

impl<'a> Union<'a> {
    fn new(parts: Vec<(Box<dyn Unranker + 'a>, u8)>) -> Self {
        let mut copies = Vec::new();
        let mut total = BigUint::ZERO;
        for (index, (part, times)) in parts.iter().enumerate() {
            for _ in 0..*times {
                copies.push((total.clone(), index));
                total += part.candidates();
            }
        }
        Self { parts: parts.into_iter().map(|(part, _)| part).collect(), copies, total }
    }
}

impl Unranker for Union<'_> {
    fn candidates(&self) -> BigUint {
        self.total.clone()
    }

    fn unrank(&self, job: &Job, ranks: &[u32], width: usize, found: &mut Found) -> Result<()> {
        let mut shares = vec![(Vec::new(), Vec::new()); self.parts.len()];
        for (index, rank) in ranks.chunks_exact(width).map(BigUint::from_slice).enumerate() {
            let (first, part) =
                &self.copies[self.copies.partition_point(|copy| copy.0 <= rank) - 1];
            let (indices, own_ranks) = &mut shares[*part];
            indices.push(index);
            own_ranks
                .extend((rank - first).iter_u32_digits().chain(std::iter::repeat(0)).take(width));
        }
        for (part, (indices, own_ranks)) in
            self.parts.iter().zip(shares).filter(|(_, share)| !share.0.is_empty())
        {
            part.unrank(job, &own_ranks, width, &mut |index, tour| found(indices[index], tour))?;
        }
        Ok(())
    }
}
