//! Counts the closed tours of a board, and says how far it has come.
//!
//! `cargo run --release --example count_with_progress -- 8x8`

use ktour::{Closure, Counter, Query, Run};

fn main() -> Result<(), ktour::Error> {
    let board = std::env::args().nth(1).as_deref().unwrap_or("7x8").parse()?;
    let query = Query::new(board).with_closure(Closure::Closed);
    let run = Run::new().on_progress(|progress| match progress.fraction() {
        Some(fraction) => eprintln!("{:3.0}% {}", 100.0 * fraction, progress.phase()),
        None => eprintln!("     {}", progress.phase()),
    });
    println!("There are {} {query}.", Counter::new(&query).count(&run)?);
    Ok(())
}
