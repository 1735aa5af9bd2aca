//! Measures, histograms and best tours, against plain geometry on the tours of the reference.

use std::collections::{BTreeMap, BTreeSet};

use ktour::{
    By, Closure, Count, Counter, Engine, Equivalence, Error, Measure, Measurer, Partial, Query,
    Run, Shard, Solver, Tours,
};

use crate::reference::Spec;
use crate::specimens::{Dice, SPECIMENS};

const ENGINES: [Engine; 2] = [Engine::Search, Engine::Frontier];

fn plain_value(spec: &Spec, measure: Measure, tour: &[u32]) -> u64 {
    let point = |&square: &u32| {
        ((square as usize / spec.columns) as f64, (square as usize % spec.columns) as f64)
    };
    let wraps = |steps: usize| if spec.closure == Closure::Closed { steps } else { 0 };
    let points = |extra: usize| Vec::from_iter(tour.iter().chain(&tour[..wraps(extra)]).map(point));
    if measure == Measure::Crossings {
        type Point = (f64, f64);
        let side =
            |a: Point, b: Point, c: Point| (b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0);
        let parts =
            |a: &[Point], b: &[Point]| side(a[0], a[1], b[0]) * side(a[0], a[1], b[1]) < 0.0;
        let points = points(1);
        let pairs = points.windows(2).flat_map(|a| points.windows(2).map(move |b| (a, b)));
        return pairs.filter(|(a, b)| parts(a, b) && parts(b, a)).count() as u64 / 2;
    }
    let counts = |corner: &&[(f64, f64)]| {
        let [a, b] =
            [corner[0], corner[2]].map(|end| (end.0 - corner[1].0).atan2(end.1 - corner[1].1));
        let degrees = (180.0 - ((a - b).abs().to_degrees() - 180.0).abs()).round() as u8;
        match measure {
            Measure::Angle(wanted) => degrees == wanted,
            Measure::Acute => degrees < 90,
            Measure::Obtuse => degrees > 90,
            _ => degrees != 180,
        }
    };
    points(2).windows(3).filter(counts).count() as u64
}

/// Every other specimen, with a measure.
fn measured_specimens() -> impl Iterator<Item = (&'static Spec, &'static [Vec<u32>], Measure)> {
    SPECIMENS.iter().zip(0..).step_by(2).map(|((spec, tours), seed)| {
        let mut dice = Dice::new(seed);
        let any = dice.pick(&Measure::all_of(&spec.query()).unwrap());
        (spec, &tours[..], dice.pick(&[any, any, Measure::Crossings]))
    })
}

/// The query for the best tours, their value, and they themselves.
fn best_of(
    spec: &Spec,
    tours: &[Vec<u32>],
    measure: Measure,
) -> (Query, Option<u64>, Vec<Vec<u32>>) {
    let values = || tours.iter().map(|tour| plain_value(spec, measure, tour));
    let (query, optimum) = match tours.len() % 3 {
        0 => (spec.query().with_most(measure), values().max()),
        _ => (spec.query().with_fewest(measure), values().min()),
    };
    let best = tours.iter().zip(values()).filter(|&(_, value)| Some(value) == optimum);
    (query.unwrap(), optimum, best.map(|(tour, _)| tour.clone()).collect())
}

/// `None` where the frontier engine says that the piece has too many moves.
fn counted(counter: Counter, engine: Engine) -> Option<Count> {
    match counter.engine(engine).count(&Run::new().threads(1)) {
        Err(Error::OutOfReach(reason)) if reason.contains("too many moves") => None,
        count => Some(count.unwrap()),
    }
}

fn bars(count: &Count) -> BTreeMap<u64, u128> {
    count.histogram().map(|(value, tours)| (value, tours.to_u128().unwrap())).collect()
}

fn closed(board: &str) -> Query {
    let query = Query::new(board.parse().unwrap()).with_closure(Closure::Closed);
    query.with_equivalence(Equivalence::Undirected).unwrap()
}

#[test]
fn every_measure_of_a_tour_is_that_of_plain_geometry() {
    for (spec, tours) in SPECIMENS.iter() {
        let mut measurer = Measurer::new(&spec.query()).unwrap();
        let measures = measurer.measures().to_vec();
        for tour in tours.iter().step_by(1 + tours.len() / 5) {
            let expected =
                Vec::from_iter(measures.iter().map(|&measure| plain_value(spec, measure, tour)));
            assert_eq!(measurer.measure(tour).unwrap().values(), expected, "{spec:?} {tour:?}");
        }
    }
}

