//! Feeds seeded mutations of sound input to every parser. None may panic, and what one accepts must
//! be usable. `KTOUR_FUZZ_ROUNDS` sets the number of inputs for each.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use ktour::{
    Board, BoardReader, Bookmark, Checker, Counter, GraphFormat, Input, Partial, Piece, Query,
    ReadOptions, Run, Shard, TourReader, Tours,
};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::Value;

const FRAGMENTS: &str = "0|1|7|-1|255|512|10000|4294967295|18446744073709551615|99999999999999999999|1e999|\
                         null|,|;|\t| |   |\n|\r|\"|.|.0|_|#|x|×|+|/|aa|é|\u{3000}|\u{feff}|[|]|,0|İ";

fn files(folder: &str, suffix: &str) -> Vec<Vec<u8>> {
    let entries =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(folder).read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .iter()
        .filter(|path| path.to_string_lossy().ends_with(suffix))
        .map(|path| std::fs::read(path).unwrap())
        .collect()
}

fn input(bytes: &[u8]) -> Input {
    Input::from_reader("", Cursor::new(bytes.to_vec()))
}

fn fuzz(samples: &[Vec<u8>], parse: impl Fn(&[u8])) {
    let rounds = std::env::var("KTOUR_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let (mut random, fragments) =
        (ChaCha8Rng::seed_from_u64(1), Vec::from_iter(FRAGMENTS.split('|')));
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    samples.iter().for_each(|sample| parse(sample));
    for _ in 0..rounds {
        let mut input = samples[below(samples.len())].clone();
        for _ in 0..=below(3) * below(3) {
            let start = below(input.len() + 1);
            let end = input.len().min(start + below(3) * below(4));
            let patch = match below(4) {
                0 => input[start..end].iter().map(|byte| byte ^ 1 << below(8)).collect(),
                1 => input[below(start + 1)..start].to_vec(),
                _ => fragments[below(fragments.len())].as_bytes().to_vec(),
            };
            input.splice(start..end, patch);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| parse(&input)));
        assert!(outcome.is_ok(), "{}", input.escape_ascii());
    }
}

#[test]
fn graph_files() {
    let samples = [
        "from,to\n\"a b\",c,1\nc;=d\n(0, 1) c {}\n# e\nf",
        "p edge 3 2\ne 1 2\ne 2 3",
        "0 1 1\n1 0 0\n1 0 0",
        "DIMENSION : 3\nEDGE_DATA_SECTION\n1 2\n-1\nFIXED_EDGES\n1 2\n-1",
        "3 4\n0 1\n1 2\n2 0\n0 1",
        ",a,b,c\na,0,1,2\nb,1,0,0\nc,2,0,0",
        "Title\n1: [2, 3]\n2: 1\n3: 1",
        "D~{",
        ":CcKV",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1\n3 1 0.5",
        "%%MatrixMarket matrix array real general\n2 2\n0\n1\n1\n0",
        r#"<graphml><graph><node id="a"/><node id="b"/><edge source="a" target="b"/></graph></graphml>"#,
        r#"{"nodes":[{"id":1},{"id":[0,"a"]}],"edges":[{"source":1,"target":[0,"a"]}]}"#,
    ];
    fuzz(&samples.map(Vec::from), |bytes| {
        let formats = [GraphFormat::Edges, GraphFormat::Neighbours, GraphFormat::Matrix];
        let readers = formats.map(|format| BoardReader::new().graph_format(format));
        for reader in readers.into_iter().chain([BoardReader::new().graph()]) {
            let Ok(ktour::BoardFile { board, .. }) = reader.parse_from(input(bytes)) else {
                continue;
            };
            assert!(
                board
                    .squares()
                    .take(20)
                    .all(|vertex| board.square(&board.algebraic(vertex)) == Ok(vertex))
            );
        }
    });
    let query = Query::new(Board::read_graph("a b\nb 1\n1 =c").unwrap().0);
    fuzz(
        &[
            "step_1,step_2,step_3,step_4\na,b,1,'=c\n",
            "['a', 'b', '1', '=c']\n0 1 2 3",
            "Path:\na -> b ->\n1 -> =c",
            "TOUR_SECTION\n1\n2\n3\n4\n-1",
        ]
        .map(Vec::from),
        |bytes| {
            for tour in TourReader::new(input(bytes), &query).into_iter().flatten().flatten() {
                assert!(Checker::new(&query).check(&tour).is_ok());
            }
        },
    );
}

