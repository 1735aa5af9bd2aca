//! Puzzles, their grades and their explanations.

use std::collections::HashSet;

use ktour::{
    Board, BoardReader, Counter, Engine, Error, Explanation, Grade, Puzzle, Puzzles, Query, Run,
    Symmetry, Tours,
};

use crate::reference::{Spec, keeps_order};
use crate::specimens::numbered_specimens;

const GRADES: [Grade; 3] = [Grade::Easy, Grade::Medium, Grade::Hard];

/// The printed numbers with their squares, the lowest first.
fn numbers(puzzle: &Puzzle) -> Vec<(usize, u32)> {
    let cells = puzzle.rows().concat().into_iter().zip(0..).filter(|cell| cell.0 > 0);
    let mut numbers = Vec::from_iter(cells.map(|(number, square)| (number as usize, square)));
    numbers.sort_unstable();
    numbers
}

fn fits_clues(tour: &[u32], clues: &[(usize, u32)]) -> bool {
    clues.iter().all(|&(step, square)| tour[step - 1] == square)
}

fn fits_waypoints(tour: &[u32], waypoints: &[(usize, u32)]) -> bool {
    let via = Vec::from_iter(waypoints.iter().map(|waypoint| waypoint.1));
    keeps_order(tour, &via) && (tour.first(), tour.last()) == (via.first(), via.last())
}

fn without(numbers: &[(usize, u32)], index: usize) -> Vec<(usize, u32)> {
    [&numbers[..index], &numbers[index + 1..]].concat()
}

fn query_of(size: &str, piece: &str) -> Query {
    Query::new(size.parse().unwrap()).with_piece(piece.parse().unwrap())
}

/// Every step that the explanation places is right, and it places them all.
fn check_explanation(puzzle: &Puzzle, run: &Run) {
    let explanation = Explanation::new(puzzle.query(), run).unwrap();
    assert_eq!(explanation.grade(), Some(puzzle.grade()), "{puzzle}{explanation}");
    let board = puzzle.query().board();
    let mut placed = Vec::from_iter(board.clues());
    for line in explanation.lines().iter().filter(|line| !line.contains(" Try ")) {
        let Some(rest) = line.strip_prefix("Step ").or(line.strip_prefix("So step ")) else {
            continue;
        };
        let words = Vec::from_iter(rest.split([' ', ',', '.']));
        placed.push((words[0].parse().unwrap(), board.square(words[3]).unwrap()));
    }
    placed.sort_unstable();
    assert!(placed.iter().map(|step| &step.1).eq(puzzle.solution()), "{puzzle}{explanation}");
}

#[test]
fn each_puzzle_has_one_solution_and_no_spare_clue_by_the_reference() {
    let run = &Run::new().threads(1);
    for (seed, (spec, tours)) in (0..).zip(numbered_specimens()) {
        let puzzles = Puzzles::new(&spec.query(), 1, seed);
        if tours.is_empty() {
            assert!(matches!(puzzles.to_vec(run), Err(Error::NoTour(_))), "{spec:?}");
            continue;
        }
        let last = tours[0].len();
        let given = [spec.start.map(|start| (1, start)), spec.end.map(|end| (last, end))];
        let given = Vec::from_iter(given.into_iter().flatten().chain(spec.clues.clone()));
        for is_zip in [false, true] {
            let puzzles = if is_zip { puzzles.clone().waypoints() } else { puzzles.clone() };
            let puzzle = &puzzles.to_vec(run).unwrap()[0];
            let fits = if is_zip { fits_waypoints } else { fits_clues };
            let solutions =
                |numbers: &[_]| Vec::from_iter(tours.iter().filter(|tour| fits(tour, numbers)));
            let numbers = numbers(puzzle);
            assert_eq!(solutions(&numbers), [puzzle.solution()], "{spec:?}\n{puzzle}");
            let is_added = |&index: &usize| match is_zip {
                true => 0 < index && index + 1 < numbers.len(),
                false => !given.contains(&numbers[index]),
            };
            for index in (0..numbers.len()).filter(is_added) {
                assert!(solutions(&without(&numbers, index)).len() > 1, "{spec:?}\n{puzzle}");
            }
            assert!(is_zip || given.iter().all(|clue| numbers.contains(clue)));
            check_explanation(puzzle, run);
            // A board with no empty square cannot show that its other mark is a hole.
            if numbers.len() < last {
                let (board, _) = BoardReader::new().read(&puzzle.to_string()).unwrap();
                let bare =
                    Board::new(spec.rows, spec.columns).unwrap().with_holes(spec.holes.clone());
                assert_eq!(board, bare.unwrap().with_clues(numbers).unwrap(), "{puzzle}");
            }
        }
    }
}

