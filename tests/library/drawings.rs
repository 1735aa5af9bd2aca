//! Random boards and tours, drawn as grids in many forms. A form that ktour knows must be read rightly, as a
//! board, as a tour and as an answer. One that is only near such a form may be refused, but never misread.

use std::io::Cursor;

use ktour::{Board, BoardReader, Input, Query, Run, Scorer, TourReader, Tours};

use crate::specimens::{Dice, rounds};

type Cells = Vec<Vec<String>>;
type Drawing = fn(&Cells) -> String;

fn lines(cells: &Cells, line: impl Fn(usize, &[String]) -> String) -> String {
    cells.iter().enumerate().map(|(row, cells)| line(row, cells) + "\n").collect()
}

fn padded(cells: &[String], between: &str) -> String {
    Vec::from_iter(cells.iter().map(|cell| format!("{cell:>2}"))).join(between)
}

fn plain(cells: &Cells) -> String {
    lines(cells, |_, row| padded(row, " "))
}

fn letters(cells: &Cells) -> Vec<String> {
    ('a'..).take(cells[0].len()).map(String::from).collect()
}

fn numbers(cells: &Cells, first: usize) -> Vec<String> {
    (first..first + cells[0].len()).map(|number| number.to_string()).collect()
}

fn rule(cells: &Cells) -> String {
    "+----".repeat(cells[0].len()) + "+"
}

fn barred(row: &[String]) -> String {
    format!("| {} |", padded(row, " | "))
}

/// Each row is so many lines high, with its cells on one of them, and `label` to their left.
fn tall(cells: &Cells, height: usize, filled: usize, label: impl Fn(usize) -> String) -> String {
    let margin = " ".repeat(label(0).len());
    let blank = vec![String::new(); cells[0].len()];
    let band = |row: usize, own: &[String]| {
        let line = |line| match line == filled {
            true => format!("{}{}\n", label(row), barred(own)),
            false => format!("{margin}{}\n", barred(&blank)),
        };
        (0..height).map(line).collect::<String>() + &margin + &rule(cells)
    };
    format!("{margin}{}\n{}", rule(cells), lines(cells, band))
}

fn upside_down(cells: &Cells) -> Cells {
    cells.iter().rev().cloned().collect()
}

const KNOWN: &[Drawing] = &[
    plain,
    |c| lines(c, |_, row| row.join(" ")),
    |c| lines(c, |_, row| row.join(",")),
    |c| lines(c, |_, row| row.join(";") + "\r"),
    |c| lines(c, |_, row| row.join("\t")),
    |c| lines(c, |_, row| format!("\"{}\"", row.join("\",\""))),
    |c| lines(c, |_, row| barred(row)),
    |c| lines(c, |_, row| format!("| {} |", padded(row, " "))),
    |c| format!("<pre>\n{}</pre>\n", plain(c)),
    |c| format!("Puzzle of the day\n=================\n{}From the Sunday paper\n", plain(c)),
    |c| format!("```\n{}```\n", plain(c)),
    |c| format!("{} {}\n{}", c.len(), c[0].len(), plain(c)),
    |c| format!("{0}\n{1}{0}\n", "-".repeat(3 * c[0].len()), plain(c)),
    |c| lines(c, |_, row| format!("[{}]", padded(row, "] ["))),
    |c| lines(c, |_, row| padded(row, " & ") + " \\\\"),
    |c| tall(c, 1, 0, |_| String::new()),
    |c| tall(c, 2, 0, |_| String::new()),
    |c| tall(c, 3, 1, |_| String::new()),
    |c| tall(c, 3, 1, |row| format!("{} ", c.len() - row)) + "     " + &letters(c).join("    "),
    |c| format!("     {}\n", numbers(c, 0).join("    ")) + &tall(c, 1, 0, |row| format!("{row} ")),
    |c| {
        format!("  {}\n", padded(&letters(c), " "))
            + &lines(c, |r, row| format!("{} {}", c.len() - r, padded(row, " ")))
    },
    |c| {
        lines(c, |r, row| format!("{0} {1} {0}", c.len() - r, padded(row, " ")))
            + "\n  "
            + &padded(&letters(c), " ")
    },
    |c| {
        lines(c, |r, row| format!("{} | {}", c.len() - r, padded(row, " ")))
            + "    "
            + &padded(&letters(c), " ")
    },
    |c| lines(c, |r, row| format!("Row {}: {}", r + 1, padded(row, " "))),
    |c| {
        format!(",{}\n", numbers(c, 0).join(","))
            + &lines(c, |r, row| format!("{r},{}", row.join(",")))
    },
    |c| {
        format!("  {}\n", padded(&numbers(c, 1), " "))
            + &lines(c, |r, row| format!("{} {}", r + 1, padded(row, " ")))
    },
    |c| {
        format!("{}\n|{}\n", barred(&letters(c)), "---|".repeat(c[0].len()))
            + &lines(c, |_, row| barred(row))
    },
    // Rank 1 on top, and then the files from the right.
    |c| {
        format!("  {}\n", padded(&letters(c), " "))
            + &lines(&upside_down(c), |r, row| format!("{} {}", r + 1, padded(row, " ")))
    },
    |c| {
        let reversed = |row: &[String]| padded(&Vec::from_iter(row.iter().rev().cloned()), " ");
        lines(&upside_down(c), |r, row| format!("{} {}", r + 1, reversed(row)))
            + "  "
            + &reversed(&letters(c))
    },
    |c| {
        let header =
            format!("| rank {}\n|---|{}\n", barred(&letters(c)), "---|".repeat(c[0].len()));
        header + &lines(&upside_down(c), |r, row| format!("| **{}** {}", r + 1, barred(row)))
    },
];

