//! `install`, `uninstall`, `reconcile`, `update`, `resolve`, `source` and `link`.

mod print;

use clap::{ArgGroup, Args, Subcommand, ValueEnum};

use super::{
    exit_for, trust,
    ui::{Exit, Ui, prompt_failed},
};
use crate::{
    error::{Code, Error, Result},
    ops::{
        NoParams, Op,
        sources::{
            BROWSE, BrowseParams, INSTALL, InstallParams, LINK, LIST, LinkParams, RECONCILE, REMOVE, RESOLVE,
            RemoveParams, ResolveParams, UNINSTALL, UPDATE, UpdateParams,
        },
    },
    sources::{Side, links::Host, report::Report},
    text::one_line,
};

#[derive(Subcommand)]
pub enum Command {
    /// Install skills from git or a folder; with no source, those that this project pins
    Install(Install),
    /// Remove an installed skill; your edits are kept aside
    Uninstall(trust::Target),
    /// Preview what an update would do
    Reconcile {
        /// Do it
        #[arg(long)]
        apply: bool,
        #[command(flatten)]
        update: Update,
    },
    /// Update installed skills, merging your edits
    Update(Update),
    /// Settle the conflict that an update found
    #[command(group = ArgGroup::new("side").required(true))]
    Resolve {
        name: String,
        /// Your lines win
        #[arg(long, group = "side")]
        ours: bool,
        /// The source's lines win; your version is kept aside
        #[arg(long, group = "side")]
        theirs: bool,
        /// Take the marked copy, which you have edited
        #[arg(long, group = "side")]
        edited: bool,
        /// Only among the project's skills
        #[arg(long)]
        project: bool,
    },
    /// List or remove the sources that skills were installed from
    #[command(subcommand)]
    Source(Source),
    /// Make an installed skill native to other hosts
    Link {
        name: String,
        /// The hosts, with commas between
        #[arg(long, value_name = "HOSTS", value_delimiter = ',', required_unless_present = "remove")]
        to: Vec<HostName>,
        /// Take the links away
        #[arg(long)]
        remove: bool,
        /// Only among the project's skills
        #[arg(long)]
        project: bool,
    },
    /// Choose the installed skills whose scripts may run
    #[command(subcommand)]
    Trust(trust::Command),
}

#[derive(Args)]
pub struct Install {
    /// owner/repo, a GitHub URL, any git URL, or a folder
    source: Option<String>,
    /// Only this skill; may be repeated
    #[arg(short, long = "skill", value_name = "NAME", requires = "source")]
    skills: Vec<String>,
    /// Every skill, without asking
    #[arg(long, conflicts_with = "skills")]
    all: bool,
    /// A branch, a tag or a commit
    #[arg(long = "ref", value_name = "REF", requires = "source")]
    reference: Option<String>,
    /// Trust their scripts
    #[arg(long)]
    allow_scripts: bool,
    /// Link them into these hosts too
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    to: Vec<HostName>,
    /// Into this project's .agents/skills, pinned in its repertoire.lock.json
    #[arg(long)]
    project: bool,
    /// Only say where this project's skills differ from its lock file
    #[arg(long, conflicts_with_all = ["source", "force", "allow_scripts", "to"])]
    check: bool,
    /// Replace your edits too; they are kept aside
    #[arg(long)]
    force: bool,
    #[arg(long, hide = true)]
    hot: bool,
    #[arg(long, hide = true)]
    hot_skill: Vec<String>,
}

#[derive(Args)]
pub struct Update {
    /// Only this source, or this skill
    source: Option<String>,
    /// Show the text of each change
    #[arg(long)]
    diff: bool,
    /// Also install the skills that are new
    #[arg(long)]
    new: bool,
    /// Also remove the skills that are missing from their source
    #[arg(long)]
    prune: bool,
    /// In a conflict, your lines win
    #[arg(long)]
    ours: bool,
    /// In a conflict, the source's lines win; your version is kept aside
    #[arg(long, conflicts_with = "ours")]
    theirs: bool,
    /// This project's skills and its lock file
    #[arg(long)]
    project: bool,
}

