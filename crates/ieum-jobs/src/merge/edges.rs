//! Both sides' edges, between things and under united relations.

use ieum_formats::DetailedEdge;

use super::Merged;

/// Where a row of a table of edges leads.
#[derive(Clone, Copy)]
pub(super) enum Tail<'a> {
    Thing(u32),
    /// With its language or datatype.
    Text(&'a str, &'a str),
}

/// A row that says more of an edge, such as its weight.
#[derive(Clone, Copy)]
pub(super) struct Detailed<'a> {
    pub head: u32,
    pub relation: &'a str,
    pub tail: Tail<'a>,
    columns: &'a [String],
    row: &'a DetailedEdge,
}

impl<'a> Detailed<'a> {
    /// Each value, after its column's name.
    pub(super) fn values(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.row.values.iter().map(move |(place, value)| (&*self.columns[*place], &**value))
    }
}

impl Merged {
    /// Each of a side's relations by its name here, and whether it is turned round. A united
    /// relation has the left's name and direction.
    fn relations(&self, side: usize) -> Vec<(&str, bool)> {
        let own = self.side(side).relations();
        let mut relations = Vec::from_iter((0..own.len()).map(|it| (own.get(it), false)));
        for &([left, right], is_inverse) in self.schema.relations.iter().filter(|_| side == 1) {
            relations[right as usize] = (self.side(0).relations().get(left as usize), is_inverse);
        }
        relations
    }

    fn edge<'a>(
        &self,
        side: usize,
        (name, is_inverse): (&'a str, bool),
        [head, tail]: [u32; 2],
    ) -> (u32, &'a str, u32) {
        let [head, tail] = if is_inverse { [tail, head] } else { [head, tail] };
        (self.things[side][head as usize], name, self.things[side][tail as usize])
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = (u32, &str, u32)> + Clone {
        (0..2).flat_map(move |side| {
            let relations = self.relations(side);
            self.side(side).triples().iter().map(move |&[head, relation, tail]| {
                self.edge(side, relations[relation as usize], [head, tail])
            })
        })
    }

    /// In the order of the files. Where a side was narrowed, a row goes if its head did, and
    /// a tail that went is text.
    pub(super) fn detailed_edges(&self) -> impl Iterator<Item = Detailed<'_>> + Clone {
        (0..2).flat_map(move |side| {
            let (graph, details) = (self.side(side), &self.sources[side].edge_details);
            let relations = self.relations(side);
            details.rows.iter().filter_map(move |row| {
                let head = graph.find(&row.head)?;
                let tail = graph.find(&row.tail).filter(|_| row.tail_tag.is_none());
                let (head, relation, tail) = match tail
                    .zip(graph.relations().find_id(&row.relation))
                {
                    Some((tail, relation)) => {
                        let (head, name, tail) = self.edge(side, relations[relation], [head, tail]);
                        (head, name, Tail::Thing(tail))
                    }
                    None => {
                        let text = Tail::Text(&row.tail, row.tail_tag.as_deref().unwrap_or(""));
                        (self.things[side][head as usize], &*row.relation, text)
                    }
                };
                Some(Detailed { head, relation, tail, columns: &details.columns, row })
            })
        })
    }
}
