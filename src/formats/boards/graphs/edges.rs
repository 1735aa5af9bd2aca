//! The grammar of edge lists: titles, a header or a size line, and then two names in each row.
//!
//! Almost any text has two words on each line. So unless the user has named the format, every
//! cell must be plainly a name, a weight or a label, as `cells` decides.

use std::borrow::Cow;
use std::collections::HashSet;

use super::heading::{Heading, has_numbers_for_ends};
use super::lines::is_integer;
use super::named::NamedGraph;
use super::table::{TableRow, TableRows, TextTable};
use super::{cells, declared, direction};
use crate::base::error::Result;
use crate::base::text::whole_number;
use crate::formats::boards::BoardFile;

/// A table as an edge list.
pub(super) struct EdgeList<'a> {
    table: TextTable<'a>,
    pub heading: Heading,
    /// How many rows under the heading give the numbers of vertices and edges.
    pub size_rows: usize,
    /// Whether every name is a whole number, which NumPy and spreadsheets may write as `7.0`.
    are_numbers: bool,
    /// A name with a space may stand alone, where other lines have it between commas.
    spaced_names: HashSet<Cow<'a, str>>,
    pub graph: NamedGraph,
}

impl<'a> EdgeList<'a> {
    /// Takes the first two cells of each row for an edge, or those that a header names.
    pub fn as_it_stands(table: &TextTable<'a>) -> Result<Self> {
        let mut list = Self {
            table: table.clone(),
            heading: Heading::of(table)?,
            size_rows: 0,
            are_numbers: false,
            spaced_names: HashSet::new(),
            graph: NamedGraph::default(),
        };
        list.read_rows()?;
        if list.heading.ends.is_some() {
            list.table.hashed_lines = list.hashed_edges().map(|row| row.line.number).collect();
        }
        if !list.table.hashed_lines.is_empty() {
            list.read_rows()?;
        }
        Ok(list)
    }

    /// Takes off a size line, and then quotes the first row that is not plainly part of an edge list.
    pub fn check_is_plain(&mut self) -> Result<()> {
        if self.heading.ends.is_some() {
            return cells::check(self);
        }
        if let Some(row) = self.hashed_edges().next() {
            return Err(row.line.doubt(
                "may be a comment, an edge or an error of a spreadsheet: put a space after the # of a \
                 comment, or quotes round a name",
            ));
        }
        if let Some((rows, graph)) = declared::below_size_line(self.rows())? {
            self.size_rows = rows;
            self.graph = graph;
        }
        cells::check(self)
    }

    /// The rows under the heading, with the two ends first, and without the columns that a header names.
    pub fn rows(&self) -> impl TableRows<'a> {
        let rows = self.table.rows().skip(self.heading.rows() + self.size_rows);
        rows.filter_map(|row| self.with_ends_first(row))
    }

    fn with_ends_first(&self, mut row: TableRow<'a>) -> Option<TableRow<'a>> {
        if let Some(ends) = self.heading.ends {
            let names = &self.heading.columns;
            // Files that were joined have their header again.
            let is_name = |(cell, name): (&Cow<str>, &String)| cell.eq_ignore_ascii_case(name);
            if row.cells.len() == names.len() && row.cells.iter().zip(names).all(is_name) {
                return None;
            }
            let named = ends.iter().filter_map(|&end| row.cells.get(end));
            let mut cells = Vec::from_iter(named.filter(|cell| !cell.is_empty()).cloned());
            cells.extend(row.cells.into_iter().skip(names.len()));
            row.cells = cells;
        } else if row.cells.len() > 2 && direction::is_connector(&row.cells[1]) {
            row.cells.remove(1);
        } else if !self.spaced_names.is_empty()
            && let Some(name) = self.spaced_names.get(row.line.text.trim())
        {
            row.cells = vec![name.clone()];
        }
        for name in row.cells.iter_mut().take(2) {
            if self.are_numbers
                && !is_integer(name)
                && let Some(number) = whole_number(name)
            {
                *name = number.to_string().into();
            }
        }
        (!row.cells.is_empty()).then_some(row)
    }

    fn read_rows(&mut self) -> Result<()> {
        let are_numbers = self.rows().all(|row| has_numbers_for_ends(&row));
        self.are_numbers = are_numbers;
        if !are_numbers {
            let edges = self.rows().filter(|row| row.cells.len() > 1);
            let names = edges.flat_map(|row| row.cells.into_iter().take(2));
            self.spaced_names = names.filter(|name| name.contains(' ')).collect();
        }
        self.graph = NamedGraph::of_edges(self.rows())?;
        Ok(())
    }

    /// The rows with a `#` before a name that may be edges. An edge that is commented out is none.
    fn hashed_edges(&self) -> impl Iterator<Item = TableRow<'a>> {
        let has_header = self.heading.ends.is_some();
        let top = self.table.rows().nth(self.heading.titles).map_or(0, |row| row.line.number);
        let width = self
            .heading
            .columns
            .len()
            .max(self.rows().next().map_or(0, |row| row.cells.len()))
            .max(2);
        let rows = self
            .table
            .hashed_rows()
            .filter(move |row| row.cells.len() <= width && (!has_header || row.line.number > top));
        rows.filter_map(|row| self.with_ends_first(row)).filter(move |row| {
            let is_vertex = |name: &str| self.graph.find(name).is_some();
            let is_plain = |name: &str| match self.are_numbers && !self.graph.names.is_empty() {
                true => is_integer(name),
                false => is_vertex(name),
            };
            let is_commented_out = row.ends().iter().enumerate().all(|(place, name)| match place {
                0 => !is_vertex(name) && name.strip_prefix('#').is_some_and(is_plain),
                _ => !name.starts_with('#'),
            });
            let meets_graph = row.ends().iter().any(|name| is_vertex(name) && !is_integer(name))
                || row.cells[0].ends_with(['!', '?'])
                || row.cells[0] == "#N/A";
            let is_note =
                row.cells[0].contains(' ') && !row.ends().iter().any(|name| is_vertex(name));
            !is_commented_out && !is_note && (has_header || meets_graph)
        })
    }

    /// The same rows, as they are written.
    pub fn written_rows(&self) -> impl TableRows<'a> {
        self.table.rows().skip(self.heading.rows() + self.size_rows)
    }

    pub fn finish(self) -> Result<BoardFile> {
        let text = self.table.text;
        let first_line = self.rows().next().map_or(0, |row| row.line.number);
        let title = self.table.rows().take(self.heading.titles).next().map(|row| row.line.number);
        direction::check_rows(text, first_line, &self)?;
        let form = match self.heading.ends {
            Some(_) if self.heading.columns[0].is_empty() => " with a header and an index",
            Some(_) => " with a header",
            None if self.size_rows > 0 => " under a size line",
            None => "",
        };
        let listed = self.graph.edges.len();
        let mut file = self.graph.finish(&format!("an edge list{form}"))?;
        if !text.is_format_named {
            declared::check_heading(text, first_line, listed, &file.board)?;
        }
        if let Some(line) = title {
            file.summary += &format!("; line {line} is skipped as a title or header");
        }
        Ok(file)
    }
}
