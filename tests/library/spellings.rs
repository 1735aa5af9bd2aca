//! Writes random tours, sound and spoiled, in every spelling, and checks the verdict on each.

use std::io::Cursor;

use ktour::{Input, Query, ReadOptions, Run, TourReader, Tours};

use crate::reference::Spec;
use crate::specimens::Dice;

/// Writes one tour's squares, each as the spelling has it.
type Spelling = fn(&Spec, &[u32]) -> String;

fn place(spec: &Spec, square: u32) -> (usize, usize) {
    (square as usize / spec.columns, square as usize % spec.columns)
}

fn name(spec: &Spec, square: u32) -> String {
    let (row, column) = place(spec, square);
    format!("{}{}", char::from(b'a' + column as u8), spec.rows - row)
}

/// Each step from 1 with its square, written by `cell`.
fn join(tour: &[u32], between: &str, cell: impl Fn(usize, u32) -> String) -> String {
    Vec::from_iter((1..).zip(tour).map(|(step, &square)| cell(step, square))).join(between)
}

fn pair(spec: &Spec, square: u32, base: usize, between: &str) -> String {
    let (row, column) = place(spec, square);
    format!("{}{between}{}", row + base, column + base)
}

/// The rows of the numbered board, each with its index, written by `row`.
fn grid(
    spec: &Spec,
    tour: &[u32],
    base: usize,
    hole: &str,
    between: [&str; 2],
    row: impl Fn(usize, String) -> String,
) -> String {
    let cell = |index: usize| {
        let step = tour.iter().position(|&square| square as usize == index);
        format!("{:>2}", step.map_or(hole.to_owned(), |step| (step + base).to_string()))
    };
    let cells = |index: usize| {
        Vec::from_iter((0..spec.columns).map(|column| cell(index * spec.columns + column)))
    };
    Vec::from_iter((0..spec.rows).map(|index| row(index, cells(index).join(between[0]))))
        .join(between[1])
}

fn files(spec: &Spec) -> String {
    ('a'..).take(spec.columns).map(|file| format!("  {file}")).collect()
}

