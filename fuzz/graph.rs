//! Any bytes as a graph file. Each vertex of a graph that is read must be found by its name.
#![no_main]

use std::io::Cursor;

use ktour::{Board, Input};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = Input::from_reader("", Cursor::new(bytes.to_vec()));
    if let Ok((board, _)) = Board::read_graph_from(input) {
        assert!(board.squares().all(|vertex| board.square(&board.algebraic(vertex)) == Ok(vertex)));
    }
});