const NEAR: &[Drawing] = &[
    |c| format!("2027-01-02\n{}", plain(c)),
    |c| {
        format!(
            "{0}\n{1}{0}\n",
            "#".repeat(3 * c[0].len() + 4),
            lines(c, |_, row| format!("# {} ##", padded(row, " ")))
        )
        .replace(" ##\n", " #\n")
    },
    |c| format!("{}\n{}\n{}", c.len(), c[0].len(), plain(c)),
    |c| format!("[Puzzle]\n{0}[Answer]\n{0}", plain(c)),
    |c| {
        format!(
            "<table>\n{}</table>",
            lines(c, |_, row| format!("<tr><td>{}</td></tr>", row.join("</td><td>")))
        )
    },
    |c| lines(c, |_, row| format!("{{{}}},", row.join(", "))),
    |c| lines(c, |_, row| format!("({})", row.join(", "))),
    |c| lines(c, |_, row| row.join(" / ")),
    |c| lines(c, |_, row| row.join(":")),
    |c| lines(c, |_, row| format!("- {}", row.join(", "))),
    |c| {
        format!("{}\n", numbers(c, 1).iter().map(|n| format!(",col{n}")).collect::<String>())
            + &lines(c, |r, row| format!("{},{}", r + 1, row.join(",")))
    },
    |c| lines(c, |r, row| format!("{} {}", char::from(b'A' + r as u8), padded(row, " "))),
    |c| lines(c, |r, row| format!("{}. {}", r + 1, padded(row, " "))),
    |c| {
        let floor = format!("|{}", "____|".repeat(c[0].len()));
        " ____".repeat(c[0].len()) + "\n" + &lines(c, |_, row| format!("{}\n{floor}", barred(row)))
    },
    |c| lines(c, |r, row| barred(&row[..row.len() - r % 2]) + if r % 2 == 1 { "?" } else { "" }),
];

/// A board with some holes and clues, and its cells. Its edges have squares, so that its size shows.
fn random_board(dice: &mut Dice) -> (Board, Cells) {
    let rows = 2 + dice.below(6);
    let columns = 2 + dice.below(6);
    let holes = Vec::from_iter(
        (1..rows * columns - 1).filter(|_| dice.below(8) == 0).map(|hole| hole as u32),
    );
    let board = Board::new(rows, columns).unwrap().with_holes(holes).unwrap();
    let mut steps = Vec::from_iter(1..=board.square_count());
    let mut clues = Vec::new();
    for square in board.squares().skip(1) {
        if dice.below(4) == 0 {
            clues.push((steps.swap_remove(dice.below(steps.len())), square));
        }
    }
    let hole = dice.pick(&[".", "x", "#", "-1"]);
    let cell = |square: u32| match clues.iter().find(|clue| clue.1 == square) {
        Some((step, _)) => step.to_string(),
        None => if board.is_square(square) { "0" } else { hole }.to_owned(),
    };
    let cells = cells_of(&board, cell);
    (board.with_clues(clues).unwrap(), cells)
}

