//! What a file holds for one tour, before it is known what its numbers mean.

/// A number of more bits is no index of any board.
#[cfg(any(feature = "npy", feature = "parquet"))]
pub(super) const INDEX_BITS: usize = 30;

/// What one cell says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    Number(i64),
    /// An algebraic name. Both parts count from 1, and may be off the board.
    Name {
        file: u32,
        rank: u32,
    },
    /// A sign such as `.` or `#`, which a grid has for a hole.
    Mark,
    /// Nothing between two separators.
    Blank,
    /// `[]`, which is a tour of no squares.
    EmptyList,
    Word,
}

impl Value {
    #[cfg(any(feature = "npy", feature = "parquet"))]
    pub fn of_float(number: f64) -> Self {
        if number.fract() == 0.0 { Self::Number(number as i64) } else { Self::Word }
    }

    /// The vertices of a graph are the squares of its one rank.
    pub fn vertex(index: u32) -> Self {
        Self::Name { file: index + 1, rank: 1 }
    }

    pub fn is_square(self) -> bool {
        matches!(self, Self::Number(_) | Self::Name { .. })
    }

    pub fn number(self) -> Option<i64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub values: Vec<Value>,
    /// For a grid, where in `values` each of its rows ends.
    pub row_ends: Vec<usize>,
    /// For a grid in text, the characters of its line that each value covers.
    pub spans: Vec<(u32, u32)>,
    /// What is wrong with the first cell that could not be read. Its value is a word.
    pub complaint: Option<String>,
    /// The first and last line, in a text file.
    pub lines: Option<(u64, u64)>,
}

impl Record {
    pub fn of(values: Vec<Value>) -> Self {
        Self { values, ..Self::default() }
    }

    /// A line that holds no tour.
    pub fn unreadable(line: u64, complaint: String) -> Self {
        Self {
            complaint: Some(complaint),
            lines: Some((line, line)),
            ..Self::of(vec![Value::Word])
        }
    }
}
