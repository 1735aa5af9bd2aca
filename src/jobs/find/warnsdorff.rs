//! Warnsdorff's rule as the textbooks have it: go to the square with the fewest onward moves, the first
//! in list order if there are several, and take moves back when stuck.

use super::finds::{Finds, Status};
use crate::base::error::Result;
use crate::model::problem::Problem;
use crate::model::query::Closure;
use crate::run::Job;

const MOVES_PER_CHECK: u64 = 1 << 14;

struct GreedyWalk<'a> {
    problem: &'a Problem,
    path: Vec<u32>,
    is_free: Vec<bool>,
    /// For each square, its free neighbours.
    exits: Vec<u32>,
    /// The free squares with one exit or none. Each must come next or last, so three are too many.
    tight: usize,
    /// The depth of each pinned square, and the turn of each waypoint.
    depths: Vec<Option<usize>>,
    turns: Vec<Option<usize>>,
    waypoints_met: usize,
}

pub(crate) fn search(job: &Job, problem: &Problem, finds: &mut Finds) -> Result<Status> {
    job.begin("searching");
    let mut walk = GreedyWalk::new(problem);
    let may_start = problem.colours_allow(0);
    let mut moves = 0;
    for start in problem.graph.vertices().filter(|&start| may_start[start as usize]) {
        let mut next = walk.may_enter(start).then_some(start);
        while next.is_some() || !walk.path.is_empty() {
            moves += 1;
            if moves % MOVES_PER_CHECK == 0 {
                job.check()?;
            }
            let tried = match next {
                Some(next) => {
                    walk.enter(next);
                    None
                }
                None => walk.leave(),
            };
            if walk.path.len() == problem.len() && finds.offer(problem, &walk.path).is_break() {
                return Ok(Status::Settled);
            }
            next = walk.move_after(tried);
        }
    }
    Ok(Status::Settled)
}

impl<'a> GreedyWalk<'a> {
    fn new(problem: &'a Problem) -> Self {
        let exits =
            Vec::from_iter(problem.graph.vertices().map(|at| problem.graph.degree(at) as u32));
        let (mut depths, mut turns) = (vec![None; problem.len()], vec![None; problem.len()]);
        problem.pins.iter().for_each(|pin| depths[pin.vertex as usize] = Some(pin.depth));
        problem.via.iter().enumerate().for_each(|(turn, &at)| turns[at as usize] = Some(turn));
        let tight = exits.iter().filter(|&&exits| exits <= 1).count();
        let is_free = vec![true; problem.len()];
        Self { problem, path: Vec::new(), is_free, exits, tight, depths, turns, waypoints_met: 0 }
    }

    fn may_enter(&self, vertex: u32) -> bool {
        let at = vertex as usize;
        let depth = self.path.len();
        self.is_free[at]
            && self.turns[at].is_none_or(|turn| turn == self.waypoints_met)
            && self.depths[at]
                .map_or_else(|| self.problem.pinned_at(depth).is_none(), |own| own == depth)
    }

    /// The move that the rule tries first, or next after the one that was `tried`.
    fn move_after(&self, tried: Option<u32>) -> Option<u32> {
        let cannot_close = self.problem.closure == Closure::Closed
            && self.exits[*self.path.first()? as usize] == 0;
        if self.tight > 2 || cannot_close {
            return None;
        }
        let rank = |vertex: u32| (self.exits[vertex as usize], vertex);
        let moves = self.problem.graph.neighbours(*self.path.last()?).iter().copied();
        moves
            .filter(|&next| self.may_enter(next) && Some(rank(next)) > tried.map(rank))
            .min_by_key(|&next| rank(next))
    }

    fn enter(&mut self, vertex: u32) {
        self.path.push(vertex);
        self.is_free[vertex as usize] = false;
        self.tight -= usize::from(self.exits[vertex as usize] <= 1);
        self.waypoints_met += usize::from(self.turns[vertex as usize].is_some());
        for &other in self.problem.graph.neighbours(vertex) {
            self.exits[other as usize] -= 1;
            self.tight +=
                usize::from(self.is_free[other as usize] && self.exits[other as usize] == 1);
        }
    }

    fn leave(&mut self) -> Option<u32> {
        let vertex = self.path.pop()?;
        for &other in self.problem.graph.neighbours(vertex) {
            self.tight -=
                usize::from(self.is_free[other as usize] && self.exits[other as usize] == 1);
            self.exits[other as usize] += 1;
        }
        self.is_free[vertex as usize] = true;
        self.tight += usize::from(self.exits[vertex as usize] <= 1);
        self.waypoints_met -= usize::from(self.turns[vertex as usize].is_some());
        Some(vertex)
    }
}
