//! `forge`, and its wizard.

use clap::Args;
use dialoguer::{Confirm, Input, Select};

use super::{
    USAGE,
    judge::print_findings,
    ui::{Exit, FAILURE, Ui, prompt_failed},
};
use crate::{
    error::Result,
    ops::forge::{FORGE, ForgeParams, PLAN_FORGE},
    skill::forge::{Template, check_name},
};

#[derive(Args)]
pub struct Arguments {
    /// Lower-case letters, digits and single hyphens
    name: Option<String>,
    /// What it does and when to use it
    #[arg(short, long, allow_hyphen_values = true)]
    description: Option<String>,
    /// standard adds scripts/, references/ and assets/ [default: minimal]
    #[arg(short, long, value_parser = ["minimal", "standard"])]
    template: Option<String>,
    /// [default: workspace]
    #[arg(short, long)]
    zone: Option<String>,
    /// The skill's version
    #[arg(long)]
    version: Option<String>,
    /// The skill's licence
    #[arg(long)]
    license: Option<String>,
    /// Separated by commas
    #[arg(long, value_delimiter = ',')]
    tags: Vec<String>,
    /// Do not ask before writing
    #[arg(short, long)]
    yes: bool,
}

impl Arguments {
    pub fn run(mut self, ui: &mut Ui) -> Result<Exit> {
        if self.name.is_none() || self.description.is_none() {
            if !ui.can_ask() {
                ui.note("error: forge needs a name and a description: repertoire forge NAME -d \"what it does and when to use it\"");
                return Ok(USAGE);
            }
            self.ask_the_rest().map_err(prompt_failed)?;
        }
        if ui.can_ask() && !self.yes {
            let question = format!("Create {}?", ui.ask(&PLAN_FORGE, self.params())?.path.display());
            if !Confirm::new().with_prompt(question).default(true).interact().map_err(prompt_failed)? {
                return Ok(FAILURE);
            }
        }
        ui.report(&FORGE, self.params(), |ui, forged| {
            ui.line(format!("Created {} at {}", forged.name, forged.path.display()));
            print_findings(ui, &forged.findings);
        })
    }

    fn ask_the_rest(&mut self) -> dialoguer::Result<()> {
        if self.name.is_none() {
            self.name =
                Some(Input::new().with_prompt("Name").validate_with(|name: &String| check_name(name)).interact_text()?);
        }
        if self.description.is_none() {
            self.description = Some(Input::new().with_prompt("What it does, and when to use it").interact_text()?);
        }
        let choose = |prompt: &str, choices: [(&str, &str); 2]| {
            let labels = choices.map(|(value, meaning)| format!("{value}: {meaning}"));
            Select::new()
                .with_prompt(prompt)
                .items(&labels)
                .default(0)
                .interact()
                .map(|chosen| choices[chosen].0.to_owned())
        };
        if self.template.is_none() {
            self.template = Some(choose(
                "Template",
                [("minimal", "SKILL.md alone"), ("standard", "with scripts/, references/ and assets/")],
            )?);
        }
        if self.zone.is_none() {
            self.zone = Some(choose("Zone", [("workspace", "this project"), ("personal", "all your projects")])?);
        }
        Ok(())
    }

    fn params(&self) -> ForgeParams {
        ForgeParams {
            name: self.name.clone().unwrap_or_default(),
            description: self.description.clone().unwrap_or_default(),
            body: None,
            template: if self.template.as_deref() == Some("standard") { Template::Standard } else { Template::Minimal },
            zone: self.zone.clone(),
            version: self.version.clone(),
            license: self.license.clone(),
            tags: self.tags.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()).collect(),
        }
    }
}
