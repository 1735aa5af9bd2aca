//! The angle between two moves, and whether two moves cross.

use std::cmp::Ordering;

/// A place, or the way from one place to another, as rows and columns.
pub(crate) type Vector = (isize, isize);

pub(crate) fn way(from: Vector, to: Vector) -> Vector {
    (to.0 - from.0, to.1 - from.1)
}

/// The signed area of the parallelogram that two vectors span.
fn area(a: Vector, b: Vector) -> isize {
    a.0 * b.1 - a.1 * b.0
}

/// How two moves meet on a square.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Corner {
    /// Rounded. The other fields are exact.
    pub degrees: u8,
    pub to_right_angle: Ordering,
    pub is_straight: bool,
}

impl Corner {
    /// Both vectors point away from the square.
    pub fn between(a: Vector, b: Vector) -> Self {
        let dot = a.0 * b.0 + a.1 * b.1;
        Self {
            degrees: (area(a, b).abs() as f64).atan2(dot as f64).to_degrees().round() as u8,
            to_right_angle: 0.cmp(&dot),
            is_straight: area(a, b) == 0 && dot < 0,
        }
    }
}

/// The point inside both of two moves where they cross, as numerators and their denominator.
pub(crate) fn crossing([a, b]: [Vector; 2], [c, d]: [Vector; 2]) -> Option<(Vector, isize)> {
    let first = way(a, b);
    let second = way(c, d);
    let sign = area(first, second).signum();
    let whole = sign * area(first, second);
    let [along_first, along_second] = [second, first].map(|other| sign * area(way(a, c), other));
    let point = (a.0 * whole + first.0 * along_first, a.1 * whole + first.1 * along_first);
    ((1..whole).contains(&along_first) && (1..whole).contains(&along_second))
        .then_some((point, whole))
}
