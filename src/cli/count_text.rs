//! Tables and histograms as text for people.

use ktour::{Board, By, Count};

const LONGEST_BAR: f64 = 40.0;

/// For a count that is a table or a histogram.
pub fn table(board: &Board, count: &Count) -> String {
    match count.by() {
        Some(By::Start) if !board.is_graph() => grid_of_starts(board, count),
        Some(by) => {
            let names =
                |squares: &[u32]| squares.iter().map(|&square| board.algebraic(square)).collect();
            let rows =
                count.entries().map(|(squares, entry)| with_share(names(squares), &entry, count));
            let lines = aligned(columns(board, by), columns(board, by).len(), rows);
            lines.into_iter().map(|line| line + "\n").collect()
        }
        None => histogram(count),
    }
}

/// The columns that say which entry of a table a count is.
pub fn columns(board: &Board, by: By) -> &'static [&'static str] {
    match by {
        By::Start if board.is_drawable() => &["row", "col"],
        By::Ends => &["start", "end"],
        By::Move => &["from", "to"],
        _ => &["square"],
    }
}

fn grid_of_starts(board: &Board, count: &Count) -> String {
    let width = count.entries().map(|(_, count)| count.to_string().len()).max().unwrap_or(1);
    board.grid(width, |square| {
        count.starting_at(square).map_or(String::new(), |count| count.to_string())
    })
}

fn histogram(count: &Count) -> String {
    let name = count.measure().map(|measure| measure.to_string()).unwrap_or_default();
    let rows =
        count.histogram().map(|(value, tours)| with_share(vec![value.to_string()], &tours, count));
    let shares = Vec::from_iter(count.histogram().map(|(_, tours)| tours.share_of(count)));
    let highest = shares.iter().copied().fold(0.0, f64::max);
    let bars =
        shares.iter().map(|share| "#".repeat((share / highest * LONGEST_BAR).round() as usize));
    let lines = aligned(&[&name], 0, rows).into_iter().zip([String::new()].into_iter().chain(bars));
    lines.map(|(line, bar)| format!("{line}  {bar}").trim_end().to_owned() + "\n").collect()
}

fn with_share(mut cells: Vec<String>, entry: &Count, whole: &Count) -> Vec<String> {
    cells.extend([entry.to_string(), format!("{:.2}%", 100.0 * entry.share_of(whole))]);
    cells
}

/// The rows under a header, with the first `flush_left` columns set to the left and the rest to the right.
fn aligned(
    keys: &[&str],
    flush_left: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> Vec<String> {
    let header =
        Vec::from_iter(keys.iter().chain(&["count", "share"]).map(|&name| name.to_owned()));
    let rows = Vec::from_iter([header].into_iter().chain(rows));
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    let cell = |(column, text): (usize, &String)| match column < flush_left {
        true => format!("{text:<0$}", widths[column]),
        false => format!("{text:>0$}", widths[column]),
    };
    rows.iter().map(|row| Vec::from_iter(row.iter().enumerate().map(cell)).join("  ")).collect()
}
