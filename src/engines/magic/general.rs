//! The rules for any piece on any rectangle, one position at a time.

use super::classes::Centre;
use super::lines::MagicLines;
use super::tree::{MagicRules, Searcher};
use crate::base::cpu::tuned;
use crate::base::error::Result;
use crate::base::set::Set;
use crate::model::problem::Problem;
use crate::run::{Job, pace};

const MOVES_BETWEEN_CHECKS: u32 = 1 << 14;

/// For boards of up to `64 * W` squares and `L` lines.
pub(super) struct General<const W: usize, const L: usize> {
    problem: Problem,
    lines: MagicLines,
    centre: Option<Centre>,
    neighbours: Vec<Set<W>>,
    /// For each depth, the squares that the clues allow.
    windows: Vec<Set<W>>,
    /// For each line, its squares without a clue, and for each square, its two lines.
    open: Vec<Set<W>>,
    through: Vec<[usize; 2]>,
    /// For each start.
    courses: Vec<Outset<W>>,
}

/// What the first square of a tour decides.
struct Outset<const W: usize> {
    odd: Set<W>,
    ends: Set<W>,
    /// The squares that come before all others: the first half of a tour on four lines, and else all.
    first_stage: Set<W>,
}

#[derive(Clone)]
pub(super) struct Position<const W: usize, const L: usize> {
    start: u32,
    weight: u32,
    free: Set<W>,
    /// The free squares of this stage, and those of them that have a move to at most one other.
    due: Set<W>,
    tight: Set<W>,
    next: Set<W>,
    /// For each line, what its open squares have yet to add, and the number by which one of them must be met.
    needs: [i32; L],
    deadlines: [u16; L],
}

impl<const W: usize, const L: usize> General<W, L> {
    pub fn new(problem: &Problem, lines: &MagicLines, centre: Option<Centre>) -> Self {
        let vertices = || problem.graph.vertices();
        let set = |holds: &dyn Fn(u32) -> bool| Set::from_iter(vertices().filter(|&at| holds(at)));
        let pinned = Set::<W>::from_iter(problem.pins.iter().map(|pin| pin.vertex));
        let course = |start| Outset {
            odd: set(&|vertex| lines.is_odd(start, vertex)),
            ends: set(&|end| problem.may_be_ends(start, end)),
            first_stage: set(&|vertex| {
                problem.embedding.is_in_first_half(start, vertex) != Some(false)
            }),
        };
        Self {
            neighbours: vertices().map(|at| set(&|to| problem.graph.joins(at, to))).collect(),
            windows: problem.windows().map(Set::from_iter).collect(),
            open: (0..lines.len())
                .map(|line| set(&|at| lines.through(at).contains(&line)) & !pinned)
                .collect(),
            through: vertices().map(|vertex| lines.through(vertex)).collect(),
            courses: vertices().map(course).collect(),
            problem: problem.clone(),
            lines: lines.clone(),
            centre,
        }
    }

    /// A tight square can be left again only if it is entered from the square in hand. So of those, all but
    /// the next must be the last of the stage. Returns the squares that may come next.
    #[inline(always)]
    fn serve_tight_squares(position: &Position<W, L>, ends: Set<W>) -> Set<W> {
        let Position { tight, due, free, .. } = *position;
        let cannot_wait = (tight & !ends).only_if(due == free);
        match tight.count() {
            3.. => Set::EMPTY,
            _ if cannot_wait.has_several() => Set::EMPTY,
            2 => cannot_wait.or_else(tight),
            _ => cannot_wait.or_else(due),
        }
    }

    /// A line's need lies between the sums of the earliest and the latest numbers that its open squares can
    /// take. Returns its deadline, or `None` if the need is out of bounds.
    #[inline(always)]
    fn bound_line(&self, position: &Position<W, L>, number: usize, line: usize) -> Option<u16> {
        let odd = self.courses[position.start as usize].odd;
        let stage_end = number + position.due.count();
        let (due, spread, most) =
            self.bound_squares(self.open[line] & position.due, odd, stage_end);
        let later = self.open[line] & position.free & !position.due;
        let (later, later_spread, later_most) = self.bound_squares(later, odd, self.problem.len());
        let need = position.needs[line];
        let room = need - spread - later * (stage_end as i32 + 1) - later_spread;
        let is_in_bounds = room >= due * (number as i32 + 1) && need <= most + later_most;
        is_in_bounds.then(|| room.checked_div(due).map_or(u16::MAX, |it| it.min(0xffff) as u16))
    }

