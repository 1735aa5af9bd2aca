//! Ranges of boards, such as `5x1..200` and `1..8`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ktour::Board;

/// One board of a count, as if the user had named it.
pub struct Named {
    pub argument: PathBuf,
    /// The side that a range varies, if it varies just one.
    pub number: Option<usize>,
    /// The size of the longest board of this width in its range, if it is in one.
    pub longest: Option<(usize, usize)>,
}

fn side(text: &str) -> Option<RangeInclusive<usize>> {
    let number = |digits: &str| {
        (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| digits.parse().unwrap_or(usize::MAX))
    };
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    Some(number(first.trim())?..=number(last.trim())?)
}

/// The boards that an argument stands for. Anything but a range stands for itself.
pub fn expanded(argument: &Path) -> Result<Vec<Named>> {
    let text = argument.to_str().filter(|text| text.contains("..")).unwrap_or_default();
    let (rows_text, columns_text) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let Some((rows, columns)) = side(rows_text).zip(side(columns_text)) else {
        return Ok(vec![Named { argument: argument.to_owned(), number: None, longest: None }]);
    };
    ensure!(
        !rows.is_empty() && !columns.is_empty(),
        "the range {text} is empty: give the smaller side first"
    );
    Board::new(*rows.start(), *columns.start()).and(Board::new(*rows.end(), *columns.end()))?;
    let named = |rows, columns, number, longest| Named {
        argument: format!("{rows}x{columns}").into(),
        number,
        longest,
    };
    let (last_row, last_column) = (*rows.end(), *columns.end());
    Ok(match (rows_text.contains(".."), columns_text.contains("..")) {
        _ if rows_text == text => rows.map(|side| named(side, side, Some(side), None)).collect(),
        (true, false) => rows
            .map(|rows| named(rows, last_column, Some(rows), Some((last_row, last_column))))
            .collect(),
        (varies_rows, _) => {
            let sizes = rows.flat_map(|rows| columns.clone().map(move |columns| (rows, columns)));
            sizes
                .map(|(rows, columns)| {
                    named(
                        rows,
                        columns,
                        (!varies_rows).then_some(columns),
                        Some((rows, last_column)),
                    )
                })
                .collect()
        }
    })
}
