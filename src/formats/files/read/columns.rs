//! Picks the columns of a table that hold steps, by their names.

use std::collections::BTreeMap;

/// The column of each step in turn, and whether they are called `step_N`.
///
/// Columns with any other stem, such as `move 1` or plain `0`, must be exactly one for each step.
pub(super) fn step_columns(names: &[&str], steps: usize) -> Option<(Vec<usize>, bool)> {
    let mut families: BTreeMap<String, Vec<(usize, usize)>> = BTreeMap::new();
    for (column, name) in names.iter().enumerate() {
        let name =
            name.trim_matches(|letter: char| letter.is_whitespace() || "\"'#".contains(letter));
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let is_stem = stem.chars().all(|letter| letter.is_alphabetic() || "_- .".contains(letter));
        if let (true, Ok(number)) = (is_stem, name[stem.len()..].parse()) {
            let stem = stem.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "");
            families.entry(stem).or_default().push((number, column));
        }
    }
    let columns = |stem: &str, family: &Vec<(usize, usize)>| {
        let mut family = family.clone();
        // Plain numbers in any other order are a tour, and beside the marks of holes a grid.
        if !stem.is_empty() {
            family.sort_unstable();
        } else if names
            .iter()
            .any(|name| name.trim().parse::<char>().is_ok_and(|sign| !sign.is_ascii_digit()))
        {
            return None;
        }
        let counts_up = family[0].0 <= 1 && family.is_sorted_by(|a, b| a.0 + 1 == b.0);
        counts_up.then(|| Vec::from_iter(family.iter().map(|&(_, column)| column)))
    };
    let named = families.get("step").filter(|family| family.len() > 1 || steps == 1);
    if let Some(columns) = named.and_then(|family| columns("step", family)) {
        return Some((columns, true));
    }
    let mut fitting = families.iter().filter(|(_, family)| family.len() == steps && steps > 1);
    Some((fitting.find_map(|(stem, family)| columns(stem, family))?, false))
}
