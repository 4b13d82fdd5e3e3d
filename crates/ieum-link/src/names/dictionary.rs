//! Looks a name up in every shard and in the training counts.

use std::sync::Arc;

use foldhash::HashMap;
use ieum_store::kb::KnowledgeBase;
use ieum_text::{Grammar, without_legal_form};
use quick_cache::sync::Cache;

use super::index::key_of;
use super::{Anchors, Kinds, Mask, Usage, key, language_of};

/// The most entities of one shard that a name offers, the most popular first.
const MOST_NAMESAKES: usize = 20_000;
/// The most short forms whose full names are remembered.
const MOST_SHORT_FORMS: usize = 1 << 14;

/// Everything that knows names.
#[derive(Clone, Debug)]
pub(crate) struct Dictionary {
    pub(crate) kb: KnowledgeBase,
    pub(crate) anchors: Anchors,
    pub(crate) grammar: &'static dyn Grammar,
    /// From one for a list that holds only what its maker wants found, to zero for an
    /// encyclopaedia, which has an entry for nearly every word.
    pub(crate) deliberateness: f32,
    /// What recent short forms may stand for. The search reads much of the index, and names recur.
    pub(super) full_names: Arc<Cache<Vec<char>, Arc<[u32]>>>,
}

/// An entity that a name may mean.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Candidate {
    pub(crate) entity: u32,
    pub(crate) kinds: Kinds,
    /// Training documents that link this name to it.
    pub(crate) links: u32,
    /// Training documents that link this name to it and that a mask hides.
    hidden_links: u32,
}

/// What is known of a name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub(crate) key: Vec<char>,
    /// Each entity once, those that it names exactly or was linked to first.
    pub(crate) candidates: Vec<Candidate>,
    /// Training documents with each [`Usage`] that is no link.
    pub(crate) nil: u32,
    pub(crate) marked: u32,
    pub(crate) unmarked: u32,
}

impl Candidate {
    pub(crate) fn new(entity: u32, kinds: Kinds) -> Self {
        Self { entity, kinds, ..Self::default() }
    }

    /// Whether it is more than a guess by back-off.
    pub(crate) fn is_direct(&self) -> bool {
        self.kinds.intersects(Kinds::EXACT | Kinds::ANCHOR)
    }
}

impl Name {
    /// Adds a guess, or one more reason for a candidate that is there already.
    pub(crate) fn suggest(&mut self, entity: u32, kinds: Kinds) {
        match self.candidates.iter_mut().find(|candidate| candidate.entity == entity) {
            Some(candidate) => candidate.kinds |= kinds,
            None => self.candidates.push(Candidate::new(entity, kinds)),
        }
    }

    pub(crate) fn direct(&self) -> impl Iterator<Item = &Candidate> + Clone {
        self.candidates.iter().take_while(|candidate| candidate.is_direct())
    }
}

impl Dictionary {
    pub(crate) fn new(kb: KnowledgeBase, anchors: Anchors) -> Self {
        let grammar = language_of(&kb).grammar();
        let is_title = |word: &&str| {
            let mut postings =
                kb.shards().iter().take(1).flat_map(|(_, shard)| shard.names().get(word.chars()));
            postings.any(|[_, kinds]| kinds & Kinds::EXACT.bits() != 0)
        };
        let everyday = grammar.lexicon().everyday.split(' ');
        let share = everyday.clone().filter(is_title).count() as f32 / everyday.count() as f32;
        let full_names = Arc::new(Cache::new(MOST_SHORT_FORMS));
        Self {
            grammar,
            deliberateness: (1.2 - 2.0 * share).clamp(0.0, 1.0),
            full_names,
            kb,
            anchors,
        }
    }

    /// Whether an entity was added after training.
    pub(crate) fn is_added(&self, entity: u32) -> bool {
        self.kb.shards().get(1).is_some_and(|(first, _)| entity >= *first)
    }

    /// Whether someone listed an entity on purpose, and so expects texts to be about it.
    pub(crate) fn is_chosen(&self, entity: u32) -> bool {
        self.deliberateness > 0.5 || self.is_added(entity)
    }

    /// A given span of normalised text. One that is known only without its legal form is that name.
    pub(crate) fn look_up_given(&self, span: &[char], mask: &Mask) -> Name {
        let is_known = |name: &Name| name.direct().next().is_some() || name.nil > 0;
        let written = self.look_up(key(span).collect(), mask);
        if is_known(&written) {
            return written;
        }
        let bare = without_legal_form(&String::from_iter(span)).map(key_of);
        let bare = bare.map(|key| self.look_up(key.chars().collect(), mask));
        bare.filter(is_known).unwrap_or(written)
    }

    pub(crate) fn look_up(&self, key: Vec<char>, mask: &Mask) -> Name {
        let mut name = Name::default();
        let usages = self.anchors.names.get(key.iter().copied());
        let is_hidden = mask.hides(&key, usages.iter().map(|[_, count]| count).sum());
        let mut linked = HashMap::default();
        for &[usage, count] in usages {
            let others = count.saturating_sub(mask.is_own(&key, Usage(usage)).into());
            let seen = if is_hidden { 0 } else { others };
            match Usage(usage) {
                Usage::NIL => name.nil = seen,
                Usage::MARKED => name.marked = seen,
                Usage::UNMARKED => name.unmarked = seen,
                Usage(entity) => _ = linked.insert(entity, (seen, others - seen)),
            }
        }
        let counted = |mut candidate: Candidate, (links, hidden_links)| {
            candidate.kinds.set(Kinds::ANCHOR, links > 0);
            Candidate { links, hidden_links, ..candidate }
        };
        // Newer shards come first, so that no limit on candidates shuts out what was just added.
        for (first, shard) in self.kb.shards().iter().rev() {
            for &[at, kinds] in shard.names().get(key.iter().copied()).iter().take(MOST_NAMESAKES) {
                let found = Candidate::new(first.wrapping_add(at), Kinds::from_bits_retain(kinds));
                name.candidates
                    .push(counted(found, linked.remove(&found.entity).unwrap_or((0, 0))));
            }
        }
        for [entity, _] in usages {
            let counts = linked
                .remove(entity)
                .filter(|&(links, _)| links > 0 && !self.kb.is_removed(*entity));
            let found = Candidate::new(*entity, Kinds::empty());
            name.candidates.extend(counts.map(|counts| counted(found, counts)));
        }
        name.candidates.retain(|found| !mask.withholds(found.entity));
        name.candidates.sort_by_key(|found| (!found.is_direct(), std::cmp::Reverse(found.links)));
        Name { key, ..name }
    }

    /// How often training linked to a candidate under any name, less what is hidden.
    pub(crate) fn entity_links(&self, candidate: &Candidate, mask: &Mask) -> u32 {
        let links = self.anchors.links(candidate.entity);
        if links == 0 || mask.hides_counts {
            return 0;
        }
        links.saturating_sub(candidate.hidden_links + mask.own_links(candidate.entity))
    }
}