#[test]
fn a_tour_is_magic_if_its_rows_and_its_columns_add_up_alike() {
    let query =
        Query::new("2x4".parse().unwrap()).with_piece("0,1+1,1+0,2+1,2+0,3+1,3".parse().unwrap());
    let mut measurer = Measurer::new(&query).unwrap();
    let mut magic = 0;
    for tour in Tours::all(&query).to_vec(&Run::new()).unwrap() {
        let step = |square: u32| 1 + tour.iter().position(|&own| own == square).unwrap();
        let is_magic = (0..4).map(step).sum::<usize>() == 18
            && (0..4).all(|top| step(top) + step(top + 4) == 9);
        assert_eq!(measurer.measure(&tour).unwrap().is_magic(), is_magic, "{tour:?}");
        magic += usize::from(is_magic);
    }
    assert_eq!(magic, 48);
}

#[test]
fn both_engines_give_the_histogram_of_the_reference() {
    for (spec, tours, measure) in measured_specimens() {
        let mut expected = BTreeMap::new();
        tours
            .iter()
            .for_each(|tour| *expected.entry(plain_value(spec, measure, tour)).or_insert(0) += 1);
        let query = spec.query();
        for count in ENGINES
            .into_iter()
            .filter_map(|engine| counted(Counter::new(&query).by_measure(measure), engine))
        {
            assert_eq!(bars(&count), expected, "{spec:?} by {measure} on {}", count.engine());
            assert_eq!(count, tours.len());
        }
    }
}

#[test]
fn both_engines_find_the_optimum_of_the_reference() {
    let mut bounded = 0;
    for (spec, tours, measure) in measured_specimens() {
        let (query, optimum, best) = best_of(spec, tours, measure);
        for count in ENGINES.into_iter().filter_map(|engine| counted(Counter::new(&query), engine))
        {
            let found = (count.optimum(), count.to_u128());
            assert_eq!(
                found,
                (optimum, Some(best.len() as u128)),
                "{query}: {spec:?} on {}",
                count.engine()
            );
            bounded += usize::from(count.engine() == Engine::Frontier && !best.is_empty());
        }
    }
    assert!(bounded > 150, "the bounded method counted only {bounded}");
}

#[test]
fn the_best_tours_are_listed_sampled_and_solved() {
    let run = Run::new().threads(1);
    for (spec, tours, measure) in measured_specimens().step_by(3) {
        let (query, _, best) = best_of(spec, tours, measure);
        assert_eq!(Tours::all(&query).to_vec(&run).unwrap(), best, "{query}: {spec:?}");
        let part =
            |index| Tours::all(&query).shard(Shard::new(index, 3).unwrap()).to_vec(&run).unwrap();
        assert_eq!(Vec::from_iter((0..3).flat_map(part)), best, "{query}: {spec:?}");
        match (Solver::new(&query).solve(&run), Tours::sample(&query, 5, 1).to_vec(&run)) {
            (Ok(tour), Ok(sample)) => {
                assert!(sample.iter().chain([&tour]).all(|it| best.contains(it)), "{query}")
            }
            (Err(Error::NoTour(_)), Err(Error::NoTour(_))) => assert!(best.is_empty(), "{query}"),
            other => panic!("{query}: {other:?}"),
        }
    }
}

#[test]
fn merged_shards_keep_the_best() {
    for (spec, tours, measure) in measured_specimens().step_by(5) {
        let (query, optimum, best) = best_of(spec, tours, measure);
        for engine in ENGINES {
            let part = |index| {
                Counter::new(&query)
                    .engine(engine)
                    .count_shard(Shard::new(index, 3)?, &Run::new().threads(1))
            };
            let Ok(parts) = (0..3).map(part).collect::<Result<Vec<_>, _>>() else {
                assert!(counted(Counter::new(&query), engine).is_none(), "{query}");
                continue;
            };
            let count = Partial::merge(&parts).unwrap();
            assert_eq!(
                (count.optimum(), count.to_u128()),
                (optimum, Some(best.len() as u128)),
                "{query}: {spec:?}"
            );
        }
    }
}

