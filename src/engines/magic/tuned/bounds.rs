//! Tables of the sums that a line can have so far, and still end on its own.
//!
//! A sum is a byte. It begins high enough for rows and columns to end on one goal, and never at 0,
//! so a ceiling of 0 rules a line out. Sums and bounds both stop at 255, which can only let more through.

use crate::engines::magic::lines::MagicLines;

/// An index has one for each open square of a line, and so much more for each odd one.
pub(super) const ODD_SQUARE: u64 = 4;
/// These say that the line can take the nearest of the numbers left, and the one beyond it. For a
/// ceiling those are the lowest two, and for a floor the highest two.
pub(super) const TAKES_NEAREST: u8 = 32;
pub(super) const TAKES_SECOND: u8 = 64;

/// For the moment when the numbers up to some step are placed.
#[repr(align(64))]
pub(super) struct SumBounds {
    pub ceilings: [u8; 128],
    pub floors: [u8; 128],
    /// If the line takes the last number, and if it takes the next.
    pub ceilings_with_last: [u8; 128],
    pub floors_with_next: [u8; 128],
}

pub(super) fn goal(lines: &MagicLines) -> i32 {
    lines.sum(0).max(lines.sum(lines.rows)) + 1
}

impl SumBounds {
    pub fn new(lines: &MagicLines, placed: usize) -> Self {
        let next = placed + 1;
        let last = lines.rows * lines.columns;
        // The sum of the open squares, which take numbers as near as they can to `nearest`. One may be `fixed`.
        let table = |nearest: usize, direction: i32, fixed: Option<usize>| {
            std::array::from_fn(|index| {
                let squares = index % usize::from(TAKES_NEAREST);
                let per_odd = ODD_SQUARE as usize + 1;
                let mut counts = if lines.alternates {
                    [squares % per_odd, squares / per_odd]
                } else {
                    [squares, 0]
                };
                if let Some(number) = fixed {
                    let count = &mut counts[if lines.alternates { number % 2 } else { 0 }];
                    *count = count.saturating_sub(1);
                }
                if counts[0] + counts[1] > lines.rows.max(lines.columns) {
                    return 0;
                }
                let wait = |flag: u8| if index as u8 & flag == 0 { 2 } else { 0 };
                let waits = [wait(TAKES_NEAREST), 1 + wait(TAKES_SECOND)];
                let sum = ((counts[0] + counts[1]) * nearest + fixed.unwrap_or(0)) as i32
                    + direction * lines.least_delay(counts, nearest, waits);
                (goal(lines) - sum).clamp(0, 255) as u8
            })
        };
        Self {
            ceilings: table(next, 1, None),
            floors: table(last, -1, None),
            ceilings_with_last: table(next, 1, Some(last)),
            floors_with_next: table(last, -1, Some(next)),
        }
    }
}
