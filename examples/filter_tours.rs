//! Finds the tours of 5x5 in which both diagonals add up to 65, as they do in a magic square.

use ktour::{Equivalence, Query, Tours};

fn main() -> Result<(), ktour::Error> {
    let query = Query::new("5x5".parse()?).with_equivalence(Equivalence::Distinct)?;
    let board = query.board();
    let mut found = 0;
    for tour in Tours::all(&query) {
        let tour = tour?;
        let (mut falling, mut rising) = (0, 0);
        for (step, &square) in (1..).zip(&tour) {
            let (row, column) = board.position(square);
            falling += if row == column { step } else { 0 };
            rising += if row + column == 4 { step } else { 0 };
        }
        if (falling, rising) == (65, 65) {
            println!("{}", board.numbered(&tour));
            found += 1;
        }
    }
    println!("{found} of the {query} have both sums.");
    Ok(())
}
