//! Decides from the first lines of a text how it is laid out. Only shapes and ranges count here,
//! and never whether a move is legal.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::grouper::{Boundary, GridRows, Grouper};
use super::lexer::{DEPTHS, Key, Lexer, Line, Token, key_of};
use super::shape::{
    CellLines, check_is_not_transposed, grid_rows, layout, layout_of_vertices, typical,
};
use super::sieve::{Sifted, Sifter, is_missing, squares_in};
use crate::base::error::{Result, invalid};
use crate::formats::files::read::grid::squares_by_row;
use crate::formats::files::read::reading::coordinates_of;
use crate::formats::files::read::record::{Record, Value};
use crate::formats::files::read::{Layout, ReadOptions};
use crate::model::board::Board;

/// The keys of a JSON object that holds one square.
const COORDINATES: [&str; 8] = ["row", "col", "column", "r", "c", "x", "y", "file"];

pub(super) struct Outline {
    pub sieve: Sifter,
    pub layout: Layout,
    pub boundary: Boundary,
    /// Whether that makes records of just the right size.
    pub is_sure: bool,
    grid_rows: Option<GridRows>,
    /// Whether the grids have lines for the rows that hold only holes.
    shows_rows_of_holes: bool,
    /// The number of a first line that gives the board's size.
    pub preamble: Option<u64>,
}

impl Outline {
    /// `is_whole` says that the sample is all of the file.
    pub fn of(
        sample: &[Line],
        is_whole: bool,
        mut sieve: Sifter,
        board: &Board,
        options: &ReadOptions,
    ) -> Result<Self> {
        // Where each line is a row whatever it holds, nothing is looked for across lines.
        let may_span_lines = !options.has_one_per_line;
        learn_words(&mut sieve, sample, board);
        let (preamble, label) = learn_margins(&mut sieve, sample, board, may_span_lines);
        let (layout, grid_rows) = {
            let mut lines = cell_lines(sample, &sieve, board);
            lines.retain(|(line, _)| Some(line.number) != preamble);
            let may_be_grid =
                sieve.header.is_none() && label != Some(Label::Step) && !board.is_graph();
            let grid_rows =
                if may_be_grid { grid_rows(&lines, board, may_span_lines) } else { None };
            let layout = match (options.layout, &board.network) {
                (Some(asked), _) => asked,
                (None, Some(network)) => layout_of_vertices(&lines, network, options),
                (None, None) => layout(&lines, grid_rows.is_some(), board),
            };
            let is_guessed = options.layout.is_none() && sieve.header.is_none();
            if is_guessed && layout == Layout::Indices && may_span_lines {
                check_is_not_transposed(&lines, board)?;
            }
            (layout, if layout == Layout::Grid { grid_rows } else { None })
        };
        sieve.is_grid = layout == Layout::Grid;
        if layout == Layout::Pairs {
            sieve.tour_size *= coordinates_of(board);
        }
        let shows_rows_of_holes = grid_rows.is_some() && shows_rows_of_holes(sample, &sieve, board);
        let mut outline = Self {
            sieve,
            layout,
            boundary: Boundary::Line,
            is_sure: true,
            grid_rows,
            shows_rows_of_holes,
            preamble,
        };
        if outline.sieve.header.is_none() && may_span_lines {
            (outline.boundary, outline.is_sure) = outline.find_boundary(sample, is_whole, board)?;
        }
        Ok(outline)
    }

    pub fn grouper(&self, boundary: Boundary, board: &Board) -> Grouper {
        let full_size = match self.grid_rows {
            Some(_) if self.shows_rows_of_holes => board.rows(),
            Some(_) => squares_by_row(board).len(),
            None => self.sieve.tour_size,
        };
        Grouper::new(boundary, self.grid_rows, self.layout == Layout::Grid, full_size, board)
    }

