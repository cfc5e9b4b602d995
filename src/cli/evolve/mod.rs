//! `evolve`: memory, and the skills that grow from it.

mod grammar;
mod print;

use clap::{
    Args, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use dialoguer::Confirm;
pub use grammar::arrange;
use serde::de::DeserializeOwned;

use super::{
    USAGE,
    settings::print_settings,
    ui::{Exit, SUCCESS, Ui, prompt_failed},
};
use crate::{
    config,
    error::Result,
    memory::{Kind, Sensitivity, State, conflicts::Strategy},
    ops::{
        self, NameParams, NoParams,
        memory::{history, overview, recall, records, remote, skills},
    },
};

#[derive(Args)]
#[command(disable_help_subcommand = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Save a record: remember <kind> <title> :: <content>
    Remember {
        #[arg(value_parser = choice::<Kind>(&Kind::NAMES), ignore_case = true)]
        kind: Kind,
        #[arg(required = true)]
        title: Vec<String>,
        /// An ISO 8601 date or time, from which on it is not recalled
        #[arg(long, value_name = "ISO")]
        expires: Option<String>,
        /// For every project
        #[arg(long)]
        global: bool,
        #[command(flatten)]
        body: Body,
    },
    /// Supersede a record: update <id> :: <content>
    Update {
        id: String,
        /// Add to its content and tags
        #[arg(long)]
        merge: bool,
        #[arg(long)]
        title: Option<String>,
        #[arg(long, value_name = "ISO")]
        expires: Option<String>,
        #[command(flatten)]
        body: Body,
    },
    /// Find records by title, tags and content
    #[command(alias = "recall")]
    Search {
        query: Vec<String>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Print a record
    Show { id: String },
    /// Move a record to the archive
    Forget { id: String },
    /// Move a record back from the archive
    Restore { id: String },
    /// Make a record count in every project
    Global { id: String },
    /// Make a record count in this project alone
    Local { id: String },
    /// List records, newest first
    Timeline {
        #[arg(long, value_parser = choice::<State>(&["active", "superseded", "expired", "forgotten"]))]
        status: Option<State>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Print the live records, without the secret ones
    Export {
        #[arg(long, default_value = "json", value_parser = choice::<recall::Format>(&["json", "markdown"]))]
        format: recall::Format,
        /// [default: confidential]
        #[arg(long, value_parser = choice::<Sensitivity>(&["public", "internal", "confidential", "secret"]))]
        max_sensitivity: Option<Sensitivity>,
    },
    /// Show the state of the store, and what could become a skill
    Status,
    /// Draft, promote and demote skills
    #[command(subcommand)]
    Skill(Skill),
    /// List the branches
    Branches,
    /// Switch, compare or undo
    #[command(subcommand)]
    Branch(Branch),
    /// Undo a commit with a new one
    Rollback(Undo),
    /// Give memory a remote, and sync with it
    Connect { url: Option<String> },
    /// Fetch, merge and push
    Sync,
    /// List the files that a sync could not merge
    Conflicts,
    /// Settle a conflict
    Resolve {
        path: String,
        #[arg(value_parser = choice::<Strategy>(&["ours", "theirs", "both", "edited"]))]
        strategy: Strategy,
    },
    /// Show or change memory's settings
    Config {
        #[command(subcommand)]
        command: Option<Config>,
    },
    /// Show the grammar
    Help,
}

#[derive(Args)]
struct Body {
    /// One or more, separated by commas
    #[arg(long, alias = "tags", value_delimiter = ',')]
    tag: Vec<String>,
    /// In the privacy mode `ask`, agree to store secrets as they are
    #[arg(long)]
    keep_secrets: bool,
    /// What follows `::`.
    #[arg(long, hide = true)]
    content: Option<String>,
}

#[derive(Args)]
struct Filter {
    #[arg(long, value_parser = choice::<Kind>(&Kind::NAMES), ignore_case = true)]
    kind: Option<Kind>,
    #[arg(long)]
    tag: Option<String>,
    #[arg(long)]
    limit: Option<usize>,
}

#[derive(Subcommand)]
enum Skill {
    /// Draft a skill: draft <kind> <title> :: <content>, or draft --from <ids>
    Draft {
        #[arg(value_name = "KIND AND TITLE")]
        title: Vec<String>,
        /// Records to make it from, separated by commas
        #[arg(long, value_name = "IDS", value_delimiter = ',')]
        from: Vec<String>,
        /// [default: made from the title]
        #[arg(long)]
        name: Option<String>,
        /// What it does and when to use it
        #[arg(long)]
        description: Option<String>,
        /// Overwrite a draft of that name
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        body: Body,
    },
    /// List the drafts and the promoted skills
    List,
    /// Make a draft a live skill
    Promote { name: String },
    /// Make a promoted skill a draft again
    Demote { name: String },
    /// Copy the bundled evolve-process to the drafts
    Sync,
}

#[derive(Subcommand)]
enum Branch {
    /// Switch to a branch
    Switch {
        name: String,
        /// Start it if there is none
        #[arg(short, long)]
        create: bool,
    },
    /// List the files that differ from A to B, or to HEAD
    Diff { a: String, b: Option<String> },
    /// Undo a commit with a new one
    Revert(Undo),
}

#[derive(Args)]
struct Undo {
    #[arg(value_name = "REF")]
    reference: String,
    /// Only say what would change
    #[arg(long, alias = "dry-run")]
    dry: bool,
}

#[derive(Subcommand)]
enum Config {
    /// Show each setting, its value and where that comes from
    #[command(aliases = ["open", "refresh"])]
    Show,
    /// Write a setting to the file
    Set {
        key: String,
        #[arg(required = true)]
        value: Vec<String>,
    },
    /// Take a setting out of the file
    Unset { key: String },
}

/// One of the words that an operation knows a value by.
fn choice<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words.iter().copied())
        .try_map(|word| serde_json::from_value::<T>(word.to_lowercase().into()))
}

