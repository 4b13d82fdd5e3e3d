//! Which row, if any, is a table's header.

use super::contents::{Values, has_digit, is_figure, is_iri};
use super::{Column, Doubt, Purpose, entities, graph, lists, pairs};
use crate::ReadOptions;
use crate::cells::Cells;

/// A header is looked for among this many rows, blank ones included.
const MOST_ROWS_ABOVE: usize = 50;
/// Below more rows of data than this there is no header.
const MOST_WIDE_TITLES: usize = 3;

/// Whether a row has the names that a table with this purpose needs.
pub(crate) fn is_named_header(row: &Cells, purpose: Purpose, options: &ReadOptions) -> bool {
    let header: Vec<_> = row.iter().map(Column::new).collect();
    let has_id = header.iter().any(|column| column.word == "id");
    let mut chosen = options.id.iter().chain(&options.labels).filter(|name| !name.is_empty());
    chosen.any(|name| header.iter().any(|it| it.written == *name || it.answers_to(name)))
        || match purpose {
            Purpose::Graph => has_id || graph::named_ends(&header).is_some(),
            Purpose::Records => has_id,
            Purpose::Labels => lists::named_labels(&header).is_some(),
            Purpose::Ids | Purpose::Clusters => lists::named_id(&header).is_some(),
            Purpose::Pairs => pairs::named_ends(&header).is_some(),
            Purpose::Entities => has_id || entities::names_title(&header),
        }
}

/// The header's place among a table's first rows. A doubt comes with the row that it is about.
pub(crate) fn find_header(
    rows: &[Cells],
    purpose: Purpose,
    options: &ReadOptions,
) -> Result<Option<usize>, (usize, Doubt)> {
    let is_blank = |at: usize| rows[at].filled_len() == 0;
    let widest = rows.iter().filter(|row| !row.is_remark()).map(Cells::filled_count).max();
    // Titles are narrower than the table, or stand apart from it.
    let is_wide = |row: &Cells| row.filled_count() >= widest.unwrap_or(0).clamp(1, 3);
    let is_data = |at: usize| is_wide(&rows[at]) && !rows[at].is_remark();
    let mut candidates = Vec::new();
    for (at, row) in rows.iter().enumerate().take(MOST_ROWS_ABOVE) {
        let adjoining = (0..at).rev().take_while(|&above| !is_blank(above)).find(|&it| is_data(it));
        // A lone `id` is a header only above rows of one cell; otherwise it is an entity.
        let is_whole = row.filled_count() > 1 || widest <= Some(1);
        if is_whole && is_named_header(row, purpose, options) {
            let likeness = Likeness::of(row, &rows[at + 1..]);
            let is_sure = likeness.familiar > 1 || likeness.width > 1 && !likeness.is_one_name();
            match adjoining {
                _ if likeness.is_numbered || likeness.recurs && !is_sure => {}
                None => return Ok(Some(at)),
                // A graph's head may well be called `id`.
                Some(_) if purpose == Purpose::Graph && likeness.is_one_name() => {}
                Some(above) => return Err((above, "a title or data? A header is below it".into())),
            }
        }
        if is_data(at) {
            candidates.push((at, adjoining.is_none()));
            if candidates.len() > MOST_WIDE_TITLES {
                break;
            }
        }
    }

    let Some(&(first, _)) = candidates.first() else { return Ok(None) };
    let likeness = |at: usize| Likeness::of(&rows[at], &rows[at + 1..]);
    let mut apart = candidates[1..].iter().filter(|it| it.1).map(|it| it.0);
    let is_under_title = |&at: &usize| {
        likeness(at).familiar > likeness(first).familiar.max(1)
            && likeness(at).is_header(purpose) == Some(true)
    };
    match (apart.find(is_under_title), likeness(first).is_header(purpose)) {
        (Some(at), _) => Ok(Some(at)),
        (_, Some(is_header)) => Ok(is_header.then_some(first)),
        (_, None) => Err((first, graph::doubt("is this row a header, or data?", options))),
    }
}

/// How a row compares with those below it.
struct Likeness {
    width: usize,
    rows_below: usize,
    /// How many cells are usual names of columns.
    familiar: usize,
    /// Whether the row names the two ends of edges or pairs.
    names_ends: bool,
    names_verdict: bool,
    /// Whether it is three cells, and the second is the very word "relation".
    names_relation: bool,
    /// How many cells are words above a column of figures, codes or another script.
    unlike: usize,
    /// Whether the first cell is one of either kind.
    starts_as_header: bool,
    starts_familiar: bool,
    starts_a_key: bool,
    /// Whether the first column below shares a value with the third.
    ends_meet: bool,
    /// Whether a cell's value comes again in its column, or as the other end of a triple.
    recurs: bool,
    /// Whether a cell is `node1` above `node3`.
    is_numbered: bool,
    has_data: bool,
}

