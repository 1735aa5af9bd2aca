//! Counts by cases, on a graph where no move joins any two of half the vertices.
//!
//! Call those the *outer* vertices, as the outer lines of a knight's board with a side of 4 are. A tour is
//! on them at every other step, so a cycle makes no move between two *inner* vertices, and a path makes one
//! at most. Each such move is a case, whose graph has no other. That can halve the frontier.

use std::collections::BTreeSet;

use super::terms::{self, Counted, Term};
use crate::base::error::Result;
use crate::engines::frontier::{Failure, FrontierPlan, Model, OrderTuning};
use crate::model::problem::{Graph, Problem};
use crate::model::query::{Move, undirected};
use crate::run::{Job, pace};

/// The usual terms, each cut into its cases. Their order is stored in checkpoints.
pub(super) fn terms(job: &Job, problem: &Problem) -> Result<Vec<Term>> {
    let mut terms = Vec::new();
    for term in terms::of(problem) {
        let cases = match &term.counted {
            Counted::Model(model) => Cases::of(model),
            _ => None,
        };
        let Some(cases) = cases else {
            terms.push(term);
            continue;
        };
        // One more move hardly matters to the order, and finding one takes longer than a case does.
        let plain = FrontierPlan::new(job, cases.model(None), &OrderTuning::QUICK)?;
        for &(made, alike) in &cases.all {
            job.check()?;
            let plan = FrontierPlan::with_order(cases.model(made), plain.order().to_vec())?;
            terms.push(Term { counted: Counted::Planned(plan), factor: &term.factor * alike });
        }
    }
    Ok(terms)
}

/// One core's time for all the cases of a model, by a guess. It is infinite if there are none.
pub(super) fn seconds(job: &Job, model: &Model) -> Result<f64> {
    let Some(cases) = Cases::of(model) else { return Ok(f64::INFINITY) };
    let (made, _) = cases.all[cases.all.len() - 1];
    let planning = model.graph.len() as f64 * pace::PLANNED_STEP;
    match FrontierPlan::new(job, cases.model(made), &OrderTuning::ROUGH) {
        Ok(plan) => {
            Ok(cases.all.len() as f64 * (planning + plan.guess(&OrderTuning::COUNTING).seconds))
        }
        Err(Failure::TooWide { .. }) => Ok(f64::INFINITY),
        Err(failure) => Err(failure.into()),
    }
}

/// The inner move that a tour makes, if any, and how many cases are its images.
type Case = (Option<Move>, usize);

struct Cases<'a> {
    whole: &'a Model,
    is_outer: Vec<bool>,
    all: Vec<Case>,
}

impl<'a> Cases<'a> {
    fn of(whole: &'a Model) -> Option<Self> {
        let graph = &whole.graph;
        // Where every move changes colour, the signatures tell the cases apart by themselves.
        if whole.fold.is_some() || whole.has_colours {
            return None;
        }
        let is_outer = half_without_moves(graph)?;
        let mut all = vec![(None, 1)];
        if let Some(ends) = &whole.ends {
            let keeps_outer = |image: &&Vec<u32>| {
                image.iter().zip(&is_outer).all(|(&image, &is)| is_outer[image as usize] == is)
            };
            let symmetries = Vec::from_iter(ends.symmetries.iter().filter(keeps_outer));
            let moves =
                graph.vertices().flat_map(|a| graph.neighbours(a).iter().map(move |&b| (a, b)));
            for (a, b) in
                moves.filter(|&(a, b)| a < b && !is_outer[a as usize] && !is_outer[b as usize])
            {
                let image =
                    |symmetry: &&Vec<u32>| undirected(symmetry[a as usize], symmetry[b as usize]);
                let images = BTreeSet::from_iter(symmetries.iter().map(image));
                all.extend(
                    (images.first() == Some(&(a, b))).then_some((Some((a, b)), images.len())),
                );
            }
        }
        Some(Self { whole, is_outer, all })
    }

    fn model(&self, made: Option<Move>) -> Model {
        let is_kept = |a: u32, b: u32| {
            self.is_outer[a as usize] || self.is_outer[b as usize] || made == Some(undirected(a, b))
        };
        let mut model = self.whole.clone().without_symmetries();
        model.graph = model.graph.filtered(is_kept);
        (model.is_flat, model.has_colours) = (false, true);
        model.required.extend(made);
        model.required.sort_unstable();
        model.required.dedup();
        model
    }
}

/// Marks at least half the vertices, no two of which are joined. It tries only those with the fewest moves first.
fn half_without_moves(graph: &Graph) -> Option<Vec<bool>> {
    let mut by_degree = Vec::from_iter(graph.vertices());
    by_degree.sort_by_key(|&vertex| graph.degree(vertex));
    let mut is_marked = vec![false; graph.len()];
    for vertex in by_degree {
        is_marked[vertex as usize] =
            graph.neighbours(vertex).iter().all(|&other| !is_marked[other as usize]);
    }
    (2 * is_marked.iter().filter(|&&is_marked| is_marked).count() >= graph.len())
        .then_some(is_marked)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;
    use crate::{Board, Closure, Counter, Engine, Equivalence, Partial, Query, Run, Shard, Wrap};

    fn by_cases(query: &Query, shards: usize) -> crate::Count {
        let part = |index| {
            let shard = Shard::new(index, shards).unwrap();
            let mut start = Partial::new(query, None, shard, Engine::Frontier);
            start.by_cases = true;
            Counter::new(query).resume(start).count_shard(shard, &Run::new().threads(1)).unwrap()
        };
        Partial::merge(&Vec::from_iter((0..shards).map(part))).unwrap()
    }

    #[test]
    fn the_cases_add_up_to_what_search_counts() {
        let mut random = Random::new(39, 0);
        let mut with_several_cases = 0;
        for _ in 0..150 {
            let columns = [3, 5, 5][random.below(3)];
            let board = Board::new(4, columns).unwrap().with_wrap(Wrap::Columns).unwrap();
            let closure = [Closure::Any, Closure::Open, Closure::Closed][random.below(3)];
            let plain = Query::new(board).with_closure(closure);
            let [a, b] = [0; 2].map(|_| random.below(4 * columns) as u32);
            let query = match random.below(7) {
                0 => plain.clone().with_start(a),
                1 => plain.clone().with_start(a).and_then(|query| query.with_end(b)),
                2 => plain.clone().with_required(a, b),
                3 => plain.clone().with_forbidden(a, b),
                4 => plain.clone().with_equivalence(Equivalence::Undirected),
                5 => plain.clone().with_equivalence(Equivalence::Distinct),
                _ => Ok(plain.clone()),
            };
            let query = query.unwrap_or(plain);
            let searched = Counter::new(&query).engine(Engine::Search).count(&Run::new()).unwrap();
            assert_eq!(
                by_cases(&query, 1 + random.below(3)).to_u128(),
                searched.to_u128(),
                "{query}"
            );
            let model = Model::exact(&Problem::new(&query).unwrap());
            let cases = Cases::of(&model).map_or(0, |cases| cases.all.len());
            with_several_cases += usize::from(cases > 1 && searched > 0);
        }
        assert!(with_several_cases > 40, "{with_several_cases}");
    }
}
