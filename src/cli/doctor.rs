//! `doctor`.

use super::ui::{BAD, Exit, FAINT, PLAIN, STRONG, Ui, WARNING};
use crate::{
    catalog::doctor::{Diagnosis, HostVerdict, Verdict},
    error::Result,
    ops::doctor::{DOCTOR, DoctorParams},
    text::one_line,
};

pub fn run(ui: &mut Ui, name: Option<String>) -> Result<Exit> {
    let is_one = name.is_some();
    ui.report(&DOCTOR, DoctorParams { name, offset: None }, |ui, report| {
        if !is_one {
            let row = |skill: &Diagnosis| std::array::from_fn(|column| if column == 0 { skill.name.clone() } else { word(&skill.hosts[column - 1]).to_owned() });
            ui.table(["name", "repertoire", "dsh", "claude code", "codex"], report.skills.iter().map(row));
        }
        for problem in &report.problems {
            ui.parts(&[(&PLAIN, "\n"), (&BAD, &problem.reason), (&PLAIN, &format!("\n  Fix: {}", problem.fix))]);
        }
        // In the overview, a skill that is simply not in a host's folder is nothing to mend.
        let is_told = |verdict: &&HostVerdict| is_one || (verdict.cause.is_some() && !verdict.elsewhere);
        for (index, skill) in report.skills.iter().filter(|skill| skill.hosts.iter().any(|verdict| is_told(&verdict))).enumerate() {
            let gap = if is_one && index == 0 { "" } else { "\n" };
            ui.parts(&[(&PLAIN, gap), (&STRONG, &one_line(&skill.name)), (&FAINT, &format!("  {}", skill.path.display()))]);
            skill.hosts.iter().filter(is_told).for_each(|verdict| print_verdict(ui, verdict));
        }
        if !is_one {
            ui.line("\n\"elsewhere\" is a folder that the host does not read. `repertoire doctor NAME` tells all of one skill.");
        }
    })
}

fn word(verdict: &HostVerdict) -> &'static str {
    match verdict.verdict {
        _ if verdict.elsewhere => "elsewhere",
        Verdict::Loads => "loads",
        Verdict::Unknown => "unknown",
        Verdict::Hidden => "hidden",
        Verdict::No => "no",
    }
}

fn print_verdict(ui: &mut Ui, verdict: &HostVerdict) {
    let (style, word) = match verdict.verdict {
        Verdict::Loads if verdict.cause.is_none() => (console::Style::new().green(), "loads"),
        Verdict::No => (BAD, "does not load"),
        _ => (WARNING, word(verdict)),
    };
    let silent =
        if verdict.verdict == Verdict::Unknown { ", and its rules do not say what it makes of that" } else { "" };
    let cause = verdict.cause.as_ref().map(|cause| format!(": {}{silent}", one_line(cause))).unwrap_or_default();
    ui.parts(&[(&PLAIN, &format!("  {:<13}", verdict.host.title())), (&style, word), (&PLAIN, &cause)]);
    if let Some(fix) = &verdict.fix {
        ui.parts(&[(&FAINT, &format!("  {:<13}Fix: {}", "", one_line(fix)))]);
    }
}
