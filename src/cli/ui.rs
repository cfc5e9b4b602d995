//! Printing: tables and colour on a terminal, plain text in a pipe, and nothing that could drive either.

use std::io::{self, IsTerminal, Write};

use console::{Alignment, Style, Term};
use serde::Serialize;

use super::progress;
use crate::{
    environment::Environment,
    error::{Code, Error, Result},
    ops::{self, Call, Effect, Op},
    text::{for_terminal, one_line, shorten},
};

pub type Exit = i32;
pub const SUCCESS: Exit = 0;
pub const FAILURE: Exit = 1;
const INTERRUPTED: Exit = 130;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const WARNING: Style = Style::new().yellow();
pub const BAD: Style = Style::new().red();

pub struct Streams<'a> {
    out: &'a mut dyn Write,
    err: &'a mut dyn Write,
    /// The width of stdout, if a person reads it.
    columns: Option<usize>,
    /// For stdout and stderr.
    colours: [bool; 2],
    can_ask: bool,
    failure: Option<io::Error>,
}

impl<'a> Streams<'a> {
    pub fn captured(out: &'a mut dyn Write, err: &'a mut dyn Write, columns: Option<usize>) -> Self {
        Self { out, err, columns, colours: [false; 2], can_ask: false, failure: None }
    }

    pub fn attached(out: &'a mut dyn Write, err: &'a mut dyn Write, environment: &Environment) -> Self {
        let wants_colour = environment.get("NO_COLOR").is_none() && environment.get("TERM") != Some("dumb");
        Self {
            colours: [io::stdout().is_terminal(), io::stderr().is_terminal()]
                .map(|is_terminal| is_terminal && wants_colour),
            can_ask: io::stdin().is_terminal() && io::stderr().is_terminal(),
            ..Self::captured(out, err, io::stdout().is_terminal().then(|| Term::stdout().size().1.into()))
        }
    }

    fn write(&mut self, bytes: &[u8], to_stderr: bool) {
        if to_stderr {
            self.flush();
            let _ = self.err.write_all(bytes);
        } else if self.failure.is_none() {
            self.failure = self.out.write_all(bytes).err();
        }
    }

    fn line(&mut self, parts: &[(&Style, &str)], to_stderr: bool) {
        let colour = self.colours[usize::from(to_stderr)];
        let styled =
            parts.iter().map(|(style, text)| style.apply_to(for_terminal(text)).force_styling(colour).to_string());
        self.write((styled.collect::<String>() + "\n").as_bytes(), to_stderr);
    }

    pub fn styled(&mut self, text: &clap::builder::StyledStr, to_stderr: bool) {
        let text = if self.colours[usize::from(to_stderr)] { text.ansi().to_string() } else { text.to_string() };
        self.write(text.as_bytes(), to_stderr);
    }

    pub fn flush(&mut self) {
        self.failure = self.failure.take().or_else(|| self.out.flush().err());
    }

    /// Reports a failure, and gives the exit code. A reader that closed the pipe early is no failure.
    pub fn finish(&mut self, outcome: Result<Exit>, json: bool) -> Exit {
        self.flush();
        let unwritten = self.failure.as_ref().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        let error = match outcome.and_then(|exit| {
            unwritten.map_or(Ok(exit), |error| Err(Error::new(Code::Io, format!("cannot write the output: {error}"))))
        }) {
            Ok(exit) => return exit,
            Err(error) => error,
        };
        if json {
            self.line(&[(&PLAIN, &serde_json::json!({ "error": error }).to_string())], true);
        } else {
            self.line(&[(&BAD.bold(), "error: "), (&PLAIN, &error.cause)], true);
            error.hint.iter().for_each(|hint| self.line(&[(&STRONG, "hint: "), (&PLAIN, hint)], true));
        }
        if error.code == Code::Cancelled { INTERRUPTED } else { FAILURE }
    }
}

pub struct Ui<'a, 'b> {
    pub call: Call<'a>,
    pub json: bool,
    streams: &'a mut Streams<'b>,
    /// Only a process of our own has one.
    progress: Option<&'a progress::Display>,
    catches_signals: bool,
}

impl<'a, 'b> Ui<'a, 'b> {
    pub fn new(
        call: Call<'a>,
        streams: &'a mut Streams<'b>,
        json: bool,
        progress: Option<&'a progress::Display>,
    ) -> Self {
        Self { call, json, streams, progress, catches_signals: false }
    }