#[test]
fn the_search_engine_agrees_on_larger_boards() {
    let run = &Run::new();
    for (size, piece) in [("6", "king"), ("6", "knight"), ("3x23", "wazir"), ("2x70", "wazir")] {
        let puzzle = &Puzzles::new(&query_of(size, piece), 1, 3).to_vec(run).unwrap()[0];
        let count = |clues: Vec<_>| {
            let board = size.parse::<Board>().unwrap().with_clues(clues).unwrap();
            let query = Query::new(board).with_piece(piece.parse().unwrap());
            let searched = Counter::new(&query).engine(Engine::Search).count(run).unwrap();
            assert_eq!(Counter::new(&query).count(run).unwrap(), searched);
            searched
        };
        let numbers = numbers(puzzle);
        assert_eq!(count(numbers.clone()), 1);
        assert!((0..numbers.len()).all(|index| count(without(&numbers, index)) > 1), "{puzzle}");
        check_explanation(puzzle, run);
    }
}

/// Whether a step with one possible square, or a square with one possible step, is there to the end.
fn is_easy(spec: &Spec, mut placed: Vec<(usize, u32)>) -> bool {
    let squares = spec.squares();
    while placed.len() < squares.len() {
        let fits = |&(step, square): &(usize, u32)| {
            placed.iter().all(|&(other, at)| {
                other != step
                    && at != square
                    && (other.abs_diff(step) > 1 || spec.is_move(at, square))
            })
        };
        let all =
            (1..=squares.len()).flat_map(|step| squares.iter().map(move |&square| (step, square)));
        let possible = Vec::from_iter(all.filter(fits));
        let is_single = |own: &&(usize, u32)| {
            possible.iter().filter(|other| other.0 == own.0).count() == 1
                || possible.iter().filter(|other| other.1 == own.1).count() == 1
        };
        let Some(&single) = possible.iter().find(is_single) else { return false };
        placed.push(single);
    }
    true
}

#[test]
fn a_graded_puzzle_needs_just_the_deductions_of_its_grade() {
    let run = &Run::new();
    for leaps in [vec![(1, 2)], vec![(0, 1), (1, 1)], vec![(0, 1)]] {
        let spec = Spec { leaps, ..Spec::knight(6, 6) };
        for grade in GRADES {
            let puzzles = Puzzles::new(&spec.query(), 4, 5).grade(grade);
            for puzzle in puzzles.to_vec(run).unwrap() {
                assert_eq!(is_easy(&spec, numbers(&puzzle)), grade == Grade::Easy, "{puzzle}");
                let words = Explanation::new(puzzle.query(), run).unwrap().to_string();
                assert_eq!(words.contains(" Try "), grade == Grade::Hard);
                assert!(!words.contains("trials within trials"));
            }
            for puzzles in [puzzles.clone(), puzzles.clone().waypoints(), puzzles.symmetric_clues()]
            {
                for puzzle in puzzles.to_vec(run).unwrap() {
                    assert_eq!(puzzle.grade(), grade);
                    assert_eq!(
                        Counter::new(puzzle.query()).engine(Engine::Search).count(run).unwrap(),
                        1
                    );
                    check_explanation(&puzzle, run);
                }
            }
        }
    }
}

#[test]
fn symmetric_clues_are_the_same_after_a_half_turn() {
    let spec = Spec { leaps: vec![(0, 1), (1, 1)], clues: vec![(3, 1)], ..Spec::knight(3, 3) };
    let (tours, turned) = (spec.tours(), &spec.images(Symmetry::HalfTurn)[0]);
    for puzzle in Puzzles::new(&spec.query(), 10, 1).symmetric_clues().to_vec(&Run::new()).unwrap()
    {
        let (numbers, cells) = (numbers(&puzzle), puzzle.rows().concat());
        assert!(numbers.iter().all(|&(_, square)| cells[turned[square as usize] as usize] > 0));
        assert_eq!(tours.iter().filter(|tour| fits_clues(tour, &numbers)).count(), 1);
    }
}

#[test]
fn the_puzzles_of_a_seed_differ_and_do_not_depend_on_the_threads() {
    for (size, piece, number) in [("3x4", "knight", 60), ("8", "knight", 4)] {
        let query = query_of(size, piece);
        let made = |number, threads| {
            Puzzles::new(&query, number, 9).to_vec(&Run::new().threads(threads)).unwrap()
        };
        let puzzles = made(number, 1);
        assert_eq!(
            HashSet::<_>::from_iter(puzzles.iter().map(Puzzle::rows)).len(),
            number as usize
        );
        assert_eq!(made(number - 1, 5), puzzles[..number as usize - 1]);
    }
}

#[test]
fn the_solutions_of_a_small_board_are_its_uniform_sample() {
    let (query, run) = (query_of("6", "king"), &Run::new());
    let puzzles = Puzzles::new(&query, 20, 4).to_vec(run).unwrap();
    assert!(
        puzzles.iter().map(Puzzle::solution).eq(Tours::sample(&query, 20, 4).to_vec(run).unwrap())
    );
}
