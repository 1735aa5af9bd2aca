//! Datasets and the steps that still lead to a tour, beside the plain reference.

use std::collections::{HashMap, HashSet};

use ktour::{
    Closure, Completer, DataSplit, Dataset, DatasetRow, Equivalence, Error, Question, Run, Task,
};

use crate::reference::Spec;
use crate::specimens::{Dice, SPECIMENS};

fn rows_of(dataset: &Dataset, threads: usize) -> Result<Vec<(DataSplit, DatasetRow)>, Error> {
    let mut all = Vec::new();
    dataset.visit(&Run::new().threads(threads), |split, rows| {
        all.extend(rows.into_iter().map(|row| (split, row)));
        Ok(())
    })?;
    Ok(all)
}

fn question_of(row: &DatasetRow) -> Question {
    let DatasetRow { board, piece, closed, opening, .. } = row.clone();
    Question { board, piece, closed, opening, solvable: None }
}

fn king(rows: usize, columns: usize) -> Spec {
    Spec { leaps: vec![(0, 1), (1, 1)], ..Spec::knight(rows, columns) }
}

/// The moves of a path, with the one that closes a tour, in the least of the eight positions of its board. Two paths
/// have the same drawing exactly when one is a rotation, reflection, reversal or numbering of the other.
fn drawing(spec: &Spec, path: &[u32]) -> Vec<[(usize, usize); 2]> {
    let is_cycle =
        path.len() == spec.squares().len() && spec.is_move(path[0], path[path.len() - 1]);
    let walk = [path, &path[..usize::from(is_cycle)]].concat();
    let turned = |way: usize| {
        let place = |square: u32| {
            let (row, column) = (square as usize / spec.columns, square as usize % spec.columns);
            let row = if way & 1 == 0 { row } else { spec.rows - 1 - row };
            let column = if way & 2 == 0 { column } else { spec.columns - 1 - column };
            if way & 4 == 0 { (row, column) } else { (column, row) }
        };
        let line =
            |pair: &[u32]| [place(pair[0]).min(place(pair[1])), place(pair[0]).max(place(pair[1]))];
        let mut lines = Vec::from_iter(walk.windows(2).map(line));
        lines.sort_unstable();
        lines.push(
            [if way & 4 == 0 { (spec.rows, spec.columns) } else { (spec.columns, spec.rows) }; 2],
        );
        lines
    };
    (0..8).map(turned).min().unwrap()
}

#[test]
fn no_tour_or_opening_is_in_two_splits_of_any_datasets() {
    let mut homes = HashMap::new();
    let (mut met_again, mut cycles) = (0, 0);
    for (seed, task) in [(1, Task::Tour), (2, Task::Complete), (3, Task::Puzzle)] {
        for (spec, closure) in [
            (king(3, 4), Closure::Any),
            (king(4, 3), Closure::Closed),
            (king(4, 4), Closure::Closed),
        ] {
            let spec = Spec { closure, ..spec };
            let dataset =
                Dataset::new(vec![spec.query()], 300, seed).task(task).split([40, 30, 30]);
            let mut rows = HashSet::new();
            for (split, row) in rows_of(&dataset, 2).unwrap() {
                assert!(
                    rows.insert((row.board.clone(), row.opening.clone(), row.tour.clone())),
                    "{row:?} is repeated"
                );
                cycles += usize::from(
                    !row.closed && spec.is_move(row.tour[0], row.tour[row.tour.len() - 1]),
                );
                for path in [&row.tour, &row.opening].into_iter().filter(|path| path.len() > 1) {
                    let earlier = homes.insert(drawing(&spec, path), split);
                    assert!(earlier.is_none_or(|earlier| earlier == split), "{row:?} leaks");
                    met_again += usize::from(earlier.is_some());
                }
            }
        }
    }
    assert!(met_again > 1000 && cycles > 50, "{met_again} {cycles}");
}

#[test]
fn every_row_has_the_solutions_of_the_reference_and_does_not_depend_on_the_threads() {
    let with_holes = Spec { holes: vec![0], clues: vec![(6, 5)], ..king(3, 4) };
    let closed = Spec { closure: Closure::Closed, any_start: true, ..king(3, 4) };
    for (spec, task, impossible) in [
        (Spec::knight(5, 5), Task::Complete, 0.25),
        (Spec::knight(5, 5), Task::Tour, 0.1),
        (with_holes, Task::Complete, 0.0),
        (closed, Task::Complete, 0.25),
        (king(3, 4), Task::Puzzle, 0.25),
    ] {
        let tours = spec.tours();
        let query = Spec { any_start: false, ..spec.clone() }.query();
        let dataset =
            Dataset::new(vec![query], 60, 5).task(task).impossible(impossible).split([50, 0, 50]);
        let rows = rows_of(&dataset, 1).unwrap();
        assert!(rows == rows_of(&dataset, 3).unwrap());
        assert_eq!(rows.iter().filter(|(_, row)| !row.solvable).count() as f64, 60.0 * impossible);
        for (_, row) in &rows {
            let query = question_of(row).query().unwrap();
            let fits = |tour: &&Vec<u32>| {
                tour.starts_with(&row.opening)
                    && query.board().clues().all(|(step, square)| tour[step - 1] == square)
            };
            let solutions = Vec::from_iter(tours.iter().filter(fits));
            assert_eq!(row.solutions, Some(solutions.len().to_string()), "{row:?}");
            assert!(if row.solvable {
                solutions.contains(&&row.tour)
            } else {
                solutions.is_empty() && row.tour.is_empty()
            });
            assert!(row.opening.windows(2).all(|pair| spec.is_move(pair[0], pair[1])), "{row:?}");
        }
    }
}

