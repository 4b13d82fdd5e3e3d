//! The features, each with the weight that it has before training.
//!
//! Those weights are the whole model of a linker that finds mentions as its corpus does and has no
//! corpus. Weights are stored by a feature's name, and one that a stored linker lacks weighs
//! nothing. So a new feature starts at zero, and no starting weight may change.

macro_rules! features {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $field:ident = $weight:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub(crate) struct $name {
            $($(#[$note])* pub(crate) $field: f32,)*
        }

        impl $name {
            pub(crate) const NAMES: &[&str] = &[$(stringify!($field)),*];
            pub(crate) const COUNT: usize = Self::NAMES.len();
            pub(crate) const BUILT_IN: [f32; Self::COUNT] = [$($weight),*];

            pub(crate) fn values(&self) -> [f32; Self::COUNT] {
                [$(self.$field),*]
            }
        }
    };
}

features! {
    /// Of one answer for a span. The weighted sum is its logit, beside zero for NIL.
    CandidateFeatures {
        is_nil = 0.0,

        // How the name relates to the entity: one for each of `Kinds`.
        by_title = 2.0,
        by_base = 1.2,
        by_alias = 3.0,
        by_description = 1.0,
        by_shortening = 1.0,
        by_last_words = -2.0,
        by_first_words = -2.5,
        by_inner_word = -3.5,
        by_anchor = 1.0,
        by_text = 4.0,
        by_respelling = 2.0,
        by_part = -2.5,
        by_similarity = -3.0,
        same_spelling = 0.5,
        shared_bigrams = 0.5,
        shared_characters = 0.5,
        /// The logarithm of the title's length over the span's.
        length_ratio = 0.0,
        has_qualifier = 0.0,
        is_person = 0.0,

        // Priors. Counts are logarithms.
        name_links = 0.7,
        name_link_share = 1.0,
        entity_links = 0.1,
        popularity = 0.3,
        /// The logarithm of its share of the direct candidates' popularity.
        popularity_share = 0.4,
        description_length = 0.0,
        /// The triples that it heads.
        triples = 0.0,

        // Terms that its description shares with the text, the span's own aside.
        overlap = 1.5,
        overlap_cosine = 1.0,
        rare_overlap = 0.5,
        word_overlap = 0.0,
        number_overlap = 0.0,
        rarest_shared = 0.0,
        near_overlap = 1.0,
        /// The weight of a shared term in the very next or previous word, as in 가수 이승철.
        adjacent_overlap = 1.5,
        /// That word is an occupation, and the description has none of it.
        other_occupation = -2.5,
        qualifier_coverage = 1.0,
        /// Of the title's terms that the span lacks.
        title_coverage = 1.0,
        /// It is one of many who bear such a name, and a text with much to say says nothing of it.
        doubt = -4.5,

        // The years of the text beside those of its description.
        has_years = 0.0,
        year_distance = -0.5,
        years_in_life = 0.5,
        years_before_life = -0.5,

        // Cosines of the encoder's vectors.
        topic = 3.0,
        topic_before = 0.5,
        topic_after = 0.5,

        // The entities that the text surely mentions elsewhere.
        landmark_triples = 1.0,
        landmark_overlap = 0.3,
        /// How much of its title their descriptions hold.
        landmark_naming = 0.5,
        landmark_topic = 1.0,
        nearest_landmark_topic = 0.0,

        // How far it is behind the best of the candidates.
        overlap_gap = 0.0,
        qualifier_gap = 0.0,
        cosine_gap = 0.0,
        topic_gap = 0.0,
        landmark_gap = 0.0,
        popularity_gap = 0.0,

        /// The span keeps some of its title's characters, and the share that it keeps.
        by_abbreviation = 0.0,
        abbreviated_share = 0.0,
        /// The weight of the rarest word of its title that the text lacks. A country weighs little.
        omitted_rarity = 0.0,
        /// That of the rarest word of its title: what other descriptions often name is well known.
        title_rarity = 0.0,
        starts_alike = 0.0,
        ends_alike = 0.0,
        /// One of the two stands in brackets just after the other.
        by_apposition = 0.0,
        /// A description gives the span as another name of it.
        by_gloss = 0.0,
        /// Of a guess: the runs of sounds that its title shares with the span, as two spellings of a foreign name do.
        shared_sounds = 0.0,
        /// Its description uses the span.
        describes_span = 0.0,
        has_description = 0.0,

        // What kind of thing it is, and how sure the finder is that the span is of that kind or of another.
        kind_person = 0.0,
        kind_place = 0.0,
        kind_organisation = 0.0,
        kind_work = 0.0,
        kind_agrees = 0.0,
        kind_clashes = 0.0,
        /// The word before the span says what kind of thing it is, and this is of another.
        introduced_as_other = 0.0,
        /// A word beside it is a private person's role or a kind of shop, and its description lacks it.
        introduced_as_private = 0.0,
        /// The span is disguised, as A씨 is.
        for_anonymised = 0.0,

        /// Its title is the span with a word that writers leave out, or without one that they add.
        by_completion = 0.0,
        /// Its title has the span's consonants, and how alike the two sound.
        by_sound = 0.0,
        sound_likeness = 0.0,
        /// The share of the span's terms that its title or description has: 미국 연방수사국.
        span_coverage = 0.0,
        /// Its name is how the span starts, or how it ends, or the span is how its name does.
        starts_span = 0.0,
        ends_span = 0.0,
        extends_span = 0.0,
        ends_in_span = 0.0,
        /// The span is its name and then a word for its kind: 헤이글 장관.
        span_ends_in_its_kind = 0.0,
        /// The span is an address, and its description has one of the wider places, or none.
        within_address = 0.0,
        outside_address = 0.0,
        /// Its title, or its description, has the country of the language, which goes without saying.
        titled_as_domestic = 0.0,
        described_as_domestic = 0.0,
        is_living = 0.0,
        is_dead = 0.0,
        is_team = 0.0,
        /// How much the text has of the words of sport, for a team and for any entity.
        team_in_sport = 0.0,
        in_sport = 0.0,
    }
}

features! {
    /// Of a span. The weighted sum is the logit of its being a mention.
    SpanFeatures {
        bias = -1.5,
        is_given = 0.0,
        /// The logarithm of the characters in its key.
        length = 2.0,
        is_one_character = 0.0,
        is_two_characters = 0.0,
        words = 0.0,
        is_foreign = -0.5,
        has_digits = 0.0,
        is_date = 0.0,
        before_particle = 0.5,
        /// The particle marks a topic or a subject, which a text has often introduced before.
        is_topic = 0.0,
        is_subject = 0.0,
        is_owner = 0.0,
        /// A particle or a conjunction joins it to a neighbour.
        is_joined = 0.0,
        in_brackets = 0.0,
        /// The word before it is a bare noun, as a title is.
        after_noun = 0.0,
        inside_compound = -3.5,
        is_quoted = 1.0,
        before_bracket = 0.5,
        /// Its last syllables could be particles after a shorter spot.
        ends_like_particle = 0.0,
        inside_longer_spot = -2.0,
        holds_shorter_spot = 0.0,
        is_repeat = 0.0,
        repeats = 0.0,
        /// A quarter of the logarithm of the number of descriptions that use it as a word.
        commonness = -1.2,
        /// The weights of its rarest word and of its commonest.
        rarest_word = 0.0,
        commonest_word = 0.0,
        /// Another spot is the word before, or the word after.
        after_spot = 0.0,
        before_spot = 0.0,
        /// A comma or a middle dot is on either side.
        is_listed = 0.0,
        starts_sentence = 0.0,
        position = 0.0,
        text_length = 0.0,
        /// How thick the window is with landmarks.
        name_density = 0.0,
        /// The other spans, in all and nearby, that the built-in weights take for mentions.
        rivals = 0.0,
        near_rivals = 0.0,
        /// Other words with its rarest word's stem, before it and anywhere.
        earlier_echoes = 0.0,
        echoes = 0.0,

        // Its usage in training. Counts are logarithms.
        marked = 0.5,
        unmarked = -0.5,
        marked_share = 0.0,
        links = 0.3,
        nil_share = 0.0,

        // Its candidates.
        has_exact = 1.5,
        has_title = 0.0,
        direct_candidates = 0.0,
        has_none = 0.0,
        /// Some candidate is spelt with the same spaces and marks, or has an alias or an anchor.
        same_spelling = 1.0,
        best_popularity = 0.0,
        best_entity_links = 0.0,
        best_triples = 0.0,
        best_overlap = 0.5,
        best_topic = 0.0,
        best_landmark_topic = 0.0,
        best_shared_bigrams = 0.0,
        best_landmark_naming = 0.0,
        best_landmark_overlap = 0.0,
        best_overlap_cosine = 0.0,
        has_person = 0.0,

        // The chance that it is a name of each type.
        as_person = 0.0,
        as_place = 0.0,
        as_organisation = 0.0,
        /// An age follows in brackets.
        before_age = 0.0,
        /// The knowledge base is a short list, with no encoder to tell topics.
        in_short_list = 0.0,
    }
}

impl SpanFeatures {
    /// The logit by the built-in weights.
    pub(crate) fn built_in_logit(&self) -> f32 {
        self.values().iter().zip(Self::BUILT_IN).map(|(value, weight)| value * weight).sum()
    }
}
