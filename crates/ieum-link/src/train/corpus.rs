//! A corpus of any size, boiled down to its names' counts and a sample of its documents.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Range;

use ieum_eval::links::Mention;
use ieum_ops::seeded_rng;
use ieum_store::Segment;
use ieum_store::kb::KnowledgeBase;
use rand::RngExt;
use rayon::prelude::*;

use super::FEWEST_DEV_MENTIONS;
use crate::names::{AnchorCounts, Anchors, Dictionary, usages, with_described_triples};
use crate::{Error, Result};

/// The most dev documents that are kept, since every epoch links them all.
const MOST_DEV: usize = 10_000;
/// With no dev documents, one run in this many is held back from the sample.
const HELD_BACK: usize = 10;
/// Neighbouring documents tend to share a source, so they are held back together.
const RUN: usize = 20;
/// Documents are counted in parallel, in chunks of about this much text.
const CHUNK_BYTES: usize = 1 << 20;

/// A document to learn from.
#[derive(Clone, Debug)]
pub struct Example {
    /// Its text.
    pub text: String,
    /// Whether text that is not marked holds no mentions.
    pub complete: bool,
    /// Spans in order and apart, labelled with the knowledge base's numbers.
    pub mentions: Vec<Mention<u32>>,
}

impl Example {
    /// Where its mentions are.
    pub fn spans(&self) -> Vec<Range<usize>> {
        self.mentions.iter().map(|mention| mention.span.clone()).collect()
    }

    fn checked(self) -> Result<Self> {
        let (length, mut end) = (self.text.chars().count(), 0);
        for Mention { span, .. } in &self.mentions {
            if span.start < end || span.is_empty() || span.end > length {
                return Err(Error::Span { span: span.clone(), length });
            }
            end = span.end;
        }
        Ok(self)
    }
}

/// How many documents the network is trained on, and which.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The most documents.
    pub size: NonZeroUsize,
    /// Fixes the choice.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { size: const { NonZeroUsize::new(50_000).unwrap() }, seed: 0 }
    }
}

/// All that training needs of a knowledge base and its documents. Several runs may share it.
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) kb: KnowledgeBase,
    /// The names' counts over every document but the dev ones.
    pub(crate) anchors: Segment,
    pub(crate) sample: Vec<Example>,
    pub(crate) dev: Vec<Example>,
    pub(crate) sampling: Sampling,
    documents: usize,
}

impl Corpus {
    /// From documents in memory. With none, a linker has its encoder and the built-in weights.
    pub fn new(kb: KnowledgeBase, documents: &[Example], dev: &[Example]) -> Result<Self> {
        let stream = |examples| <[Example]>::iter(examples).cloned().map(Ok);
        Self::read(kb, || stream(documents), stream(dev), Sampling::default())
    }

    /// From streams, in memory that grows with the distinct names and not with the text.
    ///
    /// `documents` is called a second time if the sample cannot hold them all.
    pub fn read<E: From<Error>, Stream: Iterator<Item = std::result::Result<Example, E>>>(
        kb: KnowledgeBase,
        documents: impl Fn() -> Stream,
        dev: Stream,
        sampling: Sampling,
    ) -> std::result::Result<Self, E> {
        let mut kept = Reservoir::new(MOST_DEV, sampling.seed);
        in_chunks(dev, |chunk| kept.offer(chunk))?;
        let mut dev = kept.into_sorted();

        let (mut counts, mut kept) =
            (AnchorCounts::default(), Reservoir::new(sampling.size.get(), sampling.seed));
        let count = in_chunks(documents(), |chunk| {
            counts.add(chunk.par_iter().map(|(_, example)| usages(example, None)));
            kept.offer(chunk);
        })?;
        let mut sample = kept.into_sorted();
        let is_whole = sample.len() == count;
        let mut held_back = Vec::new();
        if dev.is_empty() {
            dev = hold_back(&mut sample);
            dev.iter().for_each(|(_, example)| counts.remove(usages(example, None)));
            held_back.extend(dev.iter().map(|(number, _)| *number));
        }

        // Only now are all the names known that a document may leave unmarked.
        let dictionary = Dictionary::new(kb, Anchors::open(&counts.build()?)?);
        let mut counts = AnchorCounts::default();
        let mut recount = |chunk: &[Numbered]| {
            let counted = chunk.par_iter().filter(|(at, _)| held_back.binary_search(at).is_err());
            counts.add(counted.map(|(_, example)| usages(example, Some(&dictionary))));
        };
        if is_whole {
            sample.chunks(1024).for_each(recount);
        } else if in_chunks(documents(), |chunk| recount(&chunk))? != count {
            return Err(Error::Unrepeatable.into());
        }
        let [sample, dev] = [sample, dev].map(|set| set.into_iter().map(|(_, it)| it).collect());
        let (kb, anchors, documents) = (dictionary.kb, counts.build()?, count - held_back.len());
        Ok(Self { kb, anchors, sample, dev, sampling, documents })
    }

    /// Adds a triple from each entity to the first few others whose titles its description holds.
    pub fn with_described_triples(self) -> Result<Self> {
        let dictionary =
            Dictionary::new(self.kb, Anchors::open(&AnchorCounts::default().build()?)?);
        Ok(Self { kb: with_described_triples(&dictionary)?, ..self })
    }

