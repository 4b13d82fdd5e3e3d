//! XML on its way to the RDF/XML parser, which lacks limits and refuses some valid prologs.
//!
//! Entities could fill any memory, and the parser's time grows with the square of the depth and
//! of the number of attributes.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Take};

use quick_xml::events::{BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer};

use crate::input::MAX_ROW_BYTES;

/// Ontologies use entities for namespaces, which are far shorter.
const MOST_ENTITY_BYTES: usize = 1024;
/// How many times the size of the text so far all uses of entities may add, beyond the first MiB.
const MOST_GROWTH: u64 = 10;
const MOST_DEPTH: usize = 1000;
const MOST_ATTRIBUTES: usize = 1000;

/// Passes XML on event by event, once each is checked.
pub(super) struct CheckedXml<R> {
    reader: Reader<Take<R>>,
    limits: Limits,
    event: Vec<u8>,
    out: Vec<u8>,
    used: usize,
}

#[derive(Default)]
struct Limits {
    /// How many bytes each entity stands for.
    entities: HashMap<String, usize>,
    expanded: usize,
    /// For each open element, its attributes and those of the elements around it.
    attributes: Vec<usize>,
    /// The length of the text since the last tag.
    text_bytes: usize,
    has_root: bool,
}

impl<R: BufRead> CheckedXml<R> {
    pub(super) fn new(text: R) -> Self {
        let reader = Reader::from_reader(text.take(0));
        Self { reader, limits: Limits::default(), event: Vec::new(), out: Vec::new(), used: 0 }
    }

    /// Returns whether there was another event.
    fn pass_event(&mut self) -> io::Result<bool> {
        self.event.clear();
        self.reader.get_mut().set_limit(MAX_ROW_BYTES as u64);
        let event = self.reader.read_event_into(&mut self.event);
        if self.reader.get_ref().limit() == 0 {
            return Err(io::Error::other(too_long()));
        }
        let event = event.map_err(|error| match error {
            quick_xml::Error::Io(cause) => {
                std::sync::Arc::try_unwrap(cause).unwrap_or_else(io::Error::other)
            }
            error => io::Error::other(format!("not valid XML: {error}")),
        })?;
        let event = match event {
            Event::Eof if self.limits.attributes.is_empty() => return Ok(false),
            Event::Eof => return Err(io::Error::other("the XML is cut short")),
            // The text is in UTF-8 by now, whatever it declares.
            Event::Decl(_) => return Ok(true),
            Event::DocType(text) => {
                let declarations = self.limits.declare(&text).map_err(io::Error::other)?;
                Event::DocType(BytesText::from_escaped(format!("rdf:RDF [{declarations}]")))
            }
            event => {
                self.limits
                    .check(&event, self.reader.buffer_position())
                    .map_err(io::Error::other)?;
                without_cell_id(event)
            }
        };
        Writer::new(&mut self.out).write_event(event).map(|()| true)
    }
}

impl<R: BufRead> Read for CheckedXml<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.used == self.out.len() {
            self.out.clear();
            self.used = 0;
            while self.out.is_empty() && self.pass_event()? {}
        }
        let count = (&self.out[self.used..]).read(buffer)?;
        self.used += count;
        Ok(count)
    }
}

impl Limits {
    fn check(&mut self, event: &Event, position: u64) -> Result<(), String> {
        let added = match event {
            Event::Start(tag) | Event::Empty(tag) => {
                self.open(tag)?;
                self.expansion(tag)
            }
            Event::GeneralRef(name) => self.entities.get(&**name).copied().unwrap_or(1),
            _ => 0,
        };
        if matches!(event, Event::End(_) | Event::Empty(_)) {
            self.attributes.pop();
        }
        let is_tag = matches!(event, Event::Start(_) | Event::Empty(_) | Event::End(_));
        self.text_bytes = added + if is_tag { 0 } else { self.text_bytes + event.len() };
        self.expanded += added;
        if self.expanded as u64 > (1 << 20) + MOST_GROWTH * position {
            return Err(format!(
                "XML entities make the text more than {MOST_GROWTH} times longer, the limit"
            ));
        }
        if self.text_bytes > MAX_ROW_BYTES { Err(too_long()) } else { Ok(()) }
    }

    fn open(&mut self, tag: &BytesStart) -> Result<(), String> {
        if !std::mem::replace(&mut self.has_root, true) {
            check_root(tag)?;
        }
        let own = tag.attributes().with_checks(false).take(MOST_ATTRIBUTES + 1).count();
        let attributes = own + self.attributes.last().unwrap_or(&0);
        self.attributes.push(attributes);
        if self.attributes.len() > MOST_DEPTH {
            Err(format!("elements are nested more than {MOST_DEPTH} deep, the limit"))
        } else if attributes > MOST_ATTRIBUTES {
            Err(format!(
                "an element and those around it have more than {MOST_ATTRIBUTES} attributes, the limit"
            ))
        } else {
            Ok(())
        }
    }

