//! The features of a span's candidates.

use std::ops::Range;

use ieum_text::{Kind, is_hanzi, romanise, sound_class};

use super::context::{Context, Viewpoint};
use super::{CandidateFeatures, Choice, FeatureExtractor, Profile, Typing};
use crate::Result;
use crate::encoder::{SpanStates, dot};
use crate::names::{Candidate, Kinds, Mask, Name, dice};
use crate::text::Term;

/// A span with everything that its candidates are judged against.
pub(super) struct Subject<'a> {
    pub(super) range: &'a Range<usize>,
    pub(super) name: &'a Name,
    pub(super) typing: Typing,
    pub(super) context: &'a Context<'a>,
    pub(super) states: &'a SpanStates,
    pub(super) mask: &'a Mask<'a>,
}

impl FeatureExtractor {
    /// NIL, then each candidate.
    pub(super) fn choices(&self, subject: &Subject) -> Result<Vec<Choice>> {
        let Subject { name, context, mask, .. } = subject;
        let viewpoint = context.viewpoint(subject.range);
        let fame = |candidate: &Candidate| self.fame_behind(mask, candidate.entity);
        let direct_fame = name.direct().map(|found| fame(found).exp()).sum::<f32>();
        let links = name.direct().map(|found| found.links).sum::<u32>() + name.nil;

        let mut choices = Vec::with_capacity(name.candidates.len() + 1);
        let features = CandidateFeatures { is_nil: 1.0, ..CandidateFeatures::default() };
        choices.push(Choice { features, profile: None, is_familiar: false });
        for candidate in &name.candidates {
            let profile = self.profile_behind(mask, candidate.entity)?;
            let entity_links = self.dictionary.entity_links(candidate, mask);
            let rivals = direct_fame + f32::from(!candidate.is_direct()) * fame(candidate).exp();
            let mut features = CandidateFeatures {
                name_links: (candidate.links as f32).ln_1p(),
                name_link_share: candidate.links as f32 / (links + 1) as f32,
                entity_links: (entity_links as f32).ln_1p(),
                popularity: self.popularity.standardise(fame(candidate)),
                popularity_share: (fame(candidate) - rivals.ln()).max(-8.0),
                ..name_features(subject, candidate.kinds, &profile)
            };
            add_overlap(&mut features, context, &viewpoint, &profile);
            if self.reads_names && is_other_full_name(candidate.kinds, name, &profile) {
                features = as_if_the_title(features, &profile);
            }
            add_years(&mut features, &context.years, &profile.years);
            add_kinds(&mut features, subject, &viewpoint, &profile);
            if mask.short_list.is_none() {
                self.add_topics(&mut features, subject, &viewpoint, &profile);
            }
            let is_familiar = entity_links >= self.dictionary.anchors.links(candidate.entity) / 2;
            choices.push(Choice { features, profile: Some(profile), is_familiar });
        }
        add_gaps(&mut choices[1..]);
        Ok(choices)
    }

    fn add_topics(
        &self,
        features: &mut CandidateFeatures,
        subject: &Subject,
        viewpoint: &Viewpoint,
        profile: &Profile,
    ) {
        let SpanStates { start, end, whole } = subject.states;
        [features.topic_before, features.topic_after, features.topic] =
            [start, end, whole].map(|state| dot(state, &profile.vector));
        let is_tail = |head: u32, tail: u32| {
            let triples = self.dictionary.kb.triples_from(head);
            triples.binary_search_by_key(&tail, |triple| triple[2]).is_ok()
        };
        let (mut others, mut triples) = (0.0f32, 0.0f32);
        for (bit, landmark) in subject.context.landmarks.iter().enumerate() {
            let other = &landmark.profile;
            if viewpoint.landmarks >> bit & 1 == 1 && other.entity != profile.entity {
                let cosine = dot(&other.vector, &profile.vector);
                features.landmark_topic += cosine;
                features.nearest_landmark_topic = features.nearest_landmark_topic.max(cosine);
                others += 1.0;
                let forward = profile.triples > 0 && is_tail(profile.entity, other.entity);
                let backward = other.triples > 0 && is_tail(other.entity, profile.entity);
                triples += f32::from(forward || backward);
            }
        }
        features.landmark_topic /= others.max(1.0);
        features.landmark_triples = triples.ln_1p();
    }
}

