//! The reports of installs and updates, for people.

use std::collections::BTreeMap;

use console::Style;

use crate::{
    cli::ui::{BAD, FAINT, PLAIN, STRONG, Ui, WARNING},
    ops::sources::Sources,
    skill::Rule,
    sources::{
        registry::State,
        report::{Item, Move, Report, Status},
    },
    text::{count, one_line, shorten},
};

const ADDED: Style = Style::new().green();
const MAX_LIST_CHARS: usize = 200;

pub fn report(ui: &mut Ui, report: &Report) {
    for visit in &report.sources {
        match &visit.error {
            Some(failure) => labelled(ui, &BAD, "unreachable", &visit.source, &failure.message),
            None => {
                ui.parts(&[(&STRONG, &one_line(&visit.source)), (&FAINT, &version(&visit.reference, &visit.commit))])
            }
        }
    }
    let is_news = |item: &&Item| {
        item.status != Status::Unchanged || item.error.is_some() || !item.links.is_empty() || !item.kept.is_empty()
    };
    report.items.iter().filter(is_news).for_each(|item| skill(ui, report, item));
    let mut counts = BTreeMap::new();
    report.items.iter().for_each(|item| *counts.entry(item.status).or_insert(0) += 1);
    let counted: Vec<String> = counts.iter().map(|(status, number)| format!("{number} {status}")).collect();
    match counts.keys().collect::<Vec<_>>()[..] {
        [] if report.ok => ui.line("Nothing is installed from a source."),
        [] => {}
        [Status::Unchanged] => ui.line(format!("{} up to date.", count(report.items.len(), "skill"))),
        _ => ui.line(format!("{}.", counted.join(", "))),
    }
    let (has, project) = (|status| counts.contains_key(&status), flag(report));
    let style_findings = report.items.iter().flat_map(|item| &item.findings).filter(|one| !is_hazard(one.rule)).count();
    let hints = [
        (
            style_findings > 0,
            format!("The audit has {} on form; `repertoire audit` lists them.", count(style_findings, "more warning")),
        ),
        (
            report.items.iter().any(|item| item.status <= Status::Merged && !item.scripts.is_empty() && !item.trusted),
            format!("Scripts run only after `repertoire trust add NAME{project}`."),
        ),
        (
            !report.applied && [Status::Changed, Status::Absent, Status::Conflict].into_iter().any(has),
            format!("Nothing was changed. `repertoire update{project}` applies this."),
        ),
        (has(Status::New), format!("`repertoire update{project} --new` installs the new skills.")),
        (
            has(Status::Missing),
            format!("Missing skills stay usable; `repertoire update{project} --prune` removes them."),
        ),
    ];
    hints
        .iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, hint)| hint)
        .chain(&report.notes)
        .for_each(|hint| ui.line(hint));
}

fn skill(ui: &mut Ui, report: &Report, item: &Item) {
    let style = match item.status {
        Status::Conflict | Status::Failed => BAD,
        Status::Missing | Status::Absent | Status::Unpinned | Status::Edited => WARNING,
        _ => ADDED,
    };
    labelled(ui, &style, &item.status.to_string(), &item.name, &item.id);
    let mut detail = |style: &Style, text: String| ui.parts(&[(&PLAIN, "  "), (style, &text.replace('\n', " "))]);
    let listed = |paths: &[String]| shorten(&paths.join(", "), MAX_LIST_CHARS).into_owned();
    item.error.iter().for_each(|failure| detail(&BAD, failure.message.clone()));
    if let Some(Move { from, to }) = &item.moved {
        detail(
            &PLAIN,
            if *to == item.id { format!("moved upstream from {from}") } else { format!("moved upstream to {to}") },
        );
    }
    if !item.changed_files.is_empty() {
        detail(&PLAIN, format!("changed upstream: {}", listed(&item.changed_files)));
    }
    match item.status {
        Status::Changed if item.edited => detail(&PLAIN, "edited locally too; your edits will be merged".into()),
        Status::Missing | Status::Unpinned if item.edited => detail(&PLAIN, "edited locally".into()),
        Status::Conflict => {
            detail(&BAD, format!("both changed {}; the skill stays as you had it", listed(&item.conflicts)));
            if let Some(copy) = &item.marked_copy {
                let is_unique = report.items.iter().filter(|other| other.name == item.name).count() == 1;
                let name = shlex::try_quote(if is_unique { &item.name } else { &item.id }).unwrap_or_default();
                detail(&PLAIN, format!("marked copy: {}", copy.display()));
                let command = format!("repertoire resolve {name}{}", flag(report));
                detail(
                    &PLAIN,
                    format!("run `{command}` with --ours, --theirs, or --edited once you have edited that copy"),
                );
            }
        }
        Status::Installed | Status::Updated | Status::Merged if !item.scripts.is_empty() => {
            let trust = if item.trusted { "trusted" } else { "not trusted" };
            detail(&PLAIN, format!("scripts ({trust}): {}", listed(&item.scripts)));
        }
        _ => {}
    }
    if item.trust_lapsed {
        let verb = if report.applied { "has lapsed" } else { "will lapse" };
        detail(&WARNING, format!("your trust {verb}: files other than Markdown changed"));
    }
    item.kept.iter().for_each(|kept| detail(&WARNING, format!("your version is kept in {}", kept.display())));
    let verb = if item.status == Status::Removed { "unlinked" } else { "linked" };
    item.links.iter().for_each(|link| detail(&PLAIN, format!("{verb} {}", link.display())));
    for finding in item.findings.iter().filter(|finding| is_hazard(finding.rule)) {
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        detail(&WARNING, format!("{}{line}: {} [{}]", finding.path, finding.message, finding.rule));
    }
    for (title, diff) in [("The source's changes:", &item.diff), ("Your edits:", &item.local_diff)] {
        diff.iter().for_each(|_| ui.parts(&[(&STRONG, title)]));
        for line in diff.iter().flat_map(|diff| diff.lines()) {
            let style = match line.as_bytes().first() {
                Some(b'+') => ADDED,
                Some(b'-') => BAD,
                Some(b'@') => FAINT,
                _ => PLAIN,
            };
            ui.parts(&[(&style, line)]);
        }
    }
}

