//! A graph for entities that have few triples: each points to those that its description names.

use ieum_store::kb::{KnowledgeBase, ShardBuilder};
use ieum_text::korean::{Normalised, Tail};
use rayon::prelude::*;

use super::{Dictionary, Kinds, Mask, Spot, index_entities, key, spot};
use crate::Result;

/// A description opens with a definition, whose names say most.
const MOST_NAMED: usize = 8;

/// The same entities under the same numbers, with those triples added under a new relation.
pub(crate) fn with_described_triples(dictionary: &Dictionary) -> Result<KnowledgeBase> {
    let kb = &dictionary.kb;
    let Some(((_, first), added)) = kb.shards().split_first() else { return Ok(kb.clone()) };
    let relation = kb.triples().iter().map(|triple| triple[1] + 1).max().unwrap_or(0);
    let triples_of = |head: u32| {
        let tails = named_by(head, dictionary).into_iter();
        tails.map(move |tail| [head, relation, tail])
    };
    let mut shard = ShardBuilder::from_shard(first);
    let heads = (0..first.entity_count() as u32).into_par_iter();
    shard.add_numbered_triples(heads.flat_map_iter(triples_of).collect());
    let added = added.iter().map(|(_, shard)| shard.segment().clone());
    Ok(KnowledgeBase::new([index_entities(shard)?].into_iter().chain(added))?)
}

/// The other entities whose whole titles stand in a description. Of overlapping titles, the
/// leftmost and then the longest counts.
fn named_by(entity: u32, dictionary: &Dictionary) -> Vec<u32> {
    let description = Normalised::new(dictionary.kb.entity(entity).description);
    let (text, mut named, mut end) = (description.chars(), Vec::new(), 0);
    let mut spots = spot(text, dictionary);
    // Years and days would join entities that have nothing else in common.
    spots.retain(|Spot { range, tail }| {
        *tail != Tail::Other && range.len() > 1 && !text[range.start].is_ascii_digit()
    });
    for alike in spots.chunk_by(|a, b| a.range.start == b.range.start) {
        let Some(Spot { range, .. }) = alike.last().filter(|it| it.range.start >= end) else {
            continue;
        };
        end = range.end;
        let name = dictionary.look_up(key(&text[range.clone()]).collect(), &Mask::default());
        let titled = name.candidates.iter().find(|found| found.kinds.contains(Kinds::TITLE));
        // An entity's own name may be a namesake's whole title.
        let is_own = name.direct().any(|found| found.entity == entity);
        named.extend(titled.map(|it| it.entity).filter(|it| !is_own && !named.contains(it)));
        if named.len() == MOST_NAMED {
            break;
        }
    }
    named
}

#[cfg(test)]
mod tests {
    use ieum_store::kb::Entity;

    use super::*;
    use crate::Corpus;

    #[test]
    fn a_description_points_to_the_longest_titles_in_it_but_not_to_a_year_or_a_namesake() {
        let entities = [
            ("김하늘 (가수)", "김하늘은 1990년 서울 대학교를 나와 부산에서 노래한다."),
            ("김하늘", ""),
            ("1990년", ""),
            ("서울", ""),
            ("서울 대학교", "서울에 있다."),
            ("부산", ""),
        ];
        let entities = entities.map(|(id, description)| Entity {
            id: id.into(),
            description: description.into(),
            ..Entity::default()
        });
        let mut shard = ShardBuilder::new(entities.into());
        shard.add_triple("부산", 0, "서울");
        let kb = KnowledgeBase::new([index_entities(shard).unwrap()]).unwrap();
        let corpus = Corpus::new(kb, &[], &[]).unwrap().with_described_triples().unwrap();
        let kb = corpus.knowledge_base();
        let spelt = |&[head, relation, tail]: &[u32; 3]| {
            format!("{} {relation} {}", kb.entity(head).id, kb.entity(tail).id)
        };
        assert_eq!(
            Vec::from_iter(kb.triples().iter().map(spelt)),
            [
                "김하늘 (가수) 1 부산",
                "김하늘 (가수) 1 서울 대학교",
                "부산 0 서울",
                "서울 대학교 1 서울"
            ]
        );
    }
}
