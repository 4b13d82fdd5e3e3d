//! An entity as the model sees it, worked out when it is first a candidate.

use quick_cache::sync::Cache;
use std::sync::Arc;

use ieum_store::kb::{Entity, KnowledgeBase};
use ieum_text::{Calling, Kind, without_legal_form};

use crate::Result;
use crate::encoder::Encoder;
use crate::names::key;
use crate::text::{Passage, Term, Vocabulary, hash};

/// The most profiles that are kept, at about a kilobyte each.
const CACHE_SLOTS: usize = 1 << 18;

/// Where an entity's text has a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Qualifier,
    Title,
    Description,
}

#[derive(Debug)]
pub(crate) struct Profile {
    pub(crate) entity: u32,
    /// Its normalised title without the qualifier, and that name's key.
    pub(crate) name: Vec<char>,
    pub(crate) key: Vec<char>,
    pub(crate) has_qualifier: bool,
    /// Its definition gives a lifetime or an occupation.
    pub(super) is_human: bool,
    /// It gives a lifetime, or a calling that is pursued in public.
    pub(super) is_public_figure: bool,
    /// It is a human with a name of the language, which others are sure to share.
    pub(crate) is_person: bool,
    /// Its definition gives a birth and no death, or both.
    pub(super) is_living: bool,
    pub(super) is_dead: bool,
    pub(super) is_team: bool,
    /// Whether its title, and its description, name the country of the language.
    pub(super) is_domestic: [bool; 2],
    pub(crate) triples: usize,
    /// Each term once, with its weight.
    pub(crate) terms: Vec<(Term, f32, Place)>,
    /// The weight of the rarest word of its name.
    pub(crate) title_rarity: f32,
    /// The sum of the terms' squared weights.
    pub(crate) mass: f32,
    pub(crate) length: usize,
    /// The years that its description names, in order.
    pub(crate) years: Vec<i32>,
    /// As it is stated, or else as its definition, qualifier or name suggests.
    pub(crate) kind: Option<Kind>,
    /// Hashes of the words that say what kind of thing it is.
    pub(crate) kind_tokens: [u32; 4],
    /// Empty in a profile that was made with no encoder, for a glance.
    pub(crate) vector: Vec<f32>,
}

impl Profile {
    pub(crate) fn new(
        entity: u32,
        kb: &KnowledgeBase,
        vocabulary: &Vocabulary,
        encoder: Option<&dyn Encoder>,
    ) -> Result<Self> {
        Self::of(entity, &kb.entity(entity), kb, vocabulary, encoder)
    }

    /// As a list of nothing but names would give it.
    pub(crate) fn bare(entity: u32, kb: &KnowledgeBase, vocabulary: &Vocabulary) -> Result<Self> {
        Self::of(entity, &Entity { description: "", ..kb.entity(entity) }, kb, vocabulary, None)
    }

