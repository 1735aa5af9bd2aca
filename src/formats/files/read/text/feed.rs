//! The lines of a text as the lexer gets them. A grid has lost its frame and labels by then, and a game of chess its tags.

use super::lexer::{Lexer, Line};
use super::lines::Lines;
use super::pgn::Game;
use crate::base::error::Result;
use crate::formats::boards::{FoundGrid, GridFinder};
use crate::formats::files::context::ensure;
use crate::formats::files::read::record::Value;
use crate::formats::files::read::{Layout, ReadOptions};
use crate::model::board::Board;

const LONGEST_NOTE: usize = 1 << 24;

pub(super) struct Feed {
    pub lines: Lines,
    pub lexer: Lexer,
    grids: Option<GridFinder>,
    /// Whether the finder of grids gets the next line. It may still hold earlier ones.
    seeks_grids: bool,
    game: Game,
    has_one_per_line: bool,
    /// The first part of a very long line, which waits until the finder has let go of the lines before it.
    is_holding_line: bool,
}

struct Unlexed {
    number: u64,
    text: String,
    is_continuation: bool,
    is_title: bool,
}

impl Feed {
    pub fn new(lines: Lines, board: &Board, options: &ReadOptions) -> Self {
        let may_be_grids =
            !options.has_one_per_line && options.layout.is_none_or(|layout| layout == Layout::Grid);
        let grids = if may_be_grids { GridFinder::new(board) } else { None };
        Self {
            lines,
            lexer: Lexer::new(board),
            seeks_grids: grids.is_some(),
            grids,
            game: Game::new(board, !options.has_one_per_line),
            has_one_per_line: options.has_one_per_line,
            is_holding_line: false,
        }
    }

    /// Whether the next line of the text comes as it is, so that it may be read straight from `lines`.
    #[inline]
    pub fn is_direct(&self) -> bool {
        !self.seeks_grids
            && !self.is_holding_line
            && !self.is_game()
            && self.grids.as_ref().is_none_or(|grids| grids.found.is_empty())
    }

    pub fn is_game(&self) -> bool {
        self.game.has_begun()
    }

    /// Whether the last line that was given goes on in the next.
    pub fn is_cut(&self) -> bool {
        self.lines.is_cut && !self.is_holding_line
    }

    pub fn has_seen_labels(&self) -> bool {
        self.grids.as_ref().is_some_and(|grids| grids.has_seen_labels)
    }

    pub fn stop_seeking_grids(&mut self) {
        self.seeks_grids = false;
        if let Some(grids) = &mut self.grids {
            grids.finish();
        }
    }

    /// In a table that `has_notes`, a quoted one may go on over several lines.
    pub fn next(&mut self, has_notes: bool) -> Result<Option<Line>> {
        self.next_unlexed()?.map(|line| self.lexed(line, has_notes)).transpose()
    }

    /// The line to which `lines` has just been moved on.
    pub fn current(&mut self, is_continuation: bool, has_notes: bool) -> Result<Line> {
        self.lexed(self.as_written(is_continuation), has_notes)
    }

    fn as_written(&self, is_continuation: bool) -> Unlexed {
        let text = self.lines.text().to_owned();
        Unlexed { number: self.lines.number, text, is_continuation, is_title: false }
    }

    fn next_unlexed(&mut self) -> Result<Option<Unlexed>> {
        loop {
            if let Some(found) = self.grids.as_mut().and_then(|grids| grids.found.pop_front()) {
                let is_title = matches!(found, FoundGrid::Title(..));
                let (FoundGrid::Text(number, text) | FoundGrid::Title(number, text)) = found;
                return Ok(Some(Unlexed {
                    number: number as u64,
                    text,
                    is_continuation: false,
                    is_title,
                }));
            } else if std::mem::take(&mut self.is_holding_line) {
                return Ok(Some(self.as_written(false)));
            }
            let is_continuation = self.lines.is_cut;
            if !self.lines.advance()? {
                if !self.seeks_grids {
                    return Ok(None);
                }
                self.stop_seeking_grids();
                continue;
            }
            let mut line = self.as_written(is_continuation);
            if self.game.takes(&line.text) {
                let Some(moves) = self.game.moves_in(line.number, &line.text)? else { continue };
                line.text = moves;
                return Ok(Some(line));
            }
            match &mut self.grids {
                Some(grids) if self.seeks_grids && !self.lines.is_cut => {
                    grids.push(line.number as usize, line.text)
                }
                Some(_) if self.seeks_grids => {
                    self.stop_seeking_grids();
                    self.is_holding_line = true;
                }
                _ => return Ok(Some(line)),
            }
        }
    }

    fn lexed(&mut self, line: Unlexed, has_notes: bool) -> Result<Line> {
        let Unlexed { number, mut text, is_continuation, is_title } = line;
        if self.has_one_per_line && !is_continuation {
            self.lexer.close_brackets();
        }
        let mut quotes =
            if has_notes && !self.has_one_per_line { text.matches('"').count() } else { 0 };
        while quotes % 2 == 1 {
            let more = self.next_unlexed()?;
            ensure!(
                more.is_some() && text.len() < LONGEST_NOTE,
                "line {number} has a quote that is never closed"
            );
            let more = more.map_or(String::new(), |line| line.text);
            quotes += more.matches('"').count();
            text = text + " " + &more;
        }
        let mut tokens = self.lexer.tokens(&text);
        if is_title {
            tokens.iter_mut().for_each(|token| token.value = Value::Word);
        }
        Ok(Line { number, tokens, text, is_continuation })
    }
}
