//! Which names stand for each entity.

use foldhash::{HashMap, HashSet};
use ieum_graph::Csr;
use ieum_store::Graph;
use ieum_text::{is_placeholder, name_key, without_legal_form, without_qualifier};

use crate::records::Tables;
use crate::text::{Script, folded};

/// An entity with no more labels than this keeps them all, whatever their languages.
const FEW_LABELS: usize = 4;
/// A side uses a language if this share of its entities has a label in it.
const LEAST_SHARE: f32 = 0.1;

/// A folded name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    pub text: String,
    /// Whether it is a label without its closing parenthesis, which may be all that tells two apart.
    pub is_shortened: bool,
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// Each entity's distinct names: its labels or else its id, and its cell in a column of names.
pub(super) fn names(graphs: &[Graph; 2], tables: Option<&Tables>, side: usize) -> Csr<Name> {
    let graph = &graphs[side];
    let is_coded = has_coded_ids(graph);
    let has_many = entities(graph).any(|entity| graph.labels(entity).len() > FEW_LABELS);
    let other = has_many.then(|| Languages::of(&graphs[1 - side]));
    let gather = |(): &mut (), entity: usize, names: &mut Vec<Name>| {
        let mut labels: Vec<_> = graph.tagged_labels(entity as u32).collect();
        if let Some(other) = other.as_ref().filter(|_| labels.len() > FEW_LABELS) {
            other.keep_comparable(&mut labels);
        }
        let given = labels.iter().map(|label| label.0).filter(|label| !is_placeholder(label));
        given.for_each(|label| add(folded(label), names));
        let cells = tables.into_iter().flat_map(|tables| tables[side].names(entity));
        cells.for_each(|cell| add(cell.to_owned(), names));
        if labels.is_empty() && names.is_empty() {
            let id = Some(graph.name(entity as u32)).filter(|id| !(is_coded && is_code(id)));
            id.inspect(|id| add(folded(id), names));
        }
        names.sort_unstable();
        names.dedup_by(|a, b| a.text == b.text);
    };
    Csr::build(graph.entity_count(), || (), gather)
}

fn add(mut text: String, names: &mut Vec<Name>) {
    if let Some(bare) = without_legal_form(&text) {
        text = bare.to_owned();
    }
    let short = without_qualifier(&text).map(|short| without_legal_form(short).unwrap_or(short));
    names.extend(short.map(|short| Name { text: short.into(), is_shortened: true }));
    names.extend(
        uninverted(short.unwrap_or(&text)).map(|text| Name { text, is_shortened: short.is_some() }),
    );
    names.extend((!text.is_empty()).then_some(Name { text, is_shortened: false }));
}

/// A catalogue's `Reeves, Keanu` or `Mirror, The` in the order in which it is said.
fn uninverted(name: &str) -> Option<String> {
    let (head, tail) = name.split_once(", ")?;
    (!tail.contains(',') && tail.split(' ').count() <= 2).then(|| format!("{tail} {head}"))
}

fn entities(graph: &Graph) -> std::ops::Range<u32> {
    0..graph.entity_count() as u32
}

/// Whether a graph's unlabelled entities mostly have ids such as `Q42` or `10500`. Those are no
/// names: a model of their digits would learn how a benchmark was numbered.
fn has_coded_ids(graph: &Graph) -> bool {
    let unlabelled = entities(graph).filter(|&entity| graph.labels(entity).len() == 0);
    let vote = |entity| match graph.name(entity) {
        name if name.is_empty() => 0,
        name if is_code(&name) => 1,
        _ => -1,
    };
    unlabelled.map(vote).sum::<i64>() > 0
}

fn is_code(name: &str) -> bool {
    name.bytes().any(|byte| byte.is_ascii_digit())
}

/// What one side's labels can be compared with.
struct Languages<'a> {
    used: HashSet<Language<'a>>,
    keys: HashSet<String>,
}

/// A label's language or, where it has no tag, its script. Chinese and Korean count as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Language<'a> {
    Tagged(&'a str),
    Script(u8),
}

impl<'a> Language<'a> {
    fn by_script(label: &str) -> Self {
        let script = Script::of(label);
        Self::Script(if script == Script::Hangul { Script::Hanzi } else { script } as u8)
    }

    fn of((label, tag): (&str, &'a str)) -> Self {
        match tag.split('-').next().unwrap_or_default() {
            "" => Self::by_script(label),
            "ko" => Self::Tagged("zh"),
            primary => Self::Tagged(primary),
        }
    }
}

impl<'a> Languages<'a> {
    fn of(graph: &'a Graph) -> Self {
        let mut users = HashMap::<Language, usize>::default();
        for entity in entities(graph) {
            let languages: HashSet<_> = graph.tagged_labels(entity).map(Language::of).collect();
            languages.into_iter().for_each(|language| *users.entry(language).or_default() += 1);
        }
        users.retain(|_, users| *users as f32 >= LEAST_SHARE * graph.entity_count() as f32);
        let keys = entities(graph).flat_map(|entity| graph.labels(entity)).map(name_key);
        Self { used: users.into_keys().collect(), keys: keys.collect() }
    }

    /// Drops the labels that are tagged with a language that this side does not use, unless it has
    /// the very name or nothing would be left.
    fn keep_comparable(&self, labels: &mut Vec<(&str, &str)>) {
        let is_used = |&(label, tag): &(&str, &str)| {
            tag.is_empty()
                || self.used.contains(&Language::of((label, tag)))
                || self.used.contains(&Language::by_script(label))
        };
        if labels.iter().any(is_used) {
            labels.retain(|label| is_used(label) || self.keys.contains(&name_key(label.0)));
        }
    }
}

#[cfg(test)]
mod tests {
    use ieum_store::GraphBuilder;

    use super::*;

    #[test]
    fn labels_that_the_other_side_cannot_read_are_left_out() {
        let (mut left, mut right) = (GraphBuilder::default(), GraphBuilder::default());
        let labels =
            [("釜山", "zh-Hans"), ("Busan", "en"), ("Пусан", "ru"), ("Pusan", "de"), ("Fusan", "")];
        labels.iter().for_each(|(label, tag)| left.add_label_in("q", label, tag));
        right.add_label_in("a", "부산", "ko");
        right.add_label_in("a", "PUSAN", "ko");
        let graphs = [left, right].map(|graph| graph.build().unwrap());
        let names = names(&graphs, None, 0);
        assert!(names.items().iter().map(|name| &name.text).eq(["fusan", "pusan", "釜山"]));
    }
}
