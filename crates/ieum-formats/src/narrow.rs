//! A part of a graph: some of its entities, and its labels in some languages.

use std::collections::BTreeSet;

use ieum_store::{Graph, GraphBuilder, canonical_id, local_name};

use crate::columns::word_of;
use crate::reading::listed;
use crate::{Error, ReadOptions, Result};

/// What relations and columns that give a class are called. P31 is Wikidata's "instance of".
const CLASS_NAMES: [&str; 11] = [
    "type",
    "rdftype",
    "p31",
    "instanceof",
    "class",
    "category",
    "분류",
    "유형",
    "类别",
    "類別",
    "类型",
];

/// Keeps the entities of the options' classes, and the labels in their languages. An edge to an
/// entity that goes becomes an attribute, so that it is still evidence. Errors name `file`.
pub fn narrow(graph: Graph, options: &ReadOptions, file: &str) -> Result<Graph> {
    if options.classes.is_empty() && options.languages.is_empty() || graph.entity_count() == 0 {
        return Ok(graph);
    }
    let entities = 0..graph.entity_count() as u32;
    let tags = entities.flat_map(|entity| graph.tagged_labels(entity)).map(|label| label.1);
    let tags: BTreeSet<&str> = tags.collect();
    if !options.languages.is_empty() && !tags.iter().any(|tag| options.keeps_language(tag)) {
        return Err(Error::file(file, format!("no label is in {}", listed(&options.languages))));
    }
    let is_kept = members(&graph, &options.classes);
    if !is_kept.contains(&true) {
        return Err(Error::file(
            file,
            format!("nothing is of the class {}", listed(&options.classes)),
        ));
    }
    let mut narrowed = GraphBuilder::default();
    let labels = |entity| graph.tagged_labels(entity).filter(|it| options.keeps_language(it.1));
    copy_entities(&graph, &is_kept, options, &mut narrowed);
    for &[head, relation, tail] in graph.triples().iter().filter(|it| is_kept[it[0] as usize]) {
        let (head, relation) = (graph.id(head), graph.relations().get(relation as usize));
        match labels(tail).next() {
            _ if is_kept[tail as usize] => narrowed.add_triple(head, relation, graph.id(tail)),
            Some((label, _)) => narrowed.add_attribute(head, relation, label),
            None => narrowed.add_attribute(head, relation, &local_name(graph.id(tail))),
        }
    }
    Ok(narrowed.build()?)
}

/// Copies some entities with their attributes and their labels in the options' languages.
pub(crate) fn copy_entities(
    graph: &Graph,
    is_kept: &[bool],
    options: &ReadOptions,
    copy: &mut GraphBuilder,
) {
    for entity in (0..graph.entity_count() as u32).filter(|&entity| is_kept[entity as usize]) {
        let id = graph.id(entity);
        copy.add_entity(id);
        for (label, tag) in graph.tagged_labels(entity).filter(|it| options.keeps_language(it.1)) {
            copy.add_label_in(id, label, tag);
        }
        copy.add_attributes(id, (graph, entity), |_| true);
    }
}

/// The end of an IRI or of a prefixed name: `Q5` for `wd:Q5`.
pub(crate) fn short_name(name: &str) -> &str {
    name.trim_end_matches('>').rsplit(['/', '#', ':']).next().unwrap_or(name)
}

/// Whether `class` is the one that a user named. Two whole IRIs must be the same.
fn is_named(class: &str, wanted: &str) -> bool {
    if class.contains("://") && wanted.contains("://") {
        return canonical_id(class) == canonical_id(wanted);
    }
    class == wanted || short_name(class) == short_name(wanted)
}

fn members(graph: &Graph, classes: &[String]) -> Vec<bool> {
    let gives_class = |names: &ieum_store::Strings| -> Vec<bool> {
        let word = |at| word_of(short_name(names.get(at)));
        (0..names.len()).map(|at| CLASS_NAMES.contains(&&*word(at))).collect()
    };
    let (relations, keys) = (gives_class(graph.relations()), gives_class(graph.attribute_keys()));
    let is_wanted = |class: &str| classes.iter().any(|wanted| is_named(class, wanted));
    let by_attribute = |entity| {
        let mut values = graph.attributes(entity);
        classes.is_empty() || values.any(|(key, value)| keys[key as usize] && is_wanted(value))
    };
    let mut is_member: Vec<_> = (0..graph.entity_count() as u32).map(by_attribute).collect();
    for &[head, relation, tail] in graph.triples() {
        is_member[head as usize] |= relations[relation as usize] && is_wanted(graph.id(tail));
    }
    is_member
}
