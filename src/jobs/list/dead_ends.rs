//! Proves that no tour begins with some prefix, so that a list of a long board does not search there
//! for years. It ignores clues and required moves, which can only make it prove less.

use crate::engines::frontier::{FrontierPlan, Model};
use crate::engines::search::Lookahead;
use crate::jobs::find::forbids_cycle;
use crate::model::problem::{Graph, Problem, usable_between};

/// The search for a cut looks at about so many moves in the time that a sweep takes for a state.
const MOVES_PER_STATE: usize = 16;

pub(crate) struct DeadEnds<'a> {
    problem: &'a Problem,
    /// The vertices from one end of the board to the other.
    sweep: Vec<u32>,
}

impl<'a> DeadEnds<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let (rows, columns) = problem.embedding.extent();
        let mut sweep = Vec::from_iter(problem.graph.vertices());
        if columns > rows {
            sweep.sort_by_key(|&vertex| problem.embedding.position(vertex).1);
        }
        Self { problem, sweep }
    }
}

impl Lookahead for DeadEnds<'_> {
    fn has_tour(&self, prefix: &[u32], ends: &[u32], most_states: usize) -> Option<bool> {
        let (&here, visited) = prefix.split_last()?;
        let mut is_left = vec![true; self.problem.len()];
        visited.iter().for_each(|&vertex| is_left[vertex as usize] = false);
        let left =
            Vec::from_iter(self.sweep.iter().copied().filter(|&vertex| is_left[vertex as usize]));
        if left.len() < 3 {
            return None;
        }
        let mut number = vec![None; self.problem.len()];
        left.iter().zip(0..).for_each(|(&vertex, index)| number[vertex as usize] = Some(index));

        // One more vertex lies beyond all the squares on which the tour may end.
        let beyond = left.len() as u32;
        let is_end = |vertex: u32| vertex != here && ends.binary_search(&vertex).is_ok();
        let moves = |&vertex: &u32| {
            let others = self
                .problem
                .graph
                .neighbours(vertex)
                .iter()
                .filter_map(|&other| number[other as usize]);
            let mut moves = Vec::from_iter(others.chain(is_end(vertex).then_some(beyond)));
            moves.sort_unstable();
            moves
        };
        let last_moves = Vec::from_iter((0..beyond).filter(|&index| is_end(left[index as usize])));
        let path_ends = [number[here as usize]?, beyond];
        let Some(graph) = usable_between(
            Graph::from_lists(left.iter().map(moves).chain([last_moves])),
            path_ends,
        ) else {
            return Some(false);
        };

        if most_states == 0 {
            return None;
        }
        // A sweep soon meets what is wrong near its own start, so there is one from each end.
        let swept = [false, true].into_iter().find_map(|is_backwards| {
            let order =
                (0..beyond).map(|index| if is_backwards { beyond - 1 - index } else { index });
            let model = Model::between(graph.clone(), path_ends);
            FrontierPlan::with_order(model, order.chain([beyond]).collect())
                .ok()?
                .has_path(most_states)
        });
        swept.or_else(|| {
            let closed = graph.with_vertices(&[path_ends.to_vec()]);
            forbids_cycle(&closed, MOVES_PER_STATE * most_states).then_some(false)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;
    use crate::{Query, Run, Tours};

    #[test]
    fn verdicts_on_random_prefixes_agree_with_the_list() {
        let mut verdicts = [0, 0];
        for (board, piece) in
            [("3x10", "knight"), ("4x7", "knight"), ("5x5", "knight"), ("4x6", "wazir")]
        {
            let query = Query::new(board.parse().unwrap()).with_piece(piece.parse().unwrap());
            let problem = Problem::new(&query).unwrap();
            let mut random = Random::new(1, 0);
            let tours = Tours::all(&query).to_vec(&Run::new()).unwrap();
            let mut below = |len: usize| (random.fraction() * len as f64) as usize;
            for _ in 0..400 {
                // The start of a tour, and then a move that may be a mistake.
                let mut prefix = tours[below(tours.len())][..1 + below(problem.len() - 4)].to_vec();
                let mut moves = problem.graph.neighbours(prefix[prefix.len() - 1]).to_vec();
                moves.retain(|vertex| !prefix.contains(vertex));
                prefix.push(moves[below(moves.len())]);
                let ends = Vec::from_iter(problem.graph.vertices().filter(|_| below(3) > 0));
                let is_wanted = |tour: &Vec<u32>| {
                    tour.starts_with(&prefix) && ends.contains(&tour[tour.len() - 1])
                };
                let truth = tours.iter().any(is_wanted);
                let dead_ends = DeadEnds::new(&problem);
                assert_eq!(
                    dead_ends.has_tour(&prefix, &ends, 1 << 20),
                    Some(truth),
                    "{board} {prefix:?}"
                );
                assert!(!truth || dead_ends.has_tour(&prefix, &ends, 0) != Some(false));
                verdicts[usize::from(truth)] += 1;
            }
        }
        assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
    }
}
