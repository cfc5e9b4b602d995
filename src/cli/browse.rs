//! `list` and `status`.

use std::borrow::Borrow;

use clap::Subcommand;

use super::ui::{Exit, PLAIN, STRONG, Ui, WARNING};
use crate::{
    error::Result,
    ops::{
        NoParams,
        catalog::{LS, Listing, LsParams, STATUS, Status},
        item::{Item, State},
    },
    text::count,
};

#[derive(Subcommand)]
pub enum Command {
    /// List the skills
    #[command(alias = "ls")]
    List {
        /// Text in the name or description, or a pattern such as 'pdf-*'
        pattern: Option<String>,
        #[arg(long = "pattern", hide = true, conflicts_with = "pattern")]
        pattern_option: Option<String>,
        /// Only this zone's skills
        #[arg(short, long)]
        zone: Option<String>,
        /// At most this many
        #[arg(short = 'n', long)]
        limit: Option<usize>,
        /// Skip this many
        #[arg(long)]
        offset: Option<usize>,
    },
    /// Show the counts, what the menu costs, and which skills are used
    Status,
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self {
            Self::List { pattern, pattern_option, zone, limit, offset } => {
                ui.report(&LS, LsParams { zone, limit, offset, pattern: pattern.or(pattern_option) }, print_listing)
            }
            Self::Status => ui.report(&STATUS, NoParams {}, print_status),
        }
    }
}

pub fn print_items(ui: &mut Ui, items: impl IntoIterator<Item = impl Borrow<Item>>) {
    let row = |item: &Item| {
        let marks = [
            (item.hot, "hot"),
            (item.state == State::Disabled, "disabled"),
            (!item.model_invocable, "user-only"),
            (item.origin.as_ref().is_some_and(|origin| origin.missing), "missing"),
        ];
        let zone =
            marks.iter().filter(|(applies, _)| *applies).fold(item.zone.clone(), |zone, (_, mark)| zone + ", " + mark);
        [item.handle().to_owned(), zone, format!("{:.1}K", item.bytes as f64 / 1024.0), item.description.clone()]
    };
    ui.table(["name", "zone", "size", "description"], items.into_iter().map(|item| row(item.borrow())));
}

fn print_listing(ui: &mut Ui, listing: &Listing) {
    print_items(ui, listing.items.iter());
    let listed = listing.items.iter().len();
    let shown = if listed < listing.count { format!("{listed} of ") } else { String::new() };
    print_total(ui, &format!("{shown}{}", count(listing.count, "skill")), listing.broken.len(), listing.shadows.len());
}

fn print_total(ui: &mut Ui, total: &str, broken: usize, shadows: usize) {
    let problems = format!("{broken} broken, {shadows} shadowed");
    if broken + shadows == 0 {
        ui.line(format!("{total}; {problems}."));
    } else {
        ui.parts(&[
            (&PLAIN, total),
            (&PLAIN, "; "),
            (&WARNING, &problems),
            (&PLAIN, ". `repertoire doctor` or `repertoire audit` says why."),
        ]);
    }
}

fn print_status(ui: &mut Ui, status: &Status) {
    let Status { stats, menu, .. } = status;
    print_total(
        ui,
        &format!("{} ({} hot, {} disabled)", count(stats.skills, "skill"), stats.hot, stats.disabled),
        stats.broken,
        stats.shadows,
    );
    ui.line("");
    let zones = status.zones.iter().filter(|zone| zone.exists);
    ui.table(
        ["zone", "skills", "folder"],
        zones.map(|zone| [zone.name.clone(), zone.count.to_string(), zone.path.display().to_string()]),
    );
    ui.line("");
    let activity = stats.activity;
    let most_used: Vec<String> =
        status.most_used.iter().map(|usage| format!("{} ({})", usage.name, usage.uses)).collect();
    let mut never_used: Vec<String> = status.never_used.iter().take(8).cloned().collect();
    never_used.extend(
        (status.never_used_count > never_used.len()).then(|| format!("and {} more", status.never_used_count - 8)),
    );
    let listed = |names: &[String]| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    let mut facts = vec![
        (
            "Menu",
            format!(
                "{} characters of {} allowed; the full catalog would cost {}",
                menu.chars, menu.budget_chars, menu.full_chars
            ),
        ),
        ("", format!("{} described, {} by name only, {} by search only", menu.described, menu.named, menu.omitted)),
        (
            "Activity",
            format!(
                "scans {}, opens {}, runs {}, forges {}",
                activity.scans, activity.opens, activity.runs, activity.forges
            ),
        ),
        ("Model", super::model::describe(&status.model)),
        ("Most used", listed(&most_used)),
        ("Never used", listed(&never_used)),
    ];
    facts.extend(status.ledger_problem.clone().map(|problem| ("Ledger", problem)));
    let drift: Vec<String> = status.drift.iter().map(|item| format!("{} ({})", item.name, item.status)).collect();
    facts.extend((!drift.is_empty()).then(|| ("Drift", format!("from the lock file: {}", drift.join(", ")))));
    facts.extend(status.drift_problem.clone().map(|problem| ("Drift", problem)));
    facts.push(("Home", status.home.display().to_string()));
    for (label, fact) in facts {
        ui.parts(&[(&STRONG, &format!("{label:<12}")), (&PLAIN, &fact)]);
    }
}
