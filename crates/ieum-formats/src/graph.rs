//! Graphs and records, from a file of any format.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use ieum_store::GraphBuilder;

use crate::cells::Cells;
use crate::columns::graph::{EdgeColumns, GraphColumns};
use crate::columns::records::{Key, RecordColumns, how_to_name_id};
use crate::columns::{Column, Purpose};
use crate::rdf::{Literals, literal_in_cell, tag_of};
use crate::reading::quoted;
use crate::source::{Source, TableSource};
use crate::table::{Needs, Refusal, Table, check_ids};
use crate::{DetailedEdge, EdgeDetails, Error, Input, ReadOptions, Reading, Result, rdf, wikidata};

/// The relation of the edges of a table that names none.
const ANY_RELATION: &str = "related";

/// Adds a graph file: RDF, Wikidata's JSON dump, or a table of edges or of records.
///
/// The options' languages and classes only spare memory here. [`narrow`](crate::narrow) applies
/// them in full.
pub fn read_graph(
    path: &Path,
    options: impl Into<ReadOptions>,
    graph: &mut GraphBuilder,
) -> Result<Reading> {
    let options = &options.into();
    let source = Source::open(path, options)?;
    let is_workbook = matches!(source, Source::Table(TableSource::Workbook(..)));
    let file = path.display().to_string();
    if options.sheet.is_some() && !is_workbook {
        return Err(Error::file(&file, "is not a workbook, so it has no sheet to choose"));
    }
    match source {
        Source::Table(table) => add_table(table, options, graph),
        _ if options.id.is_some() || !options.labels.is_empty() => {
            Err(Error::file(&file, "is not a table, so it has no column to choose"))
        }
        Source::Rdf(input, format) => rdf::read_graph(input, format, options, graph),
        Source::Wikidata(input) => wikidata::read_graph(input, options, graph),
    }
}

/// Adds delimited text that holds edges or records.
pub fn read_triples(input: Input, graph: &mut GraphBuilder) -> Result<Reading> {
    add_table(TableSource::Delimited(input), &ReadOptions::default(), graph)
}

/// Adds a table with a header: an id, then one attribute a column.
pub fn read_records(
    path: &Path,
    options: &ReadOptions,
    graph: &mut GraphBuilder,
) -> Result<Reading> {
    Source::open(path, options)?.table()?.read(Purpose::Records, options, |table| {
        if table.sample.header.len() < 2 && !table.sample.rows.is_empty() {
            return Err(table.doubt("expected a header, with an id and attributes".into()));
        }
        let columns = GraphColumns::Records(RecordColumns::of_known_ids(&table.sample));
        add_rows(table, &columns, options, graph)
    })
}

fn add_table(
    source: TableSource,
    options: &ReadOptions,
    graph: &mut GraphBuilder,
) -> Result<Reading> {
    source.read(Purpose::Graph, options, |table| {
        let columns = GraphColumns::of(&table.sample, options).map_err(|it| table.doubt(it))?;
        add_rows(table, &columns, options, graph)
    })
}

fn add_rows(
    mut table: Table,
    columns: &GraphColumns,
    options: &ReadOptions,
    graph: &mut GraphBuilder,
) -> Result<Reading> {
    let (meaning, mut ignored) = columns.describe(&table.sample);
    let further = if options.is_verbatim { columns.further(&table.sample) } else { Vec::new() };
    let further_names = Vec::from_iter(further.iter().map(|&at| table.sample.name(at)));
    ignored.retain(|name| !further_names.contains(name));
    table.explain((meaning, ignored));
    if let GraphColumns::Records(records) | GraphColumns::Both(_, records) = columns {
        table.name_columns(&records.labels);
    }
    let header = table.sample.header.clone();
    let is_sparql = !header.is_empty() && header.iter().all(|it| it.written.starts_with('?'));
    let (literals, seen, ends, detailed, count) = Default::default();
    let header = &*header;
    let mut rows = RowAdder {
        graph,
        header,
        options,
        is_sparql,
        literals,
        seen,
        ends,
        further,
        detailed,
        count,
    };
    let cells = if matches!(columns, GraphColumns::Edges(_)) { 0 } else { header.len() };
    let needs = Needs { described: "head, relation and tail", ids: &[], cells };
    let mut reading = match columns {
        GraphColumns::Edges(edges) => {
            let needs = Needs { ids: &edges.used(), ..needs };
            table.read(needs, |row, _, _| rows.add_edge(edges, row))
        }
        GraphColumns::Records(records) => {
            table.read(needs, |row, line, reading| rows.add_record(records, row, line, reading))
        }
        GraphColumns::Both(edges, records) => table.read(needs, |row, line, reading| {
            if row.get(edges.head).is_empty() {
                return rows.add_record(records, row, line, reading);
            }
            check_ids(row, &Needs { ids: &edges.used(), ..needs })?;
            rows.add_edge(edges, row)
        }),
    }?;
    reading.label_columns.extend(rows.literals.label_predicates());
    reading.edge_details = EdgeDetails { columns: further_names, rows: rows.detailed };
    Ok(reading)
}