/// What the user must see among hundreds of remarks on form.
fn is_hazard(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::InvisibleUnicode | Rule::DownloadAndRun | Rule::SiblingMissing | Rule::NotCopied | Rule::LinkMissing
    )
}

fn labelled(ui: &mut Ui, style: &Style, label: &str, name: &str, rest: &str) {
    ui.parts(&[
        (style, &format!("{label:<9} ")),
        (&STRONG, &one_line(name)),
        (&FAINT, &format!("  {}", one_line(rest))),
    ]);
}

fn flag(report: &Report) -> &'static str {
    if report.project.is_some() { " --project" } else { "" }
}

fn version(reference: &Option<String>, commit: &Option<String>) -> String {
    let commit = commit.as_ref().map(|commit| format!(" at {commit:.7}"));
    reference.iter().map(|reference| format!(" {}", one_line(reference))).chain(commit).collect()
}

pub fn drift(ui: &mut Ui, report: &Report) {
    let drifted: Vec<&Item> = report.items.iter().filter(|item| item.status != Status::Unchanged).collect();
    drifted.iter().for_each(|item| skill(ui, report, item));
    if drifted.is_empty() {
        ui.line(format!("No drift: {} as pinned.", count(report.items.len(), "skill")));
    } else {
        ui.line(format!("Drift from the lock file: {} of {}.", drifted.len(), count(report.items.len(), "skill")));
        ui.line("`repertoire install` fetches what is pinned and removes what no longer is; with `--force` it also sets your edits aside.");
    }
}

pub fn links(ui: &mut Ui, report: &Report, removed: bool) {
    let links: Vec<_> = report.items.iter().flat_map(|item| &item.links).collect();
    links.iter().for_each(|link| ui.line(format!("{} {}", if removed { "Removed" } else { "Linked" }, link.display())));
    if links.is_empty() {
        ui.line(if removed {
            "It had no such link."
        } else {
            "Those hosts read the project's .agents/skills already."
        });
    }
}

pub fn sources(ui: &mut Ui, sources: &Sources) {
    let rows = sources.items.iter().map(|source| {
        let skills = source.skills.iter().map(|skill| match skill.state {
            _ if !skill.conflicts.is_empty() => format!("{} (conflict)", skill.name),
            State::Missing => format!("{} (missing)", skill.name),
            State::Active => skill.name.clone(),
        });
        let version = Some(version(&source.reference, &source.commit)).filter(|version| !version.is_empty());
        [
            source.source.clone(),
            if source.project { "project" } else { "home" }.to_owned(),
            version.map_or_else(|| "folder".to_owned(), |version| version.trim_start_matches(" at").to_owned()),
            format!("{}: {}", source.skills.len(), skills.collect::<Vec<_>>().join(", ")),
        ]
    });
    ui.table(["source", "where", "version", "skills"], rows);
    if sources.items.is_empty() {
        ui.note("Nothing is installed from a source. `repertoire install SOURCE` does that.");
    }
}
