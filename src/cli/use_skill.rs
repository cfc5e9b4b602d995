//! `open`, `peek` and `run`.

use base64::Engine;
use clap::Subcommand;

use super::ui::{Exit, FAILURE, Ui};
use crate::{
    error::{Code, Result},
    json,
    ops::{
        run::{RUN, RunParams},
        skill::{OPEN, OpenParams, PEEK, PeekParams},
    },
};

/// As timeout(1) has it.
const TIMED_OUT: Exit = 124;

#[derive(Subcommand)]
pub enum Command {
    /// Print a skill's SKILL.md
    #[command(visible_alias = "show")]
    Open {
        name: String,
        /// Also if it is over max_open_bytes
        #[arg(short, long)]
        force: bool,
        /// The runtime that a k-skill's text is assembled for
        #[arg(long, value_name = "MODE", value_parser = ["generic", "dolshoi"], default_value = "generic")]
        runtime_mode: String,
    },
    /// Print one file of a skill
    Peek {
        name: String,
        /// Relative to the skill's folder
        path: String,
        /// Any file: its bytes in a pipe, base64 on a terminal
        #[arg(long)]
        binary: bool,
    },
    /// Run one of a skill's scripts, and exit with its code
    #[command(visible_alias = "exec")]
    Run {
        name: String,
        /// Relative to the skill's folder, such as scripts/build.py
        script: String,
        /// For the script. Put `--` before them if any starts with a hyphen
        #[arg(allow_negative_numbers = true)]
        args: Vec<String>,
        /// In seconds [default: 120]
        #[arg(long)]
        timeout: Option<f64>,
    },
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self {
            Self::Open { name, force, runtime_mode } => {
                let runtime_mode = json::typed(runtime_mode.into(), Code::InvalidParams, "--runtime-mode")?;
                ui.report(&OPEN, OpenParams { name, force, runtime_mode }, |ui, opened| {
                    ui.line(opened.body.strip_suffix('\n').map_or(&*opened.body, |body| body.trim_end_matches('\r')))
                })
            }
            Self::Peek { name, path, binary } => ui.report(&PEEK, PeekParams { name, path, binary }, |ui, peeked| {
                match base64::engine::general_purpose::STANDARD.decode(&peeked.content) {
                    Ok(bytes) if binary && !ui.is_terminal() => ui.bytes(&bytes),
                    _ => ui.content(&peeked.content, false),
                }
            }),
            Self::Run { name, script, args, timeout } => {
                let outcome = ui
                    .ask(&RUN, RunParams { name, script, args, timeout, attached: ui.has_own_process() && !ui.json })?;
                ui.show(&outcome, |ui, outcome| {
                    if ui.is_terminal() {
                        ui.content(&outcome.stdout, false)
                    } else {
                        ui.bytes(&outcome.exact_stdout)
                    }
                    ui.content(&outcome.stderr, true);
                    if outcome.truncated {
                        ui.note("The output was truncated.");
                    }
                    if outcome.timed_out {
                        ui.note("The script timed out and was killed; --timeout gives it longer.");
                    }
                })?;
                Ok(outcome.exit_code.unwrap_or(if outcome.timed_out { TIMED_OUT } else { FAILURE }))
            }
        }
    }
}
