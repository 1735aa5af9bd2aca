//! Positions, and the pruning rules that say which moves from one can still lead to a tour.
//!
//! A free square's *exits* are its free neighbours. One with a single exit must be entered next
//! or be the tour's last square. One with two exits that is neither must use them both.

use super::tally::{Multiplicity, Shifts};
use crate::base::set::Set;
use crate::model::problem::Problem;
use crate::model::query::Closure;

/// Exits are counted in four bits. A square with more moves keeps this count, and is never pruned on.
const MAX_EXITS: usize = 15;

#[derive(Clone, Copy)]
pub(super) struct Position<const W: usize> {
    pub free: Set<W>,
    /// Every square's number of exits, one bitboard per binary digit, the lowest first. A square
    /// with 5 exits is in the first and third. One that is in none but the first has 1 exit.
    exits: [Set<W>; 4],
    pub here: u32,
    /// The number of moves made.
    pub depth: u32,
}

impl<const W: usize> Position<W> {
    /// A measure of the choice that is left. This square and each free one add 1 if they have three
    /// exits, and 2 if they have more. It never rises along a path, and it predicts the size of a
    /// subtree far better than depth does.
    pub fn slack(&self) -> usize {
        let [ones, twos, fours, eights] = self.exits;
        let ahead = self.free | Set::only(self.here);
        let roomy = ahead & (fours | eights);
        roomy.count() + (roomy | (ahead & ones & twos)).count()
    }

    /// The free squares with one exit or none.
    #[inline(always)]
    pub fn tight(&self) -> Set<W> {
        let [_, twos, fours, eights] = self.exits;
        self.free & !(twos | fours | eights)
    }

    /// The free squares with no exit.
    #[inline(always)]
    pub fn cut_off(&self) -> Set<W> {
        self.tight() & !self.exits[0]
    }
}

/// How far the consequences of the squares with two exits are followed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pruning {
    /// This defines the tree, and so the cuts of shards and the work of a benchmark. It must not change.
    Fixed,
    /// Enters fewer nodes, for the same tours.
    Best,
}

impl Pruning {
    /// Only a benchmark searches without a memo.
    pub fn with_memo_of(bytes: usize) -> Self {
        if bytes == 0 { Self::Fixed } else { Self::Best }
    }
}

/// What distance from the clues allows at one depth.
#[derive(Clone, Copy)]
struct Window<const W: usize> {
    now: Set<W>,
    now_or_later: Set<W>,
}

pub(super) struct Rules<const W: usize> {
    neighbours: Vec<Set<W>>,
    shifts: Option<Shifts<W>>,
    windows: Vec<Window<W>>,
    /// Those whose exits are counted.
    counted_neighbours: Vec<Set<W>>,
    /// For each square, those to which it has a required move. Empty if no move is required.
    required: Vec<Set<W>>,
    /// The waypoints, and for each number of them that are left, those that are not yet due.
    waypoints: Set<W>,
    early: Vec<Set<W>>,
    /// Whether the start may leave a required move for the end of the tour.
    is_closed: bool,
    /// Whether no move is required, and the windows say nothing after the first step that the moves do not.
    pub is_plain: bool,
    /// If not, every move is tried that the rules of the game allow.
    pub prunes: bool,
    empty_board: Position<W>,
}

