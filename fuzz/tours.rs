//! No file of tours may cause a panic, and every verdict must be the checker's own.
#![no_main]

use ktour::{Board, Checker, Input, Picture, Query, ReadOptions, TourReader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let holed = Board::new(3, 3).unwrap().with_holes([0, 1, 2, 4]).unwrap();
    let boards = ["3x7", "4x5", "1x2", "3x2"].map(|size| size.parse().unwrap());
    let graphs = ["a b\nb 1\n1 =c", "1 2\n2 3\n3 1"].map(|edges| Board::read_graph(edges).unwrap().0);
    let options = [ReadOptions::new().every_row(), ReadOptions::new().one_per_line()][bytes.len() % 2];
    for query in boards.into_iter().chain([holed]).chain(graphs).map(Query::new) {
        let input = Input::from_reader("tours", std::io::Cursor::new(bytes.to_vec()));
        let Ok(mut reader) = TourReader::with_options(input, &query, options) else { continue };
        let (mut tour, mut checker, mut picture) = (Vec::new(), Checker::new(&query), Picture::new(&query));
        while let (Ok(Some(verdict)), ..1000) = (reader.read(&mut tour), reader.rows()) {
            assert_eq!(verdict.is_ok(), checker.check(&tour).is_ok());
            if reader.rows() == 1 && !query.board().is_graph() {
                picture.add(&tour).unwrap();
            }
        }
        assert!(picture.to_string().ends_with("</svg>\n"));
    }
});