    /// The sizes of the records that a boundary makes of the sample.
    fn sizes(
        &self,
        sifted: &[(&Line, Sifted)],
        is_whole: bool,
        boundary: Boundary,
        board: &Board,
    ) -> Vec<usize> {
        let mut grouper = self.grouper(boundary, board);
        for (line, sifted) in sifted {
            match sifted {
                Sifted::Blank => grouper.add_blank_line(),
                Sifted::Decoration => {}
                Sifted::Prose => grouper.end_record(),
                Sifted::Cells(cells) => grouper.add(line, cells),
            }
        }
        if is_whole || grouper.records.is_empty() {
            grouper.end_record();
        }
        let size = |record: &Record| match self.grid_rows {
            // A row of holes alone may be printed or left out.
            Some(_) if record.row_ends.len() == board.rows() => grouper.full_size,
            None if self.layout == Layout::Grid
                && record.values.len() == board.rows() * board.columns() =>
            {
                grouper.full_size
            }
            _ => grouper.size_of(record),
        };
        grouper.records.iter().map(size).collect()
    }

    /// The finest boundary that makes records of the right size, or failing that of about that size.
    fn find_boundary(
        &self,
        sample: &[Line],
        is_whole: bool,
        board: &Board,
    ) -> Result<(Boundary, bool)> {
        let mut lexer = Lexer::new(board);
        let lines = sample.iter().filter(|line| Some(line.number) != self.preamble);
        let sifted = Vec::from_iter(lines.map(|line| (line, self.sieve.sift(line, &mut lexer))));
        let boundaries = [Boundary::Line]
            .into_iter()
            .chain((0..DEPTHS).map(Boundary::Bracket))
            .chain([Boundary::Block, Boundary::Full]);
        let trials = Vec::from_iter(
            boundaries.map(|boundary| (boundary, self.sizes(&sifted, is_whole, boundary, board))),
        );
        let full = self.grouper(Boundary::Line, board).full_size;
        let unit = self.sieve.tour_size / board.square_count();
        let line_sizes = &trials[0].1;
        let is_grid = self.grid_rows.is_some();
        let lines_are_alike = line_sizes.iter().all(|size| *size == line_sizes[0]);
        // A closed tour may repeat its start, and a list of moves names each inner square twice.
        let is_right = |size: usize| {
            size == full
                || (!is_grid
                    && board.square_count() > 2
                    && [full + unit, 2 * (full - unit)].contains(&size))
        };
        let is_exact = |(boundary, sizes): &&(Boundary, Vec<usize>)| match boundary {
            // Counting cells makes some records of the right size out of anything.
            Boundary::Full => {
                !sizes.is_empty()
                    && (sizes.iter().all(|&size| size == full)
                        || (lines_are_alike && sizes.len() > 2 && sizes[0] == full))
            }
            Boundary::Line => sizes.iter().any(|&size| is_right(size)),
            _ => {
                sizes.contains(&full)
                    || (!sizes.is_empty()
                        && sizes.iter().all(|&size| is_right(size) && size != 2 * full))
            }
        };
        if let Some((boundary, _)) = trials.iter().find(is_exact) {
            return Ok((*boundary, true));
        }
        let median = |sizes: &[usize]| {
            let mut sizes = sizes.to_vec();
            sizes.sort_unstable();
            sizes.get(sizes.len() / 2).copied().unwrap_or(0)
        };
        let is_table = !is_grid
            && self.layout != Layout::Names
            && !board.is_graph()
            && lines_are_alike
            && line_sizes.len() > 2
            && (3..full.div_ceil(2)).contains(&line_sizes[0]);
        if is_table {
            invalid!(
                "it has lines of {} numbers, which are neither rows of the {board} board nor tours of its {} squares. \
                 Check the board's size, which has rows first, or say what the numbers are with `layout`",
                line_sizes[0],
                board.square_count()
            );
        }
        let trials = &trials[..trials.len() - 1];
        let near = trials.iter().find(|(_, sizes)| 4 * median(sizes).abs_diff(full) <= full);
        let several =
            || trials.iter().find(|(_, sizes)| median(sizes) > if is_grid { 1 } else { unit });
        Ok((near.or_else(several).map_or(Boundary::Block, |(boundary, _)| *boundary), false))
    }
}

