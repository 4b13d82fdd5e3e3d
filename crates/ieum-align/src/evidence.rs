//! The sources of evidence. Each learns from the matches so far, proposes candidates, and describes
//! a pair by its features.

use ieum_graph::Csr;

use crate::beliefs::Beliefs;
use crate::builtin::Knowledge;
use crate::candidates::Search;
use crate::names::{NameComparer, Names};
use crate::records::{RecordComparer, Records, Table};
use crate::round::Carried;
use crate::same_ids::SameIds;
use crate::score::{PairFeatures, Scorer, is_uncorroborated};
use crate::structure::{Structure, StructureComparer};
use crate::tie_breaks::TieBreaks;
use crate::{Pair, Problem, Settings};

/// A source that either side lacks is `None`.
#[derive(Debug)]
pub(crate) struct Evidence {
    pub ties: TieBreaks,
    pub names: Option<Names>,
    pub records: Option<Records>,
    pub structure: Option<Structure>,
    same_ids: Option<SameIds>,
}

type Source<'a> = Box<dyn Fn(&Search) -> Csr<u32> + 'a>;

impl Evidence {
    pub(crate) fn new(problem: &Problem, settings: &Settings, knowledge: &Knowledge) -> Self {
        let ties = TieBreaks::draw(&problem.graphs, settings.seed);
        let (mut names, mut records, mut same_ids) = (None, None, None);
        if settings.names {
            let tables = Table::of(problem, &ties);
            names = Names::new(problem, tables.as_ref(), knowledge);
            records = tables.map(|tables| Records::new(problem, tables, &ties));
            same_ids = (!problem.is_within()).then(|| SameIds::find(problem)).flatten();
        }
        Self { structure: Structure::new(&problem.graphs, &ties), ties, names, records, same_ids }
    }

    /// The lexicons are costly to learn, and so learn only `with_lexicons`.
    pub(crate) fn learn(&mut self, beliefs: &Beliefs, scorer: &Scorer, with_lexicons: bool) {
        let matches = beliefs.sample(&self.ties);
        if let Some(names) = self.names.as_mut().filter(|_| with_lexicons) {
            names.learn(&matches, scorer);
        }
        if let Some(records) = &mut self.records {
            records.learn(&matches);
        }
        if let Some(structure) = &mut self.structure {
            structure.learn(beliefs);
        }
    }

    /// Lists of candidates on the other side, for the entities of the search's side.
    pub(crate) fn propose(&self, search: &Search, by_text: bool) -> Vec<Csr<u32>> {
        let mut lists = Vec::new();
        lists.extend(self.structure.iter().flat_map(|it| it.propose(search)));
        if by_text {
            let search = &Search { is_thorough: false, ..*search };
            lists.extend(self.records.iter().map(|it| it.propose(search)));
            lists.extend(self.names.iter().map(|it| it.propose(search)));
        }
        lists.extend(self.same_ids.iter().map(|it| it.propose(search)));
        lists
    }

    /// Where runners-up are found, the cheapest source first.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Source<'_>> {
        let neighbours = self
            .structure
            .as_ref()
            .map(|it| Box::new(|search: &Search| it.neighbours.propose(search)) as Source);
        let records = self
            .records
            .as_ref()
            .map(|it| Box::new(|search: &Search| it.propose(search)) as Source);
        let names =
            self.names.as_ref().map(|it| Box::new(|search: &Search| it.propose(search)) as Source);
        let surroundings = self
            .structure
            .as_ref()
            .map(|it| Box::new(|search: &Search| it.surroundings.propose(search)) as Source);
        [neighbours, records, names, surroundings].into_iter().flatten()
    }

    pub(crate) fn comparer<'a>(&'a self, beliefs: &'a Beliefs, scorer: &'a Scorer) -> Comparer<'a> {
        Comparer {
            evidence: self,
            beliefs,
            scorer,
            names: self.names.as_ref().map(NameComparer::new),
            records: self.records.as_ref().map(RecordComparer::new),
            structure: self.structure.as_ref().map(|it| StructureComparer::new(it, beliefs)),
        }
    }

    /// The log-likelihood ratio of every candidate pair, and whether it is uncorroborated. No table
    /// of their features is kept.
    pub(crate) fn ratios(
        &self,
        candidates: &Csr<u32>,
        carried: Option<&Carried>,
        beliefs: &Beliefs,
        scorer: &Scorer,
    ) -> (Vec<f32>, Vec<bool>) {
        let mut ratios = vec![(0.0, false); candidates.items().len()];
        let comparer = || self.comparer(beliefs, scorer);
        candidates.par_fill(&mut ratios, 1, comparer, |comparer, left, ratios| {
            if let Some(old) = carried.and_then(|it| it.standing(left, candidates.row(left))) {
                ratios.iter_mut().zip(old).for_each(|(ratio, old)| ratio.0 = old);
            } else if !ratios.is_empty() {
                comparer.compare(left as u32, candidates.row(left), |at, names, features| {
                    let [_, text_ratio, ratio] = scorer.after_names(names, features);
                    ratios[at] = (ratio, is_uncorroborated(features, text_ratio));
                });
            }
        });
        ratios.into_iter().unzip()
    }
}

/// One thread's working memory for describing pairs.
pub(crate) struct Comparer<'a> {
    evidence: &'a Evidence,
    beliefs: &'a Beliefs,
    scorer: &'a Scorer,
    names: Option<NameComparer<'a>>,
    records: Option<RecordComparer<'a>>,
    structure: Option<StructureComparer<'a>>,
}

impl Comparer<'_> {
    pub(crate) fn features(&mut self, [left, right]: Pair) -> PairFeatures {
        let mut found = PairFeatures::default();
        self.compare(left, &[right], |_, _, features| found = *features);
        found
    }

    /// Visits each candidate's place, the ratio of its names, and its features.
    pub(crate) fn compare(
        &mut self,
        left: u32,
        rights: &[u32],
        mut visit: impl FnMut(usize, f32, &PairFeatures),
    ) {
        if let Some(structure) = &mut self.structure {
            structure.load(left, rights);
        }
        let best_names = self.names.as_mut().map(|names| names.best(left, rights, self.scorer));
        for (at, &right) in rights.iter().enumerate() {
            let (pair, names) = ([left, right], best_names.and_then(|best| best[at].as_ref()));
            // What the pair taught is taken out of what judges it, or it would vouch for itself.
            let taught = self.beliefs.taught(pair);
            let records = (self.records.as_mut())
                .and_then(|records| records.features(pair, taught, names.is_some()));
            let has_text = names.is_some() || records.is_some();
            let features = PairFeatures {
                names: names.map(|names| names.features),
                records,
                structure: self
                    .structure
                    .as_ref()
                    .and_then(|it| it.features(pair, taught, has_text)),
                same_id: self.evidence.same_ids.as_ref().map_or(0.0, |ids| ids.ratio(pair)),
            };
            visit(at, names.map_or(0.0, |names| names.ratio), &features);
        }
    }
}
