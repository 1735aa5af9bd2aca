//! Positions, and the pruning rules that say which moves from one can still lead to a tour.
//!
//! A free square's *exits* are its free neighbours. One with a single exit must be entered next
//! or be the tour's last square. One with two exits that is neither must use them both.

use super::set::Set;
use crate::problem::{Graph, Problem};
use crate::query::Closure;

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
        let ([ones, twos, fours, eights], ahead) = (self.exits, self.free | Set::only(self.here));
        let roomy = ahead & (fours | eights);
        roomy.count() + (roomy | (ahead & ones & twos)).count()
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
    shifts: Option<[(Set<W>, u32); 8]>,
    windows: Vec<Window<W>>,
    counted: Set<W>,
    /// For each square, those to which it has a required move. Empty if no move is required.
    required: Vec<Set<W>>,
    /// Whether the start may leave a required move for the end of the tour.
    is_closed: bool,
    /// Whether no move is required, and the windows say nothing after the first step that the moves do not.
    pub is_plain: bool,
    empty_board: Position<W>,
}

impl<const W: usize> Rules<W> {
    pub fn new(problem: &Problem) -> Self {
        let graph = &problem.graph;
        let window =
            |vertices: Vec<u32>| Window { now: Set::from_iter(vertices), now_or_later: Set::EMPTY };
        let mut windows: Vec<_> = problem.windows().map(window).collect();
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
        Self {
            neighbours: graph
                .vertices()
                .map(|v| graph.neighbours(v).iter().copied().collect())
                .collect(),
            shifts: shifts_of(graph),
            is_plain: required.is_empty() && problem.pins.is_empty(),
            windows,
            required,
            is_closed: problem.closure == Closure::Closed,
            counted: graph.vertices().filter(|&v| graph.degree(v) <= MAX_EXITS).collect(),
            empty_board: Position { free: graph.vertices().collect(), exits, here: 0, depth: 0 },
        }
    }

    pub fn len(&self) -> usize {
        self.neighbours.len()
    }

    /// The squares to which the start of a closed tour has required moves. They must be second or last.
    pub fn required_round(&self, start: u32) -> Set<W> {
        self.required.get(start as usize).copied().filter(|_| self.is_closed).unwrap_or(Set::EMPTY)
    }

    /// The squares that a tour may be on after `depth` moves.
    pub fn window(&self, depth: usize) -> Set<W> {
        self.windows[depth].now
    }

    /// The position at the end of a path that is not empty.
    pub fn after(&self, path: &[u32]) -> Position<W> {
        let end =
            path.iter().fold(self.empty_board, |position, &vertex| self.enter(&position, vertex));
        Position { depth: end.depth - 1, ..end }
    }

    #[inline(always)]
    pub fn enter(&self, from: &Position<W>, vertex: u32) -> Position<W> {
        // Subtracts 1 from the exits of all the neighbours at once, digit by digit. A neighbour with
        // 4 exits, binary 100, has its two low digits flipped to 1, each passing the borrow on, and
        // then its third flipped to 0, which leaves 011.
        let mut borrow = self.neighbours[vertex as usize] & self.counted;
        let exits = from.exits.map(|digit| {
            let lowered = digit ^ borrow;
            borrow = borrow & lowered;
            lowered
        });
        Position { free: from.free ^ Set::only(vertex), exits, here: vertex, depth: from.depth + 1 }
    }

    /// The moves that strand no square, for a tour that must finish among `ends`.
    #[inline(always)]
    pub fn moves(&self, position: &Position<W>, ends: Set<W>) -> Set<W> {
        self.moves_as::<false>(position, ends)
    }

    #[inline(always)]
    pub fn moves_as<const PLAIN: bool>(&self, position: &Position<W>, ends: Set<W>) -> Set<W> {
        let &Position { free, exits: [ones, twos, fours, eights], here, depth } = position;
        let window = if PLAIN {
            Window { now: free, now_or_later: free }
        } else {
            self.windows[depth as usize + 1]
        };
        let mut moves = self.neighbours[here as usize] & free & window.now;
        if !PLAIN && let Some(&required) = self.required.get(here as usize) {
            // A required move that did not lead here must be made now.
            let due = required & free;
            if !(due.is_empty() || (depth == 0 && self.is_closed)) {
                moves = if due.has_several() { Set::EMPTY } else { moves & due };
            }
        }
        let ends = ends & free;
        if !free.has_several() {
            return moves & ends;
        }
        // A tight square has one exit, so it must be entered now or be the last. If only one square
        // may still end the tour, it is reserved for that, and counts as tight too. Which case holds
        // cannot be predicted, so all are worked out without a branch.
        let tight = free & !(twos | fours | eights);
        let is_stranded =
            ends.is_empty() | !((tight & !ones) | (free & !window.now_or_later)).is_empty();
        let reserved = ends.only_if(!ends.has_several());
        let tight = tight | reserved;
        let urgent = tight & !ends;
        let is_overrun = urgent.has_several() | tight.without_first().has_several();
        let wanted = urgent.or_else(tight.only_if(tight.has_several()).or_else(!reserved));
        (moves & wanted).only_if(!(is_stranded | is_overrun))
    }

    /// Narrows `moves` by the squares that must use both their exits, wherever they lie. This
    /// costs more than [`moves`](Self::moves), so it is kept for where the search branches.
    #[inline(always)]
    pub fn narrow(&self, position: &Position<W>, ends: Set<W>, moves: Set<W>) -> Set<W> {
        let &Position { free, exits: [ones, twos, fours, eights], .. } = position;
        let later = free & !moves;
        let stranded = later & !(twos | fours | eights);
        let ends = stranded.or_else(ends & free);
        let last = ends.only_if(!ends.has_several());

        // A square with two exits needs a move to both. `once`, `twice` and `thrice` hold the squares
        // that are needed at least so often. Twice leaves no room for a move from here, and thrice
        // is impossible. The last square has only one move to give, so it starts at once.
        let (mut once, mut twice, mut thrice) = (last, Set::EMPTY, Set::EMPTY);
        let mut claim = |claimed: Set<W>| {
            thrice = thrice | (twice & claimed);
            twice = twice | (once & claimed);
            once = once | claimed;
        };
        let corridors = later & twos & !(ones | fours | eights | ends);
        match &self.shifts {
            Some(shifts) if W == 1 => {
                shifts.iter().for_each(|&(from, by)| claim((corridors & from).rotated(by)))
            }
            _ => corridors.iter().for_each(|corridor| claim(self.neighbours[corridor as usize])),
        }
        (moves & !twice).only_if((thrice & free).is_empty())
    }
}

/// Each difference between the ends of a move, with the squares that have such a move, if there are no
/// more than a knight has on a full board. All the moves of a set of squares are then eight shifts,
/// which is quicker than a loop over the squares whose length cannot be predicted.
fn shifts_of<const W: usize>(graph: &Graph) -> Option<[(Set<W>, u32); 8]> {
    let mut shifts = [(Set::EMPTY, 0); 8];
    for from in graph.vertices() {
        for by in graph.neighbours(from).iter().map(|to| to.wrapping_sub(from) % 64) {
            let shift = shifts.iter_mut().find(|shift| shift.0.is_empty() || shift.1 == by)?;
            *shift = (shift.0 | Set::only(from), by);
        }
    }
    Some(shifts)
}