    /// The entities that the documents refer to.
    pub fn knowledge_base(&self) -> &KnowledgeBase {
        &self.kb
    }

    /// How many documents were counted, are trained on, and are chosen on.
    pub fn sizes(&self) -> [usize; 3] {
        [self.documents, self.sample.len(), self.dev.len()]
    }
}

/// A document with its place in the stream.
type Numbered = (usize, Example);

/// Hands over a stream's documents in chunks, reading the next meanwhile, and says how many there were.
fn in_chunks<E: From<Error>>(
    stream: impl Iterator<Item = std::result::Result<Example, E>>,
    mut take: impl FnMut(Vec<Numbered>) + Send,
) -> std::result::Result<usize, E> {
    let (mut stream, mut count) = (stream.fuse(), 0);
    let mut read = || {
        let (mut chunk, mut bytes) = (Vec::new(), 0);
        while bytes < CHUNK_BYTES
            && let Some(example) = stream.next()
        {
            let example = example?.checked()?;
            bytes += example.text.len() + size_of::<Numbered>();
            chunk.push((count, example));
            count += 1;
        }
        Ok::<_, E>(chunk)
    };
    let mut chunk = read()?;
    while !chunk.is_empty() {
        chunk = rayon::in_place_scope(|scope| {
            scope.spawn(|_| take(chunk));
            read()
        })?;
    }
    Ok(count)
}

/// A uniform sample of a stream: the documents that drew the lowest lots.
struct Reservoir {
    size: usize,
    rng: rand_pcg::Pcg64,
    kept: BTreeMap<(u64, usize), Example>,
}

impl Reservoir {
    fn new(size: usize, seed: u64) -> Self {
        Self { size, rng: seeded_rng(seed, "sample"), kept: BTreeMap::new() }
    }

    fn offer(&mut self, chunk: Vec<Numbered>) {
        for (number, example) in chunk {
            self.kept.insert((self.rng.random(), number), example);
            if self.kept.len() > self.size {
                self.kept.pop_last();
            }
        }
    }

    fn into_sorted(self) -> Vec<Numbered> {
        let mut kept: Vec<_> = self.kept.into_iter().map(|((_, at), it)| (at, it)).collect();
        kept.sort_unstable_by_key(|(number, _)| *number);
        kept
    }
}

/// Takes dev documents out of the sample, unless they would be too few to choose on.
fn hold_back(sample: &mut Vec<Numbered>) -> Vec<Numbered> {
    let period = HELD_BACK.max(sample.len().div_ceil(MOST_DEV));
    let is_held = |place: usize| place / RUN % period == period - 1;
    let held = sample.iter().enumerate().filter(|&(place, _)| is_held(place));
    if held.map(|(_, (_, example))| example.mentions.len()).sum::<usize>() < FEWEST_DEV_MENTIONS {
        return Vec::new();
    }
    let mut places = 0..;
    sample.extract_if(.., |_| places.next().is_some_and(is_held)).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use ieum_eval::links::Label;
    use ieum_store::kb::{Entity, ShardBuilder};

    use super::*;
    use crate::index_entities;

    fn kb() -> KnowledgeBase {
        let entities = ["부산", "서울"].map(|id| Entity { id: id.into(), ..Entity::default() });
        KnowledgeBase::new([index_entities(ShardBuilder::new(entities.into())).unwrap()]).unwrap()
    }

    fn documents(count: usize) -> impl Iterator<Item = Result<Example>> {
        (0..count).map(|number| {
            let label = Label::Entity(number as u32 % 2);
            let mentions = vec![Mention { span: 0..2, label, kind: None, candidates: None }];
            Ok(Example { text: format!("한양과 부산 {number}"), complete: true, mentions })
        })
    }

    fn read(count: usize, dev: usize, size: usize) -> Corpus {
        let size = size.try_into().unwrap();
        Corpus::read(kb(), || documents(count), documents(dev), Sampling { size, seed: 1 }).unwrap()
    }

    #[test]
    fn the_counts_do_not_depend_on_the_size_of_the_sample() {
        let (whole, sampled) = (read(300, 1, 300), read(300, 1, 10));
        assert_eq!((whole.sizes(), sampled.sizes()), ([300, 300, 1], [300, 10, 1]));
        assert_eq!(whole.anchors.bytes(), sampled.anchors.bytes());
        assert_eq!(Anchors::open(&sampled.anchors).unwrap().links(1), 150);
    }

    #[test]
    fn documents_that_are_held_back_are_not_counted() {
        for size in [2000, 3000] {
            let corpus = read(3000, 0, size);
            assert_eq!(corpus.sizes(), [3000 - size / 10, size - size / 10, size / 10]);
            let anchors = Anchors::open(&corpus.anchors).unwrap();
            assert_eq!((anchors.links(0) + anchors.links(1)) as usize, corpus.documents);
        }
    }

    #[test]
    fn a_stream_that_cannot_be_read_twice_is_refused() {
        let left = Cell::new(30);
        let sampling = Sampling { size: NonZeroUsize::MIN, seed: 0 };
        let read = Corpus::read(kb(), || documents(left.take()), documents(0), sampling);
        assert!(matches!(read, Err(Error::Unrepeatable)));
    }
}