#[test]
fn arguments() {
    let samples = ["5x6", "12×3", "aa12", "3,4", "0,3+2,2", "king", "3/16"].map(Vec::from);
    let board: Board = "30x30".parse().unwrap();
    fuzz(&samples, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        if let Ok(size) = text.parse::<Board>() {
            assert!(size.to_string().parse() == Ok(size));
        }
        if let Ok(piece) = text.parse::<Piece>() {
            assert_eq!(piece.to_string().parse(), Ok(piece));
        }
        if let Ok(square) = board.square(&text) {
            assert_eq!(board.square(&board.algebraic(square)), Ok(square));
        }
        assert!(text.parse::<Shard>().ok().is_none_or(|shard| shard.index() < shard.count()));
    });
}

#[test]
fn board_files() {
    let mut samples = files("boards", "");
    samples.push(b" .#..\n#1.#\n".to_vec());
    samples.push(b"2 2\n1,0,\n0,0,\n\nA note\n".to_vec());
    fuzz(&samples, |bytes| {
        for reader in [BoardReader::new(), BoardReader::new().hole("#")] {
            if let Ok(ktour::BoardFile { board, .. }) = reader.parse_from(input(bytes)) {
                assert!(
                    board
                        .clues()
                        .all(|(step, square)| step <= board.square_count()
                            && board.is_square(square))
                );
            }
        }
    });
}

#[test]
fn tour_files() {
    let query = Query::new("3x7".parse().unwrap());
    let mut samples = [
        files("format-1", "0.csv"),
        files("format-1", "1.csv.gz"),
        files("format-1", "2.csv.zst"),
        files("format-1", ".parquet"),
    ]
    .concat();
    samples.push(b"Title\n1 14 17 20 11 8 5\n16 19 12 3 6 21 10\n13 2 15 18 9 4 7\n".to_vec());
    samples.push(
        b"id;s1\n\"a b\";a1;b3;c1;d3;e1;f3;g1;e2;g3;f1;d2;b1;a3;c2;e3;g2;f2;d1;b2;c3;a2\n".to_vec(),
    );
    fuzz(&samples, |bytes| {
        for options in [ReadOptions::new(), ReadOptions::new().one_per_line()] {
            let Ok(mut reader) = TourReader::with_options(input(bytes), &query, options) else {
                continue;
            };
            let (mut tour, mut checker) = (Vec::new(), Checker::new(&query));
            while let Ok(Some(verdict)) = reader.read(&mut tour) {
                assert_eq!(verdict.is_ok(), checker.check(&tour).is_ok());
            }
        }
    });
}

#[test]
fn sealed_files() {
    let sound = files("format-1", "count-0.json");
    let state = Partial::read_from(input(&sound[0])).unwrap();
    fuzz(&sound, |bytes| {
        assert!(Partial::read_from(input(bytes)).ok().is_none_or(|read| read == state))
    });
}

/// What lies behind a checksum, as if that had been made to fit.
#[test]
fn saved_states() {
    let state_in = |file: &Vec<u8>| {
        let state = &serde_json::from_slice::<Value>(file).unwrap()["state"];
        state.get("bookmark").unwrap_or(state).to_string().into_bytes()
    };
    let samples: Vec<_> = [files("format-1", ".ckpt"), files("format-1", "count-0.json")]
        .concat()
        .iter()
        .map(state_in)
        .collect();
    fuzz(&samples, |bytes| {
        let run = Run::new().threads(1).time_limit(Duration::from_millis(20));
        if let Ok(state) = serde_json::from_slice::<Partial>(bytes) {
            let _ = Partial::merge(std::slice::from_ref(&state));
            let _ = Counter::new(&state.query().clone()).resume(state).count(&run);
        }
        if let Ok(bookmark) = serde_json::from_slice::<Bookmark>(bytes) {
            let _ = Bookmark::merge(std::slice::from_ref(&bookmark));
            let query = bookmark.query();
            let job = bookmark
                .seed()
                .map_or(Tours::all(query), |seed| Tours::sample(query, 30_000, seed));
            let _ = job.resume(bookmark).and_then(|tours| tours.to_vec(&run));
        }
    });
}
