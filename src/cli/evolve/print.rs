//! The results of `evolve`, for people.

use crate::{
    cli::{
        judge::print_findings,
        ui::{FAINT, PLAIN, STRONG, Ui, WARNING},
    },
    memory::{
        Unreadable,
        drafts::{Copied, Stage},
        edit::Forgotten,
        history::{FileChange, Rollback},
        remote::Synced,
        version::{Placed, Saved},
    },
    ops::memory::{
        history::Branches,
        overview::Status,
        recall::{Export, Item, Recalled, Timeline},
        records::redaction_text,
        remote::{Conflicts, Resolved},
        skills::{Drafted, Listed, Moved, Skill},
    },
    text::{count, one_line, shorten},
};

const MAX_LISTED_FILES: usize = 10;

/// Enough of an id or a commit to name it by.
fn short(id: &str) -> &str {
    id.get(..8).filter(|start| start.bytes().all(|byte| byte.is_ascii_hexdigit())).unwrap_or(id)
}

fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

fn field(ui: &mut Ui, label: &str, value: &str) {
    ui.parts(&[(&FAINT, &format!("{label:<12} ")), (&PLAIN, &one_line(value))]);
}

fn scope(project: Option<&str>) -> &str {
    project.unwrap_or("every project")
}

pub fn placed(verb: &'static str) -> impl FnOnce(&mut Ui, &Placed) {
    move |ui, placed| {
        ui.parts(&[(&PLAIN, &format!("{verb} the {} ", placed.kind)), (&STRONG, &one_line(&placed.title))]);
        field(ui, "id", &placed.id);
        field(ui, "for", scope(placed.project.as_deref()));
        field(ui, "commit", placed.commit.as_deref().map_or("none", short));
    }
}

pub fn forgotten(ui: &mut Ui, forgotten: &Forgotten) {
    placed("Forgot")(ui, &forgotten.placed);
    if let Some(id) = &forgotten.uncovers {
        ui.line(format!("The global memory that it replaced, {}, counts there again.", one_line(short(id))));
    }
}

pub fn saved(ui: &mut Ui, saved: &Saved) {
    placed(if saved.supersedes.is_some() { "Updated" } else { "Remembered" })(ui, &saved.placed);
    if !saved.verdict.redacted.is_empty() {
        ui.parts(&[(&WARNING, redaction_text(&saved.verdict).trim_start())]);
    }
}

pub fn record(ui: &mut Ui, item: &Item) {
    ui.parts(&[(&STRONG, &one_line(&item.title))]);
    let fields = [
        ("id", Some(item.id.clone())),
        ("kind", Some(item.kind.to_string())),
        ("status", Some(word(item.status))),
        ("for", Some(scope(item.project.as_deref()).to_owned())),
        ("tags", (!item.tags.is_empty()).then(|| item.tags.join(", "))),
        ("source", item.source.clone()),
        ("sensitivity", item.sensitivity.map(word)),
        ("created", item.created_at.clone()),
        ("expires", item.expires_at.clone()),
        ("supersedes", item.supersedes.clone()),
        ("successor", item.superseded_by.clone()),
        ("file", Some(item.path.display().to_string())),
    ];
    fields.iter().for_each(|(label, value)| value.iter().for_each(|value| field(ui, label, value)));
    ui.line(format!("\n{}", item.content));
}

fn records<'a>(ui: &mut Ui, items: impl ExactSizeIterator<Item = &'a Item>, broken: &[Unreadable]) {
    if items.len() == 0 {
        ui.note("No memory matches.");
    }
    let is_terminal = ui.is_terminal();
    let row = |item: &Item| {
        let id = if is_terminal { short(&item.id) } else { &item.id };
        let date = item.created_at.as_deref().and_then(|time| time.get(..10)).unwrap_or_default();
        [id.into(), date.into(), item.kind.to_string(), format!("{}: {}", item.title, shorten(&item.content, 300))]
    };
    ui.table(["id", "date", "kind", "memory"], items.map(row));
    unreadable(ui, broken);
}

fn unreadable(ui: &mut Ui, broken: &[Unreadable]) {
    if !broken.is_empty() {
        ui.note(format!("{} cannot be read; `evolve status` says why.", count(broken.len(), "record")));
    }
}

pub fn recalled(ui: &mut Ui, recalled: &Recalled) {
    records(ui, recalled.items.iter().map(|ranked| &ranked.item), &recalled.broken);
}

pub fn timeline(ui: &mut Ui, timeline: &Timeline) {
    records(ui, timeline.items.iter(), &timeline.broken);
}

pub fn export(ui: &mut Ui, export: &Export) {
    ui.content(&export.text, false);
    if export.withheld > 0 {
        ui.note(format!("Left out {}.", count(export.withheld, "sensitive record")));
    }
    unreadable(ui, &export.broken);
}

fn paths(ui: &mut Ui, label: &str, paths: &[String]) {
    paths.iter().take(MAX_LISTED_FILES).for_each(|path| field(ui, label, path));
    if paths.len() > MAX_LISTED_FILES {
        field(ui, label, &format!("and {} more", paths.len() - MAX_LISTED_FILES));
    }
}