fn name_features(subject: &Subject, kinds: Kinds, profile: &Profile) -> CandidateFeatures {
    let key = &subject.name.key;
    let by = |kind| f32::from(kinds.contains(kind));
    CandidateFeatures {
        by_title: by(Kinds::TITLE),
        by_base: by(Kinds::BASE),
        by_alias: by(Kinds::ALIAS),
        by_description: by(Kinds::DESCRIBED),
        by_shortening: by(Kinds::SHORTENED),
        by_last_words: by(Kinds::LAST_WORDS),
        by_first_words: by(Kinds::FIRST_WORDS),
        by_inner_word: by(Kinds::INNER_WORD),
        by_anchor: by(Kinds::ANCHOR),
        by_text: by(Kinds::IN_TEXT),
        by_respelling: by(Kinds::RESPELT),
        by_part: by(Kinds::PART),
        by_similarity: by(Kinds::SIMILAR),
        by_abbreviation: by(Kinds::ABBREVIATED),
        abbreviated_share: by(Kinds::ABBREVIATED)
            * (key.len() as f32 / profile.key.len().max(1) as f32).min(1.0),
        starts_alike: profile
            .name
            .split(|&it| it == ' ')
            .any(|word| word.first() == key.first())
            .into(),
        by_apposition: by(Kinds::APPOSED),
        title_rarity: profile.title_rarity,
        by_gloss: by(Kinds::GLOSSED),
        shared_sounds: if kinds.intersects(Kinds::SIMILAR | Kinds::PART) {
            dice(&sounds(key), &sounds(&profile.key), 2)
        } else {
            0.0
        },
        describes_span: profile.describes(Term::of(key)).into(),
        ends_alike: (key.last() == profile.key.last()).into(),
        has_description: (profile.length > 1).into(),
        same_spelling: f32::from(
            subject.context.passage.chars()[subject.range.clone()] == profile.name,
        ),
        shared_bigrams: dice(key, &profile.key, 2),
        shared_characters: dice(key, &profile.key, 1),
        length_ratio: ((profile.key.len() + 1) as f32 / (key.len() + 1) as f32).ln(),
        triples: (profile.triples as f32).ln_1p(),
        has_qualifier: profile.has_qualifier.into(),
        is_person: profile.is_person.into(),
        description_length: (profile.length.clamp(20, 200) as f32 / 100.0).ln(),
        ..CandidateFeatures::default()
    }
}

fn sounds(key: &[char]) -> Vec<u8> {
    romanise(key.iter().copied()).map(sound_class).collect()
}

/// An alias, the title without a legal form or punctuation, in Hanja, or among brackets.
fn is_other_full_name(kinds: Kinds, name: &Name, profile: &Profile) -> bool {
    /// Any other mark may be part of a name, as in C#.
    const BRACKETS: &str = "()[]<>〈〉《》「」『』【】'\"‘’“”";
    let is_in_hanja = kinds.intersects(Kinds::DESCRIBED | Kinds::RESPELT)
        && name.key.iter().all(|&it| is_hanzi(it))
        && name.key.len() == profile.key.len();
    let is_bracketed = kinds.contains(Kinds::RESPELT)
        && name.key.split(|&it| BRACKETS.contains(it)).any(|part| part == profile.key);
    name.key != profile.key
        && (is_in_hanja || is_bracketed || kinds.intersects(Kinds::ALIAS | Kinds::BASE))
}

/// Corpora have few such names, and a scorer would hold their spelling against them.
fn as_if_the_title(features: CandidateFeatures, profile: &Profile) -> CandidateFeatures {
    CandidateFeatures {
        by_title: (!profile.has_qualifier).into(),
        by_base: profile.has_qualifier.into(),
        by_alias: 0.0,
        by_respelling: 0.0,
        same_spelling: 1.0,
        shared_bigrams: 1.0,
        shared_characters: 1.0,
        length_ratio: 0.0,
        starts_alike: 1.0,
        ends_alike: 1.0,
        describes_span: 0.0,
        omitted_rarity: 0.0,
        ..features
    }
}

