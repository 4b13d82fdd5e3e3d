//! Reads a window: picks its spans, gives each its candidates, and works out their features.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use ieum_store::kb::KnowledgeBase;
use ieum_text::korean::{Normalised, Tail};

use super::address::Address;
use super::candidate::Subject;
use super::context::{Context, Landmark, MOST_LANDMARKS};
use super::profile::ProfileCache;
use super::span::{
    EDGE_TOKENS, WORD_TOKENS, add_best, add_rivals, add_typing, edge_tokens, overlaps,
    surface_features, word_tokens,
};
use super::{CandidateFeatures, Mark, Profile, SpanFeatures, Typing};
use crate::Result;
use crate::encoder::{Encoder, SpanStates};
use crate::names::{Candidate, Dictionary, Kinds, Mask, Name, Spot, key, spot};
use crate::text::{Passage, Term, Vocabulary, Window};

/// How many landmarks a window has beside its given spans.
const UNMARKED_LANDMARKS: usize = 8;

/// Which spans of a window need answers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Task<'a> {
    /// Every span that the dictionary knows, with its likeliest few candidates.
    Spot,
    /// These code points of the document, with every candidate that back-off finds.
    Given(&'a [Mark]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Given,
    Spotted,
    /// It needs no answer, and is there to tell on the others.
    Context,
}

/// One answer that a span may get.
#[derive(Debug)]
pub(crate) struct Choice {
    pub(crate) features: CandidateFeatures,
    /// `None` for NIL.
    pub(crate) profile: Option<Arc<Profile>>,
    /// False where a mask hides most of the entity's links, and so its learned vector too.
    pub(crate) is_familiar: bool,
}

impl Choice {
    pub(crate) fn entity(&self) -> Option<u32> {
        self.profile.as_ref().map(|profile| profile.entity)
    }
}

#[derive(Debug)]
pub(crate) struct ReadSpan {
    /// Code points of the document.
    pub(crate) source: Range<usize>,
    pub(crate) key: Vec<char>,
    pub(crate) role: Role,
    pub(crate) features: SpanFeatures,
    pub(crate) edges: [u32; EDGE_TOKENS],
    pub(crate) words: [u32; WORD_TOKENS],
    pub(crate) states: SpanStates,
    /// NIL, then the candidates.
    pub(crate) choices: Vec<Choice>,
}

/// A window's spans in the order of the text. A given span of nothing but invisible characters has none.
pub(crate) type Reading = Vec<ReadSpan>;

/// The spread of the knowledge base's `ln(1 + popularity)`, which frees the model of its unit.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Popularity {
    mean: f32,
    deviation: f32,
}

impl Popularity {
    pub(crate) fn of(kb: &KnowledgeBase) -> Self {
        let known = (0..kb.entity_count()).filter_map(|entity| kb.popularity(entity));
        let logs: Vec<f64> = known.map(|popularity| f64::from(popularity).ln_1p()).collect();
        let count = logs.len().max(1) as f64;
        let mean = logs.iter().sum::<f64>() / count;
        let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / count;
        Self { mean: mean as f32, deviation: (variance.sqrt() as f32).max(0.5) }
    }

    pub(super) fn standardise(self, fame: f32) -> f32 {
        ((fame - self.mean) / self.deviation).clamp(-4.0, 4.0)
    }
}

/// Everything about a linker but its network.
pub(crate) struct FeatureExtractor {
    pub(crate) dictionary: Dictionary,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) encoder: Box<dyn Encoder>,
    pub(crate) popularity: Popularity,
    /// Whether it serves [`Mode::Names`](crate::Mode::Names).
    pub(super) reads_names: bool,
    profiles: ProfileCache,
}

/// A span on its way to being read.
pub(super) struct Draft {
    pub(super) range: Range<usize>,
    source: Range<usize>,
    pub(super) role: Role,
    pub(super) name: Name,
    pub(super) typing: Typing,
    pub(super) address: Option<Address>,
    features: SpanFeatures,
}

impl FeatureExtractor {
    pub(crate) fn new(
        dictionary: Dictionary,
        vocabulary: Vocabulary,
        encoder: Box<dyn Encoder>,
        popularity: Popularity,
        reads_names: bool,
    ) -> Self {
        let vocabulary = if reads_names { vocabulary.with_background() } else { vocabulary };
        let profiles = ProfileCache::new();
        Self { dictionary, vocabulary, encoder, popularity, reads_names, profiles }
    }