#[test]
fn an_impossible_opening_is_as_long_as_the_others_and_strands_no_square() {
    let spec = Spec::knight(6, 6);
    let dataset = Dataset::new(vec![spec.query()], 600, 7).task(Task::Complete).impossible(0.5);
    let mut lengths = [Vec::new(), Vec::new()];
    for (_, DatasetRow { opening, solvable, .. }) in rows_of(&dataset, 2).unwrap() {
        let ahead =
            Vec::from_iter((0..36).filter(|square| !opening[..opening.len() - 1].contains(square)));
        let moves =
            |&square: &u32| ahead.iter().filter(|&&other| spec.is_move(square, other)).count();
        let free = || ahead.iter().filter(|square| !opening.contains(square));
        assert!(
            ahead.iter().all(|square| moves(square) > 0)
                && free().filter(|square| moves(square) == 1).count() <= 1
        );
        lengths[usize::from(solvable)].push(opening.len());
    }
    let [impossible, possible] = lengths.map(|lengths| {
        assert_eq!(HashSet::<&usize>::from_iter(&lengths).len(), 10);
        lengths.iter().sum::<usize>() as f64 / 300.0
    });
    assert!((impossible - possible).abs() < 0.7, "{impossible} {possible}");
}

#[test]
fn rows_are_shared_evenly_and_a_split_that_has_too_few_says_so() {
    let queries = Vec::from_iter(
        [(5, 6), (6, 6), (3, 10)].map(|(rows, columns)| Spec::knight(rows, columns).query()),
    );
    let rows = rows_of(&Dataset::new(queries, 101, 1), 2).unwrap();
    let of_board = |size: &str| rows.iter().filter(|(_, row)| row.board == size).count();
    assert_eq!(["5x6", "6x6", "3x10"].map(of_board), [34, 34, 33]);
    assert_eq!(
        DataSplit::ALL.map(|split| rows.iter().filter(|row| row.0 == split).count()),
        [81, 10, 10]
    );
    assert_eq!(HashSet::<&String>::from_iter(rows.iter().map(|(_, row)| &row.id)).len(), 101);

    let small = |size, shares| {
        rows_of(&Dataset::new(vec![Spec::knight(3, 4).query()], size, 1).split(shares), 2)
    };
    assert_eq!(small(16, [100, 0, 0]).unwrap().len(), 16);
    assert!(
        matches!(small(17, [100, 0, 0]), Err(Error::OutOfReach(reason)) if reason.contains("at most 16"))
    );
    assert!(
        matches!(small(16, [80, 10, 10]), Err(Error::OutOfReach(reason)) if reason.contains("split has"))
    );
}

#[test]
fn the_completable_steps_are_those_that_some_tour_of_the_reference_begins_with() {
    let mut dice = Dice::new(38);
    let mut lost_by_a_legal_move = 0;
    let is_plain = |spec: &Spec| {
        let is_cyclic = spec.closure == Closure::Closed && !spec.is_pinned() && !spec.any_start;
        spec.equivalence == Equivalence::Directed && spec.symmetry.is_none() && !is_cyclic
    };
    for (spec, tours) in SPECIMENS.iter().filter(|(spec, _)| is_plain(spec)) {
        let completer = Completer::new(&spec.query()).unwrap();
        for _ in 0..4 {
            let mut path =
                if tours.is_empty() { vec![dice.pick(&spec.squares())] } else { dice.pick(tours) };
            path.truncate(1 + dice.below(path.len()));
            loop {
                let mut moves = spec.squares();
                moves.retain(|next| {
                    !path.contains(next) && spec.is_move(path[path.len() - 1], *next)
                });
                if moves.is_empty() {
                    break;
                }
                path.push(dice.pick(&moves));
            }
            let shared =
                |tour: &Vec<u32>| tour.iter().zip(&path).take_while(|(a, b)| a == b).count();
            let expected = tours.iter().map(shared).max().unwrap_or(0);
            lost_by_a_legal_move += usize::from(0 < expected && expected < path.len());
            path.push(dice.below(40) as u32);
            let found = completer.completable_steps(&path, &Run::new()).unwrap();
            assert_eq!(found, expected, "{spec:?} {path:?}");
        }
    }
    assert!(lost_by_a_legal_move > 100);
}

