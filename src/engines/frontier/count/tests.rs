//! Forces each way of holding the layers, which the public interface chooses by itself.

use std::collections::BTreeSet;

use num_bigint::BigUint;

use super::{CountOptions, Event, FrontierCount, PendingSlices};
use crate::base::random::Random;
use crate::engines::frontier::plan::half::Halving;
use crate::engines::frontier::store::states::Packing::{self, Bits, Words};
use crate::engines::frontier::{FrontierPlan, Model, OrderTuning};
use crate::model::problem::Problem;
use crate::run::{Job, Shard};
use crate::{Board, Closure, Query, Run};

fn plan_for(board: &str, piece: &str, closure: Closure) -> FrontierPlan {
    let query = Query::new(board.parse().unwrap()).with_piece(piece.parse().unwrap());
    let model = Model::exact(&Problem::new(&query.with_closure(closure)).unwrap());
    FrontierPlan::new(&Job::new(&Run::new()).unwrap(), model, &OrderTuning::COUNTING).unwrap()
}

/// The count, and what was left after each slice. `None` if it does not fit.
fn count(
    plan: &FrontierPlan,
    run: &Run,
    packing: Packing,
    resumed: Option<PendingSlices>,
) -> Option<(BigUint, Vec<PendingSlices>)> {
    count_shard(plan, Shard::WHOLE, run, packing, resumed)
}

fn count_shard(
    plan: &FrontierPlan,
    shard: Shard,
    run: &Run,
    packing: Packing,
    resumed: Option<PendingSlices>,
) -> Option<(BigUint, Vec<PendingSlices>)> {
    let mut total = BigUint::ZERO;
    let mut remainders = Vec::new();
    let options = CountOptions { is_saved: false, packing: Some(packing) };
    let whole = FrontierCount::of(plan.clone(), shard);
    let count = if let Some(pending) = resumed { whole.resumed(&pending) } else { whole };
    let outcome = count.run(&Job::new(run).unwrap(), options, |event| match event {
        Event::Counted { found, pending, .. } => {
            total += found;
            remainders.push(pending.clone());
        }
        Event::Left(pending) => remainders.push(pending.clone()),
        Event::Cut { .. } => {}
    });
    outcome.ok().map(|_| (total, remainders))
}

#[test]
fn packed_counts_agree_with_words_at_every_width() {
    let mut widths = Vec::new();
    let ladders = (3..120).map(|length| (format!("4x{length}"), "wazir", Closure::Closed));
    let others = [("5x5", "knight"), ("3x70", "knight"), ("5x24", "knight"), ("5x14", "king")];
    let others = others.map(|(board, piece)| (board.to_owned(), piece, Closure::Any));
    for (board, piece, closure) in ladders.chain(others) {
        let plan = plan_for(&board, piece, closure);
        let [packed, words] =
            [Bits, Words].map(|way| count(&plan, &Run::new(), way, None).unwrap().0);
        assert_eq!(packed, words, "{board} {piece}");
        widths.push(packed.bits());
    }
    for edge in [32, 64, 96, 128] {
        assert!(widths.iter().any(|bits| (edge - 1..=edge).contains(bits)), "{edge}");
        assert!(widths.iter().any(|bits| (edge + 1..=edge + 2).contains(bits)), "{edge}");
    }
}

