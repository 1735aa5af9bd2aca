//! The flags that, with a board, make a query.

use std::path::Path;

use anyhow::{Context, Result, bail};
use ktour::{Board, BoardReader, Closure, Equivalence, Piece, Query};

use crate::cli::console::Console;
use crate::cli::paths;

#[derive(clap::Args)]
#[command(next_help_heading = "Which tours")]
pub struct Selection {
    /// knight, king, wazir, camel, zebra, giraffe, or leaps such as 2,3 or 0,3+2,2
    #[arg(long, default_value = "knight")]
    piece: Piece,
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
    /// In a board file, this mark is an empty square (repeatable)
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    empty: Vec<String>,
    /// In a board file, this mark is a hole (repeatable)
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    hole: Vec<String>,
}

impl Selection {
    pub fn query(&self, board: &Path, console: &Console) -> Result<Query> {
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
        let mut query = Query::new(self.board(board, console)?)
            .with_piece(self.piece.clone())
            .with_closure(closure);
        if let Some(start) = &self.start {
            let square = query.board().square(start).context("--start")?;
            query = query.with_start(square)?;
        }
        if let Some(end) = &self.end {
            let square = query.board().square(end).context("--end")?;
            query = query.with_end(square)?;
        }
        Ok(query.with_equivalence(equivalence)?)
    }

    fn board(&self, path: &Path, console: &Console) -> Result<Board> {
        if let Some(size) = path.to_str().filter(|text| Board::is_size(text)) {
            return Ok(size.parse()?);
        }
        if !paths::is_standard(path) && path.try_exists().is_ok_and(|exists| !exists) {
            bail!("'{}' is neither a size such as 8 or 5x6 nor a file that exists", path.display());
        }
        let reader = self.empty.iter().fold(BoardReader::new(), |reader, mark| reader.empty(mark));
        let reader = self.hole.iter().fold(reader, |reader, mark| reader.hole(mark));
        let input = paths::input(path)?;
        let name = input.name().to_owned();
        let (board, reading) = reader.read_from(input)?;
        console.note(format_args!("read {name}: {reading}"));
        Ok(board)
    }
}
