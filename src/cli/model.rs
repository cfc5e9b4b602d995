//! `model`.

use clap::Subcommand;

use super::{
    exit_for,
    ui::{Exit, Ui},
};
use crate::{
    error::Result,
    ops::{
        NoParams,
        model::{INSTALL, ModelParams, ModelStatus, ModelSummary, REMOVE, STATUS},
    },
    text::count,
};

#[derive(Subcommand)]
pub enum Command {
    /// Download a model and embed the skills; run again, embed what is missing
    Install {
        /// A name on Hugging Face (or the mirror in HF_ENDPOINT), or a folder
        /// [default: ibm-granite/granite-embedding-107m-multilingual]
        #[arg(value_name = "NAME|FOLDER")]
        name: Option<String>,
        /// A commit, branch or tag
        #[arg(long)]
        revision: Option<String>,
    },
    /// Check the model, and count the skills that it has embedded
    Status,
    /// Remove the model and its vectors
    Remove,
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        let status = match self {
            Self::Install { name, revision } => ui.ask(&INSTALL, ModelParams { name, revision })?,
            Self::Status => ui.ask(&STATUS, NoParams {})?,
            Self::Remove => {
                return ui.report(&REMOVE, NoParams {}, |ui, removal| {
                    ui.line(if removal.removed { "Removed the model." } else { "No model is installed." })
                });
            }
        };
        ui.show(&status, print_status)?;
        Ok(exit_for(status.model.problem.is_none()))
    }
}

/// For the `status` command too.
pub fn describe(model: &ModelSummary) -> String {
    match model {
        ModelSummary { problem: Some(problem), .. } => problem.clone(),
        ModelSummary { name: Some(name), revision, bytes, .. } => {
            let revision = revision.as_ref().map(|revision| format!(" at {revision:.7}")).unwrap_or_default();
            format!("{name}{revision} ({:.0} MB)", *bytes as f64 / 1e6)
        }
        ModelSummary { hint, .. } => format!("none; {}", hint.unwrap_or_default()),
    }
}

fn print_status(ui: &mut Ui, status: &ModelStatus) {
    ui.line(format!("Model: {}", describe(&status.model)));
    if status.model.installed && status.model.problem.is_none() {
        let rest = if status.embedded < status.skills { "; `repertoire model install` embeds the rest" } else { "" };
        ui.line(format!("Embedded: {} of {}{rest}", status.embedded, count(status.skills, "skill")));
    }
}
