//! The deductions, each a small function, and the order in which they are tried.

use std::ops::RangeInclusive;

use super::sheet::{Conflict, Sheet, SheetOutcome, Square};
use super::{Deduction, Fact, Grade, Reason};
use crate::base::set::Set;

type Findings = SheetOutcome<Vec<Deduction>>;

/// The kinds of deduction, the easiest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Glance,
    /// These find all that a glance does.
    Distances,
    LookAhead,
    Trial,
}

impl Level {
    pub fn highest_of(grade: Grade) -> Self {
        match grade {
            Grade::Easy => Self::Glance,
            Grade::Medium => Self::LookAhead,
            Grade::Hard => Self::Trial,
        }
    }
}

impl<const W: usize> Sheet<'_, W> {
    /// Makes deductions of these levels until there are no more. With a `log` they are
    /// made one at a time, always the easiest, which is slower but ends on the same sheet.
    pub fn deduce(
        &mut self,
        levels: RangeInclusive<Level>,
        mut log: Option<&mut Vec<Deduction>>,
    ) -> SheetOutcome {
        while !self.is_full() {
            let mut found = self.easiest_deductions(&levels, log.is_some())?;
            if found.is_empty() {
                break;
            } else if let Some(log) = &mut log {
                found.truncate(1);
                log.extend(found.clone());
            }
            found.iter().try_for_each(|deduction| self.write(deduction.fact))?;
        }
        // The last numbers may have been written without a look at the order of the waypoints.
        if self.is_full() { self.narrow_by_distance() } else { Ok(()) }
    }

    pub fn write(&mut self, fact: Fact) -> SheetOutcome {
        match fact {
            Fact::Step(step, vertex) => self.place(step, vertex),
            Fact::Link(a, b) => self.link(a, b),
            Fact::Corridor([a, through, b]) => self.link(through, a).and(self.link(through, b)),
        }
    }

    fn easiest_deductions(&mut self, levels: &RangeInclusive<Level>, is_told: bool) -> Findings {
        type Rule<'r, S> = &'r dyn Fn(&mut S) -> Findings;
        let rules: [(Level, Rule<Self>); _] = [
            (Level::Glance, &|sheet| sheet.at_a_glance()),
            (Level::Distances, &|sheet| Ok(sheet.along_links())),
            (Level::Distances, &|sheet| sheet.by_distance()),
            (Level::Distances, &|sheet| sheet.dead_ends()),
            (Level::LookAhead, &|sheet| Ok(Vec::from_iter(sheet.look_ahead()))),
            (Level::Trial, &|sheet| Ok(Vec::from_iter(sheet.trial(is_told)))),
        ];

        for (_, rule) in rules.iter().filter(|rule| levels.contains(&rule.0)) {
            let found = rule(self)?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    fn at_a_glance(&self) -> Findings {
        self.singles(&self.places_at_a_glance(), [Reason::OnlySquare, Reason::OnlyStep])
    }

    fn by_distance(&mut self) -> Findings {
        self.narrow_by_distance()?;
        self.singles(&self.places, [Reason::OnlySquareInReach, Reason::OnlyStepInReach])
    }

    /// The steps with one place, and then the squares that are a place of one step.
    fn singles(&self, places: &[Set<W>], [of_step, of_square]: [Reason; 2]) -> Findings {
        let mut found = Vec::new();
        let mut once = Set::EMPTY;
        let mut twice = Set::EMPTY;
        let unplaced = self.unplaced.iter().map(|step| (step as usize, places[step as usize]));
        for (step, places) in unplaced.clone() {
            twice = twice | (once & places);
            once = once | places;
            if places.is_empty() {
                return Err(Conflict::NoSquareFor(step));
            } else if !places.has_several() {
                found.push(of_step.clone().shows(Fact::Step(step, places.first())));
            }
        }
        if let Some(vertex) = (self.empty & !once).iter().next() {
            return Err(Conflict::NoStepFor(vertex));
        }
        for (step, places) in unplaced.filter(|(_, places)| places.has_several()) {
            let only_here = (places & !twice).iter();
            found.extend(only_here.map(|vertex| of_square.clone().shows(Fact::Step(step, vertex))));
        }
        Ok(found)
    }

    /// A number with one step missing beside it passes that step on along its link.
    fn along_links(&self) -> Vec<Deduction> {
        let passed_on = |vertex: u32| {
            let &Square { links, step, .. } = self.square(vertex);
            let next = (links & self.empty).iter().next()?;
            let is_missing = |&step: &usize| self.unplaced.contains(step as u32);
            match self.beside(step?.into()).map(|beside| beside.filter(is_missing)) {
                [Some(step), None] | [None, Some(step)] => {
                    Some(Reason::Linked(vertex).shows(Fact::Step(step, next)))
                }
                _ => None,
            }
        };
        self.problem.graph.vertices().filter_map(passed_on).collect()
    }

    /// A square with only as many ways as it needs must use them all. One with a single way is an end.
    fn dead_ends(&self) -> Findings {
        let last = self.len() - 1;
        let is_open_end = |&step: &usize| self.beside(step).contains(&None);
        let mut found = Vec::new();
        for vertex in self.problem.graph.vertices() {
            let &Square { ways, links, step, .. } = self.square(vertex);
            if ways.without_first().has_several() {
                continue;
            }
            let may_be = |&end: &usize| step.is_none() && self.places[end].contains(vertex);
            let ends = [0, last].map(|end| Some(end).filter(is_open_end).filter(may_be));
            let fact = match (ends, ways.count()) {
                ([Some(end), None] | [None, Some(end)], 1) => Fact::Step(end, vertex),
                ([Some(_), _] | [_, Some(_)], _) => continue,
                (_, count) if count < self.moves_at(vertex) => {
                    return Err(Conflict::DeadEnd(vertex));
                }
                (_, count) if count > self.moves_at(vertex) || ways == links => continue,
                (_, 1) => Fact::Link(vertex, ways.first()),
                _ => Fact::Corridor([ways.first(), vertex, ways.without_first().first()]),
            };
            found.push(Reason::FewWays.shows(fact));
        }
        Ok(found)
    }

    /// Of a step with two places, one makes a conflict at once.
    fn look_ahead(&self) -> Option<Deduction> {
        self.choices_of_two().find_map(|(step, tried, other)| {
            let mut sheet = self.clone();
            let outcome = sheet.place(step, tried).and_then(|()| sheet.by_distance());
            let conflict = outcome.and_then(|_| sheet.dead_ends()).err()?;
            let conflict = sheet.as_told(conflict);
            Some(Reason::LookAhead { tried, conflict }.shows(Fact::Step(step, other)))
        })
    }

    /// Of a step with two places, one leads to a conflict after some deductions. A trial that `is_told` is the shortest.
    pub fn trial(&self, is_told: bool) -> Option<Deduction> {
        let mut refuted = self.choices_of_two().filter_map(|(step, tried, other)| {
            let mut sheet = self.clone();
            let mut log = Vec::new();
            let lowest = if is_told { Level::Glance } else { Level::Distances };
            let outcome = sheet.place(step, tried).and_then(|()| {
                sheet.deduce(lowest..=Level::LookAhead, is_told.then_some(&mut log))
            });
            let length = log.len();
            let reason = Reason::Trial { tried, log, conflict: sheet.as_told(outcome.err()?) };
            Some((length, reason.shows(Fact::Step(step, other))))
        });
        let chosen = if is_told { refuted.min_by_key(|trial| trial.0) } else { refuted.next() };
        chosen.map(|trial| trial.1)
    }

    fn choices_of_two(&self) -> impl Iterator<Item = (usize, u32, u32)> {
        let steps = self.unplaced.iter().map(|step| step as usize);
        steps.filter(|&step| self.places[step].count() == 2).flat_map(|step| {
            let a = self.places[step].first();
            let b = self.places[step].without_first().first();
            [(step, a, b), (step, b, a)]
        })
    }
}
