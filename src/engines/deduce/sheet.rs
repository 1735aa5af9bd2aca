//! What is known of a puzzle's solution so far, as a person would have it in pencil.
//!
//! A *way* is a move that the tour may still make, and a *link* is one that it must make. Links
//! form *chains*. Steps count from 0 here.

use crate::base::set::Set;
use crate::model::problem::Problem;
use crate::model::query::Closure;

/// Why a sheet cannot be completed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Conflict {
    NoSquareFor(usize),
    /// The steps on either side of a known one would need the same square.
    OneSquareFor(usize, usize),
    /// A step is put on a square that distances, the waypoints or an open tour rule out.
    Misplaced(usize),
    NoStepFor(u32),
    /// The square has too few ways, or too many links.
    DeadEnd(u32),
    NoWay(u32, u32),
    /// The tour cannot come to the square in its turn.
    CutOff(u32),
}

pub(super) type SheetOutcome<T = ()> = Result<T, Conflict>;

#[derive(Clone, Copy)]
pub(super) struct Square<const W: usize> {
    /// They include the links.
    pub ways: Set<W>,
    pub links: Set<W>,
    pub step: Option<u16>,
    /// For an end of a chain, its other end, and the place in the order of its nearest waypoint.
    far_end: u16,
    waypoint: Option<u16>,
}

#[derive(Clone)]
pub(super) struct Sheet<'a, const W: usize> {
    pub problem: &'a Problem,
    /// For each step, the squares that it may be on.
    pub places: Vec<Set<W>>,
    pub squares: Vec<Square<W>>,
    pub empty: Set<W>,
    pub unplaced: Set<W>,
    /// The squares whose ways or links have changed, and the steps whose places have, since the
    /// places were last narrowed.
    pub touched_squares: Set<W>,
    pub touched_steps: Set<W>,
    links_made: usize,
}

