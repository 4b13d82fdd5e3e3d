//! Files of paired ids: seeds, gold links, and the matches that Ieum wrote.

use std::path::Path;

use oxrdf::Term;
use oxrdfio::RdfFormat;

use super::iri::id_of_iri;
use super::oaei::Correspondences;
use super::sssom::CurieMap;
use crate::cells::Cells;
use crate::columns::Purpose;
use crate::columns::pairs::{PairColumns, Verdict};
use crate::reading::quoted;
use crate::source::{Source, TableSource};
use crate::table::{Needs, Refusal, unguard};
use crate::{Encoding, Input, ReadOptions, Reading, Result, rdf};

/// One row of a file of pairs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IdPair {
    /// An id in the left graph.
    pub left: String,
    /// An id in the right graph.
    pub right: String,
    /// Whether the row says that the two are not the same.
    pub different: bool,
    /// Whether a word such as `same` or `yes` decides the row, whatever its rank and confidence.
    pub has_verdict: bool,
    /// Whether a person gave that verdict in the report.
    pub is_reviewed: bool,
    /// The right id's place among the left id's candidates, from 1.
    pub rank: Option<usize>,
    /// How sure the row's writer was.
    pub confidence: Option<f32>,
    /// Where the row is in its file.
    pub line: u64,
}

impl IdPair {
    /// Whether the row says that the two are the same, and does not merely list a candidate.
    pub fn is_accepted(&self) -> bool {
        !self.different && (self.has_verdict || ieum_eval::is_accepted(self.rank, self.confidence))
    }
}

/// The pairs in a file.
#[derive(Clone, Debug)]
pub struct PairFile {
    /// The rows that say that two things are the same, or that they differ.
    pub pairs: Vec<IdPair>,
    /// How the file was read.
    pub reading: Reading,
}

impl PairFile {
    /// Reads a table, SSSOM, an OAEI alignment, or RDF's `owl:sameAs` and `owl:differentFrom`.
    pub fn read(path: &Path, options: impl Into<ReadOptions>) -> Result<Self> {
        match Source::open(path, &options.into())? {
            Source::Rdf(input, format) => from_rdf(input, format),
            source => from_table(source.table()?),
        }
    }
}

/// The pairs of [`PairFile::read`] alone.
pub fn read_pairs(path: &Path, encoding: Encoding) -> Result<Vec<IdPair>> {
    Ok(PairFile::read(path, encoding)?.pairs)
}

/// Reads pairs from delimited text.
pub fn read_pair_table(input: Input) -> Result<Vec<IdPair>> {
    Ok(from_table(TableSource::Delimited(input))?.pairs)
}

fn from_rdf(input: Input, format: RdfFormat) -> Result<PairFile> {
    let (mut pairs, mut cells, options) =
        (Vec::new(), Correspondences::default(), Default::default());
    let reading =
        rdf::for_each_statement(input, format, &options, |left, predicate, right, line| {
            let name = predicate.rsplit_once('#').map_or("", |(_, name)| name);
            let names =
                ["sameAs", "exactMatch", "equivalentClass", "equivalentProperty", "differentFrom"];
            if let (Term::NamedNode(left), Term::NamedNode(right)) = (&left, &right)
                && names.contains(&name)
            {
                let (left, right) = (id_of_iri(left.as_str()), id_of_iri(right.as_str()));
                let different = name == "differentFrom";
                pairs.push(IdPair { left, right, different, line, ..IdPair::default() });
            }
            cells.add(&left, predicate, &right, line)
        })?;
    let mut file = PairFile { pairs, reading };
    cells.finish(&mut file)?;
    Ok(file)
}

