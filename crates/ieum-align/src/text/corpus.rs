//! Both sides' texts as numbered tokens of one view.

use foldhash::fast::RandomState;
use ieum_graph::Csr;
use indexmap::IndexSet;

use super::View;

#[derive(Debug)]
pub(crate) struct Corpus {
    pub view: View,
    /// One numbering for both sides, so that a token is itself on the other.
    pub vocabulary: Vec<u64>,
    /// Each text's tokens.
    pub tokens: [Csr<u32>; 2],
}

impl Corpus {
    pub(crate) fn new<Text: AsRef<str> + Sync>(view: View, texts: [&[Text]; 2]) -> Self {
        let mut vocabulary = IndexSet::<u64, RandomState>::default();
        let mut number = |texts: &[Text]| {
            let cut =
                |(): &mut (), text: usize, tokens: &mut _| view.cut(texts[text].as_ref(), tokens);
            Csr::build(texts.len(), || (), cut).map(|&token| vocabulary.insert_full(token).0 as u32)
        };
        let left = number(texts[0]);
        let right = if std::ptr::eq(texts[0], texts[1]) { left.clone() } else { number(texts[1]) };
        let tokens = [left, right];
        Self { view, vocabulary: vocabulary.iter().copied().collect(), tokens }
    }

    /// How often each token occurs on each side.
    pub(crate) fn counts(&self) -> [Vec<f32>; 2] {
        self.tokens.each_ref().map(|tokens| {
            let mut counts = vec![0u32; self.vocabulary.len()];
            tokens.items().iter().for_each(|&token| counts[token as usize] += 1);
            counts.into_iter().map(|count| count as f32).collect()
        })
    }
}