#[test]
fn memory_slices_disk_and_their_mixture_give_one_count() {
    let plan = plan_for("7x8", "knight", Closure::Closed);
    let folder = tempfile::tempdir().unwrap();
    let expected = BigUint::from(34_524_432_316_u64);
    let tight = Run::new().memory(24 << 20);
    let check = |run: &Run, packing, resumed| {
        let (total, remainders) = count(&plan, run, packing, resumed).unwrap();
        assert_eq!(total, expected, "{packing:?}");
        remainders
    };
    // The layers do not fit, since slices are needed without a disk and not with one.
    let sliced = check(&tight, Bits, None);
    let on_disk = tight.scratch(folder.path());
    assert!(sliced.len() > 2);
    assert_eq!(check(&on_disk, Bits, None).len(), 1);
    check(&on_disk, Words, Some(sliced[0].clone()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_centre_that_is_never_first_loses_no_path() {
    for (board, piece) in [("5x5", "knight"), ("3x7", "knight"), ("3x5", "king"), ("5x5", "wazir")]
    {
        let plain = plan_for(board, piece, Closure::Any);
        let model = plain.model.with_centre_last().unwrap();
        assert!(model.has_centre_last() && !plain.model.has_centre_last());
        let changed = FrontierPlan::with_order(model, plain.order().to_vec()).unwrap();
        let total = |plan| count(plan, &Run::new(), Words, None).unwrap().0;
        assert_eq!(total(&changed), total(&plain), "{board} {piece}");
    }
    assert!(plan_for("4x5", "king", Closure::Any).model.with_centre_last().is_none());
}

/// Every way to halve a model, each swept in the order of its vertices.
fn halves_of(problem: &Problem, model: &Model, random: &mut Random) -> Vec<FrontierPlan> {
    let by_rows = Vec::from_iter(model.graph.vertices());
    let mut by_colour = by_rows.clone();
    by_colour.sort_by_key(|&vertex| model.graph.distances(0)[vertex as usize] % 2);
    let mut shuffled = by_rows.clone();
    (1..shuffled.len()).for_each(|last| shuffled.swap(last, random.below(last + 1)));
    let mut plans = Vec::new();
    for precedence in [by_rows, by_colour, shuffled] {
        for symmetry in problem.symmetries() {
            let Some(half) = model.halved(Halving { symmetry, precedence: precedence.clone() })
            else {
                continue;
            };
            let mut order = Vec::from_iter(
                half.graph.vertices().filter(|vertex| !half.untaken().contains(vertex)),
            );
            let first = random.below(order.len());
            order.rotate_left(first);
            plans.extend(FrontierPlan::with_order(half, order).ok());
        }
    }
    plans
}

#[test]
fn half_a_sweep_and_its_shards_count_what_a_whole_one_does() {
    let mut random = Random::new(22, 0);
    let mut with_tours = [0, 0];
    for _ in 0..400 {
        let (piece, most_squares) =
            [("knight", 30), ("king", 16), ("wazir", 30), ("0,1+1,2", 16)][random.below(4)];
        let rows = 2 + random.below(4);
        let columns = (most_squares / rows - random.below(2)).min(8);
        let [square, other] = [0; 2].map(|_| random.below(rows * columns) as u32);
        let turned = |square: u32| (rows * columns) as u32 - 1 - square;
        let holes =
            [square, turned(square)].into_iter().take(2 * usize::from(random.below(3) == 0));
        let board =
            Board::new(rows, columns).unwrap().with_holes(BTreeSet::from_iter(holes)).unwrap();
        let is_closed = random.below(2) == 0;
        let query = Query::new(board).with_piece(piece.parse().unwrap());
        let query = if is_closed { query.with_closure(Closure::Closed) } else { query };
        let required = query.clone().with_required(square, other);
        let query = required
            .and_then(|query| query.with_required(turned(square), turned(other)))
            .unwrap_or(query);
        let problem = Problem::new(&query).unwrap();
        let model = Model::exact(&problem);
        let run = Run::new().threads(1);
        let whole = FrontierPlan::with_order(model.clone(), model.graph.vertices().collect());
        let expected = count(&whole.unwrap(), &run, Words, None).unwrap().0;
        for half in halves_of(&problem, &model, &mut random)
            .into_iter()
            .filter(|half| half.all_signatures() < 1e6)
        {
            let packing = [Bits, Words][random.below(2)];
            assert_eq!(count(&half, &run, packing, None).unwrap().0, expected, "{query}");
            let shards = 2 + random.below(4);
            let part =
                |index| count_shard(&half, Shard::new(index, shards).unwrap(), &run, packing, None);
            let sum: BigUint = (0..shards).map(|index| part(index).unwrap().0).sum();
            assert_eq!(sum, expected, "{query} in {shards} shards");
            with_tours[usize::from(is_closed)] += usize::from(expected != BigUint::ZERO);
        }
    }
    assert!(with_tours.iter().all(|&halves| halves > 50), "{with_tours:?}");
}

#[test]
fn a_join_carries_on_from_each_stretch() {
    let query = Query::new("8x6".parse().unwrap()).with_closure(Closure::Closed);
    let problem = Problem::new(&query).unwrap();
    let half_turn = Halving { symmetry: (0..48).rev().collect(), precedence: (0..48).collect() };
    let half = Model::exact(&problem).halved(half_turn).unwrap();
    let taken =
        Vec::from_iter(half.graph.vertices().filter(|vertex| !half.untaken().contains(vertex)));
    let plan = FrontierPlan::with_order(half, taken).unwrap();
    let run = Run::new();
    let job = Job::new(&run).unwrap();
    let mut total = BigUint::ZERO;
    let mut stops = Vec::new();
    let options = CountOptions { is_saved: true, packing: None };
    let note = |event: Event| {
        if let Event::Counted { found, pending, .. } = event {
            total += found;
            stops.push((total.clone(), pending.clone()));
        }
    };
    FrontierCount::of(plan.clone(), Shard::WHOLE).run(&job, options, note).unwrap();
    assert_eq!(total, BigUint::from(55_488_142_u32));
    assert!(
        stops.iter().filter(|(so_far, _)| BigUint::ZERO < *so_far && *so_far < total).count() > 4
    );
    for (so_far, pending) in stops {
        assert_eq!(so_far + count(&plan, &Run::new(), Bits, Some(pending)).unwrap().0, total);
    }
}
