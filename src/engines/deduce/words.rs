//! Deductions as sentences.

use super::sheet::Conflict;
use super::{Deduction, Fact, Reason};
use crate::model::problem::Problem;

/// A line for each deduction. Those within a trial are indented.
pub(super) fn lines(problem: &Problem, log: &[Deduction]) -> Vec<String> {
    log.iter().flat_map(|deduction| told(problem, deduction)).collect()
}

fn told(problem: &Problem, Deduction { fact, reason }: &Deduction) -> Vec<String> {
    let name = |vertex: u32| problem.embedding.algebraic(vertex);
    let (step, square) = match *fact {
        Fact::Step(step, vertex) => (step + 1, name(vertex)),
        Fact::Link(end, other) => {
            let end = name(end);
            let other = name(other);
            return vec![format!(
                "The tour joins {end} and {other}, since {end} has no other way left."
            )];
        }
        Fact::Corridor(squares) => {
            let [a, through, b] = squares.map(name);
            return vec![format!(
                "The tour joins {a}, {through} and {b}, since {through} has only these two ways left."
            )];
        }
    };
    let in_order = if problem.via.is_empty() { "" } else { " and keeps the waypoints in order" };
    let because = match reason {
        Reason::OnlySquare => format!("no other empty square fits the steps beside it{in_order}"),
        Reason::OnlyStep => "no other missing step fits there".to_owned(),
        Reason::OnlySquareInReach => {
            format!("no other square is at the right distance from the known steps{in_order}")
        }
        Reason::OnlyStepInReach => "no other missing step can reach that square".to_owned(),
        Reason::Linked(from) => format!("the tour joins that square to {}", name(*from)),
        Reason::FewWays => "that square has only one way left, and so is an end".to_owned(),
        Reason::LookAhead { tried, conflict } => {
            format!("putting it on {} would {}", name(*tried), effect(*conflict, name))
        }
        Reason::Search(places) => format!(
            "of {}, the others fail. It takes trials within trials to show that",
            listed(places.iter().map(|&vertex| name(vertex)).collect())
        ),
        Reason::Trial { tried, log, conflict } => {
            let tried = name(*tried);
            let mut told = vec![format!("Step {step} is on {tried} or {square}. Try {tried}:")];
            let within = lines(problem, log)
                .into_iter()
                .chain([format!("That would {}.", effect(*conflict, name))]);
            told.extend(within.map(|line| format!("    {line}")));
            told.push(format!("So step {step} is on {square}."));
            return told;
        }
    };
    vec![format!("Step {step} is on {square}, since {because}.")]
}

fn effect(conflict: Conflict, name: impl Fn(u32) -> String) -> String {
    match conflict {
        Conflict::NoSquareFor(step) => format!("leave no square for step {}", step + 1),
        Conflict::OneSquareFor(a, b) => {
            format!("leave only one square for steps {} and {}", a + 1, b + 1)
        }
        Conflict::Misplaced(step) => {
            format!("put step {} where the other known steps do not allow it", step + 1)
        }
        Conflict::NoStepFor(square) => format!("leave no step for {}", name(square)),
        Conflict::DeadEnd(square) => format!("make {} a dead end or a fork", name(square)),
        Conflict::NoWay(a, b) => {
            format!("clash with what is known of the move between {} and {}", name(a), name(b))
        }
        Conflict::CutOff(square) => format!("cut {} off", name(square)),
    }
}

fn listed(mut names: Vec<String>) -> String {
    let last = names.pop().unwrap_or_default();
    format!("{} and {last}", names.join(", "))
}