impl Body {
    /// Whether the user agrees to store secrets, asked now if the settings call for it and they are there.
    fn keeps_secrets(&self, ui: &mut Ui, title: &str) -> Result<bool> {
        if self.keep_secrets || !ui.can_ask() {
            return Ok(self.keep_secrets);
        }
        let text = [title, &self.tag.join("\n"), self.content.as_deref().unwrap_or_default()].join("\n");
        let Some(question) = ui.ask(&records::SCREEN, records::ScreenParams { text })?.question else {
            return Ok(false);
        };
        Confirm::new().with_prompt(question).default(false).interact().map_err(prompt_failed)
    }
}

fn lacks_content(ui: &mut Ui, usage: &str) -> Result<Exit> {
    ui.note(format!("error: the content must follow `::`\nusage: evolve {usage} :: <content>"));
    Ok(USAGE)
}

impl Arguments {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self.command.unwrap_or(Command::Help) {
            Command::Remember { body: Body { content: None, .. }, .. } => {
                lacks_content(ui, "remember <kind> <title> [--expires <iso>]")
            }
            Command::Remember { kind, title, expires, global, body } => {
                let title = title.join(" ");
                let keep_secrets = body.keeps_secrets(ui, &title)?;
                let (content, tags) = (body.content.unwrap_or_default(), body.tag);
                let params = records::RememberParams {
                    kind,
                    title,
                    content,
                    tags,
                    expires_at: expires,
                    source: None,
                    global,
                    keep_secrets,
                };
                ui.report(&records::REMEMBER, params, print::saved)
            }
            Command::Update { title: None, expires: None, body, .. }
                if body.content.is_none() && body.tag.is_empty() =>
            {
                lacks_content(ui, "update <id> [--merge]")
            }
            Command::Update { id, merge, title, expires, body } => {
                let keep_secrets = body.keeps_secrets(ui, title.as_deref().unwrap_or_default())?;
                let (content, tags) = (body.content, Some(body.tag).filter(|tags| !tags.is_empty()));
                let params = records::UpdateParams {
                    id,
                    content,
                    merge,
                    title,
                    tags,
                    expires_at: expires,
                    keep_secrets,
                    ..Default::default()
                };
                ui.report(&records::UPDATE, params, print::saved)
            }
            Command::Search { query, filter: Filter { kind, tag, limit } } => {
                let params = recall::RecallParams { query: query.join(" "), kind, tag, limit, ..Default::default() };
                ui.report(&recall::RECALL, params, print::recalled)
            }
            Command::Show { id } => ui.report(&recall::SHOW, records::IdParams { id }, print::record),
            Command::Forget { id } => ui.report(&records::FORGET, records::IdParams { id }, print::forgotten),
            Command::Restore { id } => {
                ui.report(&records::RESTORE, records::IdParams { id }, print::placed("Restored"))
            }
            Command::Global { id } => {
                ui.report(&records::SCOPE, records::ScopeParams { id, global: true }, print::placed("Shared"))
            }
            Command::Local { id } => {
                ui.report(&records::SCOPE, records::ScopeParams { id, global: false }, print::placed("Kept"))
            }
            Command::Timeline { status, filter: Filter { kind, tag, limit } } => ui.report(
                &recall::TIMELINE,
                recall::TimelineParams { status, kind, tag, limit, offset: None },
                print::timeline,
            ),
            Command::Export { format, max_sensitivity } => ui.report(
                &recall::EXPORT,
                recall::ExportParams { format, max_sensitivity, offset: None },
                print::export,
            ),
            Command::Status => ui.report(&overview::STATUS, NoParams {}, print::status),
            Command::Skill(command) => command.run(ui),
            Command::Branches => ui.report(&history::BRANCHES, NoParams {}, print::branches),
            Command::Branch(Branch::Switch { name, create }) => {
                ui.report(&history::SWITCH, history::SwitchParams { name, create }, print::branches)
            }
            Command::Branch(Branch::Diff { a, b }) => {
                ui.report(&history::DIFF, history::DiffParams { a, b }, |ui, difference| {
                    print::files(ui, &difference.files)
                })
            }
            Command::Rollback(Undo { reference, dry }) | Command::Branch(Branch::Revert(Undo { reference, dry })) => {
                ui.report(&history::ROLLBACK, history::RollbackParams { reference, dry }, print::rollback)
            }
            Command::Connect { url } => ui.report(&remote::CONNECT, remote::ConnectParams { url }, print::synced),
            Command::Sync => ui.report(&remote::SYNC, NoParams {}, print::synced),
            Command::Conflicts => ui.report(&remote::CONFLICTS, NoParams {}, print::conflicts),
            Command::Resolve { path, strategy } => {
                ui.report(&remote::RESOLVE, remote::ResolveParams { path, strategy }, print::resolved)
            }
            Command::Config { command } => command.unwrap_or(Config::Show).run(ui),
            Command::Help => ui.report(&overview::HELP, NoParams {}, |ui, help| ui.content(help.text, false)),
        }
    }
}