impl<const W: usize> Rules<W> {
    pub fn new(problem: &Problem, prunes: bool) -> Self {
        let graph = &problem.graph;
        let window =
            |vertices: Vec<u32>| Window { now: Set::from_iter(vertices), now_or_later: Set::EMPTY };
        let mut windows: Vec<_> = if prunes {
            problem.windows().map(window).collect()
        } else {
            (0..problem.len()).map(|depth| window(problem.left_by_pins(depth))).collect()
        };
        let mut later = Set::EMPTY;
        for window in windows.iter_mut().rev() {
            later = later | window.now;
            window.now_or_later = later;
        }
        let exits = std::array::from_fn(|digit| {
            graph.vertices().filter(|&v| graph.degree(v).min(MAX_EXITS) >> digit & 1 == 1).collect()
        });
        let mut required =
            vec![Set::EMPTY; if problem.required.is_empty() { 0 } else { graph.len() }];
        for (a, b) in problem.required.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
            required[a as usize] = required[a as usize] | Set::only(b);
        }
        let neighbours_where = |holds: &dyn Fn(u32) -> bool| {
            let of_vertex = |vertex| {
                graph.neighbours(vertex).iter().copied().filter(|&other| holds(other)).collect()
            };
            graph.vertices().map(of_vertex).collect()
        };
        Self {
            neighbours: neighbours_where(&|_| true),
            shifts: Shifts::of(graph),
            is_plain: required.is_empty() && problem.is_reversible(),
            prunes,
            waypoints: problem.via.iter().copied().collect(),
            early: (0..=problem.via.len())
                .map(|left| {
                    problem.via.iter().rev().take(left.saturating_sub(1)).copied().collect()
                })
                .collect(),
            windows,
            required,
            is_closed: problem.closure == Closure::Closed,
            counted_neighbours: neighbours_where(&|other| graph.degree(other) <= MAX_EXITS),
            empty_board: Position { free: graph.vertices().collect(), exits, here: 0, depth: 0 },
        }
    }

    pub fn len(&self) -> usize {
        self.neighbours.len()
    }

    /// The squares to which the start of a closed tour has required moves. They must be second or last.
    pub fn required_round(&self, start: u32) -> Set<W> {
        match self.required.get(start as usize) {
            Some(&squares) if self.is_closed => squares,
            _ => Set::EMPTY,
        }
    }

    /// The squares that a tour may be on after `depth` moves.
    pub fn window(&self, depth: usize) -> Set<W> {
        self.windows[depth].now
    }

    /// The squares that a tour may begin on.
    pub fn starts(&self) -> Set<W> {
        self.window(0) & !self.early[self.waypoints.count()]
    }

    /// The position at the end of a path that is not empty.
    pub fn after(&self, path: &[u32]) -> Position<W> {
        let end =
            path.iter().fold(self.empty_board, |position, &vertex| self.enter(&position, vertex));
        Position { depth: end.depth - 1, ..end }
    }

    #[inline(always)]
    pub fn enter(&self, from: &Position<W>, vertex: u32) -> Position<W> {
        // Subtracts 1 from the exits of all the neighbours at once. A digit flips where all those below
        // it are 0. So a neighbour with 4 exits, binary 100, has all three flipped, which leaves 011.
        let lowered = self.counted_neighbours[vertex as usize];
        let mut below = Set::EMPTY;
        let exits = from.exits.map(|digit| {
            let flips = lowered & !below;
            below = below | digit;
            digit ^ flips
        });
        Position { free: from.free ^ Set::only(vertex), exits, here: vertex, depth: from.depth + 1 }
    }

    /// The free squares that are a move away.
    #[inline(always)]
    pub fn free_neighbours(&self, position: &Position<W>, vertex: u32) -> Set<W> {
        self.neighbours[vertex as usize] & position.free
    }

    /// The moves that keep to the clues, the waypoints and the required moves.
    #[inline(always)]
    pub fn legal_moves<const PLAIN: bool>(&self, position: &Position<W>) -> Set<W> {
        let &Position { free, here, depth, .. } = position;
        let mut moves = self.free_neighbours(position, here);
        if PLAIN {
            return moves;
        }
        moves = moves & self.window(depth as usize + 1);
        if !self.waypoints.is_empty() {
            moves = moves & !self.early[(self.waypoints & free).count()];
        }
        if let Some(&required) = self.required.get(here as usize) {
            // A required move that did not lead here must be made now.
            let due = required & free;
            if !(due.is_empty() || (depth == 0 && self.is_closed)) {
                moves = if due.has_several() { Set::EMPTY } else { moves & due };
            }
        }
        moves
    }

    /// The free squares that the clues leave no later step for.
    #[inline(always)]
    pub fn overdue(&self, position: &Position<W>) -> Set<W> {
        position.free & !self.windows[position.depth as usize + 1].now_or_later
    }

    /// The moves that are worth a try, for a tour that must finish among `ends`.
    #[inline(always)]
    pub fn moves(&self, position: &Position<W>, ends: Set<W>) -> Set<W> {
        if self.prunes {
            self.moves_as::<false, false>(position, ends)
        } else {
            self.legal_moves::<false>(position)
        }
    }

    /// The moves that strand no square. The caller may know that the rules are plain, or that `ends` is one square.
    #[inline(always)]
    pub fn moves_as<const PLAIN: bool, const ONE_END: bool>(
        &self,
        position: &Position<W>,
        ends: Set<W>,
    ) -> Set<W> {
        let free = position.free;
        let moves = self.legal_moves::<PLAIN>(position);
        let ends = ends & free;
        if !free.has_several() {
            return moves & ends;
        }
        // A tight square has one exit, so it must be entered now or be the last. If only one square
        // may still end the tour, it is reserved for that, and counts as tight too. Which case holds
        // cannot be predicted, so all are worked out without a branch.
        let tight = position.tight();
        let overdue = if PLAIN { Set::EMPTY } else { self.overdue(position) };
        let is_stranded = ends.is_empty() | !(position.cut_off() | overdue).is_empty();
        if ONE_END {
            let urgent = tight & !ends;
            let is_lost = is_stranded | urgent.has_several();
            return if is_lost { Set::EMPTY } else { moves & urgent.or_else(!ends) };
        }
        let reserved = ends.only_if(!ends.has_several());
        let tight = tight | reserved;
        let urgent = tight & !ends;
        let is_overrun = urgent.has_several() | tight.without_first().has_several();
        let wanted = urgent.or_else(tight.only_if(tight.has_several()).or_else(!reserved));
        (moves & wanted).only_if(!(is_stranded | is_overrun))
    }

    /// Narrows `moves` by the *corridors*, the squares that must use both their exits, wherever they lie.
    /// This costs more than [`moves`](Self::moves), so it is kept for where the search branches.
    #[inline(always)]
    pub fn narrow(
        &self,
        position: &Position<W>,
        ends: Set<W>,
        moves: Set<W>,
        pruning: Pruning,
    ) -> Set<W> {
        let needs = Needs::of(position, ends, moves);
        let (Some(shifts), 1) = (&self.shifts, W) else {
            return needs.moves_with_room(self.needed_one_by_one(&needs));
        };
        let needed = shifts.add_neighbours(needs.by_last_square(), needs.corridors);
        match pruning {
            Pruning::Fixed => needs.moves_with_room(needed),
            Pruning::Best => needs.moves_after_second_round(shifts, needed),
        }
    }

    /// Where [`narrow`](Self::narrow) leaves none of `moves`, the squares that too many others need.
    pub fn crowded(&self, position: &Position<W>, ends: Set<W>, moves: Set<W>) -> Set<W> {
        let needed = self.needed_one_by_one(&Needs::of(position, ends, moves));
        (needed.thrice & position.free).or_else(moves)
    }

    #[inline(always)]
    fn needed_one_by_one(&self, needs: &Needs<W>) -> Multiplicity<Set<W>> {
        let exits = needs.corridors.iter().map(|corridor| self.neighbours[corridor as usize]);
        exits.fold(needs.by_last_square(), Multiplicity::add)
    }
}

