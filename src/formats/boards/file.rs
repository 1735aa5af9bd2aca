//! Board files: decides what each mark in a grid means, and builds the board.

use std::collections::{BTreeMap, BTreeSet};

use super::finder::{self, Cell, Grid, GridRow, clue, is_blank, is_mark, normalised, shown};
use super::{BoardFile, GraphFormat, graphs};
use crate::base::error::{Result, invalid, quoted};
use crate::base::text::counted;
use crate::model::board::Board;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    Empty,
    Hole,
}

/// Reads a board from a text grid of clues, empty squares and holes, or from a graph file.
///
/// Sources disagree on what marks such as `.` and `0` mean, so each file is read on its own
/// terms, and one that leaves a doubt is refused until its marks are named.
///
/// ```
/// let text = ". . #\n1 . .\n";
/// assert!(ktour::BoardReader::new().read(text).is_err());
/// let (board, _how) = ktour::BoardReader::new().hole("#").read(text)?;
/// assert_eq!(board.square_count(), 5);
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BoardReader {
    named: Vec<(String, Meaning)>,
    pub(crate) is_graph: bool,
    pub(crate) graph_format: Option<GraphFormat>,
    pub(crate) ignores_direction: bool,
}

impl BoardReader {
    /// A reader that works out the marks from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names a mark for empty squares.
    pub fn empty(mut self, mark: &str) -> Self {
        self.named.push((normalised(mark), Meaning::Empty));
        self
    }

    /// Names a mark for holes.
    pub fn hole(mut self, mark: &str) -> Self {
        self.named.push((normalised(mark), Meaning::Hole));
        self
    }

    /// Reads a graph, in whichever format the text plainly has.
    pub fn graph(self) -> Self {
        Self { is_graph: true, ..self }
    }

    /// Reads a graph in this format.
    pub fn graph_format(self, format: GraphFormat) -> Self {
        Self { graph_format: Some(format), ..self.graph() }
    }

    /// Reads a graph, and makes every edge go both ways, even if the file says that it is directed.
    pub fn ignore_direction(self) -> Self {
        Self { ignores_direction: true, ..self.graph() }
    }

    /// The board, and a sentence for people on how the text was read.
    pub fn read(&self, text: &str) -> Result<(Board, String)> {
        self.parse(text)?.into_board()
    }

    /// All that the text holds.
    ///
    /// ```
    /// let file = ktour::BoardReader::new().graph().parse("C~")?;
    /// assert_eq!(file.summary, "graph6, 4 vertices, 6 edges");
    /// assert_eq!(ktour::Counter::new(&file.query()?).count(&ktour::Run::new())?, 24);
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn parse(&self, text: &str) -> Result<BoardFile> {
        match (self.is_graph, self.named.is_empty()) {
            (true, true) => graphs::read(text, self.graph_format, self.ignores_direction),
            (true, false) => invalid!("`empty` and `hole` do not go with a graph"),
            (false, _) => self.parse_grid(text),
        }
    }

    fn parse_grid(&self, text: &str) -> Result<BoardFile> {
        for (mark, meaning) in &self.named {
            if self.meaning_of(mark) != Some(*meaning) {
                invalid!("{} is given to both `empty` and `hole`", shown(mark));
            }
        }
        let mut grid = finder::only_grid(text, &|word| self.meaning_of(word).is_some())?;
        let mut marks = self.marks_in(&grid)?;
        // With both meanings taken, blanks around the grid can only be a spreadsheet's margin.
        if marks.len() > 2 && marks.iter().any(String::is_empty) && self.meaning_of("").is_none() {
            trim_blank_margin(&mut grid);
            marks = self.marks_in(&grid)?;
        }
        self.check_has_no_piece(&grid)?;
        self.check_has_no_separator(&grid)?;
        let steps =
            BTreeSet::from_iter(placed_cells(&grid).filter_map(|(_, cell)| self.clue_in(cell)));
        let may_be_solved = steps.len() >= 2 && steps.iter().copied().eq(1..=steps.len());
        let rarest = || {
            marks.iter().rev().filter(|mark| self.meaning_of(mark).is_none()).min_by_key(|mark| {
                placed_cells(&grid).filter(|(_, cell)| *cell.text == ***mark).count()
            })
        };
        let meanings =
            self.meanings(&marks, may_be_solved, || rarest().cloned().unwrap_or_default())?;

        let clues = self.clues_in(&grid)?;

        let columns = grid.columns();
        let is_hole = |index: &usize| match grid.rows[index / columns].cells.get(index % columns) {
            Some(Some(cell)) => meanings.get(&*cell.text) == Some(&Meaning::Hole),
            _ => true,
        };
        let holes = (0..grid.rows.len() * columns).filter(is_hole).map(|index| index as u32);
        let board = Board::new(grid.rows.len(), columns)?.with_holes(holes)?;
        if let Some((step, place)) = clues.range(board.square_count() + 1..).next() {
            let squares = board.square_count();
            invalid!("{place}: clue {step} is more than the {squares} squares of the board");
        }
        let board = board.with_clues(clues.iter().map(|(&step, place)| (step, place.index)))?;
        let summary = reading(&board, grid.skipped_lines, &meanings);
        let padding = if meanings.contains_key("") { padding(&grid) } else { None };
        let warnings = grid.warning.map(str::to_owned).into_iter().chain(padding).collect();
        Ok(BoardFile { warnings, ..BoardFile::new(board, summary) })
    }

