use std::sync::Mutex;

use ktour::{Closure, Counter, Engine, Equivalence, Error, Partial, Query, Run, Shard};

use crate::reference::Spec;
use crate::specimens::{Dice, SPECIMENS};

const ENGINES: [Engine; 2] = [Engine::Search, Engine::Frontier];

fn count(query: &Query, engine: Engine, run: &Run) -> String {
    Counter::new(query).engine(engine).count(run).unwrap().to_string()
}

fn engines_for(spec: &Spec) -> &'static [Engine] {
    let has_inner_clue =
        spec.clues.iter().any(|&(step, _)| step != 1 && step != spec.squares().len());
    if has_inner_clue || spec.equivalence == Equivalence::Distinct {
        &ENGINES[..1]
    } else {
        &ENGINES
    }
}

#[test]
fn every_engine_agrees_with_the_reference() {
    let mut dice = Dice::new(1);
    for (spec, tours) in &*SPECIMENS {
        let (query, expected) = (spec.query(), tours.len().to_string());
        let run = Run::new().threads(1 + dice.below(3)).split_depth(dice.below(25));
        assert_eq!(Counter::new(&query).count(&run).unwrap().to_string(), expected, "{spec:?}");
        for &engine in engines_for(spec) {
            assert_eq!(count(&query, engine, &run), expected, "{engine} {spec:?}");
        }
    }
}

#[test]
fn by_start_gives_what_each_start_would() {
    let is_fit = |spec: &Spec| spec.start.is_none() && spec.equivalence == Equivalence::Directed;
    for (spec, _) in SPECIMENS.iter().filter(|(spec, _)| is_fit(spec)).step_by(3) {
        let query = spec.query();
        let from = |&start: &u32| Spec { start: Some(start), ..spec.clone() }.query();
        let expected: Vec<_> = spec
            .squares()
            .iter()
            .map(|start| count(&from(start), Engine::Search, &Run::new()))
            .collect();
        for &engine in engines_for(spec) {
            let grid = Counter::new(&query).engine(engine).by_start().count(&Run::new()).unwrap();
            let found: Vec<_> = spec
                .squares()
                .iter()
                .map(|&start| grid.starting_at(start).unwrap().to_string())
                .collect();
            assert_eq!(found, expected, "{engine} {spec:?}");
        }
    }
}

#[test]
fn shards_add_up_however_many_there_are() {
    let mut dice = Dice::new(2);
    for (spec, tours) in SPECIMENS.iter().step_by(3) {
        let (query, shards) = (spec.query(), dice.pick(&[1, 2, 3, 7, 40]));
        for &engine in engines_for(spec) {
            let part = |index| {
                let run = Run::new().threads(1 + index % 3);
                Counter::new(&query)
                    .engine(engine)
                    .count_shard(Shard::new(index, shards).unwrap(), &run)
                    .unwrap()
            };
            let parts: Vec<_> = (0..shards).rev().map(part).collect();
            assert_eq!(
                Partial::merge(&parts).unwrap().to_u128(),
                Some(tours.len() as u128),
                "{engine} {spec:?}"
            );
        }
    }
}

#[test]
fn engines_agree_on_larger_boards_with_holes_and_on_their_transposes() {
    let (mut dice, mut with_tours) = (Dice::new(3), 0);
    for _ in 0..60 {
        let (rows, columns, leaps) = dice.pick(&[
            (5, 6, (1, 2)),
            (4, 8, (1, 2)),
            (3, 12, (1, 2)),
            (6, 6, (0, 1)),
            (2, 40, (0, 1)),
            (2, 70, (0, 1)),
        ]);
        let mut spec = Spec { leaps: vec![leaps], ..Spec::knight(rows, columns) };
        spec.closure = dice.pick(&[Closure::Any, Closure::Open, Closure::Closed]);
        for _ in 0..dice.below(3) {
            spec.holes.push(dice.pick(&spec.squares()));
        }
        spec.start = (dice.below(3) == 0).then(|| dice.pick(&spec.squares()));
        let flip = |square: u32| square % columns as u32 * rows as u32 + square / columns as u32;
        let holes = spec.holes.iter().copied().map(flip).collect();
        let transposed = Spec {
            rows: columns,
            columns: rows,
            holes,
            start: spec.start.map(flip),
            ..spec.clone()
        };
        let expected = count(&spec.query(), Engine::Search, &Run::new());
        with_tours += usize::from(expected != "0");
        assert_eq!(count(&spec.query(), Engine::Frontier, &Run::new()), expected, "{spec:?}");
        for engine in ENGINES {
            assert_eq!(
                count(&transposed.query(), engine, &Run::new()),
                expected,
                "{engine} {transposed:?}"
            );
        }
    }
    assert!(with_tours >= 20);
}