struct RowAdder<'a> {
    graph: &'a mut GraphBuilder,
    header: &'a [Column],
    options: &'a ReadOptions,
    is_sparql: bool,
    literals: Literals,
    /// Which of the graph's entities have had a record in this table.
    seen: Vec<bool>,
    /// The ids of the heads and of the tails, where those are in different id spaces.
    ends: [HashSet<String>; 2],
    /// The columns that are kept beside an edge's own, and the rows that have something in them.
    further: Vec<usize>,
    detailed: Vec<DetailedEdge>,
    count: u64,
}

impl RowAdder<'_> {
    fn add_edge(&mut self, columns: &EdgeColumns, row: &Cells) -> std::result::Result<(), Refusal> {
        let (head, tail) = (row.get(columns.head), row.get(columns.tail));
        self.check_id_spaces(columns, [head, tail])?;
        let relation = columns.relation.map_or(ANY_RELATION, |at| row.get(at));
        // SPARQL writes numbers bare.
        let is_bare = self.is_sparql && is_bracketed(head) && !tail.starts_with(['<', '_']);
        let literal = literal_in_cell(tail, is_bracketed(head));
        match &literal {
            Some(literal) => {
                self.literals.add_literal(head, relation, literal, self.options, self.graph)
            }
            None if is_bare => self.graph.add_attribute(head, relation, tail),
            None => self.graph.add_triple(head, relation, tail),
        }
        let further = self.further.iter().enumerate();
        let values =
            further.flat_map(|(place, &at)| row.values(at).map(move |it| (place, it.into())));
        let values = Box::from_iter(values);
        if !values.is_empty() {
            self.detailed.push(DetailedEdge {
                head: head.into(),
                relation: relation.into(),
                tail: literal.as_ref().map_or(tail, |it| it.value()).into(),
                tail_tag: literal.as_ref().map(tag_of).or(is_bare.then_some("")).map(Box::from),
                values,
            });
        }
        Ok(self.graph.check_size()?)
    }

    /// Neo4j lets a person and a film have one id, and a graph would take them for one entity.
    fn check_id_spaces(
        &mut self,
        columns: &EdgeColumns,
        ids: [&str; 2],
    ) -> std::result::Result<(), Refusal> {
        let spaces = [columns.head, columns.tail].map(|at| self.header.get(at)?.id_space());
        if spaces[0] == spaces[1] {
            return Ok(());
        }
        for (end, id) in ids.into_iter().enumerate() {
            self.ends[end].insert(id.into());
            if self.ends[1 - end].contains(id) {
                return Err(Refusal::Table(format!(
                    "the id {} is in two id spaces, whose entities would be taken for one; give each space's ids a prefix",
                    quoted(id)
                )));
            }
        }
        Ok(())
    }

    fn add_record(
        &mut self,
        columns: &RecordColumns,
        row: &Cells,
        line: u64,
        reading: &mut Reading,
    ) -> std::result::Result<(), Refusal> {
        self.count += 1;
        let key = columns.key.column();
        check_ids(row, &Needs { described: "an id", ids: key.as_slice(), cells: 0 })?;
        let id = key.map_or_else(|| self.count.to_string().into(), |at| Cow::from(row.get(at)));
        let has_terms = self.is_sparql || is_bracketed(&id);
        let id = if self.is_sparql { unbracketed(&id) } else { &id };
        if self.is_repeated(id) {
            if let Key::Inferred(at) = columns.key {
                let (column, remedy) =
                    (quoted(&self.header[at].written), how_to_name_id(self.options));
                let problem = format!("{column} seemed to be the id, but {} repeats", quoted(id));
                return Err(Refusal::Table(format!("{problem}; {remedy}")));
            }
            reading.repeated_ids.add(line, quoted(id));
        }
        let labels = columns.labels.iter().map(|&at| (at, true));
        for (at, is_label) in labels.chain(columns.attributes.iter().map(|&at| (at, false))) {
            let Column { name, is_list, .. } = &self.header[at];
            let parts = if *is_list { usize::MAX } else { 1 };
            for value in row.values(at).flat_map(|value| value.splitn(parts, ';')) {
                let literal = literal_in_cell(value, has_terms);
                let text = literal.as_ref().map_or(value, |literal| literal.value());
                let language = literal.as_ref().and_then(|it| it.language()).unwrap_or_default();
                if is_label {
                    self.graph.add_label_in(id, text, language);
                }
                if (!is_label || self.options.is_verbatim) && self.options.keeps_language(language)
                {
                    let text = if has_terms { unbracketed(text) } else { text };
                    let tag = literal.as_ref().map_or("", tag_of);
                    self.graph.add_tagged_attribute(id, name, text, tag);
                }
            }
        }
        Ok(self.graph.check_size()?)
    }

    fn is_repeated(&mut self, id: &str) -> bool {
        let number = self.graph.number_entity(id);
        self.seen.resize(self.seen.len().max(number + 1), false);
        std::mem::replace(&mut self.seen[number], true)
    }
}

fn is_bracketed(cell: &str) -> bool {
    unbracketed(cell).len() < cell.len()
}

/// An IRI as RDF's syntaxes write it, without its brackets.
fn unbracketed(cell: &str) -> &str {
    let inside = cell.strip_prefix('<').and_then(|cell| cell.strip_suffix('>'));
    inside.filter(|iri| iri.contains(':')).unwrap_or(cell)
}
