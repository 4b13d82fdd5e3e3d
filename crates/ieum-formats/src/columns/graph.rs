//! Whether a table holds edges or records.

use super::contents::{Values, is_date, is_figure};
use super::names::{relation, twins};
use super::records::{RecordColumns, how_to_name_id};
use super::{Column, Doubt, Sample};
use crate::ReadOptions;

const ENDS: &str = "head/tail source/target src/dst src/tgt src/dest source/destination from/to \
    parent/child sourcename/targetname headname/tailname \
    subject/object subj/obj +start/end +1/2 주어/목적어 주체/객체 출발/도착 소스/타겟 +头/尾 +頭/尾 主语/宾语 \
    主語/賓語 主体/客体 起点/终点 起點/終點 源/目标";
/// With a relation beside them, ends may have short names, and names that do not go together.
const HEADS: &str = "head subject source from start h s";
const TAILS: &str = "tail object target to end t o";
/// Fewer rows than this may have a relation each by chance.
const LEAST_TELLING_ROWS: usize = 8;

/// Where a table's edges are.
#[derive(Debug, PartialEq)]
pub(crate) struct EdgeColumns {
    pub head: usize,
    /// Without one, all edges have the same relation.
    pub relation: Option<usize>,
    pub tail: usize,
}

/// What a table of a graph holds.
#[derive(Debug)]
pub(crate) enum GraphColumns {
    Edges(EdgeColumns),
    Records(RecordColumns),
    /// Each row is one or the other, as in the exports of Neo4j's APOC.
    Both(EdgeColumns, RecordColumns),
}

pub(super) fn named_ends(header: &[Column]) -> Option<[usize; 2]> {
    twins(header, ENDS).or_else(|| {
        let relation = relation(header)?;
        let place = |list| header.iter().position(|column| column.is_among(list));
        let ends = [place(HEADS)?, place(TAILS)?];
        // An event has a start, an end and a type as well.
        let is_event = header[ends[0]].written.eq_ignore_ascii_case("start");
        (!is_event || header[relation].is_relation()).then_some(ends)
    })
}

/// A question about a table, with the ways to settle it.
pub(super) fn doubt(question: &str, options: &ReadOptions) -> Doubt {
    let records = how_to_name_id(options);
    format!(
        "{question} Give edges a header such as `head,relation,tail` or `source,target`; \
         give records a header, and {records}"
    )
}

impl GraphColumns {
    pub(crate) fn of(sample: &Sample, options: &ReadOptions) -> Result<Self, Doubt> {
        let records = || RecordColumns::of(sample, options);
        if options.id.is_some() || !options.labels.is_empty() {
            if sample.header.is_empty() && options.id.as_deref() == Some("") {
                return Err("records need a header row".into());
            }
            return Ok(Self::Records(records()?));
        }
        if sample.header.is_empty() {
            return match doubt_of_triples(sample) {
                Some(question) => Err(doubt(question, options)),
                None => Ok(Self::Edges(EdgeColumns { head: 0, relation: Some(1), tail: 2 })),
            };
        }
        let named: Vec<_> =
            (0..sample.header.len()).filter(|&at| !sample.header[at].is_index()).collect();
        let between = |head, tail| match named[..] {
            [first, middle, last] if [first, last] == [head, tail] => Some(middle),
            _ => None,
        };
        let column = |at| Values::of(&sample.rows, at);
        let has_id = sample.find(Column::is_id).is_some();
        let has_name = sample.find(|it| it.is_label() && it.word != "label").is_some();
        let is_familiar = named.iter().all(|&at| sample.header[at].is_attribute());
        let are_ids = |first: usize, second: usize| {
            !has_id && [first, second].iter().all(|&at| sample.header[at].has_id_in_name())
        };
        let Some([head, tail]) =
            named_ends(&sample.header).filter(|it| !column(it[0]).are(is_date))
        else {
            return match named[..] {
                [head, middle, tail] if sample.header[middle].is_relation() && !has_id => {
                    Ok(Self::Edges(EdgeColumns { head, relation: Some(middle), tail }))
                }
                [head, tail, last] if are_ids(head, tail) && sample.header[last].is_relation() => {
                    Ok(Self::Edges(EdgeColumns { head, relation: Some(last), tail }))
                }
                [first, second, ..] if named.len() <= 3 && are_ids(first, second) && !has_name => {
                    Err(doubt("are these edges, or records?", options))
                }
                _ => match records()? {
                    found
                        if named.len() <= 3 && found.has_neither_id_nor_label() && !is_familiar =>
                    {
                        Err(doubt("are these edges, or records with no id?", options))
                    }
                    found => Ok(Self::Records(found)),
                },
            };
        };

        let middle = between(head, tail).filter(|&at| !column(at).are(is_figure));
        let edges = EdgeColumns { head, relation: relation(&sample.header).or(middle), tail };
        if sample.header[head].written == "_start" && has_id {
            let mut nodes = records()?;
            nodes
                .attributes
                .retain(|&at| ![Some(head), edges.relation, Some(tail)].contains(&Some(at)));
            return Ok(Self::Both(edges, nodes));
        }
        // Records have a `source` or a `from` too. Edges show by ends that meet.
        let ends_meet = column(head).shared_with(column(tail)) > 0;
        match (has_id, has_name, edges.relation.is_some(), ends_meet) {
            (true, true, true, false) => Err(doubt("are these edges, or records?", options)),
            (true, true, false, _) | (true, _, false, false) | (_, true, false, false) => {
                Ok(Self::Records(records()?))
            }
            _ => Ok(Self::Edges(edges)),
        }
    }

