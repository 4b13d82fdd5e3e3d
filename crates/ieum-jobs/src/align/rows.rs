//! An alignment in the user's own ids and labels.

use ieum_align::{Contradiction, Reasons};
use ieum_formats::MatchRow;
use serde_json::{Value, json};

use super::{Alignment, Candidate, Changes, Pair, Problem, Settings};
use crate::{Error, Progress, Result, counted};

pub(super) const NEIGHBOURS_SHOWN: usize = 5;

/// The pairs that the problem asks about or, if there are none, the accepted pairs or, with `top`,
/// that many candidates of each left entity.
pub fn match_rows<'a>(
    problem: &'a Problem,
    alignment: &'a Alignment,
    top: Option<usize>,
    with_evidence: bool,
) -> impl Iterator<Item = MatchRow<'a>> {
    let rows: Vec<(Candidate, usize)> = match top {
        _ if !problem.asked.is_empty() => {
            problem.asked.iter().map(|&it| ranked(alignment, it)).collect()
        }
        Some(top) => alignment.top(top).collect(),
        None => alignment.accepted().into_iter().map(|candidate| (candidate, 1)).collect(),
    };
    let explanation = alignment.explanation.as_ref().filter(|_| with_evidence);
    let mut reasons = explanation.map(|explanation| explanation.reasons(NEIGHBOURS_SHOWN));
    let [left, right] = &problem.graphs;
    rows.into_iter().map(move |(Candidate { pair, score, confidence }, rank)| MatchRow {
        left: left.id(pair[0]),
        right: right.id(pair[1]),
        rank,
        confidence: rounded(confidence) as f32,
        left_label: left.name(pair[0]),
        right_label: right.name(pair[1]),
        evidence: with_evidence.then(|| match &mut reasons {
            _ if score == f32::INFINITY => json!({ "seed": true }),
            Some(reasons) => evidence(problem, &reasons(pair)),
            None => json!({ "score": rounded(score) }),
        }),
    })
}

/// Notes the outcome of an alignment, or refuses one whose matches are too many to write as pairs.
pub fn conclude(
    problem: &Problem,
    settings: &Settings,
    alignment: &Alignment,
    progress: &dyn Progress,
) -> Result<()> {
    if let Some(crowd) = alignment.crowds().first() {
        let example = problem.graphs[0].name(crowd.members[0][0]).into_owned();
        return Err(Error::Crowded { sizes: crowd.members.each_ref().map(Vec::len), example });
    }
    contradictions(problem, alignment).inspect(|lines| progress.note(lines));
    progress.note(&outcome(problem, settings, alignment));
    Ok(())
}

/// Any pair with its rank. One that a seed or a rejection rules out comes last, with no chance.
pub(super) fn ranked(alignment: &Alignment, pair: Pair) -> (Candidate, usize) {
    alignment.find(pair).unwrap_or_else(|| {
        let rivals = alignment.candidates().row(pair[0] as usize).len();
        (Candidate { pair, score: f32::MIN, confidence: 0.0 }, rivals + 1)
    })
}

/// Lines that list the seeds which the evidence contradicts, if there are any.
pub fn contradictions(problem: &Problem, alignment: &Alignment) -> Option<String> {
    const LISTED: usize = 20;
    let found = alignment.explanation.as_ref()?.contradicted_seeds();
    let spelt = |pair: Pair| {
        let [left, right] = [0, 1].map(|side| {
            let (id, name) =
                (problem.graphs[side].id(pair[side]), problem.graphs[side].name(pair[side]));
            if name == id { format!("{id:?}") } else { format!("{id:?} ({})", name.escape_debug()) }
        });
        format!("{left} and {right}")
    };
    let mut lines = format!(
        "The evidence contradicts {}, still taken as given:",
        counted(found.len(), "seeds")
    );
    for Contradiction { seed, rival, .. } in found.iter().take(LISTED) {
        let likelier =
            rival.map(|it| format!("; far likelier are {}", spelt(it))).unwrap_or_default();
        lines += &format!("\n  {}{likelier}", spelt(*seed));
    }
    lines += if found.len() > LISTED { "\n  --report lists them all" } else { "" };
    (!found.is_empty()).then_some(lines)
}

fn evidence(problem: &Problem, reasons: &Reasons) -> Value {
    let shared = reasons.shared.iter().map(|shared| {
        let id = |side: usize| shared.entities.map(|pair| problem.graphs[side].id(pair[side]));
        json!({
            "left_relation": shared.relations[0],
            "left": id(0),
            "right_relation": shared.relations[1],
            "right": id(1),
            "confidence": rounded(shared.confidence),
        })
    });
    json!({
        "neighbours": rounded(reasons.neighbours),
        "names": rounded(reasons.names),
        "attributes": rounded(reasons.attributes),
        "shared": shared.collect::<Vec<_>>(),
    })
}

/// To four significant digits, which keeps faint candidates in their order.
pub(crate) fn rounded(number: f32) -> f64 {
    format!("{number:.3e}").parse().unwrap_or_default()
}

/// One line on how many pairs were accepted, and how many there may be in all.
pub fn outcome(problem: &Problem, settings: &Settings, alignment: &Alignment) -> String {
    let mut found = found(problem, settings, alignment);
    if !problem.previous.is_empty() {
        found += &format!(". {}", Changes::of(problem, alignment));
    }
    let Some(explanation) = &alignment.explanation else { return found };
    let overlap = explanation.overlap().round();
    let [left, right] = explanation.shares().map(|share| 100.0 * share);
    let overlap = counted(overlap as usize, "pairs");
    format!(
        "{found}. Estimated overlap: {overlap}, {left:.0}% of the left and {right:.0}% of the right"
    )
}

/// How many pairs were accepted and, if none beyond the seeds, why.
fn found(problem: &Problem, settings: &Settings, alignment: &Alignment) -> String {
    let accepted = alignment.accepted();
    let seeds = accepted.iter().filter(|pair| pair.score == f32::INFINITY).count();
    let total = counted(accepted.len(), "matches");
    if accepted.len() > seeds {
        return if seeds == 0 {
            total
        } else {
            format!("{total}, with {}", counted(seeds, "seeds"))
        };
    }
    let reason = if alignment.candidates().items().len() > seeds {
        "no candidate is more likely than not; --top 3 lists the best ones"
    } else if !problem.seeds.is_empty() {
        "nothing leads from the seeds to other entities"
    } else if settings.names {
        "no names or values are alike, and there are no --seeds to start from"
    } else {
        "without names, --seeds are needed to start from"
    };
    format!("{total}{}: {reason}", if seeds > 0 { ", all of them seeds" } else { "" })
}
