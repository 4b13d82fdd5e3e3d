//! Standard output for results, standard error for everything else.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Shows notes, and a bar for the task in hand if standard error is a terminal.
#[derive(Default)]
pub(super) struct Terminal {
    bar: Mutex<Option<ProgressBar>>,
}

impl Terminal {
    pub(super) fn fail(&self, error: &anyhow::Error) {
        crate::Progress::advance(self, "", 1, 1);
        crate::Progress::note(self, &format!("error: {error:#}"));
    }
}

impl crate::Progress for Terminal {
    fn advance(&self, task: &str, done: usize, total: usize) {
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        let is_over = total > 0 && done >= total;
        if let Some(old) = bar.take_if(|bar| is_over || bar.message() != task) {
            old.finish_and_clear();
        }
        if !is_over {
            let bar = bar.get_or_insert_with(|| new_bar(task, total));
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }

    fn note(&self, line: &str) {
        // Ids are quoted in notes, and must not be able to steer the terminal.
        let line = line.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{FFFD}");
        // Nobody is left to tell if standard error is closed.
        let write = || drop(writeln!(io::stderr(), "{line}"));
        match &*self.bar.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

fn new_bar(task: &str, total: usize) -> ProgressBar {
    let template = if total == 0 {
        "{msg} {spinner} {elapsed}"
    } else {
        "{msg} {bar:40} {pos}/{len} {elapsed}"
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(0).with_style(style).with_message(task.to_owned());
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar.with_finish(ProgressFinish::AndClear)
}

/// Writes to standard output. Unlike `println!`, it does not panic on a closed pipe.
pub(super) fn write_out(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).context("standard output cannot be written")
}

/// Prints figures for people, or as one line of JSON.
pub(super) fn print_figures(
    figures: &(impl Display + serde::Serialize),
    json: bool,
) -> anyhow::Result<()> {
    let text = if json { serde_json::to_string(figures)? } else { figures.to_string() };
    write_out(|out| writeln!(out, "{text}"))
}
