//! From the states of tokens to the tags of characters. A Korean name often ends inside a token,
//! so each character brings clues of its own to its token's state.
//!
//! A tag is three answers: which type, whether a name starts here, and whether one ends. Asked
//! apart, all types share what they learn of edges, and a few hundred steps are enough.

use candle_core::{D, Tensor};
use candle_nn::ops::log_softmax;
use candle_nn::{Init, VarBuilder};
use ieum_ops::{Activation, SparseGraph, activate, gather_rows, glorot, linear, sum_rows};
use ieum_transformer::Tokeniser;

use crate::Result;
use crate::tags::{answers_of_tags, tag_count};

const HIDDEN: usize = 128;
/// Characters share a row when their code points are equal modulo this.
const CHARACTER_ROWS: usize = 4093;
/// The places that are told apart from either end of a token. One more is for the gap before it.
const PLACES: usize = 3;
const PLACE_ROWS: usize = PLACES * PLACES + 1;
const CLUE_ROWS: usize = 2 * CHARACTER_ROWS + PLACE_ROWS;
/// Names seldom start inside a token. That prior has far to go, so it learns this much faster.
const PLACE_PACE: f64 = 50.0;

/// A sentence as the encoder and the head read it.
pub(super) struct Encoded {
    /// More than one only where the sentence is longer than the encoder reads at once.
    pub(super) sequences: Vec<Vec<u32>>,
    /// For each character, its token's place among the sequences laid end to end.
    tokens: Vec<u32>,
    /// For each character, the rows for itself, the next character and its place in the token.
    clues: Vec<[u32; 3]>,
}

impl Encoded {
    pub(super) fn new(tokeniser: &Tokeniser, sentence: &[char]) -> Result<Self> {
        let (pieces, most) =
            (tokeniser.pieces(&String::from_iter(sentence))?, tokeniser.most_pieces());
        let mut sequences = Vec::from_iter(pieces.chunks(most).map(|run| tokeniser.sequence(run)));
        sequences.extend(pieces.is_empty().then(|| tokeniser.sequence(&[])));
        let row = |at: usize| sentence.get(at).map_or(0, |&it| it as usize % CHARACTER_ROWS);
        let character = |at: usize| {
            let number = pieces.partition_point(|piece| piece.chars.end <= at);
            // XLM-R's lone word marker claims the character that the next token spells.
            let is_marker = pieces.get(number + 1).is_some_and(|next| next.chars.contains(&at));
            let number = (number + usize::from(is_marker)).min(pieces.len().saturating_sub(1));
            let own = pieces.get(number).map(|piece| &piece.chars).filter(|it| it.contains(&at));
            let place = own.map_or(PLACES * PLACES, |own| {
                (at - own.start).min(PLACES - 1) * PLACES + (own.end - 1 - at).min(PLACES - 1)
            });
            let clues = [row(at), CHARACTER_ROWS + row(at + 1), 2 * CHARACTER_ROWS + place];
            // Each sequence adds an opening and a closing token.
            ((number + 2 * (number / most) + 1) as u32, clues.map(|row| row as u32))
        };
        let (tokens, clues) = (0..sentence.len()).map(character).unzip();
        Ok(Self { sequences, tokens, clues })
    }

    pub(super) fn token_count(&self) -> usize {
        self.sequences.iter().map(Vec::len).sum()
    }
}

pub(super) struct Head {
    projection: Tensor,
    clues: Tensor,
    output: Tensor,
    /// What a character's place in its token adds to each answer.
    priors: Tensor,
    /// `[answers, tags]`, with ones where a tag gives an answer.
    tags: Tensor,
}

impl Head {
    pub(super) fn new(
        width: usize,
        kinds: usize,
        builder: &VarBuilder,
    ) -> candle_core::Result<Self> {
        let matrix = |name, rows, columns| {
            builder.get_with_hints((rows, columns), name, glorot(rows, columns))
        };
        let zeros =
            |name, shape: (usize, usize)| builder.get_with_hints(shape, name, Init::Const(0.0));
        let tags =
            Tensor::from_vec(answers_of_tags(kinds), ((), tag_count(kinds)), builder.device())?;
        Ok(Self {
            projection: matrix("projection", width, HIDDEN)?,
            clues: zeros("clues", (CLUE_ROWS, HIDDEN))?,
            output: matrix("output", HIDDEN, tags.dim(0)?)?,
            priors: zeros("priors", (PLACE_ROWS, tags.dim(0)?))?,
            tags,
        })
    }

    /// The logarithms of the tags' chances, `[characters, tags]`, from the `states` of all the
    /// sentences' sequences laid end to end.
    pub(super) fn log_chances(&self, states: &Tensor, sentences: &[&Encoded]) -> Result<Tensor> {
        let (mut tokens, mut first) = (Vec::new(), 0);
        for sentence in sentences {
            tokens.extend(sentence.tokens.iter().map(|token| first + token));
            first += sentence.token_count() as u32;
        }
        let clues = sentences.iter().flat_map(|sentence| sentence.clues.iter().copied());
        let places = Vec::from_iter(clues.clone().map(|[.., row]| row - 2 * CHARACTER_ROWS as u32));
        let clues = sum_rows(&SparseGraph::from_rows(CLUE_ROWS, clues)?, &self.clues)?;
        let hidden = (gather_rows(&linear(states, &self.projection)?, &tokens)? + clues)?;
        let priors = (gather_rows(&self.priors, &places)? * PLACE_PACE)?;
        let logits = (linear(&activate(&hidden, Activation::Elu)?, &self.output)? + priors)?;
        let kinds = logits.dim(1)? - 4;
        let answer = |first, count| log_softmax(&logits.narrow(1, first, count)?, D::Minus1);
        let answers = [answer(0, kinds)?, answer(kinds, 2)?, answer(kinds + 2, 2)?];
        Ok(linear(&Tensor::cat(&answers, 1)?.contiguous()?, &self.tags)?)
    }
}
