//! The SAT solver's turn on a graph without scattered clues.
//!
//! There is a variable for each directed move, and each vertex has one move in and one out. A
//! solution is then a set of cycles. Unless they merge into one, the solver is told that some move
//! must leave each of them and some move enter it, and tries again. A path is a cycle through one
//! more vertex, the joint, which lies between its end and its start.

use std::ops::ControlFlow;

use batsat::Lit;

use super::cover::Cover;
use super::finds::{Finds, Status};
use super::pieces::Pieces;
use crate::base::error::Result;
use crate::engines::sat::Formula;
use crate::model::problem::{Graph, Problem};
use crate::model::query::Closure;
use crate::run::Job;

/// A larger formula is not tried, however much memory there is.
const MOST_MOVES: usize = 4_000_000;
/// What a directed move takes, with its clauses.
const BYTES_PER_MOVE: usize = 700;
/// Finding a solution takes about as long as a conflict for each so many moves.
const MOVES_PER_CONFLICT: usize = 256;

struct Cycles<'a> {
    problem: &'a Problem,
    /// With the joint as its last vertex, unless the tour is closed.
    graph: &'a Graph,
    formula: Formula<'a>,
    /// For each vertex, whether the tour goes on from it to each of its neighbours.
    moves: Vec<Vec<Lit>>,
}

pub(super) fn search(
    job: &Job,
    problem: &Problem,
    conflicts: u64,
    finds: &mut Finds,
) -> Result<Status> {
    let moves = 2 * (problem.graph.edge_count() + problem.len());
    if problem.len() < 3 || problem.is_puzzle() || moves > MOST_MOVES {
        return Ok(Status::Open);
    }
    job.begin("solving for cycles");
    let Some(mut formula) = Formula::new(job, moves * BYTES_PER_MOVE, conflicts)? else {
        return Ok(Status::Open);
    };
    let graph = &with_joint(problem);
    let variables = |vertex| graph.neighbours(vertex).iter().map(|_| formula.variable()).collect();
    let mut cycles =
        Cycles { problem, graph, moves: graph.vertices().map(variables).collect(), formula };
    cycles.visit_each_once(job)?;
    cycles.keep_to_selection();
    loop {
        match cycles.formula.solve()? {
            Some(true)
                if cycles
                    .offer_or_forbid((moves / MOVES_PER_CONFLICT) as u64, finds)
                    .is_continue() => {}
            Some(_) => return Ok(Status::Settled),
            None => return Ok(Status::Open),
        }
    }
}

fn with_joint(problem: &Problem) -> Graph {
    let graph = &problem.graph;
    match problem.closure {
        Closure::Closed => graph.clone(),
        _ => graph.with_vertices(&[graph.vertices().collect()]),
    }
}

impl Cycles<'_> {
    /// For two neighbours.
    fn goes(&self, from: u32, to: u32) -> Lit {
        self.moves[from as usize][self.graph.neighbours(from).partition_point(|&other| other < to)]
    }

    fn visit_each_once(&mut self, job: &Job) -> Result<()> {
        for vertex in self.graph.vertices() {
            job.check()?;
            let neighbours = self.graph.neighbours(vertex);
            let ways_in = Vec::from_iter(neighbours.iter().map(|&other| self.goes(other, vertex)));
            self.formula.exactly_one(&ways_in);
            self.formula.exactly_one(&self.moves[vertex as usize]);
            for &other in neighbours.iter().filter(|&&other| other < vertex) {
                self.formula.add([!self.goes(vertex, other), !self.goes(other, vertex)]);
            }
        }
        Ok(())
    }

    fn keep_to_selection(&mut self) {
        let problem = self.problem;
        let joint = problem.len() as u32;
        let round_the_joint = match problem.closure {
            Closure::Closed => [problem.end().zip(problem.start()), None],
            _ => [problem.end().zip(Some(joint)), Some(joint).zip(problem.start())],
        };
        let pinned = problem.pins.array_windows().filter(|[a, b]| a.depth + 1 == b.depth);
        for (from, to) in
            pinned.map(|[a, b]| (a.vertex, b.vertex)).chain(round_the_joint.into_iter().flatten())
        {
            self.formula.add([self.goes(from, to)]);
        }
        for &(a, b) in &problem.required {
            self.formula.add([self.goes(a, b), self.goes(b, a)]);
        }
        if problem.closure == Closure::Open {
            for start in problem.graph.vertices() {
                for &end in problem.graph.neighbours(start) {
                    self.formula.add([!self.goes(joint, start), !self.goes(end, joint)]);
                }
            }
        }
    }

    /// Takes the solver's solution, and keeps it from coming again. Breaks once there are enough tours.
    fn offer_or_forbid(&mut self, price: u64, finds: &mut Finds) -> ControlFlow<()> {
        let mut cover = Cover::new(self.graph);
        let mut unmade = Vec::new();
        for from in self.graph.vertices() {
            let moves = self.graph.neighbours(from).iter().zip(&self.moves[from as usize]);
            for (&to, &goes) in moves.filter(|(_, goes)| self.formula.holds(**goes)) {
                cover.join(from, to);
                unmade.push(!goes);
            }
        }
        let mut pieces = Pieces::new(&cover);
        let cycles = pieces.count;
        let mut clauses = if cycles == 1 { vec![unmade] } else { self.crossings(&mut pieces) };
        pieces.merge(&mut cover);
        if pieces.count == 1 {
            let is_cycle = self.problem.closure == Closure::Closed;
            let mut path = Vec::from_iter(
                cover.walk(self.graph.len() as u32 - 1).skip(usize::from(!is_cycle)),
            );
            finds.offer_both_ways(self.problem, &mut path, is_cycle)?;
        } else if pieces.count < cycles {
            clauses.extend(self.crossings(&mut pieces));
        }
        for (index, clause) in clauses.iter().enumerate() {
            self.formula.add_late(clause, if index == 0 { price } else { 0 });
        }
        ControlFlow::Continue(())
    }

    /// For each piece, the moves that leave it, and those that enter it.
    fn crossings(&self, pieces: &mut Pieces) -> Vec<Vec<Lit>> {
        let mut clauses = vec![Vec::new(); 2 * pieces.parents.len()];
        for from in self.graph.vertices() {
            let own = pieces.of(from) as usize;
            for (&to, &goes) in self.graph.neighbours(from).iter().zip(&self.moves[from as usize]) {
                let other = pieces.of(to) as usize;
                if other != own {
                    clauses[2 * own].push(goes);
                    clauses[2 * other + 1].push(goes);
                }
            }
        }
        clauses.retain(|clause| !clause.is_empty());
        clauses
    }
}