    fn meaning_of(&self, mark: &str) -> Option<Meaning> {
        self.named.iter().find(|(named, _)| named == mark).map(|&(_, meaning)| meaning)
    }

    fn clue_in(&self, cell: &Cell) -> Option<usize> {
        let clue = clue(&cell.text)?;
        self.meaning_of(&cell.text).is_none().then_some(clue)
    }

    /// The marks in order of appearance, up to more than any reading could use.
    fn marks_in(&self, grid: &Grid) -> Result<Vec<String>> {
        let mut marks: Vec<String> = Vec::new();
        for (place, cell) in placed_cells(grid).filter(|(_, cell)| self.clue_in(cell).is_none()) {
            if !is_mark(&cell.text) && self.meaning_of(&cell.text).is_none() {
                invalid!(
                    "{place}: {} is neither a whole number nor a mark. Correct it, or name it \
                     with `hole` or `empty`",
                    quoted(&cell.text)
                );
            }
            if marks.len() < self.named.len() + 4 && !marks.iter().any(|mark| **mark == *cell.text)
            {
                marks.push(cell.text.to_string());
            }
        }
        Ok(marks)
    }

    /// A mark such as `S` or `♞` that stands just once may be meant as the start, and not as a hole.
    fn check_has_no_piece(&self, grid: &Grid) -> Result<()> {
        for mark in ["s", "n", "k", "♘", "♞", "♔", "♚"] {
            let mut places = placed_cells(grid).filter(|(_, cell)| *cell.text == *mark);
            if let (Some((place, _)), None, None) =
                (places.next(), places.next(), self.meaning_of(mark))
            {
                let mark = quoted(mark);
                invalid!(
                    "{place}: {mark} may be the start or a hole. Write 1 for the start, or give `hole={mark}`"
                );
            }
        }
        Ok(())
    }

    /// A sign that is every other cell of each row, or that cuts one long row up, is no hole.
    fn check_has_no_separator(&self, grid: &Grid) -> Result<()> {
        for sign in ["/", ":", "&", "\\", "+", "=", "!"]
            .into_iter()
            .filter(|sign| self.meaning_of(sign).is_none())
        {
            let is_sign =
                |cell: &Option<Cell>| cell.as_ref().is_some_and(|cell| *cell.text == *sign);
            let alternates = |row: &GridRow| row.cells.iter().skip(1).step_by(2).all(is_sign);
            if grid.rows[0].cells.iter().any(is_sign)
                && (grid.rows.len() == 1 || grid.rows.iter().all(alternates))
            {
                let sign = quoted(sign);
                invalid!(
                    "line {}: {sign} seems to set the cells or rows of the grid apart. Write spaces or commas between \
                     cells and a line for each row, or give `hole={sign}`",
                    grid.rows[0].line
                );
            }
        }
        Ok(())
    }

    fn clues_in(&self, grid: &Grid) -> Result<BTreeMap<usize, CellPlace>> {
        let mut clues = BTreeMap::new();
        for (place, cell) in placed_cells(grid) {
            if let Some(step) = self.clue_in(cell)
                && let Some(first) = clues.insert(step, place)
            {
                invalid!("{place}: clue {step} is repeated; it first stands at {first}");
            }
        }
        Ok(clues)
    }

