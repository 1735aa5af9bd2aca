//! The SAT solver's turn, for clues that lie scattered along the tour.
//!
//! There is a variable for each square and step that distance from the clues allows, and one for
//! each directed move. The second kind adds nothing in logic, but makes for far better learning.

use batsat::Lit;

use super::finds::{Finds, Status};
use crate::base::error::Result;
use crate::engines::sat::Formula;
use crate::model::problem::Problem;
use crate::model::query::Closure;
use crate::run::Job;

/// Finding the windows takes time in the square of this.
const MOST_SQUARES: usize = 40_000;
/// What a move at one step takes, with its clauses.
const BYTES_PER_MOVE: u64 = 250;
/// A larger formula is not tried, however much memory there is.
const MOST_BYTES: u64 = 20 << 30;

/// The vertices that a step may be on, in ascending order, each with the literal that says it is.
type StepLiterals = Vec<(u32, Lit)>;

pub(super) fn search(job: &Job, problem: &Problem, finds: &mut Finds) -> Result<Status> {
    if !problem.via.is_empty() {
        return Ok(Status::Open);
    }
    job.begin("solving the puzzle");
    let formula = bytes_of_formula(job, problem)?.map(|bytes| Formula::new(job, bytes, u64::MAX));
    let Some(mut formula) = formula.transpose()?.flatten() else { return Ok(Status::Open) };
    let window = |vertices: Vec<u32>| {
        vertices.into_iter().map(|vertex| (vertex, formula.variable())).collect()
    };
    let windows: Vec<StepLiterals> = problem.windows().map(window).collect();
    formula.place_each_once(job, &windows)?;
    formula.link_steps(job, problem, &windows)?;
    formula.close_or_open(problem, &windows);
    formula.make_required_moves(problem, &windows);
    loop {
        match formula.solve()? {
            Some(true) => {}
            Some(false) => return Ok(Status::Settled),
            None => return Ok(Status::Open),
        }
        let holds = |&(_, literal): &(u32, Lit)| formula.holds(literal);
        let (path, literals): (Vec<u32>, Vec<Lit>) =
            windows.iter().flatten().copied().filter(holds).unzip();
        if finds.offer(problem, &path).is_break() {
            return Ok(Status::Settled);
        }
        formula.add(literals.into_iter().map(|literal| !literal));
    }
}

fn literal_of(window: &StepLiterals, vertex: u32) -> Option<Lit> {
    window.binary_search_by_key(&vertex, |entry| entry.0).ok().map(|index| window[index].1)
}

/// `None` if it would be too large on any machine.
fn bytes_of_formula(job: &Job, problem: &Problem) -> Result<Option<usize>> {
    let mut bytes = 0;
    for vertices in problem.windows() {
        job.check()?;
        bytes += BYTES_PER_MOVE
            * vertices.iter().map(|&vertex| problem.graph.degree(vertex) as u64).sum::<u64>();
        if bytes > MOST_BYTES || problem.len() > MOST_SQUARES {
            return Ok(None);
        }
    }
    Ok(bytes.try_into().ok())
}

impl Formula<'_> {
    fn place_each_once(&mut self, job: &Job, windows: &[StepLiterals]) -> Result<()> {
        let mut steps_at = vec![Vec::new(); windows.len()];
        for window in windows {
            job.check()?;
            window.iter().for_each(|&(vertex, literal)| steps_at[vertex as usize].push(literal));
            self.exactly_one(&window.iter().map(|entry| entry.1).collect::<Vec<_>>());
        }
        steps_at.iter().try_for_each(|steps| job.check().map(|()| self.exactly_one(steps)))
    }

    fn link_steps(&mut self, job: &Job, problem: &Problem, windows: &[StepLiterals]) -> Result<()> {
        let graph = &problem.graph;
        let last = windows.len() - 1;
        let mut ways_in: Vec<Vec<Lit>> =
            graph.vertices().map(|to| Vec::from_iter(literal_of(&windows[0], to))).collect();
        for from in graph.vertices() {
            job.check()?;
            let steps: Vec<(usize, Lit)> = windows
                .iter()
                .enumerate()
                .filter_map(|(depth, window)| Some((depth, literal_of(window, from)?)))
                .collect();
            for &(depth, here) in &steps {
                for beside in [depth.wrapping_sub(1), depth + 1]
                    .into_iter()
                    .filter_map(|depth| windows.get(depth))
                {
                    let support =
                        graph.neighbours(from).iter().filter_map(|&to| literal_of(beside, to));
                    self.add(support.chain([!here]));
                }
            }
            let mut ways_out = Vec::from_iter(literal_of(&windows[last], from));
            for &to in graph.neighbours(from) {
                let next = |depth: usize| literal_of(windows.get(depth + 1)?, to);
                if steps.iter().all(|&(depth, _)| next(depth).is_none()) {
                    continue;
                }
                let is_made = self.variable();
                for &(depth, here) in &steps {
                    self.add([!is_made, !here].into_iter().chain(next(depth)));
                    if let Some(there) = next(depth) {
                        self.add([!here, !there, is_made]);
                        self.add([!is_made, !there, here]);
                    }
                }
                ways_out.push(is_made);
                ways_in[to as usize].push(is_made);
            }
            self.exactly_one(&ways_out);
        }
        ways_in.iter().for_each(|ways| self.exactly_one(ways));
        Ok(())
    }

    fn make_required_moves(&mut self, problem: &Problem, windows: &[StepLiterals]) {
        let len = windows.len();
        let wraps = problem.closure == Closure::Closed;
        for (&(a, b), depth) in
            problem.required.iter().flat_map(|edge| (0..len).map(move |depth| (edge, depth)))
        {
            let beside = [
                (wraps || depth > 0).then_some(depth + len - 1),
                (wraps || depth + 1 < len).then_some(depth + 1),
            ];
            if let Some(here) = literal_of(&windows[depth], a) {
                self.add(
                    beside
                        .into_iter()
                        .filter_map(|depth| literal_of(&windows[depth? % len], b))
                        .chain([!here]),
                );
            }
        }
    }

    fn close_or_open(&mut self, problem: &Problem, windows: &[StepLiterals]) {
        for &(start, starts_there) in &windows[0] {
            let neighbours = problem.graph.neighbours(start).iter();
            let closing =
                neighbours.filter_map(|&end| literal_of(&windows[windows.len() - 1], end));
            match problem.closure {
                Closure::Any => {}
                Closure::Open => closing.for_each(|closes| self.add([!starts_there, !closes])),
                Closure::Closed => self.add(closing.chain([!starts_there])),
            }
        }
    }
}
