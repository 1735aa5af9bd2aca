//! The rules of the manual, written out as plainly as possible. It shares no code with the library.

use ktour::{Board, Closure, Equivalence, Query, Symmetry};

type Position = (i64, i64);

pub const SYMMETRIES: [Symmetry; 7] = [
    Symmetry::HalfTurn,
    Symmetry::QuarterTurn,
    Symmetry::LeftRight,
    Symmetry::TopBottom,
    Symmetry::Diagonal,
    Symmetry::Antidiagonal,
    Symmetry::Any,
];

fn in_corner(shape: Vec<Position>) -> Vec<Position> {
    let (top, left) =
        (shape.iter().map(|p| p.0).min().unwrap(), shape.iter().map(|p| p.1).min().unwrap());
    shape.iter().map(|p| (p.0 - top, p.1 - left)).collect()
}

#[derive(Clone, Debug)]
pub struct Spec {
    pub rows: usize,
    pub columns: usize,
    pub holes: Vec<u32>,
    pub clues: Vec<(usize, u32)>,
    pub leaps: Vec<(i64, i64)>,
    pub closure: Closure,
    pub equivalence: Equivalence,
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub required: Vec<(u32, u32)>,
    pub forbidden: Vec<(u32, u32)>,
    pub symmetry: Option<Symmetry>,
    pub any_start: bool,
    pub magic: bool,
}

impl Spec {
    pub fn knight(rows: usize, columns: usize) -> Self {
        Self {
            rows,
            columns,
            holes: Vec::new(),
            clues: Vec::new(),
            leaps: vec![(1, 2)],
            closure: Closure::Any,
            equivalence: Equivalence::Directed,
            start: None,
            end: None,
            required: Vec::new(),
            forbidden: Vec::new(),
            symmetry: None,
            any_start: false,
            magic: false,
        }
    }

    pub fn query(&self) -> Query {
        let board =
            Board::new(self.rows, self.columns).unwrap().with_holes(self.holes.clone()).unwrap();
        let leaps: Vec<_> = self.leaps.iter().map(|(a, b)| format!("{a},{b}")).collect();
        let mut query = Query::new(board.with_clues(self.clues.clone()).unwrap())
            .with_piece(leaps.join("+").parse().unwrap())
            .with_closure(self.closure);
        query = self.start.into_iter().try_fold(query, Query::with_start).unwrap();
        query = self.end.into_iter().try_fold(query, Query::with_end).unwrap();
        query = self
            .required
            .iter()
            .try_fold(query, |query, &(a, b)| query.with_required(a, b))
            .unwrap();
        query = self
            .forbidden
            .iter()
            .try_fold(query, |query, &(a, b)| query.with_forbidden(a, b))
            .unwrap();
        query = self.symmetry.into_iter().try_fold(query, Query::with_symmetry).unwrap();
        if self.any_start {
            query = query.with_any_start().unwrap();
        }
        if self.magic {
            query = query.with_magic().unwrap();
        }
        query.with_equivalence(self.equivalence).unwrap()
    }

    pub fn squares(&self) -> Vec<u32> {
        (0..(self.rows * self.columns) as u32).filter(|index| !self.holes.contains(index)).collect()
    }

    pub fn is_pinned(&self) -> bool {
        self.start.is_some() || self.end.is_some() || !self.clues.is_empty()
    }

    /// The rows that a list must have.
    pub fn tours(&self) -> Vec<Vec<u32>> {
        let mut tours = Vec::new();
        self.extend(&self.squares(), &mut Vec::new(), &mut tours);
        let symmetries = self.symmetries();
        let wanted = self.symmetry.map(|symmetry| self.images(symmetry));
        tours.retain(|tour| {
            let forms = || self.forms(tour, &symmetries);
            let is_symmetric = |form: &Vec<u32>| {
                wanted.iter().flatten().any(|image| self.is_carried_onto_itself(form, image))
            };
            self.is_selected(tour)
                && forms().iter().all(|form| form >= tour)
                && (wanted.is_none() || is_symmetric(tour) || forms().iter().any(is_symmetric))
        });
        tours
    }

    /// The moves of a tour, each with its lower square first, in ascending order.
    pub fn moves_of(&self, tour: &[u32]) -> Vec<(u32, u32)> {
        let closing = (self.closure == Closure::Closed).then(|| (tour[0], tour[tour.len() - 1]));
        let moves = tour.windows(2).map(|pair| (pair[0], pair[1])).chain(closing);
        let mut moves = Vec::from_iter(moves.map(|(a, b)| (a.min(b), a.max(b))));
        moves.sort_unstable();
        moves
    }

    fn is_carried_onto_itself(&self, tour: &[u32], image: &[u32]) -> bool {
        let squares = self.squares();
        let carried =
            Vec::from_iter(tour.iter().map(|square| image[squares.binary_search(square).unwrap()]));
        self.moves_of(&carried) == self.moves_of(tour)
    }

