//! Any bytes as a graph file. Each vertex of a graph that is read must be found by its name.
#![no_main]

use std::io::Cursor;

use ktour::GraphFormat::*;
use ktour::{BoardReader, Input};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formats = [Edges, Neighbours, Matrix, Dimacs, Tsplib, Graph6, Mtx, Graphml, Json];
    let readers = formats.map(|format| BoardReader::new().graph_format(format));
    for reader in readers.into_iter().chain([BoardReader::new().graph()]) {
        let input = Input::from_reader("", Cursor::new(bytes.to_vec()));
        if let Ok(ktour::BoardFile { board, .. }) = reader.parse_from(input) {
            assert!(board.squares().all(|vertex| board.square(&board.algebraic(vertex)) == Ok(vertex)));
        }
    }
});
