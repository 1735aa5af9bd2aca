//! No board file may cause a panic, and a board that is read must be sound.
#![no_main]

use ktour::{BoardReader, Input};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for reader in [BoardReader::new(), BoardReader::new().hole("#")] {
        let input = Input::from_reader("board", std::io::Cursor::new(bytes.to_vec()));
        if let Ok(ktour::BoardFile { board, .. }) = reader.parse_from(input) {
            let fits = |(step, square)| step <= board.square_count() && board.is_square(square);
            assert!(board.clues().all(fits));
        }
    }
});
