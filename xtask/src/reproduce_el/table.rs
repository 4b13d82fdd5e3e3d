//! The results in Markdown, beside the talk's.

use std::collections::BTreeSet;

use ieum::counted;
use ieum::link::Figures;

use super::bootstrap::{accuracy, gain};
use super::data::{CROWDED, Data};
use super::models::Model;
use super::runs::{Judged, Run};
use crate::results::{mean, summary};

/// Figures are percentages, as in the talk.
fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}

/// A test set, by its number, and what is measured on it.
type Column = (usize, fn(&Figures) -> f64);

pub(super) fn render(data: &Data, runs: &[Run]) -> String {
    let [priors, train, dev] = data.contexts.map(|count| counted(count, "contexts"));
    let seeds: BTreeSet<_> = runs.iter().map(|run| run.settings.seed).collect();
    let hardware: BTreeSet<_> = runs.iter().map(|run| run.hardware.to_string()).collect();
    let tests = data.tests.iter().map(|set| format!("{} of {}", set.contexts, set.name));
    let mut lines = vec![
        format!("{}: priors from {priors}, trained on {train}, chosen on {dev}.", data.name),
        format!("Test contexts: {}.", Vec::from_iter(tests).join(", ")),
        format!("The graph has {}.", counted(data.triples, "triples")),
        format!("Percentages over {}.", counted(seeds.len(), "seeds")),
        format!("Times are on {}.", Vec::from_iter(hardware).join(" and on ")),
        "The talk's figures are on other data.".into(),
    ];
    lines.extend(given_spans(data, runs));
    lines.extend(crowded(runs));
    lines.extend(raw_text(data, runs));
    if runs.iter().any(|run| run.resumed_epochs > 0) {
        lines.push("\n\\* Without the epochs that were resumed from a checkpoint.".into());
    }
    lines.join("\n") + "\n"
}

fn given_spans(data: &Data, runs: &[Run]) -> Vec<String> {
    let columns = |measure: fn(&Figures) -> f64| {
        Vec::from_iter((0..data.tests.len()).map(|set| (set, measure)))
    };
    let accuracy: Vec<Column> = columns(|figures| figures.accuracy);
    let mut lines = header("Accuracy, spans given", data.tests.iter().map(|set| set.name.clone()));
    lines.extend(model_rows(&Model::GIVEN_SPANS, runs, &accuracy, |judged| Some(judged.given)));
    if lines.len() == 2 {
        return Vec::new();
    }
    // Neither depends on the model or on the seed.
    let any = &[&runs[0]];
    let baseline = cells(any, &accuracy, |judged| Some(judged.given_most_frequent));
    let recall = columns(|figures| figures.candidate_recall.unwrap_or(0.0));
    lines.push(format!("| | Most frequent entity | {baseline} | | |"));
    lines
        .push(format!("| | Candidate recall | {} | | |", cells(any, &recall, |it| Some(it.given))));
    lines
}

/// What the graph layers gain where they have most to go on.
fn crowded(runs: &[Run]) -> Vec<String> {
    let tallies = |model| Vec::from_iter(of(model, runs).into_iter().map(|run| &run.crowded[..]));
    let plain = tallies(Model::GIVEN_SPANS[0]);
    let Some(contexts) = plain.first().map(|it| it.len()).filter(|&count| count > 0) else {
        return Vec::new();
    };
    let row = |model: Model| {
        let own = Some(tallies(model)).filter(|own| !own.is_empty())?;
        let figure = summary(&Vec::from_iter(own.iter().map(|it| accuracy(it))), percent);
        let gain = if model.0 == 1 {
            " |".into()
        } else {
            let [gain, low, high] = gain(&own, &plain).map(|it| format!("{:+.2}", 100.0 * it));
            format!("{gain} | {low} to {high}")
        };
        Some(format!("| {} | {} | {figure} | {gain} |", model.0, model.title()))
    };
    let title = format!("{} with {CROWDED} or more mentions", counted(contexts, "contexts"));
    let header = format!("\n| # | {title} | Accuracy | Gain over 1 | 95% interval |");
    let rows = Model::GIVEN_SPANS.into_iter().filter_map(row);
    [header, "|--:|---|--:|--:|--:|".into()].into_iter().chain(rows).collect()
}

