//! The other grammars that a table of names may fit. Each gives the graph that it reads.
//!
//! None is sure enough to be read unasked. A file that fits one is an edge list only if the two graphs are the same.

use std::collections::{HashMap, HashSet};

use super::edges::EdgeList;
use super::heading::counts_rows;
use super::lines::{GraphLine, is_integer, real};
use super::named::{NamedGraph, one_way};
use super::table::{TableRow, TableRows, TextTable};
use crate::base::text::number;

/// Another way to read a file.
pub(super) struct Rival<'a> {
    /// Where that first shows.
    pub line: GraphLine<'a>,
    pub form: &'static str,
    /// What to do if that is what the file is.
    pub remedy: &'static str,
    pub graph: NamedGraph,
}

const SAVE_AS_EDGES: &str = "save it as an edge list or as GraphML";
const NAME_THE_COLUMNS: &str = "put a header above it that calls the two ends source and target";

pub(super) fn all<'a>(table: &TextTable<'a>, list: &EdgeList<'a>) -> Vec<Rival<'a>> {
    if list.heading.ends.is_some() {
        return Vec::new();
    }
    let rows = table.rows().skip(list.heading.titles);
    let rivals = [
        neighbours(&list.rows()),
        numbered_lists(&rows),
        blocks(table),
        under_pandas_header(table, &rows),
        after_index(&list.rows()),
        beside_constant(&list.rows()),
    ];
    rivals.into_iter().flatten().collect()
}

/// `a b c`: a vertex and its neighbours. Rows of one length must name every vertex equally often.
fn neighbours<'a>(rows: &impl TableRows<'a>) -> Option<Rival<'a>> {
    let longest = rows.clone().find(|row| row.cells.len() > 2)?;
    let mut heads = HashSet::new();
    let mut times = HashMap::<_, usize>::new();
    let mut widths = HashSet::new();
    for row in rows.clone() {
        let is_like_head = |cell: &str| {
            is_integer(cell) == is_integer(&row.cells[0])
                && !cell.starts_with('{')
                && (is_integer(cell) || real(cell).is_none())
        };
        let has_repeat = HashSet::<_>::from_iter(&row.cells).len() < row.cells.len();
        if has_repeat
            || !row.rest().iter().all(|cell| is_like_head(cell))
            || !heads.insert(row.cells[0].clone())
        {
            return None;
        }
        widths.insert(row.cells.len());
        for cell in row.cells {
            *times.entry(cell).or_default() += 1;
        }
    }
    let has_row_for_each = times.len() == heads.len();
    let is_regular = times.values().all(|&times| times == longest.cells.len());
    let is_ragged = widths.iter().filter(|&&width| width > 1).count() > 1;
    if !(is_ragged || (has_row_for_each && (is_regular || widths.contains(&1)))) {
        return None;
    }
    let edges = rows.clone().flat_map(|row| {
        let edge =
            |other: &_| TableRow { cells: vec![row.cells[0].clone(), Clone::clone(other)], ..row };
        Vec::from_iter(row.cells.iter().map(edge))
    });
    Some(Rival {
        line: longest.line,
        form: "lists of neighbours",
        remedy: "give `graph_format=neighbours`",
        graph: NamedGraph::of_edges(edges).ok()?,
    })
}

/// Line k has the neighbours of vertex k. METIS puts the numbers of vertices and edges above, and
/// may add three digits that say which sizes and weights the lines have too.
fn numbered_lists<'a>(rows: &impl TableRows<'a>) -> Option<Rival<'a>> {
    let first = rows.clone().next()?;
    let numbers =
        |row: &TableRow| row.cells.iter().map(|cell| number(cell)).collect::<Option<Vec<_>>>();
    let heading = numbers(&first)?;
    let count = rows.clone().count();
    let has_size = heading.len() <= 4 && heading[0] == count - 1;
    if !has_size && heading.len() < 3 {
        return None;
    }
    let code = if has_size { heading.get(2).copied().unwrap_or(0) } else { 0 };
    let skipped = (code / 10 % 10)
        .saturating_mul(heading.get(3).copied().unwrap_or(1))
        .saturating_add(code / 100);
    let stride = 1 + usize::from(code % 10 > 0);
    let lists = rows.clone().skip(usize::from(has_size));
    let vertices = count - usize::from(has_size);
    let read_from = |base: usize| {
        let mut graph = NamedGraph::default();
        for vertex in 0..vertices {
            graph.declare(&(base + vertex).to_string()).ok()?;
        }
        for (vertex, row) in (0..).zip(lists.clone()) {
            for neighbour in numbers(&row)?.into_iter().skip(skipped).step_by(stride) {
                let other = neighbour
                    .checked_sub(base)
                    .filter(|&other| other < vertices && other != vertex)?;
                graph.edges.push((vertex as u32, other as u32));
            }
        }
        (!graph.edges.is_empty() && one_way(&mut graph.edges).is_none()).then_some(graph)
    };
    Some(Rival {
        line: first.line,
        form: "METIS or another file with the neighbours of vertex k on line k",
        remedy: SAVE_AS_EDGES,
        graph: read_from(1).or_else(|| read_from(0))?,
    })
}