    /// Calls an operation and prints nothing.
    pub fn ask<P, R>(&mut self, operation: &Op<P, R>, params: P) -> Result<R> {
        if operation.about.effect != Effect::Reads
            && self.has_own_process()
            && !std::mem::replace(&mut self.catches_signals, true)
        {
            // Scripts and git run in sessions of their own, which Ctrl-C does not reach. A second one ends us at once.
            for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
                let _ = signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED, self.call.cancel.flag());
                let _ = signal_hook::flag::register(signal, self.call.cancel.flag());
            }
        }
        let result = operation.call(&self.call, params);
        self.progress.iter().for_each(|progress| progress.clear());
        result
    }

    /// Prints a result: as JSON if that was asked for, else by `for_people`.
    pub fn show<R: Serialize>(&mut self, result: &R, for_people: impl FnOnce(&mut Self, &R)) -> Result<()> {
        if self.json {
            self.bytes(ops::encode(result)?.get().as_bytes());
            self.bytes(b"\n");
        } else {
            for_people(self, result);
        }
        Ok(())
    }

    /// `ask`, then `show`.
    pub fn report<P, R: Serialize>(
        &mut self,
        operation: &Op<P, R>,
        params: P,
        for_people: impl FnOnce(&mut Self, &R),
    ) -> Result<Exit> {
        let result = self.ask(operation, params)?;
        self.show(&result, for_people).map(|()| SUCCESS)
    }

    /// False inside a host, whose signals and stdin are not ours.
    pub fn has_own_process(&self) -> bool {
        self.progress.is_some()
    }

    pub fn is_terminal(&self) -> bool {
        self.streams.columns.is_some()
    }

    /// Whether a person is there to answer a prompt.
    pub fn can_ask(&self) -> bool {
        self.streams.can_ask
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.parts(&[(&PLAIN, text.as_ref())]);
    }

    /// One line in several styles.
    pub fn parts(&mut self, parts: &[(&Style, &str)]) {
        self.streams.line(parts, false);
    }

    /// A remark on stderr.
    pub fn note(&mut self, text: impl AsRef<str>) {
        self.streams.line(&[(&FAINT, text.as_ref())], true);
    }

    /// Exactly these bytes.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.streams.write(bytes, false);
    }

    /// A file's or a program's text: exact in a pipe, and made harmless on a terminal.
    pub fn content(&mut self, text: &str, to_stderr: bool) {
        let is_terminal = if to_stderr { io::stderr().is_terminal() } else { self.is_terminal() };
        self.streams.write(if is_terminal { for_terminal(text) } else { text.into() }.as_bytes(), to_stderr);
    }

    /// Aligned under a header, the last column cut to the screen; in a pipe, tab-separated and whole.
    pub fn table<const N: usize>(&mut self, header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
        let rows = rows.into_iter().map(|row| row.map(|cell| one_line(&cell)));
        let Some(columns) = self.streams.columns else {
            return rows.for_each(|row| self.bytes((row.join("\t") + "\n").as_bytes()));
        };
        let rows: Vec<[String; N]> = std::iter::once(header.map(str::to_uppercase)).chain(rows).collect();
        let widest = |column: usize| {
            rows.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or(0).min(columns / 2)
        };
        let widths: Vec<usize> = (0..N - 1).map(widest).collect();
        let room = columns.saturating_sub(widths.iter().sum::<usize>() + 2 * widths.len()).max(12);
        for (index, row) in rows.iter().enumerate().filter(|_| rows.len() > 1) {
            let mut cells: Vec<String> = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{}  ", console::pad_str(cell, *width, Alignment::Left, None)))
                .collect();
            cells.push(console::truncate_str(&shorten(&row[N - 1], room + 1), room, "…").into_owned());
            let style = |column| {
                if index == 0 {
                    FAINT
                } else if column == 0 {
                    STRONG
                } else {
                    PLAIN
                }
            };
            let styles: Vec<Style> = (0..N).map(style).collect();
            self.parts(&styles.iter().zip(cells.iter().map(String::as_str)).collect::<Vec<_>>());
        }
    }
}

/// For a prompt that could not be shown or answered.
pub fn prompt_failed(error: dialoguer::Error) -> Error {
    Error::new(Code::Cancelled, format!("the question was not answered: {error}"))
}
