//! A column of Arrow as the text that its values stand for.
//!
//! The crate `arrow-cast` could format them, but takes three minutes to compile.

use std::fmt::{Debug, Write};
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Decimal256Type, Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, OffsetSizeTrait, downcast_integer_array, downcast_temporal_array};
use arrow_schema::DataType;

use super::workbook::without_midnight;
use crate::cells::VALUE_SEPARATOR;

pub(super) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// How much text a batch may hold. A dictionary can make every value of a small file long.
pub(super) const MOST_BATCH_BYTES: usize = 256 << 20;

/// A column's cells, end to end.
#[derive(Default)]
pub(super) struct Texts {
    text: String,
    ends: Vec<usize>,
    room: usize,
}

impl Texts {
    pub(super) fn get(&self, at: usize) -> &str {
        &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Fails where the cells would take more than `room` bytes.
    pub(super) fn load(&mut self, array: &dyn Array, room: usize) -> Outcome {
        self.text.clear();
        self.ends.clear();
        self.room = room;
        match array.data_type() {
            DataType::Null => self.fill(array, |_, _| Ok(())),
            DataType::Utf8View => {
                let strings = array.as_string_view();
                self.fill(array, |at, out| out.write_str(strings.value(at)))
            }
            DataType::Utf8 => {
                self.fill(array, |at, out| out.write_str(array.as_string::<i32>().value(at)))
            }
            DataType::LargeUtf8 => {
                self.fill(array, |at, out| out.write_str(array.as_string::<i64>().value(at)))
            }
            DataType::Binary => {
                self.fill(array, |at, out| write_bytes(array.as_binary::<i32>().value(at), out))
            }
            DataType::LargeBinary => {
                self.fill(array, |at, out| write_bytes(array.as_binary::<i64>().value(at), out))
            }
            DataType::Dictionary(..) => {
                let (categories, mut one) = (array.as_any_dictionary(), Self::default());
                let keys = if categories.values().is_empty() {
                    Vec::new()
                } else {
                    categories.normalized_keys()
                };
                let mut texts = Vec::new();
                for key in keys {
                    one.load(&categories.values().slice(key, 1), room / array.len())?;
                    texts.push(one.get(0).to_owned());
                }
                self.fill(array, |at, out| out.write_str(texts.get(at).map_or("", |it| it)))
            }
            DataType::BinaryView => {
                self.fill(array, |at, out| write_bytes(array.as_binary_view().value(at), out))
            }
            DataType::FixedSizeBinary(_) => {
                self.fill(array, |at, out| write_bytes(array.as_fixed_size_binary().value(at), out))
            }
            DataType::Boolean => {
                self.fill(array, |at, out| write!(out, "{}", array.as_boolean().value(at)))
            }
            DataType::Float16 => self.fill(array, |at, out| {
                write_float(array.as_primitive::<Float16Type>().value(at), out)
            }),
            DataType::Float32 => self.fill(array, |at, out| {
                write_float(array.as_primitive::<Float32Type>().value(at), out)
            }),
            DataType::Float64 => self.fill(array, |at, out| {
                write_float(array.as_primitive::<Float64Type>().value(at), out)
            }),
            DataType::Decimal128(..) => self.fill(array, |at, out| {
                out.write_str(&array.as_primitive::<Decimal128Type>().value_as_string(at))
            }),
            DataType::Decimal256(..) => self.fill(array, |at, out| {
                out.write_str(&array.as_primitive::<Decimal256Type>().value_as_string(at))
            }),
            DataType::List(_) => {
                let lists = array.as_list::<i32>();
                self.join_lists(array, lists.values(), lists.value_offsets())
            }
            DataType::LargeList(_) => {
                let lists = array.as_list::<i64>();
                self.join_lists(array, lists.values(), lists.value_offsets())
            }
            DataType::Map(..) => {
                let maps = array.as_map();
                self.join_lists(array, maps.values(), maps.value_offsets())
            }
            DataType::Struct(_) => {
                let fields: Vec<_> = array.as_struct().columns().iter().map(|it| &**it).collect();
                self.join(array, &fields, |at| at..at + 1)
            }
            kind if kind.is_integer() => downcast_integer_array!(
                array => self.fill(array, |at, out| write!(out, "{}", array.value(at))),
                _ => Ok(())
            ),
            kind => downcast_temporal_array!(
                array => self.fill(array, |at, out| match kind {
                    DataType::Date32 => write_moment(array.value_as_date(at), out),
                    DataType::Time32(_) | DataType::Time64(_) => write_moment(array.value_as_time(at), out),
                    _ => write_moment(array.value_as_datetime(at), out),
                }),
                _ => Err(format!("a column has the type {kind}, which is not read").into())
            ),
        }
    }

    /// Adds a cell for each of an array's values, an empty one for a null.
    fn fill(
        &mut self,
        array: &dyn Array,
        write: impl Fn(usize, &mut String) -> std::fmt::Result,
    ) -> Outcome {
        for at in 0..array.len() {
            if array.is_valid(at) {
                write(at, &mut self.text)?;
            }
            if self.text.len() > self.room {
                return Err(format!(
                    "a batch of rows holds more than {} MiB, the limit",
                    MOST_BATCH_BYTES >> 20
                )
                .into());
            }
            self.ends.push(self.text.len());
        }
        Ok(())
    }

    /// A slice of lists still holds the items of all the others, which are left alone.
    fn join_lists<O: OffsetSizeTrait>(
        &mut self,
        array: &dyn Array,
        items: &dyn Array,
        offsets: &[O],
    ) -> Outcome {
        let place = |at: usize| offsets[at].as_usize() - offsets[0].as_usize();
        let own = items.slice(offsets[0].as_usize(), place(array.len()));
        self.join(array, &[&own], |at| place(at)..place(at + 1))
    }

    /// Adds cells of several values: those in a range of each of the array's parts.
    fn join(
        &mut self,
        array: &dyn Array,
        parts: &[&dyn Array],
        range: impl Fn(usize) -> Range<usize>,
    ) -> Outcome {
        let mut loaded: Vec<Self> = parts.iter().map(|_| Self::default()).collect();
        loaded.iter_mut().zip(parts).try_fold(self.room, |room, (texts, part)| {
            texts.load(*part, room).map(|()| room - texts.bytes())
        })?;
        self.fill(array, |at, out| {
            let mut values = loaded.iter().flat_map(|texts| range(at).map(|item| texts.get(item)));
            values.try_for_each(|value| write!(out, "{value}{VALUE_SEPARATOR}"))
        })
    }
}

/// Older writers do not mark their text as text. Other bytes, as of a UUID, go in hexadecimal.
fn write_bytes(bytes: &[u8], out: &mut String) -> std::fmt::Result {
    match str::from_utf8(bytes) {
        Ok(text) => out.write_str(text),
        Err(_) => bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}")),
    }
}

/// One blank makes pandas store whole numbers as floats, so they get no `.0`. NaN is a blank.
fn write_float(
    number: impl std::fmt::Display + Into<f64> + Copy,
    out: &mut String,
) -> std::fmt::Result {
    if number.into().is_nan() { Ok(()) } else { write!(out, "{number}") }
}

/// Dates and times debug as ISO 8601. One that is out of range is a blank.
fn write_moment(moment: Option<impl Debug>, out: &mut String) -> std::fmt::Result {
    let start = out.len();
    moment.map_or(Ok(()), |moment| write!(out, "{moment:?}"))?;
    out.truncate(start + without_midnight(&out[start..]).len());
    Ok(())
}
