//! Writes a uniform sample as Parquet, and checks the file.
//!
//! `cargo run --release --example sample_to_parquet -- tours.parquet`

use ktour::{Query, Run, TourReader, TourWriter, Tours, Verifier};

fn main() -> Result<(), ktour::Error> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "tours.parquet".to_owned());
    let (query, run, seed) = (Query::new("7x7".parse()?), Run::new(), 1);

    let sample = Tours::sample(&query, 10_000, seed).unique();
    let written = TourWriter::create(&path, &query, &run)?.write_all(sample)?;
    println!("{path} holds {written}.");

    println!("{}", Verifier::new().verify(&mut TourReader::open(&path, &query)?, &run)?);
    Ok(())
}