#[test]
fn on_the_chessboard_the_last_completable_step_has_a_tour_and_the_next_has_none() {
    let spec = Spec::knight(8, 8);
    let completer = Completer::new(&spec.query()).unwrap();
    let mut dice = Dice::new(39);
    for _ in 0..40 {
        let mut path = vec![dice.below(64) as u32];
        while let moves @ [_, ..] = &Vec::from_iter(
            (0..64).filter(|to| !path.contains(to) && spec.is_move(path[path.len() - 1], *to)),
        )[..]
        {
            path.push(dice.pick(moves));
        }
        let steps = completer.completable_steps(&path, &Run::new()).unwrap();
        let solve = |steps: usize| {
            ktour::Solver::new(&spec.query().with_opening(&path[..steps]).unwrap())
                .solve(&Run::new())
        };
        assert!(
            solve(steps).is_ok() && matches!(solve(steps + 1), Err(Error::NoTour(_))),
            "{path:?}"
        );
    }
}

#[test]
#[cfg(feature = "files")]
fn an_answer_is_marked_whole_or_as_its_rest_and_a_denial_by_the_truth() {
    use ktour::Category::{GaveUp, IllegalMove, NotSelected, Short, Unreadable, Valid};
    let asking = |opening: &[u32]| Question {
        board: "3x4".into(),
        piece: "knight".into(),
        opening: opening.to_vec(),
        ..Question::default()
    };
    let (possible, impossible) = (&asking(&[0, 6]), &asking(&[1, 7]));
    for (question, answer, category, reward) in [
        (possible, "<answer>a3 c2 a1 b3 d2 b1 c3 a2 c1 d3 b2 d1</answer>", Valid, 1.0),
        (possible, "Final answer: a1, b3, d2, b1, c3, a2, c1, d3, b2, d1", Valid, 1.0),
        (possible, "c2 a1 b3 d2 b1 c3 a2 c1 d3 b2 d1. No square is met twice.", Valid, 1.0),
        (possible, "<answer>[8, 1, 7, 9, 2, 4, 10, 3, 5, 11]</answer>", Valid, 1.0),
        (possible, "d1 b2 d3 c1 a2 c3 b1 d2 b3 a1 c2 a3", NotSelected, 0.0),
        (possible, "a3 c2 a1 b3 c1 d3", Short, 0.1),
        (possible, "a1 b3 d2 b1 b2", IllegalMove, 0.2),
        (possible, "<answer>no tour</answer>", GaveUp, 0.0),
        (possible, "Hello.", Unreadable, 0.0),
        (impossible, "<answer>no tour</answer>", Valid, 1.0),
        (impossible, "I tried b3 d2 b1 a3 c2 a1. So no such tour exists.", Valid, 1.0),
        (impossible, "\\boxed{\\text{impossible}}", Valid, 1.0),
        (impossible, "Final answer: I don't know", GaveUp, 0.0),
        (impossible, "I could not find a tour.", GaveUp, 0.0),
        (impossible, "<think>There is no tour.</think>", Unreadable, 0.0),
        (impossible, "There is no tour. Wait! <answer>b3 d2 b1</answer>", Short, 0.0),
    ] {
        let mark = ktour::Marker::new().mark(&[(question, Some(answer))], &Run::new()).unwrap()[0];
        assert_eq!((mark.category, mark.reward), (category, Some(reward)), "{answer}");
    }
}

#[test]
#[cfg(feature = "files")]
fn every_answer_of_a_dataset_is_right_and_no_prompt_is() {
    let wazir = Spec { leaps: vec![(0, 1)], ..Spec::knight(2, 30) };
    let with_holes = Spec { holes: vec![0, 15], closure: Closure::Closed, ..king(4, 4) };
    for (spec, impossible) in [(wazir, 0.0), (with_holes, 0.2), (Spec::knight(6, 5), 0.2)] {
        for task in [Task::Tour, Task::Complete, Task::Puzzle] {
            let impossible = if task == Task::Tour { 0.0 } else { impossible };
            let rows = rows_of(
                &Dataset::new(vec![spec.query()], 20, 3).task(task).impossible(impossible),
                2,
            )
            .unwrap();
            for (_, row) in rows {
                let question = &question_of(&row);
                let answers = [(question, Some(&*row.answer)), (question, Some(&*row.prompt))];
                let marks = ktour::Marker::new().mark(&answers, &Run::new()).unwrap();
                assert!(
                    marks[0].reward == Some(1.0) && marks[1].reward < Some(1.0),
                    "{row:?} {marks:?}"
                );
            }
        }
    }
}
