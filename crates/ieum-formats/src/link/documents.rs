//! Documents to link or to learn from: lines of plain text or of JSON, or CoNLL.

use std::ops::Range;
use std::path::Path;

use serde_json::{Map, Value};

use super::conll;
use super::object::{Object, Problem, id};
use crate::{Input, format_extension};

/// A text and the mentions marked in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// Whatever the user calls it; for plain text, its line number.
    pub id: Option<Value>,
    /// The text as given.
    pub text: String,
    /// Whether text that is not marked holds no mentions.
    pub complete: bool,
    /// Spans that lie within the text and do not overlap, in the order given.
    pub mentions: Vec<Mention>,
    /// The user's own fields, which linking passes on.
    pub other_fields: Map<String, Value>,
}

/// A marked span.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mention {
    /// Code points of the text.
    pub span: Range<usize>,
    /// `None` where it is not labelled, and `Some(None)` for NIL.
    pub entity: Option<Option<String>>,
    /// Its `type`, where one is given.
    pub kind: Option<String>,
    /// The ids of the candidates, where a linker listed them.
    pub candidates: Option<Vec<String>>,
    /// Its `confidence`, where a linker gave one.
    pub confidence: Option<f64>,
}

impl Document {
    /// A text with nothing marked.
    pub fn plain(text: impl Into<String>) -> Self {
        let (mentions, other_fields) = Default::default();
        Self { id: None, text: text.into(), complete: true, mentions, other_fields }
    }

    /// Checks a JSON value. The error says what is wrong with it.
    pub fn from_json(value: Value) -> Result<Self, String> {
        Self::from_object(Object::new(value)?)
    }

    fn from_object(mut object: Object) -> Result<Self, Problem> {
        let text = object.text("text")?.ok_or("a document needs a \"text\"")?;
        let complete = object.field("complete", "true or false", |value| value.as_bool())?;
        let mentions = object.list("mentions")?.unwrap_or_default().into_iter().zip(1..);
        let numbered = |(value, n)| mention(value).map_err(|why| format!("mention {n}: {why}"));
        let mentions: Vec<_> = mentions.map(numbered).collect::<Result<_, _>>()?;
        check_spans(&text, &mentions)?;
        let (id, complete) = (object.take("id"), complete.unwrap_or(true));
        Ok(Self { id, text, complete, mentions, other_fields: object.0 })
    }
}

fn mention(value: Value) -> Result<Mention, Problem> {
    let mut object = Object::new(value)?;
    let mut offset = |name| {
        // Data frames write whole numbers as 3.0.
        let whole = |value: Value| value.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0);
        let offset = object.field(name, "a whole number of zero or more", whole)?;
        offset.map(|offset| offset as usize).ok_or(format!("it needs a \"{name}\""))
    };
    let span = offset("start")?..offset("end")?;
    let entity = match object.take("entity") {
        None => None,
        Some(Value::Null) => Some(None),
        Some(value) => Some(Some(id(value).ok_or("\"entity\" must be an id or null")?)),
    };
    let candidate = |value| id(Object::new(value).ok()?.take("entity")?);
    let listed = object.list("candidates")?;
    let candidates = listed.map(|listed| listed.into_iter().filter_map(candidate).collect());
    let kind = object.text("type")?.filter(|kind| !kind.trim().is_empty());
    let confidence = object.take("confidence").and_then(|value| value.as_f64());
    Ok(Mention { span, entity, kind, candidates, confidence })
}

fn check_spans(text: &str, mentions: &[Mention]) -> Result<(), Problem> {
    let mut spans: Vec<_> = mentions.iter().map(|mention| &mention.span).collect();
    spans.sort_by_key(|span| span.start);
    let length = if spans.is_empty() { 0 } else { text.chars().count() };
    if let Some(span) = spans.iter().find(|span| span.end > length) {
        return Err(format!(
            "the span {span:?} is outside the text, which has {length} code points \
             (offsets count code points, not bytes or UTF-16 units)"
        ));
    }
    if let Some(span) = spans.iter().find(|span| span.is_empty()) {
        return Err(format!("the span {span:?} is empty (its end is exclusive)"));
    }
    match spans.windows(2).find(|pair| pair[0].end > pair[1].start) {
        Some(pair) => Err(format!("the spans {:?} and {:?} overlap", pair[0], pair[1])),
        None => Ok(()),
    }
}

/// How a file holds its documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentFormat {
    /// Each line is a document, a blank one too.
    Text,
    /// Each line that is not blank is a JSON object.
    JsonLines,
    /// Each line is a token with its tag, and a blank one ends a sentence.
    Conll,
}

