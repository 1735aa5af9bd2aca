//! Forces each way of holding the layers, which the public interface chooses by itself.

use num_bigint::BigUint;

use super::{CountOptions, Event, FrontierCount, PendingSlices};
use crate::frontier::store::states::Packing::{self, Bits, Words};
use crate::frontier::{FrontierPlan, Model, OrderTuning};
use crate::problem::Problem;
use crate::run::{Job, Shard};
use crate::{Closure, Query, Run};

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
    let mut total = BigUint::ZERO;
    let mut remainders = Vec::new();
    let options = CountOptions { is_saved: false, packing: Some(packing) };
    let whole = FrontierCount::of(plan.clone(), Shard::WHOLE);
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
