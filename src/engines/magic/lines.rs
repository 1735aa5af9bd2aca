//! The rows and columns, and how far apart in time the visits to one of them must be.

use crate::model::problem::Problem;

/// The rows, and then the columns, of a full rectangle.
#[derive(Clone)]
pub(super) struct MagicLines {
    pub rows: usize,
    pub columns: usize,
    /// Whether every move changes the colour of the chequer.
    pub alternates: bool,
    /// At `[a][b]`, the least sum of the moves from one visit to each later one, if `a` of those are on
    /// its colour and `b` on the other.
    delays: Vec<Vec<i32>>,
}

impl MagicLines {
    pub fn new(problem: &Problem) -> Self {
        let (rows, columns) = problem.embedding.extent();
        let mut lines = Self { rows, columns, alternates: problem.is_chequered(), delays: vec![] };
        let [same, other] = lines.gaps(problem);
        let longest = rows.max(columns);
        let mut delays = vec![vec![0; longest + 1]; longest + 1];
        for later in 1..=longest {
            for (a, b) in (0..=later).map(|a| (a, later - a)) {
                // The first gap delays every later visit.
                let stays = (a > 0).then(|| later as i32 * same + delays[a - 1][b]);
                let changes = (b > 0).then(|| later as i32 * other + delays[b - 1][a]);
                delays[a][b] = stays.into_iter().chain(changes).min().unwrap_or(0);
            }
        }
        lines.delays = delays;
        lines
    }

    /// The fewest moves between two squares of a line that have one colour, and that have two. For the
    /// knight they are 2 and 3.
    fn gaps(&self, problem: &Problem) -> [i32; 2] {
        let mut gaps = [problem.len() as u32; 2];
        for a in problem.graph.vertices() {
            for (b, distance) in (0..a).zip(problem.graph.distances(a)) {
                if self.through(a).into_iter().zip(self.through(b)).any(|(a, b)| a == b) {
                    let gap = &mut gaps[usize::from(self.is_odd(a, b) != self.is_odd(a, a))];
                    *gap = distance.min(*gap);
                }
            }
        }
        gaps.map(|gap| gap as i32)
    }

    pub fn len(&self) -> usize {
        self.rows + self.columns
    }

    /// The row and the column of a vertex.
    pub fn through(&self, vertex: u32) -> [usize; 2] {
        [vertex as usize / self.columns, self.rows + vertex as usize % self.columns]
    }

    /// What a line of a magic tour adds up to.
    pub fn sum(&self, line: usize) -> i32 {
        let length = if line < self.rows { self.columns } else { self.rows };
        (length * (self.rows * self.columns + 1) / 2) as i32
    }

    /// Whether colours give a vertex an odd number, in a tour from `start`.
    pub fn is_odd(&self, start: u32, vertex: u32) -> bool {
        let colour = |vertex| self.through(vertex).iter().sum::<usize>() % 2;
        self.alternates && colour(start) == colour(vertex)
    }

    /// The least sum of the distances from `number` to the numbers of some squares of a line, all on one
    /// side of it. `counts` says how many squares are not [odd](Self::is_odd), and how many are. The
    /// nearest is `waits[0]` away at least if it has the colour of `number`, and else `waits[1]`.
    #[inline(always)]
    pub fn least_delay(&self, counts: [usize; 2], number: usize, waits: [i32; 2]) -> i32 {
        let squares = counts[0] + counts[1];
        let led_by = |own: usize, others: usize, wait: i32| match own {
            0 => i32::MAX,
            _ => squares as i32 * wait + self.delays[own - 1][others],
        };
        let due = counts[number % 2];
        let rest = counts[1 - number % 2];
        match squares {
            0 => 0,
            _ if self.alternates => led_by(due, rest, waits[0]).min(led_by(rest, due, waits[1])),
            _ => led_by(squares, 0, waits[0].min(waits[1])),
        }
    }

    pub fn add_up(&self, tour: &[u32]) -> bool {
        let mut sums = vec![0; self.len()];
        for (number, &vertex) in (1..).zip(tour) {
            self.through(vertex).into_iter().for_each(|line| sums[line] += number);
        }
        sums.iter().enumerate().all(|(line, &sum)| sum == self.sum(line))
    }
}
