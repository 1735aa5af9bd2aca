//! Wrapped boards, boxes and graphs, against a plain backtracker on their edges.

use std::collections::{BTreeMap, BTreeSet};

use crate::specimens::Dice;
use ktour::{
    Board, By, Checker, Closure, Counter, Engine, Equivalence, Error, Query, Run, Solver, Tours,
    Wrap,
};

type Edges = BTreeSet<(u32, u32)>;

fn shuffled(size: usize, dice: &mut Dice) -> Vec<u32> {
    let mut order = Vec::from_iter(0..size as u32);
    (1..size).for_each(|last| order.swap(last, dice.below(last + 1)));
    order
}

fn graph(size: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Board {
    Board::from_edges((0..size).map(|vertex| format!("v{vertex}")), edges).unwrap()
}

/// The moves of a leap, in both directions, along every two of the last `axes` axes.
fn leaps(sides: [i64; 3], wraps: [bool; 3], axes: usize, leap: (i64, i64)) -> Edges {
    let mut edges = Edges::new();
    for from in 0..sides.iter().product() {
        let here = [from / sides[2] / sides[1], from / sides[2] % sides[1], from % sides[2]];
        for (first, second) in
            (3 - axes..3).flat_map(|a| (3 - axes..3).map(move |b| (a, b))).filter(|(a, b)| a != b)
        {
            for (one, other) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
                let mut there = here;
                there[first] += one * leap.0;
                there[second] += other * leap.1;
                (0..3)
                    .filter(|&axis| wraps[axis])
                    .for_each(|axis| there[axis] = there[axis].rem_euclid(sides[axis]));
                if there != here && (0..3).all(|axis| (0..sides[axis]).contains(&there[axis])) {
                    edges.insert((
                        from as u32,
                        ((there[0] * sides[1] + there[1]) * sides[2] + there[2]) as u32,
                    ));
                }
            }
        }
    }
    edges
}

fn specimen(dice: &mut Dice) -> (Query, Edges) {
    if dice.below(3) == 0 {
        let (size, density) = (1 + dice.below(8), 2 + dice.below(5));
        let pairs = (0..size as u32).flat_map(|a| (0..a).map(move |b| (a, b)));
        let edges = Vec::from_iter(pairs.filter(|_| dice.below(7) < density));
        let both_ways = edges.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).collect();
        return (Query::new(graph(size, edges)), both_ways);
    }
    let is_box = dice.below(2) == 0;
    let sides = loop {
        let sides =
            [if is_box { 1 + dice.below(3) } else { 1 }, 1 + dice.below(4), 1 + dice.below(5)];
        if sides.iter().product::<usize>() <= 10 {
            break sides;
        }
    };
    let mut board = if is_box {
        Board::new_box(sides[0], sides[1], sides[2])
    } else {
        Board::new(sides[1], sides[2])
    }
    .unwrap();
    let wrap = [Some(Wrap::Rows), Some(Wrap::Columns), Some(Wrap::Both), None]
        [dice.below(if is_box { 4 } else { 3 })];
    board = wrap.into_iter().try_fold(board, Board::with_wrap).unwrap();
    if board.square_count() > 8 {
        board = board.with_holes([dice.below(9) as u32]).unwrap();
    }
    let wraps = [
        false,
        matches!(wrap, Some(Wrap::Rows | Wrap::Both)),
        matches!(wrap, Some(Wrap::Columns | Wrap::Both)),
    ];
    let leap = [(1, 2), (1, 2), (0, 1), (1, 1), (2, 3)][dice.below(5)];
    let mut edges = leaps(sides.map(|side| side as i64), wraps, 2 + usize::from(is_box), leap);
    edges.retain(|&(a, b)| board.is_square(a) && board.is_square(b));
    (Query::new(board).with_piece(format!("{},{}", leap.0, leap.1).parse().unwrap()), edges)
}

fn extend(path: &mut Vec<u32>, squares: &[u32], edges: &Edges, paths: &mut Vec<Vec<u32>>) {
    if path.len() == squares.len() {
        return paths.push(path.clone());
    }
    for &next in squares {
        if !path.contains(&next) && path.last().is_none_or(|&last| edges.contains(&(last, next))) {
            path.push(next);
            extend(path, squares, edges, paths);
            path.pop();
        }
    }
}

