use std::collections::BTreeMap;
use std::sync::Mutex;

use ktour::{
    Board, By, Closure, Counter, Engine, Equivalence, Error, Partial, Query, Run, Shard,
    SharedSweep,
};

use crate::reference::Spec;
use crate::specimens::{Dice, SPECIMENS, moves};

const ENGINES: [Engine; 2] = [Engine::Search, Engine::Frontier];

fn count(query: &Query, engine: Engine, run: &Run) -> String {
    Counter::new(query).engine(engine).count(run).unwrap().to_string()
}

fn engines_for(spec: &Spec) -> &'static [Engine] {
    let steps = 1..=spec.squares().len();
    let is_pinned = |step: &usize| {
        spec.clues.iter().any(|clue| clue.0 == *step)
            || (*step == 1 && spec.start.is_some())
            || (step == steps.end() && spec.end.is_some())
    };
    let inner = Vec::from_iter(steps.clone().skip_while(is_pinned));
    if inner.into_iter().rev().skip_while(is_pinned).any(|step| is_pinned(&step)) {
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

/// What each entry of a table must be, going by the reference's tours. `None` if there is no such table.
fn expected_table(spec: &Spec, by: By) -> Option<BTreeMap<Vec<u32>, usize>> {
    let is_directed = spec.equivalence == Equivalence::Directed;
    let pinned = |step| {
        spec.clues
            .iter()
            .find(|clue| clue.0 == step)
            .map(|clue| clue.1)
            .or(spec.start.filter(|_| step == 1))
    };
    let opening = Vec::from_iter((1..).map_while(pinned));
    let is_free = |square: &u32| {
        !(spec.clues.iter().any(|clue| clue.1 == *square)
            || [spec.start, spec.end].contains(&Some(*square)))
    };
    let keys: Vec<Vec<u32>> = match by {
        _ if spec.symmetry.is_some() || spec.equivalence == Equivalence::Distinct => return None,
        By::Move => moves(spec).into_iter().map(|(a, b)| vec![a, b]).collect(),
        By::Start if is_directed && spec.start.is_none() => {
            spec.squares().into_iter().map(|square| vec![square]).collect()
        }
        By::Ends if is_directed => Vec::new(),
        By::Next if spec.end.is_none() => {
            let last = *opening.last()?;
            spec.squares()
                .into_iter()
                .filter(is_free)
                .filter(|&next| spec.is_move(last, next))
                .map(|next| vec![next])
                .collect()
        }
        _ => return None,
    };
    let mut table = BTreeMap::from_iter(keys.into_iter().map(|key| (key, 0)));
    // A start tells the numberings of a cycle apart.
    for tour in (Spec { any_start: spec.any_start || by != By::Move, ..spec.clone() }).tours() {
        let keys = match by {
            By::Start => vec![vec![tour[0]]],
            By::Ends => vec![vec![tour[0], tour[tour.len() - 1]]],
            By::Move => spec.moves_of(&tour).into_iter().map(|(a, b)| vec![a, b]).collect(),
            _ => Vec::from_iter(tour.get(opening.len()).map(|&next| vec![next])),
        };
        keys.into_iter().for_each(|key| *table.entry(key).or_default() += 1);
    }
    Some(table)
}

#[test]
fn tables_agree_with_the_reference_and_sum_to_their_total() {
    let mut tables = 0;
    for ((spec, tours), by) in SPECIMENS
        .iter()
        .zip([By::Start, By::Ends, By::Move, By::Next, By::Next].into_iter().cycle())
    {
        let (Some(expected), query) = (expected_table(spec, by), spec.query()) else { continue };
        for &engine in engines_for(spec) {
            let count =
                Counter::new(&query).engine(engine).by(by).count(&Run::new().threads(1)).unwrap();
            let found = count
                .entries()
                .map(|(squares, count)| (squares.to_vec(), count.to_u128().unwrap() as usize));
            assert_eq!(BTreeMap::from_iter(found), expected, "{engine} by {by} {spec:?}");
            assert_eq!(
                count,
                if by == By::Move { tours.len() } else { expected.values().sum() },
                "{engine} by {by} {spec:?}"
            );
            tables += 1;
        }
    }
    assert!(tables > 300);
}

#[test]
fn a_table_from_one_sweep_is_the_same_when_searched_capped_or_resumed() {
    let board = |size: &str| Query::new(size.parse().unwrap());
    let with_holes = Query::new(Board::new(5, 7).unwrap().with_holes([3, 16]).unwrap());
    let king = board("4x5").with_piece("king".parse().unwrap());
    for (query, by) in [
        (board("6x7").with_closure(Closure::Closed), By::Move),
        (board("6x6").with_closure(Closure::Open), By::Move),
        (board("5x7"), By::Start),
        (board("3x12"), By::Start),
        (board("5x6").with_closure(Closure::Closed).with_any_start().unwrap(), By::Ends),
        (with_holes, By::Ends),
        (king.clone().with_required(0, 6).unwrap(), By::Ends),
        (king.with_start(13).unwrap(), By::Next),
    ] {
        let shared = || Counter::new(&query).engine(Engine::Frontier).by(by);
        let searched = || Counter::new(&query).engine(Engine::Search).by(by);
        let entries = |counter: Counter, run: &Run| {
            let table = counter.count(run).unwrap();
            Vec::from_iter(table.entries().map(|(key, count)| (key.to_vec(), count.to_string())))
        };
        let expected = entries(searched(), &Run::new());
        for memory in [4 << 20, 1 << 30] {
            assert_eq!(entries(shared(), &Run::new().memory(memory)), expected, "{query} by {by}");
        }
        let saves = Mutex::new(Vec::new());
        let saving = shared().on_save(|partial| saves.lock().unwrap().push(partial.clone()));
        assert_eq!(entries(saving, &Run::new()), expected);
        let saves = saves.into_inner().unwrap();
        for partial in saves.iter().step_by(saves.len() / 3 + 1) {
            assert_eq!(entries(shared().resume(partial.clone()), &Run::new()), expected);
        }
        let seconds = |counter: Counter| counter.estimate(&Run::new()).unwrap().seconds();
        assert!(seconds(shared().on_save(|_| {})) < 1.5 * seconds(shared()), "{query} by {by}");
    }
}

#[test]
fn requiring_and_forbidding_a_move_split_the_whole() {
    for closure in [Closure::Any, Closure::Closed] {
        let spec = Spec { closure, holes: vec![0, 41], ..Spec::knight(6, 7) };
        let number = |spec: Spec| {
            count(&spec.query(), Engine::Frontier, &Run::new()).parse::<u64>().unwrap()
        };
        let parts = [
            Spec { required: vec![(17, 30)], ..spec.clone() },
            Spec { forbidden: vec![(17, 30)], ..spec.clone() },
        ]
        .map(number);
        assert!(parts[0] > 0 && parts[1] > 0 && parts[0] + parts[1] == number(spec));
    }
}

#[test]
fn a_shared_sweep_gives_what_each_board_gives_alone() {
    for (width, leaps) in [
        (3, vec![(1, 2)]),
        (4, vec![(1, 2)]),
        (3, vec![(0, 1)]),
        (2, vec![(0, 1), (1, 1)]),
        (3, vec![(0, 1), (1, 3)]),
    ] {
        for (closure, is_wide) in
            [(Closure::Any, true), (Closure::Open, false), (Closure::Closed, true)]
        {
            let board = |length| {
                if is_wide { Spec::knight(width, length) } else { Spec::knight(length, width) }
            };
            let query = |length| Spec { leaps: leaps.clone(), closure, ..board(length) }.query();
            let mut sweep = SharedSweep::up_to(query(22).board());
            for query in (1..=22).chain([12]).map(query) {
                let shared = Counter::new(&query).sharing(&mut sweep).count(&Run::new()).unwrap();
                assert_eq!(
                    shared.to_string(),
                    count(&query, Engine::Frontier, &Run::new()),
                    "{query}"
                );
            }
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
    for kibibytes in [1000, 2000, 2500, 3000, 4500, 8000] {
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
        (Engine::Search, 7, Closure::Closed, "0/1", 6000),
        (Engine::Frontier, 8, Closure::Closed, "0/1", 3000),
        (Engine::Frontier, 6, Closure::Open, "1/2", 6000),
    ];
    for (engine, columns, closure, shard, kibibytes) in jobs {
        let (query, shard) =
            (Spec { closure, ..Spec::knight(6, columns) }.query(), shard.parse().unwrap());
        let (states, counter) = (Mutex::new(Vec::new()), || Counter::new(&query).engine(engine));
        let saving = counter().on_save(|state| states.lock().unwrap().push(state.clone()));
        let unbroken = saving.count_shard(shard, &Run::new().memory(kibibytes << 10)).unwrap();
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
        Run::new().memory(20 << 20),
    );
    let mut shares = Vec::new();
    Counter::new(&query).on_save(|_| shares.extend(run.progress().fraction())).count(&run).unwrap();
    assert!(shares.len() > 3 && shares.is_sorted() && shares[0] < 0.5, "{shares:?}");
}
