//! Evidence from what entities are called.

mod aligner;
mod compare;
mod gather;
mod hmm;
mod index;
mod lexicon;
mod shortlist;
mod spelling;
mod starting;

pub(crate) use compare::{NameComparer, NameFeatures};
use ieum_graph::Csr;
use ieum_text::{is_significant, sino_korean};
use index::{Indexed, NameIndex};
use lexicon::{Lexicon, Translation};
use rayon::prelude::*;
pub use starting::StartingLexicon;

use crate::builtin::Knowledge;
use crate::candidates::Search;
use crate::records::Tables;
use crate::score::Scorer;
use crate::text::{Bags, Corpus, Script, ScriptCounts, View, spelled};
use crate::{Pair, Problem};

/// How likely a match must be for the lexicons to learn from it. Lower starts faster from nothing,
/// and learns more mistakes.
const TEACHES_ABOVE: f32 = 0.8;
/// The lexicons have their fill before this many matches.
const MOST_TRANSLATIONS: usize = 200_000;
/// Above this share of Latin names on both sides, characters and sounds are not worth their cost.
const MOSTLY_LATIN: f32 = 0.98;

/// What is known of one name without its partner.
#[derive(Clone, Copy, Debug)]
struct NameFacts {
    /// Equal for the same name.
    key: u32,
    /// The log of how many of its side's entities have it.
    bearers: f32,
    /// The log of its number of characters.
    length: f32,
    script: Script,
    /// For a shortened name, how unusual that is on its side. A habit tells no two things apart.
    shortened: f32,
}

#[derive(Debug)]
pub(crate) struct Names {
    /// Each entity's names. Their places here are their rows in everything else.
    facts: [Csr<NameFacts>; 2],
    /// Of words, then of characters and of sounds unless the names are in Latin letters.
    lexicons: Vec<Lexicon>,
    /// The views that are indexed and have no lexicon.
    untranslated: Vec<Corpus>,
    words: Bags,
    grams: Bags,
    numbers: Bags,
    letters: [Csr<u8>; 2],
    /// Kept only where both sides are one graph.
    texts: Option<Csr<gather::Name>>,
    index: NameIndex,
    has_learned: bool,
}

impl Names {
    pub(crate) fn new(
        problem: &Problem,
        tables: Option<&Tables>,
        knowledge: &Knowledge,
    ) -> Option<Self> {
        let graphs = &problem.graphs;
        let names = [0, 1].map(|side| gather::names(graphs, tables, side));
        names.iter().all(|names| !names.items().is_empty()).then_some(())?;
        let corpus = |view| Corpus::new(view, names.each_ref().map(Csr::items));
        let whole = corpus(View::Whole);
        let facts = facts(&names, &whole);

        let scripts: [ScriptCounts; 2] =
            facts.each_ref().map(|facts| facts.items().iter().map(|it| it.script).collect());
        let is_latin = scripts.iter().all(|scripts| scripts.share(Script::Latin) > MOSTLY_LATIN);
        let chinese = (0..2).filter(|&side| scripts[side].is_chinese_against(&scripts[1 - side]));
        let views = [View::Words, View::Characters, View::Sounds];
        let lexicon = |&view: &View| {
            let known = chinese.clone().flat_map(|side| knowledge.lexicon().counts(view, side));
            Lexicon::new(corpus(view), graphs[0].entity_count(), &known.collect::<Vec<_>>())
        };
        let lexicons: Vec<_> = views[..if is_latin { 1 } else { 3 }].iter().map(lexicon).collect();
        // A Sino-Korean word is then spelled alike on both sides.
        let read = chinese.clone().next().map(|_| {
            let read = |name: &gather::Name| name.text.chars().map(sino_korean).collect::<String>();
            names.each_ref().map(|names| names.items().par_iter().map(read).collect::<Vec<_>>())
        });
        let as_read = |view| match &read {
            Some([left, right]) => Corpus::new(view, [left, right]),
            None => corpus(view),
        };
        let grams = as_read(View::Grams);
        let (words, numbers) =
            rayon::join(|| Bags::new(&as_read(View::Words)), || Bags::new(&corpus(View::Numbers)));
        let letters = names.each_ref().map(Csr::items).map(|names| {
            Csr::build(
                names.len(),
                || (),
                |(), name, row| row.extend(spelling::letters(&names[name].text)),
            )
        });
        let texts = names.into_iter().next().filter(|_| problem.is_within());
        let mut names = Self {
            facts,
            words,
            grams: Bags::new(&grams),
            numbers,
            untranslated: std::iter::once(whole).chain(is_latin.then_some(grams)).collect(),
            lexicons,
            letters,
            texts,
            index: NameIndex::default(),
            has_learned: false,
        };
        names.index = NameIndex::new(&names.indexed(), &names.facts);
        Some(names)
    }

