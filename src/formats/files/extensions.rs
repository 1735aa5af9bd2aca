//! What the extension of a file's name promises.

use std::path::Path;

use super::Output;
use super::context::ensure;
use crate::base::error::Result;

/// Extensions that promise a format, so that another one must not be written under them unasked.
const FORMAT_EXTENSIONS: &str = "csv json jsonl ndjson svg svgz parquet npy npz arrow feather orc avro h5 hdf5 \
    mat pkl pickle pt sqlite gz zst xz bz2 lz4 br zip 7z rar tar tgz png gif jpg jpeg webp avif heic bmp tif \
    tiff ico eps ps pdf mp4 webm mov xls xlsx ods doc docx odt pptx tsv tab psv html htm xhtml xml yaml yml toml md rst tex rtf json5 geojson \
    dot gv graphml gml g6 s6 mtx tour tsp hcp pgn fen sql db duckdb sqlite3 hdf nc fits rds rda rdata dta sav pq parq \
    ipc msgpack cbor bson pb proto tfrecord safetensors pth onnx joblib pickle5 xlsm xlsb numbers ppt odp odg epub \
    ipynb py js lzma lz lzo z sz snappy zstd gzip bz tbz2 txz tzst cab jxl apng ppm pgm pbm psd emf wmf dxf mkv avi";

fn extension(path: Option<&Path>) -> String {
    path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_promise(extension: &str) -> bool {
    FORMAT_EXTENSIONS.split_whitespace().any(|name| name == extension)
}

/// Refuses a name that promises a format other than the `known` ones. A picture is no text either, and
/// only CSV is compressed.
pub(crate) fn check_extension(path: Option<&Path>, known: &[&str]) -> Result<()> {
    let last = extension(path);
    let inner = extension(path.and_then(Path::file_stem).map(Path::new));
    ensure!(
        !(known.contains(&&*last)
            && ["gz", "zst"].contains(&&*last)
            && inner != "csv"
            && is_promise(&inner)),
        "this job does not write .{inner}.{last} files: use .csv.{last}"
    );
    ensure!(
        known.contains(&&*last) || !(is_promise(&last) || (last == "txt" && known == ["svg"])),
        "this job does not write .{last} files: use .{}",
        known.join(", .")
    );
    Ok(())
}

impl Output {
    /// Which of the `known` extensions a name has, and what that stands for. The first is the default, but
    /// an extension that promises some other format is refused. It panics if none is known.
    pub fn format_for<F: Copy>(path: Option<&Path>, known: &[(&str, F)]) -> Result<F> {
        check_extension(path, &Vec::from_iter(known.iter().map(|format| format.0)))?;
        Ok(known.iter().find(|format| format.0 == extension(path)).unwrap_or(&known[0]).1)
    }
}