#[derive(Subcommand)]
pub enum Source {
    /// List the sources
    List,
    /// Uninstall all of a source's skills; your edits are kept aside
    Remove {
        source: String,
        /// This project's source
        #[arg(long)]
        project: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum HostName {
    Claude,
    Codex,
    Agents,
}

fn hosts(names: Vec<HostName>) -> Vec<Host> {
    let host = |name| match name {
        HostName::Claude => Host::Claude,
        HostName::Codex => Host::Codex,
        HostName::Agents => Host::Agents,
    };
    names.into_iter().map(host).collect()
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self {
            Self::Install(install) => install.run(ui),
            Self::Uninstall(target) => report(ui, &UNINSTALL, target.into()),
            Self::Reconcile { apply, update } => report(ui, &RECONCILE, UpdateParams { apply, ..update.into() }),
            Self::Update(update) => report(ui, &UPDATE, update.into()),
            Self::Resolve { name, ours, theirs, project, .. } => {
                let take = ours.then_some(Side::Ours).or(theirs.then_some(Side::Theirs)).unwrap_or(Side::Edited);
                report(ui, &RESOLVE, ResolveParams { name, take, project })
            }
            Self::Source(Source::List) => ui.report(&LIST, NoParams {}, print::sources),
            Self::Source(Source::Remove { source, project }) => report(ui, &REMOVE, RemoveParams { source, project }),
            Self::Link { name, to, remove, project } => {
                ui.report(&LINK, LinkParams { name, to: hosts(to), remove, project }, |ui, report| {
                    print::links(ui, report, remove)
                })
            }
            Self::Trust(command) => command.run(ui),
        }
    }
}

impl From<Update> for UpdateParams {
    fn from(Update { source, diff, new, prune, ours, theirs, project }: Update) -> Self {
        Self { source, apply: false, new, prune, diff, ours, theirs, project }
    }
}

fn report<P>(ui: &mut Ui, operation: &Op<P, Report>, params: P) -> Result<Exit> {
    let report = ui.ask(operation, params)?;
    ui.show(&report, print::report).map(|()| exit_for(report.ok))
}

impl Install {
    fn run(self, ui: &mut Ui) -> Result<Exit> {
        let Self { source, skills, all, reference, allow_scripts, to, project, check, force, hot, hot_skill } = self;
        let (to, hot) = (hosts(to), hot || !hot_skill.is_empty());
        let mut params =
            InstallParams { source, skills, all, reference, allow_scripts, to, project, check, force, hot };
        if let Some(source) = params.source.clone().filter(|_| params.skills.is_empty() && !all && !hot)
            && ui.can_ask()
            && !ui.json
        {
            params.skills = pick(ui, BrowseParams { source, reference: params.reference.clone(), project })?;
        }
        let report = ui.ask(&INSTALL, params)?;
        ui.show(&report, if check { print::drift } else { print::report }).map(|()| exit_for(report.ok))
    }
}

/// The chosen skills' ids; none if there is nothing to choose between.
fn pick(ui: &mut Ui, params: BrowseParams) -> Result<Vec<String>> {
    let offered = ui.ask(&BROWSE, params)?.items;
    if offered.len() < 2 {
        return Ok(Vec::new());
    }
    let width = usize::from(console::Term::stderr().size().1).saturating_sub(8);
    let labels = offered.iter().map(|skill| {
        let state = if skill.installed { " (installed)" } else { "" };
        let label = one_line(&format!("{}{state}: {}", skill.name, skill.description));
        console::truncate_str(&label, width, "…").into_owned()
    });
    let prompt = dialoguer::MultiSelect::new().with_prompt("Space chooses, `a` chooses all, Enter installs");
    let chosen = prompt.items(labels).report(false).interact_opt().map_err(prompt_failed)?.unwrap_or_default();
    if chosen.is_empty() {
        return Err(Error::new(Code::Cancelled, "no skill was chosen, so none was installed"));
    }
    Ok(chosen.into_iter().map(|index| offered[index].id.clone()).collect())
}
