//! The flags that, with a board, make a query.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ktour::{
    Board, BoardFile, BoardReader, Closure, Equivalence, GraphFormat, Input, Piece, Query,
    Symmetry, Wrap,
};

use super::choice;
use crate::cli::console::Console;
use crate::cli::paths;

#[derive(clap::Args)]
#[command(next_help_heading = "Which tours")]
pub struct SelectionFlags {
    /// knight, king, wazir, camel, zebra, giraffe, or leaps such as 2,3 or 0,3+2,2 [default: knight]
    #[arg(long)]
    piece: Option<Piece>,
    /// Join the last column to the first (a cylinder), the last row to the first, or both (a torus)
    #[arg(long, value_parser = choice::<Wrap>(), hide_short_help = true)]
    wrap: Option<Wrap>,
    /// BOARD is a graph, such as an edge list, DIMACS, graph6 or GraphML. Its vertices are the squares
    #[arg(long, conflicts_with_all = ["wrap", "piece", "empty", "hole"])]
    graph: bool,
    /// BOARD is a graph in this format, for when ktour cannot tell. graph6 covers sparse6
    #[arg(long, value_parser = choice::<GraphFormat>(), value_name = "F", hide_short_help = true)]
    #[arg(conflicts_with_all = ["wrap", "piece", "empty", "hole"])]
    graph_format: Option<GraphFormat>,
    /// BOARD is a graph whose edges all go both ways, even if the file says that it is directed
    #[arg(long, conflicts_with_all = ["wrap", "piece", "empty", "hole"], hide_short_help = true)]
    pub ignore_direction: bool,
    /// Open and closed tours alike, even if the file asks for cycles, as TSPLIB's do
    #[arg(long, conflicts_with_all = ["open", "closed"], hide_short_help = true)]
    paths: bool,
    /// Only tours whose last square is not one move from the first
    #[arg(long, conflicts_with = "closed")]
    open: bool,
    /// Only tours whose last square is one move from the first; each cycle once in each direction
    #[arg(long)]
    closed: bool,
    /// One of each tour and its reverse
    #[arg(long)]
    undirected: bool,
    /// One of each class under reversal, rotation and reflection
    #[arg(long)]
    distinct: bool,
    /// The square of the first step: a1 (bottom left), or ROW,COL from 0 at the top left
    #[arg(long, value_name = "SQUARE")]
    start: Option<String>,
    /// The square of the last step
    #[arg(long, value_name = "SQUARE")]
    end: Option<String>,
    /// The first squares, such as a1,b3,c5 or "7,0 5,1"
    #[arg(long, value_name = "SQUARES", hide_short_help = true)]
    opening: Option<String>,
    /// Only tours that meet these squares in this order, such as a1,c3,e5
    #[arg(long, value_name = "SQUARES", hide_short_help = true)]
    via: Option<String>,
    /// The board's numbers are an order to meet them in, from the first square to the last, as in Zip
    #[arg(long, conflicts_with = "via", hide_short_help = true)]
    pub waypoints: bool,
    /// Whether waypoints are still to be added, so that a board needs none.
    #[arg(skip)]
    pub is_for_puzzles: bool,
    /// Only tours that make this move, either way, such as d4-e6 or 0,1-2,2 (repeatable)
    #[arg(long, value_name = "MOVE", hide_short_help = true)]
    require: Vec<String>,
    /// Take this move off the board, both ways (repeatable)
    #[arg(long, value_name = "MOVE", hide_short_help = true)]
    forbid: Vec<String>,
    /// Only tours whose moves this symmetry carries onto themselves
    #[arg(long, value_parser = choice::<Symmetry>(), value_name = "S", hide_short_help = true)]
    symmetry: Option<Symmetry>,
    /// With --closed: number each cycle from each of its squares, and not only from the first
    #[arg(long, hide_short_help = true)]
    any_start: bool,
    /// Only tours whose step numbers have one sum in every row, and one in every column
    #[arg(long, hide_short_help = true)]
    magic: bool,
    /// Only the tours with the fewest turns, crossings, acute, obtuse or angle-D, such as angle-90
    #[arg(long, value_name = "M", conflicts_with = "most")]
    fewest: Option<String>,
    /// Only the tours with the most of a measure
    #[arg(long, value_name = "M")]
    most: Option<String>,
    /// In a board file, this mark is an empty square (repeatable)
    #[arg(long, value_name = "MARK", allow_hyphen_values = true, hide_short_help = true)]
    empty: Vec<String>,
    /// In a board file, this mark is a hole (repeatable)
    #[arg(long, value_name = "MARK", allow_hyphen_values = true, hide_short_help = true)]
    hole: Vec<String>,
}

impl SelectionFlags {
    fn is_graph(&self) -> bool {
        self.graph || self.graph_format.is_some() || self.ignore_direction
    }

    /// `None` unless it may be graph6, and otherwise whether the user has said that it is.
    pub fn is_surely_graph6(&self) -> Option<bool> {
        match self.graph_format {
            Some(format) => (format == GraphFormat::Graph6).then_some(true),
            None => self.is_graph().then_some(false),
        }
    }