    fn indexed(&self) -> Vec<Indexed<'_>> {
        let translated = self.lexicons.iter().map(|lexicon| (&lexicon.corpus, Some(lexicon)));
        translated.chain(self.untranslated.iter().map(|corpus| (corpus, None))).collect()
    }

    /// Within one graph, an entity's folded names with any qualifier that they have.
    pub(crate) fn in_full(&self, entity: u32) -> impl Iterator<Item = &str> + Clone {
        let names = self.texts.iter().flat_map(move |texts| texts.row(entity as usize));
        names.filter(|name| !name.is_shortened).map(AsRef::as_ref)
    }

    pub(crate) fn propose(&self, search: &Search) -> Csr<u32> {
        self.index.propose(search, &self.indexed(), &self.facts[search.side])
    }

    /// Learns from the two names that agree best in each confident match.
    pub(crate) fn learn(&mut self, matches: &[(Pair, f32)], scorer: &Scorer) {
        let confident = matches.iter().filter(|found| found.1 > TEACHES_ABOVE);
        let matches: Vec<_> = confident.take(MOST_TRANSLATIONS).collect();
        let translations = Csr::build(
            matches.len(),
            || NameComparer::new(self),
            |comparer, at, row| {
                let ([left, right], weight) = *matches[at];
                let names = comparer.best_names([left, right], scorer);
                row.extend(names.map(|names| Translation { left_entity: left, names, weight }));
            },
        );
        let passes = if self.has_learned { 1 } else { 3 };
        self.has_learned |= !translations.items().is_empty();
        let facts = &self.facts;
        self.lexicons.par_iter_mut().filter(|_| self.has_learned).for_each(|lexicon| {
            let view = lexicon.corpus.view;
            let is_compared = |it: &&Translation| {
                is_compared(view, [0, 1].map(|side| &facts[side].items()[it.names[side] as usize]))
            };
            (0..passes)
                .for_each(|_| lexicon.learn(translations.items().iter().filter(is_compared)));
        });
    }

    /// How often the matches showed each left character written as a different right one.
    pub(crate) fn character_counts(&self) -> impl Iterator<Item = ([String; 2], f32)> {
        let of_characters = self.lexicons.iter().filter(|it| it.corpus.view == View::Characters);
        let counts = of_characters.flat_map(Lexicon::learned);
        let notable = counts.filter(|&([left, right], count)| left != right && count > 0.7);
        notable
            .filter_map(|([left, right], count)| Some(([spelled(left)?, spelled(right)?], count)))
    }
}

/// Two names in Latin letters share most of their letters and sounds by chance.
fn is_compared(view: View, names: [&NameFacts; 2]) -> bool {
    view == View::Words || names.iter().any(|name| name.script != Script::Latin)
}

fn facts(names: &[Csr<gather::Name>; 2], whole: &Corpus) -> [Csr<NameFacts>; 2] {
    let bearers = whole.counts();
    [0, 1].map(|side| {
        let mut keys = whole.tokens[side].items().iter().copied();
        let shortened = names[side].rows().filter(|names| names.iter().any(|it| it.is_shortened));
        let unusual = 1.0 - shortened.count() as f32 / (names[side].row_count() as f32 + 10.0);
        names[side].map(|name| {
            let key = keys.next().unwrap_or_default();
            let length = name.text.chars().filter(|&character| is_significant(character)).count();
            NameFacts {
                key,
                bearers: bearers[side][key as usize].ln(),
                length: (length.max(1) as f32).ln(),
                script: Script::of(&name.text),
                shortened: f32::from(name.is_shortened) * unusual,
            }
        })
    })
}