pub fn status(ui: &mut Ui, status: &Status) {
    let unmade = if status.exists { "" } else { " (made at the first write)" };
    field(ui, "store", &format!("{}{unmade}", status.path.display()));
    if !status.enabled {
        field(ui, "enabled", "no: the model gets no memory tools and no digest");
    }
    let head = status.head.as_deref().map(|head| format!(" at {}", short(head))).unwrap_or_default();
    field(ui, "branch", &format!("{}{head}", status.branch.as_deref().unwrap_or("none")));
    let remote =
        status.remote.as_ref().map(|url| format!("{url} ({} to push, {} to merge)", status.ahead, status.behind));
    field(ui, "remote", remote.as_deref().unwrap_or("none"));
    let Status { count, superseded, expired, forgotten, .. } = status;
    field(ui, "records", &format!("{count} live, {superseded} superseded, {expired} expired, {forgotten} forgotten"));
    field(ui, "skills", &format!("{} promoted, {}", status.promoted, self::count(status.drafts, "draft")));
    field(ui, "privacy", &word(status.privacy_mode));
    paths(ui, "uncommitted", &status.uncommitted);
    paths(ui, "conflict", &status.conflicts);
    for Unreadable { path, reason } in &status.broken {
        ui.parts(&[(&WARNING, "unreadable   "), (&PLAIN, &one_line(&format!("{}: {reason}", path.display())))]);
    }
    for cluster in &status.clusters {
        let ids: Vec<&str> = cluster.ids.iter().map(|id| short(id)).collect();
        let lead = format!("\nCandidate for a skill: {} records like ", cluster.count);
        ui.parts(&[(&PLAIN, &lead), (&STRONG, &one_line(&cluster.title))]);
        ui.line(format!("  evolve skill draft --from {}", one_line(&ids.join(","))));
    }
}

pub fn branches(ui: &mut Ui, branches: &Branches) {
    for name in &branches.branches {
        let (style, mark) = if branches.current.as_ref() == Some(name) { (STRONG, "* ") } else { (PLAIN, "  ") };
        ui.parts(&[(&style, mark), (&style, name)]);
    }
}

pub fn files(ui: &mut Ui, files: &[FileChange]) {
    if files.is_empty() {
        ui.note("No file differs.");
    }
    files.iter().for_each(|file| field(ui, file.change, &file.path));
}

pub fn rollback(ui: &mut Ui, rollback: &Rollback) {
    let verb = if rollback.dry { "Would undo" } else { "Undid" };
    ui.line(format!("{verb} {} {}", short(&rollback.reverts), one_line(&rollback.subject)));
    files(ui, &rollback.files);
    rollback.commit.iter().for_each(|commit| field(ui, "commit", short(commit)));
}

pub fn synced(ui: &mut Ui, synced: &Synced) {
    let Synced { url, branch, pulled, pushed, uncommitted } = synced;
    ui.line(format!("Synced {branch} with {url}: {} in, {pushed} out", count(*pulled, "commit")));
    paths(ui, "uncommitted", uncommitted);
}

pub fn conflicts(ui: &mut Ui, listed: &Conflicts) {
    listed.conflicts.iter().for_each(|conflict| ui.line(one_line(&conflict.path)));
    ui.note(if listed.conflicts.is_empty() {
        "No conflicts."
    } else {
        "Settle each with: evolve resolve <path> ours|theirs|both, or `edited` once you have settled it by hand"
    });
}

pub fn resolved(ui: &mut Ui, resolved: &Resolved) {
    let next = if resolved.remaining == 0 {
        "`evolve sync` shares it".into()
    } else {
        format!("{} left", count(resolved.remaining, "conflict"))
    };
    ui.line(format!("Settled {}; {next}", one_line(&resolved.path)));
    if let Some(kept) = &resolved.kept {
        ui.line(format!("Your edits to it are kept in {}", kept.display()));
    }
}

pub fn drafted(ui: &mut Ui, drafted: &Drafted) {
    let Skill { name, path, findings, .. } = &drafted.skill;
    ui.line(format!("Drafted {name} at {}", path.display()));
    if !drafted.verdict.redacted.is_empty() {
        ui.parts(&[(&WARNING, redaction_text(&drafted.verdict).trim_start())]);
    }
    print_findings(ui, findings);
    ui.line(format!("Read it, then: evolve skill promote {name}"));
}

pub fn skills(ui: &mut Ui, listed: &Listed) {
    if listed.drafts.is_empty() && listed.enabled.is_empty() {
        ui.note("No drafts and no promoted skills.");
    }
    let row = |skill: &Skill| {
        let stage = if skill.stage == Stage::Draft { "draft" } else { "enabled" };
        let fault = skill.findings.first().filter(|_| skill.description.is_empty());
        [
            skill.name.clone(),
            stage.into(),
            fault.map_or(skill.description.clone(), |fault| format!("broken: {}", fault.message)),
        ]
    };
    ui.table(["name", "stage", "description"], listed.drafts.iter().chain(&listed.enabled).map(row));
}

pub fn moved(ui: &mut Ui, moved: &Moved) {
    let Skill { name, stage, findings, .. } = &moved.skill;
    if *stage == Stage::Draft {
        return ui.line(format!("Demoted {name}: it is a draft again"));
    }
    ui.line(format!("Promoted {name}: it is in the `learned` zone"));
    print_findings(ui, findings);
}

pub fn copied(ui: &mut Ui, copied: &Copied) {
    let Copied { name, path, skipped, .. } = copied;
    ui.line(match skipped {
        Some(reason) => format!("Left {name} as it is at {}: {reason}", path.display()),
        None => format!("The draft {name} is up to date at {}", path.display()),
    });
}
