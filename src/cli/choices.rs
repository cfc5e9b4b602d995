//! `hot`, `disable` and `enable`.

use clap::Subcommand;

use super::{
    browse::print_items,
    ui::{Exit, Ui},
};
use crate::{
    error::Result,
    ops::{
        NameParams, NoParams, Op,
        choices::{DISABLE, ENABLE, HOT_ADD, HOT_LIST, HOT_REMOVE, Switched},
    },
};

#[derive(Subcommand)]
pub enum Command {
    /// Choose the skills that lead the menu and are MCP tools of their own
    #[command(subcommand)]
    Hot(Hot),
    /// Hide a skill from models
    Disable { name: String },
    /// Offer a disabled skill to models again
    Enable { name: String },
}

#[derive(Subcommand)]
pub enum Hot {
    /// Make a skill HOT, by its exact name or id
    Add { name: String },
    /// Make a skill ordinary again
    Remove { name: String },
    /// List the HOT skills
    List,
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self {
            Self::Hot(Hot::Add { name }) => switch(ui, &HOT_ADD, name, "HOT"),
            Self::Hot(Hot::Remove { name }) => switch(ui, &HOT_REMOVE, name, "an ordinary skill"),
            Self::Disable { name } => switch(ui, &DISABLE, name, "disabled"),
            Self::Enable { name } => switch(ui, &ENABLE, name, "enabled"),
            Self::Hot(Hot::List) => ui.report(&HOT_LIST, NoParams {}, |ui, hot| {
                print_items(ui, &hot.items);
                hot.absent.iter().for_each(|id| ui.note(format!("{id} is HOT too, but not in this catalog.")));
                if hot.items.is_empty() {
                    ui.note("No skill is HOT. `repertoire hot add NAME` makes one so.");
                }
            }),
        }
    }
}

fn switch(ui: &mut Ui, operation: &Op<NameParams, Switched>, name: String, state: &str) -> Result<Exit> {
    ui.report(operation, NameParams { name }, |ui, Switched { name, id, changed }| {
        ui.line(format!("{name} ({id}) {} {state}.", if *changed { "is now" } else { "was already" }));
    })
}
