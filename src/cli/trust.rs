//! `trust`.

use clap::{Args, Subcommand};

use super::ui::{Exit, Ui};
use crate::{
    error::Result,
    ops::{
        NoParams,
        choices::Switched,
        sources::InstalledParams,
        trust::{ADD, LIST, REMOVE},
    },
};

#[derive(Subcommand)]
pub enum Command {
    /// Let an installed skill's scripts run, until one of its files other than Markdown changes
    Add(Target),
    /// End the trust in a skill's scripts
    Remove(Target),
    /// List the skills whose scripts may run
    List,
}

#[derive(Args)]
pub struct Target {
    /// An installed skill's name or id
    name: String,
    /// Only among the project's skills
    #[arg(long)]
    project: bool,
}

impl From<Target> for InstalledParams {
    fn from(Target { name, project }: Target) -> Self {
        Self { name, project }
    }
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        let (operation, target, state) = match self {
            Self::Add(target) => (&ADD, target, "trusted"),
            Self::Remove(target) => (&REMOVE, target, "not trusted"),
            Self::List => {
                return ui.report(&LIST, NoParams {}, |ui, trusted| {
                    let rows = trusted.items.iter().map(|skill| {
                        [
                            skill.name.clone(),
                            if skill.project { "project" } else { "home" }.to_owned(),
                            skill.id.clone(),
                        ]
                    });
                    ui.table(["name", "where", "id"], rows);
                    for skill in &trusted.lapsed {
                        ui.note(format!("{} is no longer trusted: its files have changed.", skill.id));
                    }
                    if trusted.items.is_empty() {
                        ui.note("No installed skill's scripts may run. `repertoire trust add NAME` allows them.");
                    }
                });
            }
        };
        ui.report(operation, target.into(), |ui, Switched { name, id, changed }| {
            ui.line(format!("{name} ({id}) {} {state}.", if *changed { "is now" } else { "was already" }));
        })
    }
}