impl DocumentFormat {
    /// The format that a file's name promises, where its first line might not show it.
    pub fn named_by(path: &Path) -> Option<Self> {
        let extensions = ["conll", "bio", "iob", "iob2", "bmes"];
        extensions.contains(&format_extension(path).as_str()).then_some(Self::Conll)
    }
}

/// The documents of a file, one at a time.
pub struct Documents {
    input: Input,
    format: Option<DocumentFormat>,
    line_bytes: usize,
}

impl Documents {
    /// With no `format`, the first line that is not blank decides: JSON if it opens as JSON does.
    pub fn new(input: Input, format: Option<DocumentFormat>) -> Self {
        Self { input, format, line_bytes: 0 }
    }

    /// Documents whose mentions are marked: CoNLL if it opens as that does, and else JSON Lines.
    pub fn marked(mut input: Input, format: Option<DocumentFormat>) -> crate::Result<Self> {
        let format = match format {
            Some(format) => format,
            None if conll::is_conll(input.peek()?) => DocumentFormat::Conll,
            None => DocumentFormat::JsonLines,
        };
        Ok(Self::new(input, Some(format)))
    }

    /// The input, which stands at the line of the document last read.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The format, once it is known.
    pub fn format(&self) -> Option<DocumentFormat> {
        self.format
    }

    /// The length of the line last read, which bounds the memory that its document takes.
    pub fn line_bytes(&self) -> usize {
        self.line_bytes
    }

    fn read(&mut self) -> crate::Result<Option<Document>> {
        if self.format == Some(DocumentFormat::Conll) {
            let (document, bytes) = conll::read_sentence(&mut self.input)?.unzip();
            self.line_bytes = bytes.unwrap_or(0);
            return Ok(document);
        }
        loop {
            let number = self.input.line_number() + 1;
            let Some(line) = self.input.next_line()? else { return Ok(None) };
            if self.format != Some(DocumentFormat::Text) && line.trim().is_empty() {
                continue;
            }
            self.line_bytes = line.len();
            let document = match self.format.get_or_insert_with(|| guess_format(line)) {
                DocumentFormat::JsonLines => Object::parse(line).and_then(Document::from_object),
                _ => Ok(Document { id: Some(number.into()), ..Document::plain(line) }),
            };
            return document.map(Some).map_err(|why| self.input.error(why));
        }
    }
}

/// Broken JSON must be an error and not be linked as prose, but `[속보]` opens many a news line.
fn guess_format(line: &str) -> DocumentFormat {
    let mut marks = line.chars().filter(|character| !character.is_whitespace());
    match (marks.next(), marks.next()) {
        (Some('{'), _) | (Some('['), None | Some('{')) => DocumentFormat::JsonLines,
        _ => DocumentFormat::Text,
    }
}

impl Iterator for Documents {
    type Item = crate::Result<Document>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Encoding;

    fn read(text: &str) -> crate::Result<Vec<Document>> {
        let bytes = std::io::Cursor::new(text.to_owned());
        Documents::new(Input::new("d", bytes, Encoding::default()), None).collect()
    }

    fn marked(mentions: &str) -> crate::Result<Vec<Document>> {
        read(&format!("\n{{\"text\": \"😀서울 부산\", \"mentions\": [{mentions}]}}"))
    }

    #[test]
    fn plain_lines_are_documents_named_by_their_number() {
        let documents = read("[속보] 서울\r\n\r\n부산").unwrap();
        let texts: Vec<_> = documents.iter().map(|document| &document.text).collect();
        assert_eq!(texts, ["[속보] 서울", "", "부산"]);
        assert_eq!(documents[2].id, Some(3.into()));
    }

    #[test]
    fn nil_and_unlabelled_spans_differ() {
        let spans = r#"{"start":4,"end":6,"entity":null}, {"start":0,"end":1},
            {"Start":1.0,"end":3,"entity":"서울"}"#;
        let document = marked(&spans.replace('\n', "")).unwrap().remove(0);
        let labels: Vec<_> = document.mentions.into_iter().map(|mention| mention.entity).collect();
        assert_eq!(labels, [Some(None), None, Some(Some("서울".into()))]);
    }

    #[test]
    fn each_fault_is_named_with_its_line() {
        for (mentions, expected) in [
            (r#"{"start":4,"end":7}"#, "d:2: the span 4..7 is outside the text"),
            (r#"{"start":2,"end":2}"#, "d:2: the span 2..2 is empty"),
            (r#"{"start":2,"end":4},{"start":1,"end":3}"#, "d:2: the spans 1..3 and 2..4 overlap"),
            (r#"{"start":-1,"end":2}"#, "d:2: mention 1: \"start\" must be a whole number"),
            (r#"{"start":1"#, "d:2: not a line of JSON"),
        ] {
            let message = marked(mentions).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
        assert!(read("[{\"text\": \"서울\"}]").unwrap_err().to_string().contains("an array"));
    }
}
