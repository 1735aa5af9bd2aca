use std::ops::ControlFlow;
use std::time::Duration;

use ktour::{Bookmark, Checker, Error, Run, Shard, Tours};

use crate::reference::Spec;
use crate::specimens::{Dice, SPECIMENS};

pub fn raw_bytes(tours: Tours, run: &Run, mut batches: usize) -> (Vec<u8>, Bookmark) {
    let mut bytes = Vec::new();
    let encoder = || |tours: &[u32]| tours.iter().map(|&square| square as u8).collect();
    let write = |batch: &[u8], _: &Bookmark| {
        bytes.extend(batch);
        batches -= 1;
        if batches == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let bookmark = tours.encode(run, encoder, write).unwrap();
    (bytes, bookmark)
}

#[test]
fn lists_match_the_reference_whole_limited_and_sharded() {
    let mut dice = Dice::new(4);
    for (spec, tours) in &*SPECIMENS {
        let (all, run) = (
            Tours::all(&spec.query()),
            Run::new().threads(1 + dice.below(3)).split_depth(dice.below(25)),
        );
        assert_eq!(&all.clone().to_vec(&run).unwrap(), tours, "{spec:?}");
        let limit = dice.below(tours.len() + 2);
        assert_eq!(
            all.clone().limit(limit as u64).to_vec(&run).unwrap(),
            tours[..limit.min(tours.len())],
            "{spec:?}"
        );
        let shards = dice.pick(&[2, 3, 11]);
        let part =
            |index| all.clone().shard(Shard::new(index, shards).unwrap()).to_vec(&run).unwrap();
        assert_eq!(&(0..shards).flat_map(part).collect::<Vec<_>>(), tours, "{spec:?}");
    }
}

#[test]
fn threads_depth_and_memory_never_change_a_list() {
    let query = Spec::knight(5, 6).query();
    let expected = Tours::all(&query).to_vec(&Run::new()).unwrap();
    let mut checker = Checker::new(&query);
    assert!(expected.len() == 37_568 && expected.is_sorted_by(|a, b| a < b));
    assert!(expected.iter().all(|tour| checker.check(tour).is_ok()));
    for (threads, depth, memory) in [
        (1, 0, 1 << 30),
        (2, 1, 1 << 12),
        (3, 9, 1 << 16),
        (8, 29, 1 << 20),
        (2, usize::MAX, 1 << 30),
    ] {
        let run = Run::new().threads(threads).split_depth(depth).memory(memory);
        assert!(
            Tours::all(&query).to_vec(&run).unwrap() == expected,
            "{threads} threads, depth {depth}"
        );
    }
}

#[test]
fn a_job_carries_on_from_any_bookmark() {
    let (query, small) = (Spec::knight(5, 6).query(), Spec::knight(5, 5).query());
    let jobs = [
        Tours::all(&query),
        Tours::all(&query).limit(20_000),
        Tours::all(&query).shard(Shard::new(1, 3).unwrap()),
        Tours::sample(&query, 30_000, 5).shard(Shard::new(1, 2).unwrap()),
        Tours::sample(&small, 1728, 5).unique(),
    ];
    for job in jobs {
        let (mut bytes, mut bookmark) = raw_bytes(job.clone(), &Run::new(), 1);
        assert!(!bookmark.is_complete());
        for turn in 1.. {
            let run = Run::new().threads(1 + turn % 3).split_depth(turn % 7);
            let (more, next) = raw_bytes(job.clone().resume(bookmark).unwrap(), &run, 1 + turn);
            bytes.extend(more);
            bookmark = next;
            if bookmark.is_complete() {
                break;
            }
        }
        assert!(bytes == raw_bytes(job, &Run::new(), usize::MAX).0, "{bookmark}");
    }
}

#[test]
fn an_endless_list_can_be_stopped_in_three_ways() {
    let (all, run) = (Tours::all(&Spec::knight(8, 8).query()), Run::new());
    assert_eq!(all.clone().visit(&run, |_| ControlFlow::Break(())), Ok(()));
    let brief = Run::new().time_limit(Duration::from_millis(50));
    assert_eq!(all.clone().visit(&brief, |_| ControlFlow::Continue(())), Err(Error::TimeLimit));
    let cancel = |_: &[u32]| {
        run.cancel();
        ControlFlow::Continue(())
    };
    assert_eq!(all.visit(&run, cancel), Err(Error::Cancelled));
    assert!(run.progress().tours() > Some(0.0));
}

#[test]
fn the_checker_accepts_exactly_the_tours_of_the_reference() {
    for (spec, tours) in SPECIMENS.iter().step_by(2) {
        let mut checker = Checker::new(&spec.query());
        let unselected = Spec {
            leaps: spec.leaps.clone(),
            holes: spec.holes.clone(),
            ..Spec::knight(spec.rows, spec.columns)
        };
        let mut accepted = unselected.tours();
        accepted.push(spec.squares());
        accepted.retain_mut(|tour| checker.canonicalise(tour).is_ok());
        accepted.sort_unstable();
        accepted.dedup();
        assert_eq!(&accepted, tours, "{spec:?}");
    }
}
