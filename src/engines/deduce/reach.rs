//! Where each step can be: at a glance, and going by distances.

use super::sheet::{Conflict, Sheet, SheetOutcome, Square};
use crate::base::set::Set;

impl<const W: usize> Sheet<'_, W> {
    /// For each step, the empty squares that are a move from the numbers just before and after it.
    pub fn places_at_a_glance(&self) -> Vec<Set<W>> {
        let places_of = |step: usize| {
            let numbers =
                self.beside(step).into_iter().filter_map(|beside| self.square_of(beside?));
            let around = |number| self.problem.graph.neighbours(number).iter().copied().collect();
            match self.square_of(step) {
                Some(square) => Set::only(square),
                None => numbers.fold(self.empty, |places, number| places & around(number)),
            }
        };
        let mut places = Vec::from_iter((0..self.len()).map(places_of));
        keep_order(&self.problem.via, &mut places);
        places
    }

    /// Leaves each step the squares that have a way in from a place of the step before, and another
    /// way out to one of the step after. That spreads out from the numbers, one move for each step.
    pub fn narrow_by_distance(&mut self) -> SheetOutcome {
        let touched = std::mem::replace(&mut self.touched_squares, Set::EMPTY);
        let mut doubted = Set::EMPTY;
        for step in 0..self.len() {
            if self.unplaced.contains(step as u32) {
                self.keep(step, self.empty);
            }
            let is_touched = !(self.places[step] & touched).is_empty();
            doubted = doubted | Set::only(step as u32).only_if(is_touched);
        }
        let mut is_forwards = true;
        loop {
            for step in std::mem::replace(&mut self.touched_steps, Set::EMPTY).iter() {
                let beside = self.beside(step as usize).into_iter().flatten();
                doubted = doubted | beside.map(|step| step as u32).collect();
            }
            if doubted.is_empty() {
                let waypoints = &self.problem.via;
                self.touched_steps = keep_order(waypoints, &mut self.places);
                if self.touched_steps.is_empty() {
                    return self.check_legs();
                }
                doubted = self.touched_steps;
                continue;
            }
            // Sweeping to and fro carries a change along a whole gap before its steps are looked at again.
            for turn in 0..self.len() {
                let step = if is_forwards { turn } else { self.len() - 1 - turn };
                if !doubted.contains(step as u32) {
                    continue;
                }
                doubted = doubted ^ Set::only(step as u32);
                let kept = self.places_with_ways(step);
                if kept.is_empty() {
                    return Err(Conflict::NoSquareFor(step));
                } else if std::mem::replace(&mut self.places[step], kept) != kept {
                    let beside = self.beside(step).into_iter().flatten();
                    doubted = doubted | beside.map(|step| step as u32).collect();
                }
            }
            is_forwards = !is_forwards;
        }
    }

    /// The conflict that this sheet has met, as a person would put it. A step that is known has its square,
    /// so if it fails, it is a step beside it that has none.
    pub fn as_told(&self, conflict: Conflict) -> Conflict {
        let step = match conflict {
            Conflict::NoSquareFor(step) if !self.unplaced.contains(step as u32) => step,
            _ => return conflict,
        };
        let Some(vertex) = self.places[step].iter().next() else {
            return Conflict::Misplaced(step);
        };
        let missing = self
            .beside(step)
            .map(|beside| beside.filter(|&step| self.unplaced.contains(step as u32)));
        let room = |step: usize| self.square(vertex).ways & self.places[step];
        if let Some(step) = missing.into_iter().flatten().find(|&step| room(step).is_empty()) {
            return Conflict::NoSquareFor(step);
        }
        match missing {
            [Some(a), Some(b)] if !(room(a) | room(b)).has_several() => {
                Conflict::OneSquareFor(a, b)
            }
            _ => Conflict::DeadEnd(vertex),
        }
    }

    #[inline(always)]
    fn places_with_ways(&self, step: usize) -> Set<W> {
        let (before, after, is_end) = match self.beside(step) {
            [Some(before), Some(after)] => (self.places[before], self.places[after], false),
            [Some(only), None] | [None, Some(only)] => (self.places[only], self.places[only], true),
            [None, None] => return self.places[step],
        };
        self.places[step].iter().fold(Set::EMPTY, |kept, vertex| {
            let &Square { ways, links, .. } = self.square(vertex);
            let usable = ways & (before | after);
            let has_ways = !(ways & before).is_empty()
                & !(ways & after).is_empty()
                & if is_end { !links.has_several() } else { usable.has_several() };
            // A square with both its links has no other ways, and one link must be used as well.
            kept | Set::only(vertex).only_if(has_ways & (links & !usable).is_empty())
        })
    }

    /// A *leg* runs from one waypoint to the next, through squares that are no waypoints. Each leg
    /// needs a route, and each square a leg.
    fn check_legs(&self) -> SheetOutcome {
        let via = &self.problem.via;
        let (Some(&first), Some(&last)) = (via.first(), via.last()) else { return Ok(()) };
        let waypoints: Set<W> = via.iter().copied().collect();
        let leg_ends = via.array_windows().map(|&[a, b]| Set::only(a) | Set::only(b));
        let is_direct = |&leg: &usize| self.square(via[leg]).ways.contains(via[leg + 1]);
        let mut routed: Set<W> =
            (0..via.len() - 1).filter(is_direct).map(|leg| leg as u32).collect();
        let mut unseen = self.problem.graph.vertices().collect::<Set<W>>() ^ waypoints;
        while !unseen.is_empty() {
            let seed = unseen.first();
            let mut fresh = Set::only(seed);
            let mut reached = Set::EMPTY;
            while !fresh.is_empty() {
                unseen = unseen ^ fresh;
                reached = fresh.iter().fold(reached, |reached, at| reached | self.square(at).ways);
                fresh = reached & unseen;
            }
            let legs = (0..).zip(leg_ends.clone()).filter(|&(_, ends)| reached & ends == ends);
            let legs: Set<W> = legs.map(|(leg, _)| leg).collect();
            if legs.is_empty() && !reached.contains(first) && !reached.contains(last) {
                return Err(Conflict::CutOff(seed));
            }
            routed = routed | legs;
        }
        let lost = (1..via.len()).find(|&leg| !routed.contains(leg as u32 - 1));
        lost.map_or(Ok(()), |leg| Err(Conflict::CutOff(via[leg])))
    }
}

/// No waypoint comes before the first place of the one before it, or after the last place of the
/// one after it. Returns the steps that lose a place.
fn keep_order<const W: usize>(waypoints: &[u32], places: &mut [Set<W>]) -> Set<W> {
    let mut narrowed = Set::EMPTY;
    for is_forwards in [true, false] {
        let nth = |turn: usize, len: usize| if is_forwards { turn } else { len - 1 - turn };
        let mut ahead: Set<W> = waypoints.iter().copied().collect();
        let mut met = 0;
        for turn in 0..places.len() {
            if ahead.is_empty() {
                break;
            }
            let step = nth(turn, places.len());
            let due = waypoints[nth(met, waypoints.len())];
            let early = places[step] & ahead & !Set::only(due);
            narrowed = narrowed | Set::only(step as u32).only_if(!early.is_empty());
            places[step] = places[step] ^ early;
            if places[step].contains(due) {
                ahead = ahead ^ Set::only(due);
                met += 1;
            }
        }
    }
    narrowed
}
