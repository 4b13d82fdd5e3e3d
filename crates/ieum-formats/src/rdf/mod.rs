//! RDF: statements about things become edges, and literals become labels or attributes.

mod scaffolding;
mod statements;
mod syntax;
mod xml;

use std::borrow::Cow;
use std::collections::HashMap;

use ieum_store::{GraphBuilder, local_name};
use oxrdf::vocab::{rdfs, xsd};
use oxrdf::{Literal, NamedNode, Term};
use oxrdfio::RdfFormat;

use self::scaffolding::Scaffolding;
pub(crate) use self::statements::for_each_statement;
pub(crate) use self::syntax::open;
use crate::columns::word_of;
use crate::{Input, ReadOptions, Reading, Result};

/// The local names of the predicates that name a thing, in RDFS, SKOS, FOAF, schema.org and DC.
const LABEL_PREDICATES: [&str; 7] =
    ["label", "preflabel", "altlabel", "hiddenlabel", "name", "alternatename", "title"];

pub(crate) fn read_graph(
    input: Input,
    format: RdfFormat,
    options: &ReadOptions,
    graph: &mut GraphBuilder,
) -> Result<Reading> {
    // The parser names anonymous nodes at random, which would change the output from run to run.
    let mut blank_nodes = HashMap::new();
    let mut id = |term: Term| match term {
        Term::NamedNode(node) => node.into_string(),
        other => {
            let next = blank_nodes.len();
            format!("_:b{}", blank_nodes.entry(other).or_insert(next))
        }
    };
    let (mut literals, mut scaffolding) = (Literals::default(), Scaffolding::default());
    let mut reading =
        for_each_statement(input, format, options, |subject, predicate, object, _| {
            let subject = id(subject);
            match object {
                Term::Literal(text) if scaffolding.takes_literal(&subject, predicate, &text) => {}
                Term::Literal(text) => {
                    literals.add_literal(&subject, predicate, &text, options, graph)
                }
                object => {
                    let object = id(object);
                    if !scaffolding.takes_edge(&subject, predicate, &object, graph) {
                        graph.add_triple(&subject, predicate, &object);
                    }
                }
            }
            graph.check_size().map_err(|error| error.to_string())
        })?;
    scaffolding.take_down(graph, options, &mut reading)?;
    reading.label_columns = literals.label_predicates();
    Ok(reading)
}

/// A literal's language or datatype, as a graph keeps it. Plain text has neither.
pub(crate) fn tag_of(literal: &Literal) -> &str {
    let datatype = Some(literal.datatype()).filter(|it| *it != xsd::STRING);
    literal.language().or(datatype.map(|it| it.as_str())).unwrap_or_default()
}

/// The inverse of [`tag_of`].
pub(crate) fn tagged_literal(text: &str, tag: &str) -> Literal {
    let typed = NamedNode::new(tag).map(|datatype| Literal::new_typed_literal(text, datatype));
    let tagged = typed.or_else(|_| Literal::new_language_tagged_literal(text, tag));
    tagged.unwrap_or_else(|_| text.into())
}

/// A value for a table's cell. A datatype that is not XML Schema's may be a unit, without which
/// the number says nothing, so it stays, in the form that readers of cells know.
pub fn tagged_literal_in_cell<'a>(text: &'a str, tag: &str) -> Cow<'a, str> {
    let is_own_type = tag.contains(':') && !tag.starts_with("http://www.w3.org/");
    if is_own_type { tagged_literal(text, tag).to_string().into() } else { text.into() }
}

/// A table's cell that is an RDF literal: `"경복궁"@ko` or `"1"^^<type>`. Plain quotes may be part
/// of a name, so they count only `among_terms`.
pub(crate) fn literal_in_cell(cell: &str, among_terms: bool) -> Option<Literal> {
    (cell.starts_with('"') && (among_terms || !cell.ends_with('"'))).then(|| cell.parse().ok())?
}

/// Sorts literals into labels and attributes, remembering what each predicate is.
#[derive(Default)]
pub(crate) struct Literals(HashMap<String, bool>);

impl Literals {
    /// Adds a literal, unless the options leave out its language.
    pub(crate) fn add_literal(
        &mut self,
        id: &str,
        predicate: &str,
        literal: &Literal,
        options: &ReadOptions,
        graph: &mut GraphBuilder,
    ) {
        let language = literal.language().unwrap_or_default();
        if !options.keeps_language(language) {
            return;
        }
        let is_label = self.is_label(predicate);
        if is_label {
            graph.add_label_in(id, literal.value(), language);
        }
        if !is_label || options.is_verbatim && !is_plain_label(predicate) {
            graph.add_tagged_attribute(id, predicate, literal.value(), tag_of(literal));
        }
    }

    /// The predicates so far that say more than that their object is a label.
    pub(crate) fn label_predicates(self) -> Vec<String> {
        let labels =
            self.0.into_iter().filter(|(name, is_label)| *is_label && !is_plain_label(name));
        labels.map(|it| it.0).collect()
    }

    pub(crate) fn is_label(&mut self, predicate: &str) -> bool {
        self.0.get(predicate).copied().unwrap_or_else(|| {
            let name = local_name(predicate);
            let name = word_of(name.rsplit(':').next().unwrap_or_default());
            *self.0.entry(predicate.into()).or_insert(LABEL_PREDICATES.contains(&name.as_str()))
        })
    }
}

fn is_plain_label(predicate: &str) -> bool {
    predicate == "label" || ieum_store::canonical_id(predicate) == rdfs::LABEL.as_str()
}
