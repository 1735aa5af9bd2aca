//! The README of a dataset. Its head tells Hugging Face's `datasets` the files and the types of the columns.

use super::DatasetFormat;
use crate::base::text::listed;
use crate::jobs::dataset::{DataSplit, Dataset, Task, board_text};
use crate::model::query::Closure;

/// A card is known by this, followed by the version of the dataset's format.
pub(crate) const MARK: &str = "<!-- ktour dataset, format ";
const FORMAT_VERSION: u32 = 1;

/// Each with its type, or that of its elements, and its meaning.
const COLUMNS: [(&str, &str, &str); 11] = [
    ("id", "dtype: string", "a name that no other row has"),
    ("task", "dtype: string", "`tour`, `complete` or `puzzle`"),
    (
        "board",
        "dtype: string",
        "a size, rows first, or a grid with 0 for an empty square, `.` for a hole and a step for a clue",
    ),
    ("piece", "dtype: string", "its name, or its leaps"),
    ("closed", "dtype: bool", "whether the last square must be one move from the first"),
    (
        "opening",
        "sequence: int32",
        "the squares that the tour must begin with, numbered row by row from 0 at the top left",
    ),
    ("prompt", "dtype: string", "the whole question, for a language model"),
    ("answer", "dtype: string", "a right answer, as the prompt asks for it"),
    ("tour", "sequence: int32", "the squares of that answer, or none if there is no tour"),
    ("solvable", "dtype: bool", "whether there is a tour"),
    (
        "solutions",
        "dtype: string",
        "the exact number of right tours, or null where counting them would be slow",
    ),
];

pub(crate) fn card(dataset: &Dataset, format: DatasetFormat) -> String {
    let splits =
        Vec::from_iter(DataSplit::ALL.into_iter().filter(|&split| dataset.rows_of(split) > 0));
    let each =
        |line: &dyn Fn(DataSplit) -> String| String::from_iter(splits.iter().copied().map(line));
    let of_columns = |line: fn((&str, &str, &str)) -> String| String::from_iter(COLUMNS.map(line));
    let version = FORMAT_VERSION.to_string();
    let parts = [
        ("files", each(&|split| format!("  - split: {split}\n    path: {split}.{format}\n"))),
        ("features", of_columns(|(name, kind, _)| format!("  - name: {name}\n    {kind}\n"))),
        ("mark", format!("{MARK}{version} -->")),
        ("summary", summary(dataset)),
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        ("command", command(dataset, format)),
        ("sizes", each(&|split| format!("| `{split}.{format}` | {} |\n", dataset.rows_of(split)))),
        ("columns", of_columns(|(name, _, meaning)| format!("| `{name}` | {meaning} |\n"))),
        ("drawing", drawing(dataset)),
        ("last", splits.last().map_or(String::new(), |split| format!("{split}.{format}"))),
    ];
    let fill = |card: String, (name, text): (&str, String)| {
        card.replace(&format!("{{{{{name}}}}}"), text.trim_end())
    };
    parts.into_iter().fold(include_str!("card.md").to_owned(), fill)
}

fn summary(dataset: &Dataset) -> String {
    let given = match dataset.task {
        Task::Tour => "a start square, and asks for any tour from there",
        Task::Complete => "an opening, and asks for any tour that begins so",
        Task::Puzzle => "some steps as clues, and asks for the one tour that fits them",
    };
    format!(
        "It has {} questions about the {}. Each gives {given}.",
        dataset.size,
        listed(&dataset.queries)
    )
}

/// A board with holes or clues is written out as a file, so the command needs nothing else.
fn command(dataset: &Dataset, format: DatasetFormat) -> String {
    let mut files = String::new();
    let mut words = vec!["ktour dataset".to_owned()];
    for (number, query) in (1..).zip(&dataset.queries) {
        let text = board_text(&query.board);
        if text.contains('\n') {
            files += &format!("cat > board-{number}.txt <<'END'\n{}\n{text}END\n", query.board);
            words.push(format!("board-{number}.txt"));
        } else {
            words.push(text);
        }
    }
    let Dataset { size, task, seed, shares: [train, validation, test], .. } = dataset;
    let first = &dataset.queries[0];
    words.push(format!("-n {size} --task {task} --piece {}", first.piece));
    words.extend((!files.is_empty()).then(|| "--empty 0 --hole .".to_owned()));
    words.extend((first.closure == Closure::Closed).then(|| "--closed".to_owned()));
    words.extend(
        dataset.given.as_ref().map(|given| format!("--given {}..{}", given.start(), given.end())),
    );
    words.extend(dataset.grade.map(|grade| format!("--grade {grade}")));
    words
        .extend((dataset.impossible > 0.0).then(|| format!("--impossible {}", dataset.impossible)));
    words.push(format!(
        "--split {train}/{validation}/{test} --format {format} --seed {seed} -o data"
    ));
    files + &words.join(" ")
}

fn drawing(dataset: &Dataset) -> String {
    let mut text = match dataset.task {
        Task::Tour => "Within a split, the tours of a board are a uniform sample, without repeats, of those that belong to it.",
        Task::Complete => {
            "Tours are drawn uniformly, and so is the length of each opening. A row is kept only if its tour and its opening \
             belong to one split, so no question is in two splits either. The rows of a split are therefore uniform among those \
             that it may have, and not among all the tours: an answer is a uniform one of those completions that belong to \
             the split. Short openings have few forms, so a small split may lack some lengths, or have many rows with one question."
        }
        Task::Puzzle => {
            "A puzzle goes into the split of its only solution, so no puzzle is in two splits either. The solutions are \
             uniform on boards that are quick to sample, such as the knight's 6x6. On larger ones they are random, but not uniform."
        }
    }
    .to_owned();
    if dataset.impossible > 0.0 {
        text += "\n\nEach impossible question is proved to have no tour. It is made from a possible one, with another end to its opening or a clue \
                 moved, so the two kinds have the same lengths. It breaks no rule, and where the board allows that, it strands no square.";
    }
    text
}
