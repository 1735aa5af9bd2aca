//! Reads the records of a text file.
//!
//! The `feed` gives its lines, in which `lexer` finds the numbers, names and words. `outline` looks at the first few thousand of them,
//! and decides with `shape` how the file is laid out. Each line then goes through `sieve`, which drops what is
//! not part of a tour, and `grouper`, which knows where each tour ends.

mod ahead;
mod cells;
mod feed;
mod grouper;
mod header;
pub(super) mod lexer;
mod lines;
mod outline;
mod pgn;
mod pieces;
mod shape;
mod sieve;
mod tsplib;
mod vertex_names;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use self::ahead::{Crew, Task};
pub(super) use self::cells::Cells;
use self::feed::Feed;
use self::grouper::{Boundary, Grouper};
use self::header::Header;
use self::lexer::Line;
use self::lines::{Lines, read_plain};
use self::outline::Outline;
use self::sieve::{Sifted, Sifter, squares_in};
use super::record::{Record, Value};
use super::{Layout, ReadOptions};
use crate::base::error::{Error, Result, quoted};
use crate::formats::files::input::TextStream;
use crate::model::check::Checker;
use crate::model::query::Query;
use crate::run::{Pool, memory};

/// The layout is decided from a few whole tours and this many tokens more.
const SAMPLED_TOKENS: usize = 4096;
/// What deciding takes for each of them, at its peak. So much for one tour is part of what a board takes.
const BYTES_PER_TOKEN: usize = 160;

pub(super) struct TextRecords {
    feed: Feed,
    /// Lines that were read to decide the layout, and are not yet grouped.
    sample: VecDeque<Line>,
    outline: Outline,
    grouper: Grouper,
    options: ReadOptions,
    is_tsplib: bool,
    /// The wording of the titles above the first tour. The same may stand between later ones.
    known_titles: HashSet<String>,
    has_cells: bool,
    /// Words after a tour, which are a footer if no tour follows them.
    possible_footer: Vec<Record>,
    /// How many lines of words were not read as tours, and the first of them.
    pub skipped: (u64, u64),
    /// How many lines that are part of no row may have been an attempt at a tour.
    pub doubtful: u64,
    /// Whether the last of them is a caption such as `Tour 3`, if a tour comes next.
    follows_caption: bool,
    /// The first line that is not empty, for a message.
    pub first_line: String,
}

/// What [`TextRecords::next`] found.
pub(super) enum Next {
    /// A line of plain indices, which were put into the tour. Holds the line's number.
    Plain(u64),
    /// The same for a line that is already known to be a sound tour.
    Sound {
        line: u64,
        is_canonical: bool,
    },
    /// Boxed, so that the other kinds are quick to pass on.
    Record(Box<Record>),
    End,
}