fn from_table(mut source: TableSource) -> Result<PairFile> {
    let curies = match &mut source {
        TableSource::Delimited(input) => CurieMap::read(input)?,
        _ => None,
    };
    source.read(Purpose::Pairs, &ReadOptions::default(), |mut table| {
        let columns = PairColumns::of(&table.sample);
        let (described, ignored) = columns.describe(&table.sample);
        table.explain((curies.as_ref().map_or("", |_| "SSSOM ").to_owned() + &described, ignored));
        let refusal = |&at: &usize| (at, PairColumns::refusal(&table.sample, at));
        let not_understood: Vec<_> = columns.not_understood.iter().map(refusal).collect();
        let may_be_ieums =
            columns.verdict.is_some() || columns.rank.and(columns.confidence).is_some();
        let is_guarded = table.is_delimited() && !table.sample.header.is_empty() && may_be_ieums;
        let id = |cell: &str| match &curies {
            Some(curies) => curies.expand(cell),
            None => if is_guarded { unguard(cell) } else { cell }.to_owned(),
        };
        let mut pairs = Vec::new();
        let described = "a left id, a right id and perhaps `same` or `different`";
        let needs = Needs { described, ids: &columns.ends, cells: 0 };
        let reading = table.read(needs, |row, line, reading| {
            if let Some((_, why)) = not_understood.iter().find(|it| !row.get(it.0).is_empty()) {
                return Err(Refusal::Table(why.clone()));
            }
            let cell = |at: Option<usize>| at.map_or("", |at| row.get(at));
            let (verdict, [left, right]) =
                (verdict(&columns, row)?, columns.ends.map(|at| row.get(at)));
            if verdict == Verdict::Neither || [left, right].contains(&"sssom:NoTermFound") {
                reading.undecided.add(line, format_args!("{} and {}", quoted(left), quoted(right)));
                return Ok(());
            }
            let (rank, confidence) = (rank(cell(columns.rank))?, number(cell(columns.confidence))?);
            let different = verdict == Verdict::Different;
            pairs.push(IdPair {
                left: id(left),
                right: id(right),
                different,
                // SSSOM gives every row a predicate, candidates too.
                has_verdict: !cell(columns.verdict).is_empty()
                    && !cell(columns.verdict).contains(':'),
                is_reviewed: Verdict::parse(cell(columns.reviewed)) == Some(Verdict::Same),
                rank,
                confidence,
                line,
            });
            Ok(())
        })?;
        Ok(PairFile { pairs, reading })
    })
}

fn verdict(columns: &PairColumns, row: &Cells) -> std::result::Result<Verdict, String> {
    let parse = |at: Option<usize>, blank| match at.map_or("", |at| row.get(at)) {
        "" => Ok(blank),
        // Any other predicate of SSSOM is some other relation.
        cell => Verdict::parse(cell)
            .or((cell.contains(':') && !cell.contains(' ')).then_some(Verdict::Neither))
            .ok_or_else(|| format!("expected `same` or `different`, not {}", quoted(cell))),
    };
    let is_negated = columns.negation.is_some_and(|at| row.get(at).eq_ignore_ascii_case("not"))
        || parse(columns.negation, Verdict::Different)? == Verdict::Same;
    Ok(match (parse(columns.verdict, columns.blank)?, is_negated) {
        (verdict, false) => verdict,
        (Verdict::Same, true) => Verdict::Different,
        (_, true) => Verdict::Neither,
    })
}

fn rank(cell: &str) -> std::result::Result<Option<usize>, String> {
    match number(cell)? {
        // Data frames write whole numbers as 1.0.
        Some(rank) if rank < 1.0 || rank.fract() != 0.0 => {
            Err(format!("a rank is a whole number from 1, not {}", quoted(cell)))
        }
        rank => Ok(rank.map(|rank| rank as usize)),
    }
}

/// Ranks and confidences have no thousands, so a comma can only be a decimal one.
pub(crate) fn number(cell: &str) -> std::result::Result<Option<f32>, String> {
    let parse = || {
        let number = cell.replace(',', ".").parse().ok().filter(|n: &f32| n.is_finite());
        number.ok_or_else(|| format!("{} is not a number", quoted(cell)))
    };
    (!cell.is_empty()).then(parse).transpose()
}
