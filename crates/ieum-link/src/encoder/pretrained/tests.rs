//! Tuning, linking and resuming with a toy model.

use ieum_eval::links::{Label, Mention};
use ieum_store::kb::{Entity, ShardBuilder};
use ieum_text::korean::Normalised;
use ieum_transformer::{Family, Tuner, toy};

use super::*;
use crate::encoder::dot;
use crate::text::Vocabulary;
use crate::{Encoder, Event, Passage, Settings, index_entities};

const ALPHABET: &str = "배(과일)선박달고맛난큰탈것";
const TEXTS: [&str; 2] = ["달고 맛난 배것", "큰 배것 탈"];
const SPANS: [std::ops::Range<usize>; 2] = [6..8, 2..4];

/// Each of the texts in turn, with its own entity.
fn corpus(documents: usize) -> Corpus {
    let entities =
        ["배 (과일)", "배 (선박)"].map(|id| Entity { id: id.into(), ..Entity::default() });
    let kb = KnowledgeBase::new([index_entities(ShardBuilder::new(entities.into())).unwrap()]);
    let example = |number: usize| {
        let label = Label::Entity(number as u32 % 2);
        let mention =
            Mention { span: SPANS[number % 2].clone(), label, kind: None, candidates: None };
        Example { text: TEXTS[number % 2].into(), complete: false, mentions: vec![mention] }
    };
    let examples = Vec::from_iter((0..documents).map(example));
    Corpus::new(kb.unwrap(), &examples, &examples[..2]).unwrap()
}

fn training(corpus: &Corpus) -> Training<'_> {
    let settings = Settings { epochs: 1, ..Settings::default() };
    Training { corpus, settings, device: &Device::Cpu, checkpoints: None }
}

/// The tuning loss on the two texts, from the stored encoder's vectors.
fn stored_loss(model: &Model, corpus: &Corpus, examples: &[Example]) -> f32 {
    let (pretrained, mut segment) = (Pretrained { model, fine_tune: true }, Default::default());
    pretrained.store(&training(corpus), examples, &mut segment, |_, _| {}).unwrap();
    let encoder = open_pretrained(&segment.build().unwrap(), &Device::Cpu).unwrap().unwrap();
    let (vocabulary, _) = Vocabulary::count(&corpus.kb).unwrap();
    let vector =
        |entity| encoder.entity(&Passage::of_entity(&corpus.kb.entity(entity), &vocabulary));
    let (entities, mut total) = ([0, 1].map(|entity| vector(entity).unwrap()), 0.0);
    for own in 0..2 {
        let passage = Passage::new(Normalised::new(TEXTS[own]), &vocabulary);
        let states = encoder.spans(&passage, &SPANS[own..=own]).unwrap().remove(0);
        for state in [states.start, states.end, states.whole] {
            let gap = dot(&state, &entities[1 - own]) - dot(&state, &entities[own]);
            total += (gap * tuning::SHARPNESS as f32).exp().ln_1p();
        }
    }
    total / 6.0
}

#[test]
fn tuning_lowers_a_loss_on_the_very_vectors_that_linking_uses() {
    let (model, corpus) = (&toy(Family::Bert, ALPHABET).unwrap(), &corpus(320));
    let Corpus { kb, anchors, sample, .. } = corpus;
    let tokens = &Tokens::checked(model, kb).unwrap();
    let standard =
        &Standard::measure(tokens, &Frozen::new(model, &Device::Cpu).unwrap(), kb).unwrap();
    let dictionary = &Dictionary::new(kb.clone(), Anchors::open(anchors).unwrap());
    let tuning = Tuning { tokens, standard, dictionary, training: &training(corpus) };
    let sources = Vec::from_iter(sample[..2].iter().flat_map(tuning::sources));
    let tuner = Tuner::new(model, &Device::Cpu).unwrap();
    let loss = tuning.loss(tuner.layers(), &Vec::from_iter(&sources), 0).unwrap().unwrap();
    let (loss, before) = (loss.to_scalar::<f32>().unwrap(), stored_loss(model, corpus, &[]));
    // They differ by the rounding to bytes.
    assert!((before / loss - 1.0).abs() < 0.1, "{before} {loss}");
    let after = stored_loss(model, corpus, sample);
    assert!(after < 0.8 * before, "{after} {before}");
}

#[test]
fn only_tuning_takes_documents_from_the_network() {
    let (model, corpus) = (&toy(Family::Bert, ALPHABET).unwrap(), corpus(80));
    for (fine_tune, expected) in [(false, (0, 80)), (true, (40, 40))] {
        let (own, rest) = Pretrained { model, fine_tune }.share_out(&corpus);
        assert_eq!((own.len(), rest.sample.len()), expected);
    }
}

#[test]
fn a_run_resumes_only_with_the_same_encoder() {
    let (folder, corpus) = (tempfile::tempdir().unwrap(), corpus(8));
    let training = Training { checkpoints: Some(folder.path()), ..training(&corpus) };
    let resumes = |model, fine_tune| {
        let mut has_resumed = false;
        let listen = |event| has_resumed |= matches!(event, Event::Resumed { .. });
        training.run_with(Pretrained { model, fine_tune }, listen).unwrap();
        has_resumed
    };
    let first = toy(Family::Bert, ALPHABET).unwrap();
    let doubled = first.weights().iter().map(|(name, it)| (name.clone(), (it * 2.0).unwrap()));
    let second = Model::new(first.texts().clone(), doubled.collect()).unwrap();
    let runs =
        [(&first, false), (&first, false), (&second, false), (&second, true), (&second, true)];
    assert_eq!(runs.map(|(model, tuned)| resumes(model, tuned)), [false, true, false, false, true]);
}

#[test]
fn an_encoder_reads_capitals_and_one_that_cannot_read_the_entities_is_refused() {
    let kb = &corpus(2).kb;
    let cased = Tokens::checked(&toy(Family::Bert, &format!("{ALPHABET}Aa")).unwrap(), kb).unwrap();
    let reads = |tokens: &Tokens| ["A", "a"].map(|it| tokens.entity(&Normalised::new(it)).unwrap());
    let [capital, small] = reads(&cased);
    assert_ne!(capital, small);
    assert_eq!(reads(&Tokens { keeps_case: false, ..cased }), [small.clone(), small]);
    let error = Tokens::checked(&toy(Family::Bert, "abc").unwrap(), kb).err().unwrap();
    assert!(error.to_string().contains("100% of the text's letters"), "{error}");
}
