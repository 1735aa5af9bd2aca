//! The tag that opens every picture.

use std::fmt::{self, Display, Write};

/// `size` is how large the picture is shown, and `view` is the part of the plane that it shows: left, top,
/// width and height. Each of the `attributes` has a space before it.
pub(crate) fn write_header(
    svg: &mut impl Write,
    size: [impl Display; 2],
    view: impl Display,
    attributes: &str,
) -> fmt::Result {
    let [width, height] = size;
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="{view}"{attributes}>"#
    )
}
