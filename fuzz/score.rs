//! Any text gets a verdict, an answer is valid only if the checker says so, and a thought changes nothing.
#![no_main]

use ktour::{Board, Checker, Query, Scorer};

libfuzzer_sys::fuzz_target!(|answer: &str| {
    let holed = Board::new(3, 3).unwrap().with_holes([0, 4]).unwrap();
    let boards = ["3x3", "2x2", "1x3", "2x2x2"].map(|size| size.parse().unwrap());
    let boards = boards.into_iter().chain([holed]).map(|board| Query::new(board).with_piece("wazir".parse().unwrap()));
    let graphs = ["x y\ny z\nz 1", "1 2\n2 3\n3 4\n4 1"].map(|edges| Query::new(Board::read_graph(edges).unwrap().0));
    for query in boards.chain(graphs) {
        let mut scorer = Scorer::new(&query);
        let mut tour = Vec::new();
        let verdict = scorer.score(answer, &mut tour);
        assert!(verdict.is_err() || Checker::new(&query).check(&tour).is_ok());
        let after_thought = format!("<think>Final answer: a1 a2 b2 b1, or 1 2 3 4</think>{answer}");
        assert_eq!(scorer.score(&after_thought, &mut tour).is_ok(), verdict.is_ok());
    }
});