    /// How many squares of a line these are, the least sum of their distances from the first of them, and
    /// their greatest sum if none comes after `last`.
    #[inline(always)]
    fn bound_squares(&self, squares: Set<W>, odd: Set<W>, last: usize) -> (i32, i32, i32) {
        if squares.is_empty() {
            return (0, 0, 0);
        }
        let counts = [(squares & !odd).count(), (squares & odd).count()];
        let squares = (counts[0] + counts[1]) as i32;
        let most = squares * last as i32 - self.lines.least_delay(counts, last, [0, 1]);
        (squares, self.lines.least_delay(counts, 0, [0, 0]), most)
    }

    /// Changes `position` into its child, and returns `None` if that is of no use.
    #[inline(always)]
    fn advance(&self, position: &mut Position<W, L>, number: usize, vertex: u32) -> Option<()> {
        let course = &self.courses[position.start as usize];
        let others = !Set::only(vertex);
        let neighbours = self.neighbours[vertex as usize];
        position.free = position.free & others;
        position.due = position.due & others;
        position.tight = position.tight & others;
        if position.free.is_empty() {
            position.next = Set::EMPTY;
            return Some(());
        }
        if let Some(centre) = self.centre.as_ref().filter(|centre| number <= centre.half) {
            position.weight += centre.weights[vertex as usize];
            if position.weight > centre.allowance {
                return None;
            }
        }

        let is_new_stage = position.due.is_empty();
        if is_new_stage {
            position.due = (position.free & course.first_stage).or_else(position.free);
        }
        let due = position.due;
        for other in if is_new_stage { due } else { due & neighbours }.iter() {
            let onward = self.neighbours[other as usize] & due;
            if onward.is_empty() && due.has_several() {
                return None;
            }
            position.tight = position.tight | Set::only(other).only_if(!onward.has_several());
        }
        position.next =
            neighbours & self.windows[number] & Self::serve_tight_squares(position, course.ends);
        if position.next.is_empty() || (position.free & course.ends).is_empty() {
            return None;
        }

        for line in self.through[vertex as usize] {
            position.needs[line] -= number as i32 * i32::from(self.open[line].contains(vertex));
            position.deadlines[line] = self.bound_line(position, number, line)?;
        }
        if is_new_stage {
            for line in 0..self.open.len() {
                position.deadlines[line] = self.bound_line(position, number, line)?;
            }
        }
        let soonest = position.deadlines.iter().fold(u16::MAX, |soonest, &it| soonest.min(it));
        if usize::from(soonest) > number { Some(()) } else { None }
    }

    #[inline(always)]
    fn search(&self, job: &Job, prefix: &[u32]) -> Result<Vec<Vec<u32>>> {
        let steps = self.problem.len();
        let mut stack = vec![self.after(prefix); steps + 1 - prefix.len()];
        let mut path = prefix.to_vec();
        let mut found = Vec::from_iter((path.len() == steps).then(|| path.clone()));
        let mut moves = 0_u32;
        loop {
            let (above, below) = stack.split_at_mut(path.len() - prefix.len() + 1);
            let position = above.last_mut().expect("the prefix has a position");
            if position.next.is_empty() {
                if path.len() == prefix.len() {
                    return Ok(found);
                }
                path.pop();
                continue;
            }
            let vertex = position.next.first();
            position.next = position.next.without_first();
            below[0].clone_from(position);
            if self.advance(&mut below[0], path.len() + 1, vertex).is_some() {
                path.push(vertex);
                found.extend((path.len() == steps).then(|| path.clone()));
            }
            moves = moves.wrapping_add(1);
            if moves.is_multiple_of(MOVES_BETWEEN_CHECKS) {
                job.check()?;
            }
        }
    }
}

impl<const W: usize, const L: usize> MagicRules for General<W, L> {
    type Position = Position<W, L>;

    fn before(&self, start: u32) -> Position<W, L> {
        let mut needs = [0; L];
        (0..self.open.len()).for_each(|line| needs[line] = self.lines.sum(line));
        for pin in &self.problem.pins {
            for line in self.through[pin.vertex as usize] {
                needs[line] -= pin.depth as i32 + 1;
            }
        }
        Position {
            start,
            weight: 0,
            free: self.problem.graph.vertices().collect(),
            due: Set::only(start),
            tight: Set::EMPTY,
            next: Set::only(start) & self.windows[0] & self.courses[start as usize].first_stage,
            needs,
            deadlines: [u16::MAX; L],
        }
    }

    fn candidates(&self, position: &Position<W, L>) -> Vec<u32> {
        position.next.iter().collect()
    }

    fn step(&self, position: &Position<W, L>, number: usize, to: u32) -> Option<Position<W, L>> {
        let mut child = position.clone();
        self.advance(&mut child, number, to).map(|()| child)
    }

    fn searcher<'a>(&'a self, job: &'a Job) -> Searcher<'a> {
        Box::new(move |prefix| tuned!(search_magic, self.search(job, prefix)))
    }

    fn seconds_per_move(&self) -> f64 {
        pace::MAGIC_WORD * W as f64
    }
}
