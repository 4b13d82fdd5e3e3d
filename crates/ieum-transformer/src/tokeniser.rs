//! Text to token ids, each with its place in the text.

use std::ops::Range;

use crate::config::Config;
use crate::{Error, Result};

pub(crate) const TOKENISER: &str = "tokenizer.json";
/// How BERT's vocabularies, and RoBERTa's, spell the token for what they lack.
const UNKNOWN: [&str; 2] = ["[UNK]", "<unk>"];
/// The most of a text's letters, in percent, that may be lost in unknown tokens.
const MOST_UNKNOWN: usize = 20;

/// A token of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Its number in the vocabulary.
    pub id: u32,
    /// The characters that it stands for. These fall short on decomposed Hangul, so compose first.
    pub chars: Range<usize>,
}

/// A model's own way of cutting text.
pub struct Tokeniser {
    inner: tokenizers::Tokenizer,
    /// The tokens that open and close every sequence.
    ends: [u32; 2],
    most_pieces: usize,
}

impl Tokeniser {
    pub(crate) fn new(json: &str, config: &Config) -> Result<Self> {
        let mut inner = tokenizers::Tokenizer::from_bytes(json).map_err(unusable)?;
        // The file may ask for both, and the end of a long text would silently be lost.
        inner.with_padding(None).with_truncation(None).map_err(unusable)?;
        // A text that spells out `[SEP]` is only text.
        inner.set_encode_special_tokens(true);
        let ends = <[u32; 2]>::try_from(inner.encode("", true).map_err(unusable)?.get_ids())
            .map_err(|_| unusable("it must put one token before a text and one after"))?;
        let most_pieces = config.longest().saturating_sub(ends.len());
        if inner.get_vocab_size(false) > config.vocab_size || most_pieces == 0 {
            return Err(unusable("it does not fit the sizes in config.json"));
        }
        Ok(Self { inner, ends, most_pieces })
    }

    /// The tokens of a text of any length, in order.
    pub fn pieces(&self, text: &str) -> Result<Vec<Piece>> {
        let encoding = self.inner.encode_char_offsets(text, false).map_err(unusable)?;
        let both = encoding.get_ids().iter().zip(encoding.get_offsets());
        Ok(both.map(|(&id, &(start, end))| Piece { id, chars: start..end }).collect())
    }

    /// Fails if much of the texts becomes unknown tokens, as it does with a model for another language.
    pub fn check_reads(&self, texts: impl IntoIterator<Item = String>) -> Result<()> {
        let unknown = UNKNOWN.map(|token| self.inner.token_to_id(token));
        let (mut lost, mut letters) = (0, 0);
        for text in texts {
            let mut is_read = vec![false; text.chars().count()];
            for piece in
                self.pieces(&text)?.into_iter().filter(|it| !unknown.contains(&Some(it.id)))
            {
                is_read.get_mut(piece.chars).unwrap_or_default().fill(true);
            }
            for (_, is_read) in text.chars().zip(is_read).filter(|it| it.0.is_alphabetic()) {
                (lost, letters) = (lost + usize::from(!is_read), letters + 1);
            }
        }
        match 100 * lost / letters.max(1) {
            0..=MOST_UNKNOWN => Ok(()),
            share => Err(unusable(format!(
                "it turns {share}% of the text's letters into unknown tokens; choose an encoder that knows the language"
            ))),
        }
    }

    /// The most pieces that the model reads at once.
    pub fn most_pieces(&self) -> usize {
        self.most_pieces
    }

    /// What the model reads for these pieces: an opening token, their ids and a closing token.
    pub fn sequence(&self, pieces: &[Piece]) -> Vec<u32> {
        let [open, close] = self.ends;
        [open].into_iter().chain(pieces.iter().map(|piece| piece.id)).chain([close]).collect()
    }
}

fn unusable(problem: impl ToString) -> Error {
    Error::unusable(TOKENISER, problem)
}