    /// The columns in which the row of an edge may say more of it.
    pub(crate) fn further(&self, sample: &Sample) -> Vec<usize> {
        let (Self::Edges(edges) | Self::Both(edges, _)) = self else { return Vec::new() };
        let used = edges.used();
        let is_further = |at: &usize| !used.contains(at) && !sample.header[*at].is_to_be_ignored();
        (0..sample.header.len()).filter(is_further).collect()
    }

    /// The meaning in words, and the columns that are not read.
    pub(crate) fn describe(&self, sample: &Sample) -> (String, Vec<String>) {
        let (described, used) = match self {
            Self::Edges(edges) => (edges.describe(sample), edges.used()),
            Self::Records(records) => (records.describe(sample), records.used()),
            Self::Both(edges, records) => (
                format!("{}, and {}", edges.describe(sample), records.describe(sample)),
                [edges.used(), records.used()].concat(),
            ),
        };
        (described, sample.names_besides(&used))
    }
}

/// What speaks against reading a table with no header as head, relation and tail.
fn doubt_of_triples(sample: &Sample) -> Option<&'static str> {
    let [heads, middles, tails] = [0, 1, 2].map(|at| Values::of(&sample.rows, at));
    let rows = sample.rows.iter().filter(|row| !row.is_remark());
    if rows.clone().all(|row| row.filled_len() != 3) {
        return (rows.count() > 0).then_some("expected head, relation and tail, or a header.");
    }
    if middles.are(is_figure) && tails.are(|it| it.contains('.') && it.parse::<f64>().is_ok()) {
        return Some("the third column holds weights, and not entities.");
    }
    // Numbered graphs count relations and entities alike from zero.
    if middles.are(is_figure) || heads.shared_with(tails) > 0 {
        return None;
    }
    let rows = sample.rows.len();
    if 3 * heads.shared_with(middles) >= middles.distinct().len().max(1) {
        Some("the second column holds entities, and not relations.")
    } else if heads.is_key() && middles.is_key() {
        let is_telling = rows >= LEAST_TELLING_ROWS || rows > 1 && tails.are(is_date);
        is_telling.then_some("no relation comes twice, so are these triples?")
    } else {
        None
    }
}

impl EdgeColumns {
    pub(crate) fn used(&self) -> Vec<usize> {
        [self.head, self.tail].into_iter().chain(self.relation).collect()
    }

    fn describe(&self, sample: &Sample) -> String {
        if sample.header.is_empty() {
            return "head, relation and tail".into();
        }
        let [head, tail] = [self.head, self.tail].map(|at| sample.listed([at]));
        let relation = self.relation.map(|at| format!(", relation {}", sample.listed([at])));
        format!("edges from {head} to {tail}{}", relation.unwrap_or_default())
    }
}
