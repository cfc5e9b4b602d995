//! `check`, `audit` and `doctor`.

use clap::Subcommand;

use super::{
    exit_for,
    ui::{BAD, Exit, FAINT, PLAIN, STRONG, Ui, WARNING},
};
use crate::{
    catalog::audit::Finding,
    error::Result,
    ops::audit::{AUDIT, AuditParams, CHECK, CheckParams, Report},
    skill::Severity,
    text::one_line,
};

#[derive(Subcommand)]
pub enum Command {
    /// Check skills by name, or every skill at or below a path
    Check {
        #[arg(required = true, value_name = "NAME|PATH")]
        targets: Vec<String>,
    },
    /// Check every skill in the catalog
    Audit,
    /// Say whether each skill loads here, in DSH, Claude Code and Codex, and why not
    Doctor {
        /// Also looked for in the likely wrong places
        name: Option<String>,
    },
}

impl Command {
    pub fn run(self, ui: &mut Ui) -> Result<Exit> {
        match self {
            Self::Check { targets } => {
                let reports = targets
                    .into_iter()
                    .map(|name| ui.ask(&CHECK, CheckParams { name: Some(name), path: None }))
                    .collect::<Result<Vec<_>>>()?;
                let report = Report::new(
                    reports.iter().map(|report| report.checked).sum(),
                    reports.into_iter().flat_map(|report| report.findings).collect(),
                );
                ui.show(&report, print_report).map(|()| exit_for(report.ok))
            }
            Self::Doctor { name } => super::doctor::run(ui, name),
            Self::Audit => {
                let audit = ui.ask(&AUDIT, AuditParams::default())?;
                ui.show(&audit, |ui, audit| print_report(ui, &audit.report)).map(|()| exit_for(audit.report.ok))
            }
        }
    }
}

fn print_report(ui: &mut Ui, report: &Report) {
    print_findings(ui, &report.findings);
    ui.line(report.summary());
}

/// As compilers print theirs, so that editors and CI link each to its line.
pub fn print_findings(ui: &mut Ui, findings: &[Finding]) {
    for finding in findings {
        let path = finding.path.strip_prefix(&ui.call.cwd).unwrap_or(&finding.path);
        let place = format!("{}:{}: ", path.display(), finding.line.unwrap_or(1));
        let style = if finding.severity == Severity::Fatal { BAD } else { WARNING };
        let (severity, rule) = (format!("{}: ", finding.severity), format!(" [{}]", finding.rule));
        ui.parts(&[(&STRONG, &place), (&style, &severity), (&PLAIN, &one_line(&finding.message)), (&FAINT, &rule)]);
    }
}
