//! Tours on their way to NumPy.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

/// The bytes of an array, which the package views as rows of the board's narrowest type.
pub type Bytes<'py> = Bound<'py, PyArray1<u8>>;

/// Hands the memory over without a copy.
pub fn handed_over(py: Python<'_>, mut bytes: Vec<u8>) -> Bytes<'_> {
    bytes.shrink_to_fit();
    bytes.into_pyarray(py)
}

/// Indices of the query's board, each in `width` bytes.
pub fn narrowed(squares: &[u32], width: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    extend(&mut bytes, squares, width);
    bytes
}

pub fn extend(bytes: &mut Vec<u8>, squares: &[u32], width: usize) {
    let first = bytes.len();
    bytes.resize(first + squares.len() * width, 0);
    narrow_into(&mut bytes[first..], squares);
}

/// Each index gets an equal share of the bytes.
pub fn narrow_into(bytes: &mut [u8], squares: &[u32]) {
    fn fill<const WIDTH: usize>(bytes: &mut [u8], squares: &[u32], narrow: fn(u32) -> [u8; WIDTH]) {
        let cells = bytes.as_chunks_mut().0.iter_mut();
        cells.zip(squares).for_each(|(cell, &square)| *cell = narrow(square));
    }
    match bytes.len() / squares.len().max(1) {
        1 => fill(bytes, squares, |square| [square as u8]),
        2 => fill(bytes, squares, |square| (square as u16).to_ne_bytes()),
        _ => fill(bytes, squares, u32::to_ne_bytes),
    }
}