impl Skill {
    fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self {
            Self::Draft { from, body, .. } if from.is_empty() && body.content.is_none() => {
                lacks_content(ui, "skill draft <kind> <title>")
            }
            Self::Draft { title, from, name, description, replace, body } => {
                let kind = title.first().and_then(|first| Kind::named(first));
                let title = title[usize::from(kind.is_some())..].join(" ");
                let keep_secrets = body.keeps_secrets(ui, &title)?;
                let (content, tags) = (body.content.unwrap_or_default(), body.tag);
                let params = skills::DraftParams {
                    title,
                    content,
                    ids: from,
                    kind,
                    name,
                    description,
                    tags,
                    replace,
                    keep_secrets,
                };
                ui.report(&skills::DRAFT, params, print::drafted)
            }
            Self::List => ui.report(&skills::LIST, NoParams {}, print::skills),
            Self::Promote { name } => ui.report(&skills::PROMOTE, NameParams { name }, print::moved),
            Self::Demote { name } => ui.report(&skills::DEMOTE, NameParams { name }, print::moved),
            Self::Sync => ui.report(&skills::SYNC, NoParams {}, print::copied),
        }
    }
}

impl Config {
    fn run(self, ui: &mut Ui) -> Result<Exit> {
        let (key, value) = match self {
            Self::Show => (None, None),
            Self::Set { key, value } => (Some(key), Some(value.join(" ").into())),
            Self::Unset { key } => (Some(key), None),
        };
        let key = key.map(|key| config::spelling(&format!("memory.{}", key.trim_start_matches("memory."))));
        let mut shown = match key.clone() {
            Some(key) => ui.ask(&ops::config::SET, ops::config::SetParams { key, value })?,
            None => ui.ask(&ops::config::SHOW, NoParams {})?,
        };
        shown
            .settings
            .retain(|setting| key.as_ref().map_or(setting.key.starts_with("memory."), |key| *key == setting.key));
        ui.show(&shown, |ui, shown| {
            print_settings(ui, &shown.settings);
            ui.note(format!("Settings are written to {}", shown.file.display()));
        })?;
        Ok(SUCCESS)
    }
}