impl TextRecords {
    pub fn new(stream: TextStream, query: &Query, options: &ReadOptions) -> Result<Self> {
        let board = &query.board;
        let steps = query.board.square_count();
        let memory = options.memory.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX);
        let lines = Lines::new(stream, (1 << 17) + 32 * steps, memory / 2);
        let mut feed = Feed::new(lines, board, options);
        let cells = board.rows() * board.columns();
        let most_tokens =
            SAMPLED_TOKENS + (5 * cells).min(cells + board.rows() + memory / BYTES_PER_TOKEN);
        let mut sample = Vec::new();
        let mut sieve = Sifter::default();
        let may_be_grid = |line: &Line| {
            options.layout == Some(Layout::Grid)
                || (steps <= board.columns() && !line.text.contains(','))
        };
        let mut tokens = 0;
        let mut has_rows = false;
        let mut is_whole = false;
        while tokens < most_tokens && !is_whole {
            let Some(line) = feed.next(sieve.has_quoted_notes())? else {
                is_whole = true;
                continue;
            };
            let is_header = |header: &Header| match options.has_one_per_line || board.is_graph() {
                true => {
                    header.names_steps && (!board.is_graph() || squares_in(&line.tokens) < steps)
                }
                false => header.names_steps || (!is_tour(&line, query) && !may_be_grid(&line)),
            };
            if !has_rows
                && sieve.header.is_none()
                && (line.number == 1 || !options.has_one_per_line)
            {
                sieve.header = Header::of(&line.text, steps).filter(is_header);
                has_rows = sieve.header.is_none()
                    && line.tokens.iter().all(|token| token.value != Value::Word)
                    && squares_in(&line.tokens) > 2;
            }
            tokens += 1 + line.tokens.len();
            sample.push(line);
        }
        // With nothing under it, a line of numbers is the tour itself.
        let has_body = |header: &Header| {
            sample.iter().any(|line| line.text != header.text && squares_in(&line.tokens) > 0)
        };
        sieve.header = sieve.header.filter(|header| header.names_steps || has_body(header));
        let is_tsplib = !options.has_one_per_line && tsplib::strip_heading(&mut sample, steps)?;
        let has_own_header =
            sieve.header.as_ref().is_some_and(|header| header.text.starts_with("step_1,"));
        let index_base = if is_tsplib { Some(1) } else { has_own_header.then_some(0) };
        let options = ReadOptions { index_base, ..*options };
        let outline = Outline::of(&sample, is_whole, sieve, board, &options)?;
        if !(is_whole || outline.is_sure || tokens >= SAMPLED_TOKENS + 5 * cells) {
            let needed = memory::advice((5 * cells * BYTES_PER_TOKEN) as f64);
            return Err(Error::OutOfReach(format!("telling where its tours end needs {needed}")));
        }
        if outline.layout != Layout::Grid {
            feed.stop_seeking_grids();
        }
        let first_line = sample.iter().map(|line| line.text.trim()).find(|text| !text.is_empty());
        Ok(Self {
            feed,
            first_line: first_line.unwrap_or_default().chars().take(100).collect(),
            sample: sample.into(),
            grouper: outline.grouper(outline.boundary, board),
            outline,
            options,
            is_tsplib,
            known_titles: HashSet::new(),
            has_cells: false,
            possible_footer: Vec::new(),
            skipped: (0, 0),

            doubtful: 0,
            follows_caption: false,
        })
    }

    pub fn layout(&self) -> Layout {
        self.outline.layout
    }

    /// The number of columns, if a header calls them `step_N`.
    pub fn named_steps(&self) -> Option<usize> {
        self.outline.sieve.header.as_ref().filter(|header| header.names_steps).map(Header::steps)
    }

    pub fn has_leading_labels(&self) -> bool {
        self.outline.sieve.has_leading_label || self.feed.has_seen_labels()
    }

    /// Whether each line is one tour, and has nothing else.
    pub fn has_bare_rows(&self) -> bool {
        let Sifter { header, has_leading_label, .. } = &self.outline.sieve;
        self.outline.boundary == Boundary::Line
            && !has_leading_label
            && header.as_ref().is_none_or(|header| header.is_plain)
    }

    /// For a file that [has bare rows](Self::has_bare_rows).
    pub fn check_ahead(&mut self, pool: Arc<Pool>, checker: Checker, cells: Cells) {
        let has_tour_key = self.outline.sieve.keys == [lexer::key_of("tour")];
        self.feed.lines.check_ahead(Crew::new(pool, Task { checker, cells, has_tour_key }));
    }

    /// The next line, if it has been checked ahead and nothing waits before it.
    #[inline]
    pub fn next_if_sound(&mut self, tour: &mut Vec<u32>) -> Result<Option<Next>> {
        if !(self.grouper.records.is_empty()
            && self.sample.is_empty()
            && self.feed.is_direct()
            && self.possible_footer.is_empty())
        {
            return Ok(None);
        }
        let lines = &mut self.feed.lines;
        Ok(lines
            .advance_if_sound(tour)?
            .map(|is_canonical| Next::Sound { line: lines.number, is_canonical }))
    }

    /// With `plain`, a line of nothing but indices goes straight there.
    pub fn next(&mut self, mut plain: Option<&mut Vec<u32>>) -> Result<Next> {
        loop {
            if let Some(record) = self.grouper.records.pop_front() {
                return Ok(Next::Record(record.into()));
            }
            let has_notes = self.outline.sieve.has_quoted_notes();
            let line = if let Some(line) = self.sample.pop_front() {
                Some(line)
            } else if let Some(tour) = plain.as_deref_mut()
                && self.feed.is_direct()
            {
                let is_continuation = self.feed.lines.is_cut;
                if !self.feed.lines.advance()? {
                    return Ok(self.finish());
                } else if !is_continuation
                    && self.takes_plain_line()
                    && read_plain(&self.feed.lines.bytes, tour)
                {
                    return Ok(Next::Plain(self.feed.lines.number));
                }
                tour.clear();
                Some(self.feed.current(is_continuation, has_notes)?)
            } else {
                self.feed.next(has_notes)?
            };
            let Some(mut line) = line else { return Ok(self.finish()) };
            if self.is_tsplib {
                tsplib::strip_end(&mut line);
            }
            let is_line_over =
                self.sample.front().map_or(!self.feed.is_cut(), |next| !next.is_continuation);
            if self.options.has_one_per_line {
                self.add_as_row(&line, is_line_over);
            } else {
                self.add(&line);
            }
            if self.outline.boundary == Boundary::Line && is_line_over {
                self.grouper.end_record();
            }
        }
    }

    fn takes_plain_line(&self) -> bool {
        self.has_bare_rows()
            && !self.feed.lines.is_cut
            && self.possible_footer.is_empty()
            && self
                .outline
                .sieve
                .header
                .as_ref()
                .is_none_or(|header| header.text.as_bytes() != self.feed.lines.bytes)
    }

    fn finish(&mut self) -> Next {
        self.grouper.end_record();
        for footer in std::mem::take(&mut self.possible_footer) {
            self.skip(footer.lines.unwrap_or_default().0);
        }
        self.grouper.records.pop_front().map(Box::new).map_or(Next::End, Next::Record)
    }

    fn skip(&mut self, line: u64) {
        self.skipped =
            (self.skipped.0 + 1, if self.skipped.0 == 0 { line } else { self.skipped.1 });
    }

    /// Words may be a model's refusal, unless they turn out to be the caption of a tour.
    fn skip_words(&mut self, line: &Line) {
        self.skip(line.number);
        self.doubtful += 1;
        self.follows_caption = is_caption(&line.text);
    }

    fn add_as_row(&mut self, line: &Line, is_line_over: bool) {
        if line.number == 1 && self.outline.sieve.header.is_some() {
            return;
        }
        match self.outline.sieve.sift(line, &mut self.feed.lexer) {
            Sifted::Cells(cells) if !cells.is_empty() => self.grouper.add(line, &cells),
            _ => {}
        }
        if is_line_over && !self.grouper.has_begun_record() {
            self.grouper.records.push_back(no_tour(line));
        }
    }

    fn add(&mut self, line: &Line) {
        let header = self.outline.sieve.header.as_ref();
        let is_above_header =
            header.is_some_and(|header| !self.has_cells && header.text != line.text);
        let is_unnamed_header =
            header.is_some_and(|header| !header.names_steps && header.text == line.text);
        let is_header = header.is_some_and(|header| header.text == line.text);
        self.has_cells |= is_header;
        let has_words =
            line.tokens.iter().any(|token| token.value == Value::Word || token.value.is_square());
        if Some(line.number) == self.outline.preamble
            || is_unnamed_header
            || (is_above_header && has_words)
        {
            return self.skip(line.number);
        }
        // Empty lines and rules are part of the way that grids and TSPLIB's tours are written.
        let is_expected = is_header
            || line.is_continuation
            || self.is_tsplib
            || self.feed.is_game()
            || self.outline.layout == Layout::Grid;
        let sifted = self.outline.sieve.sift(line, &mut self.feed.lexer);
        if !is_expected && matches!(sifted, Sifted::Blank | Sifted::Decoration) {
            let has_line_for_each = self.outline.boundary == Boundary::Line;
            self.doubtful +=
                u64::from(has_line_for_each && !is_above_header && !is_only_layout(&line.text));
        }
        match sifted {
            Sifted::Blank => self.grouper.add_blank_line(),
            Sifted::Decoration => {}
            Sifted::Prose => self.add_prose(line),
            Sifted::Cells(_) if is_above_header => {}
            Sifted::Cells(cells) => {
                self.grouper.records.extend(self.possible_footer.drain(..));
                self.has_cells = true;
                self.doubtful -= u64::from(std::mem::take(&mut self.follows_caption));
                self.grouper.add(line, &cells);
            }
        }
    }

    /// Words above the first tour are a title. Later they may as well be a row that went wrong.
    fn add_prose(&mut self, line: &Line) {
        let wording = line.text.trim().to_lowercase().replace(char::is_numeric, "");
        if !self.has_cells {
            self.known_titles.insert(wording);
            return self.skip_words(line);
        }
        let is_between_tours = self.grouper.is_between_tours();
        let is_lenient = !self.options.wants_every_row && self.outline.sieve.header.is_none();
        self.grouper.end_record();
        let has_number = line.text.contains(char::is_numeric);
        let is_between_blocks = is_between_tours && self.outline.boundary != Boundary::Line;
        if self.known_titles.contains(&wording) || (is_between_blocks && (is_lenient || has_number))
        {
            return self.skip_words(line);
        }
        let record = no_tour(line);
        // A footer gives a total or a time, so it has a number in it.
        if is_lenient && has_number && self.possible_footer.len() < 8 {
            self.possible_footer.push(record);
        } else {
            self.grouper.records.extend(self.possible_footer.drain(..).chain([record]));
        }
    }
}

