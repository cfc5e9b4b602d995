//! `config`.

use clap::Subcommand;

use super::ui::{Exit, Ui};
use crate::{
    config::Origin,
    error::Result,
    ops::{
        NoParams,
        config::{SET, SHOW, SetParams, Setting},
    },
};

#[derive(Subcommand)]
pub enum Command {
    /// Show every setting, its value and where that comes from
    Show,
    /// Write a setting to the file; lists and maps are JSON
    Set { key: String, value: String },
    /// Take a setting out of the file
    Unset { key: String },
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        let (key, value) = match self {
            Self::Show => return ui.report(&SHOW, NoParams {}, |ui, shown| print_settings(ui, &shown.settings)),
            Self::Set { key, value } => (key, Some(value.into())),
            Self::Unset { key } => (key, None),
        };
        ui.report(&SET, SetParams { key: key.clone(), value }, |ui, shown| {
            print_settings(ui, shown.settings.iter().filter(|setting| setting.key == key))
        })
    }
}

pub fn print_settings<'a>(ui: &mut Ui, settings: impl IntoIterator<Item = &'a Setting>) {
    let row = |setting: &Setting| {
        let value = if setting.secret && setting.origin != Origin::Default {
            "(set)".to_owned()
        } else {
            setting.value.to_string()
        };
        [setting.key.clone(), format!("{:?}", setting.origin).to_lowercase(), value]
    };
    ui.table(["key", "from", "value"], settings.into_iter().map(row));
}
