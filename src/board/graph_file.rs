//! Reads graphs: edge lists, adjacency matrices, DIMACS and TSPLIB HCP.

use std::collections::{HashMap, HashSet};

use super::Board;
use super::network::{MAX_VERTICES, cells, check_name};
use crate::error::{Error, Result, invalid, quoted};
use crate::text::{HAS_ZERO_BYTES, counted, number, whole_number};

const HEADERS: [[&str; 2]; 2] = [["source", "target"], ["from", "to"]];
const DIRECTED: &str = "the graph is directed, and ktour takes only undirected ones";

/// A line that is not empty, with its number.
type TextLine<'a> = (usize, &'a str);
type CellRow = (usize, Vec<String>);

fn on_line<T>(line: usize, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| Error::Invalid(format!("line {line}: {error}")))
}

impl Board {
    /// Reads the text of a graph file. Returns the graph, and a sentence for people on how it was read.
    ///
    /// ```
    /// let (board, how) = ktour::Board::read_graph("source,target\nx,y\ny,z\n")?;
    /// assert_eq!((board.square("z")?, how.as_str()), (2, "an edge list with a header, 3 vertices, 2 edges"));
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn read_graph(text: &str) -> Result<(Self, String)> {
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        let lines = Vec::from_iter(
            (1..)
                .zip(lines)
                .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with("```")),
        );
        if let Some((line, _)) = lines.iter().find(|(_, line)| line.contains('\0')) {
            invalid!("line {line} {HAS_ZERO_BYTES}");
        }
        let (board, form) = if lines.iter().any(|(_, line)| is_dimacs_header(line)) {
            (dimacs(&lines)?, "DIMACS".to_owned())
        } else if lines
            .iter()
            .any(|(_, line)| line.trim().eq_ignore_ascii_case("EDGE_DATA_SECTION"))
        {
            (tsplib(&lines)?, "TSPLIB HCP".to_owned())
        } else {
            let rows = rows(&lines)?;
            matrix(&rows)?.map_or_else(|| edge_list(rows), Ok)?
        };
        let edges = board.network.iter().flat_map(|network| network.edges()).count();
        let (form, warning) = form
            .split_once(';')
            .map_or((&*form, String::new()), |(form, rest)| (form, format!(";{rest}")));
        let sentence = format!(
            "{form}, {}, {}{warning}",
            counted(board.square_count(), "vertex"),
            counted(edges, "edge")
        );
        Ok((board, sentence))
    }
}

fn lowercase_words(line: &str) -> Vec<String> {
    line.split(|letter: char| letter.is_whitespace() || ":,;".contains(letter))
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn is_dimacs_header(line: &str) -> bool {
    line.trim_start().starts_with(['p', 'P'])
        && matches!(&lowercase_words(line)[..], [p, kind, vertices, _]
            if p == "p" && ["edge", "edges", "col", "tw", "sp", "arc"].contains(&&**kind) && number(vertices).is_some())
}

fn declared_vertices(word: &str) -> Result<usize> {
    match number(word) {
        Some(vertices @ 1..=MAX_VERTICES) => Ok(vertices),
        _ => invalid!("{} is not a number of vertices from 1 to {MAX_VERTICES}", quoted(word)),
    }
}

/// A vertex that is counted from 1.
fn numbered_vertex(word: &str, vertices: usize) -> Result<u32> {
    match number(word).filter(|vertex| (1..=vertices).contains(vertex)) {
        Some(vertex) => Ok(vertex as u32 - 1),
        None if vertices == 0 => invalid!("an edge comes before the number of vertices"),
        None => invalid!("{} is not a vertex from 1 to {vertices}", quoted(word)),
    }
}

fn dimacs(lines: &[TextLine]) -> Result<Board> {
    let (mut vertices, mut edges) = (0, Vec::new());
    for &(line, text) in lines {
        let words = lowercase_words(text);
        let vertex = |word| on_line(line, numbered_vertex(word, vertices));
        match Vec::from_iter(words.iter().map(String::as_str))[..] {
            [] | ["c" | "n", ..] => {}
            [first, ..] if first.starts_with('#') => {}
            ["p", "sp" | "arc", ..] | ["a", _, _, ..] => invalid!("line {line}: {DIRECTED}"),
            ["p", _, declared, _] if vertices == 0 => {
                vertices = on_line(line, declared_vertices(declared))?
            }
            ["e", a, b, ..] => edges.push((vertex(a)?, vertex(b)?)),
            [a, b] if number(a).is_some() => edges.push((vertex(a)?, vertex(b)?)),
            _ => invalid!("line {line}: {} is not a DIMACS edge such as 'e 1 2'", quoted(text)),
        }
    }
    Board::from_edges((1..=vertices).map(|vertex| vertex.to_string()), edges)
}

fn tsplib(lines: &[TextLine]) -> Result<Board> {
    let (mut vertices, mut edges, mut has_lists, mut is_in_edges) = (0, Vec::new(), false, false);
    let mut list_head = None;
    for &(line, text) in lines {
        let words = lowercase_words(text);
        let vertex = |word| on_line(line, numbered_vertex(word, vertices));
        match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["eof"] => break,
            ["dimension", declared] => vertices = on_line(line, declared_vertices(declared))?,
            ["type", kind] if kind != "hcp" => invalid!("line {line}: the type must be HCP"),
            ["edge_data_format", format] => has_lists = format == "adj_list",
            ["edge_data_section"] => is_in_edges = true,
            _ if !is_in_edges => {}
            ref list if has_lists => {
                for &word in list {
                    match list_head {
                        _ if word == "-1" => list_head = None,
                        None => list_head = Some(vertex(word)?),
                        Some(head) => edges.push((head, vertex(word)?)),
                    }
                }
            }
            [] | ["-1"] => {}
            [a, b] => edges.push((vertex(a)?, vertex(b)?)),
            _ => invalid!("line {line}: {} is not an edge of two vertices", quoted(text)),
        }
    }
    Board::from_edges((1..=vertices).map(|vertex| vertex.to_string()), edges)
}