/// Tells the sieve which keys hold squares, which words are only filler, and how long a line usually is.
fn learn_words(sieve: &mut Sifter, sample: &[Line], board: &Board) {
    sieve.has_numbers_for_names =
        board.network.as_ref().is_some_and(|network| network.has_numbers_for_names());
    sieve.tour_size = board.square_count();
    sieve.keys = keys_of_squares(sample);
    sieve.filler = if sieve.header.is_none() { filler(sample, sieve) } else { HashSet::new() };
    sieve.line_size = typical(sample.iter().map(|line| squares_in(&sieve.unlabelled(line))));
}

/// Tells the sieve whether lines begin with a label, and whether they end in a note. Returns the number
/// of a line that gives the board's size, and the kind of label.
fn learn_margins(
    sieve: &mut Sifter,
    sample: &[Line],
    board: &Board,
    may_span_lines: bool,
) -> (Option<u64>, Option<Label>) {
    let mut lines = cell_lines(sample, sieve, board);
    let preamble = if may_span_lines { preamble(&lines, board) } else { None };
    lines.retain(|(line, _)| Some(line.number) != preamble);
    let ends_in_word = |cells: &[Token]| cells.last().is_some_and(|last| last.value == Value::Word);
    let with_notes = lines.iter().filter(|(_, cells)| ends_in_word(cells)).count();
    sieve.has_notes = 2 * with_notes > lines.len();
    let label = leading_label(&lines, sieve, board, may_span_lines);
    sieve.has_leading_label = label.is_some();
    (preamble, label)
}

fn cell_lines<'a>(sample: &'a [Line], sieve: &Sifter, board: &Board) -> CellLines<'a> {
    let mut lexer = Lexer::new(board);
    let cells = |line| match sieve.sift(line, &mut lexer) {
        Sifted::Cells(mut cells) => {
            cells.retain(|cell| cell.value != Value::Blank);
            Some((line, cells)).filter(|(_, cells)| squares_in(cells) > 0)
        }
        _ => None,
    };
    sample.iter().filter_map(cells).collect()
}

fn shows_rows_of_holes(sample: &[Line], sieve: &Sifter, board: &Board) -> bool {
    let mut lexer = Lexer::new(board);
    let columns = board.columns();
    let is_hole = |cell: &Token| {
        cell.value == Value::Mark
            || (columns > 1 && cell.value.number().is_some_and(|number| number <= 0))
    };
    sample.iter().any(|line| match sieve.sift(line, &mut lexer) {
        Sifted::Cells(cells) => cells.len() == columns && cells.iter().all(is_hole),
        _ => false,
    })
}

/// The keys that hold coordinates, or else the one that holds the most names or numbers.
fn keys_of_squares(sample: &[Line]) -> Vec<Key> {
    let mut weights = BTreeMap::<Key, usize>::new();
    let counters = ["step", "move", "id", "n"].map(key_of);
    for token in sample.iter().flat_map(|line| &line.tokens).filter(|token| token.value.is_square())
    {
        if let Some(key) = token.key {
            let is_counter = counters.contains(&key);
            let weight = if token.value.number().is_none() {
                4
            } else if is_counter {
                1
            } else {
                2
            };
            *weights.entry(key).or_default() += weight;
        }
    }
    let Some((&heaviest, &most)) = weights.iter().max_by_key(|(_, weight)| **weight) else {
        return Vec::new();
    };
    weights.retain(|key, weight| COORDINATES.map(key_of).contains(key) && *weight == most);
    if weights.len() == 2 { weights.into_keys().collect() } else { vec![heaviest] }
}

