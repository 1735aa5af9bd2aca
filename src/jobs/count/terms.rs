//! A count as a sum of terms, each a count of paths or cycles times a whole number.

use num_bigint::BigInt;

use crate::base::group::{Group, Permutation, Subset};
use crate::engines::frontier::{FrontierPlan, Model};
use crate::model::problem::{Fold, Problem};
use crate::model::query::{Closure, Equivalence};

pub(super) enum Counted {
    Model(Model),
    /// A model that has its order already.
    Planned(FrontierPlan),
    /// The directed tours that a group carries onto themselves, where its fold is too small for the
    /// frontier engine. There are then only a few.
    BySearch(Vec<Permutation>),
}

pub(super) struct Term {
    pub counted: Counted,
    pub factor: BigInt,
}

/// What the sum of the terms is divided by to give the directed tours, or the classes of distinct ones.
pub(super) fn divisor(problem: &Problem) -> usize {
    // Burnside's lemma takes the mean over the symmetries, and a class holds both directions.
    if problem.equivalence == Equivalence::Distinct { 2 * problem.symmetries().len() } else { 1 }
}

/// For a problem of two squares or more. The order of the terms is stored in checkpoints.
pub(super) fn of(problem: &Problem) -> Vec<Term> {
    if problem.equivalence != Equivalence::Distinct && problem.wanted_symmetries.is_none() {
        return all_tours(problem, 1);
    }
    let group = Group::new(problem.symmetries());
    let terms = |(subgroup, factor): (Subset, i64)| {
        let members = group.permutations(subgroup);
        let of_fold = |fold: Fold| {
            let factor = BigInt::from(if fold.finds_twice() { factor } else { 2 * factor });
            Term { counted: Counted::Model(Model::folded(problem, fold)), factor }
        };
        match (subgroup != 1).then(|| Fold::all(problem, &members)) {
            None => all_tours(problem, factor),
            Some(Some(folds)) => folds.into_iter().map(of_fold).collect(),
            Some(None) => vec![Term { counted: Counted::BySearch(members), factor: factor.into() }],
        }
    };
    factors(problem, &group).into_iter().flat_map(terms).collect()
}

/// The models and factors of a problem that asks for no symmetry.
pub(super) fn models(problem: &Problem) -> impl Iterator<Item = (Model, BigInt)> + use<> {
    of(problem).into_iter().filter_map(|term| match term.counted {
        Counted::Model(model) => Some((model, term.factor)),
        _ => None,
    })
}

fn all_tours(problem: &Problem, factor: i64) -> Vec<Term> {
    let term = |model: Model, factor: i64| Term {
        factor: BigInt::from(factor) * (1 + u8::from(model.is_reversible)),
        counted: Counted::Model(model),
    };
    let mut terms = vec![term(Model::exact(problem), factor)];
    // Without a pinned end, open tours are all tours less every numbering of the cycles. A
    // numbering cuts the cycle at one of its moves, which must not be a required one.
    if problem.closure == Closure::Open && problem.pins.is_empty() && problem.len() >= 3 {
        terms.push(term(
            Model::cycles(problem),
            -factor * (problem.len() as i64 - problem.required.len() as i64),
        ));
    }
    terms
}

/// How often to count the tours that each subgroup carries onto themselves.
///
/// A tour whose own symmetries are the subgroup `K` is counted for every subgroup inside `K`. Their
/// factors must add up to 0 if the tour is not wanted, and otherwise to 1, or for distinct tours to
/// the size of `K`. Taking the smallest subgroups first, that fixes each factor in turn. This is
/// Möbius inversion, and for all distinct tours it gives Burnside's lemma.
fn factors(problem: &Problem, group: &Group) -> Vec<(Subset, i64)> {
    let wanted = problem.wanted_symmetries.as_ref().map_or(1, |wanted| group.subset_of(wanted));
    let mut factors: Vec<(Subset, i64)> = Vec::new();
    for subgroup in group.subgroups() {
        let weight = if problem.equivalence == Equivalence::Distinct {
            subgroup.count_ones().into()
        } else {
            1
        };
        let inside: i64 = factors
            .iter()
            .filter(|(other, _)| other & subgroup == *other)
            .map(|(_, factor)| factor)
            .sum();
        factors.push((subgroup, i64::from(subgroup & wanted != 0) * weight - inside));
    }
    // Conjugate subgroups have equally many tours, so the first stands for them all.
    let together = |&(subgroup, _): &(Subset, i64)| {
        let kin =
            factors.iter().filter(|(other, _)| group.conjugates(*other).min() == Some(subgroup));
        (subgroup, kin.map(|(_, factor)| factor).sum())
    };
    factors.iter().map(together).filter(|(_, factor)| *factor != 0).collect()
}
