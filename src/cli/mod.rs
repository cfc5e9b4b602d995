//! The command line: it parses, calls an operation, prints, and picks an exit code.

mod browse;
mod choices;
mod doctor;
mod evolve;
mod forge;
mod judge;
mod model;
mod progress;
mod search;
mod settings;
mod sources;
mod trust;
mod ui;
mod use_skill;

use std::{
    ffi::OsString,
    io::{self, BufWriter},
    path::PathBuf,
    sync::Arc,
};

use clap::{CommandFactory, Parser, Subcommand};
use serde::Serialize;
use ui::{Exit, FAILURE, SUCCESS, Streams, Ui};

use crate::{
    cancel::Cancel,
    config::Options,
    environment::Environment,
    error::{Error, IoContext, Result},
    mcp,
    ops::{Context, Event, Library, Lifetime, tool_sets::McpSet},
    stdio,
};

const USAGE: Exit = 2;
/// About as wide as a host's conversation.
const CHAT_COLUMNS: usize = 100;

#[derive(Parser)]
#[command(name = "repertoire", bin_name = "repertoire", version, about = "The skill library of a coding agent")]
struct Arguments {
    /// Print the operation's result as JSON, alone on stdout
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Read the settings from this file
    #[arg(long, global = true, value_name = "FILE", help_heading = "Global options")]
    config: Option<PathBuf>,
    /// Keep state in this folder
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    home: Option<PathBuf>,
    /// Answer JSON requests, one a line, on stdin and stdout
    #[arg(long)]
    io: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Browse(browse::Command),
    #[command(flatten)]
    Search(search::Command),
    #[command(flatten)]
    UseSkill(use_skill::Command),
    /// Create a skill; with no arguments, by answering questions
    Forge(forge::Arguments),
    #[command(flatten)]
    Judge(judge::Command),
    #[command(flatten)]
    Sources(sources::Command),
    #[command(flatten)]
    Choices(choices::Command),
    /// Manage the local model that finds skills by meaning
    #[command(subcommand)]
    Model(model::Command),
    /// Remember in git, and grow memories into skills
    Evolve(evolve::Arguments),
    /// Show or change the settings
    #[command(subcommand)]
    Config(settings::Command),
    /// Serve the skills to an MCP host on stdin and stdout
    Serve {
        /// skilldock replaces the default tools, and memory adds to them
        #[arg(long, value_delimiter = ',', value_parser = ["default", "skilldock", "memory"])]
        tools: Vec<String>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self {
            Self::Browse(command) => command.run(ui),
            Self::Search(command) => command.run(ui),
            Self::UseSkill(command) => command.run(ui),
            Self::Forge(arguments) => arguments.run(ui),
            Self::Judge(command) => command.run(ui),
            Self::Sources(command) => command.run(ui),
            Self::Choices(command) => command.run(ui),
            Self::Model(command) => command.run(ui),
            Self::Evolve(arguments) => arguments.run(ui),
            Self::Config(command) => command.run(ui),
            Self::Serve { .. } => Err(needs_own_process()),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "repertoire", &mut script);
                ui.bytes(&script);
                Ok(SUCCESS)
            }
        }
    }
}

/// Runs one command on the process's own streams, and gives its exit code.
pub fn main(arguments: impl IntoIterator<Item = OsString>, bundled_dir: Option<PathBuf>) -> i32 {
    let (mut stdout, mut stderr) = (BufWriter::with_capacity(64 << 10, io::stdout()), io::stderr());
    let environment = Environment::of_process();
    let mut streams = Streams::attached(&mut stdout, &mut stderr, &environment);
    let arguments = match parse(arguments, &mut streams) {
        Ok(arguments) => arguments,
        Err(exit) => return streams.finish(Ok(exit), false),
    };
    let options =
        Options { environment, home: arguments.home, config_file: arguments.config, config: None, bundled_dir };
    let outcome = match arguments.command {
        None => serve_lines(options),
        Some(Command::Serve { tools }) => {
            mcp::serve(options, tools.iter().map(|name| mcp_set(name)).collect()).map(|()| SUCCESS)
        }
        Some(command) => {
            let progress = Arc::new(progress::Display::new(arguments.json));
            let shown = progress.clone();
            let library = Library::new(options, Lifetime::OneCommand, move |event| {
                if let Event::Progress(progress) = event {
                    shown.update(&progress);
                }
            });
            let outcome = command.run(&mut Ui::new(
                library.begin(Context::default()),
                &mut streams,
                arguments.json,
                Some(&progress),
            ));
            streams.flush();
            library.close();
            // The process ends now, and freeing a large catalog would only keep the user waiting.
            std::mem::forget(library);
            outcome
        }
    };
    streams.finish(outcome, arguments.json)
}

