//! The flags that, with a board, make a query.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ktour::{
    Board, BoardReader, Closure, Equivalence, GraphFormat, Input, Measure, Piece, Query, Symmetry,
    Wrap,
};

use super::choice;
use crate::cli::console::Console;
use crate::cli::paths;

const SYMMETRIES: &[(&str, Symmetry)] = &[
    ("half-turn", Symmetry::HalfTurn),
    ("quarter-turn", Symmetry::QuarterTurn),
    ("left-right", Symmetry::LeftRight),
    ("top-bottom", Symmetry::TopBottom),
    ("diagonal", Symmetry::Diagonal),
    ("antidiagonal", Symmetry::Antidiagonal),
    ("any", Symmetry::Any),
];
const GRAPH_FORMATS: &[(&str, GraphFormat)] = &[
    ("edges", GraphFormat::Edges),
    ("neighbours", GraphFormat::Neighbours),
    ("matrix", GraphFormat::Matrix),
    ("dimacs", GraphFormat::Dimacs),
    ("tsplib", GraphFormat::Tsplib),
    ("graph6", GraphFormat::Graph6),
    ("mtx", GraphFormat::Mtx),
    ("graphml", GraphFormat::Graphml),
    ("json", GraphFormat::Json),
];
const WRAPS: &[(&str, Wrap)] =
    &[("columns", Wrap::Columns), ("rows", Wrap::Rows), ("both", Wrap::Both)];

#[derive(clap::Args)]
#[command(next_help_heading = "Which tours")]
pub struct Selection {
    /// knight, king, wazir, camel, zebra, giraffe, or leaps such as 2,3 or 0,3+2,2
    #[arg(long, default_value = "knight")]
    piece: Piece,
    /// Join the last column to the first (a cylinder), the last row to the first, or both (a torus)
    #[arg(long, value_parser = choice(WRAPS), hide_short_help = true)]
    wrap: Option<Wrap>,
    /// BOARD is a graph, such as an edge list, DIMACS, graph6 or GraphML. Its vertices are the squares
    #[arg(long, conflicts_with_all = ["wrap", "piece", "empty", "hole"])]
    graph: bool,
    /// BOARD is a graph in this format, for when ktour cannot tell. graph6 covers sparse6
    #[arg(long, value_parser = choice(GRAPH_FORMATS), value_name = "F", hide_short_help = true)]
    #[arg(conflicts_with_all = ["wrap", "piece", "empty", "hole"])]
    graph_format: Option<GraphFormat>,
    /// Only tours that do not end a move from their start
    #[arg(long, conflicts_with = "closed")]
    open: bool,
    /// Only tours that end a move from their start; each cycle once in each direction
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
    #[arg(long, value_parser = choice(SYMMETRIES), value_name = "S", hide_short_help = true)]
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

impl Selection {
    fn is_graph(&self) -> bool {
        self.graph || self.graph_format.is_some()
    }

    /// `None` unless it may be graph6, and otherwise whether the user has said that it is.
    pub fn is_surely_graph6(&self) -> Option<bool> {
        match self.graph_format {
            Some(format) => (format == GraphFormat::Graph6).then_some(true),
            None => self.graph.then_some(false),
        }
    }

    pub fn query(&self, board: &Path, console: &Console) -> Result<Query> {
        if let Some(size) = board.to_str().filter(|text| !self.is_graph() && Board::is_size(text)) {
            return self.query_of(size.parse()?, &[]);
        }
        let is_missing =
            !paths::is_standard(board) && board.try_exists().is_ok_and(|exists| !exists);
        if is_missing && !self.is_graph() {
            bail!(
                "'{}' is neither a size such as 8 or 5x6 nor a file that exists",
                board.display()
            );
        }
        self.query_from(paths::input(board)?, console)
    }

    /// For a command that takes the tours of a file one by one.
    pub fn query_without_goal(&self, board: &Path, console: &Console) -> Result<Query> {
        ensure!(
            self.fewest.is_none() && self.most.is_none(),
            "--fewest and --most are for count, list, sample, solve and verify"
        );
        self.query(board, console)
    }

    pub fn query_from(&self, input: Input, console: &Console) -> Result<Query> {
        let name = input.name().to_owned();
        let file = self.reader().parse_from(input)?;
        console.note(format_args!("read {name}: {file}"));
        self.query_of(file.board, &file.required)
    }

    fn reader(&self) -> BoardReader {
        let reader = self.empty.iter().fold(BoardReader::new(), |reader, mark| reader.empty(mark));
        let reader = self.hole.iter().fold(reader, |reader, mark| reader.hole(mark));
        match self.graph_format {
            Some(format) => reader.graph_format(format),
            None if self.graph => reader.graph(),
            None => reader,
        }
    }

    /// `fixed` are the moves that the board's own file requires.
    pub fn query_of(&self, board: Board, fixed: &[(u32, u32)]) -> Result<Query> {
        let closure = match (self.open, self.closed) {
            (true, _) => Closure::Open,
            (_, true) => Closure::Closed,
            _ => Closure::Any,
        };
        let equivalence = match (self.distinct, self.undirected) {
            (true, _) => Equivalence::Distinct,
            (_, true) => Equivalence::Undirected,
            _ => Equivalence::Directed,
        };

        let board = if let Some(wrap) = self.wrap { board.with_wrap(wrap)? } else { board };
        let mut query = Query::new(board).with_piece(self.piece.clone()).with_closure(closure);
        if self.waypoints && !(self.is_for_puzzles && query.board().clues().next().is_none()) {
            query = query.with_waypoints()?;
        }
        if let Some(via) = &self.via {
            let squares = query.board().squares_named(via).context("--via")?;
            query = query.with_via(&squares).context("--via")?;
        }
        query = fixed.iter().try_fold(query, |query, &(a, b)| query.with_required(a, b))?;
        if let Some(start) = &self.start {
            let square = query.board().square(start).context("--start")?;
            query = query.with_start(square)?;
        }
        if let Some(end) = &self.end {
            let square = query.board().square(end).context("--end")?;
            query = query.with_end(square)?;
        }
        if let Some(opening) = &self.opening {
            let squares = query.board().squares_named(opening).context("--opening")?;
            query = query.with_opening(&squares).context("--opening")?;
        }
        type WithMove = fn(Query, u32, u32) -> Result<Query, ktour::Error>;
        for (flag, moves, with) in [
            ("--require", &self.require, Query::with_required as WithMove),
            ("--forbid", &self.forbid, Query::with_forbidden),
        ] {
            for text in moves {
                let (a, b) = query.board().move_named(text).context(flag)?;
                query = with(query, a, b).context(flag)?;
            }
        }
        if let Some(symmetry) = self.symmetry {
            query = query.with_symmetry(symmetry)?;
        }
        if self.any_start {
            query = query.with_any_start()?;
        }
        if self.magic {
            query = query.with_magic()?;
        }
        if let Some(name) = &self.fewest {
            query = Measure::named(name, &query)
                .and_then(|it| query.with_fewest(it))
                .context("--fewest")?;
        }
        if let Some(name) = &self.most {
            query = Measure::named(name, &query)
                .and_then(|it| query.with_most(it))
                .context("--most")?;
        }
        Ok(query.with_equivalence(equivalence)?)
    }
}
