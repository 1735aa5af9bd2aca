//! The cuts of a tree and the trace to one tour, beside the reference and a textbook backtracker.

use std::ops::ControlFlow;

use ktour::{
    Closure, Equivalence, Error, Order, Query, Run, Saving, SearchTree, Solver, Trace, TraceEnd,
    TraceEvent,
};

use crate::reference::Spec;
use crate::specimens::{Dice, SPECIMENS};

fn textbook(query: &Query) -> SearchTree<'_> {
    Saving::ALL.into_iter().fold(SearchTree::new(query), SearchTree::without)
}

fn events_of(trace: Trace) -> (Vec<TraceEvent>, TraceEnd) {
    let mut events = Vec::new();
    let end = trace.visit(&Run::new(), |event| {
        events.push(event);
        ControlFlow::Continue(())
    });
    (events, end.unwrap())
}

/// The moves and backs of plain recursion through the `leaps` in order, up to the first tour if it `stops`.
fn backtrack(spec: &Spec, leaps: &[(i64, i64)], stops: bool) -> Vec<(&'static str, usize, u32)> {
    fn enter(
        square: u32,
        path: &mut Vec<u32>,
        (spec, leaps, stops): (&Spec, &[(i64, i64)], bool),
        events: &mut Vec<(&'static str, usize, u32)>,
    ) -> bool {
        path.push(square);
        events.push(("move", path.len(), square));
        if stops && path.len() == spec.squares().len() {
            return true;
        }
        let (rows, columns) = (spec.rows as i64, spec.columns as i64);
        for (down, across) in leaps {
            let row = i64::from(square) / columns + down;
            let column = i64::from(square) % columns + across;
            let next = (row * columns + column) as u32;
            let is_on_board = (0..rows).contains(&row) && (0..columns).contains(&column);
            let is_free = is_on_board && !spec.holes.contains(&next) && !path.contains(&next);
            if is_free && enter(next, path, (spec, leaps, stops), events) {
                return true;
            }
        }
        events.push(("back", path.len(), square));
        path.pop();
        false
    }
    let mut events = Vec::new();
    let mut starts = spec.squares().into_iter();
    starts.any(|start| enter(start, &mut Vec::new(), (spec, leaps, stops), &mut events));
    events
}

const WIRTH: [(i64, i64); 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

fn small_boards() -> [Spec; 5] {
    let with_holes = Spec { holes: vec![0, 7], ..Spec::knight(4, 5) };
    [Spec::knight(1, 1), Spec::knight(3, 3), Spec::knight(3, 4), Spec::knight(4, 4), with_holes]
}

#[test]
fn every_cut_has_the_tours_of_the_reference() {
    let run = Run::new().threads(2);
    let mut dice = Dice::new(36);
    for (spec, tours) in SPECIMENS.iter() {
        let query = spec.query();
        let mut tree = SearchTree::new(&query).split_depths([dice.below(6)]);
        for saving in Saving::ALL {
            let is_too_slow = saving == Saving::Pruning && spec.squares().len() > 20;
            if dice.below(2) == 0 && !is_too_slow {
                tree = tree.without(saving);
            }
        }
        let cut = tree.measure(&run).unwrap().remove(0);
        assert_eq!(cut.count(), tours.len() as u128, "{spec:?} {tree:?}");
        let is_cyclic = spec.closure == Closure::Closed && !spec.is_pinned() && !spec.any_start;
        for subtree in cut.subtrees().iter().filter(|subtree| !is_cyclic || subtree.weight == 1) {
            let below = tours.iter().filter(|tour| tour.starts_with(&subtree.opening));
            assert_eq!(subtree.tours, below.count() as u128, "{spec:?} {tree:?} {subtree:?}");
        }
    }
}

#[test]
fn the_textbook_enters_every_path_at_any_depth() {
    for spec in small_boards() {
        let events = backtrack(&spec, &WIRTH, false);
        let moves = || events.iter().filter(|event| event.0 == "move");
        let query = spec.query();
        for cut in textbook(&query).split_depths([0, 1, 4, 9]).measure(&Run::new()).unwrap() {
            assert_eq!(cut.nodes(), moves().count() as u64, "{spec:?}");
            let length = spec.squares().len().min(cut.depth() + 1);
            assert_eq!(cut.subtrees().len(), moves().filter(|event| event.1 == length).count());
        }
    }
}

#[test]
fn each_saving_takes_nodes_off_and_no_thread_changes_them() {
    let query = Spec::knight(4, 6).query();
    let nodes = |threads| {
        let cuts = SearchTree::new(&query).measure_savings(&Run::new().threads(threads)).unwrap();
        assert!(cuts.iter().all(|cut| cut.count() == 1488));
        Vec::from_iter(cuts.iter().map(|cut| cut.nodes()))
    };
    assert!(nodes(1).len() == 4 && nodes(1).is_sorted_by(|more, fewer| more > fewer));
    assert_eq!(nodes(1), nodes(3));
}

#[test]
fn no_thread_is_on_two_subtrees_at_once_and_no_replay_beats_the_best() {
    let query = Spec::knight(4, 5).query();
    let cut = textbook(&query).split_depths([1]).measure(&Run::new().threads(3)).unwrap().remove(0);
    let replays = [1, 5, 1000].map(|workers| cut.replay(workers).unwrap());
    for timetable in replays.iter().chain([cut.timetable()]) {
        let mut free_at = vec![Default::default(); timetable.threads()];
        for shift in timetable.shifts() {
            assert!(shift.start >= free_at[shift.thread]);
            free_at[shift.thread] = shift.start + shift.length;
        }
        assert_eq!(timetable.shifts().len(), cut.subtrees().len());
    }
    let [one, five, many] = replays.map(|replay| replay.speed_up());
    assert!(one == 1.0 && 4.0 < five && five <= 5.0);
    assert!((many / cut.best_speed_up() - 1.0).abs() < 1e-3);
    assert!(matches!(cut.replay(0), Err(Error::Invalid(_))));
}

#[test]
fn without_pruning_a_trace_is_wirths_backtracker() {
    for spec in small_boards().into_iter().chain([Spec::knight(5, 5), Spec::knight(3, 7)]) {
        let query = spec.query();
        let (events, end) = events_of(Trace::new(&query).without_pruning());
        let events = Vec::from_iter(events.iter().map(|it| (it.name(), it.step, it.square)));
        assert!(events == backtrack(&spec, &WIRTH, true), "{spec:?}");
        assert_eq!(end == TraceEnd::Tour, events.last().unwrap().0 == "move");
    }
}

#[test]
fn a_trace_ends_with_the_tour_of_its_order_and_backs_only_out_of_hopeless_paths() {
    let mut dice = Dice::new(37);
    let mut reasons = std::collections::HashSet::new();
    for (spec, tours) in SPECIMENS.iter().filter(|it| it.0.equivalence == Equivalence::Directed) {
        let query = spec.query();
        let order = dice.pick(&[Order::Wirth, Order::Lexicographic, Order::Warnsdorff]);
        let mut trace = Trace::new(&query).order(order);
        if spec.squares().len() <= 12 && dice.below(2) == 0 {
            trace = trace.without_pruning();
        }
        let (events, end) = events_of(trace);
        let mut path = Vec::new();
        for event in events {
            let Some(reason) = event.reason else {
                assert!(path.last().is_none_or(|&last| spec.is_move(last, event.square)));
                path.push(event.square);
                continue;
            };
            let next = tours.get(tours.partition_point(|tour| *tour < path));
            assert!(next.is_none_or(|tour| !tour.starts_with(&path)), "{spec:?} {path:?}");
            assert!(reason.squares().iter().all(|square| !path.contains(square)), "{reason}");
            assert_eq!((path.len(), path.pop()), (event.step, Some(event.square)));
            reasons.insert(reason.to_string().chars().take(22).collect::<String>());
        }
        assert_eq!(end == TraceEnd::Tour, !tours.is_empty(), "{spec:?}");
        if end == TraceEnd::Tour && spec.symmetry.is_none() {
            let solved = Solver::new(&query).order(order).solve(&Run::new()).unwrap();
            let has_fixed_first_move = spec.closure == Closure::Closed && !spec.required.is_empty();
            assert!(tours.contains(&path), "{spec:?} {path:?}");
            assert!(has_fixed_first_move || path == solved, "{spec:?} {order}");
        }
    }
    assert!(reasons.len() >= 8, "{reasons:?}");
}

#[test]
fn a_limit_cuts_a_trace_short_only_if_it_has_more_events() {
    let query = Spec::knight(3, 4).query();
    let (all, _) = events_of(Trace::new(&query));
    for (limit, end) in [(all.len() - 1, TraceEnd::CutShort), (all.len(), TraceEnd::Tour)] {
        let limited = events_of(Trace::new(&query).limit(limit as u64));
        assert_eq!(limited, (all[..limit].to_vec(), end));
    }
}
