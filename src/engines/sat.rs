//! A formula in the SAT solver, which heeds the job's stops and its memory.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

use crate::base::error::Result;
use crate::run::Job;
use crate::run::memory::Claim;

/// Up to this many literals, excluding each pair is better than a chain of helpers.
const MOST_PAIRWISE: usize = 8;
/// What a learnt clause takes beside its literals.
const BYTES_PER_CLAUSE: usize = 40;
/// The store of clauses is copied whenever it is cleared out, and the allocator keeps some of the old one.
const COPIES: usize = 3;

pub(crate) struct Formula<'a> {
    solver: Solver<Minder<'a>>,
    clause: Vec<Lit>,
}

struct Minder<'a> {
    job: &'a Job<'a>,
    claim: Claim,
    /// The bytes of the formula as it was given, and of the learnt clauses that are still stored.
    given: usize,
    learnt: usize,
    is_short: bool,
    /// Each conflict takes one.
    effort_left: u64,
}

impl Callbacks for Minder<'_> {
    fn on_new_clause(&mut self, clause: &[Lit], _: ClauseKind) {
        self.effort_left = self.effort_left.saturating_sub(1);
        self.learnt += size_of_val(clause) + BYTES_PER_CLAUSE;
        self.is_short |= !self.claim.resize(self.given + COPIES * self.learnt);
    }

    fn on_gc(&mut self, before: usize, after: usize) {
        self.learnt = self.learnt.saturating_sub(before.saturating_sub(after));
    }

    fn stop(&self) -> bool {
        self.is_short || self.effort_left == 0 || self.job.check().is_err()
    }
}

impl<'a> Formula<'a> {
    /// For clauses of about so many bytes, and so many conflicts in all. `None` if the job does without the solver.
    pub fn new(job: &'a Job, bytes: usize, conflicts: u64) -> Result<Option<Self>> {
        let Some(claim) = job.memory.claim(bytes) else {
            return job.do_without("the SAT solver", 2.0 * bytes as f64).map(|()| None);
        };
        let minder =
            Minder { job, claim, given: bytes, learnt: 0, is_short: false, effort_left: conflicts };
        Ok(Some(Self { solver: Solver::new(SolverOpts::default(), minder), clause: Vec::new() }))
    }

    pub fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn add(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(literals);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    /// Adds a clause that the first size did not allow for, at the price of so many conflicts.
    pub fn add_late(&mut self, literals: &[Lit], conflicts: u64) {
        self.add(literals.iter().copied());
        let minder = self.solver.cb_mut();
        minder.on_new_clause(literals, ClauseKind::Axiom);
        minder.effort_left = minder.effort_left.saturating_sub(conflicts);
    }

    pub fn exactly_one(&mut self, literals: &[Lit]) {
        self.add(literals.iter().copied());
        let mut group = Vec::new();
        for &literal in literals {
            if group.len() == MOST_PAIRWISE {
                let any = self.variable();
                group.drain(..).for_each(|member: Lit| self.add([!member, any]));
                group.push(any);
            }
            group.iter().for_each(|&member| self.add([!member, !literal]));
            group.push(literal);
        }
    }

    /// Whether the formula can hold. `None` if the conflicts are used up, or the job does without the solver.
    pub fn solve(&mut self) -> Result<Option<bool>> {
        let outcome = self.solver.solve_limited(&[]);
        let Minder { job, claim, is_short, .. } = self.solver.cb();
        job.check()?;
        if outcome == lbool::UNDEF && *is_short {
            // Nothing says how much more it would learn.
            job.do_without("the SAT solver", 3.0 * claim.bytes() as f64)?;
        }
        Ok((outcome != lbool::UNDEF).then_some(outcome == lbool::TRUE))
    }

    /// In the solution that was found last.
    pub fn holds(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }
}