fn raw_text(data: &Data, runs: &[Run]) -> Vec<String> {
    let sets = || data.tests.iter().enumerate().filter(|(_, set)| set.complete);
    let both = |(set, _)| -> [Column; 2] { [(set, |it| it.mentions.f1), (set, |it| it.links.f1)] };
    let columns: Vec<_> = sets().flat_map(both).collect();
    let titles =
        sets().flat_map(|(_, set)| [format!("{} mention F1", set.name), "linking F1".into()]);
    let mut lines = header("From raw text", titles);
    lines.extend(model_rows(&Model::RAW_TEXT, runs, &columns, |judged| judged.raw));
    if lines.len() == 2 || columns.is_empty() {
        return Vec::new();
    }
    let [detector, pipeline, ours] =
        [Model::DETECTOR, Model::PIPELINE, Model::NIL_AWARE].map(|model| of(model, runs));
    if !detector.is_empty() {
        let baseline = cells(&detector, &columns, |judged| judged.raw_most_frequent);
        lines.push(format!("| | 4 detects, most frequent entity | {baseline} | | |"));
    }
    if !pipeline.is_empty() && !ours.is_empty() {
        lines.push("\nLinking F1 of model 8 less model 7's, seed by seed:".into());
        for (number, set) in sets() {
            let f1 = |run: &Run| run.tests[number].raw.map_or(0.0, |raw| raw.links.f1);
            let gains = ours.iter().zip(&pipeline).map(|(ours, theirs)| f1(ours) - f1(theirs));
            let gains: Vec<_> = gains.map(|gain| format!("{:+.2}", 100.0 * gain)).collect();
            lines.push(format!("- {}: {}", set.name, gains.join(", ")));
        }
    }
    lines
}

fn header(title: &str, columns: impl Iterator<Item = String>) -> Vec<String> {
    let columns: Vec<_> = columns.chain(["The talk".into(), "Training".into()]).collect();
    vec![
        format!("\n| # | {title} | {} |", columns.join(" | ")),
        format!("|--:|---|{}", "--:|".repeat(columns.len())),
    ]
}

fn of(model: Model, runs: &[Run]) -> Vec<&Run> {
    runs.iter().filter(|run| run.model == model).collect()
}

fn model_rows(
    models: &[Model],
    runs: &[Run],
    columns: &[Column],
    pick: fn(&Judged) -> Option<Figures>,
) -> Vec<String> {
    let row = |&model: &Model| {
        let runs = Some(of(model, runs)).filter(|runs| !runs.is_empty())?;
        let published: Vec<_> = model.published().iter().copied().map(percent).collect();
        let mark = if runs.iter().any(|run| run.resumed_epochs > 0) { "\\*" } else { "" };
        let seconds = mean(&Vec::from_iter(runs.iter().map(|run| run.seconds.wall)));
        let time =
            if model == Model::PIPELINE { String::new() } else { format!("{seconds:.0} s{mark}") };
        let (title, cells) = (model.title(), cells(&runs, columns, pick));
        Some(format!("| {} | {title} | {cells} | {} | {time} |", model.0, published.join(" / ")))
    };
    models.iter().filter_map(row).collect()
}

fn cells(runs: &[&Run], columns: &[Column], pick: fn(&Judged) -> Option<Figures>) -> String {
    let cell = |&(set, measure): &Column| {
        let figures = runs.iter().filter_map(|run| pick(&run.tests[set]));
        summary(&Vec::from_iter(figures.map(|figures| measure(&figures))), percent)
    };
    Vec::from_iter(columns.iter().map(cell)).join(" | ")
}