    pub(crate) fn profile(&self, entity: u32) -> Result<Arc<Profile>> {
        self.profile_with(entity, Some(&*self.encoder))
    }

    pub(super) fn profile_behind(&self, mask: &Mask, entity: u32) -> Result<Arc<Profile>> {
        if mask.is_bare() {
            return Profile::bare(entity, &self.dictionary.kb, &self.vocabulary).map(Arc::new);
        }
        self.profile(entity)
    }

    /// A profile that need not have its vector, which may take an encoder long.
    pub(crate) fn glance_at(&self, entity: u32) -> Result<Arc<Profile>> {
        self.profile_with(entity, None)
    }

    fn profile_with(&self, entity: u32, encoder: Option<&dyn Encoder>) -> Result<Arc<Profile>> {
        let make = || Profile::new(entity, &self.dictionary.kb, &self.vocabulary, encoder);
        self.profiles.get(entity, encoder.is_some(), make)
    }

    /// `ln(1 + popularity)`. An entity with none is taken to be as known as those that get
    /// mentioned, since someone thought it worth adding.
    pub(super) fn fame(&self, entity: u32) -> f32 {
        self.fame_behind(&Mask::default(), entity)
    }

    pub(super) fn fame_behind(&self, mask: &Mask, entity: u32) -> f32 {
        let Popularity { mean, deviation } = self.popularity;
        let popularity =
            self.dictionary.kb.popularity(entity).filter(|_| mask.short_list.is_none());
        popularity.map_or(mean + 1.5 * deviation, f32::ln_1p)
    }

    /// The entity that training linked the name to most often, or else its most popular bearer.
    pub(crate) fn most_frequent(&self, name: &Name) -> Option<u32> {
        let prior = |found: &&Candidate| (found.links, self.fame(found.entity).to_bits());
        name.direct().max_by_key(prior).map(|found| found.entity)
    }

    pub(crate) fn read(&self, window: &Window, task: Task, mask: &Mask) -> Result<Reading> {
        let passage = Passage::new(Normalised::new(window.text), &self.vocabulary);
        let mut drafts = self.drafts(&passage, window, task, mask)?;
        let likely = drafts.iter().filter(|draft| draft.features.built_in_logit() > 0.0);
        let likely: Vec<_> = likely.map(|draft| draft.range.clone()).collect();
        let context = Context::new(&passage, self.landmarks(&mut drafts)?);
        let mut shortlists: HashMap<_, Vec<Candidate>> = HashMap::default();
        for draft in &mut drafts {
            let cached = (draft.name.key.clone(), draft.role == Role::Given, draft.typing.kind);
            let is_bracketed = [draft.range.start.wrapping_sub(1), draft.range.end]
                .iter()
                .any(|&at| passage.chars().get(at) == Some(&'('));
            match shortlists.get(&cached).filter(|_| !is_bracketed) {
                Some(shortlist) => draft.name.candidates.clone_from(shortlist),
                None => {
                    self.shortlist(draft, &context, mask)?;
                    shortlists
                        .extend((!is_bracketed).then(|| (cached, draft.name.candidates.clone())));
                }
            }
        }
        let ranges: Vec<_> = drafts.iter().map(|draft| draft.range.clone()).collect();
        let states = self.encoder.spans(&passage, &ranges)?;
        let name_density =
            context.landmarks.len() as f32 * 20.0 / (passage.chars().len() + 50) as f32;
        let read =
            |(Draft { range, source, role, name, typing, address, mut features }, states)| {
                let (context, range) = (&context, &range);
                let choices = self.choices(&Subject {
                    range,
                    name: &name,
                    typing,
                    address: address.as_ref(),
                    context,
                    states: &states,
                    mask,
                })?;
                add_best(&mut features, &choices);
                features.is_given = (role == Role::Given).into();
                add_typing(&mut features, typing);
                features.in_short_list =
                    (mask.short_list.is_some() || !self.encoder.tells_topics()).into();
                features.name_density = name_density;
                add_rivals(&mut features, range, &likely);
                let (edges, words) =
                    (edge_tokens(passage.chars(), range), word_tokens(&passage, range));
                Ok(ReadSpan {
                    source,
                    key: name.key,
                    role,
                    features,
                    edges,
                    words,
                    states,
                    choices,
                })
            };
        drafts.into_iter().zip(states).map(read).collect()
    }

