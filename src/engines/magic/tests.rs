//! Each set of rules and of instructions, against a search that knows only the definition.

use super::*;
use crate::model::query::Closure;
use crate::run::Run;

fn query(size: &str, piece: &str) -> Query {
    Query::new(size.parse().unwrap()).with_piece(piece.parse().unwrap()).with_magic().unwrap()
}

/// Each has magic tours. Some of the pieces change colour with every move, and some do not.
pub(super) fn problems() -> impl Iterator<Item = Problem> {
    let queries = [
        query("2x6", "king"),
        query("2x8", "0,1+1,2"),
        query("8x2", "0,1+1,4"),
        query("2x10", "king"),
        query("4x4", "0,1+2,3"),
        query("4x4", "0,1+2,2"),
        query("4x4", "1,1+0,3"),
        query("4x4", "1,2+0,3"),
        query("4x4", "1,2+0,2"),
        query("4x4", "0,1+1,2").with_closure(Closure::Closed),
        query("4x4", "0,1+1,2").with_start(5).unwrap(),
        query("4x4", "0,1+1,2").with_end(1).unwrap(),
    ];
    queries.into_iter().map(|query| Problem::new(&query).unwrap())
}

/// Whether each line could still reach its sum, if its free squares could take any numbers that are left.
fn could_be_magic(problem: &Problem, path: &[u32]) -> bool {
    let ((rows, columns), last) = (problem.embedding.extent(), problem.len());
    let mut lines = [vec![(0, columns, columns); rows], vec![(0, rows, rows); columns]];
    for (number, &vertex) in (1..).zip(path) {
        let (row, column) = problem.embedding.position(vertex);
        for (lines, index) in lines.iter_mut().zip([row, column]) {
            let (sum, free, _) = &mut lines[index];
            (*sum, *free) = (*sum + number, *free - 1);
        }
    }
    lines.iter().flatten().all(|&(sum, free, length)| {
        (sum + free * (path.len() + 1)..=sum + free * last).contains(&(length * (last + 1) / 2))
    })
}

/// The magic tours in list order, less those of which `step` turns down a move.
pub(super) fn plain_search<S>(
    problem: &Problem,
    first: S,
    mut step: impl FnMut(&S, usize, u32) -> Option<S>,
) -> Vec<Vec<u32>> {
    let mut tours = Vec::new();
    let mut stack = vec![(Vec::<u32>::new(), first)];
    while let Some((path, state)) = stack.pop() {
        if path.len() == problem.len() && problem.admits(&path) {
            tours.push(path.clone());
        }
        let is_move = |&to: &u32| path.last().is_none_or(|&from| problem.graph.joins(from, to));
        for vertex in problem.graph.vertices().filter(is_move).filter(|to| !path.contains(to)) {
            let longer = [&path[..], &[vertex]].concat();
            if could_be_magic(problem, &longer) {
                stack.extend(step(&state, longer.len(), vertex).map(|state| (longer, state)));
            }
        }
    }
    tours.sort_unstable();
    tours
}

/// What the general rules find, and then the tuned ones with each set of instructions.
fn found_in_each_way(problem: &Problem, depth: usize) -> Vec<Vec<Vec<u32>>> {
    let run = Run::new();
    let lines = MagicLines::new(problem);
    let job = &Job::new(&run).unwrap();
    let find = |instructions| {
        let tree = tree_of(problem, &lines, Classes::of(problem), instructions);
        let mut search = tree.searcher(job);
        let classes = tree.classes();
        let prefixes = tree.prefixes(job, depth, &[], &|_| true);
        let paths = prefixes.flat_map(|prefix| search(&prefix.unwrap()).unwrap());
        let is_wanted = |path: &Vec<u32>| {
            lines.add_up(path) && problem.admits(path) && classes.is_representative(path)
        };
        let mut tours = Vec::from_iter(paths.filter(is_wanted).flat_map(|it| classes.members(&it)));
        tours.sort_unstable();
        tours
    };
    [None].into_iter().chain(Instructions::all().map(Some)).map(find).collect()
}

#[test]
fn every_way_finds_what_the_plain_search_does() {
    for (index, problem) in problems().enumerate() {
        let tours = plain_search(&problem, (), |(), _, _| Some(()));
        assert!(!tours.is_empty(), "problem {index}");
        for found in found_in_each_way(&problem, 1 + index % 4) {
            assert_eq!(found, tours, "problem {index}");
        }
    }
}

#[test]
fn rounds_meet_every_tour_once_and_stop_when_asked() {
    let query = query("4x4", "0,1+1,2");
    let run = Run::new();
    let problem = Problem::new(&query).unwrap();
    let first = |wanted: usize| {
        let search = MagicSearch::new(&Job::new(&run).unwrap(), &query, &problem, Shard::WHOLE);
        let mut tours = Vec::new();
        let take = |tour| {
            tours.push(tour);
            if tours.len() < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        search.unwrap().run_in_rounds(5, &Job::new(&run).unwrap(), take).unwrap();
        tours
    };
    let mut all = first(usize::MAX);
    assert_eq!(first(3), all[..3]);
    all.sort_unstable();
    assert_eq!(all, plain_search(&problem, (), |(), _, _| Some(())));
}

/// These fill the registers and the batches, and on 8x8 every bit and the highest sums.
#[test]
fn the_ways_agree_on_larger_boards() {
    let opening = [61, 55, 38, 44, 27, 10, 0, 17, 2, 8, 25, 19, 36, 53, 63, 46, 31, 14, 4, 21];
    for query in [
        query("4x6", "1,2+0,3"),
        query("6x4", "1,2+2,3"),
        query("8", "knight").with_opening(&opening).unwrap(),
    ] {
        let found = found_in_each_way(&Problem::new(&query).unwrap(), 2);
        assert!(!found[0].is_empty() && found.iter().all(|tours| *tours == found[0]), "{query}");
    }
}
