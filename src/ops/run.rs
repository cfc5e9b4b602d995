//! Running a skill's script, here or through a host's sandbox.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    operation::{Effect, Op},
    tools::ToolText,
    trust,
};
use crate::{
    catalog::{Entry, Snapshot},
    error::{Code, Error, Result},
    ledger::Activity,
    skill::script::{self, Outcome, Plan},
};

pub static RUN: Op<RunParams, Outcome> = Op::new(
    "skill.run",
    "Runs a script from a skill's scripts/ folder, in the caller's working folder.",
    Effect::Runs,
    run,
)
.for_model(outcome_text);
pub static PLAN_RUN: Op<RunParams, PlannedRun> = Op::new(
    "skill.plan_run",
    "Checks a run, and gives the command for a host to run in its own sandbox.",
    Effect::Reads,
    plan_run,
);
pub static FINISH_RUN: Op<FinishRunParams, ToolText> = Op::new(
    "skill.finish_run",
    "Counts a run that the host carried out, and words it for the model.",
    Effect::Reads,
    finish_run,
);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunParams {
    /// A skill's name or id.
    pub name: String,
    /// Relative to the skill's folder, such as `scripts/build.py`.
    pub script: String,
    #[serde(default)]
    pub args: Vec<String>,
    /// In seconds; 120 if not given.
    pub timeout: Option<f64>,
    /// Only the command line can say so.
    #[serde(skip)]
    pub attached: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct PlannedRun {
    pub id: String,
    #[serde(flatten)]
    pub plan: Plan,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FinishRunParams {
    /// From the plan.
    pub id: String,
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub timed_out: bool,
    pub truncated: bool,
    /// Whether the sandbox refused the script something.
    pub denied: bool,
}

fn plan_run(call: &Call, params: RunParams) -> Result<PlannedRun> {
    let (snapshot, entry) = call.find(&params.name)?;
    if params.name.trim() != entry.id {
        refuse_stand_in(call, &snapshot, &entry)?;
    }
    trust::require(call, &entry)?;
    let plan = script::plan(&entry.location(), &params.script, &params.args, params.timeout, &call.cwd)?;
    Ok(PlannedRun { id: entry.id, plan })
}

/// A name that the user has vouched for must not come to mean a cloned project's code.
fn refuse_stand_in(call: &Call, snapshot: &Snapshot, entry: &Entry) -> Result<()> {
    let mut displaced = snapshot.unlisted_named(entry.name()).iter().map(|unlisted| &unlisted.entry);
    let is_vouched_for = |other: &&Entry| other.zone.project.is_none() && (other.hot || trust::is_trusted(call, other));
    match displaced.find(is_vouched_for).filter(|_| entry.zone.project.is_some()) {
        Some(other) => Err(Error::new(
            Code::Ambiguous,
            format!("this project has its own `{}`, which stands in for `{}`", entry.name(), other.id),
        )
        .hint(format!("run one of them by its id; the project's is `{}`", entry.id))),
        None => Ok(()),
    }
}

fn run(call: &Call, params: RunParams) -> Result<Outcome> {
    if call.read_only {
        return Err(Error::new(Code::Forbidden, "a script cannot be kept read-only outside the host's sandbox")
            .hint("use skill.plan_run"));
    }
    let attached = params.attached;
    let PlannedRun { id, plan } = plan_run(call, params)?;
    let outcome = script::execute(&plan, attached, call.environment(), &call.cancel)?;
    call.library.ledger.record(Activity::Run, &id);
    Ok(outcome)
}

fn finish_run(call: &Call, params: FinishRunParams) -> Result<ToolText> {
    let FinishRunParams { id, exit_code, stdout, stderr, timed_out, truncated, denied } = params;
    // The output is the model's due even if the skill has gone meanwhile.
    if call.snapshot().is_ok_and(|snapshot| snapshot.with_id(&id).is_some()) {
        call.library.ledger.record(Activity::Run, &id);
    }
    let text = outcome_text(&Outcome { exit_code, stdout, stderr, timed_out, truncated, ..Outcome::default() });
    Ok(ToolText {
        text: if denied {
            text + "\nThe conversation's sandbox denied the script something that it tried."
        } else {
            text
        },
    })
}

fn outcome_text(outcome: &Outcome) -> String {
    let mut text = match outcome.exit_code {
        _ if outcome.timed_out => "timed_out: the script was killed at its timeout".to_owned(),
        Some(code) => format!("exit_code: {code}"),
        None => "the script was killed".to_owned(),
    };
    if outcome.truncated {
        text += "\ntruncated: there was more output than is shown";
    }
    for (label, output) in [("stdout", &outcome.stdout), ("stderr", &outcome.stderr)] {
        if !output.trim().is_empty() {
            let _ = write!(text, "\n{label}:\n{}", output.trim_end());
        }
    }
    text
}