    fn size<'a>(&self, board: &'a Path) -> Option<&'a str> {
        board.to_str().filter(|text| !self.is_graph() && Board::is_size(text))
    }

    /// Marks are named for a board file, so there must be one.
    pub fn check_marks_apply(&self, mut boards: impl Iterator<Item = PathBuf>) -> Result<()> {
        ensure!(
            (self.empty.is_empty() && self.hole.is_empty())
                || boards.any(|board| self.size(&board).is_none()),
            "--empty and --hole name the marks of a board file, and a size has none"
        );
        Ok(())
    }

    pub fn query(&self, board: &Path, console: &Console) -> Result<Query> {
        self.check_marks_apply([board.to_owned()].into_iter())?;
        self.query_among_others(board, console)
    }

    /// For one of several boards, which need not be the one that the marks are named for.
    pub fn query_among_others(&self, board: &Path, console: &Console) -> Result<Query> {
        self.query_of(self.board(board, console)?)
    }

    /// For a command that takes the tours of a file one by one.
    pub fn query_of_each(
        &self,
        board: &Path,
        tours: Option<&Path>,
        console: &Console,
    ) -> Result<Query> {
        ensure!(
            self.fewest.is_none() && self.most.is_none(),
            "--fewest and --most are for count, list, sample, solve and verify"
        );
        match tours {
            Some(tours) => self.query_of_file(board, tours, false, console),
            None => self.query(board, console),
        }
    }

    /// With what ktour recorded of a file of `tours`. That they are the best is taken only if it is `about_all` of them,
    /// since checking it can take as long as finding them did.
    pub fn query_of_file(
        &self,
        board: &Path,
        tours: &Path,
        about_all: bool,
        console: &Console,
    ) -> Result<Query> {
        self.check_marks_apply([board.to_owned()].into_iter())?;
        let file = self.board(board, console)?;
        let (mut selection, note) = self.on(&file.board)?.or_recorded(tours, &file)?;
        if !about_all {
            selection.fewest = self.fewest.clone();
            selection.most = self.most.clone();
        }
        if let Some(note) = note {
            console.note(note);
        }
        Ok(file.query_with(selection)?)
    }

    pub fn query_from(&self, input: Input, console: &Console) -> Result<Query> {
        self.query_of(self.read(input, console)?)
    }

    pub fn query_of(&self, file: BoardFile) -> Result<Query> {
        let selection = self.on(&file.board)?;
        Ok(file.query_with(selection)?)
    }

    /// How many tours each cycle of a graph is, if the flags ask for all its cycles and nothing else.
    pub fn tours_per_cycle(&self) -> Option<u64> {
        let selection = self.on(&Board::new(1, 1).ok()?).ok()?;
        let closure = Some(Closure::Closed);
        let cycles = |equivalence| ktour::Selection { closure, equivalence, ..Default::default() };
        let kinds = [(Equivalence::Directed, 2), (Equivalence::Undirected, 1)];
        kinds.into_iter().find_map(|(kind, tours)| (selection == cycles(kind)).then_some(tours))
    }

    fn board(&self, board: &Path, console: &Console) -> Result<BoardFile> {
        if let Some(size) = self.size(board) {
            return Ok(size.parse::<Board>()?.into());
        }
        let is_missing =
            !paths::is_standard(board) && board.try_exists().is_ok_and(|exists| !exists);
        if is_missing && !self.is_graph() {
            bail!(
                "'{}' is neither a size such as 8 or 5x6 nor a file that exists",
                board.display()
            );
        }
        self.read(paths::input(board)?, console)
    }

    fn read(&self, input: Input, console: &Console) -> Result<BoardFile> {
        let mut reader =
            self.empty.iter().fold(BoardReader::new(), |reader, mark| reader.empty(mark));
        reader = self.hole.iter().fold(reader, |reader, mark| reader.hole(mark));
        reader = self.graph_format.into_iter().fold(reader, BoardReader::graph_format);
        if self.graph {
            reader = reader.graph();
        }
        if self.ignore_direction {
            reader = reader.ignore_direction();
        }
        let name = input.name().to_owned();
        let file = reader.parse_from(input)?;
        console.note(format_args!("read {name}: {file}"));
        Ok(file)
    }

    /// The flags as plain values, with the squares that they name on this board.
    fn on(&self, board: &Board) -> Result<ktour::Selection> {
        let square = |name: &Option<String>, flag: &'static str| {
            name.as_ref().map(|name| board.square(name)).transpose().context(flag)
        };
        let squares = |list: &Option<String>, flag: &'static str| {
            list.as_ref().map_or(Ok(Vec::new()), |list| board.squares_named(list)).context(flag)
        };
        let moves = |names: &[String], flag: &'static str| {
            names
                .iter()
                .map(|name| board.move_named(name))
                .collect::<Result<Vec<_>, _>>()
                .context(flag)
        };
        let closures = [
            (self.open, Closure::Open),
            (self.closed, Closure::Closed),
            (self.paths, Closure::Any),
        ];
        Ok(ktour::Selection {
            piece: self.piece.clone(),
            wrap: self.wrap,
            closure: closures
                .into_iter()
                .find_map(|(is_given, closure)| is_given.then_some(closure)),
            equivalence: match (self.distinct, self.undirected) {
                (true, _) => Equivalence::Distinct,
                (_, true) => Equivalence::Undirected,
                _ => Equivalence::Directed,
            },
            start: square(&self.start, "--start")?,
            end: square(&self.end, "--end")?,
            opening: squares(&self.opening, "--opening")?,
            via: squares(&self.via, "--via")?,
            waypoints: self.waypoints && !(self.is_for_puzzles && board.clues().next().is_none()),
            required: moves(&self.require, "--require")?,
            forbidden: moves(&self.forbid, "--forbid")?,
            symmetry: self.symmetry,
            any_start: self.any_start,
            magic: self.magic,
            fewest: self.fewest.clone(),
            most: self.most.clone(),
            ..Default::default()
        })
    }
}
