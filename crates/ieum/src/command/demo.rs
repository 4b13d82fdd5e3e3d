//! `ieum demo`.

use std::io::{self, Write};

use crate::align::{Alignment, Problem, Settings, align};
use crate::{GraphSummary, counted};
use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use super::link_demo;
use super::terminal::{Terminal, write_out};

const ROWS_SHOWN: usize = 16;

pub(super) fn run(terminal: &Terminal) -> Result<()> {
    let problem = crate::demo::problem()?;
    let gold = crate::demo::gold(&problem)?;
    let alignment = align(&problem, &Settings::default(), terminal);
    let pairs = gold.judge(alignment.accepted().iter().map(|found| (found.pair, None)), true).pairs;
    write_out(|out| {
        writeln!(out, "Aligning two graphs, with no seeds\n")?;
        for (language, graph) in ["Chinese", "Korean"].iter().zip(&problem.graphs) {
            let GraphSummary { entities, triples, .. } = GraphSummary::of(graph);
            writeln!(
                out,
                "  {language:8} {}, {}",
                counted(entities, "entities"),
                counted(triples, "triples")
            )?;
        }
        write_sample(&problem, &alignment, out)?;
        let (found, correct, expected) = (pairs.found, pairs.correct, pairs.expected);
        writeln!(
            out,
            "\n  {found} matches, of which {correct} are right; there are {expected} true pairs."
        )
    })?;
    let ids = |pair: [u32; 2]| [0, 1].map(|side| problem.graphs[side].id(pair[side]));
    link_demo::run(alignment.accepted().iter().map(|found| ids(found.pair)))
}

fn write_sample(problem: &Problem, alignment: &Alignment, out: &mut dyn Write) -> io::Result<()> {
    let [left, right] = &problem.graphs;
    let accepted = alignment.accepted();
    let mut reasons = alignment.explanation.as_ref().map(|explanation| explanation.reasons(1));
    let mut table =
        vec![["Chinese", "Korean", "confidence", "a neighbour they share"].map(String::from)];
    for found in accepted.iter().step_by(accepted.len().div_ceil(ROWS_SHOWN).max(1)) {
        let shared =
            reasons.as_mut().and_then(|reasons| reasons(found.pair).shared.first()?.entities);
        table.push([
            left.name(found.pair[0]).into(),
            right.name(found.pair[1]).into(),
            format!("{:.2}", found.confidence),
            shared
                .map(|[a, b]| format!("{} = {}", left.name(a), right.name(b)))
                .unwrap_or_default(),
        ]);
    }
    writeln!(out)?;
    write_table(&table, out)
}

/// Pads by the width on screen, where a Chinese or Korean character takes two columns.
pub(super) fn write_table<const N: usize>(
    rows: &[[String; N]],
    out: &mut dyn Write,
) -> io::Result<()> {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let padded = |(cell, width): (&String, usize)| {
            format!("  {cell}{}", " ".repeat(width - cell.width()))
        };
        writeln!(out, "{}", row.iter().zip(widths).map(padded).collect::<String>().trim_end())
    })
}
