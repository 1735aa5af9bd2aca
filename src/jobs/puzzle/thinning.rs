//! Rubs clues out of a solved board.

use std::ops::ControlFlow;

use super::{Puzzle, Puzzles};
use crate::base::error::{Result, invalid};
use crate::base::random::Random;
use crate::engines::deduce::{self, Fact, Trials};
use crate::model::board::Symmetry;
use crate::model::problem::{Pin, Problem};
use crate::run::Job;

/// People can follow distances only so far. So a graded puzzle has no more steps than this missing in
/// a row, unless it takes that to reach its grade.
const FAIR_GAP: usize = 5;

pub(super) struct Thinner<'a> {
    job: &'a Job<'a>,
    puzzles: &'a Puzzles,
    problem: &'a Problem,
    /// For each square, the one whose clue goes or stays with its own. That may be itself.
    partners: Vec<u32>,
}

impl<'a> Thinner<'a> {
    pub fn new(job: &'a Job, puzzles: &'a Puzzles, problem: &'a Problem) -> Result<Self> {
        let board = &puzzles.query.board;
        let partners = match puzzles.symmetric_clues {
            true => board.permutations(Symmetry::HalfTurn).pop(),
            false => Some(problem.graph.vertices().collect()),
        };
        let Some(partners) = partners else {
            invalid!(
                "`symmetric_clues` needs a flat board whose holes are the same after a half turn"
            );
        };
        Ok(Self { job, puzzles, problem, partners })
    }

    /// `None` if the tour gives no puzzle of the wanted grade, in this order of rubbing out.
    pub fn puzzle(&self, tour: &[u32], random: &mut Random) -> Result<Option<Puzzle>> {
        let mut is_kept = vec![false; tour.len()];
        let given = match self.puzzles.waypoints {
            true => [&self.problem.via[..], &[tour[0], tour[tour.len() - 1]]].concat(),
            false => self.problem.pins.iter().map(|pin| pin.vertex).collect(),
        };
        given.iter().flat_map(|&vertex| self.pair(vertex)).for_each(|at| is_kept[at] = true);
        let leads_pair =
            |&vertex: &u32| !is_kept[vertex as usize] && vertex <= self.partners[vertex as usize];
        let mut order = Vec::from_iter(self.problem.graph.vertices().filter(leads_pair));
        (1..order.len()).for_each(|last| order.swap(last, random.below(last + 1)));

        let mut draft = Draft {
            thinner: self,
            tour,
            is_clue: vec![true; tour.len()],
            problem: self.problem.clone(),
        };
        draft.restate();
        let Some(grade) = self.puzzles.grade else {
            order.iter().try_for_each(|&vertex| {
                draft.rub_out_if(vertex, |draft| draft.is_unique_without(vertex))
            })?;
            return Ok(Some(draft.finished()));
        };
        let is_solved = |draft: &Draft| deduce::is_solved_at(grade, &draft.problem);
        let is_too_easy = |draft: &Draft| deduce::grade(&draft.problem) < grade;
        for &vertex in &order {
            draft.rub_out_if(vertex, |draft| Ok(draft.is_fair() && is_solved(draft)))?;
        }
        for &vertex in &order {
            if draft.is_clue[vertex as usize] && is_too_easy(&draft) {
                draft.rub_out_if(vertex, |draft| Ok(is_solved(draft)))?;
            }
        }
        Ok((!is_too_easy(&draft)).then(|| draft.finished()))
    }

    fn pair(&self, vertex: u32) -> [usize; 2] {
        [vertex as usize, self.partners[vertex as usize] as usize]
    }
}

struct Draft<'a> {
    thinner: &'a Thinner<'a>,
    tour: &'a [u32],
    is_clue: Vec<bool>,
    problem: Problem,
}

impl Draft<'_> {
    fn rub_out_if(&mut self, vertex: u32, may_go: impl Fn(&Self) -> Result<bool>) -> Result<()> {
        self.thinner.job.check()?;
        self.show(vertex, false);
        if !may_go(self)? {
            self.show(vertex, true);
        }
        Ok(())
    }

    fn show(&mut self, vertex: u32, is_shown: bool) {
        self.thinner.pair(vertex).into_iter().for_each(|at| self.is_clue[at] = is_shown);
        self.restate();
    }

    /// Brings the problem into line with the clues.
    fn restate(&mut self) {
        let steps = self.tour.iter().enumerate().map(|(depth, &vertex)| Pin { depth, vertex });
        let clues = steps.clone().filter(|pin| self.is_clue[pin.vertex as usize]);
        if self.thinner.puzzles.waypoints {
            let is_end = |pin: &Pin| pin.depth == 0 || pin.depth + 1 == self.tour.len();
            let is_given = |pin: &Pin| self.thinner.problem.pinned_at(pin.depth).is_some();
            self.problem.via = clues.map(|pin| pin.vertex).collect();
            self.problem.pins = steps.filter(|pin| is_end(pin) || is_given(pin)).collect();
        } else {
            self.problem.pins = clues.collect();
        }
    }

    fn is_fair(&self) -> bool {
        let gaps = self.tour.split(|&vertex| self.is_clue[vertex as usize]);
        gaps.map(<[u32]>::len).max() <= Some(FAIR_GAP)
    }

    /// For a puzzle that had one solution until this square's clue went.
    fn is_unique_without(&self, vertex: u32) -> Result<bool> {
        let mut steps = vec![0; self.tour.len()];
        self.tour.iter().enumerate().for_each(|(step, &at)| steps[at as usize] = step);
        // A second solution must break a clue that went, and is most often much like the first.
        let is_alone =
            self.thinner.partners[vertex as usize] == vertex && !self.thinner.puzzles.waypoints;
        let denied = is_alone.then_some(Fact::Step(steps[vertex as usize], vertex));
        let holds = |fact: &Fact| match *fact {
            Fact::Step(step, at) => self.tour[step] == at,
            Fact::Link(a, b) => steps[a as usize].abs_diff(steps[b as usize]) == 1,
            Fact::Corridor(_) => false,
        };
        let choose = &mut |options: &[Fact]| options.iter().position(holds).unwrap_or(0);
        let trials = Trials { job: self.thinner.job, budget: u64::MAX, denied, choose };
        trials.run(&self.problem, &mut |tour| {
            if tour == self.tour { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    }

    fn finished(&self) -> Puzzle {
        Puzzle::new(self.thinner.puzzles, &self.problem, self.tour)
    }
}