/// What the free squares need of each other.
///
/// A *corridor* is a square that must use both of its two exits, so it needs a move to each. A square
/// that is needed twice is *full*, with no room for a move from here. One needed thrice is a dead end.
struct Needs<const W: usize> {
    free: Set<W>,
    moves: Set<W>,
    /// The squares on which the tour can still end.
    ends: Set<W>,
    corridors: Set<W>,
}

impl<const W: usize> Needs<W> {
    #[inline(always)]
    fn of(position: &Position<W>, ends: Set<W>, moves: Set<W>) -> Self {
        let &Position { free, exits: [ones, twos, fours, eights], .. } = position;
        let later = free & !moves;
        let stranded = later & !(twos | fours | eights);
        let ends = stranded.or_else(ends & free);
        Self { free, moves, ends, corridors: later & twos & !(ones | fours | eights | ends) }
    }

    /// The last square has only one move to give, so once it is known it counts as needed once.
    #[inline(always)]
    fn by_last_square(&self) -> Multiplicity<Set<W>> {
        Multiplicity::of(self.ends.only_if(!self.ends.has_several()), Set::EMPTY)
    }

    #[inline(always)]
    fn moves_with_room(&self, needed: Multiplicity<Set<W>>) -> Set<W> {
        (self.moves & !needed.twice).only_if((needed.thrice & self.free).is_empty())
    }

    /// The full squares are no exits for the others. That makes new corridors, and may leave a square
    /// so few exits that it must be entered now. A third round would cost more than it saves.
    #[inline(always)]
    fn moves_after_second_round(&self, shifts: &Shifts<W>, needed: Multiplicity<Set<W>>) -> Set<W> {
        let not_full = self.free & !needed.twice;
        let exits = shifts.add_neighbours(Multiplicity::of(Set::EMPTY, Set::EMPTY), not_full);
        let others = not_full & !self.corridors;
        let urgent = others & !exits.twice & !self.ends;
        let is_stuck = !(others & !exits.once).is_empty() | urgent.has_several();

        let new_corridors = others & !self.moves & exits.twice & !(exits.thrice | self.ends);
        let more = shifts.add_neighbours(needed, new_corridors);
        // The new corridors need nothing of the squares that were full already.
        let thrice = needed.thrice | (more.thrice & not_full);
        let moves = self.moves_with_room(Multiplicity { thrice, ..more });
        (moves & urgent.or_else(self.moves)).only_if(!is_stuck)
    }
}