/// The words that go with most of the squares, and either recur or stand outside a whole row.
fn filler(sample: &[Line], sieve: &Sifter) -> HashSet<String> {
    let mut words = HashMap::<String, (usize, usize, bool)>::new();
    let mut all_squares = 0;
    for line in sample {
        let tokens = sieve.unlabelled(line);
        let squares = squares_in(&tokens);
        let mut before = 0;
        let mut seen = HashSet::new();
        all_squares += squares;
        for token in &tokens {
            before += usize::from(token.value.is_square());
            if token.value == Value::Word && squares > 0 && !is_missing(line.text_of(token)) {
                let word = line.text_of(token).to_lowercase();
                let is_new_here = seen.insert(word.clone());
                let (times, squares_beside, is_outside_row) = words.entry(word).or_default();
                *times += 1;
                *squares_beside += if is_new_here { squares } else { 0 };
                *is_outside_row |= squares > 2
                    && (before == 0 || (before == squares && squares >= sieve.tour_size));
            }
        }
    }
    words.retain(|_, &mut (times, beside, is_outside_row)| {
        2 * beside > all_squares && (times > 2 || is_outside_row)
    });
    words.into_keys().collect()
}

/// The first line, if it gives the board's size.
fn preamble(lines: &CellLines, board: &Board) -> Option<u64> {
    let [(first, cells), (_, second), ..] = &lines[..] else { return None };
    let numbers =
        Vec::from_iter(cells.iter().map(|cell| cell.value.number().unwrap_or(0) as usize));
    let is_size = numbers == [board.square_count()]
        || (!board.is_graph()
            && (numbers == [board.rows(), board.columns()] || numbers == [board.rows()]));
    let is_like_next = cells.len() == second.len() && second[0].value.number().is_some();
    let rows = squares_by_row(board).len();
    let is_spare = |size: usize| size > 1 && lines.len() % size == 1;
    let is_preamble = is_size
        && if is_like_next {
            is_spare(board.square_count())
        } else {
            second.len() > 2 || rows < 2 || !board.has_holes()
        };
    is_preamble.then_some(first.number)
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Id,
    Step,
}

/// What the first cell of each line is, if it is not part of the tour.
fn leading_label(
    lines: &CellLines,
    sieve: &Sifter,
    board: &Board,
    may_span_lines: bool,
) -> Option<Label> {
    if sieve
        .header
        .as_ref()
        .is_some_and(|header| !header.is_plain || header.text.starts_with("step_1,"))
    {
        return None;
    }
    let steps = board.square_count();
    let size = typical(lines.iter().map(|(_, cells)| cells.len()));
    let lines =
        Vec::from_iter(lines.iter().map(|(_, cells)| cells).filter(|cells| cells.len() == size));
    let follows = |a: &&Vec<Token>, b: &&Vec<Token>| {
        a[0].value.number().is_some_and(|a| a.checked_add(1) == b[0].value.number())
    };
    // How many lines count up from the first.
    let streak = lines.chunk_by(follows).next().map_or(0, <[_]>::len);
    let rest_varies = lines
        .iter()
        .any(|cells| cells.last().map(|cell| cell.value) != lines[0].last().map(|cell| cell.value));
    let is_long = match board.is_graph() {
        true => size == 2 && streak >= steps,
        false => streak > board.rows() && (2 * streak > steps || streak == lines.len()),
    };
    if may_span_lines && (2..=3).contains(&size) && size != steps && rest_varies && is_long {
        return Some(Label::Step);
    }
    // An id is unlike a square that was given once too often: without it, the rest is a set of squares.
    let is_id = |cells: &&&Vec<Token>| {
        let mut rest = HashSet::new();
        let is_new =
            |cell: &Token| cell.value.is_square() && rest.insert(format!("{:?}", cell.value));
        let is_bracketed_apart = cells[0].brackets[0] == 0 && cells[1].brackets[0] != 0;
        let may_be_start =
            cells[0].value == cells[size - 1].value && (lines.len() == 1 || streak < 2);
        let is_plainly_id =
            size == 2 * steps + 1 || (cells[1..].iter().all(is_new) && !may_be_start);
        is_bracketed_apart || (is_plainly_id && may_span_lines && !board.is_graph())
    };
    let counts_up = lines.len() > 2 && streak == lines.len();
    let has_id = [steps + 1, 2 * steps + 1].contains(&size)
        && size > 2
        && (counts_up || 2 * lines.iter().filter(is_id).count() > lines.len());
    has_id.then_some(Label::Id)
}