fn cells_of(board: &Board, cell: impl Fn(u32) -> String) -> Cells {
    let cells = Vec::from_iter((0..(board.rows() * board.columns()) as u32).map(cell));
    cells.chunks(board.columns()).map(<[String]>::to_vec).collect()
}

/// The first failure of each form.
fn failures(mut failure: impl FnMut(Drawing, bool) -> Option<String>) -> String {
    let forms = KNOWN.iter().map(|form| (form, true)).chain(NEAR.iter().map(|form| (form, false)));
    let first = |(&form, is_known)| (0..rounds(60)).find_map(|_| failure(form, is_known));
    Vec::from_iter(forms.filter_map(first)).join("\n=====\n")
}

#[test]
fn a_board_is_read_rightly_or_refused() {
    let mut dice = Dice::new(33);
    let failures = failures(|form, is_known| {
        let (board, cells) = random_board(&mut dice);
        let text = form(&cells);
        match BoardReader::new().read(&text) {
            Ok((read, _)) if read == board => None,
            Err(_) if !is_known => None,
            read => Some(format!("{text}\n{:?}", read.map(|read| read.1))),
        }
    });
    assert!(failures.is_empty(), "{failures}");
}

fn queries() -> Vec<(Query, Vec<Vec<u32>>)> {
    let holed = Board::new(4, 5).unwrap().with_holes([3, 6]).unwrap();
    let boards =
        [("3x4", "knight"), ("5x5", "knight"), ("3x3", "wazir"), ("4x2", "king"), ("2x5", "wazir")];
    let queries = boards
        .map(|(size, piece)| Query::new(size.parse().unwrap()).with_piece(piece.parse().unwrap()));
    let queries =
        queries.into_iter().chain([Query::new(holed).with_piece("king".parse().unwrap())]);
    let with_tours = |query: Query| {
        let tours = Tours::sample(&query, 30, 1).to_vec(&Run::new()).unwrap();
        (query, tours)
    };
    queries.map(with_tours).collect()
}

fn numbered(board: &Board, tour: &[u32]) -> Cells {
    let step = |square| tour.iter().position(|&at| at == square);
    cells_of(board, |square| step(square).map_or(".".to_owned(), |step| (step + 1).to_string()))
}

#[test]
fn tours_are_read_rightly_or_refused() {
    let mut dice = Dice::new(34);
    let queries = queries();
    let failures = failures(|form, is_known| {
        let (query, sample) = &queries[dice.below(queries.len())];
        let tours = Vec::from_iter(
            (0..dice.pick(&[1, 1, 1, 2, 2, 3, 3, 3, 400])).map(|_| dice.pick(sample)),
        );
        let grids =
            tours.iter().map(|tour| form(&numbered(query.board(), tour)).trim_end().to_owned());
        let text = Vec::from_iter(grids).join(dice.pick(&["\n\n", "\nNext tour:\n"]));
        let reader = TourReader::new(Input::from_reader("", Cursor::new(text.clone())), query);
        let read = reader.and_then(|reader| reader.collect::<Result<Vec<_>, _>>());
        // A form with an answer under its puzzle has each tour twice.
        let is_right = |read: &Vec<Vec<u32>>| {
            *read == tours || (!is_known && read.iter().step_by(2).eq(&tours))
        };
        match read {
            Ok(read) if is_right(&read) => None,
            Err(_) if !is_known => None,
            read => Some(format!("{query}\n{text:.300}\n{:?}", read.map(|read| read.len()))),
        }
    });
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn an_answer_is_read_in_every_known_form() {
    let mut dice = Dice::new(35);
    let queries = queries();
    let failures = failures(|form, is_known| {
        let (query, sample) = &queries[dice.below(queries.len())];
        let tour = dice.pick(sample);
        let grid = form(&numbered(query.board(), &tour));
        let answer = dice
            .pick(&["{}", "Here it is:\n\n{}\n\nI hope that helps.", "<answer>\n{}\n</answer>"])
            .replace("{}", &grid);
        let mut read = Vec::new();
        match Scorer::new(query).score(&answer, &mut read) {
            Ok(()) if read == tour => None,
            _ if !is_known => None,
            verdict => Some(format!("{query}\n{answer}\n{verdict:?} {read:?}")),
        }
    });
    assert!(failures.is_empty(), "{failures}");
}
