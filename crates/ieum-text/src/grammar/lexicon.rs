//! A language's lists of words, and what they say of a name or a noun.

use foldhash::HashMap;

use crate::Kind;

/// The longest word in any list.
const LONGEST: usize = 6;

/// How widely an occupation makes someone known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calling {
    /// A singer's or a statesman's.
    Public,
    /// A teacher's or a doctor's, which any list of customers has.
    Ordinary,
}

/// How a word beside a name puts its bearer in private life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It introduces a private person, a pet or a small business.
    Private,
    /// It is a junior rank, a department or a role in a form, on either side of a person's name.
    Lay,
    /// It introduces someone's relative, friend or colleague.
    Relation,
}

/// The words that linking knows of a language. All were written by a model.
#[derive(Debug)]
pub struct Lexicon {
    /// Endings that writers leave off or shorten, each with what stays of it and the fewest
    /// characters that must come before.
    pub(super) endings: &'static [(&'static str, &'static str, usize)],
    /// Starts of names as writers have them, each with the start that a title has.
    pub(super) formal_starts: &'static [(&'static str, &'static str)],
    /// Words that end the title of a place, and of an organisation, and that writers leave off.
    pub(super) dropped_ends: [&'static str; 2],
    /// Words that writers add to such a title.
    pub(super) added_ends: &'static str,
    /// How the name of a station ends, which is mostly called after something else.
    pub station: char,
    /// The commonest family names.
    pub surnames: &'static str,
    /// How words for a calling end, in their last two characters.
    pub(super) occupations: Endings<Calling>,
    /// How words for each kind of thing end.
    pub(super) kinds: Endings<Kind>,
    /// How words end that stand beside the name of someone who is seldom known.
    pub(super) standings: Endings<Standing>,
    /// How words for a team end.
    pub(super) teams: Endings<()>,
    /// How the words of a report on sport end. Those that politics shares, such as victory, are left out.
    pub(super) sport: Endings<()>,
    /// The country that writers take for granted, as titles spell it.
    pub homeland: &'static str,
    /// How what is said to someone ends.
    pub(super) utterances: Endings<()>,
    /// Words that bring one more name, with commas between them.
    pub(super) alias_words: &'static str,
    /// Likewise, those that open a bracket with a former, a later or a shorter name.
    pub gloss_words: &'static str,
    /// And those after which a description gives another name of its subject.
    pub naming_words: &'static str,
    /// Characters that end the name of a place and also stand alone as the word for its kind.
    pub(super) units: &'static str,
    /// What says "is" after a noun, where the sentence goes on.
    pub(super) linking_copulas: &'static str,
    /// Everyday nouns, with spaces between them. A list of entities that has most is an encyclopaedia.
    pub everyday: &'static str,
    /// What follows the number of a year, a month and a day.
    pub date_units: [char; 3],
    /// What comes just before a year that is counted backwards.
    pub before_the_era: &'static [char],
    /// The first characters of the particles that mark a topic, a subject and an owner.
    pub cases: [&'static str; 3],
    /// Those of the particles that join a noun to the next, and the last of such words before it.
    pub conjunctions: [&'static str; 2],
}

/// Words, each with a value, that are looked for at the end of a text. In a list, `_` stands
/// for the space before a word that ends too many others.
#[derive(Debug)]
pub(super) struct Endings<T>(HashMap<Vec<char>, T>);

impl<T: Copy> Endings<T> {
    pub(super) fn new<const N: usize>(lists: [(T, &str); N]) -> Self {
        let words = lists.into_iter().flat_map(|(value, list)| {
            list.split_whitespace()
                .map(move |word| (word.replace('_', " ").chars().collect(), value))
        });
        Self(words.collect())
    }

    /// The value of the longest that `word` ends in. Its start counts as a space.
    fn of(&self, word: &[char]) -> Option<T> {
        let (mut end, length) = ([' '; LONGEST], word.len().min(LONGEST));
        end[LONGEST - length..].copy_from_slice(&word[word.len() - length..]);
        (0..LONGEST).find_map(|at| self.0.get(&end[at..]).copied())
    }
}

impl Lexicon {
    /// A name without each ending that writers leave off: 서울 for 서울특별시, 深圳 for 深圳市.
    pub fn short_forms(&self, name: &[char]) -> Vec<Vec<char>> {
        let whole = String::from_iter(name);
        let shorten = |&(ending, kept, fewest): &(&str, &str, usize)| {
            let stem = whole.strip_suffix(ending)?;
            (stem.chars().count() >= fewest).then(|| stem.chars().chain(kept.chars()).collect())
        };
        self.endings.iter().filter_map(shorten).collect()
    }

    /// What the title of a place or an organisation may be, for its key as writers have it: 닛산자동차
    /// for 닛산, 대한민국정부 for 한국정부 or 정부, 로이터 for 로이터통신.
    pub fn formal_names(&self, key: &str, kind: Kind) -> Vec<String> {
        let mut names = vec![[self.homeland, key].concat()];
        let restart =
            |&(written, formal): &(&str, &str)| Some([formal, key.strip_prefix(written)?].concat());
        names.extend(self.formal_starts.iter().filter_map(restart));
        let dropped = self.dropped_ends[usize::from(kind == Kind::Organisation)].split(' ');
        names.extend(dropped.map(|end| [key, end].concat()));
        names.extend(
            self.added_ends.split(' ').filter_map(|end| key.strip_suffix(end).map(str::to_owned)),
        );
        names.retain(|name| name.chars().count() > 1);
        names
    }

    /// Whether a name is a family name and a given name of this language, which others will share.
    pub fn is_native_name(&self, name: &[char]) -> bool {
        matches!(name, [first, _, _] if self.is_surname(*first))
    }

    /// Whether a character is one of the commonest family names.
    pub fn is_surname(&self, character: char) -> bool {
        self.surnames.contains(character)
    }

    /// The calling that a word without its inflection names.
    pub fn calling(&self, word: &[char]) -> Option<Calling> {
        self.occupations.of(word)
    }

    /// What a word without its inflection says of a name beside it.
    pub fn standing(&self, word: &[char]) -> Option<Standing> {
        self.standings.of(word)
    }

    /// Whether a noun is a word for a team, which goes by its city's or its country's name.
    pub fn is_team(&self, noun: &[char]) -> bool {
        self.teams.of(noun).is_some()
    }

    /// Whether a word without its inflection belongs in a report on sport.
    pub fn is_of_sport(&self, word: &[char]) -> bool {
        self.sport.of(word).is_some() || self.is_team(word)
    }

    /// Whether words are a greeting, or any other sentence that is said to someone.
    pub fn is_utterance(&self, words: &[char]) -> bool {
        self.utterances.of(words).is_some()
    }

    /// Whether a name ends in the very word that a clause of its definition does, and that is a kind
    /// of place: 진주시 is a 시, which alone might be a poem.
    pub fn is_named_as_place(&self, name: &[char], definition: &[char]) -> bool {
        let [_, .., unit] = name else { return false };
        let ends_clause = |word: &[char]| {
            let mut copulas = self.linking_copulas.split(' ');
            word.strip_prefix(&[*unit])
                .is_some_and(|rest| copulas.any(|it| it.chars().eq(rest.iter().copied())))
        };
        self.units.contains(*unit)
            && (definition.ends_with(&[' ', *unit])
                || definition.split(|it| [' ', ','].contains(it)).any(ends_clause))
    }

    /// Whether a word is itself one for a kind of thing, as 공원 is and 올림픽공원 is not.
    pub fn is_sort(&self, word: &[char]) -> bool {
        self.kinds.0.contains_key(word)
    }

    /// The kind of thing that a noun is a word for, going by how it ends.
    pub fn kind_of(&self, noun: &[char]) -> Option<Kind> {
        self.kinds.of(noun).or_else(|| self.calling(noun).map(|_| Kind::Person))
    }
}
