//! The statements of an RDF file, each with its line, within limits on what they may cost.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use oxrdf::{Quad, Term};
use oxrdfio::{RdfFormat, RdfParseError, RdfParser};

use super::xml::{CheckedXml, too_long};
use crate::input::MAX_ROW_BYTES;
use crate::{Error, Input, ReadOptions, Reading, Result};

/// Prefixes and bases shorten IRIs, but not a hundredfold.
const MOST_GROWTH: usize = 100;
/// Turtle's parser asks for more than this only once a token has outgrown its buffer.
const LARGE_READ: usize = 1 << 14;

/// Hands over each statement's subject, predicate and object, and the line it ends on. What `take`
/// returns is a problem that ends the reading.
pub(crate) fn for_each_statement(
    input: Input,
    format: RdfFormat,
    options: &ReadOptions,
    mut take: impl FnMut(Term, &str, Term, u64) -> std::result::Result<(), String>,
) -> Result<Reading> {
    let (file, mut reading) = (input.name().to_owned(), Reading::new(input.name(), format.name()));
    let mut take = |quad: Quad, line| {
        take(quad.subject.into(), quad.predicate.as_str(), quad.object, line)
            .map_err(|problem| Error::Line { file: file.clone(), line, problem })
    };
    match format {
        RdfFormat::NTriples | RdfFormat::NQuads => {
            read_lines(input, format, options, &mut reading, &mut take)
        }
        _ => read_stream(input, format, options, &mut reading, &mut take),
    }?;
    Ok(reading)
}

/// Real dumps hold IRIs that are not quite valid, which are still good ids.
fn parser(format: RdfFormat) -> RdfParser {
    RdfParser::from_format(format).lenient()
}

/// Each line is parsed by itself, so that a bad one cannot take others with it.
fn read_lines(
    mut input: Input,
    format: RdfFormat,
    options: &ReadOptions,
    reading: &mut Reading,
    take: &mut dyn FnMut(Quad, u64) -> Result<()>,
) -> Result<()> {
    input.limit_to_rows();
    let mut quads = Vec::new();
    loop {
        let number = input.line_number() + 1;
        let parsed = match input.next_line() {
            Ok(None) => return Ok(()),
            Ok(Some(line)) => parser(format)
                .for_slice(line)
                .try_for_each(|quad| quad.map(|quad| quads.push(quad)))
                .map_err(|error| syntax_problem(format, &error.to_string())),
            Err(error) if !options.skip_bad_lines => return Err(error),
            Err(error) => Err(input.skip_garbled_line().then(|| "not text".into()).ok_or(error)?),
        };
        match parsed {
            Ok(()) => quads.drain(..).try_for_each(|quad| take(quad, number))?,
            Err(problem) => reading.bad_line(number, &problem, options)?,
        }
        quads.clear();
    }
}

/// The parser's message, without a place of its own to contradict ours.
fn syntax_problem(format: RdfFormat, message: &str) -> String {
    let placed = message.strip_prefix("Parser error ").and_then(|rest| rest.split_once(": "));
    let cause = placed.map_or(message, |(_, cause)| cause);
    format!("not valid {}: {}", format.name(), &cause[..cause.floor_char_boundary(300)])
}

fn read_stream(
    input: Input,
    format: RdfFormat,
    options: &ReadOptions,
    reading: &mut Reading,
    take: &mut dyn FnMut(Quad, u64) -> Result<()>,
) -> Result<()> {
    let place = &Place::default();
    let lines = Lines { input, place, line: Vec::new(), used: 0, fills: false };
    let is_xml = format == RdfFormat::RdfXml;
    let text: Box<dyn Read> =
        if is_xml { Box::new(CheckedXml::new(lines)) } else { Box::new(lines) };
    let (mut expanded, mut last_bad) = (0, 0);
    for quad in parser(format).for_reader(text) {
        let line = place.line.get();
        match quad {
            Ok(quad) => {
                expanded += longest_term(&quad);
                if expanded > MAX_ROW_BYTES + MOST_GROWTH * place.bytes.get() {
                    let problem = "prefixes make the text more than 100 times longer, the limit";
                    return Err(reading.error_at(line, problem));
                }
                take(quad, line)?;
            }
            Err(RdfParseError::Io(cause)) if cause.kind() == io::ErrorKind::OutOfMemory => {
                return Err(reading.error_at(line, too_long()));
            }
            Err(RdfParseError::Io(cause)) => {
                let placed = |cause: io::Error| reading.error_at(line, cause.to_string());
                return Err(cause.downcast().unwrap_or_else(placed));
            }
            Err(RdfParseError::Syntax(error)) => {
                let line = error.location().map_or(line, |span| span.start.line + 1);
                let problem = syntax_problem(format, &error.to_string());
                if is_xml {
                    return Err(reading.error_at(line, problem));
                }
                // The parser goes on after the next full stop, and may complain more on the way.
                if std::mem::replace(&mut last_bad, line) != line {
                    reading.bad_line(line, &problem, options)?;
                }
            }
        }
    }
    Ok(())
}

fn longest_term(quad: &Quad) -> usize {
    let subject = match &quad.subject {
        oxrdf::NamedOrBlankNode::NamedNode(node) => node.as_str().len(),
        _ => 0,
    };
    let object = match &quad.object {
        Term::NamedNode(node) => node.as_str().len(),
        Term::Literal(text) => text.value().len(),
        _ => 0,
    };
    subject.max(object).max(quad.predicate.as_str().len())
}

/// How far the text has been read.
#[derive(Default)]
struct Place {
    line: Cell<u64>,
    bytes: Cell<usize>,
}

/// Checked text for a parser, a line at a time, so that its statements can be given a line.
struct Lines<'a> {
    input: Input,
    place: &'a Place,
    line: Vec<u8>,
    used: usize,
    /// Turtle's parser scans an unfinished token anew after each read, so a long one must come
    /// in as few reads as its buffer allows.
    fills: bool,
}

impl BufRead for Lines<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.line.len()
            && let Some(line) = self.input.next_line().map_err(io::Error::other)?
        {
            self.line.clear();
            self.line.extend_from_slice(line.as_bytes());
            self.line.push(b'\n');
            self.used = 0;
            self.place.line.set(self.input.line_number());
        }
        Ok(&self.line[self.used..])
    }

    fn consume(&mut self, count: usize) {
        self.used += count;
        self.place.bytes.set(self.place.bytes.get() + count);
    }
}

impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fills |= buffer.len() > LARGE_READ;
        let mut filled = 0;
        loop {
            let count = self.fill_buf()?.read(&mut buffer[filled..])?;
            self.consume(count);
            filled += count;
            if count == 0 || filled == buffer.len() || !self.fills {
                return Ok(filled);
            }
        }
    }
}