/// Such as `Tour 3`, `7`, `<pre>` or `Here it is:`.
fn is_caption(text: &str) -> bool {
    let text = text.trim().trim_matches(['*', '#', ' ']);
    let unnumbered =
        text.trim_end_matches(|last: char| last.is_ascii_digit() || " #.".contains(last));
    let is_numbered =
        text.contains(|letter: char| letter.is_ascii_digit()) && !unnumbered.contains(' ');
    is_numbered || text.ends_with(':') || (text.starts_with('<') && text.ends_with('>'))
}

/// A comment, a fence, the rule of a table or the bracket of a list, none of which can be an answer.
fn is_only_layout(text: &str) -> bool {
    let text = text.trim();
    let is_rule = text.contains("---") && text.contains(['|', '+']);
    is_rule
        || ["#", "//", "```"].iter().any(|start| text.starts_with(start))
        || ["[", "]"].contains(&text)
}

fn no_tour(line: &Line) -> Record {
    let complaint = match line.text.trim() {
        "" => format!("line {} is empty", line.number),
        text => format!("line {}: {} is not a tour", line.number, quoted(text)),
    };
    Record::unreadable(line.number, complaint)
}

/// Whether a line that counts up like a header is a tour after all, as on a board of one row.
fn is_tour(line: &Line, query: &Query) -> bool {
    let board = &query.board;
    let cells = line.tokens.iter().filter(|token| token.value != Value::Blank);
    let mut checker = Checker::new(&Query::new(board.clone()).with_piece(query.piece.clone()));
    [0, 1].into_iter().any(|base| {
        let square = |token: &lexer::Token| match token.value {
            Value::Number(number) => u32::try_from(number.saturating_sub(base)).unwrap_or(u32::MAX),
            _ => board.square(line.text_of(token)).unwrap_or(u32::MAX),
        };
        checker.check(&Vec::from_iter(cells.clone().map(square))).is_ok()
    })
}