/// The cells of each line that has any, without the empty ones at its end.
fn rows(lines: &[TextLine]) -> Result<Vec<CellRow>> {
    let mut rows = Vec::new();
    for &(line, text) in lines {
        let first_word = text.split_whitespace().next().unwrap_or_default();
        if !first_word.starts_with('#') && text.ends_with('{') {
            invalid!(
                "line {line}: ktour does not read DOT or JSON. Write an edge list, with two names on each line"
            );
        }
        let mut cells = on_line(line, cells(text))?;
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        rows.extend((!cells.is_empty()).then_some((line, cells)));
    }
    // A list of Python's tuples or lists has the brackets round each whole line.
    let inside = |cells: &[String]| match cells {
        [only] => {
            Some(only.strip_prefix(['(', '['])?.strip_suffix([')', ']'])?.replace('\'', "\""))
        }
        _ => None,
    };
    if let Some(insides) = rows.iter().map(|(_, cells)| inside(cells)).collect::<Option<Vec<_>>>() {
        for ((line, row), inside) in rows.iter_mut().zip(insides) {
            *row = on_line(*line, cells(&inside))?;
        }
    }
    Ok(rows)
}

fn matrix(rows: &[CellRow]) -> Result<Option<(Board, String)>> {
    let bits = |(_, cells): &CellRow| -> Option<Vec<bool>> {
        let bit =
            |cell: &str| whole_number(cell).filter(|bit| (0..=1).contains(bit)).map(|bit| bit == 1);
        match &cells[..] {
            [digits] => digits.split("").filter(|digit| !digit.is_empty()).map(bit).collect(),
            cells => cells.iter().map(|cell| bit(cell)).collect(),
        }
    };
    // A title or the names of the columns may stand above it.
    let titles = rows.iter().take(2).take_while(|row| bits(row).is_none()).count();
    let rows = &rows[titles..];
    let Some(matrix) = rows.iter().map(bits).collect::<Option<Vec<_>>>() else { return Ok(None) };
    let size = matrix.len();
    if size < 3 || matrix.iter().all(|row| row.len() < 3) {
        return Ok(None);
    }
    if let Some(row) = matrix.iter().position(|row| row.len() != size) {
        if rows.iter().all(|(_, cells)| cells.len() == 1) {
            return Ok(None);
        }
        invalid!(
            "line {}: an adjacency matrix of {size} rows needs {size} cells in each, and this has {}",
            rows[row].0,
            matrix[row].len()
        );
    }
    let pairs = (0..size).flat_map(|a| (0..a).map(move |b| (a, b)));
    if let Some((a, b)) = pairs.clone().find(|&(a, b)| matrix[a][b] != matrix[b][a]) {
        invalid!(
            "line {}: the matrix is not symmetric in row {a} and column {b}, so {DIRECTED}",
            rows[a].0
        );
    }
    let edges = pairs.filter(|&(a, b)| matrix[a][b]).map(|(a, b)| (a as u32, b as u32));
    let board = Board::from_edges((0..size).map(|vertex| vertex.to_string()), edges)?;
    let title = if titles > 0 { " under a title" } else { "" };
    Ok(Some((board, format!("an adjacency matrix{title}"))))
}

fn is_integer(name: &str) -> bool {
    name.parse::<i128>().is_ok()
}

