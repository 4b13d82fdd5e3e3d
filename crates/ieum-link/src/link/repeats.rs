//! Links a name wherever a document repeats it, in full or shortened.
//!
//! Corpora such as Wikipedia mark only a name's first mention, so no model learns this from them.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use ieum_text::korean::{Normalised, Tail};

use super::{Link, Linker, in_parallel, selection};
use crate::Result;
use crate::names::{NameList, key};
use crate::text::{Term, Window};

/// A link under this confidence gives way to an earlier one of its name, and is not repeated.
const SETTLED: f32 = 0.6;
/// So does one under this that is by a shortened name, since a text keeps to one sense of a word
/// (Gale, Church and Yarowsky 1992).
const SURE: f32 = 0.9;

fn is_settled(link: &Link) -> bool {
    link.entity().is_some() && link.chance_of_answer() >= SETTLED
}

/// Where a name was linked: the position in the document and the link's number, in order.
type Uses = Vec<(usize, usize)>;

impl Linker {
    /// Adds the repeats of `links`, which are in order and apart, and stay so.
    pub(super) fn with_repeats(
        &self,
        windows: &[Window],
        mut links: Vec<Link>,
    ) -> Result<Vec<Link>> {
        let names = self.linked_names(windows, &links)?;
        if names.is_empty() {
            return Ok(links);
        }
        let names = NameList::new(names);
        let repeats = in_parallel(windows, |window| {
            let text = Normalised::new(window.text);
            let mut repeats = Vec::new();
            for (spot, uses) in names
                .spot(text.chars(), self.extractor.dictionary.grammar)
                .filter(|(spot, _)| spot.tail != Tail::Other)
            {
                let written = key(&text.chars()[spot.range.clone()]);
                let span = window.in_document(text.source(spot.range));
                let next = links.get(links.partition_point(|link| link.span.end <= span.start));
                // A repeat often has too little context of its own.
                let gives_way = match next {
                    Some(next) if next.span == span => !self.stands_alone(next, written)?,
                    _ => next.is_none_or(|next| span.end <= next.span.start),
                };
                if window.core.contains(&span.start) && gives_way {
                    let latest = uses.partition_point(|&(at, _)| at < span.start).saturating_sub(1);
                    repeats.push(Link { span, ..links[uses[latest].1].clone() });
                }
            }
            Ok(repeats)
        })?;
        links.splice(..0, selection::select(repeats, Link::claim));
        links.sort_by_key(|link| link.span.start);
        links.dedup_by_key(|link| link.span.start);
        Ok(links)
    }

    /// Whether a link keeps its entity, whatever the same words were linked to before.
    fn stands_alone(&self, link: &Link, written: impl Iterator<Item = char>) -> Result<bool> {
        let Some(entity) = link.entity().filter(|_| is_settled(link)) else { return Ok(false) };
        let is_sure = link.chance_of_answer() >= SURE;
        Ok(is_sure || written.eq(self.extractor.glance_at(entity)?.key.iter().copied()))
    }

    /// The keys under which the linked entities may come back. One character is too little to go by.
    fn linked_names(&self, windows: &[Window], links: &[Link]) -> Result<Vec<(Vec<char>, Uses)>> {
        let mut names: HashMap<Vec<char>, Uses> = HashMap::default();
        let mut forms: HashMap<u32, Vec<Vec<char>>> = HashMap::default();
        let mut numbers = 0..;
        for window in windows {
            let own = window.own(links, |link| link.span.start);
            let text =
                if own.is_empty() { Normalised::default() } else { Normalised::new(window.text) };
            for (link, number) in own.iter().zip(&mut numbers) {
                let Some(entity) = link.entity().filter(|_| is_settled(link)) else { continue };
                let forms = match forms.entry(entity) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(slot) => slot.insert(self.forms_of(entity)?),
                };
                let written =
                    key(&text.chars()[text.covering(window.in_window(&link.span))]).collect();
                for name in forms.iter().chain([&written]).filter(|name| name.len() > 1) {
                    names.entry(name.clone()).or_default().push((link.span.start, number));
                }
            }
        }
        Ok(names.into_iter().collect())
    }

    fn forms_of(&self, entity: u32) -> Result<Vec<Vec<char>>> {
        let profile = self.extractor.profile(entity)?;
        let is_rare =
            |word: &Vec<char>| self.extractor.vocabulary.weigh(Term::of(word)).weight > 0.55;
        let mut forms = self.extractor.dictionary.grammar.lexicon().short_forms(&profile.key);
        forms.extend(profile.personal_names().map(<[char]>::to_vec).filter(is_rare));
        forms.push(profile.key.clone());
        Ok(forms)
    }
}