    fn of(
        entity: u32,
        record: &Entity<&str>,
        kb: &KnowledgeBase,
        vocabulary: &Vocabulary,
        encoder: Option<&dyn Encoder>,
    ) -> Result<Self> {
        let passage = Passage::of_entity(record, vocabulary);
        let (grammar, lexicon) = (passage.grammar, passage.grammar.lexicon());
        let text = passage.chars();
        let title = text.split(|&character| character == '\n').next().unwrap_or_default();
        let bracket = title.iter().rposition(|&c| c == '(').filter(|_| title.ends_with(&[')']));
        let name = &title[..bracket.filter(|&at| at > 0).unwrap_or(title.len())];
        let name = name.strip_suffix(&[' ']).unwrap_or(name);

        let mut terms = Vec::with_capacity(passage.terms.items().len());
        for (word, found) in passage.words.iter().zip(passage.terms.rows()) {
            let place = match word.start {
                start if start < name.len() => Place::Title,
                start if start < title.len() => Place::Qualifier,
                _ => Place::Description,
            };
            terms.extend(found.iter().map(|found| (found.term, found.weight, place)));
        }
        terms.sort_unstable_by_key(|&(term, _, place)| (term, place));
        terms.dedup_by_key(|&mut (term, ..)| term);
        terms.shrink_to_fit();

        // A definition's first sentence ends in what the thing is: "…의 가수이다."
        let last_word = |end| {
            let before = passage.words_in(&(0..end)).last().map(|at| passage.words[at].clone());
            before.map_or(&[][..], |word| grammar.stem(&text[word]))
        };
        let stop = grammar.definition_end(&text[title.len()..]);
        let sentence_end = stop.map_or(text.len(), |at| title.len() + at);
        let head = last_word(sentence_end);
        let ending = |word: &[char], length| word[word.len().saturating_sub(length)..].to_vec();
        let qualifier = if name.len() < title.len() { last_word(title.len()) } else { &[] };
        let after_birth = text[..sentence_end].split(|&it| it == '~').nth(1);
        let is_dated = after_birth.is_some();
        let is_dead = after_birth
            .and_then(|it| it.iter().find(|&&it| it != ' '))
            .is_some_and(char::is_ascii_digit);
        // The bracket of 가온(주) tells it from no namesake.
        let ends_in_legal_form = name.len() < title.len()
            && without_legal_form(&String::from_iter(title))
                .is_some_and(|it| it.chars().eq(name.iter().copied()));
        let homeland = Vec::from_iter(lexicon.homeland.chars());
        // A stem may have lost an ending that looks like a particle, as the 인 of 기업인이다 does.
        let definition = grammar.before_copula(&text[title.len()..sentence_end]);
        let calling = lexicon.calling(head).or_else(|| lexicon.calling(definition));
        let is_human = is_dated || calling.is_some();
        let guessed_kind = || {
            let qualifier = title[name.len()..].strip_suffix(&[')']).unwrap_or_default();
            (lexicon.kind_of(definition).or_else(|| lexicon.kind_of(qualifier)))
                .or(lexicon.is_named_as_place(name, definition).then_some(Kind::Place))
                .or(is_dated.then_some(Kind::Person))
                .or_else(|| lexicon.kind_of(name))
        };
        Ok(Self {
            entity,
            triples: kb.triples_from(entity).len(),
            name: name.to_vec(),
            key: key(name).collect(),
            has_qualifier: name.len() < title.len() && !ends_in_legal_form,
            is_human,
            is_living: is_dated && !is_dead,
            is_dead,
            is_team: lexicon.is_team(definition) || lexicon.is_team(name),
            is_domestic: [title, &text[title.len()..]]
                .map(|part| part.windows(homeland.len()).any(|it| it == homeland)),
            is_public_figure: is_dated || calling == Some(Calling::Public),
            is_person: lexicon.is_native_name(name) && is_human,
            title_rarity: grammar
                .words(name)
                .map(|word| vocabulary.weigh(Term::of(&name[word])).weight)
                .fold(0.0, f32::max),
            mass: terms.iter().map(|(_, weight, _)| weight * weight).sum(),
            terms,
            length: text.len() - title.len(),
            years: passage.years().collect(),
            kind: if record.kind.is_empty() { guessed_kind() } else { Kind::named(record.kind) },
            kind_tokens: [
                hash(1, &ending(head, 2)),
                hash(2, &ending(head, 1)),
                hash(3, &ending(qualifier, 2)),
                hash(4, &ending(name, 1)),
            ],
            vector: encoder.map_or(Ok(Vec::new()), |encoder| encoder.entity(&passage))?,
        })
    }

    /// Whether its title or its description has a term.
    pub(super) fn has(&self, term: Term) -> bool {
        self.terms.binary_search_by_key(&term, |it| it.0).is_ok()
    }

    /// Whether its description has a term that its title lacks.
    pub(super) fn describes(&self, term: Term) -> bool {
        self.terms
            .binary_search_by_key(&term, |it| it.0)
            .is_ok_and(|at| self.terms[at].2 == Place::Description)
    }

    /// What a text may call a person once it has named them: 철수 for 김철수, 잡스 for 스티브 잡스.
    pub(crate) fn personal_names(&self) -> impl Iterator<Item = &[char]> {
        let mut words = self.name.split(|&character| character == ' ');
        let ends = words.next().zip(words.next_back()).filter(|_| self.is_human);
        ends.into_iter().flat_map(<[_; 2]>::from).chain(self.is_person.then(|| &self.name[1..]))
    }
}

/// The profiles used most, in bounded memory.
#[derive(Debug)]
pub(crate) struct ProfileCache(Cache<u32, Arc<Profile>>);

impl ProfileCache {
    pub(crate) fn new() -> Self {
        Self(Cache::new(CACHE_SLOTS))
    }

    pub(crate) fn get(
        &self,
        entity: u32,
        needs_vector: bool,
        make: impl FnOnce() -> Result<Profile>,
    ) -> Result<Arc<Profile>> {
        if let Some(profile) =
            self.0.get(&entity).filter(|it| !(needs_vector && it.vector.is_empty()))
        {
            return Ok(profile);
        }
        // Made under no guard, since an encoder may hand work to this thread's pool.
        let profile = Arc::new(make()?);
        self.0.insert(entity, profile.clone());
        Ok(profile)
    }
}
