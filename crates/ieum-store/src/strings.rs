//! A table of strings in two blocks: their text end to end, and where each one starts.

use std::cmp::Ordering;

use crate::{Block, Error, Result, Segment, SegmentBuilder, canonical_id};

/// Numbered strings, read in place.
#[derive(Clone, Debug)]
pub struct Strings {
    offsets: Block<u32>,
    text: Block<u8>,
}

impl Strings {
    /// The number of strings.
    pub fn len(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The string at `index`, or an empty one where the table holds none.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        str::from_utf8(self.bytes(index)).unwrap_or_default()
    }

    #[inline]
    fn bytes(&self, index: usize) -> &[u8] {
        let Some(&[start, end]) = self.offsets.get(index..index + 2) else { return &[] };
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Finds any spelling of an id, in a table whose [`canonical_id`]s are distinct and sorted.
    pub fn find_id(&self, id: &str) -> Option<usize> {
        // Ids are mostly canonical and spelt as stored, and then no step needs to decode one.
        self.search(|index| self.bytes(index).cmp(id.as_bytes())).or_else(|| {
            let wanted = canonical_id(id);
            self.search(|index| canonical_id(self.get(index)).cmp(&wanted))
        })
    }

    fn search(&self, compare: impl Fn(usize) -> Ordering) -> Option<usize> {
        let starts = &self.offsets[..self.len()];
        let index = |start| starts.element_offset(start).unwrap_or_default();
        starts.binary_search_by(|start| compare(index(start))).ok()
    }
}

impl SegmentBuilder {
    /// Adds a table of strings.
    pub fn add_strings(
        &mut self,
        name: &str,
        strings: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        let (mut offsets, mut text) = (vec![0], String::new());
        for string in strings {
            text.push_str(string.as_ref());
            offsets.push(u32::try_from(text.len()).map_err(|_| Error::TooLarge(name.into()))?);
        }
        self.add(&format!("{name}.offsets"), &offsets);
        self.add(&format!("{name}.text"), text.as_bytes());
        Ok(())
    }
}

impl Segment {
    /// The table of strings stored under `name`.
    pub fn strings(&self, name: &str) -> Result<Strings> {
        Ok(Strings {
            offsets: self.block(&format!("{name}.offsets"))?,
            text: self.block(&format!("{name}.text"))?,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// Spellings whose own order is not that of their canonical forms.
    const ID: &str = "<?urn:(a|z|가|\u{1100}\u{1161}|%EA%B0%80){1,2}>?";

    proptest! {
        #[test]
        fn an_id_is_found_where_a_scan_finds_it(mut ids in vec(ID, 0..30), wanted in vec(ID, 20)) {
            ids.sort_by_key(|id| canonical_id(id).into_owned());
            ids.dedup_by_key(|id| canonical_id(id).into_owned());
            let mut builder = SegmentBuilder::default();
            builder.add_strings("ids", &ids).unwrap();
            let table = builder.build().unwrap().strings("ids").unwrap();
            for id in wanted.iter().chain(&ids) {
                let scanned = ids.iter().position(|other| canonical_id(other) == canonical_id(id));
                prop_assert_eq!(table.find_id(id), scanned);
            }
        }
    }
}
