//! Guesses the size of each layer from the frontier alone, for predicting costs.

use super::choices_of_ends;
use super::cost::{Factors, SIGNATURES, logarithms, power};
use crate::engines::frontier::plan::model::Model;

/// They count the frontier squares by how many degrees each can have. One of those is always a loose end.
const WITH_ONE_DEGREE: Factors = [[1, 1, 0], [0, 0, 0]];
const WITH_TWO_DEGREES: Factors = [[0, 0, 1], [0, 1, 0]];
const WITH_THREE_DEGREES: Factors = [[0, 0, 0], [0, 0, 1]];
/// The share of all pairings that occur. It is from 0.3 to 0.9 for the king, and on wrapped boards and graphs.
const FILL: f64 = 0.6;

/// The signatures and the states before each step, and after the last.
pub(crate) fn guessed_layers(model: &Model, order: &[u32]) -> Vec<(f64, f64)> {
    let of_layers = |factors| [0].into_iter().chain(logarithms(&model.graph, order, factors));
    let choices_of_ends = choices_of_ends(model);
    if model.has_colours {
        return of_layers(&SIGNATURES).map(|layer| with_colours(layer, choices_of_ends)).collect();
    }
    let kinds = of_layers(&WITH_ONE_DEGREE)
        .zip(of_layers(&WITH_TWO_DEGREES))
        .zip(of_layers(&WITH_THREE_DEGREES));
    let sizes = |((one, two), three)| {
        let (signatures, states) = all_that_are_possible([one, two, three], model.ends.is_some());
        ((signatures + 1.0) * choices_of_ends, (FILL * states + 10.0) * choices_of_ends)
    };
    kinds.map(sizes).collect()
}

/// Where every move changes colour, most signatures never occur. This is [`guess`](super::guess)'s fit to knights.
fn with_colours(logarithm: i32, choices_of_ends: f64) -> (f64, f64) {
    // A second free end only doubles the states, since symmetry keeps it out of most layers.
    let for_ends = (choices_of_ends * choices_of_ends).min(8.0);
    let signatures = (power(logarithm) / 8.0 + 1.0) * choices_of_ends;
    (signatures, (power(logarithm * 4 / 3) / 32.0 + 10.0) * for_ends)
}

/// The signatures of a frontier that has so many `squares` with one, two and three degrees, and all their
/// pairings. For paths, one end of the tour is taken to be placed.
fn all_that_are_possible(squares: [i32; 3], is_path: bool) -> (f64, f64) {
    // The signatures by their number of loose ends.
    let mut by_ends = if is_path { vec![0.0, 1.0] } else { vec![1.0] };
    for (other_degrees, count) in [0.0, 1.0, 2.0].into_iter().zip(squares) {
        for _ in 0..count {
            let without_end = by_ends.iter().chain(&[0.0]).map(|count| other_degrees * count);
            let with_end = [0.0].iter().chain(&by_ends);
            by_ends = without_end.zip(with_end).map(|(without, with)| without + with).collect();
        }
    }
    let (mut signatures, mut states, mut pairings) = (0.0, 0.0, 1.0);
    for (ends, count) in by_ends.into_iter().enumerate().step_by(2) {
        signatures += count;
        states += count * pairings;
        pairings *= (ends + 1) as f64;
    }
    (signatures, states)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frontier_has_each_even_set_of_loose_ends_in_each_pairing() {
        // Of four squares, none is an end in 16 ways, two are in 6 * 4, and all four have 3 pairings.
        assert_eq!(all_that_are_possible([0, 0, 4], false), (41.0, 43.0));
        assert_eq!(all_that_are_possible([3, 0, 0], true), (1.0, 3.0));
        assert_eq!(all_that_are_possible([1, 1, 0], false), (1.0, 1.0));
    }
}
