//! What the Korean linker is trained and measured on: Wikipedia's entities, the ambiguous names in
//! their own articles, and news.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use ieum_text::korean::Tail;
use ieum_text::{Language, is_hangul, without_qualifier};
use rayon::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::names::Marked;
use super::text::articles;
use super::{Files, Sources, sha256};

/// A line for each sentence of news: the start of its text's SHA-256, then between tabs each
/// labelled name's start, end and entity. NIL has no entity. The entities are model-labelled.
const NEWS_LABELS: &str = include_str!("../../../datasets/linking-ko.labels");
/// The same for further sentences, each with a name that a linker was unsure of.
const HARD_LABELS: &str = include_str!("../../../datasets/linking-ko-hard.labels");

const DESCRIPTION: usize = 200;
/// The lengths, in characters, of a paragraph that is a context, and of what is kept of it.
const SHORTEST_CONTEXT: usize = 60;
const LONGEST_CONTEXT: usize = 400;
const CONTEXTS_PER_ARTICLE: usize = 4;
/// The percentage of namesakes that are left out of the table, to make real NILs.
const LEFT_OUT: u32 = 8;

struct Article {
    title: String,
    text: String,
}

impl Article {
    fn read(extract: &str) -> Option<Self> {
        let plain = extract.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        let (title, text) = plain.split_once('\n')?.1.split_once('\n')?;
        let (text, lead) = (text.trim(), text.trim().lines().next()?);
        let announces = lead.contains("다음")
            && ["같", "가리", "뜻", "의미"].iter().any(|it| lead.contains(it));
        let is_list = title.ends_with("(동음이의)") || announces && text.chars().count() < 120;
        (!is_list).then(|| Self { title: title.into(), text: text.into() })
    }

    fn name(&self) -> &str {
        without_qualifier(&self.title).unwrap_or(&self.title)
    }

    fn entity(&self) -> Value {
        let description =
            String::from_iter(self.text.chars().take_while(|&it| it != '\n').take(DESCRIPTION));
        json!({ "id": self.title, "description": description, "popularity": self.text.chars().count() })
    }

    /// The later paragraphs in which the name starts a word and a particle ends it.
    fn contexts(&self, entity: Option<&str>) -> impl Iterator<Item = Value> {
        let (name, grammar) = (Vec::from_iter(self.name().chars()), Language::Korean.grammar());
        let paragraphs = self
            .text
            .lines()
            .skip(1)
            .map(|line| Vec::from_iter(line.chars().take(LONGEST_CONTEXT)));
        let context = move |text: Vec<char>| {
            let is_mention = |&start: &usize| {
                text[start..].starts_with(&name)
                    && (start == 0 || !text[start - 1].is_alphanumeric())
                    && grammar.tail_after(&text, start + name.len()) == Some(Tail::Particle)
            };
            let mention =
                |start| json!({ "start": start, "end": start + name.len(), "entity": entity });
            let mentions = Vec::from_iter((0..text.len()).filter(is_mention).map(mention));
            (!mentions.is_empty())
                .then(|| json!({ "text": String::from_iter(&text), "complete": false, "mentions": mentions }))
        };
        paragraphs
            .filter(|it| it.len() >= SHORTEST_CONTEXT)
            .filter_map(context)
            .take(CONTEXTS_PER_ARTICLE)
    }
}

/// A number under 100 that only the text decides.
fn lot(text: &str) -> u32 {
    Sha256::digest(text).iter().take(4).fold(0, |number, &byte| number << 8 | u32::from(byte)) % 100
}

pub(super) fn build(files: &Files, sources: &Sources) -> Result<Files> {
    let articles: Vec<_> = articles(files)?.into_par_iter().filter_map(Article::read).collect();
    let mut built = Files::new();
    let mut write = |path: String, row: Value| {
        built.entry(path).or_default().extend(format!("{row}\n").bytes())
    };
    let by_title = BTreeMap::from_iter(articles.iter().map(|article| (&article.title, article)));
    let mut bearers = HashMap::<&str, usize>::new();
    by_title.values().for_each(|article| *bearers.entry(article.name()).or_default() += 1);
    for article in by_title.values() {
        let name = article.name();
        let is_ambiguous =
            bearers[name] > 1 && name.chars().count() > 1 && name.contains(is_hangul);
        let is_known = !is_ambiguous || lot(&format!("nil:{}", article.title)) >= LEFT_OUT;
        if is_known {
            write("entities.jsonl".into(), article.entity());
        }
        // By name, so that no entity of the test is seen in training.
        let part = match is_ambiguous.then(|| lot(name)) {
            Some(0..50) => "train",
            Some(50..60) => "dev",
            Some(60..85) => "test",
            _ => continue,
        };
        for context in article.contexts(is_known.then_some(&article.title)) {
            write(format!("namesakes/{part}.jsonl"), context);
        }
    }
    for part in ["train", "dev", "test"] {
        let news = labelled(sources.marked("names-klue", part)?, NEWS_LABELS)?;
        news.into_iter().for_each(|row| write(format!("news/{part}.jsonl"), row));
    }
    let hard = labelled(sources.marked("names-klue-rest", "train")?, HARD_LABELS)?;
    hard.into_iter().for_each(|row| write("hard/train.jsonl".into(), row));
    Ok(built)
}

/// Those of KLUE's sentences that have labels.
fn labelled(sentences: Vec<Marked>, labels: &str) -> Result<Vec<Value>> {
    let mut labels: HashMap<_, _> = labels.lines().map(|line| line.split_at(12)).collect();
    let mut documents = Vec::new();
    for sentence in sentences {
        let Some(labels) = labels.remove(&sha256(sentence.text.as_bytes())[..12]) else { continue };
        let mut document = serde_json::to_value(&sentence)?;
        for label in labels.split('\t').skip(1) {
            let mut cells = label.splitn(3, ' ').map(str::trim);
            let start: usize = cells.next().unwrap_or_default().parse()?;
            let at = sentence.mentions.iter().position(|mention| mention.span.start == start);
            let at = at.with_context(|| format!("KLUE marks no name at the label {label:?}"))?;
            document["mentions"][at]["entity"] = cells.nth(1).into();
        }
        documents.push(document);
    }
    Ok(documents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_context_is_a_later_paragraph_with_the_name_before_a_particle() {
        let padding = "그리고 ".repeat(20);
        let extract = format!(
            "<doc>\n배 (과일)\n\n배는 과일이다. {padding}\n담배는 배추와 배를 {padding}\n배는 짧다.\n"
        );
        let article = Article::read(&extract).unwrap();
        let contexts = Vec::from_iter(article.contexts(None).map(|it| it["mentions"].clone()));
        assert_eq!(contexts, [json!([{ "start": 8, "end": 9, "entity": null }])]);
        assert!(Article::read("<doc>\n배\n\n배는 다음을 가리킨다.\n").is_none());
    }
}