#[test]
fn a_table_of_the_best_tours_has_the_entries_of_a_plain_table() {
    let run = Run::new();
    let entries = |count: Count| {
        let entries = count.entries().map(|(key, tours)| (key.to_vec(), tours.to_string()));
        (count.to_string(), Vec::from_iter(entries))
    };
    // No wazir's tour has a crossing, so all are best.
    let wazir = Query::new("4x4".parse().unwrap()).with_piece("wazir".parse().unwrap());
    let holed = Query::new("3x5".parse::<ktour::Board>().unwrap().with_holes([0]).unwrap());
    for query in [wazir.clone(), holed.with_piece(wazir.piece().clone())] {
        for closure in [Closure::Any, Closure::Closed] {
            for by in [By::Start, By::Ends, By::Move, By::Next] {
                let query = query.clone().with_closure(closure);
                let query = if by == By::Next { query.with_start(6).unwrap() } else { query };
                let expected = entries(Counter::new(&query).by(by).count(&run).unwrap());
                let best = query.with_fewest(Measure::Crossings).unwrap();
                for engine in ENGINES {
                    assert_eq!(
                        entries(counted(Counter::new(&best).by(by), engine).unwrap()),
                        expected,
                        "{best} by {by}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_bounds_lose_no_tour_of_a_histogram() {
    let open = Query::new("5x6".parse().unwrap()).with_closure(Closure::Open);
    for query in [closed("6x7"), closed("3x30"), open] {
        for measure in [Measure::Angle(90), Measure::Obtuse, Measure::Crossings] {
            let bars = bars(&Counter::new(&query).by_measure(measure).count(&Run::new()).unwrap());
            let ends = [
                (query.clone().with_fewest(measure), bars.first_key_value()),
                (query.clone().with_most(measure), bars.last_key_value()),
            ];
            for (best, bar) in ends {
                let count = counted(Counter::new(&best.unwrap()), Engine::Frontier).unwrap();
                assert_eq!(
                    count.optimum().zip(count.to_u128()),
                    bar.map(|(&a, &b)| (a, b)),
                    "{query} by {measure}"
                );
            }
        }
    }
}

#[test]
fn a_long_histogram_adds_up_to_the_count_beyond_64_bits() {
    let query = closed("3x70");
    let count = Counter::new(&query).by_measure(Measure::Acute).count(&Run::new()).unwrap();
    assert!(count > u64::MAX);
    assert_eq!(count.to_string(), Counter::new(&query).count(&Run::new()).unwrap().to_string());
}

#[test]
fn very_many_best_tours_are_listed_in_order_and_sampled_evenly() {
    let run = Run::new();
    let wazir =
        |board: &str| Query::new(board.parse().unwrap()).with_piece("wazir".parse().unwrap());
    let cycles = wazir("6x8").with_closure(Closure::Closed);
    let paths = wazir("6x6");
    let queries = [
        cycles.clone().with_equivalence(Equivalence::Undirected).unwrap(),
        cycles.clone().with_end(9).unwrap(),
        cycles.with_opening(&[9, 10]).unwrap(),
        paths.clone().with_equivalence(Equivalence::Undirected).unwrap(),
        wazir("6x7").with_end(8).unwrap(),
        paths,
    ];
    for query in queries {
        let best = query.clone().with_most(Measure::Crossings).unwrap();
        let all = Tours::all(&query).to_vec(&run).unwrap();
        assert!(Tours::all(&best).to_vec(&run).unwrap() == all, "{best}");
        let ranks = Tours::sample(&best, 2000, 1).to_vec(&run).unwrap();
        let ranks = BTreeSet::from_iter(ranks.iter().map(|tour| all.binary_search(tour).unwrap()));
        let in_first_half = ranks.range(..all.len() / 2).count();
        assert!(ranks.len() > 1800 && in_first_half.abs_diff(ranks.len() / 2) < 100, "{best}");
    }
}

#[test]
fn slices_and_every_saved_state_lead_to_the_same_count() {
    let query = closed("6x8").with_fewest(Measure::Angle(53)).unwrap();
    let expected = Counter::new(&query).count(&Run::new()).unwrap();
    let (mut states, run) = (Vec::new(), Run::new().memory(400 << 10));
    let counter =
        Counter::new(&query).on_save(|state| states.push(serde_json::to_string(state).unwrap()));
    assert_eq!(counter.count(&run).unwrap(), expected);
    assert!(states.iter().any(|state| state.contains(r#""halvings":1"#)));
    for state in states.iter().step_by(1 + states.len() / 4) {
        let resumed = Counter::new(&query).resume(serde_json::from_str(state).unwrap());
        assert_eq!(resumed.count(&Run::new()).unwrap(), expected);
    }
}

/// The figures are those of Knuth, The Art of Computer Programming, pre-fascicle 8A.
#[test]
fn the_quicker_extremes_of_the_chessboard_are_the_published_ones() {
    let most = |measure| closed("8x8").with_most(measure).unwrap();
    let fewest = |measure| closed("8x8").with_fewest(measure).unwrap();
    for (query, optimum, tours) in [
        (most(Measure::Angle(37)), 29, 136),
        (most(Measure::Angle(90)), 39, 48),
        (most(Measure::Angle(143)), 25, 32),
        (most(Measure::Acute), 42, 56),
        (fewest(Measure::Angle(90)), 2, 1152),
        (fewest(Measure::Acute), 4, 28_068),
        (fewest(Measure::Turns), 45, 112),
    ] {
        let count = Counter::new(&query).count(&Run::new()).unwrap();
        assert_eq!((count.optimum(), count.to_u128()), (Some(optimum), Some(tours)), "{query}");
    }
}