const ON_ONE_LINE: &[Spelling] = &[
    |_, t| join(t, ",", |_, q| q.to_string()),
    |_, t| join(t, " ", |_, q| (q + 1).to_string()),
    |_, t| join(t, "\t", |_, q| format!("{:.18e}", f64::from(q))),
    |_, t| join(t, "-", |_, q| q.to_string()),
    |_, t| join(t, " -> ", |_, q| (q + 1).to_string()),
    |_, t| format!("[{}]", join(t, ", ", |_, q| q.to_string())),
    |_, t| format!("[{}]", join(t, ", ", |_, q| format!("np.int64({q})"))),
    |_, t| format!("tensor([{}])", join(t, ", ", |_, q| format!("{q}."))),
    |_, t| {
        format!(
            r#"{{"id": 7, "size": [5, 6], "tour": [{}], "score": 0.5}}"#,
            join(t, ", ", |_, q| q.to_string())
        )
    },
    |_, t| format!("Path: {}", join(t, " ", |_, q| q.to_string())),
    |s, t| join(t, " ", |_, q| name(s, q)),
    |s, t| join(t, "", |_, q| name(s, q).to_uppercase()),
    |s, t| join(t, "-", |_, q| name(s, q)),
    |s, t| join(t, " → ", |_, q| name(s, q)),
    |s, t| join(t, " to ", |_, q| name(s, q)),
    |s, t| format!("[{}]", join(t, ", ", |_, q| format!("'{}'", name(s, q)))),
    |s, t| join(t, " ", |k, q| format!("{k}. N{}", name(s, q))),
    |s, t| join(t, " ", |k, q| format!("{k}.♘{}", name(s, q))),
    |s, t| join(t, ", ", |k, q| format!("{k}) S{}+", name(s, q))),
    |s, t| {
        Vec::from_iter(t.windows(2).map(|m| format!("{}-{}", name(s, m[0]), name(s, m[1]))))
            .join(" ")
    },
    |s, t| format!("[{}]", join(t, ", ", |_, q| format!("({})", pair(s, q, 0, ", ")))),
    |s, t| format!("[{}]", join(t, ",", |_, q| format!("[{}]", pair(s, q, 1, ",")))),
    |s, t| join(t, " -> ", |_, q| format!("({})", pair(s, q, 1, ","))),
    |s, t| join(t, " ", |_, q| format!("{{{}}}", pair(s, q, 0, "; "))),
    |s, t| join(t, " ", |_, q| format!("<{}>", pair(s, q, 0, ","))),
    |s, t| join(t, " ", |_, q| pair(s, q, 0, ",")),
    |s, t| {
        format!(
            "[{}]",
            join(t, ", ", |_, q| format!(r#"{{"row": {}}}"#, pair(s, q, 0, r#", "col": "#)))
        )
    },
];

const ON_MANY_LINES: &[Spelling] = &[
    |_, t| join(t, "\n", |_, q| q.to_string()),
    |_, t| join(t, "\n", |k, q| format!("{k},{q}")),
    |_, t| format!("[\n  {}\n]", join(t, ",\n  ", |_, q| q.to_string())),
    |_, t| {
        format!(
            "array([{}], dtype=uint8)",
            join(t, ",", |k, q| format!("{}{q:3}", if k % 17 == 0 { "\n" } else { "" }))
        )
    },
    |s, t| join(t, "\n", |_, q| name(s, q)),
    |s, t| join(t, "\n", |k, q| format!("Step {k}: {}", name(s, q).to_uppercase())),
    |s, t| join(t, "\n", |k, q| format!("Move {k} goes to {}", name(s, q))),
    |s, t| join(t, "\n", |k, q| format!("{k}. {}", name(s, q))),
    |s, t| join(t, "\n", |_, q| pair(s, q, 1, " ")),
    |s, t| join(t, "\n", |k, q| format!("{k} {}", pair(s, q, 0, " "))),
    |s, t| join(t, "\n", |k, q| format!("Move {}: ({})", k - 1, pair(s, q, 0, ", "))),
    |s, t| format!("step,row,col\n{}", join(t, "\n", |k, q| format!("{k},{}", pair(s, q, 0, ",")))),
    |s, t| format!("[{}]", join(t, "\n ", |_, q| format!("[{}]", pair(s, q, 0, " ")))),
    |s, t| grid(s, t, 1, ".", [" ", "\n"], |_, row| row),
    |s, t| grid(s, t, 0, "-1", [" ", "\n"], |_, row| row),
    |s, t| grid(s, t, 1, "", [",", "\n"], |_, row| row),
    |s, t| grid(s, t, 1, "0", ["\t", "\n\n"], |_, row| row),
    |s, t| format!("[{}]", grid(s, t, 0, "-1", [",", ","], |_, row| format!("[{row}]"))),
    |s, t| format!("[{}]", grid(s, t, 1, "0", [" ", "\n "], |_, row| format!("[{row}]"))),
    |s, t| format!("Solution 1\n{}\nFound in 3 ms", grid(s, t, 1, "#", [" ", "\n"], |_, row| row)),
    |s, t| {
        format!(
            "+--+--+\n{}\n+--+--+",
            grid(s, t, 1, "", ["|", "\n+--+--+\n"], |_, row| format!("|{row}|"))
        )
    },
    |s, t| {
        format!(
            "┌──┬──┐\n{}\n└──┴──┘",
            grid(s, t, 1, "x", ["│", "\n├──┼──┤\n"], |_, row| format!("│{row}│"))
        )
    },
    |s, t| {
        format!(
            "{}\n {}",
            grid(s, t, 1, ".", [" ", "\n"], |r, row| format!("{}| {row} |", s.rows - r)),
            files(s)
        )
    },
    |s, t| {
        format!(
            " {}\n{}",
            files(s),
            grid(s, t, 1, ".", [" ", "\n"], |r, row| format!("{0} {row} {0}", s.rows - r))
        )
    },
];

/// The first step that is no move from the one before, which is all that a swap can spoil.
fn first_fault(spec: &Spec, tour: &[u32]) -> Option<usize> {
    tour.windows(2).position(|pair| !spec.is_move(pair[0], pair[1])).map(|index| index + 2)
}

/// A tour as it was read, and the step that was blamed.
type Judged = (Vec<u32>, Option<usize>);

fn verdicts(query: &Query, text: &str) -> Result<Vec<Judged>, ktour::Error> {
    let input = Input::from_reader("tours", Cursor::new(text.to_owned()));
    let mut reader = TourReader::with_options(input, query, ReadOptions::new().every_row())?;
    let (mut verdicts, mut tour) = (Vec::new(), Vec::new());
    while let Some(verdict) = reader.read(&mut tour)? {
        verdicts.push((tour.clone(), verdict.err().map(|fault| fault.step())));
    }
    Ok(verdicts)
}

fn boards() -> [Spec; 6] {
    let holed = Spec { holes: vec![0, 15], ..Spec::knight(6, 6) };
    [
        Spec::knight(4, 5),
        Spec::knight(5, 5),
        Spec::knight(3, 7),
        Spec::knight(7, 3),
        Spec::knight(6, 7),
        holed,
    ]
}

#[test]
fn every_spelling_gets_the_right_verdict_and_blames_the_right_step() {
    let (mut dice, mut failures) = (Dice::new(11), Vec::new());
    for spec in boards() {
        let query = spec.query();
        let sound = Tours::sample(&query, 50, 1).to_vec(&Run::new()).unwrap();
        for (index, spelling) in ON_ONE_LINE.iter().chain(ON_MANY_LINES).enumerate() {
            for size in [1, 1, 1, 2, 3, 200] {
                let mut tours = Vec::from_iter((0..size).map(|_| dice.pick(&sound)));
                for tour in &mut tours {
                    let steps = tour.len();
                    if dice.below(2) == 0 {
                        tour.swap(dice.below(steps), dice.below(steps));
                    }
                }
                let between =
                    if index < ON_ONE_LINE.len() { "\n" } else { dice.pick(&["\n", "\n\n"]) };
                let title = dice.pick(&["", "", "Knight's tours, 3 of them\n\n"]);
                let text = title.to_owned()
                    + &Vec::from_iter(tours.iter().map(|tour| spelling(&spec, tour))).join(between);
                let expected = Vec::from_iter(
                    tours.iter().map(|tour| (tour.clone(), first_fault(&spec, tour))),
                );
                let found = verdicts(&query, &text);
                if found.as_ref() != Ok(&expected) {
                    let found = found.map(|found| {
                        (
                            found.len(),
                            found
                                .into_iter()
                                .zip(&expected)
                                .find(|(a, b)| a != *b)
                                .map(|pair| pair.0),
                        )
                    });
                    failures.push(format!(
                        "spelling {index} of {size} {query}: {found:?}\n{text:.300}"
                    ));
                    break;
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_short_long_or_unreadable_row_is_one_invalid_row() {
    let spec = Spec::knight(5, 5);
    let (query, mut dice) = (spec.query(), Dice::new(12));
    let sound = Tours::sample(&query, 20, 1).to_vec(&Run::new()).unwrap();
    for (index, spelling) in ON_ONE_LINE.iter().enumerate() {
        let (mut lines, mut expected) = (Vec::new(), Vec::new());
        for (row, tour) in sound.iter().enumerate() {
            let kept = 3 + dice.below(21);
            let (line, step) = match row % 7 {
                1 => (spelling(&spec, &tour[..kept]), Some(kept + 1)),
                3 => (spelling(&spec, &[tour, &tour[3..5]].concat()), Some(26)),
                5 => (dice.pick(&["I cannot find a tour.", "NaN", "[]"]).to_owned(), Some(1)),
                _ => (spelling(&spec, tour), None),
            };
            lines.push(line);
            expected.push(step);
        }
        let text = lines.join("\n");
        let found =
            Vec::from_iter(verdicts(&query, &text).unwrap().into_iter().map(|(_, step)| step));
        assert_eq!(found, expected, "spelling {index}:\n{text}");
    }
}
