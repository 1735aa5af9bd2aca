//! Matrix Market. An entry that is not 0 is an edge, and the vertices count from 1 as its rows do.

use super::described;
use super::lines::{GraphLine, Text, real};
use super::named::numbered;
use crate::base::error::{Result, invalid};
use crate::base::text::number;
use crate::formats::boards::BoardFile;

pub(super) fn is_banner(line: &str) -> bool {
    line.starts_with('%') && line.trim_start_matches('%').to_lowercase().starts_with("matrixmarket")
}

pub(super) fn read(text: Text) -> Result<BoardFile> {
    let Some(banner) = text.statements().next().filter(|line| is_banner(line.text.trim())) else {
        invalid!("Matrix Market begins with a line '%%MatrixMarket matrix ...'");
    };
    let lowercase = banner.text.to_lowercase();
    let [_, "matrix", form @ ("coordinate" | "array"), field, symmetry @ ("general" | "symmetric")] =
        Vec::from_iter(lowercase.split_whitespace())[..]
    else {
        return Err(banner
            .error("the matrix must be 'coordinate' or 'array', and 'general' or 'symmetric'"));
    };
    let mut lines = text.statements().filter(|line| !line.text.trim_start().starts_with('%'));
    let Some(size) = lines.next() else { invalid!("the matrix has no line with its size") };
    let (vertices, declared) = match (form, &Vec::from_iter(size.words())[..]) {
        ("coordinate", &[rows, columns, entries]) if rows == columns => {
            (size.vertex_count(rows)?, number(entries))
        }
        ("array", &[rows, columns]) if rows == columns => (size.vertex_count(rows)?, None),
        _ => return Err(size.quote("is not the size of a square matrix")),
    };
    // An array goes column by column, and a symmetric one only from the diagonal down.
    let top = |column| if symmetry == "symmetric" { column } else { 0 };
    let indices = 0..vertices as u32;
    let declared = declared
        .unwrap_or_else(|| indices.clone().map(|column| vertices - top(column) as usize).sum());
    let listed = lines.clone().count();
    if listed != declared {
        return Err(
            size.quote(format_args!("declares {declared} entries, but the file has {listed}"))
        );
    }
    let mut places =
        indices.clone().flat_map(|column| (top(column)..indices.end).map(move |row| (row, column)));
    let mut entries = Vec::new();
    for line in lines {
        match (form, &Vec::from_iter(line.text.split_whitespace())[..]) {
            ("array", &[value]) => {
                let place = places.next();
                entries.extend(if is_zero(line, value)? { None } else { place });
            }
            ("coordinate", &[row, column, ref value @ ..])
                if value.len() == usize::from(field != "pattern") =>
            {
                if row != column && value.first().map_or(Ok(false), |value| is_zero(line, value))? {
                    return Err(line.quote("could be an edge of weight 0, or no edge"));
                }
                entries.push((line.vertex(row, vertices)?, line.vertex(column, vertices)?));
            }
            _ => return Err(line.quote("is not an entry of the matrix")),
        }
    }
    if symmetry == "general"
        && let Err(error) = text.check_both_ways(&entries, &[], |vertex| (vertex + 1).to_string())
    {
        invalid!("the matrix is not symmetric, so {error}");
    }
    Ok(described(numbered(1, vertices, entries)?, "Matrix Market"))
}

fn is_zero(line: GraphLine, value: &str) -> Result<bool> {
    Ok(real(value).ok_or_else(|| line.quote("does not end with a number"))? == 0.0)
}