/// Adds a random selection to a query, and lists its tours by the rules of the manual.
fn selected(mut query: Query, mut edges: Edges, dice: &mut Dice) -> (Query, Vec<Vec<u32>>) {
    let squares = Vec::from_iter(query.board().squares());
    let closure = [Closure::Any, Closure::Open, Closure::Closed][dice.below(3)];
    query = query.with_closure(closure);
    let (square, edge) = (
        squares[dice.below(squares.len())],
        edges.iter().nth(dice.below(edges.len() + 1)).copied(),
    );
    let (mut start, mut required, mut is_undirected) = (None, None, false);
    query = match (dice.below(6), edge) {
        (0, _) => query.with_start(*start.insert(square)),
        (1, _) => {
            is_undirected = true;
            query.with_equivalence(Equivalence::Undirected)
        }
        (2, Some((a, b))) => {
            required = edge;
            query.with_required(a, b)
        }
        (3, Some((a, b))) => {
            edges.retain(|&other| other != (a, b) && other != (b, a));
            query.with_forbidden(a, b)
        }
        _ => Ok(query),
    }
    .unwrap();
    let (mut tours, last) = (Vec::new(), squares.len() - 1);
    extend(&mut Vec::new(), &squares, &edges, &mut tours);
    let is_cycle = closure == Closure::Closed;
    tours.retain(|tour| {
        let is_closed = last >= 2 && edges.contains(&(tour[last], tour[0]));
        let mut moves = (0..last + usize::from(is_cycle))
            .map(|step| (tour[step], tour[(step + 1) % tour.len()]));
        (closure == Closure::Any || is_closed == is_cycle)
            && start.or(is_cycle.then_some(squares[0])).is_none_or(|start| tour[0] == start)
            && required.is_none_or(|(a, b)| moves.any(|made| made == (a, b) || made == (b, a)))
            && (!is_undirected || tour[usize::from(is_cycle)] <= tour[last])
    });
    (query, tours)
}

#[test]
fn every_job_agrees_with_the_reference() {
    let (mut dice, run, mut with_tours) = (Dice::new(14), Run::new().threads(2), 0);
    for _ in 0..400 {
        let (query, edges) = specimen(&mut dice);
        let (query, tours) = selected(query, edges, &mut dice);
        for engine in [Engine::Search, Engine::Frontier] {
            assert_eq!(
                Counter::new(&query).engine(engine).count(&run).unwrap(),
                tours.len(),
                "{engine} {query:?}"
            );
        }
        assert_eq!(Counter::new(&query).count(&run).unwrap(), tours.len(), "{query:?}");
        assert!(Tours::all(&query).to_vec(&run).unwrap() == tours, "{query:?}");
        let mut checker = Checker::new(&query);
        assert!(tours.iter().all(|tour| checker.check(tour).is_ok()), "{query:?}");
        let squares = Vec::from_iter(query.board().squares());
        let mut guess = Vec::from_iter(
            shuffled(squares.len(), &mut dice).iter().map(|&place| squares[place as usize]),
        );
        assert!(checker.canonicalise(&mut guess).is_err() || tours.contains(&guess), "{query:?}");
        match Solver::new(&query).solve(&run) {
            Ok(tour) => assert!(checker.check(&tour).is_ok() && !tours.is_empty(), "{query:?}"),
            Err(error) => {
                assert!(matches!(error, Error::NoTour(_)) && tours.is_empty(), "{query:?}")
            }
        }
        if !tours.is_empty() {
            with_tours += 1;
            let sample = Tours::sample(&query, 5, 1).to_vec(&run).unwrap();
            assert!(sample.iter().all(|tour| tours.binary_search(tour).is_ok()), "{query:?}");
        }
        assert_eq!(
            serde_json::from_str::<Query>(&serde_json::to_string(&query).unwrap()).unwrap(),
            query
        );
    }
    assert!(with_tours > 120, "{with_tours}");
}

