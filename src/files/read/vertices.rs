//! Reads tours of a graph from text: the names or indices of its vertices, a tour or a vertex to a line.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytes;

use super::record::{Record, Value};
use super::text::{Lines, Next};
use super::{Layout, ReadOptions};
use crate::board::{Network, cells};
use crate::error::{Result, quoted};
use crate::files::context::ensure;
use crate::text::whole_number;

/// The layout is decided from a few whole tours and this many cells more.
const SAMPLED_CELLS: usize = 2048;

/// A line's number, and its cells or what is wrong with it.
type VertexRow = (u64, Result<Vec<String>>);

pub(super) struct VertexRecords {
    network: Arc<Network>,
    lines: Lines,
    sample: VecDeque<VertexRow>,
    /// Whether the cells are names or indices. The records hold indices in either case.
    pub layout: Layout,
    /// The column of each step, if a header calls them `step_N`.
    pub columns: Option<Vec<usize>>,
    /// The number of a line of words above the tours.
    pub title: Option<u64>,
    has_line_for_each_step: bool,
}

impl VertexRecords {
    pub fn new(
        stream: impl Read + Send + 'static,
        network: &Arc<Network>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut records = Self {
            network: Arc::clone(network),
            lines: Lines::new(DecodeReaderBytes::new(stream), usize::MAX / 2, 0),
            sample: VecDeque::new(),
            layout: Layout::Names,
            columns: None,
            title: None,
            has_line_for_each_step: false,
        };
        let mut sample = VecDeque::new();
        let mut size = 0;
        while size < SAMPLED_CELLS + 3 * network.names.len()
            && let Some(row) = records.next_row()?
        {
            size += row.1.as_ref().map_or(1, Vec::len);
            sample.push_back(row);
        }
        let is_vertex =
            |cell: &String| network.vertex_in_cell(cell).is_some() || whole_number(cell).is_some();
        for _ in 0..2 {
            let Some((line, Ok(first))) = sample.front().filter(|_| records.columns.is_none())
            else {
                break;
            };
            records.columns = step_columns(first).filter(|_| !first.iter().all(is_vertex));
            let is_title = sample.len() > 1
                && records.title.is_none()
                && 4 * first.iter().filter(|cell| is_vertex(cell)).count() < first.len();
            if records.columns.is_none() && !is_title {
                break;
            }
            records.title = records.title.or(records.columns.is_none().then_some(*line));
            sample.pop_front();
        }
        let rows = || sample.iter().filter_map(|(_, cells)| cells.as_ref().ok());
        let vertices = 0..network.names.len() as i64;
        let names = rows().flatten().filter(|cell| network.vertex_in_cell(cell).is_some()).count();
        let base = i64::from(options.base.unwrap_or(0));
        let indices = rows()
            .flatten()
            .filter_map(|cell| whole_number(cell))
            .filter(|index| vertices.contains(&index.saturating_sub(base)))
            .count();
        let has_indices = indices > names || options.base.is_some();
        records.layout =
            options.layout.unwrap_or(if has_indices { Layout::Indices } else { Layout::Names });
        records.has_line_for_each_step =
            records.columns.is_none() && rows().all(|cells| cells.len() == 1);
        Ok(Self { sample, ..records })
    }

    fn next_row(&mut self) -> Result<Option<VertexRow>> {
        while self.sample.is_empty() && self.lines.advance()? {
            let number = self.lines.number;
            let text = String::from_utf8_lossy(&self.lines.bytes);
            ensure!(!text.contains('\0'), "line {number} {}", crate::text::HAS_ZERO_BYTES);
            match self.cells_of(&text) {
                Ok(cells) if cells.iter().all(String::is_empty) => {}
                cells => return Ok(Some((number, cells))),
            }
        }
        Ok(self.sample.pop_front())
    }

    /// Takes off what Python or a person puts round the names and between them.
    fn cells_of(&self, line: &str) -> Result<Vec<String>> {
        let is_name = |cell: &str| self.network.vertex_in_cell(cell).is_some();
        let mut found = cells(line)?;
        if let [only] = &found[..]
            && !is_name(only)
            && let Some(list) =
                only.strip_prefix(['[', '(']).and_then(|rest| rest.strip_suffix([']', ')']))
        {
            found = cells(&list.replace('\'', "\""))?;
        }
        found.retain(|cell| is_name(cell) || !["->", "-", "--", "→"].contains(&&**cell));
        found.truncate(found.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Ok(found)
    }

    pub fn next(&mut self) -> Result<Next> {
        let mut record = Record::default();
        while let Some((line, cells)) = self.next_row()? {
            record.lines = Some((record.lines.map_or(line, |lines| lines.0), line));
            let cells = cells.unwrap_or_else(|error| {
                record.complaint.get_or_insert(format!("line {line}: {error}"));
                vec![String::new()]
            });
            // Cells past the last step stay, so that a row that is too long is a fault.
            let picked: Vec<&String> = match &self.columns {
                Some(columns) if !columns.iter().copied().eq(0..columns.len()) => {
                    columns.iter().map_while(|&column| cells.get(column)).collect()
                }
                _ => cells.iter().collect(),
            };
            for cell in picked {
                let index = match self.layout {
                    Layout::Names => self.network.vertex_in_cell(cell).map(i64::from),
                    _ => whole_number(cell),
                };
                if index.is_none() && record.complaint.is_none() {
                    record.complaint =
                        Some(format!("line {line}: {} is not a vertex of the graph", quoted(cell)));
                }
                record.values.push(index.map_or(Value::Word, Value::Number));
            }
            if !self.has_line_for_each_step || record.values.len() >= self.network.names.len() {
                break;
            }
        }
        Ok(if record.lines.is_some() { Next::Record(record) } else { Next::End })
    }
}

/// The columns `step_1`, `step_2` and so on of a header.
fn step_columns(header: &[String]) -> Option<Vec<usize>> {
    let step = |(column, name): (usize, &String)| {
        Some((name.to_lowercase().strip_prefix("step_")?.parse::<usize>().ok()?, column))
    };
    let mut steps = Vec::from_iter(header.iter().enumerate().filter_map(step));
    steps.sort_unstable();
    (!steps.is_empty()).then(|| steps.into_iter().map(|(_, column)| column).collect())
}