    /// The given spans and every spot, in order.
    fn drafts(
        &self,
        passage: &Passage,
        window: &Window,
        task: Task,
        mask: &Mask,
    ) -> Result<Vec<Draft>> {
        let text = passage.chars();
        let (mut spots, mut names) = (Vec::new(), Vec::new());
        for spot in spot(text, &self.dictionary) {
            let name = self.dictionary.look_up(key(&text[spot.range.clone()]).collect(), mask);
            if self.is_worth_reading(&name, &spot) {
                spots.push(spot);
                names.push(name);
            }
        }
        let draft = |range: Range<usize>, source, role, name, typing| {
            let features = surface_features(passage, &range, &name, &spots, &self.vocabulary);
            Draft { range, source, role, name, typing, address: None, features }
        };
        let mut drafts = Vec::new();
        let given = if let Task::Given(given) = task { given } else { &[] };
        for mark @ Mark { span: source, .. } in given {
            let range = passage.text.covering(window.in_window(source));
            if !range.is_empty() {
                let typing = if self.reads_names { mark.typing() } else { Typing::default() };
                let address = self.address(text, range.clone(), typing, mask)?;
                let range = address.as_ref().map_or(range, |it| it.last_place.clone());
                let name = self.dictionary.look_up_given(&text[range.clone()], mask);
                drafts.push(Draft {
                    address,
                    ..draft(range, source.clone(), Role::Given, name, typing)
                });
            }
        }
        let given = drafts.len();
        for (Spot { range, .. }, name) in spots.iter().zip(names) {
            let source = window.in_document(passage.text.source(range.clone()));
            let is_asked = matches!(task, Task::Spot) && window.core.contains(&source.start);
            if drafts[..given].iter().all(|given| !overlaps(&given.range, range)) {
                let role = if is_asked { Role::Spotted } else { Role::Context };
                drafts.push(draft(range.clone(), source, role, name, Typing::default()));
            }
        }
        drafts.sort_by_key(|draft| draft.source.start);
        Ok(drafts)
    }

    /// Most spots are everyday words that some title happens to spell, and reading them costs most.
    fn is_worth_reading(&self, name: &Name, spot: &Spot) -> bool {
        const EVERYDAY: f32 = 6.0;
        let is_spotted = |found: &Candidate| found.kinds.intersects(Kinds::SPOTTED | Kinds::ANCHOR);
        if name.direct().any(|found| self.dictionary.is_added(found.entity)) || name.marked > 0 {
            return true;
        }
        let is_doubtful = name.key.len() == 1 || spot.tail == Tail::Other;
        let is_everyday = is_doubtful && self.vocabulary.commonness(Term::of(&name.key)) > EVERYDAY;
        (name.nil > 0 || name.candidates.iter().any(is_spotted))
            && name.unmarked < 8
            && !is_everyday
    }

    /// Picks the surest spans, and drops the context that is not among them.
    fn landmarks(&self, drafts: &mut Vec<Draft>) -> Result<Vec<Landmark>> {
        let sureness = |draft: &Draft| match draft.role {
            Role::Given => f32::MAX,
            _ => draft.features.built_in_logit(),
        };
        let mut order: Vec<_> =
            drafts.iter().map(sureness).zip(0..).filter(|(s, _)| *s > 0.0).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut landmarks, mut chosen) = (Vec::<Landmark>::new(), Vec::new());
        for (_, at) in order {
            let Draft { range, name, role, .. }: &Draft = &drafts[at];
            let Some(likeliest) = self.most_frequent(name) else { continue };
            let clashes = |other: &Landmark| {
                overlaps(&other.range, range) || other.profile.entity == likeliest
            };
            if landmarks.len() == MOST_LANDMARKS || chosen.len() == UNMARKED_LANDMARKS {
                break;
            }
            if !landmarks.iter().any(clashes) {
                landmarks
                    .push(Landmark { range: range.clone(), profile: self.profile(likeliest)? });
                chosen.extend((*role != Role::Given).then_some(at));
            }
        }
        let mut at = 0..;
        drafts.retain(|draft| {
            at.next().is_some_and(|at| chosen.contains(&at)) || draft.role != Role::Context
        });
        Ok(landmarks)
    }
}
