//! Words a question for a model, and reads one back from the columns of a dataset.

use crate::base::error::{Result, invalid, quoted};
use crate::base::text::{counted, listed, number};
use crate::model::board::{Board, Piece, file_letters};
use crate::model::query::{Closure, Query};

/// The columns of a dataset that say what is asked.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub struct Question {
    /// A size, or rows of numbers with 0 for an empty square and `.` for a hole.
    pub board: String,
    /// Its name, or its leaps.
    pub piece: String,
    /// Whether the tour must be closed.
    pub closed: bool,
    /// The squares that the tour must begin with.
    pub opening: Vec<u32>,
    /// Whether there is a tour, if that is known.
    pub solvable: Option<bool>,
}

impl Question {
    /// The tours that it is about, whatever their opening.
    pub fn query(&self) -> Result<Query> {
        let board =
            if Board::is_size(&self.board) { self.board.parse()? } else { board_in(&self.board)? };
        let closure = if self.closed { Closure::Closed } else { Closure::Any };
        Ok(Query::new(board).with_piece(self.piece.parse()?).with_closure(closure))
    }
}

/// Only as [`board_text`] writes it, so nothing is left to guess.
fn board_in(text: &str) -> Result<Board> {
    let rows =
        Vec::from_iter(text.trim().lines().map(|row| Vec::from_iter(row.split_whitespace())));
    let is_cell = |cell: &&str| *cell == "." || number(cell).is_some();
    if rows.is_empty()
        || rows.iter().any(|row| row.len() != rows[0].len() || !row.iter().all(is_cell))
    {
        invalid!("{} is not a board as `ktour dataset` writes it", quoted(text));
    }
    let cells = || (0..).zip(rows.iter().flatten());
    let holes = cells().filter(|(_, cell)| **cell == ".").map(|(square, _)| square);
    let clues =
        cells().filter_map(|(square, cell)| Some((number(cell).filter(|&step| step > 0)?, square)));
    Board::new(rows.len(), rows[0].len())?.with_holes(holes)?.with_clues(clues)
}

pub(crate) fn board_text(board: &Board) -> String {
    if !board.has_holes() && board.clues().next().is_none() {
        return board.to_string();
    }
    let step_on = |square| board.clues().find(|clue| clue.1 == square).map_or(0, |clue| clue.0);
    board.grid(board.square_count().to_string().len(), step_on)
}

/// The words that all the questions of one query share.
pub(super) struct Wording {
    pub board: String,
    rules: String,
    request: String,
    names: Vec<String>,
}

impl Wording {
    pub fn new(query: &Query) -> Self {
        let board = &query.board;
        let names = Vec::from_iter(
            (0..(board.rows() * board.columns()) as u32).map(|cell| board.algebraic(cell)),
        );
        let request = format!(
            "End your reply with all {} squares of the tour in order, separated by spaces, between <answer> and </answer>. \
             If there is no such tour, put the words \"no tour\" there instead.",
            board.square_count()
        );
        Self { board: board_text(board), rules: rules(query), request, names }
    }

    fn named(&self, squares: &[u32]) -> String {
        Vec::from_iter(squares.iter().map(|&square| &*self.names[square as usize])).join(" ")
    }

    pub fn prompt(&self, opening: &[u32]) -> String {
        let given = match opening {
            [] => String::new(),
            [_] => format!("The tour must start on {}.\n", self.named(opening)),
            _ => format!(
                "The tour must begin with these {} squares: {}.\n",
                opening.len(),
                self.named(opening)
            ),
        };
        [&*self.rules, &given, &self.request].concat()
    }

    /// An empty tour stands for none.
    pub fn answer(&self, tour: &[u32]) -> String {
        let squares = if tour.is_empty() { "no tour" } else { &self.named(tour) };
        ["<answer>", squares, "</answer>"].concat()
    }
}

fn rules(query: &Query) -> String {
    let board = &query.board;
    let is_named = query.piece.to_string().chars().all(char::is_alphabetic);
    let mut rules = format!(
        "Find a tour by {} on a board with {} and {}. A tour visits every square exactly once. Each move goes {}.\n\
         Squares are named as in chess: the columns are a to {} from the left, and the rows are 1 to {} from the bottom.\n",
        if is_named { format!("a {}", query.piece) } else { "one piece".to_owned() },
        counted(board.rows(), "row"),
        counted(board.columns(), "column"),
        moves_in_words(&query.piece),
        file_letters(board.columns()),
        board.rows()
    );
    let holes = Vec::from_iter(board.holes().map(|hole| board.algebraic(hole)));
    if !holes.is_empty() {
        rules += &format!(
            "The board lacks {}. The piece may jump over a missing square, but not land on it.\n",
            listed(&holes)
        );
    }
    if query.closure == Closure::Closed {
        rules += "The tour must be closed: its last square must be one move from its first.\n";
    }
    let clues = Vec::from_iter(
        board.clues().map(|(step, square)| format!("step {step} is {}", board.algebraic(square))),
    );
    if !clues.is_empty() {
        rules += &format!(
            "The first square of the tour is step 1. It is given that {}.\n",
            listed(&clues)
        );
    }
    rules
}

fn moves_in_words(piece: &Piece) -> String {
    let leap = |&(short, long): &(usize, usize)| {
        let far = counted(long, "square");
        match short {
            0 => format!("{far} along a row or a column"),
            _ if short == long => format!("{far} diagonally"),
            _ => format!(
                "{far} along a row or a column and then {} at a right angle to that",
                counted(short, "square")
            ),
        }
    };
    let jumps = if piece.leaps().iter().any(|leap| leap.1 > 1) {
        ", jumping over whatever lies between"
    } else {
        ""
    };
    Vec::from_iter(piece.leaps().iter().map(leap)).join(", or ") + jumps
}
