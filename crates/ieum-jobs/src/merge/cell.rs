//! Several values in one cell.

use std::borrow::Cow;

/// A cell with no bar is one value. Any other is a row of CSV (RFC 4180) whose separator is the
/// bar, so that a value that has one is not taken for two.
pub(super) fn joined<'a>(values: impl IntoIterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    let mut values = Vec::from_iter(values);
    if values.len() == 1 && !values[0].contains('|') {
        return values.swap_remove(0);
    }
    for value in
        values.iter_mut().filter(|it| it.starts_with('"') || it.contains(['|', '\n', '\r']))
    {
        *value = format!("\"{}\"", value.replace('"', "\"\"")).into();
    }
    values.join("|").into()
}
