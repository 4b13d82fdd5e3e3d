//! Which of a span's possible entities are worth scoring.

use std::ops::Range;

use ieum_text::Kind;

use super::context::{Context, Landmark};
use super::extractor::Draft;
use super::{FeatureExtractor, Role, overlaps};
use crate::Result;
use crate::names::{Candidate, Kinds, Mask, Name, back_off, suggest_full_names, suggest_people};

impl FeatureExtractor {
    /// Adds the guesses that suit the span's role, then keeps the candidates that look best at a glance.
    pub(super) fn shortlist(
        &self,
        draft: &mut Draft,
        context: &Context,
        mask: &Mask,
    ) -> Result<()> {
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
        let has_direct = name.direct().next().is_some();
        let (most_direct, most_guesses) = match role {
            Role::Given if has_direct => (24, if self.reads_names { 10 } else { 6 }),
            Role::Given => (0, 16),
            Role::Spotted => (5, 2),
            Role::Context => (3, 0),
        };
        if *role != Role::Given {
            let offered = Kinds::SPOTTED | Kinds::ANCHOR | Kinds::IN_TEXT;
            name.candidates.retain(|found| found.kinds.intersects(offered));
        } else if !has_direct {
            back_off(name, span, &self.dictionary);
        }
        // One character is a short form far more often than it is a whole name.
        if matches!(typing.kind, Some(Kind::Place | Kind::Organisation))
            && (name.key.len() == 1 || !self.names_one_of(name, typing.kind)?)
        {
            suggest_full_names(name, &self.dictionary);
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
        name.candidates.retain(|found| !mask.withholds(found.entity));

        let viewpoint = context.viewpoint(range);
        let glance = |found: &Candidate| -> Result<f32> {
            let profile = self.glance_at(found.entity)?;
            let (overlap, [agrees, clashes]) =
                (context.overlap(&profile, &viewpoint), typing.against(profile.kind));
            let bonus = |kinds, bonus: f32| bonus * f32::from(found.kinds.intersects(kinds));
            Ok(4.0 * (2.0 * overlap.all).ln_1p()
                + 3.0 * (agrees - clashes)
                + 0.7 * self.fame(found.entity)
                + 4.0 * (found.links as f32).ln_1p()
                + bonus(
                    Kinds::IN_TEXT
                        | Kinds::APPOSED
                        | Kinds::RESPELT
                        | Kinds::GLOSSED
                        | Kinds::TITLE,
                    6.0,
                )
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