    /// The image of each square in turn under a symmetry, or under each of several. Empty if the shape lacks it.
    pub fn images(&self, symmetry: Symmetry) -> Vec<Vec<u32>> {
        let motion: fn(Position) -> Position = match symmetry {
            Symmetry::HalfTurn => |(row, column)| (-row, -column),
            Symmetry::QuarterTurn => |(row, column)| (column, -row),
            Symmetry::LeftRight => |(row, column)| (row, -column),
            Symmetry::TopBottom => |(row, column)| (-row, column),
            Symmetry::Diagonal => |(row, column)| (column, row),
            Symmetry::Antidiagonal => |(row, column)| (-column, -row),
            _ => return SYMMETRIES[..6].iter().flat_map(|&one| self.images(one)).collect(),
        };
        let squares = self.squares();
        let shape = in_corner(squares.iter().map(|&square| self.position(square)).collect());
        let moved = in_corner(shape.iter().copied().map(motion).collect());
        let image = moved.iter().map(|p| Some(squares[shape.iter().position(|q| q == p)?]));
        Vec::from_iter(image.collect::<Option<Vec<u32>>>())
    }

    fn position(&self, square: u32) -> Position {
        (i64::from(square) / self.columns as i64, i64::from(square) % self.columns as i64)
    }

    pub fn is_move(&self, from: u32, to: u32) -> bool {
        if self.forbidden.contains(&(from, to)) || self.forbidden.contains(&(to, from)) {
            return false;
        }
        let (from, to) = (self.position(from), self.position(to));
        let (down, across) = ((from.0 - to.0).abs(), (from.1 - to.1).abs());
        self.leaps.contains(&(down, across)) || self.leaps.contains(&(across, down))
    }

    fn extend(&self, squares: &[u32], path: &mut Vec<u32>, tours: &mut Vec<Vec<u32>>) {
        if self.magic && !self.could_be_magic(path) {
            return;
        } else if path.len() == squares.len() {
            return tours.push(path.clone());
        }
        for &next in squares {
            if !path.contains(&next) && path.last().is_none_or(|&last| self.is_move(last, next)) {
                path.push(next);
                self.extend(squares, path, tours);
                path.pop();
            }
        }
    }

    /// Whether each line has its share of the total, or could get it from the numbers that are left.
    fn could_be_magic(&self, path: &[u32]) -> bool {
        let last = self.rows * self.columns;
        let is_in_reach = |length: usize, holds: &dyn Fn(usize) -> bool| {
            let steps =
                || (1..).zip(path).filter(|step| holds(*step.1 as usize)).map(|step| step.0);
            let (sum, free) = (steps().sum::<usize>(), length - steps().count());
            (2 * (sum + free * (path.len() + 1))..=2 * (sum + free * last))
                .contains(&(length * (last + 1)))
        };
        (0..self.rows).all(|row| is_in_reach(self.columns, &|at| at / self.columns == row))
            && (0..self.columns).all(|file| is_in_reach(self.rows, &|at| at % self.columns == file))
    }

    fn is_selected(&self, tour: &[u32]) -> bool {
        let (first, last) = (tour[0], tour[tour.len() - 1]);
        let is_closed = tour.len() >= 3 && self.is_move(last, first);
        (self.closure == Closure::Any || is_closed == (self.closure == Closure::Closed))
            && self.start.is_none_or(|start| start == first)
            && self.end.is_none_or(|end| end == last)
            && self.clues.iter().all(|&(step, square)| tour[step - 1] == square)
            && self
                .required
                .iter()
                .all(|&(a, b)| self.moves_of(tour).contains(&(a.min(b), a.max(b))))
            && (!self.is_cyclic() || tour.iter().all(|&square| square >= first))
    }

    fn is_cyclic(&self) -> bool {
        self.closure == Closure::Closed && !self.is_pinned() && !self.any_start && !self.magic
    }

    /// For each symmetry that matters, the image of each square in turn.
    fn symmetries(&self) -> Vec<Vec<u32>> {
        let squares = self.squares();
        let shape = in_corner(squares.iter().map(|&square| self.position(square)).collect());
        let (mut turned, mut symmetries) = (shape.clone(), Vec::new());
        for turn in 0..if self.equivalence == Equivalence::Distinct { 8 } else { 1 } {
            let image = turned.iter().map(|p| Some(squares[shape.iter().position(|q| q == p)?]));
            symmetries.extend(image.collect::<Option<Vec<u32>>>());
            turned = in_corner(
                turned
                    .iter()
                    .map(|p| if turn % 2 == 0 { (p.1, p.0) } else { (-p.0, p.1) })
                    .collect(),
            );
        }
        symmetries
    }

    /// The tour under each symmetry of the board's shape, and the reverses of those.
    pub fn images_of(&self, tour: &[u32]) -> Vec<Vec<u32>> {
        let all = Self { equivalence: Equivalence::Distinct, any_start: true, ..self.clone() };
        all.forms(tour, &all.symmetries())
    }

    fn forms(&self, tour: &[u32], symmetries: &[Vec<u32>]) -> Vec<Vec<u32>> {
        let (squares, mut forms) = (self.squares(), Vec::new());
        for image in symmetries.iter().filter(|_| self.equivalence != Equivalence::Directed) {
            let form: Vec<u32> =
                tour.iter().map(|square| image[squares.binary_search(square).unwrap()]).collect();
            forms.extend([form.iter().rev().copied().collect(), form]);
        }
        for form in forms.iter_mut().filter(|_| self.is_cyclic()) {
            let origin = form.iter().position(|&square| square == squares[0]).unwrap();
            form.rotate_left(origin);
        }
        forms
    }
}

pub fn keeps_order(tour: &[u32], via: &[u32]) -> bool {
    tour.iter().filter(|square| via.contains(square)).eq(via)
}