    /// How many bytes the entities in some text stand for.
    fn expansion(&self, text: &str) -> usize {
        let names = text.split('&').skip(1).filter_map(|rest| rest.split_once(';'));
        names.filter_map(|(name, _)| self.entities.get(name)).sum()
    }

    /// Notes a document type's entities, and writes them in the one form that the parser takes.
    fn declare(&mut self, doctype: &str) -> Result<String, String> {
        let (mut written, mut rest) = (String::new(), doctype);
        while let Some((_, markup)) = rest.split_once("<!") {
            rest = markup;
            if let Some(comment) = markup.strip_prefix("--") {
                rest = comment.split_once("-->").map_or("", |(_, after)| after);
            } else if let Some(declaration) = markup.strip_prefix("ENTITY") {
                let (name, value, after) =
                    entity(declaration).ok_or("an XML entity has no value")?;
                rest = after;
                // Parameter entities and external ones have more words. Using one is an error.
                if name.contains(char::is_whitespace) || self.entities.contains_key(name) {
                    continue;
                }
                let length = value.len() + self.expansion(value);
                if length > MOST_ENTITY_BYTES {
                    return Err(format!(
                        "an XML entity stands for more than {MOST_ENTITY_BYTES} bytes, the limit"
                    ));
                }
                self.entities.insert(name.into(), length);
                self.expanded += length;
                let value = value.replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;");
                written += &format!("<!ENTITY {name} \"{value}\">");
            }
        }
        Ok(written)
    }
}

/// A declaration's name and its value in either kind of quotes, and the text after it.
fn entity(declaration: &str) -> Option<(&str, &str, &str)> {
    let (name, quoted) = declaration.split_at(declaration.find(['"', '\''])?);
    let (value, rest) = quoted[1..].split_once(&quoted[..1])?;
    Some((name.trim(), value, rest))
}

/// Alignments of the OAEI number their cells in an attribute that RDF/XML does not allow.
fn without_cell_id(mut event: Event) -> Event {
    if let Event::Start(tag) = &mut event
        && tag.local_name().as_ref() == "Cell"
    {
        let whole = tag.to_owned();
        let others = whole.attributes().flatten().filter(|it| it.key.as_ref() != "cid");
        tag.clear_attributes().extend_attributes(others);
    }
    event
}

/// Other XML would be refused for some detail, or be read as a graph of its tags.
fn check_root(root: &BytesStart) -> Result<(), String> {
    let name = root.local_name();
    match name.as_ref() {
        "RDF" => Ok(()),
        "Ontology" if !root.contains("rdf:about") => {
            Err("this is OWL/XML, which is not read; save it as Turtle or RDF/XML".into())
        }
        _ if root.contains("22-rdf-syntax-ns#") || root.contains("xmlns:rdf") => Ok(()),
        "mediawiki" => Err("this is a MediaWiki dump; read it with `ieum wiki`".into()),
        other => Err(format!("this is XML with the root `{other}`, and not RDF/XML")),
    }
}

pub(super) fn too_long() -> String {
    format!("a literal, name or tag is longer than {} MiB, the limit", MAX_ROW_BYTES >> 20)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(doctype: &str, body: &str) -> Result<String, String> {
        let (text, mut out) = (format!("<!DOCTYPE r [{doctype}]><RDF>{body}</RDF>"), String::new());
        let read = CheckedXml::new(text.as_bytes()).read_to_string(&mut out);
        read.map(|_| out).map_err(|error| error.to_string())
    }

    #[test]
    fn only_open_elements_count_as_depth() {
        let flat = "<a\nb='>'/><c><![CDATA[<br>\n<br>]]></c><!-- <d> --><?e?>".repeat(2000);
        let nested = |depth| "<a>".repeat(depth) + &"</a>".repeat(depth);
        assert!(check("", &(flat.clone() + &nested(999))).unwrap().contains(&flat));
        assert!(check("", &nested(1000)).unwrap_err().contains("1000 deep"));
    }

    #[test]
    fn namespaces_may_build_on_each_other_but_not_multiply() {
        let declare = |uses: fn(u32) -> String| -> String {
            (1..60).map(|n| format!("<!ENTITY e{n} \"http://a.org/{}\">", uses(n))).collect()
        };
        assert!(check(&declare(|n| if n > 1 { "&e1;".into() } else { String::new() }), "").is_ok());
        let doubling = declare(|n| format!("&e{};", n - 1).repeat(2));
        for text in [doubling.replace(' ', "\n"), doubling.replace('"', "'"), doubling] {
            assert!(check(&text, "").unwrap_err().contains("1024 bytes"));
        }
    }

    #[test]
    fn only_entities_that_were_checked_reach_the_parser() {
        let doctype =
            "<!-- <!ENTITY a 'x'> --><!ENTITY % b 'x'><!ENTITY c SYSTEM 'x'><!ENTITY d '\"'>";
        assert_eq!(
            check(doctype, "").unwrap(),
            "<!DOCTYPE rdf:RDF [<!ENTITY d \"&quot;\">]><RDF></RDF>"
        );
    }
}