#[test]
fn a_board_and_its_relabelled_edges_agree() {
    let (mut dice, run) = (Dice::new(1), Run::new());
    for (rows, columns) in [(5, 6), (6, 7), (3, 30), (3, 100)] {
        let closed = |board| {
            Counter::new(&Query::new(board).with_closure(Closure::Closed))
                .count(&run)
                .unwrap()
                .to_string()
        };
        let names = shuffled(rows * columns, &mut dice);
        let edges = leaps([1, rows as i64, columns as i64], [false; 3], 2, (1, 2));
        let relabelled =
            graph(names.len(), edges.iter().map(|&(a, b)| (names[a as usize], names[b as usize])));
        assert_eq!(closed(relabelled), closed(Board::new(rows, columns).unwrap()));
    }
}

#[test]
fn a_wheel_with_a_hub_of_high_degree_has_a_cycle_for_each_spoke() {
    for spokes in [20, 140, 300, 2000] {
        let edges = (1..=spokes).flat_map(|rim| [(0, rim), (rim, rim % spokes + 1)]);
        let query = Query::new(graph(spokes as usize + 1, edges)).with_closure(Closure::Closed);
        assert_eq!(Counter::new(&query).count(&Run::new()).unwrap(), 2 * spokes);
        assert!(
            Checker::new(&query).check(&Solver::new(&query).solve(&Run::new()).unwrap()).is_ok()
        );
    }
}

#[test]
fn samples_of_a_torus_are_uniform_and_its_squares_are_alike() {
    let query = Query::new(Board::new(3, 3).unwrap().with_wrap(Wrap::Both).unwrap())
        .with_piece("wazir".parse().unwrap());
    let table = Counter::new(&query).by(By::Start).count(&Run::new()).unwrap();
    let starts = BTreeSet::from_iter(table.entries().map(|(_, count)| count.to_string()));
    assert_eq!(starts.len(), 1);

    let (query, mut seen) = (query.with_closure(Closure::Closed), BTreeMap::new());
    for tour in Tours::sample(&query, 9600, 1) {
        *seen.entry(tour.unwrap()).or_insert(0.0) += 1.0;
    }
    let chi_square: f64 = seen.values().map(|times: &f64| (times - 100.0).powi(2) / 100.0).sum();
    // With 95 degrees of freedom, 150 is passed about once in 3,000 tries.
    assert!(seen.len() == 96 && chi_square < 150.0, "{chi_square}");
}

#[test]
fn graphs_have_their_published_numbers_of_cycles() {
    let cycles = |size: u32, joins: &dyn Fn(u32, u32) -> bool| {
        let pairs = (0..size).flat_map(|a| (0..size).map(move |b| (a, b)));
        let query = Query::new(graph(size as usize, pairs.filter(|&(a, b)| joins(a, b))))
            .with_closure(Closure::Closed);
        Counter::new(&query.with_equivalence(Equivalence::Undirected).unwrap())
            .count(&Run::new())
            .unwrap()
    };
    // OEIS A066037.
    assert_eq!(cycles(16, &|a, b| (a ^ b).is_power_of_two()), 1344);
    assert_eq!(cycles(32, &|a, b| (a ^ b).is_power_of_two()), 906_545_760);
    // OEIS A071984.
    for (size, expected) in [(32, 1), (40, 64), (50, 297_126)] {
        assert_eq!(cycles(size, &|a, b| (a + b + 2).isqrt().pow(2) == a + b + 2), expected);
    }
    // Knuth, TAOCP pre-fascicle 8A: K(4,5,6), the dodecahedron GP(10,2), and GP(72,2).
    let part = |vertex| [4, 9].iter().filter(|&&first| vertex >= first).count();
    assert_eq!(cycles(15, &|a, b| part(a) != part(b)), 207_360_000);
    for (n, expected) in [(10, 30), (72, 66_770_562)] {
        let joins =
            |a, b| if a < n { b == a + n || b == (a + 1) % n } else { b == n + (a + 2) % n };
        assert_eq!(cycles(2 * n, &joins), expected);
    }
}
