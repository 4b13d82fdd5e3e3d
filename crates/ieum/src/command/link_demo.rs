//! The linking part of `ieum demo`.

use crate::link::{Document, Linker, Options, demo};
use anyhow::Result;

use super::demo::write_table;
use super::terminal::write_out;

/// `matches` are the pairs of ids that the first part found.
pub(super) fn run<'a>(matches: impl Iterator<Item = [&'a str; 2]>) -> Result<()> {
    let mut linker = demo::linker()?;
    let count = linker.entity_count();
    let title = format!("Linking Korean text to {count} entities, with no training corpus");
    show(&title, &linker, &demo::NAMESAKES, "")?;
    show("The same in Chinese", &demo::chinese_linker()?, &demo::CHINESE, "")?;
    demo::add_same_as(&mut linker, matches);
    show(
        "Both together: Korean text linked into the Chinese graph",
        &linker,
        &demo::PLACES,
        "same as",
    )
}

fn show(title: &str, linker: &Linker, sentences: &[&str], last_column: &str) -> Result<()> {
    let header = ["sentence", "mention", "type", "entity", "confidence", last_column];
    let mut table = vec![header.map(String::from)];
    for &sentence in sentences {
        let mut linked = linker.link(Document::plain(sentence), Options::default())?;
        table.extend(linked.mentions.into_iter().map(|mention| {
            [
                std::mem::take(&mut linked.text),
                mention.text,
                mention.kind,
                mention.entity.unwrap_or_else(|| "NIL".into()),
                format!("{:.2}", mention.confidence),
                mention.same_as.unwrap_or_default(),
            ]
        }));
    }
    write_out(|out| {
        writeln!(out, "\n{title}\n")?;
        write_table(&table, out)
    })
}
