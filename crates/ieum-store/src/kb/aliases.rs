//! An index from names to whatever they stand for: a trie, laid out level by level.

use std::collections::VecDeque;
use std::ops::Range;

use bytemuck::Pod;

use crate::{Block, Error, Result, Segment, SegmentBuilder};

/// Names with their postings, which can be followed a character at a time along a text.
///
/// The children of a node are neighbours in memory, so a step is one short binary search.
#[derive(Clone, Debug)]
pub struct AliasIndex<T> {
    labels: Block<u32>,
    /// Where each node's children and postings start; the next node's pair says where they end.
    starts: Block<[u32; 2]>,
    postings: Block<T>,
}

/// The characters read so far, which at least one name starts with. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prefix(usize);

impl<T: Pod> AliasIndex<T> {
    /// The prefix that is one character longer, if any name starts so.
    #[inline]
    pub fn step(&self, prefix: Prefix, next: char) -> Option<Prefix> {
        let children = self.span(prefix, 0);
        let at = self.labels.get(children.clone())?.binary_search(&next.into()).ok()?;
        Some(Prefix(children.start + at))
    }

    /// The postings of the name that ends here.
    #[inline]
    pub fn postings(&self, prefix: Prefix) -> &[T] {
        self.postings.get(self.span(prefix, 1)).unwrap_or_default()
    }

    /// The postings of a whole name.
    pub fn get(&self, name: impl IntoIterator<Item = char>) -> &[T] {
        let end = name.into_iter().try_fold(Prefix::default(), |at, next| self.step(at, next));
        end.map_or(&[], |end| self.postings(end))
    }

    /// Every prefix that is 1 to `reach` characters longer.
    pub fn extensions(&self, prefix: Prefix, reach: usize) -> impl Iterator<Item = Prefix> {
        self.levels(prefix, reach)
            .flat_map(|(first, labels)| first..first + labels.len())
            .map(Prefix)
    }

    /// Adds to `found` those of the [`extensions`](Self::extensions) that end in `last`.
    pub fn extend_to(&self, prefix: Prefix, reach: usize, last: char, found: &mut Vec<Prefix>) {
        const RUN: usize = 64;
        let last = u32::from(last);
        for (first, labels) in self.levels(prefix, reach) {
            for (run, first) in labels.chunks(RUN).zip((first..).step_by(RUN)) {
                // With no early exit this compiles to vector comparisons, and most runs fail it.
                if run.iter().fold(false, |holds, &label| holds | (label == last)) {
                    let own = run.iter().zip(first..).filter(|it| *it.0 == last);
                    found.extend(own.map(|it| Prefix(it.1)));
                }
            }
        }
    }

    /// The first node and the labels of each level below a prefix, which are neighbours in memory.
    fn levels(&self, prefix: Prefix, reach: usize) -> impl Iterator<Item = (usize, &[u32])> {
        let first_child =
            |node: usize| self.starts.get(node).map_or(0, |starts| starts[0] as usize);
        (0..reach).scan(prefix.0..prefix.0 + 1, move |level, _| {
            *level = first_child(level.start)..first_child(level.end);
            Some((level.start, self.labels.get(level.clone())?))
        })
    }

    /// Every name that has postings, with them, in no order.
    pub fn entries(&self) -> Vec<(String, &[T])> {
        let mut nodes = vec![(String::new(), Prefix::default())];
        let mut entries = Vec::new();
        // Children come after their parent, and holding to that keeps a damaged index from looping.
        while let Some((name, prefix)) = nodes.pop() {
            for child in self.span(prefix, 0).filter(|&child| child > prefix.0) {
                let Some(label) = self.labels.get(child).copied().and_then(char::from_u32) else {
                    break;
                };
                nodes.push((format!("{name}{label}"), Prefix(child)));
            }
            entries.extend(Some((name, self.postings(prefix))).filter(|it| !it.1.is_empty()));
        }
        entries
    }

    #[inline]
    fn span(&self, Prefix(node): Prefix, column: usize) -> Range<usize> {
        match self.starts.get(node..node + 2) {
            Some([this, next]) => this[column] as usize..next[column] as usize,
            _ => 0..0,
        }
    }
}

impl SegmentBuilder {
    /// Adds an index of `entries`, which are sorted by name. A name's postings keep their order.
    pub fn add_aliases<T: Pod>(
        &mut self,
        name: &str,
        entries: &[(impl AsRef<str>, T)],
    ) -> Result<()> {
        debug_assert!(entries.is_sorted_by_key(|entry| entry.0.as_ref()));
        let number = |n: usize| u32::try_from(n).map_err(|_| Error::TooLarge(name.into()));
        let (mut labels, mut starts, mut postings) = (vec![0u32], Vec::new(), Vec::new());
        let mut nodes = VecDeque::from([(entries, 0)]);
        while let Some((below, depth)) = nodes.pop_front() {
            starts.push([number(labels.len())?, number(postings.len())?]);
            let next = |entry: &(_, T)| char_at(&entry.0, depth);
            for group in below.chunk_by(|a, b| next(a) == next(b)) {
                match next(&group[0]) {
                    None => postings.extend(group.iter().map(|entry| entry.1)),
                    Some(label) => {
                        labels.push(label.into());
                        nodes.push_back((group, depth + label.len_utf8()));
                    }
                }
            }
        }
        starts.push([number(labels.len())?, number(postings.len())?]);
        self.add(&format!("{name}.labels"), &labels);
        self.add(&format!("{name}.starts"), &starts);
        self.add(&format!("{name}.postings"), &postings);
        Ok(())
    }
}

fn char_at(text: &impl AsRef<str>, byte: usize) -> Option<char> {
    text.as_ref().get(byte..)?.chars().next()
}

impl Segment {
    /// The index stored under `name`.
    pub fn aliases<T: Pod>(&self, name: &str) -> Result<AliasIndex<T>> {
        Ok(AliasIndex {
            labels: self.block(&format!("{name}.labels"))?,
            starts: self.block(&format!("{name}.starts"))?,
            postings: self.block(&format!("{name}.postings"))?,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn lookups_agree_with_a_scan(
            mut entries in vec(("[a서울𠮷]{0,4}", 0..99u32), 0..60),
            queries in vec("[ab서울𠮷]{0,4}", 40),
        ) {
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            let mut builder = SegmentBuilder::default();
            builder.add_aliases("names", &entries).unwrap();
            let index = builder.build().unwrap().aliases::<u32>("names").unwrap();
            let mut listed: Vec<_> = (index.entries().into_iter())
                .flat_map(|(name, postings)| postings.iter().map(move |&it| (name.clone(), it)))
                .collect();
            listed.sort_by(|a, b| a.0.cmp(&b.0));
            prop_assert_eq!(&listed, &entries);
            for query in queries.iter().chain(entries.iter().map(|entry| &entry.0)) {
                let scanned = entries.iter().filter(|entry| &entry.0 == query);
                prop_assert!(scanned.map(|entry| &entry.1).eq(index.get(query.chars())));
            }
        }
    }
}
