//! The `ieum` command: flags in, a job of the library run, an exit code out.

mod align;
mod dedupe;
mod demo;
mod documents;
mod embed;
mod eval;
mod finder;
mod import;
mod link;
mod link_demo;
mod linker;
mod merge;
mod names;
mod reading;
mod serve;
mod terminal;
mod wiki;

use std::ffi::OsString;
use std::io;

use clap::{CommandFactory, Parser};

use self::terminal::{Terminal, write_out};

#[derive(Parser)]
#[command(name = "ieum", bin_name = "ieum", version, about, max_term_width = 100)]
enum Command {
    /// Try Ieum on small built-in data
    Demo,
    /// Find the entities that two knowledge graphs share
    Align(Box<align::Args>),
    /// Find the records of one table or graph that are the same thing
    Dedupe(dedupe::Args),
    /// Make one table or graph of two, with a row or a node for each thing
    Merge(Box<merge::Args>),
    /// Turn a graph's files into a store, which opens without parsing
    Import(import::Args),
    /// Turn a Wikipedia dump into entities, a linked corpus and triples
    Wiki(wiki::Args),
    /// Find the people, places and organisations in Korean or Chinese text
    Names(names::Args),
    /// Make a name finder for your own types from a pretrained encoder
    #[command(subcommand)]
    Finder(finder::Command),
    #[command(flatten)]
    Link(link::Command),
    /// Link text over HTTP, and in a browser
    Serve(serve::Args),
    /// Judge results against gold answers
    #[command(subcommand)]
    Eval(eval::Command),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs a command line, the program's name first, and gives its exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let terminal = Terminal::default();
    let outcome = match Command::parse_from(arguments) {
        Command::Demo => demo::run(&terminal),
        Command::Align(args) => align::run(&args, &terminal),
        Command::Dedupe(args) => dedupe::run(&args, &terminal),
        Command::Merge(args) => merge::run(&args, &terminal),
        Command::Import(args) => import::run(args, &terminal),
        Command::Wiki(args) => wiki::run(args, &terminal),
        Command::Names(args) => names::run(&args, &terminal),
        Command::Finder(command) => finder::run(command, &terminal),
        Command::Link(command) => link::run(command, &terminal),
        Command::Serve(args) => serve::run(args, &terminal),
        Command::Eval(command) => eval::run(command, &terminal),
        Command::Completions { shell } => print_completions(shell),
    };
    match outcome.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => 0,
        Err(Ok(usage)) => usage.exit(),
        Err(Err(error)) if is_closed_pipe(&error) => 0,
        Err(Err(error)) => {
            terminal.fail(&error);
            1
        }
    }
}

/// The script is made in memory, since its generator panics where a write fails.
fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "ieum", &mut script);
    write_out(|out| out.write_all(&script))
}

/// A reader such as `head` has all that it wanted.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(crate::Error::Write { cause, .. }) => Some(cause),
        _ => error.chain().find_map(|cause| cause.downcast_ref::<io::Error>()),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// An error in how flags are combined, which exits with 2 as clap's own do.
fn usage_error(message: &str) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).into()
}