fn add_overlap(
    features: &mut CandidateFeatures,
    context: &Context,
    viewpoint: &Viewpoint,
    profile: &Profile,
) {
    /// Words enough to expect some sign of whom they are about.
    const TELLING_WORDS: f32 = 6.0;
    let overlap = context.overlap(profile, viewpoint);
    features.overlap = (2.0 * overlap.all).ln_1p();
    features.overlap_cosine = 5.0 * overlap.all / (profile.mass * context.mass).sqrt().max(1.0);
    features.rare_overlap = (4.0 * overlap.rare).ln_1p();
    features.word_overlap = (2.0 * overlap.words).ln_1p();
    features.number_overlap = (4.0 * overlap.numbers).ln_1p();
    features.rarest_shared = overlap.rarest;
    features.near_overlap = (2.0 * overlap.near).ln_1p();
    features.adjacent_overlap = overlap.adjacent;
    features.other_occupation = f32::from(viewpoint.follows_occupation && overlap.adjacent == 0.0);
    features.omitted_rarity = overlap.omitted;
    // A list of staff or customers has people with such roles, but gives them no calling or lifetime.
    let is_private = viewpoint.follows_private_role || viewpoint.has_lay_role && profile.is_human;
    features.introduced_as_private = f32::from(is_private && overlap.adjacent == 0.0);
    features.qualifier_coverage = overlap.qualifier.share();
    features.title_coverage = overlap.title.share();
    features.landmark_overlap = overlap.with_landmarks.ln_1p();
    features.landmark_naming = overlap.title_by_landmarks.share();
    let other_words = (context.passage.words.len() - viewpoint.words.len()) as f32;
    let has_namesakes = (profile.is_person || profile.has_qualifier) && profile.length > 1;
    features.doubt = f32::from(has_namesakes)
        * (other_words / TELLING_WORDS).min(1.0)
        * (-4.0 * overlap.all).exp();
}

fn add_kinds(
    features: &mut CandidateFeatures,
    subject: &Subject,
    viewpoint: &Viewpoint,
    profile: &Profile,
) {
    [features.kind_person, features.kind_place, features.kind_organisation, features.kind_work] =
        [Kind::Person, Kind::Place, Kind::Organisation, Kind::Work]
            .map(|kind| (profile.kind == Some(kind)).into());
    [features.kind_agrees, features.kind_clashes] = subject.typing.against(profile.kind);
    features.introduced_as_other =
        viewpoint.introduced_as.zip(profile.kind).is_some_and(|(a, b)| a != b).into();
    let passage = subject.context.passage;
    features.for_anonymised = passage.grammar.is_anonymised(passage.chars(), subject.range).into();
}

fn add_years(features: &mut CandidateFeatures, in_text: &[i32], in_description: &[i32]) {
    const LIFETIME: i32 = 90;
    let (Some(&born), false) = (in_description.first(), in_text.is_empty()) else { return };
    let died =
        in_description.get(1).filter(|&&died| died > born + 20).map_or(born + LIFETIME, |d| d + 5);
    let share = |holds: &dyn Fn(i32) -> bool| {
        in_text.iter().filter(|&&year| holds(year)).count() as f32 / in_text.len() as f32
    };
    let distances = in_text.iter().flat_map(|a| in_description.iter().map(move |b| (a - b).abs()));
    features.has_years = 1.0;
    features.year_distance = (distances.min().unwrap_or(0) as f32).ln_1p() / 2.0 - 1.0;
    features.years_in_life = share(&|year| (born..=died).contains(&year));
    features.years_before_life = share(&|year| year < born);
}

fn add_gaps(choices: &mut [Choice]) {
    let compared = |f: &CandidateFeatures| {
        [
            f.overlap,
            4.0 * f.topic,
            4.0 * f.landmark_topic,
            f.popularity,
            f.qualifier_coverage,
            f.overlap_cosine,
        ]
    };
    let best = choices.iter().fold([f32::MIN; 6], |best, choice| {
        std::array::from_fn(|at| best[at].max(compared(&choice.features)[at]))
    });
    for Choice { features, .. } in choices {
        let own = compared(features);
        [
            features.overlap_gap,
            features.topic_gap,
            features.landmark_gap,
            features.popularity_gap,
            features.qualifier_gap,
            features.cosine_gap,
        ] = std::array::from_fn(|at| own[at] - best[at]);
    }
}
