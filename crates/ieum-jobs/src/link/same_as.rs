//! The counterparts that an alignment gives to a linker's entities.

use std::collections::HashMap;

use ieum_formats::IdPair;
use ieum_store::kb::KnowledgeBase;

#[derive(Debug, Default)]
pub(super) struct SameAs(HashMap<u32, String>);

impl SameAs {
    /// From accepted rows. Takes the knowledge base to be on whichever side has more of its ids.
    pub(super) fn new(kb: &KnowledgeBase, rows: &[IdPair]) -> Self {
        let confidence = |row: &IdPair| row.confidence.unwrap_or(1.0);
        let mut rows = Vec::from_iter(rows);
        // A later row replaces an earlier, so the surest come last.
        rows.sort_by(|a, b| confidence(a).total_cmp(&confidence(b)));
        let side = |pair: fn(&IdPair) -> [&String; 2]| -> HashMap<u32, String> {
            let known = |[ours, theirs]: [&String; 2]| Some((kb.find(ours)?, theirs.clone()));
            rows.iter().copied().map(pair).filter_map(known).collect()
        };
        let (left, right) = (side(|it| [&it.left, &it.right]), side(|it| [&it.right, &it.left]));
        Self(if left.len() >= right.len() { left } else { right })
    }

    pub(super) fn get(&self, entity: u32) -> Option<&str> {
        self.0.get(&entity).map(String::as_str)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}
