//! Solves a Hidato, and says whether its solution is the only one.

use ktour::{BoardReader, Query, Run, Solver};

/// A number is a clue, `_` is an empty square and `.` is a hole.
const PUZZLE: &str = "
     1  _  _  4
     _  9  _  _
    11  _  7  _
     _ 13  _  .
";

fn main() -> Result<(), ktour::Error> {
    let (board, _how_it_was_read) = BoardReader::new().read(PUZZLE)?;
    let query = Query::new(board).with_piece("king".parse()?);
    let (solution, second) = Solver::new(&query).solve_twice(&Run::new())?;
    println!("{}", query.board().numbered(&solution));
    match second {
        Some(second) => println!("This one fits too:\n{}", query.board().numbered(&second)),
        None => println!("There is no other solution."),
    }
    Ok(())
}
