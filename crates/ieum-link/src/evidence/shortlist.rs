//! Which of a span's possible entities are worth scoring.

use std::ops::Range;

use ieum_text::Kind;

use super::context::{Context, Landmark};
use super::extractor::Draft;
use super::{FeatureExtractor, Role, overlaps};
use crate::Result;
use crate::names::{
    Candidate, Kinds, Mask, Name, back_off, suggest_formal_names, suggest_full_names,
    suggest_people, suggest_sound_alikes,
};

impl FeatureExtractor {
    /// Adds the guesses that suit the span's role, then keeps the candidates that look best at a glance.
    pub(super) fn shortlist(
        &self,
        draft: &mut Draft,
        context: &Context,
        mask: &Mask,
    ) -> Result<()> {
        let (most_direct, most_guesses) = match draft.role {
            Role::Given if draft.name.direct().next().is_none() => (0, 16),
            Role::Given => (24, if self.reads_names { 10 } else { 6 }),
            Role::Spotted => (5, 2),
            Role::Context => (3, 0),
        };
        self.add_guesses(draft, context)?;
        draft.name.candidates.retain(|found| !mask.withholds(found.entity));
        if self.reads_names && draft.role == Role::Given {
            self.drop_those_named_after(&mut draft.name)?;
        }
        self.keep_best(draft, context, [most_direct, most_guesses])
    }

    fn add_guesses(&self, draft: &mut Draft, context: &Context) -> Result<()> {
        let Draft { range, name, role, typing, .. } = draft;
        let span = &context.passage.chars()[range.clone()];
        for Landmark { profile, range: full } in &context.landmarks {
            let words = context.passage.chars()[full.clone()].split(|&character| character == ' ');
            let mut parts =
                words.filter(|word| word.len() < full.len()).chain(profile.personal_names());
            if span.len() > 1 && !overlaps(full, range) && parts.any(|part| part == span) {
                name.suggest(profile.entity, Kinds::IN_TEXT);
            }
        }
        if *role != Role::Given {
            let offered = Kinds::SPOTTED | Kinds::ANCHOR | Kinds::IN_TEXT;
            name.candidates.retain(|found| found.kinds.intersects(offered));
        } else if name.direct().next().is_none() {
            back_off(name, span, &self.dictionary);
            if self.reads_names {
                suggest_sound_alikes(name, &self.dictionary);
            }
        }
        if let Some(kind @ (Kind::Place | Kind::Organisation)) = typing.kind {
            // One character is a short form far more often than it is a whole name.
            if name.key.len() == 1 || !self.names_one_of(name, typing.kind)? {
                suggest_full_names(name, &self.dictionary);
            }
            suggest_formal_names(name, kind, &self.dictionary);
        }
        if typing.kind == Some(Kind::Person) && !self.names_one_of(name, typing.kind)? {
            suggest_people(name, span, &self.dictionary);
        }
        let text = context.passage.chars();
        for other in context.landmarks.iter().filter(|_| self.reads_names) {
            let brackets = |first: &Range<usize>, second: &Range<usize>| {
                first.end < second.start
                    && self.dictionary.grammar.opens_alias(&text[first.end..second.start])
            };
            if brackets(&other.range, range) || brackets(range, &other.range) {
                name.suggest(other.profile.entity, Kinds::APPOSED);
            }
        }
        Ok(())
    }

    fn keep_best(
        &self,
        draft: &mut Draft,
        context: &Context,
        [most_direct, most_guesses]: [usize; 2],
    ) -> Result<()> {
        let Draft { range, name, typing, .. } = draft;
        let viewpoint = context.viewpoint(range);
        let respelt = Kinds::RESPELT | Kinds::GLOSSED | Kinds::SOUNDED | Kinds::COMPLETED;
        let glance = |found: &Candidate| -> Result<f32> {
            let profile = self.glance_at(found.entity)?;
            let (overlap, [agrees, clashes]) =
                (context.overlap(&profile, &viewpoint), typing.against(profile.kind));
            let bonus = |kinds, bonus: f32| bonus * f32::from(found.kinds.intersects(kinds));
            Ok(4.0 * (2.0 * overlap.all).ln_1p()
                + 3.0 * (agrees - clashes)
                + 9.0 * context.sport * f32::from(self.reads_names && profile.is_team)
                + 0.7 * self.fame(found.entity)
                + 4.0 * (found.links as f32).ln_1p()
                + bonus(Kinds::IN_TEXT | Kinds::APPOSED | Kinds::TITLE | respelt, 6.0)
                + bonus(Kinds::SPOTTED | Kinds::PART | Kinds::SIMILAR, 3.0))
        };
        let best = |group: &[Candidate], most: usize| -> Result<Vec<Candidate>> {
            if group.len() <= most || most == 0 {
                return Ok(group.iter().take(most).copied().collect());
            }
            let scored = group.iter().map(|found| Ok((glance(found)?, *found)));
            let mut scored = scored.collect::<Result<Vec<_>>>()?;
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            Ok(scored.into_iter().take(most).map(|(_, found)| found).collect())
        };
        let (direct, guesses) = name.candidates.split_at(name.direct().count());
        name.candidates = [best(direct, most_direct)?, best(guesses, most_guesses)?].concat();
        Ok(())
    }

    /// Drops the guesses that are only called after what the name means: an affair after a name that
    /// ends in its own sort, as 보라매병원 does, and a station after anything that is known.
    fn drop_those_named_after(&self, name: &mut Name) -> Result<()> {
        let lexicon = self.dictionary.grammar.lexicon();
        let sort =
            lexicon.kind_of(&name.key).filter(|it| matches!(it, Kind::Place | Kind::Organisation));
        let is_shared =
            name.candidates.iter().filter(|it| it.kinds.intersects(Kinds::SPOTTED)).count() > 1;
        if sort.is_none() && !is_shared {
            return Ok(());
        }
        let mut kept = Vec::new();
        for found in &name.candidates {
            let title = &self.glance_at(found.entity)?.key;
            let is_named_after = match title.strip_prefix(&name.key[..]) {
                _ if found.is_direct() || self.dictionary.is_chosen(found.entity) => false,
                Some(&[end]) if end == lexicon.station => true,
                // 의정부 only seems to end in "government", and is short for its city.
                Some(_) if found.kinds.contains(Kinds::SHORTENED) => false,
                Some(_) => sort.is_some() && lexicon.kind_of(title) != sort,
                None => false,
            };
            kept.extend((!is_named_after).then_some(*found));
        }
        name.candidates = kept;
        Ok(())
    }

    /// Whether one of the first few entities that have exactly this name is of this kind.
    fn names_one_of(&self, name: &Name, kind: Option<Kind>) -> Result<bool> {
        for found in name.direct().take(8) {
            if self.glance_at(found.entity)?.kind == kind {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