    fn meanings<'a>(
        &self,
        marks: &'a [String],
        may_be_solved: bool,
        rarest: impl Fn() -> String,
    ) -> Result<BTreeMap<&'a str, Meaning>> {
        use Meaning::{Empty, Hole};
        let marks = marks.iter().map(String::as_str);
        let unnamed: Vec<_> =
            marks.clone().filter(|mark| self.meaning_of(mark).is_none()).collect();
        let is_given = |wanted| self.named.iter().any(|&(_, meaning)| meaning == wanted);
        let reads_empty = |mark: &str| mark == "0" || mark == "_";

        let inferred: &[Meaning] = match (&unnamed[..], is_given(Empty), is_given(Hole)) {
            ([], ..) => &[],
            ([_], true, false) => &[Hole],
            ([_], false, true) => &[Empty],
            ([mark], false, false) if reads_empty(mark) || !may_be_solved => &[Empty],
            ([mark], false, false) => invalid!(
                "this may be a solved board, so {} could be holes or empty squares: \
                 say which with `hole={1}` or `empty={1}`",
                shown(mark),
                quoted(mark)
            ),
            ([a, b], false, false) if reads_empty(a) && !reads_empty(b) => &[Empty, Hole],
            ([a, b], false, false) if reads_empty(b) && !reads_empty(a) => &[Hole, Empty],
            _ => invalid!(
                "cannot tell holes from empty squares in the grid by the marks {}: name them with \
                 `hole` or `empty`, as in `hole={}`",
                unnamed.iter().map(|mark| shown(mark)).collect::<Vec<_>>().join(", "),
                quoted(&rarest())
            ),
        };
        let named = marks.filter_map(|mark| Some((mark, self.meaning_of(mark)?)));
        Ok(named.chain(unnamed.into_iter().zip(inferred.iter().copied())).collect())
    }
}

/// Where a cell is, in the file and on the board.
#[derive(Clone, Copy)]
struct CellPlace {
    line: usize,
    column: u32,
    index: u32,
}

impl std::fmt::Display for CellPlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

fn placed_cells(grid: &Grid) -> impl Iterator<Item = (CellPlace, &Cell)> {
    let row_starts = (0..).step_by(grid.columns().max(1));
    grid.rows.iter().zip(row_starts).flat_map(|(row, row_start)| {
        row.cells.iter().zip(row_start..).filter_map(|(cell, index)| {
            let cell = cell.as_ref()?;
            Some((CellPlace { line: row.line, column: cell.column, index }, cell))
        })
    })
}

/// A warning if an edge of the grid is all blank, as it is when a spreadsheet saves too much.
fn padding(grid: &Grid) -> Option<String> {
    let row = |row: &GridRow| row.cells.iter().all(is_blank);
    let column =
        |column: usize| grid.rows.iter().all(|row| row.cells.get(column).is_none_or(is_blank));
    let edges = [
        ("first row", row(grid.rows.first()?)),
        ("last row", row(grid.rows.last()?)),
        ("first column", column(0)),
        ("last column", column(grid.columns() - 1)),
    ];
    let blank = Vec::from_iter(edges.iter().filter(|edge| edge.1).map(|edge| edge.0));
    (grid.may_be_padded && !blank.is_empty()).then(|| {
        format!(
            "the blank {} may be padding, but is read as part of the board",
            blank.join(" and ")
        )
    })
}

fn trim_blank_margin(grid: &mut Grid) {
    let rows_before = grid.rows.len();
    grid.rows.retain(|row| !row.cells.iter().all(is_blank));
    grid.skipped_lines += rows_before - grid.rows.len();
    let indents = grid.rows.iter().map(|row| row.cells.iter().take_while(|&cell| is_blank(cell)));
    let margin = indents.map(Iterator::count).min().unwrap_or(0);
    for row in &mut grid.rows {
        row.cells.drain(..margin);
        while row.cells.pop_if(|cell| is_blank(cell)).is_some() {}
    }
}

fn reading(board: &Board, skipped_lines: usize, meanings: &BTreeMap<&str, Meaning>) -> String {
    let mut reading = format!(
        "{board}, {}, {}, {}, {} skipped",
        counted(board.square_count(), "square"),
        counted(board.holes().count(), "hole"),
        counted(board.clues().count(), "clue"),
        counted(skipped_lines, "line"),
    );
    for (mark, meaning) in meanings {
        let meaning = if *meaning == Meaning::Empty { "empty" } else { "a hole" };
        reading += &format!("; {} is {meaning}", shown(mark));
    }
    reading
}
