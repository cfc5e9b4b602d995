//! Auditing the catalog, one skill, or an author's folder.

use std::{fmt::Write, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    catalog::{MODEL_PAGE, Stats},
    events::Event,
    operation::{Effect, Op},
};
use crate::{
    catalog::audit::{self, Finding},
    disk,
    error::{Code, Error, Result},
    skill::Severity,
    text::{count, escape_tags, one_line},
};

pub static AUDIT: Op<AuditParams, AuditReport> =
    Op::new("catalog.audit", "Checks every skill against the rules.", Effect::Reads, audit)
        .for_model(|audit| report_text(&audit.report));
pub static CHECK: Op<CheckParams, Report> =
    Op::new("skill.check", "Checks one skill, or every skill at or below a path.", Effect::Reads, check)
        .for_model(report_text);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AuditParams {
    /// How many findings to skip. A model gets 40 at a time.
    pub offset: Option<usize>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckParams {
    /// A skill's name or id, or a path that exists.
    pub name: Option<String>,
    /// A SKILL.md, a skill's folder or a folder of skills. For a model, inside the project.
    pub path: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "CheckReport")]
pub struct Report {
    /// Whether no finding is fatal.
    pub ok: bool,
    /// How many skills were read.
    pub checked: usize,
    pub fatal: usize,
    pub warnings: usize,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AuditReport {
    #[serde(flatten)]
    pub report: Report,
    pub stats: Stats,
}

impl Report {
    pub fn new(checked: usize, findings: Vec<Finding>) -> Self {
        let fatal = findings.iter().filter(|finding| finding.severity == Severity::Fatal).count();
        Self { ok: fatal == 0, checked, fatal, warnings: findings.len() - fatal, findings }
    }

    fn page(mut self, call: &Call, offset: usize) -> Self {
        self.findings = self
            .findings
            .into_iter()
            .skip(offset)
            .take(if call.is_model() { MODEL_PAGE } else { usize::MAX })
            .collect();
        self
    }

    pub fn summary(&self) -> String {
        format!("{} checked: {} fatal, {}.", count(self.checked, "skill"), self.fatal, count(self.warnings, "warning"))
    }
}

fn audit(call: &Call, params: AuditParams) -> Result<AuditReport> {
    let snapshot = call.fresh_snapshot()?;
    let stats = Stats::of(call, &snapshot);
    let findings = audit::of_catalog(&snapshot, |entry| call.sees(entry));
    let report = AuditReport {
        report: Report::new(stats.skills + stats.broken, findings).page(call, params.offset.unwrap_or(0)),
        stats,
    };
    call.emit(Event::Report(report.clone()));
    Ok(report)
}

fn check(call: &Call, params: CheckParams) -> Result<Report> {
    let name = match params {
        CheckParams { name: Some(name), path: None } => name,
        CheckParams { name: None, path: Some(path) } => return check_path(call, path),
        _ => return Err(Error::invalid("skill.check: give either `name` or `path`")),
    };
    if !name.is_empty() && call.environment().resolve(&call.cwd, &name).exists() {
        match check_path(call, name.clone().into()) {
            // A folder that only happens to have a skill's name.
            Err(error) if error.code == Code::NotFound && !name.contains(['/', '\\', '.']) => {}
            checked => return checked,
        }
    }
    match call.find(&name) {
        Ok((snapshot, entry)) => Ok(Report::new(1, audit::of_entry(&snapshot, &entry))),
        Err(error) if error.code != Code::NotFound => Err(error),
        Err(error) => {
            let snapshot = call.snapshot()?;
            let findings: Vec<_> = snapshot
                .broken
                .iter()
                .filter(|broken| broken.name == name)
                .map(|broken| audit::of_broken(&snapshot, broken))
                .collect();
            let is_path = name.starts_with(['.', '/', '~']) || call.cwd.join(&name).is_dir() && !name.is_empty();
            match findings.len() {
                0 if is_path => check_path(call, name.into()),
                0 => Err(error),
                count => Ok(Report::new(count, findings)),
            }
        }
    }
}

fn check_path(call: &Call, typed: PathBuf) -> Result<Report> {
    let path = call.environment().resolve(&call.cwd, typed);
    if call.is_model() && !disk::real(&path).starts_with(disk::real(&call.project())) {
        return Err(Error::new(Code::Forbidden, format!("{} is not in the project", path.display()))
            .hint("check a skill by its name"));
    }
    let (checked, findings) = audit::of_path(&path, &call.settings()?.config)?;
    Ok(Report::new(checked, findings).page(call, 0))
}

pub(super) fn findings_text(findings: &[Finding]) -> String {
    findings.iter().fold(String::new(), |mut text, Finding { skill, rule, severity, message, line, .. }| {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let _ = writeln!(text, "- {}", escape_tags(&one_line(&format!("{skill}{line} {severity} {rule}: {message}"))));
        text
    })
}

fn report_text(report: &Report) -> String {
    let is_cut = report.findings.len() < report.fatal + report.warnings;
    let cut = if is_cut {
        format!(" {} findings shown; pass `offset` for others.", report.findings.len())
    } else {
        String::new()
    };
    findings_text(&report.findings) + &report.summary() + &cut
}
