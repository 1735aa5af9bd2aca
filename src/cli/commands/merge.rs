//! `ktour merge`

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use ktour::{Bookmark, Checker, Partial, Run};
use rayon::prelude::*;

use crate::cli::console::{Console, counted};
use crate::cli::count_report::CountReport;
use crate::cli::input;
use crate::cli::options::Resources;
use crate::cli::output::Output;
use crate::cli::sealed::{Kind, unseal};
use crate::cli::table::TableFormat;
use crate::cli::tour_file::{Encoding, Format, Metadata, Notation, TourReader, TourWriter};

const STEPS_PER_BATCH: usize = 1 << 17;

const EXAMPLES: &str = "\
Examples:
  ktour merge shards/*.json                       prints what `ktour count` would
  ktour merge shards/*.csv.zst -o tours.parquet   the rows of the whole list or sample";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The results of all the shards, in any order. Files of tours need their .meta.json beside them
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write to this file. Its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// text, csv or json for a count; csv, csv.gz, csv.zst or parquet for tours
    #[arg(long, hide_possible_values = true, value_parser = ["text", "csv", "json", "csv.gz", "csv.zst", "parquet"])]
    format: Option<String>,
    /// How to write squares [default: as the shards do]
    #[arg(long, value_enum)]
    notation: Option<Notation>,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let run = self.resources.start();
        // A wildcard brings in the metadata along with the tours.
        let companions: HashSet<_> =
            self.files.iter().map(|file| Metadata::path_beside(file)).collect();
        let files: Vec<&Path> = self
            .files
            .iter()
            .filter(|&file| !companions.contains(file))
            .map(PathBuf::as_path)
            .collect();
        input::check_reads_standard_once(files.iter().copied())?;
        if files.iter().any(|file| Metadata::path_beside(file).exists()) {
            self.merge_tours(&files, &run, console)
        } else {
            self.merge_counts(&files, &run, console)
        }
    }

    fn format<F: ValueEnum>(&self, of: &str) -> Result<Option<F>> {
        let parse = |name: &String| {
            F::from_str(name, false).map_err(|_| anyhow!("{name} is not a format for {of}"))
        };
        self.format.as_ref().map(parse).transpose()
    }

    fn merge_counts(&self, files: &[&Path], run: &Run, console: &Console) -> Result<()> {
        let (began, path) = (Instant::now(), self.output.as_deref());
        let read = |file: &Path| -> Result<Partial> {
            let (mut stream, mut bytes) = (input::open(file)?, Vec::new());
            stream.by_ref().take(16).read_to_end(&mut bytes)?;
            ensure!(
                bytes.contains(&b'{'),
                "it is not the result of a count shard, and tours need their .meta.json beside them. \
                 If the shard is unfinished, run it again"
            );
            stream.read_to_end(&mut bytes)?;
            unseal(Kind::CountShard, &bytes)
        };
        let parts = files
            .iter()
            .map(|file| read(file).with_context(|| format!("cannot merge {}", input::name(file))));
        let parts: Vec<Partial> = parts.collect::<Result<_>>()?;
        let (count, query) = (Partial::merge(&parts)?, parts[0].query());
        let format = TableFormat::choose(self.format("a count")?, path)?;
        let mut report = CountReport::new(Output::open(path, files.iter().copied())?, format, 1);
        report.add(Path::new("-"), query, &count, run.thread_count(), began.elapsed())?;
        report.output.commit()?;
        console.note(format_args!("added up {} of the {query}", counted(parts.len(), "shard")));
        Ok(())
    }

    fn merge_tours(&self, files: &[&Path], run: &Run, console: &Console) -> Result<()> {
        let read = |&file| {
            Ok((
                file,
                Metadata::read_beside(file)
                    .with_context(|| format!("cannot merge {}", input::name(file)))?,
            ))
        };
        let mut parts: Vec<(&Path, Metadata)> = files.iter().map(read).collect::<Result<_>>()?;
        parts.sort_by_key(|(_, metadata)| metadata.bookmark.shard().index());
        let whole = Bookmark::merge(
            &parts.iter().map(|(_, metadata)| metadata.bookmark.clone()).collect::<Vec<_>>(),
        )?;
        let (query, path) = (whole.query(), self.output.as_deref());
        let format = Format::choose(self.format("tours")?, path)?;
        let inherited =
            if format == Format::Parquet { Notation::Index } else { parts[0].1.notation };
        let encoding = Encoding::new(query.board(), format, self.notation.unwrap_or(inherited))?;
        let output = Output::open(path, files.iter().copied())?;
        let console_for_rows =
            if output.is_terminal() { &Console::new(true, false) } else { console };
        let mut writer = TourWriter::new(output, path, query.board(), &encoding, run)?;

        let pool = rayon::ThreadPoolBuilder::new().num_threads(run.thread_count()).build()?;
        let batch_len = STEPS_PER_BATCH.next_multiple_of(encoding.steps);
        let round_len = 2 * pool.current_num_threads() * batch_len;
        let mut flush = |tours: &mut Vec<u32>| {
            let batches: Vec<_> = pool.install(|| {
                tours.par_chunks(batch_len).map(|batch| encoding.encoder()(batch)).collect()
            });
            tours.clear();
            batches.iter().try_for_each(|batch| writer.write(batch))
        };
        let (mut checker, mut tours, mut tour, mut previous) =
            (Checker::new(query), Vec::new(), Vec::new(), Vec::new());
        console_for_rows.watch_rows("merging", |progress| {
            let mut rows_before = 0;
            for (file, Metadata { bookmark, .. }) in &parts {
                let mut reader = TourReader::open(file, query)?;
                while reader.next(&mut tour)? {
                    checker.check(&tour).map_err(|fault| anyhow!("{} is damaged: {fault}", reader.place()))?;
                    ensure!(whole.seed().is_some() || tour > previous, "{} is out of list order", reader.place());
                    tours.extend(&tour);
                    std::mem::swap(&mut tour, &mut previous);
                    if tours.len() >= round_len {
                        flush(&mut tours)?;
                    }
                    progress.set(rows_before + reader.rows);
                }
                let (name, found, promised) = (file.display(), reader.rows, bookmark.rows());
                ensure!(found == promised, "{name} has {found} rows, but its metadata says {promised}: run that shard again");
                rows_before += found;
            }
            flush(&mut tours)
        })?;
        writer.commit(&whole)?;
        console.note(format_args!(
            "joined {} into {}: {whole}",
            counted(parts.len(), "shard"),
            counted(whole.rows(), "row")
        ));
        Ok(())
    }
}
