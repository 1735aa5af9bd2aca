//! What the extension of a file's name promises.

use std::path::Path;

use super::Output;
use super::context::ensure;
use crate::error::Result;

/// Extensions that promise a format, so that another one must not be written under them unasked.
const FORMAT_EXTENSIONS: &str = "csv json jsonl ndjson svg svgz parquet npy npz arrow feather orc avro h5 hdf5 \
    mat pkl pickle pt sqlite gz zst xz bz2 lz4 br zip 7z rar tar tgz png gif jpg jpeg webp avif heic bmp tif \
    tiff ico eps ps pdf mp4 webm mov xls xlsx ods doc docx odt pptx";

pub(crate) fn extension(path: Option<&Path>) -> String {
    path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Refuses a name that promises a format other than the `known` ones. A picture is no text either.
pub(crate) fn check_extension(path: Option<&Path>, known: &[&str]) -> Result<()> {
    let extension = extension(path);
    let is_promise = FORMAT_EXTENSIONS.split(' ').any(|name| name == extension)
        || (extension == "txt" && known == ["svg"]);
    ensure!(
        !is_promise || known.contains(&&*extension),
        "this job does not write .{extension} files: use .{}",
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