/// Drops a header and what is above it, or a title, and leaves the two ends first in each row.
fn without_heading(rows: &mut Vec<CellRow>) -> String {
    let column =
        |cells: &[String], name| cells.iter().position(|cell| cell.eq_ignore_ascii_case(name));
    let ends =
        |cells: &[String]| HEADERS.iter().find_map(|[a, b]| column(cells, a).zip(column(cells, b)));
    let header =
        rows.iter().take(3).enumerate().find_map(|(row, (_, cells))| Some((row, ends(cells)?)));
    if let Some((row, (source, target))) = header {
        rows.drain(..=row);
        for (_, cells) in rows {
            *cells =
                [source, target].iter().filter_map(|&column| cells.get(column).cloned()).collect();
            cells.retain(|cell| !cell.is_empty());
        }
        return " with a header".to_owned();
    }
    let [(line, first), rest @ ..] = &rows[..] else { return String::new() };
    let others = || rest.iter().flat_map(|(_, cells)| cells.iter().take(2));
    if rest.is_empty() || others().any(|name| first.iter().take(2).any(|own| own == name)) {
        return String::new();
    }
    let is_words_over_numbers =
        !first.iter().all(|cell| is_integer(cell)) && others().all(|name| is_integer(name));
    let is_longer = first.len() > 2
        && rest.iter().all(|(_, cells)| cells.len() <= 2)
        && !first[2].starts_with('{')
        && whole_number(&first[2]).is_none();
    if is_words_over_numbers || is_longer {
        let note = format!("; line {line} is skipped as a title or header");
        rows.remove(0);
        return note;
    }
    format!(
        "; warning: the names on line {line} are on no other. If it is a title or header, put # before it"
    )
}

/// NumPy and spreadsheets write the vertex 7 as `7.0` or `7.000e+00`.
fn as_integers(rows: &mut [CellRow]) {
    if rows
        .iter()
        .flat_map(|(_, cells)| cells.iter().take(2))
        .all(|name| whole_number(name).is_some())
    {
        let names = rows.iter_mut().flat_map(|(_, cells)| cells.iter_mut().take(2));
        for name in names.filter(|name| !is_integer(name)) {
            *name = whole_number(name).unwrap_or_default().to_string();
        }
    }
}

/// Two names that differ only in letter case, which may be a slip.
fn twins(names: &[String]) -> Option<(&String, &String)> {
    let mut known = HashMap::new();
    names.iter().find_map(|name| Some((known.insert(name.to_lowercase(), name)?, name)))
}

fn edge_list(mut rows: Vec<CellRow>) -> Result<(Board, String)> {
    let mut heading = without_heading(&mut rows);
    as_integers(&mut rows);
    let ends = || {
        rows.iter().filter(|(_, cells)| cells.len() > 1).flat_map(|(_, cells)| cells.iter().take(2))
    };
    let known: HashSet<String> = ends().cloned().collect();
    let has_fixed_columns = rows
        .iter()
        .map(|(_, cells)| cells.len())
        .filter(|&cells| cells > 1)
        .collect::<HashSet<_>>()
        .len()
        <= 1;
    let (mut names, mut vertices, mut edges) = (Vec::new(), HashMap::new(), Vec::new());
    for (line, cells) in &rows {
        // A name with a space may stand alone, where other lines have it between commas.
        let alone = [cells.join(" ")];
        let cells = match &cells[..] {
            _ if known.contains(&alone[0]) => &alone[..],
            [_, arrow, ..] if ["->", "<-", "→"].contains(&&**arrow) => {
                invalid!("line {line}: {DIRECTED}")
            }
            [only] if only.contains("->") => invalid!("line {line}: {DIRECTED}"),
            [_, dash, _, ..] if ["-", "--", "<->"].contains(&&**dash) => invalid!(
                "line {line}: write the two names of an edge without {} between them",
                quoted(dash)
            ),
            [first, _, rest @ ..]
                if !has_fixed_columns
                    && (first.ends_with(':')
                        || (rest.len() > 1 && rest.iter().all(|cell| known.contains(cell)))) =>
            {
                invalid!(
                    "line {line} looks like a list of neighbours. Write an edge list, with two names on each line"
                )
            }
            cells => &cells[..cells.len().min(2)],
        };
        let mut pair = Vec::new();
        for name in cells {
            on_line(*line, check_name(name))?;
            if name.contains('\u{fffd}') {
                invalid!("line {line} is not UTF-8 text: save the file as UTF-8");
            }
            pair.push(*vertices.entry(name.clone()).or_insert_with(|| {
                names.push(name.clone());
                names.len() - 1
            }));
        }
        if names.len() > MAX_VERTICES {
            invalid!("line {line}: the graph is over the limit of {MAX_VERTICES} vertices");
        }
        edges.extend(pair.get(1).map(|&b| (pair[0], b)));
    }
    if let Some((a, b)) = twins(&names) {
        heading += &format!("; warning: {} and {} are two vertices", quoted(a), quoted(b));
    }
    let mut order = Vec::from_iter(0..names.len());
    if names.iter().all(|name| is_integer(name)) {
        order.sort_by_cached_key(|&vertex| names[vertex].parse::<i128>().ok());
    }
    let mut places = vec![0; names.len()];
    order.iter().zip(0..).for_each(|(&vertex, place)| places[vertex] = place);
    let board = Board::from_edges(
        order.iter().map(|&vertex| names[vertex].as_str()),
        edges.into_iter().map(|(a, b)| (places[a], places[b])),
    )?;
    Ok((board, format!("an edge list{heading}")))
}
