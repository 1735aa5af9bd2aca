//! Decodes the steps of a Parquet file, some rows at a time.

use parquet::column::reader::ColumnReader;
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;

use super::Damage;
use super::column::{ColumnValues, Wanted};
use super::shared_file::SharedFile;
use crate::base::error::Result;
use crate::formats::files::context::ensure;
use crate::formats::files::read::guard::guarded;

/// Each open column holds a page and a decompressor. Past this many, they are opened one at a
/// time, and again for each batch, which is then larger.
const MOST_OPEN_COLUMNS: usize = 128;
const VALUES_AT_ONCE: usize = 1 << 17;
const VALUES_AT_ONCE_IF_REOPENED: usize = 1 << 20;

/// Some rows of the columns that hold steps. It has none at the end of the file.
#[derive(Default)]
pub(super) struct Batch {
    pub columns: Vec<ColumnValues>,
    /// The rows laid end to end, if they have nothing but indices.
    indices: Vec<u32>,
}

impl Batch {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.rows)
    }

    /// A row of a batch that has nothing but indices.
    pub fn indices(&self, row: usize) -> Option<&[u32]> {
        self.indices.get(row * self.columns.len()..(row + 1) * self.columns.len())
    }

    fn lay_out_indices(&mut self) {
        if self.columns.iter().any(|column| column.indices.len() != column.rows) {
            return self.indices.clear();
        }
        let rows = self.rows();
        let steps = self.columns.len();
        self.indices.resize(rows * steps, 0);
        // Eight rows at a time, so that each column is read a vector at a time.
        for (group, tours) in self.indices.chunks_exact_mut(8 * steps).enumerate() {
            let mut tours = tours.chunks_exact_mut(steps);
            let mut tours: [_; 8] =
                std::array::from_fn(|_| &mut tours.next().expect("there are eight")[..steps]);
            for (step, column) in self.columns.iter().enumerate() {
                for (tour, &index) in
                    tours.iter_mut().zip(&column.indices.as_chunks::<8>().0[group])
                {
                    tour[step] = index;
                }
            }
        }
        for row in rows - rows % 8..rows {
            for (step, column) in self.columns.iter().enumerate() {
                self.indices[row * steps + step] = column.indices[row];
            }
        }
    }
}

pub(super) struct Decoder {
    file: SerializedFileReader<SharedFile>,
    /// The columns that hold steps.
    steps: Vec<usize>,
    values_per_tour: usize,
    row_group: usize,
    rows_read_in_group: usize,
    open: Vec<ColumnReader>,
}

impl Decoder {
    pub fn new(file: SerializedFileReader<SharedFile>, steps: Vec<usize>, squares: usize) -> Self {
        let values_per_tour = squares.max(steps.len());
        Self { file, steps, values_per_tour, row_group: 0, rows_read_in_group: 0, open: Vec::new() }
    }

    /// The next rows, in the memory of a `spent` batch. If the work `is_shared`, the current pool's threads each take some columns.
    pub fn next(&mut self, mut spent: Batch, is_shared: bool) -> Result<Batch> {
        spent.columns.clear();
        let columns =
            guarded("Parquet", || self.next_columns(is_shared).map_err(|damage| damage.0))?;
        let mut batch = Batch { columns, ..spent };
        if batch.rows() > 0 {
            batch.lay_out_indices();
        }
        Ok(batch)
    }

    fn next_columns(&mut self, is_shared: bool) -> Result<Vec<ColumnValues>, Damage> {
        let stays_open = self.steps.len() <= MOST_OPEN_COLUMNS;
        let rows = if stays_open { VALUES_AT_ONCE } else { VALUES_AT_ONCE_IF_REOPENED }
            .div_ceil(self.values_per_tour);
        while self.row_group < self.file.num_row_groups() {
            let group = self.file.get_row_group(self.row_group)?;
            let wanted = |column: usize, skipped: usize| {
                Wanted::new(group.metadata().column(column).column_descr(), skipped, rows)
            };
            let columns: Vec<_> = if stays_open {
                for &column in &self.steps[self.open.len()..] {
                    self.open.push(group.get_column_reader(column)?);
                }
                let columns = Vec::from_iter(
                    self.steps.iter().map(|&column| wanted(column, 0)).zip(&mut self.open),
                );
                let read = |(wanted, reader): (Wanted, &mut ColumnReader)| {
                    guarded("Parquet", || wanted.read_any(reader).map_err(|damage| damage.0))
                };
                match is_shared {
                    true => columns.into_par_iter().map(read).collect::<Result<_>>()?,
                    false => columns.into_iter().map(read).collect::<Result<_>>()?,
                }
            } else {
                let read = |&column: &usize| {
                    wanted(column, self.rows_read_in_group)
                        .read_any(&mut group.get_column_reader(column)?)
                };
                self.steps.iter().map(read).collect::<Result<_, _>>()?
            };
            let found = columns[0].rows;
            ensure!(
                columns.iter().all(|column| column.rows == found),
                "its columns differ in length"
            );
            self.rows_read_in_group += found;
            if found > 0 {
                return Ok(columns);
            }
            let promised = group.metadata().num_rows();
            ensure!(
                self.rows_read_in_group as i64 == promised,
                "it is damaged: a row group lacks some of its {promised} rows"
            );
            (self.row_group, self.rows_read_in_group, self.open) =
                (self.row_group + 1, 0, Vec::new());
        }
        Ok(Vec::new())
    }
}