fn mcp_set(name: &str) -> McpSet {
    match name {
        "skilldock" => McpSet::SkillDock,
        "memory" => McpSet::Memory,
        _ => McpSet::Default,
    }
}

fn serve_lines(options: Options) -> Result<Exit> {
    let library = Library::new(options, Lifetime::Live, |_| {});
    match stdio::serve(&library, io::stdin().lock(), io::stdout().lock()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(SUCCESS),
        served => served.map(|()| SUCCESS).on("use", "stdin and stdout".as_ref()),
    }
}

#[derive(Serialize)]
pub struct Captured {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Who reads a captured command's output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// Gets what a pipe would.
    Program,
    /// Gets aligned tables.
    Person,
}

/// Runs one command for a host that has no terminal, on the library that it already holds.
pub fn captured(
    library: &Library,
    arguments: Vec<String>,
    reader: Reader,
    cwd: Option<PathBuf>,
    cancel: Cancel,
) -> Captured {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut streams = Streams::captured(&mut stdout, &mut stderr, (reader == Reader::Person).then_some(CHAT_COLUMNS));
    let exit_code = match parse(arguments.into_iter().map(OsString::from), &mut streams) {
        Err(exit) => exit,
        Ok(Arguments { json, config, home, command, .. }) => {
            let context = Context { cwd, cancel, ..Context::default() };
            let other = (config.is_some() || home.is_some()).then(|| {
                let environment =
                    Environment { cwd: library.begin(context.clone()).cwd, ..library.home.environment.clone() };
                let home = home.or_else(|| Some(library.home.folder.clone()));
                Library::new(
                    Options {
                        environment,
                        home,
                        config_file: config,
                        config: None,
                        bundled_dir: library.home.bundled_dir.clone(),
                    },
                    Lifetime::OneCommand,
                    |_| {},
                )
            });
            let call = other.as_ref().unwrap_or(library).begin(context);
            let outcome = command
                .ok_or_else(needs_own_process)
                .and_then(|command| command.run(&mut Ui::new(call, &mut streams, json, None)));
            streams.finish(outcome, json)
        }
    };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Captured { exit_code, stdout: text(&stdout), stderr: text(&stderr) }
}

fn needs_own_process() -> Error {
    Error::invalid("this command needs stdin and stdout of its own").hint("run it in a terminal")
}

/// A typed line as arguments, by a shell's rules for quotes and with nothing expanded.
pub fn split_line(line: &str) -> Result<Vec<String>> {
    if let Some(rest) = line.trim().strip_prefix("evolve").filter(|rest| rest.starts_with(char::is_whitespace)) {
        return Ok(vec!["evolve".to_owned(), rest.trim_start().to_owned()]);
    }
    // A Windows path is full of backslashes that escape nothing.
    let line = if cfg!(windows) { line.replace('\\', r"\\") } else { line.to_owned() };
    shlex::split(&line).ok_or_else(|| Error::invalid("a quote is never closed"))
}

/// On `Err`, help or a usage error has been printed.
fn parse(arguments: impl IntoIterator<Item = OsString>, streams: &mut Streams) -> Result<Arguments, Exit> {
    let arguments = evolve::arrange(arguments.into_iter().collect(), Arguments::command);
    let error = match Arguments::try_parse_from(std::iter::once("repertoire".into()).chain(arguments)) {
        Ok(arguments) if arguments.io != arguments.command.is_some() => return Ok(arguments),
        Ok(Arguments { io: true, .. }) => {
            Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, "--io takes no command")
        }
        Ok(_) => {
            streams.styled(&Arguments::command().render_help(), true);
            return Err(USAGE);
        }
        Err(error) => error,
    };
    streams.styled(&error.render(), error.use_stderr());
    Err(if error.use_stderr() { USAGE } else { SUCCESS })
}

fn exit_for(ok: bool) -> Exit {
    if ok { SUCCESS } else { FAILURE }
}