impl<'a, const W: usize> Sheet<'a, W> {
    /// With the clues written in.
    pub fn new(problem: &'a Problem) -> SheetOutcome<Self> {
        let all: Set<W> = problem.graph.vertices().collect();
        let square = |vertex: u32| Square {
            ways: problem.graph.neighbours(vertex).iter().copied().collect(),
            links: Set::EMPTY,
            step: None,
            far_end: vertex as u16,
            waypoint: None,
        };
        let mut sheet = Self {
            problem,
            places: vec![all; problem.len()],
            squares: problem.graph.vertices().map(square).collect(),
            empty: all,
            unplaced: all,
            touched_squares: all,
            touched_steps: all,
            links_made: 0,
        };
        for (place, &waypoint) in (0..).zip(&problem.via) {
            sheet.squares[waypoint as usize].waypoint = Some(place);
            sheet.bar_ways_out_of_order(waypoint);
        }
        problem.required.iter().try_for_each(|&(a, b)| sheet.link(a, b))?;
        problem.pins.iter().try_for_each(|pin| sheet.place(pin.depth, pin.vertex))?;
        Ok(sheet)
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn is_full(&self) -> bool {
        self.empty.is_empty()
    }

    pub fn square(&self, vertex: u32) -> &Square<W> {
        &self.squares[vertex as usize]
    }

    pub fn square_of(&self, step: usize) -> Option<u32> {
        (!self.unplaced.contains(step as u32)).then(|| self.places[step].first())
    }

    /// The steps before and after. In a closed tour, the last is beside the first.
    #[inline(always)]
    pub fn beside(&self, step: usize) -> [Option<usize>; 2] {
        let last = self.len() - 1;
        let round_to = |end| (self.problem.closure == Closure::Closed).then_some(end);
        [
            if step > 0 { Some(step - 1) } else { round_to(last) },
            if step < last { Some(step + 1) } else { round_to(0) },
        ]
    }

    /// How many moves the tour makes at a square. An empty one is taken to be no end.
    pub fn moves_at(&self, vertex: u32) -> usize {
        self.square(vertex).step.map_or(2, |step| self.beside(step.into()).iter().flatten().count())
    }

    /// Leaves a step only these of its places.
    #[inline(always)]
    pub fn keep(&mut self, step: usize, kept: Set<W>) {
        let is_narrower = !(self.places[step] & !kept).is_empty();
        self.touched_steps = self.touched_steps | Set::only(step as u32).only_if(is_narrower);
        self.places[step] = self.places[step] & kept;
    }

    pub fn place(&mut self, step: usize, vertex: u32) -> SheetOutcome {
        if self.square_of(step) == Some(vertex) {
            return Ok(());
        } else if !(self.places[step] & self.empty).contains(vertex) {
            return Err(Conflict::Misplaced(step));
        }
        let only = Set::only(vertex);
        self.keep(step, only);
        self.empty = self.empty ^ only;
        self.unplaced = self.unplaced ^ Set::only(step as u32);
        self.touched_squares = self.touched_squares | only;
        self.squares[vertex as usize].step = Some(step as u16);

        let beside = self.beside(step).map(|beside| self.square_of(beside?));
        beside.iter().flatten().try_for_each(|&other| self.link(vertex, other))?;
        for other in (self.square(vertex).ways & !self.empty).iter() {
            if beside.contains(&Some(other)) {
                continue;
            } else if self.square(vertex).links.contains(other) {
                return Err(Conflict::NoWay(vertex, other));
            }
            self.bar(vertex, other);
        }
        let last = self.len() - 1;
        if self.problem.closure == Closure::Open && last >= 2 && (step == 0 || step == last) {
            let closing: Set<W> = self.problem.graph.neighbours(vertex).iter().copied().collect();
            self.keep(last - step, !closing);
            if self.places[last - step].is_empty() {
                return Err(Conflict::NoSquareFor(last - step));
            }
        }
        self.bar_ways_if_full(vertex)
    }

    pub fn link(&mut self, a: u32, b: u32) -> SheetOutcome {
        if self.square(a).links.contains(b) {
            return Ok(());
        } else if !self.square(a).ways.contains(b) {
            return Err(Conflict::NoWay(a, b));
        }
        let at_a = *self.square(a);
        let at_b = *self.square(b);
        self.squares[a as usize].links = at_a.links | Set::only(b);
        self.squares[b as usize].links = at_b.links | Set::only(a);
        self.touched_squares = self.touched_squares | Set::only(a) | Set::only(b);
        self.links_made += 1;
        self.bar_ways_if_full(a).and(self.bar_ways_if_full(b))?;

        for (own, other) in [(at_a, at_b), (at_b, at_a)] {
            let end = &mut self.squares[usize::from(own.far_end)];
            end.far_end = other.far_end;
            end.waypoint = end.waypoint.or(other.waypoint);
        }
        let ends = [at_a.far_end, at_b.far_end].map(u32::from);
        ends.into_iter().for_each(|end| self.bar_ways_out_of_order(end));
        let may_close =
            self.problem.closure == Closure::Closed && self.links_made + 1 >= self.len();
        if ends != [a, b] && !may_close {
            self.bar(ends[0], ends[1]);
        }
        Ok(())
    }

    pub fn bar(&mut self, a: u32, b: u32) {
        for (own, other) in [(a, b), (b, a)] {
            let ways = &mut self.squares[own as usize].ways;
            self.touched_squares =
                self.touched_squares | Set::only(own).only_if(ways.contains(other));
            *ways = *ways & !Set::only(other);
        }
    }

    fn bar_ways_if_full(&mut self, vertex: u32) -> SheetOutcome {
        let Square { ways, links, .. } = *self.square(vertex);
        if links.count() > self.moves_at(vertex) {
            return Err(Conflict::DeadEnd(vertex));
        } else if links.count() == self.moves_at(vertex) {
            (ways ^ links).iter().for_each(|other| self.bar(vertex, other));
        }
        Ok(())
    }

    /// Two chains can be joined only if the waypoints nearest to the join follow each other.
    fn bar_ways_out_of_order(&mut self, end: u32) {
        let Square { ways, links, waypoint: Some(own), .. } = *self.square(end) else { return };
        let is_closed = self.problem.closure == Closure::Closed;
        let round = is_closed.then_some(self.problem.via.len() as u16 - 1);
        for other in (ways ^ links).iter() {
            let gap = self.square(other).waypoint.map(|its| its.abs_diff(own));
            if gap.is_some_and(|gap| gap != 1 && Some(gap) != round) {
                self.bar(end, other);
            }
        }
    }
}
