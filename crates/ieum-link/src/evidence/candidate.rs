//! The features of a span's candidates.

use std::ops::Range;

use ieum_text::{Kind, Standing, is_hanzi};

use super::address::Address;
use super::context::{Context, Viewpoint};
use super::{CandidateFeatures, Choice, FeatureExtractor, Profile, Typing};
use crate::Result;
use crate::encoder::{SpanStates, dot};
use crate::names::{Candidate, Kinds, Mask, Name, dice, likeness, sounds};
use crate::text::Term;

/// A span with everything that its candidates are judged against.
pub(super) struct Subject<'a> {
    pub(super) range: &'a Range<usize>,
    pub(super) name: &'a Name,
    pub(super) typing: Typing,
    pub(super) address: Option<&'a Address>,
    pub(super) context: &'a Context<'a>,
    pub(super) states: &'a SpanStates,
    pub(super) mask: &'a Mask<'a>,
}

impl FeatureExtractor {
    /// NIL, then each candidate.
    pub(super) fn choices(&self, subject: &Subject) -> Result<Vec<Choice>> {
        let Subject { name, context, mask, .. } = subject;
        let (viewpoint, own_sounds) = (context.viewpoint(subject.range), sounds(&name.key));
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
            if candidate.kinds.intersects(Kinds::SIMILAR | Kinds::PART | Kinds::SOUNDED)
                && let (Some(own), Some(title)) = (&own_sounds, sounds(&profile.key))
            {
                features.shared_sounds = dice(own, &title, 2);
                features.sound_likeness = likeness(own, &title);
            }
            add_overlap(&mut features, context, &viewpoint, &profile);
            if features.adjacent_overlap == 0.0 {
                features.introduced_as_private = self.privacy(&profile, &viewpoint);
            }
            if self.reads_names {
                add_parts(&mut features, subject, &viewpoint, &profile);
                add_currency(&mut features, context, &profile);
                if is_other_full_name(candidate.kinds, name, &profile) {
                    features = as_if_the_title(features, &profile);
                }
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

    /// How surely the words beside a name put its bearer in private life, where this entity is not.
    fn privacy(&self, profile: &Profile, viewpoint: &Viewpoint) -> f32 {
        // A list of staff, customers or shops is there for just such names.
        let is_famous = !self.dictionary.is_chosen(profile.entity)
            || profile.is_public_figure
            || profile.kind == Some(Kind::Work);
        match viewpoint.standing.filter(|_| is_famous) {
            Some(Standing::Private) => 1.0,
            Some(Standing::Lay) if profile.is_human => 1.0,
            // A sentence cut from the news may leave out whose wife she is.
            Some(Standing::Relation) if profile.is_human => 0.85,
            _ => 0.0,
        }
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
        by_sound: by(Kinds::SOUNDED),
        by_completion: by(Kinds::COMPLETED),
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

/// How the span and the title hold one another.
fn add_parts(
    features: &mut CandidateFeatures,
    subject: &Subject,
    viewpoint: &Viewpoint,
    profile: &Profile,
) {
    let (key, title, passage) = (&subject.name.key, &profile.key, subject.context.passage);
    let terms = passage.terms_in(viewpoint.words.clone());
    features.span_coverage =
        terms.iter().filter(|it| profile.has(it.term)).count() as f32 / terms.len().max(1) as f32;
    if key != title {
        features.starts_span = key.starts_with(title).into();
        features.ends_span = key.ends_with(title).into();
        features.extends_span = title.starts_with(key).into();
        features.ends_in_span = title.ends_with(key).into();
        let sort = passage.grammar.lexicon().kind_of(key);
        features.span_ends_in_its_kind = (sort.is_some() && sort == profile.kind).into();
    }
    if let Some(address) = subject.address {
        features.within_address = address.holds(profile).into();
        features.outside_address = (1.0 - features.within_address) * features.has_description;
    }
}

/// What makes an entity likelier in the text of today, whatever its name.
fn add_currency(features: &mut CandidateFeatures, context: &Context, profile: &Profile) {
    [features.titled_as_domestic, features.described_as_domestic] =
        profile.is_domestic.map(f32::from);
    [features.is_living, features.is_dead, features.is_team] =
        [profile.is_living, profile.is_dead, profile.is_team].map(f32::from);
    (features.in_sport, features.team_in_sport) = (context.sport, context.sport * features.is_team);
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
    let lacks_legal_form = kinds.contains(Kinds::BASE) && !profile.has_qualifier;
    (name.key != profile.key || lacks_legal_form)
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
        by_sound: 0.0,
        by_completion: 0.0,
        span_coverage: 1.0,
        starts_span: 0.0,
        ends_span: 0.0,
        extends_span: 0.0,
        ends_in_span: 0.0,
        span_ends_in_its_kind: 0.0,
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