#[test]
fn search_works_up_to_512_squares() {
    let ladder =
        |columns| Spec { leaps: vec![(0, 1)], start: Some(0), ..Spec::knight(2, columns) }.query();
    assert_eq!(count(&ladder(256), Engine::Search, &Run::new()), "256");
    let too_large = Counter::new(&ladder(257)).engine(Engine::Search).count(&Run::new());
    assert!(matches!(too_large, Err(Error::Invalid(reason)) if reason.contains("512")));
}

#[test]
fn tiny_memory_caps_give_the_same_count() {
    let (query, mut sliced) =
        (Spec { closure: Closure::Closed, ..Spec::knight(6, 8) }.query(), false);
    for kibibytes in [1000, 4500, 5000, 6000, 8000] {
        let mut saves = 0;
        let counter = Counter::new(&query).engine(Engine::Frontier).on_save(|_| saves += 1);
        match counter.count(&Run::new().memory(kibibytes << 10)) {
            Ok(count) => {
                assert_eq!(count.to_string(), "110976284");
                sliced |= saves > 2;
            }
            Err(error) => {
                assert!(matches!(error, Error::OutOfReach(_)) && kibibytes < 8000, "{error}")
            }
        }
    }
    assert!(sliced, "no cap was small enough to force slices");
    assert_eq!(
        count(&Spec::knight(5, 6).query(), Engine::Search, &Run::new().memory(1024)),
        "37568"
    );
}

#[test]
fn a_count_carries_on_from_every_state_that_it_saved() {
    let jobs = [
        (Engine::Search, 7, Closure::Closed, "0/1"),
        (Engine::Frontier, 8, Closure::Closed, "0/1"),
        (Engine::Frontier, 6, Closure::Open, "1/2"),
    ];
    for (engine, columns, closure, shard) in jobs {
        let (query, shard) =
            (Spec { closure, ..Spec::knight(6, columns) }.query(), shard.parse().unwrap());
        let (states, counter) = (Mutex::new(Vec::new()), || Counter::new(&query).engine(engine));
        let saving = counter().on_save(|state| states.lock().unwrap().push(state.clone()));
        let unbroken = saving.count_shard(shard, &Run::new().memory(6 << 20)).unwrap();
        let states = states.into_inner().unwrap();
        assert!(states.len() > 2);
        for state in states.iter().step_by(states.len().div_ceil(8)) {
            assert_eq!(
                counter().resume(state.clone()).count_shard(shard, &Run::new().threads(3)).unwrap(),
                unbroken
            );
        }
    }
}

#[test]
fn shards_that_overlap_are_refused_though_their_fingerprints_agree() {
    let query = Spec::knight(5, 6).query();
    for engine in ENGINES {
        let part = |index| {
            Counter::new(&query)
                .engine(engine)
                .count_shard(Shard::new(index, 2).unwrap(), &Run::new())
        };
        let mut stored = serde_json::to_value([part(0).unwrap(), part(1).unwrap()]).unwrap();
        stored[1]["tiles"][0]["from"] = serde_json::json!([0]);
        let refusal = Partial::merge(&serde_json::from_value::<Vec<Partial>>(stored).unwrap());
        assert!(matches!(refusal, Err(Error::Invalid(reason)) if reason.contains("does not meet")));
    }
}

#[test]
fn the_bar_only_moves_forward_through_slices() {
    let (query, run) = (
        Spec { closure: Closure::Closed, ..Spec::knight(7, 8) }.query(),
        Run::new().memory(32 << 20),
    );
    let mut shares = Vec::new();
    Counter::new(&query).on_save(|_| shares.extend(run.progress().fraction())).count(&run).unwrap();
    assert!(shares.len() > 3 && shares.is_sorted() && shares[0] < 0.5, "{shares:?}");
}