/// LGL has `# a` above the neighbours of a, each on a line with its weight.
fn blocks<'a>(table: &TextTable<'a>) -> Option<Rival<'a>> {
    let first = table.text.lines().next()?;
    let mut graph = NamedGraph::default();
    let mut heads = Vec::new();
    let mut members = HashSet::new();
    for line in table.text.lines() {
        match Vec::from_iter(line.text.split_whitespace())[..] {
            ["#", name] => heads.push(graph.vertex(name).ok()?),
            [name, ref weight @ ..]
                if weight.len() < 2 && weight.iter().all(|cell| real(cell).is_some()) =>
            {
                let head = *heads.last()?;
                let member = graph.vertex(name).ok()?;
                members.insert(member);
                graph.edges.push((head, member));
            }
            _ => return None,
        }
    }
    let are_alike = graph.names.iter().all(|name| is_integer(name) == is_integer(&graph.names[0]));
    let is_linked = heads.iter().any(|head| members.contains(head));
    let is_uncut = graph.names.iter().any(|name| name.contains([',', ';']));
    (!is_uncut && (are_alike || is_linked)).then_some(Rival {
        line: first,
        form: "LGL",
        remedy: SAVE_AS_EDGES,
        graph,
    })
}

/// pandas calls columns that have no names 0, 1 and so on.
fn under_pandas_header<'a>(table: &TextTable<'a>, rows: &impl TableRows<'a>) -> Option<Rival<'a>> {
    let first = rows.clone().next()?;
    let is_header =
        first.cells.iter().zip(0..).all(|(cell, column): (_, usize)| *cell == column.to_string());
    if !(table.is_separated_by(",")
        && is_header
        && first.line.text.trim_start_matches([' ', '"']).starts_with('0')
        && first.cells.len() > 1)
    {
        return None;
    }
    let graph = NamedGraph::of_edges(rows.clone().skip(1)).ok()?;
    (!graph.edges.is_empty()).then_some(Rival {
        line: first.line,
        form: "an edge list under the header that pandas writes",
        remedy: "make that line source,target",
        graph,
    })
}

/// The first column counts the rows. So it does in a path or cycle that is written in order, which is left alone.
fn after_index<'a>(rows: &impl TableRows<'a>) -> Option<Rival<'a>> {
    let first = rows.clone().next()?;
    let has_two_alike = |row: TableRow| {
        row.cells.len() > 2
            && is_integer(&row.cells[1]) == is_integer(&row.cells[2])
            && (is_integer(&row.cells[2]) || real(&row.cells[2]).is_none())
            && !row.cells[2].starts_with('{')
    };
    if !(rows.clone().all(has_two_alike) && counts_rows(rows)) {
        return None;
    }
    let leads_on =
        |row: &TableRow| number(&row.cells[1]) == number(&row.cells[0]).map(|index| index + 1);
    let count = rows.clone().count();
    if count < 3 || rows.clone().filter(leads_on).count() + 1 >= count {
        return None;
    }
    without_column(rows, 0, first.line, "an edge list with an index")
}

/// As in `a knows b`, `1 to 2` or `e 1 2`.
fn beside_constant<'a>(rows: &impl TableRows<'a>) -> Option<Rival<'a>> {
    let first = rows.clone().find(|row| row.cells.len() > 1).filter(|row| row.cells.len() > 2)?;
    let edges = rows.clone().filter(|row| row.cells.len() > 1);
    let column = (0..2).find(|&column| {
        let is_beside = |row: TableRow| {
            let Some(third) = row.cells.get(2) else { return false };
            let is_name = is_integer(third) || (real(third).is_none() && !third.starts_with('{'));
            row.cells[column] == first.cells[column]
                && is_name
                && is_integer(third) == is_integer(&row.cells[1 - column])
        };
        edges.clone().all(is_beside)
    })?;
    let others = HashSet::<_>::from_iter(edges.clone().map(|row| row.cells[1 - column].clone()));
    let share_names = edges.clone().any(|row| others.contains(&row.cells[2]));
    let is_keyword =
        !is_integer(&first.cells[column]) && (column == 1 || is_integer(&first.cells[1]));
    if !(is_keyword || (column == 1 && share_names && others.len() > 1)) {
        return None;
    }
    without_column(&edges, column, first.line, "an edge list with an end in its third column")
}

fn without_column<'a>(
    rows: &impl TableRows<'a>,
    column: usize,
    line: GraphLine<'a>,
    form: &'static str,
) -> Option<Rival<'a>> {
    let edges = rows.clone().map(|mut row| {
        row.cells.remove(column);
        row
    });
    Some(Rival { line, form, remedy: NAME_THE_COLUMNS, graph: NamedGraph::of_edges(edges).ok()? })
}