impl Likeness {
    fn of(row: &Cells, below: &[Cells]) -> Self {
        let is_data = |other: &&Cells| other.filled_len() > 0 && !other.iter().eq(row.iter());
        let below: Vec<Cells> = below.iter().filter(is_data).cloned().collect();
        let header: Vec<_> = row.iter().map(Column::new).collect();
        let filled = || row.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        let column = |at| Values::of(&below, at);
        let is_unlike = |at: usize, cell: &str| {
            let is_coded = |cell: &str| has_digit(cell) || is_iri(cell) || cell.contains('@');
            !is_coded(cell)
                && (column(at).are(is_coded)
                    || cell.is_ascii() && column(at).are(|value| !value.is_ascii()))
        };
        let width = row.filled_len();
        let comes_again = |(at, cell): (usize, &str)| {
            let mirrored = if width == 3 { 2 - at } else { at };
            column(at).filled().chain(column(mirrored).filled()).any(|value| value == cell)
        };
        let is_numbered = |(at, cell): (usize, &str)| {
            let stem = cell.trim_end_matches(|c: char| c.is_ascii_digit());
            let has_stem = |value: &str| value.strip_prefix(stem).is_some_and(is_figure);
            stem.len() < cell.len() && !stem.is_empty() && column(at).are(has_stem)
        };
        let is_telling = |(at, cell)| is_unlike(at, cell) || header[at].is_familiar();
        Self {
            width,
            rows_below: below.len(),
            familiar: header.iter().filter(|column| column.is_familiar()).count(),
            names_ends: graph::named_ends(&header).or(pairs::named_ends(&header)).is_some(),
            names_verdict: pairs::names_verdict(&header),
            names_relation: width == 3 && header[1].is_relation(),
            unlike: filled().filter(|&(at, cell)| is_unlike(at, cell)).count(),
            starts_as_header: header.first().is_some_and(Column::is_index)
                || filled().next().is_some_and(is_telling),
            starts_familiar: header.first().is_some_and(Column::is_familiar),
            ends_meet: column(0).shared_with(column(2)) > 0,
            starts_a_key: column(0).is_key(),
            recurs: filled().any(comes_again),
            is_numbered: filled().next().is_some_and(is_numbered),
            has_data: filled().any(|(_, cell)| is_figure(cell) || is_iri(cell)),
        }
    }

    /// Whether one cell is all that speaks for a header.
    fn is_one_name(&self) -> bool {
        self.familiar <= 1 && !self.names_ends
    }

    /// `None` where that cannot be told.
    fn is_header(&self, purpose: Purpose) -> Option<bool> {
        let Self { width, familiar, unlike, starts_as_header, .. } = *self;
        // Above a single row, any word may happen to be unlike it.
        let signs = if familiar > 0 || self.rows_below > 1 { familiar + unlike } else { 0 };
        // Years name columns too, but then other names are familiar.
        let has_data = self.has_data && (familiar < 2 || !starts_as_header);
        Some(match purpose {
            Purpose::Records | Purpose::Entities => true,
            _ if self.is_numbered || has_data => false,
            _ if self.recurs && (width <= 3 || familiar < 2) => false,
            Purpose::Ids => false,
            Purpose::Pairs if self.names_verdict => true,
            Purpose::Labels | Purpose::Pairs | Purpose::Clusters => {
                familiar >= 2 || unlike >= width && (familiar > 0 || self.rows_below > 2)
            }
            Purpose::Graph if width == 1 => familiar == 1,
            Purpose::Graph if width > 3 => signs > 0,
            Purpose::Graph if self.names_relation && self.rows_below > 0 => true,
            // Relations and their values are often words that headers have: `Seoul, type, city`.
            Purpose::Graph if starts_as_header && signs > 1 => true,
            // In a graph, some head has two edges or is also a tail.
            Purpose::Graph if !self.starts_a_key || self.ends_meet => false,
            Purpose::Graph if self.starts_familiar && self.rows_below > 0 => true,
            Purpose::Graph if self.rows_below > 1 => return None,
            Purpose::Graph => false,
        })
    }
}
